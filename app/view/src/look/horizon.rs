//! What lies beyond the shore: clouds, far islands, boats and gulls.

use std::f64::consts::TAU;

use glam::{Affine3A, Quat, Vec3};
use tulgey_scene::{Batches, Color, Instance, Material, Model, Pose, Shadow};
use tulgey_world::landscape::SEA_LEVEL;

use super::palette::{CORAL, CREAM, DARK_WOOD, TEAL, WOOD};
use super::sculpt::{Sculpt, around, jitter, shifted, sized, speckle};
use super::sea::VISIBLE_DEPTH_M;

const CLOUDS: u32 = 17;
const CLOUD_LAP_S: f64 = 3000.0;
/// Beside the end of the jetty.
const MOORING: Vec3 = Vec3::new(4.1, SEA_LEVEL, -30.5);
/// Bearing from −z towards −x, distance, radius and height.
const ISLANDS: [(f32, f32, f32, f32); 7] = [
    (0.2, 300.0, 42.0, 21.0),
    (0.36, 370.0, 60.0, 34.0),
    (-0.04, 330.0, 15.0, 7.0),
    (-1.2, 340.0, 62.0, 28.0),
    (-2.3, 300.0, 38.0, 17.0),
    (1.5, 280.0, 34.0, 18.0),
    (2.6, 380.0, 70.0, 30.0),
];

pub(super) struct Horizon {
    distance: Model,
    cloud: Model,
    boat: Model,
    gull: Model,
}

/// The angle reached by something that goes round once in `period_s`.
fn lap(time_s: f64, period_s: f64) -> f32 {
    ((time_s / period_s).fract() * TAU) as f32
}

impl Horizon {
    pub(super) fn new() -> Self {
        let [distance, cloud, boat, gull] = [distance(), cloud(), boat(), gull()]
            .map(|mesh| Model::new(mesh.finish(), Material::Lit, Shadow::None));
        Self { distance, cloud, boat, gull }
    }

    pub(super) fn draw(&self, batches: &mut Batches, time_s: f64) {
        batches.add(&self.distance, Instance::new(Affine3A::IDENTITY, Color::WHITE));

        for index in 0..CLOUDS {
            let chance = jitter(Vec3::X * index as f32, 7);
            let bearing = index as f32 * 2.4 + 0.2 + lap(time_s, CLOUD_LAP_S);
            let far = 175.0 + 11.0 * index as f32;
            let at = around(bearing) * far + Vec3::Y * (62.0 + 20.0 * chance.x);
            let heading = bearing + 0.5 * chance.y + (index % 2) as f32 * 3.1;
            let size = Vec3::new(11.0 + 3.0 * chance.z, 9.0, 10.0) * (0.6 + far / 500.0);
            let place = Pose::new(at, Quat::from_rotation_y(heading)).scaled(size);
            let glow = Color::linear(0.58, 0.61, 0.66);
            let cloud = Instance { glow, ..Instance::new(place, Color::WHITE.times(0.38)) };
            batches.add(&self.cloud, cloud);
        }

        let rock = Quat::from_rotation_z(0.05 * lap(time_s, 4.3).sin())
            * Quat::from_rotation_x(0.025 * lap(time_s, 5.9).sin());
        let bob = Vec3::Y * 0.05 * lap(time_s, 5.1).sin();
        let tack = lap(time_s, 420.0);
        let sailing = Vec3::new(-8.0, SEA_LEVEL, -125.0) + around(tack) * 24.0;
        for (at, heading, size) in [(MOORING, -1.0, 1.0), (sailing, tack - 1.57, 1.6)] {
            let pose = Pose::new(at + bob, Quat::from_rotation_y(heading) * rock);
            batches.add(&self.boat, Instance::new(pose.scaled(Vec3::splat(size)), Color::WHITE));
        }

        for index in 0..5 {
            let each = index as f32;
            let angle = lap(time_s, 24.0 + 3.0 * f64::from(index)) + each * 1.9;
            let at = Vec3::new(9.0, 11.0 + each, -31.0) + around(angle) * (6.0 + 1.6 * each);
            let bank = Quat::from_rotation_y(angle - 1.57) * Quat::from_rotation_z(0.3);
            let beat = 1.0 + 0.8 * (lap(time_s, 0.9) + each * 2.0).sin();
            let place = Pose::new(at, bank).scaled(Vec3::new(1.0, beat, 1.0));
            batches.add(&self.gull, Instance::new(place, Color::WHITE));
        }
    }
}

