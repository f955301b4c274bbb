//! The stage: on the floor below where the head was when the person last recentred.

use glam::{Quat, Vec3};
use openxr::{self as xr, ReferenceSpaceType as Kind};
use tulgey_scene::Pose;

use crate::room::{Change, Room};
use crate::runtime::Runtime;

/// The height of the eyes, in metres, when the runtime doesn't know where the floor is.
const ASSUMED_HEIGHT: f32 = 1.6;

pub(crate) fn pose(xr::Posef { position: at, orientation: turn }: xr::Posef) -> Pose {
    Pose::new(Vec3::new(at.x, at.y, at.z), Quat::from_xyzw(turn.x, turn.y, turn.z, turn.w))
}

/// The pose, if the runtime vouches for all of it.
pub(crate) fn valid(flags: xr::SpaceLocationFlags, located: xr::Posef) -> Option<Pose> {
    let whole = xr::SpaceLocationFlags::POSITION_VALID | xr::SpaceLocationFlags::ORIENTATION_VALID;
    sound(located).filter(|_| flags.contains(whole))
}

fn sound(located: xr::Posef) -> Option<Pose> {
    let Pose { position, rotation } = pose(located);
    let rotation = Quat::from_vec4(glam::Vec4::from(rotation).try_normalize()?);
    position.is_finite().then_some(Pose::new(position, rotation))
}

/// OpenXR's LOCAL_FLOOR, or LOCAL lowered to the floor where the runtime has no such space.
pub(crate) struct Stage {
    space: xr::Space,
    floor: Floor,
    local: xr::Space,
    /// OpenXR's STAGE, which is on the floor but ignores recentring.
    area: Option<xr::Space>,
    room: Room,
}

#[derive(PartialEq, Eq)]
enum Floor {
    /// The runtime has LOCAL_FLOOR.
    Given,
    Assumed,
    /// From the play area, since the last recentring.
    Measured,
}

impl Stage {
    pub(crate) fn new(runtime: &Runtime, session: &xr::Session<xr::Vulkan>) -> xr::Result<Self> {
        let offered = session.enumerate_reference_spaces()?;
        let create = |kind| session.create_reference_space(kind, xr::Posef::IDENTITY);
        let (space, floor) =
            if runtime.extensions.ext_local_floor && offered.contains(&Kind::LOCAL_FLOOR) {
                (create(Kind::LOCAL_FLOOR)?, Floor::Given)
            } else {
                (local_at(session, -ASSUMED_HEIGHT)?, Floor::Assumed)
            };
        let area = offered.contains(&Kind::STAGE).then(|| create(Kind::STAGE)).transpose()?;
        Ok(Self { space, floor, local: create(Kind::LOCAL)?, area, room: Room::default() })
    }

    pub(crate) fn space(&self) -> &xr::Space {
        &self.space
    }

    pub(crate) fn locate(&self, space: &xr::Space, time: xr::Time) -> xr::Result<Option<Pose>> {
        space.locate(&self.space, time).map(|at| valid(at.location_flags, at.pose))
    }

    pub(crate) fn room_from_stage(&mut self, time: xr::Time) -> xr::Result<Pose> {
        let area = self.area.as_ref().map(|area| self.locate(area, time)).transpose()?.flatten();
        let local = self.locate(&self.local, time)?;
        Ok(self.room.place(area, local))
    }

    pub(crate) fn expect_change(&mut self, event: xr::ReferenceSpaceChangePending<'_>) {
        self.room.expect(Change {
            kind: event.reference_space_type(),
            time_ns: event.change_time().as_nanos(),
            old_from_new: sound(event.pose_in_previous_space()).filter(|_| event.pose_valid()),
        });
    }

    /// Brings the stage up to a frame's `time`, and says whether it has been recentred.
    pub(crate) fn advance(
        &mut self,
        session: &xr::Session<xr::Vulkan>,
        time: xr::Time,
    ) -> xr::Result<bool> {
        let recentred = self.room.advance(time.as_nanos());
        if recentred && self.floor == Floor::Measured {
            self.floor = Floor::Assumed;
        }
        if let (Floor::Assumed, Some(area)) = (&self.floor, &self.area) {
            let floor = area.locate(&self.local, time)?;
            if floor.location_flags.contains(xr::SpaceLocationFlags::POSITION_VALID) {
                self.space = local_at(session, floor.pose.position.y)?;
                self.floor = Floor::Measured;
            }
        }
        Ok(recentred)
    }
}

fn local_at(session: &xr::Session<xr::Vulkan>, y: f32) -> xr::Result<xr::Space> {
    let position = xr::Vector3f { x: 0.0, y, z: 0.0 };
    session.create_reference_space(Kind::LOCAL, xr::Posef { position, ..xr::Posef::IDENTITY })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_zeroed_or_partly_known_pose_is_no_pose() {
        let turned = xr::SpaceLocationFlags::ORIENTATION_VALID;
        let whole = turned | xr::SpaceLocationFlags::POSITION_VALID;
        assert_eq!(valid(whole, xr::Posef::IDENTITY), Some(Pose::IDENTITY));
        assert_eq!(valid(turned, xr::Posef::IDENTITY), None);
        assert_eq!(valid(whole, xr::Posef::default()), None);
    }
}
