//! The bar of controls for the model or window that is selected.

use egui::{Sides, Slider, Ui};
use glam::Vec2;
use tulgey_media::Content;
use tulgey_world::{
    Action, Adjustment, Axis, Kind, Message, ObjectId, PersonId, Property, Section,
};

use super::widgets::{choice, cut_short, hint, main_button, quoted, switch};
use super::{Deed, Form, Request, portal};
use crate::gallery::{Placed, minutes};

pub(crate) const SIZE: Vec2 = Vec2::new(790.0, 112.0);
const UNITS: [(f32, &str); 5] =
    [(0.001, "mm"), (0.01, "cm"), (1.0, "m"), (0.0254, "in"), (0.3048, "ft")];
/// A slider that is being dragged tells the world this often.
const SLIDE_EVERY_S: f64 = 0.08;

#[derive(Clone, Copy, Default, PartialEq)]
enum Row {
    #[default]
    First,
    Section,
    Units,
    File,
    Delete,
    Script,
}

/// It starts afresh with each selection.
#[derive(Default)]
pub(crate) struct Bar {
    row: Row,
    /// Where a slider is while it is dragged, and when the world was last told.
    sliding: Option<(f32, f64)>,
    pub(crate) shows_keyboard: bool,
    /// The next press on a live screen is of the right button.
    pub(crate) clicks_right: bool,
}

fn adjust(form: &mut Form<'_>, id: ObjectId, how: Adjustment) {
    form.deeds.push(Deed::Send(Message::Adjust { id, how }));
}

fn offer(ui: &mut Ui, form: &mut Form<'_>, word: &str, deed: Deed) {
    form.deeds.extend(ui.button(word).clicked().then_some(deed));
}

fn detail(placed: &Placed, form: &Form<'_>) -> String {
    let (exhibit, island_s) = (&placed.exhibit, form.visit.clock.shown_s());
    if form.worn.is_none() && (form.is_writing || form.visit.may_operate(exhibit.id)) {
        "Your keys go to it until you press Done".into()
    } else if let Some(upright) = exhibit.content.upright() {
        let size = upright.extent * upright.metres_a_unit;
        let (size, unit) =
            if size.max_element() < 1.0 { (size * 1000.0, "mm") } else { (size, "m") };
        format!("{:.1} × {:.1} × {:.1} {unit}", size.x, size.z, size.y)
    } else if let Some(length_s) = exhibit.length_s() {
        format!("{} of {}", minutes(exhibit.position_s(island_s).min(length_s)), minutes(length_s))
    } else if exhibit.kind == Kind::Portal {
        portal::detail(exhibit.id, form)
    } else if exhibit.page_count() > 1 {
        format!("Page {} of {}", exhibit.page() + 1, exhibit.page_count())
    } else {
        String::new()
    }
}

impl Bar {
    pub(crate) fn show(&mut self, ui: &mut Ui, form: &mut Form<'_>, placed: &Placed) {
        let exhibit = &placed.exhibit;
        let name = |ui: &mut Ui| cut_short(ui, quoted(&exhibit.name));
        Sides::new()
            .height(26.0)
            .shrink_left()
            .show(ui, name, |ui| hint(ui, &detail(placed, form)));
        let word = if self.row == Row::First { "Done" } else { "Back" };
        let row = |ui: &mut Ui| match self.row {
            Row::First if placed.is_round_me() => Self::tour(ui, form),
            Row::First if exhibit.kind == Kind::Model => self.model(ui, form, placed),
            Row::First if exhibit.kind == Kind::Portal => {
                portal::show(ui, form, exhibit.id);
                if form.visit.can_edit() {
                    self.link(ui, "Delete", Row::Delete);
                }
            }
            Row::First => self.window(ui, form, placed),
            Row::Section => self.section(ui, form, placed),
            Row::Units => units(ui, form, placed),
            Row::Script => script(ui, form, placed),
            Row::File => self.file(ui, form, placed),
            Row::Delete => offer(
                ui,
                form,
                "Delete it for everyone",
                Deed::Send(Message::Delete { id: exhibit.id }),
            ),
        };
        if Sides::new().show(ui, row, |ui| ui.button(word).clicked()).1
            && std::mem::take(&mut self.row) == Row::First
        {
            form.deeds.push(Deed::Select(None));
        }
    }

    fn link(&mut self, ui: &mut Ui, word: &str, row: Row) {
        if ui.button(word).clicked() {
            self.row = row;
        }
    }

