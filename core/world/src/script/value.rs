//! Plain data: what a script's state, messages and parameters are made of.

use std::cell::Cell;

use glam::{DVec3, Vec3};
use rhai::{Array, Dynamic, Map};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Value as Json, json};

use crate::ObjectId;

/// Each number, vec, thing, array and map is one item, and so is each 16 bytes of text.
pub(super) const MAX_ITEMS: usize = 4096;
pub(super) const BYTES_AN_ITEM: usize = 16;
const MAX_DEPTH: usize = 16;
/// Rhai's own limits take no notice of keys.
const MAX_KEY_BYTES: usize = 255;

/// It has no function, NaN or infinity in it, and is within the limits. Part of messages and
/// documents. As JSON, a vec is `{"$vec":[x,y,z]}` and a thing is `{"$id":"…"}`.
#[derive(Clone, Debug, Default)]
pub struct Value {
    data: Dynamic,
    items: usize,
}

/// Why something can't be a [`Value`].
pub(super) enum Unfit {
    TooLarge,
    Is(String),
}

impl From<Unfit> for String {
    fn from(unfit: Unfit) -> Self {
        match unfit {
            Unfit::TooLarge => {
                format!(
                    "Data may have at most {MAX_ITEMS} items, keys of {MAX_KEY_BYTES} bytes, and a depth of {MAX_DEPTH}."
                )
            }
            Unfit::Is(what) => format!("Only plain data can be kept or sent, and not {what}."),
        }
    }
}

/// Most of any state is numbers, which are spared the call.
#[inline]
fn count(
    data: &Dynamic,
    depth: usize,
    leaf: &impl Fn(&Dynamic) -> Result<(), Unfit>,
) -> Result<usize, Unfit> {
    let is_number = data.is_int() || data.as_float().is_ok_and(f64::is_finite);
    if is_number && depth <= MAX_DEPTH { Ok(1) } else { count_within(data, depth, leaf) }
}

#[inline(never)]
fn count_within(
    data: &Dynamic,
    depth: usize,
    leaf: &impl Fn(&Dynamic) -> Result<(), Unfit>,
) -> Result<usize, Unfit> {
    if depth > MAX_DEPTH {
        Err(Unfit::TooLarge)
    } else if let Ok(map) = data.as_map_ref() {
        map.iter().try_fold(1, |sum, (key, it)| {
            if key.len() > MAX_KEY_BYTES {
                return Err(Unfit::TooLarge);
            }
            Ok(sum + key.len() / BYTES_AN_ITEM + count(it, depth + 1, leaf)?)
        })
    } else if let Ok(array) = data.as_array_ref() {
        array.iter().try_fold(1, |sum, it| Ok(sum + count(it, depth + 1, leaf)?))
    } else if let Ok(text) = data.as_immutable_string_ref() {
        Ok(1 + text.len() / BYTES_AN_ITEM)
    } else if let Ok(bytes) = data.as_blob_ref() {
        leaf(data).map(|()| 1 + bytes.len() / BYTES_AN_ITEM)
    } else {
        leaf(data).map(|()| 1)
    }
}

/// Of anything that a script may have in hand, unless that is nested too deep.
pub(super) fn items_in(data: &Dynamic) -> Option<usize> {
    count(data, 0, &|_| Ok(())).ok()
}

fn require_plain(leaf: &Dynamic) -> Result<(), Unfit> {
    let is_finite = match leaf.as_float() {
        Ok(number) => number.is_finite(),
        _ if leaf.is_int() || leaf.is_bool() || leaf.is_unit() || leaf.is_char() => true,
        _ if leaf.is::<ObjectId>() => true,
        _ => leaf.read_lock::<DVec3>().ok_or_else(|| Unfit::Is(kind_of(leaf).into()))?.is_finite(),
    };
    is_finite.then_some(()).ok_or_else(|| Unfit::Is("NaN or infinity".into()))
}

/// As an error message calls it.
pub(super) fn kind_of(data: &Dynamic) -> &'static str {
    match data {
        _ if data.is_unit() => "nothing, which is ()",
        _ if data.is_int() || data.is_float() => "a number",
        _ if data.is_bool() => "true or false",
        _ if data.is_string() || data.is_char() => "text",
        _ if data.is_array() => "an array",
        _ if data.is_map() => "a map",
        _ if data.is_fnptr() => "a function",
        _ if data.is::<DVec3>() => "a vec",
        _ if data.is::<ObjectId>() => "a thing",
        _ => "a range or a blob",
    }
}

