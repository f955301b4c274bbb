//! Finds objects by id, by ray and by touch, and says where they are shown.

use glam::{Affine3A, Vec3};
use tulgey_scene::Pose;
use tulgey_world::{Kind, Object, ObjectId, Sense, Setting};

use super::Visit;
use crate::gallery::Gallery;
use crate::pick::Solid;
use crate::thing::{Part, Shown, is_near_ray};

/// A person walks among the fixed solids within this distance, up to so many of them.
const UNDERFOOT: (f32, usize) = (12.0, 256);
/// Those that have settled are found again after a step of this.
const FOUND_AGAIN_M: f32 = 0.5;

/// Where a ray meets a surface.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Aim {
    pub(crate) point: Vec3,
    pub(crate) normal: Vec3,
    pub(crate) distance: f32,
    /// Absent on scenery.
    pub(crate) part: Option<ObjectId>,
}

impl Visit {
    pub(crate) fn root_of(&self, id: ObjectId) -> ObjectId {
        self.homes.get(&id).map_or(id, |(root, _)| *root)
    }

    pub(crate) fn part(&self, id: ObjectId) -> Option<(&Shown, &Part)> {
        let (root, index) = self.homes.get(&id).copied().unwrap_or((id, 0));
        let shown = self.things.get(&root)?;
        Some((shown, shown.thing.parts.get(index)?))
    }

    pub(crate) fn object(&self, id: ObjectId) -> Option<&Object> {
        self.part(id).map(|(_, part)| &part.object).or_else(|| self.marks.get(&id))
    }

    /// The part, or the nearest object above it, whose script feels this.
    pub(crate) fn listener(&self, part: ObjectId, sense: &Sense) -> Option<ObjectId> {
        let mut upward = std::iter::successors(Some(part), |id| self.object(*id)?.parent);
        upward.find(|id| self.object(*id).is_some_and(|it| it.feels(sense)))
    }

    pub(crate) fn pose_of(&self, id: ObjectId) -> Option<Pose> {
        self.part(id).map(|(shown, part)| shown.pose * part.thing_from_part)
    }

    /// What is in the person's space.
    pub(crate) fn here(&self) -> impl Iterator<Item = (ObjectId, &Shown)> {
        let space = self.space();
        self.things.all().filter(move |(_, it)| it.space == space)
    }

    /// The same, without the plain shapes that have settled.
    pub(crate) fn lively(&self) -> impl Iterator<Item = (ObjectId, &Shown)> {
        self.things.lively(self.space())
    }

    /// Those there that a ray comes near enough to for it to be worth casting at their parts.
    pub(crate) fn near_ray(
        &self,
        origin: Vec3,
        direction: Vec3,
    ) -> impl Iterator<Item = (ObjectId, &Shown)> {
        self.things
            .around(self.space(), move |at, radius| is_near_ray((at, radius), origin, direction))
    }

    /// The lively ones, with what has been lent there.
    pub(crate) fn seen(&self) -> impl Iterator<Item = (ObjectId, &Shown)> {
        let space = self.space();
        self.lively().chain(
            self.lent.iter().filter(move |(_, it)| it.space == space).map(|(id, it)| (*id, it)),
        )
    }

    /// Carries points that are pinned to a host, or to none, into the person's space. Nothing if
    /// the host isn't seen there.
    pub(crate) fn space_from_pinned(&self, host: Option<ObjectId>) -> Option<Affine3A> {
        let Some(host) = host else { return Some(Affine3A::IDENTITY) };
        let (shown, part) = self.part(host)?;
        if shown.space == self.space() {
            return Some(
                (shown.pose * part.thing_from_part).scaled(Vec3::ONE)
                    * part.object.own_from_pinned(),
            );
        }
        match self.ground()?.setting {
            Setting::Inside { model, origin } if model == host => {
                Some(part.object.content().upright()?.inside_from_file(origin))
            }
            _ => None,
        }
    }

    /// The same for a mark, which isn't seen while its host is at another page.
    pub(crate) fn space_from_mark(&self, mark: &Object) -> Option<Affine3A> {
        let is_seen = match mark.parent {
            None => mark.space == self.space(),
            Some(host) => {
                let page = self.part(host)?.1.exhibit.as_ref().map(|exhibit| exhibit.page());
                !matches!(mark.kind, Kind::Ink | Kind::Comment)
                    || page.is_none_or(|it| it == mark.content().page)
            }
        };
        self.space_from_pinned(mark.parent).filter(|_| is_seen)
    }

    /// The hinges, springs and motors that have an end on a thing.
    pub(crate) fn joints_of(&self, root: ObjectId) -> impl Iterator<Item = (ObjectId, &Object)> {
        let joints = self.marks.iter().filter(move |(_, mark)| {
            let ends = mark.traits().joint.map(|joint| [mark.parent, joint.other]);
            ends.into_iter().flatten().flatten().any(|end| self.root_of(end) == root)
        });
        joints.map(|(id, mark)| (*id, mark))
    }

    /// Where a joint's end on its host is, and its other end. Each has a hinge's axis as its x.
    pub(crate) fn ends_of(&self, mark: &Object) -> Option<[Pose; 2]> {
        let joint = mark.traits().joint?;
        let end = |on: Option<ObjectId>, index: usize| {
            let turn = on.and_then(|on| self.pose_of(on)).unwrap_or_default().rotation;
            let at = self.space_from_pinned(on)?.transform_point3(joint.ends[index].at);
            Some(Pose::new(at, turn * joint.ends[index].frame))
        };
        Some([end(mark.parent, 0)?, end(joint.other, 1)?])
    }

