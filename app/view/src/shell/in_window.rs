//! Panels over a window: the menu in the middle, a knock or the palette at the right, and the bar below.

use std::time::Duration;

use egui::{Event, Key, PlatformOutput, Pos2};
use glam::{Affine3A, Vec2};

use super::{BAR, DOOR, MENU, PALETTE, PANELS, Shell};
use crate::desk::Desk;
use crate::look::Overlay;
use crate::menu::Form;

/// A monitor shows far more to the degree than a headset does, so panels can be smaller.
const SCALE: f32 = 0.8;
/// The bar takes at most this much of the width, and leaves the rest to the lamp.
const BAR_SHARE: f32 = 0.62;
const EDGE_PX: f32 = 8.0;
/// The palette leaves this much above the lamp, for the word that says whether work is saved.
const STATUS_POINTS: f32 = 26.0;

/// A panel's top left corner in the window, and its pixels to a point.
#[derive(Clone, Copy)]
struct Flat(Vec2, f32);

fn is_press(event: &Event, wanted: Key) -> bool {
    matches!(event, Event::Key { key, pressed: true, repeat: false, .. } if *key == wanted)
}

impl Shell {
    /// Whether keys are going to the menu, and so not to walking.
    pub(crate) fn wants_keys(&self) -> bool {
        self.wants_keys_in_panel() || !self.unread.is_empty()
    }

    fn wants_keys_in_panel(&self) -> bool {
        self.menu.is_open && self.panels[MENU].wants_keys()
    }

    /// Enter opens or sends, so what follows it waits for the next frame.
    fn take_events(&mut self, desk: &Desk) -> Vec<Event> {
        self.unread.extend_from_slice(&desk.events);
        let enter = self.unread.iter().position(|event| is_press(event, Key::Enter));
        self.unread.drain(..enter.map_or(self.unread.len(), |at| at + 1)).collect()
    }

    pub(crate) fn work_in_window(
        &mut self,
        desk: &Desk,
        now: Duration,
        form: &mut Form<'_>,
    ) -> PlatformOutput {
        // A knock comes before the menu, as they would overlap, until Esc puts it behind.
        let newest = form.lobby.callers.iter().map(|caller| caller.id).max();
        let mut events = self.take_events(desk);
        // Even Esc and Enter are a live screen's or a note's while that has the keys.
        events.retain(|it| !(self.is_typing_elsewhere && matches!(it, Event::Key { .. })));
        events.retain(|it| !(self.leaves_escape && is_press(it, Key::Escape)));
        if events.last().is_some_and(|it| is_press(it, Key::Enter))
            && !self.wants_keys_in_panel()
            && self.menu.open_for_remark()
        {
            events.retain(|it| !matches!(it, Event::Key { .. } | Event::Text(_)));
        }
        // But it doesn't take the keys from under someone who is typing, or cover the list of knocks.
        if self.menu.is_asking_for_text(form.lobby) || self.menu.is_on_callers() {
            self.knock_put_behind = newest;
        }
        for _ in events.iter().filter(|event| is_press(event, Key::Escape)) {
            let was_covered = std::mem::replace(&mut self.knock_put_behind, newest) < newest;
            if self.menu.is_open && !was_covered {
                self.menu.close()
            } else {
                self.menu.is_open = true
            }
        }
        let (window, mut shown) = (desk.pixels(), self.shown(form));
        shown[MENU] &= newest <= self.knock_put_behind;
        shown[DOOR] &= !shown[MENU];
        // It would hide the note.
        shown[PALETTE] &= !shown[DOOR] && !form.is_writing;
        let room = window - Vec2::Y * Overlay::LAMP_POINTS * desk.scale;
        let fitted = |index: usize, room: Vec2| {
            let most = ((room - 2.0 * EDGE_PX) / self.panels[index].size).min_element();
            most.min(desk.scale * SCALE).max(0.1)
        };
        let palette_scale = fitted(PALETTE, room - Vec2::Y * STATUS_POINTS * desk.scale);
        let covered = if shown[PALETTE] {
            self.panels[PALETTE].size.x * palette_scale + EDGE_PX
        } else {
            0.0
        };
        let flats: [Option<Flat>; PANELS] = std::array::from_fn(|index| {
            let size = self.panels[index].size;
            let scale = match index {
                PALETTE => palette_scale,
                BAR => fitted(
                    BAR,
                    room.with_x((window.x * BAR_SHARE + 2.0 * EDGE_PX).min(window.x - covered)),
                ),
                _ => fitted(index, room),
            };
            let spare = room - size * scale;
            let corner = match index {
                DOOR | PALETTE => Vec2::new(spare.x - EDGE_PX, EDGE_PX),
                BAR => Vec2::new(EDGE_PX, window.y - size.y * scale - EDGE_PX),
                _ => spare / 2.0,
            };
            shown[index].then(|| Flat(corner.round(), scale))
        });
        self.covered_share = (covered / window.x).min(0.7);
        self.set_places(std::array::from_fn(|index| {
            let Flat(corner, scale) = flats[index]?;
            let middle = corner + self.panels[index].size * scale / 2.0;
            let place = Affine3A::from_translation(middle.with_y(window.y - middle.y).extend(0.0));
            Some(place * Affine3A::from_scale([scale; 3].into()))
        }));

        let mut under_cursor = None;
        for (index, (panel, flat)) in self.panels.iter_mut().zip(flats).enumerate() {
            let Some(Flat(corner, scale)) = flat else {
                panel.forget();
                continue;
            };
            let on_panel = |pixel: Vec2| (pixel - corner) / scale;
            let inside = |at: Vec2| at.cmpge(Vec2::ZERO).all() && at.cmple(panel.size).all();
            under_cursor =
                under_cursor.or(desk.cursor.map(on_panel).is_some_and(inside).then_some(index));
            // Tab and Space would press the buttons of the bar and the palette.
            let heard = events.iter().filter(|it| index < BAR || !matches!(it, Event::Key { .. }));
            let moved = heard.cloned().map(|mut event| {
                if let Event::PointerMoved(pos) | Event::PointerButton { pos, .. } = &mut event {
                    *pos = on_panel(Vec2::new(pos.x, pos.y) * desk.scale).to_array().into();
                }
                event
            });
            panel.hear(moved, desk.modifiers);
        }
        let mouse = &mut self.claims[1];
        if !std::mem::replace(&mut mouse.pressed, desk.pressed) {
            mouse.panel = under_cursor;
        }

        let mut asked = self.run(now, form);
        if let (Some(ime), Some(Flat(corner, scale))) = (&mut asked.ime, flats[MENU]) {
            for at in [&mut ime.rect, &mut ime.cursor_rect]
                .into_iter()
                .flat_map(|it| [&mut it.min, &mut it.max])
            {
                *at =
                    Pos2::from(((corner + Vec2::new(at.x, at.y) * scale) / desk.scale).to_array());
            }
        }
        asked
    }
}
