//! A world as one file: its document, or if it has assets a zip of that and them.
//! `docs/document.md` describes both.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Read, Seek, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use bytes::Bytes;
use tulgey_client::{AssetHash, Client, Error, Island, MAX_ASSET_BYTES, Model};
use tulgey_world::World;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::{files, stock};

/// What the menu calls an export that has assets.
pub(crate) const EXTENSION: &str = "tulgey";
const DOCUMENT: &str = "world.json";
/// As for a checkpoint's.
const MAX_DOCUMENT_MIB: u64 = 512;
const PATIENCE: Duration = Duration::from_secs(10);

fn entry(hash: AssetHash) -> String {
    format!("assets/{hash}")
}

/// A world's state at one moment.
pub(crate) struct Contents {
    document: String,
    assets: Vec<AssetHash>,
    /// Those that only undo needs have none.
    names: HashMap<AssetHash, String>,
}

impl Contents {
    pub(crate) fn of(island: &Island<World>) -> Result<Self> {
        let files = island.model().objects().filter_map(|(_, it)| it.content().file());
        let names = files.map(|file| (file.hash, file.name.clone())).collect();
        let document = island.export()?;
        ensure!(
            document.len() as u64 <= MAX_DOCUMENT_MIB << 20,
            "The world is over {MAX_DOCUMENT_MIB} MiB as an export, which could not be opened, so forget some versions or empty the bin first."
        );
        Ok(Self { document, assets: island.model().assets(), names })
    }

    pub(crate) fn name_of(&self, hash: &AssetHash) -> String {
        self.names.get(hash).cloned().unwrap_or("an old file".into())
    }
}

/// Contents, with the client that can get their assets.
pub(crate) struct Export<'a> {
    client: &'a Client<World>,
    contents: Contents,
}

impl<'a> Export<'a> {
    pub(crate) fn of(client: &'a Client<World>) -> Result<Self> {
        Ok(Self::from(client, client.read(Contents::of)??))
    }

    pub(crate) fn from(client: &'a Client<World>, contents: Contents) -> Self {
        Self { client, contents }
    }

    pub(crate) fn extension(&self) -> &'static str {
        if self.contents.assets.is_empty() { "json" } else { EXTENSION }
    }

    /// What to say to someone who might pass the file on. Versions, undo and the bin count too.
    pub(crate) fn caution(&self) -> Option<&'static str> {
        self.contents.document.contains("tulgey://").then_some("The export holds an invite, as a portal to another world does, so whoever has the file can go there.")
    }

    /// Gives a sentence if some assets had to be left out.
    pub(crate) fn write(&self, path: &Path) -> Result<Option<String>> {
        if self.contents.assets.is_empty() {
            return files::write(path, self.contents.document.as_bytes()).map(|()| None);
        }
        let mut missing = Vec::new();
        files::write_with(path, |file| {
            let mut zip = ZipWriter::new_stream(file);
            // Most imports are compressed already.
            let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
            zip.start_file(DOCUMENT, SimpleFileOptions::default())?;
            zip.write_all(self.contents.document.as_bytes())?;
            for hash in &self.contents.assets {
                match stock::fetch(&self.client.assets(), *hash, PATIENCE, |_| true) {
                    Ok(bytes) => {
                        zip.start_file(entry(*hash), stored)?;
                        zip.write_all(&bytes)?;
                    }
                    Err(Error::Cancelled | Error::AssetDamaged)
                        if self.client.standing().connected =>
                    {
                        missing.push(
                            self.contents
                                .names
                                .get(hash)
                                .map_or("an old file".into(), |it| format!("{it:?}")),
                        )
                    }
                    Err(why) => {
                        return Err(anyhow!(
                            "The export was not made, as a file can't be fetched. {why}"
                        ));
                    }
                }
            }
            Ok(zip.finish().map(drop)?)
        })?;
        let names = missing.join(", ");
        Ok((!missing.is_empty()).then(|| {
            format!("The export lacks {names:.300}, which the reflector doesn't have whole.")
        }))
    }
}

/// What a new world starts as.
pub(crate) struct Seed {
    pub(crate) island: Island<World>,
    pub(crate) cargo: Cargo,
}

impl From<Island<World>> for Seed {
    fn from(island: Island<World>) -> Self {
        Self { island, cargo: Cargo(None) }
    }
}

/// An export's assets, which have all been checked.
pub(crate) struct Cargo(Option<(ZipArchive<BufReader<File>>, Vec<AssetHash>)>);

impl Cargo {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Returns once the reflector has them all.
    pub(crate) fn unload(self, client: &Client<World>) -> Result<()> {
        let Some((mut zip, hashes)) = self.0 else { return Ok(()) };
        for hash in hashes {
            client.assets().add(asset(&mut zip, hash)?)?;
            client.sync()?;
        }
        Ok(())
    }
}

fn asset(zip: &mut ZipArchive<impl Read + Seek>, hash: AssetHash) -> Result<Bytes> {
    let mut bytes = Vec::new();
    zip.by_name(&entry(hash))?.take(MAX_ASSET_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(AssetHash::of(&bytes) == hash, "its file {hash} is damaged");
    Ok(bytes.into())
}

fn start_of(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    // A pipe can be read only once.
    if path.is_file() {
        _ = File::open(path).and_then(|file| file.take(512).read_to_end(&mut start));
    }
    start
}

fn is_zip(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04")
}

/// Whether it is an export, whatever it is called.
pub(crate) fn is_export(path: &Path) -> bool {
    let (start, mut text) = (start_of(path), Vec::new());
    if is_zip(&start) {
        let zip = File::open(path).ok().and_then(|file| ZipArchive::new(file).ok());
        // The name of its first entry tells one that is cut short.
        return start.get(30..).is_some_and(|it| it.starts_with(DOCUMENT.as_bytes()))
            || zip.is_some_and(|zip| zip.index_for_name(DOCUMENT).is_some());
    }
    _ = files::decoded(start.as_slice()).read_to_end(&mut text);
    text.starts_with(b"{") && String::from_utf8_lossy(&text).contains("\"tulgey-document\"")
}

pub(crate) fn open(path: &Path) -> Result<Seed> {
    let refusal =
        |why: &dyn std::fmt::Display| anyhow!("The file {path:?} can't be opened, as {why}.");
    if !is_zip(&start_of(path)) {
        let island = Island::import(&files::read_text(path, MAX_DOCUMENT_MIB)?);
        return island.map(Seed::from).map_err(|why| refusal(&why));
    }
    let unpack = || -> Result<Seed> {
        let zip = ZipArchive::new(BufReader::new(File::open(path)?));
        let mut zip = zip.map_err(|why| anyhow!("it is damaged or cut short ({why})"))?;
        let document =
            zip.by_name(DOCUMENT).ok().context("it is cut short, or is not a zip of a world")?;
        let limit = MAX_DOCUMENT_MIB << 20;
        ensure!(
            document.size() <= limit,
            "its document is over the limit of {MAX_DOCUMENT_MIB} MiB"
        );
        let mut text = String::new();
        files::decoded(document.take(limit)).read_to_string(&mut text)?;
        let island = Island::<World>::import(&text)?;
        let mut hashes = island.model().assets();
        hashes.retain(|hash| zip.index_for_name(&entry(*hash)).is_some());
        hashes.iter().try_for_each(|hash| asset(&mut zip, *hash).map(drop))?;
        Ok(Seed { island, cargo: Cargo(Some((zip, hashes))) })
    };
    unpack().map_err(|why| refusal(&why))
}
