//! Speech from espeak-ng, links to send it over, and ways to measure what comes out.

use std::process::Command;
use std::sync::LazyLock;

use rubato::audioadapter_buffers::direct::SequentialSlice;
use rubato::{Fft, FixedSync, Resampler};
use tulgey_scene::{Talker, TalkerId};

use super::*;
use crate::dsp::{Noise, peak};
use crate::{Capture, RATE};

pub(super) const SECOND: usize = RATE as usize;
pub(super) const MILLISECOND: usize = SECOND / 1000;

const WORDS: &str = "Shall we build a tower by the shore? Bring the yellow blocks, and I will \
    find a long plank for the bridge. Mind the croquet hoops on your way over the lawn.";
const OTHER_WORDS: &str = "My turn now, so stand well away. One more like that, and we are nearly \
    home. Nobody ever wins on a windy morning, you know, and never while the tide is running.";

/// About nine seconds, with peaks at half of full scale.
fn espeak(voice: &str, words: &str, rate: u32) -> Vec<f32> {
    let wave = Command::new("espeak-ng").args(["--stdout", "-v", voice, words]).output();
    let wave = wave.expect("tests/run installs espeak-ng").stdout;
    let its_rate = u32::from_le_bytes(wave[24..28].try_into().unwrap());
    let samples: Vec<f32> =
        wave[44..].chunks_exact(2).map(|it| i16::from_le_bytes([it[0], it[1]]).into()).collect();
    let gain = 0.5 / peak(&samples);
    let input = SequentialSlice::new(&samples, 1, samples.len()).unwrap();
    let mut resampler =
        Fft::new(its_rate as usize, rate as usize, 1024, 1, FixedSync::Input).unwrap();
    let resampled = resampler.process_all(&input, samples.len(), None).unwrap().take_data();
    resampled.into_iter().map(|sample| sample * gain).collect()
}

pub(super) fn man(rate: u32) -> Vec<f32> {
    espeak("en", WORDS, rate)
}

pub(super) fn woman() -> Vec<f32> {
    espeak("en+f3", OTHER_WORDS, RATE)
}

/// So that any gap that is heard is the link's.
pub(super) fn without_pauses(speech: &[f32]) -> Vec<f32> {
    speech.chunks(10 * MILLISECOND).filter(|it| peak(it) > 0.1).flatten().copied().collect()
}

#[derive(Clone)]
pub(super) struct Sent {
    pub(super) from: TalkerId,
    /// In the mixer's samples.
    pub(super) at: usize,
    pub(super) bytes: Vec<u8>,
}

pub(super) fn talker(id: u64, at: Vec3) -> Talker {
    Talker { id: TalkerId(id), at, gain: 1.0, is_presenting: false }
}

pub(super) fn among(talkers: &[Talker]) -> Soundscape {
    Soundscape { talkers: talkers.to_vec(), ..Soundscape::default() }
}

/// What talker 0 sends when their microphone hears `samples`.
pub(super) fn sent(samples: &[f32], rate: u32) -> Vec<Sent> {
    sent_expecting_loss(samples, rate, usize::MAX)
}

/// The same, when a listener's word that packets are being lost comes after `told_at` samples.
pub(super) fn sent_expecting_loss(samples: &[f32], rate: u32, told_at: usize) -> Vec<Sent> {
    let (mut capture, mut sent) = (Capture::new(rate, 1000), Vec::new());
    for (count, sample) in (1..).zip(samples) {
        if count == told_at {
            capture.expect_loss(true);
        }
        let at = count * SECOND / rate as usize;
        capture.heard([*sample], true, |it| {
            sent.push(Sent { from: TalkerId(0), at, bytes: it.into() })
        });
    }
    sent
}

pub(super) fn spoken() -> &'static [Sent] {
    static SPOKEN: LazyLock<Vec<Sent>> = LazyLock::new(|| sent(&man(RATE), RATE));
    &SPOKEN
}

/// Each packet is lost by chance, or delayed by anything up to `jitter_ms`.
pub(super) fn over_link(packets: &[Sent], loss: f32, jitter_ms: f32, seed: u32) -> Vec<Sent> {
    let mut noise = (0..seed).fold(Noise::default(), |mut noise, _| noise.fork());
    let arrival = |packet: &Sent| {
        let at = packet.at + (noise.between(0.0, jitter_ms) * MILLISECOND as f32) as usize;
        (noise.between(0.0, 1.0) >= loss).then(|| Sent { at, ..packet.clone() })
    };
    let mut arrived: Vec<_> = packets.iter().filter_map(arrival).collect();
    arrived.sort_by_key(|packet| packet.at);
    arrived
}

pub(super) fn level_db(samples: &[f32]) -> f32 {
    10.0 * (crate::dsp::energy(samples) / samples.len() as f32 + 1e-12).log10()
}

/// Its loudness in each millisecond, smoothed over a pitch period.
fn envelope(samples: &[f32]) -> Vec<f32> {
    let windows = samples.windows(12 * MILLISECOND).step_by(MILLISECOND);
    windows.map(|window| crate::dsp::energy(window).sqrt()).collect()
}

/// By how many milliseconds `heard` follows `said`, and how alike they are then, up to 1.
pub(super) fn delay_ms(said: &[f32], heard: &[f32]) -> (usize, f32) {
    let (said, heard) = (envelope(said), envelope(heard));
    let likeness = |delay: usize| {
        let pairs = || said.iter().zip(&heard[delay..]);
        let both: f32 = pairs().map(|(a, b)| a * b).sum();
        (delay, both / (energy(pairs().map(|it| *it.0)) * energy(pairs().map(|it| *it.1))).sqrt())
    };
    (0..500).map(likeness).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap()
}
