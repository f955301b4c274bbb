//! Puts new shapes, notes and whiteboards where the pointer is, and paints what is there.

use glam::Vec3;
use tulgey_scene::Pose;
use tulgey_world::{Action, Kind, ObjectId, Property};

use super::snap::is_steep;
use super::{Bench, Craft, Job, Use, in_air, on_plane};
use crate::look::Guide;
use crate::measures::length;
use crate::menu::Deed;
use crate::pointer::Pointer;
use crate::thing::placement;
use crate::visit::{Aim, Gesture};

/// Further off than this, a new thing would be lost to sight.
const FARTHEST_M: f32 = 15.0;
/// A drag that is shorter than this share of its distance is only a press.
const SLACK: f32 = 0.03;
const SIDES_M: [f32; 2] = [0.02, 50.0];

pub(super) struct Making {
    kind: Kind,
    /// What has just been made, while a drag may give it another size.
    sizing: Option<(Gesture, ObjectId, Spot, bool)>,
}

/// Where a new thing goes: against a surface with this normal, or with a zero one in the air.
#[derive(Clone, Copy)]
struct Spot {
    pose: Pose,
    normal: Vec3,
    /// A note sticks to what it is put on.
    host: Option<ObjectId>,
}

impl Spot {
    fn of(kind: Kind, pointer: &Pointer, bench: &Bench, job: &Job<'_>) -> Self {
        let snap = bench.options.snap;
        let upright = snap.facing(job.head.forward());
        let suits = |aim: &Aim| snap.to_surfaces && aim.distance < FARTHEST_M;
        let free = |at| Self { pose: Pose::new(at, upright), normal: Vec3::ZERO, host: None };
        match job.aim(pointer).filter(suits) {
            Some(Aim { point, normal, part, .. }) if kind.is_window() && is_steep(normal) => {
                let can_carry = |id: &ObjectId| {
                    job.visit
                        .object(*id)
                        .is_some_and(|it| it.kind != Kind::Model && !it.traits().is_locked)
                };
                Self {
                    pose: Pose::looking(point, -normal),
                    normal,
                    host: part.filter(|id| kind == Kind::Note && can_carry(id)),
                }
            }
            // It stands over the spot, where it can be read.
            Some(aim) if kind.is_window() => {
                free(aim.point.with_y((job.head.position.y - 0.2).max(aim.point.y + 0.3)))
            }
            Some(Aim { point, normal, .. }) => Self {
                pose: Pose::new(snap.point_in_plane(point, normal), upright),
                normal,
                host: None,
            },
            None => free(snap.point(in_air(pointer) + pointer.aim.forward() * 0.4)),
        }
    }

    fn pose_at(&self, size: Vec3) -> Pose {
        let half = (self.pose.rotation.inverse() * self.normal).abs().dot(size) / 2.0;
        Pose { position: self.pose.position + self.normal * half, ..self.pose }
    }
}

impl Making {
    pub(super) fn new(kind: Kind) -> Self {
        Self { kind, sizing: None }
    }

    fn size(&self, width: Option<f32>) -> Vec3 {
        match self.kind {
            Kind::Note => Vec3::splat(width.unwrap_or(0.4)).with_z(0.02),
            Kind::Board => (Vec3::new(1.0, 2.0 / 3.0, 0.0) * width.unwrap_or(1.8)).with_z(0.02),
            Kind::Mirror => (Vec3::new(1.0, 1.8, 0.0) * width.unwrap_or(1.0)).with_z(0.06),
            _ => Vec3::splat(width.unwrap_or(0.4)),
        }
    }

    fn make(&mut self, spot: Spot, bench: &mut Bench, job: &mut Job<'_>) {
        let ((number, id), gesture, size) =
            (job.visit.fresh_id(), job.visit.fresh_gesture(), self.size(None));
        let pose = in_host(spot, size, job);
        let mut properties = vec![
            Property::Parent(spot.host),
            Property::At(pose.position),
            Property::Rotation(pose.rotation),
            Property::Size(size),
        ];
        properties.extend(bench.options.looks().filter(|_| !self.kind.is_window()));
        if job.visit.build(
            gesture,
            vec![Action::Make { number, space: job.visit.space(), kind: self.kind, properties }],
        ) {
            bench.selection = vec![job.visit.root_of(id)];
            self.sizing = Some((gesture, id, spot, false));
        }
    }
}

fn in_host(spot: Spot, size: Vec3, job: &Job<'_>) -> Pose {
    spot.host.and_then(|host| job.visit.pose_of(host)).unwrap_or_default().inverse()
        * spot.pose_at(size)
}

impl Craft for Making {
    fn work(&mut self, hand: Option<Use>, bench: &mut Bench, job: &mut Job<'_>) {
        let is_pressed = hand.is_some_and(|hand| hand.pointer.pressed);
        if let Some((_, id, ..)) = self.sizing.take_if(|_| !is_pressed)
            && self.kind == Kind::Note
        {
            job.deeds.push(Deed::Write(id));
        }
        let Some(Use { pointer, began, .. }) = hand else { return };
        let Some((gesture, id, spot, is_dragged)) = self.sizing else {
            let (spot, size) = (Spot::of(self.kind, &pointer, bench, job), self.size(None));
            bench.point = Some(spot.pose.position);
            bench.guides.push(Guide::Box(spot.pose_at(size), size));
            if began {
                self.make(spot, bench, job);
            }
            return;
        };
        let (centre, snap) = (spot.pose.position, bench.options.snap);
        // Its size follows how far the ray has gone from it, at its own distance.
        bench.point =
            on_plane(&pointer, centre, (centre - job.head.position).normalize_or(Vec3::Z));
        let reach = bench.point.map_or(0.0, |point| point.distance(centre));
        let is_on_it = spot.normal != Vec3::ZERO || !self.kind.is_window() || is_dragged;
        if is_dragged
            || (is_on_it && reach > SLACK * centre.distance(job.head.position) + snap.grid_m)
        {
            let size = self.size(Some(
                snap.length(2.0 * reach).clamp(SIDES_M[0].max(snap.grid_m), SIDES_M[1]),
            ));
            self.sizing = Some((gesture, id, spot, true));
            bench.guides.push(Guide::Label(length(size.x), centre + Vec3::Y * size.y));
            if job.visit.object(id).is_some_and(|it| it.size != size) {
                let placement = placement(in_host(spot, size, job));
                job.visit.build(gesture, vec![Action::Place { id, placement, size: Some(size) }]);
            }
        }
    }

    fn is_busy(&self) -> bool {
        self.sizing.is_some()
    }
}

pub(super) struct Painting;

impl Craft for Painting {
    fn work(&mut self, hand: Option<Use>, bench: &mut Bench, job: &mut Job<'_>) {
        let Some((hand, aim)) = hand.and_then(|hand| Some((hand, job.aim(&hand.pointer)?))) else {
            return;
        };
        bench.point = Some(aim.point);
        let Some((shown, part)) = aim.part.and_then(|id| job.visit.part(id)) else { return };
        bench.guides.push(Guide::Box(part.middle(shown.pose), part.object.size));
        if hand.began {
            job.visit.build_once(vec![Action::Set {
                id: part.id,
                properties: bench.options.looks().collect(),
            }]);
        }
    }
}
