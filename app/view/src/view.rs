//! One person's view: a frame's input goes in, and a scene and its sound come out.

use std::time::Duration;

use glam::Vec3;
use tulgey_scene::{Eye, Hand, Impact, Pass, Pose, Scene, Soundscape, Timbre, Tracking};
use tulgey_world::{PersonId, Sound};

use crate::body::{Body, Travel};
use crate::desk::{self, Desk, Seat};
use crate::draw::{self, OwnHand};
use crate::grab::Grabber;
use crate::look::{Look, Side};
use crate::news::Mailbox;
use crate::notices::Notices;
use crate::pointer::Pointer;
use crate::presence::{FarHand, Held, Presence, pack_fingers};
use crate::visit::{Post, Visit};

/// How often presence is sent while it changes, and while it doesn't.
const PRESENCE_EVERY: [Duration; 2] = [Duration::from_millis(33), Duration::from_secs(1)];
/// After a longer pause than this, nobody walks or turns on for all of it.
const LONGEST_FRAME_S: f32 = 0.5;
const WELCOME: &str = "Point and squeeze or pinch to pick things up. To move, push a stick forward, or hold a pinch on the ground, and let go.";
const WELCOME_FOR: Duration = Duration::from_secs(15);

#[derive(Clone, Copy)]
pub enum Input<'a> {
    /// After `recentred`, the change in each pose is no movement.
    Headset {
        tracking: &'a Tracking,
        recentred: bool,
    },
    Desk(&'a Desk),
    /// The headset is off. Hands let go, and the avatar soon fades.
    Away,
}

#[derive(Default)]
pub struct Output {
    pub scene: Scene,
    pub sound: Soundscape,
    /// A window's camera.
    pub eye: Option<Eye>,
    /// How hard each hand should buzz, from 0 to 1.
    pub pulses: [f32; 2],
    /// Whether the mouse is on something that can be picked up, or is holding it.
    pub over_thing: bool,
}

pub struct View {
    look: Look,
    /// The worlds that are in sight. The person stands in the first.
    pub(crate) visits: Vec<Visit>,
    body: Body,
    has_arrived: bool,
    seat: Seat,
    grabbers: [Grabber; 2],
    travels: [Travel; 2],
    pub(crate) notices: Notices,
    welcomed: bool,
    last_frame: Option<Duration>,
    presented: Option<(Presence, Duration)>,
    pub(crate) output: Output,
}

impl View {
    /// A view from within the world whose news comes to `mailbox`.
    pub fn new(me: PersonId, mailbox: Mailbox, post: impl Post + 'static) -> Self {
        let mut visit = Visit::new(me, mailbox, Box::new(post));
        visit.read_news(0.0, true);
        let (body, has_arrived, seat, grabbers, travels, notices) = Default::default();
        let (welcomed, last_frame, presented, output) = Default::default();
        let (look, visits) = (Look::new(), vec![visit]);
        Self {
            look,
            visits,
            body,
            has_arrived,
            seat,
            grabbers,
            travels,
            notices,
            welcomed,
            last_frame,
            presented,
            output,
        }
    }

    /// Shows a sentence for a few seconds.
    pub fn say(&mut self, text: String) {
        self.notices.say(text, self.last_frame.unwrap_or_default() + Duration::from_secs(8));
    }

    /// `now` is when the frame will be seen, on a clock that never goes back.
    pub fn frame(&mut self, now: Duration, input: Input<'_>) -> &Output {
        let dt = now.saturating_sub(self.last_frame.replace(now).unwrap_or(now)).as_secs_f32();
        self.visits.iter_mut().for_each(|visit| visit.read_news(dt, false));
        self.arrive();
        let step = dt.min(LONGEST_FRAME_S);
        let (stage_from_head, pointers) = self.steer(input, step);
        let space_from_stage = self.body.space_from_stage();
        let head = space_from_stage * stage_from_head;

        for (index, pointer) in (0..).zip(&pointers) {
            let taken = self.grabbers[usize::from(index)].update(
                index,
                pointer.as_ref(),
                &mut self.visits[0],
                now,
            );
            taken.into_iter().for_each(|id| self.grabbers[usize::from(1 - index)].hand_over(id));
        }
        for (index, visit) in self.visits.iter_mut().enumerate() {
            let hands = if index == 0 { &self.grabbers[..] } else { &[] };
            visit.place_things(dt, |id| hands.iter().find_map(|grabber| grabber.leads(id, now)));
        }
        self.notices.update(&mut self.visits[0], now);
        self.present(input, head, &pointers, now);
        self.draw_world(space_from_stage, head.position);
        self.draw_own(input, stage_from_head, step, now);
        self.listen(head);
        self.output.pulses = [0, 1].map(|side| self.grabbers[side].pulse);
        self.output.over_thing = self.grabbers[1].target.id.is_some();
        &self.output
    }

    /// The world exactly as it is now, for a camera at `viewer`. The scene's stage is the space.
    pub fn photograph(&mut self, viewer: Vec3) -> &Scene {
        for visit in &mut self.visits {
            // A second settles all smoothing, and is too short for anyone to fade.
            visit.read_news(1.0, true);
            visit.place_things_exactly();
        }
        self.draw_world(Pose::IDENTITY, viewer);
        &self.output.scene
    }

    fn arrive(&mut self) {
        let visit = &self.visits[0];
        if let (false, Some(ground)) = (self.has_arrived, visit.ground()) {
            self.body.arrive(ground.spawn(visit.person().map_or(0, |person| person.number)));
            // A viewer never gets a number, and stays where the first person would arrive.
            self.has_arrived = visit.person().is_some()
                || visit.standing.role == Some(tulgey_teatime::Role::Viewer);
        }
    }

