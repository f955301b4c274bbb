//! A window's mouse and keys, through xdotool.

use std::process::Command;

use glam::Vec2;

use super::{output_of, wait_for_some};

/// The numbers are X11's.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Button {
    Left = 1,
    Right = 3,
    WheelUp = 4,
    WheelDown = 5,
}

pub(crate) struct Window {
    id: String,
}

impl Window {
    /// Waits for a window whose title matches the regular expression `title`, and focuses it.
    /// There is no window manager, so it lies at the top left of the screen.
    pub(crate) fn find(title: &str) -> Self {
        let id = wait_for_some("a window to open", || {
            let search =
                Command::new("xdotool").args(["search", "--onlyvisible", "--name", title]).output();
            Some(String::from_utf8(search.unwrap().stdout).unwrap().lines().next()?.to_owned())
        });
        xdotool(&format!("windowfocus --sync {id}"));
        Self { id }
    }

    pub(crate) fn size(&self) -> Vec2 {
        let geometry = xdotool(&format!("getwindowgeometry --shell {}", self.id));
        let field = |name| geometry.lines().find_map(|line| line.strip_prefix(name)?.parse().ok());
        Vec2::new(field("WIDTH=").unwrap(), field("HEIGHT=").unwrap())
    }

    pub(crate) fn resize(&self, width: u32, height: u32) {
        xdotool(&format!("windowsize --sync {} {width} {height}", self.id));
    }

    /// `at` is in pixels from the window's top left.
    pub(crate) fn move_mouse_to(&self, at: Vec2) {
        xdotool(&format!("mousemove --window {} {:.0} {:.0}", self.id, at.x, at.y));
    }

    pub(crate) fn move_mouse_by(&self, by: Vec2) {
        xdotool(&format!("mousemove_relative -- {:.0} {:.0}", by.x, by.y));
    }

    pub(crate) fn press(&self, button: Button) {
        xdotool(&format!("mousedown {}", button as u8));
    }

    pub(crate) fn release(&self, button: Button) {
        xdotool(&format!("mouseup {}", button as u8));
    }

    pub(crate) fn click(&self, button: Button) {
        xdotool(&format!("click {}", button as u8));
    }

    /// `key` is an X11 name, such as `w` or `Escape`.
    pub(crate) fn press_key(&self, key: &str) {
        xdotool(&format!("keydown {key}"));
    }

    pub(crate) fn tap_key(&self, key: &str) {
        xdotool(&format!("key {key}"));
    }

    pub(crate) fn write(&self, text: &str) {
        output_of(Command::new("xdotool").args(["type", text]));
    }

    pub(crate) fn release_key(&self, key: &str) {
        xdotool(&format!("keyup {key}"));
    }
}

fn xdotool(words: &str) -> String {
    String::from_utf8(output_of(Command::new("xdotool").args(words.split(' ')))).unwrap()
}
