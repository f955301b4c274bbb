//! Trees, flowers and rocks. Each is modelled afresh from its own random bits.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec3};
use tulgey_scene::{Color, Pose};
use tulgey_world::landscape::{Decor, DecorKind, Landscape};

use super::palette::{DARK_WOOD, STONE};
use super::scenery::Land;
use super::sculpt::{Sculpt, around, jitter, shifted, sized, speckle};

pub(super) fn add(land: &mut Land, landscape: &Landscape) {
    for decor in landscape.decor() {
        let pose = Pose::new(decor.position, Quat::from_rotation_y(decor.heading));
        land.at(decor.position).add(&model(decor), pose.scaled(Vec3::splat(decor.scale)));
    }
}

fn model(decor: &Decor) -> Sculpt {
    let mut plant = Plant { mesh: Sculpt::default(), variety: decor.variety };
    match decor.kind {
        DecorKind::Palm => plant.palm(),
        DecorKind::Broadleaf => {
            let leaves = [
                [0x3f_8f4a, 0x8f_c94e],
                [0x4a_9440, 0xb4_d050],
                [0x35_8556, 0x74_bd58],
                [0xd0_7a30, 0xf7_c548],
            ];
            plant.tree(leaves[[0, 1, 2, 0, 1, 2, 3][decor.variety as usize % 7]]);
        }
        DecorKind::Blossom => plant.tree([0xe8_7a9e, 0xff_c6d2]),
        DecorKind::Pine => plant.pine(),
        DecorKind::Bush => plant.bush(),
        DecorKind::Rock => plant.rock(2, Vec3::new(1.05, 0.8, 0.85)),
        DecorKind::Pebble => plant.rock(1, Vec3::new(0.2, 0.11, 0.15)),
        DecorKind::Flowers => plant.flowers(),
        DecorKind::Grass => plant.grass(),
        DecorKind::SteppingStone => plant.stepping_stone(),
    }
    plant.mesh
}

struct Plant {
    mesh: Sculpt,
    variety: u32,
}

impl Plant {
    /// The plant's own number from −1 to 1 for each index.
    fn chance(&self, index: u32) -> f32 {
        speckle(Vec3::X * index as f32, self.variety)
    }

    /// A lump of leaves that is darker underneath.
    fn foliage(&mut self, detail: u32, centre: Vec3, radii: Vec3, [dark, pale]: [u32; 2]) {
        let salt = self.variety ^ centre.x.to_bits();
        let (dark, pale) = (Color::hex(dark), Color::hex(pale));
        self.mesh.lump(
            detail,
            |direction| centre + (direction + jitter(direction, salt) * 0.11) * radii,
            |direction| dark.mix(pale, 0.5 + 0.4 * direction.y + 0.1 * speckle(direction, salt)),
        );
    }

    fn tree(&mut self, leaves: [u32; 2]) {
        let bark = Color::hex(DARK_WOOD);
        let trunk = [(0.4, -0.4), (0.23, 0.3), (0.17, 1.7), (0.13, 3.0)];
        self.mesh.lathe(Affine3A::IDENTITY, &trunk, 6, bark);
        let crown = Vec3::new(0.0, 3.7 + 0.3 * self.chance(0), 0.0);
        self.foliage(2, crown, Vec3::new(1.5, 1.25, 1.5), leaves);
        for index in 1..4 {
            let out = around(index as f32 * TAU / 3.0 + 0.5 * self.chance(index));
            let centre = out * 1.2 + Vec3::Y * (2.9 + 0.35 * self.chance(index + 4));
            self.mesh.limb([Vec3::Y * 1.5, centre], [0.11, 0.05], 4, bark);
            let size = 0.95 + 0.15 * self.chance(index + 8);
            self.foliage(2, centre, Vec3::new(1.0, 0.8, 1.0) * size, leaves);
        }
        self.mesh.sway(|at| (at.y - 1.5) * 0.035);
    }

    fn pine(&mut self) {
        let trunk = [(0.27, -0.5), (0.15, 1.4)];
        self.mesh.lathe(Affine3A::IDENTITY, &trunk, 5, Color::hex(DARK_WOOD));
        let tone = 0.15 * self.chance(0);
        for tier in 0..4 {
            let up = tier as f32;
            let radius = 1.55 - 0.32 * up;
            let place = shifted(Vec3::Y * (1.0 + 0.95 * up)) * Affine3A::from_rotation_y(up * 1.3);
            let green = Color::hex(0x2a_7556).mix(Color::hex(0x5c_a85c), 0.2 + tone + 0.16 * up);
            self.mesh.lathe(place, &[(0.0, 0.25), (radius, 0.0), (0.0, 2.0 - 0.12 * up)], 7, green);
        }
        self.mesh.sway(|at| (at.y - 1.0) * 0.022);
    }

    fn palm(&mut self) {
        const JOINTS: usize = 9;
        let lean = 0.11 + 0.04 * self.chance(0);
        let spine = |joint: usize| {
            let y = joint as f32 * 0.6 - 0.4;
            Vec3::new(0.0, y, -lean * (y - 1.4).max(0.0).powi(2))
        };
        for joint in 0..JOINTS {
            let radius = 0.2 - 0.009 * joint as f32;
            let bark = Color::hex(if joint.is_multiple_of(2) { 0xb8_8c5e } else { 0xa5_7a50 });
            let ends = [spine(joint), spine(joint).lerp(spine(joint + 1), 1.08)];
            self.mesh.limb(ends, [radius * 0.8, radius], 6, bark);
        }
        let top = spine(JOINTS);
        for index in 0..3 {
            let centre = top + around(index as f32 * 2.1) * 0.2 - Vec3::Y * 0.17;
            self.mesh.lump(1, |direction| centre + direction * 0.15, |_| Color::hex(0x6e_4a30));
        }
        for index in 0..11 {
            let out = around(index as f32 * 2.4 + 0.2 * self.chance(index + 1));
            let young = index as f32 / 10.0;
            let green = Color::hex(0x36_8c48).mix(Color::hex(0x8c_c94c), young);
            self.frond(top, out * (2.5 - 0.6 * young), 0.7 + 1.7 * young, green);
        }
        self.mesh.sway(|at| (at.y - 1.5) * 0.018 + (at - top).with_y(0.0).length() * at.y * 0.012);
    }

