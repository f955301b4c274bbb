//! The one source of chance (SplitMix64), so that a seed replays a run exactly.

use std::ops::Range;
use std::time::Duration;

use tulgey_teatime::protocol::Entropy;

pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    }

    /// Zero if `end` is.
    pub(crate) fn below(&mut self, end: usize) -> usize {
        (self.next() % end.max(1) as u64) as usize
    }

    pub(crate) fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub(crate) fn pick<T: Clone>(&mut self, among: &[T]) -> Option<T> {
        among.get(self.below(among.len())).cloned()
    }

    pub(crate) fn one_of<T: Copy, const N: usize>(&mut self, among: [T; N]) -> T {
        among[self.below(N)]
    }

    pub(crate) fn up_to(&mut self, longest: Duration) -> Duration {
        Duration::from_micros(self.below(longest.as_micros() as usize) as u64)
    }

    pub(crate) fn millis(&mut self, range: Range<u64>) -> Duration {
        Duration::from_millis(range.start)
            + self.up_to(Duration::from_millis(range.end - range.start))
    }

    pub(crate) fn entropy(&mut self) -> Entropy {
        Entropy::new(std::array::from_fn(|_| self.next() as u8))
    }

    /// Flips a bit, sets a byte to a value that decoders treat specially, or changes the length.
    pub(crate) fn mutate(&mut self, bytes: &mut Vec<u8>) {
        // Tags, counters and lengths come first, and sealed bytes after.
        let reach = self.one_of([8, 32, usize::MAX]).min(bytes.len());
        let at = self.below(reach);
        match (self.below(8), bytes.get_mut(at)) {
            (0..3, Some(byte)) => *byte ^= 1 << self.below(8),
            (3..5, Some(byte)) => *byte = self.one_of([0, 1, 2, 3, 4, 5, 6, 0x7f, 0x80, 0xff]),
            // The largest number, in place of one that fits a byte.
            (5, Some(_)) => _ = bytes.splice(at..=at, [[0xff; 9].as_slice(), &[1]].concat()),
            (6, _) => bytes.truncate(at),
            _ => bytes.insert(at, self.next() as u8),
        }
    }
}
