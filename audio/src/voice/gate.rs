//! Tells speech from silence by its level, which takes no time and so clips no first sound.

use super::{FRAME, Frame};
use crate::dsp::energy;

/// The background is the quietest of this many frames: 3 s.
const BACKGROUND_FRAMES: usize = 150;

/// Speech has this many times the background's power: 10 dB.
const ABOVE_BACKGROUND: f32 = 10.0;

/// A power of −48 dB. The gain control keeps steady noise below it.
const LEAST_POWER: f32 = 1.6e-5;

/// It stays open for this many frames, through the soft ends of words and the gaps between them.
const LINGER_FRAMES: u32 = 15;

pub(super) struct Gate {
    powers: [f32; BACKGROUND_FRAMES],
    at: usize,
    open_for: u32,
}

impl Gate {
    pub(super) fn new() -> Self {
        Self { powers: [f32::MAX; BACKGROUND_FRAMES], at: 0, open_for: 0 }
    }

    pub(super) fn passes(&mut self, frame: &Frame) -> bool {
        let power = energy(frame) / FRAME as f32;
        self.powers[self.at] = power;
        self.at = (self.at + 1) % BACKGROUND_FRAMES;
        let background = self.powers.into_iter().fold(power, f32::min);
        self.open_for = match power > LEAST_POWER.max(background * ABOVE_BACKGROUND) {
            true => LINGER_FRAMES,
            false => self.open_for.saturating_sub(1),
        };
        self.open_for > 0
    }
}
