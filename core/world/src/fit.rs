//! How a model's file is laid into its object's box: units, up axis, and table size or true scale.

use glam::{Affine3A, Mat3, Vec3};
use serde::{Deserialize, Serialize};

use crate::file::checked_unit;
use crate::placement::{FARTHEST_M, SIZES_M, within};
use crate::{Content, Facts};

/// A model's longest side when it arrives.
const TABLE_SIZE_M: f32 = 0.8;
/// A model that is longer is a place and not a thing: it stands on the ground, people walk on it,
/// and loose things pass through it, as its box would shut them out.
pub const LARGEST_THING_M: f32 = 2.5;

/// Part of messages and documents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fit {
    /// Corrections to what the file says. They carry over to its revisions.
    pub metres_a_unit: Option<f32>,
    pub is_z_up: Option<bool>,
    pub is_true_scale: bool,
    /// Where it stood before true scale put it on the ground.
    pub(crate) foot_on_table: Option<Vec3>,
}

impl Fit {
    pub(crate) fn checked(self) -> Result<Self, String> {
        let foot_on_table = self.foot_on_table.and_then(|foot| within(foot, FARTHEST_M));
        let metres_a_unit = self.metres_a_unit.map(checked_unit).transpose()?;
        Ok(Self { metres_a_unit, foot_on_table, ..self })
    }
}

/// A model's file, stood upright. Lengths are in its own units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Upright {
    pub metres_a_unit: f32,
    pub is_z_up: bool,
    /// Of its box, along the upright axes.
    pub centre: Vec3,
    pub extent: Vec3,
}

fn upright_from_file(is_z_up: bool) -> Mat3 {
    if is_z_up { Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y) } else { Mat3::IDENTITY }
}

/// `Vec3::max_element` isn't used, as CPUs differ over which zero is the greater.
pub(crate) fn longest(size: Vec3) -> f32 {
    size.to_array().into_iter().fold(0.0, |most, side| if side > most { side } else { most })
}

impl Content {
    /// Nothing unless a model's file is shown.
    pub fn upright(&self) -> Option<Upright> {
        Upright::of(&self.file()?.facts, &self.fit)
    }
}

impl Upright {
    pub fn of(facts: &Facts, fit: &Fit) -> Option<Self> {
        let Facts::Model { bounds: [least, most], metres_a_unit, is_z_up, .. } = *facts else {
            return None;
        };
        let is_z_up = fit.is_z_up.unwrap_or(is_z_up);
        let turn = upright_from_file(is_z_up);
        Some(Self {
            metres_a_unit: fit.metres_a_unit.unwrap_or(metres_a_unit),
            is_z_up,
            centre: turn * ((least + most) / 2.0),
            extent: (turn * (most - least)).abs(),
        })
    }

    /// Its box at this many metres a unit. A flat model is given the least thickness there is.
    pub fn size_at(&self, scale: f32) -> Vec3 {
        (self.extent * scale).map(|side| if side > SIZES_M[0] { side } else { SIZES_M[0] })
    }

    pub fn table_size(&self) -> Vec3 {
        self.size_at(TABLE_SIZE_M / longest(self.extent))
    }

    /// The metres a unit at which it is as long as a box of this size.
    pub fn scale_in(&self, size: Vec3) -> f32 {
        longest(size) / longest(self.extent)
    }

    /// Fills a box of this size round the origin.
    pub fn box_from_file(&self, size: Vec3) -> Affine3A {
        let usual = self.scale_in(size);
        let is_flat = (self.extent * usual).cmple(Vec3::splat(SIZES_M[0]));
        self.placed(Vec3::select(is_flat, Vec3::splat(usual), size / self.extent), self.centre)
    }

    /// At true scale, with the file's point `origin` at the origin.
    pub fn inside_from_file(&self, origin: Vec3) -> Affine3A {
        self.placed(Vec3::splat(self.metres_a_unit), upright_from_file(self.is_z_up) * origin)
    }

    /// The middle of its underside, as a point of the file.
    pub(crate) fn foot(&self) -> Vec3 {
        upright_from_file(self.is_z_up).transpose() * (self.centre - Vec3::Y * self.extent.y / 2.0)
    }

    fn placed(&self, scale: Vec3, origin: Vec3) -> Affine3A {
        let turn = Mat3::from_diagonal(scale) * upright_from_file(self.is_z_up);
        Affine3A::from_mat3_translation(turn, -origin * scale)
    }
}
