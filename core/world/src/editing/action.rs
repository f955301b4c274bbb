//! What the tools ask for.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Edit;
use super::work::Work;
use crate::record::Record;
use crate::{
    Credit, Joining, Kind, Line, Luggage, ObjectId, Pin, Placement, Plan, Property, Reshaping,
    Rule, Setting, SpaceId, Typing,
};

const MAX_COMMENT_CHARS: usize = 2000;

/// Part of messages, so it only gains variants. What an action makes has the id
/// [`ObjectId::numbered`] of its sender and `number`, so the sender can use it at once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    Make {
        number: u64,
        space: SpaceId,
        kind: Kind,
        properties: Vec<Property>,
    },
    Set {
        id: ObjectId,
        properties: Vec<Property>,
    },
    /// Puts it and its parts in the bin.
    Delete(ObjectId),
    /// Takes this entry out of the bin.
    Recover(u64),
    /// Moves it in its parent, and scales it with its parts.
    Place {
        id: ObjectId,
        placement: Placement,
        size: Option<Vec3>,
    },
    /// Each copy has the id [`ObjectId::copied`]. Comments are left behind.
    Duplicate {
        number: u64,
        ids: Vec<ObjectId>,
        offset: Vec3,
    },
    Group {
        number: u64,
        ids: Vec<ObjectId>,
    },
    Ungroup(ObjectId),
    Join {
        number: u64,
        joining: Joining,
    },
    Comment {
        number: u64,
        space: SpaceId,
        on: Option<ObjectId>,
        pin: Pin,
        text: String,
        date_ms: u64,
    },
    /// Adds points to the end of a line.
    Draw {
        id: ObjectId,
        points: Vec<Vec3>,
    },
    Reshape {
        id: ObjectId,
        how: Reshaping,
    },
    Type {
        id: ObjectId,
        typing: Typing,
    },
    Gravity {
        space: SpaceId,
        gravity: Vec3,
    },
    /// Makes the world as it was in this version, having kept the present as another.
    GoBack {
        version: u64,
        date_ms: u64,
    },
    /// Scales it with its parts, wherever it is by then.
    Scale {
        id: ObjectId,
        size: Vec3,
    },
    /// Takes a rule of tiles out, puts one in, or puts one in the other's place.
    Rule {
        id: ObjectId,
        old: Option<Rule>,
        new: Option<Rule>,
    },
    /// Makes the text in a script's window that script's.
    Apply(ObjectId),
    /// Starts a script afresh, and takes away what it has made.
    Restart(ObjectId),
    /// Its id is [`SpaceId::numbered`].
    MakeSpace {
        number: u64,
        setting: Setting,
        name: String,
    },
    SetSpace {
        space: SpaceId,
        setting: Option<Setting>,
        name: Option<String>,
    },
    /// What is in it goes to the bin, and who is in it to where people arrive.
    DeleteSpace(SpaceId),
    /// Takes in what has been carried from another world.
    Unpack {
        luggage: Luggage,
        space: SpaceId,
        placement: Placement,
    },
}

impl Action {
    /// The objects that it reads or changes, and that are there already.
    pub fn subjects(&self) -> Vec<ObjectId> {
        let parents = |properties: &[Property]| -> Vec<ObjectId> {
            let subject =
                |it: &Property| if let Property::Subject(id) = it { Some(*id) } else { None };
            properties.iter().filter_map(|it| it.parent().or(subject(it))).collect()
        };
        match self {
            Self::Make { properties, .. } => parents(properties),
            Self::Set { id, properties } => [vec![*id], parents(properties)].concat(),
            Self::Delete(id)
            | Self::Ungroup(id)
            | Self::Apply(id)
            | Self::Restart(id)
            | Self::Rule { id, .. }
            | Self::Place { id, .. }
            | Self::Scale { id, .. }
            | Self::Draw { id, .. }
            | Self::Reshape { id, .. }
            | Self::Type { id, .. } => vec![*id],
            Self::Duplicate { ids, .. } | Self::Group { ids, .. } => ids.clone(),
            Self::Join { joining, .. } => joining.other.into_iter().chain([joining.host]).collect(),
            Self::Comment { on, .. } => on.iter().copied().collect(),
            Self::Recover(_)
            | Self::Gravity { .. }
            | Self::GoBack { .. }
            | Self::MakeSpace { .. }
            | Self::SetSpace { .. }
            | Self::DeleteSpace(_)
            | Self::Unpack { .. } => Vec::new(),
        }
    }
}

