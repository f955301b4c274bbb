//! Asking to be let into a listed island. `docs/discovery.md` has the exchange and the reasons why
//! nobody in between can match its code.

mod allowance;
mod code;
mod door;
mod knocking;
mod name;
mod wire;

pub use allowance::Allowance;
pub use code::{Consent, draw_of};
pub(crate) use door::{Door, Notice};
pub use door::{KnockId, Knocker};
pub use knocking::{Knocking, Progress};
pub use name::{MAX_NAME_CHARS, tidy_name};
pub use wire::*;

#[cfg(test)]
mod tests;
