//! Takes the person to where they arrive, into and out of a model, and up to a window.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use tulgey_scene::Pose;
use tulgey_teatime::Role;
use tulgey_world::{ObjectId, SpaceId, Tour};

use super::View;
use crate::body::Body;
use crate::grab::Grabber;
use crate::ground::Ground;
use crate::place::Standpoint;

const INSIDE: &str =
    "You are inside the model, with the others. To fly or to step out, use the menu, under Files.";
const WALK: &str = "While you are lined up with the room, you move by walking.";
/// What is gone to fills this much of the sight: the tangents of half its width and height.
const FILLS: [f32; 2] = [0.7, 0.42];
/// A headset stays on the floor unless the eyes would then be off a window's middle by this much.
const OFF_LEVEL_M: f32 = 0.6;
/// The angle from straight ahead within which a thing is well in sight, in a window and a headset.
const IN_SIGHT: [f32; 2] = [0.2, 0.8];

#[derive(Default)]
pub(crate) struct Whereabouts {
    pub(super) has_arrived: bool,
    /// The tour that the person is on, and whether they have been given a place on its floor.
    tour: Option<(Tour, bool)>,
    /// Where they were before it.
    outside: Option<(SpaceId, Body)>,
    revealing: Option<ObjectId>,
    /// From the last frame.
    pub(super) stage_from_head: Pose,
    pub(super) is_at_desk: bool,
}

impl Whereabouts {
    /// The person has gone elsewhere by themselves.
    pub(super) fn leave_tour(&mut self) {
        (self.tour, self.outside, self.revealing) = Default::default();
    }
}

/// A place of one's own near `spot`, on the same floor and in the same room.
pub(super) fn place_near(spot: Vec3, number: u32, ground: &Ground) -> Vec3 {
    let ring = (0..24).map(|place| {
        Quat::from_rotation_y(place as f32 * TAU * 0.382) * Vec3::X * (place as f32).sqrt() * 1.15
    });
    let free =
        ring.filter(|way| ground.cast(spot + Vec3::Y, *way, 1.0).is_none() || *way == Vec3::ZERO);
    let places = free.filter_map(|way| ground.footing(spot + way));
    let places: Vec<_> = places.filter(|feet| (feet.y - spot.y).abs() < 0.3).collect();
    places.get(number as usize % places.len().max(1)).copied().unwrap_or(spot)
}

impl View {
    /// The places round the person.
    pub fn standpoint(&self) -> Option<Standpoint> {
        let (visit, stage) = (&self.visits[0], self.body.space_from_stage());
        let (head, feet_y) =
            (stage * self.whereabouts.stage_from_head, stage.position.y - self.body.lift);
        Some(Standpoint::of(head, feet_y, visit.space(), visit.ground()?))
    }

    /// `was_in` is the space that the person was in during the last frame.
    pub(super) fn arrive(&mut self, was_in: SpaceId) {
        if !self.whereabouts.has_arrived {
            self.visits[0].prepare(SpaceId::HOME, true);
        }
        let (visit, at) = (&self.visits[0], &mut self.whereabouts);
        let number = visit.person().map_or(0, |person| person.number);
        if let (false, Some(ground)) = (at.has_arrived, visit.grounds.get(&SpaceId::HOME)) {
            at.outside
                .as_mut()
                .map_or(&mut self.body, |(_, body)| body)
                .arrive(ground.spawn(number));
            // A viewer never gets a number, and stays where the first person would arrive.
            at.has_arrived = visit.person().is_some() || visit.standing.role == Some(Role::Viewer);
        }
        // A lost link takes a person out of the world for a moment, and must not move them.
        let tour = visit.company.tour.filter(|tour| tour.space() == visit.space());
        let (head, was) = (at.stage_from_head.position, at.tour);
        match (tour, was) {
            (Some(tour), Some((was, false))) if tour == was => {
                if let Some(ground) = visit.ground().filter(|ground| !ground.reliefs.is_empty()) {
                    self.body.teleport(place_near(tour.spot, number, ground), head);
                    at.tour = Some((tour, true));
                }
                return;
            }
            (Some(tour), _) if Some(tour) != was.map(|it| it.0) => {
                at.outside.get_or_insert((was_in, self.body));
                at.tour = Some((tour, false));
                self.body.teleport(tour.spot, head);
                self.say(INSIDE.into());
            }
            (None, Some(_)) => {
                let (space, body) = at.outside.take().unwrap_or((SpaceId::HOME, Body::default()));
                (self.body, at.tour) = (body, None);
                self.visits[0].go(space);
            }
            _ => return,
        }
        self.select(tour.filter(|_| self.whereabouts.is_at_desk).map(|tour| tour.model));
        self.grabbers.iter_mut().for_each(Grabber::forget_swing);
    }

    /// Selects what the person has just brought in, and shows them where it is once it is there.
    pub fn reveal(&mut self, id: ObjectId) {
        self.select(Some(id));
        self.whereabouts.revealing = Some(id);
    }

