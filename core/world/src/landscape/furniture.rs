//! The objects that a new island starts with: blocks to topple and a croquet set.

use glam::{Quat, Vec2, Vec3};

use super::buildings::{PAVILION, TABLE_HEIGHT};
use super::numbers::Tidy;
use super::turn;

/// The middle of the croquet court, as (x, z).
pub const COURT_CENTRE: Vec2 = Vec2::new(7.75, -3.75);
/// Its extent along x and z.
pub const COURT_SIZE: Vec2 = Vec2::new(4.0, 8.5);

const TOWER: Vec3 = Vec3::new(2.75, 0.0, -6.0);
const BALL_WIDTH: f32 = 0.156_25;

const CORAL: [u8; 3] = [236, 92, 76];
const AMBER: [u8; 3] = [250, 186, 60];
const TEAL: [u8; 3] = [42, 178, 170];
const BLUE: [u8; 3] = [66, 124, 220];
const CREAM: [u8; 3] = [250, 240, 218];
const PLUM: [u8; 3] = [156, 98, 190];
const CHARCOAL: [u8; 3] = [58, 56, 68];
const WOOD: [u8; 3] = [206, 154, 96];
const PAINTS: [[u8; 3]; 5] = [CORAL, AMBER, TEAL, BLUE, PLUM];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceKind {
    Box,
    Sphere,
    /// Its axis is y.
    Cylinder,
    /// One rigid thing with no shape of its own.
    Group,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    /// Different from every other piece's.
    pub name: String,
    pub kind: PieceKind,
    /// Its centre: in the space, or for a part, in its group.
    pub position: Vec3,
    pub rotation: Quat,
    /// Full extents. A group's are those of a box round its parts, and don't scale them.
    pub size: Vec3,
    /// sRGB.
    pub color: [u8; 3],
    /// Whether it falls and can be knocked. Parts have none of their own, and move with the group.
    pub physics: bool,
    pub parts: Vec<Piece>,
}

impl Piece {
    /// `foot` is the middle of its underside.
    fn new(name: String, kind: PieceKind, foot: Vec3, size: Vec3, color: [u8; 3]) -> Self {
        let position = (foot + Vec3::Y * size.y / 2.0).tidy();
        let (rotation, parts) = (Quat::IDENTITY, Vec::new());
        Self { name, kind, position, rotation, size, color, physics: true, parts }
    }

    /// Each part is a name, a kind, a foot relative to the group's foot, a size and a colour.
    fn group(name: &str, foot: Vec3, size: Vec3, parts: &[GroupPart]) -> Self {
        let part = |&(suffix, kind, foot, extent, color): &GroupPart| {
            let foot = Vec3::from(foot) - Vec3::Y * size.y / 2.0;
            let part = Self::new(format!("{name}-{suffix}"), kind, foot, extent.into(), color);
            Self { physics: false, ..part }
        };
        let group = Self::new(name.into(), PieceKind::Group, foot, size, CREAM);
        Self { parts: parts.iter().map(part).collect(), ..group }
    }
}

