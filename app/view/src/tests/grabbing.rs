use super::*;

#[test]
fn on_a_slow_link_a_held_thing_is_in_the_hand_at_once_and_a_throw_never_jumps_back() {
    let mut bench = Bench::new(Template::Empty, 150);
    let start = Vec3::new(0.0, 0.25, -0.5);
    let id = bench.block(start);
    bench.hand(100, hand_at(start, false));
    let (rest, velocity) = (bench.shown(id), Vec3::new(3.0, 4.0, 0.0));
    for frame in 0..=40_u8 {
        let moved = velocity * FRAME.as_secs_f32() * f32::from(frame);
        bench.hand(1, hand_at(start + moved, frame < 40));
        assert!(bench.shown(id).distance(rest + moved) < 1e-4, "frame {frame}");
    }
    let Some(Message::Release { throw: Some(throw), .. }) =
        bench.outgoing.0.borrow().last().cloned()
    else {
        panic!()
    };
    assert!(throw.velocity.distance(velocity) < 0.01, "{throw:?}");
    for _ in 0..80 {
        let before = bench.shown(id).x;
        bench.hands(1, [None; 2]);
        assert!(bench.shown(id).x >= before - 1e-3, "{before} to {}", bench.shown(id).x);
    }
    bench.hands(500, [None; 2]);
    assert!(bench.shown(id).distance(bench.island.model().object(id).unwrap().placement.at) < 1e-3);
    assert!(bench.shown(id).x > 4.0);
}

#[test]
fn the_loser_of_a_race_lets_go_and_is_told_who_won() {
    let mut bench = Bench::new(Template::Empty, 100);
    let at = Vec3::new(0.0, 0.25, -0.5);
    let id = bench.block(at);
    bench.hand(50, hand_at(at, false));
    bench.hand(1, hand_at(at, true));
    bench.other_sends(Message::Grab { id });
    bench.hand(100, hand_at(at + Vec3::Y, true));
    assert!(bench.shown(id).distance(at) < 0.01);
    assert_eq!(bench.view.notices.text(), Some("Ann is holding that."));
}

#[test]
fn a_thing_passes_from_hand_to_hand_and_drops_when_tracking_is_lost() {
    let mut bench = Bench::new(Template::Empty, 20);
    let at = Vec3::new(0.0, 0.25, -0.5);
    let (id, up) = (bench.block(at), at + Vec3::Y);
    bench.hand(50, hand_at(at, false));
    bench.hand(1, hand_at(at, true));
    bench.hand(10, hand_at(up, true));
    bench.hands(10, [Some(hand_at(up, true)); 2]);
    bench.hands(600, [Some(hand_at(up, true)), Some(hand_at(up, false))]);
    assert!(bench.island.model().object(id).unwrap().placement.at.distance(up) < 0.01);
    bench.hands(200, [None; 2]);
    assert!(bench.shown(id).distance(at) < 0.02);
}

#[test]
fn a_mouse_drags_along_the_floor_and_its_wheel_pushes_away() {
    let mut bench = Bench::new(Template::Empty, 0);
    let id = bench.block(Vec3::new(0.0, 0.25, -4.0));
    let mouse = |y, pressed| Desk { cursor: Some(Vec2::new(400.0, y)), pressed, ..Desk::default() };
    bench.desk(50, mouse(480.0, false));
    bench.desk(2, mouse(480.0, true));
    bench.desk(2, mouse(599.0, true));
    assert!((bench.shown(id).y - 0.25).abs() < 0.01, "{}", bench.shown(id));
    bench.desk(2, mouse(300.0, true));
    let before = bench.shown(id);
    bench.desk(3, Desk { wheel: 1.0, ..mouse(300.0, true) });
    assert!(before.y > 1.4 && bench.shown(id).z < before.z - 1.0, "{before} {}", bench.shown(id));
}
