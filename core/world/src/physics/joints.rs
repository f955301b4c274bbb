//! Hinges, springs and motors, as rapier has them. Rapier drops a joint with either of its bodies,
//! so those that are missing go in again whenever things have been edited.

use std::collections::BTreeSet;
use std::f32::consts::TAU;

use rapier3d::prelude::*;

use super::{Physics, Placed, shapes};
use crate::tree::Tree;
use crate::{Dial, End, Kind, Object, ObjectId, SpaceId};

/// The roots that joints hold.
#[derive(Default)]
pub(super) struct Jointed {
    pub(super) all: BTreeSet<ObjectId>,
    /// These must not fall asleep, however slowly they turn.
    pub(super) driven: BTreeSet<ObjectId>,
}

impl Jointed {
    pub(super) fn of(tree: &Tree) -> Self {
        let mut found = Self::default();
        for (_, object, host, joint) in tree.joints() {
            let roots = || joint.other.into_iter().chain([host]).map(|id| tree.root(id));
            found.all.extend(roots());
            if object.kind == Kind::Motor && object.dial(Dial::Speed) != 0.0 {
                found.driven.extend(roots());
            }
        }
        found
    }
}

impl Physics {
    pub(super) fn join(&mut self, space: SpaceId, tree: &Tree) {
        self.joined.retain(|_, handle| self.rapier.impulse_joints.get(*handle).is_some());
        for (id, object, host, joint) in tree.joints().filter(|(_, it, ..)| it.space == space) {
            if self.joined.contains_key(&id) {
                continue;
            }
            let ends = self.end(tree, joint.other, joint.ends[1]).zip(self.end(
                tree,
                Some(host),
                joint.ends[0],
            ));
            if let Some(((other, there), (own, here))) = ends.filter(|(one, two)| one.0 != two.0) {
                let handle =
                    self.rapier.insert_impulse_joint(other, own, described(object, there, here));
                self.joined.insert(id, handle);
            }
        }
    }

    /// The body that an end is on, and where on it.
    fn end(
        &mut self,
        tree: &Tree,
        on: Option<ObjectId>,
        end: End,
    ) -> Option<(RigidBodyHandle, Pose)> {
        let place = tree.end(on, end).filter(|place| place.at.length() < 1e5)?;
        let Some(root) = on.map(|id| tree.root(id)) else {
            let ground = self
                .ground
                .get_or_insert_with(|| self.rapier.insert_body(RigidBodyBuilder::fixed()));
            return Some((*ground, shapes::pose(place)));
        };
        match self.placed.get(&root)? {
            Placed::Loose(body) | Placed::Guided(body) => {
                Some((*body, shapes::pose(tree.placed(root).inverse() * place)))
            }
            Placed::Anchor(body) => Some((*body, shapes::pose(place))),
            Placed::Fixed(_) => None,
        }
    }
}

fn described(joint: &Object, there: Pose, here: Pose) -> GenericJoint {
    if joint.kind == Kind::Spring {
        let [length, stiffness, damping] =
            [Dial::Length, Dial::Stiffness, Dial::Damping].map(|it| joint.dial(it));
        let spring = SpringJointBuilder::new(length, stiffness, damping);
        return spring.local_anchor1(there.translation).local_anchor2(here.translation).into();
    }
    // A door's edge is in its frame, and must not catch there.
    let hinge =
        GenericJointBuilder::new(JointAxesMask::LOCKED_REVOLUTE_AXES).contacts_enabled(false);
    let (hinge, swing) = (hinge.local_frame1(there).local_frame2(here), joint.dial(Dial::Swing));
    match joint.kind {
        Kind::Motor => hinge
            .motor_velocity(JointAxis::AngX, joint.dial(Dial::Speed) * TAU / 60.0, 1000.0)
            .motor_max_force(JointAxis::AngX, joint.dial(Dial::Strength)),
        _ if swing < 180.0 => {
            hinge.limits(JointAxis::AngX, [0.0 - swing, swing].map(|it| it * TAU / 360.0))
        }
        _ => hinge,
    }
    .build()
}
