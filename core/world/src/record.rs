//! Who last changed each aspect of an object. Undo reads this, so that it never reverts someone
//! else's later work. All of these types are part of documents, and no message can set them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::ids::DeviceId;
use crate::{Dial, Letters, ObjectId};

/// The number of a step, which counts up through a world's life, and who took it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Stamp(pub(crate) u64, pub(crate) DeviceId);

impl Default for Stamp {
    fn default() -> Self {
        Self(0, DeviceId(0))
    }
}

/// Properties that change and are undone together. It only gains variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Aspect {
    Kind,
    Name,
    Parent,
    /// Where it is, and how it moves.
    Place,
    Line,
    Outline,
    Size,
    Color,
    Material,
    Physics,
    Lock,
    Dial(Dial),
    Files,
    Text,
    Page,
    Playback,
    Fit,
    Section,
    Joint,
    Pin,
    Resolved,
    Ghost,
    Carries,
    Mesh,
    Script,
    Parameters,
    Subject,
    Link,
    Closed,
}

/// Who wrote a comment, and when by their own clock.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Credit {
    pub author: String,
    /// Since 1970.
    pub date_ms: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Record {
    pub(crate) made: Stamp,
    /// The aspects that have changed since, in order.
    pub(crate) changed: Vec<(Aspect, Stamp)>,
    /// Absent until someone types.
    pub(crate) letters: Option<Arc<Letters>>,
    pub(crate) credit: Option<Credit>,
    pub(crate) maker: Option<Maker>,
}

/// The script that has made an object, and the head of that one's family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Maker {
    pub(crate) by: ObjectId,
    pub(crate) head: ObjectId,
}

impl Record {
    pub(crate) fn stamp(&self, aspect: Aspect) -> Stamp {
        self.changed.iter().find(|(it, _)| *it == aspect).map_or(self.made, |(_, stamp)| *stamp)
    }

    pub(crate) fn set_stamp(&mut self, aspect: Aspect, stamp: Stamp) {
        self.changed.retain(|(it, _)| *it != aspect);
        if stamp != self.made {
            self.changed
                .insert(self.changed.partition_point(|(it, _)| *it < aspect), (aspect, stamp));
        }
    }

    pub(crate) fn stamps(&self) -> impl Iterator<Item = Stamp> {
        self.changed.iter().map(|(_, stamp)| *stamp).chain([self.made])
    }
}
