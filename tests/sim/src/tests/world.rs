//! Repair of Tulgey's own model, physics and all, on a network that never fails.

use glam::Vec3;
use tulgey_reflector::parts::{ConnectionId, Kept, Store};
use tulgey_teatime::Role::{Editor, Owner, Visitor};
use tulgey_teatime::protocol::*;
use tulgey_teatime::{Invite, Island};
use tulgey_world::{Kind, Message, ObjectId, Property, SpaceId, Template, World};

use super::*;
use crate::disk::FakeDisk;
use crate::host::Host;
use crate::logbook;
use crate::network::{Due, Network, Packet, Path, Way, binding};
use crate::party::TICK;
use crate::random::Random;
use crate::tally::Seen;

struct Room {
    net: Network,
    host: Host,
    people: Vec<(Replica<World>, Deframer)>,
}

impl Room {
    /// Each person has made a loose block, and the blocks have come to rest in a stack.
    fn new(roles: &[Role]) -> Self {
        logbook::begin();
        let (founder, disk) = (Person::FOUNDER.key(), FakeDisk::new(Random(0)));
        let genesis =
            found(Template::Empty.begin(1), &founder, &mut Entropy::new([1; 32])).unwrap();
        let island = genesis.island;
        Store::create(disk.clone(), &Kept::first(genesis).unwrap()).unwrap();
        let (net, host) = (Network::new(Random(0)), Host::new(island, 0, disk));
        let mut room = Self { net, host, people: Vec::new() };
        for (index, role) in roles.iter().enumerate() {
            let reach = Reach { addresses: Vec::new(), fingerprint: Fingerprint([0; 16]) };
            let invite = Invite { reach, island, secret: standing_invite(&founder, island, *role) };
            let (key, entropy) =
                (Person::new(1 + index as u8, *role).key(), room.net.random.entropy());
            let mut replica = Replica::new(&invite, key, Attitude::TakePart, entropy);
            room.net.paths.push(Path { latency: SECOND / 50, ..Path::default() });
            replica.connected(&binding(room.net.dial(index, 0).unwrap()));
            room.people.push((replica, Deframer::default()));
            room.net.schedule(room.net.now, Due::PartyTick(index));
            room.run_for(SECOND);
            room.send(index, &Message::Enter { space: SpaceId::HOME, name: role.to_string() });
            let at = Vec3::new(0.1, 0.3 + index as f32, 0.0);
            let properties = vec![Property::At(at), Property::Physics(true)];
            room.send(0, &Message::Create { space: SpaceId::HOME, kind: Kind::Box, properties });
        }
        room.run_for(5 * SECOND);
        room
    }

    fn send(&mut self, from: usize, message: &Message) {
        self.people[from].0.send(&encode(message)).unwrap();
    }

    fn island(&self, of: usize) -> &Island<World> {
        self.people[of].0.island().unwrap()
    }

    fn block(&self) -> ObjectId {
        self.island(0).model().objects().next().unwrap().0
    }

    fn repairs(&self) -> u32 {
        self.people.iter().map(|(replica, _)| replica.standing().repairs).sum()
    }

    fn run_for(&mut self, span: Duration) {
        let end = self.net.now + span;
        loop {
            let host_due = self.host.next_due().filter(|due| *due <= end);
            match self.net.advance(host_due.unwrap_or(end)) {
                Some(Due::Packet(id, Way::Up, it)) => {
                    self.host.receive(id, it, &mut self.net).unwrap()
                }
                Some(Due::Packet(id, Way::Down, it)) => self.turn(id.0 as usize, Some(it)),
                Some(Due::PartyTick(index)) => {
                    self.turn(index, None);
                    self.net.schedule(self.net.now + TICK, Due::PartyTick(index));
                }
                None if host_due.is_some() => self.host.wake(&mut self.net).unwrap(),
                None => return,
            }
        }
    }

