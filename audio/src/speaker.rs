//! The frame thread's handle, and the thread that keeps a stream open behind it.

use std::convert::Infallible;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use rtrb::Consumer;
use tulgey_scene::Soundscape;

use crate::cue::{Cue, Cues};
use crate::device::{Device, Error, Health};
use crate::hrtf::Hrtf;
use crate::mixer::Mixer;
use crate::{SILENCE, Stereo};

/// How much sound the device asks for at a time, at first. It buffers about twice this.
const SHORTEST_PERIOD: Duration = Duration::from_millis(20);

/// On a machine too busy for a short period, late sound is better than broken sound.
const LONGEST_PERIOD: Duration = Duration::from_millis(80);

const CHECK_INTERVAL: Duration = Duration::from_millis(100);
const RETRY_INTERVAL: Duration = Duration::from_secs(1);

/// A device can stop without any error. This many checks with no callback mean that it has.
const STALL_CHECKS: u32 = 10;

/// Some errors pass, so even after one the callbacks are given this many checks to resume.
const ERROR_CHECKS: u32 = 3;

/// A Bluetooth or sleeping device takes a few seconds to make its first calls.
const START_CHECKS: u32 = 50;

/// Dropouts this few checks apart are a pattern and not an accident.
const DROPOUT_CHECKS: u32 = 100;

/// Plays soundscapes through the default device, for as long as it lives.
///
/// It can't fail. With no device it says so once through `log`, and plays when one appears.
pub struct Speaker {
    cues: Cues,
    /// Dropping this ends the thread.
    _alive: mpsc::Sender<Infallible>,
}

impl Speaker {
    /// Returns at once. Sound begins a moment later.
    pub fn start() -> Self {
        let (cues, queued) = Cues::new();
        let (alive, owner) = mpsc::channel();
        let thread = std::thread::Builder::new().name("speaker".to_owned());
        if let Err(error) = thread.spawn(move || Keeper::new(queued, owner).run()) {
            log::warn!("{}", Error::Broken(error.to_string()));
        }
        Self { cues, _alive: alive }
    }

    /// Call this once a frame. It never waits or allocates.
    pub fn play(&mut self, soundscape: &Soundscape) {
        self.cues.send(soundscape);
    }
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

struct Keeper {
    owner: mpsc::Receiver<Infallible>,
    home: mpsc::Sender<Mixer>,
    returned: mpsc::Receiver<Mixer>,
    period: Duration,
    complained: bool,
}

impl Keeper {
    fn new(queued: Consumer<Cue>, owner: mpsc::Receiver<Infallible>) -> Self {
        let (home, returned) = mpsc::channel();
        let _ = home.send(Mixer::new(Arc::new(Hrtf::load()), queued));
        Self { owner, home, returned, period: SHORTEST_PERIOD, complained: false }
    }

    fn run(mut self) {
        let mut pause = Duration::ZERO;
        while self.is_wanted_after(pause) {
            pause = match self.play() {
                Ok(()) => Duration::ZERO,
                Err(error) => {
                    if !std::mem::replace(&mut self.complained, true) {
                        log::warn!("{error}");
                    }
                    RETRY_INTERVAL
                }
            };
        }
    }

    /// Plays until the stream has to be reopened or the speaker is dropped.
    fn play(&mut self) -> Result<(), Error> {
        let device = Device::find()?;
        let mut mixer = self.returned.recv().expect("the keeper holds a sender");
        mixer.skip_queued();
        let mut loan = Loan { mixer: Some(mixer), home: self.home.clone() };
        let stream = device.play(self.period, move || loan.next_block())?;
        log::debug!("Sound plays through {device}, {:?} at a time.", self.period);

        let mut watch = Watch::default();
        while self.is_wanted_after(CHECK_INTERVAL) {
            match watch.check(&stream.health) {
                Verdict::Struggling if self.period < LONGEST_PERIOD => {
                    self.period *= 2;
                    break;
                }
                Verdict::Playing | Verdict::Struggling => {}
                Verdict::Stopped if watch.has_played() => break,
                Verdict::Stopped => return Err(Error::Broken("it takes no sound".to_owned())),
            }
        }
        Ok(())
    }

    fn is_wanted_after(&self, pause: Duration) -> bool {
        self.owner.recv_timeout(pause) == Err(mpsc::RecvTimeoutError::Timeout)
    }
}

#[derive(Debug, PartialEq)]
enum Verdict {
    Playing,
    Struggling,
    Stopped,
}

/// Judges a stream by its [`Health`], once each [`CHECK_INTERVAL`].
#[derive(Default)]
struct Watch {
    checks: u32,
    callbacks: u32,
    last_callback_check: u32,
    last_dropout_check: Option<u32>,
}

impl Watch {
    /// A stream fills its buffer straight away, whether or not anything then drains it.
    fn has_played(&self) -> bool {
        self.last_callback_check > 1
    }

    fn check(&mut self, health: &Health) -> Verdict {
        self.checks += 1;
        let callbacks = health.callbacks.load(Relaxed);
        if std::mem::replace(&mut self.callbacks, callbacks) != callbacks {
            self.last_callback_check = self.checks;
        }
        let patience = match (self.has_played(), health.failing.load(Relaxed)) {
            (false, _) => START_CHECKS,
            (true, false) => STALL_CHECKS,
            (true, true) => ERROR_CHECKS,
        };
        if self.checks - self.last_callback_check >= patience {
            return Verdict::Stopped;
        }
        if health.dropouts.swap(0, Relaxed) > 0 {
            log::debug!("The sound dropped out.");
            let before = self.last_dropout_check.replace(self.checks);
            if before.is_some_and(|before| self.checks - before <= DROPOUT_CHECKS) {
                return Verdict::Struggling;
            }
        }
        Verdict::Playing
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn play(watch: &mut Watch, health: &Health, checks: u32) {
        for _ in 0..checks {
            health.callbacks.fetch_add(5, Relaxed);
            assert_eq!(watch.check(health), Verdict::Playing);
        }
    }

    fn checks_until_stopped(watch: &mut Watch, health: &Health) -> Option<u32> {
        (1..1000).find(|_| watch.check(health) == Verdict::Stopped)
    }

    #[test]
    fn a_stream_that_falls_silent_without_an_error_has_stopped() {
        let (mut watch, health) = Default::default();
        play(&mut watch, &health, 30);
        assert_eq!(checks_until_stopped(&mut watch, &health), Some(STALL_CHECKS));
        assert!(watch.has_played());
    }

    #[test]
    fn an_error_stops_a_stream_only_if_its_callbacks_stop_too() {
        let (mut watch, health) = <(Watch, Health)>::default();
        health.failing.store(true, Relaxed);
        play(&mut watch, &health, 30);
        assert_eq!(checks_until_stopped(&mut watch, &health), Some(ERROR_CHECKS));
    }

    #[test]
    fn a_device_is_given_time_to_wake() {
        let (mut watch, health) = Default::default();
        play(&mut watch, &health, 1);
        assert_eq!(checks_until_stopped(&mut watch, &health), Some(START_CHECKS));
        assert!(!watch.has_played());
    }

    #[test]
    fn only_dropouts_close_together_call_for_a_longer_period() {
        let (mut watch, health) = <(Watch, Health)>::default();
        for checks in [DROPOUT_CHECKS + 1, 5] {
            health.dropouts.store(1, Relaxed);
            play(&mut watch, &health, checks);
        }
        health.dropouts.store(1, Relaxed);
        assert_eq!(watch.check(&health), Verdict::Struggling);
    }
}
