//! The values that can be set on an object, and the checks that each passes.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::placement::{position, rotation, size, speed};
use crate::record::Aspect;
use crate::{
    Color, Content, Dial, Files, Fit, Joint, Kind, Line, Link, Material, Mesh, Object, ObjectId,
    Outline, Pin, Playback, Script, Section, SpaceId, Value,
};

pub(crate) const MAX_NAME_CHARS: usize = 200;
const MAX_PARAMETERS: usize = 100;
const MAX_PARAMETER_ITEMS: usize = 256;

/// One value that can be set. Part of messages and documents, so it only gains variants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Property {
    Name(String),
    At(Vec3),
    Rotation(Quat),
    Size(Vec3),
    Color(Color),
    Physics(bool),
    Parent(Option<ObjectId>),
    Velocity(Vec3),
    Spin(Vec3),
    Kind(Kind),
    Files(Option<Files>),
    Text(String),
    Page(u32),
    Playback(Playback),
    Fit(Fit),
    Section(Option<Section>),
    /// Where it comes back to if it is lost at sea.
    Home(Vec3),
    Material(Material),
    Locked(bool),
    /// With no value, it is as usual.
    Dial(Dial, Option<f32>),
    /// A stroke's or a sketch's. Setting its size sets this.
    Scale(Vec3),
    /// How far a sketch is pulled, in metres.
    Depth(f32),
    Line(Arc<Line>),
    Outline(Arc<Outline>),
    Joint(Joint),
    Pin(Pin),
    Resolved(bool),
    Ghost(bool),
    Carries(bool),
    Mesh(Arc<Mesh>),
    Script(Option<Arc<Script>>),
    /// With no value, it is as its script has it.
    Parameter(String, Option<Value>),
    Parameters(BTreeMap<String, Value>),
    Subject(ObjectId),
    Link(Option<Arc<Link>>),
    Closed(bool),
    /// A root's. Its parts and marks go with it.
    Space(SpaceId),
}

impl Property {
    /// The value in the one form that the island keeps it in.
    pub(crate) fn checked(self) -> Result<Self, String> {
        Ok(match self {
            Self::Name(name) if name.chars().count() > MAX_NAME_CHARS => {
                return Err(format!("A name may have at most {MAX_NAME_CHARS} characters."));
            }
            Self::At(at) => Self::At(position(at)?),
            Self::Home(at) => Self::Home(position(at)?),
            Self::Rotation(turn) => Self::Rotation(rotation(turn)?),
            Self::Size(sides) => Self::Size(size(sides)?),
            Self::Depth(depth) => Self::Depth(size(Vec3::splat(depth))?.z),
            Self::Scale(scale) if !scale.to_array().iter().all(|it| (1e-7..=1e7).contains(it)) => {
                return Err("A scale must be more than zero, and not huge.".into());
            }
            Self::Velocity(velocity) => Self::Velocity(speed(velocity)?),
            Self::Spin(spin) => Self::Spin(speed(spin)?),
            Self::Files(files) => Self::Files(files.map(Files::checked).transpose()?),
            Self::Text(text) => Self::Text(Content::checked_text(text)?),
            Self::Fit(fit) => Self::Fit(fit.checked()?),
            Self::Section(section) => Self::Section(section.map(Section::checked).transpose()?),
            Self::Dial(dial, value) => {
                Self::Dial(dial, value.map(|it| dial.checked(it)).transpose()?)
            }
            Self::Line(line) => Self::Line(Arc::unwrap_or_clone(line).checked()?.into()),
            Self::Outline(outline) => {
                Self::Outline(Arc::unwrap_or_clone(outline).checked()?.into())
            }
            Self::Joint(joint) => Self::Joint(joint.checked()?),
            Self::Pin(pin) => Self::Pin(pin.checked()?),
            Self::Mesh(mesh) => Self::Mesh(Arc::unwrap_or_clone(mesh).checked()?.into()),
            Self::Link(Some(link)) => {
                Self::Link(Some(Arc::unwrap_or_clone(link).checked()?.into()))
            }
            Self::Script(Some(ref script)) if !script.rules.is_empty() => {
                Script::of_rules(script.rules.clone()).map(|_| self)?
            }
            Self::Name(_)
            | Self::Color(_)
            | Self::Physics(_)
            | Self::Parent(_)
            | Self::Kind(_)
            | Self::Page(_)
            | Self::Playback(_)
            | Self::Material(_)
            | Self::Locked(_)
            | Self::Scale(_)
            | Self::Resolved(_)
            | Self::Ghost(_)
            | Self::Carries(_)
            | Self::Script(_)
            | Self::Parameter(..)
            | Self::Parameters(_)
            | Self::Subject(_)
            | Self::Link(None)
            | Self::Closed(_)
            | Self::Space(_) => self,
        })
    }

