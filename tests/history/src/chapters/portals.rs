//! Things fall and fly through portals between spaces of each look, and are carried through.

use glam::{Quat, Vec3};
use tulgey_world::Message::{Carry, Go, Grab, Release, Undo};
use tulgey_world::{Action, Goal, Kind, Link, Placement, Property, Setting, SpaceId, Template};

use crate::dice::Dice;
use crate::play::{ANN, BEN, GUEST, Play};

pub(super) fn play() -> Play {
    let (mut play, mut dice) = (Play::new(Template::Empty, 7), Dice(9));
    for (number, setting) in
        [(1001, Setting::Room), (1002, Setting::Gallery), (1003, Setting::Island { seed: 3 })]
    {
        play.act(ANN, Action::MakeSpace { number, setting, name: String::new() });
    }
    let spaces: Vec<_> =
        play.world().spaces().map(|(id, _)| id).filter(|id| *id != SpaceId::HOME).collect();
    let portal = |at, rotation, to| {
        vec![Property::At(at), Property::Rotation(rotation), Property::Link(Some(Link::to(to)))]
    };
    let mut thrown = Vec::new();
    for (x, space) in [-4.0, 0.0, 4.0].into_iter().zip(&spaces) {
        let tilt = Quat::from_vec4(dice.vector(-0.08, 0.08).extend(1.0));
        play.create(Kind::Portal, portal(Vec3::new(x, 1.1, -2.0), tilt, Goal::Space(*space)));
        let id = play.loose(Kind::Box, Vec3::new(x, 1.4, -0.5), dice.vector(0.2, 0.4));
        play.set(
            id,
            vec![Property::Velocity(Vec3::NEG_Z * 9.0), Property::Spin(dice.vector(-5.0, 5.0))],
        );
        thrown.push(id);
    }
    // A ball falls without end, from one level portal into another.
    let level = |side: f32| Quat::from_xyzw(side, 0.0, 0.0, 1.0);
    let ceiling = play.create(
        Kind::Portal,
        portal(Vec3::new(9.0, 4.0, 0.0), level(1.0), Goal::Space(SpaceId::HOME)),
    );
    play.create(Kind::Portal, portal(Vec3::new(9.0, 1.0, 0.0), level(-1.0), Goal::Portal(ceiling)));
    let ball = play.loose(Kind::Sphere, Vec3::new(9.0, 3.0, 0.0), Vec3::splat(0.3));
    play.wait(8);
    play.restore();
    play.wait(120);
    assert!(play.world().object(ball).unwrap().velocity.y < -10.0, "the ball is still falling");
    assert!(
        thrown
            .iter()
            .zip(&spaces)
            .all(|(id, space)| play.world().object(*id).unwrap().space == *space)
    );

    let (id, space, placement) =
        (thrown[0], spaces[1], Placement { at: Vec3::Y, rotation: dice.rotation() });
    for message in
        [Grab { id }, Go { space }, Carry { id, space, placement }, Release { id, throw: None }]
    {
        play.send(GUEST, message);
        play.wait(5);
    }
    play.act(BEN, Action::DeleteSpace(space));
    play.restore();
    play.send(BEN, Undo);
    play.wait(60);
    play
}
