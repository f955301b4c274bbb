use std::collections::BTreeSet;
use std::f32::consts::TAU;

use glam::Vec2;

use super::numbers::facing;
use super::*;

fn islands() -> impl Iterator<Item = (u64, Landscape)> {
    let mut dice = Dice::new(1);
    let seeds = (0..60).map(move |_| dice.bits()).chain([0, 1, 2, u64::MAX]);
    seeds.map(|seed| (seed, Landscape::new(seed)))
}

fn directions() -> impl Iterator<Item = Vec2> {
    (0..90).map(|step| facing(step as f32 * TAU / 90.0))
}

fn level(point: Vec3) -> Vec2 {
    Vec2::new(point.x, point.z)
}

/// Every number that a landscape gives out.
fn numbers(landscape: &Landscape) -> Vec<f32> {
    let mut all = landscape.heights().to_vec();
    let mut add = |position: Vec3, rotation: Quat, size: Vec3| {
        all.extend(position.to_array().iter().chain(&rotation.to_array()).chain(&size.to_array()));
    };
    for solid in landscape.solids() {
        add(solid.position, solid.rotation, solid.size);
    }
    for decor in landscape.decor() {
        add(decor.position, turn(decor.heading), Vec3::splat(decor.scale));
    }
    for piece in landscape.furniture().iter().flat_map(|piece| piece.parts.iter().chain([piece])) {
        add(piece.position, piece.rotation, piece.size);
    }
    all
}

#[test]
fn a_seed_gives_the_same_bits_on_every_platform() {
    let fold = |hash: u64, number: &f32| Dice::new(hash ^ u64::from(number.to_bits())).bits();
    let fingerprint = |seed| numbers(&Landscape::new(seed)).iter().fold(0, fold);
    // A change here changes every world, and so raises the simulation version.
    assert_eq!(fingerprint(7), 7_208_403_205_535_054_012);
    assert_ne!(fingerprint(8), fingerprint(7));
}

#[test]
fn no_number_is_negative_zero_or_nan() {
    for (seed, landscape) in islands() {
        let is_plain = |number: &f32| number.is_finite() && number.to_bits() != (-0.0f32).to_bits();
        assert!(numbers(&landscape).iter().all(is_plain), "seed {seed}");
    }
}

#[test]
fn the_lawn_is_level_and_its_middle_is_clear() {
    for (seed, landscape) in islands() {
        for (direction, step) in directions().flat_map(|d| (0..=13).map(move |step| (d, step))) {
            let at = direction * LAWN_RADIUS * step as f32 / 13.0;
            assert_eq!(landscape.height_at(at.x, at.y).to_bits(), 0, "seed {seed} at {at}");
        }
        let solids = landscape.solids().iter().map(|solid| solid.clearance(Vec2::ZERO));
        let decor = landscape.decor().iter().map(|decor| level(decor.position).length() - 0.6);
        let furniture = landscape.furniture();
        let pieces = furniture.iter().map(|p| level(p.position).length() - p.size.x / 2.0);
        assert!(solids.chain(decor).chain(pieces).all(|gap| gap > CLEAR_RADIUS - 0.1), "{seed}");
    }
}

#[test]
fn every_seed_gives_a_wooded_island_with_sea_all_round() {
    for (seed, landscape) in islands() {
        for direction in directions() {
            let shore = level(landscape.shore_toward(direction.x, direction.y)).length();
            assert!((20.0..46.0).contains(&shore), "seed {seed} has a shore at {shore} m");
            let edge = direction * GRID_SIZE / 2.0;
            assert!(landscape.height_at(edge.x, edge.y) < SEA_BED + 0.3, "seed {seed}");
        }
        assert!(landscape.heights().iter().any(|&height| height > 4.0), "seed {seed} is flat");
        for (kind, least) in
            [(DecorKind::Palm, 12), (DecorKind::Pine, 12), (DecorKind::Broadleaf, 12)]
        {
            let trees: Vec<_> = landscape.decor().iter().filter(|d| d.kind == kind).collect();
            assert!(trees.len() >= least, "seed {seed} has {} of {kind:?}", trees.len());
            assert!(trees.iter().all(|tree| tree.position.y > SEA_LEVEL + 0.2), "seed {seed}");
        }
    }
}

#[test]
fn the_jetty_can_be_walked_onto_and_ends_over_deep_water() {
    for (seed, landscape) in islands() {
        let jetty = landscape.solids().iter().find(|solid| solid.part == Part::Jetty).unwrap();
        let deck = jetty.position.y + jetty.size.y / 2.0;
        let ground = |end: f32| {
            landscape.height_at(jetty.position.x, jetty.position.z + end * jetty.size.z / 2.0)
        };
        assert!((ground(1.0) - deck).abs() < 0.3, "seed {seed}: {}", ground(1.0));
        assert!(ground(-1.0) < SEA_LEVEL - 1.0, "seed {seed}");
    }
}

#[test]
fn heights_lie_on_the_triangles_that_parry_makes() {
    let landscape = Landscape::new(3);
    for (column, row) in
        (0..GRID_POINTS - 1).flat_map(|c| (0..GRID_POINTS - 1).map(move |r| (c, r)))
    {
        let corner = |dx, dz| landscape.grid_point(column + dx, row + dz);
        for apex in [corner(0, 0), corner(1, 1)] {
            let point = apex * 0.2 + corner(1, 0) * 0.5 + corner(0, 1) * 0.3;
            assert!((landscape.height_at(point.x, point.z) - point.y).abs() < 1e-4);
        }
    }
    for far in [1e9, -50.1, f32::NAN, f32::INFINITY] {
        assert_eq!(landscape.height_at(far, 0.0), SEA_BED);
    }
}

#[test]
fn every_piece_rests_exactly_on_something_and_overlaps_nothing() {
    let pieces = Landscape::new(0).furniture();
    let names: BTreeSet<_> = pieces.iter().map(|piece| &piece.name).collect();
    assert_eq!(names.len(), pieces.len());
    for piece in &pieces {
        let gaps = |other: &Piece| {
            (piece.position - other.position).abs() - (piece.size + other.size) / 2.0
        };
        let others = || pieces.iter().filter(|other| other.name != piece.name);
        assert!(others().all(|other| gaps(other).cmpge(Vec3::ZERO).any()), "{}", piece.name);
        let foot = piece.position.y - piece.size.y / 2.0;
        let holds_it_up = |other: &Piece| {
            let gap = gaps(other);
            other.position.y < foot && gap.y == 0.0 && gap.x < 0.0 && gap.z < 0.0
        };
        let is_held = foot == 0.0 || foot == buildings::TABLE_HEIGHT || others().any(holds_it_up);
        assert!(is_held && level(piece.position).length() < LAWN_RADIUS, "{}", piece.name);
    }
}
