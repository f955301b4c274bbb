//! Draws an outline on a working plane, corner by corner or as one dragged rectangle.

use glam::{Affine3A, Quat, Vec2, Vec3};
use tulgey_scene::Pose;
use tulgey_world::{
    Action, Corner, Kind, MAX_CORNERS, ObjectId, Outline, Property, Reshaping, SIZES_M,
};

use super::reshaping::{Handle, Pull, corner_id};
use super::snap::is_steep;
use super::{Bench, Craft, Job, Use, in_air, on_plane};
use crate::look::{Guide, Tone};
use crate::measures::length;
use crate::pick::gap;
use crate::pointer::Pointer;

/// A press within this angle of the first corner closes the outline.
const CLOSES_RADIANS: f32 = 0.025;
const FIRST_DEPTH_M: f32 = 0.1;
/// Round a piece that is cut out, so that it can move.
const CLEARANCE_M: f32 = 0.015;
const CROSSES: &str =
    "That side crosses the outline. Press somewhere else, or undo the last corner.";

/// What an outline is drawn on, and what becomes of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Sheet {
    /// The surface that is pointed at.
    #[default]
    Flat,
    /// A plane that stands there and faces the person.
    Upright,
    Hole,
    /// A hole, with what was cut from it left in place.
    Piece,
}

struct Draft {
    /// Its plane is z = 0.
    space_from_plane: Affine3A,
    /// The sketch that it makes a hole in.
    within: Option<ObjectId>,
    points: Vec<Vec2>,
    /// Whether the first press is still going on.
    is_dragging: bool,
}

#[derive(Default)]
pub(super) struct Sketching {
    draft: Option<Draft>,
    pull: Option<Pull>,
}

impl Draft {
    fn at(pointer: &Pointer, bench: &Bench, job: &Job<'_>) -> Option<Self> {
        let (aim, snap) = (job.aim(pointer), bench.options.snap);
        let upright = snap.facing(job.head.forward());
        let (pose, within) = match (bench.options.sheet, aim) {
            (Sheet::Hole | Sheet::Piece, _) => {
                let id = aim?
                    .part
                    .filter(|id| job.visit.object(*id).is_some_and(|it| it.kind == Kind::Sketch))?;
                let pose = job.visit.pose_of(id)?;
                (pose * Pose::at(Vec3::Z * (pose.inverse() * aim?.point).z), Some(id))
            }
            (Sheet::Flat, Some(aim)) => {
                let level = Quat::from_rotation_arc(upright * Vec3::Z, aim.normal) * upright;
                let rotation = if is_steep(aim.normal) {
                    Pose::looking(aim.point, -aim.normal).rotation
                } else {
                    level
                };
                (Pose::new(snap.point_in_plane(aim.point, aim.normal), rotation), None)
            }
            (_, Some(aim)) => {
                (Pose::new(snap.point_in_plane(aim.point, aim.normal), upright), None)
            }
            (_, None) => (Pose::new(snap.point(in_air(pointer)), upright), None),
        };
        let mut draft = Self {
            space_from_plane: pose.scaled(Vec3::ONE),
            within,
            points: Vec::new(),
            is_dragging: true,
        };
        draft.points.push(if within.is_some() { draft.under(pointer, bench)? } else { Vec2::ZERO });
        Some(draft)
    }

    fn under(&self, pointer: &Pointer, bench: &Bench) -> Option<Vec2> {
        let point = on_plane(
            pointer,
            self.in_space(Vec2::ZERO),
            self.space_from_plane.transform_vector3(Vec3::Z),
        )?;
        Some(
            bench
                .options
                .snap
                .point(self.space_from_plane.inverse().transform_point3(point))
                .truncate(),
        )
    }

    fn in_space(&self, point: Vec2) -> Vec3 {
        self.space_from_plane.transform_point3(point.extend(0.0))
    }

    fn show(&self, points: &[Vec2], guides: &mut Vec<Guide>) {
        guides.extend(
            points.windows(2).map(|two| {
                Guide::Line([self.in_space(two[0]), self.in_space(two[1])], Tone::Pointed)
            }),
        );
        guides.push(Guide::Dot(self.in_space(self.points[0]), Tone::Handle));
    }

