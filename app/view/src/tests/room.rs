//! People in one real room.

use super::menus::{Person, Way};
use super::*;

/// In the real room.
const POINTS: [Vec3; 2] = [Vec3::new(1.0, 0.75, -2.0), Vec3::new(1.3, 0.8, -0.6)];
const LAMP: Vec3 = Vec3::new(-2.0, 1.7, 1.0);

struct Headset {
    bench: Bench,
    stage_from_real: Pose,
    room_from_stage: Pose,
}

impl Headset {
    fn lined_up(stage_from_real: Pose) -> Self {
        let mut person = Person::with_menu_open(Way::Controller);
        person.press(&["Here", "Line up with the others"]);
        let mut headset =
            Self { bench: person.bench, stage_from_real, room_from_stage: Pose::IDENTITY };
        // The slip in the middle is too near the first point, and is passed over.
        for point in [POINTS[0], POINTS[0] + Vec3::X * 0.1, POINTS[1]] {
            [false, true]
                .into_iter()
                .for_each(|select| headset.frame(hand_at(stage_from_real * point, select)));
        }
        headset
    }

    /// Its head is at the lamp.
    fn frame(&mut self, hand: Hand) {
        let (stage_from_head, room_from_stage) =
            (self.stage_from_real * Pose::at(LAMP), self.room_from_stage);
        let tracking = &Tracking { stage_from_head, room_from_stage, hands: [None, Some(hand)] };
        self.bench.frame(Input::Headset {
            tracking,
            recentred: false,
            offers_passthrough: false,
            worn: true,
        });
    }

    fn lamp(&mut self) -> Vec3 {
        // Sticks move nobody who is lined up.
        [0.0, 1.0]
            .into_iter()
            .for_each(|x| self.frame(Hand { stick: Vec2::X * x, ..hand_at(Vec3::Y, false) }));
        self.bench.head().position
    }
}

#[test]
fn headsets_agree_whatever_their_stages_and_after_recentring() {
    let mut ann = Headset::lined_up(Pose::IDENTITY);
    let mut ben =
        Headset::lined_up(Pose::new(Vec3::new(3.0, 0.0, -1.0), Quat::from_rotation_y(2.5)));
    assert!(ben.lamp().distance(ann.lamp()) < 1e-3);

    ann.room_from_stage = Pose::new(Vec3::new(-1.0, 0.0, 2.0), Quat::from_rotation_y(-1.0));
    ann.stage_from_real = ann.room_from_stage.inverse();
    assert!(ben.lamp().distance(ann.lamp()) < 1e-3);
}

#[test]
fn someone_who_is_lined_up_is_not_played_those_in_the_same_room() {
    let mut ann = Headset::lined_up(Pose::IDENTITY);
    let anchor =
        |span_m: f32| postcard::from_bytes(&postcard::to_stdvec(&[span_m, 0.78]).unwrap()).ok();
    let (same, elsewhere) = (anchor(POINTS[0].distance(POINTS[1])), anchor(0.9));
    for (anchor, shares_room, is_played) in
        [(same, false, false), (elsewhere, false, true), (None, false, true), (None, true, false)]
    {
        ann.bench.other_is(Manner { shares_room, ..Manner::default() }, anchor);
        ann.lamp();
        assert_eq!(ann.bench.talkers().len(), usize::from(is_played));
    }
}
