//! The pavilion, the jetty, the lighthouse and the croquet court's lines, dressed over their solids.

use glam::{Affine3A, Vec3};
use tulgey_scene::{Color, Pose};
use tulgey_world::landscape::{COURT_CENTRE, COURT_SIZE, Landscape, Part, Solid};

use super::palette::{AMBER, CORAL, CREAM, DARK_WOOD, INK, TEAL, WOOD};
use super::scenery::Land;
use super::sculpt::{Sculpt, shifted, sized, speckle};

pub(super) fn add(land: &mut Land, landscape: &Landscape) {
    let posts: Vec<_> =
        landscape.solids().iter().filter(|solid| solid.part == Part::Post).collect();
    for solid in landscape.solids() {
        let mesh = land.at(solid.position);
        let (radius, height) = (solid.size.x / 2.0, solid.size.y);
        let foot = shifted(solid.position - Vec3::Y * height / 2.0);
        let whole = Pose::new(solid.position, solid.rotation).scaled(solid.size);
        match solid.part {
            Part::Step => {
                let profile = [
                    (radius, 0.0),
                    (radius, height - 0.02),
                    (radius - 0.02, height),
                    (0.0, height),
                ];
                let stone =
                    |_, side| Color::hex(0xdd_cfb6).times(if side % 2 == 0 { 1.0 } else { 0.93 });
                mesh.lathe_with(foot, &profile, 24, stone);
            }
            Part::Floor => floor(mesh, foot, radius, height),
            Part::Post => {
                let (thick, top) = (radius * 1.6, height);
                let profile = [
                    (thick, 0.0),
                    (thick, 0.2),
                    (radius, 0.27),
                    (radius * 0.9, top - 0.2),
                    (thick, top - 0.1),
                    (thick, top),
                ];
                mesh.lathe(foot, &profile, 8, Color::hex(CREAM));
            }
            Part::Eaves => roof(mesh, solid, posts[0].position),
            Part::TableTop => {
                mesh.block(whole, Color::hex(0xe2_b57c));
                let apron = whole * sized([0.0, -1.1, 0.0], [0.87, 1.3, 0.8]);
                mesh.block(apron, Color::hex(TEAL).times(0.7));
            }
            Part::TableLeg => mesh.block(whole, Color::hex(TEAL).times(0.7)),
            Part::Jetty => jetty(mesh, solid),
            Part::Pile => {
                let profile = [
                    (radius, 0.0),
                    (radius, height - 0.2),
                    (radius, height - 0.03),
                    (radius * 0.7, height),
                    (0.0, height),
                ];
                let paint = |band, _| Color::hex(if band == 0 { DARK_WOOD } else { CREAM });
                mesh.lathe_with(foot, &profile, 7, paint);
            }
            Part::Lighthouse => lighthouse(mesh, foot, radius, height),
            // The eaves bring the roof, and the plants bring their own trunks and rocks.
            Part::Roof | Part::Trunk | Part::Rock => {}
        }
    }
    for (from, to) in posts.iter().zip(posts.iter().cycle().skip(1)) {
        let top = |post: &Solid| post.position + Vec3::Y * (post.size.y / 2.0 - 0.22);
        bunting(land.at(from.position), top(from), top(to));
    }
    court(land);
}

fn floor(mesh: &mut Sculpt, foot: Affine3A, radius: f32, height: f32) {
    const BOARDS: usize = 26;
    let inner = radius * 0.93;
    // The kerb stands a little proud, and covers the boards' ends.
    let kerb = [(radius, 0.0), (radius, height + 0.008), (inner, height + 0.008), (inner, 0.0)];
    mesh.lathe(foot, &kerb, 24, Color::hex(CREAM));
    let end = |edge: usize, side: f32| {
        let (reach, across) = (radius * 0.985, edge as f32 / BOARDS as f32 * 2.0 - 1.0);
        let along = side * (1.0 - across * across).sqrt();
        foot.transform_point3(Vec3::new(across * reach, height, along * reach))
    };
    for board in 0..BOARDS {
        let corners =
            [end(board, -1.0), end(board, 1.0), end(board + 1, 1.0), end(board + 1, -1.0)];
        let tone = 1.0 + 0.14 * (board % 2) as f32 + 0.07 * speckle(corners[0], 0);
        mesh.face(&corners, Color::hex(WOOD).times(tone));
    }
}

