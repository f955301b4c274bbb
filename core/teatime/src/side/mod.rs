//! The side connection, which carries assets and casts so that they hold up no message.

mod parts;
mod wire;

pub use parts::{Bookmark, MAX_CAST_BYTES, MAX_PART_BYTES, MAX_PARTS, Parts};
pub use wire::*;
