//! Drives one real replica as the client does, and remembers what it was told.

use std::collections::VecDeque;
use std::time::Duration;

use tulgey_reflector::parts::ConnectionId;
use tulgey_teatime::protocol::*;
use tulgey_teatime::{Event, Failure, Island, Model, SendError, Standing, Time};

use crate::checks::{self, Checked, Outcomes};
use crate::model::{Author, Deed, Note, Notebook, Pages};
use crate::network::{Network, Packet, Site, Way, binding};
use crate::seed::Sabotage;
use crate::tally::Seen;

pub(crate) const TICK: Duration = Duration::from_millis(250);
/// A connection that has been quiet for this many ticks is given up.
const QUIET_TICKS: u32 = 12;

pub(crate) enum Program {
    Old(Replica<Notebook<1>>),
    New(Replica<Notebook<2>>),
}

/// Does the same with a replica of either version.
macro_rules! either {
    ($program:expr, $replica:ident => $work:expr) => {
        match $program {
            $crate::party::Program::Old($replica) => $work,
            $crate::party::Program::New($replica) => $work,
        }
    };
}
#[cfg(test)]
pub(crate) use either;

#[derive(Debug, PartialEq)]
pub(crate) enum Life {
    Running,
    Ended,
    Failed(String),
}

struct Line {
    id: ConnectionId,
    frames: Deframer,
    quiet_ticks: u32,
    /// What has arrived while the device slept.
    waiting: VecDeque<Packet>,
}

/// What a replica's events have said.
#[derive(Default)]
pub(crate) struct Heard {
    pub(crate) outcomes: Outcomes,
    pub(crate) time: Time,
    /// The island's hash at the last time that was marked.
    pub(crate) marked: Option<(Time, [u8; 32])>,
    pub(crate) presences: u32,
    /// Whether corruption may reach the parts of the island that the checks read.
    pub(crate) unreliable: bool,
}

pub(crate) struct Party {
    pub(crate) author: Author,
    pub(crate) program: Program,
    pub(crate) life: Life,
    pub(crate) heard: Heard,
    pub(crate) sent: Vec<Note>,
    pub(crate) asleep_until: Duration,
    /// Until then, the replica gets one slice of work in so many ticks.
    pub(crate) slow: (Duration, u32),
    sabotage: Option<Sabotage>,
    line: Option<Line>,
    /// The reflector that it dials.
    pub(crate) site: Site,
    ticks: u32,
}

impl Party {
    pub(crate) fn new(author: Author, program: Program, sabotage: Option<Sabotage>) -> Self {
        let (heard, sent, asleep_until, slow) = Default::default();
        let life = Life::Running;
        Self {
            author,
            program,
            life,
            heard,
            sent,
            asleep_until,
            slow,
            sabotage,
            line: None,
            site: 0,
            ticks: 0,
        }
    }

    pub(crate) fn standing(&self) -> &Standing {
        either!(&self.program, replica => replica.standing())
    }

    pub(crate) fn pages(&self) -> Option<&Pages> {
        either!(&self.program, replica => replica.island().map(|island| &island.model().pages))
    }

    pub(crate) fn takes_part(&self) -> bool {
        let watching = either!(&self.program, replica => replica.is_watching());
        self.life == Life::Running && self.pages().is_some() && !watching
    }

    pub(crate) fn connection(&self) -> Option<ConnectionId> {
        self.line.as_ref().map(|line| line.id)
    }

    /// Whether it is in, and has been told that all it sent is executed and saved. A power
    /// cut can take back a role, and what a viewer has left to send waits.
    pub(crate) fn is_settled(&self) -> bool {
        let (Standing { connected, saved, .. }, sent) = (self.standing(), self.sent.len());
        let told = saved.number() >= sent as u64 && self.heard.outcomes.0.len() >= sent;
        *connected && self.pages().is_some() && (told || !self.takes_part())
    }

    pub(crate) fn send(&mut self, deed: Deed) -> Result<(), SendError> {
        let note = Note { author: self.author, number: self.sent.len() as u64 + 1, deed };
        either!(&mut self.program, replica => replica.send(&encode(&note)))?;
        self.sent.push(note);
        Ok(())
    }

    /// An owner makes an invite, or revokes the one that it has made. Says whether it has revoked.
    pub(crate) fn ask_for_new_key(&mut self) -> bool {
        let is_owner = self.standing().role == Some(tulgey_teatime::Role::Owner);
        either!(&mut self.program, replica => {
            let Some((roster, _)) = replica.access().filter(|_| is_owner) else { return false };
            let (role, salt) = (tulgey_teatime::Role::Viewer, [roster.newest_key().0 as u8; 16]);
            let pass = Wish::Pass { role, validity: Default::default(), salt };
            let invite = replica.secret_for(pass).map(|secret| secret.key_pair().public());
            replica.pursue(pass, 0) == Ok(true)
                && invite.is_some_and(|invite| replica.pursue(Wish::Revoke(invite), 0).is_ok())
        })
    }

    pub(crate) fn present(&mut self) {
        either!(&mut self.program, replica => replica.present(b"here"));
    }

    pub(crate) fn mark(&mut self, time: Time) {
        either!(&mut self.program, replica => replica.mark(time));
    }

    /// Changes the bytes of the live island. False if there is none, or they no longer make one.
    pub(crate) fn corrupt(&mut self, change: impl FnOnce(&mut [u8])) -> bool {
        let mut done = false;
        either!(&mut self.program, replica => replica.tamper(|island| {
            let mut snapshot = island.snapshot();
            change(&mut snapshot);
            if let Some(changed) = Island::restore(&snapshot) {
                (*island, done) = (changed, true);
            }
        }));
        done
    }

