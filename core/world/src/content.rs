//! What a model or a window shows. All of these types are part of messages and documents.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tulgey_teatime::{AssetHash, Time};

use crate::{File, Fit};

pub const MAX_TEXT_BYTES: usize = 64 << 10;
/// Three thousand years, which keeps sums of times far from overflow.
const LONGEST_US: u64 = 100_000_000_000_000_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub files: Option<Files>,
    /// A note's.
    pub text: String,
    /// From 0.
    pub page: u32,
    pub playback: Playback,
    pub fit: Fit,
    pub section: Option<Section>,
}

impl Content {
    /// The revision that is shown.
    pub fn file(&self) -> Option<&File> {
        self.files.as_ref().map(Files::shown)
    }

    pub(crate) fn checked_text(text: String) -> Result<String, String> {
        match text.len() {
            ..=MAX_TEXT_BYTES => Ok(text),
            bytes => Err(format!(
                "A note holds at most {MAX_TEXT_BYTES} bytes of text, and this has {bytes}."
            )),
        }
    }
}

/// A file, and the revision that it replaced.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Files {
    pub latest: Arc<File>,
    pub earlier: Option<Arc<File>>,
    pub shows_earlier: bool,
}

impl From<File> for Files {
    fn from(file: File) -> Self {
        Self { latest: Arc::new(file), earlier: None, shows_earlier: false }
    }
}

impl Files {
    pub fn shown(&self) -> &File {
        self.earlier.as_ref().filter(|_| self.shows_earlier).unwrap_or(&self.latest)
    }

    pub(crate) fn hashes(&self) -> impl Iterator<Item = AssetHash> {
        self.earlier.iter().chain([&self.latest]).map(|file| file.hash)
    }

    pub(crate) fn checked(self) -> Result<Self, String> {
        let checked = |file| Arc::unwrap_or_clone(file as Arc<File>).checked().map(Arc::new);
        let (latest, earlier) = (checked(self.latest)?, self.earlier.map(checked).transpose()?);
        Ok(Self { shows_earlier: self.shows_earlier && earlier.is_some(), latest, earlier })
    }
}

/// How far a sound or an animation has got. Every replica works that out from the island's time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Playback {
    pub is_paused: bool,
    /// It was this far in at that time.
    from_us: u64,
    since_us: Time,
}

impl Playback {
    pub(crate) fn new(is_paused: bool, from_us: u64, now: Time) -> Self {
        Self { is_paused, from_us: from_us.min(LONGEST_US), since_us: now }
    }

    pub fn position_us(&self, now: Time) -> u64 {
        let run = if self.is_paused { 0 } else { now.since(self.since_us).as_micros() as u64 };
        self.from_us.saturating_add(run)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Axis {
    X,
    Y,
    Z,
}

/// A plane that cuts a model open. What lies beyond it along the axis is not drawn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Section {
    /// One of the object's own.
    pub axis: Axis,
    /// From 0 at one side of its box to 1 at the other.
    pub at: f32,
    /// The other side is taken away.
    #[serde(default)]
    pub flipped: bool,
}

impl Section {
    pub(crate) fn checked(self) -> Result<Self, String> {
        if !(0.0..=1.0).contains(&self.at) {
            return Err("A section lies at 0 to 1 of the way through a model.".into());
        }
        Ok(Self { at: self.at + 0.0, ..self })
    }
}
