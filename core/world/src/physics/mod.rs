//! A space's rapier world. Rapier restores exactly only straight after a step, so nothing here is
//! written to between steps: edits wait in `stale`, and go in just before the next one.

mod contacts;
mod impacts;
mod joints;
mod mass;
mod rays;
mod shapes;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use glam::{Quat, Vec3};
use rapier3d::prelude::*;
use serde::{Deserialize, Serialize};
use tulgey_teatime::Context;

use crate::fit::longest;
use crate::landscape::SEA_LEVEL;
use crate::placement::{FARTHEST_M, FASTEST, within};
use crate::space::Space;
use crate::tree::Tree;
use crate::{
    Dial, Grip, Kind, Object, ObjectId, Passage, Placement, Setting, Signal, SpaceId, World,
};
use joints::Jointed;
pub use mass::mass_of;

/// Loose things that are made inside one another touch in pairs, whose number is their square. So
/// they go in only this many a step, and wait while there are too many pairs already.
const LOOSE_ADDED_A_STEP: usize = 256;
const MAX_PAIRS: usize = 60_000;
/// How hard a held thing is pulled: this share of the way to the hand each second.
const PULL: f32 = 36.0;
const FASTEST_PULL: f32 = 20.0;
/// A thing that has sunk this far is lost, and comes back.
const LOST_BELOW: f32 = SEA_LEVEL - 1.2;

/// A root as rapier has it. A fixed one needs no body.
#[derive(Serialize, Deserialize)]
enum Placed {
    Loose(RigidBodyHandle),
    Fixed(Vec<ColliderHandle>),
    /// Fixed, with a body at the space's origin for joints to hold.
    Anchor(RigidBodyHandle),
    /// Fixed, and being moved by a script. It pushes and carries what is loose.
    Guided(RigidBodyHandle),
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Physics {
    /// The roots, and former roots, that rapier has wrong.
    pub(crate) stale: BTreeSet<ObjectId>,
    /// The roots whose bodies only have to follow a script.
    nudged: BTreeSet<ObjectId>,
    placed: BTreeMap<ObjectId, Placed>,
    /// Each script that feels collisions, with each root that touches it, or with none for scenery.
    touching: BTreeSet<(ObjectId, Option<ObjectId>)>,
    /// Whether the scenery is in.
    grounded: bool,
    joined: BTreeMap<ObjectId, ImpulseJointHandle>,
    /// For the joints that hold things to the space itself.
    ground: Option<RigidBodyHandle>,
    rapier: PhysicsWorld,
}

impl Physics {
    pub(crate) fn is_busy(&self, gravity: Vec3) -> bool {
        !self.stale.is_empty()
            || !self.nudged.is_empty()
            || self.rapier.islands.num_active_bodies() > 0
            || (self.grounded && self.rapier.gravity != gravity)
    }

    /// Whether the line between two points misses everything fixed.
    pub(crate) fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        from == to
            || self
                .rapier
                .cast_ray(&Ray::new(from, to - from), 1.0, true, QueryFilter::only_fixed())
                .is_none()
    }

    pub(crate) fn digest(&self) -> impl Serialize {
        let motion = |(_, body): (_, &RigidBody)| {
            (body.translation(), *body.rotation(), body.linvel(), body.angvel(), body.is_sleeping())
        };
        (
            (&self.stale, &self.nudged, &self.touching),
            &self.placed,
            self.grounded,
            self.rapier.bodies.iter().map(motion).collect::<Vec<_>>(),
        )
    }

    /// A script has changed a loose root's velocity or forces, or is moving a fixed one.
    pub(crate) fn nudge(&mut self, id: ObjectId, is_loose: bool) {
        let has_body = is_loose || matches!(self.placed.get(&id), Some(Placed::Guided(_)));
        if has_body { &mut self.nudged } else { &mut self.stale }.insert(id);
    }

    fn take_in_nudges(&mut self, tree: &Tree, dt: f32) {
        for id in std::mem::take(&mut self.nudged) {
            let Some(Placed::Loose(body) | Placed::Guided(body)) = self.placed.get(&id) else {
                continue;
            };
            let Some((body, root)) = self.rapier.bodies.get_mut(*body).zip(tree.get(id)) else {
                continue;
            };
            if !root.physics {
                body.set_next_kinematic_position(shapes::pose(root.placement));
                continue;
            }
            let effort = |it: Option<(Vec3, _)>| it.map_or(Vec3::ZERO, |(effort, _)| effort * dt);
            body.set_linvel(root.velocity, true);
            body.set_angvel(root.spin, true);
            body.apply_impulse(effort(root.motion().force), true);
            body.apply_torque_impulse(effort(root.motion().torque), true);
            // A huge force on a speck must not leave rapier's range.
            body.set_linvel(tame(body.linvel()), true);
            body.set_angvel(tame(body.angvel()), true);
        }
    }

