//! Writes a furnished office block of 5,000 parts, for trying heavy models.
//!
//!     building OUT.glb MEGABYTES
//!
//! It is in metres with +y up, and the middle of its ground floor is the origin. A corridor runs
//! along x, from a doorway at the −x end to a straight stair. Larger files have finer furniture.
//! One line of JSON says where to stand; each point lies on a floor or a tread.

use std::f32::consts::{PI, TAU};
use std::fs::File;
use std::io::{self, BufWriter, Write};

use glam::{Vec3, vec3};
use serde_json::{Value, json};

const PARTS: usize = 5000;
const STOREYS: usize = 5;
/// On each side of the corridor.
const ROOMS: usize = 8;
const ROOM_M: f32 = 6.0;
const STOREY_M: f32 = 3.2;
const SLAB_M: f32 = 0.25;
const WALL_M: f32 = 0.12;
const HALF_LENGTH_M: f32 = ROOMS as f32 * ROOM_M / 2.0;
const HALF_CORRIDOR_M: f32 = 2.0;
const HALF_DEPTH_M: f32 = HALF_CORRIDOR_M + ROOM_M;
const TREADS: usize = 18;
const GOING_M: f32 = 0.3;
const HALF_STAIR_M: f32 = 0.8;
/// The foot of the lowest flight. Each of the others begins this much further along.
const STAIR_X_M: f32 = -18.0;
const FLIGHT_SPACING_M: f32 = 9.0;

/// A name, a colour, metal and roughness.
const MATERIALS: [(&str, [f32; 4], f32, f32); 10] = [
    ("floor", [0.35, 0.33, 0.3, 1.0], 0.0, 0.8),
    ("brick", [0.45, 0.16, 0.1, 1.0], 0.0, 0.9),
    ("plaster", [0.85, 0.83, 0.78, 1.0], 0.0, 0.9),
    ("glass", [0.5, 0.7, 0.8, 0.25], 0.0, 0.1),
    ("oak", [0.5, 0.3, 0.12, 1.0], 0.0, 0.5),
    ("steel", [0.7, 0.7, 0.72, 1.0], 1.0, 0.35),
    ("stone", [0.7, 0.68, 0.6, 1.0], 0.0, 0.7),
    ("red", [0.6, 0.05, 0.05, 1.0], 0.0, 0.8),
    ("blue", [0.05, 0.15, 0.5, 1.0], 0.0, 0.8),
    ("green", [0.08, 0.35, 0.1, 1.0], 0.0, 0.8),
];

#[derive(Clone, Copy)]
enum Shape {
    Block,
    /// A rounded solid. The number is 1 for an egg, and less for something more like a drum.
    Turned(f32),
}

struct Part {
    shape: Shape,
    corners: [Vec3; 2],
    material: &'static str,
}

#[derive(Default)]
struct Plan(Vec<Part>);

impl Plan {
    fn block(&mut self, material: &'static str, one: Vec3, other: Vec3) {
        let corners = [one.min(other), one.max(other)];
        self.0.push(Part { shape: Shape::Block, corners, material });
    }

    fn turned(
        &mut self,
        material: &'static str,
        roundness: f32,
        foot: Vec3,
        width: f32,
        height: f32,
    ) {
        let half = vec3(width, 0.0, width) / 2.0;
        let corners = [foot - half, foot + half + Vec3::Y * height];
        self.0.push(Part { shape: Shape::Turned(roundness), corners, material });
    }

    /// A floor whose top is at `y`, with a well over the flight that comes up through it.
    fn slab(&mut self, storey: usize) {
        let y = storey as f32 * STOREY_M;
        let mut piece = |x: [f32; 2], z: [f32; 2]| {
            self.block("floor", vec3(x[0], y - SLAB_M, z[0]), vec3(x[1], y, z[1]));
        };
        let (all, well) = ([-HALF_LENGTH_M, HALF_LENGTH_M], [-HALF_STAIR_M, HALF_STAIR_M]);
        if storey == 0 || storey == STOREYS {
            return piece(all, [-HALF_DEPTH_M, HALF_DEPTH_M]);
        }
        let foot = flight_x(storey - 1);
        piece(all, [-HALF_DEPTH_M, well[0]]);
        piece(all, [well[1], HALF_DEPTH_M]);
        piece([all[0], foot], well);
        piece([foot + TREADS as f32 * GOING_M, all[1]], well);
    }