    pub(crate) fn aspect(&self) -> Aspect {
        match self {
            Self::Name(_) => Aspect::Name,
            Self::At(_) | Self::Rotation(_) | Self::Velocity(_) | Self::Spin(_) | Self::Home(_) => {
                Aspect::Place
            }
            Self::Size(_) | Self::Scale(_) | Self::Depth(_) => Aspect::Size,
            Self::Color(_) => Aspect::Color,
            Self::Physics(_) => Aspect::Physics,
            Self::Parent(_) => Aspect::Parent,
            Self::Kind(_) => Aspect::Kind,
            Self::Files(_) => Aspect::Files,
            Self::Text(_) => Aspect::Text,
            Self::Page(_) => Aspect::Page,
            Self::Playback(_) => Aspect::Playback,
            Self::Fit(_) => Aspect::Fit,
            Self::Section(_) => Aspect::Section,
            Self::Material(_) => Aspect::Material,
            Self::Locked(_) => Aspect::Lock,
            Self::Dial(dial, _) => Aspect::Dial(*dial),
            Self::Line(_) => Aspect::Line,
            Self::Outline(_) => Aspect::Outline,
            Self::Joint(_) => Aspect::Joint,
            Self::Pin(_) => Aspect::Pin,
            Self::Resolved(_) => Aspect::Resolved,
            Self::Ghost(_) => Aspect::Ghost,
            Self::Carries(_) => Aspect::Carries,
            Self::Mesh(_) => Aspect::Mesh,
            Self::Script(_) => Aspect::Script,
            Self::Parameter(..) | Self::Parameters(_) => Aspect::Parameters,
            Self::Subject(_) => Aspect::Subject,
            Self::Link(_) => Aspect::Link,
            Self::Closed(_) => Aspect::Closed,
            Self::Space(_) => Aspect::Place,
        }
    }

    /// Says so if this kind of object has no such thing.
    fn require_on(&self, kind: Kind) -> Result<(), String> {
        let (suits, what) = match self {
            Self::Dial(dial, _) => (Dial::of(kind).contains(dial), dial.word()),
            Self::Scale(_) => (kind.is_drawn(), "scale".into()),
            Self::Depth(_) => (kind == Kind::Sketch, "depth".into()),
            Self::Outline(_) => (kind == Kind::Sketch, "outline".into()),
            Self::Line(_) => {
                (matches!(kind, Kind::Stroke | Kind::Ink | Kind::Tape), "points".into())
            }
            Self::Joint(_) => (kind.is_joint(), "ends".into()),
            Self::Link(Some(_)) | Self::Closed(true) => {
                (kind == Kind::Portal, "opening to go through".into())
            }
            Self::Mesh(_) => (kind == Kind::Mesh, "triangles".into()),
            Self::Subject(_) => (kind == Kind::Script, "script to show".into()),
            Self::Script(_) => {
                (!kind.is_mark() && kind != Kind::Script, "script of its own".into())
            }
            Self::Pin(_) | Self::Resolved(_) => {
                (kind == Kind::Comment, "comment to resolve or pin".into())
            }
            _ if matches!(self.aspect(), Aspect::Place | Aspect::Size | Aspect::Physics) => {
                (!kind.is_mark(), "place, size or physics of its own".into())
            }
            _ => return Ok(()),
        };
        suits.then_some(()).ok_or_else(|| format!("That {} has no {what}.", kind.word()))
    }
}

impl Aspect {
    /// Whether rapier has to hear of a change to it.
    pub(crate) fn is_physical(self) -> bool {
        use Aspect::*;
        let is_scripts = matches!(self, Carries | Mesh | Script | Parameters | Subject);
        !is_scripts
            && !matches!(self, Name | Color | Text | Material | Lock | Resolved | Link | Closed)
    }
}

