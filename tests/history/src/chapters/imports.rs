//! A model is rescaled, revised and entered, while blocks fall on it and on a window.

use std::sync::Arc;

use glam::Vec3;
use tulgey_teatime::AssetHash;
use tulgey_world::Adjustment::{Earlier, MetresAUnit, Replace, TrueScale, ZUp};
use tulgey_world::Message::{Adjust, StepInside, StepOut};
use tulgey_world::Property::{At, Files, Rotation, Size};
use tulgey_world::{Facts, File, Kind, Template};

use crate::dice::Dice;
use crate::play::{ANN, BEN, GUEST, Play};

fn file(name: &str, bounds: [Vec3; 2]) -> File {
    let facts = Facts::Model { bounds, triangles: 12, metres_a_unit: 0.0254, is_z_up: true };
    let (name, hash) = (name.into(), AssetHash::of(name.as_bytes()));
    File { name, hash, bytes: 1, facts, thumbnail: Vec::new() }
}

pub(super) fn play() -> Play {
    let (mut play, mut dice) = (Play::new(Template::Empty, 1), Dice(9));
    let first = file("first", [dice.vector(-40.0, -10.0), dice.vector(10.0, 40.0)]);
    // Flat, and with a zero of each sign.
    let second = file("second", [Vec3::new(-0.0, 0.0, -0.0), Vec3::new(31.0, 17.0, 0.0)]);
    let (at, turn) = (Vec3::Y * 0.6, dice.rotation());
    let properties =
        vec![Files(Some(first.into())), At(at), Rotation(turn), Size(Vec3::splat(0.8))];
    let id = play.create(Kind::Model, properties);
    play.create(Kind::Note, vec![At(at + Vec3::X * 0.3)]);
    let revision = Replace(Arc::new(second));
    for how in
        [TrueScale(true), revision, ZUp(false), Earlier(true), MetresAUnit(0.3), TrueScale(false)]
    {
        play.send(BEN, Adjust { id, how });
        play.loose(Kind::Box, dice.vector(-0.2, 0.2) + Vec3::Y * 2.5, dice.vector(0.1, 0.3));
        play.wait(40);
        play.restore();
    }
    let spot = dice.vector(-9.0, 9.0);
    play.refused(GUEST, StepInside { id, spot });
    play.send(ANN, StepInside { id, spot });
    play.restore();
    play.send(GUEST, StepOut);
    let text = play.island().export().expect("a world can be exported");
    play.note("document", text.as_bytes());
    play
}
