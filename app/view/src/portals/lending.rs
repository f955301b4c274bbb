//! Shows what is half through a portal on both of its sides.

use glam::Vec3;
use tulgey_scene::Pose;
use tulgey_world::{ObjectId, SpaceId};

use super::Doorway;
use crate::brief::Few;
use crate::thing::Shown;
use crate::visit::Visit;

/// From further off, a thing is seen to go through all at once.
const WITHIN_M: f32 = 6.0;
const MOST_DOORWAYS: usize = 2;

/// The things that are in an opening and on their way. `own` gives a point of their space from the
/// opening's middle, with +z toward their side of it.
fn astride<'a>(
    doorway: &'a Doorway,
    visit: &'a Visit,
    space: SpaceId,
    own: impl Fn(Vec3) -> Vec3 + Copy + 'a,
) -> impl Iterator<Item = (ObjectId, &'a Shown)> {
    let is_near = move |at, radius| own(at).length() < radius + doorway.size.length() / 2.0;
    visit.things.around(space, is_near).filter(move |(id, shown)| {
        let is_held = || visit.company.grips.contains_key(id);
        Some(*id) != doorway.root && (shown.thing.loose || is_held()) && {
            let own = own(shown.pose.position);
            own.z.abs() < shown.thing.radius && doorway.spans(own) && (own.z >= 0.0 || is_held())
        }
    })
}

/// `doorways` are those of the person's own place.
pub(crate) fn lend_across(doorways: &[Doorway], head: Vec3, visits: &mut [Visit]) {
    let here = visits[0].place();
    let near = doorways.iter().filter(|it| it.own(head).z > -0.1 && it.distance(head) < WITHIN_M);
    for (doorway, way) in near.filter_map(|it| Some((it, it.way()?))).take(MOST_DOORWAYS) {
        let Some(far) = visits.iter().position(|it| it.world() == way.to.world) else { continue };
        let near_from_far = way.far_from_near.inverse();
        let copy = |(id, shown): (ObjectId, &Shown), space, motion: Pose| {
            (id, Shown { space, pose: motion * shown.pose, ..shown.clone() })
        };
        let going = astride(doorway, &visits[0], here.space, |at| doorway.own(at));
        let going: Few<_> = going.map(|it| copy(it, way.to.space, way.far_from_near)).collect();
        let coming =
            astride(doorway, &visits[far], way.to.space, |at| -doorway.own(near_from_far * at));
        let coming: Few<_> = coming.map(|it| copy(it, here.space, near_from_far)).collect();
        going.into_iter().for_each(|(id, shown)| visits[far].lend(id, shown));
        coming.into_iter().for_each(|(id, shown)| visits[0].lend(id, shown));
    }
}
