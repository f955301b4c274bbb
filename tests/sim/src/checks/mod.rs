//! What must hold, one check a file.

mod agreement;
mod bounded;
mod once;
mod order;
mod outcomes;
mod saved;
mod sent;
mod time;
mod welcome;

use std::fmt::{self, Display};

#[cfg(test)]
pub(crate) use agreement::agree_now;
pub(crate) use agreement::replicas_come_to_agree;
pub(crate) use bounded::store_is_bounded;
pub(crate) use once::nothing_twice;
pub(crate) use order::each_in_order;
pub(crate) use outcomes::{Outcomes, outcomes_are_true};
pub(crate) use saved::nothing_saved_is_lost;
pub(crate) use sent::nothing_sent_is_lost;
pub(crate) use time::{IslandClock, shown_time_goes_on};
pub(crate) use welcome::nobody_was_turned_away;

/// A promise that was broken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub(crate) check: &'static str,
    detail: String,
}

pub(crate) type Checked = Result<(), Violation>;

impl Violation {
    pub(crate) fn new(check: &'static str, detail: impl Display) -> Self {
        Self { check, detail: detail.to_string() }
    }
}

impl Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "The check \"{}\" found: {}", self.check, self.detail)
    }
}

macro_rules! ensure {
    ($check:literal, $holds:expr, $($detail:tt)*) => {
        if !$holds {
            return Err($crate::checks::Violation::new($check, format_args!($($detail)*)));
        }
    };
}
use ensure;
