//! Changes to how a world is built.
//!
//! A message's [`Action`]s are done as one piece of [`Work`], whole or not at all. Work is made of
//! [`Edit`]s, each of which gives its inverse, and the inverses are the step that undo takes.

mod action;
mod arrange;
mod bin;
mod edit;
mod guard;
mod history;
mod joining;
mod luggage;
mod rehearsal;
mod scripting;
mod spaces;
mod versions;
mod visiting;
mod work;

pub use action::Action;
pub(crate) use bin::Bin;
pub use bin::Binned;
pub(crate) use edit::{Blueprint, Edit, Signals};
pub(crate) use history::{Direction, History};
pub use joining::Joining;
pub use luggage::Luggage;
pub use rehearsal::Rehearsal;
pub use versions::Version;
pub(crate) use versions::Versions;
pub(crate) use work::{Actor, points_first, require_editor};