    /// Whether a side from the last corner to `next` would meet one of the sides from `first` on.
    fn is_crossed(&self, next: Vec2, first: usize) -> bool {
        let flat = |ends: [Vec2; 2]| ends.map(|end| end.extend(0.0));
        let Some((last, earlier)) = self.points.split_last() else { return false };
        let mut sides = earlier.windows(2).skip(first);
        sides.any(|side| gap(flat([side[0], side[1]]), flat([*last, next])).0 < SIZES_M[0] / 2.0)
    }

    /// Gives whether the world will take it.
    fn finish(&self, ring: Vec<Vec2>, bench: &mut Bench, job: &mut Job<'_>) -> bool {
        let (number, id) = job.visit.fresh_id();
        let (_, rotation, at) = self.space_from_plane.to_scale_rotation_translation();
        let space = job.visit.space();
        let make = |ring: Vec<Vec2>, pose: Pose, depth: f32| {
            let outline = Property::Outline(Outline::new(&[ring])?.into());
            let properties = [
                outline,
                Property::Depth(depth),
                Property::At(pose.position),
                Property::Rotation(pose.rotation),
            ];
            Ok(Action::Make {
                number,
                space,
                kind: Kind::Sketch,
                properties: properties.into_iter().chain(bench.options.looks()).collect(),
            })
        };
        let host = self.within.and_then(|id| {
            Some((id, job.visit.object(id)?.traits().scale(), job.visit.pose_of(id)?))
        });
        let actions: Result<Vec<Action>, String> = match host {
            None => make(ring, Pose::new(at, rotation), FIRST_DEPTH_M).map(|action| vec![action]),
            Some((id, scale, pose)) => {
                let corners = ring
                    .iter()
                    .map(|at| Corner { id: corner_id(job.visit), at: *at / scale.truncate() });
                let cut = Ok(Action::Reshape { id, how: Reshaping::Cut(corners.collect()) });
                let piece = (bench.options.sheet == Sheet::Piece)
                    .then(|| make(shrunk(&ring), pose, scale.z));
                [cut].into_iter().chain(piece).collect()
            }
        };
        let is_made = actions
            .map_err(|why| job.visit.refuse(why))
            .is_ok_and(|actions| job.visit.build_once(actions));
        if is_made {
            bench.selection =
                vec![self.within.filter(|_| bench.options.sheet == Sheet::Hole).unwrap_or(id)];
        }
        is_made
    }
}

/// Each side moves in by the clearance.
fn shrunk(ring: &[Vec2]) -> Vec<Vec2> {
    let at = |index: usize| ring[index % ring.len()];
    let area: f32 = (0..ring.len()).map(|index| at(index).perp_dot(at(index + 1))).sum();
    let inward =
        |index: usize| (at(index + 1) - at(index)).perp().normalize_or_zero() * area.signum();
    let moved = (1..=ring.len()).map(|index| {
        let (before, after) = (inward(index - 1), inward(index));
        at(index) + (before + after) / (1.0 + before.dot(after)).max(0.2) * CLEARANCE_M
    });
    moved.collect()
}

impl Sketching {
    fn idle(&mut self, hand: Option<Use>, bench: &mut Bench, job: &mut Job<'_>) {
        let handle = Handle::show_all(hand.map(|hand| hand.pointer), bench, job);
        let Some(Use { pointer, began, .. }) = hand else { return };
        if let Some(handle) = handle {
            bench.point = Some(handle.at);
            return self.pull = began.then(|| Pull::begin(handle, &pointer, bench, job)).flatten();
        }
        let (aim, is_cutting) =
            (job.aim(&pointer), matches!(bench.options.sheet, Sheet::Hole | Sheet::Piece));
        let sketch = aim
            .and_then(|aim| aim.part)
            .filter(|id| job.visit.object(*id).is_some_and(|it| it.kind == Kind::Sketch));
        bench.point = aim.map(|aim| aim.point);
        if let Some(id) = sketch
            .map(|id| job.visit.root_of(id))
            .filter(|id| !is_cutting && bench.selection != [*id])
        {
            bench.guides.extend(bench.point.map(|at| Guide::Label("Press to edit".into(), at)));
            if began {
                (bench.selection, bench.corner) = (vec![id], None);
            }
        } else if let Some(draft) = Draft::at(&pointer, bench, job) {
            draft.show(&[], &mut bench.guides);
            bench.point = Some(draft.in_space(draft.points[0]));
            self.draft = began.then_some(draft);
        } else if began {
            job.visit.refuse("A hole is drawn on a sketch, so begin on one.".into());
        }
    }
}

