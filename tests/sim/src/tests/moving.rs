//! A move under edits, with every kind of crash at every one of its stages.

use std::collections::{BTreeSet, VecDeque};

use tulgey_reflector::parts::{Arrival, Errand, Feed, Sequencer};
use tulgey_teatime::Role::{Editor, Owner};
use tulgey_teatime::protocol::*;
use tulgey_teatime::{IfThere, ReflectorLink};

use super::*;
use crate::disk::FakeDisk;
use crate::host::HEIR;
use crate::party::either;
use crate::random::Random;

const STEP: Duration = Duration::from_millis(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Unasked,
    Called,
    Following,
    LetGo,
    Told,
    Installed,
    SendingAssets,
    Done,
}

#[derive(Clone, Copy, Debug)]
enum Fault {
    Old(Ending),
    New(Ending),
    Both,
    Link,
    Asker,
    /// The old one dies in the middle of one of its next writes.
    Fuse(usize),
}

enum Receipt {
    Copied,
    Arrived,
}

/// The connection between the two reflectors, as their servers work it. One thing crosses it a step.
struct Call {
    order: Order,
    staged: Option<(Arrival<FakeDisk>, FakeDisk)>,
    is_told: bool,
    receipts: VecDeque<Receipt>,
}

struct Move {
    sim: Sim,
    call: Option<Call>,
    is_linked: bool,
}

pub(super) fn order() -> Order {
    let reach =
        Reach { addresses: vec!["192.0.2.8:4747".into()], fingerprint: Fingerprint([1; 16]) };
    let (link, device) =
        (ReflectorLink { reach, secret: Secret([4; 16]) }, Person::new(2, Editor).key());
    Order::new(
        crate::sim::genesis().island,
        (&link, IfThere::Stop),
        &device,
        &mut Entropy::new([5; 32]),
    )
}

impl Move {
    /// Party 1 asks for it.
    fn begin(order: &Order) -> Result<Self, Violation> {
        let mut sim = gathered(&[Owner, Editor, Editor])?;
        sim.write(0, 3)?;
        either!(&mut sim.parties[1].program, replica => replica.ask_to_move(Some(order.clone())));
        sim.parties[1].turn(false, &mut sim.net)?;
        Ok(Self { sim, call: None, is_linked: true })
    }

    fn old<T>(&mut self, work: impl FnOnce(&mut Sequencer) -> T) -> Option<T> {
        self.sim.host.with(&mut self.sim.net, work)
    }

    fn in_charge(&mut self) -> [bool; 2] {
        let Sim { host, heir, net, .. } = &mut self.sim;
        [host, heir].map(|host| host.with(net, |it| !it.has_let_go()) == Some(true))
    }

    fn stage(&mut self) -> Stage {
        let (errand, [old, new]) = (self.old(|it| it.errand()).flatten(), self.in_charge());
        match (errand, &self.call) {
            (None, _) if old => Stage::Unasked,
            (None, _) => Stage::Done,
            (Some(Errand::SendAssets(_)), _) => Stage::SendingAssets,
            _ if new => Stage::Installed,
            (_, Some(Call { is_told: true, .. })) => Stage::Told,
            _ if !old => Stage::LetGo,
            (_, Some(Call { staged: Some(_), .. })) => Stage::Following,
            _ => Stage::Called,
        }
    }

    fn hang_up(&mut self) {
        let now = self.sim.net.now;
        (self.call, self.sim.host.feed) = (None, Deframer::default());
        self.old(|it| (it.give_up_move(Hindrance::Unreachable), it.disconnect(HEIR, now)));
    }

    fn carry(&mut self) {
        if !self.is_linked || self.sim.net.answering != [true; 2] {
            return self.hang_up();
        }
        let there = self.sim.heir.with(&mut self.sim.net, |it| it.resident());
        let Some(mut call) = self.call.take() else {
            match self.old(|it| it.errand()).flatten() {
                Some(Errand::Offer { order, .. }) => {
                    let has_come = there.is_some_and(|it| it.has_come_by(&order));
                    self.old(|it| it.follow(HEIR, true));
                    let receipts = has_come.then_some(Receipt::Arrived).into_iter().collect();
                    self.call = Some(Call { order, staged: None, is_told: false, receipts });
                }
                Some(Errand::SendAssets(_)) => _ = self.old(Sequencer::heir_has_all),
                None => {}
            }
            return;
        };
        match call.receipts.pop_front() {
            Some(Receipt::Copied) => _ = self.old(Sequencer::heir_is_ready),
            Some(Receipt::Arrived) => {
                self.old(Sequencer::heir_is_in_charge);
                return self.hang_up();
            }
            None if call.is_told => {
                let (arrival, disk) = call.staged.take().unwrap();
                arrival.finish(there.as_ref()).unwrap();
                self.sim.heir.install(disk);
                call.receipts.push_back(Receipt::Arrived);
            }
            None => match (self.sim.host.feed.pop(MAX_BULK_BYTES).unwrap(), &mut call.staged) {
                (Some(Feed::Copy(copy)), None) => {
                    let disk = FakeDisk::new(Random(self.sim.net.random.next()));
                    let arrival =
                        Arrival::begin(disk.clone(), call.order.clone(), copy, there.as_ref());
                    call.staged = Some((arrival.unwrap(), disk));
                    call.receipts.push_back(Receipt::Copied);
                }
                (Some(feed), Some((arrival, _))) => call.is_told = arrival.take(feed).unwrap(),
                (feed, _) => assert!(feed.is_none(), "the copy comes first"),
            },
        }
        self.call = Some(call);
    }

