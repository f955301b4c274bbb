//! From a microphone's samples to packets: echo cancellation, noise suppression, gain, and Opus.

use std::ops::RangeInclusive;

use sonora::config::{AdaptiveDigital, GainController2};
use sonora::{AudioProcessing, Config, StreamConfig};

use super::codec::Encoder;
use super::gate::Gate;
use super::guard::Guard;
use super::{FRAME, Packet};
use crate::RATE;
use crate::cue::Mixed;
use crate::dsp::peak;

/// sonora works on 10 ms at a time.
const STEP: usize = FRAME / 2;
const CLEANED: StreamConfig = StreamConfig::new(RATE, 1);
const SUITED: &str = "the buffers suit the rates, which sonora takes";

/// The meter shows this much below full scale, and falls by all of it in half a second.
const METER_DB: f32 = 60.0;
const METER_FALL: f32 = 0.04;

pub struct Capture {
    processor: AudioProcessing,
    microphone: StreamConfig,
    /// Each is less than a step, between calls.
    played: [Vec<f32>; 2],
    heard: Vec<f32>,
    /// Less than a frame, between calls.
    cleaned: Vec<f32>,
    guard: Guard,
    gate: Gate,
    encoder: Encoder,
    number: u32,
    /// The last frame's, if that was sent.
    sent_peak: Option<f32>,
    level: f32,
}

impl Capture {
    pub(crate) const RATES: RangeInclusive<u32> = 8_000..=384_000;

    /// `rate` is the microphone's, from 8 to 384 kHz. Packets are numbered from `first_number`.
    pub fn new(rate: u32, first_number: u32) -> Self {
        let adaptive_digital = Some(AdaptiveDigital {
            // Most systems set a microphone's level well, and more would raise the first echo.
            initial_gain_db: 6.0,
            max_gain_db: 30.0,
            ..AdaptiveDigital::default()
        });
        let config = Config {
            echo_canceller: Some(Default::default()),
            noise_suppression: Some(Default::default()),
            gain_controller2: Some(GainController2 { adaptive_digital, ..Default::default() }),
            ..Config::default()
        };
        let microphone = StreamConfig::new(rate, 1);
        let processor = AudioProcessing::builder()
            .config(config)
            .capture_config(microphone)
            .render_config(StreamConfig::new(RATE, 2))
            .build();
        let (played, heard, cleaned, guard) = Default::default();
        Self {
            processor,
            microphone,
            played,
            heard,
            cleaned,
            guard,
            gate: Gate::new(),
            encoder: Encoder::new(),
            number: first_number,
            sent_peak: None,
            level: 0.0,
        }
    }

    /// Spends some of the sound's quality on correcting errors, or stops doing so.
    pub(crate) fn expect_loss(&mut self, is_expected: bool) {
        self.encoder.expect_loss(is_expected);
    }

    /// Takes each block of the final mix, before the microphone can have heard it.
    pub(crate) fn played(&mut self, Mixed { block, has_voices }: &Mixed) {
        if *has_voices {
            self.guard.note_played(block.as_flattened());
        }
        self.played.iter_mut().zip(block).for_each(|(waiting, ear)| waiting.extend(ear));
        if let [Some(left), Some(right)] = self.played.each_ref().map(|ear| ear.get(..STEP)) {
            let unused: &mut [&mut [f32]] = &mut [&mut [0.0; STEP], &mut [0.0; STEP]];
            self.processor.process_render_f32(&[left, right], unused).expect(SUITED);
            self.played.iter_mut().for_each(|waiting| _ = waiting.drain(..STEP));
        }
    }

    /// Takes the microphone's samples. While there is speech that it `may_send`, it gives `send` a
    /// packet for each 20 ms.
    pub fn heard(
        &mut self,
        samples: impl IntoIterator<Item = f32>,
        may_send: bool,
        mut send: impl FnMut(&[u8]),
    ) {
        for sample in samples {
            self.heard.push(sample);
            if self.heard.len() == self.microphone.num_frames() {
                self.clean_step();
            }
            if let Ok(frame) = <[f32; FRAME]>::try_from(self.cleaned.as_slice()) {
                self.cleaned.clear();
                let level = 1.0 + 20.0 * peak(&frame).log10() / METER_DB;
                self.level = level.max(self.level - METER_FALL).clamp(0.0, 1.0);
                let is_speech = self.guard.passes(&frame) & self.gate.passes(&frame);
                self.encode((is_speech && may_send).then_some(&frame), &mut send);
            }
        }
    }

    fn clean_step(&mut self) {
        let mut step = [0.0; STEP];
        let (from, to) = (&self.microphone, &CLEANED);
        self.processor
            .process_capture_f32_with_config(&[&self.heard], from, to, &mut [&mut step])
            .expect(SUITED);
        self.guard.note_heard(&self.heard);
        self.heard.clear();
        self.cleaned.extend(step);
    }

    /// Speech ends with one silent frame, so nothing that follows a mute is ever encoded.
    fn encode(&mut self, speech: Option<&[f32; FRAME]>, send: &mut impl FnMut(&[u8])) {
        let before = std::mem::replace(&mut self.sent_peak, speech.map(|frame| peak(frame)));
        // Opus lags, so a packet also holds the end of the frame before.
        if let Some(peak) = before.into_iter().chain(self.sent_peak).reduce(f32::max) {
            let opus = self.encoder.encode(speech.unwrap_or(&[0.0; FRAME]));
            send(&Packet::write(self.number, speech.is_none(), peak, opus));
        }
        self.number = self.number.wrapping_add(1);
    }

    /// How loud the cleaned sound is, from 0 to 1.
    pub(crate) fn level(&self) -> f32 {
        self.level
    }

    /// Ends any speech, and gives the number of the next packet.
    pub(crate) fn end(mut self, mut send: impl FnMut(&[u8])) -> u32 {
        self.encode(None, &mut send);
        self.number
    }
}
