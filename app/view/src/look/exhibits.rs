//! What goes with an imported model: its table, the box that stands in for it, and its marks.

use glam::{Affine3A, Vec2, Vec3};
use tulgey_scene::{Color, Finish, FinishData, Instance, Material, Mesh, Model, Pose, Shadow};

use super::palette::{AMBER, CREAM, DARK_WOOD, STONE, TEAL, WOOD};
use super::{Highlight, Object, Painter, Shape};

const EDGE_RADIANS: f32 = 0.0014;

pub(super) struct Models {
    /// An unlit square that hides what is behind it.
    pub(super) card: Model,
}

impl Models {
    pub(super) fn new() -> Self {
        let finish = Finish::new(FinishData { is_unlit: true, ..FinishData::default() });
        Self { card: Model::new(Mesh::square(), Material::Finished(finish), Shadow::None) }
    }
}

/// Each edge of a box, from each of its ends.
fn edges(pose: Pose, size: Vec3) -> impl Iterator<Item = [Vec3; 2]> {
    (0..24).map(move |index| {
        let corner = Vec3::from([1, 2, 4].map(|bit| if index & bit == 0 { -0.5 } else { 0.5 }));
        [corner, corner * (1.0 - 2.0 * Vec3::AXES[index / 8])].map(|end| pose * (end * size))
    })
}

impl Painter<'_> {
    pub(crate) fn model(&mut self, model: &Model, instance: Instance) {
        self.batches.add(model, instance);
    }

    pub(crate) fn joints(&mut self) -> &mut Vec<Affine3A> {
        self.joints
    }

    pub(crate) fn square(&self) -> Mesh {
        self.look.exhibits.card.mesh.clone()
    }

    fn plain(
        &mut self,
        shape: Shape,
        pose: Pose,
        size: Vec3,
        hex: u32,
        highlight: Option<Highlight>,
    ) {
        let [_, color @ ..] = hex.to_be_bytes();
        self.object(&Object { shape, pose, size, color, highlight });
    }

    /// For an exhibit that looks too small to be worth showing.
    pub(crate) fn blank(&mut self, pose: Pose, size: Vec3, highlight: Option<Highlight>) {
        self.plain(Shape::Box, pose, size, STONE, highlight);
    }

    /// A round one, with the middle of its top at `top`.
    pub(crate) fn table(&mut self, top: Vec3, width: f32, height: f32) {
        let width = width.max(0.4) + 0.06;
        for (below, across, thickness, color) in [
            (0.002, width, 0.03, WOOD),
            (0.03, 0.08, height - 0.04, DARK_WOOD),
            (height - 0.03, 0.4, 0.03, DARK_WOOD),
        ] {
            let pose = Pose::at(top - Vec3::Y * (below + thickness / 2.0));
            self.plain(Shape::Cylinder, pose, Vec3::new(across, thickness, across), color, None);
        }
    }

    /// An open box that fills from the bottom.
    pub(crate) fn stand_in(&mut self, pose: Pose, size: Vec3, share: f32) {
        for [from, to] in edges(pose, size) {
            self.line([from, from.midpoint(to)], EDGE_RADIANS, Color::hex(CREAM));
        }
        let level = pose * Pose::at(Vec3::Y * size.y * (share - 0.5));
        for ends in edges(level, size.with_y(0.0)).filter(|[from, to]| from != to) {
            self.line(ends, 2.0 * EDGE_RADIANS, Color::hex(TEAL));
        }
    }

    /// The corners of a model's box.
    pub(crate) fn corners(&mut self, pose: Pose, size: Vec3, highlight: Highlight) {
        let length = size.max_element() * 0.08;
        for [from, to] in edges(pose, size).filter(|[from, to]| from != to) {
            self.line([from, from.move_towards(to, length)], EDGE_RADIANS, highlight.color());
        }
    }

    /// The edge of a section plane: a box with one side of zero.
    pub(crate) fn section(&mut self, pose: Pose, size: Vec3) {
        for ends in edges(pose, size).filter(|[from, to]| from != to) {
            self.line(ends, EDGE_RADIANS, Color::hex(AMBER));
        }
    }

    /// A few lines that face the viewer, with their lower edge at `at`.
    pub(crate) fn caption(&mut self, words: &str, at: Vec3) {
        self.tag_sheet(at).paragraph(words, 18.0, Vec2::new(0.0, -0.6));
    }
}
