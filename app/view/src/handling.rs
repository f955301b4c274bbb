//! How a held thing answers the hand: carried, swung on its hinge, or for a window turned by a side or resized by a corner.

use glam::{Quat, Vec3};
use tulgey_scene::Pose;
use tulgey_world::{Dial, Kind, ObjectId};

use crate::pointer::Pointer;
use crate::visit::Visit;
use crate::window::Window;

/// A window's longer side stays within these.
const LONGER_SIDE_M: [f32; 2] = [0.15, 30.0];
/// A side that is dragged by half the window's width turns it by this.
const TURN_RADIANS: f32 = 1.2;
/// A press that moves less than this share of its distance only selects.
pub(crate) const SLACK: f32 = 0.012;

/// Where someone with a mouse holds a tool.
const BESIDE_THE_EYE: Vec3 = Vec3::new(0.2, -0.18, -0.55);

pub(crate) enum Handling {
    Carry {
        hand_from_thing: Pose,
        /// Where the hand began, until it has moved enough to mean it.
        stuck_at: Option<Vec3>,
    },
    Swing {
        /// Its x is the axis.
        hinge: Pose,
        /// The thing, and the point of it that is held, as they were at first.
        from: (Pose, Vec3),
        /// How far it has been turned since, and may be.
        angle: f32,
        limits: [f32; 2],
    },
    /// A scripted tool, whose +z follows the ray.
    Wield,
    Turn {
        window: Window,
        from: Vec3,
        right: Vec3,
    },
    Resize {
        window: Window,
        /// How far from the middle it was taken hold of.
        reach_m: f32,
    },
}

fn reach_m(window: &Window, pointer: &Pointer, distance: Option<f32>) -> Option<f32> {
    Some(pointer.on(window, distance.is_none())?.length().max(0.01))
}

impl Handling {
    pub(crate) fn carry(
        pose: Pose,
        is_sticky: bool,
        pointer: &Pointer,
        distance: Option<f32>,
    ) -> Self {
        let hand = pointer.carrier(distance);
        Self::Carry {
            hand_from_thing: hand.inverse() * pose,
            stuck_at: is_sticky.then_some(hand.position),
        }
    }

    /// For a thing that hangs on a hinge from something that is fixed.
    pub(crate) fn swing(id: ObjectId, held: Vec3, visit: &Visit) -> Option<Self> {
        let is_fixed = |id| visit.part(id).is_some_and(|(shown, _)| !shown.thing.loose);
        let (_, joint) = visit.joints_of(id).find(|(_, it)| {
            it.kind != Kind::Spring
                && it.traits().joint.is_some_and(|it| it.other.is_none_or(is_fixed))
        })?;
        let ([own, hinge], shown) =
            (visit.ends_of(joint)?, visit.things.get(&id).filter(|it| visit.is_loose(it))?);
        let turned = hinge.rotation.inverse() * own.rotation;
        let (already, swing) = (2.0 * (turned.x / turned.w).atan(), joint.dial(Dial::Swing));
        let swing = if swing < 180.0 { swing.to_radians() } else { f32::MAX };
        let limits = [(-swing - already).min(0.0), (swing - already).max(0.0)];
        Some(Self::Swing { hinge, from: (shown.pose, held), angle: 0.0, limits })
    }

    pub(crate) fn turn(window: Window, pointer: &Pointer, distance: Option<f32>) -> Self {
        let right = pointer.aim.forward().cross(Vec3::Y).normalize_or(Vec3::X);
        Self::Turn { window, from: pointer.carrier(distance).position, right }
    }

    pub(crate) fn resize(window: Window, pointer: &Pointer, distance: Option<f32>) -> Option<Self> {
        Some(Self::Resize { window, reach_m: reach_m(&window, pointer, distance)? })
    }

    /// Its new pose, unless that is as it was.
    pub(crate) fn pose(&mut self, pointer: &Pointer, distance: Option<f32>) -> Option<Pose> {
        let hand = pointer.carrier(distance);
        match self {
            Self::Carry { hand_from_thing, stuck_at } => {
                stuck_at.take_if(|at| at.distance(hand.position) > SLACK * distance.unwrap_or(1.0));
                stuck_at.is_none().then(|| hand * *hand_from_thing)
            }
            Self::Swing { hinge, from: (pose, held), angle, limits } => {
                let turned = |angle| {
                    *hinge * Pose::new(Vec3::ZERO, Quat::from_rotation_x(angle)) * hinge.inverse()
                };
                // A ray says well where it points, and badly how far.
                let miss = |angle: f32| {
                    let (off, way) = (turned(angle) * *held - hand.position, pointer.aim.forward());
                    (off - way * off.dot(way) * if distance.is_some() { 0.9 } else { 0.0 }).length()
                };
                for step in [0.1, 0.01, 0.001] {
                    let tried =
                        (-8..=8).map(|it| (*angle + it as f32 * step).clamp(limits[0], limits[1]));
                    *angle = tried.min_by(|a, b| miss(*a).total_cmp(&miss(*b))).unwrap_or(*angle);
                }
                Some(turned(*angle) * *pose)
            }
            Self::Turn { window, from, right } => {
                let angle =
                    (hand.position - *from).dot(*right) / (window.size.x / 2.0) * TURN_RADIANS;
                let rotation = Quat::from_rotation_y(angle) * window.pose.rotation;
                Some(Pose { rotation, ..window.pose })
            }
            Self::Wield => {
                let at = if pointer.touch.is_some() { Vec3::ZERO } else { BESIDE_THE_EYE };
                Some(pointer.aim * Pose::new(at, Quat::from_rotation_y(std::f32::consts::PI)))
            }
            // A portal stays on its sill.
            Self::Resize { window, .. } if window.kind == Kind::Portal => {
                let window = *window;
                Some(
                    window.pose
                        * Pose::at(
                            Vec3::Y * (self.size(pointer, distance)?.y - window.size.y) / 2.0,
                        ),
                )
            }
            Self::Resize { .. } => None,
        }
    }

    /// Its new size, which keeps its shape and its middle.
    pub(crate) fn size(&self, pointer: &Pointer, distance: Option<f32>) -> Option<Vec3> {
        let Self::Resize { window, reach_m: first } = self else { return None };
        let (longer, [least, most]) = (window.size.truncate().max_element(), LONGER_SIDE_M);
        let wanted = longer * reach_m(window, pointer, distance)? / first;
        let flat = window.size.truncate() * wanted.clamp(least, most) / longer;
        Some(flat.extend(window.size.z).max(Vec3::splat(0.001)))
    }
}
