//! Holding things. The first grab wins, and locks others out until release, departure or a stall.

use std::time::Duration;

use glam::Vec3;
use serde::{Deserialize, Serialize};
use tulgey_teatime::{Context, Origin, Time};

use crate::editing::{Signals, require_editor};
use crate::people::NOT_ENTERED;
use crate::{ObjectId, PersonId, Placement, Property, Signal, SpaceId, Throw, World};

/// A holder who says nothing for this long lets go.
pub const STALL: Duration = Duration::from_secs(3);
const MAX_GRIPS_EACH: usize = 256;
/// Tracking that jumps gives speeds that no arm has.
const FASTEST_THROW: f32 = 30.0;
const FASTEST_SPIN: f32 = 40.0;
/// A loose thing that is let go within this of where it was taken has not been moved.
const NUDGE: f32 = 0.01;

/// A hold on a root. A loose thing is pulled toward `target` and still collides on the way. A fixed
/// or paused one stays where it was until it is let go, so that moving it is one edit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grip {
    pub by: PersonId,
    pub target: Placement,
    pub(crate) heard_us: Time,
    /// Where it was picked up, which is where undo puts it.
    #[serde(default)]
    pub(crate) from: Option<Placement>,
    /// The spaces of `from` and `target`, once it has been carried through a portal.
    #[serde(default)]
    pub(crate) spaces: Option<[SpaceId; 2]>,
}

impl World {
    /// Fails if someone other than `me` holds it.
    pub fn require_free(&self, id: ObjectId, me: PersonId) -> Result<(), String> {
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
        if object.kind.is_mark() {
            return Err(format!("That {} can't be picked up.", object.kind.word()));
        } else if !self.is_free_to_fall(object) {
            require_editor(from)?;
            if object.traits().is_locked {
                return Err(object.locked());
            }
        }
        if self.grips.values().filter(|grip| grip.by == me).count() >= MAX_GRIPS_EACH {
            return Err(format!("Nobody can hold more than {MAX_GRIPS_EACH} things."));
        }
        let new = Grip {
            by: me,
            target: object.placement,
            heard_us: cx.now(),
            from: Some(object.placement),
            spaces: None,
        };
        if !self.grips.contains_key(&root) {
            self.tell_of_hold(me, root, true, cx.now());
        }
        self.grips.entry(root).or_insert(new).heard_us = cx.now();
        self.touch(root, &mut |signal| cx.signal(signal));
        cx.signal(Signal::People);
        Ok(())
    }

    pub(crate) fn own_grip(&mut self, id: ObjectId, me: PersonId) -> Result<&mut Grip, String> {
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
        let grip = self.own_grip(id, me)?;
        (grip.target, grip.heard_us) = (to.checked()?, now);
        Ok(())
    }

    pub(crate) fn carry(
        &mut self,
        me: PersonId,
        id: ObjectId,
        (space, to): (SpaceId, Placement),
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        let (root, to) = (self.tree.root(id), to.checked()?);
        let object = self.tree.find(root)?;
        let (was, falls) = (object.space, self.is_free_to_fall(object));
        self.require_open(space)?;
        if self.is_jointed(root) {
            return Err(crate::portal::JOINTED.into());
        }
        let grip = self.own_grip(root, me)?;
        (grip.target, grip.heard_us) = (to, cx.now());
        grip.spaces = Some([grip.spaces.map_or(was, |[first, _]| first), space]);
        if let Some(object) = self.tree.moving(root).filter(|_| falls) {
            (object.placement, object.home) = (to, if space == was { object.home } else { to.at });
            self.rehouse(root, [was, space], &mut |signal| cx.signal(signal));
        }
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
        let Grip { target, from: start, spaces, .. } =
            *self.own_grip(id, PersonId::of(&from.sender))?;
        let root = self.tree.root(id);
        let Placement { at, rotation } =
            throw.map_or(Ok(target), |throw| throw.placement.checked())?;
        let (velocity, spin) =
            throw.map_or(Default::default(), |throw| (throw.velocity, throw.spin));
        let (velocity, spin) = (limited(velocity, FASTEST_THROW)?, limited(spin, FASTEST_SPIN)?);
        self.let_go(root, cx);

        let object = self.tree.find(root)?;
        let [first_space, space] = spaces.unwrap_or([object.space; 2]);
        if !self.is_free_to_fall(object) {
            if (object.space, object.placement) == (space, Placement { at, rotation }) {
                return Ok(());
            }
            let properties =
                vec![Property::At(at), Property::Rotation(rotation), Property::Space(space)];
            return self.work(from, 0, cx, |work| work.set(root, properties));
        }
        // Playing with a locked thing is no edit, and nor is anything that a visitor does.
        let is_edit = require_editor(from).is_ok() && !object.traits().is_locked;
        // The body trails the hand a little, and catches up unless the hand is inside something.
        let space = self.spaces.get(&object.space);
        let clear = space.is_some_and(|space| space.physics.is_clear(object.placement.at, at));
        // Nor can a door leave its hinge.
        let is_jointed = self.is_jointed(root);
        let Some(object) = self.tree.moving(root) else { return Ok(()) };
        (object.velocity, object.spin) = (velocity, spin);
        if clear && !is_jointed && throw.is_some() {
            object.placement = Placement { at, rotation };
        }
        let is_moved = |start: &Placement| {
            first_space != object.space
                || start.at.distance(object.placement.at) > NUDGE
                || start.rotation.dot(object.placement.rotation).abs() < 1.0 - NUDGE * NUDGE
        };
        match start.filter(|start| is_edit && is_moved(start)) {
            Some(start) => {
                self.work(from, 0, cx, |work| work.own_up_to_move(root, first_space, start))
            }
            None => Ok(()),
        }
    }

    fn let_go(&mut self, root: ObjectId, cx: &mut Context<Self>) {
        if let Some(grip) = self.grips.remove(&root) {
            self.tell_of_hold(grip.by, root, false, cx.now());
        }
        let falls = self.tree.get(root).is_some_and(|object| self.is_free_to_fall(object));
        if let Some(object) = self.tree.moving(root).filter(|_| falls) {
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
    pub(crate) fn reconcile_grip(&mut self, id: ObjectId, placed: bool, signal: Signals) {
        match (self.grips.get_mut(&id), self.tree.get(id).filter(|object| object.parent.is_none()))
        {
            // The edit is the step, so letting go needs no other.
            (Some(grip), Some(object)) if placed => {
                (grip.target, grip.from, grip.spaces) = (object.placement, None, None)
            }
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
