//! Holds back the echo that the canceller misses, by comparing each frame with what was played
//! while others spoke. Hearing oneself come back is what disturbs; a little of the sea does not.
//!
//! While the canceller learns the room, as it does after every unmuting, a frame passes only if the
//! microphone heard more than was played (Geigel's test). Later, only faint remains are held back.

use super::{FRAME, Frame};
use crate::dsp::energy;

/// sonora takes 2 s of sound to see that it is stereo, and then learns afresh. This is 4 s.
const LEARNING_FRAMES: u32 = 200;

/// A frame's energy at −50 dB. Less teaches it nothing, and leaves no echo.
const AUDIBLE: f32 = 1e-5 * FRAME as f32;

/// What remains of echo has less than this share of the energy that was played: −20 dB.
const REMAINS: f32 = 0.01;

/// Buffers and reverberation make echo last for this many frames: 400 ms.
const ECHO_FRAMES: usize = 20;

/// Whoever has been louder is let through for this many frames more.
const LINGER_FRAMES: u32 = 15;

#[derive(Default)]
pub(super) struct Guard {
    /// The energy that was played during each of the last frames, this one first.
    played: [f32; ECHO_FRAMES],
    /// The energy that the microphone has heard during this frame.
    heard: f32,
    learnt_for: u32,
    open_for: u32,
}

impl Guard {
    pub(super) fn note_played(&mut self, ears: &[f32]) {
        self.played[0] += energy(ears) / 2.0;
    }

    /// Takes half a frame of the microphone's own samples, at any rate.
    pub(super) fn note_heard(&mut self, step: &[f32]) {
        self.heard += energy(step) * (FRAME / 2) as f32 / step.len() as f32;
    }

    /// Ends a frame.
    pub(super) fn passes(&mut self, cleaned: &Frame) -> bool {
        let loudest = self.played.into_iter().fold(AUDIBLE, f32::max);
        let is_learning = self.learnt_for < LEARNING_FRAMES;
        let is_louder =
            if is_learning { self.heard > loudest } else { energy(cleaned) > loudest * REMAINS };
        self.open_for = if is_louder { LINGER_FRAMES } else { self.open_for.saturating_sub(1) };
        self.learnt_for += u32::from(is_learning && self.played[0] > AUDIBLE);
        self.played.rotate_right(1);
        (self.played[0], self.heard) = (0.0, 0.0);
        self.open_for > 0 || loudest <= AUDIBLE
    }
}
