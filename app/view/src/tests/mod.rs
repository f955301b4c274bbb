//! The view against a real world, with a link of any delay between them.

mod building;
mod crowds;
mod foreseeing;
mod grabbing;
mod lessons;
mod menus;
mod models;
mod palette;
mod people;
mod portals;
mod room;
mod scripting;
mod shelf;
mod talking;
mod travelling;
mod windows;
mod writing;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use glam::{Quat, Vec2, Vec3};
use tulgey_scene::{Hand, Pose, Tracking};
use tulgey_teatime::protocol::{Fingerprint, Reach, Secret};
use tulgey_teatime::{Event, Invite, Island, Origin, Role, Standing, Ticket};
use tulgey_world::{Kind, Message, ObjectId, PersonId, Property, SpaceId, Template, World};

use crate::notices::Status;
use crate::presence::{FarHand, Presence};
use crate::talk::Manner;
use crate::{Courier, Desk, Input, Lobby, Post, Preferences, Request, View, courier};

const FRAME: Duration = Duration::from_millis(10);
const ME: u8 = 1;
const OTHER: u8 = 2;
const HEAD: Vec3 = Vec3::new(0.0, 1.6, 0.0);

#[derive(Clone, Default)]
struct Outgoing(Rc<RefCell<Vec<Message>>>, Rc<RefCell<shelf::Shelf>>, u8);

impl Post for Outgoing {
    fn send(&self, message: &Message) -> Result<Ticket, String> {
        self.0.borrow_mut().push(message.clone());
        Ok(Origin::pretend(ME, Role::Editor, self.0.borrow().len() as u64).ticket)
    }

    fn present(&self, bytes: &[u8]) {
        self.1.borrow_mut().presented.iter_mut().for_each(|all| all.push(bytes.into()));
    }

    fn invite(&self) -> Invite {
        let reach =
            Reach { addresses: vec!["192.0.2.7:4747".into()], fingerprint: Fingerprint([1; 16]) };
        Invite {
            reach,
            island: postcard::from_bytes(&[self.2; 16]).unwrap(),
            secret: Secret([3; 16]),
        }
    }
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
    lobby: Lobby,
    requests: Vec<Request>,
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
        let (view, delay) = (
            View::new(me, mailbox, outgoing.clone(), Preferences::default()),
            Duration::from_millis(delay_ms),
        );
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
            lobby: Lobby::default(),
            requests: Vec::new(),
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
        self.requests.append(&mut self.view.frame(self.now, input, &self.lobby).requests);
        self.in_flight
            .resize(self.outgoing.0.borrow().len() - self.delivered, self.now + self.delay);
    }

    fn hands(&mut self, frames: usize, hands: [Option<Hand>; 2]) {
        let tracking = Tracking { stage_from_head: Pose::at(HEAD), hands, ..Tracking::default() };
        (0..frames).for_each(|_| {
            self.frame(Input::Headset {
                tracking: &tracking,
                recentred: false,
                offers_passthrough: true,
                worn: true,
            })
        });
    }

    fn hand(&mut self, frames: usize, hand: Hand) {
        self.hands(frames, [None, Some(hand)]);
    }

    fn desk(&mut self, frames: usize, desk: Desk) {
        (0..frames).for_each(|_| {
            self.frame(Input::Desk(&Desk { size: [800, 600], scale: 1.0, ..desk.clone() }))
        });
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
    standing.connected = true;
    bench.courier.hear(&bench.island, &Event::Standing(standing));
    bench.outgoing.1.borrow_mut().is_sending = true;
    bench.hand(1, hand_at(at, false));
    assert_eq!(bench.view.notices.status, Status::Saving);
}

#[test]
fn presence_fits_its_datagram_and_nonsense_is_dropped() {
    let pose = Pose::new(HEAD, Quat::from_rotation_y(1.0));
    let hand = FarHand {
        pose,
        gripping: true,
        is_bare: true,
        fingers: Some([[-7; 3]; 26]),
        ray: Some(HEAD),
        held: None,
    };
    let bytes = Presence {
        head: pose,
        hands: [Some(hand); 2],
        anchor: None,
        manner: Manner::default(),
        space: SpaceId::HOME,
        writing: None,
    }
    .encode();
    assert!(bytes.len() < 300);
    assert!(Presence::decode(&bytes).unwrap().head.rotation.abs_diff_eq(pose.rotation, 1e-4));
    assert_eq!(
        Presence::decode(
            &Presence {
                head: Pose::at(Vec3::NAN),
                hands: [None; 2],
                anchor: None,
                manner: Manner::default(),
                space: SpaceId::HOME,
                writing: None
            }
            .encode()
        ),
        None
    );
    assert_eq!(Presence::decode(&bytes[..50]), None);
}
