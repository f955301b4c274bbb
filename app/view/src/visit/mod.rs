//! The frame thread's picture of one world, and its way of sending there.

mod field;
mod finding;
mod foresight;
mod spaces;
mod things;

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use glam::Vec3;
use tulgey_scene::Pose;
use tulgey_teatime::protocol::MAX_PRESENCE_BYTES;
use tulgey_teatime::{Invite, PublicKey, Role, Sender, Standing, Ticket};
use tulgey_world::{
    EARTH, Impact, Message, Object, ObjectId, Pace, Person, PersonId, Remark, SpaceId, Summons,
};

use crate::ground::Ground;
use crate::motion::{Blend, Clock, approach, seconds};
use crate::news::{Company, Mailbox, News};
use crate::pick::Solid;
use crate::preferences::Mark;
use crate::presence::Presence;
use crate::shelves::Shelves;
use crate::supply::Supply;
use crate::thing::{Shown, Thing};
pub(crate) use finding::Aim;
use foresight::Foresight;
pub(crate) use foresight::Gesture;
use things::Things;

/// Presence is smoothed over this many of its intervals.
const SMOOTHING: f32 = 1.35;
/// An avatar that has not been heard from for this long is hidden.
const FADED_S: f32 = 5.0;
/// Someone is shown as speaking for this long after a packet of their voice.
const SPEAKING_S: f32 = 0.15;
/// A remark is shown for the first of these, and the second more for each letter.
const READING_S: [f64; 2] = [7.0, 0.06];
/// An impact older than this, as after a lost link, is not worth hearing.
const STALE_IMPACT_S: f64 = 1.0;

/// The way out to a world. Neither method may wait.
pub trait Post {
    /// Gives the message's ticket, or a sentence that says why it can't be sent.
    fn send(&self, message: &Message) -> Result<Ticket, String>;
    fn present(&self, bytes: &[u8]);
    /// The one that this device came by.
    fn invite(&self) -> Invite;
}

pub(crate) struct Figure {
    number: u64,
    latest: Presence,
    pub(crate) shown: Presence,
    silent_s: f32,
    pub(crate) device: PublicKey,
    speaking_for_s: f32,
}

impl Figure {
    fn new(number: u64, sender: Sender, latest: Presence) -> Self {
        let device = sender.device();
        Self { number, latest, shown: latest, silent_s: 0.0, device, speaking_for_s: 0.0 }
    }

    pub(crate) fn is_speaking(&self) -> bool {
        self.speaking_for_s > 0.0
    }
}

pub(crate) struct Visit {
    pub(crate) me: PersonId,
    pub(crate) invite: Arc<Invite>,
    stand: spaces::Stand,
    post: Rc<dyn Post>,
    pub(crate) supply: Rc<dyn Supply>,
    mailbox: Mailbox,
    news: News,
    pub(crate) clock: Clock,
    pub(crate) grounds: HashMap<SpaceId, Ground>,
    /// These two show this person's own edits before the world has them.
    pub(crate) things: Things,
    pub(crate) marks: HashMap<ObjectId, Object>,
    /// The parts that are portals or mirrors.
    pub(crate) openings: BTreeSet<ObjectId>,
    /// Copies that are drawn in this frame alone, of things that are really elsewhere.
    lent: Vec<(ObjectId, Shown)>,
    /// The root of each part that is not one itself, and its place among that root's parts.
    homes: HashMap<ObjectId, (ObjectId, usize)>,
    foresight: Foresight,
    /// Memory for finding what is underfoot.
    near: Vec<(f32, Solid)>,
    pub(crate) shelves: Shelves,
    pub(crate) company: Company,
    pub(crate) figures: HashMap<PersonId, Figure>,
    pub(crate) chat: Vec<Remark>,
    pub(crate) standing: Standing,
    pub(crate) sent: Ticket,
    pub(crate) executed: Ticket,
    /// What is new in this frame.
    pub(crate) impacts: Vec<Impact>,
    pub(crate) crossed: Vec<ObjectId>,
    pub(crate) refusals: Vec<(Ticket, String)>,
    pub(crate) company_changed: bool,
    pub(crate) summons: Option<Summons>,
    /// The devices that this person has blocked: they have no figure, voice or remarks here.
    blocked: BTreeSet<Mark>,
}