    /// A window's camera turns to it. Nothing turns a headset, so that is told which way to look.
    pub(super) fn look_for_newcomer(&mut self, head: Pose) {
        let Some(placed) = self.whereabouts.revealing.and_then(|id| self.gallery.get(id)) else {
            return;
        };
        let (middle, stage_from_head) = (placed.pose.position, self.whereabouts.stage_from_head);
        self.whereabouts.revealing = None;
        let (sight, seen) = (middle - head.position, head.inverse() * middle);
        let off = seen.angle_between(Vec3::NEG_Z);
        // Someone who has walked off meanwhile has other things in mind.
        if placed.is_place() || sight.length() > 3.0 || self.grabbers[1].held().is_some() {
            return;
        }
        if self.whereabouts.is_at_desk && off > IN_SIGHT[0] {
            self.body.face(sight, stage_from_head.forward());
            self.seat.look_along(sight);
        } else if off > IN_SIGHT[1] && self.notices.text().is_none() {
            self.say(format!("It is to your {}.", if seen.x < 0.0 { "left" } else { "right" }));
        }
    }

    /// Puts the person on the nearest floor that they can stand on, at the level of `spot` if there is one.
    pub(super) fn travel_to(&mut self, spot: Vec3) {
        let Some(ground) = self.visits[0].ground() else { return };
        let spot = spot.with_y(spot.y.max(ground.terrain(spot)));
        let round = (0..24).map(|place| {
            Quat::from_rotation_y(place as f32 * TAU * 0.382)
                * Vec3::X
                * (place as f32).sqrt()
                * 0.4
        });
        match round.filter_map(|way| ground.footing(spot + way)).next() {
            _ if self.alignment.anchor().is_some() => self.say(WALK.into()),
            Some(feet) => self.body.teleport(feet, self.whereabouts.stage_from_head.position),
            None => self.say("There is nowhere to stand there.".into()),
        }
        self.grabbers.iter_mut().for_each(Grabber::forget_swing);
    }

    pub(super) fn may_jump(&mut self) -> bool {
        let is_lined_up = self.alignment.anchor().is_some();
        if is_lined_up {
            self.say(WALK.into());
        }
        !is_lined_up
    }

    pub(super) fn stand(&mut self, feet: Vec3, facing: Vec3) {
        let head = self.whereabouts.stage_from_head;
        self.body.face(facing, head.forward());
        self.body.teleport(feet, head.position);
        self.seat.look_along(facing);
        self.grabbers.iter_mut().for_each(Grabber::forget_swing);
    }

    /// A headset stays on the floor if that leaves its eyes near there.
    pub(super) fn stand_at(&mut self, eye: Vec3, looking_at: Vec3) {
        let (Some(ground), head) = (self.visits[0].ground(), self.whereabouts.stage_from_head)
        else {
            return;
        };
        if self.alignment.anchor().is_some() {
            return self.say(WALK.into());
        }
        let feet = eye - Vec3::Y * (head.position.y + self.body.lift);
        let floor = ground.floor(eye);
        let is_standing =
            feet.y < floor || (feet.y - floor < OFF_LEVEL_M && !self.whereabouts.is_at_desk);
        let feet = if is_standing { feet.with_y(floor) } else { feet };
        let sight = looking_at - (feet + Vec3::Y * head.position.y);
        self.stand(feet, sight);
    }

    pub(super) fn fly(&mut self, on: bool) {
        self.body.is_flying = on;
        let under_head =
            self.body.space_from_stage() * self.whereabouts.stage_from_head.position.with_y(0.0);
        if let Some(ground) = self.visits[0].ground().filter(|_| !on) {
            self.body.land(ground.floor(under_head + Vec3::Y));
        }
    }

    /// Puts the person square in front of a window or a model, where all of it can be seen.
    pub(super) fn go_to(&mut self, id: ObjectId) {
        let (Some(placed), Some(ground)) = (self.gallery.get(id), self.visits[0].ground()) else {
            return;
        };
        let size = placed.window().map_or(placed.size.truncate(), |window| window.whole().size);
        let distance =
            (size / 2.0 / glam::Vec2::from(FILLS)).max_element().max(0.5) + placed.size.z / 2.0;
        // It goes in the middle of what the palette leaves free.
        let covered =
            self.output.eye.map_or(0.0, |eye| eye.fov.right.tan() * self.shell.covered_share);
        let distance = distance / (1.0 - self.shell.covered_share);
        let middle = placed.pose * (Vec3::X * covered * distance);
        let head = self.whereabouts.stage_from_head;
        let facing = placed.pose.rotation * Vec3::Z;
        let wall =
            ground.cast(middle, facing, distance + 0.3).filter(|_| placed.window().is_some());
        let eye = middle + facing * wall.map_or(distance, |wall| (wall - 0.3).max(0.2));
        let standing = ground.footing(eye.with_y(ground.floor(eye))).filter(|feet| {
            let is_level = (feet.y + head.position.y + self.body.lift - eye.y).abs() < OFF_LEVEL_M;
            placed.window().is_none() || (is_level && !self.whereabouts.is_at_desk)
        });
        let feet = standing.unwrap_or(eye - Vec3::Y * (head.position.y + self.body.lift));
        let sight = middle - (feet + Vec3::Y * head.position.y);
        self.stand(feet, sight);
    }
}
