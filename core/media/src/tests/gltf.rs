//! glTF's geometry and materials, and what it can do wrong.

use glam::Vec2;
use optimesh::{indexcodec, vertexcodec};
use serde_json::{Value, json};
use tulgey_scene::{Opacity, Texels, Wrap};

use super::maker::{Glb, TRIANGLE};
use super::*;

fn all_triangles(model: &Model) -> Vec<[Vertex; 3]> {
    finest(model).into_iter().flat_map(triangles).collect()
}

#[test]
fn strips_and_fans_wind_one_way() {
    let [a, b, c, d] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
    for (mode, points) in [(5, [a, b, d, c]), (6, [a, b, c, d])] {
        let mut glb = Glb::new();
        glb.show(&points, &[], None);
        glb.primitive()["mode"] = mode.into();
        let facings: Vec<_> = all_triangles(&glb.model()).into_iter().map(facing).collect();
        assert_eq!(facings, [Vec3::Z / 2.0; 2]);
    }
}

#[test]
fn a_mirrored_node_keeps_its_front_and_its_normals() {
    let mut glb = Glb::triangle();
    glb.primitive()["attributes"]["NORMAL"] = glb.floats(&[[0.0, 0.0, 1.0]; 3]).into();
    glb.add("nodes", json!({"children": [0], "scale": [2, 1, -3], "translation": [0, 0, 5]}));
    let [triangle] = all_triangles(&glb.model())[..] else { panic!() };
    assert_eq!((facing(triangle), triangle[0].normal), (Vec3::NEG_Z, [0.0, 0.0, -1.0]));
    assert_eq!(triangle[0].position, [0.0, 0.0, 5.0]);
}

#[test]
fn quantised_interleaved_and_sparse_accessors_are_read() {
    let mut glb = Glb::triangle();
    let view = glb.view(bytemuck::cast_slice(&[0_i16, 0, 0, 9, 32767, 0, 0, 9, 0, 0, 0, 9]));
    glb.json["bufferViews"][view]["byteStride"] = 8.into();
    let (places, values) = (glb.view(&[2]), glb.view(bytemuck::cast_slice(&[0_i16, -32767, 0])));
    glb.json["accessors"][0] = json!({
        "bufferView": view, "componentType": 5122, "normalized": true, "count": 3, "type": "VEC3",
        "sparse": {"count": 1, "indices": {"bufferView": places, "componentType": 5121},
            "values": {"bufferView": values}},
    });
    assert_eq!(glb.model().bounds(), [Vec3::NEG_Y, Vec3::X]);
}

#[test]
fn only_the_chosen_scene_is_shown_with_every_copy() {
    let mut glb = Glb::triangle();
    let attributes = json!({"TRANSLATION": glb.floats(&[[0.0; 3], [4.0, 0.0, 0.0]])});
    let extensions = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    glb.add("nodes", json!({"mesh": 0, "scale": [2, 2, 2], "extensions": extensions}));
    glb.json["scenes"] = json!([{"nodes": [0]}, {"nodes": [1]}]);
    glb.json["scene"] = 1.into();
    assert_eq!((glb.model().triangles(), extent(&glb.model()).x), (2, 10.0));
}

#[test]
fn meshopt_is_unpacked_unless_it_claims_too_much() {
    let (mut glb, mut packed) = (Glb::new(), [0; 1024]);
    glb.show(&[[0.0; 3]; 3], &[0; 3], None);
    let mut pack = |view: usize, bytes: &[u8], mut extension: Value| {
        (extension["byteOffset"], extension["byteLength"]) =
            (glb.binary.len().into(), bytes.len().into());
        glb.binary.extend(bytes);
        glb.json["bufferViews"][view]["extensions"] = json!({"EXT_meshopt_compression": extension});
    };
    let length = indexcodec::encode_index_buffer(&mut packed, &[0, 1, 2]);
    pack(0, &packed[..length], json!({"mode": "TRIANGLES", "count": 3, "byteStride": 4}));
    // A mantissa of 3 and an exponent of 1.
    let six = TRIANGLE.map(|it| it.map(|it| it as u32 * 0x0100_0003));
    let length = vertexcodec::encode_vertex_buffer(&mut packed, bytemuck::cast_slice(&six), 3, 12);
    let extension =
        json!({"mode": "ATTRIBUTES", "filter": "EXPONENTIAL", "count": 3, "byteStride": 12});
    pack(1, &packed[..length], extension);
    assert_eq!(facing(all_triangles(&glb.model())[0]), Vec3::Z * 18.0);

    glb.json["bufferViews"][1]["extensions"]["EXT_meshopt_compression"]["count"] = u32::MAX.into();
    assert_eq!(glb.refusal(), Error::Bomb.to_string());
}

