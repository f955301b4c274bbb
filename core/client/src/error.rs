//! What can go wrong, each as a sentence with its cause and cure.

use std::path::PathBuf;

use tulgey_teatime::protocol::{MAX_ASSET_BYTES, MAX_ISLAND_ASSETS};
use tulgey_teatime::{Failure, Objection, SendError};

/// Why a client could not start, or can't go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No reply came from any of the link's addresses.
    #[error(
        "Nobody answers at {0}, so check that the host is running on this network, that its firewall lets that UDP port in, and that the Wi-Fi doesn't have client isolation, as guest networks often do."
    )]
    NoAnswer(String),
    /// The link's host name has no address.
    #[error("The address {0} can't be found, so check its spelling and your network.")]
    UnknownHost(String),
    /// Some typed text is neither `HOST` nor `HOST:PORT`. It isn't repeated, as it may be an invite.
    #[error("That is not an address, so write it like 192.0.2.7 or 192.0.2.7:4747.")]
    NotAnAddress,
    /// No more typed addresses can be looked at.
    #[error("There are already {0} typed addresses, which is the limit.")]
    TooManyAddresses(usize),
    /// A knock was neither admitted nor declined in time.
    #[error(
        "Nobody answered the knock, so try again when an editor is inside, or ask for an invite."
    )]
    Unanswered,
    /// The connection ended before the reflector had answered.
    #[error("The reflector at {0} broke off, so try again in a moment.")]
    BrokeOff(String),
    /// What answered doesn't have the certificate that the link pins.
    #[error(
        "The reflector at {0} has another fingerprint than the link's, so it isn't the one that made it: ask for a new invite."
    )]
    WrongFingerprint(String),
    /// The reflector answers, but keeps ending the connection.
    #[error("The reflector at {0} keeps ending the connection, so try again in a moment.")]
    Busy(String),
    /// The reflector refused for good, or did something that it must not.
    #[error(transparent)]
    Refused(#[from] Failure),
    /// The device's key can't be read or written.
    #[error(
        "The key file {0:?} can't be used ({1}), so mend it or choose another folder with --data."
    )]
    KeyFile(PathBuf, String),
    /// The new island can't be sent.
    #[error("The world can't be created, as {0}.")]
    Unfit(String),
    /// The system has no thread or socket to give.
    #[error("The network can't be used ({0}), so check this machine's settings.")]
    System(String),
    /// The island's time is already past the one that was asked for.
    #[error("The island is already past that time, so ask for a later one.")]
    TimePassed,
    /// Some messages were not reported saved in the time allowed.
    #[error("Changes could not be saved (the last {0}), so check the reflector and its disk.")]
    Unsaved(u64),
    /// The client has left.
    #[error("The connection to the world has ended.")]
    Stopped,
    /// This client may not add an asset or cast.
    #[error(transparent)]
    Send(SendError),
    /// The reflector is from before assets and casts.
    #[error(
        "The reflector is an older version that carries no files or screens, so ask whoever runs it to update it."
    )]
    OldReflector,
    /// An asset is over the limit.
    #[error("The file is over the limit of {} MiB, so make it smaller or split it.", MAX_ASSET_BYTES >> 20)]
    AssetTooLarge,
    /// The island's assets would be over the limit.
    #[error(
        "This world's files would be over the limit of its reflector's disk or of {MAX_ISLAND_ASSETS} files, so remove some or use another world."
    )]
    AssetsFull,
    /// What the reflector has is not the asset that its name stands for.
    #[error("The reflector's copy of the file is damaged or false, so import the file again.")]
    AssetDamaged,
    /// The reflector's disk gave this error.
    #[error("The reflector can't read the file ({}), so check its disk.", .0.escape_debug())]
    AssetUnreadable(String),
    /// An asset was removed from the cache, or damaged there, before it was uploaded.
    #[error("A file was lost from this device before it was uploaded, so import it again.")]
    AssetLost,
    /// There is no room in memory for an asset.
    #[error("This device has too little memory for the file, so close other programs.")]
    NoMemory,
    /// The caller no longer wanted the asset.
    #[error("The file is no longer wanted.")]
    Cancelled,
    /// A part, or all of a cast's parts together, would be over the limit.
    #[error("The picture is over the limit for sharing, so make it smaller.")]
    CastTooLarge,
    /// The island has as many casts as it may.
    #[error("Too many screens are being shared in this world, so close one first.")]
    TooManyCasts,
    /// A viewer makes no invite, and nobody makes one above their own role.
    #[error(
        "Your role in that world is too low to make that invite, so ask someone with a higher one."
    )]
    AboveOwnRole,
    /// The reflector has not taken a new invite.
    #[error("The reflector has not taken the new invite, so try again when it is in reach.")]
    NoInvite,
    /// This device may not make that change to who may do what.
    #[error(transparent)]
    Objection(#[from] Objection),
    /// The reflector has not taken a role, a removal or the end of an invite.
    #[error(
        "The reflector has not taken that change, so try again when it is in reach, up to date and able to save."
    )]
    NotGranted,
    /// This device's role is too low.
    #[error("Only an editor or owner can move a world, so ask one of them.")]
    MayNotMove,
    /// The link is that of the reflector which has the island.
    #[error("The world is on that reflector already.")]
    AlreadyThere,
    /// The other reflector is in charge of the same island. Nothing has changed.
    #[error("That reflector is in charge of another history of this world, so nothing was moved.")]
    Occupied,
    /// The old reflector can't begin a move.
    #[error("The world is being moved already, or its reflector can't save, so try again later.")]
    MoveIsBlocked,
    /// The old reflector can't reach the new one, or has lost it. Nothing has changed.
    #[error("The world's reflector can't reach the one at {0}, so the world stays where it is.")]
    NoWayThere(String),
    /// Neither reflector has answered for a while.
    #[error(
        "The move has been cut off, and is finished or taken back when the two reflectors are in reach again."
    )]
    MoveIsUnsettled,
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::System(error.to_string())
    }
}
