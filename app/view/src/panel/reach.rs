//! Where a ray or a fingertip meets a panel.

use glam::{Affine3A, Vec2, Vec3};
use tulgey_scene::Hand;

const INDEX_TIP: usize = 10;
/// A fingertip takes over from the ray within the first of these in front of a panel, and has gone
/// right through beyond the second.
const NEAR_M: [f32; 2] = [0.07, -0.15];
/// It presses within the first, and lets go beyond the second.
const PRESS_M: [f32; 2] = [0.005, 0.016];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    /// In points from the top left. While pressing, it may have slid off.
    pub(crate) at: Vec2,
    pub(crate) pressed: bool,
    /// How long the ray is. A fingertip has none.
    pub(crate) distance: Option<f32>,
}

/// What is remembered of a finger that is near a panel.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Fingertip {
    #[default]
    Away,
    /// Only a finger that comes from the front presses.
    InFront,
    Pressing,
}

impl Contact {
    /// `stage_from_panel` is in points round the panel's middle.
    pub(crate) fn of(
        hand: &Hand,
        finger: &mut Fingertip,
        stage_from_panel: Affine3A,
        size: Vec2,
        held: bool,
    ) -> Option<Self> {
        let (panel_from_stage, point_m) =
            (stage_from_panel.inverse(), stage_from_panel.matrix3.z_axis.length());
        let on_panel = |at: Vec3| {
            let inside = at.truncate().abs().cmple(size / 2.0).all();
            (inside || held).then(|| Vec2::new(at.x, -at.y) + size / 2.0)
        };
        let tip = hand
            .joints
            .map(|joints| panel_from_stage.transform_point3(joints[INDEX_TIP].pose.position));
        let near = tip.filter(|tip| (NEAR_M[1]..NEAR_M[0]).contains(&(tip.z * point_m)));
        let touch = near.and_then(|tip| Some((on_panel(tip)?, tip.z * point_m)));
        *finger = match (*finger, touch) {
            (_, Some((_, depth))) if depth > PRESS_M[1] => Fingertip::InFront,
            (Fingertip::InFront, Some((_, depth))) if depth < PRESS_M[0] => Fingertip::Pressing,
            (unchanged, Some(_)) => unchanged,
            (_, None) => Fingertip::Away,
        };
        if let (Some((at, _)), Fingertip::InFront | Fingertip::Pressing) = (touch, *finger) {
            return Some(Self {
                at,
                pressed: *finger == Fingertip::Pressing || hand.select,
                distance: None,
            });
        }
        let from = panel_from_stage.transform_point3(hand.stage_from_aim.position);
        let along = panel_from_stage.transform_vector3(hand.stage_from_aim.forward());
        let distance = (from.z > 0.0 && along.z < 0.0).then(|| -from.z / along.z)?;
        Some(Self {
            at: on_panel(from + along * distance)?,
            pressed: hand.select,
            distance: Some(distance),
        })
    }
}