/// To a millionth, so that a script reads 0.1 where it has set 0.1.
pub(super) fn widened(number: f32) -> f64 {
    (f64::from(number) * 1e6).round() / 1e6 + 0.0
}

pub(super) fn vec_of(vector: Vec3) -> Dynamic {
    Dynamic::from(DVec3::from(vector.to_array().map(widened)))
}

pub(super) fn map_of<'a>(fields: impl IntoIterator<Item = (&'a str, Dynamic)>) -> Dynamic {
    Dynamic::from_map(fields.into_iter().map(|(key, it)| (key.into(), it)).collect())
}

/// A value in a row, so that reading a message never recurses deeper than a value may be.
#[derive(PartialEq, Serialize, Deserialize)]
enum Token {
    Nothing,
    Bool(bool),
    Int(i64),
    Float(f64),
    Char(char),
    Text(String),
    Vec([f64; 3]),
    Thing(ObjectId),
    /// So many values follow.
    Array(u32),
    /// The value of each follows.
    Map(Vec<String>),
}

fn flatten(data: &Dynamic, row: &mut Vec<Token>) {
    if let Ok(map) = data.as_map_ref() {
        row.push(Token::Map(map.keys().map(ToString::to_string).collect()));
        map.values().for_each(|it| flatten(it, row));
    } else if let Ok(array) = data.as_array_ref() {
        row.push(Token::Array(array.len() as u32));
        array.iter().for_each(|it| flatten(it, row));
    } else {
        let leaf = (data.as_int().map(Token::Int).ok())
            .or_else(|| data.as_float().map(Token::Float).ok())
            .or_else(|| data.as_bool().map(Token::Bool).ok())
            .or_else(|| data.as_char().map(Token::Char).ok())
            .or_else(|| data.as_immutable_string_ref().map(|it| Token::Text(it.to_string())).ok())
            .or_else(|| data.read_lock::<DVec3>().map(|it| Token::Vec(it.to_array())))
            .or_else(|| data.read_lock::<ObjectId>().map(|it| Token::Thing(*it)));
        row.push(leaf.unwrap_or(Token::Nothing));
    }
}

fn unflatten(row: &mut impl Iterator<Item = Token>, depth: usize) -> Option<Dynamic> {
    Some(match row.next().filter(|_| depth <= MAX_DEPTH)? {
        Token::Nothing => Dynamic::UNIT,
        Token::Bool(it) => it.into(),
        Token::Int(it) => it.into(),
        Token::Float(it) => it.into(),
        Token::Char(it) => it.into(),
        Token::Text(it) => it.into(),
        Token::Vec(it) => Dynamic::from(DVec3::from(it)),
        Token::Thing(it) => Dynamic::from(it),
        Token::Array(count) => {
            (0..count).map(|_| unflatten(row, depth + 1)).collect::<Option<Array>>()?.into()
        }
        Token::Map(keys) => {
            let fields = keys.into_iter().map(|key| Some((key.into(), unflatten(row, depth + 1)?)));
            fields.collect::<Option<Map>>()?.into()
        }
    })
}

fn to_json(row: &mut impl Iterator<Item = Token>) -> Json {
    match row.next().unwrap_or(Token::Nothing) {
        Token::Nothing => Json::Null,
        Token::Bool(it) => it.into(),
        Token::Int(it) => it.into(),
        Token::Float(it) => it.into(),
        Token::Char(it) => json!({ "$char": it }),
        Token::Text(it) => it.into(),
        Token::Vec(it) => json!({ "$vec": it }),
        Token::Thing(it) => json!({ "$id": it }),
        Token::Array(count) => (0..count).map(|_| to_json(row)).collect(),
        Token::Map(keys) => {
            let looks_tagged = matches!(&keys[..], [only] if TAGS.contains(&only.as_str()));
            let map: Json = keys.into_iter().map(|key| (key, to_json(row))).collect();
            if looks_tagged { json!({ "$map": map }) } else { map }
        }
    }
}

const TAGS: [&str; 4] = ["$char", "$vec", "$id", "$map"];

