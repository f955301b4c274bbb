//! A script's *family* is all that it has made, and all that those have made. They share its
//! budgets, and they go when it does.

use std::collections::BTreeSet;

use crate::record::Record;
use crate::tree::Tree;
use crate::{Kind, Object, ObjectId};

impl Tree {
    /// The object whose family `id` is in, which may be itself.
    pub(crate) fn head(&self, id: ObjectId) -> ObjectId {
        self.get(id).and_then(Object::maker).map_or(id, |maker| maker.head)
    }

    pub(crate) fn made_by(&self, head: ObjectId) -> impl Iterator<Item = ObjectId> {
        self.index.made_by(head)
    }

    /// The tops of the branches that hold these, their parts, and the families of all of them.
    pub(crate) fn with_families(&self, mut tops: Vec<ObjectId>) -> Vec<ObjectId> {
        let (mut all, mut next) = (BTreeSet::new(), 0);
        while let Some(top) = tops.get(next).copied() {
            if all.contains(&top) {
                tops.remove(next);
                continue;
            }
            for (id, ..) in self.branch(top).into_iter().filter(|(id, ..)| all.insert(*id)) {
                tops.extend(self.made_by(id));
            }
            next += 1;
        }
        tops.retain(|id| {
            self.get(*id).is_some_and(|it| it.parent.is_none_or(|it| !all.contains(&it)))
        });
        tops
    }

    /// What a copy of a branch is made of, parents first. Its scripts will make their own again.
    pub(crate) fn original_parts(&self, top: ObjectId) -> Vec<(ObjectId, &Object)> {
        let mut kept = BTreeSet::new();
        let parts = self.branch(top).into_iter().map(|(id, object, _)| (id, object));
        let is_inside = |id| self.ancestry(id).any(|above| above == top);
        let originals = parts.filter(|(id, it)| {
            let is_original = it.kind != Kind::Comment
                && it.parent.is_some_and(|parent| kept.contains(&parent))
                && !it.maker().is_some_and(|maker| is_inside(maker.by));
            (*id == top || is_original) && kept.insert(*id)
        });
        originals.collect()
    }
}

impl Object {
    /// Whether a script has made it.
    pub fn is_made(&self) -> bool {
        self.maker().is_some()
    }
    /// Whether a script has made it, and no person has worked on it.
    pub(crate) fn is_only_made(&self) -> bool {
        self.record().is_only_made()
    }
}

impl Record {
    pub(crate) fn is_only_made(&self) -> bool {
        self.maker.is_some() && self.changed.is_empty() && self.letters.is_none()
    }
}
