//! Selects things, and moves, turns and scales the selection.

use std::time::Duration;

use glam::{Quat, Vec3};
use tulgey_scene::Pose;
use tulgey_world::{Action, Kind, Message, ObjectId, SIZES_M, STALL};

use super::passing::{beyond, send_through};
use super::snap::is_steep;
use super::{Bench, Craft, Job, Snap, Use};
use crate::grab::{NEAREST_HELD_M, RAY_M, Target};
use crate::handling::SLACK;
use crate::look::Guide;
use crate::measures::number;
use crate::pointer::Pointer;
use crate::portals::{Doorway, first_entered};
use crate::thing::{Shown, placement};
use crate::visit::{Gesture, Visit};

/// Fewer than a person may hold.
const MOST_SELECTED: usize = 250;
/// What a hand has in it settles on a surface that is this near.
const SETTLES_M: f32 = 0.08;
const STUCK: &str = "That is selected with what it is stuck on. Ungroup frees it, and its Close button deletes it alone.";

#[derive(Default)]
pub(super) enum Moving {
    #[default]
    Idle,
    /// All that the ray passes over is selected.
    Sweeping,
    Dragging(Box<Drag>),
}

pub(super) struct Drag {
    gesture: Gesture,
    /// The one that was pressed leads. Each has its pose in the leader, and its size, as they were.
    things: Vec<(ObjectId, Pose, Vec3)>,
    hand_from_leader: Pose,
    /// Along the ray, unless the hand touches it.
    distance: Option<f32>,
    /// From the pointer to the middle of the leader's underside, which is what slides over surfaces.
    foot_way: Option<Vec3>,
    /// Where the hand began, until it has moved enough to mean it.
    stuck_at: Option<Pose>,
    /// The leader's pose before snapping, and how much all have been scaled.
    free: (Pose, f32),
    /// Both hands, and `free`, when the second took hold.
    spread: Option<([Vec3; 2], (Pose, f32))>,
    last: Vec<Action>,
    /// The doorway that the leader is seen through.
    through: Option<Doorway>,
    renewed: Duration,
}

fn foot(shown: &Shown, pose: Pose) -> Vec3 {
    shown.thing.parts[0].middle(pose).position.with_y(-shown.reach(pose, Vec3::NEG_Y))
}

impl Craft for Moving {
    fn work(&mut self, hand: Option<Use>, bench: &mut Bench, job: &mut Job<'_>) {
        let Some(hand) = hand.filter(|hand| hand.pointer.pressed) else {
            if let Self::Dragging(drag) = std::mem::take(self) {
                drag.end(bench, job.visit);
            }
            return;
        };
        match self {
            Self::Idle if hand.began => *self = begin(&hand.pointer, bench, job),
            Self::Idle => {}
            Self::Sweeping => {
                let id = Target::of(&hand.pointer, job.visit).id;
                id.into_iter().for_each(|id| select(id, bench, job));
            }
            Self::Dragging(drag) => {
                if !drag.go_on(&hand, bench, job) {
                    self.work(None, bench, job);
                }
            }
        }
    }

    fn go_through(&mut self, doorway: &Doorway, bench: &mut Bench, visit: &mut Visit) {
        if let Self::Dragging(mut drag) = std::mem::take(self) {
            drag.through = Some(doorway.clone()).filter(|it| {
                !drag.last.is_empty() && drag.things.iter().all(|(id, ..)| it.root != Some(*id))
            });
            drag.end(bench, visit);
        }
    }

    fn is_busy(&self) -> bool {
        !matches!(self, Self::Idle)
    }
}

fn select(id: ObjectId, bench: &mut Bench, job: &mut Job<'_>) {
    match bench.selection.len() {
        _ if bench.selection.contains(&id) => {}
        ..MOST_SELECTED => bench.selection.push(id),
        _ => job.visit.refuse(format!(
            "At most {MOST_SELECTED} things can be selected. Group these, and go on."
        )),
    }
}

