//! Turns cues and voice packets into blocks of sound for two ears. It knows no device or clock.

use std::sync::atomic::Ordering::Relaxed;

use tulgey_scene::{Ambience, Panning};

use crate::ambience::{Sea, Wind};
use crate::cue::{Cue, Cues, Ear, Mixed, Queues, queues};
use crate::dsp::Noise;
use crate::impacts::Impacts;
use crate::limiter::Limiter;
use crate::panner::Ears;
use crate::recordings::Recordings;
use crate::voice::Voices;
use crate::{SILENCE, Stereo};

pub struct Mixer {
    queues: Queues,
    ears: Ears,
    ambience: Ambience,
    impacts: Impacts,
    voices: Voices,
    recordings: Recordings,
    sea: Sea,
    wind: Wind,
    limiter: Limiter,
}

impl Mixer {
    /// A mixer that no device drives, and the ways to it.
    pub fn offline() -> (Self, Cues, Ear) {
        let (queues, cues, ear, _) = queues();
        (Self::new(queues), cues, ear)
    }

    /// The first takes a few tenths of a second.
    pub(crate) fn new(queues: Queues) -> Self {
        let (ears, mut noise) = (Ears::new(), Noise::default());
        Self {
            queues,
            ambience: Ambience::default(),
            impacts: Impacts::new(ears.hrtf),
            voices: Voices::new(ears.hrtf),
            recordings: Recordings::new(ears.hrtf),
            sea: Sea::new(ears.hrtf, &mut noise),
            wind: Wind::new(noise.fork()),
            limiter: Limiter::new(),
            ears,
        }
    }

    /// Drops what was queued while nothing played, which would otherwise all sound at once.
    pub(crate) fn skip_queued(&mut self) {
        while self.queues.cues.pop().is_ok() {}
        while self.queues.packets.pop().is_ok() {}
        self.voices.forget();
        self.recordings.forget();
    }

    pub(crate) fn is_losing_packets(&self) -> bool {
        self.voices.are_losing_packets()
    }

    /// The next 128 samples at 48 kHz for the left ear and the right.
    pub fn next_block(&mut self) -> Stereo {
        while let Ok(cue) = self.queues.cues.pop() {
            match cue {
                Cue::Listener { space_from_head, ambience, panning } => {
                    self.ears.head_from_space = space_from_head.inverse();
                    (self.ambience, self.ears.panning) = (ambience, panning);
                    self.voices.clear_talkers();
                    self.recordings.clear_list();
                }
                Cue::Talker(talker) => self.voices.add_talker(talker),
                Cue::Playing(playing) => self.recordings.list(playing),
                Cue::Impact(impact) => self.impacts.start(&impact, self.ears.head_from_space),
            }
        }
        while let Ok((from, packet)) = self.queues.packets.pop() {
            self.voices.receive(from, packet, &self.ears);
        }
        let Ambience { sea, sea_at, wind } = self.ambience;
        let mut out = SILENCE;
        self.impacts.add(&self.ears, &mut out);
        self.voices.add(&self.ears, &mut out);
        self.recordings.add(&self.ears, &mut out);
        self.sea.add(&self.ears, sea, self.ears.head_from_space * sea_at, &mut out);
        self.wind.add(wind, &mut out);
        let out = self.limiter.pass(out);
        self.queues.is_losing.store(self.is_losing_packets(), Relaxed);
        self.tell_canceller(out);
        out
    }

    /// Given only sea and wind that never reach the microphone, the canceller takes a quiet speaker
    /// for their echo for some 10 s. So it is spared those, unless loudspeakers are known to play.
    fn tell_canceller(&mut self, block: Stereo) {
        let has_voices = self.voices.are_sounding();
        let matters = has_voices
            || self.recordings.are_sounding()
            || self.impacts.are_ringing()
            || self.ears.panning == Panning::Stereo;
        // It is full whenever the microphone is closed.
        _ = self
            .queues
            .played
            .push(Mixed { block: if matters { block } else { SILENCE }, has_voices });
    }
}
