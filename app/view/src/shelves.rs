//! What a world keeps beside its objects, as the palette lists it.

use std::collections::BTreeMap;

use glam::Vec3;
use tulgey_world::{Pace, SpaceId, Version, World};

/// Of the bin's entries. Older ones come into sight as these are brought back.
const MOST_LISTED: usize = 200;

pub(crate) struct Deleted {
    pub(crate) tag: u64,
    pub(crate) title: String,
    pub(crate) by: String,
    pub(crate) at: Vec3,
}

#[derive(Default)]
pub(crate) struct Shelves {
    /// Each space's gravity and pace.
    pub(crate) laws: BTreeMap<SpaceId, (Vec3, Pace)>,
    /// Both have the newest first.
    pub(crate) bin: Vec<Deleted>,
    pub(crate) versions: Vec<(u64, Version)>,
}

impl Shelves {
    pub(crate) fn of(world: &World) -> Self {
        let bin = world.bin().iter().rev().take(MOST_LISTED).map(|(tag, entry)| Deleted {
            tag: *tag,
            title: if entry.name().is_empty() { entry.kind().word() } else { entry.name().into() },
            by: entry.by.clone(),
            at: entry.at(),
        });
        Self {
            laws: world.spaces().filter_map(|(id, _)| Some((id, world.laws(id)?))).collect(),
            bin: bin.collect(),
            versions: world
                .versions()
                .iter()
                .rev()
                .map(|(number, it)| (*number, it.clone()))
                .collect(),
        }
    }
}
