//! The sound of one impact: a few decaying modes, and a burst of noise for the contact itself.

use std::ops::Range;

use glam::Vec2;
use tulgey_scene::{Impact, Timbre};

use crate::Mono;
use crate::dsp::{BLOCK_SECONDS, Filter, INAUDIBLE, Noise, decay, radians_per_sample};

const MAX_MODES: usize = 8;

/// The closing speed, in metres a second, of a drop from about waist height.
const FIRM_SPEED: f32 = 4.0;

/// How one material sounds when a thing of `size` is struck at [`FIRM_SPEED`].
struct Recipe {
    size: f32,
    hz: f32,
    /// Each mode's multiple of `hz`, its amplitude, and the seconds it takes to fall by 60 dB.
    modes: &'static [[f32; 3]],
    /// How far, as a fraction, each mode's frequency differs from one blow to the next.
    scatter: f32,
    /// The time over which the modes after the first begin.
    stagger_seconds: f32,
    /// The modes' change of pitch, in octaves a second.
    glide: f32,
    /// The frequency above which the contact is too slow to excite a mode.
    contact_hz: f32,
    burst: BurstRecipe,
}

struct BurstRecipe {
    hz: f32,
    amplitude: f32,
    /// The seconds that it takes to rise and to fall.
    seconds: Range<f32>,
}

/// A free bar's bending modes (1, 2.57, 4.64) among its twisting ones, damped as hardwood is.
const KNOCK: Recipe = Recipe {
    size: 0.2,
    hz: 620.0,
    modes: &[
        [1.0, 0.42, 0.13],
        [0.37, 0.16, 0.08],
        [1.59, 0.26, 0.09],
        [2.57, 0.26, 0.065],
        [3.42, 0.16, 0.045],
        [4.64, 0.15, 0.035],
        [6.98, 0.1, 0.02],
    ],
    scatter: 0.04,
    stagger_seconds: 0.0,
    glide: 0.0,
    contact_hz: 3200.0,
    burst: BurstRecipe { hz: 2200.0, amplitude: 1.0, seconds: 0.0005..0.02 },
};

/// A solid ball hardly rings: its modes are high, close together and over at once.
const CLACK: Recipe = Recipe {
    size: 0.1,
    hz: 1450.0,
    modes: &[
        [1.0, 0.5, 0.06],
        [0.56, 0.2, 0.05],
        [1.47, 0.35, 0.04],
        [2.09, 0.28, 0.028],
        [2.83, 0.2, 0.018],
        [3.9, 0.12, 0.012],
    ],
    scatter: 0.02,
    stagger_seconds: 0.0,
    glide: 0.0,
    contact_hz: 6000.0,
    burst: BurstRecipe { hz: 3800.0, amplitude: 1.0, seconds: 0.0002..0.008 },
};

/// Soft ground gives way, so the pitch sags, and the grass rustles after it.
const THUD: Recipe = Recipe {
    size: 0.2,
    hz: 135.0,
    modes: &[[1.0, 0.45, 0.14], [1.72, 0.3, 0.09], [2.9, 0.2, 0.06], [4.7, 0.12, 0.04]],
    scatter: 0.08,
    stagger_seconds: 0.0,
    glide: -4.0,
    contact_hz: 700.0,
    burst: BurstRecipe { hz: 1300.0, amplitude: 0.45, seconds: 0.004..0.11 },
};

/// Spray, then bubbles, each of which rises in pitch as it nears the surface.
const SPLASH: Recipe = Recipe {
    size: 0.2,
    hz: 260.0,
    modes: &[
        [1.0, 0.3, 0.2],
        [1.9, 0.13, 0.14],
        [2.6, 0.11, 0.11],
        [3.5, 0.09, 0.09],
        [4.6, 0.08, 0.07],
        [5.9, 0.06, 0.06],
        [7.4, 0.05, 0.05],
        [9.5, 0.04, 0.04],
    ],
    scatter: 0.2,
    stagger_seconds: 0.35,
    glide: 7.0,
    contact_hz: 5000.0,
    burst: BurstRecipe { hz: 2400.0, amplitude: 0.8, seconds: 0.08..0.75 },
};

/// A bar that is undercut, as a marimba's is, so that its modes are in tune.
const CHIME: Recipe = Recipe {
    size: 0.2,
    hz: 523.25,
    modes: &[[1.0, 0.55, 1.1], [4.0, 0.14, 0.35], [10.0, 0.05, 0.1]],
    scatter: 0.0,
    stagger_seconds: 0.0,
    glide: 0.0,
    contact_hz: 9000.0,
    burst: BurstRecipe { hz: 2600.0, amplitude: 0.15, seconds: 0.0004..0.01 },
};

fn recipe(timbre: Timbre) -> &'static Recipe {
    match timbre {
        Timbre::Knock => &KNOCK,
        Timbre::Clack => &CLACK,
        Timbre::Thud => &THUD,
        Timbre::Splash => &SPLASH,
        Timbre::Chime(_) => &CHIME,
    }
}

