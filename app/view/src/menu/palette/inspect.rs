//! The page of exact values: one sheet for the selected thing, and one for each of its joints.

use egui::{Align, Button, Label, Layout, Ui, vec2};
use tulgey_world::{Action, Dial, Object, ObjectId, mass_of};

use super::field::Triple;
use super::{Field, offer};
use crate::measures::number;
use crate::menu::widgets::{actions, cut_short, hint, quoted};
use crate::menu::{Deed, Form};
use crate::thing::{Shown, placement};

const CAPTION: egui::Vec2 = vec2(134.0, 44.0);
const VALUE: egui::Vec2 = vec2(111.0, 44.0);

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
    *sheet %= joints.len() + 1;
    match sheet.checked_sub(1).map(|index| joints[index]) {
        None => thing(ui, form, id, shown),
        Some((id, it)) => joint(ui, form, id, it),
    }
    let next = joints.get(*sheet).map(|(_, it)| format!("Its {}", it.kind.word()));
    if !joints.is_empty()
        && actions(ui, |ui| ui.button(next.as_deref().unwrap_or("Back")).clicked())
    {
        *sheet += 1;
    }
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
                Dial::Friction => format!("Friction {}", number(object.dial(*dial))),
                _ => format!("Bounce {}", number(object.dial(*dial))),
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
