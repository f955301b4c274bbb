//! Moves a replica's island along the journal and through time.

use std::time::Duration;

use super::verify::second_to_report;
use super::{Event, Failure, Link, Replica, Run, Stage};
use crate::journal::{Entry, Happening};
use crate::trust::{Sealed, Terms};
use crate::wire::decode;
use crate::{Island, Model, Origin, Role, Sender, Ticket, Time};

/// How much work is done before the network gets a turn.
const SLICE: Duration = Duration::from_millis(4);

impl<M: Model> Replica<M> {
    /// Does a slice of the work that is due, and says whether there is more.
    pub fn work(&mut self, tell: &mut impl FnMut(&Island<M>, Event<M>)) -> Result<bool, Failure> {
        let effort = |this: &Self| this.run.as_ref().map(|run| run.island.context.effort);
        let enough = effort(self).map(|effort| effort + SLICE);
        let mut advanced = false;
        self.tell(tell);
        while self.step()? {
            advanced = true;
            self.tell(tell);
            if effort(self) >= enough {
                break;
            }
        }
        if advanced && self.live().is_some() {
            self.ask_for_checkpoint_if_due();
            self.events.push(Event::Advanced);
        }
        if self.reported != self.standing && self.island().is_some() {
            self.reported.clone_from(&self.standing);
            self.events.push(Event::Standing(self.standing.clone()));
        }
        self.tell(tell);
        Ok(advanced && effort(self) >= enough)
    }

    fn tell(&mut self, tell: &mut impl FnMut(&Island<M>, Event<M>)) {
        if let Some(Run { island, stage, .. }) = &mut self.run {
            let mut signals = std::mem::take(&mut island.context.signals);
            for signal in signals.drain(..).filter(|_| *stage == Stage::Live) {
                tell(island, Event::Signal(signal));
            }
            island.context.signals = signals;
        }
        let running = self.run.as_ref().map(|run| &run.island);
        let Some(shown) = self.shown.as_ref().or(running) else { return };
        for event in self.events.drain(..) {
            let exact = running.filter(|_| matches!(event, Event::Reached(_)));
            tell(exact.unwrap_or(shown), event);
        }
    }

    /// Runs one future or one entry, or brings the clock to its next stop. False if none is due.
    fn step(&mut self) -> Result<bool, Failure> {
        self.compare_with_shown();
        let (Some(run), Link::Following) = (&mut self.run, self.link) else { return Ok(false) };
        if let Some(mark) = self.marks.first().filter(|mark| **mark <= run.settled) {
            self.events.push(Event::Reached(*mark));
            self.marks.pop_first();
            return Ok(true);
        }
        let released = match self.inbox.front() {
            Some(entry) => entry.time,
            None if self.heartbeat.seq == self.received => self.heartbeat.time,
            None => run.settled,
        };
        let second = second_to_report(run.settled, self.heartbeat.time.max(released));
        let stops = [
            (run.stage == Stage::Live).then_some(second),
            self.marks.first().copied(),
            self.shown.as_ref().map(Island::now).filter(|shown| *shown > run.settled),
        ];
        let stop = stops.into_iter().flatten().fold(released, Time::min);

        if run.island.next_due().is_some_and(|due| due <= stop) {
            checked(self.self_check, &mut run.island, Island::run_future)?;
        } else if run.settled < stop {
            (run.settled, run.island.context.now) = (stop, stop);
            if stop == second {
                self.report_second(second);
            }
        } else if let Some(entry) = self.inbox.pop_front() {
            self.execute(&entry)?;
        } else {
            return Ok(self.go_live());
        }
        self.go_live();
        Ok(true)
    }

    /// Ends a replay that has come as far as it was told to.
    fn go_live(&mut self) -> bool {
        let Some(run) = &mut self.run else { return false };
        let Stage::Replaying { to } = run.stage else { return false };
        if run.island.ledger.seq < to.seq || run.settled < to.time {
            return false;
        }
        self.compare_with_shown();
        let Some(run) = &mut self.run else { return false };
        run.stage = Stage::Live;
        run.island.context.signals.clear();
        self.shown = None;
        self.end_repair();
        self.events.push(Event::Loaded);
        self.announce_seat();
        true
    }

    fn announce_seat(&mut self) {
        let Some(ledger) = self.live().map(|run| &run.island.ledger) else { return };
        let mine = ledger.seats.iter().find(|(_, sender)| **sender == self.sender);
        let seat = mine.map(|(seat, _)| (ledger.epoch, *seat));
        if seat.is_some() && seat != self.announced {
            self.announced = seat;
            self.events.push(Event::Arrived);
        }
    }

