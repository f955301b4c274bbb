//! `settings.json`: the person's name and comfort on this device.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use serde_json::{Map, Value};
use tulgey_view::Preferences;
use tulgey_world::Person;

use crate::files;

fn path(data: &Path) -> PathBuf {
    data.join("settings.json")
}

fn stored(data: &Path) -> Result<Map<String, Value>> {
    match path(data) {
        path if path.exists() => Ok(serde_json::from_str(&files::read_text(&path, 1)?)?),
        _ => Ok(Map::new()),
    }
}

/// A `name` that is given goes before the stored one, and that before the user's.
pub(crate) fn read(data: &Path, name: Option<&str>) -> Result<Preferences> {
    let read = stored(data)
        .and_then(|fields| Ok(serde_path_to_error::deserialize(Value::Object(fields))?));
    let mut preferences: Preferences = read.unwrap_or_else(|why| {
        log::warn!("The file {:?} can't be used, so the usual settings are: {why}", path(data));
        Preferences::default()
    });
    let users = ["USER", "USERNAME"].into_iter().filter_map(|name| std::env::var(name).ok());
    let mut usual =
        [preferences.name].into_iter().chain(users).filter_map(|it| Person::check_name(&it).ok());
    preferences.name = match name {
        Some(name) => Person::check_name(name).map_err(|why| anyhow!(why))?,
        None => usual.next().unwrap_or_else(|| "Guest".into()),
    };
    Ok(preferences)
}

/// Stores only what differs from `before`. So a name from the command line stays out, and the
/// settings of a newer version stay in.
pub(crate) fn write(data: &Path, before: &Preferences, now: &Preferences) -> Result<()> {
    let mut fields = stored(data).map_err(|why| {
        anyhow!(
            "Your settings are not kept, as {:?} is damaged ({why}), so mend or remove it.",
            path(data)
        )
    })?;
    let (before, now) = (serde_json::to_value(before)?, serde_json::to_value(now)?);
    let changed =
        now.as_object().into_iter().flatten().filter(|(key, value)| before[key] != **value);
    fields.extend(changed.map(|(key, value)| (key.clone(), value.clone())));
    files::write(&path(data), &serde_json::to_vec_pretty(&fields)?)
}
