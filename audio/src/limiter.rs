//! Keeps the mix from clipping, however much happens at once.

use crate::dsp::{BLOCK_SECONDS, peak, ramp};
use crate::{SILENCE, Stereo};

/// −2 dB, which leaves room for the peaks that resampling finds between samples.
pub(crate) const CEILING: f32 = 0.8;

/// The time that the gain takes to recover from nothing.
const RELEASE_SECONDS: f32 = 0.4;

/// Looks one block ahead, so that the gain is already down when a peak arrives. Both ears share
/// the gain, which keeps sounds in their places.
pub(crate) struct Limiter {
    held: Stereo,
    /// The highest gain that `held` can bear.
    allowed: f32,
    gain: f32,
}

impl Limiter {
    pub(crate) fn new() -> Self {
        Self { held: SILENCE, allowed: 1.0, gain: 1.0 }
    }

    /// Takes a block, and gives back the one before it.
    pub(crate) fn pass(&mut self, block: Stereo) -> Stereo {
        let allowed = CEILING / peak(block.as_flattened()).max(CEILING);
        let gain = (self.gain + BLOCK_SECONDS / RELEASE_SECONDS).min(self.allowed).min(allowed);
        let mut out = std::mem::replace(&mut self.held, block);
        for ear in &mut out {
            ear.iter_mut().zip(ramp(self.gain, gain)).for_each(|(sample, gain)| *sample *= gain);
        }
        (self.allowed, self.gain) = (allowed, gain);
        out
    }
}
