//! Listens to the mixer offline.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::f32::consts::PI;
use std::sync::{Arc, LazyLock};

use glam::{Quat, Vec3};
use tulgey_scene::{Ambience, Impact, Pose, Soundscape, Timbre};

use super::Mixer;
use crate::convert::Converter;
use crate::cue::Cues;
use crate::dsp::BLOCK_SECONDS;
use crate::hrtf::Hrtf;
use crate::limiter::CEILING;

const TIMBRES: [Timbre; 4] = [Timbre::Knock, Timbre::Clack, Timbre::Thud, Timbre::Splash];
const LEFT: Vec3 = Vec3::new(-2.0, 0.0, 0.0);
const AHEAD: Vec3 = Vec3::new(0.0, 0.0, -2.0);

static HRTF: LazyLock<Arc<Hrtf>> = LazyLock::new(|| Arc::new(Hrtf::load()));

struct Listener {
    cues: Cues,
    mixer: Mixer,
}

impl Listener {
    fn new() -> Self {
        let (cues, queued) = Cues::new();
        Self { cues, mixer: Mixer::new(HRTF.clone(), queued) }
    }

    fn hear(&mut self, soundscape: &Soundscape, seconds: f32) -> Heard {
        self.cues.send(soundscape);
        let mut heard = Heard::default();
        for _ in 0..(seconds / BLOCK_SECONDS) as usize {
            let [left, right] = self.mixer.next_block();
            heard.left.extend(left);
            heard.right.extend(right);
        }
        heard
    }
}

#[derive(Default, PartialEq)]
struct Heard {
    left: Vec<f32>,
    right: Vec<f32>,
}

fn energy(samples: impl IntoIterator<Item = f32>) -> f32 {
    samples.into_iter().map(|sample| sample * sample).sum()
}

impl Heard {
    fn samples(&self) -> impl Iterator<Item = f32> {
        self.left.iter().chain(&self.right).copied()
    }

    fn level_db(&self) -> f32 {
        10.0 * (energy(self.samples()) / self.samples().count() as f32).log10()
    }

    fn left_louder_db(&self) -> f32 {
        10.0 * (energy(self.left.iter().copied()) / energy(self.right.iter().copied())).log10()
    }

    /// The shift, in samples, at which the right ear best matches the left.
    fn left_earlier(&self) -> isize {
        let likeness = |shift: isize| -> f32 {
            let right = &self.right[(48 + shift) as usize..];
            self.left[48..].iter().zip(right).map(|(left, right)| left * right).sum()
        };
        (-48..=48).max_by(|&a, &b| likeness(a).total_cmp(&likeness(b))).unwrap()
    }

    /// Grows with the sound's mean frequency.
    fn brightness(&self) -> f32 {
        energy(self.left.windows(2).map(|pair| pair[1] - pair[0]))
            / energy(self.left.iter().copied())
    }

    /// Grows as the sound's lowest strong frequencies fall.
    fn depth(&self) -> f32 {
        let summed = self.left.iter().scan(0.0, |sum, sample| {
            *sum = *sum * 0.99 + sample;
            Some(*sum)
        });
        energy(summed) / energy(self.left.iter().copied())
    }

    fn is_silent(&self) -> bool {
        self.samples().all(|sample| sample == 0.0)
    }
}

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

fn shore(sea: f32, wind: f32) -> Soundscape {
    Soundscape { ambience: Ambience { sea, sea_at: LEFT * 10.0, wind }, ..Soundscape::default() }
}

fn pile() -> Vec<Impact> {
    let at = |index: usize| Quat::from_rotation_y(index as f32) * AHEAD / 2.0;
    (0..200).map(|index| Impact { speed: 20.0, ..impact(TIMBRES[index % 4], at(index)) }).collect()
}

#[test]
fn the_nearer_ear_hears_an_impact_louder_and_earlier() {
    // One listener throughout, so that voices are reused for a different direction.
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
fn a_near_impact_takes_a_voice_from_a_distant_pile() {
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

thread_local! {
    static HEAP_CALLS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP_CALLS.set(HEAP_CALLS.get() + 1);
        // SAFETY: the caller's promises are the ones that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP_CALLS.set(HEAP_CALLS.get() + 1);
        // SAFETY: `pointer` came from `System`, through `alloc`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn neither_the_callback_nor_the_frame_thread_touches_the_heap() {
    for rate in [44_100, 48_000] {
        let Listener { mut cues, mut mixer } = Listener::new();
        let mut converter = Converter::new(rate, 2).unwrap();
        let mut soundscape = Soundscape { impacts: pile(), ..shore(1.0, 1.0) };
        let mut out = [0_i16; 2 * 700];
        let before = HEAP_CALLS.get();
        assert!(before > 0, "the allocator counts");
        for frame in 0..200 {
            soundscape.space_from_head.rotation = Quat::from_rotation_y(frame as f32 * 0.3);
            soundscape.impacts.truncate(200_usize.saturating_sub(frame * 4));
            cues.send(&soundscape);
            converter.fill(&mut out, || mixer.next_block());
        }
        assert_eq!(HEAP_CALLS.get(), before);
        assert!(out.iter().any(|&sample| sample != 0));
    }
}
