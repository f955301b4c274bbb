//! Impacts and ambience.

use std::f32::consts::PI;

use glam::Quat;
use tulgey_scene::{Ambience, Impact, Panning, Pose, Timbre};

use super::*;
use crate::limiter::CEILING;

const TIMBRES: [Timbre; 4] = [Timbre::Knock, Timbre::Clack, Timbre::Thud, Timbre::Splash];

fn impact(timbre: Timbre, at: Vec3) -> Impact {
    Impact { at, timbre, speed: 3.0, size: 0.2 }
}

fn facing(yaw: f32, impacts: &[Impact]) -> Soundscape {
    let space_from_head = Pose::new(Vec3::ZERO, Quat::from_rotation_y(yaw));
    Soundscape { space_from_head, impacts: impacts.to_vec(), ..Soundscape::default() }
}

fn alone(impact: Impact) -> Heard {
    Listener::new().hear(&facing(0.0, &[impact]), 0.5)
}

pub(super) fn shore(sea: f32, wind: f32) -> Soundscape {
    Soundscape { ambience: Ambience { sea, sea_at: LEFT * 10.0, wind }, ..Soundscape::default() }
}

pub(super) fn pile() -> Vec<Impact> {
    let at = |index: usize| Quat::from_rotation_y(index as f32) * AHEAD / 2.0;
    (0..200).map(|index| Impact { speed: 20.0, ..impact(TIMBRES[index % 4], at(index)) }).collect()
}

#[test]
fn the_nearer_ear_hears_an_impact_louder_and_earlier() {
    // One listener throughout, so that slots are reused for a different direction.
    let mut listener = Listener::new();
    for timbre in TIMBRES {
        for (yaw, side) in [(0.0, 1.0), (PI, -1.0)] {
            let heard = listener.hear(&facing(yaw, &[impact(timbre, LEFT)]), 2.0);
            let (louder, earlier) = (heard.left_louder_db(), heard.left_earlier() as f32);
            assert!(louder * side > 1.0, "{timbre:?} is {louder} dB louder on the left");
            assert!(earlier * side > 20.0, "{timbre:?} is {earlier} samples earlier on the left");
        }
    }
}

#[test]
fn an_impact_straight_ahead_is_in_the_middle() {
    let heard = alone(impact(Timbre::Knock, AHEAD));
    assert!(heard.left_louder_db().abs() < 0.5);
    assert_eq!(heard.left_earlier(), 0);
}

#[test]
fn a_ringing_sound_keeps_its_place_when_the_head_turns() {
    let mut listener = Listener::new();
    assert!(
        listener.hear(&facing(0.0, &[impact(Timbre::Splash, LEFT)]), 0.1).left_louder_db() > 3.0
    );
    listener.hear(&facing(PI, &[]), 0.02);
    assert!(listener.hear(&facing(PI, &[]), 0.2).left_louder_db() < -3.0);
}

#[test]
fn harder_is_louder_and_brighter() {
    for timbre in TIMBRES {
        let [soft, hard] = [0.5, 4.0].map(|speed| alone(Impact { speed, ..impact(timbre, AHEAD) }));
        assert!(hard.level_db() > soft.level_db() + 10.0, "{timbre:?}");
        assert!(hard.brightness() > soft.brightness() * 1.1, "{timbre:?}");
    }
}

#[test]
fn larger_is_lower() {
    for timbre in TIMBRES {
        let [small, large] = [0.1, 0.8].map(|size| alone(Impact { size, ..impact(timbre, AHEAD) }));
        assert!(large.depth() > small.depth() * 2.0, "{timbre:?}");
    }
}

#[test]
fn a_chime_is_in_tune() {
    for (semitones, hz) in [(-3, 440.0), (9, 880.0)] {
        let heard = Listener::new()
            .hear(&facing(0.0, &[impact(Timbre::Chime(semitones), AHEAD)]), 0.8)
            .left;
        let tail = &heard[heard.len() * 3 / 8..];
        let rises = tail.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count();
        assert!((rises as f32 * 2.0 / hz - 1.0).abs() < 0.01, "{rises}");
    }
}

#[test]
fn farther_is_quieter() {
    let [near, far] = [1.0, 8.0].map(|scale| alone(impact(Timbre::Knock, AHEAD * scale)));
    assert!((12.0..19.0).contains(&(near.level_db() - far.level_db())));
}

