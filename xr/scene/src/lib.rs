//! Plain data: what to draw and hear, and where head and hands are.
//!
//! Units are metres and radians, +y is up, and a head, eye or ray looks along its own −z.
//! Transforms are named `outer_from_inner`. The *stage* is the room a person really stands in,
//! with its origin on the floor; a *space* is the place in a world where they appear.

#![forbid(unsafe_code)]

mod asset;
mod batch;
mod color;
mod draw;
mod equipment;
mod finish;
mod pose;
mod sound;
mod tracking;

pub use asset::*;
pub use batch::*;
pub use color::Color;
pub use draw::*;
pub use equipment::*;
pub use finish::*;
pub use pose::Pose;
pub use sound::*;
pub use tracking::*;
