//! The pages for choosing a tool, and the colour and material that it gives.

use egui::{Button, Stroke, Ui};
use tulgey_world::{Color, Kind, Material, Property};

use super::{Field, command, offer};
use crate::look::palette::AMBER;
use crate::menu::widgets::{choice, hint, switch};
use crate::menu::{Deed, Form};
use crate::panel::color;
use crate::tools::{Command, Sheet, Tool};

const TOOLS: [&[(Tool, &str)]; 3] = [
    &[
        (Tool::Hand, "Hand"),
        (Tool::Move, "Move"),
        (Tool::Paint, "Paint"),
        (Tool::Pen, "Pen"),
        (Tool::Eraser, "Eraser"),
        (Tool::Tape, "Tape"),
    ],
    &[
        (Tool::Make(Kind::Box), "Box"),
        (Tool::Make(Kind::Sphere), "Sphere"),
        (Tool::Make(Kind::Cylinder), "Cylinder"),
        (Tool::Make(Kind::Cone), "Cone"),
        (Tool::Sketch, "Sketch"),
    ],
    &[
        (Tool::Make(Kind::Note), "Note"),
        (Tool::Make(Kind::Board), "Whiteboard"),
        (Tool::Make(Kind::Mirror), "Mirror"),
        (Tool::Comment, "Comment"),
    ],
];
const JOINTS: [(Tool, &str); 3] = [
    (Tool::Join(Kind::Hinge), "Hinge"),
    (Tool::Join(Kind::Spring), "Spring"),
    (Tool::Join(Kind::Motor), "Motor"),
];
const SWATCHES: [[u32; 8]; 3] = [
    [0xff_ffff, 0xc9_ccd6, 0x7d_8394, 0x22_2630, 0xe8_e0d0, 0xce_9a60, 0x8a_5c3e, 0xb0_3a2e],
    [0xe5_3935, 0xfb_8c00, 0xfd_d835, 0x43_a047, 0x00_acc1, 0x1e_63d8, 0x8e_44c9, 0xec_5fa5],
    [0xff_b3a7, 0xff_d3a0, 0xff_f0a8, 0xbf_e6b0, 0xae_e9ee, 0xb3_ccff, 0xd7_c0f2, 0xfb_cfe5],
];

fn help(tool: Tool, sheet: Sheet, is_worn: bool) -> &'static str {
    match (tool, sheet) {
        (Tool::Hand, _) => {
            "Picks things up, throws them and presses their buttons. Choose a tool to build."
        }
        (Tool::Move, _) if is_worn => {
            "Press to select, and drag to move. Press with the other hand too, to turn and scale."
        }
        (Tool::Move, _) => {
            "Click to select, with Shift for several. While dragging, Q and E turn, the wheel pushes, and Ctrl with the wheel scales."
        }
        (Tool::Paint, _) => {
            "Press a thing to give it the colour and material that are chosen under Look."
        }
        (Tool::Pen, _) => {
            "Draws on the whiteboard, page or thing that it points at, and otherwise in the air."
        }
        (Tool::Eraser, _) => "Sweep it over lines, tapes and joints.",
        (Tool::Tape, _) => "Drag from one point to another. The tape stays until it is erased.",
        (Tool::Make(Kind::Note), _) => {
            "Press where it should be, and type. It sticks to what it is put on."
        }
        (Tool::Make(_), _) => "Press where it should be. Drag to give it another size.",
        (Tool::Sketch, Sheet::Flat | Sheet::Upright) => {
            "Drag a rectangle, or press each corner and then the first again. Undo takes a corner back. Then drag its handles."
        }
        (Tool::Sketch, Sheet::Hole) => "Draw on a sketch to cut a hole through it.",
        (Tool::Sketch, Sheet::Piece) => "Draw on a sketch to cut a piece free, such as a door.",
        (Tool::Comment, _) => "Press the point that you want to comment on.",
        (Tool::Join(Kind::Hinge), _) => {
            "Press what is to swing, near the edge that it turns on. Then press what holds it."
        }
        (Tool::Join(Kind::Motor), _) => {
            "Press the face of what is to turn. Then press what holds it."
        }
        (Tool::Shelf(_), _) => "Press the ground where it should be.",
        (Tool::Join(_), _) => "Press what is to hang. Then press where the other end goes.",
    }
}

pub(super) fn tools(ui: &mut Ui, form: &mut Form<'_>) {
    let held = form.kit.tool();
    for row in TOOLS.into_iter().chain([&JOINTS[..]]) {
        ui.horizontal(|ui| {
            for (tool, word) in row {
                form.deeds.extend(switch(ui, *tool == held, word).then_some(Deed::Take(*tool)));
            }
        });
    }
    ui.separator();
    ui.horizontal(|ui| {
        let options = &mut form.kit.bench.options;
        match held {
            Tool::Pen => {
                choice(
                    ui,
                    &mut options.pen_width_m,
                    &[(0.003, "Fine"), (0.008, "Medium"), (0.025, "Broad")],
                );
                options.is_air_only ^= switch(ui, options.is_air_only, "Only in the air");
            }
            Tool::Sketch => {
                let sheets = [
                    (Sheet::Flat, "Flat"),
                    (Sheet::Upright, "Upright"),
                    (Sheet::Hole, "Hole"),
                    (Sheet::Piece, "Cut out"),
                ];
                form.deeds.extend(
                    choice(ui, &mut options.sheet, &sheets).then_some(Deed::Take(Tool::Sketch)),
                );
            }
            Tool::Move => options.is_adding ^= switch(ui, options.is_adding, "Select several"),
            _ => ui.set_height(0.0),
        }
    });
    hint(ui, help(held, form.kit.bench.options.sheet, form.worn.is_some()));
    if held == Tool::Sketch && form.kit.bench.corner.is_some() {
        command(ui, form, "Remove the corner", Command::RemoveCorner);
    }
    if !form.visit.can_edit() {
        hint(ui, "Only an editor can change how this world is built. A visitor can comment.");
    }
}

pub(super) fn look(ui: &mut Ui, form: &mut Form<'_>) {
    for row in SWATCHES {
        ui.horizontal(|ui| {
            for hex in row {
                let [_, rgb @ ..] = hex.to_be_bytes();
                let edge = if form.kit.bench.options.color == Some(Color(rgb)) {
                    Stroke::new(5.0, color(AMBER))
                } else {
                    Stroke::new(1.0, color(0x7d_8394))
                };
                if ui
                    .add_sized([55.0, 48.0], Button::new("").fill(color(hex)).stroke(edge))
                    .clicked()
                {
                    form.deeds.push(Deed::Paint(Property::Color(Color(rgb))));
                }
            }
        });
    }
    ui.horizontal(|ui| {
        offer(ui, form, "Another colour", Deed::Ask(Field::Color));
        let color = &mut form.kit.bench.options.color;
        if switch(ui, color.is_none(), "Each kind's own") {
            *color = None;
        }
    });
    ui.separator();
    ui.horizontal(|ui| {
        for (material, word) in
            Material::ALL.into_iter().zip(["Matte", "Glossy", "Metal", "Glass", "Glow"])
        {
            let is_chosen = switch(ui, form.kit.bench.options.material == material, word);
            form.deeds.extend(is_chosen.then_some(Deed::Paint(Property::Material(material))));
        }
    });
    hint(
        ui,
        "They are for what you make, draw and paint next. With the Move tool, they change what is selected.",
    );
}
