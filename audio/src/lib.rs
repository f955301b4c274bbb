//! Sound output through a binaural mixer.
//!
//! The frame thread gives a [`Speaker`] one soundscape a frame, which reaches the device's callback
//! through a wait-free queue. There the mixer synthesises each sound, places it round the head and
//! limits the sum, and the result is converted to the device's rate and format. The callback never
//! locks or allocates. Whatever can block (loading the HRTF, opening and reopening the device)
//! happens on a thread of the speaker's own.
//!
//! sofar logs hundreds of lines, warnings among them, while it reads a good HRTF. Give the logger
//! the filter `sofar=off`.

#![cfg_attr(not(test), forbid(unsafe_code))]

mod ambience;
mod convert;
mod cue;
mod device;
mod dsp;
mod hrtf;
mod limiter;
mod mixer;
mod speaker;
mod strike;
mod voices;

pub use device::{Error, probe};
pub use speaker::Speaker;

/// The mixer's samples a second, whatever the device's are.
const RATE: u32 = 48_000;

/// The samples that are mixed at a time: 2.7 ms.
const BLOCK: usize = 128;

type Mono = [f32; BLOCK];

/// Left, then right.
type Stereo = [Mono; 2];

const SILENCE: Stereo = [[0.0; BLOCK]; 2];
