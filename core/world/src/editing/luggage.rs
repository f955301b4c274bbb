//! A thing on its way from one world to another.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use tulgey_teatime::{AssetHash, Context, IslandId, Origin, Time};

use super::work::Work;
use super::{Blueprint, require_editor};
use crate::record::Record;
use crate::{Goal, Kind, Object, ObjectId, Placement, Property, Signal, SpaceId, World};

const CARRIER: &str = "way of a portal";

/// A root with its parts and marks, its scripts' state, and all that they have made. Part of messages.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Luggage {
    /// The old world's.
    time_us: Time,
    /// The root is first, and each comes after its parent.
    blueprints: Vec<Blueprint>,
}

/// Ids are in scripts' data too, and JSON is the one form in which all of them look alike.
fn rename(json: &mut Json, names: &BTreeMap<String, String>) {
    match json {
        Json::String(text) => names.get(text).into_iter().for_each(|new| text.clone_from(new)),
        Json::Array(all) => all.iter_mut().for_each(|it| rename(it, names)),
        Json::Object(all) => all.values_mut().for_each(|it| rename(it, names)),
        _ => {}
    }
}

impl ObjectId {
    /// Its id in the world that it is carried to. That is the same at each try, so it arrives once.
    pub fn carried_from(self, island: IslandId) -> Self {
        Self::derived(island.to_string().as_bytes(), self.0)
    }
}

impl Luggage {
    pub fn of(world: &World, root: ObjectId, island: IslandId, now: Time) -> Result<Self, String> {
        let (tree, top) = (&world.tree, world.tree.find(root)?);
        if top.parent.is_some() || top.kind.is_mark() || top.kind == Kind::Script {
            return Err(format!("That {} belongs to something else.", top.kind.word()));
        }
        let is_at_hand = |id: &ObjectId| {
            tree.get(*id).is_some_and(|it| it.parent.is_none() && it.space == top.space)
        };
        // What is left goes to the bin with it, which must cost nobody their work.
        let (tops, left): (Vec<_>, Vec<_>) =
            tree.with_families(vec![root]).into_iter().partition(is_at_hand);
        if left.iter().flat_map(|id| tree.branch(*id)).any(|(_, it, _)| !it.is_only_made()) {
            return Err("Something that its script has made is elsewhere, and has been worked on. Bring that beside it first.".into());
        }
        if tops.iter().any(|id| world.is_jointed(*id)) {
            return Err(crate::portal::JOINTED.into());
        }
        let objects: Vec<_> = tops.iter().flat_map(|id| tree.branch(*id)).collect();
        if let Some((_, locked, _)) = objects.iter().find(|(_, it, _)| it.traits().is_locked) {
            return Err(locked.locked());
        }
        let blueprint = |(id, object, _): &(ObjectId, &Object, _)| {
            let mut blueprint = Blueprint::of(*id, object);
            let is_left = |it: &Property| matches!(it, Property::Link(Some(link)) if !matches!(link.to, Goal::World(_)));
            blueprint.properties.retain(|it| !is_left(it));
            blueprint
        };
        let packed = Self { time_us: now, blueprints: objects.iter().map(blueprint).collect() };
        let names =
            objects.iter().map(|(id, ..)| (id.to_string(), id.carried_from(island).to_string()));
        let mut json = serde_json::to_value(packed).map_err(|why| why.to_string())?;
        rename(&mut json, &names.collect());
        serde_json::from_value(json).map_err(|why| why.to_string())
    }

    pub fn assets(&self) -> BTreeSet<AssetHash> {
        self.blueprints.iter().flat_map(Blueprint::assets).collect()
    }
}

impl Work<'_> {
    pub(super) fn unpack(
        &mut self,
        luggage: Luggage,
        space: SpaceId,
        to: Placement,
    ) -> Result<(), String> {
        let (mut blueprints, mut seen, mut new_from_old) = (Vec::new(), BTreeSet::new(), None);
        let (all, mut items) = (BTreeSet::from_iter(luggage.blueprints.iter().map(|it| it.id)), 0);
        for mut blueprint in luggage.blueprints {
            let id = blueprint.id;
            blueprint.shift(luggage.time_us, self.actor.now);
            let mut object = Blueprint { space, ..blueprint }.build()?;
            if object.kind.is_joint() || object.parent.is_some_and(|parent| !seen.contains(&parent))
            {
                return Err("What is carried in must be whole, and joined to nothing.".into());
            } else if object.parent.is_none() {
                let motion =
                    *new_from_old.get_or_insert(to.checked()? * object.placement.inverse());
                let Placement { at, rotation } = motion * object.placement;
                let still =
                    [Property::Velocity(glam::Vec3::ZERO), Property::Spin(glam::Vec3::ZERO)];
                object
                    .set_all([[Property::At(at), Property::Rotation(rotation)], still].concat())?;
            }
            let maker = object
                .maker()
                .filter(|it| it.head != id && all.contains(&it.head) && !seen.is_empty());
            let record = Record {
                made: self.stamp,
                credit: object.credit().cloned(),
                maker,
                ..Record::default()
            };
            object.record = Some(Arc::new(record));
            items += object.items();
            seen.insert(id);
            blueprints.push(Blueprint::of(id, &object));
        }
        self.world.tree.require_room(items)?;
        self.insert_by_way_of_bin(blueprints, to)
    }
}

impl World {
    /// It goes to the bin whoever holds it by now, as it must not be in both worlds.
    pub(crate) fn see_off(
        &mut self,
        from: &Origin,
        id: ObjectId,
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        require_editor(from)?;
        if self.tree.get(id).is_some() {
            self.discard(id, self.bin.label(CARRIER, self.tree.placed(id)), &mut |it| {
                cx.signal(it)
            })?;
            self.bin.trim();
            cx.signal(Signal::Shelves);
        }
        Ok(())
    }
}
