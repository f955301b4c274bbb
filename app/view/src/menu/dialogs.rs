//! Pages that take the whole menu until they are answered.

use egui::{Id, Key, RichText, Spinner, TextEdit, Ui};
use tulgey_teatime::protocol::Fingerprint;
use tulgey_teatime::{Guests, IslandId, PublicKey};
use tulgey_world::{ObjectId, Person, Template};

use super::widgets::{
    MOST_TYPED_CHARS, actions, choice, cut_short, danger_button, hint, list, main_button, quoted,
    scrolled,
};
use super::{
    Deed, Entry, Field, Form, Hosting, Request, Task, files, hosting, invites, people, person,
    sound,
};
use crate::look::palette::AMBER;
use crate::panel::color;

const SHARING: &str = "Like localhost:1, or 192.168.1.20:5900. Only this device connects to it, without \
    encryption. Everyone here sees the screen, and only you can use it until you let them.";
const A_LINE: usize = 45;

pub(super) enum Dialog {
    Text(Purpose, String),
    Manage(Entry),
    Delete(Entry),
    Forget(Entry),
    Import { sheet: usize },
    Browse { replacing: Option<ObjectId>, sheet: usize },
    Choose { device: sound::Device, sheet: usize },
    Quit { sheet: usize },
    Hosting { sheet: usize },
    Reflectors { sheet: usize },
    Reclaim(Entry),
    Admit { callers: Vec<u64>, sheet: usize },
    Person(PublicKey),
    Remove(PublicKey, Guests),
    Invites { sheet: usize, doomed: Option<PublicKey> },
    Invite(invites::Draft),
}

/// What typed text is for.
pub(super) enum Purpose {
    Open,
    /// On this reflector, or else on this device.
    Create(Template, Option<Fingerprint>),
    /// A reflector's.
    Link {
        is_for_a_move: bool,
    },
    Rename(IslandId),
    MyName,
    /// A VNC server's address, for this window or a new one, and then its password.
    Share(Option<ObjectId>),
    Password(Option<ObjectId>, String),
    /// The menu is open only for it.
    Field(Field),
}

impl Dialog {
    pub(super) fn share(window: Option<ObjectId>) -> Self {
        Self::Text(Purpose::Share(window), String::new())
    }

    pub(super) fn invites() -> Self {
        Self::Invites { sheet: 0, doomed: None }
    }

    /// Gives the dialog to show next.
    pub(super) fn show(mut self, ui: &mut Ui, form: &mut Form<'_>) -> Option<Self> {
        let is_over = match &mut self {
            Self::Text(Purpose::Link { is_for_a_move }, text) => {
                let is_for_a_move = *is_for_a_move;
                if ask(ui, form, &mut Purpose::Link { is_for_a_move }, text) {
                    return Some(if is_for_a_move {
                        Self::Hosting { sheet: 0 }
                    } else {
                        Self::Reflectors { sheet: 0 }
                    });
                }
                false
            }
            Self::Text(purpose, text) => ask(ui, form, purpose, text),
            Self::Manage(entry) => return manage(ui, form, entry),
            Self::Delete(entry) => {
                let warning = "All that is in it will be gone for everyone, and can't be brought \
                    back. To keep a copy, export it first.";
                confirm(ui, form, ["Delete", &entry.name, warning], Request::Delete(entry.id))
            }
            Self::Forget(entry) => {
                let warning = "To come back, you will need an invite or have to knock.";
                confirm(ui, form, ["Forget", &entry.name, warning], Request::Forget(entry.id))
            }
            Self::Import { sheet } => import(ui, form, sheet),
            Self::Browse { replacing, sheet } => files::browse(ui, form, *replacing, sheet),
            Self::Choose { device, sheet } => sound::choose(ui, form, *device, sheet),
            Self::Quit { sheet } => quit(ui, form, sheet),
            Self::Hosting { sheet } => return hosting::show(ui, form, *sheet),
            Self::Reflectors { sheet } => return hosting::reflectors(ui, form, *sheet),
            Self::Reclaim(entry) => reclaim(ui, form, entry),
            Self::Admit { callers, sheet } => people::admit(ui, form, callers, sheet),
            Self::Person(device) => return person::show(ui, form, *device),
            Self::Remove(device, guests) => person::remove(ui, form, *device, guests),
            Self::Invites { sheet, doomed } => return invites::show(ui, form, *sheet, *doomed),
            Self::Invite(draft) => return invites::make(ui, form, *draft),
        };
        (!is_over).then_some(self)
    }
}

