//! Takes what the Move tool drags through a portal.
//!
//! It is dragged about behind the portal, and shown on the far side. It goes there when the drag ends.

use glam::Vec3;
use tulgey_scene::Pose;
use tulgey_world::{Action, ObjectId, Property};

use super::Bench;
use crate::grab::Outbound;
use crate::portals::Doorway;
use crate::thing::{Shown, placement};
use crate::visit::{Gesture, Visit};

/// Each is a crossing of its own.
const MOST_SHIPPED: usize = 8;

/// The things as they would be on the far side, moved on together until all are clear of the opening.
pub(crate) fn beyond(
    doorway: &Doorway,
    ids: &[ObjectId],
    visit: &Visit,
    must_clear: bool,
) -> Vec<Outbound> {
    let things = || ids.iter().filter_map(|id| Some((*id, visit.things.get(id)?)));
    let (plane, Some(way)) = (doorway.plane(), doorway.way()) else { return Vec::new() };
    let out = things()
        .filter(|_| must_clear)
        .map(|(_, it)| it.reach(it.pose, plane.truncate()) + plane.w + 0.05)
        .fold(0.0, f32::max);
    let motion = way.far_from_near * Pose::at(plane.truncate() * -out);
    let outbound = |(id, it): (_, &Shown)| Outbound {
        id,
        way,
        shown: Shown { space: way.to.space, pose: motion * it.pose, ..it.clone() },
        grasp: None,
    };
    things().map(outbound).collect()
}

/// As part of the drag's own step.
pub(super) fn send_through(
    doorway: &Doorway,
    ids: &[ObjectId],
    gesture: Gesture,
    bench: &mut Bench,
    visit: &mut Visit,
) {
    let going = beyond(doorway, ids, visit, true);
    if going.iter().all(|it| it.way.to.world == visit.world()) {
        let set = |Outbound { id, shown, .. }| {
            let properties = vec![
                Property::At(shown.pose.position),
                Property::Rotation(shown.pose.rotation),
                Property::Space(shown.space),
            ];
            Action::Set { id, properties }
        };
        return visit.build_unseen(gesture, going.into_iter().map(set).collect());
    }
    // They wait in front, where they are found if the far world doesn't take them.
    let (things, plane) =
        (|| ids.iter().filter_map(|id| Some((*id, visit.things.get(id)?))), doorway.plane());
    let back: Vec3 = plane.truncate()
        * things()
            .map(|(_, it)| it.reach(it.pose, -plane.truncate()) - plane.w + 0.1)
            .fold(0.0, f32::max);
    let waiting = things()
        .map(|(id, it)| Action::Place {
            id,
            placement: placement(Pose::at(back) * it.pose),
            size: None,
        })
        .collect();
    visit.build(gesture, waiting);
    visit.flush();
    match going.len() {
        ..=MOST_SHIPPED => bench.outbound.extend(going),
        _ => visit.refuse(format!(
            "At most {MOST_SHIPPED} things go to another world at once. Group them first."
        )),
    }
}
