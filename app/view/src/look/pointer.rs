//! The pointer's ray and the teleport arc.

use glam::{Affine3A, Vec3};
use tulgey_scene::{Color, Instance, Material, Model, Pose, Shadow};

use super::Painter;
use super::sculpt::{Sculpt, shifted, sized, spanning};

const RAY_RADIUS_M: f32 = 0.002;
/// Radii as angles, so that far things don't thin out to nothing.
const RAY_RADIANS: f32 = 0.0011;
const DOT_RADIANS: f32 = 0.006;
const ARC_RADIANS: f32 = 0.003;
/// Keeps a landing marker out of ground that isn't quite level.
const MARKER_LIFT_M: f32 = 0.03;

pub(super) struct Models {
    tube: Model,
    dot: Model,
    ring: Model,
}

impl Models {
    pub(super) fn new() -> Self {
        let [mut tube, mut dot, mut ring] = [(); 3].map(|()| Sculpt::default());
        tube.limb([Vec3::ZERO, Vec3::Y], [1.0; 2], 5, Color::WHITE);
        dot.ball(Affine3A::IDENTITY, 10, Color::WHITE);
        let profile = [(0.4, 0.0), (0.4, 0.025), (0.34, 0.025), (0.0, 0.025)];
        let opacity = |band, _| Color::WHITE.with_alpha(if band == 2 { 0.25 } else { 1.0 });
        ring.lathe_with(Affine3A::IDENTITY, &profile, 28, opacity);
        let [tube, dot, ring] =
            [tube, dot, ring].map(|mesh| Model::new(mesh.finish(), Material::Unlit, Shadow::None));
        Self { tube, dot, ring }
    }
}

impl Painter<'_> {
    /// A ray that ends in a dot if it `hits` something, and otherwise fades away.
    pub(crate) fn ray(&mut self, from: Vec3, to: Vec3, hits: bool, color: Color) {
        const PIECES: u32 = 8;
        let color = color.mix(Color::WHITE, 0.45);
        // The pieces are shortest near the hand, where the width changes fastest to the eye.
        let point = |piece: u32| from.lerp(to, (piece as f32 / PIECES as f32).powi(2));
        for piece in 0..PIECES {
            let fade = if hits { 1.0 } else { 1.0 - piece as f32 / PIECES as f32 };
            self.line([point(piece), point(piece + 1)], RAY_RADIANS, color.with_alpha(0.55 * fade));
        }
        if hits {
            self.dot(to, color);
        }
    }

    /// The end of a ray by itself, for a pointer that starts at the viewer's eye.
    pub(crate) fn dot(&mut self, at: Vec3, color: Color) {
        self.bead(at, 1.0, color);
    }

    /// So many dots wide.
    pub(super) fn bead(&mut self, at: Vec3, dots: f32, color: Color) {
        let radius = self.viewer.distance(at).max(0.5) * DOT_RADIANS * dots;
        let place = sized(at, Vec3::splat(radius));
        self.batches.add(&self.look.pointer.dot, Instance::new(place, color));
    }

    /// An arc through `points`. At the last is a ring if one can land there, or else a cross.
    pub(crate) fn teleport_arc(&mut self, points: &[Vec3], can_land: bool) {
        let Some(&end) = points.last() else { return };
        let color = Color::hex(if can_land { 0x8c_f5ff } else { 0xff_5a4a });
        for pair in points.windows(2) {
            let reach = if can_land { 1.0 } else { 0.55 };
            self.line([pair[0], pair[0].lerp(pair[1], reach)], ARC_RADIANS, color.with_alpha(0.7));
        }
        let centre = end + Vec3::Y * MARKER_LIFT_M;
        if can_land {
            self.batches.add(&self.look.pointer.ring, Instance::new(shifted(centre), color));
            self.dot(centre, color);
        } else {
            let facing = Pose::looking(centre + Vec3::Y * 0.15, centre - self.viewer);
            for x in [-0.15, 0.15] {
                let ends = [1.0, -1.0].map(|end| facing * (Vec3::new(x, 0.15, 0.0) * end));
                self.line(ends, 2.0 * ARC_RADIANS, color);
            }
        }
    }

    pub(super) fn line(&mut self, [from, to]: [Vec3; 2], radians: f32, color: Color) {
        let radius = (self.viewer.distance(from.midpoint(to)) * radians).max(RAY_RADIUS_M);
        self.batches.add(&self.look.pointer.tube, Instance::new(spanning(from, to, radius), color));
    }
}
