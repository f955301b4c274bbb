//! Turns packets into mono samples.

use std::ops::Range;

use opus_rs::OpusDecoder;
use symphonia::core::codecs::audio::well_known::CODEC_ID_OPUS;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::formats::Track;
use symphonia::core::packet::Packet;

use super::{UNSUPPORTED, refusal};
use crate::Error;

/// 120 ms.
const MAX_OPUS_SAMPLES: usize = 5760;
const MAX_CHANNELS: usize = 8;

enum Decoder {
    Symphonia(Box<dyn AudioDecoder>),
    /// With the gain that the header asks for.
    Opus(Box<OpusDecoder>, f32),
}

pub(super) struct Codec {
    decoder: Decoder,
    channels: usize,
    /// The timestamp of the first sample that is meant to be heard.
    origin: i64,
    samples: Vec<f32>,
}

impl Codec {
    pub(super) fn new(parameters: &AudioCodecParameters, track: &Track) -> Result<Self, Error> {
        let channels = parameters.channels.as_ref().map_or(1, |it| it.count());
        let mut origin = track.start_ts.get().max(0);
        let decoder = if parameters.codec == CODEC_ID_OPUS {
            // More channels are several streams in one packet.
            let Some(&[.., low, high, 0]) =
                parameters.extra_data.as_ref().and_then(|it| it.get(..19))
            else {
                return Err(UNSUPPORTED);
            };
            let gain_db = f32::from(i16::from_le_bytes([low, high])) / 256.0;
            let decoder = OpusDecoder::new(48_000, channels).map_err(|_| UNSUPPORTED)?;
            origin = track.start_ts.get().saturating_add(track.delay.unwrap_or(0).into());
            Decoder::Opus(Box::new(decoder), 10_f32.powf(gain_db / 20.0))
        } else if (1..=MAX_CHANNELS).contains(&channels) {
            let codecs = symphonia::default::get_codecs();
            let decoder = codecs.make_audio_decoder(parameters, &AudioDecoderOptions::default());
            Decoder::Symphonia(decoder.map_err(refusal)?)
        } else {
            return Err(UNSUPPORTED);
        };
        Ok(Self { decoder, channels, origin, samples: Vec::new() })
    }

    /// Where in the recording the samples that [`Codec::decode`] gives belong.
    pub(super) fn span(&self, packet: &Packet) -> Range<i64> {
        let start = packet.pts.saturating_add(packet.trim_start);
        let end = start.saturating_add(packet.dur);
        start.get().saturating_sub(self.origin)..end.get().saturating_sub(self.origin)
    }

    pub(super) fn decode(&mut self, packet: &Packet) -> Result<&[f32], Error> {
        let (channels, gain, skip) = match &mut self.decoder {
            Decoder::Symphonia(decoder) => {
                let decoded = decoder.decode(packet).map_err(refusal)?;
                decoded.copy_to_vec_interleaved(&mut self.samples);
                (decoded.spec().channels().count().max(1), 1.0, 0)
            }
            Decoder::Opus(decoder, gain) => {
                let trimmed = packet.trim_start.saturating_add(packet.trim_end);
                let length =
                    (packet.dur.saturating_add(trimmed).get() as usize).min(MAX_OPUS_SAMPLES);
                self.samples.resize(length * self.channels, 0.0);
                decoder.decode(&packet.data, length, &mut self.samples).map_err(Error::damaged)?;
                (self.channels, *gain, packet.trim_start.get() as usize)
            }
        };
        let count = self.samples.len() / channels;
        for at in 0..count {
            let sum: f32 = self.samples[at * channels..][..channels].iter().sum();
            self.samples[at] = sum * gain / channels as f32;
        }
        Ok(&self.samples[skip.min(count)..count])
    }
}