impl Visit {
    pub(crate) fn new(
        me: PersonId,
        mailbox: Mailbox,
        post: Rc<impl Post + Supply + 'static>,
    ) -> Self {
        let (news, clock, grounds, things, company, figures, chat) = Default::default();
        let (standing, sent, executed, impacts, refusals, company_changed) = Default::default();
        let (marks, homes, foresight, shelves) = Default::default();
        Self {
            me,
            invite: Arc::new(post.invite()),
            stand: spaces::Stand::default(),
            openings: BTreeSet::new(),
            lent: Vec::new(),
            near: Vec::new(),
            crossed: Vec::new(),
            summons: None,
            blocked: BTreeSet::new(),
            marks,
            homes,
            foresight,
            shelves,
            supply: post.clone(),
            post,
            mailbox,
            news,
            clock,
            grounds,
            things,
            company,
            figures,
            chat,
            standing,
            sent,
            executed,
            impacts,
            refusals,
            company_changed,
        }
    }

    pub(crate) fn person(&self) -> Option<&Person> {
        self.company.people.get(&self.me)
    }

    /// The gravity and the pace of the person's space.
    pub(crate) fn laws(&self) -> (Vec3, Pace) {
        self.shelves.laws.get(&self.space()).copied().unwrap_or((EARTH, Pace::default()))
    }

    /// Whether it falls when it is let go.
    pub(crate) fn is_loose(&self, shown: &Shown) -> bool {
        shown.thing.loose && !self.laws().1.is_paused
    }

    /// Shows a thing in place of what has this id, and gives that.
    fn put_thing(&mut self, id: ObjectId, thing: Option<Thing>) -> Option<Thing> {
        let old = self.things.remove(id);
        for part in old.iter().flat_map(|old| &old.thing.parts[1..]) {
            if self.homes.get(&part.id).is_some_and(|(root, _)| *root == id) {
                self.homes.remove(&part.id);
            }
        }
        if let Some(thing) = thing {
            self.openings.extend(
                thing.parts.iter().filter(|it| it.object.kind.is_opening()).map(|it| it.id),
            );
            let old =
                old.as_ref().filter(|old| old.space == thing.space && !self.crossed.contains(&id));
            self.homes.extend(
                thing.parts.iter().enumerate().skip(1).map(|(index, it)| (it.id, (id, index))),
            );
            let (pose, blend) = old.map_or((thing.track.newest(), None), |it| (it.pose, it.blend));
            // What someone else is arranging moves in edits, which come less often than frames.
            let is_theirs = self.company.grips.get(&id).is_some_and(|grip| grip.by != self.me);
            let blend = if is_theirs {
                Some(Blend::new(pose, thing.track.newest(), Duration::ZERO))
            } else {
                blend
            };
            self.things.insert(id, Shown { space: thing.space, thing, pose, blend });
        }
        old.map(|old| old.thing)
    }

    fn put_mark(&mut self, id: ObjectId, mark: Option<Object>) -> Option<Object> {
        match mark {
            Some(mark) => self.marks.insert(id, mark),
            None => self.marks.remove(&id),
        }
    }

    pub(crate) fn can_edit(&self) -> bool {
        self.standing.role >= Some(Role::Editor)
    }

    /// Whether this person may use the mouse and keyboard of the screen in a window.
    pub(crate) fn may_operate(&self, window: ObjectId) -> bool {
        self.company.shares.get(&window).is_some_and(|share| {
            PersonId::of(&share.by) == self.me || (share.is_open && self.person().is_some())
        })
    }

