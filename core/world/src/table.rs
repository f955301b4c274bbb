//! Objects by id: found in one step, and always gone through in the order of their ids.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Object, ObjectId};

/// Its bytes are those of a `BTreeMap`.
#[derive(Default)]
pub(crate) struct Table {
    order: BTreeSet<ObjectId>,
    #[expect(clippy::disallowed_types, reason = "it is never iterated, so its order can't show")]
    objects: std::collections::HashMap<ObjectId, Object, foldhash::fast::RandomState>,
}

impl Table {
    pub(crate) fn get(&self, id: ObjectId) -> Option<&Object> {
        self.objects.get(&id)
    }

    pub(crate) fn get_mut(&mut self, id: ObjectId) -> Option<&mut Object> {
        self.objects.get_mut(&id)
    }

    pub(crate) fn len(&self) -> usize {
        self.order.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        self.order.iter().map(|id| (*id, &self.objects[id]))
    }

    /// One of so many parts. Ids are hashes, so the parts are of about one size.
    pub(crate) fn part(&self, index: u64, parts: u64) -> impl Iterator<Item = (ObjectId, &Object)> {
        let edge = |index: u64| ObjectId(u64::MAX / parts * index);
        let end =
            if index + 1 < parts { Bound::Excluded(edge(index + 1)) } else { Bound::Unbounded };
        self.order.range((Bound::Included(edge(index)), end)).map(|id| (*id, &self.objects[id]))
    }

    pub(crate) fn insert(&mut self, id: ObjectId, object: Object) {
        self.order.insert(id);
        self.objects.insert(id, object);
    }

    pub(crate) fn remove(&mut self, id: ObjectId) -> Option<Object> {
        self.order.remove(&id);
        self.objects.remove(&id)
    }
}

impl Serialize for Table {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Table {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let all = BTreeMap::<ObjectId, Object>::deserialize(from)?;
        Ok(Self { order: all.keys().copied().collect(), objects: all.into_iter().collect() })
    }
}