/// Eight-sided, with a corner over `post`.
fn roof(mesh: &mut Sculpt, eaves: &Solid, post: Vec3) {
    let (radius, out) = (eaves.size.x / 2.0 + 0.15, post - eaves.position);
    let foot = shifted(eaves.position - Vec3::Y * eaves.size.y / 2.0)
        * Affine3A::from_rotation_y(out.x.atan2(out.z));
    let ceiling = [(0.0, 1.2), (2.65, 0.1), (2.65, 0.0), (radius - 0.1, 0.0), (radius, 0.14)];
    let boards = |band, side| match band {
        0 => Color::hex(0xf0_cf9c).times(if side % 2 == 0 { 1.0 } else { 0.88 }),
        _ => Color::hex(CREAM),
    };
    mesh.lathe_with(foot, &ceiling, 8, boards);
    // Each course of tiles laps over the one below.
    let courses = [(radius, 0.14), (2.65, 0.5), (1.8, 0.98), (1.0, 1.55), (0.3, 2.2)];
    for (index, pair) in courses.windows(2).enumerate() {
        let (outer, inner) = (pair[0], pair[1]);
        let profile = [outer, (outer.0 + 0.06, outer.1 + 0.06), inner];
        let tile = Color::hex(0xd9_5a44).mix(Color::hex(0xf0_8458), index as f32 / 3.0);
        mesh.lathe_with(foot, &profile, 8, |band, _| tile.times(if band == 0 { 0.7 } else { 1.0 }));
    }
    let finial = [(0.36, 2.14), (0.3, 2.28), (0.08, 2.4), (0.03, 2.55), (0.025, 3.4), (0.0, 3.45)];
    mesh.lathe(foot, &finial, 8, Color::hex(CREAM));
    pennant(mesh, foot.transform_point3(Vec3::Y * 3.35), 0.95, Color::hex(AMBER));
}

/// A flag that streams downwind from the top of a pole.
fn pennant(mesh: &mut Sculpt, top: Vec3, length: f32, color: Color) {
    let mut flag = Sculpt::default();
    let edge = |along: f32, side: f32| {
        Vec3::new(along, -0.2 + side * 0.2 * (1.0 - along), 0.07 * (along * 7.0).sin()) * length
    };
    for (from, to) in [(0.0, 0.3), (0.3, 0.65), (0.65, 1.0)] {
        flag.leaf([edge(from, -1.0), edge(to, -1.0), edge(to, 1.0), edge(from, 1.0)], color);
    }
    flag.sway(|at| at.x * 0.22);
    mesh.add(&flag, shifted(top));
}

fn bunting(mesh: &mut Sculpt, from: Vec3, to: Vec3) {
    const FLAGS: usize = 7;
    let string = |step: f32| {
        let along = step / FLAGS as f32;
        from.lerp(to, along) - Vec3::Y * 0.8 * along * (1.0 - along)
    };
    let mut line = Sculpt::default();
    for flag in 0..FLAGS {
        let at = flag as f32;
        line.limb([string(at), string(at + 1.0)], [0.006; 2], 3, Color::hex(CREAM));
        let corners = [string(at + 0.12), string(at + 0.5) - Vec3::Y * 0.25, string(at + 0.88)];
        line.leaf(corners, Color::hex([AMBER, TEAL, CORAL, CREAM][flag % 4]));
    }
    line.sway(|at| (from.y - at.y) * 0.13);
    mesh.add(&line, Affine3A::IDENTITY);
}

