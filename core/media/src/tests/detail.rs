//! Levels of detail, budgets, allowances and rays.

use std::collections::HashMap;
use std::sync::LazyLock;

use glam::vec3;
use serde_json::{Value, json};

use super::maker::{Glb, TRIANGLE};
use super::*;

static BUILDING: LazyLock<(Model, Value)> = LazyLock::new(|| {
    let mut bytes = Vec::new();
    let places = building::write(&mut bytes, 10.0).unwrap();
    (file("building.glb", bytes).model(), places)
});

/// One connected, hilly sheet of 80,000 triangles, 200 units a side.
static HILLS: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let point = |at: u32| {
        let (x, z) = ((at % 201) as f32, (at / 201) as f32);
        [x, 3.0 * (x / 5.0).sin() * (z / 7.0).cos(), z]
    };
    let corners = (0..200 * 201).filter(|at| at % 201 < 200);
    let indices: Vec<_> =
        corners.flat_map(|at| [0, 201, 1, 1, 201, 202].map(|it| at + it)).collect();
    let mut glb = Glb::new();
    glb.show(&Vec::from_iter((0..201 * 201).map(point)), &indices, None);
    glb.bytes()
});

fn budget(draws: usize, triangles: usize) -> Budget {
    Budget { draws, triangles }
}

fn drawn(model: &Model, eye: Vec3, budget: Budget) -> Vec<&Part> {
    let chunks = choose(&[Sighting { model, eye }], budget, |_| true);
    let parts: Vec<_> = chunks.iter().flat_map(|(_, chunk)| chunk.parts()).collect();
    assert!(parts.len() <= budget.draws && count(&parts) <= budget.triangles);
    parts
}

fn count(parts: &[&Part]) -> usize {
    parts.iter().map(|part| part.mesh.data().indices.len() / 3).sum()
}

fn place(name: &str) -> Vec3 {
    serde_json::from_value(BUILDING.1[name].clone()).unwrap()
}

#[test]
fn rays_find_the_floors_and_treads_of_the_building() {
    let model = &BUILDING.0;
    assert_eq!(model.triangles(), BUILDING.1["triangles"]);
    for name in ["ground", "tread", "landing", "room"] {
        let hit = model.cast(place(name) + Vec3::Y * 1.5, Vec3::NEG_Y * 9.0, 2.0).unwrap();
        assert!((hit.distance - 1.5).abs() < 1e-4 && hit.normal == Vec3::Y, "{name}: {hit:?}");
        assert_eq!(model.cast(place(name) + Vec3::Y * 1.5, Vec3::NEG_Y, 1.4), None);
    }
    let eye = place("ground") + Vec3::Y;
    assert_eq!(model.cast(eye, place("facing"), 99.0).unwrap().normal, Vec3::NEG_X);
    assert_eq!(model.cast(eye, -place("facing"), f32::INFINITY), None, "that is the doorway");
    assert_eq!(model.cast(Vec3::NAN, Vec3::Y, 9.0).or(model.cast(eye, Vec3::ZERO, 9.0)), None);
}

#[test]
fn no_ray_slips_between_triangles_from_either_side() {
    let model = file("hills.glb", &*HILLS).model();
    for (at, side) in (1..400).zip([-1.0, 1.0].into_iter().cycle()) {
        let origin = vec3(at as f32 / 2.0, 9.0 * side, (at * 7 % 200) as f32);
        let hit = model.cast(origin, Vec3::NEG_Y * side, 99.0).unwrap();
        let height = 3.0 * (origin.x / 5.0).sin() * (origin.z / 7.0).cos();
        assert!(
            (origin.y - side * hit.distance - height).abs() < 0.02 && hit.normal.y * side > 0.0
        );
    }
}

