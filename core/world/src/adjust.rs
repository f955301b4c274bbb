//! What people do to a model or a window. Each is worked out from the object as it is when the
//! message runs, so two people's adjustments add up.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};
use tulgey_teatime::{Context, Origin, Time};

use crate::fit::{LARGEST_THING_M, longest};
use crate::placement::SIZES_M;
use crate::{
    Facts, File, Files, Fit, Kind, Object, ObjectId, Playback, Property, Section, Signal, Upright,
    World,
};

/// Part of messages, so it only gains variants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Adjustment {
    /// True scale, or table size.
    TrueScale(bool),
    MetresAUnit(f32),
    ZUp(bool),
    /// Shows a revision in the same place, and keeps the one that was latest.
    Replace(Arc<File>),
    /// Shows the revision that was replaced, or the latest.
    Earlier(bool),
    Section(Option<Section>),
    /// From 1.
    Page(u32),
    /// A sound that has ended begins again.
    Playing(bool),
    SeekMs(u32),
}

impl World {
    pub(crate) fn adjust(
        &mut self,
        from: &Origin,
        id: ObjectId,
        how: Adjustment,
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        let (object, now) = (self.tree.find(id)?, cx.now());
        let fit = object.content().fit;
        let properties = match how {
            Adjustment::TrueScale(on) => refit(object, Fit { is_true_scale: on, ..fit })?,
            Adjustment::MetresAUnit(it) => refit(object, Fit { metres_a_unit: Some(it), ..fit })?,
            Adjustment::ZUp(on) => refit(object, Fit { is_z_up: Some(on), ..fit })?,
            Adjustment::Replace(latest) => {
                let earlier = Some(files(object)?.latest.clone());
                revise(object, Files { latest, earlier, shows_earlier: false }.checked()?)?
            }
            Adjustment::Earlier(shows_earlier) => {
                let files = files(object)?.clone();
                files.earlier.as_ref().ok_or("That file has not been replaced.")?;
                revise(object, Files { shows_earlier, ..files })?
            }
            Adjustment::Section(section) => {
                model(object)?;
                return self.present(id, Property::Section(section), cx);
            }
            Adjustment::Page(number) => return self.present(id, page(object, number)?, cx),
            Adjustment::Playing(on) => return self.present(id, object.play(on, now)?, cx),
            Adjustment::SeekMs(ms) => {
                let is_paused = playable(object)?.is_paused;
                let playback = Playback::new(is_paused, u64::from(ms) * 1000, now);
                return self.present(id, Property::Playback(playback), cx);
            }
        };
        self.work(from, 0, cx, |work| work.set(id, properties))
    }

    /// Turning a page is no edit: a visitor may do it, a holder doesn't stop it, and it isn't undone.
    fn present(
        &mut self,
        id: ObjectId,
        property: Property,
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        let property = property.checked()?;
        if let Some(object) = self.tree.moving(id) {
            object.set(property);
        }
        cx.signal(Signal::Changed(self.tree.root(id)));
        Ok(())
    }
}

fn files(object: &Object) -> Result<&Files, String> {
    object.content().files.as_ref().ok_or_else(|| "That was not made from a file.".into())
}

pub(crate) fn model(object: &Object) -> Result<Upright, String> {
    let upright = object.content().upright().filter(|_| object.kind == Kind::Model);
    upright.ok_or_else(|| "That is not a model.".into())
}

fn playable(object: &Object) -> Result<Playback, String> {
    match object.kind {
        Kind::Sound | Kind::Model | Kind::Picture => Ok(object.content().playback),
        _ => Err("Only a sound or an animation plays.".into()),
    }
}

impl Object {
    pub(crate) fn play(&self, on: bool, now: Time) -> Result<Property, String> {
        let position_us = playable(self)?.position_us(now);
        let from_us = match self.content().file().map(|file| file.facts) {
            Some(Facts::Sound { ms }) if position_us >= u64::from(ms) * 1000 => 0,
            _ => position_us,
        };
        Ok(Property::Playback(Playback::new(!on, from_us, now)))
    }
}

fn page(object: &Object, number: u32) -> Result<Property, String> {
    // How a note breaks into pages is the view's business.
    let count = match (object.kind, object.content().file().map(|file| file.facts)) {
        (Kind::Pdf, Some(Facts::Pdf { pages, .. })) => pages,
        (Kind::Note | Kind::Script, _) => u32::MAX,
        _ => return Err("Only a PDF or a note has pages.".into()),
    };
    let is_there = (1..=count).contains(&number);
    is_there.then(|| Property::Page(number - 1)).ok_or(format!("There is no page {number}."))
}

/// It keeps standing where it stands, unless it has become too large for a table or fits one again.
fn refit(object: &Object, fit: Fit) -> Result<Vec<Property>, String> {
    let (was, mut fit) = (model(object)?, fit.checked()?);
    let upright = Upright::of(&files(object)?.shown().facts, &fit).unwrap_or(was);
    let size = match (fit.is_true_scale, object.content().fit.is_true_scale) {
        (true, _) => upright.size_at(upright.metres_a_unit),
        (false, true) => upright.table_size(),
        (false, false) => upright.size_at(was.scale_in(object.size)),
    };
    if longest(size) > SIZES_M[1] {
        return Err(format!(
            "At true scale it would be {:.0} m long, and the most is {} m. Correct its units.",
            longest(size),
            SIZES_M[1]
        ));
    }
    let up = object.placement.rotation * Vec3::Y / 2.0;
    let mut foot = object.placement.at - up * object.size.y;
    if fit.is_true_scale && longest(size) > LARGEST_THING_M && object.parent.is_none() {
        fit.foot_on_table.get_or_insert(foot);
        // Clear of the lawn, or the two would flicker through each other.
        foot.y = 0.02;
    } else if let Some(on_table) = fit.foot_on_table.take() {
        foot = on_table;
    }
    Ok(vec![Property::Fit(fit), Property::Size(size), Property::At(foot + up * size.y)])
}

/// A model keeps its scale and its file's origin, so what a revision didn't change doesn't move.
fn revise(object: &Object, new: Files) -> Result<Vec<Property>, String> {
    let (content, facts) = (object.content(), new.shown().facts);
    if facts.kind() != object.kind {
        return Err("A file can only be replaced by one of the same kind.".into());
    }
    // A name that someone chose is kept.
    let is_named_by_file = content.file().is_some_and(|file| file.title() == object.name);
    let name = is_named_by_file.then(|| Property::Name(new.shown().title().into()));
    let mut properties: Vec<_> = name.into_iter().chain([Property::Files(Some(new))]).collect();
    if let (Some(was), Some(now)) = (content.upright(), Upright::of(&facts, &content.fit)) {
        let scale = was.scale_in(object.size);
        let new_scale = scale * (now.metres_a_unit / was.metres_a_unit);
        let shift = object.placement.rotation * (now.centre * new_scale - was.centre * scale);
        properties.push(Property::Size(now.size_at(new_scale)));
        properties.push(Property::At(object.placement.at + shift));
    } else if let Some(aspect) = facts.aspect() {
        let width = (object.size.y * aspect).clamp(SIZES_M[0], SIZES_M[1]);
        properties.push(Property::Size(object.size.with_x(width)));
    }
    Ok(properties)
}
