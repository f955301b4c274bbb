//! What people have written to each other lately.

use serde::{Deserialize, Serialize};
use tulgey_teatime::{Context, Time};

use crate::people::NOT_ENTERED;
use crate::{PersonId, Signal, World};

const MAX_CHARS: usize = 500;

/// Older ones are dropped.
pub(crate) const MOST_REMARKS: usize = 200;

/// One chat message. This type is stored, so it only gains fields that have defaults.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Remark {
    pub by: PersonId,
    /// Theirs at the time, as they may since have left.
    pub name: String,
    #[serde(rename = "at_us")]
    pub at: Time,
    pub text: String,
}

impl Remark {
    /// The text as it is kept, or why it can't be said. Only line ends and outer spaces change.
    pub fn check_text(text: &str) -> Result<String, String> {
        let text = text.trim().replace("\r\n", "\n").replace('\r', "\n");
        match text.chars().count() {
            0 => Err("A chat message can't be empty.".into()),
            count if count > MAX_CHARS => Err(format!(
                "A chat message has at most {MAX_CHARS} characters, and this has {count}."
            )),
            _ if text.contains(|it: char| it.is_control() && !matches!(it, '\n' | '\t')) => {
                Err("A chat message can't hold control codes.".into())
            }
            _ => Ok(text),
        }
    }
}

impl World {
    pub(crate) fn say(
        &mut self,
        by: PersonId,
        text: &str,
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        let name = self.people.get(&by).ok_or(NOT_ENTERED)?.name.clone();
        self.chat.push(Remark { by, name, at: cx.now(), text: Remark::check_text(text)? });
        self.chat.drain(..self.chat.len().saturating_sub(MOST_REMARKS));
        cx.signal(Signal::Chat);
        Ok(())
    }
}
