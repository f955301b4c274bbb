//! The system's default output device, through cpal.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, ErrorKind, FromSample, SampleFormat, SizedSample, SupportedBufferSize};

use crate::Stereo;
use crate::convert::Converter;

/// A sound server that is stuck holds up whoever asks it anything.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(3);

/// Why there is no sound, and what to do about it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "No sound device was found, so there is no sound: plug one in, or start your sound server \
         (PipeWire or PulseAudio)."
    )]
    Missing,
    #[error("Another program has the sound device to itself, so there is no sound: close it.")]
    Busy,
    #[error(
        "This user may not open the sound device, so there is no sound: allow it (on Linux, join \
         the group `audio`)."
    )]
    Forbidden,
    #[error(
        "The sound device doesn't work ({0}), so there is no sound: restart your sound server, or \
         choose another output in the system's settings."
    )]
    Broken(String),
}

impl From<cpal::Error> for Error {
    fn from(error: cpal::Error) -> Self {
        match error.kind() {
            ErrorKind::DeviceNotAvailable | ErrorKind::HostUnavailable => Self::Missing,
            ErrorKind::DeviceBusy => Self::Busy,
            ErrorKind::PermissionDenied => Self::Forbidden,
            _ => Self::Broken(error.to_string().trim_end_matches('.').to_owned()),
        }
    }
}

/// Describes the device that a [`Speaker`](crate::Speaker) would play through. Takes 3 s at most.
pub fn probe() -> Result<String, Error> {
    let (answer, answered) = mpsc::channel();
    std::thread::spawn(move || answer.send(Device::find().map(|device| device.to_string())));
    answered
        .recv_timeout(ANSWER_TIMEOUT)
        .unwrap_or_else(|_| Err(Error::Broken("it doesn't answer".to_owned())))
}

/// What a stream's callbacks tell the thread that watches over it.
#[derive(Default)]
pub(crate) struct Health {
    pub(crate) callbacks: AtomicU32,
    pub(crate) dropouts: AtomicU32,
    /// There has been an error, and no callback since.
    pub(crate) failing: AtomicBool,
}

/// Plays until it is dropped.
pub(crate) struct Stream {
    _stream: cpal::Stream,
    pub(crate) health: Arc<Health>,
}

pub(crate) struct Device {
    device: cpal::Device,
    config: cpal::SupportedStreamConfig,
}

impl Device {
    pub(crate) fn find() -> Result<Self, Error> {
        // ALSA prints a dozen lines when it finds no card. This diverts them, for this thread only.
        #[cfg(target_os = "linux")]
        let _ = alsa::Output::local_error_handler();
        // `default_host` would panic on a broken ALSA configuration.
        let host = cpal::host_from_id(*cpal::available_hosts().first().ok_or(Error::Missing)?)?;
        let device = host.default_output_device().ok_or(Error::Missing)?;
        let config = device.default_output_config()?;
        Ok(Self { device, config })
    }

    /// Asks `source` for sound about once each `period`, on a thread that must never wait.
    pub(crate) fn play(
        &self,
        period: Duration,
        source: impl FnMut() -> Stereo + Send + 'static,
    ) -> Result<Stream, Error> {
        match self.config.sample_format() {
            SampleFormat::I8 => self.play_as::<i8>(period, source),
            SampleFormat::I16 => self.play_as::<i16>(period, source),
            SampleFormat::I24 => self.play_as::<cpal::I24>(period, source),
            SampleFormat::I32 => self.play_as::<i32>(period, source),
            SampleFormat::I64 => self.play_as::<i64>(period, source),
            SampleFormat::U8 => self.play_as::<u8>(period, source),
            SampleFormat::U16 => self.play_as::<u16>(period, source),
            SampleFormat::U24 => self.play_as::<cpal::U24>(period, source),
            SampleFormat::U32 => self.play_as::<u32>(period, source),
            SampleFormat::U64 => self.play_as::<u64>(period, source),
            SampleFormat::F32 => self.play_as::<f32>(period, source),
            SampleFormat::F64 => self.play_as::<f64>(period, source),
            other => Err(Error::Broken(format!("it only takes {other} samples"))),
        }
    }

    fn play_as<T: SizedSample + FromSample<f32>>(
        &self,
        period: Duration,
        mut source: impl FnMut() -> Stereo + Send + 'static,
    ) -> Result<Stream, Error> {
        let mut config = self.config.config();
        if let SupportedBufferSize::Range { min, max } = *self.config.buffer_size() {
            let frames = (period.as_secs_f32() * config.sample_rate as f32).round() as u32;
            config.buffer_size = BufferSize::Fixed(frames.min(max).max(min));
        }
        let mut converter = Converter::new(config.sample_rate, config.channels.into())
            .map_err(|error| Error::Broken(error.to_string()))?;

        let health = Arc::new(Health::default());
        let (on_data, on_error) = (health.clone(), health.clone());
        let stream = self.device.build_output_stream(
            config,
            move |out: &mut [T], _| {
                converter.fill(out, &mut source);
                on_data.callbacks.fetch_add(1, Relaxed);
                on_data.failing.store(false, Relaxed);
            },
            move |error| match error.kind() {
                ErrorKind::Xrun => _ = on_error.dropouts.fetch_add(1, Relaxed),
                ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied => {}
                _ => on_error.failing.store(true, Relaxed),
            },
            Some(ANSWER_TIMEOUT),
        )?;
        stream.play()?;
        Ok(Stream { _stream: stream, health })
    }
}

impl std::fmt::Display for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let description = self.device.description();
        let name = description.as_ref().map_or("The default device", |device| device.name());
        write!(
            f,
            "{name} ({} channels at {} Hz)",
            self.config.channels(),
            self.config.sample_rate()
        )
    }
}
