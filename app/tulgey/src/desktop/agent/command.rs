//! Reads one line of the agent's input.

use anyhow::{Result, anyhow, bail, ensure};
use glam::Vec3;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tulgey_world::{Message, ObjectId, Remark};

use super::building::Job;
use super::files::Errand;
use super::moving::Moving;
use super::people::Managing;
use super::query::Query;
use super::scripting::{Sending, Sensing};
use super::spaces::Journey;

const VERBS: &str = "create, set, delete, list, grab, release, scale, duplicate, group, ungroup, \
    join, draw, reshape, type, comment, comments, resolve, undo, redo, bin, recover, empty_bin, \
    keep, versions, go_back, forget, gravity, pace, import, replace, save, export, \
    export_comments, adjust, step_inside, step_out, share, allow, unshare, point, keys, say, chat, \
    script, apply, restart, send, sense, watch, shelf, save_component, \
    spaces, make_space, set_space, delete_space, go, carry, invite, invites, revoke, \
    members, set_role, remove, mute, gather, move, take_over, \
    wait, sync, status, hash and shot";
const ADJUSTMENTS: &str =
    "true_scale, metres_a_unit, z_up, earlier, section, page, playing and seek_ms";

pub(super) enum Command {
    Change(Message),
    /// Jobs of the same gesture, other than 0, are undone as one step.
    Build {
        gesture: u64,
        job: Box<Job>,
    },
    Journey(Journey),
    Manage(Managing),
    Move(Moving),
    Keep(String),
    Sense(Sensing),
    Watch,
    Pace(Pacing),
    Errand(Errand),
    Query(Query),
}

/// What is left out stays as it is.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Pacing {
    pub(super) paused: Option<bool>,
    pub(super) rate: Option<f32>,
    pub(super) steps: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Nothing {}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Spot {
    id: ObjectId,
    spot: Vec3,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Gathering {
    at: Vec3,
    facing: Option<Vec3>,
}

type Fields = Map<String, Value>;

fn read<T: DeserializeOwned>(value: impl Into<Value>) -> Result<T> {
    serde_path_to_error::deserialize(value.into())
        .map_err(|error| anyhow!("The command is not valid: {:.300}.", error.to_string()))
}

fn take<T: DeserializeOwned>(fields: &mut Fields, name: &str) -> Result<T> {
    let missing = || anyhow!("The command is not valid: missing field `{name}`.");
    serde_json::from_value(fields.remove(name).ok_or_else(missing)?)
        .map_err(|error| anyhow!("The command is not valid: {name}: {:.300}.", error.to_string()))
}

/// The value of a command's only field.
fn only<T: DeserializeOwned>(mut fields: Fields, name: &str) -> Result<T> {
    let value = take(&mut fields, name);
    read::<Nothing>(fields).and(value)
}

fn duration(ms: f64) -> Result<std::time::Duration> {
    ensure!((0.0..1e15).contains(&ms), "A time is a number of milliseconds, from 0 up.");
    Ok(std::time::Duration::from_micros((ms * 1000.0).round() as u64))
}

impl Command {
    pub(super) fn parse(line: &[u8]) -> Result<Self> {
        let mut fields: Fields =
            serde_json::from_slice(line.trim_ascii_end()).map_err(|error| {
                anyhow!("The line is not a JSON object: {:.300}.", error.to_string())
            })?;
        let Some(Value::String(verb)) = fields.remove("do") else {
            bail!("The command needs \"do\", which is one of {VERBS}.");
        };
        let ask = |fields, query| read::<Nothing>(fields).map(|_| Self::Query(query));
        let tell = |fields, message| read::<Nothing>(fields).map(|_| Self::Change(message));
        Ok(match verb.as_str() {
            "create" | "set" | "delete" | "scale" | "duplicate" | "group" | "ungroup" | "join"
            | "draw" | "reshape" | "type" | "comment" | "resolve" | "recover" | "go_back"
            | "gravity" | "script" | "apply" | "restart" | "make_space" | "set_space"
            | "delete_space" => {
                let is_given = fields.contains_key("gesture");
                let gesture = if is_given { take(&mut fields, "gesture")? } else { 0 };
                // Not with "do" as serde's tag, which would lose the place of a mistake.
                Self::Build { gesture, job: read(Fields::from_iter([(verb, fields.into())]))? }
            }
            "invite" | "invites" | "revoke" | "members" | "set_role" | "remove" | "mute" => {
                Self::Manage(read(Fields::from_iter([(verb, fields.into())]))?)
            }
            "move" | "take_over" => Self::Move(read(Fields::from_iter([(verb, fields.into())]))?),
            "gather" => {
                let Gathering { at, facing } = read(fields)?;
                Self::Change(Message::Gather { feet: at, facing: facing.unwrap_or(Vec3::NEG_Z) })
            }
            "go" | "carry" => Self::Journey(read(Fields::from_iter([(verb, fields.into())]))?),
            "spaces" => ask(fields, Query::Spaces)?,
            "send" => Self::Change(read::<Sending>(fields)?.into()),
            "sense" => Self::Sense(read(fields)?),
            "watch" => read::<Nothing>(fields).map(|_| Self::Watch)?,
            "undo" => tell(fields, Message::Undo)?,
            "redo" => tell(fields, Message::Redo)?,
            "empty_bin" => tell(fields, Message::EmptyBin)?,
            "keep" => Self::Keep(only(fields, "name")?),
            "forget" => Self::Change(Message::Forget { version: only(fields, "version")? }),
            "pace" => Self::Pace(read(fields)?),
            "grab" => Self::Change(Message::Grab { id: only(fields, "id")? }),
            "release" => Self::Change(Message::Release { id: only(fields, "id")?, throw: None }),
            "import" | "replace" | "save" | "export" | "export_comments" | "share" | "allow"
            | "unshare" | "point" | "keys" | "shelf" | "save_component" => {
                fields.insert("do".into(), verb.into());
                Self::Errand(read(fields)?)
            }
            "adjust" => {
                let id = take(&mut fields, "id")?;
                ensure!(
                    fields.len() == 1 && !fields.contains_key("replace"),
                    "\"adjust\" needs one of {ADJUSTMENTS}."
                );
                Self::Change(Message::Adjust { id, how: read(fields)? })
            }
            "step_inside" => {
                let Spot { id, spot } = read(fields)?;
                Self::Change(Message::StepInside { id, spot })
            }
            "step_out" => tell(fields, Message::StepOut)?,
            "say" => {
                let text = Remark::check_text(&only::<String>(fields, "text")?);
                Self::Change(Message::Say { text: text.map_err(|why| anyhow!(why))? })
            }
            "chat" => ask(fields, Query::Chat)?,
            "list" => ask(fields, Query::List)?,
            "comments" => ask(fields, Query::Comments)?,
            "bin" => ask(fields, Query::Bin)?,
            "versions" => ask(fields, Query::Versions)?,
            "sync" => ask(fields, Query::Sync)?,
            "status" => ask(fields, Query::Status)?,
            "wait" => Self::Query(Query::Wait(duration(only(fields, "ms")?)?)),
            "hash" => Self::Query(Query::Hash(duration(only(fields, "at")?)?)),
            "shot" => Self::Query(Query::Shot(read(fields)?)),
            _ => bail!("There is no command {verb:.40?}. There are {VERBS}."),
        })
    }
}