    /// Gives a value to tell the world, from 0 to 1. With `is_live`, it does so during the drag too.
    fn slide(&mut self, ui: &mut Ui, value: f32, is_live: bool) -> Option<f32> {
        let (mut value, told_s) = self.sliding.unwrap_or((value, f64::MIN));
        ui.spacing_mut().slider_width = 170.0;
        let slider = ui.add(Slider::new(&mut value, 0.0..=1.0).show_value(false).smart_aim(false));
        let (now_s, is_held) = (ui.input(|input| input.time), slider.is_pointer_button_down_on());
        let is_due = match is_held {
            true => is_live && now_s > told_s + SLIDE_EVERY_S,
            false => self.sliding.is_some() || slider.changed(),
        };
        self.sliding = is_held.then_some((value, if is_due { now_s } else { told_s }));
        is_due.then_some(value)
    }

    pub(super) fn tour(ui: &mut Ui, form: &mut Form<'_>) {
        let word = if form.visit.can_edit() { "Take everyone out" } else { "Step out" };
        offer(ui, form, word, Deed::Send(Message::StepOut));
        let mut is_flying = form.is_flying;
        if choice(ui, &mut is_flying, &[(false, "Walk"), (true, "Fly")]) {
            form.deeds.push(Deed::Fly(is_flying));
        }
    }

    fn model(&mut self, ui: &mut Ui, form: &mut Form<'_>, placed: &Placed) {
        let (exhibit, id) = (&placed.exhibit, placed.exhibit.id);
        if form.visit.can_edit() {
            let is_true = exhibit.content.fit.is_true_scale;
            if ui.button(if is_true { "Table size" } else { "True scale" }).clicked() {
                adjust(form, id, Adjustment::TrueScale(!is_true));
            }
            form.deeds.extend(main_button(ui, "Step inside").then_some(Deed::PickSpot(id)));
            self.link(ui, "Units", Row::Units);
        }
        if ui.button("Section").clicked() {
            self.row = Row::Section;
            let halfway = Section { axis: Axis::Y, at: 0.5, flipped: false };
            adjust(form, id, Adjustment::Section(exhibit.content.section.or(Some(halfway))));
        }
        if matches!(placed.content().map(|it| &**it), Some(Content::Model(it)) if it.duration_s().is_some())
        {
            play(ui, form, placed);
        }
        self.link(ui, "File", Row::File);
    }

    fn window(&mut self, ui: &mut Ui, form: &mut Form<'_>, placed: &Placed) {
        let (exhibit, id) = (&placed.exhibit, placed.exhibit.id);
        offer(ui, form, "Go to", Deed::GoTo(id));
        if exhibit.kind == Kind::Script && form.visit.can_edit() {
            form.deeds.extend(main_button(ui, "Apply").then_some(Deed::Apply(id)));
            self.link(ui, "More", Row::Script);
        }
        if form.is_writing {
            return self.shows_keyboard ^=
                form.worn.is_some() && switch(ui, self.shows_keyboard, "Keys");
        } else if exhibit.kind.takes_typing() && form.visit.can_edit() {
            form.deeds.extend(main_button(ui, "Write").then_some(Deed::Write(id)));
        }
        if let (page, last @ 1..) = (exhibit.page(), exhibit.page_count() - 1) {
            offer(ui, form, "Previous", Deed::TurnPage(id, -1));
            offer(ui, form, "Next", Deed::TurnPage(id, 1));
            if exhibit.kind != Kind::Script
                && let Some(share) = self.slide(ui, page as f32 / last as f32, false)
            {
                adjust(form, id, Adjustment::Page((share * last as f32).round() as u32 + 1));
            }
        } else if let Some(length_s) = exhibit.length_s() {
            play(ui, form, placed);
            let share = exhibit.position_s(form.visit.clock.shown_s()) / length_s.max(1e-3);
            if let Some(share) = self.slide(ui, share.min(1.0) as f32, false) {
                adjust(form, id, Adjustment::SeekMs((f64::from(share) * length_s * 1000.0) as u32));
            }
        }
        match exhibit.kind {
            Kind::Screen => self.screen(ui, form, id),
            Kind::Board | Kind::Script | Kind::Mirror => {}
            _ => self.link(ui, "File", Row::File),
        }
    }

