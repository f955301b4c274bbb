//! The stage: on the floor below where the head was when the person last recentred.

use glam::{Quat, Vec3};
use openxr::{self as xr, ReferenceSpaceType as Kind};
use tulgey_scene::Pose;

use crate::runtime::Runtime;

/// The height of the eyes, in metres, when the runtime doesn't know where the floor is.
const ASSUMED_HEIGHT: f32 = 1.6;

pub(crate) fn pose(xr::Posef { position: at, orientation: turn }: xr::Posef) -> Pose {
    Pose::new(Vec3::new(at.x, at.y, at.z), Quat::from_xyzw(turn.x, turn.y, turn.z, turn.w))
}

/// The pose, if the runtime vouches for all of it.
pub(crate) fn valid(flags: xr::SpaceLocationFlags, located: xr::Posef) -> Option<Pose> {
    let whole = xr::SpaceLocationFlags::POSITION_VALID | xr::SpaceLocationFlags::ORIENTATION_VALID;
    let Pose { position, rotation } = flags.contains(whole).then(|| pose(located))?;
    let rotation = Quat::from_vec4(glam::Vec4::from(rotation).try_normalize()?);
    position.is_finite().then_some(Pose::new(position, rotation))
}

/// OpenXR's LOCAL_FLOOR, or LOCAL lowered to the floor where the runtime has no such space.
pub(crate) struct Stage {
    space: xr::Space,
    emulation: Option<Emulation>,
    changes: Changes,
}

struct Emulation {
    local: xr::Space,
    /// OpenXR's STAGE, which is on the floor but ignores recentring.
    room: Option<xr::Space>,
    floor_is_known: bool,
}

impl Stage {
    pub(crate) fn new(runtime: &Runtime, session: &xr::Session<xr::Vulkan>) -> xr::Result<Self> {
        let offered = session.enumerate_reference_spaces()?;
        let create = |kind| session.create_reference_space(kind, xr::Posef::IDENTITY);
        let (space, emulation) = if runtime.extensions.ext_local_floor
            && offered.contains(&Kind::LOCAL_FLOOR)
        {
            (create(Kind::LOCAL_FLOOR)?, None)
        } else {
            let room = offered.contains(&Kind::STAGE).then(|| create(Kind::STAGE)).transpose()?;
            let emulation = Emulation { local: create(Kind::LOCAL)?, room, floor_is_known: false };
            (local_at(session, -ASSUMED_HEIGHT)?, Some(emulation))
        };
        Ok(Self { space, emulation, changes: Changes::default() })
    }

    pub(crate) fn space(&self) -> &xr::Space {
        &self.space
    }

    pub(crate) fn locate(&self, space: &xr::Space, time: xr::Time) -> xr::Result<Option<Pose>> {
        space.locate(&self.space, time).map(|at| valid(at.location_flags, at.pose))
    }

    /// Notes the runtime's warning that an origin will move at `time`.
    pub(crate) fn expect_change(&mut self, time: xr::Time) {
        self.changes.expect(time.as_nanos());
    }

    /// Brings the stage up to a frame's `time`, and says whether it has been recentred.
    pub(crate) fn advance(
        &mut self,
        session: &xr::Session<xr::Vulkan>,
        time: xr::Time,
    ) -> xr::Result<bool> {
        let recentred = self.changes.take_due(time.as_nanos());
        if let Some(Emulation { local, room: Some(room), floor_is_known }) = &mut self.emulation
            && (recentred || !*floor_is_known)
        {
            let floor = room.locate(local, time)?;
            *floor_is_known = floor.location_flags.contains(xr::SpaceLocationFlags::POSITION_VALID);
            if *floor_is_known {
                self.space = local_at(session, floor.pose.position.y)?;
            }
        }
        Ok(recentred)
    }
}

fn local_at(session: &xr::Session<xr::Vulkan>, y: f32) -> xr::Result<xr::Space> {
    let position = xr::Vector3f { x: 0.0, y, z: 0.0 };
    session.create_reference_space(Kind::LOCAL, xr::Posef { position, ..xr::Posef::IDENTITY })
}

/// The times, in nanoseconds, at which origins will move. Frames before then still use the
/// old ones.
#[derive(Default)]
struct Changes(Vec<i64>);

impl Changes {
    fn expect(&mut self, time: i64) {
        self.0.push(time);
    }

    fn take_due(&mut self, now: i64) -> bool {
        self.0.extract_if(.., |time| *time <= now).count() > 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recentring_applies_once_at_its_own_time() {
        let mut changes = Changes::default();
        [20, 20, 40].into_iter().for_each(|time| changes.expect(time));
        let due = [10, 20, 30, 45, 50].map(|now| changes.take_due(now));
        assert_eq!(due, [false, true, false, true, false]);
    }

    #[test]
    fn a_zeroed_or_partly_known_pose_is_no_pose() {
        let turned = xr::SpaceLocationFlags::ORIENTATION_VALID;
        let whole = turned | xr::SpaceLocationFlags::POSITION_VALID;
        assert_eq!(valid(whole, xr::Posef::IDENTITY), Some(Pose::IDENTITY));
        assert_eq!(valid(turned, xr::Posef::IDENTITY), None);
        assert_eq!(valid(whole, xr::Posef::default()), None);
    }
}
