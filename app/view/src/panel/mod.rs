//! egui on a flat surface, which may stand in the world or lie over a window.
//!
//! Its triangles are drawn as they are, with no picture in between, so text stays sharp at any
//! distance. Lengths are in egui's points, from the top left, except where a place is given.

mod mesh;
mod reach;
mod style;

use std::time::Duration;

use egui::epaint::ClippedShape;
use egui::{Context, Event, Frame, Modifiers, PlatformOutput, PointerButton, Pos2, RawInput, Rect};
use egui::{Shape, Ui, ViewportId};
use glam::{Affine3A, Vec2, Vec3};
use tulgey_scene::{Batches, Color, Instance, Material, Mesh, Model, Shadow};

use crate::lettering::{Atlas, Lettering};
use crate::look::palette::{AMBER, HELD, INK};
pub(crate) use reach::{Contact, Fingertip};
pub(crate) use style::color;

const MARGIN: i8 = 16;
/// How far each layer lies in front of the one before, so that depth tells them apart.
const LAYER: f32 = 1.5;

pub(crate) struct Panel {
    pub(crate) size: Vec2,
    context: Context,
    lettering: Lettering,
    typefaces_known: usize,
    atlas: Atlas,
    events: Vec<Event>,
    modifiers: Modifiers,
    /// Where a hand is on it, and whether that is pressing.
    hand: Option<(Pos2, bool)>,
    shapes: Vec<ClippedShape>,
    content: Option<Model>,
    plate: Model,
}

impl Panel {
    pub(crate) fn new(size: Vec2, lettering: Lettering) -> Self {
        let (atlas, events, modifiers, shapes) = Default::default();
        let plate = Model::new(Mesh::square(), Material::Panel, Shadow::None);
        let context = style::context();
        Self {
            size,
            context,
            lettering,
            typefaces_known: 0,
            atlas,
            events,
            modifiers,
            hand: None,
            shapes,
            content: None,
            plate,
        }
    }

    pub(crate) fn hear(&mut self, events: impl IntoIterator<Item = Event>, modifiers: Modifiers) {
        self.events.extend(events);
        self.modifiers = modifiers;
    }

    /// Works it with a ray or a fingertip, as a mouse would.
    pub(crate) fn touch(&mut self, contact: Option<Contact>) {
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let now = contact.map(|it| (Pos2::new(it.at.x, it.at.y), it.pressed));
        match (std::mem::replace(&mut self.hand, now), now) {
            // Opening the fingers disturbs the aim, so it lets go where it last was.
            (Some((before, true)), Some((_, false))) => self.events.push(button(before, false)),
            (Some((_, false)) | None, Some((at, true))) => {
                self.events.extend([Event::PointerMoved(at), button(at, true)]);
            }
            (_, Some((at, _))) => self.events.push(Event::PointerMoved(at)),
            // A hand that is lost in mid-press clicks nothing.
            (Some((_, true)), None) => {
                self.events.extend([button(Pos2::new(-1e4, -1e4), false), Event::PointerGone]);
            }
            (Some(_), None) => self.events.push(Event::PointerGone),
            (None, None) => {}
        }
    }

    /// It has been hidden, so no press or hover lasts until it is shown again.
    pub(crate) fn forget(&mut self) {
        if !self.shapes.is_empty() {
            self.hand = Some((Pos2::ZERO, true));
            self.touch(None);
            self.shapes.clear();
        }
    }

    pub(crate) fn wants_keys(&self) -> bool {
        self.context.egui_wants_keyboard_input()
    }

    /// Lays it out and acts on what it has heard. Gives what egui asks of the window, and whether
    /// it now looks different.
    pub(crate) fn run(
        &mut self,
        now: Duration,
        pixels_a_point: f32,
        mut show: impl FnMut(&mut Ui),
    ) -> (PlatformOutput, bool) {
        if let Some(typefaces) = self.lettering.news(&mut self.typefaces_known) {
            self.context.set_fonts(typefaces);
        }
        let mut input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, self.size.to_array().into())),
            max_texture_side: Some(Atlas::WIDTH),
            time: Some(now.as_secs_f64()),
            events: std::mem::take(&mut self.events),
            modifiers: self.modifiers,
            ..RawInput::default()
        };
        input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point =
            Some(pixels_a_point);
        let output = self.context.run_ui(input, |ui| {
            Frame::NONE.inner_margin(MARGIN).show(ui, |ui| {
                ui.set_min_size(ui.available_size());
                show(ui);
            });
        });
        let new_letters = &output.textures_delta.set;
        new_letters.iter().for_each(|(_, delta)| self.atlas.update(delta));
        let changed = output.shapes != self.shapes || !new_letters.is_empty();
        if changed {
            self.shapes.clone_from(&output.shapes);
            self.words().for_each(|(text, _)| self.lettering.notice(text));
            let mesh = mesh::join(
                &self.context.tessellate(output.shapes, output.pixels_per_point),
                self.atlas.size(),
            );
            let texture = Some(self.atlas.texture().clone());
            self.content =
                Some(Model { mesh, material: Material::Unlit, texture, shadow: Shadow::None });
        }
        (output.platform_output, changed)
    }

    /// Each piece of text on it, with its middle.
    pub(crate) fn words(&self) -> impl Iterator<Item = (&str, Vec2)> {
        self.shapes.iter().filter_map(|clipped| {
            let Shape::Text(text) = &clipped.shape else { return None };
            let middle = text.pos + text.galley.rect.center().to_vec2();
            Some((text.galley.text(), Vec2::new(middle.x, middle.y)))
        })
    }

    /// From a point on it to the frame that it is placed by: round its middle, with +y up.
    pub(crate) fn centred(&self, point: Vec2) -> Vec3 {
        ((point - self.size / 2.0) * Vec2::new(1.0, -1.0)).extend(0.0)
    }

    /// `place` scales all axes alike.
    pub(crate) fn draw(&self, batches: &mut Batches, place: Affine3A) {
        let shifted =
            |by: Vec3, layer: f32| place * Affine3A::from_translation(by.with_z(layer * LAYER));
        let mut plate = |middle: Vec3, layer, size: Vec2, radius: f32, color| {
            let place = shifted(middle, layer) * Affine3A::from_scale(size.extend(1.0));
            let rounding = radius * place.matrix3.z_axis.length();
            batches.add(&self.plate, Instance { rounding, ..Instance::new(place, color) });
        };
        plate(Vec3::ZERO, 0.0, self.size, 20.0, Color::hex(INK));
        if let Some((at, pressed)) = self.hand {
            let (radius, color) = (5.5, Color::hex(if pressed { HELD } else { AMBER }));
            plate(
                self.centred(Vec2::new(at.x, at.y)),
                2.0,
                Vec2::splat(2.0 * radius),
                radius,
                color,
            );
        }
        if let Some(content) = &self.content {
            batches
                .add(content, Instance::new(shifted(self.centred(Vec2::ZERO), 1.0), Color::WHITE));
        }
    }
}
