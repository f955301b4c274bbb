//! Changes to how a world is built. Every one passes through [`World::edit`].

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};
use tulgey_teatime::{AssetHash, Context, Origin, Role, Time};

use crate::ids::DeviceId;
use crate::{Files, Kind, Object, ObjectId, PersonId, Property, Signal, SpaceId, World};

const STEPS_KEPT: usize = 100;
const DEVICES_KEPT: usize = 64;

/// Part of documents, so it only gains variants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Edit {
    /// An object and then its parts, each after its parent.
    Insert(Vec<Blueprint>),
    Set {
        id: ObjectId,
        properties: Vec<Property>,
    },
    Remove(ObjectId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Blueprint {
    pub(crate) id: ObjectId,
    pub(crate) space: SpaceId,
    pub(crate) kind: Kind,
    pub(crate) properties: Vec<Property>,
}

/// The inverses of each device's last edits, oldest first.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct History(pub(crate) BTreeMap<DeviceId, Steps>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Steps {
    last_us: Time,
    pub(crate) undo: VecDeque<Edit>,
}

impl History {
    /// The files that undoing could bring back.
    pub(crate) fn assets(&self) -> impl Iterator<Item = AssetHash> {
        let lists = self.0.values().flat_map(|steps| &steps.undo).flat_map(|edit| match edit {
            Edit::Insert(blueprints) => blueprints.iter().map(|it| &it.properties).collect(),
            Edit::Set { properties, .. } => vec![properties],
            Edit::Remove(_) => Vec::new(),
        });
        let files = lists.flatten().filter_map(|property| match property {
            Property::Files(files) => files.as_ref(),
            _ => None,
        });
        files.flat_map(Files::hashes)
    }

    fn record(&mut self, device: DeviceId, inverse: Edit, now: Time) {
        if !self.0.contains_key(&device) && self.0.len() >= DEVICES_KEPT {
            let idlest = self.0.iter().min_by_key(|(_, steps)| steps.last_us).map(|(id, _)| *id);
            idlest.map(|idlest| self.0.remove(&idlest));
        }
        let steps = self.0.entry(device).or_default();
        if steps.undo.len() >= STEPS_KEPT {
            steps.undo.pop_front();
        }
        steps.undo.push_back(inverse);
        steps.last_us = now;
    }
}

pub(crate) fn require_editor(from: &Origin) -> Result<(), String> {
    if from.role < Role::Editor {
        return Err(format!("A {} can't change how the world is built. An editor can.", from.role));
    }
    Ok(())
}

impl World {
    /// Checks the sender's facet, makes the edit whole or not at all, and records its inverse.
    pub(crate) fn edit(
        &mut self,
        from: &Origin,
        edit: Edit,
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        require_editor(from)?;
        let me = PersonId::of(&from.sender);
        for id in edit.subjects() {
            self.require_free(id, me)?;
        }
        let inverse = self.apply(edit, &mut |signal| cx.signal(signal))?;
        self.history.record(DeviceId::of(&from.sender), inverse, cx.now());
        Ok(())
    }

    /// Makes an edit and gives its inverse.
    pub(crate) fn apply(
        &mut self,
        edit: Edit,
        signal: &mut impl FnMut(Signal),
    ) -> Result<Edit, String> {
        match edit {
            Edit::Insert(blueprints) => {
                let ids: Vec<_> = blueprints.iter().map(|blueprint| blueprint.id).collect();
                let top = *ids.first().ok_or("There is nothing to add.")?;
                for (done, blueprint) in blueprints.into_iter().enumerate() {
                    if let Err(why) = self.insert(blueprint) {
                        ids[..done].iter().for_each(|id| self.tree.take(*id));
                        return Err(why);
                    }
                }
                self.touch(self.tree.root(top), signal);
                Ok(Edit::Remove(top))
            }
            Edit::Set { id, properties } => {
                let (mut object, old_root) = (self.tree.find(id)?.clone(), self.tree.root(id));
                let physical = properties.iter().any(Property::is_physical);
                let placed = properties
                    .iter()
                    .any(|it| matches!(it, Property::At(_) | Property::Rotation(_)));
                // What is put somewhere stays there, unless it is given a velocity too.
                if placed {
                    (object.velocity, object.spin) = Default::default();
                }
                let mut before = set_all(&mut object, properties)?;
                before.reverse();
                self.tree.put(id, object)?;
                if physical {
                    self.touch(old_root, signal);
                    self.touch(self.tree.root(id), signal);
                    self.touch(id, signal);
                    self.reconcile_grip(id, placed, signal);
                } else {
                    signal(Signal::Changed(old_root));
                }
                Ok(Edit::Set { id, properties: before })
            }
            Edit::Remove(id) => {
                self.tree.find(id)?;
                self.touch(self.tree.root(id), signal);
                let describe = |(id, object, _): (ObjectId, &Object, _)| Blueprint {
                    id,
                    space: object.space,
                    kind: object.kind,
                    properties: object.properties(),
                };
                let blueprints: Vec<_> = self.tree.branch(id).into_iter().map(describe).collect();
                blueprints.iter().for_each(|blueprint| self.tree.take(blueprint.id));
                self.reconcile_grip(id, false, signal);
                Ok(Edit::Insert(blueprints))
            }
        }
    }

    fn insert(&mut self, blueprint: Blueprint) -> Result<(), String> {
        let Blueprint { id, space, kind, properties } = blueprint;
        self.require_space(space)?;
        if self.tree.get(id).is_some() {
            return Err(format!("There is already an object {id}."));
        }
        let mut object = Object::new(space, kind);
        set_all(&mut object, properties)?;
        self.tree.put(id, object)
    }

    /// Tells the view now, and rapier just before its next step.
    pub(crate) fn touch(&mut self, id: ObjectId, signal: &mut impl FnMut(Signal)) {
        if let Some(space) = self.tree.get(id).and_then(|object| self.spaces.get_mut(&object.space))
        {
            space.physics.stale.insert(id);
        }
        signal(Signal::Changed(id));
    }
}

impl Edit {
    /// The objects that are there already, and that it would change.
    fn subjects(&self) -> Vec<ObjectId> {
        let parents = |properties: &[Property]| -> Vec<ObjectId> {
            let parent =
                |it: &Property| if let Property::Parent(parent) = it { *parent } else { None };
            properties.iter().filter_map(parent).collect()
        };
        match self {
            Self::Insert(blueprints) => {
                blueprints.first().map(|it| parents(&it.properties)).unwrap_or_default()
            }
            Self::Set { id, properties } => [vec![*id], parents(properties)].concat(),
            Self::Remove(id) => vec![*id],
        }
    }
}

/// Gives the values that were there before.
fn set_all(object: &mut Object, properties: Vec<Property>) -> Result<Vec<Property>, String> {
    // Far more than there are kinds of them, but it bounds what the history keeps.
    if properties.len() > 64 {
        return Err("One message may set at most 64 properties.".into());
    }
    properties.into_iter().map(|property| Ok(object.set(property.checked()?))).collect()
}
