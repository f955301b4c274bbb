//! A light reverberation, which lifts voices out of the head and tells near from far.

use crate::dsp::{BLOCK_SECONDS, decay};
use crate::{Mono, Stereo};

/// The time that it takes to fall by 60 dB.
const DECAY_SECONDS: f32 = 0.4;

/// In samples: primes, from 15 to 47 ms, so that no two lines ring together.
const LENGTHS: [usize; 8] = [727, 907, 1103, 1301, 1523, 1759, 1999, 2251];

/// How much of each new sample a line takes. The rest is the one before, which dulls the tail.
const BRIGHTNESS: f32 = 0.55;

struct Line {
    samples: Vec<f32>,
    at: usize,
    dulled: f32,
    feedback: f32,
}

/// A feedback delay network with a Householder matrix.
pub(crate) struct Reverb {
    lines: [Line; LENGTHS.len()],
    /// Zero when it has died away.
    seconds_left: f32,
}

impl Reverb {
    pub(crate) fn new() -> Self {
        let line = |length: usize| Line {
            samples: vec![0.0; length],
            at: 0,
            dulled: 0.0,
            feedback: decay(DECAY_SECONDS).powi(length as i32),
        };
        Self { lines: LENGTHS.map(line), seconds_left: 0.0 }
    }

    pub(crate) fn add(&mut self, sound: &Mono, [left, right]: &mut Stereo) {
        if sound.iter().any(|sample| *sample != 0.0) {
            self.seconds_left = 2.0 * DECAY_SECONDS;
        } else if self.seconds_left <= 0.0 {
            return;
        }
        self.seconds_left -= BLOCK_SECONDS;
        for ((input, left), right) in sound.iter().zip(left).zip(right) {
            let taps = self.lines.each_mut().map(|line| {
                line.dulled += BRIGHTNESS * (line.samples[line.at] * line.feedback - line.dulled);
                line.dulled
            });
            let shared = input - taps.iter().sum::<f32>() * 2.0 / taps.len() as f32;
            for (line, tap) in self.lines.iter_mut().zip(taps) {
                line.samples[line.at] = tap + shared;
                line.at = if line.at + 1 == line.samples.len() { 0 } else { line.at + 1 };
            }
            *left += (taps[0] - taps[3] + taps[4] - taps[7]) / 2.0;
            *right += (taps[1] - taps[2] + taps[5] - taps[6]) / 2.0;
        }
    }
}
