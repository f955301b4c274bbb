//! The page for what is selected, and for how it snaps.

use egui::Ui;
use tulgey_world::{Object, Property};

use super::command;
use crate::menu::Form;
use crate::menu::widgets::{choice, cut_short, quoted, switch};
use crate::tools::Command;

const GROWTH: f32 = 1.25;

pub(super) fn show(ui: &mut Ui, form: &mut Form<'_>) {
    let visit = form.visit;
    let selected: Vec<_> =
        form.kit.bench.selection.iter().filter_map(|id| visit.object(*id)).collect();
    let all =
        |test: fn(&Object) -> bool| !selected.is_empty() && selected.iter().all(|it| test(it));
    let words = match selected[..] {
        [] => "Select things with the Move tool.".into(),
        [one] => format!("Selected: {}", one.title()),
        _ => format!("Selected: {} things", selected.len()),
    };
    cut_short(ui, quoted(&words));
    ui.add_enabled_ui(!selected.is_empty(), |ui| {
        let rows = [
            [
                ("Duplicate", Command::Duplicate),
                ("Delete", Command::Delete),
                ("Group", Command::Group),
                ("Ungroup", Command::Ungroup),
            ],
            [
                ("Larger", Command::Scale(GROWTH)),
                ("Smaller", Command::Scale(1.0 / GROWTH)),
                ("Turn", Command::Turn),
                ("Tip", Command::Tip),
            ],
        ];
        for row in rows {
            ui.horizontal(|ui| row.into_iter().for_each(|(word, it)| command(ui, form, word, it)));
        }
        ui.horizontal(|ui| {
            let (is_locked, is_loose) = (all(|it| it.traits().is_locked), all(|it| it.physics));
            command(
                ui,
                form,
                if is_locked { "Unlock" } else { "Lock" },
                Command::Set(Property::Locked(!is_locked), false),
            );
            command(
                ui,
                form,
                if is_loose { "Physics off" } else { "Physics on" },
                Command::Set(Property::Physics(!is_loose), false),
            );
            if ui.button("Select none").clicked() {
                form.kit.bench.selection.clear();
            }
        });
    });
    ui.separator();
    let snap = &mut form.kit.bench.options.snap;
    ui.horizontal(|ui| {
        choice(
            ui,
            &mut snap.grid_m,
            &[(0.0, "No grid"), (0.01, "1 cm"), (0.1, "10 cm"), (0.5, "50 cm")],
        )
    });
    ui.horizontal(|ui| {
        choice(
            ui,
            &mut snap.degrees,
            &[(0.0, "Any angle"), (15.0, "15°"), (45.0, "45°"), (90.0, "90°")],
        )
    });
    snap.to_surfaces ^= switch(ui, snap.to_surfaces, "Snap to surfaces");
}
