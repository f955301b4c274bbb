//! The impacts that are ringing. When there are too many, the quietest give way.

use glam::Vec3;
use tulgey_scene::{Impact, Pose};

use crate::Stereo;
use crate::dsp::{INAUDIBLE, Noise, ramp};
use crate::hrtf::Hrtf;
use crate::panner::{Ears, Panner};
use crate::strike::Strike;

/// More impacts than this at once can't be told apart from this many.
const MAX_RINGING: usize = 32;

/// Nearer than this, in metres, a sound gets no louder.
const NEAR: f32 = 1.5;

/// Impacts arrive a frame at a time. Spreading them over this many blocks turns one bang
/// into a clatter.
const SPREAD_BLOCKS: f32 = 5.0;

/// A little gentler than nature's 1/distance, so that a game across the lawn can still be followed.
fn fall_off(head_to_sound: Vec3) -> f32 {
    (NEAR / head_to_sound.length().max(NEAR)).powf(0.85)
}

#[derive(Default)]
struct Sound {
    at: Vec3,
    strike: Strike,
}

struct Slot {
    panner: Panner,
    playing: Sound,
    /// The sound that takes over, after so many more blocks.
    next: Option<(Sound, u32)>,
    gain: f32,
    /// How loud the newest sound is at the head. Zero when the slot is free.
    loudness: f32,
}

impl Slot {
    fn add(&mut self, ears: &Ears, out: &mut Stereo) {
        let mut block = self.playing.strike.next_block();
        // The panner needs a block to turn, and the attack is what tells the ear the direction.
        // So a new sound waits for at least that block, in which the old one fades out.
        let newest = self.next.as_ref().map_or(&self.playing, |(sound, _)| sound);
        let at = ears.head_from_space * newest.at;
        let fall_off = fall_off(at);
        let gain = if self.next.is_some() { 0.0 } else { fall_off };
        block.iter_mut().zip(ramp(self.gain, gain)).for_each(|(sample, gain)| *sample *= gain);
        self.panner.add(ears, at, &block, out);
        self.gain = gain;
        self.loudness = newest.strike.level() * fall_off;

        if let Some((sound, _)) = self.next.take_if(|(_, wait)| *wait == 0) {
            (self.playing, self.gain) = (sound, fall_off);
        } else if let Some((_, wait)) = &mut self.next {
            *wait -= 1;
        } else if self.loudness < INAUDIBLE {
            (self.gain, self.loudness) = (0.0, 0.0);
            self.panner.clear();
        }
    }
}

pub(crate) struct Impacts {
    slots: Vec<Slot>,
    noise: Noise,
}

impl Impacts {
    pub(crate) fn new(hrtf: &Hrtf) -> Self {
        let slot = |_| Slot {
            panner: Panner::new(hrtf),
            playing: Sound::default(),
            next: None,
            gain: 0.0,
            loudness: 0.0,
        };
        Self { slots: (0..MAX_RINGING).map(slot).collect(), noise: Noise::default() }
    }

    pub(crate) fn start(&mut self, impact: &Impact, head_from_space: Pose) {
        let strike = Strike::new(impact, &mut self.noise);
        let loudness = strike.level() * fall_off(head_from_space * impact.at);
        let quietest = self.slots.iter_mut().min_by(|a, b| a.loudness.total_cmp(&b.loudness));
        if let Some(slot) = quietest.filter(|slot| slot.loudness < loudness) {
            let wait = self.noise.between(0.0, SPREAD_BLOCKS) as u32;
            slot.next = Some((Sound { at: impact.at, strike }, wait));
            slot.loudness = loudness;
        }
    }

    pub(crate) fn are_ringing(&self) -> bool {
        self.slots.iter().any(|slot| slot.loudness > 0.0)
    }

    pub(crate) fn add(&mut self, ears: &Ears, out: &mut Stereo) {
        for slot in self.slots.iter_mut().filter(|slot| slot.loudness > 0.0) {
            slot.add(ears, out);
        }
    }
}
