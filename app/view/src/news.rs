//! Carries a world's changes from its replica's thread to the frame thread. The cost on both sides
//! follows what has changed, not what there is.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::Vec3;
use tulgey_scene::Pose;
use tulgey_teatime::{Event, Island, PublicKey, Sender, Standing, Ticket, Time};
use tulgey_world::{
    Conduct, Grip, Impact, Object, ObjectId, Person, PersonId, Plan, Remark, Share, Signal,
    SpaceId, Summons, Tour, World,
};

use crate::motion::Track;
use crate::presence::{Presence, speech_in};
use crate::shelves::Shelves;
use crate::thing::{Thing, pose};

/// A view that isn't looking, as when a headset is off, is left only this many impacts and outcomes.
const MOST_WAITING: usize = 256;

#[derive(Default)]
pub(crate) struct Company {
    pub(crate) people: BTreeMap<PersonId, Person>,
    pub(crate) grips: BTreeMap<ObjectId, Grip>,
    pub(crate) shares: BTreeMap<ObjectId, Share>,
    pub(crate) tour: Option<Tour>,
    pub(crate) plans: BTreeMap<SpaceId, Plan>,
    pub(crate) devices: BTreeMap<PersonId, PublicKey>,
    pub(crate) conduct: Conduct,
}

impl Company {
    fn of(island: &Island<World>) -> Self {
        let world = island.model();
        let devices = island.senders().map(|it| (PersonId::of(&it), it.device())).collect();
        let (people, tour) = (world.people().clone(), world.tour());
        let plans = world.plans().map(|(id, plan)| (id, plan.clone())).collect();
        Self {
            people,
            grips: world.grips().clone(),
            shares: world.shares().clone(),
            tour,
            plans,
            devices,
            conduct: world.conduct().clone(),
        }
    }
}

/// All that has changed since the view last looked.
#[derive(Default)]
pub(crate) struct News {
    /// The world has been loaded afresh. `things` and `marks` are then all of them.
    pub(crate) is_afresh: bool,
    pub(crate) time: Option<Time>,
    pub(crate) things: HashMap<ObjectId, Option<Thing>>,
    pub(crate) marks: HashMap<ObjectId, Option<Object>>,
    pub(crate) shelves: Option<Shelves>,
    /// Each leads to its thing's place or beyond, and has its latest velocity and spin.
    pub(crate) moves: HashMap<ObjectId, (Track, [Vec3; 2])>,
    /// The things that have gone through a portal, so that their motion starts afresh.
    pub(crate) crossed: HashSet<ObjectId>,
    pub(crate) company: Option<Company>,
    pub(crate) chat: Option<Vec<Remark>>,
    pub(crate) presence: HashMap<PersonId, (u64, Sender, Presence)>,
    pub(crate) speaking: HashSet<PersonId>,
    pub(crate) impacts: Vec<(Time, Impact)>,
    pub(crate) refusals: Vec<(Ticket, String)>,
    /// The last of this sender's messages that the world has executed.
    pub(crate) executed: Ticket,
    pub(crate) standing: Option<Standing>,
    pub(crate) summons: Option<Summons>,
}

/// Listens to a replica, on its thread.
pub struct Courier {
    shared: Arc<Mutex<News>>,
    changed: HashSet<ObjectId>,
    marked: HashSet<ObjectId>,
    crossed: HashSet<ObjectId>,
    shelves_changed: bool,
    moved: Vec<(ObjectId, Time, Pose, [Vec3; 2])>,
    company_changed: bool,
    chat_changed: bool,
    impacts: Vec<(Time, Impact)>,
    executed: Ticket,
}

/// Where a [`Courier`] leaves its news.
pub struct Mailbox(Arc<Mutex<News>>);

pub fn courier() -> (Courier, Mailbox) {
    let shared = Arc::<Mutex<News>>::default();
    let (changed, marked, moved, impacts, executed) = Default::default();
    (
        Courier {
            shared: shared.clone(),
            changed,
            marked,
            crossed: HashSet::new(),
            shelves_changed: false,
            moved,
            company_changed: false,
            chat_changed: false,
            impacts,
            executed,
        },
        Mailbox(shared),
    )
}

fn lock(news: &Mutex<News>) -> MutexGuard<'_, News> {
    news.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Mailbox {
    /// Trades `spent`, which must have been emptied, for what is waiting. Unless it may `wait`, it
    /// leaves the news for the next frame when the courier is at the box.
    pub(crate) fn collect(&self, spent: &mut News, wait: bool) {
        if let Some(mut news) = if wait { Some(lock(&self.0)) } else { self.0.try_lock().ok() } {
            std::mem::swap(&mut *news, spent);
        }
    }
}