    /// An arching leaf that folds down either side of its rib, with a notched edge.
    fn frond(&mut self, root: Vec3, reach: Vec3, lift: f32, color: Color) {
        const WIDTHS: [f32; 6] = [0.06, 0.3, 0.4, 0.38, 0.26, 0.0];
        let across = Vec3::Y.cross(reach).normalize();
        let rib = |step: f32| {
            let along = step / (WIDTHS.len() - 1) as f32;
            root + reach * along + Vec3::Y * (lift * along - 1.75 * along * along)
        };
        for (step, widths) in WIDTHS.windows(2).enumerate() {
            let (near, far) = (rib(step as f32), rib(step as f32 + 1.0));
            for side in [-across, across] {
                let droop = side - Vec3::Y * 0.45;
                let edge = [far + droop * widths[1], near + droop * widths[0] * 0.7];
                self.mesh.leaf([near, far, edge[0], edge[1]], color);
            }
        }
    }

    fn bush(&mut self) {
        let leaves = [[0x37_8448, 0x7c_bd4e], [0x44_8f42, 0x9c_c84e]][self.variety as usize % 2];
        let (centre, radii) = (Vec3::Y * 0.3, Vec3::new(0.68, 0.55, 0.62));
        self.foliage(2, centre, radii, leaves);
        self.foliage(1, Vec3::new(0.6, 0.15, 0.2), Vec3::new(0.48, 0.42, 0.46), leaves);
        if self.chance(0) > 0.25 {
            let bloom = Color::hex(if self.chance(1) > 0.0 { 0xff_8fa8 } else { 0xff_f0d8 });
            for index in 0..9 {
                let direction = around(index as f32 * 2.4) + Vec3::Y * (0.1 + 0.2 * index as f32);
                self.bloom(centre + direction.normalize() * radii * 1.02, 0.085, bloom);
            }
        }
        self.mesh.sway(|at| at.y * 0.03);
    }

    fn bloom(&mut self, at: Vec3, radius: f32, color: Color) {
        let profile = [(0.0, -0.7), (1.0, 0.1), (0.0, 0.6)];
        self.mesh.lathe(sized(at, Vec3::splat(radius)), &profile, 4, color);
    }

    fn rock(&mut self, detail: u32, radii: Vec3) {
        let salt = self.variety;
        let stone = Color::hex(STONE).mix(Color::hex(0x96_9098), 0.5 + 0.5 * self.chance(0));
        // Planes shear off the top and some sides, as they do in a real boulder.
        let cuts = [0, 1, 2, 3, 4].map(|index| match index {
            0 => (Vec3::Y + jitter(Vec3::Y, salt) * 0.25).normalize(),
            _ => {
                (around(index as f32 * 1.6 + 0.4 * self.chance(index)) + Vec3::Y * 0.35).normalize()
            }
        });
        let shape = |direction: Vec3| {
            let rough = direction * 1.12 + jitter(direction, salt) * 0.08;
            let cut = cuts.iter().fold(rough, |at, &cut| at - cut * (at.dot(cut) - 0.78).max(0.0));
            (cut + Vec3::Y * 0.28) * radii
        };
        self.mesh.lump(detail, shape, |direction| stone.times(1.0 + 0.14 * direction.y));
    }

    fn flowers(&mut self) {
        let petals = [0xff_f6e4, 0xff_cc3c, 0xf2_6450, 0xb5_8cf0, 0xff_9ec0];
        let color = Color::hex(petals[self.variety as usize % petals.len()]);
        for index in 0..5 {
            let foot = around(index as f32 * 2.4) * (0.1 + 0.06 * index as f32);
            let head = foot * 1.25 + Vec3::Y * (0.3 + 0.09 * self.chance(index));
            self.blade(foot, head, 0.022, Color::hex(0x4f_9a44));
            self.bloom(head, 0.062, color);
        }
        self.mesh.sway(|at| at.y * 0.12);
    }

    fn grass(&mut self) {
        for index in 0..6 {
            let out = around(index as f32 * 2.4);
            let tip = out * 0.22 + Vec3::Y * (0.32 + 0.12 * self.chance(index));
            let green = Color::hex(0x6c_ab44).mix(Color::hex(0xbd_d25c), index as f32 / 5.0);
            self.blade(out * 0.06, tip, 0.04, green);
        }
        self.mesh.sway(|at| at.y * 0.14);
    }

    fn blade(&mut self, foot: Vec3, tip: Vec3, half_width: f32, color: Color) {
        let across = Vec3::Y.cross(tip).normalize() * half_width;
        let foot = foot - Vec3::Y * 0.08;
        self.mesh.leaf([foot - across, foot + across, tip], color);
    }

    fn stepping_stone(&mut self) {
        let stone = Color::hex(0xdd_cfb6).times(1.0 + 0.07 * self.chance(0));
        let profile = [(0.45, -0.15), (0.4, 0.0), (0.37, 0.02), (0.0, 0.02)];
        self.mesh.lathe(sized(Vec3::ZERO, [1.15, 1.0, 0.95]), &profile, 7, stone);
    }
}
