//! The edits that a visitor may make: adding comments, and taking back their own.
//!
//! They leave no step and nothing in the bin, as those would push out what editors have there.

use tulgey_teatime::{Context, Origin};

use super::work::Work;
use super::{Action, require_editor};
use crate::script::Concern;
use crate::{Kind, Signal, World};

/// Editors can still add more.
const MAX_COMMENTS: usize = 2000;
const MAX_COMMENTS_EACH: usize = 100;

impl Action {
    /// Whether a visitor may ask for it, if it is a comment of their own that it deletes.
    fn may_be_a_visitors(&self) -> bool {
        matches!(self, Self::Comment { .. } | Self::Delete(_))
    }
}

impl World {
    pub(crate) fn work_as_visitor(
        &mut self,
        from: &Origin,
        actions: Vec<Action>,
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        let actor = self.actor(from, cx.now());
        let is_theirs = |id| {
            self.tree
                .get(id)
                .is_some_and(|it| it.kind == Kind::Comment && it.is_made_by(&from.sender.device()))
        };
        let action = match <[Action; 1]>::try_from(actions) {
            Ok([action]) if action.may_be_a_visitors() => action,
            _ => return require_editor(from),
        };
        cx.signal(Signal::Shelves);
        if let Action::Delete(id) = action {
            is_theirs(id).then_some(()).map_or_else(|| require_editor(from), Ok)?;
            return self.remove(id, &mut |signal| cx.signal(signal)).map(drop);
        }
        let all = self.tree.concerned(Concern::Comment);
        if all.len() >= MAX_COMMENTS
            || all.into_iter().filter(|id| is_theirs(*id)).count() >= MAX_COMMENTS_EACH
        {
            return Err(format!(
                "A visitor has at most {MAX_COMMENTS_EACH} comments, in a world of at most {MAX_COMMENTS}."
            ));
        }
        let (stamp, mut signal) = (self.history.stamp_no_step(&actor), |signal| cx.signal(signal));
        let mut work = Work::new(self, &actor, stamp, &mut signal);
        let outcome = work.perform(action);
        work.finish(outcome).map(drop)
    }
}