#[test]
fn the_building_keeps_its_walls_on_a_quarter_of_its_triangles() {
    let model = &BUILDING.0;
    let allowed = budget(30, model.triangles() as usize / 4);
    // Only walls, floors and treads have faces this large.
    let area = |parts: &[&Part]| {
        let areas = parts.iter().flat_map(|part| triangles(part)).map(|it| facing(it).length());
        areas.filter(|&area| area > 0.6).sum::<f32>()
    };
    for eye in [place("room") + Vec3::Y, vec3(40.0, 20.0, 40.0)] {
        let parts = drawn(model, eye, allowed);
        assert!(count(&parts) > allowed.triangles / 2);
        let share = area(&parts) / area(&finest(model));
        assert!((0.95..1.05).contains(&share), "{share}");
        for mesh in parts.iter().map(|part| part.mesh.data()) {
            assert!(size_of_val(&mesh.vertices[..]) + size_of_val(&mesh.indices[..]) < 2_000_000);
        }
    }
}

#[test]
fn detail_goes_to_what_is_near_and_stops_when_it_would_not_show() {
    let (model, room) = (&BUILDING.0, place("room"));
    let in_the_room = |parts: Vec<&Part>| {
        let all = parts.into_iter().flat_map(triangles);
        all.filter(|it| room.distance(it[0].position.into()) < 2.5).count()
    };
    let whole = in_the_room(finest(model));
    assert!(in_the_room(drawn(model, room + Vec3::Y, budget(60, 150_000))) > whole * 9 / 10);
    assert!(in_the_room(drawn(model, vec3(24.0, 16.0, -8.0), budget(60, 100_000))) < whole / 2);
    assert!(count(&drawn(model, Vec3::splat(1e5), budget(usize::MAX, usize::MAX))) <= 4000);
}

#[test]
fn neighbours_at_different_levels_leave_no_crack() {
    let model = file("hills.glb", &*HILLS).model();
    let parts = drawn(&model, Vec3::ZERO, budget(99, 55_000));
    let is_finest = |part: &&Part| finest(&model).iter().any(|it| it.mesh == part.mesh);
    assert!(parts.iter().any(is_finest) && !parts.iter().all(is_finest));
    let mut open_edges = HashMap::<_, i32>::new();
    for triangle in parts.into_iter().flat_map(triangles) {
        let [a, b, c] = triangle.map(|it| [it.position[0] as u8, it.position[2] as u8]);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *open_edges.entry([from.min(to), from.max(to)]).or_default() +=
                if from < to { 1 } else { -1 };
        }
    }
    open_edges.retain(|_, balance| *balance != 0);
    let is_on_the_rim = |end: &[u8; 2]| end.contains(&0) || end.contains(&200);
    assert!(!open_edges.is_empty() && open_edges.keys().flatten().all(is_on_the_rim));
}

#[test]
fn a_chunk_gives_way_only_when_all_its_children_are_ready() {
    let sighting = [Sighting { model: &BUILDING.0, eye: place("room") }];
    let (mut ready, mut counts) = (Vec::<&Chunk>::new(), Vec::new());
    for _ in 0..60 {
        // One upload a frame.
        let mut uploads = 0..1;
        let chosen = choose(&sighting, budget(30, 90_000), |chunk| {
            ready.iter().any(|&it| std::ptr::eq(it, chunk))
                || uploads.next().inspect(|_| ready.push(chunk)).is_some()
        });
        assert!(chosen.iter().all(|(_, chunk)| ready.iter().any(|it| std::ptr::eq(*it, *chunk))));
        counts.push(count(&Vec::from_iter(chosen.iter().flat_map(|(_, chunk)| chunk.parts()))));
    }
    assert!(counts[0] > 0 && counts.is_sorted());
    assert_eq!(counts[59], count(&drawn(&BUILDING.0, place("room"), budget(30, 90_000))));
    assert!(choose(&sighting, budget(30, 90_000), |_| false).is_empty());
}

#[test]
fn the_smallest_looking_models_are_left_out_first() {
    let model = &Glb::triangle().model();
    let sightings = [30.0, 2.0, 90.0, 5.0].map(|z| Sighting { model, eye: Vec3::Z * z });
    let chosen = choose(&sightings, budget(2, 99), |_| true);
    assert_eq!(Vec::from_iter(chosen.iter().map(|it| it.0)), [1, 3]);
}

