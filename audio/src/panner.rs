//! Gives a sound a direction, for headphones or for loudspeakers.

use std::f32::consts::FRAC_PI_4;
use std::sync::LazyLock;

use glam::Vec3;
use tulgey_scene::{Panning, Pose};

use crate::dsp::ramp;
use crate::hrtf::{Binaural, Hrtf};
use crate::{Mono, Stereo};

/// A sound at one side is this much of the way there, so that neither loudspeaker ever loses it.
const STEREO_WIDTH: f32 = 0.75;

/// Who is listening, and how.
pub(crate) struct Ears {
    pub(crate) hrtf: &'static Hrtf,
    pub(crate) head_from_space: Pose,
    pub(crate) panning: Panning,
}

impl Ears {
    pub(crate) fn new() -> Self {
        static HRTF: LazyLock<Hrtf> = LazyLock::new(Hrtf::load);
        Self { hrtf: &HRTF, head_from_space: Pose::IDENTITY, panning: Panning::default() }
    }
}

/// One source's way to both ears.
pub(crate) struct Panner {
    binaural: Binaural,
    /// For each loudspeaker, while those are in use.
    gains: Option<[f32; 2]>,
}

impl Panner {
    pub(crate) fn new(hrtf: &Hrtf) -> Self {
        Self { binaural: Binaural::new(hrtf), gains: None }
    }

    /// Adds `sound` to `out` as it is heard from `at`, a point in the head's frame. A change of
    /// direction is complete by the end of the block.
    pub(crate) fn add(&mut self, ears: &Ears, at: Vec3, sound: &Mono, out: &mut Stereo) {
        let direction = at.normalize_or(Vec3::NEG_Z);
        match ears.panning {
            Panning::Binaural => {
                if self.gains.is_some() {
                    self.clear();
                }
                self.binaural.add(ears.hrtf, direction, sound, out);
            }
            Panning::Stereo => {
                let angle = FRAC_PI_4 * (1.0 + STEREO_WIDTH * direction.x);
                let gains = [angle.cos(), angle.sin()];
                let before = self.gains.replace(gains).unwrap_or(gains);
                for (side, out) in out.iter_mut().enumerate() {
                    let scaled = sound.iter().zip(ramp(before[side], gains[side]));
                    out.iter_mut()
                        .zip(scaled)
                        .for_each(|(out, (sample, gain))| *out += sample * gain);
                }
            }
        }
    }

    /// Forgets the last sound's tail, which would otherwise open the next one.
    pub(crate) fn clear(&mut self) {
        self.binaural.clear();
        self.gains = None;
    }
}