    /// The first thing on a ray, and how far along it is.
    pub(crate) fn cast(
        &self,
        origin: Vec3,
        direction: Vec3,
        limit: f32,
    ) -> Option<(ObjectId, f32)> {
        let is_near = |at, radius| is_near_ray((at, radius), origin, direction);
        self.nearest(is_near, limit, |solid| solid.cast(origin, direction))
    }

    /// The thing nearest to a point, within `limit`.
    pub(crate) fn touch(&self, point: Vec3, limit: f32) -> Option<ObjectId> {
        let is_near = |at: Vec3, radius| at.distance(point) <= radius + limit;
        self.nearest(is_near, limit, |solid| Some(solid.distance(point))).map(|(id, _)| id)
    }

    /// `is_near` says whether what is inside a sphere is worth measuring.
    fn nearest(
        &self,
        is_near: impl Fn(Vec3, f32) -> bool + Copy,
        limit: f32,
        measure: impl Fn(Solid) -> Option<f32>,
    ) -> Option<(ObjectId, f32)> {
        let found = self.things.around(self.space(), is_near).filter_map(|(id, it)| {
            // A stroke is slow to measure, and may lie far from its origin.
            let parts = it.thing.parts.iter().filter(|part| {
                part.object.traits().line.as_ref().is_none_or(|line| {
                    is_near(
                        part.middle(it.pose).position,
                        (part.object.size.length() + line.width) / 2.0,
                    )
                })
            });
            Some((id, parts.filter_map(|part| measure(part.solid(it.pose)?)).reduce(f32::min)?))
        });
        found.filter(|(_, distance)| *distance <= limit).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The first surface on a ray, with models as their own triangles. It passes through strokes,
    /// and through the roots that are `ignored`.
    pub(crate) fn aim(
        &self,
        gallery: &Gallery,
        ray: Pose,
        limit: f32,
        ignored: &[ObjectId],
    ) -> Option<Aim> {
        let (origin, direction) = (ray.position, ray.forward());
        let hit = |distance: f32, normal, part| Aim {
            point: origin + direction * distance,
            normal,
            distance,
            part,
        };
        let near = self.near_ray(origin, direction).filter(|(id, _)| !ignored.contains(id));
        let parts =
            near.flat_map(|(_, shown)| shown.thing.parts.iter().map(|part| (part, shown.pose)));
        let solids =
            parts.filter(|(part, _)| !matches!(part.object.kind, Kind::Model | Kind::Stroke));
        let solids = solids.filter_map(|(part, pose)| {
            let solid = part.solid(pose)?;
            let distance = solid.cast(origin, direction)?;
            Some(hit(
                distance,
                solid.normal(origin + direction * distance, direction),
                Some(part.id),
            ))
        });
        let models =
            gallery.placed.iter().filter(|it| !ignored.contains(&it.root)).filter_map(|placed| {
                let (distance, normal) = placed.relief()?.cast(origin, direction, limit)?;
                Some(hit(distance, normal, Some(placed.exhibit.id)))
            });
        let thing = solids
            .chain(models)
            .filter(|it| it.distance <= limit)
            .min_by(|a, b| a.distance.total_cmp(&b.distance));
        // A model that is a place is scenery too, and a floor that lies on the ground comes first.
        let scenery = self.ground().and_then(|ground| {
            let distance =
                ground.cast(origin, direction, thing.map_or(limit, |it| it.distance - 0.002))?;
            Some(hit(distance, ground.normal(origin + direction * distance, direction), None))
        });
        scenery.or(thing)
    }

    /// Finds what has been built near a point, and is neither in anyone's hand nor loose, unless it carries.
    pub(crate) fn find_built(&mut self, point: Vec3) {
        let (space, near) = (self.space(), &mut self.near);
        let Some(ground) = self.grounds.get_mut(&space) else { return };
        let is_near = |at: Vec3, radius| at.distance(point) - radius < UNDERFOOT.0;
        let lively = self.things.lively(space).filter(|(id, it)| {
            is_near(it.pose.position, it.thing.radius) && !self.company.grips.contains_key(id)
        });
        nearest_solids(lively, point, near, &mut ground.built);
        if let Some((from, solids)) = self.things.field(space).map(|it| &it.underfoot) {
            if from.get().is_none_or(|from| from.distance(point) > FOUND_AGAIN_M) {
                from.set(Some(point));
                nearest_solids(
                    self.things.settled_around(space, is_near),
                    point,
                    near,
                    &mut solids.borrow_mut(),
                );
            }
            ground.built.extend_from_slice(&solids.borrow());
        }
    }
}

/// `near` is only memory to work in.
fn nearest_solids<'a>(
    things: impl Iterator<Item = (ObjectId, &'a Shown)>,
    point: Vec3,
    near: &mut Vec<(f32, Solid)>,
    found: &mut Vec<Solid>,
) {
    for (_, shown) in things.filter(|(_, it)| !it.thing.loose || it.thing.root().traits().carries) {
        let parts =
            shown.thing.parts.iter().filter(|it| it.exhibit.is_none() && it.object.is_solid());
        let far = |part: &Part| {
            part.middle(shown.pose).position.distance(point) - part.object.size.length() / 2.0
        };
        near.extend(parts.filter_map(|part| Some((far(part), part.solid(shown.pose)?))));
    }
    if near.len() > UNDERFOOT.1 {
        near.select_nth_unstable_by(UNDERFOOT.1, |a, b| a.0.total_cmp(&b.0));
    }
    found.clear();
    found.extend(near.drain(..).take(UNDERFOOT.1).map(|(_, solid)| solid));
}
