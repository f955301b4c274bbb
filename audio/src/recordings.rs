//! Recordings that play from their places, in step with the time that the frame thread gives.
//!
//! That time jitters, and the speaker's clock drifts from it. So a recording runs by the speaker's
//! clock, and is steered towards that time by a change of speed too small to hear.

use glam::Vec3;
use tulgey_scene::{Clip, Playing};

use crate::dsp::{BLOCK_SECONDS, ramp};
use crate::hrtf::Hrtf;
use crate::panner::{Ears, Panner};
use crate::sinc::Sinc;
use crate::{BLOCK, RATE, Stereo};

/// As many again may be fading out.
pub(crate) const MAX_PLAYING: usize = 4;

/// A recording is at its loudest within this many metres, and from there falls as in nature.
const NEAR: f32 = 2.0;

/// Music is mastered far louder than people speak.
const HEADROOM: f32 = 0.5;
const MOST_GAIN: f32 = 4.0;

const FADE_SECONDS: f32 = 0.016;

/// A change of gain is mostly made within this time, as heads move only once a frame.
const EASE_SECONDS: f32 = 0.02;

/// To be this far out for so many frames running is a seek. For one frame, it is only a hitch.
const SEEK_SECONDS: f64 = 0.08;
const SEEK_FRAMES: u32 = 3;

/// The lag is averaged over the first of these, and made up over the second. Four times as long
/// is the quickest that doesn't overshoot.
const AVERAGE_SECONDS: f64 = 0.75;
const CATCH_UP_SECONDS: f64 = 3.0;

/// Five cents, which few can hear, and far more than any clock's drift.
const MOST_SPEED_CHANGE: f64 = 0.003;

struct Player {
    id: u64,
    clip: Clip,
    position_s: f64,
    at: Vec3,
    asked_gain: f32,
    gain: f32,
    /// From 0 to 1.
    fade: f32,
    /// Otherwise it is fading out for good.
    is_wanted: bool,
    lag_s: f64,
    average_lag_s: f64,
    frames_astray: u32,
}

fn gain(asked: f32, head_to_sound: Vec3) -> f32 {
    HEADROOM * asked.clamp(0.0, MOST_GAIN) * NEAR / head_to_sound.length().max(NEAR)
}

impl Player {
    fn new(Playing { id, clip, position_s, at, gain: asked_gain }: Playing, ears: &Ears) -> Self {
        Self {
            id,
            clip,
            position_s,
            at,
            asked_gain,
            gain: gain(asked_gain, ears.head_from_space * at),
            fade: 0.0,
            is_wanted: true,
            lag_s: 0.0,
            average_lag_s: 0.0,
            frames_astray: 0,
        }
    }

    /// Whether a clip has what is needed now, and enough after that to fade out on.
    fn can_play(&self, clip: &Clip) -> bool {
        let last_s = clip.end_s() - f64::from(FADE_SECONDS + BLOCK_SECONDS);
        (clip.start_s()..last_s).contains(&self.position_s)
    }

    fn follow(&mut self, playing: &Playing) {
        (self.at, self.asked_gain) = (playing.at, playing.gain);
        let lag_s = playing.position_s - self.position_s;
        if lag_s.abs() < SEEK_SECONDS {
            (self.lag_s, self.frames_astray) = (lag_s, 0);
        } else {
            self.frames_astray += 1;
            self.is_wanted = self.frames_astray < SEEK_FRAMES;
        }
        // The next clip may come a moment before this player has reached it, and the filter
        // reads a little way back.
        let is_reached = self.can_play(&playing.clip)
            && self.position_s > playing.clip.start_s() + f64::from(BLOCK_SECONDS);
        if playing.clip != self.clip && (is_reached || self.fade == 0.0) {
            self.clip = playing.clip.clone();
        }
    }

