//! Keeps open the files that a view asks for, as many as fit in memory. Threads of its own fetch
//! and decode them, and one that is stuck holds up no other.

use std::cell::Cell;
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

use tulgey_client::{AssetHash, Assets, Error, Progress};
use tulgey_media::{Allowance, Content, Parcel};
use tulgey_view::Supplied;
use tulgey_world::File;

use crate::background;

/// For all open files together. The GPU's copies take up to as much again.
const MEMORY_BYTES: usize = if cfg!(target_os = "android") { 640 << 20 } else { 1536 << 20 };
pub(crate) const ALLOWANCE: Allowance = Allowance { memory_bytes: MEMORY_BYTES / 2 };
/// Decoding takes a few times a file's size, so large files take turns.
const MOST_JOBS: usize = 4;
const MOST_BYTES_IN_JOBS: u64 = 300 << 20;

const PLAN_EVERY: Duration = Duration::from_millis(25);
const WANTED_FOR: Duration = Duration::from_secs(3);
/// What is no longer wanted stays while there is room, so that flipping back is instant.
const KEPT_FOR: Duration = Duration::from_secs(300);
/// A file of which nothing comes for this long gives up its turn.
const STALLED: Duration = Duration::from_secs(3);
const RETRY_STALLED: Duration = Duration::from_millis(500);
const RETRY_FAILED: Duration = Duration::from_secs(20);

/// An extension can decide how the same bytes are read. None that does is longer than this.
type Key = (AssetHash, [u8; 8]);

fn key(file: &File) -> Key {
    let extension = Path::new(&file.name).extension().unwrap_or_default().as_encoded_bytes();
    (file.hash, std::array::from_fn(|index| extension.get(index).map_or(0, u8::to_ascii_lowercase)))
}

struct Entry {
    name: String,
    bytes: u64,
    looks: f32,
    asked: Instant,
    supplied: Supplied,
    /// Known once it has been opened.
    memory_bytes: Option<usize>,
    is_being_got: bool,
    /// When to try next. Never, if it is open or can't be decoded.
    due: Option<Instant>,
}

impl Entry {
    fn new(file: &File) -> Self {
        let (name, now) = (file.name.clone(), Instant::now());
        Self {
            name,
            bytes: file.bytes,
            looks: 0.0,
            asked: now,
            supplied: Supplied::Arriving(0.0),
            memory_bytes: None,
            is_being_got: false,
            due: Some(now),
        }
    }

    fn open(&mut self, content: Content) {
        (self.memory_bytes, self.due) = (Some(content.memory_bytes()), None);
        self.supplied = Supplied::Ready(Arc::new(content));
    }

    fn is_wanted(&self) -> bool {
        self.asked.elapsed() < WANTED_FOR
    }

    /// What is open counts for more, or two files would take each other's place at every step.
    fn rank(&self) -> f32 {
        match (self.is_wanted(), &self.supplied) {
            (true, Supplied::Ready(_)) => self.looks * 1.5,
            (true, _) => self.looks,
            (false, _) => -self.asked.elapsed().as_secs_f32(),
        }
    }
}

pub(crate) struct Stock {
    assets: Assets,
    entries: Mutex<HashMap<Key, Entry>>,
    planner: Once,
}

impl Stock {
    pub(crate) fn new(assets: Assets) -> Arc<Self> {
        Arc::new(Self { assets, entries: Mutex::default(), planner: Once::new() })
    }