type GroupPart = (&'static str, PieceKind, [f32; 3], [f32; 3], [u8; 3]);

pub(super) fn all() -> Vec<Piece> {
    let mut blocks = table_blocks();
    blocks.extend(tower_blocks());
    let name = |(index, (foot, size, color))| {
        Piece::new(format!("block-{}", index + 1), PieceKind::Box, foot, size, color)
    };
    blocks.into_iter().enumerate().map(name).chain(croquet()).collect()
}

/// A foot, a size and a colour. Heights are sums of powers of two, so that stacks meet exactly.
type Block = (Vec3, Vec3, [u8; 3]);

fn table_blocks() -> Vec<Block> {
    let table = PAVILION + Vec3::Y * TABLE_HEIGHT;
    let mut blocks = Vec::new();
    let side = 0.156_25;
    for row in 0..4 {
        for column in 0..4 - row {
            let x = -0.6875 + (column as f32 + row as f32 / 2.0) * 0.1875;
            let foot = table + Vec3::new(x, row as f32 * side, 0.0);
            blocks.push((foot, Vec3::splat(side), PAINTS[(column + 2 * row) % PAINTS.len()]));
        }
    }
    let (length, thickness) = (0.375, 0.093_75);
    for (level, color) in [CREAM, AMBER, CREAM, BLUE, CREAM].into_iter().enumerate() {
        for offset in [-0.125, 0.125] {
            let (at, size) = match level % 2 {
                0 => (Vec3::X * offset, Vec3::new(thickness, thickness, length)),
                _ => (Vec3::Z * offset, Vec3::new(length, thickness, thickness)),
            };
            let foot = table + at + Vec3::new(0.5, level as f32 * thickness, 0.0);
            blocks.push((foot, size, color));
        }
    }
    blocks
}

fn tower_blocks() -> Vec<Block> {
    let (pillar, lintel_height) = (Vec3::new(0.25, 0.4375, 0.375), 0.125);
    let mut blocks = Vec::new();
    let mut floor = TOWER;
    for (span, color) in [(0.9375, BLUE), (0.6875, TEAL), (0.4375, AMBER)] {
        for side in [-0.5, 0.5] {
            blocks.push((floor + Vec3::X * side * span, pillar, color));
        }
        let lintel = Vec3::new(span + 0.375, lintel_height, 0.5);
        blocks.push((floor + Vec3::Y * pillar.y, lintel, CREAM));
        floor.y += pillar.y + lintel_height;
    }
    let cube = Vec3::splat(0.3125);
    blocks.push((floor, cube, CORAL));
    blocks.push((TOWER + Vec3::new(1.125, 0.0, 0.375), cube, PLUM));
    blocks.push((TOWER + Vec3::new(-1.125, 0.0, -0.25), cube, CORAL));
    blocks
}

fn croquet() -> Vec<Piece> {
    use PieceKind::{Box, Cylinder, Sphere};
    let court = |x: f32, z: f32| Vec3::new(COURT_CENTRE.x + x, 0.0, COURT_CENTRE.y + z);
    // A square head lets the mallet stand by itself, with its handle ready to be taken.
    let mallet = Piece::group(
        "mallet",
        court(-1.625, -2.25),
        Vec3::new(0.3125, 1.0, 0.125),
        &[
            ("head", Box, [0.0; 3], [0.3125, 0.125, 0.125], CORAL),
            ("handle", Cylinder, [0.0, 0.125, 0.0], [0.04, 0.875, 0.04], WOOD),
        ],
    );
    let mut pieces = vec![Piece { rotation: turn(0.5), ..mallet }];

    for (name, color, x, z) in [
        ("blue", BLUE, -1.25, -1.75),
        ("red", CORAL, -1.5, -1.0),
        ("black", CHARCOAL, -0.625, -2.0),
        ("yellow", AMBER, -0.75, -1.125),
    ] {
        let size = Vec3::splat(BALL_WIDTH);
        pieces.push(Piece::new(format!("ball-{name}"), Sphere, court(x, z), size, color));
    }

    let hoops = [(-1.0, 3.0), (-1.0, -3.0), (1.0, -3.0), (1.0, 3.0), (0.0, 1.5), (0.0, -1.5)];
    for (index, (x, z)) in hoops.into_iter().enumerate() {
        let (leg, top) = ([0.03, 0.375, 0.03], [0.39, 0.031_25, 0.035]);
        let hoop = Piece::group(
            &format!("hoop-{}", index + 1),
            court(x, z),
            Vec3::new(top[0], leg[1] + top[1], top[2]),
            &[
                ("left", Cylinder, [-0.18, 0.0, 0.0], leg, CREAM),
                ("right", Cylinder, [0.18, 0.0, 0.0], leg, CREAM),
                ("top", Box, [0.0, leg[1], 0.0], top, CREAM),
            ],
        );
        pieces.push(Piece { physics: false, ..hoop });
    }

    let band = [0.06, 0.125, 0.06];
    let peg = Piece::group(
        "peg",
        court(0.0, 0.0),
        Vec3::new(0.06, 0.75, 0.06),
        &[
            ("foot", Cylinder, [0.0; 3], [0.06, 0.375, 0.06], CREAM),
            ("yellow", Cylinder, [0.0, 0.375, 0.0], band, AMBER),
            ("red", Cylinder, [0.0, 0.5, 0.0], band, CORAL),
            ("blue", Cylinder, [0.0, 0.625, 0.0], band, BLUE),
        ],
    );
    pieces.push(Piece { physics: false, ..peg });
    pieces
}
