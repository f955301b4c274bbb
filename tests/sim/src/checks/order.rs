//! Each sender's messages are executed in the order that it sent them, with none left out.

use super::{Checked, ensure};
use crate::model::Pages;

pub(crate) fn each_in_order(pages: &Pages) -> Checked {
    for (author, record) in &pages.records {
        let unbroken = matches!(record.runs[..], [(1, _)]);
        ensure!("order", unbroken, "party {author}'s notes ran as {:?}", record.runs);
    }
    Ok(())
}
