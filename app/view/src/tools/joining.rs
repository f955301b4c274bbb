//! Fits a hinge, a spring or a motor: one press on what is to move, and one on what holds it.

use glam::Vec3;
use tulgey_world::{Action, Joining, Kind, Object};

use super::{Bench, Craft, Job, Use, in_air};
use crate::look::{Guide, Tone};
use crate::pick::gap;
use crate::visit::Aim;

const AXLE_M: f32 = 0.25;

pub(super) struct Joiner {
    kind: Kind,
    /// After the first press, with the ends of what shows it, in its host's own frame.
    begun: Option<(Joining, [Vec3; 2])>,
}

/// The edge of an object's box that is nearest to a point of its own.
fn nearest_edge(object: &Object, point: Vec3) -> [Vec3; 2] {
    let corners = object.corners();
    let edges =
        (0..8).flat_map(|from| [1, 2, 4].map(|bit| [corners[from & !bit], corners[from | bit]]));
    // The short edges of a slab are seldom what is meant.
    let far = |edge: &[Vec3; 2]| gap([point; 2], *edge).0 / edge[0].distance(edge[1]).sqrt();
    edges.min_by(|a, b| far(a).total_cmp(&far(b))).unwrap_or_default()
}

impl Joiner {
    pub(super) fn new(kind: Kind) -> Self {
        Self { kind, begun: None }
    }

    fn fit(&self, aim: Aim, job: &Job<'_>) -> Option<(Joining, [Vec3; 2])> {
        let host = aim.part?;
        let (object, own_from_space) =
            (job.visit.object(host)?, job.visit.pose_of(host)?.inverse());
        let (point, normal) = (own_from_space * aim.point, own_from_space.rotation * aim.normal);
        let ends = match self.kind {
            Kind::Hinge => nearest_edge(object, point),
            Kind::Motor => {
                let axis = Vec3::AXES[normal.abs().max_position()];
                let hub = object.centre() + (point - object.centre()) * axis;
                [hub - axis * AXLE_M, hub + axis * AXLE_M]
            }
            _ => [point; 2],
        };
        let at = object.own_from_pinned().inverse().transform_point3(ends[0].midpoint(ends[1]));
        let axis = (ends[1] - ends[0]).normalize_or(Vec3::X);
        Some((Joining { kind: self.kind, host, at, axis, other: None, other_at: None }, ends))
    }
}

impl Craft for Joiner {
    fn work(&mut self, hand: Option<Use>, bench: &mut Bench, job: &mut Job<'_>) {
        let aim = hand.and_then(|hand| job.aim(&hand.pointer));
        bench.point = aim.map(|aim| aim.point).or(hand.map(|hand| in_air(&hand.pointer)));
        let fitted = self.begun.or_else(|| self.fit(aim?, job));
        let Some((joining, ends)) = fitted.and_then(|(it, ends)| {
            Some((it, job.visit.pose_of(it.host).map(|pose| ends.map(|end| pose * end))?))
        }) else {
            return self.begun = None;
        };
        let (middle, tone) = (
            ends[0].midpoint(ends[1]),
            if self.begun.is_some() { Tone::Pointed } else { Tone::Handle },
        );
        bench.guides.extend([Guide::Line(ends, tone), Guide::Dot(middle, tone)]);
        let Some((hand, point)) = hand.zip(bench.point) else { return };
        if self.begun.is_none() {
            return self.begun = fitted.filter(|_| hand.began);
        }
        let root = job.visit.root_of(joining.host);
        let other = aim.and_then(|aim| aim.part).filter(|id| job.visit.root_of(*id) != root);
        let holder =
            other.and_then(|id| job.visit.object(id)).map_or("the world".into(), |it| it.title());
        bench.guides.extend([
            Guide::Line([middle, point], Tone::Plain),
            Guide::Label(format!("Held by {holder}"), point),
        ]);
        if hand.began {
            let other_at =
                job.visit.space_from_pinned(other).map(|it| it.inverse().transform_point3(point));
            let (number, _) = job.visit.fresh_id();
            job.visit.build_once(vec![Action::Join {
                number,
                joining: Joining { other, other_at, ..joining },
            }]);
            (self.begun, bench.selection) = (None, vec![root]);
        }
    }

    fn has_begun(&self) -> bool {
        self.begun.is_some()
    }

    fn step_back(&mut self) {
        self.begun = None;
    }
}
