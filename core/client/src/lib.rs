//! Runs replicas of TeaTime islands over QUIC.
//!
//! Write a [`Model`], [`found`] an island of it on any `tulgey-reflector`, and [`Client::join`] it
//! from as many programs as you like. Each [`Client`] runs its replica on a thread of its own,
//! reconnects by itself, delivers every message exactly once, and repairs itself if it drifts.
//! `examples/tally.rs` is a whole program.
//!
//! Nobody has to pass a link around on a local network: an editor [lists](Client::list_as) the
//! island, others find it [`Nearby`] and [`Knock`], and an editor [admits](Client::admit) them.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod assets;
mod background;
mod casts;
mod client;
mod congestion;
mod device;
mod dial;
mod door;
mod driver;
mod error;
mod founding;
mod knock;
mod line;
mod look;
mod mdns;
mod moving;
mod nearby;
mod people;
mod session;
mod shared;
mod side;
mod udp;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use assets::{Assets, MAX_ASSET_BYTES, Progress};
pub use bytes::Bytes;
pub use casts::{Cast, CastState, Casts, Reception};
pub use client::{Client, LinkFigures, Options};
pub use device::Device;
pub use door::DoorError;
pub use error::Error;
pub use founding::found;
pub use knock::{Knock, KnockState};
pub use look::{NearbyWorld, look_at};
pub use moving::Salvaged;
pub use nearby::Nearby;
pub use tulgey_teatime::{AssetHash, AssetHashError, IslandId, KnockEnd, KnockId, Knocker};
pub use tulgey_teatime::{Context, Event, Invite, Island, Model, Origin, ReflectorLink, Role};
pub use tulgey_teatime::{Guests, IfThere, Invitation, Member, Objection, PublicKey, Validity};
pub use tulgey_teatime::{SendError, Sender, Standing, Ticket, Time};

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a random generator");
    bytes
}
