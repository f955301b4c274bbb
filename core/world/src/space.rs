//! One place in a world, with its own scenery and physics.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::ObjectId;
use crate::physics::Physics;

pub(crate) const EARTH: Vec3 = Vec3::new(0.0, -9.81, 0.0);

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
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Space {
    pub(crate) setting: Setting,
    pub(crate) gravity: Vec3,
    pub(crate) physics: Physics,
}

impl Space {
    pub(crate) fn new(setting: Setting, gravity: Vec3) -> Self {
        Self { setting, gravity, physics: Physics::default() }
    }
}
