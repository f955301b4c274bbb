//! Listens to the mixer offline, where timing is exact.

mod call;
mod heap;
mod microphone;
mod recordings;
mod speech;
mod world;

use glam::Vec3;
use tulgey_scene::Soundscape;

use crate::cue::{Mixed, Played, queues};
use crate::dsp::BLOCK_SECONDS;
use crate::{BLOCK, Cues, Ear, Mixer};
use speech::Sent;

const LEFT: Vec3 = Vec3::new(-2.0, 0.0, 0.0);
const AHEAD: Vec3 = Vec3::new(0.0, 0.0, -2.0);

struct Listener {
    cues: Cues,
    ear: Ear,
    mixer: Mixer,
    played: Played,
}

impl Listener {
    fn new() -> Self {
        let (queues, cues, ear, played) = queues();
        Self { cues, ear, mixer: Mixer::new(queues), played }
    }

    fn hear(&mut self, soundscape: &Soundscape, seconds: f32) -> Heard {
        self.hear_with(soundscape, &[], seconds)
    }

    fn hear_with(&mut self, soundscape: &Soundscape, packets: &[Sent], seconds: f32) -> Heard {
        self.cues.send(soundscape);
        let (mut heard, mut packets) = (Heard::default(), packets.iter().peekable());
        for block in 0..(seconds / BLOCK_SECONDS) as usize {
            while let Some(packet) = packets.next_if(|packet| packet.at <= block * BLOCK) {
                self.ear.hear(packet.from, &packet.bytes);
            }
            let [left, right] = self.mixer.next_block();
            heard.left.extend(left);
            heard.right.extend(right);
            heard.for_canceller.extend(self.played.pop());
        }
        heard
    }
}

#[derive(Default, PartialEq)]
struct Heard {
    left: Vec<f32>,
    right: Vec<f32>,
    for_canceller: Vec<Mixed>,
}

fn energy(samples: impl IntoIterator<Item = f32>) -> f32 {
    samples.into_iter().map(|sample| sample * sample).sum()
}

impl Heard {
    fn samples(&self) -> impl Iterator<Item = f32> {
        self.left.iter().chain(&self.right).copied()
    }

    fn level_db(&self) -> f32 {
        10.0 * (energy(self.samples()) / self.samples().count() as f32).log10()
    }

    fn left_louder_db(&self) -> f32 {
        10.0 * (energy(self.left.iter().copied()) / energy(self.right.iter().copied())).log10()
    }

    /// The shift, in samples, at which the right ear best matches the left.
    fn left_earlier(&self) -> isize {
        let likeness = |shift: isize| -> f32 {
            let right = &self.right[(48 + shift) as usize..];
            self.left[48..].iter().zip(right).map(|(left, right)| left * right).sum()
        };
        (-48..=48).max_by(|&a, &b| likeness(a).total_cmp(&likeness(b))).unwrap()
    }

    /// Grows with the sound's mean frequency.
    fn brightness(&self) -> f32 {
        energy(self.left.windows(2).map(|pair| pair[1] - pair[0]))
            / energy(self.left.iter().copied())
    }

    /// Grows as the sound's lowest strong frequencies fall.
    fn depth(&self) -> f32 {
        let summed = self.left.iter().scan(0.0, |sum, sample| {
            *sum = *sum * 0.99 + sample;
            Some(*sum)
        });
        energy(summed) / energy(self.left.iter().copied())
    }

    fn is_silent(&self) -> bool {
        self.samples().all(|sample| sample == 0.0)
    }
}
