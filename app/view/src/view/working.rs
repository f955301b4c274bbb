//! What pointers, keys and the bar do with models and windows.

use std::time::Duration;

use egui::Event;
use glam::{UVec2, Vec3};
use tulgey_world::{Action, Adjustment, Kind, Message, ObjectId, Property};

use super::{Input, View};
use crate::gallery::Placed;
use crate::grab::RAY_M;
use crate::menu::Deed;
use crate::pointer::{PUSH_A_NOTCH, Pointer};
use crate::supply::{Key, Operation};
use crate::window::{Button, Zone};

/// "Close" has to be pressed again within this long, as it is for everyone.
const CONFIRM_WITHIN: Duration = Duration::from_secs(3);
const DOUBLE_PRESS: Duration = Duration::from_millis(700);
const POINT_AT_SPOT: &str = "Point at where everyone should stand, and press. To reach a floor under a roof, cut a section first.";
/// RFB's left and right buttons, and those of the wheel.
const BUTTONS: [u8; 2] = [1, 4];
const WHEEL: [u8; 2] = [8, 16];

#[derive(Default)]
pub(crate) struct Work {
    pub(crate) selected: Option<ObjectId>,
    /// The model in which a spot is being chosen, and the points of it that the pointers are on.
    pub(crate) picking: Option<ObjectId>,
    pub(crate) spots: [Option<Vec3>; 2],
    pub(crate) closing: Option<(ObjectId, Duration)>,
    was_pressed: [bool; 2],
    /// The hand that is dragging a selection in a note.
    pub(super) selecting: Option<usize>,
    /// What a live screen was last told of the pointer, and by which hand.
    operated: Option<(ObjectId, usize, [f32; 2], u8)>,
    /// The keys that a live screen has been told are down.
    keys_down: Vec<(ObjectId, Key)>,
    notches: f32,
    /// When a note was last pressed.
    pressed_at: Duration,
}

impl View {
    pub(crate) fn selected(&self) -> Option<&Placed> {
        self.gallery.get(self.work.selected?)
    }

    /// The live screen that keys go to.
    pub(super) fn operated(&self) -> Option<ObjectId> {
        self.work.selected.filter(|id| !self.is_menu_open() && self.visits[0].may_operate(*id))
    }

    /// Shows the controls of a model or window, or of none.
    pub fn select(&mut self, id: Option<ObjectId>) {
        if std::mem::replace(&mut self.work.selected, id) != id {
            (self.shell.bar, self.work.picking, self.writer) = Default::default();
            // The palette must not go on acting on something else.
            if id.is_some() && self.shell.palette.is_open {
                let subject = |id| self.visits[0].object(id)?.traits().subject;
                let id = id.map(|id| subject(id).map_or(id, |it| self.visits[0].root_of(it)));
                self.kit.bench.selection =
                    id.into_iter().filter(|id| self.visits[0].things.contains_key(id)).collect();
            }
        }
    }

    fn adjust(&mut self, id: ObjectId, how: Adjustment) {
        self.visits[0].send(&Message::Adjust { id, how });
    }

