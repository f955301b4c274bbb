//! Noise and filters, the raw material of every sound.

use std::f32::consts::{PI, TAU};

use crate::{BLOCK, RATE};

pub(crate) const SAMPLE_SECONDS: f32 = 1.0 / RATE as f32;
pub(crate) const BLOCK_SECONDS: f32 = BLOCK as f32 * SAMPLE_SECONDS;

/// An amplitude of −100 dB. Sounds stop here, long before their numbers turn denormal and slow.
pub(crate) const INAUDIBLE: f32 = 1e-5;

/// A permuted congruential generator.
#[derive(Clone, Debug, Default)]
pub(crate) struct Noise(u32);

impl Noise {
    fn bits(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        let word = ((self.0 >> ((self.0 >> 28) + 4)) ^ self.0).wrapping_mul(277_803_737);
        (word >> 22) ^ word
    }

    /// A generator that is unrelated to this one.
    pub(crate) fn fork(&mut self) -> Self {
        Self(self.bits())
    }

    /// From −1 to 1.
    pub(crate) fn sample(&mut self) -> f32 {
        self.bits() as i32 as f32 / i32::MAX as f32
    }

    pub(crate) fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.sample() + 1.0) / 2.0
    }
}

/// A state-variable filter, which stays stable while its frequency moves.
#[derive(Clone, Debug, Default)]
pub(crate) struct Filter {
    gain: f32,
    scale: f32,
    state: [f32; 2],
}

impl Filter {
    pub(crate) fn tune(&mut self, hz: f32, q: f32) {
        self.gain = (PI * hz.min(18_000.0) * SAMPLE_SECONDS).tan();
        self.scale = 1.0 / (1.0 + self.gain * (self.gain + 1.0 / q));
    }

    pub(crate) fn low_pass(&mut self, input: f32) -> f32 {
        self.step(input)[1]
    }

    pub(crate) fn band_pass(&mut self, input: f32) -> f32 {
        self.step(input)[0]
    }

    fn step(&mut self, input: f32) -> [f32; 2] {
        let band = self.scale * (self.state[0] + self.gain * (input - self.state[1]));
        let low = self.state[1] + self.gain * band;
        self.state = [2.0 * band - self.state[0], 2.0 * low - self.state[1]];
        [band, low]
    }
}

pub(crate) fn radians_per_sample(hz: f32) -> f32 {
    TAU * hz * SAMPLE_SECONDS
}

/// The factor for each sample that takes a sound down by 60 dB in `seconds`.
pub(crate) fn decay(seconds: f32) -> f32 {
    0.001_f32.powf(SAMPLE_SECONDS / seconds)
}

/// One block of values that end on `to`. A gain that jumped instead would click.
pub(crate) fn ramp(from: f32, to: f32) -> impl Iterator<Item = f32> {
    (1..=BLOCK).map(move |at| from + (to - from) * (at as f32 / BLOCK as f32))
}

pub(crate) fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, sample| peak.max(sample.abs()))
}

pub(crate) fn energy(samples: &[f32]) -> f32 {
    samples.iter().map(|sample| sample * sample).sum()
}
