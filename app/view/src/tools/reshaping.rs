//! The handles of the selected sketch: its corners, the middles of its sides, and its depth.

use glam::{Vec2, Vec3};
use tulgey_world::{Action, Corner, ObjectId, Property, Reshaping, SIZES_M};

use super::{Bench, Job, on_plane};
use crate::look::{Guide, Tone};
use crate::measures::length;
use crate::pick::gap;
use crate::pointer::Pointer;
use crate::visit::{Gesture, Visit};

/// A ray takes a handle that is within this angle.
const TAKES_RADIANS: f32 = 0.028;
const STALK_M: f32 = 0.25;

/// One that nobody else will choose.
pub(super) fn corner_id(visit: &mut Visit) -> u32 {
    visit.fresh_id().1.to_bits() as u32
}

#[derive(Clone, Copy)]
enum Grip {
    Corner(u32),
    /// The side after this corner.
    Side(u32),
    Depth,
}

#[derive(Clone, Copy)]
pub(super) struct Handle {
    sketch: ObjectId,
    grip: Grip,
    pub(super) at: Vec3,
}

impl Handle {
    /// Gives the one that is pointed at.
    pub(super) fn show_all(
        pointer: Option<Pointer>,
        bench: &mut Bench,
        job: &Job<'_>,
    ) -> Option<Self> {
        let [root] = bench.selection[..] else { return None };
        let (shown, mut handles) = (job.visit.things.get(&root)?, Vec::new());
        for part in shown.thing.parts.iter() {
            let Some(outline) = &part.object.traits().outline else { continue };
            let (pose, scale) = (shown.pose * part.thing_from_part, part.object.traits().scale());
            let is_before = (pose.inverse() * job.head.position).z > scale.z / 2.0;
            let on_face = |at: Vec2| pose * (at.extend(f32::from(is_before)) * scale);
            let mut add = |grip, at| handles.push(Self { sketch: part.id, grip, at });
            for [from, to] in outline.edges() {
                add(Grip::Corner(from.id), on_face(from.at));
                add(Grip::Side(from.id), on_face(from.at.midpoint(to.at)));
            }
            let stalk = [0.0, STALK_M].map(|out| pose * part.object.centre().with_z(scale.z + out));
            add(Grip::Depth, stalk[1]);
            bench
                .guides
                .extend([Guide::Line(stalk, Tone::Handle), Guide::Label("Pull".into(), stalk[1])]);
        }
        let off = |it: &Self| {
            pointer.map_or(f32::MAX, |pointer| {
                (it.at - pointer.along(-0.3)).angle_between(pointer.aim.forward())
            })
        };
        let pointed = handles
            .iter()
            .copied()
            .min_by(|a, b| off(a).total_cmp(&off(b)))
            .filter(|it| off(it) < TAKES_RADIANS);
        bench.guides.extend(handles.iter().map(|handle| {
            let tone = match handle.grip {
                _ if pointed.is_some_and(|it| it.at == handle.at) => Tone::Pointed,
                Grip::Corner(id) if bench.corner == Some(id) => Tone::Pointed,
                Grip::Side(_) => Tone::Plain,
                _ => Tone::Handle,
            };
            Guide::Dot(handle.at, tone)
        }));
        pointed
    }
}

/// A handle that is being dragged.
pub(super) struct Pull {
    gesture: Gesture,
    handle: Handle,
    /// Where the pointer began, its distance from the handle, and how deep the sketch was.
    from: (Pointer, f32, f32),
    /// A press that stays on a corner only chooses it.
    is_meant: bool,
}

impl Pull {
    pub(super) fn begin(
        handle: Handle,
        pointer: &Pointer,
        bench: &mut Bench,
        job: &mut Job<'_>,
    ) -> Option<Self> {
        let depth = job.visit.object(handle.sketch)?.traits().scale().z;
        bench.corner = if let Grip::Corner(id) = handle.grip { Some(id) } else { None };
        Some(Self {
            gesture: job.visit.fresh_gesture(),
            handle,
            is_meant: false,
            from: (*pointer, pointer.aim.position.distance(handle.at), depth),
        })
    }

    /// How far the pointer has pulled along an axis through the handle.
    fn pulled(&self, pointer: &Pointer, axis: Vec3) -> f32 {
        const RANGE_M: f32 = 50.0;
        let (first, distance, _) = self.from;
        let moved = pointer.along(distance) - first.along(distance);
        // Seen end on, down is toward the person.
        if first.aim.forward().dot(axis).abs() > 0.85 {
            return moved.dot(axis)
                + moved.dot(first.aim.rotation * Vec3::Y) * if axis.y > 0.7 { 1.0 } else { -1.0 };
        }
        let along = |it: &Pointer| {
            gap(
                [-RANGE_M, RANGE_M].map(|end| self.handle.at + axis * end),
                [it.aim.position, it.along(2.0 * RANGE_M)],
            )
            .1
        };
        (along(pointer) - along(&first)) * 2.0 * RANGE_M
    }

    /// Nothing if it can't go on.
    pub(super) fn go_on(
        &mut self,
        pointer: &Pointer,
        bench: &mut Bench,
        job: &mut Job<'_>,
    ) -> Option<()> {
        let (id, snap) = (self.handle.sketch, bench.options.snap);
        let (traits, pose) = (job.visit.object(id)?.traits().clone(), job.visit.pose_of(id)?);
        let (outline, scale, axis) =
            (traits.outline.as_ref()?, traits.scale(), pose.rotation * Vec3::Z);
        let (Grip::Corner(held) | Grip::Side(held)) = self.handle.grip else {
            let depth = snap
                .length(self.from.2 + self.pulled(pointer, axis))
                .clamp(snap.grid_m.clamp(0.005, self.from.2.max(0.005)), SIZES_M[1]);
            bench.point = Some(self.handle.at + axis * (depth - self.from.2));
            bench.guides.push(Guide::Label(length(depth), self.handle.at - axis * self.from.2));
            return (depth == scale.z
                || job.visit.build(
                    self.gesture,
                    vec![Action::Set { id, properties: vec![Property::Depth(depth)] }],
                ))
            .then_some(());
        };
        bench.point = on_plane(pointer, self.handle.at, axis);
        self.is_meant |=
            bench.point.is_some_and(|it| it.distance(self.handle.at) > self.from.1 * TAKES_RADIANS);
        let Some(point) = bench.point.filter(|_| self.is_meant) else { return Some(()) };
        let at = (snap.point(pose.inverse() * point) / scale).truncate();
        let how = match self.handle.grip {
            Grip::Side(after) => {
                Reshaping::Add { after, corner: Corner { id: corner_id(job.visit), at } }
            }
            _ if outline.corners().any(|it| it == Corner { id: held, at }) => return Some(()),
            _ => Reshaping::Move(Corner { id: held, at }),
        };
        // It waits at the last place where the outline was sound.
        if let Err(why) = outline.reshaped(how.clone()) {
            bench.guides.push(Guide::Dot(point, Tone::Wrong));
            job.visit.refuse(why);
            return Some(());
        }
        if let Reshaping::Add { corner, .. } = how {
            (self.handle.grip, bench.corner) = (Grip::Corner(corner.id), Some(corner.id));
        }
        job.visit.build(self.gesture, vec![Action::Reshape { id, how }]).then_some(())
    }
}
