//! The pieces that pages are made of.

use egui::{Align, Button, Label, Layout, RichText, ScrollArea, Sides, Ui, UiBuilder};

use crate::lettering::as_seen;
use crate::look::palette::DEEP_TEAL;
use crate::panel::color;

/// A list turns pages: scrolling with a ray presses what it passes.
const ROWS_A_SHEET: usize = 5;
const ROW_HEIGHT: f32 = 54.0;
const CAPTION_WIDTH: f32 = 170.0;
const DANGER: u32 = 0xb0_3a2e;
const COPIED_FOR_S: f64 = 4.0;
/// Room for an invite with several addresses.
pub(super) const MOST_TYPED_CHARS: usize = 2000;

/// The button for what a person most likely wants.
pub(super) fn main_button(ui: &mut Ui, text: &str) -> bool {
    ui.add(Button::new(text).fill(color(DEEP_TEAL))).clicked()
}

pub(super) fn danger_button(ui: &mut Ui, text: &str) -> bool {
    ui.add(Button::new(text).fill(color(DANGER))).clicked()
}

/// Puts `text` on the clipboard, and says so for a while.
pub(super) fn copy_button(ui: &mut Ui, word: &str, text: &str) {
    let (button, now) = (ui.button(word), ui.input(|input| input.time));
    if button.clicked() {
        ui.ctx().copy_text(text.to_owned());
        ui.data_mut(|data| data.insert_temp(button.id, now));
    }
    if ui.data(|data| data.get_temp::<f64>(button.id)).is_some_and(|at| now < at + COPIED_FOR_S) {
        hint(ui, "Copied");
    }
}

/// A line that has somebody's own words in it.
pub(super) fn quoted(text: &str) -> RichText {
    RichText::new(as_seen(text))
}

pub(super) fn cut_short(ui: &mut Ui, text: RichText) {
    ui.add(Label::new(text).truncate());
}

fn small_print(text: &str) -> RichText {
    quoted(text).small().line_height(Some(23.0))
}

pub(super) fn hint(ui: &mut Ui, text: &str) {
    ui.label(small_print(text).color(ui.visuals().weak_text_color()));
}

/// Somebody's text in full, in what is left above the bottom row.
pub(super) fn scrolled(ui: &mut Ui, text: &str) {
    let height = ui.available_height() - 1.3 * ui.spacing().interact_size.y;
    ScrollArea::vertical().max_height(height).show(ui, |ui| ui.label(small_print(text)));
}

/// A button that is lit and underlined while it is on. Says whether it has been pressed.
pub(super) fn switch(ui: &mut Ui, is_on: bool, word: &str) -> bool {
    let button = match is_on {
        true => Button::new(RichText::new(word).underline()).fill(color(DEEP_TEAL)),
        false => Button::new(word),
    };
    ui.add(button).clicked()
}

/// A switch for each option, with the chosen one on. Says whether it has changed.
pub(super) fn choice<T: Copy + PartialEq>(
    ui: &mut Ui,
    chosen: &mut T,
    options: &[(T, &str)],
) -> bool {
    let before = *chosen;
    for (option, word) in options {
        if switch(ui, *option == before, word) {
            *chosen = *option;
        }
    }
    *chosen != before
}

/// A caption, and controls in a column beside it.
pub(super) fn setting<R>(ui: &mut Ui, caption: &str, controls: impl FnOnce(&mut Ui) -> R) -> R {
    let row = ui.horizontal(|ui| {
        let width = ui.label(caption).rect.width();
        ui.add_space(CAPTION_WIDTH - width);
        controls(ui)
    });
    row.inner
}

/// A row along the bottom edge.
pub(super) fn footer<R>(ui: &mut Ui, layout: Layout, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let whole = ui.max_rect();
    let row = whole.with_min_y(whole.bottom() - ui.spacing().interact_size.y);
    // Its own id keeps a press alive while a list above it grows or shrinks.
    let id = ui.id().with(("footer", layout.prefer_right_to_left()));
    contents(&mut ui.new_child(UiBuilder::new().id(id).max_rect(row).layout(layout)))
}

pub(super) fn actions<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    footer(ui, Layout::left_to_right(Align::Center), contents)
}

/// One sheet of a list, and the buttons that turn it. `buttons` run from the right.
pub(super) fn list<T>(
    ui: &mut Ui,
    items: &[T],
    sheet: &mut usize,
    describe: impl Fn(&T) -> [&str; 2],
    mut buttons: impl FnMut(&mut Ui, &T),
) {
    let sheets = items.len().div_ceil(ROWS_A_SHEET).max(1);
    *sheet = (*sheet).min(sheets - 1);
    for item in items.iter().skip(*sheet * ROWS_A_SHEET).take(ROWS_A_SHEET) {
        let [name, detail] = describe(item);
        let words = |ui: &mut Ui| {
            ui.vertical(|ui| {
                ui.spacing_mut().item_spacing.y = 4.0;
                ui.add_space(if detail.is_empty() { 16.0 } else { 4.0 });
                cut_short(ui, quoted(name));
                cut_short(ui, quoted(detail).small().color(ui.visuals().weak_text_color()));
            });
        };
        // A press on one row must not end on another that has taken its place.
        ui.push_id((name, ui.cursor().top().to_bits()), |ui| {
            Sides::new().height(ROW_HEIGHT).shrink_left().show(ui, words, |ui| buttons(ui, item));
        });
    }
    if sheets > 1 {
        footer(ui, Layout::right_to_left(Align::Center), |ui| {
            if ui.button("Next").clicked() {
                *sheet = (*sheet + 1) % sheets;
            }
            hint(ui, &format!("{} of {sheets}", *sheet + 1));
        });
    }
}
