//! A reflector, another that it can move to, and its parties on one clock.

use std::time::Duration;

use tulgey_reflector::parts::{Kept, Store};
use tulgey_teatime::protocol::*;
use tulgey_teatime::{Invite, Island, IslandId, Role};

use crate::checks::{Checked, Violation};
use crate::disk::FakeDisk;
use crate::host::Host;
use crate::logbook;
use crate::model::{Author, Deed, Notebook};
use crate::network::{Due, Network, Path, Way};
use crate::party::{Life, Party, Program, TICK};
use crate::random::Random;
use crate::seed::Sabotage;
use crate::tally::{Seen, Tally};

/// Who starts a program. A device that has come before is known to the island, and keeps its role
/// if that is higher.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Person {
    pub(crate) device: u8,
    pub(crate) role: Role,
    pub(crate) attitude: Attitude,
}

impl Person {
    pub(crate) const FOUNDER: Self = Self::new(0, Role::Owner);

    pub(crate) const fn new(device: u8, role: Role) -> Self {
        Self { device, role, attitude: Attitude::TakePart }
    }

    pub(crate) fn key(self) -> KeyPair {
        KeyPair::from_seed([self.device; 32])
    }
}

pub(crate) struct Sim {
    pub(crate) net: Network,
    pub(crate) host: Host,
    pub(crate) heir: Host,
    pub(crate) parties: Vec<Party>,
    /// The simulation version of the programs that are started from now on.
    pub(crate) version: u32,
    pub(crate) sabotage: Option<Sabotage>,
    island: IslandId,
}

pub(crate) fn genesis() -> Genesis {
    let island = Island::new(1, |_| Notebook::<1>::default());
    found(island, &Person::FOUNDER.key(), &mut Entropy::new([1; 32])).expect("a notebook is JSON")
}

thread_local! {
    /// Founding costs as much as many seconds of a run, and is the same every time.
    static FIRST: (IslandId, Kept) = {
        let genesis = genesis();
        (genesis.island, Kept::first(genesis).expect("its grants are valid"))
    };
}

impl Sim {
    pub(crate) fn new(seed: u64) -> Self {
        logbook::begin();
        let mut random = Random(seed);
        let disk = FakeDisk::new(Random(random.next()));
        let island = FIRST.with(|(island, first)| {
            Store::create(disk.clone(), first).expect("the disk works");
            *island
        });
        let (net, host) = (Network::new(Random(random.next())), Host::new(island, 0, disk));
        let heir = Host::new(island, 1, FakeDisk::new(Random(seed)));
        Self { net, host, heir, parties: Vec::new(), version: 1, sabotage: None, island }
    }

    /// Starts a program, which connects by itself.
    pub(crate) fn start(&mut self, person: Person) -> Author {
        let author = self.parties.len();
        log::info!("{:.3?}: party {author} is {person:?}, version {}", self.net.now, self.version);
        let invite = Invite {
            reach: Reach { addresses: Vec::new(), fingerprint: Fingerprint([0; 16]) },
            island: self.island,
            secret: standing_invite(&Person::FOUNDER.key(), self.island, person.role),
        };
        let (key, entropy) = (person.key(), self.net.random.entropy());
        let program = match self.version {
            1 => Program::Old(Replica::new(&invite, key, person.attitude, entropy)),
            _ => Program::New(Replica::new(&invite, key, person.attitude, entropy)),
        };
        self.parties.push(Party::new(author, program, self.sabotage));
        self.net.paths.push(Path { latency: Duration::from_millis(2), ..Path::default() });
        self.net.schedule(self.net.now, Due::PartyTick(author));
        author
    }

    pub(crate) fn running(&self) -> impl Iterator<Item = &Party> {
        self.parties.iter().filter(|party| party.life == Life::Running)
    }

    pub(crate) fn send(&mut self, author: Author, deed: Deed) -> Checked {
        let party = &mut self.parties[author];
        party.send(deed).map_err(|error| Violation::new("progress", error))?;
        self.net.tally.note(Seen::Message);
        party.turn(false, &mut self.net)
    }

    pub(crate) fn run_for(&mut self, span: Duration) -> Checked {
        let end = self.net.now + span;
        loop {
            let hosts = [&mut self.host, &mut self.heir];
            let first = (0..2).filter_map(|site| Some((hosts[site].next_due()?, site))).min();
            let host_due = first.filter(|(due, _)| *due <= end);
            let net = &mut self.net;
            match net.advance(host_due.map_or(end, |(due, _)| due)) {
                Some(Due::Packet(id, Way::Up, packet)) => {
                    hosts[net.site(id)].receive(id, packet, net)?
                }
                Some(Due::Packet(id, Way::Down, packet)) => {
                    self.parties[net.party(id)].receive(id, packet, net)?;
                }
                Some(Due::PartyTick(author)) if self.parties[author].life == Life::Running => {
                    self.parties[author].tick(net)?;
                    net.schedule(net.now + TICK, Due::PartyTick(author));
                }
                Some(Due::PartyTick(_)) => {}
                None => match host_due {
                    Some((_, site)) => hosts[site].wake(net)?,
                    None => return Ok(()),
                },
            }
        }
    }

    /// Demands that `what` come about `within` a time.
    pub(crate) fn until(
        &mut self,
        what: &str,
        within: Duration,
        done: impl Fn(&Self) -> bool,
    ) -> Checked {
        let deadline = self.net.now + within;
        while !done(self) {
            if self.net.now >= deadline {
                return Err(Violation::new("progress", format!("{what} took over {within:?}")));
            }
            self.run_for(Duration::from_millis(20))?;
        }
        Ok(())
    }

    /// Waits until everyone is in, and all that they sent is executed and saved.
    pub(crate) fn settle(&mut self) -> Checked {
        self.until("settling", Duration::from_secs(30), |sim| sim.running().all(Party::is_settled))
    }

    /// Has `author` bring about a checkpoint.
    pub(crate) fn checkpoint(&mut self, author: Author) -> Checked {
        let stored = |sim: &Self| sim.net.tally.of(Seen::Checkpoint);
        let before = stored(self);
        self.send(author, Deed::Toil)?;
        self.until("a checkpoint", Duration::from_secs(30), |sim| stored(sim) > before)?;
        self.run_for(Duration::from_millis(50))
    }

    pub(crate) fn tally(&self) -> Tally {
        let mut tally = self.net.tally.clone();
        tally.merge(&self.host.disk.drive().tally);
        let repairs = self.parties.iter().map(|party| party.standing().repairs as usize).sum();
        for (seen, count) in [
            (Seen::Repair, repairs),
            (Seen::Jump, logbook::count("jumping to a checkpoint")),
            (Seen::SetAside, logbook::count("set aside")),
        ] {
            (0..count).for_each(|_| tally.note(seen));
        }
        tally
    }
}
