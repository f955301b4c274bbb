//! Darkens the edge of sight during smooth movement, which is where motion sickness comes from.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use tulgey_scene::{Color, Instance, Material, Mesh, Model, Pose, Shadow, Vertex};

use super::Painter;

const RADIUS_M: f32 = 0.3;
const SIDES: u32 = 24;
/// Degrees from straight ahead, and the opacity there.
const RINGS: [(f32, u8); 5] = [(22.0, 0), (30.0, 170), (38.0, 255), (70.0, 255), (110.0, 255)];

pub(super) fn model() -> Model {
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for (ring, (degrees, opacity)) in (0..).zip(RINGS) {
        for side in 0..SIDES {
            let out = Quat::from_rotation_x(degrees.to_radians()) * Vec3::NEG_Z * RADIUS_M;
            let position = (Quat::from_rotation_z(TAU * side as f32 / SIDES as f32) * out).into();
            vertices.push(Vertex { position, color: [0, 0, 0, opacity], ..Vertex::default() });
            if ring > 0 {
                let [a, b] = [side, (side + 1) % SIDES].map(|side| ring * SIDES + side);
                indices.extend([a, b, a - SIDES, b, b - SIDES, a - SIDES]);
            }
        }
    }
    Model::new(Mesh::new(vertices, indices), Material::Unlit, Shadow::None)
}

impl Painter<'_> {
    /// `strength` is from 0 to 1.
    pub(crate) fn vignette(&mut self, head: Pose, strength: f32) {
        if strength > 0.01 {
            let shade = Instance::new(head.scaled(Vec3::ONE), Color::WHITE.with_alpha(strength));
            self.batches.add(&self.look.vignette, shade);
        }
    }
}
