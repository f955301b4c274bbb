//! Keeps a replica of each world that is being looked into, and lets go of it afterwards.

use std::cmp::Reverse;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use tulgey_client::{Invite, IslandId};
use tulgey_view::{Absence, View};

use crate::home::{Entered, Home};
use crate::visit::Visit;
use crate::worlds::Known;

/// Besides the one that the person is in.
const MOST_WORLDS: usize = 3;
const KEPT_FOR: Duration = Duration::from_secs(20);
const RETRY_AFTER: Duration = Duration::from_secs(5);

type Answer = Result<Entered, Absence>;

enum State {
    /// Until this time.
    Waiting(Instant),
    Dialling(Receiver<Answer>),
    Live(Visit, Box<Known>),
}

struct Far {
    /// As the portal has it.
    invite: Invite,
    wanted: Instant,
    state: State,
}

impl Far {
    fn is_open(&self) -> bool {
        !matches!(self.state, State::Waiting(_))
    }
}

pub(crate) struct Horizon {
    home: Arc<Home>,
    worlds: Vec<Far>,
    /// Kept from frame to frame for its memory.
    wanted: Vec<Arc<Invite>>,
}

fn dial(home: &Home, invite: &Invite) -> Answer {
    let failed = |why: anyhow::Error| Absence::Failed(why.to_string());
    let (known, has_others) = home.as_known(invite).map_err(failed)?;
    // It may have moved to an address that the person has yet to agree to.
    let is_unanswered = |why: &anyhow::Error| {
        has_others && !matches!(why.downcast_ref(), Some(tulgey_client::Error::Refused(_)))
    };
    home.look(known.ok_or(Absence::Unmet)?)
        .map_err(|why| if is_unanswered(&why) { Absence::Unmet } else { failed(why) })
}

impl Horizon {
    pub(crate) fn new(home: Arc<Home>) -> Self {
        Self { home, worlds: Vec::new(), wanted: Vec::new() }
    }

    pub(crate) fn visits(&self) -> impl Iterator<Item = &Visit> {
        self.worlds.iter().filter_map(|far| {
            if let State::Live(visit, _) = &far.state { Some(visit) } else { None }
        })
    }

    /// Tries again at once those that have failed.
    pub(crate) fn retry(&mut self, view: &mut View) {
        self.worlds
            .extract_if(.., |far| !far.is_open())
            .for_each(|far| view.report(&far.invite, None));
    }

    /// Gives up a world that the person has stepped into, and keeps in its place the one that they were in.
    pub(crate) fn trade(
        &mut self,
        into: IslandId,
        left: Visit,
        known: Known,
    ) -> Option<(Visit, Known)> {
        let is_it =
            |far: &&mut Far| far.invite.island == into && matches!(far.state, State::Live(..));
        let far = self.worlds.iter_mut().find(is_it)?;
        let invite = left.client.invite();
        let old = std::mem::replace(
            far,
            Far { invite, wanted: Instant::now(), state: State::Live(left, known.into()) },
        );
        if let State::Live(visit, known) = old.state { Some((visit, *known)) } else { None }
    }

    /// Gives the visits, which have yet to be ended.
    pub(crate) fn clear(&mut self, view: &mut View) -> Vec<Visit> {
        self.close(view, |_| true)
    }

    fn close(&mut self, view: &mut View, which: impl Fn(&Far) -> bool) -> Vec<Visit> {
        let closed = self.worlds.extract_if(.., |far| which(far)).filter_map(|far| {
            view.report(&far.invite, None);
            let State::Live(visit, _) = far.state else { return None };
            view.look_away_from(far.invite.island);
            Some(visit)
        });
        closed.collect()
    }

