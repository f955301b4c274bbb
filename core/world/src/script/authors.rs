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
    /// Whether the author of this family's head has lost the right to run it.
    pub(super) fn is_disowned(&self, head: ObjectId) -> bool {
        let lowered = &self.conduct.lowered;
        !lowered.is_empty() && self.tree.get(head).is_some_and(|it| lowered.contains(&author(it)))
    }

    pub(crate) fn follow_author(
        &mut self,
        device: DeviceId,
        may_edit: bool,
        cx: &mut Context<Self>,
    ) {
        let heads = self.tree.iter().filter(|(_, it)| it.maker().is_none() && author(it) == device);
        let lives = heads.filter_map(|(id, it)| Some((id, it.life()?.suspended.clone())));
        for (id, suspended) in lives.collect::<Vec<_>>() {
            match suspended.as_deref() {
                None if !may_edit => self.suspend_family(id, AUTHOR_IS_LOWERED, cx),
                Some(AUTHOR_IS_LOWERED) if may_edit => self.count_as_edited(id),
                _ => {}
            }
        }
    }
}
