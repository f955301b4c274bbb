//! No message is executed twice.

use super::{Checked, ensure};
use crate::model::Pages;

pub(crate) fn nothing_twice(pages: &Pages) -> Checked {
    for (author, record) in pages.records.iter().filter(|(_, record)| record.runs.len() > 1) {
        let mut runs = record.runs.clone();
        runs.sort_unstable();
        let apart = runs.windows(2).all(|pair| pair[0].1 < pair[1].0);
        ensure!("once", apart, "party {author}'s notes ran as {:?}", record.runs);
    }
    Ok(())
}