impl Object {
    /// Checks and sets these, in order.
    pub(crate) fn set_all(&mut self, properties: Vec<Property>) -> Result<(), String> {
        self.set_some(properties)?;
        let set = &self.traits().parameters;
        let is_small = |(name, it): (&String, &Value)| {
            name.len() <= MAX_NAME_CHARS && it.items() <= MAX_PARAMETER_ITEMS
        };
        if set.len() > MAX_PARAMETERS || !set.iter().all(is_small) {
            return Err(format!(
                "At most {MAX_PARAMETERS} parameters can be set, each of up to 4,000 bytes."
            ));
        }
        self.settle()
    }

    /// The same, with more to come before it has to be whole.
    pub(crate) fn set_some(&mut self, properties: Vec<Property>) -> Result<(), String> {
        // Far more than there are kinds of them.
        if properties.len() > 64 {
            return Err("One message may set at most 64 properties.".into());
        }
        for property in properties {
            property.require_on(self.kind)?;
            if let Property::Kind(kind) = property
                && kind != self.kind
                && [kind, self.kind].iter().any(|it| {
                    it.is_mark() || it.is_drawn() || matches!(it, Kind::Script | Kind::Portal)
                })
            {
                return Err(format!(
                    "That {} can't become another kind of thing.",
                    self.kind.word()
                ));
            }
            self.set(property.checked()?);
        }
        Ok(())
    }

    /// Sets a checked value.
    pub(crate) fn set(&mut self, property: Property) {
        match property {
            Property::Name(name) => self.name = name,
            Property::At(at) => (self.placement.at, self.home) = (at, at),
            Property::Home(at) => self.home = at,
            Property::Rotation(turn) => self.placement.rotation = turn,
            Property::Size(size) => match self.drawn_bounds() {
                Some([least, most]) => self.set(Property::Scale(size / (most - least))),
                None => self.size = size,
            },
            Property::Depth(depth) => {
                self.set(Property::Scale(self.traits().scale().with_z(depth)))
            }
            Property::Color(color) => self.color = color,
            Property::Physics(on) => self.physics = on,
            Property::Parent(parent) => self.parent = parent,
            Property::Velocity(velocity) => self.velocity = velocity,
            Property::Spin(spin) => self.spin = spin,
            Property::Kind(kind) => {
                self.kind = kind;
                self.with_traits(|it| it.dials.retain(|dial, _| Dial::of(kind).contains(dial)));
            }
            Property::Files(files) => self.with_content(|it| it.files = files),
            Property::Text(text) => self.with_content(|it| it.text = text),
            Property::Page(page) => self.with_content(|it| it.page = page),
            Property::Playback(now) => self.with_content(|it| it.playback = now),
            Property::Fit(fit) => self.with_content(|it| it.fit = fit),
            Property::Section(cut) => self.with_content(|it| it.section = cut),
            Property::Material(material) => self.with_traits(|it| it.material = material),
            Property::Locked(on) => self.with_traits(|it| it.is_locked = on),
            Property::Dial(dial, Some(value)) => {
                self.with_traits(|it| _ = it.dials.insert(dial, value))
            }
            Property::Dial(dial, None) => self.with_traits(|it| _ = it.dials.remove(&dial)),
            Property::Scale(scale) => {
                self.with_traits(|it| it.scale = (scale != Vec3::ONE).then_some(scale))
            }
            Property::Line(line) => self.with_traits(|it| it.line = Some(line)),
            Property::Outline(outline) => self.with_traits(|it| it.outline = Some(outline)),
            Property::Joint(joint) => self.with_traits(|it| it.joint = Some(joint)),
            Property::Pin(pin) => self.with_traits(|it| it.pin = Some(pin)),
            Property::Resolved(on) => self.with_traits(|it| it.is_resolved = on),
            Property::Ghost(on) => self.with_traits(|it| it.is_ghost = on),
            Property::Carries(on) => self.with_traits(|it| it.carries = on),
            Property::Mesh(mesh) => self.with_traits(|it| it.mesh = Some(mesh)),
            Property::Script(script) => self.with_traits(|it| it.script = script),
            Property::Parameter(name, Some(value)) => {
                self.with_traits(|it| _ = it.parameters.insert(name, value))
            }
            Property::Parameter(name, None) => {
                self.with_traits(|it| _ = it.parameters.remove(&name))
            }
            Property::Parameters(all) => self.with_traits(|it| it.parameters = all),
            Property::Subject(id) => self.with_traits(|it| it.subject = Some(id)),
            Property::Link(link) => self.with_traits(|it| it.link = link),
            Property::Closed(on) => self.with_traits(|it| it.is_closed = on),
            Property::Space(space) => self.space = space,
        }
    }

