//! A window's keys as a live screen takes them.

use std::collections::HashMap;

use tulgey_view::{Key, Operation};
use winit::event::KeyEvent;
use winit::keyboard::{Key as Logical, NamedKey, PhysicalKey};

/// From X11's `keysymdef.h`. Caps Lock and AltGr are left out: letters arrive with those applied.
const KEYSYMS: [(NamedKey, u32); 31] = {
    use NamedKey::*;
    [
        (Space, 0x20),
        (Backspace, 0xff08),
        (Tab, 0xff09),
        (Enter, 0xff0d),
        (Escape, 0xff1b),
        (Home, 0xff50),
        (ArrowLeft, 0xff51),
        (ArrowUp, 0xff52),
        (ArrowRight, 0xff53),
        (ArrowDown, 0xff54),
        (PageUp, 0xff55),
        (PageDown, 0xff56),
        (End, 0xff57),
        (Insert, 0xff63),
        (F1, 0xffbe),
        (F2, 0xffbf),
        (F3, 0xffc0),
        (F4, 0xffc1),
        (F5, 0xffc2),
        (F6, 0xffc3),
        (F7, 0xffc4),
        (F8, 0xffc5),
        (F9, 0xffc6),
        (F10, 0xffc7),
        (F11, 0xffc8),
        (F12, 0xffc9),
        (Shift, 0xffe1),
        (Control, 0xffe3),
        (Alt, 0xffe9),
        (Super, 0xffeb),
        (Delete, 0xffff),
    ]
};

#[derive(Default)]
pub(super) struct Keys {
    /// A key comes up as what it went down as, whatever Shift has done meanwhile.
    down: HashMap<PhysicalKey, Key>,
    pub(super) operations: Vec<Operation>,
}

impl Keys {
    pub(super) fn hear(&mut self, event: &KeyEvent) {
        let key = match &event.logical_key {
            _ if !event.state.is_pressed() => self.down.remove(&event.physical_key),
            Logical::Character(text) => text.chars().next().map(Key::Letter),
            Logical::Named(name) => {
                KEYSYMS.iter().find(|it| it.0 == *name).map(|it| Key::Named(it.1))
            }
            Logical::Dead(_) | Logical::Unidentified(_) => None,
        };
        let (Some(key), is_down) = (key, event.state.is_pressed()) else { return };
        let key = if is_down { *self.down.entry(event.physical_key).or_insert(key) } else { key };
        self.operations.push(Operation::Key { key, is_down });
    }

    pub(super) fn release_all(&mut self) {
        self.operations
            .extend(self.down.drain().map(|(_, key)| Operation::Key { key, is_down: false }));
    }
}
