//! The terrain's triangles, cut where lawn, meadow and sand meet so that their edges run clean.

use glam::Vec3;
use tulgey_scene::Color;
use tulgey_world::landscape::{CELL_SIZE, GRID_POINTS, LAWN_RADIUS, Landscape, SEA_LEVEL};

use super::scenery::Land;
use super::sculpt::speckle;
use super::sea::VISIBLE_DEPTH_M;

/// Ground that rises faster than this is bare rock.
const STEEPEST_GRASS: f32 = 0.85;
const GRASS_ABOVE_M: f32 = -0.22;
const WET_BELOW_M: f32 = SEA_LEVEL + 0.13;

/// Cuts a convex polygon where `field` is zero, into the part below and the part above.
fn split(polygon: &[Vec3], field: impl Fn(Vec3) -> f32) -> [Vec<Vec3>; 2] {
    let mut parts = [Vec::new(), Vec::new()];
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (start, end) = (field(from), field(to));
        parts[usize::from(start > 0.0)].push(from);
        if (start > 0.0) != (end > 0.0) {
            let crossing = from.lerp(to, start / (start - end));
            parts.iter_mut().for_each(|part| part.push(crossing));
        }
    }
    parts
}

/// Broad patches, from −1 to 1.
fn patches(at: Vec3) -> f32 {
    ((at.x * 0.31 + (at.z * 0.23).sin() * 2.0).sin() + (at.z * 0.37 + at.x * 0.11).sin()) / 2.0
}

pub(super) fn add(land: &mut Land, landscape: &Landscape) {
    let cells = 0..GRID_POINTS - 1;
    for (column, row) in
        cells.clone().flat_map(|column| cells.clone().map(move |row| (column, row)))
    {
        for corners in [[(0, 0), (0, 1), (1, 0)], [(0, 1), (1, 1), (1, 0)]] {
            let triangle = corners.map(|(x, z)| landscape.grid_point(column + x, row + z));
            if triangle.iter().any(|corner| corner.y > SEA_LEVEL - VISIBLE_DEPTH_M) {
                add_triangle(land, landscape, triangle);
            }
        }
    }
}

/// The rise over the run, smoothed across a cell or two.
fn slope(landscape: &Landscape, at: Vec3) -> f32 {
    let height = |x: f32, z: f32| landscape.height_at(at.x + x, at.z + z);
    (height(1.0, 0.0) - height(-1.0, 0.0)).hypot(height(0.0, 1.0) - height(0.0, -1.0)) / 2.0
}

fn add_triangle(land: &mut Land, landscape: &Landscape, triangle: [Vec3; 3]) {
    let [a, b, c] = triangle;
    let centre = (a + b + c) / 3.0;
    let grain = speckle(centre, 0);
    let mesh = land.at(centre);
    let [soil, rock] = split(&triangle, |at| slope(landscape, at) - STEEPEST_GRASS);
    mesh.face(&rock, Color::hex(0xc2_ab94).mix(Color::hex(0xa8_9a92), grain * 0.5 + 0.5));

    let [sand, grass] = split(&soil, |at| at.y - GRASS_ABOVE_M - 0.06 * patches(at * 2.5));
    let [wet, dry] = split(&sand, |at| at.y - WET_BELOW_M);
    let sunk = ((SEA_LEVEL - centre.y) / VISIBLE_DEPTH_M).clamp(0.0, 1.0);
    mesh.face(
        &wet,
        Color::hex(0xe9_c58c).mix(Color::hex(0x3c_c0c0), sunk).times(1.0 + 0.02 * grain),
    );
    mesh.face(&dry, Color::hex(0xfb_dfa6).times(1.0 + 0.025 * grain));

    let [lawn, meadow] = split(&grass, |at| at.x.hypot(at.z) - LAWN_RADIUS);
    // Fainter stripes across the first give the eyes something to judge distance by.
    let stripe = |along: f32| (along / CELL_SIZE).floor().rem_euclid(2.0);
    let pale = 0.72 * stripe(centre.x) + 0.28 * stripe(centre.z);
    let mown = Color::hex(0x80_b148).mix(Color::hex(0x9d_c454), pale);
    mesh.face(&lawn, mown.times(1.0 + 0.012 * grain + 0.04 * patches(centre)));
    let sunny = (0.4 + 0.35 * patches(centre) + 0.05 * centre.y).clamp(0.0, 1.0);
    let green = Color::hex(0x62_a347).mix(Color::hex(0xa3_c24e), sunny);
    mesh.face(&meadow, green.times(1.0 + 0.06 * grain));
}
