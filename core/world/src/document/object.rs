//! An object as the document has it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::unless;
use crate::editing::Blueprint;
use crate::placement::{FARTHEST_M, within};
use crate::record::Record;
use crate::script::Activity;
use crate::{
    Color, Dial, Files, Fit, Joint, Kind, Line, Link, Material, Mesh, Object, ObjectId, Outline,
    Pin, Playback, Property, Script, Section, SpaceId, Value,
};

/// What is left out is as in a new object.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredObject {
    kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    space: Option<SpaceId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) parent: Option<ObjectId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<Vec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rotation: Option<Quat>,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<Vec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    color: Option<Color>,
    #[serde(skip_serializing_if = "Option::is_none")]
    physics: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    velocity: Option<Vec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spin: Option<Vec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    home: Option<Vec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    files: Option<Files>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    playback: Option<Playback>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fit: Option<Fit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    section: Option<Section>,
    #[serde(skip_serializing_if = "Option::is_none")]
    material: Option<Material>,
    #[serde(skip_serializing_if = "Option::is_none")]
    locked: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dials: Option<BTreeMap<Dial, f32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<Arc<Line>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outline: Option<Arc<Outline>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scale: Option<Vec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    joint: Option<Joint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pin: Option<Pin>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resolved: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    record: Option<Arc<Record>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ghost: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    carries: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mesh: Option<Arc<Mesh>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    script: Option<Arc<Script>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parameters: Option<BTreeMap<String, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    subject: Option<ObjectId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    activity: Option<Arc<Activity>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    link: Option<Arc<Link>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    closed: Option<bool>,
}

impl StoredObject {
    pub(super) fn of(object: &Object) -> Self {
        let (content, traits, is_placed) =
            (object.content(), object.traits(), !object.kind.is_mark());
        Self {
            kind: object.kind,
            name: unless(object.name.clone(), String::new()),
            space: unless(object.space, SpaceId::HOME),
            parent: object.parent,
            at: is_placed.then_some(object.placement.at),
            rotation: is_placed.then_some(object.placement.rotation),
            size: (is_placed && !object.kind.is_drawn()).then_some(object.size),
            color: Some(object.color),
            physics: is_placed.then_some(object.physics),
            velocity: unless(object.velocity, Vec3::ZERO),
            spin: unless(object.spin, Vec3::ZERO),
            home: unless(object.home, object.placement.at),
            files: content.files.clone(),
            text: unless(content.text.clone(), String::new()),
            page: unless(content.page, 0),
            playback: unless(content.playback, Playback::default()),
            fit: unless(content.fit, Fit::default()),
            section: content.section,
            material: unless(traits.material, Material::default()),
            locked: unless(traits.is_locked, false),
            dials: unless(traits.dials.clone(), BTreeMap::new()),
            line: traits.line.clone(),
            outline: traits.outline.clone(),
            scale: traits.scale,
            joint: traits.joint,
            pin: traits.pin,
            resolved: unless(traits.is_resolved, false),
            record: object.record.clone(),
            ghost: unless(traits.is_ghost, false),
            carries: unless(traits.carries, false),
            mesh: traits.mesh.clone(),
            script: traits.script.clone(),
            parameters: unless(traits.parameters.clone(), BTreeMap::new()),
            subject: traits.subject,
            activity: object.activity.clone(),
            link: traits.link.clone(),
            closed: unless(traits.is_closed, false),
        }
    }

    pub(super) fn blueprint(self, id: ObjectId) -> Blueprint {
        let properties = [
            self.name.map(Property::Name),
            Some(Property::Parent(self.parent)),
            self.at.map(Property::At),
            self.home.and_then(|home| within(home, FARTHEST_M)).map(Property::Home),
            self.rotation.map(Property::Rotation),
            self.line.map(Property::Line),
            self.outline.map(Property::Outline),
            self.mesh.map(Property::Mesh),
            self.scale.map(Property::Scale),
            self.size.map(Property::Size),
            self.color.map(Property::Color),
            self.physics.map(Property::Physics),
            self.velocity.map(Property::Velocity),
            self.spin.map(Property::Spin),
            self.files.map(|files| Property::Files(Some(files))),
            self.text.map(Property::Text),
            self.page.map(Property::Page),
            self.playback.map(Property::Playback),
            self.fit.map(Property::Fit),
            self.section.map(|section| Property::Section(Some(section))),
            self.material.map(Property::Material),
            self.locked.map(Property::Locked),
            self.joint.map(Property::Joint),
            self.pin.map(Property::Pin),
            self.resolved.map(Property::Resolved),
            self.ghost.map(Property::Ghost),
            self.carries.map(Property::Carries),
            self.script.map(|script| Property::Script(Some(script))),
            self.parameters.map(Property::Parameters),
            self.subject.map(Property::Subject),
            self.link.map(|link| Property::Link(Some(link))),
            self.closed.map(Property::Closed),
        ];
        let dials =
            self.dials.into_iter().flatten().map(|(dial, it)| Property::Dial(dial, Some(it)));
        Blueprint {
            id,
            space: self.space.unwrap_or(SpaceId::HOME),
            kind: self.kind,
            properties: properties.into_iter().flatten().chain(dials).collect(),
            record: self.record,
            activity: self.activity,
        }
    }
}
