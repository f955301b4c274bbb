//! Sound: devices, a binaural mixer, and voice. `docs/voice.md` has the design.
//!
//! The frame thread gives an [`Equipment`] one soundscape a frame, and the network gives its [`Ear`]
//! voice packets. Both reach the speaker's callback through wait-free queues. There the [`Mixer`]
//! makes each sound, places it round the head and limits the sum. No callback locks or allocates.
//! Whatever can block (loading the HRTF, opening and reopening a device) or is slow (a [`Capture`]
//! cleaning and encoding the microphone's sound) happens on threads of this crate's own.
//!
//! sofar logs hundreds of lines, warnings among them, while it reads a good HRTF. Give the logger
//! the filter `sofar=off`.

#![deny(unsafe_code)]

mod ambience;
mod cue;
mod device;
mod dsp;
mod equipment;
mod hrtf;
mod impacts;
mod limiter;
mod microphone;
mod mixer;
mod panner;
mod recordings;
mod reverb;
mod sinc;
mod speaker;
mod strike;
#[cfg(test)]
mod tests;
mod voice;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use cue::{Cues, Ear};
pub use device::{Error, Way, probe};
pub use equipment::Equipment;
pub use mixer::Mixer;
pub use voice::Capture;

/// The mixer's samples a second, whatever the device's are.
const RATE: u32 = 48_000;

/// The samples that are mixed at a time: 2.7 ms.
const BLOCK: usize = 128;

type Mono = [f32; BLOCK];

/// Left, then right.
type Stereo = [Mono; 2];

const SILENCE: Stereo = [[0.0; BLOCK]; 2];

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
