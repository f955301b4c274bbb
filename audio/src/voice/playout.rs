//! One speaker's jitter buffer: packets go in as they come, and steady sound comes out.

use std::collections::VecDeque;

use super::codec::{Decoder, Source};
use super::stretch::{self, LONGEST_PERIOD};
use super::timing::Timing;
use super::{FRAME, Frame, Packet};
use crate::dsp::peak;
use crate::{BLOCK, Mono};

/// 640 ms. Beyond that the oldest are dropped.
const MOST_WAITING: usize = 32;

/// After this many guesses in a row the speaker is taken to have stopped.
const MOST_GUESSES: i64 = 6;

/// So far from the right time, a frame is stretched even where that may be noticed.
const URGENT: i64 = 2 * FRAME as i64;

/// A decoder that has lost its thread may give this many times the peak that was sent: 1 dB more.
const OVERSHOOT: f32 = 1.12;

pub(crate) struct Playout {
    decoder: Decoder,
    timing: Timing,
    /// In order of number.
    waiting: VecDeque<Packet>,
    /// The frame after the last that was played.
    next: i64,
    is_speaking: bool,
    /// How many frames have been guessed since the last packet was played.
    guesses: i64,
    /// The last packet's.
    peak: f32,
    ready: VecDeque<f32>,
}

impl Playout {
    pub(crate) fn new() -> Self {
        Self {
            decoder: Decoder::new(),
            timing: Timing::new(),
            waiting: VecDeque::with_capacity(MOST_WAITING),
            next: 0,
            is_speaking: false,
            guesses: 0,
            peak: 0.0,
            ready: VecDeque::with_capacity(BLOCK + FRAME + LONGEST_PERIOD),
        }
    }

    /// Makes it ready for another speaker. To the decoder, that is like a loss.
    pub(super) fn forget(&mut self) {
        (self.timing, self.next, self.is_speaking) = (Timing::new(), 0, false);
        self.waiting.clear();
        self.ready.clear();
    }

    pub(super) fn is_silent(&self) -> bool {
        !self.is_speaking && self.waiting.is_empty() && self.ready.is_empty()
    }

    pub(super) fn is_losing_packets(&self) -> bool {
        self.is_speaking && self.timing.is_lossy()
    }

    /// `now` is when the next block begins, in samples.
    pub(crate) fn receive(&mut self, packet: Packet, now: i64) {
        let number = i64::from(packet.number);
        let Err(place) = self.waiting.binary_search_by_key(&packet.number, |it| it.number) else {
            return;
        };
        let is_between_speech = !self.is_speaking && self.waiting.is_empty();
        if number < self.next {
            // Too late to be played, but not to be learnt from, unless it is a replay.
            if self.next - number < MOST_WAITING as i64 {
                self.timing.note_arrival(number, now);
            }
            return;
        } else if is_between_speech {
            self.timing.resume(number, now);
        }
        self.timing.note_arrival(number, now);
        if self.waiting.len() < MOST_WAITING {
            self.waiting.insert(place, packet);
        } else if let Some(place) = place.checked_sub(1) {
            self.waiting.pop_front();
            self.waiting.insert(place, packet);
        }
    }

    pub(crate) fn next_block(&mut self, now: i64) -> Mono {
        if self.ready.len() < BLOCK {
            self.refill(now + self.ready.len() as i64);
        }
        std::array::from_fn(|_| self.ready.pop_front().unwrap_or(0.0))
    }

    fn first_waiting(&self) -> Option<i64> {
        self.waiting.front().map(|packet| packet.number.into())
    }

    /// Adds the frame that begins at `now`, if there is speech then.
    fn refill(&mut self, now: i64) {
        if !self.is_speaking {
            let due = self.first_waiting().filter(|first| self.timing.lateness(*first, now) >= 0);
            let Some(first) = due else { return };
            (self.next, self.is_speaking, self.guesses) = (first, true, 0);
        }
        // Guesses that were made while waiting stand for the frames that never came.
        if let Some(missing) =
            self.first_waiting().map(|first| first - self.next).filter(|it| *it > 0)
        {
            self.timing.note_loss();
            let overdue = self.timing.lateness(self.next, now) / FRAME as i64;
            self.next += overdue.clamp(0, missing.min(self.guesses));
        }
        let lateness = self.timing.lateness(self.next, now);
        let mut frame = self.decode(lateness);
        let excess = peak(&frame) / (self.peak * OVERSHOOT);
        if excess > 1.0 {
            frame.iter_mut().for_each(|sample| *sample /= excess);
        }
        self.queue(&frame, if self.guesses == 0 { lateness } else { 0 });
    }

    fn decode(&mut self, lateness: i64) -> Frame {
        let missing = self.first_waiting().map(|first| first - self.next);
        if let (Some(0 | 1), Some(packet)) = (missing, self.waiting.front().copied()) {
            let source = if missing == Some(0) {
                self.waiting.pop_front();
                (self.is_speaking, self.peak) = (!packet.is_last, packet.peak());
                Source::Own(packet.opus())
            } else {
                self.peak = self.peak.max(packet.peak());
                Source::Next(packet.opus())
            };
            (self.next, self.guesses) = (self.next + 1, 0);
            return self.decoder.decode(source);
        }
        // With nothing after it, or with time in hand, the packet may only be late.
        self.next += i64::from(missing.is_some() && lateness >= 0);
        self.guesses += 1;
        self.is_speaking = self.guesses < MOST_GUESSES;
        self.decoder.decode(Source::Guess)
    }

    fn queue(&mut self, frame: &Frame, lateness: i64) {
        // The range is as wide as the longest jump, so that no jump calls for one back.
        if !(0..=LONGEST_PERIOD as i64).contains(&lateness) {
            let (period, is_unnoticed) = stretch::period(frame);
            if is_unnoticed || lateness.abs() > URGENT {
                let (from, to) = if lateness > 0 { (0, period) } else { (period, 0) };
                return self.ready.extend(stretch::jump(frame, from, to));
            }
        }
        self.ready.extend(frame);
    }
}