    fn flight(&mut self, storey: usize) {
        for tread in 0..TREADS {
            let top = tread_top(storey, tread);
            let half = vec3(GOING_M / 2.0, 0.0, HALF_STAIR_M);
            self.block("oak", top - half - Vec3::Y * STOREY_M / TREADS as f32, top + half);
        }
    }

    /// A wall from `from` to `to` along the floor, with an opening of some width in its middle,
    /// between two heights. One that doesn't reach the floor is glazed.
    fn wall(
        &mut self,
        material: &'static str,
        from: Vec3,
        to: Vec3,
        width: f32,
        [sill, head]: [f32; 2],
    ) {
        let along = (to - from).normalize();
        let mut piece = |material, ends: [Vec3; 2], heights: [f32; 2], thickness: f32| {
            let half = along.cross(Vec3::Y) * thickness / 2.0;
            let [low, high] = heights.map(|height| Vec3::Y * height);
            self.block(material, ends[0] - half + low, ends[1] + half + high);
        };
        let ceiling = STOREY_M - SLAB_M;
        if width == 0.0 {
            return piece(material, [from, to], [0.0, ceiling], WALL_M);
        }
        let opening = [-0.5, 0.5].map(|side| from.midpoint(to) + along * side * width);
        piece(material, [from, opening[0]], [0.0, ceiling], WALL_M);
        piece(material, [opening[1], to], [0.0, ceiling], WALL_M);
        piece(material, opening, [head, ceiling], WALL_M);
        if sill > 0.0 {
            piece(material, opening, [0.0, sill], WALL_M);
            piece("glass", opening, [sill, head], 0.02);
        }
    }

    fn room(&mut self, centre: Vec3, cloth: &'static str) {
        let (x, out) = (Vec3::X * ROOM_M / 2.0, Vec3::Z * centre.z.signum() * ROOM_M / 2.0);
        self.wall("plaster", centre - out - x, centre - out + x, 1.2, [0.0, 2.2]);
        self.wall("brick", centre + out - x, centre + out + x, 3.6, [0.9, 2.4]);
        if centre.x + ROOM_M < HALF_LENGTH_M {
            self.wall("plaster", centre + x - out, centre + x + out, 0.0, [0.0; 2]);
        }
        self.turned("stone", 0.15, centre + x - out * 1.1, 0.4, STOREY_M - SLAB_M);
        self.turned("steel", 0.3, centre, 0.25, 0.7);
        self.turned("oak", 0.3, centre + Vec3::Y * 0.69, 1.8, 0.06);
        for chair in 0..6 {
            let out = Vec3::X.rotate_y(chair as f32 * TAU / 6.0);
            self.turned("steel", 0.3, centre + out * 1.3, 0.08, 0.4);
            self.turned(cloth, 0.6, centre + out * 1.3 + Vec3::Y * 0.38, 0.48, 0.1);
            self.turned(cloth, 0.8, centre + out * 1.52 + Vec3::Y * 0.45, 0.22, 0.45);
        }
        for shelf in 0..3 {
            let end = centre - x * 0.97 + Vec3::Y * (0.8 + 0.5 * shelf as f32);
            self.block("oak", end + vec3(0.0, -0.04, -2.0), end + vec3(0.35, 0.0, 2.0));
        }
    }

