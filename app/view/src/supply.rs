//! How the view gets what a world only names: files and live screens.

use std::sync::Arc;

use tulgey_media::Content;
use tulgey_scene::Texture;
use tulgey_world::{File, ObjectId, Share};

/// No method may wait. What isn't asked for any more is let go of.
pub trait Supply {
    /// If there isn't memory for all, those that look largest are opened. `looks` is an angle.
    fn file(&self, file: &File, looks: f32) -> Supplied;
    /// Whether a file that this person brought in is still on its way to the reflector's disk.
    fn is_sending(&self) -> bool;
    /// Does slow work on another thread.
    fn later(&self, work: Box<dyn FnOnce() + Send>);
    fn screen(&self, window: ObjectId, share: &Share) -> Option<Frame>;
    fn operate(&self, window: ObjectId, operation: Operation);
}

#[derive(Clone, Debug)]
pub enum Supplied {
    /// With the share of it that is here.
    Arriving(f32),
    /// Nobody is sending it.
    Missing,
    Opening,
    /// Others look larger, and take all the memory.
    Crowded,
    Ready(Arc<Content>),
    Broken(Arc<str>),
}

/// A live screen's picture.
pub struct Frame {
    pub pixels: [u32; 2],
    /// Each with its top left corner. A texture is replaced only when it changes.
    pub tiles: Vec<([u32; 2], Texture)>,
}

/// Input for a live screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    /// From 0 to 1 from the top left, with RFB's mask of buttons.
    Pointer {
        at: [f32; 2],
        buttons: u8,
    },
    Key {
        key: Key,
        is_down: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Letter(char),
    /// An X keysym.
    Named(u32),
}

impl Key {
    pub const BACKSPACE: Self = Self::Named(0xff08);
    pub const ENTER: Self = Self::Named(0xff0d);

    /// Pressing it and letting go.
    pub fn stroke(self) -> [Operation; 2] {
        [true, false].map(|is_down| Operation::Key { key: self, is_down })
    }
}