fn ask(ui: &mut Ui, form: &mut Form<'_>, purpose: &mut Purpose, text: &mut String) -> bool {
    let asked =
        if let Purpose::Field(field) = purpose { field.title(form.visit) } else { String::new() };
    let (title, verb) = match purpose {
        Purpose::Field(_) => (asked.as_str(), "OK"),
        Purpose::Open => ("The host's address, or an invite", "Go"),
        Purpose::Create(..) => ("A new world", "Create"),
        Purpose::Link { .. } => ("The link that a reflector has printed", "Add"),
        Purpose::Rename(_) => ("The world's name", "Rename"),
        Purpose::MyName => ("The name that others see", "Change"),
        Purpose::Share(_) => ("The VNC server's address", "Next"),
        Purpose::Password(..) => ("Its password, if it has one", "Share"),
    };
    ui.heading(title);
    // An empty field stands for the address that was given last.
    let last_address =
        ui.data(|data| data.get_temp(Id::new("VNC"))).unwrap_or("localhost:1".to_owned());
    let present = match purpose {
        Purpose::Share(_) => Some(last_address.clone()),
        Purpose::Field(field) => field.value(form.visit),
        _ => None,
    };
    let field = TextEdit::singleline(text)
        .hint_text(quoted(&present.unwrap_or_default()))
        .char_limit(MOST_TYPED_CHARS)
        .password(matches!(purpose, Purpose::Password(..)))
        .margin(12)
        .desired_width(f32::INFINITY);
    let field = ui.add(field);
    let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
    let is_taken = |it: &Entry| it.name.to_lowercase() == text.trim().to_lowercase();
    let clash = form.lobby.mine.iter().find(|it| is_taken(it)).filter(|it| match purpose {
        Purpose::Create(..) => true,
        Purpose::Rename(id) => *id != it.id,
        _ => false,
    });
    let mut usable = !text.trim().is_empty() && clash.is_none();
    match purpose {
        Purpose::Open => {
            hint(ui, "An address is like 192.168.1.20. The host's menu shows it, under Here.")
        }
        Purpose::Link { .. } => {
            hint(ui, "Whoever has it can create worlds there. It is kept on this device.")
        }
        Purpose::Create(template, _) => {
            ui.horizontal(|ui| {
                choice(ui, template, &[(Template::Island, "Island"), (Template::Empty, "Empty")])
            });
        }
        Purpose::MyName => {
            usable = Person::check_name(text).inspect_err(|why| hint(ui, why)).is_ok();
        }
        Purpose::Share(_) => {
            hint(ui, SHARING);
            usable = true;
        }
        Purpose::Password(..) => usable = true,
        Purpose::Field(field) => {
            usable = usable && field.deed(text, form).inspect_err(|why| hint(ui, why)).is_ok();
            // The field has one line, so a longer text is shown again in full.
            if usable && text.len() > A_LINE {
                scrolled(ui, text);
            }
        }
        Purpose::Rename(_) => {}
    }
    if clash.is_some() {
        hint(ui, "You already have a world of that name.");
    }
    let (pressed, cancelled) = actions(ui, |ui| {
        (ui.add_enabled_ui(usable, |ui| main_button(ui, verb)).inner, ui.button("Cancel").clicked())
    });
    let is_given = usable && (pressed || entered);
    if matches!(purpose, Purpose::Field(_)) && (is_given || cancelled) {
        form.deeds.push(Deed::CloseMenu);
    }
    if !is_given {
        return cancelled;
    }
    let typed = std::mem::take(text);
    let text = typed.trim().to_owned();
    match *purpose {
        Purpose::Share(window) => {
            let address = if text.is_empty() { last_address } else { text };
            ui.data_mut(|data| data.insert_temp(Id::new("VNC"), address.clone()));
            *purpose = Purpose::Password(window, address);
            return false;
        }
        Purpose::Password(window, ref address) => {
            let (address, password) = (address.clone(), Some(typed).filter(|it| !it.is_empty()));
            form.requests.push(Request::Share { window, address, password });
            form.deeds.push(Deed::CloseMenu);
        }
        Purpose::Field(field) => form.deeds.extend(field.deed(&text, form)),
        Purpose::Open => form.requests.push(Request::Open(text)),
        Purpose::Create(template, None) => form.requests.push(Request::Create(text, template)),
        Purpose::Create(template, Some(edge)) => form.ask(Hosting::Create(edge, text, template)),
        Purpose::Link { .. } => form.ask(Hosting::Add(text)),
        Purpose::Rename(id) => form.requests.push(Request::Rename(id, text)),
        Purpose::MyName => form.preferences.name = text,
    }
    true
}

