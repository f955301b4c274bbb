//! How a hand moves and turns its person. Either hand can do all of it, with or without a controller.

use glam::{Vec2, Vec3};
use tulgey_scene::{Hand, Pose};

use crate::body::Body;
use crate::ground::Ground;
use crate::portals::{Doorway, first_entered};
use crate::preferences::{Movement, Preferences, Turning};
use crate::visit::Visit;

const SNAP: f32 = 30_f32.to_radians();
const TURN_RADIANS_S: f32 = 1.6;
const GLIDE_M_S: f32 = 2.0;
/// Flying, which goes where the hand points, is this much faster.
const FLIGHT: f32 = 1.5;
/// A stick acts beyond the first, and is ready again within the second.
const STICK: [f32; 2] = [0.7, 0.3];
/// A pinch on nothing shorter than this is a grab that missed, and goes nowhere.
const PINCH_TO_AIM_S: f32 = 0.35;
/// A pinch that is pulled this far sideways at once turns, as if it had hold of the world.
const PULL_M: f32 = 0.1;
const PULL_RADIANS_M: f32 = 2.5;
const ARC_M_S: f32 = 10.0;
const ARC_STEP_S: f32 = 0.05;
const ARC_POINTS: usize = 60;

#[derive(Clone, Copy, Default, PartialEq)]
enum Gesture {
    /// Waiting for the stick and the fingers to come to rest.
    #[default]
    Spent,
    Ready,
    Pinching {
        seconds: f32,
        from: Vec3,
    },
    Pulling {
        last: Vec3,
    },
    Aiming,
    Gliding,
}

/// What a hand's travel acts on, in one frame.
pub(crate) struct Journey<'a> {
    pub(crate) body: &'a mut Body,
    pub(crate) ground: &'a Ground,
    pub(crate) doorways: &'a [Doorway],
    pub(crate) visits: &'a [Visit],
    pub(crate) preferences: &'a Preferences,
    pub(crate) stage_from_head: Pose,
    pub(crate) dt: f32,
    /// Set when the stage has jumped, and when it is sliding.
    pub(crate) jumped: bool,
    pub(crate) sliding: bool,
    /// Set for a teleport through a doorway, with where it lands on the far side.
    pub(crate) crossing: Option<(Doorway, Vec3)>,
}

impl Journey<'_> {
    /// `way` is in the stage.
    fn glide(&mut self, way: Vec3) {
        self.body.walk(way * GLIDE_M_S, self.stage_from_head.position, self.dt, self.ground);
        self.sliding = true;
    }

    fn turn(&mut self, angle: f32) {
        self.body.turn(angle, self.stage_from_head.position);
        match self.preferences.turning {
            Turning::Snap => self.jumped = true,
            Turning::Smooth => self.sliding = true,
        }
    }

    fn ahead(&self) -> Vec3 {
        self.stage_from_head.forward().with_y(0.0).normalize_or(Vec3::NEG_Z)
    }

    fn rightward(&self, from: Vec3, to: Vec3) -> f32 {
        (to - from).dot(self.ahead().cross(Vec3::Y))
    }
}

#[derive(Default)]
pub(crate) struct Travel {
    gesture: Gesture,
    /// The teleport's arc in the space, while it is being aimed.
    pub(crate) arc: Vec<Vec3>,
    pub(crate) landing: Option<Vec3>,
    /// The doorway that it goes through. It lands on the far side, and is drawn as seen from this one.
    pub(crate) through: Option<Doorway>,
}

impl Travel {
    pub(crate) fn is_under_way(&self) -> bool {
        !matches!(self.gesture, Gesture::Spent | Gesture::Ready)
    }

    /// `hand` is absent while it is busy. A stick that `strafes` leaves turning to the other one.
    pub(crate) fn update(&mut self, hand: Option<&Hand>, strafes: bool, journey: &mut Journey<'_>) {
        self.arc.clear();
        let (landing, through) = (self.landing.take(), self.through.take());
        let Some(hand) = hand else {
            self.gesture = Gesture::Spent;
            return;
        };
        let pinching = hand.joints.is_some() && hand.select;
        self.gesture = match self.gesture {
            _ if journey.body.is_flying
                && !pinching
                && hand.stick.y.abs() > hand.stick.x.abs().max(STICK[1]) =>
            {
                journey.glide(hand.stage_from_aim.forward() * hand.stick.y * FLIGHT);
                Gesture::Ready
            }
            _ if pinching => self.pinch(hand, journey),
            _ if hand.stick.length() >= STICK[1] => self.push(hand.stick, strafes, journey),
            // It lands where it was last shown: letting go disturbs the aim.
            _ => {
                journey.jumped |= landing.is_some();
                match (landing, through) {
                    (Some(spot), None) => {
                        journey.body.teleport(spot, journey.stage_from_head.position)
                    }
                    (Some(spot), Some(doorway)) => journey.crossing = Some((doorway, spot)),
                    (None, _) => {}
                }
                Gesture::Ready
            }
        };
        if self.gesture == Gesture::Aiming {
            self.aim(journey.body.space_from_stage() * hand.stage_from_aim, journey);
        }
    }

