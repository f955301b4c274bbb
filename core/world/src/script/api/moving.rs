//! Moving things over time: fixed ones by gliding, and loose ones by force.

use glam::{Quat, Vec3};
use tulgey_teatime::Time;

use super::{Args, Entry, done, span, thing, vector};
use crate::placement::from_degrees;
use crate::script::call::{Call, Stir};
use crate::script::language::Outcome;
use crate::script::motion::Motion;
use crate::{ObjectId, Property, mass_of};

pub(super) const FUNCTIONS: &[Entry] = &[
    ("glide", true, 2..=2, |call, args| {
        let (id, to, end) = call.timed(args, false)?;
        done(call.move_it(id, |motion| motion.glide = Some((to, end))))
    }),
    ("turn_to", true, 2..=2, |call, args| {
        let (id, to, end) = call.timed(args, false)?;
        done(call.move_it(id, |motion| motion.turn = Some((from_degrees(to), end))))
    }),
    ("turn", true, 2..=2, |call, args| {
        let (id, by, end) = call.timed(args, false)?;
        let object = call.object(id)?;
        let from = object.motion().turn.map_or(object.placement.rotation, |(to, _)| to);
        let to = (from * from_degrees(by)).normalize();
        done(call.move_it(id, |motion| motion.turn = Some((to, end))))
    }),
    ("face", true, 1..=2, |call, args| {
        let (id, point) = (thing(args[0])?, vector(args[1])?);
        let (placed, own) = (call.placed(id)?, call.object(id)?.placement.rotation);
        let Some(way) = (point - placed.at).try_normalize() else { return Ok(().into()) };
        let (yaw, pitch) = (libm::atan2f(way.x, way.z), libm::asinf(way.y.clamp(-1.0, 1.0)));
        let facing = Quat::from_rotation_y(yaw) * Quat::from_rotation_x(0.0 - pitch);
        let to = (own * placed.rotation.inverse() * facing).normalize();
        done(match args.get(2).map(|it| span(it)).transpose()? {
            Some(span) => {
                let end = call.now + span;
                call.move_it(id, |motion| motion.turn = Some((to, end)))
            }
            None => call.change(id, vec![Property::Rotation(to)]),
        })
    }),
    ("stop", true, 0..=0, |call, args| {
        let id = thing(args[0])?;
        call.move_it(id, |motion| *motion = Motion::default())?;
        done(call.change(id, vec![Property::Velocity(Vec3::ZERO), Property::Spin(Vec3::ZERO)]))
    }),
    ("push", true, 1..=1, |call, args| {
        let root = call.loose(thing(args[0])?)?;
        let (mass, was) = (mass_of(&call.branch(root)?), call.object(root)?.velocity);
        let gain = if mass > 0.0 { vector(args[1])? / mass } else { Vec3::ZERO };
        done(call.change(root, vec![Property::Velocity((was + gain).clamp_length_max(99.0))]))
    }),
    ("force", true, 2..=2, |call, args| {
        let (id, force, end) = call.timed(args, true)?;
        done(call.move_it(id, |motion| motion.force = Some((force, end))))
    }),
    ("torque", true, 2..=2, |call, args| {
        let (id, torque, end) = call.timed(args, true)?;
        done(call.move_it(id, |motion| motion.torque = Some((torque, end))))
    }),
];

impl Call {
    /// The whole thing that is to be pushed.
    fn loose(&self, id: ObjectId) -> Outcome<ObjectId> {
        let root = self.world.tree.root(id);
        if !self.object(root)?.physics {
            return Err(
                "Only a thing with `physics` can be pushed. A fixed one can `glide`.".into()
            );
        }
        Ok(root)
    }

    /// Reads a thing, a vec and a number of milliseconds.
    fn timed(&self, args: Args<'_>, is_by_force: bool) -> Outcome<(ObjectId, Vec3, Time)> {
        let id = thing(args[0])?;
        let object = self.object(id)?;
        if !is_by_force && object.physics && object.parent.is_none() {
            return Err(
                "A thing with `physics` can't glide or turn. It can take a `push` or a `spin`."
                    .into(),
            );
        }
        let id = if is_by_force { self.loose(id)? } else { id };
        Ok((id, vector(args[1])?, self.now + span(args[2])?))
    }

    pub(super) fn move_it(&mut self, id: ObjectId, how: impl FnOnce(&mut Motion)) -> Outcome<()> {
        let object = self.object(id)?;
        let mut motion = object.motion();
        how(&mut motion);
        if motion == object.motion() {
            return Ok(());
        } else if object.kind.is_mark() {
            return Err(format!("That {} has no place of its own.", object.kind.word()).into());
        }
        motion.check()?;
        self.require_unlocked(id)?;
        // Rapier has to stop moving what has stopped.
        let has_stopped = object.motion().is_guided() && !motion.is_guided();
        let stir = if has_stopped { Stir::Physics } else { Stir::Nobody };
        self.with_activity(id, stir, |activity| activity.motion = motion)
    }
}
