//! The eraser: each line, tape or joint that it passes over goes to the bin.

use glam::Vec3;
use tulgey_world::{Action, Kind, Object, ObjectId};

use super::{Bench, Craft, Job, Use, in_air};
use crate::grab::RAY_M;
use crate::look::{Guide, Tone};
use crate::pick::{gap, pieces};
use crate::visit::{Gesture, Visit};

/// It reaches this angle round its ray, and at least the second in metres.
const REACH: [f32; 2] = [0.008, 0.015];
/// A quick sweep is tried at up to so many places between one frame and the next.
const MOST_RAYS: f32 = 8.0;

#[derive(Default)]
pub(super) struct Erasing {
    /// With its last ray.
    rubbing: Option<(Gesture, [Vec3; 2])>,
}

/// The pieces of a mark or a stroke that can be seen, in the space.
fn seen(id: ObjectId, object: &Object, visit: &Visit) -> Vec<[Vec3; 2]> {
    let place = if object.kind.is_mark() {
        visit.space_from_mark(object)
    } else {
        visit.space_from_pinned(Some(id))
    };
    match (place, &object.traits().line) {
        (Some(place), Some(line)) => {
            pieces(line).map(|ends| ends.map(|end| place.transform_point3(end))).collect()
        }
        _ => visit.ends_of(object).map(|ends| ends.map(|end| end.position)).into_iter().collect(),
    }
}

fn rubbed(rays: &[[Vec3; 2]], host: Option<ObjectId>, visit: &Visit) -> Vec<ObjectId> {
    let is_near = |shown: &crate::thing::Shown| {
        rays.iter().any(|[from, to]| shown.is_near_ray(*from, (*to - *from).normalize_or_zero()))
    };
    let parts = visit
        .here()
        .filter(|(_, shown)| is_near(shown))
        .flat_map(|(_, shown)| shown.thing.parts.iter());
    let strokes =
        parts.filter(|part| part.object.kind == Kind::Stroke).map(|part| (part.id, &part.object));
    let marks = visit
        .marks
        .iter()
        .filter(|(_, it)| it.kind != Kind::Ink || it.parent == host)
        .map(|(id, it)| (*id, it));
    let is_hit = |(id, object): &(ObjectId, &Object)| {
        let radius = object.traits().line.as_ref().map_or(0.03, |line| line.width / 2.0);
        seen(*id, object, visit).into_iter().any(|piece| {
            let reach = (piece[0].distance(rays[0][0]) * REACH[0]).max(REACH[1]);
            rays.iter().any(|ray| gap(*ray, piece).0 < radius + reach)
        })
    };
    strokes
        .chain(marks)
        .filter(|(_, it)| !it.traits().is_locked)
        .filter(is_hit)
        .map(|(id, _)| id)
        .collect()
}

impl Craft for Erasing {
    fn work(&mut self, hand: Option<Use>, bench: &mut Bench, job: &mut Job<'_>) {
        let last = self.rubbing.take();
        let Some(Use { pointer, began, .. }) = hand else { return };
        let aim = job.aim(&pointer);
        let ray = [pointer.aim.position, aim.map_or(pointer.along(RAY_M), |aim| aim.point)];
        bench.point = Some(aim.map_or(in_air(&pointer), |aim| aim.point));
        bench.guides.extend(bench.point.map(|at| Guide::Dot(at, Tone::Wrong)));
        let last = if began { Some((job.visit.fresh_gesture(), ray)) } else { last };
        let Some((gesture, before)) = last.filter(|_| pointer.pressed) else { return };
        let count = (before[1].distance(ray[1]) / ray[0].distance(ray[1]) / REACH[0])
            .ceil()
            .clamp(1.0, MOST_RAYS);
        let between = |step: u32| [0, 1].map(|end| before[end].lerp(ray[end], step as f32 / count));
        let rays: Vec<_> = (1..=count as u32).map(between).chain([ray]).collect();
        let actions: Vec<_> = rubbed(&rays, aim.and_then(|aim| aim.part), job.visit)
            .into_iter()
            .map(Action::Delete)
            .collect();
        if actions.is_empty() || job.visit.build(gesture, actions) {
            self.rubbing = Some((gesture, ray));
        }
    }

    fn is_busy(&self) -> bool {
        self.rubbing.is_some()
    }
}
