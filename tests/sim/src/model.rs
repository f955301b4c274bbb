//! A small model that writes down whose messages it has executed, in two simulation versions.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tulgey_teatime::{Context, Model, Origin, Sender};

/// A party's place in the simulator's list.
pub(crate) type Author = usize;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Note {
    pub(crate) author: Author,
    /// The author's own count from 1, which owes nothing to the counters under test.
    pub(crate) number: u64,
    pub(crate) deed: Deed,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Deed {
    /// Fills the journal, and leaves the state as small as it was.
    Write(String),
    /// Takes the one pen, until its holder puts it down or departs.
    Grab,
    /// Needs the pen.
    PutDown,
    /// Runs this many costly steps at 60 Hz, as physics would.
    Spin(u32),
    /// Costs so much that replicas ask for a checkpoint.
    Toil,
    /// Breaks the rules: comes out differently every time that it is executed.
    Gamble,
    /// Breaks the rules: keeps state outside the snapshot.
    Hoard,
}

/// What became of one author's notes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Record {
    /// The first and last number of each unbroken run, as they came. One from 1 is right.
    pub(crate) runs: Vec<(u64, u64)>,
    pub(crate) refused: Vec<u64>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Pages {
    pub(crate) records: BTreeMap<Author, Record>,
    /// The last few notes, in the order of their execution.
    pub(crate) recent: VecDeque<(Author, u64)>,
    pen: Option<Sender>,
    /// Mixes every event with its time, so that any difference lasts.
    pub(crate) score: [u8; 8],
    /// The same, but left out of the digest.
    pub(crate) margin: [u8; 8],
}

/// Where a flipped bit goes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Field {
    Score,
    Margin,
}

impl Field {
    /// The model comes last in a snapshot, and these come last in the model.
    pub(crate) fn flip(self, snapshot: &mut [u8], bit: usize) {
        let from_end = if matches!(self, Self::Score) { 16 } else { 8 };
        snapshot[snapshot.len() - from_end + bit / 8] ^= 1 << (bit % 8);
    }
}

/// Makes one version's snapshots unreadable to the other.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(into = "u32", try_from = "u32")]
struct Stamp<const V: u32>;

impl<const V: u32> From<Stamp<V>> for u32 {
    fn from(_: Stamp<V>) -> Self {
        V
    }
}

impl<const V: u32> TryFrom<u32> for Stamp<V> {
    type Error = u32;

    fn try_from(version: u32) -> Result<Self, u32> {
        if version == V { Ok(Self) } else { Err(version) }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Notebook<const V: u32> {
    stamp: Stamp<V>,
    #[serde(skip)]
    hoard: u64,
    pub(crate) pages: Pages,
}

const RECENT: usize = 12;
const STEP: Duration = Duration::from_micros(16_667);
pub(crate) const NO_PEN: &str = "You don't hold the pen.";

thread_local!(static LUCK: Cell<u64> = const { Cell::new(0) });

impl Pages {
    /// The last note of `author` before which none is missing.
    pub(crate) fn reached(&self, author: Author) -> u64 {
        let runs = self.records.get(&author).map_or(&[][..], |record| &record.runs);
        runs.iter().fold(0, |to, (first, last)| if *first <= to + 1 { to.max(*last) } else { to })
    }

    fn mix(&mut self, value: u64) {
        for field in [&mut self.score, &mut self.margin] {
            *field = (u64::from_le_bytes(*field).rotate_left(7) ^ value).to_le_bytes();
        }
    }
}

impl<const V: u32> Notebook<V> {
    fn act(&mut self, by: Sender, deed: Deed, cx: &mut Context<Self>) -> Result<(), String> {
        match deed {
            Deed::Write(text) => self.pages.mix(text.len() as u64),
            Deed::Grab if self.pages.pen.is_some() => return Err("The pen is taken.".into()),
            Deed::Grab => self.pages.pen = Some(by),
            Deed::PutDown => _ = self.pages.pen.take_if(|holder| *holder == by).ok_or(NO_PEN)?,
            Deed::Spin(steps) => cx.future(STEP, steps),
            Deed::Toil => cx.spend(Duration::from_secs(1)),
            Deed::Gamble => self.pages.mix(LUCK.replace(LUCK.get() + 1)),
            Deed::Hoard => {
                self.hoard += 1;
                self.pages.mix(self.hoard);
            }
        }
        Ok(())
    }
}

impl<const V: u32> Model for Notebook<V> {
    const NAME: &'static str = "notebook";
    const VERSION: u32 = V;
    type Message = Note;
    type Future = u32;
    type Signal = ();

    fn receive(&mut self, from: &Origin, note: Note, cx: &mut Context<Self>) -> Result<(), String> {
        let Note { author, number, deed } = note;
        let outcome = self.act(from.sender, deed, cx);
        let record = self.pages.records.entry(author).or_default();
        match record.runs.last_mut() {
            Some((_, last)) if *last + 1 == number => *last = number,
            _ => record.runs.push((number, number)),
        }
        record.refused.extend(outcome.is_err().then_some(number));
        if self.pages.recent.len() == RECENT {
            self.pages.recent.pop_front();
        }
        self.pages.recent.push_back((author, number));
        self.pages.mix(cx.now().as_micros() ^ cx.random() ^ from.role as u64);
        outcome
    }

    fn wake(&mut self, steps: u32, cx: &mut Context<Self>) {
        self.pages.mix(cx.now().as_micros() ^ cx.random());
        cx.spend(Duration::from_millis(4));
        if steps > 1 {
            cx.future(STEP, steps - 1);
        }
    }

    fn departed(&mut self, sender: &Sender, cx: &mut Context<Self>) {
        self.pages.pen.take_if(|holder| holder == sender);
        self.pages.mix(cx.now().as_micros());
    }

    fn digest(&self) -> impl Serialize {
        let Pages { records, recent, pen, score, margin: _ } = &self.pages;
        (records, recent, pen, score)
    }

    fn write_document<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.pages.serialize(serializer)
    }

    fn read_document<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self { pages: Pages::deserialize(deserializer)?, ..Self::default() })
    }
}
