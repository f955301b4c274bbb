//! What an object can be.

use serde::{Deserialize, Serialize};

/// Part of messages and documents, so it only gains variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Box,
    Sphere,
    /// Its axis is y.
    Cylinder,
    /// Has no shape of its own, and holds its parts together.
    Group,
    Model,
    Picture,
    Pdf,
    Sound,
    Note,
    /// Shows a live screen while somebody shares one there.
    Screen,
    /// Its tip is at +y.
    Cone,
    /// A whiteboard.
    Board,
    /// An outline in its plane z = 0, pulled along +z.
    Sketch,
    /// A line that was drawn in the air.
    Stroke,
    /// A line that was drawn on something.
    Ink,
    Comment,
    /// A measurement between two points.
    Tape,
    Hinge,
    Spring,
    /// A hinge that turns by itself.
    Motor,
    /// Triangles between points, as a script has set them.
    Mesh,
    /// A lamp.
    Light,
    /// Bare text, which fills its box and faces +z.
    Label,
    /// A window in which another object's script is written. Its text is the draft.
    Script,
    /// A window onto another space. Its opening is its plane z = 0.
    Portal,
    Mirror,
}

impl Kind {
    /// Whether another view of a space is seen through it.
    pub fn is_opening(self) -> bool {
        matches!(self, Self::Portal | Self::Mirror)
    }

    /// Whether it is flat content in a frame, which faces +z.
    pub fn is_window(self) -> bool {
        matches!(
            self,
            Self::Picture
                | Self::Pdf
                | Self::Sound
                | Self::Note
                | Self::Screen
                | Self::Board
                | Self::Script
                | Self::Portal
                | Self::Mirror
        )
    }

    /// A mark has no place or size of its own. Its points are pinned to its parent, which is called
    /// its host, or with no host to its space.
    pub fn is_mark(self) -> bool {
        self.is_joint() || matches!(self, Self::Ink | Self::Comment | Self::Tape)
    }

    pub fn is_joint(self) -> bool {
        matches!(self, Self::Hinge | Self::Spring | Self::Motor)
    }

    /// Whether its size follows from its points.
    pub fn is_drawn(self) -> bool {
        matches!(self, Self::Sketch | Self::Stroke | Self::Mesh)
    }

    /// Whether people can type in it.
    pub fn takes_typing(self) -> bool {
        matches!(self, Self::Note | Self::Script)
    }

    /// Whether things can hit it.
    pub fn is_solid(self) -> bool {
        !self.is_mark()
            && !matches!(
                self,
                Self::Group
                    | Self::Stroke
                    | Self::Mesh
                    | Self::Light
                    | Self::Label
                    | Self::Script
                    | Self::Portal
            )
    }

    /// As it is written in documents and for people.
    pub fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}
