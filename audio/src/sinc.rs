//! Reads between a recording's samples, so that it can play at any rate and from any instant.

use std::f32::consts::PI;

const TAPS: usize = 16;
const PHASES: usize = 64;

/// Of the recording's own highest frequency. The rest is room for so few taps to roll off in.
const PASSBAND: f32 = 0.9;

/// A windowed sinc, for each of a few places from one sample up to the next.
pub(crate) struct Sinc(Vec<[f32; TAPS]>);

impl Sinc {
    pub(crate) fn new() -> Self {
        let half = (TAPS / 2) as f32;
        let taps = |phase: usize| {
            let taps: [f32; TAPS] = std::array::from_fn(|tap| {
                let angle = PI * (tap as f32 + 1.0 - half - phase as f32 / PHASES as f32);
                let blackman =
                    0.42 + 0.5 * (angle / half).cos() + 0.08 * (2.0 * angle / half).cos();
                blackman * if angle == 0.0 { PASSBAND } else { (PASSBAND * angle).sin() / angle }
            });
            let sum: f32 = taps.iter().sum();
            taps.map(|tap| tap / sum)
        };
        Self((0..=PHASES).map(taps).collect())
    }

    /// `place` counts samples. Beyond either end there is silence.
    pub(crate) fn at(&self, samples: &[f32], place: f64) -> f32 {
        if !(0.0..samples.len() as f64).contains(&place) {
            return 0.0;
        }
        let whole = place as usize;
        let phase = (place - whole as f64) * PHASES as f64;
        let (index, share) = (phase as usize, (phase - (phase as usize) as f64) as f32);
        let missing = (TAPS / 2 - 1).saturating_sub(whole);
        let near = &samples[whole + missing + 1 - TAPS / 2..];
        let taps = self.0[index].iter().zip(&self.0[index + 1]).skip(missing);
        near.iter()
            .zip(taps)
            .map(|(sample, (low, high))| sample * (low + (high - low) * share))
            .sum()
    }
}
