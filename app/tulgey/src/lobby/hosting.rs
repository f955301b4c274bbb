//! Follows this world from reflector to reflector, and does what the hosting pages ask.

use std::collections::BTreeSet;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tulgey_client::{IslandId, NearbyWorld, Role};
use tulgey_view::{Entry, Hosting, Task, View};
use tulgey_world::{Entrusting, Message, PersonId};

use super::errands::{self, Done};
use super::{Steward, Work};
use crate::home::Home;
use crate::worlds::Known;

/// A shorter gap is a hiccup of the network, or a fleet's next reflector taking over.
const LOST_AFTER: Duration = Duration::from_secs(5);

enum Finding {
    Here(Box<Known>),
    Said(String),
}

pub(super) struct Tracker {
    /// The visit, by who this person is in it, and how often it had moved when that was last recorded.
    seen: Option<(PersonId, u32)>,
    in_touch: Instant,
    /// The worlds whose second history the person has been told of.
    told: BTreeSet<IslandId>,
    findings: (Sender<Finding>, Receiver<Finding>),
}

impl Default for Tracker {
    fn default() -> Self {
        Self {
            seen: None,
            in_touch: Instant::now(),
            told: BTreeSet::new(),
            findings: mpsc::channel(),
        }
    }
}

impl Steward {
    /// Call it once a frame.
    pub(super) fn track(&mut self, view: &mut View) {
        let (standing, me) = (self.visit.client.standing(), self.visit.me());
        if standing.connected || self.has_told_of_end {
            self.tracker.in_touch = Instant::now();
        }
        self.lobby.whereabouts.is_lost = self.tracker.in_touch.elapsed() > LOST_AFTER;
        if standing.connected
            && self.tracker.seen.replace((me, standing.moves)) != Some((me, standing.moves))
            && standing.moves > 0
        {
            let (visit, known, name) =
                (self.visit.clone(), self.here.clone(), self.preferences.name.clone());
            self.find_out(move |home| Ok(Finding::Here(home.follow(&visit, known, &name)?.into())));
            self.lobby.whereabouts.asked_by = None;
        }
        if let Some(contents) = self.visit.tidings.take_fork() {
            let visit = self.visit.clone();
            self.find_out(move |home| home.keep_fork(&visit, contents).map(Finding::Said));
        }
        for (by, word) in self.visit.tidings.take_words(me) {
            self.hear(by, word, view);
        }
        while let Ok(finding) = self.tracker.findings.1.try_recv() {
            match finding {
                Finding::Here(known) if known.id() == self.here.id() => {
                    self.here = *known;
                    self.describe_here();
                }
                Finding::Here(_) => {}
                Finding::Said(text) => {
                    // In the menu, where it stays until it has been read.
                    view.show_nearby_worlds();
                    super::report(view, &text);
                }
            }
        }
    }

    fn find_out(&self, work: impl FnOnce(&Home) -> Result<Finding> + Send + 'static) {
        let found = self.tracker.findings.0.clone();
        _ = self.chores.0.send(Box::new(move |home| work(home).map(|it| _ = found.send(it))));
    }

    pub(super) fn entrust(&self, to: PersonId, word: Entrusting) {
        _ = self.visit.client.send(&Message::Entrust { to, word });
    }

    fn hear(&mut self, by: PersonId, word: Entrusting, view: &mut View) {
        let asked_by = &mut self.lobby.whereabouts.asked_by;
        match (word, &self.work) {
            (Entrusting::Ask, _)
                if self.here.hosted || self.visit.client.standing().role < Some(Role::Editor) =>
            {
                self.entrust(by, Entrusting::Decline);
            }
            (Entrusting::Ask, _) => {
                *asked_by = Some(by);
                view.show_nearby_worlds();
            }
            (Entrusting::Withdraw, _) => _ = asked_by.take_if(|it| *it == by),
            (Entrusting::Decline, Some(Work::HandingOver(to, name))) if *to == by => {
                view.ask_before_quitting();
                view.say(format!("{name} won't host this world."));
                (self.work, self.lobby.task) = (None, None);
            }
            (Entrusting::Decline, _) => {}
        }
    }

    /// Quits, once the world has gone with all of its files.
    pub(super) fn follow_hand_over(&mut self) {
        if !self.here.hosted {
            let id = self.here.id();
            self.begin("Sending the last files".into(), false, move |home| {
                home.await_last_files(id).map(|()| Done::Quit)
            });
        }
    }

    /// Whether it is a world that this device knows, with another history.
    pub(super) fn is_twin(&self, world: &NearbyWorld) -> bool {
        let known =
            self.survey.known(world.island).filter(|it| it.hosted || it.id() != self.here.id());
        let is_here = world.is_opened_by(&self.visit.client.invite());
        let is_own = self
            .survey
            .own_link()
            .is_some_and(|it| it.reach.fingerprint == world.reach.fingerprint);
        let known = known.or(Some(&self.here).filter(|it| it.id() == world.island));
        !is_here && !is_own && known.is_some_and(|it| !world.is_opened_by(&it.invite))
    }

