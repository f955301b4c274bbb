//! Tulgey's model: spaces, objects, people and physics.
//!
//! All of this runs inside the island, so it must give the same bytes on every platform.
//! `clippy.toml` here bans what would not.

#![forbid(unsafe_code)]

mod chat;
mod document;
mod edit;
mod grab;
mod ids;
pub mod landscape;
mod message;
mod object;
mod people;
mod physics;
mod space;
mod step;
mod template;
#[cfg(test)]
mod tests;
mod tree;
mod world;

pub use chat::Remark;
pub use grab::{Grip, STALL};
pub use ids::{ObjectId, PersonId, SpaceId};
pub use message::{Impact, Message, Signal, Sound, Throw};
pub use object::{Color, Kind, Object, Placement, Property};
pub use people::Person;
pub use space::Setting;
pub use step::STEP;
pub use template::Template;
pub use world::World;
