use super::*;

fn placed(at: [f32; 3]) -> Placement {
    Placement { at: at.into(), ..Placement::default() }
}

/// Ann holds a loose block two metres up.
fn holding() -> (Play, ObjectId) {
    let mut play = Play::new(Template::Empty);
    let id = play.block([0.0, 0.25, 0.0], true);
    play.wait(3.0);
    play.send(ANN, Message::Grab { id }).unwrap();
    play.send(ANN, Message::Hold { id, placement: placed([0.0, 2.0, 0.0]) }).unwrap();
    play.wait(0.5);
    assert_near(play.at(id), [0.0, 2.0, 0.0], 0.001);
    (play, id)
}

#[test]
fn a_second_grab_is_refused_until_the_first_hand_lets_go() {
    let (mut play, id) = holding();
    for locked in [
        Message::Grab { id },
        Message::Hold { id, placement: placed([0.0; 3]) },
        Message::Release { id, throw: None },
        Message::Set { id, properties: vec![] },
        Message::Delete { id },
    ] {
        assert_eq!(play.send(BEN, locked).unwrap_err(), "Ann is holding that.");
    }
    play.send(ANN, Message::Release { id, throw: None }).unwrap();
    play.send(BEN, Message::Grab { id }).unwrap();
}

#[test]
fn whoever_leaves_lets_go() {
    let (mut play, id) = holding();
    play.island.depart(&Origin::pretend(ANN.0, ANN.1, 0).sender);
    play.wait(2.0);
    assert_near(play.at(id), [0.0, 0.25, 0.0], 0.01);
}

#[test]
fn whoever_stalls_lets_go_but_a_still_hand_does_not() {
    let (mut play, id) = holding();
    for _ in 0..5 {
        play.send(ANN, Message::StillHolding).unwrap();
        play.wait(2.0);
    }
    assert_near(play.at(id), [0.0, 2.0, 0.0], 0.001);
    play.wait(3.0);
    assert!(play.world().grips().is_empty());
    assert_near(play.at(id), [0.0, 0.25, 0.0], 0.01);
}

#[test]
fn a_throw_leaves_the_hand_with_its_velocity() {
    let (mut play, id) = holding();
    let throw = Throw {
        placement: placed([0.5, 2.0, 0.0]),
        velocity: Vec3::new(4.0, 3.0, 0.0),
        spin: Vec3::ZERO,
    };
    play.send(ANN, Message::Release { id, throw: Some(throw) }).unwrap();
    play.wait(0.5);
    assert_near(play.at(id), [0.5 + 2.0, 2.0 + 1.5 - 9.81 / 8.0, 0.0], 0.08);
}

#[test]
fn a_held_thing_cannot_be_pushed_or_let_go_through_the_floor() {
    let (mut play, id) = holding();
    let placement = placed([0.0, -3.0, 0.0]);
    play.send(ANN, Message::Hold { id, placement }).unwrap();
    play.wait(1.0);
    let throw = Some(Throw { placement, velocity: Vec3::ZERO, spin: Vec3::ZERO });
    play.send(ANN, Message::Release { id, throw }).unwrap();
    assert!(play.at(id).y > 0.2, "{}", play.at(id));
}

#[test]
fn a_fixed_thing_stays_where_it_is_put_as_one_edit() {
    let mut play = Play::new(Template::Empty);
    let id = play.block([0.0, 1.0, 0.0], false);
    play.send(BEN, Message::Grab { id }).unwrap();
    for x in [1.0, 2.0, 3.0] {
        play.send(BEN, Message::Hold { id, placement: placed([x, 1.0, 0.0]) }).unwrap();
        play.wait(0.1);
    }
    play.send(BEN, Message::Release { id, throw: None }).unwrap();
    play.wait(1.0);
    assert_eq!(play.at(id), Vec3::new(3.0, 1.0, 0.0));
    assert_eq!(play.steps(BEN), [1, 0]);
}

#[test]
fn a_swung_mallet_drives_a_ball_across_the_lawn_and_the_ball_stops() {
    let mut play = Play::new(Template::Island);
    let (mallet, _) =
        play.objects().into_iter().find(|(_, it)| it.kind == Kind::Group && it.physics).unwrap();
    let properties = vec![
        Property::At(Vec3::new(0.0, 0.08, 0.0)),
        Property::Size(Vec3::splat(0.16)),
        Property::Physics(true),
    ];
    let ball = play.create(Kind::Sphere, properties).unwrap();
    let height = play.world().object(mallet).unwrap().size.y / 2.0 + 0.02;
    play.set(mallet, Property::At(Vec3::new(-1.0, height, 0.0))).unwrap();
    play.send(ANN, Message::Grab { id: mallet }).unwrap();
    play.island.take_signals();
    for frame in 0..25_u8 {
        let placement = placed([-1.0 + 0.04 * f32::from(frame), height, 0.0]);
        play.send(ANN, Message::Hold { id: mallet, placement }).unwrap();
        play.wait(1.0 / 60.0);
    }
    play.wait(20.0);
    assert!(play.impacts().iter().any(|impact| impact.sound == Sound::Ball));
    let rest = play.at(ball);
    assert!(rest.x > 2.0 && rest.x < 12.0 && rest.z.abs() < 1.0, "{rest}");
    assert!(!play.world().is_awake());
}