#[test]
fn no_two_knocks_are_quite_alike() {
    let mut listener = Listener::new();
    let knock = facing(0.0, &[impact(Timbre::Knock, AHEAD)]);
    let [first, second] = [(); 2].map(|()| listener.hear(&knock, 1.0));
    assert!((0.001..3.0).contains(&(first.level_db() - second.level_db()).abs()));
}

#[test]
fn a_landing_pile_does_not_clip_and_ends_in_silence() {
    let mut listener = Listener::new();
    let peak = (0..20)
        .flat_map(|_| listener.hear(&facing(0.0, &pile()), 0.016).left)
        .fold(0.0, |peak: f32, sample| peak.max(sample.abs()));
    assert!((CEILING * 0.9..CEILING * 1.0001).contains(&peak), "the peak is {peak}");
    listener.hear(&facing(0.0, &[]), 2.0);
    assert!(listener.hear(&facing(0.0, &[]), 0.1).is_silent());
}

#[test]
fn a_near_impact_takes_a_slot_from_a_distant_pile() {
    for near_at in [0, 200] {
        let mut impacts = vec![impact(Timbre::Knock, -LEFT * 300.0); 200];
        impacts.insert(near_at, impact(Timbre::Knock, LEFT));
        assert!(Listener::new().hear(&facing(0.0, &impacts), 0.3).left_louder_db() > 3.0);
    }
}

#[test]
fn the_sea_is_quiet_swells_and_comes_from_the_surf() {
    let mut listener = Listener::new();
    listener.hear(&shore(1.0, 0.0), 1.0);
    let seconds: Vec<_> = (0..20).map(|_| listener.hear(&shore(1.0, 0.0), 1.0)).collect();
    let loudest = seconds.iter().max_by(|a, b| a.level_db().total_cmp(&b.level_db())).unwrap();
    assert!((-40.0..-28.0).contains(&loudest.level_db()), "{} dB", loudest.level_db());
    assert!(loudest.left_louder_db() > 3.0);
    assert!(seconds.iter().any(|lull| lull.level_db() < loudest.level_db() - 6.0));
}

#[test]
fn levels_of_zero_are_true_silence() {
    let mut listener = Listener::new();
    assert!(listener.hear(&shore(0.0, 0.0), 0.2).is_silent());
    assert!((-55.0..-38.0).contains(&listener.hear(&shore(0.0, 1.0), 2.0).level_db()));
    listener.hear(&shore(1.0, 1.0), 1.0);
    listener.hear(&shore(0.0, 0.0), 0.6);
    assert!(listener.hear(&shore(0.0, 0.0), 0.2).is_silent());
}

#[test]
fn absurd_numbers_leave_the_mixer_working() {
    let mut listener = Listener::new();
    let knock = impact(Timbre::Knock, AHEAD);
    for bad in [f32::NAN, f32::INFINITY, f32::MAX, -1.0, 0.0] {
        let at = Vec3::splat(bad);
        let impacts = vec![
            Impact { at, ..knock },
            Impact { speed: bad, ..knock },
            Impact { size: bad, ..knock },
        ];
        for space_from_head in [Pose::IDENTITY, Pose::at(at)] {
            let soundscape =
                Soundscape { space_from_head, impacts: impacts.clone(), ..shore(bad, 1.0) };
            assert!(listener.hear(&soundscape, 0.1).samples().all(f32::is_finite), "{bad}");
        }
    }
    assert!(listener.hear(&facing(0.0, &[knock]), 0.5).level_db() > -40.0);
}

#[test]
fn for_loudspeakers_a_side_is_only_louder_and_never_earlier() {
    let stereo = |at| {
        let knock = facing(0.0, &[impact(Timbre::Knock, at)]);
        Listener::new().hear(&Soundscape { panning: Panning::Stereo, ..knock }, 0.5)
    };
    let [left, ahead, right] = [LEFT, AHEAD, -LEFT].map(stereo);
    assert!(left.left_louder_db() > 10.0 && right.left_louder_db() < -10.0);
    assert_eq!((left.left_earlier(), right.left_earlier()), (0, 0));
    assert!(ahead.left_louder_db().abs() < 0.01);
    assert!((left.level_db() - ahead.level_db()).abs() < 0.1);
}