#[test]
fn a_material_keeps_its_maps_and_factors() {
    let mut glb = Glb::triangle();
    let mut color = glb.texture(&png(4, [255, 0, 0, 128]));
    let transform =
        json!({"offset": [0.5, 0], "rotation": std::f32::consts::FRAC_PI_2, "scale": [2, 3]});
    color["extensions"] = json!({"KHR_texture_transform": transform});
    glb.json["textures"][0]["sampler"] = 0.into();
    glb.add("samplers", json!({"wrapS": 33071, "wrapT": 33648, "magFilter": 9728}));
    let blue = RgbaImage::from_pixel(2, 2, [128, 128, 255, 255].into());
    let mut normal = glb.texture(&encode(blue, ImageFormat::WebP));
    glb.json["textures"][1] = json!({"extensions": {"EXT_texture_webp": {"source": 1}}});
    normal["scale"] = 0.5.into();
    let pbr = json!({"baseColorTexture": color, "baseColorFactor": [1, 0.5, 0, 0.5], "metallicFactor": 0.25});
    let material = json!({
        "pbrMetallicRoughness": pbr, "normalTexture": normal, "emissiveFactor": [0, 1, 0],
        "alphaMode": "MASK", "alphaCutoff": 0.3, "doubleSided": true,
    });
    let model = glb.with_material(material).model();
    let finish = finest(&model)[0].finish.data();
    assert_eq!((finish.opacity, finish.is_two_sided), (Opacity::Cutoff(0.3), true));
    assert_eq!((finish.metal, finish.normal_scale, finish.emission.g), (0.25, 0.5, 1.0));
    assert_eq!(all_triangles(&model)[0][0].color, [255, 188, 0, 128]);
    let (color, normal) = (finish.color_map.as_ref().unwrap(), finish.normal_map.as_ref().unwrap());
    assert_eq!((color.wrap, color.is_blocky), ([Wrap::Clamp, Wrap::Mirror], true));
    let moved = color.texture_from_uv.transform_point2(Vec2::ONE);
    assert!(moved.abs_diff_eq(Vec2::new(3.5, -2.0), 1e-5), "{moved}");
    assert_eq!(normal.texture.data().texels, Texels::Linear);
    assert_eq!(texel(&normal.texture, [0, 0]), [128, 128, 255, 255]);
}

#[test]
fn untextured_materials_merge_and_keep_their_look() {
    let mut glb = Glb::new();
    for (color, metal, roughness) in [([1, 0, 0, 1], 1.0, 0.2), ([0, 0, 1, 1], 0.0, 0.8)] {
        let pbr = json!({"baseColorFactor": color, "metallicFactor": metal, "roughnessFactor": roughness});
        let material = glb.add("materials", json!({"pbrMetallicRoughness": pbr}));
        glb.show(&TRIANGLE, &[], Some(material));
    }
    let model = glb.model();
    let [part] = finest(&model)[..] else { panic!("they take one draw") };
    let lookup = &part.finish.data().metal_roughness_map.as_ref().unwrap().texture;
    let look = |[vertex, ..]: [Vertex; 3]| {
        let [_, roughness, metal, _] = texel(lookup, vertex.uv.map(|it| (it * 16.0) as u32));
        (vertex.color, metal, roughness)
    };
    let looks: Vec<_> = triangles(part).map(look).collect();
    assert_eq!(looks, [([255, 0, 0, 255], 255, 51), ([0, 0, 255, 255], 0, 204)]);
}

