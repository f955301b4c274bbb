//! Tests through the public interface, on files that they make themselves.

mod samples;

use glam::Vec3;
use tulgey_scene::Vertex;

use crate::*;

const PLENTY: Allowance = Allowance { memory_bytes: 1 << 30 };

impl Decoded {
    fn model(self) -> Model {
        let Content::Model(model) = self.content else { panic!("{self:?} is no model") };
        model
    }

    fn picture(self) -> Picture {
        let Content::Picture(picture) = self.content else { panic!("{self:?} is no picture") };
        picture
    }

    fn warns_of(&self, words: &str) -> bool {
        self.warnings.iter().any(|warning| warning.contains(words))
    }
}

/// The parts that hold the finest triangles.
fn finest(model: &Model) -> Vec<&Part> {
    model.finest().into_iter().flat_map(Chunk::parts).collect()
}

fn triangles(part: &Part) -> impl Iterator<Item = [Vertex; 3]> {
    let mesh = part.mesh.data();
    mesh.indices.as_chunks::<3>().0.iter().map(|it| it.map(|index| mesh.vertices[index as usize]))
}

/// Towards the side from which it winds anticlockwise, and as long as its area.
fn facing(triangle: [Vertex; 3]) -> Vec3 {
    let [a, b, c] = triangle.map(|vertex| Vec3::from(vertex.position));
    (b - a).cross(c - a) / 2.0
}

fn extent(model: &Model) -> Vec3 {
    model.bounds()[1] - model.bounds()[0]
}

#[track_caller]
fn assert_near(actual: Vec3, expected: [f32; 3], tolerance: f32) {
    assert!(actual.abs_diff_eq(expected.into(), tolerance), "{actual} isn't {expected:?}");
}
