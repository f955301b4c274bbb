//! Speech, from one person's microphone to another's mixer. Nothing here knows a device or a clock.

mod capture;
mod codec;
mod gate;
mod guard;
mod packet;
mod playout;
mod stretch;
mod timing;
mod voices;

pub use capture::Capture;
pub(crate) use packet::Packet;
#[cfg(test)]
pub(crate) use playout::Playout;
pub(crate) use voices::Voices;

/// The samples in a packet: 20 ms. With shorter ones, headers would outweigh the sound.
pub(crate) const FRAME: usize = crate::RATE as usize / 50;

type Frame = [f32; FRAME];
