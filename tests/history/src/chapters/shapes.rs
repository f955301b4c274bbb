//! Irregular things of every kind, tumbling onto a hillside and onto one another.

use glam::Vec3;
use tulgey_world::Property::{At, Parent, Rotation, Size, Spin, Velocity};
use tulgey_world::landscape::Landscape;
use tulgey_world::{Kind, Sound, Template};

use crate::dice::Dice;
use crate::play::Play;

const SEED: u32 = 1865;
const SOLID: [Kind; 3] = [Kind::Box, Kind::Sphere, Kind::Cylinder];

pub(super) fn play() -> Play {
    let (mut play, mut dice) = (Play::new(Template::Island, SEED), Dice(1));
    let (x, z) = (-11.0, 16.0);
    let ground = Vec3::new(x, Landscape::new(SEED.into()).height_at(x, z), z);
    assert!(ground.y > 0.5, "this is on a hill");

    for index in 0..48_u8 {
        let at = ground + dice.vector(-0.7, 0.7) + Vec3::Y * (1.5 + 0.12 * f32::from(index));
        let size = dice.vector(0.15, 0.7);
        let (kind, size) = match index % 6 {
            0 => (Kind::Sphere, Vec3::splat(size.x)),
            1 => (Kind::Cylinder, size.with_z(size.x)),
            2 => (Kind::Group, size),
            other => (SOLID[usize::from(other % 3)], size),
        };
        let id = play.loose(kind, at, size);
        let (velocity, spin) = (dice.vector(-1.0, 1.0), dice.vector(-6.0, 6.0));
        play.set(id, vec![Rotation(dice.rotation()), Velocity(velocity), Spin(spin)]);
        if kind == Kind::Group {
            // Each part hangs on the one before, so that placements are multiplied.
            SOLID.into_iter().fold(id, |parent, kind| {
                let (at, size) = (At(dice.vector(-0.2, 0.2)), Size(dice.vector(0.1, 0.4)));
                play.create(kind, vec![Parent(Some(parent)), at, size, Rotation(dice.rotation())])
            });
        }
    }
    play.until("something lands on the hill", |play| play.heard(Sound::Turf));
    for _ in 0..6 {
        play.restore_in_mid_collision();
        play.wait(11);
    }
    play.wait(180);
    play
}
