//! Turns cues into blocks of sound for two ears. It knows no device or clock.

use std::sync::Arc;

use rtrb::Consumer;
use tulgey_scene::{Ambience, Pose};

use crate::ambience::{Sea, Wind};
use crate::cue::Cue;
use crate::dsp::Noise;
use crate::hrtf::Hrtf;
use crate::limiter::Limiter;
use crate::voices::Voices;
use crate::{SILENCE, Stereo};

pub(crate) struct Mixer {
    cues: Consumer<Cue>,
    hrtf: Arc<Hrtf>,
    head_from_space: Pose,
    ambience: Ambience,
    voices: Voices,
    sea: Sea,
    wind: Wind,
    limiter: Limiter,
}

impl Mixer {
    pub(crate) fn new(hrtf: Arc<Hrtf>, cues: Consumer<Cue>) -> Self {
        let mut noise = Noise::default();
        Self {
            cues,
            head_from_space: Pose::IDENTITY,
            ambience: Ambience::default(),
            voices: Voices::new(&hrtf),
            sea: Sea::new(&hrtf, &mut noise),
            wind: Wind::new(noise.fork()),
            limiter: Limiter::new(),
            hrtf,
        }
    }

    /// Drops what was queued while nothing played, which would otherwise all sound at once.
    pub(crate) fn skip_queued(&mut self) {
        while self.cues.pop().is_ok() {}
    }

    pub(crate) fn next_block(&mut self) -> Stereo {
        while let Ok(cue) = self.cues.pop() {
            match cue {
                Cue::Listener { space_from_head, ambience } => {
                    (self.head_from_space, self.ambience) = (space_from_head.inverse(), ambience);
                }
                Cue::Impact(impact) => self.voices.start(&impact, self.head_from_space),
            }
        }
        let Ambience { sea, sea_at, wind } = self.ambience;
        let mut out = SILENCE;
        self.voices.add(&self.hrtf, self.head_from_space, &mut out);
        self.sea.add(&self.hrtf, sea, self.head_from_space * sea_at, &mut out);
        self.wind.add(wind, &mut out);
        self.limiter.pass(out)
    }
}

#[cfg(test)]
mod tests;
