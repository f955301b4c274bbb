//! The page of exact values: sheets for the selected thing, its parameters and each of its joints.

use egui::{Align, Button, Label, Layout, Ui, vec2};
use tulgey_world::{Action, Dial, Object, ObjectId, Parameter, Property, Value, mass_of};

use super::field::{Triple, as_typed};
use super::{Field, offer};
use crate::measures::number;
use crate::menu::widgets::{actions, cut_short, hint, quoted, switch};
use crate::menu::{Deed, Form};
use crate::thing::{Shown, placement};

const CAPTION: egui::Vec2 = vec2(134.0, 44.0);
const VALUE: egui::Vec2 = vec2(111.0, 44.0);

const PARAMETERS_A_SHEET: usize = 7;

/// An object, the place of one of its parameters, that parameter and its value.
type Setting<'a> = (ObjectId, usize, &'a Parameter, Value);

enum Sheet<'a> {
    Parameters(&'a [Setting<'a>]),
    Thing,
    Joint(ObjectId, &'a Object),
}

fn caption(ui: &mut Ui, [name, unit]: [&str; 2]) {
    ui.allocate_ui_with_layout(CAPTION, Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_size(CAPTION);
        ui.add(Label::new(quoted(format!("{name} {unit}").trim()).small()).truncate());
    });
}

fn value(ui: &mut Ui, form: &mut Form<'_>, words: &str, size: egui::Vec2, field: Field) {
    form.deeds.extend(
        ui.add_sized(size, Button::new(quoted(words)).truncate())
            .clicked()
            .then_some(Deed::Ask(field)),
    );
}

pub(super) fn show(ui: &mut Ui, form: &mut Form<'_>, sheet: &mut usize) {
    let visit = form.visit;
    let [id] = form.kit.bench.selection[..] else {
        return hint(ui, "Select one thing, with the Move tool.");
    };
    let Some(shown) = visit.things.get(&id) else { return };
    let mut joints: Vec<_> = visit.joints_of(id).collect();
    joints.sort_by_key(|(id, _)| *id);
    let parameters =
        shown.thing.parts.iter().filter(|part| !part.object.is_made()).flat_map(|part| {
            part.object
                .parameters()
                .enumerate()
                .map(|(index, (it, value))| (part.id, index, it, value))
        });
    let parameters: Vec<_> = parameters.collect();
    // Parameters come first, as they are what a component is set by.
    let mut sheets: Vec<_> = parameters.chunks(PARAMETERS_A_SHEET).map(Sheet::Parameters).collect();
    sheets.push(Sheet::Thing);
    sheets.extend(joints.into_iter().map(|(id, it)| Sheet::Joint(id, it)));
    *sheet %= sheets.len();
    match sheets[*sheet] {
        Sheet::Parameters(rows) => rows.iter().for_each(|row| parameter(ui, form, row)),
        Sheet::Thing => thing(ui, form, id, shown),
        Sheet::Joint(id, it) => joint(ui, form, id, it),
    }
    let next = match sheets.get(*sheet + 1) {
        Some(Sheet::Parameters(_)) => "More parameters".into(),
        Some(Sheet::Thing) => "Place and size".into(),
        Some(Sheet::Joint(_, it)) => format!("Its {}", it.kind.word()),
        None => "Back".into(),
    };
    if sheets.len() > 1 && actions(ui, |ui| ui.button(next).clicked()) {
        *sheet += 1;
    }
}

fn parameter(ui: &mut Ui, form: &mut Form<'_>, (id, index, parameter, now): &Setting<'_>) {
    ui.horizontal(|ui| {
        caption(ui, [&parameter.name, ""]);
        if let Some(is_on) = now.to_json().as_bool() {
            let other = parameter.typed(&(!is_on).to_string()).ok();
            let properties = vec![Property::Parameter(parameter.name.clone(), other)];
            let is_pressed = switch(ui, is_on, if is_on { "On" } else { "Off" });
            form.deeds
                .extend(is_pressed.then_some(Deed::Build(Action::Set { id: *id, properties })));
        } else {
            value(ui, form, &as_typed(now), VALUE, Field::Parameter(*id, *index));
        }
        cut_short(ui, quoted(&parameter.about).small().color(ui.visuals().weak_text_color()));
    });
}

fn thing(ui: &mut Ui, form: &mut Form<'_>, id: ObjectId, shown: &Shown) {
    let (object, now) = (shown.thing.root(), placement(shown.thing.track.newest()));
    ui.horizontal(|ui| {
        caption(ui, ["Name", ""]);
        value(ui, form, &object.title(), vec2(3.0 * VALUE.x + 12.0, VALUE.y), Field::Name(id));
    });
    for triple in Triple::ALL {
        ui.horizontal(|ui| {
            caption(ui, triple.words());
            for (axis, part) in triple.of(object, now).to_array().into_iter().enumerate() {
                value(ui, form, &number(part), VALUE, Field::Number(id, triple, axis));
            }
        });
    }
    let parts: Vec<_> = shown
        .thing
        .parts
        .iter()
        .map(|it| (it.id, &it.object, placement(it.thing_from_part)))
        .collect();
    ui.horizontal(|ui| {
        for dial in Dial::of(object.kind) {
            let words = match dial {
                Dial::Mass => format!("{} kg", number(mass_of(&parts))),
                _ => format!("{dial:?} {}", number(object.dial(*dial))),
            };
            value(ui, form, &words, vec2(157.0, VALUE.y), Field::Dial(id, *dial));
        }
    });
}

fn joint(ui: &mut Ui, form: &mut Form<'_>, id: ObjectId, joint: &Object) {
    let title = |end: Option<ObjectId>| {
        end.and_then(|id| form.visit.object(id)).map_or("the world".into(), Object::title)
    };
    let (host, other) = (title(joint.parent), title(joint.traits().joint.and_then(|it| it.other)));
    cut_short(ui, quoted(&format!("A {} holds {host} to {other}.", joint.kind.word())));
    for dial in Dial::of(joint.kind) {
        ui.horizontal(|ui| {
            caption(ui, [&format!("{dial:?}"), ""]);
            let words = format!("{} {}", number(joint.dial(*dial)), dial.unit());
            value(ui, form, &words, vec2(2.0 * VALUE.x, VALUE.y), Field::Dial(id, *dial));
        });
    }
    offer(ui, form, "Remove it", Deed::Build(Action::Delete(id)));
}
