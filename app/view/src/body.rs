//! Where a person's stage is in their space, and the ways of moving it.

use glam::{Quat, Vec2, Vec3};
use tulgey_scene::{Hand, Pose};

use crate::ground::Ground;
use crate::motion::approach;

const WALK_M_S: f32 = 2.6;
const RUN_M_S: f32 = 5.5;
/// A slow frame is walked in pieces no longer than this, so that it can't pass through a post.
const PACE_M: f32 = 0.15;
const SNAP: f32 = 30_f32.to_radians();
/// A stick acts beyond the first, and is ready again within the second.
const STICK: [f32; 2] = [0.7, 0.3];
/// A pinch on nothing shorter than this is a grab that missed, and goes nowhere.
const PINCH_TO_AIM_S: f32 = 0.35;
const ARC_M_S: f32 = 10.0;
const ARC_STEP_S: f32 = 0.05;
const ARC_POINTS: usize = 60;

#[derive(Default)]
pub(crate) struct Body {
    /// Under the stage's origin.
    feet: Vec3,
    /// The height shown, which eases after `feet` on steps.
    height: f32,
    heading: f32,
}

impl Body {
    pub(crate) fn space_from_stage(&self) -> Pose {
        Pose::new(self.feet.with_y(self.height), Quat::from_rotation_y(self.heading))
    }

    pub(crate) fn arrive(&mut self, feet: Vec3) {
        (self.feet, self.height) = (feet, feet.y);
    }

    /// Turns to the left about a point of the stage, so that a head there stays where it is.
    pub(crate) fn turn(&mut self, angle: f32, pivot: Vec3) {
        let before = self.space_from_stage() * pivot;
        self.heading = (self.heading + angle) % std::f32::consts::TAU;
        self.feet += before - self.space_from_stage() * pivot;
    }

    /// Walks, sliding along what is in the way.
    pub(crate) fn walk(&mut self, way: Vec2, run: bool, dt: f32, ground: &Ground) {
        let way =
            self.space_from_stage().rotation * Vec3::new(way.x, 0.0, -way.y).clamp_length_max(1.0);
        let journey = way * dt * if run { RUN_M_S } else { WALK_M_S };
        let paces = (journey.length() / PACE_M).ceil();
        for _ in 0..paces as u32 {
            let veer = |angle: f32| Quat::from_rotation_y(angle) * journey * angle.cos() / paces;
            let next = [0.0, 0.6, -0.6, 1.2, -1.2]
                .into_iter()
                .find_map(|it| ground.footing(self.feet + veer(it)));
            self.feet = next.unwrap_or(self.feet);
        }
        self.height += (self.feet.y - self.height) * approach(dt, 0.08);
    }

    /// Puts the head, which is at `head` in the stage, over `spot`.
    fn teleport(&mut self, spot: Vec3, head: Vec3) {
        self.arrive(spot - self.space_from_stage().rotation * head.with_y(0.0));
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Gesture {
    /// Waiting for the stick and the fingers to come to rest.
    #[default]
    Spent,
    Ready,
    Pinching {
        seconds: f32,
    },
    Aiming,
}

/// One hand's teleport and snap turn.
#[derive(Default)]
pub(crate) struct Travel {
    gesture: Gesture,
    pub(crate) arc: Vec<Vec3>,
    pub(crate) landing: Option<Vec3>,
}

impl Travel {
    pub(crate) fn is_under_way(&self) -> bool {
        self.gesture == Gesture::Aiming
    }

    /// `hand` is absent while it is holding something. Says whether the stage has moved.
    pub(crate) fn update(
        &mut self,
        hand: Option<&Hand>,
        head: Vec3,
        dt: f32,
        body: &mut Body,
        ground: &Ground,
    ) -> bool {
        self.arc.clear();
        let landing = self.landing.take();
        let Some(hand) = hand else {
            self.gesture = Gesture::Spent;
            return false;
        };
        let pinching = hand.joints.is_some() && hand.select;
        let at_rest = hand.stick.length() < STICK[1] && !pinching;
        let mut moved = false;
        self.gesture = match self.gesture {
            // It lands where it was last shown: letting go disturbs the aim.
            Gesture::Aiming if at_rest => {
                moved = landing.map(|spot| body.teleport(spot, head)).is_some();
                Gesture::Ready
            }
            _ if at_rest => Gesture::Ready,
            Gesture::Ready if pinching => Gesture::Pinching { seconds: 0.0 },
            Gesture::Ready if hand.stick.y > STICK[0] => Gesture::Aiming,
            Gesture::Ready if hand.stick.x.abs() > STICK[0] => {
                body.turn(-SNAP * hand.stick.x.signum(), head);
                moved = true;
                Gesture::Spent
            }
            Gesture::Pinching { seconds } if seconds < PINCH_TO_AIM_S => {
                Gesture::Pinching { seconds: seconds + dt }
            }
            Gesture::Pinching { .. } => Gesture::Aiming,
            unchanged => unchanged,
        };
        if self.gesture == Gesture::Aiming {
            self.aim(body.space_from_stage() * hand.stage_from_aim, ground);
        }
        moved
    }

    fn aim(&mut self, aim: Pose, ground: &Ground) {
        let (mut at, mut velocity) = (aim.position, aim.forward() * ARC_M_S);
        self.arc.push(at);
        for _ in 1..ARC_POINTS {
            let hit = ground.cast(at, velocity, ARC_STEP_S);
            at += velocity * hit.unwrap_or(ARC_STEP_S);
            velocity.y -= 9.81 * ARC_STEP_S;
            self.arc.push(at);
            if hit.is_some() {
                self.landing = ground.footing(at).filter(|feet| (feet.y - at.y).abs() < 0.3);
                return;
            }
        }
    }
}
