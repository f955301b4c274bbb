//! Turns worlds into a scene, and pointers into messages. It has no device or socket, and never
//! writes to a world.
//!
//! A [`Courier`] runs on a replica's thread and leaves what has changed in a [`Mailbox`]. On the
//! frame thread, a [`View`] takes that and one frame's [`Input`], and gives what to draw and hear.

#![forbid(unsafe_code)]

mod body;
mod desk;
mod draw;
mod grab;
mod ground;
mod look;
mod motion;
mod news;
mod notices;
mod pick;
mod pointer;
mod presence;
#[cfg(test)]
mod tests;
mod view;
mod visit;

pub use desk::Desk;
pub use news::{Courier, Mailbox, courier};
pub use view::{Input, Output, View};
pub use visit::Post;
