//! Tulgey's model: spaces, objects, people, physics and scripts.
//!
//! All of this runs inside the island, so it must give the same bytes on every platform.
//! `clippy.toml` here bans what would not.

#![forbid(unsafe_code)]

mod adjust;
mod chat;
mod color;
mod component;
mod conduct;
mod content;
mod dial;
mod document;
mod editing;
mod file;
mod fit;
mod grab;
mod ids;
mod interior;
mod kind;
pub mod landscape;
mod letters;
mod message;
mod object;
mod outline;
mod people;
mod physics;
mod placement;
mod portal;
mod property;
mod record;
mod script;
mod share;
mod space;
mod step;
mod table;
mod template;
#[cfg(test)]
mod tests;
mod tour;
mod traits;
mod tree;
mod world;

pub use adjust::Adjustment;
pub use chat::Remark;
pub use color::{Color, Material};
pub use component::{Attachment, Component, shelf};
pub use conduct::{Acquaintance, Conduct, Summons};
pub use content::{Axis, Content, Files, MAX_TEXT_BYTES, Playback, Section};
pub use dial::Dial;
pub use editing::{Action, Binned, Joining, Luggage, Rehearsal, Version};
pub use file::{Facts, File};
pub use fit::{Fit, LARGEST_THING_M, Upright};
pub use grab::{Grip, STALL};
pub use ids::{ObjectId, PersonId, SpaceId};
pub use kind::Kind;
pub use letters::{Caret, Letters, Typing, grapheme_around};
pub use message::{Entrusting, Impact, Message, Signal, Sound, Throw};
pub use object::Object;
pub use outline::{Corner, MAX_CORNERS, Outline, Reshaping};
pub use people::Person;
pub use physics::mass_of;
pub use placement::{Placement, SIZES_M};
pub use portal::{Goal, Link, PORTAL_SIZE, Passage, exit, sill};
pub use property::Property;
pub use record::Credit;
pub use script::{
    DEEDS, Life, LogLine, MOST_DEEDS, Mistake, Notice, Parameter, Rule, Script, Sense, Source,
    Tile, Value, WHENS,
};
pub use share::Share;
pub use space::{EARTH, Pace, Plan, Setting};
pub use step::STEP;
pub use template::Template;
pub use tour::Tour;
pub use traits::{End, Joint, Line, MAX_LINE_POINTS, Mesh, Pin, Traits};
pub use world::World;
