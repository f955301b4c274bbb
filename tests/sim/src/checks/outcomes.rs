//! A sender is told each outcome once and in order, and again only if a crash has changed it.

use tulgey_teatime::Ticket;

use super::{Checked, ensure};
use crate::party::Party;
use crate::sim::Sim;
use crate::tally::{Seen, Tally};

/// An island remembers this many refusals for senders that jump past their own messages.
const KEPT_REFUSALS: usize = 64;

/// The last word on each of a sender's messages.
#[derive(Default)]
pub(crate) struct Outcomes(pub(crate) Vec<Result<(), String>>);

impl Outcomes {
    pub(crate) fn report(
        &mut self,
        ticket: Ticket,
        outcome: Result<(), String>,
        tally: &mut Tally,
    ) -> Checked {
        let (number, told) = (ticket.number() as usize, self.0.len());
        if outcome.is_err() {
            tally.note(Seen::Refusal);
        }
        if let Some(before) = self.0.get_mut(number - 1) {
            let crashes = tally.of(Seen::Kill) + tally.of(Seen::PowerCut);
            let news = crashes > 0 && before.is_ok() != outcome.is_ok();
            ensure!("outcomes", news, "message {number} was reported again as {outcome:?}");
            tally.note(Seen::OutcomeChanged);
            *before = outcome;
        } else {
            ensure!("outcomes", number == told + 1, "message {number} was reported after {told}");
            self.0.push(outcome);
        }
        Ok(())
    }
}

pub(crate) fn outcomes_are_true(sim: &Sim, party: &Party) -> Checked {
    let Some(records) = party.pages().filter(|_| party.takes_part()).map(|pages| &pages.records)
    else {
        return Ok(());
    };
    let outcomes = (1..).zip(&party.heard.outcomes.0);
    let told: Vec<u64> = outcomes.filter(|(_, it)| it.is_err()).map(|(number, _)| number).collect();
    let refused = records.get(&party.author).map_or(&[][..], |record| &record.refused);
    // An upgrade forgets them too, and a damaged checkpoint can make it happen again.
    let forgotten = records.values().map(|it| it.refused.len()).sum::<usize>() > KEPT_REFUSALS
        || sim.net.tally.of(Seen::Upgrade) > 1;
    let true_enough = told == refused || (forgotten && told.iter().all(|it| refused.contains(it)));
    ensure!("outcomes", true_enough, "party {} was told {told:?} of {refused:?}", party.author);
    Ok(())
}
