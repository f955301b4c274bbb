//! Making, changing and deleting spaces.

use super::work::Work;
use super::{Edit, Signals};
use crate::physics::Physics;
use crate::space::{EARTH, MAX_SPACES, Space};
use crate::{ObjectId, Plan, Setting, Signal, SpaceId, World};

impl World {
    fn roots_in(&self, space: SpaceId) -> Vec<ObjectId> {
        let roots = self.tree.iter().filter(|(_, it)| it.space == space && it.parent.is_none());
        roots.map(|(id, _)| id).collect()
    }

    /// A deleted space keeps its plan, so that what was in it has somewhere to come back to.
    pub(super) fn replan(
        &mut self,
        id: SpaceId,
        plan: Plan,
        signal: Signals,
    ) -> Result<Edit, String> {
        let (plan, roots) = (plan.checked()?, self.roots_in(id));
        let is_inside = |it: &Plan| matches!(it.setting, Setting::Inside { .. });
        if is_inside(&plan) || self.spaces.get(&id).is_some_and(|it| is_inside(&it.plan)) {
            return Err("The inside of a model comes and goes with that model.".into());
        } else if plan.is_deleted && id == SpaceId::HOME {
            return Err("The space where people arrive can't be deleted.".into());
        } else if plan.is_deleted && !roots.is_empty() {
            return Err("There are things in that space.".into());
        } else if !self.spaces.contains_key(&id) && self.spaces.len() >= MAX_SPACES {
            return Err(format!("A world has at most {MAX_SPACES} spaces, deleted ones included."));
        }
        if self.spaces.get(&id).is_some_and(|it| it.plan.setting != plan.setting) {
            self.forget_pictures_of(id, signal);
        }
        let unmade = || Space::new(Plan { is_deleted: true, ..plan.clone() }, EARTH);
        let space = self.spaces.entry(id).or_insert_with(unmade);
        if plan.is_deleted || plan.setting != space.plan.setting {
            space.physics = Physics::default();
            space.physics.stale.extend(roots);
        }
        signal(Signal::People);
        Ok(Edit::Plan { space: id, plan: std::mem::replace(&mut space.plan, plan) })
    }
}

impl Work<'_> {
    pub(super) fn make_space(&mut self, space: SpaceId, plan: Plan) -> Result<(), String> {
        if self.world.spaces.contains_key(&space) {
            return Err(format!("There is already a space {space}."));
        }
        self.edit(Edit::Plan { space, plan })
    }

    pub(super) fn change_space(
        &mut self,
        space: SpaceId,
        change: impl FnOnce(&mut Plan),
    ) -> Result<(), String> {
        let mut plan = self.world.space_mut(space)?.plan.clone();
        change(&mut plan);
        self.edit(Edit::Plan { space, plan })
    }

    /// What is in it goes to the bin.
    pub(super) fn delete_space(&mut self, space: SpaceId) -> Result<(), String> {
        let mut roots = self.world.roots_in(space);
        // What a script has made goes with its maker, if that is there too.
        roots.sort_by_key(|id| self.world.tree.get(*id).is_some_and(|it| it.is_made()));
        for id in roots {
            if space != SpaceId::HOME && self.world.tree.get(id).is_some() {
                self.delete(id)?;
            }
        }
        self.change_space(space, |plan| plan.is_deleted = true)
    }

    /// A space comes back with the first of its things that does.
    pub(super) fn recover(&mut self, tag: u64) -> Result<(), String> {
        for space in self.world.bin().get(&tag).map(|it| it.spaces()).unwrap_or_default() {
            if let Some(Space { plan, .. }) =
                self.world.spaces.get(&space).filter(|it| it.plan.is_deleted)
            {
                self.edit(Edit::Plan { space, plan: Plan { is_deleted: false, ..plan.clone() } })?;
            }
        }
        self.edit(Edit::Recover(tag))
    }
}
