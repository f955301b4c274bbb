//! Reading and writing the files that people name.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

/// UTF-8, or what a byte order mark says, as Windows programs write it.
pub(crate) fn decoded<R: Read>(bytes: R) -> DecodeReaderBytes<R, Vec<u8>> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

pub(crate) fn read_text(path: &Path, limit_mib: u64) -> Result<String> {
    let unreadable = |error| {
        anyhow!("The file {path:?} can't be read ({error}), so check its name and that it is text.")
    };
    let (file, limit) = (File::open(path).map_err(unreadable)?, limit_mib << 20);
    let mut text = String::new();
    if file.metadata().map_err(unreadable)?.len() > limit
        || decoded(file).take(limit + 1).read_to_string(&mut text).map_err(unreadable)? as u64
            > limit
    {
        bail!("The file {path:?} is over the limit of {limit_mib} MiB.");
    }
    Ok(text)
}

/// The files of these types in a folder, newest first. A folder that isn't there has none.
pub(crate) fn found_in(folder: &Path, extensions: &[&str]) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in folder.exists().then(|| fs::read_dir(folder)).transpose()?.into_iter().flatten() {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let is_wanted = name.rsplit_once('.').is_some_and(|(_, it)| extensions.contains(&it));
        if is_wanted && !name.starts_with('.') {
            found.push((entry.metadata().and_then(|it| it.modified()).ok(), entry.path()));
        }
    }
    found.sort();
    Ok(found.into_iter().rev().map(|(_, path)| path).collect())
}

/// Any file system takes it, in any script.
pub(crate) fn plain_name(name: &str) -> String {
    let plain = name.replace(|it: char| !it.is_alphanumeric() && !" -_'".contains(it), "_");
    if plain.trim().is_empty() { "_".into() } else { plain.chars().take(60).collect() }
}

pub(crate) fn png([width, height]: [u32; 2], rgba: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgba)?;
    writer.finish()?;
    Ok(bytes)
}

/// Writes the file whole or leaves it as it was. Only its owner can read it.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |file| Ok(file.write_all(bytes)?))
}

pub(crate) fn write_with(path: &Path, fill: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    replace(path, fill).map_err(|error| match error.chain().find_map(|it| it.downcast_ref::<io::Error>()) {
        Some(cause) => anyhow!("The file {path:?} can't be written ({}), so check its folder and the room on the disk.", cause.kind()),
        None => error,
    })
}

fn replace(path: &Path, fill: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    // A pipe or a device is written to, and a link is followed: neither is to be replaced.
    if fs::metadata(path).is_ok_and(|it| !it.is_file()) {
        return fill(&mut File::create(path)?);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().ok_or(io::Error::from(io::ErrorKind::InvalidFilename))?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    fill(file.as_file_mut())?;
    file.as_file().sync_all()?;
    file.persist(&path).map_err(io::Error::from)?;
    // Makes the name safe too, where a folder can be opened as a file.
    _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}
