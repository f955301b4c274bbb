//! A pile is edited while it falls and while it sleeps, and bad edits are refused.

use glam::{Quat, Vec3};
use tulgey_world::Message::{Delete, Say, Set};
use tulgey_world::Property::{self, At, Name, Parent, Physics, Rotation, Size, Spin, Velocity};
use tulgey_world::{Color, Kind, Template};

use crate::dice::Dice;
use crate::play::{ANN, BEN, GUEST, Play};

pub(super) fn play() -> Play {
    let (mut play, mut dice) = (Play::new(Template::Empty, 2), Dice(3));
    let shelf = play.create(Kind::Box, vec![At(Vec3::Y), Size(Vec3::new(6.0, 0.125, 6.0))]);
    let resting = play.loose(Kind::Box, Vec3::new(2.0, 1.3, 2.0), Vec3::splat(0.4));
    play.until_asleep();
    play.send(BEN, Delete { id: shelf });
    play.restore();

    let mut pile = Vec::new();
    for turn in 0..40_u8 {
        let at = dice.vector(-0.4, 0.4) + Vec3::Y * 1.5;
        let id = play.loose(Kind::Box, at, dice.vector(0.2, 0.5));
        pile.push(id);
        play.wait(3);
        let older = pile[pile.len() / 2];
        let properties = match turn % 8 {
            0 => vec![Size(dice.vector(0.1, 0.6))],
            1 => vec![Property::Kind(Kind::Cylinder), Rotation(dice.rotation())],
            2 => vec![Name(format!("Jabberwock № {turn}")), Property::Color(Color([turn; 3]))],
            3 => vec![Physics(false)],
            4 => vec![Physics(true), Velocity(dice.vector(-3.0, 3.0)), Spin(dice.vector(0.0, 9.0))],
            5 => vec![Parent(Some(id)), At(dice.vector(-0.3, 0.3))],
            6 => vec![Parent(None), At(at + Vec3::Y), Property::Kind(Kind::Sphere)],
            _ => {
                play.send(BEN, Delete { id: pile.remove(0) });
                continue;
            }
        };
        play.set(older, properties);
        // The edit is still waiting to reach rapier.
        if turn % 3 == 0 {
            play.restore();
        }
    }
    assert!(play.at(resting).y < 1.0, "what lay on the shelf has fallen");
    play.restore_in_mid_collision();

    for property in [
        At(Vec3::NAN),
        Velocity(Vec3::INFINITY),
        Size(Vec3::splat(f32::MIN_POSITIVE)),
        Rotation(Quat::from_array([0.0; 4])),
        Parent(Some(resting)),
    ] {
        play.refused(ANN, Set { id: resting, properties: vec![property] });
    }
    play.send(GUEST, Say { text: " ’Twas brillig\r\n\u{3000}".into() });
    play.refused(GUEST, Say { text: "\u{85}\u{7}".into() });
    play.refused(GUEST, Delete { id: resting });
    play.refused(ANN, Delete { id: shelf });

    // The extremes that are allowed, and subnormal numbers, which some CPUs can flush to zero.
    let tiny = Vec3::splat(1e-41);
    play.set(resting, vec![At(Vec3::new(9999.0, 1.0, 1e-41)), Velocity(tiny), Spin(-tiny)]);
    play.loose(Kind::Sphere, Vec3::new(0.0, 2.0, 0.0), Vec3::new(0.001, 0.002, 0.001));
    play.loose(Kind::Cylinder, Vec3::new(0.0, 3.0, 0.0), Vec3::new(1000.0, 0.001, 3.0));
    play.wait(120);
    play
}
