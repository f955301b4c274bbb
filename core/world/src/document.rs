//! The world's part of the document, which `docs/document.md` describes. These are stored types:
//! every later version reads them, so a new field needs a default, and any other change a migration.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use tulgey_teatime::Time;

use crate::chat::MOST_REMARKS;
use crate::edit::{Blueprint, Edit, History};
use crate::object::{FARTHEST_M, FASTEST, within};
use crate::space::{EARTH, Space};
use crate::{
    Color, Files, Fit, Grip, Kind, ObjectId, Person, PersonId, Playback, Property, Remark, Section,
    Setting, SpaceId, Tour, World,
};

/// Version 2 only added fields and kinds.
const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Document {
    version: u32,
    spaces: BTreeMap<SpaceId, StoredSpace>,
    #[serde(default)]
    objects: BTreeMap<ObjectId, StoredObject>,
    #[serde(default)]
    people: BTreeMap<PersonId, Person>,
    #[serde(default)]
    grips: BTreeMap<ObjectId, Grip>,
    #[serde(default)]
    next_step_us: Option<Time>,
    #[serde(default)]
    history: History,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    chat: Vec<Remark>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tour: Option<Tour>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredSpace {
    setting: Setting,
    gravity: Option<Vec3>,
}

/// What is left out is as in a new object.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredObject {
    kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    space: Option<SpaceId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parent: Option<ObjectId>,
    at: Option<Vec3>,
    rotation: Option<Quat>,
    size: Option<Vec3>,
    color: Option<Color>,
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
}

fn unless<T: PartialEq>(value: T, usual: T) -> Option<T> {
    (value != usual).then_some(value)
}

impl Document {
    pub(crate) fn of(world: &World) -> Self {
        let space = |it: &Space| StoredSpace { setting: it.setting, gravity: Some(it.gravity) };
        let objects = world.tree.iter().map(|(id, object)| {
            let content = object.content();
            let stored = StoredObject {
                kind: object.kind,
                name: unless(object.name.clone(), String::new()),
                space: unless(object.space, SpaceId::HOME),
                parent: object.parent,
                at: Some(object.placement.at),
                rotation: Some(object.placement.rotation),
                size: Some(object.size),
                color: Some(object.color),
                physics: Some(object.physics),
                velocity: unless(object.velocity, Vec3::ZERO),
                spin: unless(object.spin, Vec3::ZERO),
                home: unless(object.home, object.placement.at),
                files: content.files.clone(),
                text: unless(content.text.clone(), String::new()),
                page: unless(content.page, 0),
                playback: unless(content.playback, Playback::default()),
                fit: unless(content.fit, Fit::default()),
                section: content.section,
            };
            (id, stored)
        });
        Self {
            version: VERSION,
            spaces: world.spaces.iter().map(|(id, it)| (*id, space(it))).collect(),
            objects: objects.collect(),
            people: world.people.clone(),
            grips: world.grips.clone(),
            next_step_us: world.next_step,
            history: world.history.clone(),
            chat: world.chat.clone(),
            tour: world.tour,
        }
    }

    /// Every value passes the checks that it would in a message.
    pub(crate) fn into_world(self) -> Result<World, String> {
        if self.version > VERSION {
            return Err("it was written by a newer version, so update this program".into());
        } else if !self.spaces.contains_key(&SpaceId::HOME) {
            return Err(format!("it lacks the space {}, where people arrive", SpaceId::HOME));
        }
        let (people, history, next_step) = (self.people, self.history, self.next_step_us);
        let mut world = World { people, history, next_step, ..World::default() };
        for (id, space) in self.spaces {
            let gravity = within(space.gravity.unwrap_or(EARTH), FASTEST);
            let gravity =
                gravity.ok_or_else(|| format!("space {id}: its gravity is over {FASTEST}"))?;
            if matches!(space.setting, Setting::Inside { origin, .. } if !origin.is_finite()) {
                return Err(format!("space {id}: its origin is out of range"));
            }
            world.spaces.insert(id, Space::new(space.setting, gravity));
        }
        let mut links = Vec::new();
        for (id, object) in self.objects {
            links.extend(object.parent.map(|parent| (id, parent)));
            let home = object.home.and_then(|home| within(home, FARTHEST_M));
            world.apply(Edit::Insert(vec![object.blueprint(id)]), &mut drop).map_err(about(id))?;
            if let (Some(object), Some(home)) = (world.tree.moving(id), home) {
                object.home = home;
            }
        }
        for (id, parent) in links {
            let properties = vec![Property::Parent(Some(parent))];
            world.apply(Edit::Set { id, properties }, &mut drop).map_err(about(id))?;
        }
        for (id, grip) in self.grips {
            let target = world.tree.find(id).and(grip.target.checked()).map_err(about(id))?;
            world.grips.insert(id, Grip { target, ..grip });
        }
        world.tour = self.tour.filter(|tour| {
            world.spaces.contains_key(&tour.space()) && within(tour.spot, FARTHEST_M).is_some()
        });
        let too_many = self.chat.len().saturating_sub(MOST_REMARKS);
        for (number, remark) in (1..).zip(self.chat).skip(too_many) {
            let about =
                |why: String| format!("chat message {number}: {}", why.trim_end_matches('.'));
            let name = Person::check_name(&remark.name).map_err(about)?;
            let text = Remark::check_text(&remark.text).map_err(about)?;
            world.chat.push(Remark { name, text, ..remark });
        }
        Ok(world)
    }
}

fn about(id: ObjectId) -> impl Fn(String) -> String {
    move |why| format!("object {id}: {}", why.trim_end_matches('.'))
}

impl StoredObject {
    fn blueprint(self, id: ObjectId) -> Blueprint {
        let properties = [
            self.name.map(Property::Name),
            self.at.map(Property::At),
            self.rotation.map(Property::Rotation),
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
        ];
        let space = self.space.unwrap_or(SpaceId::HOME);
        Blueprint {
            id,
            space,
            kind: self.kind,
            properties: properties.into_iter().flatten().collect(),
        }
    }
}