    pub(crate) fn perform(&mut self, deed: Deed) {
        match deed {
            Deed::Send(message) => _ = self.visits[0].send(&message),
            Deed::Select(id) => {
                self.select(id);
                self.shell.menu.close();
            }
            Deed::GoTo(id) => {
                self.go_to(id);
                self.perform(Deed::Select(Some(id)));
            }
            Deed::TurnPage(id, by) => {
                let exhibit = self.gallery.get(id).map(|placed| &placed.exhibit);
                let page = exhibit.and_then(|it| {
                    let page = it.page().saturating_add_signed(by).min(it.page_count() - 1);
                    (page != it.page()).then_some(page)
                });
                page.into_iter().for_each(|page| self.adjust(id, Adjustment::Page(page + 1)));
            }
            Deed::PickSpot(id) => {
                self.work.picking = Some(id);
                self.say(POINT_AT_SPOT.into());
            }
            Deed::Fly(on) => self.fly(on),
            Deed::Replace(id) => self.shell.menu.open_for_revision(id),
            Deed::Connect(id) => self.shell.menu.open_for_screen(id),
            Deed::CloseMenu => self.shell.menu.close(),
            Deed::Palette(is_open) => self.show_palette(is_open),
            Deed::Take(tool) => self.take_tool(tool),
            Deed::Command(command) => self.command(command),
            Deed::Build(action) => self.build(action),
            Deed::Paint(property) => self.paint(property),
            Deed::Ask(field) => self.shell.menu.open_for_field(field),
            Deed::Write(note) => self.write_in(note),
            Deed::Say(words) => self.say(words.into()),
            Deed::OpenScript(id) => self.open_script(id),
            Deed::Apply(window) => self.apply_script(window),
            Deed::Travel(spot) => self.travel_to(spot),
            Deed::SeeComment(id) => self.see_comment(id),
            Deed::Photograph => self.ask_for_photo(),
            Deed::Back => self.go_back(),
            Deed::GoToSpace(space) => self.go_to_space(space),
            Deed::StepThrough(portal) => self.step_through(portal),
            Deed::Depict(portal) => self.portals.studio.asked = Some(portal),
            Deed::NewSpace(setting) => self.make_space(setting),
            Deed::PortalTo(space) => self.make_portal(space),
            Deed::GoToPerson(id) => self.go_to_person(id),
            Deed::Gather => self.gather(),
            Deed::SeeCallers => self.shell.menu.open_for_callers(),
        }
    }

    /// A pointer is absent while its hand is on a panel.
    pub(super) fn work_exhibits(
        &mut self,
        input: Input<'_>,
        pointers: [Option<&Pointer>; 2],
        now: Duration,
    ) {
        self.work.closing.take_if(|(_, since)| now > *since + CONFIRM_WITHIN);
        for (side, pointer) in pointers.into_iter().enumerate() {
            let is_pressed = pointer.is_some_and(|pointer| pointer.pressed);
            let was_pressed = std::mem::replace(&mut self.work.was_pressed[side], is_pressed);
            let began = is_pressed && !was_pressed;
            self.work.spots[side] = None;
            match (pointer, self.work.picking) {
                (Some(pointer), Some(id)) => {
                    self.pick_spot(id, side, pointer, was_pressed && !is_pressed)
                }
                (Some(pointer), None) if began && self.grabbers[side].tool().is_none() => {
                    // A bare hand that pinches at nothing is about to travel.
                    let is_bare = matches!(input, Input::Headset { tracking, .. } if tracking.hands[side].is_some_and(|it| it.joints.is_some()));
                    self.press(side, pointer, is_bare, now);
                }
                _ => {}
            }
        }
        self.point_at_screen(pointers);
        self.type_in_window(input, pointers[1]);
    }

