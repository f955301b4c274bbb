//! Tulgey's model: spaces, objects, people and physics.
//!
//! All of this runs inside the island, so it must give the same bytes on every platform.
//! `clippy.toml` here bans what would not.

#![forbid(unsafe_code)]

mod adjust;
mod chat;
mod content;
mod document;
mod edit;
mod file;
mod fit;
mod grab;
mod ids;
pub mod landscape;
mod message;
mod object;
mod people;
mod physics;
mod share;
mod space;
mod step;
mod template;
#[cfg(test)]
mod tests;
mod tour;
mod tree;
mod world;

pub use adjust::Adjustment;
pub use chat::Remark;
pub use content::{Axis, Content, Files, MAX_TEXT_BYTES, Playback, Section};
pub use file::{Facts, File};
pub use fit::{Fit, LARGEST_THING_M, Upright};
pub use grab::{Grip, STALL};
pub use ids::{ObjectId, PersonId, SpaceId};
pub use message::{Impact, Message, Signal, Sound, Throw};
pub use object::{Color, Kind, Object, Placement, Property};
pub use people::Person;
pub use share::Share;
pub use space::Setting;
pub use step::STEP;
pub use template::Template;
pub use tour::Tour;
pub use world::World;
