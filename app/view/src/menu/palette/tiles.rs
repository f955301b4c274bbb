//! The page on which rules are put together from tiles. Each press changes the thing at once.

use egui::{Button, Ui};
use tulgey_world::{Action, DEEDS, MOST_DEEDS, ObjectId, Rule, Tile, WHENS};

use super::offer;
use super::scripts::{subject, try_or_select};
use crate::menu::widgets::{actions, choice, hint, list, main_button};
use crate::menu::{Deed, Form};
use crate::panel::color;

/// Both are dark enough to carry cream text.
const WHEN: u32 = 0x9a_5a10;
const DEED: u32 = 0x2c_5aa8;

#[derive(Default)]
pub(super) struct Tiling {
    of: Option<ObjectId>,
    open: Option<Open>,
    /// Which group of tiles is offered.
    group: usize,
}

/// The rule that is being put together.
#[derive(Clone)]
struct Open {
    /// As the world has it. A new one is there as soon as it has its first tile.
    rule: Option<Rule>,
    is_choosing_when: bool,
}

fn tile(ui: &mut Ui, words: &str, fill: u32) -> bool {
    ui.add(Button::new(words).fill(color(fill)).wrap_mode(egui::TextWrapMode::Extend)).clicked()
}

impl Tiling {
    pub(super) fn show(&mut self, ui: &mut Ui, form: &mut Form<'_>, sheet: &mut usize) {
        let Some(part) = subject(ui, form).map(|shown| &shown.thing.parts[0]) else { return };
        let (id, script) = (part.id, part.object.traits().script.as_ref());
        if self.of.replace(id) != Some(id) {
            self.open = None;
        }
        let rules = script.map_or(&[][..], |it| &it.rules);
        if script.is_some() && rules.is_empty() {
            hint(ui, "This has a written script. To use tiles, remove that under Script.");
            return offer(ui, form, "Read it", Deed::OpenScript(id));
        }
        // Someone else may have changed it, or it may have been undone.
        self.open.take_if(|open| open.rule.as_ref().is_some_and(|it| !rules.contains(it)));
        if let Some(open) = self.open.clone() {
            return self.put_together(ui, form, id, open);
        }
        ui.horizontal(|ui| {
            if main_button(ui, "New rule") {
                (self.open, self.group) = (Some(Open { rule: None, is_choosing_when: true }), 0);
            }
            if !rules.is_empty() {
                try_or_select(ui, form);
                offer(ui, form, "Read the script", Deed::OpenScript(id));
            }
        });
        if rules.is_empty() {
            hint(ui, "A rule says what this thing does when something happens.");
        }
        let rows: Vec<_> =
            rules.iter().map(|it| (it, format!("When {}", it.when), it.deeds.join(", "))).collect();
        list(
            ui,
            &rows,
            sheet,
            |(_, when, deeds)| [when, deeds],
            |ui, (rule, ..)| {
                if ui.button("Change").clicked() {
                    (self.open, self.group) =
                        (Some(Open { rule: Some((*rule).clone()), is_choosing_when: false }), 0);
                }
            },
        );
    }

    fn offered(&mut self, ui: &mut Ui, groups: &[(&str, &[Tile])], fill: u32) -> Option<String> {
        let names: Vec<_> = groups.iter().map(|(name, _)| *name).enumerate().collect();
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding.x = 7.0;
            choice(ui, &mut self.group, &names)
        });
        let tiles = groups[self.group % groups.len()].1.iter().map(|it| it.words);
        ui.horizontal_wrapped(|ui| tiles.filter(|words| tile(ui, words, fill)).last())
            .inner
            .map(String::from)
    }

    fn put_together(&mut self, ui: &mut Ui, form: &mut Form<'_>, id: ObjectId, open: Open) {
        let Open { rule: old, mut is_choosing_when } = open;
        let mut new = old.clone();
        // The tiles that are offered stay where they are as the rule grows below them.
        if is_choosing_when {
            if let Some(when) = self.offered(ui, &WHENS, WHEN) {
                new = Some(Rule { when, deeds: new.map(|it| it.deeds).unwrap_or_default() });
                (is_choosing_when, self.group) = (false, 0);
            }
        } else if let Some((deed, rule)) = self.offered(ui, &DEEDS, DEED).zip(new.as_mut()) {
            rule.deeds.truncate(MOST_DEEDS - 1);
            rule.deeds.push(deed);
        }
        ui.separator();
        ui.horizontal_wrapped(|ui| {
            ui.label("When");
            let Some(rule) = &mut new else { return hint(ui, "… choose a tile above.") };
            if tile(ui, &rule.when, WHEN) {
                (is_choosing_when, self.group) = (true, 0);
            }
            ui.label("do");
            rule.deeds.retain(|deed| !tile(ui, deed, DEED));
            if rule.deeds.is_empty() {
                hint(ui, "… choose tiles above.");
            }
        });
        let is_done = actions(ui, |ui| {
            let is_done = main_button(ui, "Done");
            let is_removed = ui.button("Remove the rule").clicked();
            try_or_select(ui, form);
            new.take_if(|rule| is_removed || is_done && rule.deeds.is_empty());
            is_done || is_removed
        });
        self.open = (!is_done).then(|| Open { rule: new.clone(), is_choosing_when });
        if new != old {
            form.deeds.push(Deed::Build(Action::Rule { id, old, new }));
        }
    }
}
