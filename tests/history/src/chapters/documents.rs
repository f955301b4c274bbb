//! A world in motion is exported, and the import carries on, as it does in an upgrade.

use glam::Vec3;
use tulgey_teatime::Island;
use tulgey_world::Message::{Delete, Grab};
use tulgey_world::Property::{Name, Rotation, Velocity};
use tulgey_world::{Kind, Template};

use crate::dice::Dice;
use crate::play::{ANN, BEN, Play};

pub(super) fn play() -> Play {
    let (mut play, mut dice) = (Play::new(Template::Island, 42), Dice(5));
    let pyramid = play.at(play.named("block-6"));
    for kind in [Kind::Box, Kind::Sphere, Kind::Cylinder] {
        let at = pyramid + dice.vector(-0.2, 0.2) + Vec3::Z * 0.9;
        let id = play.loose(kind, at, dice.vector(0.15, 0.3));
        let name = Name(format!("\"{kind:?}\"\r\n🦔"));
        play.set(id, vec![name, Rotation(dice.rotation()), Velocity(Vec3::new(0.0, 1.0, -5.0))]);
    }
    play.send(ANN, Delete { id: play.named("peg") });
    play.send(BEN, Grab { id: play.named("mallet") });

    for _ in 0..2 {
        play.restore_in_mid_collision();
        let text = play.island().export().expect("a world can be exported");
        play.note("document", text.as_bytes());
        play.open(Island::import(&text).expect("an export can be imported"));
        assert!(play.island().export().is_ok_and(|again| again == text), "nothing was changed");
        play.wait(5);
    }
    play.wait(120);
    play
}
