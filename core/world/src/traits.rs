//! What only some objects have. All of these types are part of messages and documents.
//!
//! A mark's points are *pinned* to its host: see [`Object::own_from_pinned`](crate::Object).

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::placement::{rotation, within};
use crate::{Dial, Link, Material, ObjectId, Outline, Script, Value};

pub const MAX_LINE_POINTS: usize = 2000;
const WIDTHS_M: [f32; 2] = [0.0005, 1.0];
/// A point that is pinned to a model is in its file's units.
const FARTHEST_PINNED: f32 = 1e12;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Traits {
    pub material: Material,
    pub is_locked: bool,
    pub(crate) dials: BTreeMap<Dial, f32>,
    /// What a stroke's or a sketch's points are multiplied by. A sketch is one unit deep.
    pub(crate) scale: Option<Vec3>,
    pub line: Option<Arc<Line>>,
    pub outline: Option<Arc<Outline>>,
    pub joint: Option<Joint>,
    pub pin: Option<Pin>,
    /// A comment's.
    pub is_resolved: bool,
    /// Things and people pass through it.
    pub is_ghost: bool,
    /// People can stand on it while it is loose, and those who do go where it goes. A root's counts.
    pub carries: bool,
    pub mesh: Option<Arc<Mesh>>,
    pub script: Option<Arc<Script>>,
    /// The script's parameters that have been set.
    pub parameters: BTreeMap<String, Value>,
    /// Whose script a script's window is for.
    pub subject: Option<ObjectId>,
    /// These two are a portal's.
    pub link: Option<Arc<Link>>,
    pub is_closed: bool,
}

impl Traits {
    pub fn scale(&self) -> Vec3 {
        self.scale.unwrap_or(Vec3::ONE)
    }

    /// Nothing while it is as usual.
    pub fn dial(&self, dial: Dial) -> Option<f32> {
        self.dials.get(&dial).copied()
    }

    pub(crate) fn points(&self) -> usize {
        let mesh = self.mesh.as_ref().map_or(0, |mesh| mesh.points.len() + mesh.triangles.len());
        mesh + self.line.as_ref().map_or(0, |line| line.points.len())
    }
}

fn pinned(point: Vec3) -> Result<Vec3, String> {
    within(point, FARTHEST_PINNED)
        .ok_or_else(|| "A point must be three numbers within range.".into())
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Line {
    pub points: Vec<Vec3>,
    /// In metres.
    pub width: f32,
}

impl Line {
    pub(crate) fn checked(self) -> Result<Self, String> {
        let [least, most] = WIDTHS_M;
        if !(1..=MAX_LINE_POINTS).contains(&self.points.len()) {
            return Err(format!("A line has 1 to {MAX_LINE_POINTS} points."));
        } else if !(least..=most).contains(&self.width) {
            return Err(format!("A line's width must be from {least} to {most} m."));
        }
        Ok(Self { points: self.points.into_iter().map(pinned).collect::<Result<_, _>>()?, ..self })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mesh {
    pub points: Vec<Vec3>,
    /// One with a corner that is not among the points is not drawn.
    pub triangles: Vec<[u16; 3]>,
}

impl Mesh {
    pub(crate) fn checked(self) -> Result<Self, String> {
        let most = MAX_LINE_POINTS;
        if !(1..=most).contains(&self.points.len()) || self.triangles.len() > 2 * most {
            return Err(format!(
                "A mesh has 1 to {most} points, and at most {} triangles.",
                2 * most
            ));
        }
        Ok(Self { points: self.points.into_iter().map(pinned).collect::<Result<_, _>>()?, ..self })
    }
}

/// Where a comment is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pin {
    pub at: Vec3,
    /// Where its author's eyes were.
    pub seen_from: Vec3,
}

impl Pin {
    pub(crate) fn checked(self) -> Result<Self, String> {
        Ok(Self { at: pinned(self.at)?, seen_from: pinned(self.seen_from)? })
    }
}

/// What a hinge, a spring or a motor holds its host to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Joint {
    /// With none, it is the space itself. While that object is missing, the joint holds nothing.
    pub other: Option<ObjectId>,
    /// Its end on its host, and its end on the other.
    pub ends: [End; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct End {
    pub at: Vec3,
    /// Its x is a hinge's axis. The frames of both ends agree where the hinge was fitted.
    pub frame: Quat,
}

impl Joint {
    pub(crate) fn checked(self) -> Result<Self, String> {
        let checked =
            |end: End| Ok::<_, String>(End { at: pinned(end.at)?, frame: rotation(end.frame)? });
        Ok(Self { ends: [checked(self.ends[0])?, checked(self.ends[1])?], ..self })
    }
}
