//! Public files made by other programs, if `TULGEY_SAMPLES` names a folder of them.

use std::path::PathBuf;

use serde_json::json;

use super::maker::Glb;
use super::*;

fn parcel(path: &str) -> Option<Parcel> {
    let folder = PathBuf::from(std::env::var_os("TULGEY_SAMPLES")?);
    Some(gather(&folder.join(path)).unwrap())
}

fn sample(path: &str) -> Option<Decoded> {
    parcel(path).map(|it| decode(&it, PLENTY).unwrap_or_else(|error| panic!("{path}: {error}")))
}

#[test]
fn every_model_has_its_stated_triangles_and_extent() {
    let models = [
        ("Box.glb", 12, Some([1.0; 3])),
        ("Box/Box.gltf", 12, Some([1.0; 3])),
        ("Box_Draco.glb", 12, Some([1.0; 3])),
        ("BoxMeshopt.glb", 12, Some([1.0; 3])),
        ("Fox/Fox.gltf", 576, Some([25.2, 79.0, 154.7])),
        ("SimpleSparseAccessor/SimpleSparseAccessor.gltf", 12, Some([6.0, 4.0, 0.0])),
        ("UnlitTest/UnlitTest.gltf", 88, None),
        ("VertexColorTest/VertexColorTest.gltf", 36, None),
        ("mirrored/one_face_123_mirror.gltf", 1, None),
        ("test_sphere.stl", 224, Some([2.0; 3])),
        ("obj/mat_test.obj", 1300, None),
    ];
    for (path, count, size) in models {
        let Some(decoded) = sample(&format!("models/{path}")) else { return };
        assert_eq!(decoded.warns_of("black.png"), path.ends_with(".obj"));
        assert_eq!(decoded.warnings.is_empty(), !path.ends_with(".obj"), "{:?}", decoded.warnings);
        let model = decoded.model();
        assert_eq!(model.triangles(), count, "{path}");
        assert_eq!(finest(&model).into_iter().flat_map(triangles).count() as u64, count, "{path}");
        size.inspect(|&size| assert_near(extent(&model), size, 0.06));
        if path.starts_with("Box") {
            for triangle in finest(&model).into_iter().flat_map(triangles) {
                assert_eq!(triangle[0].color, [231, 0, 0, 255], "{path}");
                assert_near(facing(triangle) * 2.0, triangle[0].normal, 0.02);
            }
        }
        let is_unlit = finest(&model).iter().all(|part| part.finish.data().is_unlit);
        assert_eq!(is_unlit, path.starts_with("Unlit"));
    }
}

#[test]
fn the_fox_is_textured_and_moves_within_its_bounds() {
    let Some(fox) = sample("models/Fox/Fox.gltf").map(Decoded::model) else { return };
    assert_eq!(parcel("models/Fox/Fox.gltf").unwrap().name, "Fox.zip");
    let [part] = finest(&fox)[..] else { panic!("one material is one part") };
    assert_eq!(part.finish.data().color_map.as_ref().unwrap().texture.data().size, [1024; 2]);
    let (mesh, mut joints) = (part.mesh.data(), Vec::new());
    fox.joints_at(0.7, &mut joints);
    let mut furthest = 0.0_f32;
    for (vertex, &binding) in mesh.vertices.iter().zip(&mesh.bindings) {
        assert_eq!(binding.weights.map(u32::from).iter().sum::<u32>(), 255);
        let moved = model::blended(&joints, binding).transform_point3(vertex.position.into());
        assert_eq!(moved, moved.clamp(mesh.bounds[0], mesh.bounds[1]));
        furthest = furthest.max(moved.distance(vertex.position.into()));
    }
    assert!((5.0..60.0).contains(&furthest), "{furthest}");
}

#[test]
fn every_picture_has_its_stated_size() {
    for name in ["basi3p08.png", "basn0g16.png", "basn6a08.png", "tbbn3p08.png"] {
        let Some(picture) = sample(&format!("images/{name}")).map(Decoded::picture) else { return };
        assert_eq!(picture.pixels(), [32; 2]);
        assert_eq!(picture.has_alpha(), name > "basn1", "{name}");
    }
    assert_eq!(sample("images/test-lossy.webp").unwrap().picture().pixels(), [256; 2]);
}

fn difference(one: &[u8], other: &[u8]) -> usize {
    assert_eq!(one.len(), other.len());
    one.iter().zip(other).map(|(a, b)| usize::from(a.abs_diff(*b))).sum::<usize>() / one.len()
}

#[test]
fn both_kinds_of_ktx2_show_their_lettering() {
    let Some(etc1s) = sample("images/2d_etc1s.ktx2").map(Decoded::picture) else { return };
    let uastc = sample("images/2d_uastc.ktx2").unwrap().picture();
    let [etc1s, uastc] = [&etc1s, &uastc].map(|it| &it.frame_at(0.0).data().bytes);
    assert!(difference(etc1s, uastc) < 12);
    assert!(uastc.as_chunks::<4>().0.iter().any(|texel| texel[..3] != uastc[..3]));
}

#[test]
fn a_model_can_use_ktx2() {
    let Some(ktx2) = parcel("images/2d_uastc.ktx2") else { return };
    let mut glb = Glb::triangle();
    let pbr = json!({"baseColorTexture": glb.texture(&ktx2.bytes)});
    glb.json["textures"][0] = json!({"extensions": {"KHR_texture_basisu": {"source": 0}}});
    glb.json["extensionsRequired"] = json!(["KHR_texture_basisu"]);
    let model = glb.with_material(json!({"pbrMetallicRoughness": pbr})).model();
    let map = finest(&model)[0].finish.data().color_map.as_ref().unwrap();
    let picture = decode(&ktx2, PLENTY).unwrap().picture();
    assert_eq!(map.texture.data().bytes, picture.frame_at(0.0).data().bytes);
}

#[test]
fn draco_may_not_hold_more_than_the_json_states() {
    let Some(draco) = parcel("models/Box_Draco.glb") else { return };
    let mut bytes = draco.bytes.to_vec();
    let count = memchr::memmem::find(&bytes, b" 36,").unwrap();
    bytes[count..][..4].copy_from_slice(b"  3,");
    assert_eq!(refusal("a.glb", bytes), Error::Bomb);
}

#[test]
fn turned_photographs_come_out_upright() {
    let Some(upright) = sample("images/Landscape_1.jpg") else { return };
    let thumbnail = thumbnail_texture(&upright.content.thumbnail().unwrap()).unwrap();
    assert_eq!(thumbnail.data().size, [128, 85]);
    let upright = upright.picture();
    for name in ["images/Landscape_3.jpg", "images/Landscape_6.jpg"] {
        let turned = sample(name).unwrap().picture();
        assert_eq!(turned.pixels(), [1800, 1200]);
        let [one, other] = [&upright, &turned].map(|it| &it.frame_at(0.0).data().bytes);
        assert!(difference(one, other) < 5);
    }
}
