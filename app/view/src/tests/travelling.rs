use super::*;
use crate::preferences::{Hands, Movement, Turning};

#[test]
fn walking_follows_the_ground_and_stops_at_deep_water() {
    let mut bench = Bench::new(Template::Island, 0);
    bench.desk(1, Desk { look: Vec2::new(-0.15, 0.0), ..Desk::default() });
    bench.desk(1000, Desk { walk: Vec2::Y, run: true, ..Desk::default() });
    let (head, sea) = (bench.head().position, tulgey_world::landscape::SEA_LEVEL);
    assert!(head.z < -18.0 && head.y < 1.0 && head.y > sea + 1.0, "{head}");
}

#[test]
fn a_stick_teleports_to_its_arc_and_snaps_once_for_each_push() {
    let mut bench = Bench::new(Template::Empty, 0);
    let stick = |x, y| Hand { stick: Vec2::new(x, y), ..hand_at(Vec3::Y, false) };
    for (x, y) in [(0.0, 0.0), (0.0, 1.0), (0.0, 0.0), (1.0, 0.0), (0.0, 0.0)] {
        bench.hand(20, stick(x, y));
    }
    // Level from a metre up, the arc falls for about 0.45 s at 10 m/s.
    assert!(bench.head().position.distance(HEAD + Vec3::NEG_Z * 4.6) < 0.3, "{:?}", bench.head());
    assert!(
        bench.head().rotation.angle_between(Quat::from_rotation_y(-30_f32.to_radians())) < 0.01
    );
}

#[test]
fn a_bare_hand_teleports_by_a_long_pinch_and_not_by_a_short_one() {
    let mut bench = Bench::new(Template::Empty, 0);
    let bare = |select| Hand { joints: Some(Default::default()), ..hand_at(Vec3::Y, select) };
    for (frames, travelled) in [(15, false), (60, true)] {
        bench.hand(5, bare(false));
        bench.hand(frames, bare(true));
        bench.hand(5, bare(false));
        assert_eq!(bench.head().position.z < -4.0, travelled);
    }
}

fn heading_degrees(bench: &Bench) -> f32 {
    bench.head().rotation.to_euler(glam::EulerRot::YXZ).0.to_degrees()
}

fn has_vignette(bench: &Bench) -> bool {
    let round_the_head = |it: &tulgey_scene::Instance| {
        Vec3::from(it.space_from_model.translation) == bench.head().position
    };
    bench.view.scene().own.iter().flat_map(|batch| &batch.instances).any(round_the_head)
}

#[test]
fn gliding_has_a_vignette_and_one_stick_both_moves_and_turns() {
    let mut bench = Bench::new(Template::Empty, 0);
    (bench.view.preferences.movement, bench.view.preferences.turning) =
        (Movement::Smooth, Turning::Smooth);
    let stick = |x, y| Some(Hand { stick: Vec2::new(x, y), ..hand_at(Vec3::Y, false) });
    bench.hands(5, [stick(0.0, 0.0); 2]);
    assert!(!has_vignette(&bench));
    bench.hands(100, [stick(1.0, 0.0), stick(0.0, 0.0)]);
    assert!(bench.head().position.distance(HEAD + Vec3::X * 2.0) < 0.05 && has_vignette(&bench));
    bench.hands(100, [stick(0.0, 1.0), None]);
    bench.hands(50, [stick(1.0, 0.0), None]);
    assert!(bench.head().position.distance(HEAD + Vec3::new(2.0, 0.0, -2.0)) < 0.05);
    assert!((heading_degrees(&bench) + 45.8).abs() < 1.0);
    bench.hands(100, [stick(0.0, 0.0), None]);
    assert!(!has_vignette(&bench));
}

#[test]
fn a_bare_hand_turns_by_pulling_a_pinch_sideways_and_glides_by_holding_one() {
    let mut bench = Bench::new(Template::Empty, 0);
    bench.view.preferences.movement = Movement::Smooth;
    let bare = |x, select| Hand {
        joints: Some(Default::default()),
        ..hand_at(Vec3::new(x, 1.0, 0.0), select)
    };
    for (x, select) in [(0.0, false), (0.0, true), (0.15, true), (0.3, true), (0.3, false)] {
        bench.hand(5, bare(x, select));
    }
    assert!(
        (heading_degrees(&bench) - 30.0).abs() < 0.01
            && bench.head().position.distance(HEAD) < 0.001
    );
    bench.hand(137, bare(0.0, true));
    assert!(bench.head().position.distance(HEAD + bench.head().forward() * 2.0) < 0.05);
}

#[test]
fn a_hand_that_is_switched_off_does_nothing_and_a_seated_person_is_raised() {
    let mut bench = Bench::new(Template::Empty, 0);
    (bench.view.preferences.hands, bench.view.preferences.seated_lift_m) = (Hands::Left, Some(0.4));
    let at = Vec3::new(0.0, 0.25, -0.5);
    bench.block(at);
    bench.hand(5, hand_at(at - Vec3::Y * 0.4, false));
    bench.hand(5, Hand { stick: Vec2::X, ..hand_at(at - Vec3::Y * 0.4, true) });
    assert!(bench.island.model().grips().is_empty());
    assert_eq!(bench.head(), Pose::at(HEAD + Vec3::Y * 0.4));
}

#[test]
fn the_cursor_steers_by_its_offset_from_the_centre() {
    let mut bench = Bench::new(Template::Empty, 0);
    let steer = |x, y| Desk { cursor: Some(Vec2::new(x, y)), steering: true, ..Desk::default() };
    bench.desk(100, steer(410.0, 290.0));
    assert_eq!(bench.head(), Pose::at(HEAD));
    let [slow, fast] = [200.0, 0.0].map(|y| {
        let before = bench.head().position.z;
        bench.desk(100, steer(400.0, y));
        before - bench.head().position.z
    });
    assert!(slow > 1.0 && fast > 3.0 * slow, "{slow} {fast}");
    bench.desk(50, steer(800.0, 300.0));
    assert!(heading_degrees(&bench) < -45.0);
}
