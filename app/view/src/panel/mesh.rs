//! egui's triangles as one mesh. A surface in the world has no scissor, so they are cut to fit.

use egui::epaint::{self, Primitive};
use egui::{ClippedPrimitive, Pos2, Rect};
use glam::Vec2;
use tulgey_scene::{Mesh, Vertex};

pub(super) fn join(primitives: &[ClippedPrimitive], atlas_size: Vec2) -> Mesh {
    let convert = |vertex: &epaint::Vertex| convert(vertex, atlas_size);
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for ClippedPrimitive { clip_rect, primitive } in primitives {
        let Primitive::Mesh(mesh) = primitive else { continue };
        let first = vertices.len() as u32;
        vertices.extend(mesh.vertices.iter().map(convert));
        for triangle in mesh.triangles() {
            let corners = triangle.map(|index| mesh.vertices[index as usize]);
            if corners.iter().all(|corner| clip_rect.contains(corner.pos)) {
                indices.extend(triangle.map(|index| first + index));
                continue;
            }
            let hub = vertices.len() as u32;
            vertices.extend(cut(corners.to_vec(), *clip_rect).iter().map(convert));
            indices.extend((hub + 2..vertices.len() as u32).flat_map(|at| [hub, at - 1, at]));
        }
    }
    Mesh::new(vertices, indices)
}

fn convert(vertex: &epaint::Vertex, atlas_size: Vec2) -> Vertex {
    Vertex {
        position: [vertex.pos.x, -vertex.pos.y, 0.0],
        // Plain colour comes from the atlas's corner, where our textures wrap round.
        uv: if vertex.uv == epaint::WHITE_UV {
            (0.5 / atlas_size).into()
        } else {
            vertex.uv.into()
        },
        color: vertex.color.to_srgba_unmultiplied(),
        ..Vertex::default()
    }
}

/// The part of a convex polygon that is inside `rect`.
fn cut(polygon: Vec<epaint::Vertex>, rect: Rect) -> Vec<epaint::Vertex> {
    let depths: [&dyn Fn(Pos2) -> f32; 4] =
        [&|at| at.x - rect.min.x, &|at| rect.max.x - at.x, &|at| at.y - rect.min.y, &|at| {
            rect.max.y - at.y
        }];
    depths.into_iter().fold(polygon, |polygon, depth| {
        let mut inside = Vec::new();
        for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let (start, end) = (depth(from.pos), depth(to.pos));
            inside.extend((start >= 0.0).then_some(*from));
            if (start >= 0.0) != (end >= 0.0) {
                let share = start / (start - end);
                let (pos, uv) = (from.pos.lerp(to.pos, share), from.uv.lerp(to.uv, share));
                inside.push(epaint::Vertex {
                    pos,
                    uv,
                    color: from.color.lerp_to_gamma(to.color, share),
                });
            }
        }
        inside
    })
}

#[cfg(test)]
mod tests {
    use egui::{Color32, pos2};

    use super::*;

    #[test]
    fn a_letter_that_crosses_the_edge_is_cut_with_its_texture() {
        let (mut mesh, rect) =
            (epaint::Mesh::default(), |x| Rect::from_min_max(Pos2::ZERO, pos2(x, x)));
        mesh.add_rect_with_uv(rect(8.0), rect(1.0), Color32::WHITE);
        let joined = join(
            &[ClippedPrimitive { clip_rect: rect(2.0), primitive: Primitive::Mesh(mesh) }],
            Vec2::INFINITY,
        );
        let data = joined.data();
        let drawn: Vec<_> =
            data.indices.iter().map(|index| data.vertices[*index as usize]).collect();
        assert!(drawn.iter().all(|it| it.position[0] <= 2.0 && it.uv[0] == it.position[0] / 8.0));
        assert!(drawn.iter().any(|it| it.position == [2.0, -2.0, 0.0]));
    }
}
