//! A live plan of the space round the person, with −z at the top. A press on it goes there.

use egui::{Align2, Color32, FontId, Mesh, Pos2, Rect, Sense, Shape, Stroke, Ui, vec2};
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use tulgey_world::Kind;

use crate::ground::Ground;
use crate::lettering::as_seen;
use crate::look::palette::{CREAM, INK};
use crate::look::person_color;
use crate::menu::widgets::{actions, choice};
use crate::menu::{Deed, Form};
use crate::panel::color;
use crate::pick::Solid;

const SIZE: Vec2 = Vec2::new(488.0, 378.0);
const WIDTHS_M: [(u32, &str); 4] = [(10, "10 m"), (30, "30 m"), (100, "100 m"), (300, "300 m")];
/// Of the ground, across the plan. It moves by whole cells.
const CELLS: i32 = 60;
/// Those that are largest.
const MOST_THINGS: usize = 600;
/// A model's walls are found at this height above the person's floor.
const CUT_M: f32 = 1.1;

#[derive(Default)]
pub(super) struct Plan {
    /// Of [`WIDTHS_M`], unless it is the usual one.
    width_m: Option<u32>,
    backdrop: Option<(Sheet, usize, Mesh)>,
}

/// Which part of the space is shown, and where.
#[derive(Clone, Copy, PartialEq)]
struct Sheet {
    rect: Rect,
    centre: Vec3,
    points_a_metre: f32,
}

impl Sheet {
    fn at(&self, point: Vec3) -> Pos2 {
        self.rect.center() + ((point - self.centre).xz() * self.points_a_metre).to_array().into()
    }

    fn cell_m(&self) -> f32 {
        SIZE.x / CELLS as f32 / self.points_a_metre
    }

    /// A solid as it is seen from above, by its reach in sixteen directions.
    fn outline(&self, solid: &Solid) -> Vec<Pos2> {
        let own = Vec3::AXES
            .map(|axis| (solid.pose.rotation * axis).xz())
            .into_iter()
            .max_by(|a, b| a.length().total_cmp(&b.length()));
        let way = |step: u32| {
            own.unwrap_or(Vec2::X)
                .normalize()
                .rotate(Vec2::from_angle(step as f32 * std::f32::consts::TAU / 16.0))
        };
        let side = |step| {
            (
                way(step),
                solid.reach(Vec3::new(way(step).x, 0.0, way(step).y)) + 1.0 / self.points_a_metre,
            )
        };
        let corner = |step| {
            let ((a, to_a), (b, to_b)) = (side(step), side(step + 1));
            let point = (a.perp() * to_b - b.perp() * to_a) / a.perp_dot(b);
            self.at(Vec3::new(point.x, 0.0, point.y))
        };
        (0..16).map(corner).collect()
    }

    fn fill(&self, mesh: &mut Mesh, solid: &Solid, fill: Color32) {
        let (first, corners) = (mesh.vertices.len() as u32, self.outline(solid));
        corners.into_iter().for_each(|corner| mesh.colored_vertex(corner, fill));
        (2..16).for_each(|index| mesh.add_triangle(first, first + index - 1, first + index));
    }

    fn backdrop(&self, ground: &Ground) -> Mesh {
        let (mut mesh, cell, half) = (Mesh::default(), self.cell_m(), CELLS / 2);
        let point = |at: IVec2| self.centre + Vec3::new(at.x as f32, 0.0, at.y as f32) * cell;
        for (index, at) in
            (0..).zip((-half..=half).flat_map(|z| (-half..=half).map(move |x| IVec2::new(x, z))))
        {
            let land = color(0x6d_9160)
                .lerp_to_gamma(color(0xb5_c48c), (ground.terrain(point(at)) / 8.0).clamp(0.0, 1.0));
            mesh.colored_vertex(
                self.at(point(at)),
                if ground.is_sea(point(at)) { color(0x3f_7fa8) } else { land },
            );
            if at.min_element() > -half {
                let above = index - CELLS as u32 - 1;
                mesh.indices.extend([index, index - 1, above, above, index - 1, above - 1]);
            }
        }
        ground.solids.iter().for_each(|solid| self.fill(&mut mesh, solid, color(0xb5_a89e)));
        let lines = (-CELLS..=CELLS)
            .flat_map(|line| [(Vec3::X, Vec3::Z), (Vec3::Z, Vec3::X)].map(|it| (it, line)));
        for ((along, across), line) in lines.filter(|_| !ground.reliefs.is_empty()) {
            let mut from = self.centre
                + (across * line as f32 / 2.0 - along * half as f32) * cell
                + Vec3::Y * CUT_M;
            for _ in 0..24 {
                let Some(distance) = ground.meets_model(from, along, CELLS as f32 * cell) else {
                    break;
                };
                from += along * (distance + cell / 4.0);
                mesh.add_colored_rect(
                    Rect::from_center_size(self.at(from), vec2(4.5, 4.5)),
                    color(INK),
                );
            }
        }
        mesh
    }
}