    /// Call it once a frame. `here` is the world that the person is in. Gives the visits that are
    /// no longer needed, which have yet to be ended.
    pub(crate) fn attend(
        &mut self,
        view: &mut View,
        here: IslandId,
        mut opened: impl FnMut(&Visit),
    ) -> Vec<Visit> {
        let now = Instant::now();
        let mut wanted = std::mem::take(&mut self.wanted);
        wanted.extend(view.wanted_worlds().filter(|it| it.island != here).cloned());
        let mut closed = Vec::new();
        wanted.iter().for_each(|invite| self.want(invite, now));
        for index in 0..self.worlds.len() {
            closed.extend(self.follow(index, view, here, &mut opened));
        }
        for invite in wanted.iter().map(|it| &**it) {
            let is_due = |far: &Far| {
                far.invite == *invite
                    && far.wanted == now
                    && matches!(far.state, State::Waiting(until) if until <= now)
            };
            if self.worlds.iter().any(is_due) && self.make_room(invite, &wanted, view, &mut closed)
            {
                let (home, (answer, answered), its) =
                    (self.home.clone(), mpsc::channel(), invite.clone());
                std::thread::spawn(move || _ = answer.send(dial(&home, &its)));
                self.worlds.retain(|far| !is_due(far));
                self.worlds.push(Far {
                    invite: invite.clone(),
                    wanted: now,
                    state: State::Dialling(answered),
                });
            }
        }
        closed.extend(self.close(view, |far| far.wanted + KEPT_FOR < now));
        wanted.clear();
        self.wanted = wanted;
        closed
    }

    /// A world that is out of sight gives way to any, and one that is in sight only to the most wanted.
    fn make_room(
        &mut self,
        invite: &Invite,
        wanted: &[Arc<Invite>],
        view: &mut View,
        closed: &mut Vec<Visit>,
    ) -> bool {
        let open = || self.worlds.iter().filter(|far| far.is_open());
        if open().count() < MOST_WORLDS {
            return true;
        }
        let rank = |far: &Far| {
            wanted.iter().position(|it| it.island == far.invite.island).unwrap_or(usize::MAX)
        };
        // One that is being dialled can't be stopped, and may yet fail and make room.
        let live = open().filter(|far| matches!(far.state, State::Live(..)));
        let spare = live.clone().max_by_key(|far| (rank(far), Reverse(far.wanted)));
        match spare
            .filter(|far| rank(far) == usize::MAX || *invite == *wanted[0])
            .map(|far| far.invite.clone())
        {
            Some(spare) => closed.extend(self.close(view, |far| far.invite == spare)),
            None => {
                if live.count() == MOST_WORLDS {
                    view.report(invite, Some(Absence::Crowded));
                }
                return false;
            }
        }
        true
    }

    fn want(&mut self, invite: &Invite, now: Instant) {
        let live = self.worlds.iter().position(|far| {
            far.invite.island == invite.island && matches!(far.state, State::Live(..))
        });
        match live.or_else(|| self.worlds.iter().position(|far| far.invite == *invite)) {
            Some(index) => self.worlds[index].wanted = now,
            None => self.worlds.push(Far {
                invite: invite.clone(),
                wanted: now,
                state: State::Waiting(now),
            }),
        }
    }

    /// Gives a visit that is of no use.
    fn follow(
        &mut self,
        index: usize,
        view: &mut View,
        here: IslandId,
        opened: impl FnOnce(&Visit),
    ) -> Option<Visit> {
        let island = self.worlds[index].invite.island;
        let is_there = island == here || self.visits().any(|it| it.island() == island);
        let (far, waiting) =
            (&mut self.worlds[index], State::Waiting(Instant::now() + RETRY_AFTER));
        let answer = match &far.state {
            State::Dialling(answered) => match answered.try_recv() {
                Err(TryRecvError::Empty) => return None,
                answer => answer
                    .unwrap_or(Err(Absence::Failed("That met a fault in the program.".into()))),
            },
            State::Live(visit, _) => {
                let why = visit.check().err()?;
                view.look_away_from(island);
                Err(Absence::Failed(why.to_string()))
            }
            State::Waiting(_) => return None,
        };
        view.report(&far.invite, answer.as_ref().err().cloned());
        match (answer, std::mem::replace(&mut far.state, waiting)) {
            (Ok(Entered { visit, .. }), _) if is_there => Some(visit),
            (Ok(Entered { visit, mailbox, known }), _) => {
                opened(&visit);
                view.look_into(visit.me(), mailbox, visit.clone());
                far.state = State::Live(visit, known.into());
                None
            }
            (Err(_), State::Live(visit, _)) => Some(visit),
            (Err(_), _) => None,
        }
    }
}
