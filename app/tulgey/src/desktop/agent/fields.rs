//! An object's fields, as `create` and `set` take them.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, ensure};
use glam::{Quat, Vec2, Vec3};
use serde::{Deserialize, Deserializer};
use tulgey_world::{
    Color, Dial, Kind, Line, Link, Material, Mesh, ObjectId, Outline, Property, SpaceId, Value,
};

use super::spaces::goal;
use super::stance::Stance;

const USUAL_WIDTH_M: f32 = 0.005;
const USUAL_DEPTH_M: f32 = 0.1;

/// Left out, null, or a value.
pub(super) type Nullable<T> = Option<Option<T>>;

pub(super) fn given<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(from).map(Some)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Fields {
    id: Option<ObjectId>,
    kind: Option<Kind>,
    name: Option<String>,
    at: Option<Vec3>,
    rotation: Option<Quat>,
    size: Option<Vec3>,
    color: Option<Color>,
    material: Option<Material>,
    locked: Option<bool>,
    physics: Option<bool>,
    /// `null` takes an object out of its group.
    #[serde(default, deserialize_with = "given")]
    parent: Nullable<ObjectId>,
    velocity: Option<Vec3>,
    spin: Option<Vec3>,
    text: Option<String>,
    outline: Option<Vec<Vec2>>,
    holes: Option<Vec<Vec<Vec2>>>,
    depth: Option<f32>,
    points: Option<Vec<Vec3>>,
    width: Option<f32>,
    /// `null` makes a dial as usual again.
    #[serde(default, deserialize_with = "given")]
    mass: Nullable<f32>,
    #[serde(default, deserialize_with = "given")]
    friction: Nullable<f32>,
    #[serde(default, deserialize_with = "given")]
    bounce: Nullable<f32>,
    #[serde(default, deserialize_with = "given")]
    swing: Nullable<f32>,
    #[serde(default, deserialize_with = "given")]
    speed: Nullable<f32>,
    #[serde(default, deserialize_with = "given")]
    strength: Nullable<f32>,
    #[serde(default, deserialize_with = "given")]
    stiffness: Nullable<f32>,
    #[serde(default, deserialize_with = "given")]
    damping: Nullable<f32>,
    #[serde(default, deserialize_with = "given")]
    length: Nullable<f32>,
    #[serde(default, deserialize_with = "given")]
    brightness: Nullable<f32>,
    #[serde(default, deserialize_with = "given")]
    range: Nullable<f32>,
    solid: Option<bool>,
    carries: Option<bool>,
    triangles: Option<Vec<[u16; 3]>>,
    /// The thing that a script's window is for.
    of: Option<ObjectId>,
    /// `null` makes one as its script has it.
    parameters: Option<BTreeMap<String, Option<Value>>>,
    pub(super) space: Option<SpaceId>,
    /// Where a portal leads.
    #[serde(default, deserialize_with = "given")]
    to: Nullable<String>,
    closed: Option<bool>,
}

impl Fields {
    pub(super) fn for_new(mut self, stance: &Stance) -> Result<(Kind, Vec<Property>)> {
        ensure!(self.id.is_none(), "A new object is given its \"id\", so leave that out.");
        let kind = self.kind.take().context(
            "\"create\" needs a \"kind\": box, sphere, cylinder, cone, group, note, board, \
             sketch, stroke, ink, tape, mesh, light, label, script, portal or mirror.",
        )?;
        require_no_file(kind)?;
        ensure!(!kind.is_joint(), "That kind holds something, so use \"join\".");
        ensure!(kind != Kind::Comment, "A comment has an author, so use \"comment\".");
        if kind == Kind::Sketch && self.size.is_none() {
            self.depth.get_or_insert(USUAL_DEPTH_M);
        }
        let mut properties = Vec::new();
        if let Some(host) = self.parent.flatten().filter(|_| kind.is_mark()) {
            let pinned_from_space = stance.pinned_from_space(Some(host))?;
            self.points
                .iter_mut()
                .flatten()
                .for_each(|it| *it = pinned_from_space.transform_point3(*it));
            properties.push(Property::Page(stance.object(host)?.content().page));
        }
        if let Some(of) = self.of.filter(|_| self.text.is_none()) {
            self.text = stance.object(of)?.source().map(|it| it.text().into());
        }
        if kind == Kind::Mesh {
            properties.push(self.mesh(&Mesh::default()));
        }
        if self.points.is_some() || self.width.is_some() {
            let (points, width) =
                (self.points.take().unwrap_or_default(), self.width.unwrap_or(USUAL_WIDTH_M));
            properties.push(Property::Line(Line { points, width }.into()));
        }
        properties.extend(self.properties(stance)?);
        Ok((kind, properties))
    }

