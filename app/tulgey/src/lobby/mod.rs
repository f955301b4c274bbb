//! Stands behind the menu: tells it what worlds there are, and does what it asks. The frame thread
//! calls this, so whatever could wait goes to another.

mod bringing;
mod browsing;
mod crossing;
mod errands;
mod following;
mod hosting;
mod people;
mod requests;
mod survey;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use tulgey_audio::Equipment;
use tulgey_client::{Invitation, Knock, KnockState, LinkFigures, Nearby, NearbyWorld, Role};
use tulgey_view::{Caller, Entry, Here, Lobby, Preferences, Request, Task, View};

use tulgey_world::PersonId;

use crate::home::{Entered, Home};
use crate::portals::Horizon;
use crate::visit::Visit;
use crate::worlds::Known;
use bringing::Bringer;
use browsing::Browser;
use crossing::Crossing;
use errands::Done;
use following::Follower;
use hosting::Tracker;
use survey::{Shelves, Survey};

/// After this long, someone has settled where they are, and a menu that opened itself would intrude.
const OFFER_FOR: Duration = Duration::from_secs(20);

type Chore = Box<dyn FnOnce(&Home) -> Result<()> + Send>;

enum Work {
    Errand(Receiver<(Result<Done>, Shelves)>),
    Knocking(Knock, String),
    /// To this person, by this name.
    HandingOver(PersonId, String),
}

pub(crate) struct Steward {
    home: Arc<Home>,
    visit: Visit,
    here: Known,
    /// As they were last stored.
    preferences: Preferences,
    lobby: Lobby,
    work: Option<Work>,
    /// Small writes, made in order, and what went wrong with them.
    chores: (Sender<Chore>, JoinHandle<()>, Receiver<anyhow::Error>),
    survey: Survey,
    bringer: Bringer,
    browser: Browser,
    followers: Vec<Follower>,
    /// What the lobby's invites were worked out from, whether that was for an owner, and their addresses.
    listed: (Vec<Invitation>, bool, Vec<String>),
    nearby: Option<Nearby>,
    found: Vec<NearbyWorld>,
    offer_until: Option<Instant>,
    /// Worlds that have been left, until all that was done in them is saved.
    leaving: Vec<Visit>,
    horizon: Horizon,
    crossing: Crossing,
    tracker: Tracker,
    has_told_of_end: bool,
    has_quit: bool,
    /// The frame loop takes it, as that has the renderer.
    pub(crate) wants_photo: bool,
}

impl Steward {
    pub(crate) fn new(home: Home, visit: Visit, here: Known, preferences: Preferences) -> Self {
        let (folder, searching) = (home.files.display().to_string(), home.is_on_the_network());
        let (survey, home) = (Survey::new(&home), Arc::new(home));
        let ((chores, queue), (failed, failures), its_home) =
            (mpsc::channel::<Chore>(), mpsc::channel(), home.clone());
        let thread = std::thread::spawn(move || {
            queue
                .iter()
                .filter_map(|chore| chore(&its_home).err())
                .for_each(|why| _ = failed.send(why));
        });
        let (work, nearby, found, offer_until, leaving, has_told_of_end, has_quit) =
            Default::default();
        let (lobby, chores) =
            (Lobby { folder, searching, ..Lobby::default() }, (chores, thread, failures));
        Self {
            bringer: Bringer::start(),
            browser: Browser::new(home.files.clone()),
            followers: Vec::new(),
            listed: Default::default(),
            horizon: Horizon::new(home.clone()),
            crossing: Crossing::default(),
            tracker: Tracker::default(),
            home,
            visit,
            here,
            preferences,
            lobby,
            work,
            chores,
            survey,
            nearby,
            found,
            offer_until,
            leaving,
            has_told_of_end,
            has_quit,
            wants_photo: false,
        }
    }

    pub(crate) fn lobby(&self) -> &Lobby {
        &self.lobby
    }

    pub(crate) fn link_figures(&self) -> LinkFigures {
        self.visit.client.link_figures()
    }

    /// Opens the menu if there turn out to be worlds nearby.
    pub(crate) fn offer_nearby_worlds(&mut self) {
        self.offer_until = Some(Instant::now() + OFFER_FOR).filter(|_| self.lobby.searching);
    }