#[test]
fn what_is_left_out_is_named() {
    let mut glb = Glb::triangle();
    glb.primitive()["targets"] = json!([{"POSITION": 0}]);
    glb.show(&TRIANGLE, &[], None);
    glb.json["meshes"][1]["primitives"][0]["mode"] = 1.into();
    let (missing, damaged) = (glb.texture(b""), glb.texture(&png(8, [9; 4])[..50]));
    glb.json["images"][0] = json!({"uri": "https://example.invalid/oak.png"});
    let pbr = json!({"baseColorTexture": missing});
    let second = json!({"index": 1, "texCoord": 1});
    let material =
        json!({"pbrMetallicRoughness": pbr, "normalTexture": damaged, "occlusionTexture": second});
    let decoded = glb.with_material(material).decoded();
    for words in ["Morph", "lines", "oak.png", "\"image 1\" is left out", "second set"] {
        assert!(decoded.warns_of(words), "{words}: {:?}", decoded.warnings);
    }
    assert_eq!(decoded.model().triangles(), 1);
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    let cases = [
        ("extensionsRequired", json!(["ACME_fur"]), "ACME_fur"),
        ("asset", json!({"version": "1.0"}), "glTF 2.0"),
        ("nodes", json!([{"mesh": 0, "children": [0]}]), "own ancestor"),
        ("nodes", json!([{"children": [1, 1]}, {"mesh": 0}]), "two parents"),
        ("nodes", json!([{"mesh": 7}]), "no mesh 7"),
        ("nodes", json!([{"mesh": 0, "scale": [1e30, 1e30, 1e30]}]), "no triangles"),
        ("nodes", json!([]), "no triangles"),
        ("buffers", json!([{"uri": "gone.bin"}]), "gone.bin"),
        ("bufferViews", json!([{"byteOffset": u64::MAX, "byteLength": 36}]), "truncated"),
        ("bufferViews", json!([{"byteLength": 35}]), "truncated"),
        (
            "accessors",
            json!([{"componentType": 5126, "type": "VEC3", "count": u32::MAX}]),
            "8 million",
        ),
    ];
    for (key, value, words) in cases {
        let mut glb = Glb::triangle();
        glb.json[key] = value;
        assert!(glb.refusal().contains(words), "{words}: {}", glb.refusal());
    }
    let mut glb = Glb::new();
    glb.show(&TRIANGLE, &[0, 1, 3], None);
    assert!(glb.refusal().contains("vertex that isn't there"));
    let whole = Glb::triangle().bytes();
    for length in 6..whole.len() {
        assert_eq!(refusal("cut.glb", &whole[..length]), Error::Truncated);
    }
}

#[test]
fn copies_count_against_the_limit() {
    let mut glb = Glb::new();
    glb.show(&TRIANGLE, &[0, 1, 2].repeat(10_000), None);
    glb.json["nodes"] = vec![json!({"mesh": 0}); 801].into();
    assert!(glb.refusal().contains("8 million triangles"));
}

#[test]
fn a_very_deep_tree_needs_no_stack() {
    let mut glb = Glb::triangle();
    for child in 0..50_000 {
        glb.add("nodes", json!({"children": [child], "translation": [1, 0, 0]}));
    }
    assert_eq!(glb.model().bounds()[0].x, 50_000.0);
}

#[test]
fn triangles_that_are_not_numbers_are_dropped() {
    let mut glb = Glb::triangle();
    glb.show(&[[f32::NAN; 3], [0.0; 3], [f32::INFINITY; 3]], &[], None);
    assert!(glb.decoded().warns_of("impossible"));
    assert_eq!(extent(&glb.model()), Vec3::new(1.0, 1.0, 0.0));
}
