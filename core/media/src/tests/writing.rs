use glam::{Affine2, Affine3A, Vec2};
use serde_json::json;
use tulgey_scene::{Color, Finish, FinishData, Map, Mesh, Opacity, Texels, Wrap};

use super::*;

fn written(parts: impl IntoIterator<Item = Part>, places: &[Affine3A]) -> Vec<u8> {
    let mut glb = Glb::default();
    let (mesh, mut parent) = (glb.mesh(parts).unwrap(), None);
    for &parent_from_node in places {
        parent =
            Some(glb.node(Node { name: "", parent, parent_from_node, mesh, extras: json!({}) }));
    }
    glb.finish()
}

#[test]
fn a_finish_is_read_back_as_it_was_written() {
    let texture = Texture::new([2, 1], Texels::Rgba, vec![9, 99, 199, 255, 1, 2, 3, 128]);
    let texture_from_uv = Affine2::from_scale_angle_translation(Vec2::new(-2.0, 3.0), 0.4, Vec2::X);
    let map = Map { texture, wrap: [Wrap::Mirror, Wrap::Clamp], is_blocky: true, texture_from_uv };
    let given = FinishData {
        color_map: Some(map.clone()),
        metal: 0.25,
        emission: Color::linear(0.0, 4.0, 1.0),
        opacity: Opacity::Cutoff(0.3),
        is_two_sided: true,
        ..FinishData::default()
    };
    let part = Part { mesh: Mesh::square(), finish: Finish::new(given.clone()) };
    let model = file("out.glb", written([part], &[Affine3A::IDENTITY])).model();
    let found = finest(&model)[0].finish.data();
    assert_eq!(FinishData { color_map: Some(map.clone()), ..found.clone() }, given);
    let found = found.color_map.as_ref().unwrap();
    assert_eq!(
        (found.wrap, found.is_blocky, &found.texture.data().bytes),
        (map.wrap, true, &map.texture.data().bytes)
    );
    assert!(found.texture_from_uv.abs_diff_eq(texture_from_uv, 1e-5));
}

#[test]
fn colours_and_flat_faces_are_kept_and_equal_meshes_are_stored_once() {
    let part = || {
        let square = Mesh::square();
        let mut vertices = square.data().vertices.clone();
        vertices.iter_mut().for_each(|vertex| vertex.color = [3, 128, 250, 255]);
        vertices[1].normal = [0.0; 3];
        Part {
            mesh: Mesh::new(vertices, square.data().indices.clone()),
            finish: Finish::new(FinishData::default()),
        }
    };
    let shift = Affine3A::from_translation(Vec3::X * 2.0);
    let bytes = written([part()], &[shift; 3]);
    let model = file("out.glb", &bytes).model();
    assert_near(extent(&model), [5.0, 1.0, 0.0], 1e-6);
    let all: Vec<_> = finest(&model).into_iter().flat_map(triangles).collect();
    assert!(all.as_flattened().iter().all(|vertex| vertex.color == [3, 128, 250, 255]));
    assert_eq!((all.len(), all.iter().filter(|it| it[0].normal == [0.0; 3]).count()), (6, 3));

    let buffer = |bytes: &[u8]| bytes.len() - memchr::memmem::find(bytes, b"BIN\0").unwrap();
    assert_eq!(buffer(&written([part(), part()], &[shift])), buffer(&bytes));
}
