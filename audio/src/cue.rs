//! The queues to and from the mixer, whose end of them never waits.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use glam::Vec3;
use rtrb::{Consumer, Producer, RingBuffer};
use tulgey_scene::{Ambience, Clip, Impact, Panning, Playing, Pose, Soundscape, Talker, TalkerId};

use crate::recordings::MAX_PLAYING;
use crate::voice::Packet;
use crate::{BLOCK, RATE, Stereo, lock};

/// Several frames of a large pile landing. What doesn't fit would have found no slot.
const MOST_CUES: usize = 2048;

/// A fifth of a second of a hundred voices.
const MOST_PACKETS: usize = 1024;

/// Half a second.
const MOST_PLAYED_BLOCKS: usize = RATE as usize / 2 / BLOCK;

pub(crate) enum Cue {
    /// Every talker there is follows it, and every recording that is to be heard.
    Listener {
        space_from_head: Pose,
        ambience: Ambience,
        panning: Panning,
    },
    Talker(Talker),
    Playing(Playing),
    Impact(Impact),
}

impl Cue {
    /// One NaN would stay in the filters for good.
    fn is_finite(&self) -> bool {
        match self {
            Self::Listener { space_from_head: Pose { position, rotation }, ambience, .. } => {
                let levels = ambience.sea + ambience.wind;
                (position + ambience.sea_at + levels).is_finite() && rotation.is_finite()
            }
            Self::Talker(talker) => (talker.at + talker.gain).is_finite(),
            Self::Playing(it) => (it.at + it.gain).is_finite() && it.position_s.is_finite(),
            Self::Impact(impact) => (impact.at + impact.speed + impact.size).is_finite(),
        }
    }
}

/// The frame thread's way to the mixer.
pub struct Cues {
    queue: Producer<Cue>,
    /// Every clip that the mixer may have, so that it is never the one to free it.
    held: Vec<Clip>,
}

impl Cues {
    /// It never waits, and allocates only to keep track of very many clips.
    pub fn send(&mut self, soundscape: &Soundscape) {
        let &Soundscape {
            space_from_head,
            ambience,
            ref impacts,
            ref talkers,
            ref playing,
            panning,
        } = soundscape;
        let nearest = nearest(playing, space_from_head.position).into_iter().flatten();
        self.held.retain(Clip::is_shared);
        for Playing { clip, .. } in nearest.clone() {
            if !self.held.contains(clip) {
                self.held.push(clip.clone());
            }
        }
        let cues = [Cue::Listener { space_from_head, ambience, panning }]
            .into_iter()
            .chain(talkers.iter().copied().map(Cue::Talker))
            .chain(nearest.cloned().map(Cue::Playing))
            .chain(impacts.iter().copied().map(Cue::Impact));
        // All at once, so that the mixer never sees a listener without the talkers.
        if let Ok(room) = self.queue.write_chunk_uninit(self.queue.slots()) {
            room.fill_from_iter(cues.filter(Cue::is_finite));
        }
    }

    #[cfg(test)]
    pub(crate) fn clips_held(&self) -> usize {
        self.held.len()
    }
}

/// Nearest first, and none that is turned right down.
fn nearest(all: &[Playing], head: Vec3) -> [Option<&Playing>; MAX_PLAYING] {
    let distance = |it: Option<&Playing>| it.map_or(f32::INFINITY, |it| it.at.distance(head));
    let mut nearest = [None; MAX_PLAYING];
    for playing in all.iter().filter(|playing| playing.gain > 0.0).map(Some) {
        if let Some(place) = nearest.iter().position(|&it| distance(playing) < distance(it)) {
            nearest[place..].rotate_right(1);
            nearest[place] = playing;
        }
    }
    nearest
}

/// The network's way to the mixer, which doesn't pass through the frame thread.
#[derive(Clone)]
pub struct Ear(Arc<Mutex<Producer<(TalkerId, Packet)>>>);

impl Ear {
    /// Takes what somebody's [`Capture`](crate::Capture) gave. Anything else is dropped.
    pub fn hear(&self, from: TalkerId, bytes: &[u8]) {
        if let Some(packet) = Packet::read(bytes) {
            _ = lock(&self.0).push((from, packet));
        }
    }
}

/// A block of the final mix, for the echo canceller.
#[cfg_attr(test, derive(PartialEq))]
pub(crate) struct Mixed {
    pub(crate) block: Stereo,
    pub(crate) has_voices: bool,
}

pub(crate) type Played = Consumer<Mixed>;

/// The mixer's ends.
pub(crate) struct Queues {
    pub(crate) cues: Consumer<Cue>,
    pub(crate) packets: Consumer<(TalkerId, Packet)>,
    pub(crate) played: Producer<Mixed>,
    /// Whether voice packets have lately gone missing.
    pub(crate) is_losing: Arc<AtomicBool>,
}

pub(crate) fn queues() -> (Queues, Cues, Ear, Played) {
    let ((cued, cues), (heard, packets)) =
        (RingBuffer::new(MOST_CUES), RingBuffer::new(MOST_PACKETS));
    let (played, echo) = RingBuffer::new(MOST_PLAYED_BLOCKS);
    (
        Queues { cues, packets, played, is_losing: Arc::default() },
        Cues { queue: cued, held: Vec::with_capacity(16 * MAX_PLAYING) },
        Ear(Arc::new(Mutex::new(heard))),
        echo,
    )
}
