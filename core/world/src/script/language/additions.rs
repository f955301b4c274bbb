//! Words that are added to a script's text before Rhai reads it. No line changes its number.

use std::collections::BTreeMap;

use super::Mistake;

/// By the line and the column of the letter that each follows.
#[derive(Default)]
pub(super) struct Additions(pub(super) BTreeMap<(usize, usize), String>);

impl Additions {
    pub(super) fn put_into(&self, text: &str) -> String {
        let (mut whole, mut at) = (String::new(), (1, 0));
        for letter in text.chars() {
            at = if letter == '\n' { (at.0 + 1, 0) } else { (at.0, at.1 + 1) };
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