    /// What would put an aspect back as it is now.
    pub(crate) fn get(&self, aspect: Aspect) -> Vec<Property> {
        let (content, traits) = (self.content(), self.traits());
        let one = match aspect {
            Aspect::Place => {
                return vec![
                    Property::At(self.placement.at),
                    Property::Rotation(self.placement.rotation),
                    Property::Velocity(self.velocity),
                    Property::Spin(self.spin),
                    Property::Home(self.home),
                    Property::Space(self.space),
                ];
            }
            Aspect::Kind => Some(Property::Kind(self.kind)),
            Aspect::Name => Some(Property::Name(self.name.clone())),
            Aspect::Parent => Some(Property::Parent(self.parent)),
            Aspect::Size if self.kind.is_drawn() => Some(Property::Scale(traits.scale())),
            Aspect::Size => Some(Property::Size(self.size)),
            Aspect::Color => Some(Property::Color(self.color)),
            Aspect::Physics => Some(Property::Physics(self.physics)),
            Aspect::Material => Some(Property::Material(traits.material)),
            Aspect::Lock => Some(Property::Locked(traits.is_locked)),
            Aspect::Dial(dial) => Some(Property::Dial(dial, traits.dial(dial))),
            Aspect::Files => Some(Property::Files(content.files.clone())),
            Aspect::Text => Some(Property::Text(content.text.clone())),
            Aspect::Page => Some(Property::Page(content.page)),
            Aspect::Playback => Some(Property::Playback(content.playback)),
            Aspect::Fit => Some(Property::Fit(content.fit)),
            Aspect::Section => Some(Property::Section(content.section)),
            Aspect::Line => traits.line.clone().map(Property::Line),
            Aspect::Outline => traits.outline.clone().map(Property::Outline),
            Aspect::Joint => traits.joint.map(Property::Joint),
            Aspect::Pin => traits.pin.map(Property::Pin),
            Aspect::Resolved => Some(Property::Resolved(traits.is_resolved)),
            Aspect::Ghost => Some(Property::Ghost(traits.is_ghost)),
            Aspect::Carries => Some(Property::Carries(traits.carries)),
            Aspect::Mesh => traits.mesh.clone().map(Property::Mesh),
            Aspect::Script => Some(Property::Script(traits.script.clone())),
            Aspect::Parameters => Some(Property::Parameters(traits.parameters.clone())),
            Aspect::Subject => traits.subject.map(Property::Subject),
            Aspect::Link => Some(Property::Link(traits.link.clone())),
            Aspect::Closed => Some(Property::Closed(traits.is_closed)),
        };
        one.into_iter().collect()
    }

    /// How it differs from a new object of its kind.
    pub(crate) fn properties(&self) -> Vec<Property> {
        use Aspect::*;
        let mut aspects = vec![Name, Parent, Place, Line, Outline, Mesh, Size, Color, Physics];
        if self.content.is_some() {
            aspects.extend([Files, Text, Page, Playback, Fit, Section]);
        }
        if let Some(traits) = &self.traits {
            aspects.extend([Material, Lock, Joint, Pin, Resolved]);
            aspects.extend([Ghost, Carries, Script, Parameters, Subject, Link, Closed]);
            aspects.extend(traits.dials.keys().copied().map(Dial));
        }
        let new = Self::new(self.space, self.kind);
        let differing = aspects.into_iter().flat_map(|aspect| {
            let (mut ours, theirs) = (self.get(aspect), new.get(aspect));
            ours.retain(|it| match it {
                Property::Home(home) => *home != self.placement.at,
                _ => !theirs.contains(it),
            });
            ours
        });
        differing.collect()
    }
}
