//! Looking after a data folder from outside its reflector.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tulgey_teatime::IslandId;

use super::{Folders, Shelf};
use crate::history::{Charge, Fate};
use crate::server::{ISLANDS, StartError, identity};
use crate::store::{Folder, Listing, Store, sync_folder};

/// A busy island's files are copied again, until none has gone meanwhile.
const TRIES: usize = 20;

#[derive(Debug, thiserror::Error)]
pub enum AdminError {
    #[error("There is no reflector's folder in {0:?}, so name the right one with --data.")]
    NoFolder(PathBuf),
    #[error("There is no world {0:.40?} here, so see `tulgey-reflector list`.")]
    NoIsland(String),
    #[error("{0:?} is not empty, so name a new folder for the backup.")]
    NotEmpty(PathBuf),
    #[error("The copy of the world {0} can't be opened, as {1}.")]
    BadCopy(IslandId, String),
    #[error(transparent)]
    InUse(#[from] StartError),
    #[error(
        "A file can't be read or written ({0}), so check the folders and the room on the disk."
    )]
    Io(#[from] io::Error),
}

pub struct Summary {
    pub id: IslandId,
    pub bytes: u64,
    pub changed: SystemTime,
    pub listing: Option<String>,
    /// Where it has moved to.
    pub forwarding: Option<String>,
}

fn folders(data: &Path) -> Result<Folders, AdminError> {
    let islands = data.join("reflector").join(ISLANDS);
    islands.is_dir().then_some(Folders(islands)).ok_or_else(|| AdminError::NoFolder(data.into()))
}

/// By their paths in `folder`. One that goes meanwhile is left out.
fn files(folder: &Path) -> Vec<(PathBuf, fs::Metadata)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let found = entries.filter_map(|it| Some((PathBuf::from(it.file_name()), it.metadata().ok()?)));
    let found = found.flat_map(|(name, about)| match about.is_dir() {
        true => files(&folder.join(&name))
            .into_iter()
            .map(|(it, about)| (name.join(it), about))
            .collect(),
        false => vec![(name, about)],
    });
    found.collect()
}

/// By its id, or enough of the start of that.
fn find(folders: &Folders, text: &str) -> Result<IslandId, AdminError> {
    let (mut all, start) = (folders.islands()?, text.trim().to_lowercase());
    all.retain(|id| start.len() >= 6 && id.to_string().starts_with(&start));
    if let [only] = all[..] { Ok(only) } else { Err(AdminError::NoIsland(text.into())) }
}

/// The last to change comes first. The reflector may be running.
pub fn list(data: &Path) -> Result<Vec<Summary>, AdminError> {
    let folders = folders(data)?;
    let summary = |id| {
        let (folder, files) = (Folder(folders.of(id)), files(&folders.of(id)));
        let changed = files.iter().filter_map(|(_, it)| it.modified().ok()).max();
        Summary {
            id,
            bytes: files.iter().map(|(_, it)| it.len()).sum(),
            changed: changed.unwrap_or(SystemTime::UNIX_EPOCH),
            listing: Listing::read(&folder),
            forwarding: match Fate::read(&folder).unwrap_or_default().charge {
                Charge::Here => None,
                Charge::Leaving(it) | Charge::Sending(it) | Charge::Left(it) => {
                    Some(it.to.addresses.join(","))
                }
            },
        }
    };
    let mut all: Vec<_> = folders.islands()?.into_iter().map(summary).collect();
    all.sort_by_key(|it| std::cmp::Reverse(it.changed));
    Ok(all)
}

/// Makes `to` a data folder with the identity and these islands, or all. The reflector may be running.
pub fn back_up(data: &Path, to: &Path, only: &[String]) -> Result<Vec<IslandId>, AdminError> {
    let from = folders(data)?;
    let named: Vec<_> = only.iter().map(|it| find(&from, it)).collect::<Result<_, _>>()?;
    if fs::read_dir(to).is_ok_and(|mut it| it.next().is_some()) {
        return Err(AdminError::NotEmpty(to.into()));
    }
    let (copy, all) = (to.join("reflector"), if only.is_empty() { from.islands()? } else { named });
    fs::create_dir_all(copy.join(ISLANDS))?;
    copy_file(&data.join("reflector").join(identity::FILE), &copy.join(identity::FILE))?;
    for id in &all {
        let into = Folders(copy.join(ISLANDS)).of(*id);
        let mut tries = std::iter::repeat_with(|| copy_island(&from.of(*id), &into)).take(TRIES);
        let is_final = |it: &io::Result<()>| {
            !it.as_ref().is_err_and(|it| it.kind() == io::ErrorKind::NotFound)
        };
        tries
            .find(is_final)
            .unwrap_or_else(|| Err(io::Error::other("the world keeps changing")))?;
        Store::open(Folder(into)).map_err(|why| AdminError::BadCopy(*id, why.to_string()))?;
    }
    [copy.join(ISLANDS), copy, to.into()].iter().try_for_each(|it| sync_folder(it))?;
    Ok(all)
}

/// Files are only added to, and removed whole, so a row of them that all could be read is a history.
/// Assets go last, so that none is missing that it names.
fn copy_island(from: &Path, to: &Path) -> io::Result<()> {
    let assets = |folder: &Path| folder.join("assets");
    files(to)
        .iter()
        .filter(|(it, _)| !it.starts_with("assets"))
        .try_for_each(|(it, _)| fs::remove_file(to.join(it)))?;
    fs::create_dir_all(assets(to))?;
    let mut records: Vec<_> = files(from).into_iter().map(|(name, _)| name).collect();
    records.retain(|it| !it.starts_with("assets") && it != Path::new("unfinished"));
    records.sort();
    records.iter().try_for_each(|name| copy_file(&from.join(name), &to.join(name)))?;
    for (name, _) in files(&assets(from)) {
        if name.extension().is_none() && !assets(to).join(&name).exists() {
            copy_file(&assets(from).join(&name), &assets(to).join(&name))?;
        }
    }
    sync_folder(&assets(to)).and(sync_folder(to))
}

fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    fs::OpenOptions::new().write(true).open(to)?.sync_all()
}

/// With its forwarding address, if it has moved. The reflector must be stopped.
pub fn delete(data: &Path, island: &str) -> Result<IslandId, AdminError> {
    let (folders, _lock) = (folders(data)?, identity::lock(&data.join("reflector"))?);
    let id = find(&folders, island)?;
    Ok(folders.delete(id).map(|()| id)?)
}

/// Has the copy of an island that has moved be served again. The reflector must be stopped.
pub fn reclaim(data: &Path, island: &str) -> Result<IslandId, AdminError> {
    let (folders, _lock) = (folders(data)?, identity::lock(&data.join("reflector"))?);
    let id = find(&folders, island)?;
    Ok(folders.reclaim(id).map(|()| id)?)
}

impl Folders {
    pub(crate) fn reclaim(&self, island: IslandId) -> io::Result<()> {
        let mut folder = Folder(self.of(island));
        let fate = Fate::read(&folder).unwrap_or_default();
        Fate { charge: Charge::Here, ..fate }.write(&mut folder)
    }
}