    fn take_in_edits(
        &mut self,
        space: SpaceId,
        setting: Setting,
        tree: &Tree,
        grips: &BTreeMap<ObjectId, Grip>,
    ) {
        let crowded = || self.rapier.contact_pairs().count() > MAX_PAIRS;
        let mut room = match self.grounded {
            // A world that has just been opened must have all of a stack at once.
            false => usize::MAX,
            true if !self.stale.is_empty() && crowded() => 0,
            true => LOOSE_ADDED_A_STEP,
        };
        if !std::mem::replace(&mut self.grounded, true) {
            shapes::scenery(setting)
                .into_iter()
                .for_each(|it| _ = self.rapier.insert_collider(it, None));
        }
        if self.stale.is_empty() {
            return;
        }
        let jointed = Jointed::of(tree);
        for id in std::mem::take(&mut self.stale) {
            match self.placed.remove(&id) {
                Some(Placed::Loose(body) | Placed::Anchor(body) | Placed::Guided(body)) => {
                    _ = self.rapier.remove_body(body)
                }
                Some(Placed::Fixed(all)) => {
                    all.into_iter().for_each(|it| _ = self.rapier.remove_collider(it))
                }
                None => {}
            }
            let held = grips.contains_key(&id);
            match tree.get(id).filter(|object| object.parent.is_none() && object.space == space) {
                Some(root) if root.physics && room == 0 && !held => _ = self.stale.insert(id),
                Some(root) => {
                    room = room.saturating_sub(usize::from(root.physics));
                    self.add(id, root, tree, held, &jointed);
                }
                None => {}
            }
        }
        self.join(space, tree);
    }

    fn add(&mut self, id: ObjectId, root: &Object, tree: &Tree, held: bool, jointed: &Jointed) {
        let parts = tree.branch(id);
        if !root.physics && !held && root.motion().is_guided() {
            let body =
                RigidBodyBuilder::kinematic_position_based().pose(shapes::pose(root.placement));
            let body = self.rapier.insert_body(body);
            let colliders =
                parts.into_iter().filter_map(|(id, part, at)| shapes::fixed(root, (id, part), at));
            colliders.for_each(|it| _ = self.rapier.insert_collider(it, Some(body)));
            self.placed.insert(id, Placed::Guided(body));
            return;
        } else if !root.physics {
            let anchor = jointed
                .all
                .contains(&id)
                .then(|| self.rapier.insert_body(RigidBodyBuilder::fixed()));
            // A fixed thing is out of the way while it is carried.
            let handles: Vec<_> = (parts.into_iter().filter(|_| !held))
                .filter_map(|(id, part, inner)| {
                    shapes::fixed(root, (id, part), root.placement * inner)
                })
                .map(|it| self.rapier.insert_collider(it, anchor))
                .collect();
            if anchor.is_some() || !handles.is_empty() {
                self.placed.insert(id, anchor.map_or(Placed::Fixed(handles), Placed::Anchor));
            }
            return;
        }
        // An empty group is nothing.
        let Some(collider) = shapes::loose(root, &parts) else { return };
        // Stands in for rolling resistance, without which a ball would never stop, and for the
        // friction in a hinge. It is in proportion to a thing's own friction.
        let rolls = matches!(root.kind, Kind::Sphere | Kind::Cylinder | Kind::Cone);
        let drag = if jointed.all.contains(&id) {
            0.8
        } else if rolls {
            1.6
        } else {
            0.2
        };
        let grip = root.dial(Dial::Friction) / Dial::Friction.usual(root.kind);
        let body = RigidBodyBuilder::dynamic()
            .pose(shapes::pose(root.placement))
            .linvel(root.velocity)
            .angvel(root.spin)
            .angular_damping(drag * grip)
            .gravity_scale(if held { 0.0 } else { 1.0 })
            .can_sleep(!held && !jointed.driven.contains(&id))
            // A swung mallet must not pass through the ball.
            .ccd_enabled(held)
            .user_data(id.0.into());
        let body = self.rapier.insert_body(body);
        self.rapier.insert_collider(collider, Some(body));
        self.placed.insert(id, Placed::Loose(body));
    }

