//! Where the plants and rocks go.

use std::f32::consts::TAU;
use std::ops::Range;

use glam::{Vec2, Vec3};

use super::buildings::{JETTY, Part, Solid};
use super::numbers::{Dice, Tidy, facing};
use super::terrain::{HEADLAND, Terrain};
use super::{LAWN_RADIUS, SEA_LEVEL};

/// Each thing that a rule asks for gets this many tries at a place.
const TRIES: u32 = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecorKind {
    /// Its trunk rises straight for 2 m, and then leans the way that it faces.
    Palm,
    Broadleaf,
    Blossom,
    Pine,
    Bush,
    /// About 2 m across and 1 m high.
    Rock,
    Pebble,
    Flowers,
    Grass,
    SteppingStone,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decor {
    pub kind: DecorKind,
    /// Where it meets the ground.
    pub position: Vec3,
    /// The turn about +y.
    pub heading: f32,
    /// Its size, as a multiple of the usual one.
    pub scale: f32,
    /// Random bits for its shape and colour.
    pub variety: u32,
}

impl Decor {
    pub(super) fn solid(&self) -> Option<Solid> {
        let foot = self.position - Vec3::Y * 0.4 * self.scale;
        let trunk = |radius: f32| {
            Some(Solid::cylinder(Part::Trunk, foot, radius * self.scale, 2.6 * self.scale))
        };
        match self.kind {
            DecorKind::Palm | DecorKind::Pine => trunk(0.19),
            DecorKind::Broadleaf | DecorKind::Blossom => trunk(0.22),
            DecorKind::Rock => {
                let size = Vec3::new(1.5, 1.25, 1.2) * self.scale;
                Some(Solid::block(Part::Rock, foot, size, self.heading))
            }
            _ => None,
        }
    }

    /// The radius that it keeps to itself.
    fn room(&self) -> f32 {
        self.scale
            * match self.kind {
                DecorKind::Broadleaf | DecorKind::Blossom => 1.5,
                DecorKind::Palm | DecorKind::Pine => 1.15,
                DecorKind::Rock => 0.8,
                DecorKind::Bush | DecorKind::SteppingStone => 0.55,
                DecorKind::Pebble | DecorKind::Flowers | DecorKind::Grass => 0.25,
            }
    }

    fn spot(&self) -> Vec2 {
        Vec2::new(self.position.x, self.position.z)
    }
}

/// These frame the first view, whatever the seed: kind, x, z, heading and scale.
const COMPOSED: [(DecorKind, f32, f32, f32, f32); 11] = [
    (DecorKind::Blossom, -11.6, -11.0, 0.4, 1.35),
    (DecorKind::Broadleaf, -14.0, -6.5, 2.0, 1.15),
    (DecorKind::Palm, -2.6, -17.2, -0.9, 1.1),
    (DecorKind::Palm, -4.6, -18.2, 0.7, 0.85),
    (DecorKind::Palm, 8.2, -17.4, 0.9, 1.0),
    (DecorKind::Palm, 13.6, -11.4, 0.2, 1.25),
    (DecorKind::Broadleaf, 16.0, -8.6, 4.0, 1.2),
    (DecorKind::Rock, 9.6, -16.6, 0.5, 0.6),
    (DecorKind::Rock, -4.5, -27.5, 1.2, 1.7),
    (DecorKind::Bush, -9.6, -6.6, 0.0, 1.0),
    (DecorKind::Bush, -8.6, -12.0, 1.0, 1.1),
];

struct Rule {
    kind: DecorKind,
    count: u32,
    /// From the origin.
    distance: Range<f32>,
    height: Range<f32>,
    steepest: f32,
    scale: Range<f32>,
}

const fn rule(
    kind: DecorKind,
    count: u32,
    distance: Range<f32>,
    height: Range<f32>,
    steepest: f32,
    scale: Range<f32>,
) -> Rule {
    Rule { kind, count, distance, height, steepest, scale }
}

const GRASSY: Range<f32> = -0.12..20.0;
const SANDY: Range<f32> = SEA_LEVEL + 0.3..-0.2;

/// The large come first, so that the small fill in round them.
const RULES: [Rule; 11] = [
    rule(DecorKind::Pine, 26, 17.0..34.0, 1.6..20.0, 0.9, 0.8..1.35),
    rule(DecorKind::Blossom, 5, 15.0..26.0, -0.1..2.5, 0.5, 0.85..1.15),
    rule(DecorKind::Broadleaf, 20, 15.5..32.0, -0.1..3.0, 0.6, 0.8..1.25),
    rule(DecorKind::Palm, 16, 18.0..40.0, SANDY, 0.4, 0.75..1.15),
    rule(DecorKind::Rock, 20, 22.0..44.0, SEA_LEVEL - 0.8..SEA_LEVEL + 0.3, 3.0, 0.7..1.9),
    rule(DecorKind::Rock, 9, 15.0..32.0, GRASSY, 0.7, 0.5..1.1),
    rule(DecorKind::Bush, 44, LAWN_RADIUS + 0.7..30.0, GRASSY, 0.6, 0.7..1.3),
    rule(DecorKind::Pebble, 40, 16.0..40.0, SEA_LEVEL - 0.2..-0.3, 0.5, 0.6..1.5),
    rule(DecorKind::Flowers, 80, LAWN_RADIUS + 0.1..LAWN_RADIUS + 2.0, GRASSY, 0.5, 0.8..1.2),
    rule(DecorKind::Flowers, 50, 15.0..38.0, GRASSY, 0.5, 0.8..1.2),
    rule(DecorKind::Grass, 190, LAWN_RADIUS + 0.1..36.0, -0.4..20.0, 0.6, 0.7..1.4),
];

pub(super) fn scatter(terrain: &Terrain, buildings: &[Solid], dice: &mut Dice) -> Vec<Decor> {
    let make = |dice: &mut Dice, kind, at: Vec2, heading: f32, scale| Decor {
        kind,
        position: terrain.on_ground(at),
        heading: heading.tidy(),
        scale,
        variety: dice.bits() as u32,
    };
    let mut all = Vec::new();
    for (kind, x, z, heading, scale) in COMPOSED {
        all.push(make(dice, kind, Vec2::new(x, z), heading, scale));
    }
    for step in 0..10 {
        let back = 0.9 + step as f32 * 0.98;
        let at = Vec2::new(JETTY.x - 0.9 + 0.9 * libm::cosf(back * 0.36), JETTY.z + back);
        let (heading, scale) = (dice.between(0.0, TAU), dice.between(0.9, 1.1));
        all.push(make(dice, DecorKind::SteppingStone, at, heading, scale));
    }
    for step in 0..9 {
        let at = HEADLAND + facing(step as f32 * TAU / 9.0) * dice.between(6.0, 7.2);
        let (heading, scale) = (dice.between(0.0, TAU), dice.between(1.3, 2.2));
        all.push(make(dice, DecorKind::Rock, at, heading, scale));
    }
    // Beds at the foot of the pavilion, to either side of the way in.
    for (x, z) in [(-8.3, -5.9), (-8.9, -6.0), (-7.7, -5.5), (-1.3, -9.0), (-1.5, -9.9)] {
        let heading = dice.between(0.0, TAU);
        all.push(make(dice, DecorKind::Flowers, Vec2::new(x, z), heading, 1.2));
    }

    for rule in &RULES {
        let mut wanted = rule.count;
        for _ in 0..rule.count * TRIES {
            let bearing = dice.between(0.0, TAU);
            let at = facing(bearing) * dice.between(rule.distance.start, rule.distance.end);
            if !rule.height.contains(&terrain.on_ground(at).y) || terrain.slope(at) > rule.steepest
            {
                continue;
            }
            // Palms lean out to sea.
            let spread = if rule.kind == DecorKind::Palm { 0.8 } else { TAU };
            let heading = bearing + dice.between(-spread, spread);
            let scale = dice.between(rule.scale.start, rule.scale.end);
            let new = make(dice, rule.kind, at, heading, scale);
            let is_apart = |old: &Decor| old.spot().distance(at) > old.room() + new.room();
            if !blocks_the_view(&new)
                && buildings.iter().all(|solid| solid.clearance(at) > new.room() * 1.5)
                && all.iter().all(is_apart)
            {
                all.push(new);
                wanted -= 1;
                if wanted == 0 {
                    break;
                }
            }
        }
    }
    all
}

/// Whether it would stand between the lawn and the bay or the lighthouse.
fn blocks_the_view(decor: &Decor) -> bool {
    let Vec3 { x, z, .. } = decor.position;
    let is_in_view = z < 0.0 && x > 0.55 * z && x < -0.9 * z;
    is_in_view && decor.room() > 0.3 * decor.scale && (decor.kind != DecorKind::Rock || z > -26.0)
}