fn distance() -> Sculpt {
    let mut mesh = Sculpt::default();
    for (salt, (bearing, far, radius, height)) in (0..).zip(ISLANDS) {
        let centre = (around(bearing) * -far).with_y(SEA_LEVEL - height * 0.11);
        let shape = |direction: Vec3| {
            let rough = direction + jitter(direction, salt) * 0.13;
            let peak = direction.y.max(0.0).powi(3) * (1.0 + 0.3 * speckle(direction, salt));
            centre + (rough * radius).with_y(peak * height * 0.7 + direction.y * height * 0.3)
        };
        let paint =
            |direction: Vec3| Color::hex(if direction.y < 0.3 { 0x9c_b4b0 } else { 0x62_a0a0 });
        mesh.lump(3, shape, paint);
    }
    // A low look through the shallows passes beyond the end of the terrain, and meets this.
    let bed = shifted(Vec3::Y * (SEA_LEVEL - VISIBLE_DEPTH_M));
    mesh.lathe(bed, &[(75.0, 0.0), (20.0, 0.0)], 12, Color::hex(0x3c_c0c0));
    mesh
}

fn cloud() -> Sculpt {
    let mut mesh = Sculpt::default();
    let puffs = [
        (0.0, 0.0, 1.05),
        (1.15, 0.2, 0.75),
        (-1.1, -0.1, 0.68),
        (1.95, 0.0, 0.42),
        (-1.8, 0.1, 0.38),
    ];
    for (salt, (x, z, radius)) in (0..).zip(puffs) {
        let shape = |direction: Vec3| {
            let at = (direction + jitter(direction, salt) * 0.09) * radius;
            Vec3::new(x + at.x * 1.15, (at.y + radius * 0.3).max(at.y * 0.1), z + at.z)
        };
        mesh.lump(2, shape, |_| Color::WHITE);
    }
    mesh
}

/// Its bow is towards −z, and its waterline is at y = 0.
fn boat() -> Sculpt {
    let mut half = Sculpt::default();
    // Stations from stern to bow: z, half the beam, and the height of the side.
    let stations = [(1.6, 0.5, 0.45), (0.3, 0.72, 0.42), (-0.9, 0.55, 0.48), (-1.9, 0.0, 0.62)];
    let section = |(z, beam, top): (f32, f32, f32)| {
        let points = [
            (0.55, -0.25, 0.85),
            (0.95, top - 0.13, 0.98),
            (1.0, top, 1.0),
            (0.82, top, 0.95),
            (0.75, 0.28, 0.93),
            (0.0, 0.28, 0.93),
        ];
        points.map(|(out, y, along)| Vec3::new(beam * out, y, z * along))
    };
    for pair in stations.map(section).windows(2) {
        for (band, color) in [TEAL, CREAM, CREAM, WOOD, WOOD].into_iter().enumerate() {
            let corners = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(i, up)| pair[i][band + up]);
            half.face(&corners, Color::hex(color));
        }
    }
    let stern = section(stations[0]);
    half.leaf([stern[0], stern[2], stern[2].with_x(0.0), stern[0].with_x(0.0)], Color::hex(TEAL));

    let mut boat = half.clone();
    boat.add(&half, sized(Vec3::ZERO, [-1.0, 1.0, 1.0]));
    let (step, top) = (Vec3::new(0.0, 0.25, -0.45), Vec3::new(0.0, 4.3, -0.45));
    let (tack, clew) = (step.with_y(0.95), Vec3::new(0.75, 0.95, 1.5));
    boat.limb([step, top], [0.05, 0.03], 5, Color::hex(DARK_WOOD));
    boat.limb([tack, clew], [0.035; 2], 4, Color::hex(DARK_WOOD));
    let belly = (tack + clew + top) / 3.0 + Vec3::X * 0.25;
    for (from, to) in [(tack, clew), (clew, top), (top, tack)] {
        boat.leaf([from, to, belly], Color::hex(CREAM));
    }
    let jib = [Vec3::new(0.0, 0.7, -1.85), Vec3::new(-0.6, 0.85, -0.5), top.with_y(3.7)];
    boat.leaf(jib, Color::hex(CORAL));
    boat
}

fn gull() -> Sculpt {
    let mut half = Sculpt::default();
    let [nose, tail, front, back, tip] = [
        [0.0, 0.0, -0.2],
        [0.0, 0.0, 0.16],
        [0.3, 0.13, -0.15],
        [0.28, 0.12, 0.06],
        [0.7, 0.08, 0.1],
    ]
    .map(Vec3::from);
    half.leaf([nose, tail, back, front], Color::WHITE);
    half.leaf([front, back, tip], Color::hex(0xd0_d4dc));
    let mut gull = half.clone();
    gull.add(&half, sized(Vec3::ZERO, [-1.0, 1.0, 1.0]));
    gull.ball(sized(Vec3::ZERO, [0.06, 0.05, 0.28]), 4, Color::WHITE);
    gull
}