    /// Party 0 writes as long as `is_busy`.
    fn step(&mut self, is_busy: bool) -> Checked {
        if is_busy && self.sim.net.random.percent(40) {
            self.sim.send(0, Deed::Write(String::new()))?;
        }
        self.sim.run_for(if is_busy { STEP } else { 10 * STEP })?;
        self.carry();
        self.sim.host.flush(&mut self.sim.net)?;
        assert_ne!(self.in_charge(), [true; 2], "at most one is in charge");
        Ok(())
    }

    fn suffer(&mut self, fault: Fault) {
        let Sim { host, heir, net, parties, .. } = &mut self.sim;
        match fault {
            Fault::Old(ending) => host.crash(ending, net),
            Fault::New(ending) => heir.crash(ending, net),
            Fault::Both => [host, heir].into_iter().for_each(|it| it.crash(Ending::PowerCut, net)),
            Fault::Link => self.is_linked = false,
            Fault::Asker => parties[1].crash(net),
            Fault::Fuse(changes) => host.disk.drive().fuse = Some(changes),
        }
    }

    /// Says whether the island has moved.
    fn heal_and_check(mut self) -> Result<bool, Violation> {
        self.sim.heal();
        self.is_linked = true;
        let mut calm = 0;
        for _ in 0..2000 {
            self.step(false)?;
            let is_over = matches!(self.stage(), Stage::Unasked | Stage::Done);
            calm =
                if is_over && self.sim.running().all(|it| it.is_settled()) { calm + 1 } else { 0 };
            if calm == 10 {
                break;
            }
        }
        let [old, new] = self.in_charge();
        assert!(old != new && calm == 10, "exactly one is in charge");
        // The one in charge has it all on its disk, and an old invite leads there.
        self.suffer(Fault::Both);
        self.sim.heal();
        // Nothing but silence tells the parties of a power cut.
        self.sim.run_for(5 * SECOND)?;
        let late = self.sim.join(Editor)?;
        assert!(self.sim.agree());
        assert!(self.sim.running().all(|it| it.site == usize::from(new)));
        checks::nothing_sent_is_lost(&self.sim, &self.sim.parties[late]).map(|()| new)
    }
}

#[test]
fn a_crash_at_any_stage_of_a_move_leaves_one_reflector_in_charge_and_every_edit_once() -> Checked {
    let (order, mut stages) = (order(), Vec::new());
    let mut undisturbed = Move::begin(&order)?;
    while stages.last() != Some(&Stage::Done) {
        stages.push(undisturbed.stage());
        undisturbed.step(true)?;
    }
    assert!(undisturbed.heal_and_check()?);
    assert_eq!(BTreeSet::from_iter(&stages).len(), 8, "{stages:?}");

    let endings = [Ending::Kill, Ending::PowerCut];
    let faults = [endings.map(Fault::Old), endings.map(Fault::New), [Fault::Both, Fault::Link]];
    let mut outcomes = BTreeSet::new();
    for fault in faults.into_iter().flatten().chain([Fault::Asker]).chain((1..=4).map(Fault::Fuse))
    {
        for (steps, stage) in stages.iter().enumerate() {
            println!("{fault:?} at step {steps}, in {stage:?}");
            let mut moving = Move::begin(&order)?;
            (0..steps).try_for_each(|_| moving.step(true))?;
            moving.suffer(fault);
            (0..30).try_for_each(|_| moving.step(true))?;
            let has_moved = moving.heal_and_check()?;
            assert!(
                has_moved || *stage < Stage::Told,
                "once the heir is told, there is no way back"
            );
            outcomes.insert(has_moved);
        }
    }
    assert_eq!(outcomes.len(), 2);
    Ok(())
}
