//! Words that are added to a script's text before Rhai reads it. No line changes its number.

use std::collections::BTreeMap;

use super::Mistake;
use super::tokens::{Place, letters};

/// By the place of the letter that each follows.
#[derive(Default)]
pub(super) struct Additions(BTreeMap<Place, String>);

impl Additions {
    pub(super) fn after(&mut self, letter: Place, words: &str) {
        self.0.entry(letter).or_default().push_str(words);
    }

    pub(super) fn before(&mut self, (line, column): Place, words: &str) {
        self.after((line, column.saturating_sub(1)), words);
    }

    pub(super) fn withdraw(&mut self, letter: Place, words: &str) {
        self.0.entry(letter).and_modify(|it| *it = it.strip_prefix(words).unwrap_or(it).into());
    }

    pub(super) fn put_into(&self, text: &str) -> String {
        let mut whole = String::new();
        for (letter, at) in letters(text) {
            whole.push(letter);
            whole.extend(self.0.get(&at).map(String::as_str));
        }
        whole
    }

    /// Gives a mistake the column that it had before.
    pub(super) fn unshift(&self, mut mistake: Mistake) -> Mistake {
        let (line, mut column) = (mistake.line as usize, mistake.column as usize);
        for ((_, after), words) in self.0.range((line, 0)..(line + 1, 0)) {
            if column > *after {
                column = column.saturating_sub(words.chars().count()).max(after + 1);
            }
        }
        mistake.column = column as u32;
        mistake
    }
}
