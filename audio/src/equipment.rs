//! The frame thread's handle on the speaker and the microphone.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tulgey_scene::{DeviceState, DeviceWish, EquipmentReport, EquipmentWish, Soundscape};

use crate::cue::{Cues, Ear, queues};
use crate::device::{Error, Fault, Kept, Way};
use crate::microphone::{self, Switches};
use crate::{lock, speaker};

/// It can't fail. A device that doesn't work is logged once, reported, and tried until it does.
pub struct Equipment {
    cues: Cues,
    ear: Ear,
    speaker: Kept,
    microphone: Kept,
    switches: Arc<Switches>,
    is_losing: Arc<AtomicBool>,
    is_forbidden: bool,
}

impl Equipment {
    /// Returns at once, and opens no device until that is wished.
    pub fn start() -> Self {
        let ((queues, cues, ear, played), switches) = (queues(), Arc::<Switches>::default());
        let microphone = microphone::start(played, switches.clone());
        let is_losing = queues.is_losing.clone();
        Self {
            cues,
            ear,
            speaker: speaker::start(queues),
            microphone,
            switches,
            is_losing,
            is_forbidden: false,
        }
    }

    pub fn ear(&self) -> Ear {
        self.ear.clone()
    }

    /// From now on, `mouth` is given each of this person's voice packets, on another thread.
    pub fn speak_into(&self, mouth: impl FnMut(&[u8]) + Send + 'static) {
        *lock(&self.switches.mouth) = Some(Box::new(mouth));
    }

    /// Call this once a frame. It never waits or allocates.
    pub fn play(&mut self, soundscape: &Soundscape) {
        self.cues.send(soundscape);
    }

    /// Call this once a frame. It never waits. `may_record` is the system's permission, and is
    /// only asked for while the microphone is wanted.
    pub fn obey(&mut self, wish: &EquipmentWish, may_record: impl FnOnce() -> bool) {
        self.switches.may_send.store(wish.may_send, Relaxed);
        self.switches.expects_loss.store(wish.expects_loss, Relaxed);
        self.speaker.obey(&wish.speaker);
        self.is_forbidden = wish.microphone.is_open && !may_record();
        let closed = DeviceWish::default();
        self.microphone.obey(if self.is_forbidden { &closed } else { &wish.microphone });
    }

    /// Brings `report` up to date. It never waits.
    pub fn report(&self, report: &mut EquipmentReport) {
        self.speaker.report(&mut report.speaker);
        self.microphone.report(&mut report.microphone);
        if self.is_forbidden {
            let why = Error(Way::Microphone, Fault::Forbidden);
            report.microphone.state = DeviceState::Failed(why.to_string());
        }
        report.is_losing_packets = self.is_losing.load(Relaxed);
        report.level = f32::from_bits(self.switches.level.load(Relaxed));
    }
}

impl Drop for Equipment {
    fn drop(&mut self) {
        lock(&self.switches.mouth).take();
    }
}