    fn add(&mut self, sinc: &Sinc, panner: &mut Panner, ears: &Ears, out: &mut Stereo) {
        self.average_lag_s +=
            (self.lag_s - self.average_lag_s) * f64::from(BLOCK_SECONDS) / AVERAGE_SECONDS;
        let change = self.average_lag_s / CATCH_UP_SECONDS;
        let step_s = (1.0 + change.clamp(-MOST_SPEED_CHANGE, MOST_SPEED_CHANGE)) / f64::from(RATE);

        let (before, at) = (self.gain * self.fade, ears.head_from_space * self.at);
        let way = if self.is_wanted && self.can_play(&self.clip) { 1.0 } else { -1.0 };
        self.fade = (self.fade + way * BLOCK_SECONDS / FADE_SECONDS).clamp(0.0, 1.0);
        self.gain += (gain(self.asked_gain, at) - self.gain) * BLOCK_SECONDS / EASE_SECONDS;

        let (rate, first) = (f64::from(self.clip.rate_hz()), self.clip.first_sample() as f64);
        let mut block = [0.0; BLOCK];
        for (sample, gain) in block.iter_mut().zip(ramp(before, self.gain * self.fade)) {
            *sample = gain * sinc.at(self.clip.samples(), self.position_s * rate - first);
            self.position_s += step_s;
        }
        panner.add(ears, at, &block, out);
    }
}

struct Slot {
    player: Option<Player>,
    panner: Panner,
}

/// It drops clips freely, because [`Cues`](crate::Cues) holds each until nobody else does.
pub(crate) struct Recordings {
    slots: Vec<Slot>,
    /// The newest frame's, until the next block takes it in.
    listed: Vec<Playing>,
    is_list_new: bool,
    sinc: Sinc,
}

impl Recordings {
    pub(crate) fn new(hrtf: &Hrtf) -> Self {
        let slot = |_| Slot { player: None, panner: Panner::new(hrtf) };
        Self {
            slots: (0..2 * MAX_PLAYING).map(slot).collect(),
            listed: Vec::with_capacity(MAX_PLAYING),
            is_list_new: false,
            sinc: Sinc::new(),
        }
    }

    pub(crate) fn clear_list(&mut self) {
        self.listed.clear();
        self.is_list_new = true;
    }

    pub(crate) fn list(&mut self, playing: Playing) {
        self.listed.extend((self.listed.len() < MAX_PLAYING).then_some(playing));
    }

    /// The clock has stood still, so every position is wrong.
    pub(crate) fn forget(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.player = None);
    }

    pub(crate) fn are_sounding(&self) -> bool {
        self.slots.iter().flat_map(|slot| &slot.player).any(|player| player.fade > 0.0)
    }

    fn take_in_list(&mut self, ears: &Ears) {
        let players = self.slots.iter_mut().flat_map(|slot| &mut slot.player);
        for player in players.filter(|player| player.is_wanted) {
            match self.listed.iter().find(|playing| playing.id == player.id) {
                Some(playing) => player.follow(playing),
                None => player.is_wanted = false,
            }
        }
        // After a seek, a new player fades in while the old one fades out.
        for playing in self.listed.drain(..) {
            let mut players = self.slots.iter().flat_map(|slot| &slot.player);
            if !players.any(|player| player.is_wanted && player.id == playing.id)
                && let Some(slot) = self.slots.iter_mut().find(|slot| slot.player.is_none())
            {
                slot.panner.clear();
                slot.player = Some(Player::new(playing, ears));
            }
        }
    }

    pub(crate) fn add(&mut self, ears: &Ears, out: &mut Stereo) {
        if std::mem::take(&mut self.is_list_new) {
            self.take_in_list(ears);
        }
        for Slot { player, panner } in &mut self.slots {
            // A block after the fade's end, so that the panner's tail has played.
            let is_over = player.as_ref().is_some_and(|it| !it.is_wanted && it.fade == 0.0);
            player.iter_mut().for_each(|player| player.add(&self.sinc, panner, ears, out));
            player.take_if(|_| is_over);
        }
    }
}
