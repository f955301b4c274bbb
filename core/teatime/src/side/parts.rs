//! The content of a cast: numbered slots, of which only the latest part in each matters.

pub const MAX_PART_BYTES: usize = 64 << 10;
pub const MAX_PARTS: u32 = 1 << 14;
pub const MAX_CAST_BYTES: usize = 64 << 20;

struct Slot<T> {
    part: Option<T>,
    length: usize,
    /// How often it has been set.
    version: u64,
}

/// Nothing is queued for a reader, so a slow one costs no memory, and a new one gets everything.
pub struct Parts<T> {
    slots: Vec<Slot<T>>,
    bytes: usize,
}

/// What one reader has had of some [`Parts`].
#[derive(Default)]
pub struct Bookmark {
    versions: Vec<u64>,
    next: usize,
}

impl<T> Default for Parts<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), bytes: 0 }
    }
}

impl<T: Clone> Parts<T> {
    /// Replaces a slot's part with one of `length` bytes. False if that would pass a limit.
    #[must_use]
    pub fn set(&mut self, slot: u32, part: T, length: usize) -> bool {
        let index = slot as usize;
        let bytes = self.bytes - self.slots.get(index).map_or(0, |old| old.length) + length;
        if slot >= MAX_PARTS || length > MAX_PART_BYTES || bytes > MAX_CAST_BYTES {
            return false;
        }
        let empty = || Slot { part: None, length: 0, version: 0 };
        self.slots.resize_with(self.slots.len().max(index + 1), empty);
        let version = self.slots[index].version + 1;
        (self.slots[index], self.bytes) = (Slot { part: Some(part), length, version }, bytes);
        true
    }

    /// A part that a reader lacks. It goes round the slots, so that those that change all the
    /// time can't keep the others from a slow reader.
    pub fn next(&self, read: &mut Bookmark) -> Option<(u32, T)> {
        read.versions.resize(self.slots.len(), 0);
        let mut round = (read.next..self.slots.len()).chain(0..read.next);
        let index = round.find(|index| self.slots[*index].version != read.versions[*index])?;
        (read.versions[index], read.next) = (self.slots[index].version, index + 1);
        Some((index as u32, self.slots[index].part.clone()?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(parts: &Parts<char>, read: &mut Bookmark) -> String {
        std::iter::from_fn(|| parts.next(read).map(|(_, part)| part)).collect()
    }

    #[test]
    fn a_reader_gets_the_latest_of_each_slot_that_it_lacks() {
        let (mut parts, mut early) = (Parts::default(), Bookmark::default());
        assert!(parts.set(0, 'a', 1) && parts.set(1, 'b', 1));
        assert_eq!(read(&parts, &mut early), "ab");
        assert!(parts.set(1, 'c', 1) && parts.set(5, 'd', 1) && parts.set(1, 'e', 1));
        assert_eq!(read(&parts, &mut early), "de");
        assert_eq!(read(&parts, &mut Bookmark::default()), "aed");
    }

    #[test]
    fn a_reader_that_never_catches_up_still_gets_every_slot_in_turn() {
        let (mut parts, mut slow) = (Parts::default(), Bookmark::default());
        let slots = [(); 4].map(|()| {
            assert!((0..3).all(|slot| parts.set(slot, 'a', 1)));
            parts.next(&mut slow).unwrap().0
        });
        assert_eq!(slots, [0, 1, 2, 0]);
    }

    #[test]
    fn a_part_past_a_limit_changes_nothing() {
        let mut parts = Parts::default();
        assert!(!parts.set(MAX_PARTS, 'x', 1) && !parts.set(0, 'x', MAX_PART_BYTES + 1));
        let fit = (0..MAX_PARTS).filter(|slot| parts.set(*slot, 'a', MAX_PART_BYTES)).count();
        assert_eq!(fit, MAX_CAST_BYTES / MAX_PART_BYTES);
        assert!(parts.set(0, 'a', MAX_PART_BYTES));
        assert_eq!(read(&parts, &mut Bookmark::default()), "a".repeat(fit));
    }
}
