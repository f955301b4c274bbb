//! After healing, all replicas hold the same bytes. And none ever differs without a cause.

use std::time::Duration;

use super::{Checked, Violation, ensure};
use crate::logbook;
use crate::model::{Author, Deed};
use crate::party::Life;
use crate::sim::Sim;
use crate::tally::Seen;

/// Enough for two replays and then the editors' vote.
const ROUNDS: usize = 12;

pub(crate) fn replicas_come_to_agree(sim: &mut Sim, editor: Author) -> Checked {
    for _ in 0..ROUNDS {
        if agree_now(sim)? {
            // A world that is upgraded again differs from one that ran on from the first time.
            let causes = [Seen::DigestFlip, Seen::HiddenFlip].map(|seen| sim.net.tally.of(seen));
            let caused = causes != [0, 0] || sim.net.tally.of(Seen::Upgrade) > 1;
            let calm = logbook::count("replica differs") + logbook::count("was wrong") == 0;
            ensure!("agreement", caused || calm, "replicas differed, though none was corrupted");
            return Ok(());
        }
        // What the digest leaves out is compared only at a checkpoint.
        sim.send(editor, Deed::Toil)?;
        sim.run_for(Duration::from_secs(2))?;
    }
    Err(Violation::new("agreement", "the replicas' hashes still differ"))
}

/// Whether all replicas have one hash at one instant, which is a moment from now.
pub(crate) fn agree_now(sim: &mut Sim) -> Result<bool, Violation> {
    sim.run_for(Duration::from_millis(300))?;
    let latest = sim.running().map(|party| party.heard.time).max().unwrap_or_default();
    let instant = latest + Duration::from_millis(300);
    for party in sim.parties.iter_mut().filter(|party| party.life == Life::Running) {
        party.heard.marked = None;
        party.mark(instant);
    }
    sim.run_for(Duration::from_millis(900))?;
    let marked: Vec<_> = sim.running().map(|party| party.heard.marked).collect();
    Ok(marked.iter().all(|it| it.is_some_and(|(time, _)| time == instant) && *it == marked[0]))
}
