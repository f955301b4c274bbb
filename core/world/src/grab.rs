//! Holding things. The first grab wins, and locks others out until release, departure or a stall.

use std::time::Duration;

use glam::Vec3;
use serde::{Deserialize, Serialize};
use tulgey_teatime::{Context, Origin, Time};

use crate::edit::{Edit, require_editor};
use crate::people::NOT_ENTERED;
use crate::{ObjectId, PersonId, Placement, Property, Signal, Throw, World};

/// A holder who says nothing for this long lets go.
pub const STALL: Duration = Duration::from_secs(3);
const MAX_GRIPS_EACH: usize = 256;
/// Tracking that jumps gives speeds that no arm has.
const FASTEST_THROW: f32 = 30.0;
const FASTEST_SPIN: f32 = 40.0;

/// A hold on a root. A loose thing is pulled toward `target` and still collides on the way. A fixed
/// one stays where it was until it is let go, so that moving it is one edit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grip {
    pub by: PersonId,
    pub target: Placement,
    pub(crate) heard_us: Time,
}

impl World {
    pub(crate) fn require_free(&self, id: ObjectId, me: PersonId) -> Result<(), String> {
        match self.grips.get(&self.tree.root(id)).filter(|grip| grip.by != me) {
            Some(grip) => {
                let name = self.people.get(&grip.by).map_or("Someone else", |person| &person.name);
                Err(format!("{name} is holding that."))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn grab(
        &mut self,
        from: &Origin,
        id: ObjectId,
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        let (me, root) = (PersonId::of(&from.sender), self.tree.root(id));
        let object = self.tree.find(root)?;
        self.people.get(&me).ok_or(NOT_ENTERED)?;
        self.require_free(root, me)?;
        if !object.physics {
            require_editor(from)?;
        }
        if self.grips.values().filter(|grip| grip.by == me).count() >= MAX_GRIPS_EACH {
            return Err(format!("Nobody can hold more than {MAX_GRIPS_EACH} things."));
        }
        let target = self.grips.get(&root).map_or(object.placement, |grip| grip.target);
        self.grips.insert(root, Grip { by: me, target, heard_us: cx.now() });
        self.touch(root, &mut |signal| cx.signal(signal));
        cx.signal(Signal::People);
        Ok(())
    }

    fn own_grip(&mut self, id: ObjectId, me: PersonId) -> Result<&mut Grip, String> {
        self.tree.find(id)?;
        self.require_free(id, me)?;
        self.grips.get_mut(&self.tree.root(id)).ok_or_else(|| "You are not holding that.".into())
    }

    pub(crate) fn hold(
        &mut self,
        me: PersonId,
        id: ObjectId,
        to: Placement,
        now: Time,
    ) -> Result<(), String> {
        *self.own_grip(id, me)? = Grip { by: me, target: to.checked()?, heard_us: now };
        Ok(())
    }

    pub(crate) fn still_holding(&mut self, me: PersonId, now: Time) {
        self.grips.values_mut().filter(|grip| grip.by == me).for_each(|grip| grip.heard_us = now);
    }

    pub(crate) fn release(
        &mut self,
        from: &Origin,
        id: ObjectId,
        throw: Option<Throw>,
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        let (target, root) =
            (self.own_grip(id, PersonId::of(&from.sender))?.target, self.tree.root(id));
        let Placement { at, rotation } =
            throw.map_or(Ok(target), |throw| throw.placement.checked())?;
        let (velocity, spin) =
            throw.map_or(Default::default(), |throw| (throw.velocity, throw.spin));
        let (velocity, spin) = (limited(velocity, FASTEST_THROW)?, limited(spin, FASTEST_SPIN)?);
        self.let_go(root, cx);

        let object = self.tree.find(root)?;
        if !object.physics && object.placement != (Placement { at, rotation }) {
            let properties = vec![Property::At(at), Property::Rotation(rotation)];
            return self.edit(from, Edit::Set { id: root, properties }, cx);
        }
        // The body trails the hand a little, and catches up unless the hand is inside something.
        let space = self.spaces.get(&object.space);
        let clear = space.is_some_and(|space| space.physics.is_clear(object.placement.at, at));
        if let Some(object) = self.tree.moving(root).filter(|object| object.physics) {
            (object.velocity, object.spin) = (velocity, spin);
            if clear && throw.is_some() {
                object.placement = Placement { at, rotation };
            }
        }
        Ok(())
    }

    fn let_go(&mut self, root: ObjectId, cx: &mut Context<Self>) {
        self.grips.remove(&root);
        if let Some(object) = self.tree.moving(root) {
            (object.velocity, object.spin) = Default::default();
        }
        self.touch(root, &mut |signal| cx.signal(signal));
        cx.signal(Signal::People);
    }

    pub(crate) fn drop_grips(&mut self, which: impl Fn(&Grip) -> bool, cx: &mut Context<Self>) {
        let dropped: Vec<_> =
            self.grips.iter().filter(|(_, grip)| which(grip)).map(|(id, _)| *id).collect();
        dropped.into_iter().for_each(|id| self.let_go(id, cx));
    }

    /// Keeps a grip true after its holder has edited what it holds.
    pub(crate) fn reconcile_grip(
        &mut self,
        id: ObjectId,
        placed: bool,
        signal: &mut impl FnMut(Signal),
    ) {
        match (self.grips.get_mut(&id), self.tree.get(id).filter(|object| object.parent.is_none()))
        {
            (Some(grip), Some(object)) if placed => grip.target = object.placement,
            (Some(_), None) => {
                self.grips.remove(&id);
                signal(Signal::People);
            }
            _ => {}
        }
    }
}

fn limited(rate: Vec3, limit: f32) -> Result<Vec3, String> {
    match rate.length() {
        length if !length.is_finite() => Err("A throw's speed must be a number.".into()),
        length if length > limit => Ok(rate * (limit / length) + Vec3::ZERO),
        _ => Ok(rate + Vec3::ZERO),
    }
}