impl Courier {
    pub fn hear(&mut self, island: &Island<World>, event: &Event<World>) {
        match event {
            Event::Loaded => {
                for (id, object) in island.model().objects() {
                    if object.kind.is_mark() { &mut self.marked } else { &mut self.changed }
                        .insert(id);
                }
                (self.company_changed, self.chat_changed, self.shelves_changed) =
                    (true, true, true);
                self.deliver(island, true);
            }
            Event::Advanced => self.deliver(island, false),
            Event::Signal(Signal::Changed(id)) => _ = self.changed.insert(*id),
            Event::Signal(Signal::Moved(id)) => {
                let object = island.model().object(*id);
                self.moved.extend(
                    object
                        .map(|it| (*id, island.now(), pose(it.placement), [it.velocity, it.spin])),
                );
            }
            Event::Signal(Signal::Crossed(id)) => {
                self.moved.retain(|(moved, ..)| moved != id);
                self.crossed.insert(*id);
                self.changed.insert(*id);
            }
            Event::Signal(Signal::Marked(id)) => _ = self.marked.insert(*id),
            Event::Signal(Signal::Shelves) => self.shelves_changed = true,
            Event::Signal(Signal::People) => self.company_changed = true,
            Event::Signal(Signal::Summoned(it)) => lock(&self.shared).summons = Some(*it),
            Event::Signal(Signal::Chat) => self.chat_changed = true,
            Event::Signal(Signal::Impact(impact)) => self.impacts.push((island.now(), *impact)),
            Event::Outcome(ticket, outcome) => {
                self.executed = self.executed.max(*ticket);
                if let Err(why) = outcome {
                    push_limited(&mut lock(&self.shared).refusals, [(*ticket, why.clone())]);
                }
            }
            Event::Presence { from, number, bytes, .. } => {
                self.hear_presence(*from, *number, bytes)
            }
            Event::Standing(standing) => lock(&self.shared).standing = Some(standing.clone()),
            _ => {}
        }
    }

    pub(crate) fn hear_presence(&self, from: Sender, number: u64, bytes: &[u8]) {
        if let Some(presence) = Presence::decode(bytes) {
            let (mut news, heard) = (lock(&self.shared), (number, from, presence));
            let kept = news.presence.entry(PersonId::of(&from)).or_insert(heard);
            if kept.0 < number {
                *kept = (number, from, presence.after(&kept.2));
            }
        } else if speech_in(bytes).is_some() {
            lock(&self.shared).speaking.insert(PersonId::of(&from));
        }
    }

    fn deliver(&mut self, island: &Island<World>, afresh: bool) {
        let world = island.model();
        let things: Vec<_> =
            self.changed.iter().map(|id| (*id, Thing::of(world, *id, island.now()))).collect();
        let marks: Vec<_> = self.marked.drain().map(|id| (id, world.object(id).cloned())).collect();
        let shelves = (std::mem::take(&mut self.shelves_changed) || self.company_changed)
            .then(|| Shelves::of(world));
        let company = std::mem::take(&mut self.company_changed).then(|| Company::of(island));
        let chat = std::mem::take(&mut self.chat_changed).then(|| world.chat().to_vec());

        let news = &mut *lock(&self.shared);
        news.chat = chat.or(news.chat.take());
        news.shelves = shelves.or(news.shelves.take());
        if afresh {
            news.is_afresh = true;
            news.marks.clear();
            news.things.clear();
            news.moves.clear();
        }
        for id in self.crossed.drain() {
            news.moves.remove(&id);
            news.crossed.insert(id);
        }
        for (id, time, pose, rates) in self.moved.drain(..) {
            let (track, latest) = news.moves.entry(id).or_insert((Track::new(time, pose), rates));
            track.push(time, pose);
            *latest = rates;
        }
        self.changed.clear();
        // An edit that has not moved a thing leaves its motion smooth.
        for (id, thing) in &things {
            let newest = thing.as_ref().map(|it| it.track.newest());
            if news.moves.get(id).is_some_and(|(track, _)| Some(track.newest()) != newest) {
                news.moves.remove(id);
            }
        }
        news.things.extend(things);
        news.marks.extend(marks);
        if let Some(company) = company {
            news.presence.retain(|id, _| company.people.contains_key(id));
            news.speaking.retain(|id| company.people.contains_key(id));
            news.company = Some(company);
        }
        push_limited(&mut news.impacts, self.impacts.drain(..));
        (news.time, news.executed) = (Some(island.now()), self.executed);
    }
}

fn push_limited<T>(list: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    list.extend(more);
    list.drain(..list.len().saturating_sub(MOST_WAITING));
}
