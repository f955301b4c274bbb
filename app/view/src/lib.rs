//! Turns worlds into a scene, and pointers into messages. It has no device or socket, and never
//! writes to a world.
//!
//! A [`Courier`] runs on a replica's thread and leaves what has changed in a [`Mailbox`]. On the
//! frame thread, a [`View`] takes that and one frame's [`Input`], and gives what to draw and hear.

#![forbid(unsafe_code)]

mod alignment;
mod body;
#[macro_use]
mod brief;
mod desk;
mod draw;
mod follower;
mod gallery;
mod grab;
mod ground;
mod handling;
mod lessons;
mod lettering;
mod look;
mod measures;
mod menu;
mod motion;
mod news;
mod notices;
mod panel;
mod pick;
mod place;
mod playing;
mod pointer;
mod portals;
mod preferences;
mod presence;
mod relief;
mod riding;
mod shell;
mod shelves;
mod supply;
mod talk;
#[cfg(test)]
mod tests;
mod thing;
mod tools;
mod travel;
mod view;
mod visit;
mod window;
mod writing;

pub use desk::Desk;
pub use lettering::{Typeface, has_letter};
pub use look::likeness;
pub use menu::{
    Caller, Edge, Entry, Folder, Here, Hosting, Listed, Lobby, Member, Pass, Request, Task,
    Whereabouts,
};
pub use news::{Courier, Mailbox, courier};
pub use place::Standpoint;
pub use portals::{Absence, Portrait};
pub use preferences::Preferences;
pub use presence::{head_in, speech_datagram, speech_in, talker_of};
pub use supply::{Frame, Key, Operation, Supplied, Supply};
pub use view::{Input, Output, View};
pub use visit::Post;
