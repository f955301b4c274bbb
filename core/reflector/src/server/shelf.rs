//! The folder of all islands: what is listed in it, and deleting from it.

use std::fs;
use std::io;
use std::path::Path;

use tokio::sync::oneshot;
use tokio::task::spawn_blocking;
use tulgey_teatime::IslandId;

use super::island::{self, Input};
use super::{Server, lock};
use crate::directory::Directory;
use crate::store::{Folder, Listing, sync_folder};

/// The extension of an island's folder while its files are being removed.
const DELETED: &str = "deleted";

/// Reads every island's listing, and finishes any deletion that a crash cut short.
pub(super) fn survey(islands: &Path, unlisted: &[IslandId]) -> io::Result<Directory> {
    let mut directory = Directory::default();
    for entry in fs::read_dir(islands)? {
        let path = entry?.path();
        let Some(id) = path.file_stem().and_then(|stem| IslandId::from_hex(stem.to_str()?)) else {
            continue;
        };
        match path.extension() {
            None => match (Listing::read(&Folder(path.clone())), unlisted.contains(&id)) {
                // A disk that takes no writes is reported when the island is opened.
                (Some(_), true) => _ = Listing::Unlisted.write(&mut Folder(path)),
                (name, _) => directory.list(id, name.as_deref()),
            },
            Some(extension) if extension == DELETED => _ = fs::remove_dir_all(&path),
            Some(_) => {}
        }
    }
    Ok(directory)
}

pub(super) fn count(islands: &Path) -> io::Result<usize> {
    let names = fs::read_dir(islands)?.flatten().map(|entry| entry.file_name());
    Ok(names.filter(|name| name.to_str().and_then(IslandId::from_hex).is_some()).count())
}

pub(super) async fn delete(server: &Server, id: IslandId) -> io::Result<()> {
    // From here on nobody can open it again.
    lock(&server.deleted).insert(id);
    if let Some(island) = island::inputs_if_open(server, id) {
        let (letting_go, let_go) = oneshot::channel();
        _ = island.send(Input::Delete(letting_go)).await;
        drop(island);
        _ = let_go.await;
    }
    let (islands, folder) = (server.folder.clone(), server.folder.join(id.to_string()));
    let removal = spawn_blocking(move || (remove(&islands, &folder), folder.exists()));
    let (removed, remains) = removal.await?;
    if remains {
        lock(&server.deleted).remove(&id);
    } else {
        server.directory().list(id, None);
    }
    removed
}

/// The island goes in one step, so a crash never leaves a part of it to be opened.
fn remove(islands: &Path, folder: &Path) -> io::Result<()> {
    let aside = folder.with_extension(DELETED);
    match fs::rename(folder, &aside) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        renamed => renamed?,
    }
    sync_folder(islands)?;
    fs::remove_dir_all(aside)
}
