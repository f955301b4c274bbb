//! Reads one line of the agent's input.

use anyhow::{Context, Result, anyhow, bail, ensure};
use glam::{Quat, Vec3};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};
use tulgey_world::{Color, Kind, Message, ObjectId, Property, Remark, SpaceId};

use super::files::Errand;
use super::query::Query;

const VERBS: &str = "create, set, delete, list, grab, release, import, replace, save, adjust, step_inside, step_out, share, allow, unshare, point, keys, say, chat, wait, sync, status, hash and shot";
const ADJUSTMENTS: &str =
    "true_scale, metres_a_unit, z_up, earlier, section, page, playing and seek_ms";

pub(super) enum Command {
    Change(Message),
    Errand(Errand),
    Query(Query),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Nothing {}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Subject {
    id: ObjectId,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Spot {
    id: ObjectId,
    spot: Vec3,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Words {
    text: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Wait {
    ms: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Hash {
    at: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields {
    id: Option<ObjectId>,
    kind: Option<Kind>,
    name: Option<String>,
    at: Option<Vec3>,
    rotation: Option<Quat>,
    size: Option<Vec3>,
    color: Option<Color>,
    physics: Option<bool>,
    /// `null` takes an object out of its group.
    #[serde(default, deserialize_with = "given")]
    parent: Option<Option<ObjectId>>,
    velocity: Option<Vec3>,
    spin: Option<Vec3>,
    text: Option<String>,
}

fn given<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<Option<T>, D::Error> {
    T::deserialize(from).map(Some)
}

impl Fields {
    fn properties(self) -> Vec<Property> {
        let properties = [
            self.name.map(Property::Name),
            self.parent.map(Property::Parent),
            self.at.map(Property::At),
            self.rotation.map(Property::Rotation),
            self.size.map(Property::Size),
            self.color.map(Property::Color),
            self.physics.map(Property::Physics),
            self.velocity.map(Property::Velocity),
            self.spin.map(Property::Spin),
            self.text.map(Property::Text),
        ];
        properties.into_iter().flatten().collect()
    }
}

fn read<T: DeserializeOwned>(fields: Map<String, Value>) -> Result<T> {
    serde_path_to_error::deserialize(Value::Object(fields))
        .map_err(|error| anyhow!("The command is not valid: {:.300}.", error.to_string()))
}

fn duration(ms: f64) -> Result<std::time::Duration> {
    ensure!((0.0..1e15).contains(&ms), "A time is a number of milliseconds, from 0 up.");
    Ok(std::time::Duration::from_micros((ms * 1000.0).round() as u64))
}

impl Command {
    pub(super) fn parse(line: &[u8]) -> Result<Self> {
        let mut fields: Map<String, Value> = serde_json::from_slice(line.trim_ascii_end())
            .map_err(|error| {
                anyhow!("The line is not a JSON object: {:.300}.", error.to_string())
            })?;
        let Some(Value::String(verb)) = fields.remove("do") else {
            bail!("The command needs \"do\", which is one of {VERBS}.");
        };
        let id = |fields| read::<Subject>(fields).map(|subject| subject.id);
        let plain = |fields, query| read::<Nothing>(fields).map(|_| Self::Query(query));
        Ok(match verb.as_str() {
            "create" => {
                let fields: Fields = read(fields)?;
                ensure!(
                    fields.id.is_none(),
                    "A new object is given its \"id\", so leave that out."
                );
                let kind = fields.kind.context(
                    "\"create\" needs a \"kind\": box, sphere, cylinder, group or note.",
                )?;
                let is_from_file =
                    matches!(kind, Kind::Model | Kind::Picture | Kind::Pdf | Kind::Sound);
                ensure!(!is_from_file, "That kind is made from a file, so use \"import\".");
                Self::Change(Message::Create {
                    space: SpaceId::HOME,
                    kind,
                    properties: fields.properties(),
                })
            }
            "set" => {
                let mut fields: Fields = read(fields)?;
                let id = fields.id.context("\"set\" needs the object's \"id\".")?;
                let kind = fields.kind.take().map(Property::Kind);
                Self::Change(Message::Set {
                    id,
                    properties: kind.into_iter().chain(fields.properties()).collect(),
                })
            }
            "delete" => Self::Change(Message::Delete { id: id(fields)? }),
            "grab" => Self::Change(Message::Grab { id: id(fields)? }),
            "release" => Self::Change(Message::Release { id: id(fields)?, throw: None }),
            "import" | "replace" | "save" | "share" | "allow" | "unshare" | "point" | "keys" => {
                fields.insert("do".into(), verb.into());
                Self::Errand(read(fields)?)
            }
            "adjust" => {
                let id = id(fields.remove_entry("id").into_iter().collect())?;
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
            "step_out" => read::<Nothing>(fields).map(|_| Self::Change(Message::StepOut))?,
            "say" => {
                let text = Remark::check_text(&read::<Words>(fields)?.text);
                Self::Change(Message::Say { text: text.map_err(|why| anyhow!(why))? })
            }
            "chat" => plain(fields, Query::Chat)?,
            "list" => plain(fields, Query::List)?,
            "sync" => plain(fields, Query::Sync)?,
            "status" => plain(fields, Query::Status)?,
            "wait" => Self::Query(Query::Wait(duration(read::<Wait>(fields)?.ms)?)),
            "hash" => Self::Query(Query::Hash(duration(read::<Hash>(fields)?.at)?)),
            "shot" => Self::Query(Query::Shot(read(fields)?)),
            _ => bail!("There is no command {verb:.40?}. There are {VERBS}."),
        })
    }
}
