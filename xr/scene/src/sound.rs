//! What to hear.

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
    pub panning: Panning,
}
