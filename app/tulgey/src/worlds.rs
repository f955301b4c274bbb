//! The worlds that this person has made, by name: one small file for each, in `worlds/`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use tulgey_client::{Device, Invite, Island, ReflectorLink};
use tulgey_world::{Template, World};

use crate::cli::{self, Start};
use crate::files;

const VERSION: u32 = 1;
const MAX_NAME_CHARS: usize = 100;
const MAX_EXPORT_MIB: u64 = 256;

/// This type is stored.
#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    name: String,
    /// Whether it is on this folder's own reflector.
    hosted: bool,
    /// The owner's.
    invite: String,
}

pub(crate) struct Worlds(PathBuf);

impl Worlds {
    pub(crate) fn in_folder(data: &Path) -> Self {
        Self(data.join("worlds"))
    }

    /// The owner's invite to the world of this name on this folder's `own` reflector.
    pub(crate) fn hosted(
        &self,
        name: &str,
        start: &Start,
        own: &ReflectorLink,
        device: &Device,
    ) -> Result<Invite> {
        let same = |record: &Record| {
            record.hosted && record.name.to_lowercase() == name.trim().to_lowercase()
        };
        let Some(record) = self.records()?.into_iter().find(same) else {
            return self.found(name, start, own, device, true);
        };
        if let Some(file) = &start.from {
            log::warn!(
                "The world {name:?} exists, so it opens as it was left. To open {file:?}, give a new name."
            );
        }
        Ok(Invite { reach: own.reach.clone(), ..record.invite.parse()? })
    }

    /// Creates a world on another reflector, and gives the owner's invite.
    pub(crate) fn create(
        &self,
        name: &str,
        start: &Start,
        link: &ReflectorLink,
        device: &Device,
    ) -> Result<Invite> {
        self.found(name, start, link, device, false)
    }

    fn found(
        &self,
        name: &str,
        start: &Start,
        link: &ReflectorLink,
        device: &Device,
        hosted: bool,
    ) -> Result<Invite> {
        let name = name.trim().to_owned();
        ensure!(
            (1..=MAX_NAME_CHARS).contains(&name.chars().count()),
            "A world's name has 1 to {MAX_NAME_CHARS} characters."
        );
        ensure!(
            !name.contains("tulgey://"),
            "That is a link and not a world's name, so enter it with `tulgey join`."
        );
        let island = begin(start)?;
        fs::create_dir_all(&self.0).map_err(|error| self.unusable(error))?;
        let invite = tulgey_client::found(link, device, island)?;
        let record = Record { version: VERSION, name, hosted, invite: invite.to_string() };
        files::write(
            &self.0.join(format!("{}.json", invite.island)),
            &serde_json::to_vec_pretty(&record)?,
        )?;
        Ok(invite)
    }

    /// A record that can't be read is an error: passing over it would start its world afresh.
    fn records(&self) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        if !self.0.exists() {
            return Ok(records);
        }
        for entry in fs::read_dir(&self.0).map_err(|error| self.unusable(error))? {
            let path = entry.map_err(|error| self.unusable(error))?.path();
            let hidden =
                path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            if hidden || path.extension().is_none_or(|it| it != "json") {
                continue;
            }
            let damaged = |error| {
                anyhow!(
                    "The file {path:?} is damaged ({error}), so put it back from a backup or move it away."
                )
            };
            let fields: serde_json::Value =
                serde_json::from_str(&files::read_text(&path, 1)?).map_err(damaged)?;
            if fields["version"].as_u64() > Some(VERSION.into()) {
                bail!(
                    "The file {path:?} was written by a newer version of Tulgey, so update this one."
                );
            }
            records.push(serde_json::from_value(fields).map_err(damaged)?);
        }
        Ok(records)
    }

    fn unusable(&self, error: std::io::Error) -> anyhow::Error {
        anyhow!(
            "The folder {:?} can't be used ({error}), so mend it or choose another with --data.",
            self.0
        )
    }
}

fn begin(start: &Start) -> Result<Island<World>> {
    let Some(file) = &start.from else {
        let template = match start.template {
            Some(cli::Template::Empty) => Template::Empty,
            Some(cli::Template::Island) | None => Template::Island,
        };
        return Ok(template.begin(getrandom::u32().map_err(|error| anyhow!("{error}"))?));
    };
    Island::import(&files::read_text(file, MAX_EXPORT_MIB)?)
        .map_err(|why| anyhow!("The file {file:?} can't be opened, as {why}."))
}
