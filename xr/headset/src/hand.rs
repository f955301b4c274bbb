//! Chooses each frame between a controller and a bare hand, and makes a [`Hand`] of either.

use glam::Vec2;
use tulgey_scene::{Hand, Joints, Pose};

use crate::Side;
use crate::bare::Bare;
use crate::latch::Latch;

/// How far a trigger or grip is pulled, from 0 to 1, when it goes down and when it comes up.
const PRESSED: f32 = 0.6;
const RELEASED: f32 = 0.35;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Controller {
    pub(crate) stage_from_grip: Pose,
    pub(crate) stage_from_aim: Pose,
    pub(crate) select: f32,
    pub(crate) squeeze: f32,
    pub(crate) menu: bool,
    pub(crate) talk: bool,
    pub(crate) stick: Vec2,
    /// It has the simple profile, and so may be a bare hand in disguise.
    pub(crate) is_simple: bool,
}

/// All that the runtime says about one hand in one frame.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reading {
    pub(crate) controller: Option<Controller>,
    pub(crate) joints: Option<Joints>,
}

/// Where a hand came from in the last frame, with what has to be remembered about it.
#[derive(Default)]
pub(crate) enum Source {
    #[default]
    Absent,
    Controller {
        select: Latch,
        squeeze: Latch,
    },
    Bare(Bare),
}

impl Source {
    /// A change of source gives one frame with no hand, so that whatever it held is let go.
    pub(crate) fn update(
        &mut self,
        side: Side,
        reading: Reading,
        stage_from_head: Pose,
        seconds: f32,
    ) -> Option<Hand> {
        // Runtimes make up joints for a hand that holds a controller, so the controller
        // comes first.
        let controller =
            reading.controller.filter(|held| !(held.is_simple && reading.joints.is_some()));
        if let Self::Absent = self {
            *self = match controller {
                Some(_) => Self::Controller { select: Latch::default(), squeeze: Latch::default() },
                None => Self::Bare(Bare::default()),
            };
        }
        match (&mut *self, controller, reading.joints) {
            (Self::Controller { select, squeeze }, Some(held), _) => Some(Hand {
                stage_from_grip: held.stage_from_grip,
                stage_from_aim: held.stage_from_aim,
                reach: held.stage_from_grip.position,
                select: select.update(held.select > PRESSED, held.select < RELEASED),
                squeeze: squeeze.update(held.squeeze > PRESSED, held.squeeze < RELEASED),
                menu: held.menu,
                talk: held.talk,
                stick: held.stick,
                joints: None,
            }),
            (Self::Bare(bare), None, Some(joints)) => {
                Some(bare.update(side, joints, stage_from_head, seconds))
            }
            _ => {
                *self = Self::Absent;
                None
            }
        }
    }
}

#[cfg(test)]
mod tests;
