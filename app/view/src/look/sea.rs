//! The sea's surface: rings round the island that widen towards the horizon.

use std::f32::consts::TAU;

use glam::Vec3;
use tulgey_scene::{Color, Mesh, Vertex};
use tulgey_world::landscape::{Landscape, SEA_LEVEL};

use super::sculpt::{around, jitter, vertex};

/// Deeper water than this hides the sea bed.
pub(super) const VISIBLE_DEPTH_M: f32 = 1.9;
const SIDES: u32 = 128;
/// Inside every coast.
const FIRST_RADIUS_M: f32 = 19.0;
/// Outside all the shallows.
const OPEN_SEA_M: f32 = 48.0;
const LAST_RADIUS_M: f32 = 3000.0;
/// No wave reaches higher up the beach than this.
const HIGHEST_WASH_M: f32 = 0.3;

fn water(depth: f32, radius: f32) -> Color {
    let ramp = |from: f32, to: f32, value: f32| ((value - from) / (to - from)).clamp(0.0, 1.0);
    Color::hex(0x6f_e6cf)
        .mix(Color::hex(0x22_bcc8), ramp(0.1, 1.7, depth))
        .mix(Color::hex(0x17_93c4), ramp(1.5, 4.0, depth))
        .mix(Color::hex(0x12_80bc), ramp(38.0, 110.0, radius))
}

pub(super) fn surface(landscape: &Landscape) -> Mesh {
    let mut vertices = Vec::new();
    let (mut radius, mut step, mut rings) = (FIRST_RADIUS_M, 1.25, 0);
    while radius < LAST_RADIUS_M {
        for side in 0..SIDES {
            // Each ring is half a side further round, which makes the facets even.
            let even = around((side as f32 + rings as f32 / 2.0) * TAU / SIDES as f32) * radius;
            let at = (even + jitter(even, 0) * radius * 0.008).with_y(SEA_LEVEL);
            let depth = SEA_LEVEL - landscape.height_at(at.x, at.z);
            vertices.push(Vertex { uv: [depth, 0.0], ..vertex(at, Vec3::Y, water(depth, radius)) });
        }
        if radius > OPEN_SEA_M {
            step *= if radius < 110.0 { 1.22 } else { 2.0 };
        }
        radius += step;
        rings += 1;
    }

    let mut indices = Vec::new();
    for (ring, side) in (1..rings).flat_map(|ring| (0..SIDES).map(move |side| (ring, side))) {
        let [a, b, c, d] = [(ring - 1, side), (ring - 1, side + 1), (ring, side), (ring, side + 1)]
            .map(|(ring, side)| ring * SIDES + side % SIDES);
        for triangle in [[a, c, b], [b, c, d]] {
            if triangle.iter().any(|&index| vertices[index as usize].uv[0] > -HIGHEST_WASH_M) {
                indices.extend(triangle);
            }
        }
    }
    Mesh::new(vertices, indices)
}
