//! The palette: a person's own tools for building, which nobody else sees.

mod arrange;
mod field;
mod inspect;
mod lists;
mod physics;
mod plan;
mod scripts;
mod spaces;
mod tiles;
mod tools;

use egui::{Sides, Ui, vec2};
use glam::Vec2;
use tulgey_world::{ObjectId, SpaceId};

use super::widgets::choice;
use super::{Deed, Form};
use crate::tools::Command;
pub(crate) use field::Field;

pub(crate) const SIZE: Vec2 = Vec2::new(520.0, 684.0);

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Tools,
    Look,
    Arrange,
    Inspect,
    Physics,
    Plan,
    Comments,
    Versions,
    Bin,
    Export,
    Shelf,
    Tiles,
    Script,
    Spaces,
}

const TABS: [&[(Tab, &str)]; 3] = [
    &[
        (Tab::Tools, "Tools"),
        (Tab::Look, "Look"),
        (Tab::Arrange, "Arrange"),
        (Tab::Inspect, "Inspect"),
        (Tab::Physics, "Physics"),
    ],
    &[
        (Tab::Plan, "Plan"),
        (Tab::Comments, "Comments"),
        (Tab::Versions, "Versions"),
        (Tab::Bin, "Bin"),
        (Tab::Export, "Export"),
    ],
    &[
        (Tab::Shelf, "Shelf"),
        (Tab::Tiles, "Tiles"),
        (Tab::Script, "Script"),
        (Tab::Spaces, "Spaces"),
    ],
];

#[derive(Default)]
pub(crate) struct Palette {
    pub(crate) is_open: bool,
    tab: Tab,
    page: Page,
    plan: plan::Plan,
}

/// It starts afresh with each tab.
#[derive(Default)]
struct Page {
    /// Which part of a long list is shown.
    sheet: usize,
    shows_resolved: bool,
    /// The comment that is shown in full.
    reading: Option<ObjectId>,
    /// What one more press would throw away for good.
    doomed: Option<u64>,
    /// The space whose other buttons are shown.
    space: Option<SpaceId>,
    tiling: tiles::Tiling,
}

fn command(ui: &mut Ui, form: &mut Form<'_>, word: &str, command: Command) {
    offer(ui, form, word, Deed::Command(command));
}

fn offer(ui: &mut Ui, form: &mut Form<'_>, word: &str, deed: Deed) {
    form.deeds.extend(ui.button(word).clicked().then_some(deed));
}

impl Palette {
    pub(crate) fn show(&mut self, ui: &mut Ui, form: &mut Form<'_>) {
        (ui.spacing_mut().item_spacing, ui.spacing_mut().button_padding.x) = (vec2(6.0, 6.0), 10.0);
        let steps = |ui: &mut Ui| {
            command(ui, form, "Undo", Command::Undo);
            command(ui, form, "Redo", Command::Redo);
        };
        if Sides::new().show(ui, steps, |ui| ui.button("Put away").clicked()).1 {
            form.deeds.push(Deed::Palette(false));
        }
        for row in TABS {
            if ui.horizontal(|ui| choice(ui, &mut self.tab, row)).inner {
                self.page = Page::default();
            }
        }
        ui.separator();
        match self.tab {
            Tab::Tools => tools::tools(ui, form),
            Tab::Look => tools::look(ui, form),
            Tab::Arrange => arrange::show(ui, form),
            Tab::Inspect => inspect::show(ui, form, &mut self.page.sheet),
            Tab::Physics => physics::show(ui, form),
            Tab::Plan => self.plan.show(ui, form),
            Tab::Comments => lists::comments(ui, form, &mut self.page),
            Tab::Versions => lists::versions(ui, form, &mut self.page),
            Tab::Bin => lists::bin(ui, form, &mut self.page),
            Tab::Export => lists::export(ui, form),
            Tab::Spaces => spaces::show(ui, form, &mut self.page),
            Tab::Shelf => scripts::components(ui, form),
            Tab::Tiles => self.page.tiling.show(ui, form, &mut self.page.sheet),
            Tab::Script => scripts::scripts(ui, form, &mut self.page.sheet),
        }
    }
}
