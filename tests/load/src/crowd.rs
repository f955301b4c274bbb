//! People in headsets: the real client and the real view, with made-up tracking and nothing drawn.

use std::rc::Rc;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;
use glam::{Quat, Vec3};
use serde_json::json;
use tulgey_client::{Client, Device, Event, Invite, Island, Options, Ticket};
use tulgey_scene::{Hand, Joint, Pose, Tracking};
use tulgey_view::*;
use tulgey_world::{
    File, Kind, Message, ObjectId, PersonId, Property, Share, Signal, SpaceId, World,
};

use crate::{chance, now, spread};

const FRAME: Duration = Duration::from_micros(13_889);
const VOICE_FRAME: Duration = Duration::from_millis(20);
/// 20 ms at 24 kbit/s, with its number and its peak.
const VOICE_BYTES: usize = 65;
const INPUTS_A_SECOND: f64 = 20.0;
const INPUT: &str = "Input at ";

#[derive(Args)]
pub(crate) struct Crowd {
    invite: Invite,
    people: usize,
    /// So many of them speak without pause
    #[arg(long, default_value_t = 0)]
    speakers: usize,
    /// They take turns to change something, and it prints how soon the others' frames had that
    #[arg(long)]
    inputs: bool,
}

#[derive(Clone)]
struct Line(Rc<Client<World>>);

impl Post for Line {
    fn send(&self, message: &Message) -> Result<Ticket, String> {
        self.0.send(message).map_err(|why| why.to_string())
    }

    fn present(&self, bytes: &[u8]) {
        self.0.present_copy(bytes);
    }

    fn invite(&self) -> Invite {
        self.0.invite()
    }
}

impl Supply for Line {
    fn file(&self, _: &File, _: f32) -> Supplied {
        Supplied::Missing
    }

    fn is_sending(&self) -> bool {
        false
    }

    fn later(&self, work: Box<dyn FnOnce() + Send>) {
        std::thread::spawn(work);
    }

    fn screen(&self, _: ObjectId, _: &Share) -> Option<Frame> {
        None
    }

    fn operate(&self, _: ObjectId, _: Operation) {}
}

/// When an input was made, and when it was executed here.
type Heard = mpsc::Receiver<[Duration; 2]>;

fn join(invite: &Invite, number: usize) -> Result<(Client<World>, Mailbox, Heard)> {
    let ((mut courier, mailbox), (tell, heard)) = (courier(), mpsc::channel());
    let mut made = None;
    let listen = move |island: &Island<World>, event: Event<World>| {
        courier.hear(island, &event);
        match event {
            Event::Signal(Signal::Changed(id)) => {
                let name = island
                    .model()
                    .object(id)
                    .and_then(|it| it.name.strip_prefix(INPUT)?.split_once(' '));
                let theirs = name.filter(|(_, by)| by.parse() != Ok(number));
                made = theirs.and_then(|(at, _)| at.parse().ok()).map(Duration::from_micros);
            }
            Event::Advanced => {
                made.take().into_iter().for_each(|made| _ = tell.send([made, now()]))
            }
            _ => {}
        }
    };
    let client = Client::join(invite, &Device::ephemeral(), Options::default(), listen)?;
    client
        .greet(&Message::Enter { space: SpaceId::HOME, name: format!("Pupil {}", number + 1) })?;
    client.settle()?;
    Ok((client, mailbox, heard))
}