fn begin(pointer: &Pointer, bench: &mut Bench, job: &mut Job<'_>) -> Moving {
    let (Target { id, distance, exhibit, .. }, is_adding) =
        (Target::of(pointer, job.visit), bench.options.is_adding || job.modifiers.shift);
    let was_selected = id.is_some_and(|id| bench.selection.contains(&id));
    if !is_adding && !was_selected {
        bench.selection.clear();
    }
    let Some(id) = id else { return if is_adding { Moving::Sweeping } else { Moving::Idle } };
    if is_adding && !was_selected {
        return Moving::Sweeping;
    }
    select(id, bench, job);
    let is_stuck =
        |part| part != id && job.visit.object(id).is_some_and(|it| it.kind != Kind::Group);
    if !was_selected && exhibit.is_some_and(|(part, _)| is_stuck(part)) {
        job.visit.refuse(STUCK.into());
    }
    let (gesture, visit) = (job.visit.fresh_gesture(), &*job.visit);
    let (leader, hand) = (&visit.things[&id], pointer.carrier(distance));
    let ids = [id].into_iter().chain(bench.selection.iter().copied().filter(|it| *it != id));
    let things = ids.map(|id| {
        (id, leader.pose.inverse() * visit.things[&id].pose, visit.things[&id].thing.root().size)
    });
    Moving::Dragging(Box::new(Drag {
        gesture,
        things: things.collect(),
        hand_from_leader: hand.inverse() * leader.pose,
        distance,
        foot_way: distance
            .map(|_| (pointer.aim.inverse() * foot(leader, leader.pose)).normalize_or(Vec3::NEG_Z)),
        stuck_at: Some(hand),
        free: (leader.pose, 1.0),
        spread: None,
        last: Vec::new(),
        through: None,
        renewed: job.now,
    }))
}

impl Drag {
    fn ids(&self) -> Vec<ObjectId> {
        self.things.iter().map(|(id, ..)| *id).collect()
    }

    /// Gives whether it can go on.
    fn go_on(&mut self, hand: &Use, bench: &mut Bench, job: &mut Job<'_>) -> bool {
        let grips = &job.visit.company.grips;
        let rival = self
            .things
            .iter()
            .filter_map(|(id, ..)| grips.get(id))
            .find(|grip| grip.by != job.visit.me);
        let rival = rival.map(|grip| {
            job.visit.company.people.get(&grip.by).map_or("Someone", |it| &it.name).to_owned()
        });
        self.follow(hand, job.modifiers.command);
        let carrier = hand.pointer.carrier(self.distance);
        bench.point = self.distance.map(|_| carrier.position);
        let is_meant = |at: &mut Pose| {
            at.position.distance(carrier.position) > SLACK * self.distance.unwrap_or(1.0)
                || at.rotation.angle_between(carrier.rotation) > 0.1
                || self.free.1 != 1.0
        };
        let is_new = self.stuck_at.take_if(is_meant).is_some();
        if self.stuck_at.is_some() {
            return true;
        } else if let Some(name) = rival {
            job.visit.refuse(format!("{name} is holding that."));
            return false;
        }
        let Some(leader) = self.snapped(&hand.pointer, bench.options.snap, job) else {
            return false;
        };
        let (factor, is_scaled) = (self.free.1, self.free.1 != 1.0);
        let place = |&(id, inner, size): &(ObjectId, Pose, Vec3)| Action::Place {
            id,
            placement: placement(leader * Pose { position: inner.position * factor, ..inner }),
            size: is_scaled
                .then(|| (size * factor).clamp(Vec3::splat(SIZES_M[0]), Vec3::splat(SIZES_M[1]))),
        };
        let actions: Vec<_> = self.things.iter().map(place).collect();
        if actions != self.last && !job.visit.build(self.gesture, actions.clone()) {
            return false;
        }
        self.last = actions;
        let (ids, middle) = (
            self.ids(),
            job.visit
                .things
                .get(&self.things[0].0)
                .map(|it| it.thing.parts[0].middle(leader).position),
        );
        let others =
            job.doorways.iter().filter(|it| it.root.is_none_or(|root| !ids.contains(&root)));
        self.through = middle
            .and_then(|it| first_entered(others, [job.head.position, it]))
            .map(|(it, ..)| it.clone());
        bench.beyond.extend(self.through.iter().flat_map(|it| beyond(it, &ids, job.visit, false)));
        if is_new {
            self.ids().into_iter().for_each(|id| _ = job.visit.send(&Message::Grab { id }));
        } else if job.now > self.renewed + STALL / 6 && job.visit.standing.connected {
            self.renewed = job.now;
            job.visit.send(&Message::StillHolding);
        }
        bench.guides.extend(
            is_scaled.then(|| Guide::Label(format!("× {}", number(factor)), carrier.position)),
        );
        true
    }

