//! Stepping inside a model. Its inside is a space of its own, so what people put there stays there.

use glam::Vec3;
use serde::{Deserialize, Serialize};
use tulgey_teatime::{Context, Origin, Role};

use crate::adjust::model;
use crate::editing::require_editor;
use crate::people::NOT_ENTERED;
use crate::placement::position;
use crate::space::{EARTH, MAX_SPACES, Space};
use crate::{ObjectId, PersonId, Setting, Signal, SpaceId, World};

/// The model that the group has stepped inside. Part of documents.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tour {
    pub model: ObjectId,
    /// Where people arrive, in its inside.
    pub spot: Vec3,
}

impl Tour {
    pub fn space(&self) -> SpaceId {
        SpaceId(self.model.0)
    }
}

impl World {
    /// `spot` is a point of the model's file.
    pub(crate) fn step_inside(
        &mut self,
        from: &Origin,
        id: ObjectId,
        spot: Vec3,
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        require_editor(from)?;
        let (upright, space) = (model(self.tree.find(id)?)?, SpaceId(id.0));
        let origin = match self.spaces.get(&space).map(|space| space.plan.setting) {
            Some(Setting::Inside { origin, .. }) => origin,
            None if self.spaces.len() < MAX_SPACES => upright.foot() + Vec3::ZERO,
            _ => return Err(format!("A world has at most {MAX_SPACES} spaces.")),
        };
        let spot = position(upright.inside_from_file(origin).transform_point3(spot))
            .map_err(|_| "At true scale that spot is too far out. Correct the model's units.")?;
        let setting = Setting::Inside { model: id, origin };
        self.spaces.entry(space).or_insert_with(|| Space::new(setting, EARTH));
        self.tour = Some(Tour { model: id, spot });
        self.take_everyone(space, cx);
        Ok(())
    }

    /// An editor takes the group out, and a visitor only themself.
    pub(crate) fn step_out(&mut self, from: &Origin, cx: &mut Context<Self>) -> Result<(), String> {
        let tour = self.tour.ok_or("Nobody is inside a model.")?;
        if from.role < Role::Editor {
            self.go(PersonId::of(&from.sender), self.outside(tour), cx)?;
        } else {
            self.take_out_of(tour, cx);
        }
        Ok(())
    }

    /// Ends the tour when its model is gone or nobody is left in it.
    pub(crate) fn tidy_tour(&mut self, cx: &mut Context<Self>) {
        let Some(tour) = self.tour else { return };
        let is_there = self.tree.get(tour.model).is_some_and(|object| model(object).is_ok());
        if !is_there || self.people.values().all(|person| person.space != tour.space()) {
            self.tour = None;
            self.take_out_of(tour, cx);
        }
    }

    /// The space that its model stands in, unless that is the inside of another.
    fn outside(&self, tour: Tour) -> SpaceId {
        let is_open = |id: &SpaceId| {
            self.plan(*id).is_some_and(|it| !matches!(it.setting, Setting::Inside { .. }))
        };
        self.tree.get(tour.model).map(|model| model.space).filter(is_open).unwrap_or(SpaceId::HOME)
    }

    fn take_out_of(&mut self, tour: Tour, cx: &mut Context<Self>) {
        let inside =
            self.people.iter().filter(|(_, it)| it.space == tour.space()).map(|(id, _)| *id);
        let (inside, outside) = (inside.collect::<Vec<_>>(), self.outside(tour));
        inside.into_iter().for_each(|person| _ = self.go(person, outside, cx));
        cx.signal(Signal::People);
    }

    pub(crate) fn take_everyone(&mut self, space: SpaceId, cx: &mut Context<Self>) {
        let everyone: Vec<_> = self.people.keys().copied().collect();
        everyone.into_iter().for_each(|person| _ = self.go(person, space, cx));
        cx.signal(Signal::People);
    }

    pub(crate) fn go(
        &mut self,
        me: PersonId,
        space: SpaceId,
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        let person = self.people.get_mut(&me).ok_or(NOT_ENTERED)?;
        if std::mem::replace(&mut person.space, space) != space {
            person.hovering = [None; 2];
            self.drop_grips(|grip| grip.by == me, cx);
            cx.signal(Signal::People);
        }
        Ok(())
    }
}