    fn execute(&mut self, entry: &Entry) -> Result<(), Failure> {
        let Some(run) = &mut self.run else { return Ok(()) };
        let island = &mut run.island;
        if !island.ledger.is_followed_by(entry) || entry.time != run.settled {
            return self.lose_place();
        }
        match &entry.what {
            Happening::Epoch { .. } => {
                for sender in island.ledger.seats.clone().values() {
                    checked(self.self_check, island, |island| island.depart(sender))?;
                }
            }
            Happening::Grant(grant) => {
                let changes = match &grant.terms {
                    Terms::Assign { device, role, .. } => vec![(*device, Some(*role))],
                    Terms::Remove { gone, .. } => {
                        let devices =
                            gone.iter().filter(|it| run.roster.role_of_device(it).is_some());
                        devices.map(|device| (*device, None)).collect()
                    }
                    _ => Vec::new(),
                };
                run.roster.apply(grant)?;
                for (device, role) in changes {
                    checked(self.self_check, island, |island| island.change_role(&device, role))?;
                }
            }
            Happening::Depart { seat } => {
                if let Some(sender) = island.ledger.seats.get(seat).copied() {
                    checked(self.self_check, island, |island| island.depart(&sender))?;
                }
            }
            Happening::Message { seat, sealed } => {
                let forgery = match island.ledger.seats.get(seat).copied() {
                    Some(sender) => self.deliver(sender, sealed)?,
                    None => Some("came from nobody who is here"),
                };
                if let Some(how) = forgery.filter(|_| entry.seq > self.last_forgery) {
                    log::warn!(
                        "A message {how}, so it was skipped. The reflector or a member is faulty or can't be trusted."
                    );
                    self.last_forgery = entry.seq;
                    self.standing.forgeries = self.standing.forgeries.saturating_add(1);
                }
            }
            Happening::Arrive { .. } | Happening::Marker => {}
        }
        if let Some(run) = &mut self.run {
            run.island.ledger.apply(entry);
        }
        match entry.what {
            Happening::Marker => self.report_marker(entry.seq),
            Happening::Arrive { .. } => self.announce_seat(),
            _ => {}
        }
        Ok(())
    }

    /// Gives what is wrong with a message that no honest sender and reflector would have ordered.
    fn deliver(
        &mut self,
        sender: Sender,
        sealed: &Sealed,
    ) -> Result<Option<&'static str>, Failure> {
        let (Some(run), Some(access)) = (&mut self.run, &self.access) else { return Ok(None) };
        let (id, counter) = (sender.id(), sealed.counter);
        if counter <= run.island.ledger.counter(id) {
            return Ok(Some("came twice or out of order"));
        }
        // Some replicas lack a key from later in the journal, and those who have been removed hold
        // the earlier ones.
        let bytes = Some(&access.keys)
            .filter(|_| sealed.key == run.roster.newest_key())
            .and_then(|keys| keys.open_message(id, sealed));
        let mut forgery = None;
        let outcome = match (run.roster.role_of_device(&sender.device), bytes) {
            (None | Some(Role::Viewer), _) => {
                forgery = Some("came from someone who may not send");
                Err("A viewer can only watch.".to_owned())
            }
            // The reflector has left only its number, so that its sender can go on.
            _ if sealed.bytes.is_empty() => {
                Err("The change is over this reflector's limit on the size of a message."
                    .to_owned())
            }
            (_, None) => {
                forgery = Some("had a broken seal");
                Err("The message was altered on its way.".to_owned())
            }
            (Some(role), Some(bytes)) => {
                let origin = Origin { sender, role, ticket: Ticket(counter) };
                checked(self.self_check, &mut run.island, |island| {
                    let message = decode(&bytes).ok_or("The message is of no known kind.")?;
                    island.receive(&origin, message)
                })?
            }
        };
        if let Err(why) = &outcome {
            run.island.remember_refusal(id, counter, why);
        }
        self.verifier.changed();
        if sender == self.sender {
            self.report_outcomes(counter);
        }
        Ok(forgery)
    }
}

/// Does `work`, and if asked does it on a restored copy too. A model that keeps state outside its
/// snapshot, or is not deterministic, is caught at the first event where that matters.
fn checked<M: Model, T>(
    check: bool,
    island: &mut Island<M>,
    work: impl Fn(&mut Island<M>) -> T,
) -> Result<T, Failure> {
    if !check {
        return Ok(work(island));
    }
    let failed = |what| Failure(format!("The self-check failed: {what}."));
    let mut copy = Island::restore(&island.snapshot())
        .ok_or_else(|| failed("the model can't read its own snapshot".to_owned()))?;
    work(&mut copy);
    let result = work(island);
    match copy.difference(island) {
        Some(what) => Err(failed(format!("after a restore at {} µs, {what}", island.now().0))),
        None => Ok(result),
    }
}