#[test]
fn a_thousand_textured_materials_stay_in_budget() {
    let mut glb = Glb::new();
    let image = png(2, [0, 200, 0, 255]);
    for at in 0..1000 {
        let pbr = json!({"baseColorTexture": glb.texture(&image)});
        let material = glb.add("materials", json!({"pbrMetallicRoughness": pbr}));
        let corner = |[x, y, _]: [f32; 3]| [x + (at % 32 * 2) as f32, y, (at / 32 * 2) as f32];
        glb.show(&TRIANGLE.map(corner), &[], Some(material));
    }
    let model = glb.model();
    for draws in [3, 100] {
        let parts = drawn(&model, Vec3::ZERO, budget(draws, 9999));
        assert_eq!(count(&parts), 1000);
        for part in parts {
            let is_textured = part.finish.data().color_map.is_some();
            for [vertex, ..] in triangles(part) {
                assert_eq!(vertex.color, if is_textured { [255; 4] } else { [0, 200, 0, 255] });
                assert!(is_textured || draws == 3 || Vec3::from(vertex.position).length() > 3.0);
            }
        }
    }
}

#[test]
fn thirty_textures_spread_all_over_take_few_more_draws_than_that() {
    let (mut glb, image) = (Glb::new(), png(2, [255; 4]));
    for layer in 0..30 {
        let pbr = json!({"baseColorTexture": glb.texture(&image)});
        let material = glb.add("materials", json!({"pbrMetallicRoughness": pbr}));
        let tile = |at: u32| vec3((at % 40) as f32, (at / 40) as f32, layer as f32 / 30.0) * 2.0;
        let corners =
            (0..1600).flat_map(|at| TRIANGLE.map(|it| (Vec3::from(it) + tile(at)).into()));
        glb.show(&Vec::from_iter(corners), &[], Some(material));
    }
    let model = glb.model();
    let parts = drawn(&model, Vec3::ZERO, budget(40, 500_000));
    assert_eq!(count(&parts), 48_000);
    assert!(parts.iter().all(|part| part.finish.data().color_map.is_some()));
}

#[test]
fn a_heap_of_triangles_in_one_place_is_still_drawn() {
    let mut glb = Glb::new();
    glb.show(&TRIANGLE, &[0, 1, 2].repeat(60_000), None);
    let model = glb.model();
    assert!(count(&drawn(&model, Vec3::Z, budget(1, 100))) > 0);
    assert_eq!(model.cast(vec3(0.2, 0.2, 1.0), Vec3::NEG_Z, 9.0).unwrap().distance, 1.0);
}

#[test]
fn a_small_allowance_costs_the_finest_levels() {
    let whole = file("hills.glb", &*HILLS).content.memory_bytes();
    let within = |memory_bytes| try_file("hills.glb", &*HILLS, Allowance { memory_bytes });
    let decoded = within(whole / 2).unwrap();
    assert!(decoded.warns_of("finest detail"));
    assert!((whole / 5..=whole / 2).contains(&decoded.content.memory_bytes()));
    let model = decoded.model();
    assert_eq!(model.triangles(), 80_000);
    assert!(
        (model.cast(vec3(15.7, 9.0, 50.0), Vec3::NEG_Y, 99.0).unwrap().distance - 9.0).abs() < 0.3
    );
    assert_eq!(within(1000).err(), Some(Error::NoRoom));
}

#[test]
fn textures_are_scaled_down_to_fit() {
    let mut glb = Glb::triangle();
    let wide = RgbaImage::from_pixel(3000, 300, [1, 2, 3, 255].into());
    let pbr = json!({"baseColorTexture": glb.texture(&encode(wide, ImageFormat::Png))});
    let bytes = glb.with_material(json!({"pbrMetallicRoughness": pbr})).bytes();
    for (memory_bytes, size) in [(1 << 30, [2048, 204]), (200_000, [512, 51])] {
        let model = try_file("wide.glb", &bytes, Allowance { memory_bytes }).unwrap().model();
        assert_eq!(
            finest(&model)[0].finish.data().color_map.as_ref().unwrap().texture.data().size,
            size
        );
    }
}
