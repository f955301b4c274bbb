//! What goes into a world, and what comes out.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};
use tulgey_teatime::PublicKey;

use crate::{
    Action, Adjustment, Kind, Notice, ObjectId, Pace, PersonId, Placement, Property, Sense,
    SpaceId, Summons, Value,
};

/// Journals keep these, and newer code replays them: variants are only ever added, at the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Message {
    /// Appears in a space, or changes name or space.
    Enter {
        space: SpaceId,
        name: String,
    },
    /// Its id is [`ObjectId::made_by`] this message.
    Create {
        space: SpaceId,
        kind: Kind,
        properties: Vec<Property>,
    },
    Set {
        id: ObjectId,
        properties: Vec<Property>,
    },
    /// It goes to the bin, with its parts.
    Delete {
        id: ObjectId,
    },
    /// What the sender's pointer 0 or 1 is on.
    Hover {
        pointer: u8,
        id: Option<ObjectId>,
    },
    /// Takes hold of the whole thing that `id` is part of.
    Grab {
        id: ObjectId,
    },
    /// Where the hand has a held thing.
    Hold {
        id: ObjectId,
        placement: Placement,
    },
    /// Shows that the sender has not stalled, while nothing that it holds moves.
    StillHolding,
    /// With no throw, it is let go where it is.
    Release {
        id: ObjectId,
        throw: Option<Throw>,
    },
    /// Writes in the chat.
    Say {
        text: String,
    },
    Adjust {
        id: ObjectId,
        how: Adjustment,
    },
    /// Takes everyone to this point of a model's file, at true scale.
    StepInside {
        id: ObjectId,
        spot: Vec3,
    },
    StepOut,
    /// Shows the sender's live screen in this window, open to others' input or not. With neither,
    /// it stops.
    Share {
        id: ObjectId,
        channel: u64,
        is_open: Option<bool>,
    },
    /// Does all of these or none. A sender's messages with the same gesture, other than 0, are undone
    /// as one step.
    Build {
        gesture: u64,
        actions: Vec<Action>,
    },
    Undo,
    Redo,
    /// Keeps the world as it is now, as a named version.
    Keep {
        name: String,
        date_ms: u64,
    },
    Forget {
        version: u64,
    },
    /// Pauses, slows or resumes a space's physics, and then runs so many steps at once.
    Pace {
        space: SpaceId,
        pace: Pace,
        steps: u32,
    },
    EmptyBin,
    /// Calls the function `on_<message>` of an object's script, and is refused if that fails.
    Send {
        id: ObjectId,
        message: String,
        args: Vec<Value>,
    },
    /// The sender begins or ends something that a script on `id` or above it may feel.
    Sense {
        id: ObjectId,
        sense: Sense,
        is_on: bool,
        /// Where, and for a trigger in which direction.
        ray: Option<[Vec3; 2]>,
    },
    /// From where the sender points the tool that they hold, and in which direction.
    Aim {
        id: ObjectId,
        ray: [Vec3; 2],
    },
    /// The sender is in this space now, and keeps hold of what they hold.
    Go {
        space: SpaceId,
    },
    /// The sender has gone to another world, and stays connected only to look back.
    Leave,
    /// A [`Message::Hold`] after which the thing is in this space.
    Carry {
        id: ObjectId,
        space: SpaceId,
        placement: Placement,
    },
    /// Stores a picture of what a portal leads to.
    Depict {
        id: ObjectId,
        picture: Vec<u8>,
    },
    /// This thing has been saved in another world, so it leaves this one.
    SeeOff {
        id: ObjectId,
    },
    /// Keeps a device from being heard, or lets it be. With none, it is everyone but the sender.
    Mute {
        device: Option<PublicKey>,
        is_muted: bool,
    },
    /// Calls everyone to where the sender stands.
    Gather {
        feet: Vec3,
        facing: Vec3,
    },
    /// From one editor to another, about taking the world onto their device.
    Entrust {
        to: PersonId,
        word: Entrusting,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Entrusting {
    Ask,
    Withdraw,
    Decline,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Throw {
    pub placement: Placement,
    pub velocity: Vec3,
    pub spin: Vec3,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Signal {
    /// This root or one of its parts has been edited, or it has come or gone as a root.
    Changed(ObjectId),
    /// Only this root's placement has changed, in a step.
    Moved(ObjectId),
    /// The spaces, who is in which, or what they point at, hold or share, have changed.
    People,
    Impact(Impact),
    /// Someone has written in the chat.
    Chat,
    /// This mark has been edited, or has come or gone.
    Marked(ObjectId),
    /// The bin, the versions, someone's undo, or a space's gravity or pace may have changed.
    Shelves,
    /// A script has called `signal`.
    Notice(Arc<Notice>),
    /// This root has gone through a portal, so its motion does not follow on from what it was.
    Crossed(ObjectId),
    Summoned(Summons),
    Entrusted {
        by: PersonId,
        to: PersonId,
        word: Entrusting,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impact {
    pub space: SpaceId,
    pub at: Vec3,
    pub sound: Sound,
    /// By how much its velocity changed, in metres a second.
    pub speed: f32,
    /// Its longest side.
    pub size: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sound {
    /// A block on something hard.
    Block,
    /// A ball on something hard.
    Ball,
    Turf,
    Water,
    /// A script's, so many semitones above the C above middle C.
    Chime(i8),
}
