//! Opens the menu in a headset: by a controller's button, or by the badge on a raised wrist.

use glam::Vec3;
use tulgey_scene::{Hand, Pose, Tracking};

const PALM: usize = 0;
const INDEX_TIP: usize = 10;
/// A wrist is being looked at when it is within this angle of straight ahead.
const LOOKED_AT_RADIANS: f32 = 0.4;
/// The cosine of the angle within which a palm faces the eyes.
const FACING: f32 = 0.7;
/// Looking at it for this long presses the badge, so that one hand is enough.
const DWELL_S: f32 = 1.0;
const ABOVE_HAND: Vec3 = Vec3::new(0.0, 0.0, 0.08);
const TOUCH_M: f32 = 0.035;

#[derive(Clone, Copy)]
pub(crate) struct Badge {
    /// In the stage.
    pub(crate) at: Vec3,
    /// How nearly it is pressed. On a controller it is no button, and only shows the status.
    pub(crate) progress: Option<f32>,
}

#[derive(Default)]
pub(crate) struct Wrist {
    pub(crate) badge: Option<Badge>,
    button_was_down: bool,
    /// After a press, the hand has to be lowered before the next.
    is_spent: bool,
}

fn badge_at(hand: &Hand, head: Pose) -> Option<Vec3> {
    let middle = hand.joints.map_or(hand.stage_from_grip, |joints| joints[PALM].pose);
    let to_eyes = (head.position - middle.position).normalize_or_zero();
    let shown = hand.joints.is_none() || to_eyes.dot(middle.rotation * Vec3::NEG_Y) > FACING;
    let looked_at = (-to_eyes).angle_between(head.forward()) < LOOKED_AT_RADIANS;
    let at = match hand.joints {
        Some(_) => middle * ABOVE_HAND + to_eyes * 0.04,
        None => middle.position + Vec3::Y * 0.08,
    };
    (shown && looked_at && !hand.select && !hand.squeeze).then_some(at)
}

impl Wrist {
    /// Says whether the menu is to be opened or closed.
    pub(crate) fn update(&mut self, tracking: &Tracking, is_open: bool, dt: f32) -> bool {
        let down = tracking.hands.iter().flatten().any(|hand| hand.menu);
        let clicked = !std::mem::replace(&mut self.button_was_down, down) && down;

        let raised = (0..2).find_map(|side| {
            let hand = tracking.hands[side].as_ref()?;
            Some((side, badge_at(hand, tracking.stage_from_head)?, hand.joints.is_some()))
        });
        self.is_spent = raised.is_some() && (self.is_spent || is_open);
        let before = self.badge.and_then(|badge| badge.progress).unwrap_or_default();
        self.badge = raised.filter(|_| !self.is_spent).map(|(side, at, is_bare)| {
            let tip = tracking.hands[1 - side]
                .and_then(|hand| hand.joints)
                .map(|joints| joints[INDEX_TIP]);
            let touched = tip.is_some_and(|tip| tip.pose.position.distance(at) < TOUCH_M);
            Badge {
                at,
                progress: is_bare.then(|| if touched { 1.0 } else { before + dt / DWELL_S }),
            }
        });
        clicked || self.badge.take_if(|badge| badge.progress >= Some(1.0)).is_some()
    }
}