    fn pinch(&self, hand: &Hand, journey: &mut Journey<'_>) -> Gesture {
        let (at, chosen) = (hand.reach, journey.preferences);
        match self.gesture {
            Gesture::Ready => Gesture::Pinching { seconds: 0.0, from: at },
            Gesture::Pinching { from, .. } if journey.rightward(from, at).abs() > PULL_M => {
                if chosen.turning == Turning::Smooth {
                    return Gesture::Pulling { last: at };
                }
                journey.turn(SNAP * journey.rightward(from, at).signum());
                Gesture::Spent
            }
            Gesture::Pinching { seconds, from } if seconds < PINCH_TO_AIM_S => {
                Gesture::Pinching { seconds: seconds + journey.dt, from }
            }
            Gesture::Pinching { .. } | Gesture::Gliding if journey.body.is_flying => {
                journey.glide(hand.stage_from_aim.forward() * FLIGHT);
                Gesture::Gliding
            }
            Gesture::Pinching { .. } if chosen.movement == Movement::Teleport => Gesture::Aiming,
            Gesture::Pinching { .. } | Gesture::Gliding => {
                journey.glide(hand.stage_from_aim.forward().with_y(0.0).normalize_or_zero());
                Gesture::Gliding
            }
            Gesture::Pulling { last } => {
                journey.turn(journey.rightward(last, at) * PULL_RADIANS_M);
                Gesture::Pulling { last: at }
            }
            unchanged => unchanged,
        }
    }

    fn push(&self, stick: Vec2, strafes: bool, journey: &mut Journey<'_>) -> Gesture {
        let (glides, ahead) = (journey.preferences.movement == Movement::Smooth, journey.ahead());
        let sideways = stick.x.abs() > stick.y.abs();
        match self.gesture {
            Gesture::Ready if glides && (strafes || !sideways) => {
                let aside = if strafes { stick.x } else { 0.0 };
                journey
                    .glide((ahead * stick.y + ahead.cross(Vec3::Y) * aside).clamp_length_max(1.0));
            }
            Gesture::Ready if stick.y > STICK[0] => return Gesture::Aiming,
            Gesture::Ready if sideways && journey.preferences.turning == Turning::Smooth => {
                journey.turn(-stick.x * TURN_RADIANS_S * journey.dt);
            }
            Gesture::Ready if stick.x.abs() > STICK[0] => {
                journey.turn(-SNAP * stick.x.signum());
                return Gesture::Spent;
            }
            _ => {}
        }
        self.gesture
    }

    fn aim(&mut self, aim: Pose, journey: &Journey<'_>) {
        let (mut at, mut velocity) = (aim.position, aim.forward() * ARC_M_S);
        let (mut ground, mut near_from_far) = (journey.ground, Pose::IDENTITY);
        // A hand may be through already.
        let mut from = journey.body.space_from_stage() * journey.stage_from_head.position;
        self.arc.push(at);
        for _ in 1..ARC_POINTS {
            let mut hit = ground.cast_at_all(at, velocity, ARC_STEP_S);
            let next = at + velocity * hit.unwrap_or(ARC_STEP_S);
            let entered = [[from, at], [at, next]]
                .into_iter()
                .filter(|_| self.through.is_none())
                .find_map(|path| {
                    let (doorway, way, share) = first_entered(journey.doorways, path)?;
                    let visit = journey.visits.iter().find(|it| it.world() == way.to.world)?;
                    Some((
                        doorway,
                        way.far_from_near,
                        visit.grounds.get(&way.to.space)?,
                        path[0].lerp(path[1], share),
                    ))
                });
            (from, at) = (next, next);
            velocity.y -= 9.81 * ARC_STEP_S;
            if let Some((doorway, motion, far, opening)) = entered {
                (at, velocity, hit) = (motion * opening, motion.rotation * velocity, None);
                (ground, near_from_far, self.through) =
                    (far, motion.inverse(), Some(doorway.clone()));
            }
            self.arc.push(near_from_far * at);
            if hit.is_some() {
                self.landing = ground.footing(at).filter(|feet| (feet.y - at.y).abs() < 0.3);
                return;
            }
        }
    }
}
