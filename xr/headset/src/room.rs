//! A frame that stays fixed to the real room while the runtime's origins move.

use openxr::ReferenceSpaceType as Kind;
use tulgey_scene::Pose;

/// The runtime's warning that one of its origins will move.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    pub(crate) kind: Kind,
    /// Frames before this still use the old origin.
    pub(crate) time_ns: i64,
    /// Where the new origin is, if the runtime says.
    pub(crate) old_from_new: Option<Pose>,
}

/// The room's origin is where OpenXR's STAGE, here called the play area, first was. Most runtimes
/// never move that. Without one it is where LOCAL first was.
#[derive(Default)]
pub(crate) struct Room {
    room_from_area: Pose,
    room_from_local: Pose,
    room_from_stage: Pose,
    expected: Vec<Change>,
    /// The changes that were applied last, so that a late repeat isn't applied again.
    applied: Vec<Change>,
}

impl Room {
    pub(crate) fn expect(&mut self, change: Change) {
        let repeats = |known: &Change| (known.kind, known.time_ns) == (change.kind, change.time_ns);
        if !self.expected.iter().chain(&self.applied).any(repeats) {
            self.expected.push(change);
        }
    }

    /// Applies the changes that are due, and says whether there were any.
    pub(crate) fn advance(&mut self, now_ns: i64) -> bool {
        let due: Vec<_> = self.expected.extract_if(.., |change| change.time_ns <= now_ns).collect();
        if due.is_empty() {
            return false;
        }
        for change in &due {
            let room_from_origin = match change.kind {
                Kind::STAGE => &mut self.room_from_area,
                Kind::LOCAL => &mut self.room_from_local,
                _ => continue,
            };
            *room_from_origin = *room_from_origin * change.old_from_new.unwrap_or(Pose::IDENTITY);
        }
        self.applied = due;
        true
    }

    /// Gives `room_from_stage`, from whichever origins the runtime can find in this frame.
    pub(crate) fn place(
        &mut self,
        stage_from_area: Option<Pose>,
        stage_from_local: Option<Pose>,
    ) -> Pose {
        match (stage_from_area, stage_from_local) {
            (Some(stage_from_area), _) => {
                self.room_from_stage = self.room_from_area * stage_from_area.inverse();
                if let Some(stage_from_local) = stage_from_local {
                    self.room_from_local = self.room_from_stage * stage_from_local;
                }
            }
            (None, Some(stage_from_local)) => {
                self.room_from_stage = self.room_from_local * stage_from_local.inverse();
            }
            (None, None) => {}
        }
        self.room_from_stage
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    const HERE: Option<Pose> = Some(Pose::IDENTITY);

    fn step() -> Pose {
        Pose::looking(Vec3::new(1.0, 0.0, 2.0), Vec3::X)
    }

    fn change(kind: Kind, time_ns: i64) -> Change {
        Change { kind, time_ns, old_from_new: Some(step()) }
    }

    #[track_caller]
    fn assert_same(found: Pose, expected: Pose) {
        let off = found.position.distance(expected.position)
            + found.forward().distance(expected.forward());
        assert!(off < 1e-5, "{found:?} isn't {expected:?}");
    }

    #[test]
    fn a_recentring_applies_once_at_its_own_time() {
        let mut room = Room::default();
        [20, 20, 40].into_iter().for_each(|time| room.expect(change(Kind::LOCAL, time)));
        let due = [10, 20, 30, 45, 50].map(|now| room.advance(now));
        assert_eq!(due, [false, true, false, true, false]);
    }

    #[test]
    fn without_a_play_area_the_recentrings_add_up() {
        let mut room = Room::default();
        for time in [10, 10, 20] {
            room.expect(change(Kind::LOCAL, time));
            room.expect(change(Kind::LOCAL_FLOOR, time));
            room.advance(time);
        }
        assert_same(room.place(None, HERE), step() * step());
    }

    #[test]
    fn a_play_area_that_is_recentred_too_leaves_the_room_alone() {
        let mut room = Room::default();
        room.expect(change(Kind::STAGE, 10));
        room.expect(change(Kind::LOCAL, 10));
        room.advance(10);
        assert_same(room.place(HERE, HERE), step());
    }

    #[test]
    fn the_room_outlasts_its_play_area() {
        let mut room = Room::default();
        assert_same(room.place(Some(step().inverse()), HERE), step());
        assert_same(room.place(None, None), step());
        room.expect(change(Kind::LOCAL, 10));
        room.advance(10);
        assert_same(room.place(None, HERE), step() * step());
    }
}