    fn building() -> Self {
        let (mut plan, mut rooms) = (Self::default(), Vec::new());
        (0..=STOREYS).for_each(|storey| plan.slab(storey));
        (0..STOREYS - 1).for_each(|storey| plan.flight(storey));
        for storey in 0..STOREYS {
            for x in [-HALF_LENGTH_M, HALF_LENGTH_M] {
                let ends =
                    [-1.0, 1.0].map(|it| vec3(x, storey as f32 * STOREY_M, it * HALF_DEPTH_M));
                let sill = if storey == 0 && x < 0.0 { 0.0 } else { 0.9 };
                plan.wall("brick", ends[0], ends[1], 2.4, [sill, 2.4]);
            }
            rooms.extend((0..ROOMS).flat_map(|at| [-1.0, 1.0].map(|side| room(storey, at, side))));
        }
        let cloth = |at: usize| ["red", "blue", "green"][at % 3];
        rooms.iter().enumerate().for_each(|(at, &centre)| plan.room(centre, cloth(at)));
        // Vases on the shelves make up the number.
        for vase in 0..PARTS - plan.0.len() {
            let (centre, place) = (rooms[vase % rooms.len()], vase / rooms.len());
            let (shelf, along) = ((place % 3) as f32, (place / 3) as f32);
            let foot =
                centre + vec3(0.2 - ROOM_M / 2.0 * 0.97, 0.8 + 0.5 * shelf, 0.35 * along - 1.7);
            plan.turned(cloth(vase), 1.0, foot, 0.22, 0.34);
        }
        plan
    }
}

fn flight_x(storey: usize) -> f32 {
    STAIR_X_M + storey as f32 * FLIGHT_SPACING_M
}

fn tread_top(storey: usize, tread: usize) -> Vec3 {
    let y = (storey as f32 + (tread + 1) as f32 / TREADS as f32) * STOREY_M;
    vec3(flight_x(storey) + (tread as f32 + 0.5) * GOING_M, y, 0.0)
}

fn room(storey: usize, at: usize, side: f32) -> Vec3 {
    let x = (at as f32 + 0.5) * ROOM_M - HALF_LENGTH_M;
    vec3(x, storey as f32 * STOREY_M, side * (HALF_CORRIDOR_M + ROOM_M / 2.0))
}

/// Points with their normals in a box from −1 to 1, and triangles.
fn unit_mesh(shape: Shape, rings: usize) -> (Vec<[Vec3; 2]>, Vec<u32>) {
    let (mut points, mut indices) = (Vec::new(), Vec::new());
    let mut quad =
        |[a, b, c, d]: [usize; 4]| indices.extend([a, b, c, a, c, d].map(|it| it as u32));
    let Shape::Turned(roundness) = shape else {
        for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let u = vec3(normal.z, normal.x, normal.y);
            let v = normal.cross(u);
            quad([0, 1, 2, 3].map(|corner| points.len() + corner));
            points.extend([-u - v, u - v, u + v, v - u].map(|corner| [normal + corner, normal]));
        }
        return (points, indices);
    };
    let power = |value: f32, exponent: f32| value.abs().powf(exponent).copysign(value);
    for ring in 0..=rings {
        let (up, out) = (PI * (ring as f32 / rings as f32 - 0.5)).sin_cos();
        let out = if ring % rings == 0 { 0.0 } else { out };
        for step in 0..rings {
            let way = Vec3::X.rotate_y(TAU * step as f32 / rings as f32);
            let at = |exponent| way * power(out, exponent) + Vec3::Y * power(up, exponent);
            points.push([at(roundness), at(2.0 - roundness)]);
            let (here, next) = (ring * rings + step, ring * rings + (step + 1) % rings);
            if ring < rings {
                quad([here, next, next + rings, here + rings]);
            }
        }
    }
    (points, indices)
}