    fn turn(&mut self, index: usize, packet: Option<Packet>) {
        let (replica, frames) = &mut self.people[index];
        match packet {
            Some(Packet::Datagram(bytes)) => replica.receive_datagram(&bytes),
            Some(Packet::Stream(bytes) | Packet::Bulk(bytes)) => frames.push(&bytes),
            Some(Packet::Close(farewell)) => panic!("{farewell:?}"),
            None => {}
        }
        while let Some(down) = frames.pop(MAX_BULK_BYTES).ok().unwrap() {
            replica.receive(down).unwrap();
        }
        while replica.work(&mut |_, _| {}).unwrap() {}
        while let Some((lane, bytes)) = replica.poll_transmit(self.net.now) {
            self.net.send(ConnectionId(index as u64), Way::Up, Packet::on(lane, bytes));
        }
    }

    /// Changes a replica's bytes. Gives nothing if they then make no island, or the same one.
    /// Otherwise says whether an object differs.
    fn corrupt(&mut self, victim: usize, change: impl FnOnce(&mut [u8])) -> Option<bool> {
        let mut outcome = None;
        self.people[victim].0.tamper(|island| {
            let mut bytes = island.snapshot();
            change(&mut bytes);
            let changed = Island::<World>::restore(&bytes).filter(|it| it.hash() != island.hash());
            if let Some(changed) = changed {
                outcome = Some(!changed.model().objects().eq(island.model().objects()));
                *island = changed;
            }
        });
        outcome
    }

    fn agree(&self) -> bool {
        let state = |of| encode(self.island(of).model());
        (1..self.people.len()).all(|of| state(of) == state(0))
    }

    fn run_past_a_checkpoint(&mut self) {
        let stored = self.net.tally.of(Seen::Checkpoint);
        self.send(0, &Message::StillHolding);
        while self.net.tally.of(Seen::Checkpoint) == stored {
            self.run_for(SECOND);
        }
        self.run_for(SECOND);
    }
}

const GROUPS: [&[Role]; 2] = [&[Owner, Visitor], &[Owner, Editor, Visitor]];

#[test]
fn a_wrong_object_is_right_within_five_seconds_and_all_else_by_the_next_checkpoint() {
    for roles in GROUPS {
        let mut room = Room::new(roles);
        let (size, mut counts) = (room.island(0).snapshot().len(), [0, 0]);
        // Objects, people and the undo history come first. Most of the rest is rapier's own.
        for (turn, at) in (0..700).chain((700..size).step_by(11)).enumerate() {
            let flip = |bytes: &mut [u8]| bytes[at % bytes.len()] ^= 1 << (turn % 7);
            let Some(object_differs) = room.corrupt(turn % roles.len(), flip) else { continue };
            room.run_for(5 * SECOND);
            if !object_differs && !room.agree() {
                room.run_past_a_checkpoint();
            }
            assert!(room.agree(), "byte {at} of {size}, among {roles:?}");
            counts[usize::from(object_differs)] += 1;
        }
        println!("{counts:?} corruptions of other things and of objects, among {roles:?}");
        assert!(counts.iter().all(|count| *count > 100) && room.repairs() > 500);
    }
}

#[test]
fn a_difference_inside_the_physics_is_right_within_five_seconds() {
    for roles in GROUPS {
        for victim in 0..roles.len() {
            let mut room = Room::new(roles);
            let properties = vec![Property::At(Vec3::new(7.25, 900.0, 0.0))];
            room.send(0, &Message::Set { id: room.block(), properties });
            room.run_for(SECOND);
            // The object has this number first, and rapier's body has it after that.
            let x = 7.25_f32.to_le_bytes();
            let moved = room.corrupt(victim, |bytes| {
                let places: Vec<_> =
                    (0..bytes.len()).filter(|at| bytes[*at..].starts_with(&x)).collect();
                places[2..].iter().for_each(|at| bytes[*at] ^= 1);
            });
            assert_eq!(moved, Some(false));
            room.run_for(5 * SECOND);
            assert_eq!(room.people[victim].0.standing().repairs, 1);
            assert_eq!(room.repairs(), 1);
            let named = format!("is repaired: state.objects.{}.at was [7.25", room.block());
            assert_eq!(logbook::count(&named), 1);
            room.run_for(60 * SECOND);
            assert!(room.agree());
        }
    }
}