    fn press(&mut self, side: usize, pointer: &Pointer, is_bare: bool, now: Duration) {
        let target = self.grabbers[side].target;
        if target.way.is_some() {
            return self.select(None);
        }
        let Some((id, zone)) = target.exhibit else {
            let (from, along) = (pointer.aim.position, pointer.aim.forward());
            let is_hit = |placed: &&Placed| {
                let reach = target.distance.unwrap_or_default() + 0.01;
                placed.is_place()
                    && placed.relief().is_some_and(|it| it.cast(from, along, reach).is_some())
            };
            let place = self.gallery.placed.iter().find(is_hit).filter(|_| !is_bare);
            return self.select(place.map(|placed| placed.exhibit.id));
        };
        let was_selected = self.work.selected == Some(id);
        self.select(Some(id));
        let Some(placed) = self.gallery.get(id) else { return };
        let (exhibit, window) = (placed.exhibit.clone(), placed.window());
        match zone {
            Some(Zone::Button(Button::Close)) => match self.work.closing.replace((id, now)) {
                Some((armed, _)) if armed == id => self.perform(Deed::Send(Message::Delete { id })),
                _ => {}
            },
            Some(Zone::Button(Button::GoTo)) => self.go_to(id),
            Some(Zone::Button(Button::Next)) => self.perform(Deed::TurnPage(id, 1)),
            Some(Zone::Button(Button::Previous)) => self.perform(Deed::TurnPage(id, -1)),
            Some(Zone::Button(Button::Play)) => self.play_or_pause(id),
            Some(Zone::Button(Button::Shut)) => {
                let is_closed = self.visits[0].object(id).is_some_and(|it| it.traits().is_closed);
                self.build(Action::Set { id, properties: vec![Property::Closed(!is_closed)] });
            }
            // A second press on a note begins writing in it.
            Some(Zone::Surface) if exhibit.kind.takes_typing() => {
                if was_selected
                    && self.writer.is_none()
                    && self.visits[0].can_edit()
                    && self.work.pressed_at + DOUBLE_PRESS > now
                {
                    self.write_in(id);
                    self.put_caret(side, pointer, false);
                }
                self.work.pressed_at = now;
            }
            Some(Zone::Surface) => {
                let share = window.and_then(|it| {
                    Some(it.content().share(pointer.on(&it, target.distance.is_none())?))
                });
                // The bar of a sound's progress runs along its bottom.
                if let (Some(share), Some(length_s)) =
                    (share.filter(|it| it.y > 0.7), exhibit.length_s())
                {
                    self.adjust(
                        id,
                        Adjustment::SeekMs((f64::from(share.x) * length_s * 1000.0) as u32),
                    );
                }
            }
            _ => {}
        }
    }

    fn play_or_pause(&mut self, id: ObjectId) {
        let island_s = self.visits[0].clock.shown_s();
        let is_playing = self.gallery.get(id).is_some_and(|it| it.exhibit.is_playing(island_s));
        self.adjust(id, Adjustment::Playing(!is_playing));
    }

    fn pick_spot(&mut self, id: ObjectId, side: usize, pointer: &Pointer, is_chosen: bool) {
        let (from, along) = (pointer.aim.position, pointer.aim.forward());
        let found = self.gallery.get(id).and_then(|placed| {
            let (relief, upright) = (placed.relief()?, placed.exhibit.content.upright()?);
            let (distance, normal) = relief.cast(from, along, RAY_M)?;
            // From a wall it is a step back and down to the floor, in the model's own metres.
            let metre = upright.scale_in(placed.size) / upright.metres_a_unit;
            let up = placed.pose.rotation * Vec3::Y;
            let is_floor = normal.dot(up) > 0.7;
            let clear = from + along * distance + normal * metre * if is_floor { 0.1 } else { 0.5 };
            let above_base = (clear - placed.pose.position).dot(up) + placed.size.y / 2.0;
            let fall = relief.cast(clear, -up, above_base).map_or(above_base, |(fall, _)| fall);
            Some((clear - up * fall, relief.file_from_space))
        });
        self.work.spots[side] = found.map(|(spot, _)| spot);
        // It is chosen as the press ends, so that the press doesn't go on to pick the model up.
        if is_chosen {
            self.work.picking = None;
            self.notices.hush();
            if let Some((spot, file_from_space)) = found {
                let spot = file_from_space.transform_point3(spot);
                self.visits[0].send(&Message::StepInside { id, spot });
            }
        }
    }