    pub(crate) fn leave(&mut self, net: &mut Network) {
        self.hang_up(net);
        self.life = Life::Ended;
    }

    pub(crate) fn crash(&mut self, net: &mut Network) {
        if let Some(line) = self.line.take() {
            net.cut(line.id, &[]);
        }
        self.life = Life::Ended;
    }

    fn hang_up(&mut self, net: &mut Network) {
        if let Some(line) = self.line.take() {
            net.send(line.id, Way::Up, Packet::Close(Farewell::Retry));
        }
        either!(&mut self.program, replica => replica.disconnected());
    }

    pub(crate) fn tick(&mut self, net: &mut Network) -> Checked {
        if self.life != Life::Running || net.now < self.asleep_until {
            return Ok(());
        }
        self.ticks += 1;
        if let Some(line) = &mut self.line {
            line.quiet_ticks += 1;
            if line.quiet_ticks > QUIET_TICKS && line.waiting.is_empty() {
                self.hang_up(net);
            }
        } else if let Some(id) = net.dial(self.author, self.site) {
            let (frames, waiting) = Default::default();
            self.line = Some(Line { id, frames, quiet_ticks: 0, waiting });
            either!(&mut self.program, replica => replica.connected(&binding(id)));
            if self.sabotage == Some(Sabotage::NoDeduplication) {
                for note in self.sent.iter().skip(self.standing().saved.number() as usize) {
                    _ = either!(&mut self.program, replica => replica.send(&encode(note)));
                }
            }
        }
        self.turn(self.ticks.is_multiple_of(self.slow.1), net)
    }

    pub(crate) fn receive(
        &mut self,
        id: ConnectionId,
        packet: Packet,
        net: &mut Network,
    ) -> Checked {
        let dropped = net.now < self.asleep_until && matches!(packet, Packet::Datagram(_));
        if let Some(line) = self.line.as_mut().filter(|line| line.id == id && !dropped) {
            line.waiting.push_back(packet);
        }
        self.turn(false, net)
    }

    /// Takes what has arrived, works, and transmits. A slow replica works only if `granted`.
    pub(crate) fn turn(&mut self, granted: bool, net: &mut Network) -> Checked {
        if self.life != Life::Running || net.now < self.asleep_until {
            return Ok(());
        }
        let mut checked = Ok(());
        let slices = if net.now < self.slow.0 { granted.into() } else { usize::MAX };
        let worked = self.take_waiting(net).and_then(|()| {
            let heard = &mut self.heard;
            for _ in 0..slices {
                let more = either!(&mut self.program, replica => replica.work(&mut |island, event| {
                    checked = checked.clone().and(heard.take(island, event, net));
                }))?;
                if !more {
                    break;
                }
            }
            Ok(())
        });
        if let Err(failure) = worked {
            log::info!("{:.3?}: party {} fails: {failure}", net.now, self.author);
            self.hang_up(net);
            self.life = Life::Failed(failure.to_string());
        }
        while let Some(id) = self.connection()
            && let Some((lane, bytes)) = either!(&mut self.program, it => it.poll_transmit(net.now))
        {
            net.send(id, Way::Up, Packet::on(lane, bytes));
        }
        checked
    }

    fn take_waiting(&mut self, net: &mut Network) -> Result<(), Failure> {
        while let Some(line) = &mut self.line
            && let Some(packet) = line.waiting.pop_front()
        {
            line.quiet_ticks = 0;
            match packet {
                Packet::Datagram(bytes) => {
                    either!(&mut self.program, replica => replica.receive_datagram(&bytes));
                }
                Packet::Stream(bytes) | Packet::Bulk(bytes) => {
                    line.frames.push(&bytes);
                    self.take_frames(net)?;
                }
                Packet::Close(farewell) => {
                    self.hang_up(net);
                    if let Farewell::Moved(reach) = &farewell {
                        self.site = reach.fingerprint.0[0].into();
                        either!(&mut self.program, replica => replica.moved());
                    }
                    let version = if matches!(self.program, Program::Old(_)) { 1 } else { 2 };
                    Failure::of(&farewell, Notebook::<1>::NAME, version).map_or(Ok(()), Err)?;
                }
            }
        }
        Ok(())
    }

    fn take_frames(&mut self, net: &mut Network) -> Result<(), Failure> {
        while let Some(line) = &mut self.line {
            match line.frames.pop(MAX_BULK_BYTES) {
                Ok(Some(Down::Replay { .. } | Down::Verdict { .. }))
                    if self.sabotage == Some(Sabotage::NoRepair) => {}
                Ok(Some(down)) => {
                    if matches!(down, Down::Start { from: Source::Resume, .. }) {
                        net.tally.note(Seen::Resume);
                    }
                    either!(&mut self.program, replica => replica.receive(down))?;
                }
                Ok(None) => break,
                Err(Malformed) => self.hang_up(net),
            }
        }
        Ok(())
    }
}

impl Heard {
    fn take<const V: u32>(
        &mut self,
        island: &Island<Notebook<V>>,
        event: Event<Notebook<V>>,
        net: &mut Network,
    ) -> Checked {
        match event {
            Event::Loaded | Event::Advanced if self.unreliable => self.time = island.now(),
            Event::Loaded | Event::Advanced => {
                let before = std::mem::replace(&mut self.time, island.now());
                checks::shown_time_goes_on(before, self.time, net)?;
                checks::nothing_twice(&island.model().pages)?;
                checks::each_in_order(&island.model().pages)?;
            }
            Event::Outcome(ticket, outcome) => {
                self.outcomes.report(ticket, outcome, &mut net.tally)?
            }
            Event::Reached(_) => self.marked = Some((island.now(), island.hash())),
            Event::Presence { .. } => self.presences += 1,
            _ => {}
        }
        Ok(())
    }
}