fn manage(ui: &mut Ui, form: &mut Form<'_>, entry: &Entry) -> Option<Dialog> {
    cut_short(ui, quoted(&entry.name).heading());
    let mut next = Some(Dialog::Manage(entry.clone()));
    if ui.button("Rename").clicked() {
        next = Some(Dialog::Text(Purpose::Rename(entry.id), entry.name.clone()));
    }
    for (word, request) in
        [("Duplicate", Request::Duplicate(entry.id)), ("Export", Request::Export(entry.id))]
    {
        if ui.button(word).clicked() {
            form.requests.push(request);
            next = None;
        }
    }
    if form.lobby.whereabouts.copies.contains(&entry.id) {
        if ui.button("Take it back to this device").clicked() {
            form.ask(Hosting::TakeBack(entry.id));
            next = None;
        }
        if form.lobby.here.id != Some(entry.id)
            && ui.button("Open the copy that stayed here").clicked()
        {
            next = Some(Dialog::Reclaim(entry.clone()));
        }
    } else if form.lobby.here.id == Some(entry.id) {
        hint(ui, "To delete this world, first go to another.");
    } else if ui.button("Delete").clicked() {
        next = Some(Dialog::Delete(entry.clone()));
    }
    next.filter(|_| !actions(ui, |ui| ui.button("Back").clicked()))
}

fn confirm(
    ui: &mut Ui,
    form: &mut Form<'_>,
    [verb, name, warning]: [&str; 3],
    request: Request,
) -> bool {
    cut_short(ui, quoted(&format!("{verb} {name}?")).heading());
    ui.label(RichText::new(warning).line_height(Some(28.0)));
    actions(ui, |ui| {
        let kept = main_button(ui, "Keep it");
        let confirmed = danger_button(ui, &format!("{verb} it"));
        form.requests.extend(confirmed.then_some(request));
        kept || confirmed
    })
}

fn reclaim(ui: &mut Ui, form: &mut Form<'_>, entry: &Entry) -> bool {
    cut_short(ui, quoted(&format!("Open the copy of {}?", entry.name)).heading());
    let warning = "It is as it was when it moved away. What has been done since stays where it was \
        done, so the world then has two histories. Do this when that place is gone for good.";
    ui.label(RichText::new(warning).line_height(Some(28.0)));
    actions(ui, |ui| {
        let (is_left, is_chosen) =
            (main_button(ui, "Not now"), ui.button("Open the copy").clicked());
        form.requests.extend(is_chosen.then_some(Request::Hosting(Hosting::Reclaim(entry.id))));
        is_left || is_chosen
    })
}

fn quit(ui: &mut Ui, form: &mut Form<'_>, sheet: &mut usize) -> bool {
    ui.heading("Quit Tulgey?");
    ui.label(match form.lobby.unsaved {
        0 => "All that you have done is saved.",
        _ => "Your latest changes are not saved yet. If you quit now, they are lost.",
    });
    let has_company = form.lobby.here.is_hosted && !form.others.is_empty();
    let is_handed_over = has_company && hosting::offer_hand_over(ui, form, sheet);
    actions(ui, |ui| {
        // It is wide, so that a second press where "Quit Tulgey" was does no harm.
        let stays = main_button(ui, "Stay in Tulgey");
        form.requests.extend(danger_button(ui, "Quit").then_some(Request::Quit));
        stays || is_handed_over
    })
}

fn import(ui: &mut Ui, form: &mut Form<'_>, sheet: &mut usize) -> bool {
    let (lobby, mut chosen) = (form.lobby, None);
    ui.heading("Import a world");
    if lobby.files.is_empty() {
        hint(ui, &format!("Exports that are put in this folder show here:\n{}", lobby.folder));
    }
    list(
        ui,
        &lobby.files,
        sheet,
        |file| [file, ""],
        |ui, file| {
            if main_button(ui, "Open") {
                chosen = Some(Request::Import(file.clone()));
            }
        },
    );
    let is_over = actions(ui, |ui| ui.button("Back").clicked()) || chosen.is_some();
    form.requests.extend(chosen);
    is_over
}

/// Says whether it has been dismissed.
pub(super) fn message(ui: &mut Ui, text: &str) -> bool {
    ui.add_space(40.0);
    ui.label(quoted(text).line_height(Some(28.0)));
    actions(ui, |ui| main_button(ui, "OK"))
}

pub(super) fn code(text: &str, size: f32) -> RichText {
    RichText::new(text).size(size).color(color(AMBER)).extra_letter_spacing(size / 8.0)
}

pub(super) fn progress(ui: &mut Ui, task: &Task, requests: &mut Vec<Request>) {
    ui.vertical_centered(|ui| {
        ui.add_space(60.0);
        cut_short(ui, quoted(&task.doing).heading());
        ui.add_space(20.0);
        if let Some(text) = &task.code {
            ui.label(code(text, 72.0));
            ui.add_space(20.0);
            ui.label(
                "Tell this code to someone inside. They see the same one, and can let you in.",
            );
        } else {
            ui.add(Spinner::new().size(60.0).color(color(AMBER)));
        }
    });
    if task.can_cancel && actions(ui, |ui| ui.button("Cancel").clicked()) {
        requests.push(Request::Cancel);
    }
}
