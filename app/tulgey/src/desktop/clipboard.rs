//! What a paste brings in: copied files, a picture, or text.

use std::path::PathBuf;

use anyhow::{Context, Result};
use arboard::Clipboard;
use tulgey_media::Parcel;

use crate::files;

pub(crate) enum Pasted {
    Files(Vec<PathBuf>),
    Parcel(Parcel),
}

/// `text` is what the window's own clipboard gave, which also works where there is no X11.
pub(crate) fn read(text: Option<String>) -> Result<Pasted> {
    let mut clipboard = Clipboard::new().ok();
    let paths = clipboard.as_mut().and_then(|it| it.get().file_list().ok());
    if let Some(paths) = paths.filter(|paths| !paths.is_empty()) {
        return Ok(Pasted::Files(paths));
    }
    if let Some(image) = clipboard.as_mut().and_then(|it| it.get_image().ok()) {
        let bytes = files::png([image.width as u32, image.height as u32], &image.bytes)?.into();
        return Ok(Pasted::Parcel(Parcel { name: "Pasted.png".into(), bytes }));
    }
    let text =
        text.context("There is nothing to paste, so copy a file, a picture or some text first.")?;
    Ok(paths_in(&text).map_or_else(
        || Pasted::Parcel(Parcel { name: "Pasted.txt".into(), bytes: text.into() }),
        Pasted::Files,
    ))
}

/// Text that is nothing but the whole paths of files, as "Copy as path" gives.
fn paths_in(text: &str) -> Option<Vec<PathBuf>> {
    let paths =
        text.trim().lines().map(|line| PathBuf::from(line.trim().trim_matches(['"', '\''])));
    let paths: Option<Vec<_>> =
        paths.map(|path| (path.is_absolute() && path.is_file()).then_some(path)).collect();
    paths.filter(|paths| !paths.is_empty())
}