fn jetty(mesh: &mut Sculpt, deck: &Solid) {
    const PLANKS: usize = 36;
    let place = Pose::new(deck.position, deck.rotation).scaled(deck.size);
    for index in 0..PLANKS {
        let along = Vec3::Z * ((index as f32 + 0.5) / PLANKS as f32 - 0.5);
        let at = along + Vec3::new(0.015 * speckle(along, 1), 0.25, 0.0);
        let wood = Color::hex(WOOD).times(1.0 + 0.16 * speckle(along, 2));
        mesh.block(place * sized(at, [1.0, 0.5, 0.92 / PLANKS as f32]), wood);
    }
    for x in [-0.4, 0.4] {
        mesh.block(place * sized([x, -0.7, 0.0], [0.07, 1.4, 0.995]), Color::hex(DARK_WOOD));
    }
}

fn lighthouse(mesh: &mut Sculpt, foot: Affine3A, radius: f32, height: f32) {
    let (cream, red, ink) = (Color::hex(CREAM), Color::hex(CORAL), Color::hex(INK).times(2.2));
    let wall = |share: f32| (radius * (1.05 - 0.35 * share), height * share * 0.85);
    let plinth = [(radius * 1.25, -0.6), (radius * 1.2, 0.35), (0.0, 0.4)];
    mesh.lathe(foot, &plinth, 12, Color::hex(0xc4_b6a4));
    let stripes = |band, _| if band % 2 == 0 { cream } else { red };
    mesh.lathe_with(foot, &[0.0, 0.24, 0.44, 0.63, 0.82, 1.0].map(wall), 12, stripes);

    let gallery = foot * shifted(Vec3::Y * wall(1.0).1);
    mesh.lathe(gallery, &[(0.95, -0.3), (1.45, 0.0), (1.45, 0.14), (0.0, 0.14)], 12, ink);
    let rail = [(1.4, 0.72), (1.4, 0.79), (1.34, 0.79), (1.34, 0.72), (1.4, 0.72)];
    mesh.lathe(gallery, &rail, 12, ink);
    let lantern = [(0.75, 0.14), (0.75, 0.55), (0.75, 1.5)];
    mesh.lathe_with(gallery, &lantern, 12, |band, _| [cream, Color::hex(0xff_dc70)][band]);
    let cap = [(0.0, 1.5), (1.05, 1.5), (0.6, 2.05), (0.08, 2.4), (0.0, 3.0)];
    mesh.lathe(gallery, &cap, 12, red);
    for side in 0..12 {
        let turned = gallery * Affine3A::from_rotation_y(side as f32 * 30f32.to_radians());
        mesh.block(turned * sized([0.0, 0.44, 1.37], [0.05, 0.6, 0.05]), ink);
        if side % 2 == 0 {
            mesh.block(turned * sized([0.0, 1.0, 0.75], [0.07, 1.0, 0.07]), ink);
        }
    }
    // The door and windows are on the side towards the lawn.
    let front = foot * Affine3A::from_rotation_y(-45f32.to_radians());
    mesh.block(front * sized([0.0, 1.1, wall(0.14).0 - 0.1], [0.62, 1.5, 0.3]), Color::hex(TEAL));
    for share in [0.535, 0.9] {
        let (out, y) = wall(share);
        mesh.block(front * sized([0.0, y, out - 0.08], [0.3, 0.55, 0.2]), ink);
    }
}

fn court(land: &mut Land) {
    let centre = Vec3::new(COURT_CENTRE.x, 0.0, COURT_CENTRE.y);
    let half = Vec3::new(COURT_SIZE.x, 0.0, COURT_SIZE.y) / 2.0;
    let mesh = land.at(centre);
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
        .map(|(x, z)| centre + half * Vec3::new(x, 0.0, z));
    for (index, &corner) in corners.iter().enumerate() {
        let next = corners[(index + 1) % corners.len()];
        let size = (next - corner).abs() + Vec3::new(0.06, 0.012, 0.06);
        mesh.block(sized(corner.midpoint(next), size), Color::hex(0xf2_f5dc));
        let top = corner + Vec3::Y * 0.55;
        mesh.limb([corner, top], [0.012, 0.009], 4, Color::hex(CREAM));
        pennant(mesh, top, 0.32, Color::hex([0x42_7cdc, CORAL, INK, AMBER][index]));
    }
}
