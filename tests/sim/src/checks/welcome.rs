//! No fault ends a replica for good. Only a world that awaits its upgrade turns anyone away.

use super::{Checked, ensure};
use crate::party::Life;
use crate::sim::Sim;

pub(crate) fn nobody_was_turned_away(sim: &Sim) -> Checked {
    for party in &sim.parties {
        if let Life::Failed(why) = &party.life {
            let unsaved = sim.net.disk_has_failed && why.contains("can't use its data folder");
            let excused = sim.version > 1 && (unsaved || why.contains("on an older version"));
            ensure!("welcome", excused, "party {} was told: {why}", party.author);
        }
    }
    Ok(())
}
