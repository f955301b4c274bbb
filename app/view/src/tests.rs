//! The view against a real world, with a link of any delay between them.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use glam::{Quat, Vec2, Vec3};
use tulgey_scene::{Hand, Pose, Tracking};
use tulgey_teatime::{Event, Island, Origin, Role, Standing, Ticket};
use tulgey_world::{Kind, Message, ObjectId, PersonId, Property, SpaceId, Template, World};

use crate::notices::Status;
use crate::presence::{FarHand, Presence};
use crate::{Courier, Desk, Input, Post, View, courier};

const FRAME: Duration = Duration::from_millis(10);
const ME: u8 = 1;
const OTHER: u8 = 2;
const HEAD: Vec3 = Vec3::new(0.0, 1.6, 0.0);

#[derive(Clone, Default)]
struct Outgoing(Rc<RefCell<Vec<Message>>>);

impl Post for Outgoing {
    fn send(&self, message: &Message) -> Result<Ticket, String> {
        self.0.borrow_mut().push(message.clone());
        Ok(Origin::pretend(ME, Role::Editor, self.0.borrow().len() as u64).ticket)
    }

    fn present(&self, _: Vec<u8>) {}
}

struct Bench {
    island: Island<World>,
    courier: Courier,
    view: View,
    outgoing: Outgoing,
    /// When each message that is on its way arrives.
    in_flight: VecDeque<Duration>,
    delivered: usize,
    delay: Duration,
    now: Duration,
    others_sent: u64,
}

impl Bench {
    fn new(template: Template, delay_ms: u64) -> Self {
        let ((mut courier, mailbox), mut island) = (courier(), template.begin(7));
        for (who, name) in [(ME, "Me"), (OTHER, "Ann")] {
            let enter = Message::Enter { space: SpaceId::HOME, name: name.into() };
            island.receive(&Origin::pretend(who, Role::Editor, 0), enter).unwrap();
        }
        let mut standing = Standing::default();
        (standing.connected, standing.role) = (true, Some(Role::Editor));
        courier.hear(&island, &Event::Loaded);
        courier.hear(&island, &Event::Standing(standing));
        let outgoing = Outgoing::default();
        let me = PersonId::of(&Origin::pretend(ME, Role::Editor, 0).sender);
        let (view, delay) =
            (View::new(me, mailbox, outgoing.clone()), Duration::from_millis(delay_ms));
        Self {
            island,
            courier,
            view,
            outgoing,
            in_flight: VecDeque::new(),
            delivered: 0,
            delay,
            now: Duration::ZERO,
            others_sent: 0,
        }
    }

    fn other_sends(&mut self, message: Message) -> ObjectId {
        self.others_sent += 1;
        let from = Origin::pretend(OTHER, Role::Editor, self.others_sent);
        self.island.receive(&from, message).unwrap();
        ObjectId::made_by(&from.sender, from.ticket)
    }

    fn block(&mut self, at: Vec3) -> ObjectId {
        let properties = vec![Property::At(at), Property::Physics(true)];
        self.other_sends(Message::Create { space: SpaceId::HOME, kind: Kind::Box, properties })
    }

    fn frame(&mut self, input: Input<'_>) {
        self.now += FRAME;
        self.island.advance(self.island.now() + FRAME);
        while self.in_flight.pop_front_if(|due| *due <= self.now).is_some() {
            let message = self.outgoing.0.borrow()[self.delivered].clone();
            self.delivered += 1;
            let from = Origin::pretend(ME, Role::Editor, self.delivered as u64);
            let outcome = self.island.receive(&from, message);
            self.courier.hear(&self.island, &Event::Outcome(from.ticket, outcome));
        }
        for event in
            self.island.take_signals().into_iter().map(Event::Signal).chain([Event::Advanced])
        {
            self.courier.hear(&self.island, &event);
        }
        self.view.frame(self.now, input);
        self.in_flight
            .resize(self.outgoing.0.borrow().len() - self.delivered, self.now + self.delay);
    }

    fn hands(&mut self, frames: usize, hands: [Option<Hand>; 2]) {
        let tracking = Tracking { stage_from_head: Pose::at(HEAD), hands, ..Tracking::default() };
        (0..frames)
            .for_each(|_| self.frame(Input::Headset { tracking: &tracking, recentred: false }));
    }

