//! The page about the world that the person is in.

use egui::{Align, Layout, Ui};

use tulgey_teatime::Role;

use super::dialogs::{Dialog, Purpose};
use super::widgets::{actions, choice, copy_button, cut_short, footer, quoted, setting};
use super::{Deed, Form, Request};

pub(super) fn show(ui: &mut Ui, form: &mut Form<'_>) -> Option<Dialog> {
    let here = &form.lobby.here;
    cut_short(ui, quoted(&here.name).heading());
    let inside = form.others.len() + usize::from(form.visit.person().is_some());
    let role = form.visit.standing.role.map(|role| format!("your role: {role}"));
    let facts = [Some(format!("{inside} inside")), here.address.clone(), role];
    cut_short(ui, quoted(&Vec::from_iter(facts.into_iter().flatten()).join(" · ")).small());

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
    let mut is_inviting = false;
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
        (None, invite) => setting(ui, "Bring others", |ui| {
            let may_invite = form.visit.standing.role > Some(Role::Viewer);
            is_inviting = may_invite && ui.button("Invites").clicked();
            invite.iter().for_each(|invite| copy_button(ui, "Copy invite", invite));
        }),
    }
    footer(ui, Layout::right_to_left(Align::Center), |ui| {
        form.requests.extend(ui.button("Go home").clicked().then_some(Request::Home));
        form.deeds.extend(ui.button("Go back").clicked().then_some(Deed::Back));
    });
    let [quits, hosting] =
        actions(ui, |ui| ["Quit Tulgey", "Hosting"].map(|it| ui.button(it).clicked()));
    if quits {
        return Some(Dialog::Quit { sheet: 0 });
    } else if hosting {
        return Some(Dialog::Hosting { sheet: 0 });
    } else if is_inviting {
        return Some(Dialog::invites());
    }
    renaming.then(|| Dialog::Text(Purpose::MyName, form.preferences.name.clone()))
}