/// A decaying sine, as a point that spirals in towards the origin.
#[derive(Default)]
struct Mode {
    wait_seconds: f32,
    point: Vec2,
    radians: f32,
    decay: f32,
}

/// Band-passed noise under the difference of two decays.
#[derive(Default)]
struct Burst {
    noise: Noise,
    band: Filter,
    /// The band alone falls off so gently that every material would hiss.
    top: Filter,
    /// The slow decay, then the quick one that is taken from it.
    levels: [f32; 2],
    decays: [f32; 2],
}

/// The default is silence.
#[derive(Default)]
pub(crate) struct Strike {
    modes: [Mode; MAX_MODES],
    /// The modes' change of frequency in one block, as a factor.
    glide: f32,
    burst: Burst,
}

impl Strike {
    pub(crate) fn new(impact: &Impact, noise: &mut Noise) -> Self {
        let recipe = recipe(impact.timbre);
        let force = (impact.speed / FIRM_SPEED).clamp(0.0, 2.5);
        let bulk = (impact.size / recipe.size).clamp(0.15, 10.0);
        let amplitude = 0.6 * force.powf(0.8) * bulk.powf(0.2);
        // True scaling would put a crate below hearing and a die above it.
        let pitch = match impact.timbre {
            Timbre::Chime(semitones) => (f32::from(semitones) / 12.0).exp2(),
            _ => bulk.powf(-0.55) * noise.between(0.96, 1.04),
        };
        let brightness = 0.35 + 0.65 * force.sqrt();
        let sustain = bulk.powf(0.25);

        let mut modes: [Mode; MAX_MODES] = Default::default();
        for (index, (mode, &[ratio, share, seconds])) in
            modes.iter_mut().zip(recipe.modes).enumerate()
        {
            let hz = recipe.hz * ratio * (1.0 + recipe.scatter * noise.sample());
            let excited = 1.0 / (1.0 + (hz / (recipe.contact_hz * brightness)).powi(2));
            // Where the blow lands decides how strongly, and which way, each mode starts.
            let place = noise.between(0.75, 1.0).copysign(noise.sample());
            *mode = Mode {
                wait_seconds: recipe.stagger_seconds
                    * noise.between(0.1, 1.0)
                    * index.min(1) as f32,
                point: Vec2::X * amplitude * share * excited * place,
                radians: radians_per_sample((hz * pitch).min(16_000.0)),
                decay: decay(seconds * sustain),
            };
        }

        let BurstRecipe { hz, amplitude: share, seconds } = &recipe.burst;
        let hz = (hz * brightness * pitch.powf(0.75)).min(9000.0);
        let (mut band, mut top) = <(Filter, Filter)>::default();
        band.tune(hz, 0.7);
        top.tune(2.5 * hz, 0.7);
        let burst = Burst {
            noise: noise.fork(),
            band,
            top,
            levels: [amplitude * share; 2],
            decays: [decay(seconds.end * sustain), decay(seconds.start)],
        };
        Self { modes, glide: (recipe.glide * BLOCK_SECONDS).exp2(), burst }
    }

    /// A bound on the amplitude that is still to come.
    pub(crate) fn level(&self) -> f32 {
        self.modes.iter().map(|mode| mode.point.length()).sum::<f32>() + self.burst.levels[0]
    }

    pub(crate) fn next_block(&mut self) -> Mono {
        let mut out = [0.0; _];
        for mode in &mut self.modes {
            if mode.wait_seconds > 0.0 {
                mode.wait_seconds -= BLOCK_SECONDS;
            } else if mode.point.length() < INAUDIBLE {
                mode.point = Vec2::ZERO;
            } else {
                let turn = Vec2::from_angle(mode.radians) * mode.decay;
                // Eight samples come from one point, so that none waits for the one before.
                let mut turns = [turn; 8];
                (1..8).for_each(|at| turns[at] = turn.rotate(turns[at - 1]));
                for samples in out.as_chunks_mut::<8>().0 {
                    let points = turns.map(|turn| turn.rotate(mode.point));
                    samples.iter_mut().zip(points).for_each(|(sample, point)| *sample += point.y);
                    mode.point = points[7];
                }
                mode.radians = (mode.radians * self.glide).min(radians_per_sample(18_000.0));
            }
        }

        let Burst { noise, band, top, levels, decays } = &mut self.burst;
        if levels[0] > 0.0 {
            for sample in &mut out {
                *levels = [levels[0] * decays[0], levels[1] * decays[1]];
                *sample += top.low_pass(band.band_pass(noise.sample())) * (levels[0] - levels[1]);
            }
            *levels = levels.map(|level| if level < INAUDIBLE { 0.0 } else { level });
        }
        out
    }
}
