//! One place in a world, with its own scenery and physics.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::ObjectId;
use crate::physics::Physics;
use crate::placement::{FASTEST, within};
use crate::property::MAX_NAME_CHARS;

pub(crate) const MAX_SPACES: usize = 1000;
pub const EARTH: Vec3 = Vec3::new(0.0, -9.81, 0.0);

/// A space's ground and sky. Part of documents, so it only gains variants, and a seed always
/// stands for the same ground.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    /// An endless floor at y = 0.
    Empty,
    Island {
        seed: u32,
    },
    /// A model at true scale, on an endless floor. `origin` is a point of its file.
    Inside {
        model: ObjectId,
        origin: Vec3,
    },
    Room,
    /// A long hall under a skylight.
    Gallery,
}

/// What a space is, apart from what is in it. Part of documents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    pub setting: Setting,
    pub name: String,
    pub(crate) is_deleted: bool,
}

impl From<Setting> for Plan {
    fn from(setting: Setting) -> Self {
        Self { setting, name: String::new(), is_deleted: false }
    }
}

impl Plan {
    /// Its name, or else its look.
    pub fn title(&self) -> &str {
        match self.setting {
            _ if !self.name.is_empty() => &self.name,
            Setting::Empty => "Empty space",
            Setting::Island { .. } => "Island",
            Setting::Inside { .. } => "Inside a model",
            Setting::Room => "Room",
            Setting::Gallery => "Gallery",
        }
    }

    pub(crate) fn checked(self) -> Result<Self, String> {
        let name = self.name.split_whitespace().collect::<Vec<_>>().join(" ");
        if name.chars().count() > MAX_NAME_CHARS {
            return Err(format!("A name may have at most {MAX_NAME_CHARS} characters."));
        }
        Ok(Self { name, ..self })
    }
}

/// How fast a space's physics runs. Part of messages and documents.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pace {
    pub is_paused: bool,
    /// As a share of real time.
    pub rate: f32,
}

impl Default for Pace {
    fn default() -> Self {
        Self { is_paused: false, rate: 1.0 }
    }
}

impl Pace {
    pub(crate) fn checked(self) -> Result<Self, String> {
        let is_sane = (0.05..=1.0).contains(&self.rate);
        is_sane.then_some(self).ok_or_else(|| "Physics runs at 0.05 to 1 of real time.".into())
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Space {
    pub(crate) plan: Plan,
    pub(crate) gravity: Vec3,
    pub(crate) pace: Pace,
    pub(crate) physics: Physics,
}

impl Space {
    pub(crate) fn new(plan: impl Into<Plan>, gravity: Vec3) -> Self {
        Self { plan: plan.into(), gravity, pace: Pace::default(), physics: Physics::default() }
    }

    /// Gives what it was.
    pub(crate) fn set_gravity(&mut self, gravity: Vec3) -> Result<Vec3, String> {
        let gravity = within(gravity, FASTEST)
            .ok_or_else(|| format!("Gravity may be at most {FASTEST} m/s² on each axis."))?;
        Ok(std::mem::replace(&mut self.gravity, gravity))
    }

    /// Whether it needs steps.
    pub(crate) fn is_busy(&self) -> bool {
        !self.pace.is_paused && self.physics.is_busy(self.gravity)
    }
}
