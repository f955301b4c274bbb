//! Lends the mixer to one stream after another.

use std::sync::mpsc;

use crate::cue::Queues;
use crate::device::{Kept, Way};
use crate::mixer::Mixer;
use crate::{SILENCE, Stereo};

pub(crate) fn start(queues: Queues) -> Kept {
    let (home, returned) = mpsc::channel();
    let mut unused = Some(queues);
    Kept::start(Way::Speaker, move |device, period| {
        let mut mixer = match unused.take() {
            Some(queues) => Mixer::new(queues),
            None => returned.recv().expect("this holds a sender"),
        };
        mixer.skip_queued();
        let mut loan = Loan { mixer: Some(mixer), home: home.clone() };
        device.play(period, move || loan.next_block())
    })
}

/// The mixer, lent to a stream's callback. It goes home when the stream drops the callback, so the
/// callback owns it outright and needs no lock.
struct Loan {
    mixer: Option<Mixer>,
    home: mpsc::Sender<Mixer>,
}

impl Loan {
    fn next_block(&mut self) -> Stereo {
        self.mixer.as_mut().map_or(SILENCE, Mixer::next_block)
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        if let Some(mixer) = self.mixer.take() {
            let _ = self.home.send(mixer);
        }
    }
}
