//! A script acts with its author's right, so it stops when they are no longer an editor. Otherwise
//! they could leave one behind that builds for them.

use tulgey_teatime::Context;

use crate::ids::DeviceId;
use crate::record::Aspect;
use crate::{Object, ObjectId, World};

pub(super) const AUTHOR_IS_LOWERED: &str =
    "Its author is no longer an editor. An editor can read it, and apply it again as their own.";

fn author(object: &Object) -> DeviceId {
    object.record().stamp(Aspect::Script).1
}

impl World {
    fn authors(&self, head: ObjectId) -> impl Iterator<Item = DeviceId> {
        let others = self.conduct.coauthors.get(&head).into_iter().flatten().copied();
        self.tree.get(head).map(author).into_iter().chain(others)
    }

    /// Whether an author of this head's family has lost the right to run it.
    pub(super) fn is_disowned(&self, head: ObjectId) -> bool {
        let lowered = &self.conduct.lowered;
        !lowered.is_empty() && self.authors(head).any(|it| lowered.contains(&it))
    }

    /// Whoever scripts what a script has made answers for the family too, as that can copy itself.
    /// Whoever scripts its head takes all of it on.
    pub(crate) fn note_author(&mut self, id: ObjectId, device: DeviceId) {
        match self.tree.get(id).and_then(Object::maker) {
            Some(maker) => _ = self.conduct.coauthors.entry(maker.head).or_default().insert(device),
            None => _ = self.conduct.coauthors.remove(&id),
        }
    }

    pub(crate) fn follow_author(&mut self, device: DeviceId, cx: &mut Context<Self>) {
        let heads = self.tree.iter().filter(|(_, it)| it.maker().is_none());
        let lives = heads.filter_map(|(id, it)| Some((id, it.life()?.suspended.clone())));
        let theirs = lives.filter(|(id, _)| self.authors(*id).any(|it| it == device));
        for (id, suspended) in theirs.collect::<Vec<_>>() {
            match (suspended.as_deref(), self.is_disowned(id)) {
                (None, true) => self.suspend_family(id, AUTHOR_IS_LOWERED, cx),
                (Some(AUTHOR_IS_LOWERED), false) => self.count_as_edited(id),
                _ => {}
            }
        }
    }
}
