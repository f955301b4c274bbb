//! Things are lost at sea, or beyond the edge of the world, and come back.

use glam::Vec3;
use tulgey_world::Property::{Spin, Velocity};
use tulgey_world::{Kind, Sound, Template};

use crate::dice::Dice;
use crate::play::Play;

pub(super) fn play() -> Play {
    let (mut play, mut dice) = (Play::new(Template::Island, 7), Dice(4));
    let home = Vec3::new(2.0, 0.3, 2.0);
    let thrown = play.loose(Kind::Box, home, dice.vector(0.3, 0.5));
    play.set(thrown, vec![Velocity(Vec3::new(-2.0, 15.0, -15.0)), Spin(dice.vector(-9.0, 9.0))]);
    play.until("it splashes", |play| play.heard(Sound::Water));
    play.restore();
    play.until("it is home", |play| play.at(thrown).distance(home) < 1.0);
    // It is back in the world's own state, but not yet in rapier's.
    play.restore();

    // These have no dry home, so they all come back at the origin, inside one another.
    let homeless = [Kind::Box, Kind::Sphere, Kind::Cylinder].map(|kind| {
        play.loose(kind, dice.vector(-2.0, 2.0).with_y(1.0) + Vec3::X * 200.0, Vec3::splat(0.4))
    });
    let far = play.loose(Kind::Cylinder, Vec3::new(9990.0, 50.0, 0.0), dice.vector(0.2, 0.5));
    play.set(far, vec![Velocity(Vec3::X * 100.0)]);
    play.until("all are on the lawn", |play| {
        homeless.iter().chain([&far]).all(|id| play.at(*id).length() < 3.0)
    });
    play.restore_in_mid_collision();
    play.wait(120);
    play
}
