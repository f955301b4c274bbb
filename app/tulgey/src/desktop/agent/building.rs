//! The agent's commands that do what the tools do. Each is one action, and one step of undo.

use anyhow::{Context, Result, bail};
use glam::{Vec2, Vec3};
use serde::Deserialize;
use serde_json::{Value, json};
use tulgey_world::{
    Action, Corner, Goal, Joining, Kind, Message, ObjectId, Pace, Pin, Property, Reshaping,
    SpaceId, Version,
};

use super::command::Pacing;
use super::fields::Fields;
use super::notes::Notes;
use super::scripting::{Scripting, Watch};
use super::spaces::{INVITE_IS_SHARED, Look};
use super::stance::Stance;
use super::{Reply, success};

/// Where a comment is seen from unless it says, from its point.
const USUAL_VIEWPOINT: Vec3 = Vec3::new(0.0, 0.3, 1.5);

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Job {
    Create(Fields),
    Set(Fields),
    Delete {
        id: ObjectId,
    },
    Scale {
        id: ObjectId,
        size: Option<Vec3>,
        by: Option<f32>,
    },
    Duplicate {
        ids: Vec<ObjectId>,
        offset: Option<Vec3>,
    },
    Group {
        ids: Vec<ObjectId>,
    },
    Ungroup {
        id: ObjectId,
    },
    Join {
        kind: Kind,
        id: ObjectId,
        at: Vec3,
        axis: Option<Vec3>,
        other: Option<ObjectId>,
        other_at: Option<Vec3>,
    },
    Draw {
        id: ObjectId,
        points: Vec<Vec3>,
    },
    Reshape(Reshape),
    Type {
        id: ObjectId,
        at: usize,
        text: Option<String>,
        erase: Option<usize>,
    },
    Comment {
        text: String,
        at: Vec3,
        on: Option<ObjectId>,
        seen_from: Option<Vec3>,
    },
    Resolve {
        id: ObjectId,
        resolved: Option<bool>,
    },
    Recover {
        entry: u64,
    },
    GoBack {
        version: u64,
    },
    Gravity {
        gravity: Vec3,
    },
    Script(Scripting),
    Apply {
        id: ObjectId,
    },
    Restart {
        id: ObjectId,
    },
    MakeSpace {
        look: Look,
        name: Option<String>,
    },
    SetSpace {
        id: SpaceId,
        look: Option<Look>,
        name: Option<String>,
    },
    DeleteSpace {
        id: SpaceId,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Reshape {
    id: ObjectId,
    r#move: Option<u32>,
    add_after: Option<u32>,
    to: Option<Vec2>,
    remove: Option<u32>,
    cut: Option<Vec<Vec2>>,
    fill: Option<u32>,
}

pub(super) struct Builder {
    pub(super) stance: Stance,
    pub(super) notes: Notes,
    pub(super) watch: Watch,
    /// The last that an action was given.
    number: u64,
    corner: u32,
}

fn now_ms() -> u64 {
    jiff::Timestamp::now().as_millisecond().try_into().unwrap_or(0)
}

impl Builder {
    pub(super) fn new(stance: Stance, notes: Notes, watch: Watch) -> Self {
        // Far from the ids of an outline's first corners, and from those that others will choose.
        let corner = (stance.visit.me().to_bits() >> 34) as u32 | 1 << 30;
        Self { stance, notes, watch, number: 0, corner }
    }

    pub(super) fn send(&mut self, message: &Message) -> Result<Reply> {
        match message {
            Message::Undo | Message::Redo => self.notes.forget_all(),
            Message::StepInside { .. } => self.stance.expect_to_move(),
            _ => {}
        }
        Ok(Reply::After(self.stance.visit.client.send(message)?, success(json!({}))?))
    }

    pub(super) fn build(&mut self, gesture: u64, job: Job) -> Result<Reply> {
        let (action, mut told) = self.plan(job)?;
        if let Action::Make { properties, .. } | Action::Set { properties, .. } = &action
            && properties.iter().any(
                |it| matches!(it, Property::Link(Some(link)) if matches!(link.to, Goal::World(_))),
            )
        {
            told["warnings"] = json!([INVITE_IS_SHARED]);
        }
        let visit = &self.stance.visit;
        let ticket =
            visit.client.send(&Message::Build { gesture, actions: vec![action.clone()] })?;
        self.notes.assume(&action, visit.me(), ticket);
        Ok(Reply::After(ticket, success(told)?))
    }

    /// The action, and what the reply adds.
    fn plan(&mut self, job: Job) -> Result<(Action, Value)> {
        self.number += 1;
        let (number, stance) = (self.number, &mut self.stance);
        let new = ObjectId::numbered(stance.visit.me(), number);
        let (made, plain) = (|it| (it, json!({ "id": new })), |it| (it, json!({})));
        Ok(match job {
            Job::Create(mut fields) => {
                let space = fields.space.take().map_or_else(|| stance.space(), Ok)?;
                let (kind, properties) = fields.for_new(stance)?;
                made(Action::Make { number, space, kind, properties })
            }
            Job::MakeSpace { look, name } => {
                let action = Action::MakeSpace {
                    number,
                    setting: look.setting(new.to_bits() as u32),
                    name: name.unwrap_or_default(),
                };
                (action, json!({ "id": SpaceId::numbered(stance.visit.me(), number) }))
            }
            Job::SetSpace { id, look, name } => plain(Action::SetSpace {
                space: id,
                setting: look.map(|it| it.setting(new.to_bits() as u32)),
                name,
            }),
            Job::DeleteSpace { id } => {
                stance.expect_to_move();
                plain(Action::DeleteSpace(id))
            }
            Job::Set(fields) => {
                let (id, properties) = fields.for_old(stance)?;
                plain(Action::Set { id, properties })
            }
            Job::Delete { id } => plain(Action::Delete(id)),
            Job::Scale { id, size, by } => {
                let now = stance.object(id)?.size;
                let size = size.xor(by.map(|by| now * by));
                plain(Action::Scale {
                    id,
                    size: size.context("\"scale\" needs either \"size\" or \"by\".")?,
                })
            }
            Job::Duplicate { ids, offset } => {
                let copies: Vec<_> = ids.iter().map(|id| id.copied(new)).collect();
                let offset = offset.unwrap_or_default();
                (Action::Duplicate { number, ids, offset }, json!({ "ids": copies }))
            }
            Job::Group { ids } => made(Action::Group { number, ids }),
            Job::Ungroup { id } => plain(Action::Ungroup(id)),
            Job::Join { kind, id: host, at, axis, other, other_at } => {
                let (own, theirs) =
                    (stance.pinned_from_space(Some(host))?, stance.pinned_from_space(other)?);
                let turn = stance.look(move |world| world.placed(host).rotation)?;
                let joining = Joining {
                    kind,
                    host,
                    at: own.transform_point3(at),
                    axis: turn.inverse() * axis.unwrap_or(Vec3::Y),
                    other,
                    other_at: other_at.map(|it| theirs.transform_point3(it)),
                };
                made(Action::Join { number, joining })
            }
            Job::Draw { id, points } => {
                plain(Action::Draw { id, points: stance.as_kept(id, points)? })
            }
            Job::Reshape(reshape) => self.reshape(reshape)?,
            Job::Type { id, at, text, erase } => {
                let (place, text) =
                    ([at, erase.unwrap_or(0)], text.or(erase.map(|_| String::new())));
                let text = text.context("\"type\" needs \"text\", or a count to \"erase\".")?;
                plain(Action::Type { id, typing: self.notes.typing(id, place, &text, stance)? })
            }
            Job::Comment { text, at, on, seen_from } => {
                let pinned_from_space = stance.pinned_from_space(on)?;
                let [at, seen_from] = [at, seen_from.unwrap_or(at + USUAL_VIEWPOINT)]
                    .map(|point| pinned_from_space.transform_point3(point));
                let space = match on {
                    Some(host) => stance.object(host)?.space,
                    None => stance.space()?,
                };
                made(Action::Comment {
                    number,
                    space,
                    on,
                    pin: Pin { at, seen_from },
                    text,
                    date_ms: now_ms(),
                })
            }
            Job::Resolve { id, resolved } => plain(Action::Set {
                id,
                properties: vec![Property::Resolved(resolved.unwrap_or(true))],
            }),
            Job::Script(scripting) => plain(Action::Set {
                id: scripting.id,
                properties: vec![Property::Script(scripting.script()?)],
            }),
            Job::Apply { id } => plain(Action::Apply(id)),
            Job::Restart { id } => plain(Action::Restart(id)),
            Job::Recover { entry } => plain(Action::Recover(entry)),
            Job::GoBack { version } => plain(Action::GoBack { version, date_ms: now_ms() }),
            Job::Gravity { gravity } => plain(Action::Gravity { space: stance.space()?, gravity }),
        })
    }

    fn reshape(&mut self, given: Reshape) -> Result<(Action, Value)> {
        let mut added = Vec::new();
        let mut corner = |at| {
            self.corner = self.corner.wrapping_add(1);
            added.push(self.corner);
            Corner { id: self.corner, at }
        };
        let how =
            match (given.r#move, given.add_after, given.to, given.remove, given.cut, given.fill) {
                (Some(id), None, Some(at), None, None, None) => Reshaping::Move(Corner { id, at }),
                (None, Some(after), Some(at), None, None, None) => {
                    Reshaping::Add { after, corner: corner(at) }
                }
                (None, None, None, Some(id), None, None) => Reshaping::Remove(id),
                (None, None, None, None, Some(hole), None) => {
                    Reshaping::Cut(hole.into_iter().map(corner).collect())
                }
                (None, None, None, None, None, Some(id)) => Reshaping::Fill(id),
                _ => bail!(
                    "\"reshape\" needs one of move and to, add_after and to, remove, cut, or fill."
                ),
            };
        Ok((Action::Reshape { id: given.id, how }, json!({ "corners": added })))
    }

    pub(super) fn keep(&self, name: String) -> Result<Reply> {
        let date_ms = now_ms();
        let ticket = self.stance.visit.client.send(&Message::Keep { name, date_ms })?;
        let version = self.stance.look(move |world| {
            let is_ours = |it: &Version| it.date_ms == date_ms && !it.is_automatic;
            world.versions().iter().rfind(|(_, it)| is_ours(it)).map(|(number, _)| *number)
        })?;
        Ok(Reply::After(ticket, success(json!({ "version": version }))?))
    }

    pub(super) fn pace(&mut self, Pacing { paused, rate, steps }: Pacing) -> Result<Reply> {
        let space = self.stance.space()?;
        self.stance.catch_up();
        let (_, was) = self.stance.look(move |world| world.laws(space))?.unwrap_or_default();
        let pace =
            Pace { is_paused: paused.unwrap_or(was.is_paused), rate: rate.unwrap_or(was.rate) };
        self.send(&Message::Pace { space, pace, steps: steps.unwrap_or(0) })
    }
}
