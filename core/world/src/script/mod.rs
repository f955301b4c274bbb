//! Scripts. `docs/scripts.md` is their manual.
//!
//! `language` is Rhai, made deterministic and bounded, and knows nothing of worlds. `api` is what a
//! script can do to one, always within a `call`, which is committed whole or taken back. All that
//! a script has going is in its object's [`Activity`], so it travels wherever the object does.

mod activity;
mod api;
mod authors;
mod call;
mod family;
mod index;
mod language;
mod lifecycle;
mod motion;
mod schedule;
mod senses;
mod source;
mod tiles;
mod value;

use activity::Pending;
pub(crate) use activity::{Activity, Concern, Load};
pub use activity::{Life, LogLine};
pub use api::Notice;
#[cfg(test)]
pub(crate) use api::names;
pub(crate) use index::{Entry, Index};
pub use language::{Mistake, Parameter};

pub use senses::Sense;
pub use source::{Script, Source};
pub use tiles::{DEEDS, MOST_DEEDS, Rule, Tile, WHENS};
pub use value::Value;
