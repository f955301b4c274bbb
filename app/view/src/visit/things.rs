//! A visit's things. Only the lively ones cost anything in a frame. Plain shapes that have been still
//! for a while *settle*: they are found through a [`Field`], and drawn from what was baked of it.

use std::ops::Index;

use foldhash::HashMap;
use glam::Vec3;
use tulgey_world::{Kind, Material, ObjectId, SpaceId};

use super::field::Field;
use crate::thing::{Part, Shown, shape_of};

const SETTLES_AFTER_S: f32 = 2.0;
/// Settling sorts a whole space again. So it waits until there are this many to settle, and this
/// share of those that have.
const WORTH_SETTLING: (usize, usize) = (64, 16);

#[derive(Default)]
pub(crate) struct Things {
    /// Each with how long it has been left alone.
    lively: HashMap<ObjectId, (Shown, f32)>,
    /// Each with its place in its space's field.
    settled: HashMap<ObjectId, (Shown, usize)>,
    fields: HashMap<SpaceId, Field>,
}

/// Whether nothing about it changes with the viewer or the time.
fn is_plain(shown: &Shown) -> bool {
    let is_plain = |Part { object, exhibit, .. }: &Part| {
        let is_shape = object.kind == Kind::Group || shape_of(object.kind).is_some();
        is_shape
            && exhibit.is_none()
            && object.kind != Kind::Light
            && object.traits().material != Material::Glass
    };
    let thing = &shown.thing;
    !thing.is_scripted && !thing.root().traits().carries && thing.parts.iter().all(is_plain)
}

impl Things {
    pub(crate) fn get(&self, id: &ObjectId) -> Option<&Shown> {
        self.lively.get(id).map(|(shown, _)| shown).or_else(|| self.get_settled(*id))
    }

    pub(crate) fn get_settled(&self, id: ObjectId) -> Option<&Shown> {
        self.settled.get(&id).map(|(shown, _)| shown)
    }

    pub(crate) fn contains_key(&self, id: &ObjectId) -> bool {
        self.get(id).is_some()
    }

    /// It is lively from now on.
    pub(crate) fn stir(&mut self, id: ObjectId) -> Option<&mut Shown> {
        if let Some(shown) = self.unsettle(id) {
            self.insert(id, shown);
        }
        let (shown, alone_s) = self.lively.get_mut(&id)?;
        *alone_s = 0.0;
        Some(shown)
    }

    /// Any that had this id must have been removed.
    pub(super) fn insert(&mut self, id: ObjectId, shown: Shown) {
        self.lively.insert(id, (shown, 0.0));
    }

    pub(super) fn remove(&mut self, id: ObjectId) -> Option<Shown> {
        self.lively.remove(&id).map(|(shown, _)| shown).or_else(|| self.unsettle(id))
    }

    fn unsettle(&mut self, id: ObjectId) -> Option<Shown> {
        let (shown, place) = self.settled.remove(&id)?;
        self.fields.get_mut(&shown.space)?.vacate(place);
        Some(shown)
    }

    pub(super) fn retain(&mut self, stays: impl Fn(ObjectId) -> bool) {
        self.fields.clear();
        self.lively.extend(self.settled.drain().map(|(id, (shown, _))| (id, (shown, 0.0))));
        self.lively.retain(|id, _| stays(*id));
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = (ObjectId, &Shown)> {
        let lively = self.lively.iter().map(|(id, (shown, _))| (*id, shown));
        lively.chain(self.settled.iter().map(|(id, (shown, _))| (*id, shown)))
    }

    pub(crate) fn lively(&self, space: SpaceId) -> impl Iterator<Item = (ObjectId, &Shown)> {
        self.lively
            .iter()
            .map(|(id, (shown, _))| (*id, shown))
            .filter(move |(_, it)| it.space == space)
    }

    pub(crate) fn field(&self, space: SpaceId) -> Option<&Field> {
        self.fields.get(&space)
    }

    /// Those of a space whose spheres, as a centre and a radius, pass a test. It must hold for a
    /// sphere if it does for one inside that.
    pub(crate) fn around(
        &self,
        space: SpaceId,
        test: impl Fn(Vec3, f32) -> bool + Copy,
    ) -> impl Iterator<Item = (ObjectId, &Shown)> {
        let lively =
            self.lively(space).filter(move |(_, it)| test(it.pose.position, it.thing.radius));
        lively.chain(self.settled_around(space, test))
    }

    pub(super) fn settled_around(
        &self,
        space: SpaceId,
        test: impl Fn(Vec3, f32) -> bool + Copy,
    ) -> impl Iterator<Item = (ObjectId, &Shown)> {
        let ids = self.field(space).into_iter().flat_map(move |field| field.around(test));
        ids.filter_map(|id| Some((id, self.get_settled(id)?)))
    }

    /// Lets `place` put each lively thing where it is shown, and say whether something is moving it.
    pub(super) fn place(&mut self, dt: f32, mut place: impl FnMut(ObjectId, &mut Shown) -> bool) {
        let mut ready = 0;
        for (id, (shown, alone_s)) in &mut self.lively {
            *alone_s = if place(*id, shown) { 0.0 } else { *alone_s + dt };
            ready += usize::from(*alone_s >= SETTLES_AFTER_S && is_plain(shown));
        }
        if ready >= WORTH_SETTLING.0.max(self.settled.len() / WORTH_SETTLING.1) {
            self.settle();
        }
    }

    fn settle(&mut self) {
        let ready = self
            .lively
            .extract_if(|_, (shown, alone_s)| *alone_s >= SETTLES_AFTER_S && is_plain(shown));
        let mut spaces = HashMap::<SpaceId, Vec<_>>::default();
        for (id, (mut shown, _)) in ready {
            shown.pose = shown.thing.track.newest();
            spaces.entry(shown.space).or_default();
            self.settled.insert(id, (shown, 0));
        }
        // A map is gone through in a time that follows its capacity.
        self.lively.shrink_to_fit();
        for (id, (shown, _)) in &self.settled {
            let spot = (*id, shown.pose.position, shown.thing.radius);
            spaces.entry(shown.space).and_modify(|spots| spots.push(spot));
        }
        for (space, spots) in spaces {
            let field = Field::new(spots);
            for (place, id) in field.around(|_, _| true).enumerate() {
                self.settled.entry(id).and_modify(|(_, at)| *at = place);
            }
            self.fields.insert(space, field);
        }
    }
}

impl Index<&ObjectId> for Things {
    type Output = Shown;

    fn index(&self, id: &ObjectId) -> &Shown {
        self.get(id).expect("the thing is there")
    }
}
