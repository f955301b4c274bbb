//! What a replica tells the program that runs it.

use crate::trust::Lapse;
use crate::wire::{Farewell, MAX_MESSAGE_BYTES, PROTOCOL_VERSION};
use crate::{KnockEnd, KnockId, Knocker, Model, Role, Sender, Ticket, Time};

/// Something that has happened to a replica.
///
/// While a replica reloads, the island that comes with an event is the last that was live.
#[non_exhaustive]
pub enum Event<M: Model> {
    /// The island has been loaded afresh, at the start or after a repair or a long absence.
    /// Signals before this point have been skipped, so read all that you show again.
    Loaded,
    /// Messages or futures have run, or time has passed.
    Advanced,
    /// This sender has been given a seat: at the start, and after each time that it departed.
    Arrived,
    /// The model gave a signal.
    Signal(M::Signal),
    /// One of this sender's messages has been executed here, or refused. Each is reported once, in
    /// order. If a power cut makes the reflector order one again and it then comes out the other
    /// way, it is reported a second time.
    Outcome(Ticket, Result<(), String>),
    /// The island stands at this time that was asked for, or has jumped past it to a checkpoint.
    Reached(Time),
    /// Someone else's presence. It may be lost or come out of order; `number` counts up.
    #[non_exhaustive]
    Presence {
        /// Whose it is.
        from: Sender,
        /// Greater for each presence that the sender gave.
        number: u64,
        /// What the sender gave.
        bytes: Vec<u8>,
    },
    /// The replica's standing has changed.
    Standing(Standing),
    /// Someone asks to be let in. Editors and owners who take part get it twice: as the knock
    /// begins, and with its code. Show both, as each knock could be a guess at someone else's code.
    Knock(Knocker),
    /// A knock can no longer be answered.
    KnockOver(KnockId, KnockEnd),
    /// The reflector lacks work of this sender that was reported saved: a backup has been put back, or
    /// someone has taken over from an older replica. This comes with the island as it was, which is
    /// about to be replaced, so keep it if it matters.
    Forked,
}

/// How a replica stands with its reflector.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Standing {
    /// Whether the reflector is in touch. While it isn't, messages wait and island time stands.
    pub connected: bool,
    /// This device's role, once it has been let in.
    pub role: Option<Role>,
    /// This sender's messages up to here are on the reflector's disk.
    pub saved: Ticket,
    /// Why the reflector can't save at the moment.
    pub trouble: Option<String>,
    /// How many times this replica was found wrong, and mended.
    pub repairs: u32,
    /// The name under which anyone who can reach the reflector sees the island, and can knock.
    pub listing: Option<String>,
    /// The role that the invite grants which this replica came by, if that is a valid one.
    pub invited_as: Option<Role>,
    /// How many messages were skipped for being altered, repeated or not their sender's.
    pub forgeries: u32,
    /// How often the island has been found at another reflector than before.
    pub moves: u32,
}

/// Why a message was not sent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SendError {
    /// This replica only watches.
    #[error("A viewer can only watch, so ask for an invite with a higher role.")]
    Watching,
    /// The message is over the limit.
    #[error("The message is over the limit of {} KiB.", MAX_MESSAGE_BYTES >> 10)]
    TooLarge,
    /// Too much is waiting to be saved.
    #[error("Too many changes are waiting to be saved, so wait until the reflector is back.")]
    Backlog,
    /// The replica has stopped for good.
    #[error("The connection to the world has ended.")]
    Stopped,
}

/// Why a replica can't go on, however often it connects again.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Failure(pub(super) String);

impl Failure {
    /// What a reflector's last word means to a client of simulation `version`, if it is final.
    #[doc(hidden)]
    pub fn of(farewell: &Farewell, model: &str, version: u32) -> Option<Self> {
        let sentence = match farewell {
            Farewell::Retry | Farewell::Founded | Farewell::Moved(_) => return None,
            Farewell::Occupied => {
                "That reflector is in charge of another history of this world.".into()
            }
            Farewell::OtherProtocol(theirs) if *theirs > PROTOCOL_VERSION => {
                "The reflector is a newer version, so update this program.".into()
            }
            Farewell::OtherProtocol(_) => {
                "The reflector is an older version, so ask whoever runs it to update it.".into()
            }
            Farewell::Malformed => {
                "The reflector could not understand this program, so update both.".into()
            }
            Farewell::UnknownIsland => {
                "The reflector at that address has no such world, so ask for a new invite.".into()
            }
            Farewell::NotInvited => {
                "This invite doesn't let you into that world, so ask for a new one.".into()
            }
            Farewell::WrongLink => {
                "The reflector doesn't accept this link, so use the one that it prints.".into()
            }
            Farewell::OtherSimulation(theirs) if theirs.model != model => {
                format!(
                    "That island belongs to the program {:?}, so open it with that.",
                    theirs.model
                )
            }
            Farewell::OtherSimulation(theirs) if theirs.version > version => {
                "That world runs on a newer version, so update this program to enter it.".into()
            }
            Farewell::OtherSimulation(_) => "That world still runs on an older version, so its \
                people must update, and then an owner or editor must enter it first, alone."
                .into(),
            Farewell::Unreadable => "No checkpoint of that world can be read, so put back a \
                backup, or raise the model's VERSION if its code has changed."
                .into(),
            Farewell::Deleted => "That world has been deleted by its host.".into(),
            Farewell::Unlisted => "That world is not listed, so ask for an invite to it.".into(),
            Farewell::TooManyKnocks => "There have been too many knocks from this address or at \
                that world, so wait a minute and knock again."
                .into(),
            Farewell::NotAdmitted => "You were not let in, so ask for an invite.".into(),
            Farewell::Full => "That world is full, so try again when someone has left.".into(),
            Farewell::Ended(Lapse::Removed) => "An owner has removed you from that world.".into(),
            Farewell::Ended(Lapse::Revoked) => {
                "This invite has been revoked, so ask for a new one.".into()
            }
            Farewell::Ended(Lapse::Spent) => {
                "This invite was for one device and has been used, so ask for a new one.".into()
            }
            Farewell::Ended(Lapse::Expired) => {
                "This invite has expired, so ask for a new one.".into()
            }
            Farewell::Limit(flag) => format!(
                "The reflector is at its limit, so try again later or ask whoever runs it to raise --{:.40}.",
                flag.escape_debug().to_string()
            ),
            Farewell::Storage(why) => {
                format!("The reflector can't use its data folder: {}.", why.escape_debug())
            }
        };
        Some(Self(sentence))
    }
}