impl Property {
    pub(super) fn parent(&self) -> Option<ObjectId> {
        if let Self::Parent(parent) = self { *parent } else { None }
    }
}

impl Work<'_> {
    pub(crate) fn perform(&mut self, action: Action) -> Result<(), String> {
        let me = self.actor.person;
        let named = |number| ObjectId::numbered(me, number);
        match action {
            Action::Make { number, space, kind, properties } => {
                self.make(named(number), space, kind, properties)
            }
            Action::Set { id, properties } => self.set(id, properties),
            Action::Delete(id) => self.delete(id),
            Action::Recover(tag) => self.recover(tag),
            Action::Place { id, placement, size } => self.place(id, Some(placement), size),
            Action::Scale { id, size } => self.place(id, None, Some(size)),
            Action::Duplicate { number, ids, offset } => {
                self.duplicate(named(number), &ids, offset)
            }
            Action::Group { number, ids } => self.group(named(number), &ids),
            Action::Ungroup(id) => self.ungroup(id),
            Action::Join { number, joining } => self.join(named(number), joining),
            Action::Comment { number, space, on, pin, text, date_ms } => {
                let text = text.trim().to_owned();
                if !(1..=MAX_COMMENT_CHARS).contains(&text.chars().count()) {
                    return Err(format!("A comment has 1 to {MAX_COMMENT_CHARS} characters."));
                }
                let page =
                    on.and_then(|on| self.world.object(on)).map_or(0, |host| host.content().page);
                let properties = vec![
                    Property::Parent(on),
                    Property::Pin(pin),
                    Property::Text(text),
                    Property::Page(page),
                ];
                let credit = Some(Credit { author: self.actor.name.clone(), date_ms });
                let mut blueprint = self.blueprint(named(number), space, Kind::Comment, properties);
                blueprint.record =
                    Some(Arc::new(Record { made: self.stamp, credit, ..Record::default() }));
                self.edit(Edit::Insert(vec![blueprint]))
            }
            Action::Draw { id, points } => {
                let line = self
                    .world
                    .tree
                    .find(id)?
                    .traits()
                    .line
                    .as_ref()
                    .ok_or("That is not a line.")?;
                let line = Line { points: [&line.points[..], &points].concat(), width: line.width };
                self.set(id, vec![Property::Line(line.into())])
            }
            Action::Reshape { id, how } => self.edit(Edit::Reshape { id, how }),
            Action::Type { id, typing } => {
                // Not later in the work, whose edits so far must stay able to be taken back.
                if let Some(note) = self.world.tree.moving(id).filter(|_| self.done.is_empty())
                    && let Some(pruned) = note.letters().pruned()
                {
                    note.with_record(|record| record.letters = Some(pruned.into()));
                }
                self.edit(Edit::Type { id, author: me, typing })
            }
            Action::Gravity { space, gravity } => self.edit(Edit::Gravity { space, gravity }),
            Action::GoBack { version, date_ms } => self.go_back(version, date_ms),
            Action::Rule { id, old, new } => self.change_rule(id, old, new),
            Action::Apply(window) => self.apply_draft(window),
            Action::Restart(id) => self.restart(id),
            Action::MakeSpace { number, setting, name } => {
                self.make_space(SpaceId::numbered(me, number), Plan { name, ..setting.into() })
            }
            Action::SetSpace { space, setting, name } => self.change_space(space, |plan| {
                plan.setting = setting.unwrap_or(plan.setting);
                name.into_iter().for_each(|name| plan.name = name);
            }),
            Action::DeleteSpace(space) => self.delete_space(space),
            Action::Unpack { luggage, space, placement } => self.unpack(luggage, space, placement),
        }
    }
}
