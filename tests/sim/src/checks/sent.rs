//! All that a running sender has sent is in every replica.

use super::{Checked, ensure};
use crate::party::Party;
use crate::sim::Sim;

pub(crate) fn nothing_sent_is_lost(sim: &Sim, witness: &Party) -> Checked {
    for party in sim.running().filter(|party| party.takes_part()) {
        let (author, sent) = (party.author, party.sent.len() as u64);
        let held = witness.pages().map_or(0, |pages| pages.reached(author));
        ensure!("sent", held == sent, "party {author} sent {sent} notes, and {held} arrived");
    }
    Ok(())
}
