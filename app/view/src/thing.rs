//! A root object with its parts, as the frame thread knows it.

use std::sync::Arc;

use glam::Vec3;
use tulgey_scene::Pose;
use tulgey_teatime::{Invite, Time};
use tulgey_world::{Kind, Object, ObjectId, Placement, SpaceId, World};

use crate::gallery::Exhibit;
use crate::look::Shape;
use crate::motion::{Blend, Track};
use crate::pick::{Form, Solid};
use crate::window::Window;

pub(crate) fn pose(placement: Placement) -> Pose {
    Pose::new(placement.at, placement.rotation)
}

pub(crate) fn placement(pose: Pose) -> Placement {
    Placement { at: pose.position, rotation: pose.rotation }
}

pub(crate) fn is_near_ray((centre, radius): (Vec3, f32), origin: Vec3, direction: Vec3) -> bool {
    (centre - origin).reject_from_normalized(direction).length() <= radius + 0.05
}

/// The shape that stands for an object, unless it is drawn or has none.
pub(crate) fn shape_of(kind: Kind) -> Option<Shape> {
    match kind {
        Kind::Sphere | Kind::Light => Some(Shape::Sphere),
        Kind::Cylinder => Some(Shape::Cylinder),
        Kind::Cone => Some(Shape::Cone),
        Kind::Script | Kind::Portal => Some(Shape::Box),
        _ => (kind.is_solid() && !kind.is_drawn()).then_some(Shape::Box),
    }
}

#[derive(Clone)]
pub(crate) struct Part {
    pub(crate) id: ObjectId,
    pub(crate) object: Object,
    pub(crate) thing_from_part: Pose,
    /// What it shows in place of its box.
    pub(crate) exhibit: Option<Arc<Exhibit>>,
}

impl Part {
    /// A window's includes its frame. A group has none, and nor has a model that is a place.
    pub(crate) fn solid(&self, space_from_thing: Pose) -> Option<Solid> {
        let (pose, size) = (space_from_thing * self.thing_from_part, self.object.size);
        if matches!(self.object.kind, Kind::Mesh | Kind::Label) {
            let is_seen = self.object.kind == Kind::Mesh || !self.object.content().text.is_empty();
            return is_seen.then(|| Solid {
                form: Form::Shape(Shape::Box),
                pose: self.middle(space_from_thing),
                size,
            });
        }
        let Some(shape) = shape_of(self.object.kind) else {
            let traits = self.object.traits();
            let form =
                traits.outline.clone().map(Form::Prism).or(traits.line.clone().map(Form::Wire));
            return Some(Solid { form: form?, pose, size: traits.scale() });
        };
        if self.exhibit.as_ref().is_some_and(|it| it.is_place(size)) {
            return None;
        }
        let (pose, size) =
            self.window(space_from_thing).map(|it| it.whole()).map_or((pose, size), |whole| {
                (pose * Pose::at(whole.centre.extend(0.0)), whole.size.extend(size.z))
            });
        Some(Solid { form: Form::Shape(shape), pose, size })
    }

    pub(crate) fn window(&self, space_from_thing: Pose) -> Option<Window> {
        self.exhibit.as_ref()?.window(space_from_thing * self.thing_from_part, self.object.size)
    }

    /// That of the world which its portal leads to.
    pub(crate) fn invite(&self) -> Option<&Arc<Invite>> {
        self.exhibit.as_ref()?.invite.as_ref()
    }

    /// The middle of its box.
    pub(crate) fn middle(&self, space_from_thing: Pose) -> Pose {
        space_from_thing * self.thing_from_part * Pose::at(self.object.centre())
    }
}

#[derive(Clone)]
pub(crate) struct Thing {
    pub(crate) space: SpaceId,
    pub(crate) loose: bool,
    /// Whether any part has a script.
    pub(crate) is_scripted: bool,
    /// The root is first, and each comes after its parent. Marks are not among them.
    pub(crate) parts: Arc<[Part]>,
    /// Of a sphere round its origin that holds all of it.
    pub(crate) radius: f32,
    pub(crate) track: Track,
}

impl Thing {
    pub(crate) fn of(world: &World, id: ObjectId, now: Time) -> Option<Self> {
        let root = world.object(id).filter(|it| it.parent.is_none() && !it.kind.is_mark())?;
        let parts = world.branch(id).into_iter().filter(|(_, it, _)| !it.kind.is_mark());
        let parts = parts.map(|(id, object, placement)| Part {
            id,
            object: object.clone(),
            thing_from_part: pose(placement),
            exhibit: Exhibit::of(id, object),
        });
        let parts: Arc<[_]> = parts.collect();
        let reach = |part: &Part| {
            let frame = part.window(Pose::IDENTITY).map_or(0.0, |it| it.border() * 3.0);
            part.middle(Pose::IDENTITY).position.length() + part.object.size.length() / 2.0 + frame
        };
        let radius = parts.iter().map(reach).fold(0.0, f32::max);
        let track = Track::new(now, pose(root.placement));
        let is_scripted = parts.iter().any(|part| part.object.source().is_some());
        Some(Self { space: root.space, loose: root.physics, is_scripted, parts, radius, track })
    }

    pub(crate) fn follow(&mut self, later: &Track, rates: [Vec3; 2]) {
        self.track.extend(later);
        let root = &mut Arc::make_mut(&mut self.parts)[0].object;
        [root.velocity, root.spin] = rates;
    }

    /// Its placement is as it was at the last edit. The track has where it is now.
    pub(crate) fn root(&self) -> &Object {
        &self.parts[0].object
    }
}

/// A thing as it is shown.
#[derive(Clone)]
pub(crate) struct Shown {
    pub(crate) thing: Thing,
    /// A hand may have it in another than the world has.
    pub(crate) space: SpaceId,
    pub(crate) pose: Pose,
    /// How far from the world's pose a hand has it, or had it a moment ago.
    pub(crate) blend: Option<Blend>,
}

impl Shown {
    pub(crate) fn solids(&self, pose: Pose) -> impl Iterator<Item = Solid> {
        self.thing.parts.iter().filter_map(move |part| part.solid(pose))
    }

    /// How far along a unit vector its furthest point would be, at this pose.
    pub(crate) fn reach(&self, pose: Pose, way: Vec3) -> f32 {
        let reaches = self.solids(pose).map(|solid| solid.reach(way));
        reaches.reduce(f32::max).unwrap_or(pose.position.dot(way))
    }

    /// Whether a ray comes near enough for it to be worth casting at its parts.
    pub(crate) fn is_near_ray(&self, origin: Vec3, direction: Vec3) -> bool {
        is_near_ray((self.pose.position, self.thing.radius), origin, direction)
    }

    pub(crate) fn part_at(&self, point: Vec3) -> Option<&Part> {
        let parts = self.thing.parts.iter();
        let parts = parts.filter_map(|part| Some((part, part.solid(self.pose)?.distance(point))));
        parts.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(part, _)| part)
    }

    /// The model or window of it that a point is at, and the window's frame.
    pub(crate) fn exhibit_at(&self, point: Vec3) -> Option<(&Exhibit, Option<Window>)> {
        self.thing.parts.iter().find(|part| part.exhibit.is_some())?;
        let part = self.part_at(point)?;
        Some((part.exhibit.as_deref()?, part.window(self.pose)))
    }

    /// Shows a window at the size that a hand has given it, ahead of the world.
    pub(crate) fn stretch(&mut self, size: Vec3) {
        Arc::make_mut(&mut self.thing.parts)[0].object.size = size;
    }
}
