//! The opening of a portal or a mirror in one frame, and what lies beyond it.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use tulgey_scene::Pose;
use tulgey_teatime::{Invite, IslandId};
use tulgey_world::{Goal, Kind, ObjectId, Setting, SpaceId, exit, sill};

use crate::brief::Few;
use crate::thing::{Part, placement, pose};
use crate::visit::Visit;

/// A point has gone through when it is this far behind. So it comes out as far in front of the
/// other side, and no rounding takes it straight back.
pub(super) const THRESHOLD_M: f32 = 0.002;

/// A space of a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) world: IslandId,
    pub(crate) space: SpaceId,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Way {
    pub(crate) to: Place,
    pub(crate) far_from_near: Pose,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Leads {
    /// As a mirror does.
    Back,
    On(Way),
    Nowhere(Hindrance),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Hindrance {
    Closed,
    Unlinked,
    Deleted,
    /// Its scenery has yet to be made.
    Unready(Place),
    /// This device has no replica of its world.
    Absent,
    /// It has one, whose link is down.
    CutOff,
}

#[derive(Clone, Debug)]
pub(crate) struct Doorway {
    /// Its object, and that one's root. A person's own way back has neither.
    pub(crate) id: Option<ObjectId>,
    pub(crate) root: Option<ObjectId>,
    /// Its front is toward +z.
    pub(crate) middle: Pose,
    pub(crate) size: Vec2,
    /// That of the world which it names.
    pub(crate) invite: Option<Arc<Invite>>,
    pub(crate) leads: Leads,
}

impl Leads {
    /// To a place, if that can be shown. `far_from_near` may depend on its setting.
    pub(super) fn to(
        to: Place,
        from: IslandId,
        visits: &[Visit],
        far_from_near: impl FnOnce(Setting) -> Pose,
    ) -> Self {
        let Some(visit) = visits.iter().find(|it| it.world() == to.world) else {
            return Self::Nowhere(Hindrance::Absent);
        };
        match visit.company.plans.get(&to.space).map(|plan| plan.setting) {
            _ if to.world != from && !visit.standing.connected => Self::Nowhere(Hindrance::CutOff),
            None | Some(Setting::Inside { .. }) => Self::Nowhere(Hindrance::Deleted),
            Some(_) if !visit.grounds.contains_key(&to.space) => {
                Self::Nowhere(Hindrance::Unready(to))
            }
            Some(setting) => Self::On(Way { to, far_from_near: far_from_near(setting) }),
        }
    }

    fn of(part: &Part, middle: Pose, visit: &Visit, visits: &[Visit]) -> Self {
        let (object, world) = (&part.object, visit.world());
        let sill_from_near = pose(sill(placement(middle), object.size.y)).inverse();
        let by_gate = |world, space| {
            Self::to(Place { world, space }, visit.world(), visits, |it| {
                pose(it.gate()) * sill_from_near
            })
        };
        match (object.goal(), part.invite()) {
            _ if object.kind == Kind::Mirror => Self::Back,
            _ if object.traits().is_closed => Self::Nowhere(Hindrance::Closed),
            (_, Some(invite)) => by_gate(invite.island, SpaceId::HOME),
            (Some(Goal::Space(space)), _) => by_gate(world, *space),
            (Some(Goal::Portal(id)), _) => {
                match visit.part(*id).filter(|(_, it)| it.object.kind == Kind::Portal) {
                    Some((shown, twin)) => {
                        let out = pose(exit(
                            placement(shown.pose * twin.thing_from_part),
                            twin.object.size.y,
                        ));
                        Self::to(Place { world, space: shown.space }, world, visits, |_| {
                            out * sill_from_near
                        })
                    }
                    None => Self::Nowhere(Hindrance::Deleted),
                }
            }
            _ => Self::Nowhere(Hindrance::Unlinked),
        }
    }
}

impl Doorway {
    /// Those of a place's portals and mirrors.
    pub(super) fn all(place: Place, visits: &[Visit]) -> Few<Self> {
        let Some(visit) = visits.iter().find(|it| it.world() == place.world) else {
            return Few::new();
        };
        let parts = visit.openings.iter().filter_map(|id| visit.part(*id));
        let doorways =
            parts.filter(|(shown, _)| shown.space == place.space).map(|(shown, part)| {
                let middle = shown.pose * part.thing_from_part;
                Self {
                    id: Some(part.id),
                    root: Some(shown.thing.parts[0].id),
                    middle,
                    size: part.object.size.truncate(),
                    invite: part.invite().filter(|_| !part.object.traits().is_closed).cloned(),
                    leads: Leads::of(part, middle, visit, visits),
                }
            });
        doorways.collect()
    }

    pub(crate) fn way(&self) -> Option<Way> {
        if let Leads::On(way) = self.leads { Some(way) } else { None }
    }

    /// A point of its space, from its middle and along its own axes.
    pub(crate) fn own(&self, point: Vec3) -> Vec3 {
        self.middle.inverse() * point
    }

    /// Whether a point of its own is straight before or behind it, or within `margin` of that.
    pub(crate) fn spans(&self, own: Vec3) -> bool {
        own.truncate().abs().cmple(self.size / 2.0).all()
    }

    /// The point of the opening that is nearest to one of its space.
    pub(crate) fn nearest(&self, point: Vec3) -> Vec3 {
        self.middle
            * self.own(point).truncate().clamp(-self.size / 2.0, self.size / 2.0).extend(0.0)
    }

    pub(crate) fn distance(&self, point: Vec3) -> f32 {
        self.nearest(point).distance(point)
    }

    /// It is positive in front.
    pub(crate) fn plane(&self) -> Vec4 {
        let normal = self.middle.rotation * Vec3::Z;
        normal.extend(-normal.dot(self.middle.position))
    }

    /// How far along a straight path, from 0 to 1, that goes in at its front.
    pub(crate) fn entered(&self, path: [Vec3; 2]) -> Option<f32> {
        let [from, to] = path.map(|end| self.own(end) + Vec3::Z * THRESHOLD_M);
        let share = from.z / (from.z - to.z);
        (from.z >= 0.0 && to.z < 0.0 && self.spans(from.lerp(to, share))).then_some(share)
    }
}

/// The first doorway that a straight path goes through, and how far along the path that is.
pub(crate) fn first_entered<'a>(
    doorways: impl IntoIterator<Item = &'a Doorway>,
    path: [Vec3; 2],
) -> Option<(&'a Doorway, Way, f32)> {
    let entered = doorways.into_iter().filter_map(|it| Some((it, it.way()?, it.entered(path)?)));
    entered.min_by(|a, b| a.2.total_cmp(&b.2))
}
