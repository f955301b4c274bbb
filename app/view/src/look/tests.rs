use glam::Vec3;
use tulgey_scene::{Batch, Batches, Material, Pose, Space};
use tulgey_world::landscape::{CLEAR_RADIUS, Landscape};

use super::*;

fn of(batches: &Batches, material: Material) -> impl Iterator<Item = &Batch> {
    batches.iter().filter(move |batch| batch.model.material == material)
}

/// The part of the atlas that each letter of a label comes from.
fn letters(look: &Look, text: &str) -> Vec<[f32; 4]> {
    let mut space = Space::default();
    look.painter(&mut space, Vec3::Z).label(text, Vec3::ZERO);
    of(&space.batches, Material::Unlit).flat_map(|b| &b.instances).map(|i| i.region).collect()
}

#[test]
fn the_whole_island_fits_its_budget_and_leaves_the_lawn_bare() {
    for seed in 0..4 {
        let mut space = Space::default();
        Scenery::island(&Landscape::new(seed)).draw(&mut space, 0.0, Vec3::Y);
        let triangles = |b: &Batch| b.model.mesh.data().indices.len() / 3 * b.instances.len();
        assert!(space.batches.iter().count() <= 15);
        assert!(space.batches.iter().map(triangles).sum::<usize>() < 75_000);
        for batch in space.batches.iter() {
            let place = batch.instances[0].space_from_model;
            for vertex in &batch.model.mesh.data().vertices {
                let at = place.transform_point3(vertex.position.into());
                assert!(at.is_finite() && Vec3::from(vertex.normal).is_normalized());
                assert!(at.y == 0.0 || at.length() > CLEAR_RADIUS - 0.5, "seed {seed}: {at}");
            }
        }
    }
}

#[test]
fn objects_fill_their_size_face_outwards_and_share_a_batch_for_each_shape() {
    let (look, mut space) = (Look::new(Lettering::default()), Space::default());
    let mut painter = look.painter(&mut space, Vec3::Z);
    for (shape, index) in
        [Shape::Box, Shape::Sphere, Shape::Cylinder].repeat(50).into_iter().zip(1..)
    {
        let size = Vec3::new(1.0, 0.1, f32::from(index));
        let color = [index; 3];
        painter.object(&Object { shape, pose: Pose::IDENTITY, size, color, highlight: None });
    }
    assert_eq!(space.batches.iter().count(), 3);
    for mesh in space.batches.iter().map(|batch| batch.model.mesh.data()) {
        assert!(mesh.bounds[0].abs_diff_eq(Vec3::splat(-0.5), 0.02), "{:?}", mesh.bounds);
        assert!(mesh.bounds[1].abs_diff_eq(Vec3::splat(0.5), 0.02), "{:?}", mesh.bounds);
        assert!(mesh.vertices.iter().all(|v| Vec3::from(v.normal).dot(v.position.into()) > 0.0));
    }
}

#[test]
fn three_alphabets_have_letters_and_anything_else_waits_for_a_typeface() {
    let look = Look::new(Lettering::default());
    let unknown = letters(&look, "漢字");
    assert_eq!(unknown, [unknown[0]; 2]);
    for name in ["Åsa-Łucja…", "Σοφία", "Дмитрий"] {
        let found = letters(&look, name);
        assert_eq!(found.len(), name.chars().count());
        assert!(!found.contains(&unknown[0]), "{name}");
    }
}

#[test]
fn a_very_long_label_is_cut_short_and_a_blank_one_is_left_out() {
    let look = Look::new(Lettering::default());
    let long = letters(&look, &"w".repeat(10_000));
    assert!(long.len() < 40);
    assert_eq!(long.last(), letters(&look, "…").first());
    assert!(letters(&look, " \n").is_empty());
}

#[test]
fn the_overlay_stays_inside_a_small_window() {
    let (look, mut batches) = (Look::new(Lettering::default()), Batches::default());
    let mut overlay = look.overlay(&mut batches, [320, 200], 1.0);
    overlay.key_help(&[("W A S D", "Walk about the island"); 9]);
    overlay
        .notice("Nobody answers at 192.0.2.7:4747. Is the host running, and on this network?", 0.0);
    for panel in of(&batches, Material::Panel).flat_map(|batch| &batch.instances) {
        for corner in [-0.5, 0.5].map(|c| panel.space_from_model.transform_point3(Vec3::splat(c))) {
            assert!((0.0..320.0).contains(&corner.x) && (0.0..200.0).contains(&corner.y));
        }
    }
}
