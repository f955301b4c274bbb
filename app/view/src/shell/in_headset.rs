//! Panels in a headset: within arm's reach, and worked by ray or fingertip.

use std::time::Duration;

use glam::{Vec2, Vec3};
use tulgey_scene::{Hand, Pose, Tracking};

use super::{BAR, Claim, DOOR, KEYBOARD, MENU, PALETTE, PANELS, Shell};
use crate::follower::Follower;
use crate::menu::Form;
use crate::panel::{Contact, Fingertip};

/// From the level head to each panel's middle, and the size of one of its points.
const LAYOUT: [(Vec3, f32); PANELS] = [
    (Vec3::new(0.0, -0.04, -0.55), 0.000_85),
    (Vec3::new(0.0, -0.36, -0.40), 0.000_72),
    (Vec3::new(0.0, -0.18, -0.53), 0.000_85),
    (Vec3::new(0.0, -0.42, -0.58), 0.000_85),
    (Vec3::new(-0.37, -0.16, -0.47), 0.000_72),
];
/// Where the bar goes while the keyboard is up: nearer, and below it.
const BAR_UNDER_KEYBOARD: Vec3 = Vec3::new(0.0, -0.52, -0.28);
/// Where a knock shows while the menu is in its place: below, unless the keyboard is there.
const DOOR_BESIDE_MENU: [Vec3; 2] = [Vec3::new(0.0, -0.33, -0.44), Vec3::new(0.0, 0.32, -0.52)];
/// How far the head may turn before the menu, a knock, the bar and the palette come after it.
const SLACK_RADIANS: [f32; 4] = [1.4, 0.7, 1.0, 1.5];

impl Shell {
    /// The stage has moved, so the panels come to where the person now looks.
    pub(crate) fn summon(&mut self) {
        self.followers.iter_mut().for_each(Follower::summon);
    }

    /// Just above the menu's left end, in the stage, while that is open.
    pub(crate) fn above_menu(&self) -> Option<Pose> {
        let corner = self.panels[MENU].centred(Vec2::new(90.0, -26.0));
        let (_, rotation, _) = self.places[MENU]?.to_scale_rotation_translation();
        Some(Pose::new(self.places[MENU]?.transform_point3(corner), rotation))
    }

    pub(crate) fn work_in_headset(
        &mut self,
        tracking: &Tracking,
        now: Duration,
        dt: f32,
        form: &mut Form<'_>,
    ) {
        if self.wrist.update(tracking, self.menu.is_open, dt) {
            if self.menu.is_open { self.menu.close() } else { self.menu.is_open = true }
        }
        let shown = self.shown(form);
        for ((follower, slack), is_shown) in self.followers.iter_mut().zip(SLACK_RADIANS).zip([
            shown[MENU],
            shown[DOOR],
            shown[BAR],
            shown[PALETTE],
        ]) {
            if is_shown {
                follower.follow(tracking.stage_from_head, slack, dt)
            } else {
                follower.summon()
            }
        }
        self.set_places(std::array::from_fn(|index| {
            let (offset, point_m) = LAYOUT[index];
            let pose = match index {
                DOOR if self.menu.is_open => {
                    self.followers[0].facing(DOOR_BESIDE_MENU[usize::from(shown[KEYBOARD])])
                }
                DOOR => self.followers[1].facing(offset),
                // It is on the side of the hand that doesn't do the work.
                PALETTE if form.preferences.uses(1) => self.followers[3].facing(offset),
                PALETTE => self.followers[3].facing(offset.with_x(-offset.x)),
                BAR if shown[KEYBOARD] => self.followers[2].facing(BAR_UNDER_KEYBOARD),
                _ if shown[BAR] => self.followers[2].facing(offset),
                _ => self.followers[0].facing(offset),
            };
            shown[index].then(|| pose.scaled(Vec3::splat(point_m)))
        }));

        let contacts = [0, 1].map(|side| self.claim(side, tracking.hands[side].as_ref()));
        for (index, panel) in self.panels.iter_mut().enumerate() {
            let mut sides = [self.leading, 1 - self.leading].into_iter();
            let side = sides.find(|side| self.claims[*side].panel == Some(index));
            if shown[index] {
                panel.touch(side.and_then(|side| contacts[side]));
            } else {
                panel.forget();
            }
        }
        self.run(now, form);
    }

    /// Decides which panel a hand is on, if any.
    fn claim(&mut self, side: usize, hand: Option<&Hand>) -> Option<Contact> {
        let other_is_pressing = self.claims[1 - side].is_pressing();
        let claim = &mut self.claims[side];
        let Some(hand) = hand else {
            *claim = Claim::default();
            return None;
        };
        let contacts = (0..PANELS).filter_map(|index| {
            let (place, size) = (self.places[index], self.panels[index].size);
            let held = claim.pressed && claim.panel == Some(index);
            let Some(place) = place.filter(|_| held || !claim.pressed) else {
                claim.fingers[index] = Fingertip::Away;
                return None;
            };
            Some((index, Contact::of(hand, &mut claim.fingers[index], place, size, held)?))
        });
        let nearest = contacts
            .min_by(|a, b| a.1.distance.unwrap_or(0.0).total_cmp(&b.1.distance.unwrap_or(0.0)));
        let contact = nearest.map(|(_, contact)| contact);
        let pressed = hand.select || hand.squeeze || contact.is_some_and(|it| it.pressed);
        if !claim.pressed {
            claim.panel = nearest.map(|(index, _)| index);
            if pressed && claim.is_on_panel() && !other_is_pressing {
                self.leading = side;
            }
        }
        (claim.pressed, claim.distance) = (pressed, contact.and_then(|it| it.distance));
        contact
    }
}
