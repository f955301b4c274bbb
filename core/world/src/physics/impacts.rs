//! Hears an impact as a sudden change in how a body moves. That catches a second corner landing,
//! which starts no new contact.

use rapier3d::prelude::*;

use super::shapes::TURF;
use crate::landscape::SEA_LEVEL;
use crate::{Impact, Kind, Object, Sound, SpaceId};

/// In metres a second. Falling freely adds a sixth of one in a step.
const QUIETEST: f32 = 0.45;

/// `before` is the body's object, as the last step left it.
pub(super) fn heard(
    rapier: &PhysicsWorld,
    body: &RigidBody,
    before: &Object,
    space: SpaceId,
    sea: bool,
) -> Option<Impact> {
    let at = body.translation();
    let size = before
        .size
        .to_array()
        .into_iter()
        .fold(0.0, |most, side| if side > most { side } else { most });
    if sea && before.placement.at.y > SEA_LEVEL && at.y <= SEA_LEVEL {
        return Some(Impact {
            space,
            at,
            sound: Sound::Water,
            speed: body.linvel().length(),
            size,
        });
    }
    let speed = (body.linvel() - before.velocity).length()
        + (body.angvel() - before.spin).length() * size / 4.0;
    if speed < QUIETEST || (sea && at.y < SEA_LEVEL) {
        return None;
    }
    let pairs = body.colliders().iter().flat_map(|collider| rapier.contact_pairs_with(*collider));
    let touching = pairs.filter(|pair| pair.has_any_active_contact());
    let hardest = touching
        .max_by(|a, b| a.total_impulse_magnitude().total_cmp(&b.total_impulse_magnitude()))?;
    let is_turf = |collider| rapier.colliders.get(collider).is_some_and(|it| it.user_data == TURF);
    let sound = match before.kind {
        _ if is_turf(hardest.collider1) || is_turf(hardest.collider2) => Sound::Turf,
        Kind::Sphere => Sound::Ball,
        _ => Sound::Block,
    };
    Some(Impact { space, at, sound, speed, size })
}
