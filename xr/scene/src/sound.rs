//! What to hear.

use std::sync::Arc;

use glam::Vec3;

use crate::Pose;

/// What something sounds like when it is struck.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timbre {
    /// A wooden block on something hard.
    Knock,
    /// A hard ball or a mallet.
    Clack,
    /// Anything on grass or sand.
    Thud,
    Splash,
    /// A tuned bar, so many semitones above the C above middle C.
    Chime(i8),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impact {
    pub at: Vec3,
    pub timbre: Timbre,
    /// The closing speed in metres a second. Harder is louder and brighter.
    pub speed: f32,
    /// The struck thing's longest side in metres. Larger is lower.
    pub size: f32,
}

/// The sounds that never stop. Levels run from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ambience {
    pub sea: f32,
    /// The nearest surf.
    pub sea_at: Vec3,
    pub wind: f32,
}

/// Whose voice a packet holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TalkerId(pub u64);

/// Someone who is heard whenever they speak.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Talker {
    pub id: TalkerId,
    /// Their head.
    pub at: Vec3,
    /// The listener's volume for them. 1 leaves it as it is.
    pub gain: f32,
    /// They are as loud at any distance.
    pub is_presenting: bool,
}

/// A stretch of a recording, in mono. It is cheap to clone, and equal only to its clones.
#[derive(Clone, Debug)]
pub struct Clip {
    samples: Arc<[f32]>,
    rate_hz: u32,
    first_sample: u64,
}

impl Clip {
    /// `first_sample` counts from the start of the whole recording.
    ///
    /// # Panics
    /// If the rate is zero.
    pub fn new(samples: Vec<f32>, rate_hz: u32, first_sample: u64) -> Self {
        assert!(rate_hz > 0, "a clip needs a rate");
        Self { samples: samples.into(), rate_hz, first_sample }
    }

    pub fn samples(&self) -> &[f32] {
        &self.samples
    }

    pub fn rate_hz(&self) -> u32 {
        self.rate_hz
    }

    pub fn first_sample(&self) -> u64 {
        self.first_sample
    }

    /// Whether another clone exists. If not, dropping this one frees the samples.
    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.samples) > 1
    }

    pub fn start_s(&self) -> f64 {
        self.first_sample as f64 / f64::from(self.rate_hz)
    }

    pub fn end_s(&self) -> f64 {
        (self.first_sample + self.samples.len() as u64) as f64 / f64::from(self.rate_hz)
    }
}

impl PartialEq for Clip {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.samples, &other.samples)
    }
}

/// A recording that is heard from a place. It fades out once it is no longer listed.
#[derive(Clone, Debug, PartialEq)]
pub struct Playing {
    /// The same in every frame, whatever the clip.
    pub id: u64,
    /// What lies outside it is silent.
    pub clip: Clip,
    /// How far the whole recording has got. Jitter is smoothed, and a jump is a seek.
    pub position_s: f64,
    pub at: Vec3,
    /// 1 leaves it as it is.
    pub gain: f32,
}

/// How a direction is made heard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Panning {
    /// For headphones.
    #[default]
    Binaural,
    /// For loudspeakers: by loudness alone.
    Stereo,
}

/// One frame's sound, with positions in the listener's space.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Soundscape {
    pub space_from_head: Pose,
    pub ambience: Ambience,
    /// The impacts that are new in this frame.
    pub impacts: Vec<Impact>,
    /// Anyone else's voice is dropped.
    pub talkers: Vec<Talker>,
    /// Only the nearest few are heard.
    pub playing: Vec<Playing>,
    pub panning: Panning,
}
