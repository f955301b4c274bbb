//! The queue from the frame thread to the mixer. Neither end ever waits.

use rtrb::{Consumer, Producer, RingBuffer};
use tulgey_scene::{Ambience, Impact, Pose, Soundscape};

/// Several frames of a large pile landing. What doesn't fit would have found no voice.
const CAPACITY: usize = 2048;

#[derive(Clone, Copy)]
pub(crate) enum Cue {
    Listener { space_from_head: Pose, ambience: Ambience },
    Impact(Impact),
}

impl Cue {
    /// One NaN would stay in the filters for good.
    fn is_finite(&self) -> bool {
        match self {
            Self::Listener { space_from_head: Pose { position, rotation }, ambience } => {
                let levels = ambience.sea + ambience.wind;
                (position + ambience.sea_at + levels).is_finite() && rotation.is_finite()
            }
            Self::Impact(impact) => (impact.at + impact.speed + impact.size).is_finite(),
        }
    }
}

pub(crate) struct Cues(Producer<Cue>);

impl Cues {
    pub(crate) fn new() -> (Self, Consumer<Cue>) {
        let (producer, consumer) = RingBuffer::new(CAPACITY);
        (Self(producer), consumer)
    }

    pub(crate) fn send(&mut self, soundscape: &Soundscape) {
        let &Soundscape { space_from_head, ambience, ref impacts } = soundscape;
        let listener = Cue::Listener { space_from_head, ambience };
        let cues = [listener].into_iter().chain(impacts.iter().copied().map(Cue::Impact));
        for cue in cues.filter(Cue::is_finite) {
            if self.0.push(cue).is_err() {
                break;
            }
        }
    }
}
