//! `settings.json`: the person's name, comfort and sound on this device.

use std::fmt::Display;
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
    let complain =
        |why: &dyn Display| log::warn!("Something in {:?} is passed over: {why}", path(data));
    let parse = |fields| serde_json::from_value::<Preferences>(Value::Object(fields));
    let mut fields = stored(data).inspect_err(|why| complain(why)).unwrap_or_default();
    // One bad value, or one from a newer version, costs no other.
    fields.retain(|key, value| {
        parse(Map::from_iter([(key.clone(), value.clone())]))
            .inspect_err(|why| complain(why))
            .is_ok()
    });
    let mut preferences = parse(fields)?;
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
