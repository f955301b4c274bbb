//! The page for reading and writing chat.

use egui::{Align, Id, Key, Layout, ScrollArea, TextEdit, Ui, vec2};
use tulgey_world::Remark;

use super::Form;
use super::widgets::{MOST_TYPED_CHARS, cut_short, footer, hint, main_button, quoted};
use crate::look::palette::AMBER;
use crate::panel::color;

const FIELD_HEIGHT: f32 = 54.0;
const HINT_HEIGHT: f32 = 33.0;

/// Says whether the person has finished: they have sent the draft, or entered an empty one.
pub(super) fn show(ui: &mut Ui, form: &mut Form<'_>, draft: &mut String) -> bool {
    let checked = Remark::check_text(draft);
    let fault = checked.as_ref().err().filter(|_| !draft.trim().is_empty());
    let height = ui.available_height() - FIELD_HEIGHT - fault.map_or(0.0, |_| HINT_HEIGHT);
    let (mut turn, mut is_pressed) = (0.0, false);
    let field = footer(ui, Layout::right_to_left(Align::Center), |ui| {
        is_pressed = ui.add_enabled_ui(checked.is_ok(), |ui| main_button(ui, "Send")).inner;
        for (word, way) in [("Newer", -0.8), ("Older", 0.8)] {
            turn += f32::from(ui.button(word).clicked()) * way * height;
        }
        let id = Id::new("chat");
        ui.memory_mut(|memory| {
            if !memory.has_focus(id) {
                memory.request_focus(id);
            }
        });
        let field = TextEdit::singleline(draft).id(id).char_limit(MOST_TYPED_CHARS).margin(10);
        ui.add(field.return_key(None).desired_width(f32::INFINITY))
    });
    let is_entered = field.has_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    let text = Remark::check_text(draft).ok().filter(|_| is_pressed || is_entered);

    let history = ScrollArea::vertical().max_height(height).auto_shrink(false).animated(false);
    history.stick_to_bottom(true).show(ui, |ui| {
        ui.scroll_with_delta(vec2(0.0, turn));
        // With a mouse, a link can be selected and copied.
        ui.style_mut().interaction.selectable_labels = form.worn.is_none();
        remarks(ui, &form.visit.remarks().collect::<Vec<_>>());
        if text.is_some() {
            ui.scroll_to_cursor(Some(Align::BOTTOM));
        }
    });
    fault.into_iter().for_each(|why| hint(ui, why));
    form.remark = text;
    form.remark.is_some() || (is_entered && draft.trim().is_empty())
}

/// A name has a line and a colour of its own, so that no text can pass for somebody else's.
fn remarks(ui: &mut Ui, chat: &[&Remark]) {
    if chat.is_empty() {
        hint(ui, "Nothing has been written here yet.");
    }
    ui.spacing_mut().item_spacing.y = 2.0;
    let mut last = None;
    for remark in chat {
        if last.replace((remark.by, &remark.name)) != Some((remark.by, &remark.name)) {
            ui.add_space(8.0);
            cut_short(ui, quoted(&remark.name).small().color(color(AMBER)));
        }
        for line in remark.text.lines() {
            ui.label(quoted(line).line_height(Some(26.0)));
        }
    }
}
