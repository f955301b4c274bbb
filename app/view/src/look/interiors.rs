//! The two kinds of space that have walls: a room with windows, and a gallery under a skylight.

use glam::{Affine3A, Vec3};
use tulgey_scene::{Color, Light};

use super::palette::{CREAM, DARK_WOOD, DEEP_TEAL, WOOD};
use super::sculpt::{Sculpt, shifted, sized, speckle};

const WALL_M: f32 = 0.2;

pub(super) struct Interior {
    /// It casts no shadow, so that the light that is let in gives things theirs.
    pub(super) shell: Sculpt,
    pub(super) beams: Sculpt,
    pub(super) light: Light,
}

fn slab(sculpt: &mut Sculpt, from: impl Into<Vec3>, to: impl Into<Vec3>, color: Color) {
    let (from, to) = (from.into(), to.into());
    sculpt.block(sized(from.midpoint(to), (to - from).abs()), color);
}

/// Boards or flags of this width and length, with every other row `staggered` by a share of that.
fn floor(
    sculpt: &mut Sculpt,
    [least, most]: [Vec3; 2],
    [width, length]: [f32; 2],
    staggered: f32,
    colors: [u32; 2],
) {
    let size = most - least;
    for row in 0..(size.x / width).ceil() as u32 {
        let [left, right] = [row, row + 1].map(|it| (least.x + it as f32 * width).min(most.x));
        for piece in 0..=(size.z / length).ceil() as u32 {
            let along = |it: u32| least.z + (it as f32 - (row as f32 * staggered).fract()) * length;
            let [far, near] = [piece, piece + 1].map(|it| along(it).clamp(least.z, most.z));
            let corners = [[left, far], [left, near], [right, near], [right, far]]
                .map(|[x, z]| Vec3::new(x, 0.0, z));
            let shade = speckle(corners[0], 5) * 0.5 + 0.5;
            sculpt.face(&corners, Color::hex(colors[0]).mix(Color::hex(colors[1]), shade));
        }
    }
}

/// Runs round all four walls between two heights, and stands out from them by `depth`.
fn band(
    sculpt: &mut Sculpt,
    [least, most]: [Vec3; 2],
    [low, high]: [f32; 2],
    depth: f32,
    color: Color,
) {
    for (z, inward) in [(least.z, 1.0), (most.z, -1.0)] {
        slab(
            sculpt,
            [least.x, low, z - inward * WALL_M],
            [most.x, high, z + inward * depth],
            color,
        );
    }
    for (x, inward) in [(least.x, 1.0), (most.x, -1.0)] {
        slab(
            sculpt,
            [x - inward * WALL_M, low, least.z],
            [x + inward * depth, high, most.z],
            color.times(0.94),
        );
    }
}

fn daylight(toward_sun: Vec3, sun: Color, shade: Color) -> Light {
    Light {
        toward_sun,
        sun,
        from_above: shade,
        from_below: shade.times(0.95),
        zenith: Color::hex(0x4f_9ee6),
        horizon: Color::hex(0xe6_eef2),
        haze_m: 160.0,
    }
}

