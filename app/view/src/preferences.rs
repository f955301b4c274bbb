//! What a person has chosen on this device.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tulgey_teatime::PublicKey;

/// This type is stored, so it only gains fields and variants.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub name: String,
    pub(crate) movement: Movement,
    pub(crate) turning: Turning,
    /// How far a seated person is raised.
    pub(crate) seated_lift_m: Option<f32>,
    pub(crate) hands: Hands,
    /// With the right button held, the cursor's offset from the centre sets speed and turn.
    pub steer_by_cursor: bool,
    /// The real room takes the place of sky and ground.
    pub(crate) passthrough: bool,
    pub microphone_on: bool,
    pub(crate) push_to_talk: bool,
    /// Devices by name. None is the system's default.
    pub(crate) microphone: Option<String>,
    pub(crate) speaker: Option<String>,
    /// Directions are given by loudness alone.
    pub(crate) loudspeakers: bool,
    /// In percent.
    volumes: BTreeMap<Mark, u8>,
    pub(crate) blocked: BTreeSet<Mark>,
    /// Frame time, latency and traffic are shown.
    pub shows_figures: bool,
    /// Resolution and detail are never lowered.
    pub keeps_full_picture: bool,
    /// A bit for each of the home island's lessons that is over.
    pub(crate) learnt: u8,
}

/// The start of someone's device key. It is the same at each visit, and is stored in hexadecimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Mark(u64);

impl Mark {
    pub(crate) fn of(device: &PublicKey) -> Self {
        let bytes = device.to_bytes();
        Self(u64::from_be_bytes(std::array::from_fn(|index| bytes[index])))
    }
}

impl From<Mark> for String {
    fn from(mark: Mark) -> Self {
        format!("{:016x}", mark.0)
    }
}

impl TryFrom<String> for Mark {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&text, 16).map(Self)
    }
}

pub(crate) const MOST_LIFT_M: f32 = 1.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Movement {
    #[default]
    Teleport,
    Smooth,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Turning {
    #[default]
    Snap,
    Smooth,
}

/// Which hands act. The other one still works the menu, so that nobody is locked out of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Hands {
    #[default]
    Both,
    Left,
    Right,
}

impl Preferences {
    pub(crate) fn lift_m(&self) -> f32 {
        self.seated_lift_m.map_or(0.0, |lift| lift.clamp(0.0, MOST_LIFT_M))
    }

    pub(crate) fn volume(&self, device: &PublicKey) -> u8 {
        self.volumes.get(&Mark::of(device)).copied().unwrap_or(100)
    }

    pub(crate) fn set_volume(&mut self, device: &PublicKey, percent: u8) {
        self.volumes.insert(Mark::of(device), percent);
        self.volumes.retain(|_, percent| *percent != 100);
    }

    pub(crate) fn uses(&self, side: usize) -> bool {
        self.hands != [Hands::Right, Hands::Left][side]
    }
}
