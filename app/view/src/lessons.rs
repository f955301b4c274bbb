//! The signpost that teaches the first five minutes on a person's own island. Only they see it.

use std::ops::Range;

use glam::{Quat, Vec3};
use tulgey_scene::Pose;

/// A lesson that is not taken up gives way to the next after this long.
const SHOWN_FOR_S: f32 = 45.0;
/// Where the signpost is planted, from the feet of someone who looks along −z.
const PLANTED: Vec3 = Vec3::new(0.75, 0.0, -3.2);
/// It can be read from these distances, and up to this angle to the side.
const READABLE: (Range<f32>, f32) = (1.8..6.0, 1.1);
/// Otherwise it is planted anew after this long.
const LOST_FOR_S: f32 = 1.0;
const WALKED_M: f32 = 2.0;

/// Their order is that of the bits of [`Preferences::learnt`](crate::Preferences), which is stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Lesson {
    Move,
    Throw,
    Menu,
    Build,
    Script,
    Bring,
    Invite,
}

#[derive(Clone, Copy)]
pub(crate) enum Means {
    Desk,
    Controllers,
    BareHands,
}

impl Lesson {
    pub(crate) const ALL: [Self; 7] =
        [Self::Move, Self::Throw, Self::Menu, Self::Build, Self::Script, Self::Bring, Self::Invite];
    pub(crate) const ALL_LEARNT: u8 = (1 << Self::ALL.len()) - 1;

    pub(crate) fn bit(self) -> u8 {
        1 << self as u8
    }

    pub(crate) fn words(self, means: Means) -> &'static str {
        use Means::*;
        match (self, means) {
            (Self::Move, Desk) => {
                "This island is yours. Walk to the tower of blocks with W, A, S and D, and look around with the right button."
            }
            (Self::Move, Controllers) => {
                "This island is yours. To reach the tower of blocks, push a stick forward, aim at the ground and let go."
            }
            (Self::Move, BareHands) => {
                "This island is yours. To reach the tower of blocks, point at the ground, hold a pinch and let go."
            }
            (Self::Throw, Desk) => "Drag a block to pick it up. Let go while moving to throw it.",
            (Self::Throw, Controllers) => {
                "Point at a block and squeeze to pick it up. Swing and let go to throw it."
            }
            (Self::Throw, BareHands) => {
                "Point at a block and pinch to pick it up. Swing and let go to throw it."
            }
            (Self::Menu, Desk) => {
                "Esc opens the menu, with your worlds and those of others nearby."
            }
            (Self::Menu, Controllers) => {
                "B or Y opens the menu, with your worlds and those of others nearby."
            }
            (Self::Menu, BareHands) => {
                "Look at your open palm for the menu, with your worlds and those of others nearby."
            }
            (Self::Build, Desk) => {
                "Press B, choose a shape and drag on the ground. Everything is saved as you go, and Ctrl Z takes it back."
            }
            (Self::Build, _) => {
                "Choose Build in the menu, take a shape and drag on the ground. Everything is saved as you go, and can be undone."
            }
            (Self::Script, _) => {
                "The palette's Shelf has a rover, dice and more. Put one down, and open its script to change it."
            }
            (Self::Bring, Desk) => {
                "Drop a model, a picture or a PDF on this window, and everyone here sees it."
            }
            (Self::Bring, _) => {
                "Files, in the menu, brings in a model, a picture or a PDF for everyone here."
            }
            (Self::Invite, Desk) => {
                "Others on your network find this island in their menu, and knock. Or copy an invite from Esc, Here. M unmutes you."
            }
            (Self::Invite, _) => {
                "Others on your network find this island in their menu, and knock. Unmute in the menu to talk to them."
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Lessons {
    shown: Option<(Lesson, f32)>,
    /// With how long it has been out of sight.
    post: Option<(Pose, f32)>,
    began_at: Option<Vec3>,
}

impl Lessons {
    pub(crate) fn is_shown(&self) -> bool {
        self.shown.is_some()
    }

    pub(crate) fn has_walked(&mut self, head: Vec3) -> bool {
        (head - *self.began_at.get_or_insert(head)).with_y(0.0).length() > WALKED_M
    }

    /// The lesson that is due, and where its post stands. `floor` is the height under a point.
    pub(crate) fn follow(
        &mut self,
        learnt: &mut u8,
        (head, dt): (Pose, f32),
        floor: impl Fn(Vec3) -> f32,
    ) -> Option<(Lesson, Pose)> {
        let lesson = Lesson::ALL.into_iter().find(|it| *learnt & it.bit() == 0)?;
        self.shown.take_if(|(shown, _)| *shown != lesson);
        let (_, shown_s) = self.shown.get_or_insert((lesson, 0.0));
        *shown_s += dt;
        *learnt |= if *shown_s > SHOWN_FOR_S { lesson.bit() } else { 0 };

        let ahead = head.forward().with_y(0.0).normalize_or(Vec3::NEG_Z);
        self.post.take_if(|(post, lost_s)| {
            let to = (post.position - head.position).with_y(0.0);
            let is_lost =
                !READABLE.0.contains(&to.length()) || to.angle_between(ahead) > READABLE.1;
            *lost_s = if is_lost { *lost_s + dt } else { 0.0 };
            *lost_s > LOST_FOR_S
        });
        let (post, _) = self.post.get_or_insert_with(|| {
            let way = Quat::from_rotation_y(f32::atan2(-ahead.x, -ahead.z)) * PLANTED;
            let above = head.position + way;
            (Pose::looking(above.with_y(floor(above - Vec3::Y)), way), 0.0)
        });
        Some((lesson, *post))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_post_is_planted_anew_when_a_step_leaves_it_too_near_or_too_far() {
        let mut lessons = Lessons::default();
        for z in [0.0, -2.5, 5.0] {
            let head = Pose::at(Vec3::new(0.0, 1.6, z));
            let (_, post) = lessons.follow(&mut 0, (head, 1.1), |_| 0.0).unwrap();
            assert!(post.position.abs_diff_eq(PLANTED + Vec3::Z * z, 1e-4));
        }
    }
}