    pub(super) fn for_old(mut self, stance: &Stance) -> Result<(ObjectId, Vec<Property>)> {
        let id = self.id.context("\"set\" needs the object's \"id\".")?;
        self.kind.map(require_no_file).transpose()?;
        let mut properties = Vec::new();
        if (self.points.is_some() || self.triangles.is_some())
            && let Some(old) = &stance.object(id)?.traits().mesh
        {
            properties.push(self.mesh(old));
        }
        if self.points.is_some() || self.width.is_some() {
            let old = stance.object(id)?.traits().line.clone().context("That has no points.")?;
            let points = self.points.take().map(|it| stance.as_kept(id, it)).transpose()?;
            let points = points.unwrap_or_else(|| old.points.clone());
            properties.push(Property::Line(
                Line { points, width: self.width.unwrap_or(old.width) }.into(),
            ));
        }
        properties.extend(self.properties(stance)?);
        Ok((id, properties))
    }

    fn mesh(&mut self, old: &Mesh) -> Property {
        let points = self.points.take().unwrap_or_else(|| old.points.clone());
        let triangles = self.triangles.take().unwrap_or_else(|| old.triangles.clone());
        Property::Mesh(Mesh { points, triangles }.into())
    }

    /// All but its line or mesh.
    fn properties(self, stance: &Stance) -> Result<impl Iterator<Item = Property> + use<>> {
        let link = self
            .to
            .map(|to| to.map(|to| goal(&to, stance).map(Link::to)).transpose())
            .transpose()?;
        ensure!(self.triangles.is_none(), "Only a mesh has \"triangles\".");
        ensure!(
            self.holes.is_none() || self.outline.is_some(),
            "\"holes\" come with their \"outline\"."
        );
        let rings =
            self.outline.map(|outside| [vec![outside], self.holes.unwrap_or_default()].concat());
        let outline = rings.map(|it| Outline::new(&it)).transpose().map_err(|why| anyhow!(why))?;
        let properties = [
            self.kind.map(Property::Kind),
            self.name.map(Property::Name),
            self.parent.map(Property::Parent),
            self.at.map(Property::At),
            self.rotation.map(Property::Rotation),
            outline.map(|it| Property::Outline(it.into())),
            self.size.map(Property::Size),
            self.depth.map(Property::Depth),
            self.color.map(Property::Color),
            self.material.map(Property::Material),
            self.locked.map(Property::Locked),
            self.physics.map(Property::Physics),
            self.velocity.map(Property::Velocity),
            self.spin.map(Property::Spin),
            self.text.map(Property::Text),
            self.solid.map(|is_solid| Property::Ghost(!is_solid)),
            self.carries.map(Property::Carries),
            self.of.map(Property::Subject),
            self.space.map(Property::Space),
            link.map(Property::Link),
            self.closed.map(Property::Closed),
        ];
        let dials = [
            (Dial::Mass, self.mass),
            (Dial::Friction, self.friction),
            (Dial::Bounce, self.bounce),
            (Dial::Swing, self.swing),
            (Dial::Speed, self.speed),
            (Dial::Strength, self.strength),
            (Dial::Stiffness, self.stiffness),
            (Dial::Damping, self.damping),
            (Dial::Length, self.length),
            (Dial::Brightness, self.brightness),
            (Dial::Range, self.range),
        ];
        let dials = dials.map(|(dial, value)| value.map(|it| Property::Dial(dial, it)));
        let parameters =
            self.parameters.into_iter().flatten().map(|(name, it)| Property::Parameter(name, it));
        Ok(properties.into_iter().chain(dials).flatten().chain(parameters))
    }
}

fn require_no_file(kind: Kind) -> Result<()> {
    let is_from_file = matches!(kind, Kind::Model | Kind::Picture | Kind::Pdf | Kind::Sound);
    ensure!(!is_from_file, "That kind is made from a file, so use \"import\".");
    Ok(())
}