    fn hand(&mut self, frames: usize, hand: Hand) {
        self.hands(frames, [None, Some(hand)]);
    }

    fn desk(&mut self, frames: usize, desk: Desk) {
        (0..frames)
            .for_each(|_| self.frame(Input::Desk(&Desk { size: [800, 600], scale: 1.0, ..desk })));
    }

    fn shown(&self, id: ObjectId) -> Vec3 {
        self.view.visits[0].things[&id].pose.position
    }

    fn head(&self) -> Pose {
        self.view.output.sound.space_from_head
    }
}

fn hand_at(at: Vec3, select: bool) -> Hand {
    Hand {
        stage_from_grip: Pose::at(at),
        stage_from_aim: Pose::at(at),
        reach: at,
        select,
        ..Hand::default()
    }
}

#[test]
fn on_a_slow_link_a_held_thing_is_in_the_hand_at_once_and_a_throw_never_jumps_back() {
    let mut bench = Bench::new(Template::Empty, 150);
    let start = Vec3::new(0.0, 0.25, -0.5);
    let id = bench.block(start);
    bench.hand(100, hand_at(start, false));
    let (rest, velocity) = (bench.shown(id), Vec3::new(3.0, 4.0, 0.0));
    for frame in 0..=40_u8 {
        let moved = velocity * FRAME.as_secs_f32() * f32::from(frame);
        bench.hand(1, hand_at(start + moved, frame < 40));
        assert!(bench.shown(id).distance(rest + moved) < 1e-4, "frame {frame}");
    }
    let Some(Message::Release { throw: Some(throw), .. }) =
        bench.outgoing.0.borrow().last().cloned()
    else {
        panic!()
    };
    assert!(throw.velocity.distance(velocity) < 0.01, "{throw:?}");
    for _ in 0..80 {
        let before = bench.shown(id).x;
        bench.hands(1, [None; 2]);
        assert!(bench.shown(id).x >= before - 1e-3, "{before} to {}", bench.shown(id).x);
    }
    bench.hands(500, [None; 2]);
    assert!(bench.shown(id).distance(bench.island.model().object(id).unwrap().placement.at) < 1e-3);
    assert!(bench.shown(id).x > 4.0);
}

#[test]
fn the_loser_of_a_race_lets_go_and_is_told_who_won() {
    let mut bench = Bench::new(Template::Empty, 100);
    let at = Vec3::new(0.0, 0.25, -0.5);
    let id = bench.block(at);
    bench.hand(50, hand_at(at, false));
    bench.hand(1, hand_at(at, true));
    bench.other_sends(Message::Grab { id });
    bench.hand(100, hand_at(at + Vec3::Y, true));
    assert!(bench.shown(id).distance(at) < 0.01);
    assert_eq!(bench.view.notices.text(), Some("Ann is holding that."));
}

#[test]
fn a_thing_passes_from_hand_to_hand_and_drops_when_tracking_is_lost() {
    let mut bench = Bench::new(Template::Empty, 20);
    let at = Vec3::new(0.0, 0.25, -0.5);
    let (id, up) = (bench.block(at), at + Vec3::Y);
    bench.hand(50, hand_at(at, false));
    bench.hand(1, hand_at(at, true));
    bench.hand(10, hand_at(up, true));
    bench.hands(10, [Some(hand_at(up, true)); 2]);
    bench.hands(600, [Some(hand_at(up, true)), Some(hand_at(up, false))]);
    assert!(bench.island.model().object(id).unwrap().placement.at.distance(up) < 0.01);
    bench.hands(200, [None; 2]);
    assert!(bench.shown(id).distance(at) < 0.02);
}

#[test]
fn a_mouse_drags_along_the_floor_and_its_wheel_pushes_away() {
    let mut bench = Bench::new(Template::Empty, 0);
    let id = bench.block(Vec3::new(0.0, 0.25, -4.0));
    let mouse = |y, pressed| Desk { cursor: Some(Vec2::new(400.0, y)), pressed, ..Desk::default() };
    bench.desk(50, mouse(480.0, false));
    bench.desk(2, mouse(480.0, true));
    bench.desk(2, mouse(599.0, true));
    assert!((bench.shown(id).y - 0.25).abs() < 0.01, "{}", bench.shown(id));
    bench.desk(2, mouse(300.0, true));
    let before = bench.shown(id);
    bench.desk(3, Desk { wheel: 1.0, ..mouse(300.0, true) });
    assert!(before.y > 1.4 && bench.shown(id).z < before.z - 1.0, "{before} {}", bench.shown(id));
}

