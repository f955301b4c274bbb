//! Named versions of a world. All of these types are part of documents.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};
use tulgey_teatime::{AssetHash, Time};

use super::work::Work;
use super::{Actor, Blueprint, Edit, Signals};
use crate::ids::weight;

use crate::space::Space;
use crate::{Pace, Plan, Setting, Signal, SpaceId, World};

const MAX_VERSIONS: usize = 100;
const MAX_BYTES: u64 = 48 << 20;
const MAX_NAME_CHARS: usize = 100;

/// Everything in a world but its people, chat, bin, versions and undo.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct State {
    time_us: Time,
    spaces: BTreeMap<SpaceId, (Vec3, Pace)>,
    /// Each after its parent.
    objects: Vec<Blueprint>,
    #[serde(default)]
    plans: BTreeMap<SpaceId, Plan>,
}

impl State {
    fn of(world: &World, now: Time) -> Self {
        let roots = world.tree.iter().filter(|(_, object)| object.parent.is_none());
        let objects = roots.flat_map(|(id, _)| world.tree.branch(id));
        Self {
            time_us: now,
            plans: world.spaces.iter().map(|(id, it)| (*id, it.plan.clone())).collect(),
            spaces: world.spaces.iter().map(|(id, it)| (*id, (it.gravity, it.pace))).collect(),
            objects: objects.map(|(id, object, _)| Blueprint::of(id, object)).collect(),
        }
    }

    pub(super) fn count(&self) -> usize {
        self.objects.len()
    }

    pub(super) fn assets(&self) -> impl Iterator<Item = AssetHash> {
        self.objects.iter().flat_map(Blueprint::assets)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Version {
    pub name: String,
    pub by: String,
    /// Since 1970, by their clock.
    pub date_ms: u64,
    /// It is the present that going back left. The oldest of these make room for new versions.
    pub is_automatic: bool,
    state: Arc<State>,
    bytes: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Versions {
    /// The last number that was given out.
    count: u64,
    pub(crate) kept: BTreeMap<u64, Version>,
}

impl Versions {
    pub(crate) fn is_unused(&self) -> bool {
        self.count == 0
    }

    pub(crate) fn assets(&self) -> impl Iterator<Item = AssetHash> {
        self.kept.values().flat_map(|version| version.state.assets())
    }

    fn add(&mut self, version: Version) -> Result<(), String> {
        let mut kept = self.kept.clone();
        let bytes = |kept: &BTreeMap<u64, Version>| {
            kept.values().fold(version.bytes, |sum, it| it.bytes.saturating_add(sum))
        };
        while kept.len() >= MAX_VERSIONS || bytes(&kept) > MAX_BYTES {
            let oldest = kept.iter().find(|(_, it)| it.is_automatic).map(|(number, _)| *number);
            kept.remove(&oldest.ok_or_else(|| {
                format!(
                    "There is no room to keep the world as it is now. It has at most {MAX_VERSIONS} \
                     versions, of {} MiB in all, so forget one first.",
                    MAX_BYTES >> 20
                )
            })?);
        }
        self.count = self.count.saturating_add(1);
        kept.insert(self.count, version);
        self.kept = kept;
        Ok(())
    }
}

impl World {
    /// By number, oldest first.
    pub fn versions(&self) -> &BTreeMap<u64, Version> {
        &self.versions.kept
    }

    fn version_now(&self, actor: &Actor, name: String, date_ms: u64) -> Version {
        let state = Arc::new(State::of(self, actor.now));
        Version {
            name,
            by: actor.name.clone(),
            date_ms,
            is_automatic: false,
            bytes: weight(&state),
            state,
        }
    }

    pub(crate) fn keep(&mut self, actor: &Actor, name: &str, date_ms: u64) -> Result<(), String> {
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) {
            return Err(format!("A version's name has 1 to {MAX_NAME_CHARS} characters."));
        }
        self.versions.add(self.version_now(actor, name, date_ms))
    }

    pub(crate) fn forget(&mut self, version: u64) -> Result<(), String> {
        self.versions.kept.remove(&version).map(drop).ok_or_else(|| no_version(version))
    }

    /// Gives the state that it leaves. Physics begins afresh, so a version always plays out the same.
    pub(super) fn become_as(
        &mut self,
        state: &State,
        now: Time,
        signal: Signals,
    ) -> Result<Arc<State>, String> {
        let mut new = World::default();
        for (id, space) in &self.spaces {
            let (gravity, pace) =
                state.spaces.get(id).copied().unwrap_or((space.gravity, space.pace));
            // A space that has been made since goes. The inside of a model is never deleted.
            let is_deleted = !state.spaces.contains_key(id)
                && *id != SpaceId::HOME
                && !matches!(space.plan.setting, Setting::Inside { .. });
            let plan =
                state.plans.get(id).filter(|it| *id != SpaceId::HOME || !it.is_deleted).cloned();
            let plan = plan.unwrap_or(Plan { is_deleted, ..space.plan.clone() }).checked()?;
            let mut space = Space { pace: pace.checked()?, ..Space::new(plan, gravity) };
            space.set_gravity(gravity)?;
            new.spaces.insert(*id, space);
        }
        for mut blueprint in state.objects.iter().cloned() {
            blueprint.shift(state.time_us, now);
            new.insert(vec![blueprint], &mut drop)?;
        }
        let left = State::of(self, now);
        for (one, other) in [(&self.tree, &new.tree), (&new.tree, &self.tree)] {
            for (id, object) in one.iter().filter(|(id, it)| other.get(*id) != Some(it)) {
                signal(if object.kind.is_mark() {
                    Signal::Marked(id)
                } else {
                    Signal::Changed(one.root(id))
                });
            }
        }
        (self.tree, self.spaces) = (new.tree, new.spaces);
        self.grips.clear();
        signal(Signal::People);
        Ok(left.into())
    }
}

fn no_version(number: u64) -> String {
    format!("There is no version {number}. It may have been forgotten.")
}

impl Work<'_> {
    pub(super) fn go_back(&mut self, number: u64, date_ms: u64) -> Result<(), String> {
        let wanted = self.world.versions().get(&number).ok_or_else(|| no_version(number))?.clone();
        let (left, mut versions) =
            (Arc::new(State::of(self.world, self.actor.now)), self.world.versions.clone());
        let is_same = |it: &Version| {
            it.state.objects == left.objects
                && it.state.spaces == left.spaces
                && it.state.plans == left.plans
        };
        let name = if wanted.is_automatic {
            "Before going back".into()
        } else {
            format!("Before going back to “{}”", wanted.name)
        };
        // Room is made first, so that a refusal leaves grips and physics alone.
        if !versions.kept.values().any(is_same) {
            let (by, bytes) = (self.actor.name.clone(), weight(&left));
            versions.add(Version { name, by, date_ms, is_automatic: true, bytes, state: left })?;
        }
        self.force(Edit::Become(wanted.state))?;
        self.world.versions = versions;
        Ok(())
    }
}
