//! The content of a cast: numbered slots, of which only the latest part in each matters.

use std::collections::BTreeMap;

pub const MAX_PART_BYTES: usize = 64 << 10;
pub const MAX_PARTS: u32 = 1 << 14;
pub const MAX_CAST_BYTES: usize = 64 << 20;

/// A reader keeps only a turn, so however slow it is it costs no memory, and one that starts from
/// turn 0 gets everything.
pub struct Parts<T> {
    by_turn: BTreeMap<u64, (u32, T)>,
    /// Each slot's turn and length.
    slots: BTreeMap<u32, (u64, usize)>,
    bytes: usize,
}

impl<T> Default for Parts<T> {
    fn default() -> Self {
        Self { by_turn: BTreeMap::new(), slots: BTreeMap::new(), bytes: 0 }
    }
}

impl<T> Parts<T> {
    /// Replaces a slot's part with one of `length` bytes. False if that would pass a limit.
    #[must_use]
    pub fn set(&mut self, slot: u32, part: T, length: usize) -> bool {
        let (old_turn, old_length) = self.slots.get(&slot).copied().unwrap_or_default();
        let bytes = self.bytes - old_length + length;
        if slot >= MAX_PARTS || length > MAX_PART_BYTES || bytes > MAX_CAST_BYTES {
            return false;
        }
        let turn = self.by_turn.last_key_value().map_or(1, |(last, _)| last + 1);
        self.by_turn.remove(&old_turn);
        self.by_turn.insert(turn, (slot, part));
        self.slots.insert(slot, (turn, length));
        self.bytes = bytes;
        true
    }

    /// The oldest part that was set after `turn`, which is moved on to it.
    pub fn next(&self, turn: &mut u64) -> Option<&(u32, T)> {
        let (next, part) = self.by_turn.range(*turn + 1..).next()?;
        *turn = *next;
        Some(part)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(parts: &Parts<char>, turn: &mut u64) -> String {
        std::iter::from_fn(|| parts.next(turn).map(|(_, part)| *part)).collect()
    }

    #[test]
    fn a_reader_gets_the_latest_of_each_slot_that_it_lacks() {
        let (mut parts, mut early) = (Parts::default(), 0);
        assert!(parts.set(0, 'a', 1) && parts.set(1, 'b', 1));
        assert_eq!(read(&parts, &mut early), "ab");
        assert!(parts.set(1, 'c', 1) && parts.set(2, 'd', 1) && parts.set(1, 'e', 1));
        assert_eq!((read(&parts, &mut early), read(&parts, &mut 0)), ("de".into(), "ade".into()));
    }

    #[test]
    fn a_part_past_a_limit_changes_nothing() {
        let mut parts = Parts::default();
        assert!(!parts.set(MAX_PARTS, 'x', 1) && !parts.set(0, 'x', MAX_PART_BYTES + 1));
        let fit = (0..MAX_PARTS).filter(|slot| parts.set(*slot, 'a', MAX_PART_BYTES)).count();
        assert_eq!(fit, MAX_CAST_BYTES / MAX_PART_BYTES);
        assert!(parts.set(0, 'a', MAX_PART_BYTES));
        assert_eq!(read(&parts, &mut 0), "a".repeat(fit));
    }
}
