//! What was reported saved is in every replica, whatever became of its sender.

use super::{Checked, ensure};
use crate::party::Party;
use crate::sim::Sim;

pub(crate) fn nothing_saved_is_lost(sim: &Sim, witness: &Party) -> Checked {
    for party in &sim.parties {
        let (author, saved) = (party.author, party.standing().saved.number());
        let held = witness.pages().map_or(0, |pages| pages.reached(author));
        ensure!("saved", held >= saved, "party {author} had {saved} saved, and {held} are left");
    }
    Ok(())
}