    /// Moves the body, and gives the head in the stage and each hand's pointer.
    fn steer(&mut self, input: Input<'_>, dt: f32) -> (Pose, [Option<Pointer>; 2]) {
        self.output.eye = None;
        match (input, self.visits[0].ground()) {
            (Input::Desk(desk), ground) => {
                self.body.turn(-desk.look.x, Vec3::ZERO);
                ground
                    .into_iter()
                    .for_each(|ground| self.body.walk(desk.walk, desk.run, dt, ground));
                let eye = self.output.eye.insert(self.seat.eye(desk));
                (
                    eye.stage_from_eye,
                    [None, self.seat.pointer(desk, eye, self.body.space_from_stage())],
                )
            }
            (Input::Headset { tracking, recentred }, Some(ground)) => {
                let (head, mut jumped) = (tracking.stage_from_head, recentred);
                for side in 0..2 {
                    let (hand, grabber) = (tracking.hands[side].as_ref(), &self.grabbers[side]);
                    // A pinch on a thing is a grab, even one that is refused.
                    let grabbing =
                        hand.is_some_and(|hand| hand.select) && grabber.target.id.is_some();
                    let busy = grabber.held().is_some()
                        || (grabbing && !self.travels[side].is_under_way());
                    jumped |= self.travels[side].update(
                        hand.filter(|_| !busy),
                        head.position,
                        dt,
                        &mut self.body,
                        ground,
                    );
                }
                if jumped {
                    self.grabbers.iter_mut().for_each(Grabber::forget_swing);
                }
                let stage = self.body.space_from_stage();
                (head, tracking.hands.map(|hand| Some(Pointer::of_hand(&hand?, stage, dt))))
            }
            (Input::Headset { .. } | Input::Away, _) => (Pose::IDENTITY, [None; 2]),
        }
    }

    fn present(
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
            let ray = grabber
                .target
                .id
                .and(grabber.target.distance)
                .map(|distance| pointer.along(distance));
            let held = grabber.held().map(|(id, pose)| Held { id, pose });
            Some(FarHand {
                pose,
                gripping: pointer.pressed,
                fingers: joints.as_ref().map(pack_fingers),
                ray,
                held,
            })
        });
        let (presence, visit) = (Presence { head, hands }, &self.visits[0]);
        let due = self
            .presented
            .is_none_or(|(last, at)| now >= at + PRESENCE_EVERY[usize::from(last == presence)]);
        // A newcomer shouldn't have to wait for someone who is standing still.
        if due || visit.company_changed {
            visit.present(&presence);
            self.presented = Some((presence, now));
        }
    }

    fn draw_world(&mut self, space_from_stage: Pose, viewer: Vec3) {
        let (scene, visit) = (&mut self.output.scene, &self.visits[0]);
        scene.clear();
        scene.time_s = visit.clock.shown_s();
        scene.passes.push(Pass::new(0, space_from_stage));
        draw::world(visit, &self.grabbers, &self.look, scene.space_mut(0), viewer);
    }

    /// Draws what only this person sees.
    fn draw_own(&mut self, input: Input<'_>, stage_from_head: Pose, dt: f32, now: Duration) {
        let (scene, space_from_stage) = (&mut self.output.scene, self.body.space_from_stage());
        match input {
            Input::Desk(desk) => {
                let mut overlay = self.look.overlay(&mut scene.overlay, desk.size, desk.scale);
                overlay.status(self.notices.status.word());
                self.notices.text().into_iter().for_each(|text| overlay.notice(text));
                if desk.help {
                    overlay.key_help(&desk::KEYS);
                }
            }
            Input::Headset { tracking, .. } => {
                if !std::mem::replace(&mut self.welcomed, true) {
                    self.notices.say(WELCOME.into(), now + WELCOME_FOR);
                }
                let viewer = space_from_stage * stage_from_head.position;
                let mut painter = self.look.painter(scene.space_mut(0), viewer);
                for (index, side) in [Side::Left, Side::Right].into_iter().enumerate() {
                    let Some(hand) = &tracking.hands[index] else { continue };
                    let own = OwnHand {
                        side,
                        hand,
                        grabber: &self.grabbers[index],
                        travel: &self.travels[index],
                    };
                    draw::own_hand(
                        &own,
                        space_from_stage,
                        draw::color_of(&self.visits[0]),
                        &mut painter,
                    );
                }
                // Like a watch, it shows when the left wrist is raised and looked at.
                if let Some(wrist) = tracking.hands[0].map(|hand| hand.stage_from_grip.position)
                    && (wrist - stage_from_head.position).angle_between(stage_from_head.forward())
                        < 0.3
                {
                    painter.label(
                        self.notices.status.word(),
                        space_from_stage * wrist + Vec3::Y * 0.08,
                    );
                }
                let panel = space_from_stage * self.notices.place(stage_from_head, dt);
                self.notices.text().into_iter().for_each(|text| painter.notice(text, panel));
            }
            Input::Away => {}
        }
    }

    fn listen(&mut self, head: Pose) {
        let (sound, visit) = (&mut self.output.sound, &self.visits[0]);
        sound.space_from_head = head;
        sound.ambience =
            visit.ground().map(|ground| ground.ambience(head.position)).unwrap_or_default();
        sound.impacts.clear();
        sound.impacts.extend(visit.impacts.iter().filter(|it| it.space == visit.space()).map(
            |impact| {
                let timbre = match impact.sound {
                    Sound::Block => Timbre::Knock,
                    Sound::Ball => Timbre::Clack,
                    Sound::Turf => Timbre::Thud,
                    Sound::Water => Timbre::Splash,
                };
                Impact { at: impact.at, timbre, speed: impact.speed, size: impact.size }
            },
        ));
    }
}
