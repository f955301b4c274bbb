//! The page about the world that the person is in.

use egui::{Align, Layout, Ui};

use super::dialogs::{Dialog, Purpose};
use super::widgets::{actions, choice, cut_short, footer, hint, quoted, setting};
use super::{Deed, Form, Request};

const COPIED_FOR_S: f64 = 4.0;

pub(super) fn show(ui: &mut Ui, form: &mut Form<'_>) -> Option<Dialog> {
    let here = &form.lobby.here;
    cut_short(ui, quoted(&here.name).heading());
    let address = here.invite.as_ref().and_then(|invite| invite.split('/').nth(2));
    let place = address.map(|address| format!(" · {address}")).unwrap_or_default();
    cut_short(ui, quoted(&format!("{} inside{place}", form.others.len() + 1)).small());

    let renaming = setting(ui, "Your name", |ui| {
        let pressed = ui.button("Change").clicked();
        cut_short(ui, quoted(&form.preferences.name));
        pressed
    });
    if let Some(mut listed) = here.listed
        && setting(ui, "Seen nearby", |ui| {
            choice(ui, &mut listed, &[(true, "Listed"), (false, "Unlisted")])
        })
    {
        form.requests.push(Request::List(listed));
    }
    match (form.worn, &here.invite) {
        (Some(worn), _) => {
            if worn.offers_passthrough {
                let options = [(false, "The world"), (true, "My room")];
                setting(ui, "Around me", |ui| {
                    choice(ui, &mut form.preferences.passthrough, &options)
                });
            }
            let word =
                if worn.is_lined_up { "Stop being lined up" } else { "Line up with the others" };
            if setting(ui, "In one room", |ui| ui.button(word).clicked()) {
                form.line_up = Some(!worn.is_lined_up);
            }
        }
        (None, Some(invite)) => setting(ui, "Bring others", |ui| copy(ui, invite)),
        (None, None) => {}
    }
    footer(ui, Layout::right_to_left(Align::Center), |ui| {
        form.requests.extend(ui.button("Go home").clicked().then_some(Request::Home));
        form.deeds.extend(ui.button("Go back").clicked().then_some(Deed::Back));
    });
    if actions(ui, |ui| ui.button("Quit Tulgey").clicked()) {
        return Some(Dialog::Quit);
    }
    renaming.then(|| Dialog::Text(Purpose::MyName, form.preferences.name.clone()))
}

fn copy(ui: &mut Ui, invite: &str) {
    let (button, now) = (ui.button("Copy invite"), ui.input(|input| input.time));
    if button.clicked() {
        ui.ctx().copy_text(invite.to_owned());
        ui.data_mut(|data| data.insert_temp(button.id, now));
    }
    if ui.data(|data| data.get_temp::<f64>(button.id)).is_some_and(|at| now < at + COPIED_FOR_S) {
        hint(ui, "Copied");
    }
}
