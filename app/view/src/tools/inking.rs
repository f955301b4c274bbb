//! The pen: ink on what it points at, and otherwise a stroke in the air.

use glam::{Vec2, Vec3};
use tulgey_world::{Action, Kind, Line, MAX_LINE_POINTS, ObjectId, Property};

use super::{Bench, Craft, Job, Use, in_air};
use crate::look::{Guide, Tone};
use crate::pointer::Pointer;
use crate::visit::Gesture;

/// How far a pen in a hand reaches to a window, and to any other surface. A mouse's reaches both
/// from the first.
const REACH_M: [f32; 2] = [8.0, 0.5];
/// A point is added when the pen has moved this share of its width.
const PACE: f32 = 0.25;

/// What a line is drawn on.
#[derive(Clone, Copy, PartialEq)]
enum Paper {
    Air,
    Scenery,
    Thing(ObjectId),
}

#[derive(Default)]
pub(super) struct Inking {
    drawing: Option<(Gesture, Paper)>,
    /// The line that is growing, how many points it has, and the last of them in the space.
    line: Option<(ObjectId, usize, Vec3)>,
}

/// What the pen is on, and where. Nothing on a window's frame.
fn nib(pointer: &Pointer, width: f32, job: &Job<'_>) -> Option<(Paper, Vec3)> {
    let air = Some((Paper::Air, in_air(pointer)));
    let Some(aim) = job.aim(pointer) else { return air };
    let window = aim
        .part
        .and_then(|id| job.visit.part(id))
        .and_then(|(shown, part)| part.window(shown.pose));
    if aim.distance > REACH_M[usize::from(window.is_none() && pointer.touch.is_some())] {
        return air;
    } else if window.is_some_and(|it| {
        it.under(aim.point).abs().cmpgt(it.size.truncate() / 2.0 + Vec2::splat(1e-4)).any()
    }) {
        return None;
    }
    Some(aim.part.map_or((Paper::Scenery, aim.point + aim.normal * width), |id| {
        (Paper::Thing(id), aim.point)
    }))
}

impl Inking {
    fn begin_line(
        &mut self,
        (gesture, paper): (Gesture, Paper),
        at: Vec3,
        bench: &Bench,
        job: &mut Job<'_>,
    ) -> Option<()> {
        let (number, id) = job.visit.fresh_id();
        let line = |point| {
            Property::Line(Line { points: vec![point], width: bench.options.pen_width_m }.into())
        };
        let (kind, mut properties) = match paper {
            Paper::Thing(host) => {
                let point = job.visit.space_from_pinned(Some(host))?.inverse().transform_point3(at);
                let page = job.visit.part(host)?.1.exhibit.as_ref().map_or(0, |it| it.page());
                (Kind::Ink, vec![Property::Parent(Some(host)), line(point), Property::Page(page)])
            }
            _ => (Kind::Stroke, vec![Property::At(at), line(Vec3::ZERO)]),
        };
        properties.extend(bench.options.color.map(Property::Color));
        let is_made = job.visit.build(
            gesture,
            vec![Action::Make { number, space: job.visit.space(), kind, properties }],
        );
        is_made.then(|| self.line = Some((id, 1, at)))
    }

    /// Nothing if the line can't go on.
    fn draw_to(
        &mut self,
        drawing: (Gesture, Paper),
        at: Vec3,
        bench: &Bench,
        job: &mut Job<'_>,
    ) -> Option<()> {
        match self.line {
            None => return self.begin_line(drawing, at, bench, job),
            Some((_, MAX_LINE_POINTS.., last)) => self.begin_line(drawing, last, bench, job)?,
            Some(_) => {}
        }
        let (id, count, last) = self.line?;
        if last.distance(at) < bench.options.pen_width_m * PACE {
            return Some(());
        }
        let pinned_to = if let Paper::Thing(host) = drawing.1 { host } else { id };
        let point = job.visit.space_from_pinned(Some(pinned_to))?.inverse().transform_point3(at);
        self.line = Some((id, count + 1, at));
        job.visit.build(drawing.0, vec![Action::Draw { id, points: vec![point] }]).then_some(())
    }
}

impl Craft for Inking {
    fn work(&mut self, hand: Option<Use>, bench: &mut Bench, job: &mut Job<'_>) {
        if !hand.is_some_and(|hand| hand.pointer.pressed) {
            *self = Self::default();
        }
        let Some(Use { pointer, began, .. }) = hand else { return };
        let is_in_air =
            self.drawing.map_or(bench.options.is_air_only, |(_, paper)| paper == Paper::Air);
        let nib = if is_in_air {
            Some((Paper::Air, in_air(&pointer)))
        } else {
            nib(&pointer, bench.options.pen_width_m, job)
        };
        if let (true, Some((paper, _))) = (began, nib) {
            self.drawing = Some((job.visit.fresh_gesture(), paper));
        }
        bench.point = nib.map(|(_, at)| at);
        match (self.drawing, nib) {
            (Some(drawing), Some((paper, at))) if paper == drawing.1 => {
                if self.draw_to(drawing, at, bench, job).is_none() {
                    *self = Self::default();
                }
            }
            // It has slid off, and goes on if it comes back.
            (Some(_), _) => self.line = None,
            (None, _) => bench.guides.extend(bench.point.map(|at| Guide::Dot(at, Tone::Plain))),
        }
    }

    fn is_busy(&self) -> bool {
        self.drawing.is_some()
    }
}
