//! The world's part of the document, which `docs/document.md` describes. These are stored types:
//! every later version reads them, so a new field needs a default, and any other change a migration.

mod object;

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use tulgey_teatime::Time;

use crate::chat::MOST_REMARKS;
use crate::conduct::Conduct;
use crate::editing::{Bin, Blueprint, History, Versions};
use crate::ids::DeviceId;
use crate::placement::{FARTHEST_M, within};
use crate::space::{EARTH, Space};
use crate::{
    Grip, ObjectId, Pace, Person, PersonId, Placement, Plan, Remark, Sense, Setting, SpaceId, Tour,
    World,
};
use object::StoredObject;

/// Version 2 added fields and kinds, and has `undo` and `bin` in place of `history`. Version 3
/// added fields and kinds for scripts, spaces and portals. Version 4 added `conduct`, and version 5
/// its `coauthors`.
const VERSION: u32 = 5;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Document {
    version: u32,
    spaces: BTreeMap<SpaceId, StoredSpace>,
    #[serde(default)]
    objects: BTreeMap<ObjectId, StoredObject>,
    #[serde(default)]
    people: BTreeMap<PersonId, Person>,
    #[serde(default)]
    grips: BTreeMap<ObjectId, Grip>,
    #[serde(default)]
    next_step_us: Option<Time>,
    #[serde(default, skip_serializing)]
    history: BTreeMap<DeviceId, OldSteps>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    chat: Vec<Remark>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tour: Option<Tour>,
    #[serde(default, skip_serializing_if = "Bin::is_unused")]
    bin: Bin,
    #[serde(default, skip_serializing_if = "Versions::is_unused")]
    versions: Versions,
    #[serde(default, skip_serializing_if = "History::is_empty")]
    undo: History,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    senses: BTreeSet<(PersonId, ObjectId, Sense)>,
    #[serde(default, skip_serializing_if = "Conduct::is_unused")]
    conduct: Conduct,
}

/// Version 1 kept the inverses of edits, which nothing could apply. They don't say what has been
/// changed since, so they can't be undone safely. What was deleted goes to the bin.
#[derive(Deserialize)]
struct OldSteps {
    undo: Vec<OldInverse>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum OldInverse {
    Insert(Vec<Blueprint>),
    Set(IgnoredAny),
    Remove(IgnoredAny),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredSpace {
    setting: Setting,
    gravity: Option<Vec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pace: Option<Pace>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deleted: Option<bool>,
}

fn unless<T: PartialEq>(value: T, usual: T) -> Option<T> {
    (value != usual).then_some(value)
}

impl Document {
    pub(crate) fn of(world: &World) -> Self {
        let space = |it: &Space| StoredSpace {
            setting: it.plan.setting,
            name: unless(it.plan.name.clone(), String::new()),
            deleted: unless(it.plan.is_deleted, false),
            gravity: Some(it.gravity),
            pace: unless(it.pace, Pace::default()),
        };
        let objects = world.tree.iter().map(|(id, object)| (id, StoredObject::of(object)));
        Self {
            version: VERSION,
            spaces: world.spaces.iter().map(|(id, it)| (*id, space(it))).collect(),
            objects: objects.collect(),
            people: world.people.clone(),
            grips: world.grips.clone(),
            next_step_us: world.next_step,
            history: BTreeMap::new(),
            undo: world.history.clone(),
            bin: world.bin.clone(),
            versions: world.versions.clone(),
            chat: world.chat.clone(),
            tour: world.tour,
            senses: world.senses.clone(),
            conduct: world.conduct.clone(),
        }
    }

    /// Every value passes the checks that it would in a message.
    pub(crate) fn into_world(self) -> Result<World, String> {
        if self.version > VERSION {
            return Err("it was written by a newer version, so update this program".into());
        } else if self.spaces.get(&SpaceId::HOME).is_none_or(|it| it.deleted == Some(true)) {
            return Err(format!("it lacks the space {}, where people arrive", SpaceId::HOME));
        }
        let Self { people, undo: history, next_step_us: next_step, bin, versions, senses, .. } =
            self;
        let mut world =
            World { people, history, next_step, bin, versions, senses, ..World::default() };
        self.conduct.check().map_err(|why| format!("conduct: {}", why.trim_end_matches('.')))?;
        world.conduct = self.conduct;
        for inverse in self.history.into_values().flat_map(|steps| steps.undo) {
            if let OldInverse::Insert(blueprints) = inverse {
                world.bin.adopt(blueprints);
            }
        }
        for (id, stored) in self.spaces {
            let about = |why: String| format!("space {id}: {}", why.trim_end_matches('.'));
            if matches!(stored.setting, Setting::Inside { origin, .. } if !origin.is_finite()) {
                return Err(about("its origin is out of range".into()));
            }
            let pace = stored.pace.unwrap_or_default().checked().map_err(about)?;
            let (name, is_deleted) =
                (stored.name.unwrap_or_default(), stored.deleted == Some(true));
            let plan =
                Plan { setting: stored.setting, name, is_deleted }.checked().map_err(about)?;
            let mut space = Space { pace, ..Space::new(plan, EARTH) };
            space.set_gravity(stored.gravity.unwrap_or(EARTH)).map_err(about)?;
            world.spaces.insert(id, space);
        }
        // Each goes in after its parent. One whose parent is missing, or is its own part, is refused.
        let mut waiting = self.objects;
        while let Some(first) = waiting.pop_first() {
            let mut line = vec![first];
            while let Some(parent) =
                line.last().and_then(|(_, it)| waiting.remove_entry(&it.parent?))
            {
                line.push(parent);
            }
            if let Some((id, top)) = line.last()
                && line.iter().any(|(below, _)| top.parent == Some(*below))
            {
                return Err(about(*id)("An object can't be part of itself.".into()));
            }
            for (id, object) in line.into_iter().rev() {
                world.insert(vec![object.blueprint(id)], &mut drop).map_err(about(id))?;
            }
        }
        for (id, grip) in self.grips {
            let target = world.tree.find(id).and(grip.target.checked()).map_err(about(id))?;
            let from = grip.from.map(Placement::checked).transpose().map_err(about(id))?;
            world.grips.insert(id, Grip { target, from, ..grip });
        }
        world.tour = self.tour.filter(|tour| {
            world.spaces.contains_key(&tour.space()) && within(tour.spot, FARTHEST_M).is_some()
        });
        let too_many = self.chat.len().saturating_sub(MOST_REMARKS);
        for (number, remark) in (1..).zip(self.chat).skip(too_many) {
            let about =
                |why: String| format!("chat message {number}: {}", why.trim_end_matches('.'));
            let name = Person::check_name(&remark.name).map_err(about)?;
            let text = Remark::check_text(&remark.text).map_err(about)?;
            world.chat.push(Remark { name, text, ..remark });
        }
        Ok(world)
    }
}

fn about(id: ObjectId) -> impl Fn(String) -> String {
    move |why| format!("object {id}: {}", why.trim_end_matches('.'))
}
