//! The worlds that this person has made or visited: one small file for each.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use tulgey_client::{Invite, IslandId};
use tulgey_world::Template;

use crate::export::Seed;
use crate::files;
use crate::home::HOME_WORLD;

const VERSION: u32 = 1;

/// This type is stored.
#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    name: String,
    hosted: bool,
    invite: String,
    #[serde(default)]
    shared: Option<String>,
    #[serde(default)]
    unlisted: bool,
    #[serde(default)]
    home: bool,
}

/// A world that this person has a way into.
#[derive(Clone)]
pub(crate) struct Known {
    pub(crate) name: String,
    /// Whether it is on this folder's own reflector.
    pub(crate) hosted: bool,
    pub(crate) invite: Invite,
    /// The invite that may be passed on.
    pub(crate) shared: Option<Invite>,
    /// Whether a hosted world is to be kept from those nearby.
    pub(crate) unlisted: bool,
    /// Whether it is the home world, under another name or on another reflector.
    pub(crate) home: bool,
    /// Whether it has only just been made.
    pub(crate) is_new: bool,
}

impl Known {
    /// Somebody else's world, by an invite for this device alone.
    pub(crate) fn by_admission(name: String, invite: Invite) -> Self {
        Self {
            name,
            hosted: false,
            invite,
            shared: None,
            unlisted: false,
            home: false,
            is_new: false,
        }
    }

    pub(crate) fn by_link(invite: Invite) -> Self {
        let name =
            format!("A world at {}", invite.reach.addresses.first().map_or("", String::as_str));
        Self { shared: Some(invite.clone()), ..Self::by_admission(name, invite) }
    }

    pub(crate) fn id(&self) -> IslandId {
        self.invite.island
    }

    pub(crate) fn is_home(&self) -> bool {
        self.home || (self.hosted && self.is_called(HOME_WORLD))
    }

    /// What is said to someone who has just come in.
    pub(crate) fn welcome(&self) -> String {
        format!(
            "You are in {}.",
            if self.hosted && self.is_called(HOME_WORLD) { "your home world" } else { &self.name }
        )
    }

    pub(crate) fn is_called(&self, name: &str) -> bool {
        self.name.to_lowercase() == name.trim().to_lowercase()
    }
}

/// A folder of them.
pub(crate) struct Shelf(pub(crate) PathBuf);

impl Shelf {
    pub(crate) fn path(&self, id: IslandId) -> PathBuf {
        self.0.join(format!("{id}.json"))
    }

    pub(crate) fn prepare(&self) -> Result<()> {
        fs::create_dir_all(&self.0).map_err(|error| self.unusable(error))
    }

    pub(crate) fn put(&self, known: &Known) -> Result<()> {
        let Known { name, hosted, invite, shared, unlisted, home, .. } = known.clone();
        let (invite, shared) = (invite.to_string(), shared.map(|it| it.to_string()));
        let record = Record { version: VERSION, name, hosted, invite, shared, unlisted, home };
        self.prepare()?;
        files::write(&self.path(known.id()), &serde_json::to_vec_pretty(&record)?)
    }

    pub(crate) fn get(&self, id: IslandId) -> Result<Option<Known>> {
        Some(self.path(id)).filter(|path| path.exists()).map(|path| read(&path)).transpose()
    }

    pub(crate) fn remove(&self, id: IslandId) -> Result<()> {
        fs::remove_file(self.path(id)).map_err(|error| self.unusable(error))
    }

    /// Those that can be read, the last to be put there first, and what is wrong with any other.
    pub(crate) fn survey(&self) -> (Vec<Known>, Option<anyhow::Error>) {
        let mut fault = None;
        let paths =
            files::found_in(&self.0, &["json"]).map_err(|error| fault = Some(self.unusable(error)));
        let read = paths.unwrap_or_default().into_iter().map(|path| read(&path));
        (read.filter_map(|known| known.map_err(|why| fault = Some(why)).ok()).collect(), fault)
    }

    fn unusable(&self, error: std::io::Error) -> anyhow::Error {
        anyhow!(
            "The folder {:?} can't be used ({error}), so mend it or choose another with --data.",
            self.0
        )
    }
}

fn read(path: &Path) -> Result<Known> {
    let damaged = |error: &dyn std::fmt::Display| {
        anyhow!(
            "The file {path:?} is damaged ({error}), so put it back from a backup or move it away."
        )
    };
    let fields: serde_json::Value =
        serde_json::from_str(&files::read_text(path, 1)?).map_err(|it| damaged(&it))?;
    if fields["version"].as_u64() > Some(VERSION.into()) {
        bail!("The file {path:?} was written by a newer version of Tulgey, so update this one.");
    }
    let Record { name, hosted, invite, shared, unlisted, home, .. } =
        serde_json::from_value(fields).map_err(|it| damaged(&it))?;
    let parse = |text: String| text.parse().map_err(|_| damaged(&"its invite is not whole"));
    let (invite, shared) = (parse(invite)?, shared.map(parse).transpose()?);
    Ok(Known { name, hosted, invite, shared, unlisted, home, is_new: false })
}

pub(crate) fn begin(template: Template) -> Result<Seed> {
    Ok(template.begin(getrandom::u32().map_err(|error| anyhow!("{error}"))?).into())
}