    pub(super) fn list_twins(&mut self, view: &mut View) {
        let twins = self.found.iter().filter(|it| self.is_twin(it));
        let entry = |it: &NearbyWorld| Entry {
            id: it.island,
            name: it.name.clone(),
            detail: format!("It is also at {}", it.address()),
        };
        let twins: Vec<_> = twins.map(entry).collect();
        let hosted = twins
            .iter()
            .filter_map(|it| self.survey.known(it.id))
            .filter(|it| it.hosted && (self.here.hosted || it.id() != self.here.id()));
        for known in hosted.filter(|it| self.tracker.told.insert(it.id())) {
            view.say(format!(
                "{} has two histories: the one on this device, and one under Nearby. Both are kept. To go on with that one here, enter it and move it to this device. Yours then becomes an export.",
                known.name
            ));
        }
        self.lobby.whereabouts.twins = twins;
    }

    pub(super) fn arrange(&mut self, hosting: Hosting, view: &mut View) -> Result<()> {
        let (me, visit, here) =
            (self.preferences.name.clone(), self.visit.clone(), self.here.clone());
        match hosting {
            Hosting::Add(link) => {
                let link = link.parse()?;
                self.begin("Adding it".into(), false, move |home| {
                    home.reflectors.put(&link)?;
                    Ok(Done::Said("The reflector is remembered. You can make worlds there, and move them to it.".into()))
                });
            }
            Hosting::Forget(id) => {
                self.begin("Forgetting".into(), false, move |home| home.reflectors.remove(id).map(|()| Done::Nothing));
            }
            Hosting::Create(on, name, template) => self.begin(format!("Making {name}"), false, move |home| {
                errands::create(home, (&name, template), Some(&home.reflectors.get(on)?), &me)
            }),
            Hosting::TakeBack(id) if id == here.id() => self.arrange(Hosting::Move(None), view)?,
            Hosting::Move(to) => {
                let asker = self.lobby.whereabouts.asked_by.take();
                self.begin(format!("Moving {}", here.name), false, move |home| {
                    let link = to.map_or_else(|| home.own_link(), |id| home.reflectors.get(id));
                    let moved = link.and_then(|link| home.move_world(&visit.client, &link)).inspect_err(|_| {
                        asker.map(|to| visit.client.send(&Message::Entrust { to, word: Entrusting::Decline }));
                    })?;
                    here.hosted.then(|| home.await_last_files(here.id())).transpose()?;
                    let place = to.map_or("this device".into(), |_| moved.invite.reach.addresses.join(", "));
                    Ok(Done::Said(format!("The world has moved to {place}.{}", moved.caveats())))
                });
            }
            Hosting::HandOver(to, name) => {
                self.entrust(to, Entrusting::Ask);
                self.lobby.task = Some(Task { doing: format!("Waiting for {name} to take it"), code: None, can_cancel: true });
                self.work = Some(Work::HandingOver(to, name));
            }
            Hosting::Decline => {
                self.lobby.whereabouts.asked_by.take().inspect(|by| self.entrust(*by, Entrusting::Decline));
                view.close_menu();
            }
            Hosting::TakeOver => self.begin("Taking over".into(), false, move |home| {
                let caveats = home.take_over(&visit.client, &home.own_link()?)?.caveats();
                Ok(Done::Said(format!("The world goes on from this device. Others follow it from their menus if it is listed nearby, or else by a new invite.{caveats}")))
            }),
            Hosting::Twin(id) => {
                let twin = self.found.iter().find(|it| it.island == id && self.is_twin(it));
                let twin = twin.context("That world has gone.")?;
                if id == here.id() && self.lobby.whereabouts.is_lost {
                    visit.client.follow(twin);
                    view.close_menu();
                } else {
                    let mut known = self.survey.known(id).unwrap_or(&here).clone();
                    (known.hosted, known.invite.reach) = (false, twin.reach.clone());
                    self.enter(known);
                }
            }
            Hosting::TakeBack(id) => self.begin("Taking it back".into(), false, move |home| {
                let (known, caveats) = home.take_back(errands::mine(home, id)?)?;
                Ok(Done::Said(format!("{} is on this device again.{caveats}", known.name)))
            }),
            Hosting::Reclaim(id) => self.begin("Opening the copy".into(), false, move |home| {
                errands::enter(home, home.reclaim(errands::mine(home, id)?)?, &me)
            }),
            Hosting::InviteOutside => self.begin("Asking the router".into(), false, |home| {
                Ok(Done::Said(format!(
                    "Your router now forwards {} to this device, until you quit. Invites that you copy from now on work from outside too.",
                    home.open_to_outside()?
                )))
            }),
        }
        Ok(())
    }
}
