//! Decides when each of a speaker's frames should play, from how their packets have been arriving.
//!
//! Times are samples of the listener's clock. A packet's *transit* is its arrival less the time
//! that its number stands for. The clocks' difference is part of that, so following the recent
//! transits follows their drift too.

use super::FRAME;
use crate::{BLOCK, RATE};

/// The transits that are remembered: 4 s of speech.
const WINDOW: usize = 200;

/// One packet in this many may come too late. Hiding that is better than waiting for it always.
const LATE_ONE_IN: usize = 50;

/// A frame may be needed anywhere in a block, and packets are only taken in between blocks.
const MARGIN: i64 = 2 * BLOCK as i64;

/// No packet is waited for longer than this after the quickest: 400 ms.
const LONGEST_WAIT: i64 = RATE as i64 * 2 / 5;

pub(super) struct Timing {
    transits: [i64; WINDOW],
    count: usize,
    /// The transit that is waited for.
    allowed: i64,
    /// For how many more packets the link counts as one that loses them.
    lossy_for: usize,
}

fn start_of(number: i64) -> i64 {
    number * FRAME as i64
}

impl Timing {
    pub(super) fn new() -> Self {
        Self { transits: [0; WINDOW], count: 0, allowed: 0, lossy_for: 0 }
    }

    /// After a silence the clocks may stand anywhere, so only the transits' spread is kept.
    pub(super) fn resume(&mut self, number: i64, now: i64) {
        let known = &mut self.transits[..self.count.min(WINDOW)];
        let shift = known.iter().min().map_or(0, |quickest| now - start_of(number) - quickest);
        known.iter_mut().for_each(|transit| *transit += shift);
    }

    pub(super) fn note_arrival(&mut self, number: i64, now: i64) {
        self.transits[self.count % WINDOW] = now - start_of(number);
        self.count += 1;
        self.lossy_for = self.lossy_for.saturating_sub(1);
        let mut copy = self.transits;
        let known = &mut copy[..self.count.min(WINDOW)];
        let (quicker, slow, _) =
            known.select_nth_unstable(known.len() - 1 - known.len() / LATE_ONE_IN);
        self.allowed = (*slow).min(quicker.iter().min().unwrap_or(slow) + LONGEST_WAIT);
    }

    pub(super) fn note_loss(&mut self) {
        self.lossy_for = WINDOW;
    }

    pub(super) fn is_lossy(&self) -> bool {
        self.lossy_for > 0
    }

    /// How much later than need be this frame would be, if it played `now`.
    pub(super) fn lateness(&self, number: i64, now: i64) -> i64 {
        // A lost frame's copy is in the next packet, which then has to be here too.
        let for_copy = if self.is_lossy() { FRAME as i64 } else { 0 };
        now - (start_of(number) + self.allowed + MARGIN + for_copy)
    }
}
