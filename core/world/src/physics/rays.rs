//! Scripts' rays. What rapier has wrong until its next step is met where the tree has it.

use glam::Vec3;
use rapier3d::prelude::*;

use super::shapes;
use crate::space::Space;
use crate::tree::Tree;
use crate::{ObjectId, Setting};

pub(crate) struct Hit {
    /// Absent on scenery.
    pub(crate) part: Option<ObjectId>,
    pub(crate) distance: f32,
    pub(crate) normal: Vec3,
}

fn hit(collider: &Collider, met: RayIntersection) -> Hit {
    Hit { part: shapes::owner(collider), distance: met.time_of_impact, normal: met.normal }
}

impl Space {
    /// Passes through the root `ignored`. Also gives what it has cost, in scripts' operations.
    pub(crate) fn cast(
        &self,
        tree: &Tree,
        [from, toward]: [Vec3; 2],
        limit: f32,
        ignored: ObjectId,
    ) -> (Option<Hit>, usize) {
        let (physics, ray, mut effort) = (&self.physics, Ray::new(from, toward), 100);
        let is_current = |_, collider: &Collider| {
            shapes::owner(collider).is_none_or(|id| {
                let root = tree.root(id);
                tree.get(id).is_some() && root != ignored && !physics.stale.contains(&root)
            })
        };
        let filter = QueryFilter::default().predicate(&is_current);
        let known = physics.rapier.cast_ray_and_get_normal(&ray, limit, true, filter);
        let known =
            known.and_then(|(handle, met)| Some(hit(physics.rapier.colliders.get(handle)?, met)));
        // Rapier has a loose thing as one shape, and doesn't say which part was met.
        let whole = known
            .as_ref()
            .and_then(|it| it.part)
            .filter(|id| tree.get(*id).is_some_and(|it| it.physics));
        let mut colliders = Vec::new();
        if !physics.grounded {
            effort += if matches!(self.plan.setting, Setting::Island { .. }) { 50_000 } else { 0 };
            colliders = shapes::scenery(self.plan.setting);
        }
        for id in physics.stale.iter().copied().chain(whole).filter(|id| *id != ignored) {
            let Some(root) = tree.get(id).filter(|it| it.parent.is_none()) else { continue };
            for (id, part, inner) in tree.branch(id) {
                let placement = root.placement * inner;
                let aside = (placement.point(part.centre()) - from).reject_from_normalized(toward);
                effort += 3;
                if aside.length() <= part.size.length() / 2.0 {
                    effort += 30
                        + part.traits().outline.as_ref().map_or(0, |it| 100 * it.corners().count());
                    colliders.extend(shapes::fixed(root, (id, part), placement));
                }
            }
        }
        let direct = colliders.iter().filter_map(|it| {
            Some(hit(it, it.shape().cast_ray_and_get_normal(it.position(), &ray, limit, true)?))
        });
        // Of two that are as near, the part comes before its whole.
        let known =
            known.map(|it| Hit { distance: it.distance + f32::from(whole.is_some()) * 1e-3, ..it });
        (direct.chain(known).min_by(|a, b| a.distance.total_cmp(&b.distance)), effort)
    }
}
