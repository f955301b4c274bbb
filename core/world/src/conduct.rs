//! What the world remembers of devices from one visit to the next: what they were called, who is
//! muted, and who is no longer an editor. Roles themselves are the roster's.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};
use tulgey_teatime::{Context, Origin, PublicKey, Role};

use crate::ids::DeviceId;
use crate::people::NOT_ENTERED;
use crate::placement::position;
use crate::{Entrusting, ObjectId, Person, PersonId, Signal, SpaceId, World};

/// Later devices go by their keys alone, once they have left.
const MAX_NAMES: usize = 4096;
const MAX_MUTED: usize = 4096;

/// A device's last visit. This type is stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Acquaintance {
    pub name: String,
    pub person: PersonId,
}

/// This type is stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Conduct {
    names: Arc<BTreeMap<DeviceId, Acquaintance>>,
    /// It holds for those who come later too.
    is_all_muted: bool,
    /// Those of whom the opposite is true.
    except: BTreeSet<DeviceId>,
    /// Their scripts don't run.
    pub(crate) lowered: BTreeSet<DeviceId>,
    /// By a family's head, those who have scripted what it has made.
    pub(crate) coauthors: BTreeMap<ObjectId, BTreeSet<DeviceId>>,
}

impl Conduct {
    pub fn acquaintance(&self, device: &PublicKey) -> Option<&Acquaintance> {
        self.names.get(&DeviceId::of_key(device))
    }

    /// Whether an owner has muted it. Each listener's own device passes over its voice.
    pub fn is_muted(&self, device: &PublicKey) -> bool {
        self.is_all_muted != self.except.contains(&DeviceId::of_key(device))
    }

    pub fn is_all_muted(&self) -> bool {
        self.is_all_muted
    }

    pub(crate) fn is_unused(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn digest(&self) -> impl Serialize {
        (self.names.len(), self.is_all_muted, &self.except, &self.lowered)
    }

    /// For one that comes from a document.
    pub(crate) fn check(&self) -> Result<(), String> {
        self.names.values().try_for_each(|it| Person::check_name(&it.name).map(drop))
    }

    pub(crate) fn meet(&mut self, from: &Origin, name: &str) {
        let (device, person) = (DeviceId::of(&from.sender), PersonId::of(&from.sender));
        if self.names.len() < MAX_NAMES || self.names.contains_key(&device) {
            Arc::make_mut(&mut self.names)
                .insert(device, Acquaintance { name: name.into(), person });
        }
    }
}

/// Someone has called everyone to where they stand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summons {
    pub by: PersonId,
    pub space: SpaceId,
    pub feet: Vec3,
    pub facing: Vec3,
}

impl World {
    pub fn conduct(&self) -> &Conduct {
        &self.conduct
    }

    pub(crate) fn mute(
        &mut self,
        from: &Origin,
        device: Option<PublicKey>,
        is_muted: bool,
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        if from.role < Role::Owner {
            return Err(
                "Only an owner can mute people for everyone. You can block them for yourself."
                    .into(),
            );
        }
        let Conduct { is_all_muted, except, .. } = &mut self.conduct;
        match device.as_ref().map(DeviceId::of_key) {
            None => {
                *is_all_muted = is_muted;
                *except = is_muted.then(|| DeviceId::of(&from.sender)).into_iter().collect();
            }
            Some(device) if is_muted == *is_all_muted => _ = except.remove(&device),
            Some(device) if except.len() < MAX_MUTED => _ = except.insert(device),
            Some(_) => return Err(format!("At most {MAX_MUTED} people can be muted one by one.")),
        }
        cx.signal(Signal::People);
        Ok(())
    }

    pub(crate) fn gather(
        &mut self,
        from: &Origin,
        [feet, facing]: [Vec3; 2],
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        if from.role < Role::Editor {
            return Err("Only an editor or owner can gather everyone.".into());
        }
        let by = PersonId::of(&from.sender);
        let space = self.people.get(&by).ok_or(NOT_ENTERED)?.space;
        let (feet, facing) = (position(feet)?, facing.with_y(0.0).normalize_or(Vec3::NEG_Z));
        self.take_everyone(space, cx);
        cx.signal(Signal::Summoned(Summons { by, space, feet, facing }));
        Ok(())
    }

    pub(crate) fn entrust(
        from: &Origin,
        to: PersonId,
        word: Entrusting,
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        if from.role < Role::Editor {
            return Err("Only an editor or owner can hand the world over.".into());
        }
        cx.signal(Signal::Entrusted { by: PersonId::of(&from.sender), to, word });
        Ok(())
    }

    pub(crate) fn take_role(
        &mut self,
        device: &PublicKey,
        role: Option<Role>,
        cx: &mut Context<Self>,
    ) {
        let (device, may_edit) = (DeviceId::of_key(device), role >= Some(Role::Editor));
        if role.is_none() {
            Arc::make_mut(&mut self.conduct.names).remove(&device);
            self.conduct.except.remove(&device);
        }
        let lowered = &mut self.conduct.lowered;
        let is_news = if may_edit { lowered.remove(&device) } else { lowered.insert(device) };
        if is_news {
            self.follow_author(device, cx);
        }
        if !may_edit {
            self.shares.retain(|_, share| DeviceId::of(&share.by) != device);
        }
        cx.signal(Signal::People);
    }
}
