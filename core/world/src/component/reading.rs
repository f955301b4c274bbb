//! A component as text. Values are checked as they are read, so that a mistake has its place.

use glam::{Quat, Vec3};
use serde::{Deserialize, Deserializer, de};
use serde_json::Value as Json;

use super::{Component, VERSION};
use crate::placement::{from_degrees, position, rotation, size};
use crate::{Color, Rule, Script, Source};

/// The field that marks a file as a component.
const MARK: &str = "tulgey_component";

fn checked<'de, D: Deserializer<'de>, T: Deserialize<'de>, U>(
    from: D,
    check: impl FnOnce(T) -> Result<U, String>,
) -> Result<Option<U>, D::Error> {
    let value = Option::deserialize(from)?.map(check).transpose();
    value.map_err(|why| de::Error::custom(why.trim_end_matches('.')))
}

pub(super) fn place<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec3>, D::Error> {
    checked(from, position)
}

pub(super) fn turn<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Quat>, D::Error> {
    checked(from, |numbers: Vec<f32>| match numbers[..] {
        [x, y, z] => rotation(from_degrees(Vec3::new(x, y, z))),
        [x, y, z, w] => rotation(Quat::from_xyzw(x, y, z, w)),
        _ => Err("A rotation is [x, y, z] in degrees".into()),
    })
}

pub(super) fn sides<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec3>, D::Error> {
    checked(from, |given: Json| {
        let sides = given
            .as_f64()
            .map(|side| Vec3::splat(side as f32))
            .or_else(|| serde_json::from_value(given).ok());
        size(sides.ok_or("A size is one number, or [x, y, z]")?)
    })
}

pub(super) fn color<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Color>, D::Error> {
    let hint = || de::Error::custom("A colour is missing. In YAML, \"#rrggbb\" needs its quotes");
    checked(from, |word: String| Color::by_name_or_code(&word))?.map(Some).ok_or_else(hint)
}

pub(super) fn rules<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec<Rule>>, D::Error> {
    checked(from, |rules: Vec<Rule>| Script::of_rules(rules.clone()).map(|_| rules))
}

pub(super) fn script<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Source>, D::Error> {
    checked(from, |source: Source| match source.mistake() {
        Some(mistake) => {
            Err(format!("Counting from its own start, the script has a mistake{}", mistake.tail()))
        }
        None if !source.text().contains('\n') && source.text().starts_with("//") => {
            Err("The whole script is one comment. In YAML, write `script: |`".into())
        }
        None => Ok(source),
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    Json,
    Yaml,
}

fn syntax_of(name: &str) -> Option<Syntax> {
    match name.rsplit_once('.')?.1.trim().to_ascii_lowercase().as_str() {
        "json" => Some(Syntax::Json),
        "yaml" | "yml" => Some(Syntax::Yaml),
        _ => None,
    }
}

/// YAML forbids tabs there, and editors put them in all the same.
fn with_spaces_for_indents(text: &str) -> String {
    let line = |line: &str| {
        let (indent, rest) = line.split_at(line.len() - line.trim_start_matches([' ', '\t']).len());
        indent.replace('\t', "  ") + rest
    };
    text.split_inclusive('\n').map(line).collect()
}

fn located(line: u64, column: u64, why: &str) -> String {
    let why = why.replace(&format!(" at line {line} column {column}"), "");
    let why = why.replace(&format!(" at line {line}, column {column}"), "");
    format!("It has a mistake at line {line}, column {column}: {:.600}.", why.trim_end_matches('.'))
}

impl Component {
    /// Whether a file of this name could be one.
    pub fn suits_name(name: &str) -> bool {
        syntax_of(name).is_some()
    }

    /// Other JSON and YAML files are only text.
    pub fn is_marked(text: &str) -> bool {
        text.contains(MARK) || text.contains(&MARK.replace('_', "-"))
    }

    /// As JSON or YAML, by its file's name.
    pub fn read(name: &str, text: &str) -> Result<Self, String> {
        let component: Self = if syntax_of(name) == Some(Syntax::Json) {
            serde_json::from_str(text).map_err(|why| {
                // It counts bytes.
                let line = text.lines().nth(why.line().saturating_sub(1)).unwrap_or("");
                let column = line.char_indices().take_while(|(at, _)| *at < why.column()).count();
                let text = why.to_string();
                let text = text.rsplit_once(" at line ").map_or(&*text, |it| it.0);
                located(why.line() as u64, column.max(1) as u64, text)
            })?
        } else {
            // Where tabs are allowed, as in a note's lines, they are kept.
            serde_saphyr::from_str(text)
                .or_else(|_| serde_saphyr::from_str(&with_spaces_for_indents(text)))
                .map_err(|why| {
                    let (line, column) =
                        why.location().map_or((1, 1), |at| (at.line(), at.column()));
                    located(line, column, &why.without_snippet().to_string())
                })?
        };
        match component.tulgey_component {
            Some(VERSION) => Ok(component),
            Some(VERSION..) => {
                Err("It was written by a newer version, so update this program.".into())
            }
            _ => Err(format!("A component begins with `{MARK}: {VERSION}`.")),
        }
    }

    pub fn write(&self, name: &str) -> Result<String, String> {
        match syntax_of(name).ok_or("A component's file is named .json, .yaml or .yml.")? {
            Syntax::Json => serde_json::to_string_pretty(self)
                .map(|it| it + "\n")
                .map_err(|why| why.to_string()),
            Syntax::Yaml => serde_saphyr::to_string(self).map_err(|why| why.to_string()),
        }
    }
}