    fn screen(&mut self, ui: &mut Ui, form: &mut Form<'_>, id: ObjectId) {
        let Some(share) = form.visit.company.shares.get(&id) else {
            return offer(ui, form, "Share a screen here", Deed::Connect(id));
        };
        if PersonId::of(&share.by) == form.visit.me {
            let word = if share.is_open { "Only me" } else { "Let all use it" };
            form.requests
                .extend(ui.button(word).clicked().then_some(Request::Allow(id, !share.is_open)));
            form.requests.extend(ui.button("Stop").clicked().then_some(Request::Unshare(id)));
        }
        if !form.visit.may_operate(id) {
            return hint(ui, "Only its sharer may use it.");
        }
        self.clicks_right ^= switch(ui, self.clicks_right, "Right click");
        if form.worn.is_some() {
            self.shows_keyboard ^= switch(ui, self.shows_keyboard, "Keys");
        }
    }

    fn section(&mut self, ui: &mut Ui, form: &mut Form<'_>, placed: &Placed) {
        let was = placed.exhibit.content.section;
        let mut axis = was.map(|section| section.axis);
        let axes = [
            (None, "Off"),
            (Some(Axis::Y), "Top"),
            (Some(Axis::Z), "Front"),
            (Some(Axis::X), "Side"),
        ];
        choice(ui, &mut axis, &axes);
        let mut section = axis.map(|axis| Section {
            axis,
            ..was.unwrap_or(Section { axis, at: 0.5, flipped: false })
        });
        if let Some(section) = &mut section {
            section.at = self.slide(ui, section.at, true).unwrap_or(section.at);
            section.flipped ^= ui.button("Flip").clicked();
        }
        if section != was {
            adjust(form, placed.exhibit.id, Adjustment::Section(section));
        }
    }

    fn file(&mut self, ui: &mut Ui, form: &mut Form<'_>, placed: &Placed) {
        let (id, files) = (placed.exhibit.id, placed.exhibit.content.files.as_ref());
        form.requests.extend(ui.button("Save a copy").clicked().then_some(Request::Save(id)));
        if !form.visit.can_edit() {
            return;
        }
        if let Some(files) = files {
            offer(ui, form, "Replace file", Deed::Replace(id));
            let word = if files.shows_earlier { "Show latest" } else { "Show earlier" };
            if files.earlier.is_some() && ui.button(word).clicked() {
                adjust(form, id, Adjustment::Earlier(!files.shows_earlier));
            }
        }
        self.link(ui, "Delete", Row::Delete);
    }
}

fn script(ui: &mut Ui, form: &mut Form<'_>, placed: &Placed) {
    let Some(draft) = &placed.exhibit.draft else { return };
    let (id, running) =
        (draft.subject, form.visit.object(draft.subject).and_then(|it| it.source()));
    if let Some(source) = running {
        offer(
            ui,
            form,
            "Restart",
            Deed::Send(Message::Build { gesture: 0, actions: vec![Action::Restart(id)] }),
        );
        let properties = vec![Property::Text(source.text().into())];
        offer(
            ui,
            form,
            "Show what runs",
            Deed::Build(Action::Set { id: placed.exhibit.id, properties }),
        );
    }
    let is_followed = form.lobby.followed.contains(&id);
    if form.worn.is_none() && switch(ui, is_followed, "Follow a file") {
        let text = draft.source.text().into();
        form.requests.push(if is_followed {
            Request::Unfollow(id)
        } else {
            Request::Follow(id, text)
        });
    }
}

fn play(ui: &mut Ui, form: &mut Form<'_>, placed: &Placed) {
    let is_playing = placed.exhibit.is_playing(form.visit.clock.shown_s());
    if ui.button(if is_playing { "Pause" } else { "Play" }).clicked() {
        adjust(form, placed.exhibit.id, Adjustment::Playing(!is_playing));
    }
}

fn units(ui: &mut Ui, form: &mut Form<'_>, placed: &Placed) {
    let (Some(mut upright), id) = (placed.exhibit.content.upright(), placed.exhibit.id) else {
        return;
    };
    if choice(ui, &mut upright.metres_a_unit, &UNITS) {
        adjust(form, id, Adjustment::MetresAUnit(upright.metres_a_unit));
    }
    ui.add_space(24.0);
    if choice(ui, &mut upright.is_z_up, &[(false, "Y is up"), (true, "Z is up")]) {
        adjust(form, id, Adjustment::ZUp(upright.is_z_up));
    }
}
