//! Moves the body, makes the pointers, and tells the others of both.

use std::time::Duration;

use glam::Vec3;
use tulgey_scene::{Hand, Pose, Tracking};

use super::{Input, View};
use crate::desk;
use crate::grab::Grabber;
use crate::motion::approach;
use crate::pointer::Pointer;
use crate::presence::{FarHand, Presence, pack_fingers};
use crate::tools::Tool;
use crate::travel::Journey;

/// How often presence is sent while it doesn't change.
const STILL_EVERY: Duration = Duration::from_secs(1);
/// Fingers are two thirds of presence. In a crowd they go only with every third.
const FINGERS_EVERY: u32 = 3;
const LINED_UP: &str = "Lined up. To move, walk: teleporting and turning are off until you stop being lined up, in the menu.";

impl View {
    /// Moves the body, and gives the head in the stage and each hand's pointer.
    pub(super) fn steer(&mut self, input: Input<'_>, dt: f32) -> (Pose, [Option<Pointer>; 2]) {
        self.output.eye = None;
        self.body.settle(dt);
        match input {
            Input::Desk(desk) => {
                let (velocity, turn) = desk.travel(dt);
                let velocity =
                    if self.body.is_flying { self.seat.tilted(velocity) } else { velocity };
                self.body.lift = 0.0;
                self.body.turn(turn, Vec3::ZERO);
                if let Some(ground) = self.visits[0].ground() {
                    self.body.walk(velocity, Vec3::ZERO, dt, ground);
                }
                let eye = *self.output.eye.insert(self.seat.eye(desk));
                self.cross_if_due(eye.stage_from_eye);
                (
                    eye.stage_from_eye,
                    [None, self.seat.pointer(desk, &eye, self.body.space_from_stage())],
                )
            }
            Input::Headset { tracking, recentred, .. } => {
                self.body.lift = self.preferences.lift_m();
                if self.travel(input, tracking, dt) | self.line_up(tracking) | recentred {
                    self.grabbers.iter_mut().for_each(Grabber::forget_swing);
                }
                self.portals.last_head.take_if(|_| recentred);
                self.cross_if_due(tracking.stage_from_head);
                let stage = self.body.space_from_stage();
                (
                    tracking.stage_from_head,
                    tracking.hands.map(|hand| Some(Pointer::of_hand(&hand?, stage, dt))),
                )
            }
            Input::Away => {
                self.portals.last_head = None;
                (Pose::IDENTITY, [None; 2])
            }
        }
    }

    /// Says whether the stage has jumped.
    fn travel(&mut self, input: Input<'_>, tracking: &Tracking, dt: f32) -> bool {
        let hands = [0, 1].map(|side| {
            let (hand, grabber) = (tracking.hands[side].as_ref()?, &self.grabbers[side]);
            // A pinch on a thing is a grab, even one that is refused.
            let grabbing =
                hand.select && grabber.target.id.is_some() && !self.travels[side].is_under_way();
            let able = self.is_free(side, input) && self.alignment.anchor().is_none();
            // A bare hand's pinch is its tool's, and so is a stick in the middle of a drag.
            let is_pinch_taken = hand.joints.is_some() && self.kit.tool() != Tool::Move;
            let building = self.kit.is_in(side) && (is_pinch_taken || self.kit.is_busy());
            let is_steering = hand.joints.is_none() && self.player.keys_to.is_some();
            Some(hand).filter(|_| {
                able && !is_steering && !building && !grabbing && grabber.held().is_none()
            })
        });
        let Some(ground) = self.visits[0].ground() else { return false };
        let (body, preferences, stage_from_head) =
            (&mut self.body, &self.preferences, tracking.stage_from_head);
        let mut journey = Journey {
            body,
            ground,
            doorways: &self.portals.doorways,
            visits: &self.visits,
            crossing: None,
            preferences,
            stage_from_head,
            dt,
            jumped: false,
            sliding: self.ride.is_moving,
        };
        let right_can_turn = hands[1].is_some_and(|hand| hand.joints.is_none());
        self.travels[0].update(hands[0], right_can_turn, &mut journey);
        self.travels[1].update(hands[1], false, &mut journey);
        self.vignette += (f32::from(journey.sliding) - self.vignette) * approach(dt, 0.12);
        let Journey { jumped, crossing, .. } = journey;
        if let Some((way, doorway, spot)) =
            crossing.and_then(|(it, spot)| Some((it.way()?, it, spot)))
        {
            self.cross(&doorway, way, stage_from_head);
            self.body.teleport(spot, stage_from_head.position);
        }
        jumped
    }

