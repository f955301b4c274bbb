//! Finds the objects that scripts have business with, without going through all of them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tulgey_teatime::Time;

use super::Concern;
use crate::{Object, ObjectId};

/// What the index holds of one object. The default is that of one that isn't there.
#[derive(Clone, Copy, Default)]
pub(crate) struct Entry {
    due: Option<Time>,
    concerns: [bool; Concern::ALL.len()],
    head: Option<ObjectId>,
    items: usize,
}

impl Entry {
    pub(crate) fn of(object: &Object) -> Self {
        Self {
            due: object.next_due(),
            concerns: Concern::ALL.map(|concern| object.has_concern(concern)),
            head: object.maker().map(|maker| maker.head),
            items: object.items(),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Index {
    /// Each script's next call.
    pub(super) due: BTreeSet<(Time, ObjectId)>,
    concerns: BTreeSet<(Concern, ObjectId)>,
    /// (head, what its family has made).
    made: BTreeSet<(ObjectId, ObjectId)>,
    pub(super) items: u64,
}

fn exchange<T: Ord>(set: &mut BTreeSet<(T, ObjectId)>, id: ObjectId, [was, is]: [Option<T>; 2]) {
    if was != is {
        was.map(|was| set.remove(&(was, id)));
        set.extend(is.map(|is| (is, id)));
    }
}

fn under<T: Ord + Copy>(set: &BTreeSet<(T, ObjectId)>, key: T) -> impl Iterator<Item = ObjectId> {
    // Each call of a script asks twice, and mostly there is nothing to find.
    let may_have = set.first().zip(set.last()).is_some_and(|(a, b)| (a.0..=b.0).contains(&key));
    let found = may_have.then(|| set.range((key, ObjectId(0))..=(key, ObjectId(u64::MAX))));
    found.unwrap_or_default().map(|(_, id)| *id)
}

impl Index {
    pub(crate) fn update(&mut self, id: ObjectId, was: Entry, is: Entry) {
        exchange(&mut self.due, id, [was.due, is.due]);
        exchange(&mut self.made, id, [was.head, is.head]);
        for (place, concern) in Concern::ALL.into_iter().enumerate() {
            exchange(
                &mut self.concerns,
                id,
                [was, is].map(|it| it.concerns[place].then_some(concern)),
            );
        }
        self.items = self.items.saturating_sub(was.items as u64) + is.items as u64;
    }

    /// [`Index::update`], where only what [`Life::agenda`](super::Life::agenda) gives has changed.
    pub(super) fn reschedule(&mut self, id: ObjectId, [was, is]: [(Option<Time>, usize); 2]) {
        exchange(&mut self.due, id, [was.0, is.0]);
        self.items = self.items.saturating_sub(was.1 as u64) + is.1 as u64;
    }

    pub(crate) fn concerned(&self, concern: Concern) -> impl Iterator<Item = ObjectId> {
        under(&self.concerns, concern)
    }

    pub(crate) fn made_by(&self, head: ObjectId) -> impl Iterator<Item = ObjectId> {
        under(&self.made, head)
    }
}
