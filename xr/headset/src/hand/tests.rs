use glam::{Quat, Vec3};
use tulgey_scene::Joint;

use super::*;
use crate::bare::{INDEX_KNUCKLE, INDEX_TIP, PALM, THUMB_TIP};

const HEAD: Pose = Pose::at(Vec3::new(0.0, 1.6, 0.0));
const PALM_DOWN: Pose = Pose::at(Vec3::new(0.2, 1.4, -0.45));
const FRAME_SECONDS: f32 = 1.0 / 72.0;
const OPEN: f32 = 0.1;
const CLOSED: f32 = 0.01;

fn palm_to_face() -> Pose {
    let to_face = (HEAD.position - PALM_DOWN.position).normalize();
    Pose::new(PALM_DOWN.position, Quat::from_rotation_arc(Vec3::NEG_Y, to_face))
}

/// A right hand with `gap` metres between the tips of thumb and index.
fn bare(stage_from_palm: Pose, gap: f32) -> Reading {
    let mut joints = Joints::default();
    for (joint, at) in [
        (PALM, Vec3::ZERO),
        (INDEX_KNUCKLE, Vec3::new(-0.02, 0.0, -0.04)),
        (INDEX_TIP, Vec3::new(-0.03, gap - 0.06, -0.08)),
        (THUMB_TIP, Vec3::new(-0.03, -0.06, -0.08)),
    ] {
        joints[joint] = Joint { pose: stage_from_palm * Pose::at(at), radius: 0.008 };
    }
    Reading { controller: None, joints: Some(joints) }
}

fn pulled(amount: f32) -> Reading {
    let controller = Controller { select: amount, squeeze: amount, ..Controller::default() };
    Reading { controller: Some(controller), ..bare(PALM_DOWN, OPEN) }
}

fn hands<const N: usize>(readings: [Reading; N]) -> [Option<Hand>; N] {
    let mut source = Source::default();
    readings.map(|reading| source.update(Side::Right, reading, HEAD, FRAME_SECONDS))
}

/// One letter a frame: `-` for no hand, `c` for a controller, `b` for bare; a capital while
/// it selects.
#[track_caller]
fn check<const N: usize>(readings: [Reading; N], expected: &str) {
    let letter = |hand: Option<Hand>| match hand.map(|hand| (hand.joints.is_some(), hand.select)) {
        None => '-',
        Some((false, false)) => 'c',
        Some((false, true)) => 'C',
        Some((true, false)) => 'b',
        Some((true, true)) => 'B',
    };
    assert_eq!(String::from_iter(hands(readings).map(letter)), expected);
}

fn ray(hand: Option<Hand>) -> Vec3 {
    hand.unwrap().stage_from_aim.forward()
}

#[test]
fn a_wavering_trigger_or_grip_does_not_chatter() {
    let readings = [0.0, 0.5, 0.7, 0.5, 0.7, 0.3, 0.5].map(pulled);
    check(readings, "ccCCCcc");
    assert!(hands(readings).into_iter().flatten().all(|hand| hand.squeeze == hand.select));
}

#[test]
fn a_wavering_pinch_does_not_chatter() {
    check(
        [OPEN, 0.03, CLOSED, 0.03, CLOSED, 0.05, 0.03].map(|gap| bare(PALM_DOWN, gap)),
        "bbBBBbb",
    );
}

#[test]
fn a_change_of_source_is_a_frame_with_no_hand() {
    let [open, closed] = [OPEN, CLOSED].map(|gap| bare(PALM_DOWN, gap));
    check([pulled(0.0), pulled(1.0), open, open, closed, pulled(0.0), pulled(0.0)], "cC-bB-c");
}

#[test]
fn a_hand_that_returns_already_pressing_selects_nothing() {
    check([Reading::default(), pulled(1.0), pulled(0.0), pulled(1.0)], "-ccC");
    check([bare(PALM_DOWN, OPEN), Reading::default(), bare(PALM_DOWN, CLOSED)], "b-b");
}

#[test]
fn joints_are_preferred_to_a_simple_controller() {
    let controller = Some(Controller { is_simple: true, ..Controller::default() });
    check([Reading { controller, ..bare(PALM_DOWN, OPEN) }], "b");
    check([Reading { controller, joints: None }], "c");
}

#[test]
fn the_systems_pinch_selects_nothing_even_after_the_hand_turns_away() {
    let facing = palm_to_face();
    check([bare(facing, OPEN), bare(facing, CLOSED), bare(PALM_DOWN, CLOSED)], "bbb");
}

#[test]
fn a_held_thing_can_be_turned_towards_the_face() {
    check([bare(PALM_DOWN, OPEN), bare(PALM_DOWN, CLOSED), bare(palm_to_face(), CLOSED)], "bBB");
}

#[test]
fn pinching_does_not_move_the_ray() {
    let [open, closed] = hands([OPEN, CLOSED].map(|gap| bare(PALM_DOWN, gap)));
    assert!(ray(open).distance(ray(closed)) < 1e-5);
    assert!(ray(open).z < -0.95, "a hand held out points ahead");
}

#[test]
fn the_ray_loses_tremor_but_follows_a_sweep() {
    let moved = |by: f32| bare(Pose::at(Vec3::X * by) * PALM_DOWN, OPEN);
    let lag = |by: f32| {
        let [start, _, smoothed] = hands([moved(0.0), moved(by), moved(by)]).map(ray);
        let [settled] = hands([moved(by)]).map(ray);
        smoothed.distance(settled) / start.distance(settled)
    };
    assert!(lag(0.001) > 0.6);
    assert!(lag(0.2) < 0.05);
}

#[test]
fn a_bare_grip_points_towards_the_thumb() {
    for (side, thumb) in [(Side::Left, Vec3::X), (Side::Right, Vec3::NEG_X)] {
        let hand =
            Source::default().update(side, bare(PALM_DOWN, OPEN), HEAD, FRAME_SECONDS).unwrap();
        assert!(hand.stage_from_grip.forward().distance(thumb) < 1e-5);
        assert!(hand.stage_from_grip.position.y < PALM_DOWN.position.y);
    }
}