    pub(crate) fn lend(&mut self, id: ObjectId, shown: Shown) {
        self.lent.retain(|(other, it)| (*other, it.space) != (id, shown.space));
        // Models and drawings are known by their ids, so one space can't show them twice.
        let is_plain = || {
            shown.thing.parts.iter().all(|it| it.exhibit.is_none() && !it.object.kind.is_drawn())
        };
        if self.things.get(&id).is_none_or(|it| it.space != shown.space) || is_plain() {
            self.lent.push((id, shown));
        }
    }

    pub(crate) fn device_of(&self, person: PersonId) -> Option<PublicKey> {
        let seated = self.company.devices.get(&person).copied();
        seated.or_else(|| Some(self.figures.get(&person)?.device))
    }

    /// Whether an owner has muted this person.
    pub(crate) fn is_muted(&self) -> bool {
        self.device_of(self.me).is_some_and(|it| self.company.conduct.is_muted(&it))
    }

    pub(crate) fn block(&mut self, devices: &BTreeSet<Mark>) {
        if self.blocked != *devices {
            self.blocked.clone_from(devices);
            self.figures.retain(|_, it| !devices.contains(&Mark::of(&it.device)));
        }
    }

    /// Without those of people who are here and blocked.
    pub(crate) fn remarks(&self) -> impl DoubleEndedIterator<Item = &Remark> {
        let is_blocked = |device: PublicKey| self.blocked.contains(&Mark::of(&device));
        self.chat.iter().filter(move |remark| !self.device_of(remark.by).is_some_and(is_blocked))
    }

    /// The remarks that are still being read, newest first.
    pub(crate) fn fresh_remarks(&self) -> impl Iterator<Item = &Remark> {
        self.remarks().rev().filter(|remark| {
            let age_s = self.clock.shown_s() - seconds(remark.at);
            age_s < READING_S[0] + READING_S[1] * remark.text.len().min(300) as f64
        })
    }

    /// It goes after the edits that are waiting.
    pub(crate) fn send(&mut self, message: &Message) -> Option<Ticket> {
        self.flush();
        self.post(message)
    }

    pub(crate) fn refuse(&mut self, why: String) {
        self.refusals.push((Ticket::default(), why));
    }

    fn post(&mut self, message: &Message) -> Option<Ticket> {
        match self.post.send(message) {
            Ok(ticket) => self.sent = ticket,
            Err(why) => {
                self.refuse(why);
                return None;
            }
        }
        Some(self.sent)
    }

    pub(crate) fn present(&self, presence: &Presence) {
        self.post.present(presence.write(&mut [0; MAX_PRESENCE_BYTES]));
    }