    pub(crate) fn quit(&mut self) {
        self.has_quit = true;
    }

    pub(crate) fn has_quit(&self) -> bool {
        self.has_quit
    }

    pub(crate) fn end(self) -> Result<()> {
        let result = self.visit.check();
        let (chores, thread, _) = self.chores;
        drop(chores);
        _ = thread.join();
        self.leaving.iter().chain(self.horizon.visits()).chain([&self.visit]).for_each(Visit::end);
        self.home.stop_hosting();
        result
    }

    /// Call it once a frame.
    pub(crate) fn attend(&mut self, view: &mut View, equipment: &Equipment) {
        self.lobby.now_ms = jiff::Timestamp::now().as_millisecond().max(0) as u64;
        self.track(view);
        self.follow_work(view, equipment);
        self.attend_to_portals(view, equipment);
        self.chores.2.try_iter().for_each(|why| report(view, &why));
        if let Some(world) = self.bringer.attend(view) {
            self.obey(Request::Import(world.to_string_lossy().into()), view);
        }
        self.visit.screens.take_endings().into_iter().for_each(|why| view.say(why));
        self.followers.retain(|follower| {
            let news = follower.news.try_recv().map(|text| view.say(text));
            news != Err(TryRecvError::Disconnected)
        });
        self.lobby.followed = self.followers.iter().map(|it| it.id).collect();
        if view.is_browsing() {
            self.browser.fill(&mut self.lobby.browsed);
        }
        self.leaving.retain(|visit| visit.check().is_ok());
        if let (Err(why), false) = (self.visit.check(), self.has_told_of_end) {
            self.has_told_of_end = true;
            view.show_nearby_worlds();
            report(view, &why);
        }
        self.count_unsaved();
        let callers = self.visit.client.knockers().into_iter();
        self.lobby.callers =
            callers.map(|it| Caller { id: it.id.0, name: it.name, code: it.code }).collect();

        self.offer_until.take_if(|until| view.is_menu_open() || Instant::now() >= *until);
        if view.is_menu_open() || self.offer_until.is_some() {
            self.list_worlds(view);
            self.survey.take_fault().into_iter().for_each(|why| report(view, &why));
            if !self.lobby.nearby.is_empty() && self.offer_until.take().is_some() {
                view.show_nearby_worlds();
            }
        } else if self.lobby.here.id.is_none() {
            self.describe_here();
        }
    }

    /// Changes that are on their way to a working disk will be there in a moment, and don't count.
    /// A file may take minutes, and does.
    fn count_unsaved(&mut self) {
        let stuck = |visit: &Visit| {
            let standing = visit.client.standing();
            let is_working = standing.connected && standing.trouble.is_none();
            if is_working { visit.client.assets().unsaved() } else { visit.unsaved() }
        };
        let elsewhere: u64 = self.leaving.iter().chain(self.horizon.visits()).map(stuck).sum();
        self.lobby.unsaved = elsewhere + if self.has_told_of_end { 0 } else { stuck(&self.visit) };
        self.lobby.warning = match self.visit.check() {
            Err(why) => Some(format!(
                "{why} Nothing that you do here is kept, so choose another world in the menu."
            )),

            Ok(()) => (elsewhere > 0).then(|| {
                "Changes in a world that you have left are still waiting to be saved.".into()
            }),
        };
    }

    fn nearby(&mut self) -> Option<&Nearby> {
        if self.nearby.is_none() {
            let started =
                if self.lobby.searching { Nearby::start() } else { Nearby::without_mdns() };
            self.lobby.searching &= started.is_ok();
            self.nearby = started.inspect_err(|why| log::debug!("{why}")).ok();
        }
        self.nearby.as_ref()
    }

    fn list_worlds(&mut self, view: &mut View) {
        self.survey.fill(&self.home, &mut self.lobby);
        self.found = self.nearby().map(Nearby::worlds).unwrap_or_default();
        let is_hosted =
            |world: &&NearbyWorld| self.survey.known(world.island).is_some_and(|it| it.hosted);
        let others = self.found.iter().filter(|world| !is_hosted(world) && !self.is_twin(world));
        let entry = |it: &NearbyWorld| Entry {
            id: it.island,
            name: it.name.clone(),
            detail: format!("At {}", it.address()),
        };
        self.lobby.nearby = others.map(entry).collect();
        self.list_twins(view);
        self.lobby.nearby.extend(self.lobby.whereabouts.twins.iter().cloned());
        self.list_people();
        self.describe_here();
    }

