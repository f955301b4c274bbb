//! What the menu is told about the worlds there are, and what it can ask for. Plain data.

use std::path::PathBuf;

use tulgey_teatime::protocol::Fingerprint;
use tulgey_teatime::{Guests, Invite, IslandId, PublicKey, Role, Validity};
use tulgey_world::{ObjectId, PersonId, Placement, SpaceId, Template};

use crate::Preferences;

#[derive(Clone, Debug, Default)]
pub struct Lobby {
    pub here: Here,
    /// The date, in milliseconds since 1970.
    pub now_ms: u64,
    pub nearby: Vec<Entry>,
    /// Whether the network is being searched.
    pub searching: bool,
    pub mine: Vec<Entry>,
    pub recent: Vec<Entry>,
    /// Where exports go, and the files there that can be imported.
    pub folder: String,
    pub files: Vec<String>,
    /// Where files are being chosen from.
    pub browsed: Folder,
    pub task: Option<Task>,
    /// How many changes would be lost by quitting now.
    pub unsaved: u64,
    /// Why all is not saved, where the world that is in sight doesn't show that.
    pub warning: Option<String>,
    /// Those who are knocking here, oldest first.
    pub callers: Vec<Caller>,
    /// The objects whose scripts follow files on this device.
    pub followed: Vec<ObjectId>,
    /// All who may enter this world.
    pub members: Vec<Member>,
    /// The invites to it that this person can revoke, newest first.
    pub passes: Vec<Pass>,
    pub whereabouts: Whereabouts,
}

/// Where this world is hosted, and where it could be.
#[derive(Clone, Debug, Default)]
pub struct Whereabouts {
    /// Those whose links this device has.
    pub reflectors: Vec<Edge>,
    /// The worlds that have moved away from this device, and left a copy.
    pub copies: Vec<IslandId>,
    /// Worlds of this person's that are nearby on another reflector, with another history.
    pub twins: Vec<Entry>,
    /// Whether the host has been out of reach for some seconds.
    pub is_lost: bool,
    /// Who asks this person to host the world.
    pub asked_by: Option<PersonId>,
    /// Where the router forwards to this device from.
    pub outside: Option<String>,
}

/// A stand-alone reflector.
#[derive(Clone, Debug)]
pub struct Edge {
    pub id: Fingerprint,
    pub address: String,
    /// This person's, by name.
    pub worlds: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub device: PublicKey,
    pub role: Role,
    /// Who let them in. The founder has nobody.
    pub sponsor: Option<PublicKey>,
}

#[derive(Clone, Debug)]
pub struct Pass {
    pub id: PublicKey,
    pub role: Role,
    pub maker: PublicKey,
    pub validity: Validity,
    pub uses: usize,
    /// If this device has made it.
    pub link: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Folder {
    pub path: PathBuf,
    pub entries: Vec<Listed>,
    /// Why it can't be read.
    pub fault: Option<String>,
    /// Other folders, each a press away.
    pub ways: Vec<(&'static str, PathBuf)>,
}

#[derive(Clone, Debug)]
pub struct Listed {
    pub path: PathBuf,
    pub name: String,
    pub detail: String,
    pub is_folder: bool,
}

/// The world that the person is in.
#[derive(Clone, Debug, Default)]
pub struct Here {
    pub id: Option<IslandId>,
    pub name: String,
    pub is_hosted: bool,
    pub can_edit: bool,
    pub reflector: Option<Fingerprint>,
    /// Where others find it.
    pub address: Option<String>,
    /// One that may be passed on.
    pub invite: Option<String>,
    /// Whether it is seen nearby, if that is for this person to choose.
    pub listed: Option<bool>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub id: IslandId,
    pub name: String,
    /// Where it is, or who is inside.
    pub detail: String,
}

/// Something slow that is under way.
#[derive(Clone, Debug)]
pub struct Task {
    pub doing: String,
    /// What a knocker shows to those inside.
    pub code: Option<String>,
    pub can_cancel: bool,
}

#[derive(Clone, Debug)]
pub struct Caller {
    pub id: u64,
    pub name: String,
    /// It follows the name by a moment.
    pub code: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// One of my worlds or a recent one.
    Enter(IslandId),
    Knock(IslandId),
    /// An invite to enter by, or an address to look for worlds at.
    Open(String),
    Cancel,
    Create(String, Template),
    Rename(IslandId, String),
    Duplicate(IslandId),
    Export(IslandId),
    Import(String),
    Delete(IslandId),
    /// Takes a world off the recent ones.
    Forget(IslandId),
    List(bool),
    /// Lets a caller in with a role, or declines.
    Answer(u64, Option<Role>),
    /// Knocks from inside, for a higher role.
    AskForMore,
    Invite(Role, Validity),
    Revoke(PublicKey),
    SetRole(PublicKey, Role),
    Remove(PublicKey, Guests),
    Browse(PathBuf),
    /// Imports files into this world, or what is on the clipboard, whose text may be known.
    Bring(Vec<PathBuf>),
    Paste(Option<String>),
    Replace(ObjectId, Vec<PathBuf>),
    /// Writes out an object's file.
    Save(ObjectId),
    /// Writes these things as a model, or with none all of the space.
    WriteModel(SpaceId, Vec<ObjectId>),
    WriteComments,
    /// Writes a thing as a component, in a file with this extension.
    WriteComponent(ObjectId, &'static str),
    /// Writes an object's script, or this draft of it, to a file that the script then follows.
    Follow(ObjectId, String),
    Unfollow(ObjectId),
    /// Writes what [`View::snapshot`](crate::View::snapshot) shows.
    Photograph,
    /// Connects to a VNC server, and shows it in this window or a new one.
    Share {
        window: Option<ObjectId>,
        address: String,
        password: Option<String>,
    },
    /// Whether others may use the mouse and keyboard of the screen that this person shares there.
    Allow(ObjectId, bool),
    Unshare(ObjectId),
    Remember(Preferences),
    Quit,
    /// Makes a portal to one of my worlds or a recent one.
    Portal(IslandId),
    /// This device may contact the reflector of this invite from now on.
    Meet(Box<Invite>),
    /// Gives a portal a visitor's invite in place of this one.
    Weaken(ObjectId, Box<Invite>),
    /// The person is now in this world, which was being looked into.
    StepInto(IslandId),
    /// Takes a thing from the world that the person has been in to another.
    Carry {
        id: ObjectId,
        to: Box<Invite>,
        space: SpaceId,
        placement: Placement,
    },
    /// To a world that the person has come from.
    Return(IslandId),
    /// To this device's home world.
    Home,
    Hosting(Hosting),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Hosting {
    /// Remembers a reflector by its link.
    Add(String),
    Forget(Fingerprint),
    Create(Fingerprint, String, Template),
    /// Moves this world to a reflector, or with none to this device.
    Move(Option<Fingerprint>),
    /// Asks someone to host this world, and quits once they do.
    HandOver(PersonId, String),
    Decline,
    /// Carries on from this replica, on this device.
    TakeOver,
    /// Goes to the other history of a world, which is nearby.
    Twin(IslandId),
    /// Moves a world that has left this device back to it.
    TakeBack(IslandId),
    /// Serves the copy that it has left.
    Reclaim(IslandId),
    InviteOutside,
}