    /// Says whether the stage has jumped.
    fn line_up(&mut self, tracking: &Tracking) -> bool {
        let just_now = self.alignment.touch(tracking);
        if just_now {
            self.say(LINED_UP.into());
        }
        let visit = &self.visits[0];
        // Everyone follows the lowest id, so that nobody follows in a circle.
        let before_me = visit.company.people.keys().take_while(|id| **id < visit.me);
        self.alignment.defer_to(before_me.filter_map(|id| visit.figures.get(id)?.shown.anchor));
        let tour = visit.company.tour.filter(|tour| tour.space() == visit.space());
        let pinned = visit.ground().and_then(|ground| {
            self.alignment
                .space_from_stage(tracking, tour.map_or(ground.spawn(0), |tour| tour.spot))
        });
        pinned.into_iter().for_each(|stage| self.body.pin(stage));
        just_now
    }

    pub(super) fn present(
        &mut self,
        input: Input<'_>,
        head: Pose,
        pointers: &[Option<Pointer>; 2],
        now: Duration,
    ) {
        let tracked: [Option<Hand>; 2] = match input {
            Input::Headset { tracking, .. } => tracking.hands,
            Input::Desk(_) => [None; 2],
            Input::Away => return,
        };
        let hands = std::array::from_fn(|side| {
            let (pointer, grabber) = (pointers[side]?, &self.grabbers[side]);
            let joints = tracked[side].and_then(|hand| hand.joints);
            let pose = match (&joints, pointer.touch) {
                (Some(joints), _) => self.body.space_from_stage() * joints[0].pose,
                (None, Some(touch)) => touch.grip,
                (None, None) => desk::hand(&pointer),
            };
            // Inside a model, a press points at a part of it for the others.
            let is_shown = grabber.target.id.is_some()
                || (pointer.pressed
                    && self.visits[0]
                        .company
                        .tour
                        .is_some_and(|it| it.space() == self.visits[0].space()));
            let ray = grabber.target.distance.filter(|_| is_shown).map(|it| pointer.along(it));
            let ray = ray.or(self.kit.point(side).filter(|_| pointer.pressed));
            let held = grabber.held();
            let fingers = joints.as_ref().map(pack_fingers);
            Some(FarHand {
                pose,
                gripping: pointer.pressed,
                is_bare: joints.is_some(),
                fingers,
                ray,
                held,
            })
        });
        let (presence, visit) = (
            Presence {
                head,
                hands,
                anchor: self.alignment.anchor(),
                manner: self.talk.manner,
                writing: self.writer.as_ref().map(|it| (it.note, it.ends)),
                space: self.visits[0].space(),
            },
            &self.visits[0],
        );
        self.presence = Some(presence);
        let people = visit.company.people.len();
        let (last, at, count) = self.presented.unwrap_or((presence, Duration::MAX, 0));
        let wait = if last == presence { STILL_EVERY } else { Presence::interval(people) };
        // A newcomer shouldn't have to wait for someone who is standing still.
        let is_for_newcomer = people > std::mem::replace(&mut self.people_seen, people);
        if self.presented.is_none() || now >= at + wait || is_for_newcomer {
            let is_whole =
                !Presence::is_crowd(people) || count % FINGERS_EVERY == 0 || wait == STILL_EVERY;
            let sent = if is_whole { presence } else { presence.without_fingers() };
            visit.present(&sent);
            self.presented = Some((sent.after(&last), now, count.wrapping_add(1)));
        }
    }
}