    /// A hand moves in real time, however slowly the space runs.
    fn pull(&mut self, id: ObjectId, target: Placement, rate: f32) {
        let Some(Placed::Loose(handle)) = self.placed.get(&id) else { return };
        let Some(body) = self.rapier.bodies.get_mut(*handle) else { return };
        let gap = target.at + target.rotation * body.local_center_of_mass() - body.center_of_mass();
        let (pull, speed) = (PULL / rate, gap.length() * PULL / rate);
        body.set_linvel(
            gap * if speed > FASTEST_PULL { pull * FASTEST_PULL / speed } else { pull },
            true,
        );
        let turn = target.rotation * body.rotation().inverse();
        body.set_angvel(turn.xyz() * if turn.w < 0.0 { -2.0 * pull } else { 2.0 * pull }, true);
    }

    /// Where a lost thing comes back: home, unless that is over the water or out of the world.
    fn landing(&self, object: &Object) -> Vec3 {
        let below = Vec3::new(object.home.x, SEA_LEVEL, object.home.z);
        let dry = object.home.y > SEA_LEVEL && !self.is_clear(object.home, below);
        let drop = Vec3::Y * (0.3 + object.size.length() / 2.0);
        within(object.home + drop, FARTHEST_M).filter(|_| dry).unwrap_or(drop)
    }
}

impl Space {
    /// Gives the loose things that have gone through a passage, each with where it counts as being.
    pub(crate) fn step(
        &mut self,
        space: SpaceId,
        tree: &mut Tree,
        grips: &BTreeMap<ObjectId, Grip>,
        passages: &[Passage],
        cx: &mut Context<World>,
    ) -> Vec<(ObjectId, Vec3, Passage)> {
        let physics = &mut self.physics;
        let (edits, is_opening) = (physics.stale.len() + physics.nudged.len(), !physics.grounded);
        physics.take_in_edits(space, self.plan.setting, tree, grips);
        physics.take_in_nudges(tree, self.pace.rate / 60.0);
        grips.iter().for_each(|(id, grip)| physics.pull(*id, grip.target, self.pace.rate));
        if std::mem::replace(&mut physics.rapier.gravity, self.gravity) != self.gravity {
            physics.rapier.wake_up_all(true);
        }
        physics.rapier.integration_parameters.dt = self.pace.rate / 60.0;

        // Those that fall asleep in this step and those that it wakes have both moved.
        let mut moved: Vec<_> = physics.rapier.islands.active_bodies().collect();
        physics.rapier.step();
        moved.extend(physics.rapier.islands.active_bodies());
        moved.sort_unstable_by_key(|handle| handle.into_raw_parts());
        moved.dedup();
        cx.spend(Duration::from_micros(
            30 + (4 * (moved.len() + edits) + moved.len() * passages.len() / 32) as u64,
        ));
        let mut passed = Vec::new();

        physics.feel(space, tree, is_opening, cx.now());
        let sea = matches!(self.plan.setting, Setting::Island { .. });
        for handle in moved {
            let Some(body) = physics.rapier.bodies.get(handle).filter(|body| body.is_dynamic())
            else {
                continue;
            };
            let id = ObjectId(body.user_data as u64);
            let Some(object) = tree.moving(id) else { continue };
            let held = grips.contains_key(&id);
            if !held && let Some(impact) = impacts::heard(&physics.rapier, body, object, space, sea)
            {
                cx.signal(Signal::Impact(impact));
            }
            let at = within(body.translation(), FARTHEST_M)
                .filter(|at| held || !sea || at.y > LOST_BELOW);
            match at.filter(|_| body.rotation().is_finite()) {
                Some(at) => {
                    let rotation =
                        Quat::from_array(body.rotation().to_array().map(|part| part + 0.0));
                    let (path, radius) = ([object.placement.at, at], longest(object.size) / 2.0);
                    let taken = passages.iter().filter(|_| !held).find_map(|way| {
                        Some((
                            id,
                            way.takes(path, radius, |behind| !physics.is_clear(at, behind))?,
                            *way,
                        ))
                    });
                    passed.extend(taken);
                    object.placement = Placement { at, rotation };
                    (object.velocity, object.spin) = (tame(body.linvel()), tame(body.angvel()));
                    cx.signal(Signal::Moved(id));
                }
                None => {
                    object.placement =
                        Placement { at: physics.landing(object), rotation: Quat::IDENTITY };
                    (object.velocity, object.spin) = Default::default();
                    physics.stale.insert(id);
                    cx.signal(Signal::Changed(id));
                }
            }
        }
        passed
    }
}

/// A body's rate as a document may hold it.
pub(crate) fn tame(rate: Vec3) -> Vec3 {
    within(rate, FASTEST).unwrap_or_else(|| rate.normalize_or_zero() * (FASTEST - 1.0) + Vec3::ZERO)
}