    /// Takes in what the replica has done since the last frame, `dt` ago.
    pub(crate) fn read_news(&mut self, dt: f32, wait: bool) {
        self.mailbox.collect(&mut self.news, wait);
        self.lent.clear();
        self.crossed.clear();
        self.crossed.extend(self.news.crossed.drain());
        let was_foreseeing = self.look_back();
        if std::mem::take(&mut self.news.is_afresh) {
            self.things.retain(|id| self.news.things.contains_key(&id));
            (self.marks, self.homes) = Default::default();
        }
        let (mut things, mut marks) =
            (std::mem::take(&mut self.news.things), std::mem::take(&mut self.news.marks));
        for (id, mut thing) in things.drain() {
            if let (Some(thing), Some(shown)) = (&mut thing, self.things.get(&id))
                && !self.crossed.contains(&id)
                && (self.news.moves.contains_key(&id)
                    || thing.track.newest() == shown.thing.track.newest())
            {
                thing.track = shown.thing.track;
            }
            self.put_thing(id, thing);
        }
        marks.drain().for_each(|(id, mark)| _ = self.put_mark(id, mark));
        let news = &mut self.news;
        (news.things, news.marks) = (things, marks);
        news.shelves.take().into_iter().for_each(|shelves| self.shelves = shelves);

        for (id, (track, rates)) in news.moves.drain() {
            self.things.stir(id).into_iter().for_each(|shown| shown.thing.follow(&track, rates));
        }
        self.clock.tick(dt, news.time.take());
        self.executed = self.executed.max(news.executed);
        self.company_changed = news.company.take().map(|company| self.company = company).is_some();
        self.standing = news.standing.take().unwrap_or_else(|| std::mem::take(&mut self.standing));
        news.chat.take().into_iter().for_each(|chat| self.chat = chat);
        self.summons = news.summons.take();
        self.refusals.clear();
        self.refusals.append(&mut news.refusals);
        let fresh = news
            .impacts
            .drain(..)
            .filter(|(at, _)| self.clock.shown_s() - seconds(*at) < STALE_IMPACT_S);
        self.impacts.clear();
        self.impacts.extend(fresh.map(|(_, impact)| impact));

        self.figures.retain(|id, figure| {
            figure.silent_s += dt;
            figure.speaking_for_s -= dt;
            figure.silent_s < FADED_S && self.company.people.contains_key(id)
        });
        let is_welcome = |sender: &Sender| !self.blocked.contains(&Mark::of(&sender.device()));
        for (id, (number, sender, latest)) in news.presence.drain().filter(|it| is_welcome(&it.1.1))
        {
            let figure =
                self.figures.entry(id).or_insert_with(|| Figure::new(number, sender, latest));
            if number > figure.number {
                (figure.number, figure.latest, figure.silent_s) =
                    (number, latest.after(&figure.latest), 0.0);
            }
        }
        for id in news.speaking.drain() {
            let is_heard = |it: &&mut Figure| !self.company.conduct.is_muted(&it.device);
            if let Some(figure) = self.figures.get_mut(&id).filter(is_heard) {
                (figure.speaking_for_s, figure.silent_s) = (SPEAKING_S, 0.0);
            }
        }
        let smoothing_s = Presence::interval(self.company.people.len()).as_secs_f32() * SMOOTHING;
        self.figures
            .values_mut()
            .for_each(|it| it.shown.ease(&it.latest, approach(dt, smoothing_s)));
        if was_foreseeing {
            self.look_ahead();
        }
        self.openings.retain(|id| self.things.contains_key(id) || self.homes.contains_key(id));
        self.take_in_grounds();
    }

    /// Works out where each thing is shown. `in_my_hands` gives the space and pose of what this person holds
    /// or has just thrown, and how far behind that the world is.
    pub(crate) fn place_things(
        &mut self,
        dt: f32,
        in_my_hands: impl Fn(ObjectId) -> Option<(SpaceId, Pose, Duration)>,
    ) {
        self.company.grips.keys().for_each(|id| _ = self.things.stir(*id));
        self.things.place(dt, |id, shown| {
            let in_theirs = || {
                let grip = self.company.grips.get(&id)?;
                let mut hands = self.figures.get(&grip.by)?.shown.hands.into_iter().flatten();
                hands
                    .find_map(|hand| hand.held.filter(|held| held.id == id))
                    .map(|held| (held.space, held.pose, Duration::ZERO))
            };
            let world = shown.thing.track.at(self.clock.shown_s());
            if let Some((space, pose, behind)) = in_my_hands(id).or_else(in_theirs) {
                let blend = (space == shown.thing.space).then(|| Blend::new(pose, world, behind));
                (shown.space, shown.pose, shown.blend) = (space, pose, blend);
                return true;
            }
            shown.space = shown.thing.space;
            shown.blend = shown.blend.and_then(|blend| blend.fade(dt));
            shown.pose = shown.blend.map_or(world, |blend| blend.apply(world));
            shown.blend.is_some()
        });
    }

    /// Shows every thing exactly where the world has it now.
    pub(crate) fn place_things_exactly(&mut self) {
        self.things.place(0.0, |_, it| {
            (it.space, it.pose) = (it.thing.space, it.thing.track.newest());
            false
        });
    }
}