    fn describe_here(&mut self) {
        let standing = self.visit.client.standing();
        if let (true, Some(shared), Some(link)) =
            (self.here.hosted, &mut self.here.shared, self.survey.own_link())
        {
            shared.reach.clone_from(&link.reach);
        }
        let own = self.survey.own_link().filter(|_| self.here.hosted).map(|link| &link.reach);
        self.lobby.here = Here {
            address: own.unwrap_or(&self.here.invite.reach).addresses.first().cloned(),
            id: Some(self.here.id()).filter(|_| !self.has_told_of_end),
            name: self.here.name.clone(),
            invite: self.here.shared.as_ref().map(ToString::to_string),
            is_hosted: self.here.hosted,
            reflector: Some(self.here.invite.reach.fingerprint),
            can_edit: standing.role >= Some(Role::Editor),
            listed: (standing.role == Some(Role::Owner)).then_some(standing.listing.is_some()),
        };
    }

    fn follow_work(&mut self, view: &mut View, equipment: &Equipment) {
        let done = match &self.work {
            Some(Work::Errand(result)) => match result.try_recv() {
                Ok((done, shelves)) => {
                    self.survey.take(shelves);
                    done
                }
                Err(TryRecvError::Empty) => return,
                Err(TryRecvError::Disconnected) => Err(anyhow!("That met a fault in the program.")),
            },
            Some(Work::Knocking(knock, world)) => match knock.state() {
                KnockState::Ringing => return,
                KnockState::Code(code) => {
                    return self.lobby.task.iter_mut().for_each(|it| it.code = Some(code.clone()));
                }
                // The role is this visit's at once, and the view says so.
                KnockState::Admitted(invite)
                    if invite.island == self.here.id() && !self.has_told_of_end =>
                {
                    view.close_menu();
                    Ok(Done::Nothing)
                }
                KnockState::Admitted(invite) => {
                    return self.enter(Known::by_admission(world.clone(), invite));
                }
                KnockState::Declined => Ok(Done::Said(format!("You were not let in to {world}."))),
                KnockState::Failed(why) => Err(why.into()),
            },
            Some(Work::HandingOver(..)) => return self.follow_hand_over(),
            None => return,
        };
        (self.work, self.lobby.task) = (None, None);
        match done {
            Ok(Done::Nothing) => {}
            Ok(Done::Said(text)) => view.say(text),
            Ok(Done::Entered(entered)) => {
                entered.visit.talk_through(equipment);
                self.move_to(*entered, view);
            }
            Ok(Done::Found(address)) => _ = self.nearby().map(|nearby| nearby.add(&address)),
            Ok(Done::Renamed(id, name)) if id == self.here.id() => {
                self.here.name = name;
                self.retitle();
            }
            Ok(Done::Renamed(..)) => {}
            Ok(Done::Quit) => self.quit(),
            Err(why) => report(view, &why),
        }
    }

    fn move_to(&mut self, Entered { visit, mailbox, known }: Entered, view: &mut View) {
        view.enter(visit.me(), mailbox, visit.clone());
        view.say(known.welcome());
        self.turn_from_here();
        let left = std::mem::replace(&mut self.visit, visit);
        self.here = known;
        for visit in self.horizon.clear(view).into_iter().chain([left]) {
            self.retire(visit);
        }
    }

    fn begin(
        &mut self,
        doing: String,
        can_cancel: bool,
        errand: impl FnOnce(&Home) -> Result<Done> + Send + 'static,
    ) {
        let (home, (result, awaited)) = (self.home.clone(), mpsc::channel());
        std::thread::spawn(move || _ = result.send((errand(&home), Shelves::read(&home))));
        (self.work, self.lobby.task) =
            (Some(Work::Errand(awaited)), Some(Task { doing, code: None, can_cancel }));
    }
}

fn report(view: &mut View, why: &dyn std::fmt::Display) {
    log::warn!("{why}");
    view.say(why.to_string());
}
