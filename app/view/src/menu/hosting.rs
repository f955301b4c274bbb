//! The pages about where worlds are hosted: moving one, handing it over, and taking over.

use egui::{RichText, Ui};
use tulgey_teatime::Role;
use tulgey_world::{PersonId, Template};

use super::dialogs::{Dialog, Purpose};
use super::widgets::{actions, copy_button, cut_short, hint, list, main_button, quoted};
use super::{Deed, Edge, Form, Hosting, Request, worlds};

const NO_REFLECTORS: &str = "A reflector keeps worlds open while your device is off, and can't \
    read them. Run tulgey-reflector on a box that is always on, and add the link that it prints.";

impl Form<'_> {
    pub(super) fn ask(&mut self, hosting: Hosting) {
        self.requests.push(Request::Hosting(hosting));
    }

    /// Those to whom a world on this device could be handed over.
    pub(super) fn heirs(&self) -> Vec<(PersonId, String)> {
        let may = |device| self.lobby.here.is_hosted && self.role_of(device) >= Some(Role::Editor);
        let editors = self.others.iter().filter(|it| it.device.is_some_and(may));
        editors.map(|it| (it.id, it.name.to_owned())).collect()
    }
}

fn paragraph(ui: &mut Ui, text: &str) {
    ui.label(quoted(text).line_height(Some(28.0)));
}

fn row(edge: &Edge) -> [String; 2] {
    let worlds = match &edge.worlds[..] {
        [] => "None of your worlds is there".into(),
        names => format!("Yours: {}", names.join(", ")),
    };
    [edge.address.clone(), worlds]
}

fn add_link(ui: &mut Ui, is_for_a_move: bool) -> Option<Dialog> {
    ui.button("Add a reflector")
        .clicked()
        .then(|| Dialog::Text(Purpose::Link { is_for_a_move }, String::new()))
}

/// Where this world is, and where it can go.
pub(super) fn show(ui: &mut Ui, form: &mut Form<'_>, mut sheet: usize) -> Option<Dialog> {
    let (here, whereabouts) = (&form.lobby.here, &form.lobby.whereabouts);
    let address = here.address.as_deref().unwrap_or_default();
    let place = if here.is_hosted { "On this device".into() } else { format!("At {address}") };
    cut_short(ui, quoted(&format!("Hosting: {place}")).heading());
    hint(
        ui,
        &match &whereabouts.outside {
            Some(outside) if here.is_hosted => {
                format!("People outside your network reach it at {outside}.")
            }
            _ if here.can_edit => {
                "People carry on while it moves, and old invites lead to the new place.".into()
            }
            _ => "An editor or owner can move it.".into(),
        },
    );
    let device = ["This device".to_owned(), "It is open while Tulgey runs here".to_owned()];
    let edges = whereabouts.reflectors.iter().filter(|it| Some(it.id) != here.reflector);
    let places = (!here.is_hosted).then_some((None, device)).into_iter();
    let places: Vec<_> =
        places.chain(edges.map(|it| (Some(it.id), row(it)))).filter(|_| here.can_edit).collect();
    if places.is_empty() && here.can_edit {
        hint(ui, NO_REFLECTORS);
    }
    list(
        ui,
        &places,
        &mut sheet,
        |(_, [name, detail])| [name, detail],
        |ui, (to, _)| {
            if main_button(ui, "Move it") {
                form.ask(Hosting::Move(*to));
            }
        },
    );
    actions(ui, |ui| {
        let (is_left, adding) = (ui.button("Back").clicked(), add_link(ui, true));
        match (&whereabouts.outside, &here.invite) {
            _ if !here.is_hosted => {}
            (Some(_), Some(invite)) if form.worn.is_none() => {
                copy_button(ui, "Copy invite", invite)
            }
            (None, _) if ui.button("Invite someone outside").clicked() => {
                form.ask(Hosting::InviteOutside)
            }
            _ => {}
        }
        adding.or((!is_left).then_some(Dialog::Hosting { sheet }))
    })
}

