//! Where deleted things wait. All of these types are part of documents.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use serde::{Deserialize, Serialize};
use tulgey_teatime::AssetHash;

use super::work::Work;
use super::{Blueprint, Edit, Signals};
use crate::ids::weight;
use crate::{Kind, ObjectId, Placement, Property, SpaceId, World};

/// Past this, the oldest entries are dropped. The newest is always kept.
const BYTES_KEPT: u64 = 16 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Label {
    tag: u64,
    by: String,
    was: Placement,
    /// What a part was in its group, if it has been brought back without that.
    #[serde(default)]
    part: Option<Vec<Property>>,
}

/// One deleted thing, with its parts and marks.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Binned {
    /// The name of whoever deleted it.
    pub by: String,
    /// Where it was in its space, for a part whose group has gone too.
    was: Placement,
    blueprints: Vec<Blueprint>,
    bytes: u64,
}

impl Binned {
    pub(super) fn top(&self) -> Option<&Blueprint> {
        self.blueprints.first()
    }

    pub(super) fn spaces(&self) -> BTreeSet<SpaceId> {
        self.blueprints.iter().map(|it| it.space).collect()
    }

    pub fn id(&self) -> Option<ObjectId> {
        self.top().map(|top| top.id)
    }

    /// Where it was in its space.
    pub fn at(&self) -> Vec3 {
        self.was.at
    }

    pub fn kind(&self) -> Kind {
        self.top().map_or(Kind::Group, |top| top.kind)
    }

    pub fn name(&self) -> &str {
        let mut properties = self.top().into_iter().flat_map(|top| &top.properties);
        properties
            .find_map(|it| if let Property::Name(name) = it { Some(name.as_str()) } else { None })
            .unwrap_or("")
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Bin {
    /// The last tag that was given out.
    count: u64,
    pub(crate) entries: BTreeMap<u64, Binned>,
}

impl Bin {
    pub(crate) fn is_unused(&self) -> bool {
        self.count == 0
    }

    pub(crate) fn assets(&self) -> impl Iterator<Item = AssetHash> {
        self.entries.values().flat_map(|entry| &entry.blueprints).flat_map(Blueprint::assets)
    }

    pub(super) fn label(&self, by: &str, was: Placement) -> Label {
        Label { tag: self.count.saturating_add(1), by: by.into(), was, part: None }
    }

    fn put(&mut self, Label { tag, by, was, part }: Label, mut blueprints: Vec<Blueprint>) {
        if let Some((top, part)) = blueprints.first_mut().zip(part) {
            top.properties = part;
        }
        self.count = self.count.max(tag);
        self.entries.insert(tag, Binned { by, was, bytes: weight(&blueprints), blueprints });
    }

    /// Takes in what was deleted before there was a bin.
    pub(crate) fn adopt(&mut self, blueprints: Vec<Blueprint>) {
        self.put(self.label("Someone", Placement::default()), blueprints);
    }

    pub(crate) fn trim(&mut self) {
        let mut bytes = self.entries.values().fold(0, |sum, it| it.bytes.saturating_add(sum));
        while bytes > BYTES_KEPT && self.entries.len() > 1 {
            bytes = bytes.saturating_sub(self.entries.pop_first().map_or(0, |(_, it)| it.bytes));
        }
    }
}

impl Work<'_> {
    pub(crate) fn delete(&mut self, id: ObjectId) -> Result<(), String> {
        let label = self.world.bin.label(&self.actor.name, self.world.tree.placed(id));
        self.edit(Edit::Discard { id, label })
    }

    /// For what is nowhere else, so that undo puts it in the bin.
    pub(super) fn insert_by_way_of_bin(
        &mut self,
        blueprints: Vec<Blueprint>,
        at: Placement,
    ) -> Result<(), String> {
        self.spend(10 * blueprints.len())?;
        if let Some(there) = blueprints.iter().find(|it| self.world.tree.get(it.id).is_some()) {
            return Err(format!("There is already an object {}.", there.id));
        }
        let (label, count) = (self.world.bin.label(&self.actor.name, at), self.world.bin.count);
        let tag = label.tag;
        self.world.bin.put(label, blueprints);
        self.edit(Edit::Recover(tag)).inspect_err(|_| {
            self.world.bin.entries.remove(&tag);
            self.world.bin.count = count;
        })
    }
}

impl World {
    /// By tag, oldest first.
    pub fn bin(&self) -> &BTreeMap<u64, Binned> {
        &self.bin.entries
    }

    pub(super) fn discard(
        &mut self,
        id: ObjectId,
        label: Label,
        signal: Signals,
    ) -> Result<Edit, String> {
        let tag = label.tag;
        let blueprints = self.remove(id, signal)?;
        self.bin.put(label, blueprints);
        Ok(Edit::Recover(tag))
    }

    pub(super) fn recover(&mut self, tag: u64, signal: Signals) -> Result<Edit, String> {
        let entry = self.bin.entries.get(&tag).ok_or("That is no longer in the bin.")?;
        let (mut blueprints, mut label) = (
            entry.blueprints.clone(),
            Label { tag, by: entry.by.clone(), was: entry.was, part: None },
        );
        let top = blueprints.first_mut().ok_or("That entry of the bin is empty.")?;
        if self.tree.get(top.id).is_some() {
            return Err("That is in the world again already.".into());
        } else if top.parent().is_some_and(|parent| self.tree.get(parent).is_none()) {
            if top.kind.is_mark() {
                return Err(format!(
                    "What that {} was on has been deleted. Bring that back first.",
                    top.kind.word()
                ));
            }
            label.part = Some(top.properties.clone());
            top.properties.retain(|it| it.parent().is_none());
            top.properties
                .extend([Property::At(entry.was.at), Property::Rotation(entry.was.rotation)]);
        }
        let id = self.insert(blueprints, signal)?;
        self.bin.entries.remove(&tag);
        Ok(Edit::Discard { id, label })
    }
}
