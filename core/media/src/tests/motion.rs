//! Animation.

use glam::{Affine3A, Mat4};
use serde_json::json;

use super::maker::{Glb, TRIANGLE};
use super::*;

fn animate<const N: usize>(
    glb: &mut Glb,
    node: usize,
    path: &str,
    easing: &str,
    values: &[[f32; N]],
) where
    [f32; N]: bytemuck::Pod,
{
    let (input, output) = (glb.floats::<1>(&[[0.0], [2.0]]), glb.floats(values));
    glb.json["animations"] = json!([{
        "channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
        "samplers": [{"input": input, "output": output, "interpolation": easing}],
    }]);
}

/// Where each vertex is, as a renderer would work it out.
fn posed(model: &Model, time_s: f64) -> Vec<Vec3> {
    let mut joints = vec![Affine3A::ZERO];
    model.joints_at(time_s, &mut joints);
    assert_eq!(joints[0], Affine3A::ZERO, "what was there is kept");
    let mesh = finest(model)[0].mesh.data();
    let pose = |(vertex, &binding): (&Vertex, _)| {
        let moved = model::blended(&joints[1..], binding).transform_point3(vertex.position.into());
        assert_eq!(moved, moved.clamp(mesh.bounds[0], mesh.bounds[1]));
        moved
    };
    mesh.vertices.iter().zip(&mesh.bindings).map(pose).collect()
}

#[test]
fn each_easing_gives_its_curve_and_loops() {
    let (zero, four) = ([0.0; 3], [4.0, 0.0, 0.0]);
    let cases = [
        ("LINEAR", vec![zero, four], 1.0),
        ("STEP", vec![zero, four], 0.0),
        // 4 × 0.15625 for the values, and 2 s × 4 × 0.140625 for the first slope.
        ("CUBICSPLINE", vec![zero, zero, four, zero, four, zero], 1.75),
    ];
    for (easing, values, x) in cases {
        let mut glb = Glb::triangle();
        animate(&mut glb, 0, "translation", easing, &values);
        let model = glb.model();
        assert_eq!(model.duration_s(), Some(2.0));
        for time_s in [0.5, 1e9 + 0.5, -1.5] {
            assert_near(posed(&model, time_s)[0], [x, 0.0, 0.0], 1e-5);
        }
    }
}

#[test]
fn a_turning_parent_carries_its_child_and_nothing_else() {
    let mut glb = Glb::triangle();
    glb.show(&TRIANGLE, &[], None);
    glb.json["nodes"][1]["translation"] = json!([3, 0, 0]);
    let parent = glb.add("nodes", json!({"children": [1], "translation": [0, 0, 7]}));
    // The second is a quarter turn about z, written the long way round.
    animate(
        &mut glb,
        parent,
        "rotation",
        "LINEAR",
        &[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, -0.7, -0.7]],
    );
    let posed = posed(&glb.model(), 1.0);
    assert_near(posed[1], [1.0, 0.0, 0.0], 1e-5);
    assert_near(posed[3], [4.5_f32.sqrt(), 4.5_f32.sqrt(), 7.0], 1e-3);
}

#[test]
fn something_can_grow_from_nothing() {
    let mut glb = Glb::triangle();
    glb.json["nodes"][0]["scale"] = json!([0, 0, 0]);
    animate(&mut glb, 0, "scale", "LINEAR", &[[0.0; 3], [4.0; 3]]);
    assert_near(posed(&glb.model(), 1.0)[1], [2.0, 0.0, 0.0], 1e-5);
}

/// Its second corner is shared between two joints, and its third names one that isn't there.
fn skinned() -> Glb {
    let mut glb = Glb::triangle();
    glb.json["nodes"][0] = json!({"mesh": 0, "skin": 0, "translation": [99, 0, 0]});
    glb.add("nodes", json!({"children": [2], "scale": [10, 10, 10]}));
    glb.add("nodes", json!({"translation": [1, 0, 2]}));
    let binds = [Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_X)];
    let binds = glb.floats(&binds.map(|it| it.to_cols_array()));
    glb.add("skins", json!({"joints": [1, 2], "inverseBindMatrices": binds}));
    let joints = glb.array(&[[0_u8; 4], [0, 1, 0, 0], [200, 0, 0, 0]], 5121, "VEC4");
    let weights = glb.floats(&[[0.0; 4], [2.0, 3.0, f32::NAN, 0.0], [1.0, 0.0, 0.0, 0.0]]);
    glb.primitive()["attributes"] =
        json!({"POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights});
    glb
}

#[test]
fn a_skin_follows_its_joints_and_not_its_node() {
    let mut glb = skinned();
    animate(&mut glb, 2, "translation", "LINEAR", &[[1.0, 0.0, 0.0], [1.0, 0.0, 2.0]]);
    let model = glb.model();
    assert_near(extent(&model), [10.0, 10.0, 12.0], 1e-3);
    assert_near(posed(&model, 1.0)[1], [10.0, 0.0, 6.0], 1e-3);
    assert_near(posed(&model, 1.0)[2], [0.0, 10.0, 0.0], 1e-3);
    let [least, most] = model.at_rest().next().unwrap().mesh.data().bounds;
    assert_near(most - least, [10.0, 10.0, 12.0], 1e-3);
}

#[test]
fn a_skin_that_never_moves_is_posed_once() {
    let (model, mut joints) = (skinned().model(), Vec::new());
    model.joints_at(1.0, &mut joints);
    assert_eq!((model.duration_s(), joints.len()), (None, 0));
    assert!(finest(&model)[0].mesh.data().bindings.is_empty());
    assert_near(extent(&model), [10.0, 10.0, 12.0], 1e-3);
}

#[test]
fn too_many_moving_parts_stand_still() {
    let mut glb = Glb::triangle();
    animate(&mut glb, 0, "translation", "LINEAR", &[[0.0; 3], [1.0; 3]]);
    glb.json["nodes"] = vec![json!({"mesh": 0}); MAX_JOINTS].into();
    let channel = |node| json!({"target": {"node": node, "path": "translation"}});
    glb.json["animations"][0]["channels"] = (0..MAX_JOINTS).map(channel).collect();
    assert!(glb.decoded().warns_of("moving parts"));
    assert_eq!(glb.model().duration_s(), None);
}
