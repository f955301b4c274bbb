//! The people who are speaking, each at their own head. When there are too many, the quietest
//! give way, without having been decoded.

use tulgey_scene::{Talker, TalkerId};

use super::Packet;
use super::playout::Playout;
use crate::dsp::{BLOCK_SECONDS, INAUDIBLE, ramp};
use crate::hrtf::Hrtf;
use crate::panner::{Ears, Panner};
use crate::reverb::Reverb;
use crate::{BLOCK, Mono, RATE, Stereo};

const MAX_VOICES: usize = 16;
const MAX_TALKERS: usize = 256;

/// A voice is at its loudest within the first of these, in metres, and falls as in nature up to the
/// second. From there it fades out, so that a group can go off and talk by itself.
const NEAR: f32 = 2.0;
const FAR: f32 = 20.0;
const OUT_OF_EARSHOT: f32 = 35.0;

/// Leaves room for the nearer ear's own gain.
const HEADROOM: f32 = 0.85;
const MOST_GAIN: f32 = 4.0;

/// How much of a near voice reverberates. That falls more slowly with distance than the voice does.
const WET: f32 = 0.08;

/// A newcomer has to be this many times as loud as the voice that it displaces.
const LOUDER_TO_DISPLACE: f32 = 2.0;

/// A voice's claim to its slot falls by half in this time, so a breath doesn't lose it.
const CLAIM_HALF_LIFE_SECONDS: f32 = 0.7;

/// A change of gain is mostly made within this time, as heads move only once a frame.
const EASE_SECONDS: f32 = 0.02;

/// Speakers are asked to correct errors for this many samples after a loss: 20 s.
const LOSS_REMEMBERED: i64 = 20 * RATE as i64;

/// The gains for the direct sound and for its reverberation.
fn gains(talker: &Talker, ears: &Ears) -> [f32; 2] {
    let distance =
        if talker.is_presenting { 0.0 } else { (ears.head_from_space * talker.at).length() };
    let fade = ((OUT_OF_EARSHOT - distance) / (OUT_OF_EARSHOT - FAR)).clamp(0.0, 1.0);
    let (gain, near) = (HEADROOM * talker.gain.clamp(0.0, MOST_GAIN), NEAR / distance.max(NEAR));
    [near, WET * near.sqrt()].map(|share| share * fade * gain)
}

struct Voice {
    talker: Option<TalkerId>,
    playout: Playout,
    panner: Panner,
    gains: [f32; 2],
    /// How loud it has lately been at the head. Zero while it is silent.
    claim: f32,
}

impl Voice {
    fn forget(&mut self) {
        self.playout.forget();
        self.fall_silent();
        self.talker = None;
    }

    fn fall_silent(&mut self) {
        self.panner.clear();
        (self.gains, self.claim) = ([0.0; 2], 0.0);
    }

    fn add(&mut self, talker: &Talker, ears: &Ears, now: i64, wet: &mut Mono, out: &mut Stereo) {
        let (mut block, from, goal) =
            (self.playout.next_block(now), self.gains, gains(talker, ears));
        self.gains =
            [0, 1].map(|it| from[it] + (goal[it] - from[it]) * BLOCK_SECONDS / EASE_SECONDS);
        let gains = ramp(from[0], self.gains[0]).zip(ramp(from[1], self.gains[1]));
        for ((sample, wet), (direct, reverberant)) in block.iter_mut().zip(wet).zip(gains) {
            *wet += *sample * reverberant;
            *sample *= direct;
        }
        self.panner.add(ears, ears.head_from_space * talker.at, &block, out);
        self.claim *= 0.5_f32.powf(BLOCK_SECONDS / CLAIM_HALF_LIFE_SECONDS);
        if self.playout.is_silent() {
            self.fall_silent();
        }
    }
}

pub(crate) struct Voices {
    talkers: Vec<Talker>,
    voices: Vec<Voice>,
    reverb: Reverb,
    /// Samples so far. It is the only clock that a jitter buffer needs.
    now: i64,
    losing_until: i64,
}

impl Voices {
    pub(crate) fn new(hrtf: &Hrtf) -> Self {
        let voice = |_| Voice {
            talker: None,
            playout: Playout::new(),
            panner: Panner::new(hrtf),
            gains: [0.0; 2],
            claim: 0.0,
        };
        let (talkers, voices) =
            (Vec::with_capacity(MAX_TALKERS), (0..MAX_VOICES).map(voice).collect());
        Self { talkers, voices, reverb: Reverb::new(), now: 0, losing_until: 0 }
    }

    pub(crate) fn clear_talkers(&mut self) {
        self.talkers.clear();
    }

    pub(crate) fn add_talker(&mut self, talker: Talker) {
        self.talkers.extend((self.talkers.len() < MAX_TALKERS).then_some(talker));
    }

    /// The clock has stood still, so all that is known of timing is wrong.
    pub(crate) fn forget(&mut self) {
        self.voices.iter_mut().for_each(Voice::forget);
    }

    pub(crate) fn receive(&mut self, from: TalkerId, packet: Packet, ears: &Ears) {
        let Some(talker) = self.talkers.iter().find(|talker| talker.id == from) else { return };
        let gains = gains(talker, ears);
        let loudness = packet.peak() * gains[0];
        if loudness < INAUDIBLE {
            return;
        }
        let own = self.voices.iter().position(|voice| voice.talker == Some(from));
        // An unused slot goes first, as a silent one still knows its speaker's link.
        let rank = |voice: &Voice| if voice.talker.is_some() { voice.claim } else { -1.0 };
        let voice = match own {
            Some(own) => &mut self.voices[own],
            None => match self.voices.iter_mut().min_by(|a, b| rank(a).total_cmp(&rank(b))) {
                Some(weakest) if weakest.claim * LOUDER_TO_DISPLACE < loudness => {
                    weakest.forget();
                    weakest.talker = Some(from);
                    weakest
                }
                _ => return,
            },
        };
        if voice.playout.is_silent() {
            voice.gains = gains;
        }
        voice.playout.receive(packet, self.now);
        if !voice.playout.is_silent() {
            voice.claim = voice.claim.max(loudness);
        }
    }

    pub(crate) fn are_sounding(&self) -> bool {
        self.voices.iter().any(|voice| !voice.playout.is_silent())
    }

    pub(crate) fn add(&mut self, ears: &Ears, out: &mut Stereo) {
        let mut wet = [0.0; BLOCK];
        for voice in self.voices.iter_mut().filter(|voice| !voice.playout.is_silent()) {
            match self.talkers.iter().find(|talker| Some(talker.id) == voice.talker) {
                Some(talker) => voice.add(talker, ears, self.now, &mut wet, out),
                None => voice.forget(),
            }
        }
        self.reverb.add(&wet, out);
        self.now += BLOCK as i64;
        if self.voices.iter().any(|voice| voice.playout.is_losing_packets()) {
            self.losing_until = self.now + LOSS_REMEMBERED;
        }
    }

    pub(crate) fn are_losing_packets(&self) -> bool {
        self.now < self.losing_until
    }
}