impl Craft for Sketching {
    fn work(&mut self, hand: Option<Use>, bench: &mut Bench, job: &mut Job<'_>) {
        if let Some(pull) = &mut self.pull {
            if hand
                .filter(|it| it.pointer.pressed)
                .and_then(|hand| pull.go_on(&hand.pointer, bench, job))
                .is_none()
            {
                self.pull = None;
            }
            Handle::show_all(None, bench, job);
            return;
        }
        let Some(draft) = &mut self.draft else { return self.idle(hand, bench, job) };
        draft.show(&draft.points, &mut bench.guides);
        let was_dragging = draft.is_dragging;
        draft.is_dragging &= hand.is_some_and(|hand| hand.pointer.pressed);
        let Some((hand, next)) =
            hand.and_then(|hand| Some((hand, draft.under(&hand.pointer, bench)?)))
        else {
            return;
        };
        let (first, last, point) =
            (draft.points[0], draft.points[draft.points.len() - 1], draft.in_space(next));
        let near = point.distance(job.head.position) * CLOSES_RADIANS;
        bench.point = Some(point);
        let span = (next - first).abs();
        let is_closing = span.length() < near;
        let to = if is_closing { first } else { next };
        let is_over = if was_dragging {
            let ring = vec![first, first.with_x(next.x), next, next.with_x(first.x)];
            draft.show(&[&ring[..], &[first]].concat(), &mut bench.guides);
            bench
                .guides
                .push(Guide::Label(format!("{} × {}", length(span.x), length(span.y)), point));
            // A rectangle that is refused is given up, and a press that hardly moved is a first corner.
            let is_drawn = !draft.is_dragging && span.min_element() > near;
            is_drawn.then(|| draft.finish(ring, bench, job)).is_some()
        } else if next != last && draft.is_crossed(to, usize::from(is_closing)) {
            bench.guides.push(Guide::Line([last, to].map(|end| draft.in_space(end)), Tone::Wrong));
            if hand.began {
                job.visit.refuse(CROSSES.into());
            }
            false
        } else if is_closing {
            draft.show(&[last, first], &mut bench.guides);
            bench.guides.push(Guide::Label(
                if draft.points.len() < 3 { "Give up" } else { "Close" }.into(),
                point,
            ));
            let is_refused = hand.began
                && draft.points.len() >= 3
                && !draft.finish(draft.points.clone(), bench, job);
            // The last corner is the likeliest to be at fault.
            draft.points.truncate(draft.points.len() - usize::from(is_refused));
            hand.began && !is_refused
        } else {
            draft.show(&[last, next], &mut bench.guides);
            bench.guides.push(Guide::Label(length(last.distance(next)), point));
            draft.points.extend(
                (hand.began && next != last && draft.points.len() < MAX_CORNERS).then_some(next),
            );
            false
        };
        if is_over {
            self.draft = None;
        }
    }

    fn is_busy(&self) -> bool {
        self.pull.is_some() || self.draft.as_ref().is_some_and(|draft| draft.is_dragging)
    }

    fn has_begun(&self) -> bool {
        self.draft.is_some()
    }

    fn step_back(&mut self) {
        self.draft.iter_mut().for_each(|draft| _ = draft.points.pop());
        self.draft.take_if(|draft| draft.points.is_empty());
    }
}
