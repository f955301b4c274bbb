//! What the bar says of a portal, and offers for it.

use egui::Ui;
use tulgey_teatime::Role;
use tulgey_world::{Action, ObjectId, Property};

use super::widgets::main_button;
use super::{Deed, Form, Request};
use crate::portals::{Absence, Doorway};

fn doorway<'a>(id: ObjectId, form: &Form<'a>) -> Option<&'a Doorway> {
    form.portals.doorways.iter().find(|it| it.id == Some(id))
}

/// The role that its invite grants, if that is known to be above a visitor's.
fn strong_role(doorway: &Doorway, form: &Form<'_>) -> Option<Role> {
    let invite = doorway.invite.as_ref()?;
    let far = form
        .far
        .iter()
        .find(|it| (it.world(), it.invite.secret) == (invite.island, invite.secret))?;
    far.standing.invited_as.filter(|role| *role > Role::Visitor)
}

pub(super) fn detail(id: ObjectId, form: &Form<'_>) -> String {
    let Some(doorway) = doorway(id, form) else { return String::new() };
    match (strong_role(doorway, form), &doorway.invite, doorway.way()) {
        (Some(role), ..) => format!("It makes anyone here an {role} there"),
        (_, Some(invite), _) => format!("To a world at {:.40}", invite.reach.addresses.join(", ")),
        (.., Some(way)) => form
            .visit
            .company
            .plans
            .get(&way.to.space)
            .map_or(String::new(), |it| format!("To {:.40}", it.title())),
        _ => String::new(),
    }
}

pub(super) fn show(ui: &mut Ui, form: &mut Form<'_>, id: ObjectId) {
    let (Some(doorway), Some(portal)) = (doorway(id, form), form.visit.object(id)) else { return };
    let is_live = doorway.way().is_some();
    form.deeds
        .extend((is_live && main_button(ui, "Step through")).then_some(Deed::StepThrough(id)));
    if let Some(invite) =
        doorway.invite.as_ref().filter(|it| form.portals.absence(it) == Some(&Absence::Unmet))
        && main_button(ui, "Connect")
    {
        form.requests.push(Request::Meet(Box::new((**invite).clone())));
    }
    if !form.visit.can_edit() {
        return;
    }
    let is_closed = portal.traits().is_closed;
    if ui.button(if is_closed { "Open" } else { "Close" }).clicked() {
        form.deeds
            .push(Deed::Build(Action::Set { id, properties: vec![Property::Closed(!is_closed)] }));
    }
    match doorway.invite.as_ref().filter(|_| strong_role(doorway, form).is_some()) {
        Some(invite) if ui.button("Visitors only").clicked() => {
            form.requests.push(Request::Weaken(id, Box::new((**invite).clone())))
        }
        None if is_live && ui.button("New picture").clicked() => form.deeds.push(Deed::Depict(id)),
        _ => {}
    }
}
