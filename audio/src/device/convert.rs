//! Between our samples and a device's rate, channels and sample format.

use cpal::{FromSample, Sample};
use rubato::audioadapter_buffers::direct::SequentialSlice;
use rubato::{
    Async, FixedAsync, Resampler, ResamplerConstructionError, SincInterpolationParameters,
    SincInterpolationType,
};

use crate::{BLOCK, RATE, Stereo};

/// One sample for each of a microphone's frames.
pub(super) fn to_mono<T: Sample>(frames: &[T], channels: usize) -> impl Iterator<Item = f32>
where
    f32: FromSample<T>,
{
    frames.chunks_exact(channels).map(move |frame| {
        let mean =
            frame.iter().map(|sample| f32::from_sample(*sample)).sum::<f32>() / channels as f32;
        // One NaN would stay in the filters for good.
        if mean.is_finite() { mean.clamp(-1.0, 1.0) } else { 0.0 }
    })
}

/// Gives the mixer's blocks to a speaker.
pub(crate) struct Converter {
    channels: usize,
    /// Absent when the device runs at the mixer's rate.
    resampler: Option<Async<f32>>,
    /// The left ear's samples at the device's rate, and from half way along the right ear's.
    ready: Vec<f32>,
    /// The frames of `ready` that the device has yet to take.
    unread: std::ops::Range<usize>,
}

impl Converter {
    pub(crate) fn new(rate: u32, channels: usize) -> Result<Self, ResamplerConstructionError> {
        let ratio = f64::from(rate) / f64::from(RATE);
        // 128 taps at the slower of the two rates keep the passband wide and the delay small.
        let sinc = SincInterpolationParameters::default()
            .sinc_len((128.0 / ratio.clamp(0.1, 1.0)) as usize)
            .interpolation(SincInterpolationType::Linear);
        let resampler = (rate != RATE)
            .then(|| Async::new_sinc(ratio, 1.0, &sinc, BLOCK, 2, FixedAsync::Input))
            .transpose()?;
        let frames = resampler.as_ref().map_or(BLOCK, Resampler::output_frames_max);
        Ok(Self { channels, resampler, ready: vec![0.0; 2 * frames], unread: 0..0 })
    }

    /// Fills `out`, of any length, with interleaved frames. Channels after the first two
    /// are silent.
    pub(crate) fn fill<T>(&mut self, out: &mut [T], mut next_block: impl FnMut() -> Stereo)
    where
        T: Sample + FromSample<f32>,
    {
        for frame in out.chunks_exact_mut(self.channels) {
            let at = loop {
                match self.unread.next() {
                    Some(at) => break at,
                    None => self.refill(&next_block()),
                }
            };
            // Conversion to 24-bit samples overflows at 1.0 itself.
            let [left, right] =
                [at, at + self.ready.len() / 2].map(|at| self.ready[at].clamp(-1.0, 0.999));
            match frame {
                [first, second, rest @ ..] => {
                    (*first, *second) = (T::from_sample(left), T::from_sample(right));
                    rest.fill(T::EQUILIBRIUM);
                }
                mono => mono.fill(T::from_sample((left + right) / 2.0)),
            }
        }
    }

    fn refill(&mut self, block: &Stereo) {
        const SIZED: &str = "the buffers were sized for this resampler";
        let Some(resampler) = &mut self.resampler else {
            self.ready.copy_from_slice(block.as_flattened());
            self.unread = 0..BLOCK;
            return;
        };
        let capacity = self.ready.len() / 2;
        let input = SequentialSlice::new(block.as_flattened(), 2, BLOCK).expect(SIZED);
        let mut output = SequentialSlice::new_mut(&mut self.ready, 2, capacity).expect(SIZED);
        let (_, frames) = resampler.process_into_buffer(&input, &mut output, None).expect(SIZED);
        self.unread = 0..frames;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsp::radians_per_sample;

    /// One second of a 750 Hz tone in the left ear, taken in pieces that fit no block.
    fn tone<T: Sample + FromSample<f32>>(rate: u32, channels: usize) -> Vec<T> {
        let left = std::array::from_fn(|at| 0.5 * (at as f32 * radians_per_sample(750.0)).sin());
        let mut converter = Converter::new(rate, channels).unwrap();
        let mut out = vec![T::from_sample(0.9); rate as usize * channels];
        for piece in out.chunks_mut(333 * channels) {
            converter.fill(piece, || [left, [0.0; BLOCK]]);
        }
        out
    }

    #[test]
    fn pitch_and_level_are_the_same_at_every_rate() {
        for rate in [8_000, 16_000, 44_100, 48_000, 96_000, 192_000] {
            let out = tone::<f32>(rate, 2);
            let left: Vec<f32> = out[rate as usize..].iter().copied().step_by(2).collect();
            let cycles = left.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count();
            assert!(cycles.abs_diff(375) <= 1, "{cycles} cycles in half a second at {rate} Hz");
            let power = left.iter().map(|sample| sample * sample).sum::<f32>() / left.len() as f32;
            assert!((power - 0.125).abs() < 0.005, "a power of {power} at {rate} Hz");
            assert!(out.iter().skip(1).step_by(2).all(|&right| right == 0.0));
        }
    }

    #[test]
    fn a_microphone_of_any_format_gives_the_mean_of_its_channels() {
        assert!(to_mono(&[16384_i16, -8192], 1).eq([0.5, -0.25]));
        assert!(to_mono(&[128_u8, 128, 192, 128], 4).eq([0.125]));
        assert!(to_mono(&[f64::NAN, 0.0, 9.0, 9.0], 2).eq([0.0, 1.0]));
    }

    #[test]
    fn a_mono_device_gets_both_ears() {
        assert_eq!(tone::<i16>(RATE, 1).into_iter().max(), Some(i16::MAX / 4 + 1));
    }

    #[test]
    fn spare_channels_rest_at_the_formats_own_zero() {
        let out = tone::<u8>(RATE, 6);
        assert!(out.chunks(6).all(|frame| frame[1..] == [128; 5]));
        assert_eq!(out.into_iter().max(), Some(192));
    }
}
