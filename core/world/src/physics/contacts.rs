//! Tells scripts what has begun to touch their things.

use std::collections::BTreeMap;

use glam::Vec3;
use rapier3d::prelude::*;
use tulgey_teatime::Time;

use super::{Physics, Placed, shapes};
use crate::script::Concern;
use crate::tree::Tree;
use crate::{ObjectId, SpaceId};

fn point_of(pair: &ContactPair, first: &Collider) -> Option<Vec3> {
    let (manifold, contact) = pair.find_deepest_contact()?;
    let own = manifold.subshape_pos1().map_or(contact.local_p1, |it| *it * contact.local_p1);
    Some(*first.position() * own)
}

impl Physics {
    fn colliders_of(&self, root: ObjectId) -> &[ColliderHandle] {
        match self.placed.get(&root) {
            Some(Placed::Fixed(all)) => all,
            Some(Placed::Loose(body) | Placed::Anchor(body) | Placed::Guided(body)) => {
                self.rapier.bodies.get(*body).map_or(&[], RigidBody::colliders)
            }
            None => &[],
        }
    }

    /// Call it while the objects still have their velocities from before the step. What touches as a
    /// world is opened has not just begun to.
    pub(super) fn feel(&mut self, space: SpaceId, tree: &mut Tree, is_opening: bool, now: Time) {
        let owner = |collider| self.rapier.colliders.get(collider).and_then(shapes::owner);
        let mut touching = BTreeMap::new();
        for id in tree.concerned(Concern::Colliding) {
            let root = tree.root(id);
            let Some(whole) = tree.get(root).filter(|it| it.space == space) else { continue };
            // A loose thing is one collider, so each script in it feels all of it.
            let is_its = |part| whole.physics || tree.ancestry(part).any(|above| above == id);
            for own in self.colliders_of(root).iter().filter(|it| owner(**it).is_some_and(is_its)) {
                for pair in
                    self.rapier.contact_pairs_with(*own).filter(|it| it.has_any_active_contact())
                {
                    let other =
                        if pair.collider1 == *own { pair.collider2 } else { pair.collider1 };
                    touching.entry((id, owner(other).map(|it| tree.root(it)))).or_insert(pair);
                }
            }
        }
        for (&(id, other), pair) in &touching {
            if !is_opening && !self.touching.contains(&(id, other)) {
                let velocity = |id: Option<ObjectId>| {
                    let loose = id.and_then(|id| tree.get(tree.root(id))).filter(|it| it.physics);
                    loose.map_or(Vec3::ZERO, |it| it.velocity)
                };
                let speed = velocity(Some(id)).distance(velocity(other));
                let at =
                    self.rapier.colliders.get(pair.collider1).and_then(|it| point_of(pair, it));
                tree.tell_of_collision((id, other), (at.unwrap_or(tree.placed(id).at), speed), now);
            }
        }
        self.touching = touching.into_keys().collect();
    }
}
