//! The frame thread's picture of one world, and its way of sending there.

use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use glam::Vec3;
use tulgey_scene::Pose;
use tulgey_teatime::{Role, Sender, Standing, Ticket};
use tulgey_world::{Impact, Message, ObjectId, Person, PersonId, Remark, SpaceId};

use crate::gallery::Exhibit;
use crate::ground::Ground;
use crate::motion::{Blend, Clock, approach, seconds};
use crate::news::{Company, Mailbox, News, Part, Thing};
use crate::pick::Solid;
use crate::presence::Presence;
use crate::supply::Supply;
use crate::window::Window;

/// Presence comes about 25 times a second, and is smoothed over about that long.
const SMOOTHING_S: f32 = 0.045;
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
    fn present(&self, bytes: Vec<u8>);
}

/// A thing as it is shown.
pub(crate) struct Shown {
    pub(crate) thing: Thing,
    pub(crate) pose: Pose,
    /// How far from the world's pose a hand has it, or had it a moment ago.
    blend: Option<Blend>,
}

impl Shown {
    pub(crate) fn solids(&self, pose: Pose) -> impl Iterator<Item = Solid> {
        let is_place = |part: &Part| part.exhibit.as_ref().is_some_and(|it| it.is_place(part.size));
        self.thing
            .parts
            .iter()
            .filter(move |part| !is_place(part))
            .map(move |part| part.solid(pose))
    }

    /// The model or window of it that a point is at, and the window's frame.
    pub(crate) fn exhibit_at(&self, point: Vec3) -> Option<(&Exhibit, Option<Window>)> {
        let parts =
            self.thing.parts.iter().map(|part| (part, part.solid(self.pose).distance(point)));
        let (part, _) = parts.min_by(|a, b| a.1.total_cmp(&b.1))?;
        let exhibit = part.exhibit.as_deref()?;
        Some((exhibit, exhibit.window(self.pose * part.thing_from_part, part.size)))
    }

    /// Shows a window at the size that a hand has given it, ahead of the world.
    pub(crate) fn stretch(&mut self, size: Vec3) {
        self.thing.parts.iter_mut().take(1).for_each(|part| part.size = size);
    }
}

pub(crate) struct Figure {
    number: u64,
    latest: Presence,
    pub(crate) shown: Presence,
    silent_s: f32,
    /// The start of their device's key. It is the same at each visit.
    pub(crate) device: String,
    speaking_for_s: f32,
}

impl Figure {
    fn new(number: u64, sender: Sender, latest: Presence) -> Self {
        let device = sender.device().to_string()[..16].to_owned();
        Self { number, latest, shown: latest, silent_s: 0.0, device, speaking_for_s: 0.0 }
    }

    pub(crate) fn is_speaking(&self) -> bool {
        self.speaking_for_s > 0.0
    }
}

pub(crate) struct Visit {
    pub(crate) me: PersonId,
    post: Rc<dyn Post>,
    pub(crate) supply: Rc<dyn Supply>,
    mailbox: Mailbox,
    news: News,
    pub(crate) clock: Clock,
    pub(crate) grounds: HashMap<SpaceId, Ground>,
    pub(crate) things: HashMap<ObjectId, Shown>,
    pub(crate) company: Company,
    pub(crate) figures: HashMap<PersonId, Figure>,
    pub(crate) chat: Vec<Remark>,
    pub(crate) standing: Standing,
    pub(crate) sent: Ticket,
    pub(crate) executed: Ticket,
    /// What is new in this frame.
    pub(crate) impacts: Vec<Impact>,
    pub(crate) refusals: Vec<(Ticket, String)>,
    pub(crate) company_changed: bool,
}