    fn entries(&self) -> MutexGuard<'_, HashMap<Key, Entry>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn ask(self: &Arc<Self>, file: &File, looks: f32) -> Supplied {
        self.start_planning();
        let mut entries = self.entries();
        let entry = entries.entry(key(file)).or_insert_with(|| Entry::new(file));
        // Of several copies, the one that looks largest counts.
        let is_same_frame = entry.asked.elapsed() < Duration::from_millis(2);
        entry.looks = if is_same_frame { entry.looks.max(looks) } else { looks };
        entry.asked = Instant::now();
        entry.supplied.clone()
    }

    /// What has just been imported here needn't be decoded again.
    pub(crate) fn put(self: &Arc<Self>, file: &File, content: Content) {
        self.start_planning();
        let mut entry = Entry::new(file);
        entry.open(content);
        let replaced = self.entries().insert(key(file), entry);
        drop(replaced);
    }

    fn start_planning(self: &Arc<Self>) {
        self.planner.call_once(|| {
            let (stock, mut closed) = (Arc::downgrade(self), Vec::new());
            std::thread::spawn(move || {
                while stock.upgrade().map(|stock| stock.plan(&mut closed)).is_some() {
                    // Freeing a large model takes time, so the last hold on it is this thread's.
                    closed.retain(|content| Arc::strong_count(content) > 1);
                    std::thread::sleep(PLAN_EVERY);
                }
            });
        });
    }

    fn plan(self: &Arc<Self>, closed: &mut Vec<Arc<Content>>) {
        let mut entries = self.entries();
        // Waiting for a file that nobody is sending takes nobody's turn.
        let is_absent = |(hash, _): &Key| self.assets.progress(*hash) == Progress::Absent;
        let jobs = entries.iter().filter(|(key, entry)| entry.is_being_got && !is_absent(key));
        let (mut jobs, mut bytes) =
            jobs.fold((0, 0), |(n, sum), (_, it)| (n + 1, it.bytes.saturating_add(sum)));
        let mut ranked: Vec<_> = entries.iter_mut().map(|(key, it)| (it.rank(), key, it)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut room, mut begun) = (MEMORY_BYTES, Vec::new());
        for (_, key, entry) in ranked.into_iter().filter(|(.., entry)| !entry.is_being_got) {
            let rest = room.checked_sub(entry.memory_bytes.unwrap_or(0));
            let Some(rest) = rest.filter(|_| entry.asked.elapsed() < KEPT_FOR) else {
                if let Supplied::Ready(content) =
                    std::mem::replace(&mut entry.supplied, Supplied::Crowded)
                {
                    closed.push(content);
                }
                entry.due = Some(Instant::now());
                continue;
            };
            room = rest;
            let has_turn = jobs == 0
                || (jobs < MOST_JOBS && entry.bytes.saturating_add(bytes) <= MOST_BYTES_IN_JOBS);
            if has_turn && entry.is_wanted() && entry.due.is_some_and(|due| due <= Instant::now()) {
                (jobs, bytes, entry.is_being_got) =
                    (jobs + 1, entry.bytes.saturating_add(bytes), true);
                begun.push((*key, entry.name.clone()));
            }
        }
        entries
            .retain(|_, entry| entry.is_being_got || entry.asked.elapsed() < KEPT_FOR + WANTED_FOR);
        drop(entries);
        for (key, name) in begun {
            let stock = self.clone();
            background::spawn(move || stock.get(&key, name));
        }
    }

    fn update<T>(&self, key: &Key, change: impl FnOnce(&mut Entry) -> T) -> Option<T> {
        self.entries().get_mut(key).map(change)
    }

    fn get(&self, key: &Key, name: String) {
        let got = fetch(&self.assets, key.0, STALLED, |share| {
            let is_wanted = self.update(key, |entry| {
                share.into_iter().for_each(|share| entry.supplied = Supplied::Arriving(share));
                entry.is_wanted()
            });
            is_wanted.unwrap_or(false)
        });
        let decoded = got.map(|bytes| {
            self.update(key, |entry| entry.supplied = Supplied::Opening);
            tulgey_media::decode(&Parcel { name, bytes }, ALLOWANCE)
        });
        let broken = |why: &dyn std::fmt::Display| Supplied::Broken(why.to_string().into());
        self.update(key, |entry| {
            entry.is_being_got = false;
            (entry.supplied, entry.due) = match decoded {
                Ok(Ok(decoded)) => return entry.open(decoded.content),
                Ok(Err(why)) => (broken(&why), None),
                Err(Error::Cancelled) if !entry.is_wanted() => return,
                Err(Error::Cancelled) => (Supplied::Missing, Some(Instant::now() + RETRY_STALLED)),
                Err(why) => (broken(&why), Some(Instant::now() + RETRY_FAILED)),
            };
        });
    }
}

/// Gets an asset, unless nothing of it comes for as long as `patience`, or `keep_going` says no.
/// That is told the share that is here whenever it has grown.
pub(crate) fn fetch(
    assets: &Assets,
    hash: AssetHash,
    patience: Duration,
    keep_going: impl Fn(Option<f32>) -> bool,
) -> Result<bytes::Bytes, Error> {
    let last = Cell::new((assets.progress(hash), Instant::now()));
    assets.get(hash, || {
        let ((before, since), now) = (last.get(), assets.progress(hash));
        last.set((now, if now == before { since } else { Instant::now() }));
        let share = match now {
            Progress::Fetching { done, total } if now != before => {
                Some(done as f32 / total.max(1) as f32)
            }
            _ => None,
        };
        // The cache reports no progress, and a slow disk is no stall.
        let is_stalled = since.elapsed() > patience * if now == Progress::Absent { 1 } else { 4 };
        keep_going(share) && !is_stalled
    })
}