    fn follow(&mut self, Use { pointer, other, .. }: &Use, wheel_scales: bool) {
        if wheel_scales {
            self.free.1 *= pointer.push.exp();
        } else if pointer.push != 0.0 {
            self.distance =
                self.distance.map(|it| (it * pointer.push.exp()).clamp(NEAREST_HELD_M, RAY_M));
            self.foot_way = None;
        }
        let hands = pointer
            .touch
            .zip(other.and_then(|it| it.touch))
            .map(|(one, two)| [one.reach, two.reach]);
        if let Some([one, two]) = hands {
            let ([first, second], (pose, factor)) =
                *self.spread.get_or_insert(([one, two], self.free));
            let ratio = one.distance(two).max(0.02) / first.distance(second).max(0.02);
            let [from, to] = [second - first, two - one].map(|span| span.normalize_or(Vec3::X));
            let turn = Quat::from_rotation_arc(from, to);
            // What is far off stays there, and what is in the hands stays between them.
            let between =
                one.midpoint(two) + turn * (pose.position - first.midpoint(second)) * ratio;
            let position = if self.distance.is_some() { pose.position } else { between };
            self.free = (Pose::new(position, turn * pose.rotation), factor * ratio);
            (self.hand_from_leader, self.foot_way) =
                (pointer.carrier(self.distance).inverse() * self.free.0, None);
        } else {
            (self.spread, self.free.0) =
                (None, pointer.carrier(self.distance) * self.hand_from_leader);
        }
        let longest =
            self.things.iter().map(|(.., size)| size.max_element()).fold(SIZES_M[0], f32::max);
        self.free.1 = self.free.1.clamp((0.01 / longest).min(1.0), (SIZES_M[1] / longest).max(1.0));
    }

    fn snapped(&self, pointer: &Pointer, snap: Snap, job: &Job<'_>) -> Option<Pose> {
        let (id, _, first_size) = self.things[0];
        let shown = job.visit.things.get(&id)?;
        let mut pose = Pose { rotation: snap.rotation(self.free.0.rotation), ..self.free.0 };
        let (ray, limit) = match self.foot_way {
            Some(way) => {
                (Pose::looking(pointer.aim.position, pointer.aim.rotation * way), RAY_M / 2.0)
            }
            None => (
                Pose::looking(foot(shown, pose) + Vec3::Y * SETTLES_M, Vec3::NEG_Y),
                2.0 * SETTLES_M,
            ),
        };
        // An open portal is no wall to climb.
        let open = job.doorways.iter().filter(|it| it.way().is_some()).filter_map(|it| it.root);
        let ignored: Vec<_> = open.chain(self.ids()).collect();
        let surface =
            snap.to_surfaces.then(|| job.visit.aim(job.gallery, ray, limit, &ignored)).flatten();
        // A window is hung on walls, and is not stood on floors.
        let is_window = shown.thing.root().kind.is_window();
        let surface = surface.filter(|it| !is_window || is_steep(it.normal));
        if let Some(aim) = surface {
            if is_window {
                pose.rotation = Pose::looking(aim.point, -aim.normal).rotation;
            }
            pose.position += aim.point - foot(shown, pose);
        }
        // It is shown at the size that it had in the last frame.
        let growth = self.free.1 * first_size.max_element() / shown.thing.root().size.max_element();
        let least = |pose: Pose, way: Vec3| {
            let own = pose.position.dot(way);
            own - (shown.reach(pose, -way) + own) * growth
        };
        let corner = Vec3::from(Vec3::AXES.map(|axis| least(pose, axis)));
        pose.position += snap.point(corner) - corner;
        if let Some(aim) = surface {
            pose.position += aim.normal * (aim.point.dot(aim.normal) - least(pose, aim.normal));
        }
        Some(pose)
    }

    fn end(self, bench: &mut Bench, visit: &mut Visit) {
        let is_ours =
            |id: &ObjectId| visit.company.grips.get(id).is_none_or(|grip| grip.by == visit.me);
        let held: Vec<_> =
            self.ids().into_iter().filter(|id| !self.last.is_empty() && is_ours(id)).collect();
        held.iter().for_each(|&id| _ = visit.send(&Message::Release { id, throw: None }));
        self.through
            .iter()
            .for_each(|doorway| send_through(doorway, &held, self.gesture, bench, visit));
    }
}