#[test]
fn walking_follows_the_ground_and_stops_at_deep_water() {
    let mut bench = Bench::new(Template::Island, 0);
    bench.desk(1, Desk { look: Vec2::new(-0.15, 0.0), ..Desk::default() });
    bench.desk(1000, Desk { walk: Vec2::Y, run: true, ..Desk::default() });
    let (head, sea) = (bench.head().position, tulgey_world::landscape::SEA_LEVEL);
    assert!(head.z < -18.0 && head.y < 1.0 && head.y > sea + 1.0, "{head}");
}

#[test]
fn a_stick_teleports_to_its_arc_and_snaps_once_for_each_push() {
    let mut bench = Bench::new(Template::Empty, 0);
    let stick = |x, y| Hand { stick: Vec2::new(x, y), ..hand_at(Vec3::Y, false) };
    for (x, y) in [(0.0, 0.0), (0.0, 1.0), (0.0, 0.0), (1.0, 0.0), (0.0, 0.0)] {
        bench.hand(20, stick(x, y));
    }
    // Level from a metre up, the arc falls for about 0.45 s at 10 m/s.
    assert!(bench.head().position.distance(HEAD + Vec3::NEG_Z * 4.6) < 0.3, "{:?}", bench.head());
    assert!(
        bench.head().rotation.angle_between(Quat::from_rotation_y(-30_f32.to_radians())) < 0.01
    );
}

#[test]
fn a_bare_hand_teleports_by_a_long_pinch_and_not_by_a_short_one() {
    let mut bench = Bench::new(Template::Empty, 0);
    let bare = |select| Hand { joints: Some(Default::default()), ..hand_at(Vec3::Y, select) };
    for (frames, travelled) in [(15, false), (60, true)] {
        bench.hand(5, bare(false));
        bench.hand(frames, bare(true));
        bench.hand(5, bare(false));
        assert_eq!(bench.head().position.z < -4.0, travelled);
    }
}

#[test]
fn the_status_says_saving_only_while_the_disk_is_slow() {
    let mut bench = Bench::new(Template::Empty, 0);
    let at = Vec3::new(0.0, 0.25, -0.5);
    bench.block(at);
    bench.hand(20, hand_at(at, false));
    assert_eq!(bench.view.notices.status, Status::Saved);
    bench.hand(50, hand_at(at, false));
    assert_eq!(bench.view.notices.status, Status::Saving);
    let mut standing = bench.view.visits[0].standing.clone();
    standing.saved = bench.view.visits[0].sent;
    for (connected, trouble, status) in [
        (true, None, Status::Saved),
        (true, Some("full".to_owned()), Status::NotSaved),
        (false, None, Status::Reconnecting),
    ] {
        (standing.connected, standing.trouble) = (connected, trouble);
        bench.courier.hear(&bench.island, &Event::Standing(standing.clone()));
        bench.hand(1, hand_at(at, false));
        assert_eq!(bench.view.notices.status, status);
    }
}

#[test]
fn presence_fits_its_datagram_and_nonsense_is_dropped() {
    let pose = Pose::new(HEAD, Quat::from_rotation_y(1.0));
    let hand =
        FarHand { pose, gripping: true, fingers: Some([[-7; 3]; 26]), ray: Some(HEAD), held: None };
    let bytes = Presence { head: pose, hands: [Some(hand); 2] }.encode();
    assert!(bytes.len() < 300);
    assert!(Presence::decode(&bytes).unwrap().head.rotation.abs_diff_eq(pose.rotation, 1e-4));
    assert_eq!(
        Presence::decode(&Presence { head: Pose::at(Vec3::NAN), hands: [None; 2] }.encode()),
        None
    );
    assert_eq!(Presence::decode(&bytes[..50]), None);
}
