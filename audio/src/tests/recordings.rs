//! Recordings, fed a frame at a time as the view feeds them.

use std::f64::consts::TAU;

use tulgey_scene::{Clip, Panning, Playing};

use super::*;
use crate::RATE;
use crate::dsp::{Noise, peak};

/// Five blocks.
const FRAME_SECONDS: f64 = 5.0 * BLOCK as f64 / RATE as f64;
const CLIP_RATE: u32 = 44_100;

fn clip(from_s: f64, to_s: f64, sound: impl Fn(f64) -> f64) -> Clip {
    let [first, end] = [from_s, to_s].map(|it| (it * f64::from(CLIP_RATE)) as u64);
    let samples = (first..end).map(|at| sound(at as f64 / f64::from(CLIP_RATE)) as f32);
    Clip::new(samples.collect(), CLIP_RATE, first)
}

pub(super) fn tone(from_s: f64, to_s: f64) -> Clip {
    clip(from_s, to_s, |time_s| 0.5 * (TAU * 440.0 * time_s).sin())
}

pub(super) fn playing(id: u64, clip: &Clip, position_s: f64, at: Vec3) -> Playing {
    Playing { id, clip: clip.clone(), position_s, at, gain: 1.0 }
}

/// Through loudspeakers, which leave the wave's shape alone. `frame` is given the time.
fn play(seconds: f64, mut frame: impl FnMut(f64) -> Vec<Playing>) -> Heard {
    let (mut listener, mut heard) = (Listener::new(), Heard::default());
    for at in 0..(seconds / FRAME_SECONDS) as usize {
        let playing = frame(at as f64 * FRAME_SECONDS);
        let soundscape = Soundscape { playing, panning: Panning::Stereo, ..Soundscape::default() };
        let part = listener.hear(&soundscape, FRAME_SECONDS as f32 + 1e-4);
        heard.left.extend(part.left);
        heard.right.extend(part.right);
    }
    heard
}

fn during(heard: &Heard, from_s: f64, to_s: f64) -> &[f32] {
    &heard.left[(from_s * f64::from(RATE)) as usize..(to_s * f64::from(RATE)) as usize]
}

/// The most by which a sample departs from a steady 440 Hz, as a share of the peak.
fn roughness(samples: &[f32]) -> f32 {
    let factor = 2.0 * (TAU * 440.0 / f64::from(RATE)).cos() as f32;
    let departures = samples.windows(3).map(|it| (it[0] + it[2] - factor * it[1]).abs());
    departures.fold(0.0, f32::max) / peak(samples)
}

fn pitch_hz(samples: &[f32]) -> f64 {
    let rises = samples.windows(2).enumerate().filter(|(_, it)| it[0] < 0.0 && it[1] >= 0.0);
    let rises: Vec<_> =
        rises.map(|(at, it)| at as f64 + f64::from(it[0] / (it[0] - it[1]))).collect();
    f64::from(RATE) * (rises.len() - 1) as f64 / (rises[rises.len() - 1] - rises[0])
}

#[test]
fn jitter_a_hitch_and_a_change_of_clip_are_not_heard() {
    let (clips, mut noise) = ([tone(0.0, 3.0), tone(2.0, 6.0)], Noise::default());
    let heard = play(5.0, |time_s| {
        let hitch_s = if (3.0..3.0 + FRAME_SECONDS).contains(&time_s) { 0.3 } else { 0.0 };
        let position_s = time_s + 0.008 * f64::from(noise.sample()) - hitch_s;
        vec![playing(1, &clips[usize::from(position_s >= 2.0)], position_s, AHEAD)]
    });
    let rough: Vec<_> = during(&heard, 0.1, 4.9).chunks(4799).map(roughness).collect();
    assert!(rough.iter().all(|&it| it < 0.001), "{rough:?}");
    let pitches: Vec<_> = during(&heard, 0.1, 4.9).chunks(4800).map(pitch_hz).collect();
    assert!(pitches.iter().all(|hz| (hz - 440.0).abs() < 1.0), "{pitches:?}");
    assert!(pitches.windows(2).all(|it| (it[0] - it[1]).abs() < 0.15), "{pitches:?}");
    let levels = during(&heard, 0.1, 4.9).chunks(240).map(peak);
    assert!(levels.fold(1.0, f32::min) > 0.99 * peak(&heard.left));
}

#[test]
fn a_recording_keeps_in_step_with_a_clock_that_drifts() {
    // Left alone, it would be 20 ms late for this beep.
    let beep = clip(0.0, 21.0, |time_s| if time_s < 20.0 { 0.0 } else { 0.5 });
    let heard = play(20.2, |time_s| vec![playing(1, &beep, time_s * 1.001, AHEAD)]);
    let onset = heard.left.iter().position(|&sample| sample > 0.05).unwrap();
    let late_s = onset as f64 / f64::from(RATE) - 20.0 / 1.001;
    assert!((0.0..0.008).contains(&late_s), "{late_s}");
}

#[test]
fn starting_seeking_running_dry_and_stopping_all_fade() {
    let quieter = clip(60.0, 60.5, |time_s| 0.25 * (TAU * 440.0 * time_s).sin());
    let (first, last) = (tone(0.0, 2.0), tone(60.0, 63.0));
    let heard = play(3.0, |time_s| match time_s {
        ..0.5 => vec![playing(1, &first, 0.1234 + time_s, AHEAD)],
        ..1.5 => vec![playing(1, &quieter, 59.5 + time_s, AHEAD)],
        ..2.5 => vec![playing(1, &last, 59.5 + time_s, AHEAD)],
        _ => Vec::new(),
    });
    assert!(roughness(&heard.left) < 0.005, "{}", roughness(&heard.left));
    let level = |from_s| peak(during(&heard, from_s, from_s + 0.2)) / peak(&heard.left);
    let levels = [0.2, 0.7, 1.2, 2.0, 2.7].map(|it| (10.0 * level(it)).round());
    assert_eq!(levels, [10.0, 5.0, 0.0, 10.0, 0.0]);
}

#[test]
fn only_the_nearest_few_are_heard_and_from_their_places() {
    let (tone, silence) = (tone(0.0, 1.0), clip(0.0, 1.0, |_| 0.0));
    let hear = |at: Vec3| {
        let mut all: Vec<_> = (0..4).map(|id| playing(id, &silence, 0.0, AHEAD * 3.0)).collect();
        all.push(playing(9, &tone, 0.0, at));
        Listener::new().hear(&Soundscape { playing: all, ..Soundscape::default() }, 0.3)
    };
    assert!(hear(LEFT).left_louder_db() > 3.0);
    assert!((hear(LEFT).level_db() - hear(LEFT * 2.0).level_db() - 6.0).abs() < 0.5);
    assert!(hear(LEFT * 4.0).is_silent());
    assert!(hear(LEFT).for_canceller.iter().any(|mixed| peak(&mixed.block[0]) > 0.01));
}

#[test]
fn impossible_numbers_are_not_played() {
    let tone = tone(0.0, 1.0);
    let bad = [
        playing(1, &tone, f64::NAN, AHEAD),
        playing(2, &tone, 1e300, AHEAD),
        playing(3, &tone, 0.0, Vec3::NAN),
        Playing { gain: f32::INFINITY, ..playing(4, &tone, 0.0, AHEAD) },
    ];
    assert!(play(0.2, |_| bad.to_vec()).is_silent());
}
