//! One seed's story: people work through a storm of faults, all heals, and the checks are made.

use std::time::Duration;

use crate::checks::{self, Checked, Violation};
use crate::disk::Health;
use crate::faults::{FAULTS, Fault};
use crate::host::Ending;
use crate::model::{Author, Deed};
use crate::party::{Life, Party};
use crate::sim::{Person, Sim};
use crate::tally::Tally;

/// A safeguard that is taken away from outside, to show that the checks can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sabotage {
    /// On reconnecting, clients send what is unsaved under new counters too.
    NoDeduplication,
    /// The network drops every verdict and every order to replay.
    NoRepair,
    /// The disk only pretends to sync.
    NoSync,
}

/// The same seed gives the same run.
pub fn run_seed(seed: u64, sabotage: Option<Sabotage>) -> Result<Tally, Violation> {
    let mut sim = Sim::new(seed);
    sim.sabotage = sabotage;
    if sabotage == Some(Sabotage::NoSync) {
        sim.host.disk.drive().health = Health::Lying;
    }
    sim.storm()?;
    sim.heal();
    sim.audit()?;
    Ok(sim.tally())
}

impl Sim {
    pub(crate) fn storm(&mut self) -> Checked {
        // Each seed leaves out many kinds of fault, as some would always mask others.
        let random = &mut self.net.random;
        let share = random.one_of([20, 50, 90]);
        let mut faults: Vec<_> = FAULTS.into_iter().filter(|_| random.percent(share)).collect();
        faults.push(Fault::Join);
        let (steps, fault_percent) = (60 + random.below(100), random.one_of([10, 25, 50]));
        let upgrade_at = random.percent(12).then(|| random.below(steps));

        (0..=self.net.random.below(4)).for_each(|_| self.start_anyone());
        for step in 0..steps {
            if upgrade_at == Some(step) {
                self.update_programs();
            }
            self.act()?;
            let longest = self.net.random.one_of([2, 30, 300, 900]);
            let pause = self.net.random.millis(0..longest);
            self.run_for(pause)?;
            self.net.answering[0] |= self.net.random.percent(30);
            if self.net.random.percent(8) && self.sabotage != Some(Sabotage::NoSync) {
                self.host.disk.drive().health = Health::Working;
            }
            if self.net.random.percent(fault_percent)
                && let Some(fault) = self.net.random.pick(&faults)
            {
                self.inject(fault)?;
            }
        }
        Ok(())
    }

    fn update_programs(&mut self) {
        let running = self.parties.iter_mut().filter(|party| party.life == Life::Running);
        running.for_each(|party| party.leave(&mut self.net));
        self.version = 2;
        self.start(Person::FOUNDER);
        self.start_anyone();
    }

    fn act(&mut self) -> Checked {
        let able = self.running().filter(|party| party.takes_part()).map(|party| party.author);
        let able: Vec<_> = able.collect();
        let random = &mut self.net.random;
        let Some(author) = random.pick(&able) else { return Ok(()) };
        let (deed, count) = match random.below(200) {
            // More than a sender may have on its way at once.
            0 if random.percent(25) => (Deed::Write(String::new()), 300),
            1 => (Deed::Write("x".repeat(random.below(40_000))), 1),
            2..8 => (Deed::Spin(random.below(200) as u32), 1),
            8..22 => (Deed::Toil, 1),
            22..46 => (Deed::Grab, 1),
            46..70 => (Deed::PutDown, 1),
            _ => (Deed::Write("x".repeat(random.below(40))), 1 + random.below(3)),
        };
        self.parties[author].present();
        (0..count).try_for_each(|_| self.send(author, deed.clone()))
    }

    fn audit(&mut self) -> Checked {
        let auditor = self.bring_in_founder()?;
        self.settle()?;
        checks::replicas_come_to_agree(self, auditor)?;
        checks::nobody_was_turned_away(self)?;
        for party in self.running() {
            checks::nothing_saved_is_lost(self, party)?;
            checks::nothing_sent_is_lost(self, party)?;
            checks::outcomes_are_true(self, party)?;
        }
        checks::store_is_bounded(self, auditor)?;

        // The disk alone must now hold it all.
        self.parties.iter_mut().for_each(|party| party.crash(&mut self.net));
        self.host.crash(Ending::PowerCut, &mut self.net);
        self.net.answering[0] = true;
        let reader = self.bring_in_founder()?;
        checks::nothing_saved_is_lost(self, &self.parties[reader])
    }

    /// An upgrade is refused until the older version's dead connections have lost their seats.
    fn bring_in_founder(&mut self) -> Result<Author, Violation> {
        for _ in 0..5 {
            let founder = self.start(Person::FOUNDER);
            let answered = |party: &Party| party.takes_part() || party.life != Life::Running;
            self.until("joining", Duration::from_secs(30), |sim| answered(&sim.parties[founder]))?;
            if self.parties[founder].takes_part() {
                return Ok(founder);
            }
            checks::nobody_was_turned_away(self)?;
            self.run_for(Duration::from_secs(5))?;
        }
        Err(Violation::new("progress", "the founder was refused again and again"))
    }
}
