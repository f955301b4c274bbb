//! A GLB's lists and its one buffer, in which nothing is kept twice.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use serde_json::{Value, json};

use crate::Error;

const MAX_BYTES: usize = if cfg!(target_os = "android") { 512 << 20 } else { 2047 << 20 };

#[derive(Default)]
pub(super) struct Store {
    lists: BTreeMap<&'static str, Vec<Value>>,
    /// By their list and their text.
    indices: HashMap<(&'static str, String), usize>,
    bytes: Vec<u8>,
    /// By the hash of their bytes.
    runs: HashMap<u64, Range<usize>>,
}

impl Store {
    /// Gives its index in the list.
    pub(super) fn add(&mut self, list: &'static str, item: Value) -> usize {
        *self.indices.entry((list, item.to_string())).or_insert_with(|| {
            let list = self.lists.entry(list).or_default();
            list.push(item);
            list.len() - 1
        })
    }

    /// Adds a buffer view of these bytes, with any other fields that it has.
    pub(super) fn view(&mut self, bytes: &[u8], mut view: Value) -> Result<usize, Error> {
        let hash = FixedState::default().hash_one(bytes);
        let known = self.runs.get(&hash).filter(|run| self.bytes[(*run).clone()] == *bytes);
        let start = known.map_or(self.bytes.len(), |run| run.start);
        if known.is_none() {
            if start + bytes.len() > MAX_BYTES {
                return Err(Error::TooMuchToWrite(MAX_BYTES >> 20));
            }
            self.bytes.extend(bytes);
            self.runs.insert(hash, start..self.bytes.len());
            self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        }
        for (name, number) in [("buffer", 0), ("byteOffset", start), ("byteLength", bytes.len())] {
            view[name] = number.into();
        }
        Ok(self.add("bufferViews", view))
    }

    pub(super) fn finish(mut self) -> (Value, Vec<u8>) {
        self.add("buffers", json!({ "byteLength": self.bytes.len() }));
        (self.lists.into_iter().collect(), self.bytes)
    }
}