/// They stand a few steps ahead of where they have arrived, and sway and wave.
fn tracking(number: usize, time_s: f32) -> Tracking {
    let swing = (time_s * 2.0 + number as f32).sin();
    let at = Vec3::new(swing * 0.1, 1.6, -6.5);
    let stage_from_head = Pose::new(at, Quat::from_rotation_y(3.1 + swing * 0.3));
    let hand = |side: f32| {
        let palm = stage_from_head
            * Pose::new(
                Vec3::new(side * 0.25, swing * 0.1 - 0.35, -0.3),
                Quat::from_rotation_x(0.9),
            );
        let joint = |index: usize| {
            let (finger, along) = (index.div_ceil(5) as f32, ((index + 4) % 5) as f32);
            let at = Vec3::new(
                (finger - 3.0) * 0.02 * side,
                along * along * -0.002 * (1.0 + swing),
                along * -0.025,
            );
            Joint { pose: if index < 2 { palm } else { palm * Pose::at(at) }, radius: 0.009 }
        };
        let joints = Some(std::array::from_fn(joint));
        Some(Hand {
            stage_from_grip: palm,
            stage_from_aim: palm,
            reach: palm.position,
            joints,
            ..Hand::default()
        })
    };
    Tracking { stage_from_head, hands: [-1.0, 1.0].map(hand), ..Tracking::default() }
}

impl Crowd {
    pub(crate) fn run(self) -> Result<()> {
        let (began, invite) = (now(), &self.invite);
        let joined: Result<Vec<_>> = std::thread::scope(|scope| {
            let all: Vec<_> =
                (0..self.people).map(|number| scope.spawn(move || join(invite, number))).collect();
            all.into_iter().map(|it| it.join().expect("joining doesn't panic")).collect()
        });
        let (last_in, lobby) = (now() - began, Lobby::default());
        let mut people = Vec::new();
        for (client, mailbox, heard) in joined? {
            let line = Line(client.into());
            let view = View::new(
                PersonId::of(&line.0.sender()),
                mailbox,
                line.clone(),
                Preferences::default(),
            );
            people.push((line, view, heard));
        }
        let first = people[0].0.0.clone();
        let target =
            Message::Create { space: SpaceId::HOME, kind: Kind::Group, properties: Vec::new() };
        let target = self
            .inputs
            .then(|| first.send(&target))
            .transpose()?
            .map(|it| ObjectId::made_by(&first.sender(), it));
        let input = std::thread::spawn(|| std::io::stdin().lines().count());
        let (mut due, mut voice_due, mut executed, mut shown) =
            (now(), now(), Vec::new(), Vec::new());
        // Their frames are spread evenly, as those of separate headsets are.
        for (count, number) in
            (0..self.people).cycle().enumerate().take_while(|_| !input.is_finished())
        {
            if count == 72 * self.people {
                println!("{}", json!({ "last_in_s": last_in.as_secs_f64() }));
                (executed, shown) = Default::default();
            }
            due = (due + FRAME / self.people as u32).max(now().saturating_sub(FRAME));
            std::thread::sleep(due.saturating_sub(now()));
            let (line, view, heard) = &mut people[number];
            if let Some(id) = target
                .filter(|_| chance() < INPUTS_A_SECOND * FRAME.as_secs_f64() / self.people as f64)
            {
                let name = format!("{INPUT}{} {number}", now().as_micros());
                line.0.send(&Message::Set { id, properties: vec![Property::Name(name)] })?;
            }
            let (news, tracking) =
                (heard.try_iter().collect::<Vec<_>>(), tracking(number, now().as_secs_f32()));
            view.frame(
                now(),
                Input::Headset {
                    tracking: &tracking,
                    recentred: false,
                    offers_passthrough: false,
                    worn: true,
                },
                &lobby,
            );
            executed.extend(news.iter().map(|[made, executed]| *executed - *made));
            shown.extend(news.iter().map(|[made, _]| now() - *made));
            if voice_due <= now() {
                voice_due = (voice_due + VOICE_FRAME).max(now().saturating_sub(VOICE_FRAME));
                people
                    .iter()
                    .take(self.speakers)
                    .for_each(|(line, ..)| line.0.present(speech_datagram(&[0; VOICE_BYTES])));
            }
        }
        ensure!(
            people.iter().all(|(line, ..)| line.0.standing().repairs == 0),
            "a replica was repaired"
        );
        println!("{}", json!({ "executed": spread(executed), "shown": spread(shown) }));
        Ok(())
    }
}