impl Plan {
    pub(super) fn show(&mut self, ui: &mut Ui, form: &mut Form<'_>) {
        let (visit, head, mut width_m) =
            (form.visit, form.head, self.width_m.unwrap_or(WIDTHS_M[1].0));
        let Some(ground) = visit.ground() else { return };
        let (response, painter) = ui.allocate_painter(SIZE.to_array().into(), Sense::click());
        // It follows the person in strides, so that the ground is seldom worked out again.
        let (stride, floor) =
            (width_m as f32 / 6.0, (ground.floor(head.position) * 2.0).round() / 2.0);
        let centre = ((head.position / stride).round() * stride).with_y(floor);
        let sheet = Sheet { rect: response.rect, centre, points_a_metre: SIZE.x / width_m as f32 };
        self.backdrop
            .take_if(|(was, reliefs, _)| (*was, *reliefs) != (sheet, ground.reliefs.len()));
        let (.., backdrop) = self
            .backdrop
            .get_or_insert_with(|| (sheet, ground.reliefs.len(), sheet.backdrop(ground)));
        painter.add(backdrop.clone());

        let near = visit.here().filter(|(_, it)| {
            (it.pose.position - centre).xz().length() - it.thing.radius < width_m as f32 * 0.7
        });
        let mut parts: Vec<_> =
            near.flat_map(|(_, it)| it.thing.parts.iter().map(|part| (part, it.pose))).collect();
        parts.retain(|(part, _)| part.object.kind != Kind::Stroke);
        parts.sort_by(|a, b| {
            b.0.object.size.length().total_cmp(&a.0.object.size.length()).then(a.0.id.cmp(&b.0.id))
        });
        let mut things = Mesh::default();
        for (part, pose) in parts.into_iter().take(MOST_THINGS) {
            let [r, g, b] = part.object.color.0;
            part.solid(pose)
                .iter()
                .for_each(|solid| sheet.fill(&mut things, solid, Color32::from_rgb(r, g, b)));
        }
        painter.add(things);

        let others = visit.figures.iter().map(|(id, figure)| (id, figure.shown.head));
        for (id, head) in others.chain([(&visit.me, head)]) {
            let person = visit.company.people.get(id);
            if *id != visit.me && person.is_none_or(|it| it.space != visit.space()) {
                continue;
            }
            let tint = person_color(person.map_or(0, |it| it.number as usize));
            // Someone who is off the plan is shown at its edge.
            let at = sheet.rect.shrink(10.0).clamp(sheet.at(head.position));
            let ahead = egui::Vec2::from(head.forward().xz().normalize_or(Vec2::NEG_Y).to_array());
            let arrow = [
                ahead * 14.0,
                ahead.rot90() * 8.0 - ahead * 7.0,
                -ahead.rot90() * 8.0 - ahead * 7.0,
            ]
            .map(|it| at + it);
            painter.add(Shape::convex_polygon(
                arrow.into(),
                egui::Rgba::from_rgb(tint.r, tint.g, tint.b),
                Stroke::new(2.0, color(INK)),
            ));
            let name =
                person.filter(|_| *id != visit.me).map_or("You".into(), |it| as_seen(&it.name));
            painter.text(
                at - vec2(0.0, 14.0),
                Align2::CENTER_BOTTOM,
                name,
                FontId::proportional(17.0),
                color(CREAM),
            );
        }
        if let Some(pressed) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            let offset = (pressed - sheet.rect.center()) / sheet.points_a_metre;
            form.deeds.push(Deed::Travel(centre + Vec3::new(offset.x, 0.0, offset.y)));
        }
        actions(ui, |ui| choice(ui, &mut width_m, &WIDTHS_M));
        self.width_m = Some(width_m);
    }
}
