//! The tape measure, and the pin that a comment begins with.

use glam::Vec3;
use tulgey_world::{Action, Kind, Line, ObjectId, Pin, Property};

use super::{Bench, Craft, Job, Use, in_air};
use crate::look::{Guide, Tone};
use crate::measures::length;
use crate::menu::{Deed, Field};
use crate::pointer::Pointer;

/// A tape's end goes to a corner that is within this angle.
const CORNER_RADIANS: f32 = 0.02;
const TAPE_WIDTH_M: f32 = 0.004;

type End = (Vec3, Option<ObjectId>);

/// It runs from a press to where that is let go, or to the next press.
#[derive(Default)]
pub(super) struct Measuring {
    from: Option<End>,
    is_dragging: bool,
}

fn end(pointer: &Pointer, job: &Job<'_>) -> End {
    let Some(aim) = job.aim(pointer) else { return (in_air(pointer), None) };
    let corners = aim
        .part
        .and_then(|id| Some((job.visit.object(id)?, job.visit.pose_of(id)?)))
        .map(|(object, pose)| {
            let own: Vec<_> = match &object.traits().outline {
                Some(outline) => outline
                    .corners()
                    .flat_map(|it| [0.0, 1.0].map(|z| it.at.extend(z) * object.traits().scale()))
                    .collect(),
                None if object.kind == Kind::Box => object.corners().into(),
                None => Vec::new(),
            };
            own.into_iter().map(move |corner| pose * corner)
        });
    let corner = corners
        .into_iter()
        .flatten()
        .find(|it| it.distance(aim.point) < aim.distance * CORNER_RADIANS);
    (corner.unwrap_or(aim.point), aim.part)
}

impl Craft for Measuring {
    fn work(&mut self, hand: Option<Use>, bench: &mut Bench, job: &mut Job<'_>) {
        let was_dragging = std::mem::take(&mut self.is_dragging);
        let Some(Use { pointer, began, .. }) = hand else { return };
        let (to, on) = end(&pointer, job);
        bench.point = Some(to);
        bench.guides.push(Guide::Dot(to, Tone::Handle));
        self.is_dragging = began || (was_dragging && pointer.pressed);
        self.from = self.from.or(began.then_some((to, on)));
        let Some((from, host)) = self.from else { return };
        // It follows a thing that both of its ends are on.
        let host = host.filter(|_| host == on);
        let Some(space_from_pinned) = job.visit.space_from_pinned(host) else {
            return self.from = None;
        };
        let points = [from, to].map(|end| space_from_pinned.inverse().transform_point3(end));
        let model = host.and_then(|host| job.visit.object(host)?.content().upright());
        let metres =
            model.map_or(from.distance(to), |it| points[0].distance(points[1]) * it.metres_a_unit);
        bench.guides.extend([
            Guide::Line([from, to], Tone::Handle),
            Guide::Label(length(metres), from.midpoint(to)),
        ]);
        if was_dragging
            && !pointer.pressed
            && from.distance(to) > to.distance(job.head.position) * CORNER_RADIANS
        {
            self.from = None;
            let line = Line { points: points.into(), width: TAPE_WIDTH_M };
            let (properties, (number, _)) =
                (vec![Property::Parent(host), Property::Line(line.into())], job.visit.fresh_id());
            job.visit.build_once(vec![Action::Make {
                number,
                space: job.visit.space(),
                kind: Kind::Tape,
                properties,
            }]);
        }
    }

    fn is_busy(&self) -> bool {
        self.is_dragging
    }

    fn has_begun(&self) -> bool {
        self.from.is_some()
    }

    fn step_back(&mut self) {
        self.from = None;
    }
}

pub(super) struct Commenting;

impl Craft for Commenting {
    fn work(&mut self, hand: Option<Use>, bench: &mut Bench, job: &mut Job<'_>) {
        let Some((hand, aim)) = hand.and_then(|hand| Some((hand, job.aim(&hand.pointer)?))) else {
            return;
        };
        bench.point = Some(aim.point);
        bench.guides.push(Guide::Dot(aim.point, Tone::Handle));
        if let Some(space_from_pinned) =
            job.visit.space_from_pinned(aim.part).filter(|_| hand.began)
        {
            let [at, seen_from] = [aim.point, job.head.position]
                .map(|it| space_from_pinned.inverse().transform_point3(it));
            job.deeds.push(Deed::Ask(Field::Comment { on: aim.part, pin: Pin { at, seen_from } }));
        }
    }
}
