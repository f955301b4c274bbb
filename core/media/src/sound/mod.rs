//! Recordings, kept as they came and decoded a stretch at a time.

mod codec;

use std::fmt;
use std::io::{Cursor, ErrorKind};

use bytes::Bytes;
use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::CODEC_ID_MP3;
use symphonia::core::errors::Error as Fault;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo, Track, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::packet::Packet;
use symphonia::core::units::Timestamp;
use tulgey_scene::Clip;

use crate::{Error, guarded};
use codec::Codec;

const CLIP_S: u64 = 20;
/// A clip begins this long before the time asked for, because that time jitters.
const LEAD_S: f64 = 0.25;
/// After a seek, a decoder needs this long to sound as it would have without one.
const SETTLING_S: f64 = 0.5;
const MAX_HOURS: u64 = 24;
const OGG_PAGE: &[u8] = b"OggS\0";

const UNSUPPORTED: Error = Error::Unsupported {
    format: "this kind of sound",
    cure: "Convert it to MP3, FLAC, plain WAV, or Ogg with one or two channels",
};

pub struct Sound {
    bytes: Bytes,
    rate_hz: u32,
    samples: u64,
}

impl fmt::Debug for Sound {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} s of sound", self.duration_s())
    }
}

fn refusal(fault: Fault) -> Error {
    match fault {
        Fault::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => Error::Truncated,
        Fault::Unsupported(_) => UNSUPPORTED,
        other => Error::damaged(other),
    }
}

/// Ogg states no length, so this is the only sign that a file was cut short.
fn ends_with_a_whole_page(bytes: &[u8]) -> bool {
    let page = &bytes[memchr::memmem::rfind(bytes, OGG_PAGE).unwrap_or(0)..];
    let segments = page.get(26).and_then(|&count| page[27..].split_at_checked(count.into()));
    segments
        .is_some_and(|(sizes, data)| data.len() >= sizes.iter().map(|&it| usize::from(it)).sum())
}

/// A file's first track of sound. Its timestamps count samples.
struct Reader {
    format: Box<dyn FormatReader>,
    track: Track,
    parameters: AudioCodecParameters,
}

impl Reader {
    fn new(bytes: &Bytes) -> Result<Self, Error> {
        let stream =
            MediaSourceStream::new(Box::new(Cursor::new(bytes.clone())), Default::default());
        let format = symphonia::default::get_probe()
            .probe(&Hint::new(), stream, Default::default(), Default::default())
            .map_err(refusal)?;
        let track = format.default_track(TrackType::Audio).ok_or(UNSUPPORTED)?.clone();
        let parameters =
            track.codec_params.as_ref().and_then(|it| it.audio()).ok_or(UNSUPPORTED)?;
        Ok(Self { format, parameters: parameters.clone(), track })
    }

    fn next(&mut self) -> Result<Option<Packet>, Error> {
        loop {
            match self.format.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track.id => {}
                // Another recording is chained to this one.
                Err(Fault::ResetRequired) => return Ok(None),
                other => return other.map_err(refusal),
            }
        }
    }
}

impl Sound {
    pub(crate) fn read(bytes: &Bytes) -> Result<Self, Error> {
        if bytes.starts_with(OGG_PAGE) && !ends_with_a_whole_page(bytes) {
            return Err(Error::Truncated);
        }
        let mut reader = Reader::new(bytes)?;
        let rate_hz = reader.parameters.sample_rate.filter(|it| (1000..=384_000).contains(it));
        let rate_hz = rate_hz.ok_or(UNSUPPORTED)?;
        let codec = Codec::new(&reader.parameters, &reader.track)?;
        // An MP3 need not state its length, and is often cut in mid-frame on purpose.
        let is_open_ended = reader.parameters.codec == CODEC_ID_MP3 && reader.track.delay.is_none();
        // Headers guess and lie, so go through all the packets, without decoding them.
        let mut samples = 0;
        loop {
            match reader.next() {
                Ok(Some(packet)) => samples = codec.span(&packet).end.max(0) as u64,
                Ok(None) => break,
                Err(Error::Truncated) if is_open_ended || reader.track.num_frames.is_none() => {
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        let stated = reader.track.num_frames.filter(|_| !is_open_ended).unwrap_or(0);
        if samples == 0 || samples.saturating_add(u64::from(rate_hz) / 5) < stated {
            return Err(Error::Truncated);
        }
        // An encoder pads the last packet.
        let samples = if stated + u64::from(rate_hz) > samples && stated > 0 {
            samples.min(stated)
        } else {
            samples
        };
        if samples > MAX_HOURS * 3600 * u64::from(rate_hz) {
            return Err(Error::too_large(MAX_HOURS, "hours of sound", "Shorten it"));
        }
        let sound = Self { bytes: bytes.clone(), rate_hz, samples };
        sound.decode(0, samples.min(rate_hz.into()))?;
        Ok(sound)
    }

    pub fn duration_s(&self) -> f64 {
        self.samples as f64 / f64::from(self.rate_hz)
    }

    /// Slow. The clip runs from just before `time_s` for 20 s, or to the end.
    pub fn clip_at(&self, time_s: f64) -> Result<Clip, Error> {
        let first = (((time_s - LEAD_S) * f64::from(self.rate_hz)) as u64).min(self.samples - 1);
        let count = (CLIP_S * u64::from(self.rate_hz)).min(self.samples - first);
        Ok(Clip::new(guarded(|| self.decode(first, count))?, self.rate_hz, first))
    }

    fn decode(&self, first: u64, count: u64) -> Result<Vec<f32>, Error> {
        let mut reader = Reader::new(&self.bytes)?;
        let mut codec = Codec::new(&reader.parameters, &reader.track)?;
        let wanted = first as i64..(first + count) as i64;
        let settled = wanted.start - (SETTLING_S * f64::from(self.rate_hz)) as i64;
        if settled > 0 {
            let to = SeekTo::Timestamp { ts: Timestamp::new(settled), track_id: reader.track.id };
            if reader.format.seek(SeekMode::Accurate, to).is_err() {
                reader = Reader::new(&self.bytes)?;
            }
        }
        let mut samples = vec![0.0; count as usize];
        // Bad packets leave silence. Counting them all bounds the work, whatever their timestamps.
        let (mut outcome, mut left) = (None, 2 * count as usize + 4 * self.rate_hz as usize);
        while let Ok(Some(packet)) = reader.next() {
            let span = codec.span(&packet);
            if span.start >= wanted.end || left == 0 {
                break;
            } else if span.end < settled {
                continue;
            }
            let decoded = codec.decode(&packet);
            left = left.saturating_sub(decoded.as_ref().map_or(0, |it| it.len()).max(16));
            for (at, &sample) in span.zip(decoded.as_deref().unwrap_or_default()) {
                if wanted.contains(&at) && sample.is_finite() {
                    samples[(at - wanted.start) as usize] = sample.clamp(-1.0, 1.0);
                }
            }
            if outcome != Some(Ok(())) {
                outcome = Some(decoded.map(drop));
            }
        }
        outcome.transpose().map(|_| samples)
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        self.bytes.len()
    }
}
