//! Draws what is round and behind the opening of a portal or a mirror.

use tulgey_world::{Kind, PORTAL_SIZE};

use super::{Easel, Placed};
use crate::brief::Words;
use crate::look::{FrameLook, Painter};
use crate::portals::Doorway;
use crate::window::Window;

const WAY_BACK: [u8; 3] = [0x8d, 0x90, 0x9c];

/// What lies just behind an opening. A pass through that hides it.
#[allow(clippy::large_enum_variant, reason = "a frame allocates nothing")]
pub(crate) enum Veil {
    /// An eye is too near for there to be any.
    Lifted,
    Says(Words),
}

fn untitled(title: Option<&str>) -> FrameLook<'_> {
    FrameLook {
        title,
        button: &|_| ("", false),
        backing: None,
        highlight: None,
        is_selected: false,
    }
}

/// For one that looks too small for more.
pub(super) fn draw_bare(placed: &Placed, window: &Window, easel: &mut Easel<'_, '_>) {
    easel.painter.frame(window, &untitled(None));
    easel.painter.veil(&window.veil(), placed.color);
}

pub(crate) fn draw_way_back(doorway: &Doorway, veil: &Veil, painter: &mut Painter<'_>) {
    let window =
        Window::new(doorway.middle, doorway.size.extend(PORTAL_SIZE.z), Kind::Portal, false)
            .without_buttons();
    painter.frame(&window, &untitled(Some("Your way back")));
    if let Veil::Says(words) = veil {
        painter.veil(&window.veil(), WAY_BACK);
        painter.excuse(&window.veil(), words, 0.0);
    }
}
