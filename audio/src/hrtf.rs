//! Places a sound round the head, with the MIT KEMAR measurements (see `assets/hrtf`).

use glam::Vec3;
use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;
use sofar::reader::{Filter, OpenOptions};
use sofar::render::{FilterTransition, PreparedFilter, Renderer, RendererPlan};

use crate::{BLOCK, Mono, RATE, Stereo};

const KEMAR: &[u8] = include_bytes!("../../assets/hrtf/MIT_KEMAR_normal_pinna.sofa");

/// An equalised response has died away within 8 ms.
const TAPS: usize = 3 * BLOCK;

/// Long enough to hold a measured response and the equaliser's without wrapping round.
const FFT_LEN: usize = 2048;

/// The measuring loudspeaker had no deep bass or top treble, so a greater boost would raise noise.
const MAX_BOOST: f32 = 10.0;

/// The cosine of 2°. The measurements are 5° or more apart, so a smaller turn needs no search.
const SAME_DIRECTION: f32 = 0.9994;

/// Both ears' filters for each measured direction, ready to convolve.
pub(crate) struct Hrtf {
    plan: RendererPlan,
    /// Unit vectors in the head's frame.
    directions: Vec<Vec3>,
    filters: Vec<PreparedFilter>,
}

impl Hrtf {
    /// Takes a few tenths of a second.
    pub(crate) fn load() -> Self {
        Self::from_sofa(KEMAR).expect("the embedded HRTF is valid")
    }

    fn from_sofa(bytes: &[u8]) -> Result<Self, Box<dyn std::error::Error>> {
        let sofa = OpenOptions::new().sample_rate(RATE as f32).open_data(bytes)?;
        let measured = sofa.hrtf();
        // SOFA has +x ahead, +y to the left and +z up.
        let positions = measured.source_position.values.chunks_exact(3);
        let directions = positions.map(|at| Vec3::new(-at[1], at[2], -at[0]).normalize()).collect();

        let responses = equalised(measured.data_ir.values.chunks_exact(sofa.filter_len()))?;
        let plan = RendererPlan::builder(TAPS)
            .with_sample_rate(RATE as f32)
            .with_partition_len(BLOCK)
            .build()?;
        let mut transform = plan.filter_transform();
        let mut filter = Filter::new(TAPS);
        let mut filters = Vec::new();
        for ears in responses.chunks_exact(2) {
            filter.left.copy_from_slice(&ears[0]);
            filter.right.copy_from_slice(&ears[1]);
            filters.push(transform.prepare(&filter)?);
        }
        Ok(Self { plan, directions, filters })
    }

    fn nearest(&self, direction: Vec3) -> usize {
        let likeness = self.directions.iter().map(|measured| measured.dot(direction));
        likeness.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
    }
}

/// Takes out what all directions share: the measuring loudspeaker and the dummy's ear canal. Left
/// in, they make every sound thin and harsh, since the listener has an ear canal of their own.
fn equalised<'a>(
    responses: impl Iterator<Item = &'a [f32]>,
) -> Result<Vec<[f32; TAPS]>, realfft::FftError> {
    let mut planner = RealFftPlanner::new();
    let (forward, inverse) = (planner.plan_fft_forward(FFT_LEN), planner.plan_fft_inverse(FFT_LEN));
    let to_spectrum = |signal: &[f32]| {
        let (mut padded, mut spectrum) = (forward.make_input_vec(), forward.make_output_vec());
        padded[..signal.len()].copy_from_slice(signal);
        forward.process(&mut padded, &mut spectrum).map(|()| spectrum)
    };
    let to_signal = |mut spectrum: Vec<Complex32>| {
        let mut signal = inverse.make_output_vec();
        spectrum.iter_mut().for_each(|bin| *bin /= FFT_LEN as f32);
        inverse.process(&mut spectrum, &mut signal).map(|()| signal)
    };

    let spectra = responses.map(to_spectrum).collect::<Result<Vec<_>, _>>()?;
    let log_gain = (0..=FFT_LEN / 2).map(|bin| {
        let power: f32 = spectra.iter().map(|spectrum| spectrum[bin].norm_sqr()).sum();
        Complex32::from((spectra.len() as f32 / power).sqrt().min(MAX_BOOST).ln())
    });
    // Folding the cepstrum onto its causal half gives the filter with these gains that
    // delays least.
    let mut cepstrum = to_signal(log_gain.collect())?;
    cepstrum[1..FFT_LEN / 2].iter_mut().for_each(|term| *term *= 2.0);
    let equaliser: Vec<_> =
        to_spectrum(&cepstrum[..=FFT_LEN / 2])?.iter().map(|z| z.exp()).collect();

    let apply = |spectrum: &Vec<Complex32>| {
        let signal = to_signal(spectrum.iter().zip(&equaliser).map(|(a, b)| a * b).collect())?;
        let fade_out = |tap: usize| ((TAPS - tap) as f32 / BLOCK as f32).min(1.0);
        Ok(std::array::from_fn(|tap| signal[tap] * fade_out(tap)))
    };
    spectra.iter().map(apply).collect()
}

/// Filters one source for both ears.
pub(crate) struct Binaural {
    renderer: Renderer,
    direction: Vec3,
    filter: Option<usize>,
}

impl Binaural {
    pub(crate) fn new(hrtf: &Hrtf) -> Self {
        let renderer = Renderer::builder(&hrtf.plan)
            .with_filter_transition(FilterTransition::crossfade(BLOCK))
            .build()
            .expect("a crossfade of one block is valid");
        Self { renderer, direction: Vec3::ZERO, filter: None }
    }

    /// Adds `sound` to `out` as it is heard from `direction`, a unit vector in the head's frame.
    pub(crate) fn add(&mut self, hrtf: &Hrtf, direction: Vec3, sound: &Mono, out: &mut Stereo) {
        if direction.dot(self.direction) < SAME_DIRECTION {
            self.direction = direction;
            let nearest = hrtf.nearest(direction);
            if self.filter.replace(nearest) != Some(nearest) {
                // `hrtf` shares every filter, so dropping the one that comes back frees nothing.
                let replaced = self.renderer.set_prepared_filter(hrtf.filters[nearest].clone());
                debug_assert!(replaced.is_ok());
            }
        }
        let [left, right] = out;
        let rendered = self.renderer.process_block_add(sound, left, right);
        debug_assert!(rendered.is_ok());
    }

    pub(crate) fn clear(&mut self) {
        self.renderer.reset();
    }
}
