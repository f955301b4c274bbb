//! Movement that a script has set going, and that each step carries on.

use std::collections::BTreeSet;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use tulgey_teatime::{Context, Time};

use super::Concern;
use crate::placement::{position, rotation, speed, within};
use crate::{Placement, STEP, Signal, World};

/// In newtons, or newton metres.
const STRONGEST: f32 = 1e8;

/// Part of documents. Each time is when that ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Motion {
    /// These three are a fixed thing's or a part's, and are in its parent.
    pub(super) glide: Option<(Vec3, Time)>,
    pub(super) turn: Option<(Quat, Time)>,
    /// In radians a second.
    pub(super) whirl: Option<Vec3>,
    /// These two are a loose thing's.
    pub(crate) force: Option<(Vec3, Time)>,
    pub(crate) torque: Option<(Vec3, Time)>,
}

impl Motion {
    pub(crate) fn is_still(&self) -> bool {
        !self.is_guided() && self.force.is_none() && self.torque.is_none()
    }

    pub(crate) fn is_guided(&self) -> bool {
        self.glide.is_some() || self.turn.is_some() || self.whirl.is_some()
    }

    pub(super) fn ends(&mut self) -> impl Iterator<Item = &mut Time> {
        let straight = [&mut self.glide, &mut self.force, &mut self.torque].into_iter().flatten();
        straight.map(|(_, end)| end).chain(self.turn.as_mut().map(|(_, end)| end))
    }

    pub(super) fn check(&self) -> Result<(), String> {
        self.glide.map(|(to, _)| position(to)).transpose()?;
        self.turn.map(|(to, _)| rotation(to)).transpose()?;
        self.whirl.map(speed).transpose()?;
        let mut efforts = self.force.into_iter().chain(self.torque);
        let is_sane = efforts.all(|(effort, _)| within(effort, STRONGEST).is_some());
        is_sane.then_some(()).ok_or_else(|| format!("A force or torque is at most {STRONGEST}."))
    }

    /// Where the step that ends at `now` takes it.
    fn advance(&mut self, mut placement: Placement, now: Time) -> Placement {
        let share = |end: Time| STEP.as_secs_f32() / (end.since(now) + STEP).as_secs_f32();
        if let Some((to, end)) = self.glide {
            placement.at = if end > now { placement.at.lerp(to, share(end)) } else { to };
        }
        if let Some((to, end)) = self.turn {
            placement.rotation =
                if end > now { placement.rotation.slerp(to, share(end)) } else { to };
        } else if let Some(rate) = self.whirl {
            let turn = Quat::from_scaled_axis(rate * STEP.as_secs_f32());
            placement.rotation = (turn * placement.rotation).normalize();
        }
        self.glide.take_if(|(_, end)| *end <= now);
        self.turn.take_if(|(_, end)| *end <= now);
        for effort in [&mut self.force, &mut self.torque] {
            effort.take_if(|(_, end)| *end < now);
        }
        placement
    }
}

impl World {
    pub(crate) fn carry_on_motions(&mut self, cx: &mut Context<Self>) {
        let (moving, mut changed) = (self.tree.concerned(Concern::Moving), BTreeSet::new());
        cx.spend(std::time::Duration::from_micros(moving.len() as u64));
        for id in moving {
            let (Some(object), root) = (self.tree.get(id), self.tree.root(id)) else { continue };
            let (was, mut motion, space) = (object.placement, object.motion(), object.space);
            let (is_loose, is_held) = (object.physics && id == root, self.grips.contains_key(&id));
            if is_loose {
                (motion.glide, motion.turn, motion.whirl) = Default::default();
            }
            let placement = motion.advance(was, cx.now()).checked().ok().filter(|_| !is_held);
            let placement = placement.unwrap_or(was);
            self.tree.with_activity(id, |activity| activity.motion = motion);
            if let Some(object) = self.tree.moving(id).filter(|_| placement != was) {
                (object.placement, object.home) = (placement, placement.at);
                if id == root { cx.signal(Signal::Moved(id)) } else { _ = changed.insert(root) }
            }
            let is_felt = self.tree.is_solid(id) && !is_held;
            let Some(space) = self.spaces.get_mut(&space).filter(|_| is_felt) else { continue };
            if id == root && (is_loose || motion.is_guided()) {
                space.physics.nudge(id, is_loose);
            } else {
                space.physics.stale.insert(root);
            }
        }
        changed.into_iter().for_each(|root| cx.signal(Signal::Changed(root)));
    }
}