/// Every part has a mesh of its own, as in an export from a BIM program.
pub(crate) fn write(out: &mut impl Write, megabytes: f32) -> io::Result<Value> {
    let parts = Plan::building().0;
    let turned = parts.iter().filter(|part| matches!(part.shape, Shape::Turned(_))).count();
    // A vertex takes 24 bytes and its two triangles 24 more. Blocks and JSON take about 3.3 MB.
    let vertices = (megabytes - 3.3).max(0.0) * 1e6 / 48.0 / turned as f32;
    let rings = ((vertices.sqrt() - 0.25).ceil() as usize).max(4);

    let (mut binary, mut triangles) = (Vec::<u8>::new(), 0);
    let [mut views, mut accessors, mut meshes, mut nodes]: [Vec<Value>; 4] = Default::default();
    for (index, Part { shape, corners: [low, high], material }) in parts.into_iter().enumerate() {
        let (half, (points, indices)) = ((high - low) / 2.0, unit_mesh(shape, rings));
        let positions: Vec<_> = points.iter().map(|it| it[0] * half).collect();
        let normals = points.iter().map(|it| (it[1] / half).normalize());
        let floats: Vec<_> =
            positions.iter().copied().chain(normals).map(<[f32; 3]>::from).collect();
        let [min, max] = [Vec3::min, Vec3::max].map(|it| positions.iter().copied().reduce(it));
        for bytes in [bytemuck::cast_slice::<_, u8>(&floats), bytemuck::cast_slice(&indices)] {
            views.push(json!({"buffer": 0, "byteOffset": binary.len(), "byteLength": bytes.len()}));
            binary.extend(bytes);
        }
        views[2 * index]["byteStride"] = 12.into();
        let (view, count) = (2 * index, points.len());
        accessors.extend([
            json!({"bufferView": view, "componentType": 5126, "count": count, "type": "VEC3",
                "min": min, "max": max}),
            json!({"bufferView": view, "componentType": 5126, "count": count, "type": "VEC3",
                "byteOffset": 12 * count}),
            json!({"bufferView": view + 1, "componentType": 5125, "count": indices.len(),
                "type": "SCALAR"}),
        ]);
        let attributes = json!({"POSITION": 3 * index, "NORMAL": 3 * index + 1});
        let material = MATERIALS.iter().position(|it| it.0 == material);
        let primitive =
            json!({"attributes": attributes, "indices": 3 * index + 2, "material": material});
        meshes.push(json!({"primitives": [primitive]}));
        nodes.push(json!({"mesh": index, "translation": low + half}));
        triangles += indices.len() / 3;
    }
    let materials = MATERIALS.map(|(name, color, metal, roughness)| {
        let pbr = json!({"baseColorFactor": color, "metallicFactor": metal, "roughnessFactor": roughness});
        let mode = if color[3] < 1.0 { "BLEND" } else { "OPAQUE" };
        json!({"name": name, "pbrMetallicRoughness": pbr, "alphaMode": mode})
    });
    let document = json!({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": Vec::from_iter(0..PARTS)}],
        "nodes": nodes, "meshes": meshes, "materials": materials, "accessors": accessors,
        "bufferViews": views, "buffers": [{"byteLength": binary.len()}],
    });
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let bytes = 28 + text.len() + binary.len();
    let word = |number: usize| (number as u32).to_le_bytes();
    out.write_all([*b"glTF", word(2), word(bytes), word(text.len()), *b"JSON"].as_flattened())?;
    out.write_all(&text)?;
    out.write_all([word(binary.len()), *b"BIN\0"].as_flattened())?;
    out.write_all(&binary)?;
    out.flush()?;

    Ok(json!({
        "bytes": bytes, "parts": PARTS, "triangles": triangles,
        "ground": vec3(STAIR_X_M - 2.5, 0.0, 0.0), "facing": Vec3::X,
        "tread": tread_top(0, TREADS / 2 - 1),
        "landing": tread_top(0, TREADS - 1) + Vec3::X * 1.15,
        "room": room(1, 3, 1.0) + vec3(2.0, 0.0, -2.0),
    }))
}

#[cfg_attr(test, allow(dead_code))]
fn main() -> io::Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    if let [path, megabytes] = &arguments[..]
        && let Ok(megabytes @ 0.0..=2000.0) = megabytes.parse()
    {
        println!("{}", write(&mut BufWriter::new(File::create(path)?), megabytes)?);
        return Ok(());
    }
    eprintln!("Usage: building OUT.glb MEGABYTES");
    std::process::exit(2)
}
