//! Why a file was refused, and what was left out of one that wasn't.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::MAX_FILE_BYTES;

/// Each is shown as a sentence or two with the cause and the cure.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{name:?} can't be read ({cause}). Check its name, and that you may open it.")]
    Unreadable { name: String, cause: String },
    #[error("{0:?} is a folder or a device. Choose a file, or make a zip of the folder.")]
    NotAFile(String),
    #[error("This file is empty. Save or download it again.")]
    Empty,
    #[error("This file has more than {limit}, which is the limit. {cure}.")]
    TooLarge { limit: String, cure: &'static str },
    #[error(
        "This file unpacks to far more than its size, and could use up all memory. \
         Export it again, smaller or without compression."
    )]
    Bomb,
    #[error("There isn't enough memory left for this file. Delete other imports, or shrink it.")]
    NoRoom,
    #[error("Tulgey can't read {format}. {cure}.")]
    Unsupported { format: &'static str, cure: &'static str },
    #[error(
        "Tulgey doesn't know this kind of file. Convert it to glTF, GLB, OBJ, STL, PNG, JPEG, \
         WebP, GIF, PDF, WAV, MP3, FLAC, Ogg or UTF-8 text."
    )]
    Unknown,
    #[error("This model needs the glTF extension {0}, which Tulgey lacks. Export it without that.")]
    RequiredExtension(String),
    #[error("This file is truncated: it ends too early. Copy, download or export it again.")]
    Truncated,
    #[error("This file is damaged or truncated ({0}). Copy, download or export it again.")]
    Damaged(String),
    #[error("This {0} is locked with a password. Save a copy without one, and import that.")]
    Locked(&'static str),
    #[error(
        "This model needs the file {0:?}, which isn't in its folder or archive. \
         Put it there, or export the model as one GLB file."
    )]
    Missing(String),
    #[error("This zip holds no glTF, GLB, OBJ or STL model. Unpack it, and import its files.")]
    NoModelInArchive,
    #[error("This model has no triangles. Export its surfaces as a mesh, not as points or lines.")]
    NoTriangles,
    #[error("This document has no page {0}. Turn to an earlier one.")]
    NoSuchPage(u64),
    #[error("The export would be over the limit of {0} MiB. Select less, and export it in parts.")]
    TooMuchToWrite(usize),
}

impl Error {
    pub(crate) fn damaged(cause: impl Display) -> Self {
        Self::Damaged(brief(cause.to_string().trim_end_matches(['.', '\n'])))
    }

    pub(crate) fn too_large(limit: impl Display, unit: &str, cure: &'static str) -> Self {
        Self::TooLarge { limit: format!("{limit} {unit}"), cure }
    }

    pub(crate) fn file_too_large() -> Self {
        Self::too_large(MAX_FILE_BYTES >> 20, "MiB", "Split it, or export it with less detail")
    }
}

/// Words from a file, made fit to show in a message.
pub(crate) fn brief(text: &str) -> String {
    text.chars().filter(|letter| !letter.is_control()).take(120).collect()
}

/// Other people's decoders do panic on bad input.
pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        Err(payload.downcast().map_or_else(|_| Error::damaged("its decoder gave up"), |it| *it))
    })
}

/// A few sentences, none of them twice.
#[derive(Default)]
pub(crate) struct Warnings(Vec<String>);

impl Warnings {
    const MAX: usize = 16;

    pub(crate) fn add(&mut self, sentence: impl Into<String>) {
        let sentence = sentence.into();
        if self.0.len() > Self::MAX || self.0.contains(&sentence) {
            return;
        }
        let is_full = self.0.len() == Self::MAX;
        self.0.push(if is_full { "There are more warnings than these.".into() } else { sentence });
    }

    pub(crate) fn missing(&mut self, kind: &str, reference: &str) {
        self.add(format!(
            "The {kind} \"{}\" is missing. Put it in the model's folder, and import again.",
            brief(reference)
        ));
    }

    pub(crate) fn into_sentences(self) -> Vec<String> {
        self.0
    }
}