impl Visit {
    pub(crate) fn new(
        me: PersonId,
        mailbox: Mailbox,
        post: Rc<impl Post + Supply + 'static>,
    ) -> Self {
        let (news, clock, grounds, things, company, figures, chat) = Default::default();
        let (standing, sent, executed, impacts, refusals, company_changed) = Default::default();
        Self {
            me,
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

    pub(crate) fn space(&self) -> SpaceId {
        // Someone who only watches goes along with the group.
        let group = self.company.tour.map_or(SpaceId::HOME, |tour| tour.space());
        self.person().map_or(group, |person| person.space)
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

    pub(crate) fn ground(&self) -> Option<&Ground> {
        self.grounds.get(&self.space())
    }

    /// The remarks that are still being read, newest first.
    pub(crate) fn fresh_remarks(&self) -> impl Iterator<Item = &Remark> {
        self.chat.iter().rev().filter(|remark| {
            let age_s = self.clock.shown_s() - seconds(remark.at);
            age_s < READING_S[0] + READING_S[1] * remark.text.len().min(300) as f64
        })
    }

    pub(crate) fn send(&mut self, message: &Message) -> Option<Ticket> {
        match self.post.send(message) {
            Ok(ticket) => self.sent = ticket,
            Err(why) => {
                self.refusals.push((Ticket::default(), why));
                return None;
            }
        }
        Some(self.sent)
    }

    pub(crate) fn present(&self, presence: &Presence) {
        self.post.present(presence.encode());
    }

    /// Takes in what the replica has done since the last frame, `dt` ago.
    pub(crate) fn read_news(&mut self, dt: f32, wait: bool) {
        self.mailbox.collect(&mut self.news, wait);
        let news = &mut self.news;
        if std::mem::take(&mut news.is_afresh) {
            self.things.retain(|id, _| news.things.contains_key(id));
        }
        if let Some(Company { spaces, .. }) = &news.company {
            self.grounds.retain(|id, ground| spaces.contains(&(*id, ground.setting)));
            for &(id, setting) in spaces {
                self.grounds.entry(id).or_insert_with(|| Ground::new(setting));
            }
        }
        for (id, thing) in news.things.drain() {
            match (thing, self.things.get_mut(&id)) {
                (Some(thing), Some(shown)) => shown.thing = thing,
                (Some(thing), None) => {
                    self.things
                        .insert(id, Shown { pose: thing.track.newest(), thing, blend: None });
                }
                (None, _) => _ = self.things.remove(&id),
            }
        }
        for (id, track) in news.moves.drain() {
            self.things.entry(id).and_modify(|shown| shown.thing.track.extend(&track));
        }
        self.clock.tick(dt, news.time.take());
        self.executed = self.executed.max(news.executed);
        self.company_changed = news.company.take().map(|company| self.company = company).is_some();
        self.standing = news.standing.take().unwrap_or_else(|| std::mem::take(&mut self.standing));
        news.chat.take().into_iter().for_each(|chat| self.chat = chat);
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
        for (id, (number, sender, latest)) in news.presence.drain() {
            let figure =
                self.figures.entry(id).or_insert_with(|| Figure::new(number, sender, latest));
            if number > figure.number {
                (figure.number, figure.latest, figure.silent_s) = (number, latest, 0.0);
            }
        }
        for id in news.speaking.drain() {
            self.figures
                .entry(id)
                .and_modify(|it| (it.speaking_for_s, it.silent_s) = (SPEAKING_S, 0.0));
        }
        self.figures
            .values_mut()
            .for_each(|it| it.shown.ease(&it.latest, approach(dt, SMOOTHING_S)));
    }

    /// Works out where each thing is shown. `in_my_hands` gives the pose of what this person holds
    /// or has just thrown, and how far behind that the world is.
    pub(crate) fn place_things(
        &mut self,
        dt: f32,
        in_my_hands: impl Fn(ObjectId) -> Option<(Pose, Duration)>,
    ) {
        for (id, shown) in &mut self.things {
            let in_theirs = || {
                let grip = self.company.grips.get(id)?;
                let mut hands = self.figures.get(&grip.by)?.shown.hands.into_iter().flatten();
                hands
                    .find_map(|hand| hand.held.filter(|held| held.id == *id))
                    .map(|held| (held.pose, Duration::ZERO))
            };
            let world = shown.thing.track.at(self.clock.shown_s());
            if let Some((pose, behind)) = in_my_hands(*id).or_else(in_theirs) {
                (shown.pose, shown.blend) = (pose, Some(Blend::new(pose, world, behind)));
                continue;
            }
            shown.blend = shown.blend.and_then(|blend| blend.fade(dt));
            shown.pose = shown.blend.map_or(world, |blend| blend.apply(world));
        }
    }

    /// Shows every thing exactly where the world has it now.
    pub(crate) fn place_things_exactly(&mut self) {
        self.things.values_mut().for_each(|shown| shown.pose = shown.thing.track.newest());
    }

    /// The first thing on a ray, and how far along it is.
    pub(crate) fn cast(
        &self,
        origin: Vec3,
        direction: Vec3,
        limit: f32,
    ) -> Option<(ObjectId, f32)> {
        self.nearest(limit, |shown| {
            let offset = shown.pose.position - origin;
            let near = offset.reject_from_normalized(direction).length() <= shown.thing.radius;
            near.then(|| {
                shown
                    .solids(shown.pose)
                    .filter_map(|solid| solid.cast(origin, direction))
                    .reduce(f32::min)
            })?
        })
    }

    /// The thing nearest to a point, within `limit`.
    pub(crate) fn touch(&self, point: Vec3, limit: f32) -> Option<ObjectId> {
        let found = self.nearest(limit, |shown| {
            let near = shown.pose.position.distance(point) <= shown.thing.radius + limit;
            near.then(|| {
                shown.solids(shown.pose).map(|solid| solid.distance(point)).reduce(f32::min)
            })?
        });
        found.map(|(id, _)| id)
    }

    fn nearest(
        &self,
        limit: f32,
        measure: impl Fn(&Shown) -> Option<f32>,
    ) -> Option<(ObjectId, f32)> {
        let space = self.space();
        let here = self.things.iter().filter(|(_, shown)| shown.thing.space == space);
        let found = here.filter_map(|(id, shown)| Some((*id, measure(shown)?)));
        found.filter(|(_, distance)| *distance <= limit).min_by(|a, b| a.1.total_cmp(&b.1))
    }
}
