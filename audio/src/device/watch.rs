//! Tells from its callbacks whether a stream still runs.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Duration;

pub(super) const CHECK_INTERVAL: Duration = Duration::from_millis(100);

/// A device can stop without any error. This many checks with no callback mean that it has.
const STALL_CHECKS: u32 = 10;

/// Some errors pass, so even after one the callbacks are given this many checks to resume.
const ERROR_CHECKS: u32 = 3;

/// A Bluetooth or sleeping device takes a few seconds to make its first calls.
const START_CHECKS: u32 = 50;

/// Dropouts this few checks apart are a pattern and not an accident.
const DROPOUT_CHECKS: u32 = 100;

/// What a stream's callbacks tell the thread that watches over it.
#[derive(Default)]
pub(super) struct Health {
    callbacks: AtomicU32,
    dropouts: AtomicU32,
    /// There has been an error, and no callback since.
    failing: AtomicBool,
    /// The other way round: the stream is known to be on the right device.
    pub(super) is_placed: AtomicBool,
}

impl Health {
    pub(super) fn note_callback(&self) {
        self.callbacks.fetch_add(1, Relaxed);
        self.failing.store(false, Relaxed);
    }

    pub(super) fn note_error(&self, error: &cpal::Error) {
        match error.kind() {
            cpal::ErrorKind::Xrun => _ = self.dropouts.fetch_add(1, Relaxed),
            cpal::ErrorKind::DeviceChanged | cpal::ErrorKind::RealtimeDenied => {}
            _ => self.failing.store(true, Relaxed),
        }
    }
}

#[derive(Debug, PartialEq)]
pub(super) enum Verdict {
    Playing,
    Struggling,
    Stopped,
}

/// Judges a stream by its [`Health`], once each [`CHECK_INTERVAL`].
#[derive(Default)]
pub(super) struct Watch {
    checks: u32,
    callbacks: u32,
    last_callback_check: u32,
    last_dropout_check: Option<u32>,
}

impl Watch {
    /// A stream fills its buffer straight away, whether or not anything then drains it.
    pub(super) fn has_played(&self) -> bool {
        self.last_callback_check > 1
    }

    pub(super) fn check(&mut self, health: &Health) -> Verdict {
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
