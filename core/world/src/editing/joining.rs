//! Fitting hinges, springs and motors, and keeping them true when what they hold is moved.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::arrange::placing;
use super::work::Work;
use crate::tree::Tree;
use crate::{Dial, End, Joint, Kind, ObjectId, Placement, Property, mass_of};

/// A hinge whose ends are further apart than this, in metres or about radians, has been moved.
const SLACK: f32 = 0.005;

/// Part of messages.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Joining {
    pub kind: Kind,
    /// What is to move. Its physics is turned on.
    pub host: ObjectId,
    /// Pinned to the host.
    pub at: Vec3,
    /// Of a hinge or a motor, in the host's own axes.
    pub axis: Vec3,
    /// What it is held to, or else the space.
    pub other: Option<ObjectId>,
    /// A spring's other end, pinned to that.
    pub other_at: Option<Vec3>,
}

impl Tree {
    /// Where the end of a joint is in its space. Nothing if what it is on is missing.
    pub(crate) fn end(&self, on: Option<ObjectId>, end: End) -> Option<Placement> {
        let Some(id) = on else { return Some(Placement { at: end.at, rotation: end.frame }) };
        let at = self.get(id)?.own_from_pinned().transform_point3(end.at);
        Some(self.placed(id) * Placement { at, rotation: end.frame })
    }

    /// The properties of a new joint.
    pub(crate) fn fitted(&self, joining: Joining) -> Result<Vec<Property>, String> {
        let Joining { kind, host, at, axis, other, other_at } = joining;
        let (space, root) = (self.find(host)?.space, self.root(host));
        let axis =
            axis.try_normalize().ok_or("An axis must be three numbers that are not all zero.")?;
        if !kind.is_joint() {
            return Err("A joint is a hinge, a spring or a motor.".into());
        } else if other.is_some_and(|other| self.root(other) == root) {
            return Err("A thing can't be joined to itself.".into());
        } else if other
            .map(|it| self.find(it))
            .transpose()?
            .is_some_and(|it| it.space != space || it.kind.is_mark())
        {
            return Err("A joint holds two things that are in the same space.".into());
        }
        let own = End { at, frame: Quat::from_rotation_arc(Vec3::X, axis) };
        let here = self.end(Some(host), own).unwrap_or_default();
        let mut theirs = self.pinned(other, here);
        theirs.at = other_at.filter(|_| kind == Kind::Spring).unwrap_or(theirs.at);
        let joint = Joint { other, ends: [own, theirs] }.checked()?;

        let mass = mass_of(&self.branch(root));
        if mass == 0.0 {
            return Err("That has no solid part for a joint to hold.".into());
        }
        let length = self.end(other, theirs).map_or(0.0, |there| there.at.distance(here.at));
        // Fitted to its load: a spring swings about once a second, and a motor lifts what it holds.
        let dials = match kind {
            Kind::Spring => vec![
                (Dial::Stiffness, 40.0 * mass),
                (Dial::Damping, 0.6 * mass),
                (Dial::Length, length),
            ],
            Kind::Motor => vec![(Dial::Strength, 50.0 * mass)],
            _ => Vec::new(),
        };
        let dials =
            dials.into_iter().map(|(dial, value)| Property::Dial(dial, Some(dial.limited(value))));
        Ok(dials.chain([Property::Parent(Some(host)), Property::Joint(joint)]).collect())
    }

    fn pinned(&self, on: Option<ObjectId>, place: Placement) -> End {
        let Some((id, object)) = on.and_then(|id| Some((id, self.get(id)?))) else {
            return End { at: place.at, frame: place.rotation };
        };
        let own = self.placed(id).inverse() * place;
        End { at: object.own_from_pinned().inverse().transform_point3(own.at), frame: own.rotation }
    }
}

impl Work<'_> {
    pub(super) fn join(&mut self, id: ObjectId, joining: Joining) -> Result<(), String> {
        let (tree, host) = (&self.world.tree, joining.host);
        let (properties, space, root) =
            (tree.fitted(joining)?, tree.find(host)?.space, tree.root(host));
        if !tree.find(root)?.physics {
            self.set(root, vec![Property::Physics(true)])?;
        }
        self.make(id, space, joining.kind, properties)
    }

    /// A hinge whose host has been moved is fitted again where that is now. One whose other side has
    /// been moved takes its host along, as a wall does its door.
    pub(super) fn keep_joints(&mut self) -> Result<(), String> {
        if self.placed.is_empty() {
            return Ok(());
        }
        let hinges = self.world.tree.joints().filter(|(_, object, ..)| object.kind != Kind::Spring);
        let mut hinges: Vec<_> = hinges.map(|(id, _, host, joint)| (id, host, joint)).collect();
        loop {
            self.spend(hinges.len())?;
            let tree = &self.world.tree;
            let is_placed = |id| self.placed.contains_key(&tree.root(id));
            let next = hinges.iter().position(|(_, host, joint)| {
                is_placed(*host) || joint.other.is_some_and(is_placed)
            });
            let Some((id, host, joint)) = next.map(|index| hinges.swap_remove(index)) else {
                return Ok(());
            };
            let ends =
                tree.end(Some(host), joint.ends[0]).zip(tree.end(joint.other, joint.ends[1]));
            let Some((here, there)) = ends else { continue };
            let root = tree.root(host);
            let (subject, properties) = match joint.other.map(|other| tree.root(other)) {
                Some(carrier) if !is_placed(host) => {
                    let turn =
                        tree.placed(carrier).rotation * self.placed[&carrier].rotation.inverse();
                    let carry = Placement { at: there.at - turn * here.at, rotation: turn };
                    (root, placing(carry * tree.placed(root)))
                }
                _ if here.at.distance(there.at) < SLACK
                    && (here.rotation * Vec3::X).distance(there.rotation * Vec3::X) < SLACK =>
                {
                    continue;
                }
                _ => {
                    let ends = [joint.ends[0], tree.pinned(joint.other, here)];
                    (id, vec![Property::Joint(Joint { ends, ..joint })])
                }
            };
            let edit = self.setting(subject, properties)?;
            self.force(edit)?;
        }
    }
}