pub(super) fn room(air @ [least, most]: [Vec3; 2]) -> Interior {
    const WINDOW: [f32; 2] = [1.0, 2.7];
    let (mut shell, plaster, trim) = (Sculpt::default(), Color::hex(0xf1_e2c8), Color::hex(CREAM));
    floor(&mut shell, air, [0.25, 2.0], 0.37, [WOOD, 0xb9_8252]);
    band(&mut shell, air, [0.0, WINDOW[0] - 0.05], 0.008, Color::hex(0x7f_a59c));
    band(&mut shell, air, [0.0, 0.12], 0.016, trim);
    band(&mut shell, air, [WINDOW[0] - 0.05, WINDOW[0]], 0.02, trim);
    band(&mut shell, air, [WINDOW[1], most.y], 0.0, plaster);
    for (z, outward) in [(least.z, -WALL_M), (most.z, WALL_M)] {
        slab(&mut shell, [least.x, WINDOW[0], z], [most.x, WINDOW[1], z + outward], plaster);
    }
    // Each side wall is seven bays, of which every other one is a window.
    let bay = |index: f32| least.z + (most.z - least.z) * index / 7.0;
    for (index, (x, outward)) in (0..7_u8)
        .flat_map(|it| [(least.x, -WALL_M), (most.x, WALL_M)].map(|side| (f32::from(it), side)))
    {
        if index % 2.0 == 0.0 {
            slab(
                &mut shell,
                [x, WINDOW[0], bay(index)],
                [x + outward, WINDOW[1], bay(index + 1.0)],
                plaster.times(0.94),
            );
            continue;
        }
        let middle = Vec3::new(x + outward / 2.0, WINDOW[0].midpoint(WINDOW[1]), bay(index + 0.5));
        shell.block(sized(middle, [0.05, WINDOW[1] - WINDOW[0], 0.05]), trim);
        shell.block(sized(middle + Vec3::Y * 0.3, [0.04, 0.05, bay(1.0) - bay(0.0)]), trim);
    }
    slab(&mut shell, least.with_y(most.y), most + Vec3::Y * WALL_M, trim);
    for index in 1..7_u8 {
        let z = bay(f32::from(index));
        slab(
            &mut shell,
            [least.x, most.y - 0.18, z - 0.07],
            [most.x, most.y, z + 0.07],
            Color::hex(DARK_WOOD),
        );
    }
    let lawn = [600.0, 60.0, 0.0].map(|radius| (radius, 0.0));
    shell.lathe(shifted(Vec3::NEG_Y * 0.3), &lawn, 12, Color::hex(0x86_b356));
    let light = daylight(
        Vec3::new(-0.4, 0.85, 0.35),
        Color::linear(0.42, 0.37, 0.28),
        Color::linear(0.66, 0.63, 0.6),
    );
    Interior { shell, beams: Sculpt::default(), light }
}

pub(super) fn gallery(air @ [least, most]: [Vec3; 2]) -> Interior {
    const SKYLIGHT_M: f32 = 2.0;
    const BAY_M: f32 = 4.0;
    let ([mut shell, mut beams], white) = (<[Sculpt; 2]>::default(), Color::hex(0xf6_f4f0));
    floor(&mut shell, air, [1.0, 1.0], 0.0, [0xcf_c9c0, 0xbd_b7b0]);
    band(&mut shell, air, [0.0, most.y], 0.0, white);
    band(&mut shell, air, [0.0, 0.15], 0.015, Color::hex(0x55_5866));
    band(&mut shell, air, [most.y - 0.9, most.y - 0.8], 0.06, white.times(0.85));
    for side in [-1.0, 1.0] {
        slab(
            &mut beams,
            [side * SKYLIGHT_M, most.y, least.z],
            [side * most.x, most.y + 0.5, most.z],
            white.times(0.92),
        );
        for bay in 1..((most.z - least.z) / BAY_M).round() as u32 {
            let at = Vec3::new(side * most.x, (most.y - 0.9) / 2.0, least.z + bay as f32 * BAY_M);
            shell.block(sized(at, [0.08, most.y - 0.9, 0.36]), white.times(0.8));
        }
    }
    slab(
        &mut shell,
        [-SKYLIGHT_M, 0.15, least.z],
        [SKYLIGHT_M, most.y - 0.9, least.z + 0.02],
        Color::hex(DEEP_TEAL),
    );
    for bar in 0..=((most.z - least.z) / 2.0).round() as u32 {
        let at = Vec3::new(0.0, most.y + 0.4, least.z + 2.0 * bar as f32);
        beams.block(
            Affine3A::from_translation(at) * sized(Vec3::ZERO, [2.0 * SKYLIGHT_M, 0.12, 0.08]),
            Color::hex(0x55_5866),
        );
    }
    let light = daylight(
        Vec3::new(0.1, 0.95, 0.3),
        Color::linear(0.34, 0.33, 0.3),
        Color::linear(0.8, 0.79, 0.78),
    );
    Interior { shell, beams, light }
}
