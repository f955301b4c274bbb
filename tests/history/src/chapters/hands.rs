//! Things are grabbed, swung, thrown, carried, and dropped by people who stall or leave.

use glam::{Quat, Vec3};
use tulgey_world::Message::{Grab, Hold, Hover, Release, StillHolding};
use tulgey_world::{ObjectId, Placement, Template, Throw};

use crate::dice::Dice;
use crate::play::{ANN, BEN, GUEST, Play, Who};

pub(super) fn play() -> Play {
    let (mut play, mut dice) = (Play::new(Template::Island, 7), Dice(2));
    play.wait(5);

    let [handle, mallet, ball] = ["mallet-handle", "mallet", "ball-blue"].map(|it| play.named(it));
    let lay = play.at(ball);
    play.send(GUEST, Hover { pointer: 1, id: Some(handle) });
    play.send(GUEST, Grab { id: handle });
    play.refused(BEN, Grab { id: mallet });
    carry(&mut play, GUEST, mallet, lay + Vec3::new(-0.6, 0.46, 0.0), &mut dice);
    play.restore();
    carry(&mut play, GUEST, mallet, lay + Vec3::new(0.8, 0.46, 0.0), &mut dice);
    assert!(play.at(ball).distance(lay) > 0.3, "the mallet has struck the ball");
    play.send(GUEST, Release { id: mallet, throw: None });

    // Thrown at the top of the tower, with more spin than the world allows.
    let (cube, top) = (play.named("block-31"), play.named("block-30"));
    play.send(BEN, Grab { id: cube });
    let at = Vec3::new(2.7, 1.8, -4.5);
    carry(&mut play, BEN, cube, at, &mut dice);
    let (velocity, spin) = (Vec3::new(0.3, 0.7, -9.0), dice.vector(25.0, 45.0));
    let placement = Placement { at, rotation: dice.rotation() };
    play.send(BEN, Release { id: cube, throw: Some(Throw { placement, velocity, spin }) });
    play.restore();
    play.restore_in_mid_collision();
    play.until("the top falls", |play| play.at(top).y < 1.0);

    let hoop = play.named("hoop-1");
    play.refused(GUEST, Grab { id: hoop });
    play.send(ANN, Grab { id: hoop });
    carry(&mut play, ANN, hoop, Vec3::new(1.0, 0.2, 1.0), &mut dice);
    play.send(ANN, Release { id: hoop, throw: None });
    assert!(play.at(hoop).x < 1.1, "the fixed hoop has been moved");

    for (who, id, x) in [(ANN, cube, 0.9), (BEN, mallet, 1.2), (GUEST, ball, 3.0)] {
        play.send(who, Grab { id });
        carry(&mut play, who, id, Vec3::new(x, 1.5, 1.0), &mut dice);
    }
    play.depart(BEN);
    assert_eq!(play.world().grips().len(), 2);
    play.until("the guest stalls", |play| {
        play.send(ANN, StillHolding);
        !play.world().grips().contains_key(&ball)
    });
    assert!(play.world().grips().contains_key(&cube));
    play.depart(ANN);
    play.wait(90);
    play
}

/// Moves a held thing along a line in half a second, with a hand that trembles.
fn carry(play: &mut Play, who: Who, id: ObjectId, to: Vec3, dice: &mut Dice) {
    let from = play.at(id);
    for tick in 1..=15_u8 {
        let at = from.lerp(to, f32::from(tick) / 15.0) + dice.vector(-0.004, 0.004);
        let rotation = Quat::from_vec4(dice.vector(-0.03, 0.03).extend(1.0));
        play.send(who, Hold { id, placement: Placement { at, rotation } });
        play.wait(2);
    }
}