    fn point_at_screen(&mut self, pointers: [Option<&Pointer>; 2]) {
        let (screen, last) = (self.operated(), self.work.operated);
        let pointing = |side: usize| {
            let (id, pointer, target) = (screen?, pointers[side]?, self.grabbers[side].target);
            // A drag goes on beyond the edge, and one hand's drag shuts out the other.
            let dragging =
                last.filter(|(_, _, _, buttons)| *buttons != 0).map(|(_, side, ..)| side);
            let is_on_it = target.exhibit == Some((id, Some(Zone::Surface)));
            dragging.map_or(is_on_it, |it| it == side).then_some(())?;
            let (window, share) =
                (self.gallery.get(id)?.window()?, self.visits[0].company.shares.get(&id)?);
            let pixels = UVec2::from(self.visits[0].supply.screen(id, share)?.pixels).as_vec2();
            let at = window
                .content()
                .fitted(pixels)
                .share(pointer.on(&window, target.distance.is_none())?);
            let button = BUTTONS[usize::from(self.shell.bar.clicks_right)];
            Some((id, side, at.to_array(), if pointer.pressed { button } else { 0 }))
        };
        let now = [0, 1].into_iter().filter_map(pointing).max_by_key(|(.., buttons)| *buttons);
        let lifted = last.map(|(id, side, at, _)| (id, side, at, 0));
        if let Some((id, _, at, buttons)) = now.or(lifted).filter(|it| Some(*it) != last) {
            self.visits[0].supply.operate(id, Operation::Pointer { at, buttons });
            self.shell.bar.clicks_right &= buttons != 0 || last.is_none_or(|it| it.3 == 0);
        }
        self.work.operated = now;
    }

    /// Keys and the wheel go to the selected window.
    fn type_in_window(&mut self, input: Input<'_>, mouse: Option<&Pointer>) {
        let (screen, typed) = (self.operated(), std::mem::take(&mut self.shell.typed));
        let desk = if let Input::Desk(desk) = input { Some(desk) } else { None };
        let is_on_it = self.grabbers[1].target.exhibit.map(|it| it.0) == self.work.selected;
        let wheel = mouse.filter(|it| desk.is_some() && is_on_it && !it.pressed);
        self.work.notches += wheel.map_or(0.0, |mouse| mouse.push / PUSH_A_NOTCH * 1.001);
        let notches = self.work.notches.trunc() as i32;
        self.work.notches = self.work.notches.fract();

        let supply = &self.visits[0].supply;
        for (id, key) in self.work.keys_down.extract_if(.., |(id, _)| Some(*id) != screen) {
            supply.operate(id, Operation::Key { key, is_down: false });
        }
        if let Some(id) = screen {
            let tapped = typed.iter().flat_map(keys_of).flat_map(Key::stroke);
            for operation in desk.iter().flat_map(|desk| desk.keys.iter().copied()).chain(tapped) {
                if let Operation::Key { key, is_down } = operation {
                    self.work.keys_down.retain(|(_, down)| *down != key);
                    self.work.keys_down.extend(is_down.then_some((id, key)));
                }
                supply.operate(id, operation);
            }
            for (_, _, at, _) in (0..notches.abs()).filter_map(|_| self.work.operated) {
                for buttons in [WHEEL[usize::from(notches < 0)], 0] {
                    supply.operate(id, Operation::Pointer { at, buttons });
                }
            }
        } else if let Some(placed) =
            self.selected().filter(|_| !self.is_menu_open() && self.writer.is_none())
        {
            let (id, kind, mut pages) = (placed.exhibit.id, placed.exhibit.kind, -notches);
            for event in desk.iter().flat_map(|desk| &desk.events) {
                let Event::Key {
                    key,
                    pressed: true,
                    modifiers: egui::Modifiers { alt: false, .. },
                    ..
                } = event
                else {
                    continue;
                };
                match key {
                    egui::Key::Space if kind == Kind::Sound => self.play_or_pause(id),
                    egui::Key::PageDown | egui::Key::Space => pages += 1,
                    egui::Key::PageUp | egui::Key::Backspace => pages -= 1,
                    egui::Key::Home => pages = i32::MIN / 2,
                    egui::Key::End => pages = i32::MAX / 2,
                    _ => {}
                }
            }
            self.perform(Deed::TurnPage(id, pages));
        }
    }
}

/// What the on-screen keyboard typed.
fn keys_of(event: &Event) -> Vec<Key> {
    match event {
        Event::Text(text) => text.chars().map(Key::Letter).collect(),
        Event::Key { key: egui::Key::Enter, pressed: true, .. } => vec![Key::ENTER],
        Event::Key { key: egui::Key::Backspace, pressed: true, .. } => vec![Key::BACKSPACE],
        _ => Vec::new(),
    }
}
