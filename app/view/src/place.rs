//! Where what a person brings in could go.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use tulgey_scene::Pose;
use tulgey_world::{PORTAL_SIZE, Setting, SpaceId};

use crate::ground::Ground;

/// The height of the table that a model is given where there is none.
pub(crate) const TABLE_M: f32 = 0.75;
/// Near enough to reach in a step, and far enough for all of a model to be seen in a window.
const AHEAD_M: f32 = 1.9;
/// A thing's middle keeps the first from a wall, and the second from the person if it can.
const CLEARANCES_M: [f32; 2] = [0.45, 0.9];
const WAYS: i32 = 36;

/// The places round somebody.
#[derive(Clone, Debug, PartialEq)]
pub struct Standpoint {
    pub space: SpaceId,
    pub eye: Vec3,
    /// Where a model's foot could go, with +z toward the person. The best come first, and there is
    /// at least one.
    pub tables: Vec<Pose>,
    /// Where a component could stand on the floor, with +z toward the person.
    pub floor: Pose,
    /// The same for a portal, which is further off.
    pub sill: Pose,
}

impl Standpoint {
    /// `wall` gives how far the eye sees in a direction, and `floor` the height under a point.
    fn new(
        space: SpaceId,
        (head, feet_y): (Pose, f32),
        wall: impl Fn(Vec3) -> f32,
        floor: impl Fn(Vec3) -> f32,
    ) -> Self {
        let ahead = head.forward().with_y(0.0).normalize_or(Vec3::NEG_Z);
        let angle = |step: i32| step as f32 * TAU / WAYS as f32;
        let way = |step| Quat::from_rotation_y(angle(step)) * ahead;
        let walls: Vec<f32> = (0..WAYS).map(|step| wall(way(step))).collect();
        let place = |step: i32| {
            // A thing is wide, so a wall to either side counts too.
            let room =
                |aside: i32| walls[(step + aside).rem_euclid(WAYS) as usize] * angle(aside).cos();
            let distance =
                ((-3..=3).map(room).fold(f32::MAX, f32::min) - CLEARANCES_M[0]).clamp(0.2, AHEAD_M);
            let over = head.position + way(step) * distance;
            // A real table is used, and nothing is put down a slope or a stairwell.
            let height = match floor(over) - feet_y {
                rise @ 0.5.. => rise,
                rise @ -0.5..0.5 => rise + TABLE_M,
                _ => TABLE_M,
            };
            (distance, Pose::looking(over.with_y(feet_y + height), way(step)))
        };
        let outward = (0..WAYS).map(|n| (n + 1) / 2 * (1 - n % 2 * 2));
        let places: Vec<_> = outward.map(place).collect();
        let enough = places.iter().map(|it| it.0).fold(0.0, f32::max).min(CLEARANCES_M[1]);
        let tables = places.into_iter().filter(|it| it.0 >= enough).map(|it| it.1).collect();
        let [floor, sill] = [AHEAD_M + 0.6, 2.0 * AHEAD_M - 0.5].map(|furthest| {
            let over = head.position + ahead * (walls[0] - CLEARANCES_M[0]).clamp(0.2, furthest);
            Pose::looking(over.with_y(floor(over)), ahead)
        });
        Self { space, eye: head.position, tables, floor, sill }
    }

    pub(crate) fn of(head: Pose, feet_y: f32, space: SpaceId, ground: &Ground) -> Self {
        let wall = |way| ground.cast(head.position, way, 2.0 * AHEAD_M).unwrap_or(2.0 * AHEAD_M);
        Self::new(space, (head, feet_y), wall, |over| ground.floor(over))
    }

    /// Where the middle of a new portal could go, clear of those that are `taken`.
    pub fn doorway(&self, taken: &[Vec3]) -> Pose {
        let ahead = self.sill * Pose::at(Vec3::Y * PORTAL_SIZE.y / 2.0);
        let mut places = (0..9_i8)
            .map(|n| ahead * Pose::at(Vec3::X * 1.7 * f32::from((n + 1) / 2 * (1 - n % 2 * 2))));
        places
            .find(|it| taken.iter().all(|other| other.distance(it.position) > 1.5))
            .unwrap_or(ahead * Pose::at(Vec3::Z * 0.3))
    }

    /// That of the first person to arrive, on level and open ground.
    pub fn at_arrival(setting: Setting) -> Self {
        let z = if matches!(setting, Setting::Island { .. }) { 2.0 } else { 0.0 };
        Self::new(SpaceId::HOME, (Pose::at(Vec3::new(0.0, 1.6, z)), 0.0), |_| f32::MAX, |_| 0.0)
    }
}