pub(super) fn reflectors(ui: &mut Ui, form: &mut Form<'_>, mut sheet: usize) -> Option<Dialog> {
    ui.heading("Your reflectors");
    let rows: Vec<_> =
        form.lobby.whereabouts.reflectors.iter().map(|it| (it.id, row(it))).collect();
    if rows.is_empty() {
        hint(ui, NO_REFLECTORS);
    }
    let mut next = None;
    list(
        ui,
        &rows,
        &mut sheet,
        |(_, [name, detail])| [name, detail],
        |ui, (id, _)| {
            if ui.button("Forget").clicked() {
                form.ask(Hosting::Forget(*id));
            }
            if main_button(ui, "New world") {
                next = Some(Dialog::Text(
                    Purpose::Create(Template::Island, Some(*id)),
                    worlds::new_name(form.lobby),
                ));
            }
        },
    );
    let (is_left, adding) = actions(ui, |ui| (ui.button("Back").clicked(), add_link(ui, false)));
    next.or(adding).or((!is_left).then_some(Dialog::Reflectors { sheet }))
}

/// The part of the quitting page for a host who has company.
pub(super) fn offer_hand_over(ui: &mut Ui, form: &mut Form<'_>, sheet: &mut usize) -> bool {
    let (mut heirs, mut is_chosen) = (form.heirs(), false);
    ui.label(match heirs.is_empty() {
        true => "This world is on your device, so it stops for the others too.",
        false => "This world is on your device, so it stops for the others too, unless an editor takes it. You keep a copy, and can take it back.",
    });
    // There is room for no more.
    heirs.truncate(4);
    list(
        ui,
        &heirs,
        sheet,
        |(_, name)| [name, ""],
        |ui, (id, name)| {
            if main_button(ui, "Hand over and quit") {
                form.ask(Hosting::HandOver(*id, name.clone()));
                is_chosen = true;
            }
        },
    );
    is_chosen
}

pub(super) fn asked(ui: &mut Ui, form: &mut Form<'_>, by: PersonId) {
    let name = form.others.iter().find(|it| it.id == by).map_or("The host", |it| it.name);
    cut_short(ui, quoted(&format!("{name} is leaving")).heading());
    paragraph(
        ui,
        "Will you host this world? It moves to this device with its files, while everyone carries on, and stays open while Tulgey runs here.",
    );
    actions(ui, |ui| {
        if main_button(ui, "Host it here") {
            form.ask(Hosting::Move(None));
        } else if ui.button("Not me").clicked() {
            form.ask(Hosting::Decline);
        }
    });
}

/// Says whether the person would rather wait.
pub(super) fn lost(ui: &mut Ui, form: &mut Form<'_>) -> bool {
    let here = &form.lobby.here;
    let twin = form.lobby.whereabouts.twins.iter().find(|it| Some(it.id) == here.id);
    ui.label(RichText::new("The host is out of reach").heading());
    paragraph(ui, &match twin {
        Some(twin) => format!("Someone has taken over, and the world goes on nearby. {}.", twin.detail),
        None if here.can_edit => "Your changes are sent when it is back. Or take over: the world then goes on from this device, as you last saw it. If the host comes back with other changes, both histories are kept.".into(),
        None => "It may be back in a moment. If an editor takes over nearby, that shows here.".into(),
    });
    actions(ui, |ui| {
        match twin {
            Some(twin) if main_button(ui, "Follow it") => form.ask(Hosting::Twin(twin.id)),
            None if here.can_edit && main_button(ui, "Take over") => form.ask(Hosting::TakeOver),
            _ => {}
        }
        let waits = ui.button("Keep waiting").clicked();
        form.deeds.extend(ui.button("Go back").clicked().then_some(Deed::Back));
        waits
    })
}