fn from_json(json: &Json) -> serde_json::Result<Dynamic> {
    let map = |fields: &serde_json::Map<String, Json>| {
        let fields = fields.iter().map(|(key, it)| Ok((key.into(), from_json(it)?)));
        fields.collect::<serde_json::Result<Map>>().map(Dynamic::from_map)
    };
    Ok(match json {
        Json::Null => Dynamic::UNIT,
        Json::Bool(it) => (*it).into(),
        Json::Number(it) => it.as_i64().map_or(f64::deserialize(it)?.into(), Dynamic::from),
        Json::String(it) => it.into(),
        Json::Array(all) => all.iter().map(from_json).collect::<Result<Array, _>>()?.into(),
        Json::Object(fields) => match fields.iter().next().filter(|_| fields.len() == 1) {
            Some((tag, it)) if tag == "$char" => char::deserialize(it)?.into(),
            Some((tag, it)) if tag == "$vec" => Dynamic::from(DVec3::deserialize(it)?),
            Some((tag, it)) if tag == "$id" => Dynamic::from(ObjectId::deserialize(it)?),
            Some((tag, Json::Object(inner))) if tag == "$map" => map(inner)?,
            _ => map(fields)?,
        },
    })
}

thread_local! {
    /// The state that a script last left behind. The next mostly has the same fields.
    static SPARE: Cell<Dynamic> = const { Cell::new(Dynamic::UNIT) };
}

impl Value {
    /// A clone, in the room of what was last [recycled](Self::recycle) if that has the same fields.
    /// Making a map anew takes as long as a short script.
    pub(super) fn working_copy(&self) -> Self {
        let mut spare = SPARE.take();
        let is_refilled = match (spare.as_map_mut(), self.data.as_map_ref()) {
            (Ok(mut room), Ok(fields)) if room.len() == fields.len() => {
                room.iter_mut().zip(fields.iter()).all(|((key, room), (name, field))| {
                    *room = field.clone();
                    key == name
                })
            }
            _ => false,
        };
        if is_refilled { Self { data: spare, items: self.items } } else { self.clone() }
    }

    pub(super) fn recycle(self) {
        if !self.data.is_read_only() {
            SPARE.set(self.data);
        }
    }

    pub(super) fn new(data: Dynamic) -> Result<Self, Unfit> {
        match count(&data, 0, &require_plain)? {
            items @ ..=MAX_ITEMS => Ok(Self { data, items }),
            _ => Err(Unfit::TooLarge),
        }
    }

    pub fn from_json(json: &Json) -> Result<Self, String> {
        Ok(Self::new(from_json(json).map_err(|why| why.to_string())?)?)
    }

    pub fn to_json(&self) -> Json {
        to_json(&mut self.row().into_iter())
    }

    pub(super) fn data(&self) -> &Dynamic {
        &self.data
    }

    pub(super) fn into_data(self) -> Dynamic {
        self.data
    }

    pub(crate) fn items(&self) -> usize {
        self.items
    }

    fn row(&self) -> Vec<Token> {
        let mut row = Vec::with_capacity(self.items);
        flatten(&self.data, &mut row);
        row
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.items == other.items && self.row() == other.row()
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() { self.to_json().serialize(to) } else { self.row().serialize(to) }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let value = if from.is_human_readable() {
            Self::from_json(&Json::deserialize(from)?)
        } else {
            let data = unflatten(&mut Vec::deserialize(from)?.into_iter(), 0);
            data.ok_or(Unfit::TooLarge).and_then(Self::new).map_err(String::from)
        };
        value.map_err(de::Error::custom)
    }
}

/// As a script would write it.
impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write(&mut self.row().into_iter(), f)
    }
}

fn write(
    row: &mut impl Iterator<Item = Token>,
    f: &mut std::fmt::Formatter<'_>,
) -> std::fmt::Result {
    let comma = |index: usize| if index == 0 { "" } else { ", " };
    match row.next().unwrap_or(Token::Nothing) {
        Token::Nothing => write!(f, "()"),
        Token::Bool(it) => write!(f, "{it}"),
        Token::Int(it) => write!(f, "{it}"),
        Token::Float(it) => write!(f, "{it:?}"),
        Token::Char(it) => write!(f, "'{it}'"),
        Token::Text(it) => write!(f, "{}", Json::from(it)),
        Token::Vec([x, y, z]) => write!(f, "vec({x}, {y}, {z})"),
        Token::Thing(it) => write!(f, "thing {it}"),
        Token::Array(count) => {
            write!(f, "[")?;
            (0..count as usize).try_for_each(|it| write!(f, "{}", comma(it)).and(write(row, f)))?;
            write!(f, "]")
        }
        Token::Map(keys) => {
            write!(f, "#{{")?;
            for (index, key) in keys.iter().enumerate() {
                write!(f, "{}{key}: ", comma(index)).and(write(row, f))?;
            }
            write!(f, "}}")
        }
    }
}
