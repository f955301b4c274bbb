//! What a command needs to know of the world before it can be sent. Each answer reflects the
//! commands before it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use glam::{Affine3A, Vec3};
use tulgey_client::Ticket;
use tulgey_world::{Message, Object, ObjectId, Plan, Setting, SpaceId, World};

use crate::visit::Visit;

pub(super) struct Stance {
    pub(super) visit: Visit,
    /// Nothing while a message that may take the agent elsewhere is on its way.
    space: Option<SpaceId>,
    /// Set whenever anyone may have gone to another space.
    stirred: Arc<AtomicBool>,
    /// Where it last went. After a lost link, the world has it where people arrive.
    gone_to: SpaceId,
}

impl Stance {
    pub(super) fn new(visit: Visit, stirred: Arc<AtomicBool>) -> Self {
        Self { visit, space: None, stirred, gone_to: SpaceId::HOME }
    }

    pub(super) fn look<T: Send + 'static>(
        &self,
        at: impl FnOnce(&World) -> T + Send + 'static,
    ) -> Result<T> {
        self.visit.client.settle()?;
        Ok(self.visit.client.read(|island| at(island.model()))?)
    }

    pub(super) fn go(&mut self, space: SpaceId) -> Result<Ticket> {
        self.catch_up();
        let is_there = |plan: &Plan| !matches!(plan.setting, Setting::Inside { .. });
        if self.look(move |world| world.plan(space).is_some_and(is_there))? {
            self.gone_to = space;
        }
        self.expect_to_move();
        Ok(self.visit.client.send(&Message::Go { space })?)
    }

    pub(super) fn expect_to_move(&mut self) {
        self.space = None;
    }

    /// At home this doesn't wait for the reflector, so that many things can be made at once.
    pub(super) fn space(&mut self) -> Result<SpaceId> {
        let is_home = self.space == Some(SpaceId::HOME);
        if !is_home {
            self.visit.client.settle()?;
        }
        if self.stirred.swap(false, Ordering::Relaxed) || !is_home {
            let (mut space, gone_to) = (self.visit.space()?, self.gone_to);
            if space == SpaceId::HOME
                && gone_to != space
                && self.look(move |world| world.plan(gone_to).is_some())?
            {
                self.go(gone_to)?;
                space = gone_to;
            }
            self.space = Some(space);
        }
        Ok(self.space.unwrap_or(SpaceId::HOME))
    }

    /// The next look sees all that has been answered to anyone, which may still be on its way here.
    pub(super) fn catch_up(&self) {
        // Any message would do, and this one changes nothing. If it can't be sent, nor can the command.
        _ = self.visit.client.send(&Message::StillHolding);
    }

    pub(super) fn object(&self, id: ObjectId) -> Result<Object> {
        let find = || self.look(move |world| world.object(id).cloned());
        if let Some(object) = find()? {
            return Ok(object);
        }
        self.catch_up();
        find()?.with_context(|| format!("There is no object {id}. It may have been deleted."))
    }

    pub(super) fn pinned_from_space(&self, host: Option<ObjectId>) -> Result<Affine3A> {
        let Some(id) = host else { return Ok(Affine3A::IDENTITY) };
        self.object(id)?;
        self.look(move |world| world.space_from_pinned(host).inverse())
    }

    /// The agent gives a mark's points in the space, and the world keeps them pinned to its host.
    pub(super) fn as_kept(&self, line: ObjectId, points: Vec<Vec3>) -> Result<Vec<Vec3>> {
        let line = self.object(line)?;
        let kept_from_given =
            self.pinned_from_space(line.parent.filter(|_| line.kind.is_mark()))?;
        Ok(points.into_iter().map(|point| kept_from_given.transform_point3(point)).collect())
    }
}
