//! Sea and wind, shaped out of noise.

use std::f32::consts::PI;

use glam::{FloatExt, Vec3};

use crate::dsp::{BLOCK_SECONDS, Filter, Noise, ramp};
use crate::hrtf::Hrtf;
use crate::panner::{Ears, Panner};
use crate::{Mono, Stereo};

/// The time that a level takes to go from silent to full, or back.
const FADE_SECONDS: f32 = 0.5;

/// A gain that moves towards its target at a steady pace, and arrives exactly.
#[derive(Default)]
struct Fader(f32);

impl Fader {
    /// The gains at the start and end of the next block, unless it is silent.
    fn towards(&mut self, target: f32) -> Option<[f32; 2]> {
        let (from, step) = (self.0, BLOCK_SECONDS / FADE_SECONDS);
        self.0 = target.clamp(0.0, 1.0).clamp(from - step, from + step);
        (from > 0.0 || self.0 > 0.0).then_some([from, self.0])
    }
}

/// A wave swells with a low rumble, breaks, and hisses back down the sand.
struct Wave {
    noise: Noise,
    /// From 0 to 1 over the wave's life.
    age: f32,
    seconds: f32,
    height: f32,
    body: Filter,
    foam: Filter,
}

impl Wave {
    const BREAKS_AT: f32 = 0.3;

    fn new(age: f32, noise: Noise) -> Self {
        let (body, foam) = Default::default();
        Self { noise, age, seconds: 11.0, height: 0.8, body, foam }
    }

    fn add(&mut self, out: &mut Mono) {
        self.age += BLOCK_SECONDS / self.seconds;
        if self.age >= 1.0 {
            self.age = 0.0;
            self.seconds = self.noise.between(9.0, 14.0);
            self.height = self.noise.between(0.55, 1.0);
        }
        let spent = ((self.age - Self::BREAKS_AT) / (1.0 - Self::BREAKS_AT)).max(0.0);
        let crash = (self.age / Self::BREAKS_AT).min(1.0).powi(4) * (1.0 - spent).powi(4);
        let hiss = (PI * spent.sqrt()).sin().powi(2);
        self.body.tune(250.0 + 1300.0 * crash * self.height, 0.5);
        self.foam.tune(2000.0 + 2500.0 * spent, 0.5);
        for sample in out {
            let body = self.body.low_pass(self.noise.sample()) * crash;
            let foam = self.foam.band_pass(self.noise.sample()) * hiss;
            *sample += (body + 0.2 * foam) * self.height;
        }
    }
}

/// Waves that break at the nearest surf, over the murmur of the rest of the shore.
pub(crate) struct Sea {
    fader: Fader,
    waves: [Wave; 2],
    panner: Panner,
    /// Each ear has its own noise, which is heard as all around.
    murmur: [(Noise, Filter); 2],
}

impl Sea {
    const SURF_GAIN: f32 = 0.2;
    const MURMUR_GAIN: f32 = 0.05;

    pub(crate) fn new(hrtf: &Hrtf, noise: &mut Noise) -> Self {
        let waves = [0.15, 0.65].map(|age| Wave::new(age, noise.fork()));
        let murmur = [(); 2].map(|()| {
            let mut filter = Filter::default();
            filter.tune(420.0, 0.5);
            (noise.fork(), filter)
        });
        Self { fader: Fader::default(), waves, panner: Panner::new(hrtf), murmur }
    }

    /// `surf` is in the head's frame. Only its direction counts: `level` allows for distance.
    pub(crate) fn add(&mut self, ears: &Ears, level: f32, surf: Vec3, out: &mut Stereo) {
        let Some([from, to]) = self.fader.towards(level) else { return };
        let mut block = [0.0; _];
        self.waves.iter_mut().for_each(|wave| wave.add(&mut block));
        for (sample, gain) in block.iter_mut().zip(ramp(from, to)) {
            *sample *= gain * Self::SURF_GAIN;
        }
        self.panner.add(ears, surf, &block, out);
        for ((noise, filter), ear) in self.murmur.iter_mut().zip(out) {
            for (sample, gain) in ear.iter_mut().zip(ramp(from, to)) {
                *sample += filter.low_pass(noise.sample()) * gain * Self::MURMUR_GAIN;
            }
        }
    }
}

/// A breeze that rises in pitch and loudness with each gust, and stirs the leaves.
pub(crate) struct Wind {
    fader: Fader,
    noise: Noise,
    /// The strengths that the gust is moving between, and how far it has got.
    gust: [f32; 2],
    progress: f32,
    gust_seconds: f32,
    /// Air and leaves, for each ear.
    filters: [[Filter; 2]; 2],
}

impl Wind {
    const GAIN: f32 = 0.07;

    pub(crate) fn new(noise: Noise) -> Self {
        let (fader, filters) = Default::default();
        Self { fader, noise, gust: [0.4, 0.7], progress: 0.0, gust_seconds: 3.0, filters }
    }

    pub(crate) fn add(&mut self, level: f32, out: &mut Stereo) {
        let Some([from, to]) = self.fader.towards(level) else { return };
        self.progress += BLOCK_SECONDS / self.gust_seconds;
        if self.progress >= 1.0 {
            self.progress = 0.0;
            self.gust = [self.gust[1], self.noise.between(0.25, 1.0)];
            self.gust_seconds = self.noise.between(1.5, 5.0);
        }
        let strength = self.gust[0].lerp(self.gust[1], (PI / 2.0 * self.progress).sin().powi(2));
        for ([air, leaves], ear) in self.filters.iter_mut().zip(out) {
            air.tune(220.0 + 420.0 * strength, 1.4);
            leaves.tune(4200.0, 0.6);
            for (sample, gain) in ear.iter_mut().zip(ramp(from, to)) {
                let air = air.band_pass(self.noise.sample()) * strength;
                let leaves = leaves.band_pass(self.noise.sample()) * strength.powi(3);
                *sample += (air + 0.12 * leaves) * gain * Self::GAIN;
            }
        }
    }
}
