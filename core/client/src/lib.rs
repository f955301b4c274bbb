//! Runs replicas of TeaTime islands over QUIC.
//!
//! Write a [`Model`], [`found`] an island of it on any `tulgey-reflector`, and [`Client::join`] it
//! from as many programs as you like. Each [`Client`] runs its replica on a thread of its own,
//! reconnects by itself, delivers every message exactly once, and repairs itself if it drifts.
//! `examples/tally.rs` is a whole program.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod client;
mod device;
mod dial;
mod driver;
mod error;
mod founding;
mod session;
mod shared;

pub use client::{Client, Options};
pub use device::Device;
pub use error::Error;
pub use founding::found;
pub use tulgey_teatime::{Context, Event, Invite, Island, Model, Origin, ReflectorLink, Role};
pub use tulgey_teatime::{SendError, Sender, Standing, Ticket, Time};

fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a random generator");
    bytes
}
