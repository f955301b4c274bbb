//! Speakers and microphones, through cpal.

mod convert;
mod error;
mod keeper;
#[cfg(target_os = "linux")]
mod server;
mod watch;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, FromSample, SampleFormat, SizedSample, SupportedBufferSize};

use crate::Stereo;
pub(crate) use convert::Converter;
pub use error::Error;
pub(crate) use error::Fault;
pub(crate) use keeper::Kept;
use watch::Health;

/// A sound server that is stuck holds up whoever asks it anything.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Speaker,
    Microphone,
}

/// Describes the system's default device. Takes 3 s at most.
pub fn probe(way: Way) -> Result<String, Error> {
    let (answer, answered) = mpsc::channel();
    std::thread::spawn(move || answer.send(Device::find(way, None).map(|it| it.to_string())));
    let silent = |_| Err(Fault::Broken("it doesn't answer".to_owned()));
    answered.recv_timeout(ANSWER_TIMEOUT).unwrap_or_else(silent).map_err(|fault| Error(way, fault))
}

/// Runs until it is dropped.
pub(crate) struct Stream {
    _stream: cpal::Stream,
    health: Arc<Health>,
}

impl Stream {
    fn start(stream: cpal::Stream, health: Arc<Health>) -> Result<Self, Fault> {
        stream.play()?;
        Ok(Self { _stream: stream, health })
    }
}

fn host() -> Result<cpal::Host, Fault> {
    // ALSA prints a dozen lines when it finds no card. This diverts them, for this thread only.
    #[cfg(target_os = "linux")]
    let _ = alsa::Output::local_error_handler();
    // `default_host` would panic on a broken ALSA configuration.
    Ok(cpal::host_from_id(*cpal::available_hosts().first().ok_or(Fault::Missing)?)?)
}

/// The devices that are worth offering, by name.
fn named(way: Way) -> Vec<(String, cpal::Device)> {
    let devices = host().and_then(|host| Ok(host.devices()?)).into_iter().flatten();
    let offered = devices.filter(|device| {
        // ALSA lists a dozen ways into each card. This one takes any format.
        let is_plain = !cfg!(target_os = "linux")
            || device.id().is_ok_and(|it| it.id().starts_with("plughw:"));
        is_plain
            && match way {
                Way::Speaker => device.supports_output(),
                Way::Microphone => device.supports_input(),
            }
    });
    offered.filter_map(|it| Some((it.description().ok()?.name().to_owned(), it))).collect()
}

pub(crate) struct Device {
    device: cpal::Device,
    config: cpal::SupportedStreamConfig,
    /// Absent for the system's default.
    chosen_as: Option<String>,
}

/// Calls a generic method with the type of the device's samples.
macro_rules! in_its_format {
    ($device:ident . $method:ident $arguments:tt) => {
        match $device.config.sample_format() {
            SampleFormat::I8 => $device.$method::<i8> $arguments,
            SampleFormat::I16 => $device.$method::<i16> $arguments,
            SampleFormat::I24 => $device.$method::<cpal::I24> $arguments,
            SampleFormat::I32 => $device.$method::<i32> $arguments,
            SampleFormat::I64 => $device.$method::<i64> $arguments,
            SampleFormat::U8 => $device.$method::<u8> $arguments,
            SampleFormat::U16 => $device.$method::<u16> $arguments,
            SampleFormat::U24 => $device.$method::<cpal::U24> $arguments,
            SampleFormat::U32 => $device.$method::<u32> $arguments,
            SampleFormat::U64 => $device.$method::<u64> $arguments,
            SampleFormat::F32 => $device.$method::<f32> $arguments,
            SampleFormat::F64 => $device.$method::<f64> $arguments,
            other => Err(Fault::Broken(format!("it only has {other} samples"))),
        }
    };
}

impl Device {
    /// The one of this name, or else the system's default.
    fn find(way: Way, choice: Option<&str>) -> Result<Self, Fault> {
        let chosen = choice.and_then(|choice| named(way).into_iter().find(|it| it.0 == choice));
        let (chosen_as, device) = chosen.unzip();
        let device = match (device, way) {
            (Some(device), _) => device,
            (None, Way::Speaker) => host()?.default_output_device().ok_or(Fault::Missing)?,
            (None, Way::Microphone) => host()?.default_input_device().ok_or(Fault::Missing)?,
        };
        let config = match way {
            Way::Speaker => device.default_output_config()?,
            Way::Microphone => device.default_input_config()?,
        };
        Ok(Self { device, config, chosen_as })
    }

    fn name(&self) -> String {
        self.device.description().map_or("The default device".into(), |it| it.name().into())
    }

    pub(crate) fn rate(&self) -> u32 {
        self.config.sample_rate()
    }

    fn config_for(&self, period: Duration) -> cpal::StreamConfig {
        let mut config = self.config.config();
        if let SupportedBufferSize::Range { min, max } = *self.config.buffer_size() {
            let frames = (period.as_secs_f32() * config.sample_rate as f32).round() as u32;
            config.buffer_size = BufferSize::Fixed(frames.min(max).max(min));
        }
        config
    }

    /// Asks `source` for sound about once each `period`, on a thread that must never wait.
    pub(crate) fn play(
        &self,
        period: Duration,
        source: impl FnMut() -> Stereo + Send + 'static,
    ) -> Result<Stream, Fault> {
        in_its_format!(self.play_as(period, source))
    }

    fn play_as<T: SizedSample + FromSample<f32>>(
        &self,
        period: Duration,
        mut source: impl FnMut() -> Stereo + Send + 'static,
    ) -> Result<Stream, Fault> {
        let mut converter = Converter::new(self.rate(), self.config.channels().into())
            .map_err(|error| Fault::Broken(error.to_string()))?;
        let health = Arc::new(Health::default());
        let (on_data, on_error) = (health.clone(), health.clone());
        let stream = self.device.build_output_stream(
            self.config_for(period),
            move |out: &mut [T], _| {
                converter.fill(out, &mut source);
                on_data.note_callback();
            },
            move |error| on_error.note_error(&error),
            Some(ANSWER_TIMEOUT),
        )?;
        Stream::start(stream, health)
    }

    /// Gives `sink` one channel at the device's rate, about once each `period`, on a thread that
    /// must never wait.
    pub(crate) fn record(
        &self,
        period: Duration,
        sink: impl FnMut(&mut dyn Iterator<Item = f32>) + Send + 'static,
    ) -> Result<Stream, Fault> {
        in_its_format!(self.record_as(period, sink))
    }

    fn record_as<T: SizedSample>(
        &self,
        period: Duration,
        mut sink: impl FnMut(&mut dyn Iterator<Item = f32>) + Send + 'static,
    ) -> Result<Stream, Fault>
    where
        f32: FromSample<T>,
    {
        let (channels, health) = (self.config.channels().into(), Arc::new(Health::default()));
        let (on_data, on_error) = (health.clone(), health.clone());
        let stream = self.device.build_input_stream(
            self.config_for(period),
            move |frames: &[T], _| {
                if on_data.is_placed.load(Relaxed) {
                    sink(&mut convert::to_mono(frames, channels));
                }
                on_data.note_callback();
            },
            move |error| on_error.note_error(&error),
            Some(ANSWER_TIMEOUT),
        )?;
        Stream::start(stream, health)
    }
}

impl std::fmt::Display for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({} channels at {} Hz)", self.name(), self.config.channels(), self.rate())
    }
}
