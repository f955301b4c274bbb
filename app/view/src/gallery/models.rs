//! Draws imported models, each chunk at the detail that its distance and the budget allow.

use glam::{Vec3, Vec4};
use tulgey_media::{Budget, Chunk, Content, Sighting, choose};
use tulgey_scene::{Color, Instance, Material, Model, Opacity, Pose, Shadow};
use tulgey_world::{Kind, Section};

use super::{Easel, Placed};
use crate::brief::Few;
use crate::look::Highlight;
use crate::place::TABLE_M;

/// With the island, people and panels, a frame stays within 200 draws and 750,000 triangles.
const BUDGET: Budget = Budget { draws: 120, triangles: 520_000 };
const SHADOW_BUDGET: Budget = Budget { draws: 12, triangles: 50_000 };
/// A chunk goes to the GPU before any picture that has waited fewer frames than this.
const URGENCY: u32 = 8;

fn parts(chunk: &Chunk) -> impl Iterator<Item = Model> {
    chunk.parts().iter().map(|part| {
        Model::new(part.mesh.clone(), Material::Finished(part.finish.clone()), Shadow::None)
    })
}

/// `draws_taken` have gone to windows and drawings.
pub(super) fn draw(shown: &[Placed], draws_taken: usize, easel: &mut Easel<'_, '_>) {
    let (mut sightings, mut copies) = (Few::new(), Few::new());
    for placed in shown.iter().filter(|placed| placed.exhibit.kind == Kind::Model) {
        let highlight = (easel.highlight)(placed.root);
        furnish(placed, highlight, easel);
        let (Some(Content::Model(model)), Some(space_from_file)) =
            (placed.content().map(|it| &**it), placed.space_from_file())
        else {
            continue;
        };
        let joints = easel.painter.joints();
        let first_joint = joints.len() as u32;
        model.joints_at(placed.exhibit.position_s(easel.visit.clock.shown_s()), joints);
        let glow = Color::WHITE.times(if highlight.is_some() { 0.03 } else { 0.0 });
        let whole = Instance::new(space_from_file, Color::WHITE);
        copies.push((placed, Instance { first_joint, kept: placed.kept(), glow, ..whole }));
        let eye = space_from_file.inverse().transform_point3(easel.head.position);
        sightings.push(Sighting { model, eye });
    }

    let share = f64::from(easel.share);
    let budget = Budget {
        draws: ((BUDGET.draws as f64 * share) as usize).saturating_sub(draws_taken),
        triangles: (BUDGET.triangles as f64 * share) as _,
    };
    // Asking is what sends a part on its way, so all are asked.
    let is_ready = |chunk| parts(chunk).filter(|part| !easel.is_ready(part, URGENCY)).count() == 0;
    let chosen = choose(&sightings, budget, is_ready);
    for (index, chunk) in &chosen {
        parts(chunk).for_each(|part| easel.painter.model(&part, copies[*index].1));
    }
    for (index, (placed, _)) in copies.iter().enumerate() {
        if chosen.iter().all(|(drawn, _)| *drawn != index) {
            stand_in(placed, "Opening…", 1.0, easel);
        }
    }

    // From very far away, every model is its coarsest mesh.
    sightings.iter_mut().for_each(|sighting| sighting.eye = Vec3::splat(1e18));
    let is_ready = |chunk| easel.is_hurried || parts(chunk).all(|part| part.is_uploaded());
    for (index, chunk) in choose(&sightings, SHADOW_BUDGET, is_ready) {
        let (placed, copy) = copies[index];
        let opaque = chunk.parts().iter().filter(|it| it.finish.data().opacity == Opacity::Ignored);
        for part in opaque.filter(|_| !placed.is_place() && copy.kept == Vec4::W) {
            let silhouette = Model::new(part.mesh.clone(), Material::Silhouette, Shadow::Moving);
            easel.painter.model(&silhouette, copy);
        }
    }
}

/// Draws all but the model itself.
fn furnish(placed: &Placed, highlight: Option<Highlight>, easel: &mut Easel<'_, '_>) {
    let Placed { pose, size, .. } = *placed;
    if let Some((words, share)) = placed.excuse() {
        stand_in(placed, &words, share, easel);
    }
    if placed.is_round_me() {
        return;
    }
    let is_selected = easel.selected == Some(placed.exhibit.id);
    if let Some(highlight) = highlight.or(is_selected.then_some(Highlight::Hovered)) {
        easel.painter.corners(pose, size, highlight);
    }
    if let (Some(Section { axis, at, .. }), true) = (placed.section(), is_selected) {
        let way = Vec3::AXES[axis as usize];
        easel.painter.section(pose * Pose::at(way * size * (at - 0.5)), size * (1.0 - way) * 1.06);
    }
    // One that stands where an import put it has a table under it.
    let foot = pose * (Vec3::NEG_Y * size.y / 2.0);
    let is_level = (pose.rotation * Vec3::Y).y > 0.9999 && !placed.is_place();
    if let Some(ground) = easel.visit.ground().filter(|_| is_level)
        && (foot.y - ground.floor(foot - Vec3::Y * 0.02) - TABLE_M).abs() < 0.003
    {
        easel.painter.table(foot, size.x.hypot(size.z), TABLE_M);
    }
}

fn stand_in(placed: &Placed, words: &str, share: f32, easel: &mut Easel<'_, '_>) {
    let words = words!("{}\n{words}", placed.exhibit.name);
    if placed.is_round_me() {
        easel.painter.caption(&words, easel.head * (Vec3::NEG_Z * 2.0));
    } else {
        easel.painter.stand_in(placed.pose, placed.size, share);
        easel.painter.caption(&words, placed.pose.position + Vec3::Y * placed.size.y / 2.0);
    }
}
