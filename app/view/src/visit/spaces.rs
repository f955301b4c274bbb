//! Which of a world's spaces the person is in, and the scenery of those that are in sight.
//!
//! The view goes first and tells the world, so that a step through a portal waits for nobody.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver};

use tulgey_teatime::{IslandId, Ticket};
use tulgey_world::{Goal, Message, ObjectId, Plan, Setting, SpaceId};

use super::Visit;
use crate::ground::Ground;
use crate::portals::Place;

/// With more than this many, those that are out of sight are let go of.
const MOST_GROUNDS: usize = 6;

pub(super) struct Stand {
    own: SpaceId,
    /// Where the world had the person when it was last heard, and what last asked it to move them.
    told: SpaceId,
    asked: Ticket,
    /// Another space, while that is being looked into or reached into.
    focus: Option<SpaceId>,
    coming: HashMap<SpaceId, Receiver<Ground>>,
}

impl Default for Stand {
    fn default() -> Self {
        Self {
            own: SpaceId::HOME,
            told: SpaceId::HOME,
            asked: Ticket::default(),
            focus: None,
            coming: HashMap::new(),
        }
    }
}

impl Visit {
    pub(crate) fn world(&self) -> IslandId {
        self.invite.island
    }

    pub(crate) fn space(&self) -> SpaceId {
        self.stand.focus.unwrap_or(self.stand.own)
    }

    pub(crate) fn place(&self) -> Place {
        Place { world: self.world(), space: self.space() }
    }

    pub(crate) fn ground(&self) -> Option<&Ground> {
        self.grounds.get(&self.space())
    }

    /// Until it is given none, all is as if the person were in this space.
    pub(crate) fn focus_on(&mut self, space: Option<SpaceId>) {
        self.stand.focus = space;
    }

    pub(crate) fn in_space<T>(&mut self, space: SpaceId, work: impl FnOnce(&Self) -> T) -> T {
        let before = self.stand.focus.replace(space);
        let result = work(self);
        self.stand.focus = before;
        result
    }

    fn is_inside_model(&self, space: SpaceId) -> bool {
        self.company
            .plans
            .get(&space)
            .is_some_and(|it| matches!(it.setting, Setting::Inside { .. }))
    }

    /// For a portal that has no name, that of the space which it leads to.
    pub(crate) fn name_beyond(&self, portal: ObjectId) -> Option<&str> {
        let space = match self.object(portal).filter(|it| it.name.is_empty())?.goal()? {
            Goal::Space(space) => *space,
            Goal::Portal(twin) => self.object(*twin)?.space,
            Goal::World(_) => return None,
        };
        self.company.plans.get(&space).map(Plan::title)
    }

    /// Whether a person can be there.
    pub(crate) fn is_open(&self, space: SpaceId) -> bool {
        let is_toured = self.company.tour.is_some_and(|tour| tour.space() == space);
        self.company.plans.contains_key(&space) && (is_toured || !self.is_inside_model(space))
    }

    pub(crate) fn go(&mut self, space: SpaceId) {
        self.stand.own = if self.is_open(space) { space } else { SpaceId::HOME };
        self.prepare(self.stand.own, true);
    }

    /// Goes where the world takes the person, and otherwise tells it where they are, if this view
    /// `leads`. Gives whether their space has been deleted under them.
    pub(crate) fn keep_up(&mut self, leads: bool) -> bool {
        // Someone who only watches goes along with the group.
        let group = self.company.tour.map_or(SpaceId::HOME, |tour| tour.space());
        let (own, told) = (self.stand.own, self.person().map_or(group, |person| person.space));
        let (is_news, is_heard) = (
            std::mem::replace(&mut self.stand.told, told) != told,
            self.executed >= self.stand.asked,
        );
        let is_tour = is_news && (self.is_inside_model(told) || self.is_inside_model(own));
        self.go(if !leads || is_tour || !self.is_open(own) { told } else { own });
        if self.stand.own != told && self.person().is_some() && is_heard {
            self.stand.asked =
                self.send(&Message::Go { space: self.stand.own }).unwrap_or_default();
        }
        own != self.stand.own && !self.company.plans.contains_key(&own)
    }

    /// Has a space's scenery made. Unless it `is_urgent`, that is done on another thread.
    pub(crate) fn prepare(&mut self, space: SpaceId, is_urgent: bool) {
        let Some(setting) = self.company.plans.get(&space).map(|plan| plan.setting) else { return };
        if is_urgent {
            self.grounds.entry(space).or_insert_with(|| Ground::new(setting));
        } else if !self.grounds.contains_key(&space) && self.stand.coming.is_empty() {
            let (made, coming) = mpsc::channel();
            self.supply.later(Box::new(move || _ = made.send(Ground::new(setting))));
            self.stand.coming.insert(space, coming);
        }
    }

    pub(super) fn take_in_grounds(&mut self) {
        self.stand.coming.retain(|space, coming| {
            let made =
                coming.try_recv().map(|ground| _ = self.grounds.entry(*space).or_insert(ground));
            made == Err(mpsc::TryRecvError::Empty)
        });
        let plans = &self.company.plans;
        self.grounds
            .retain(|id, ground| plans.get(id).is_some_and(|it| it.setting == ground.setting));
    }

    pub(crate) fn trim_grounds(&mut self, is_in_use: impl Fn(Place) -> bool) {
        if self.grounds.len() > MOST_GROUNDS {
            let world = self.world();
            self.grounds.retain(|space, _| {
                *space == self.stand.own || is_in_use(Place { world, space: *space })
            });
        }
    }

    /// Takes over from an earlier replica of the same world.
    pub(crate) fn succeed(&mut self, earlier: Self) {
        (self.grounds, self.stand.own, self.figures) =
            (earlier.grounds, earlier.stand.own, earlier.figures);
    }
}
