//! An object, and the checks that every value passes on its way into the island.

use std::fmt;
use std::mem::replace;
use std::ops::Mul;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use glam::{Quat, Vec3};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Content, Files, Fit, ObjectId, Playback, Section, SpaceId};

/// Further out than this, 32-bit positions are coarser than a millimetre.
pub(crate) const FARTHEST_M: f32 = 10_000.0;
pub(crate) const SIZES_M: [f32; 2] = [0.001, 1000.0];
/// In metres or radians a second.
pub(crate) const FASTEST: f32 = 100.0;
pub(crate) const MAX_NAME_CHARS: usize = 200;

/// Part of messages and documents, so it only gains variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Box,
    Sphere,
    /// Its axis is y.
    Cylinder,
    /// Has no shape of its own, and holds its parts together.
    Group,
    Model,
    Picture,
    Pdf,
    Sound,
    Note,
    /// Shows a live screen while somebody shares one there.
    Screen,
}

impl Kind {
    /// Whether it is flat content in a frame, which faces +z.
    pub fn is_window(self) -> bool {
        matches!(self, Self::Picture | Self::Pdf | Self::Sound | Self::Note | Self::Screen)
    }
}

/// sRGB. People write it as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub [u8; 3]);

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [r, g, b] = self.0;
        write!(f, "#{r:02x}{g:02x}{b:02x}")
    }
}

impl FromStr for Color {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits = text.trim().strip_prefix('#');
        let digits = digits.filter(|it| it.len() == 6 && it.bytes().all(|c| c.is_ascii_hexdigit()));
        let [_, r, g, b] = digits
            .and_then(|digits| u32::from_str_radix(digits, 16).ok())
            .ok_or_else(|| format!("{text:.40?} is not a colour like \"#ff8800\""))?
            .to_be_bytes();
        Ok(Self([r, g, b]))
    }
}

impl Serialize for Color {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() { to.collect_str(self) } else { self.0.serialize(to) }
    }
}

impl<'de> Deserialize<'de> for Color {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if from.is_human_readable() {
            String::deserialize(from)?.parse().map_err(de::Error::custom)
        } else {
            Deserialize::deserialize(from).map(Self)
        }
    }
}

/// Where an object's centre is, and how it is turned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    pub at: Vec3,
    pub rotation: Quat,
}

impl Placement {
    pub(crate) fn checked(self) -> Result<Self, String> {
        Ok(Self { at: position(self.at)?, rotation: rotation(self.rotation)? })
    }
}

impl Mul for Placement {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self { at: self.at + self.rotation * inner.at, rotation: self.rotation * inner.rotation }
    }
}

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
}

impl Property {
    /// The value in the one form that the island keeps it in.
    pub(crate) fn checked(self) -> Result<Self, String> {
        Ok(match self {
            Self::Name(name) if name.chars().count() > MAX_NAME_CHARS => {
                return Err(format!("A name may have at most {MAX_NAME_CHARS} characters."));
            }
            Self::At(at) => Self::At(position(at)?),
            Self::Rotation(turn) => Self::Rotation(rotation(turn)?),
            Self::Size(size) => {
                let [least, most] = SIZES_M;
                if !size.to_array().iter().all(|side| (least..=most).contains(side)) {
                    return Err(format!("Each side of a size must be from {least} to {most} m."));
                }
                Self::Size(size)
            }
            Self::Velocity(velocity) => Self::Velocity(speed(velocity)?),
            Self::Spin(spin) => Self::Spin(speed(spin)?),
            Self::Files(files) => Self::Files(files.map(Files::checked).transpose()?),
            Self::Text(text) => Self::Text(Content::checked_text(text)?),
            Self::Fit(fit) => Self::Fit(fit.checked()?),
            Self::Section(section) => Self::Section(section.map(Section::checked).transpose()?),
            Self::Name(_)
            | Self::Color(_)
            | Self::Physics(_)
            | Self::Parent(_)
            | Self::Kind(_)
            | Self::Page(_)
            | Self::Playback(_) => self,
        })
    }

    /// Whether rapier has to hear of a change to it.
    pub(crate) fn is_physical(&self) -> bool {
        !matches!(self, Self::Name(_) | Self::Color(_) | Self::Text(_))
    }
}

/// NaN is outside every range. Adding zero turns −0.0, which CPUs treat unalike, into 0.0.
pub(crate) fn within(vector: Vec3, limit: f32) -> Option<Vec3> {
    vector.to_array().iter().all(|part| part.abs() <= limit).then(|| vector + Vec3::ZERO)
}

pub(crate) fn position(at: Vec3) -> Result<Vec3, String> {
    within(at, FARTHEST_M)
        .ok_or_else(|| format!("A position must be within {FARTHEST_M} m of the origin."))
}

fn speed(rate: Vec3) -> Result<Vec3, String> {
    within(rate, FASTEST)
        .ok_or_else(|| format!("A velocity or spin may be at most {FASTEST} on each axis."))
}

fn rotation(turn: Quat) -> Result<Quat, String> {
    let length = turn.length();
    if !(1e-3..1e6).contains(&length) {
        return Err("A rotation must be a quaternion [x, y, z, w] that is not zero.".into());
    }
    // One that is already a unit keeps its bits, so that saving and opening changes nothing.
    let unit = if (length - 1.0).abs() < 1e-5 { turn } else { turn / length };
    Ok(Quat::from_array(unit.to_array().map(|part| part + 0.0)))
}

/// A node of a space's tree. A root and all below it move as one rigid thing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Object {
    pub space: SpaceId,
    pub kind: Kind,
    pub name: String,
    pub parent: Option<ObjectId>,
    /// In its parent, or for a root in its space.
    pub placement: Placement,
    /// Full extents. They don't scale its parts.
    pub size: Vec3,
    pub color: Color,
    /// Whether it is loose: it falls, and can be knocked. Only a root's counts.
    pub physics: bool,
    pub velocity: Vec3,
    pub spin: Vec3,
    /// Where it was last put by an edit. It comes back there if it is lost at sea.
    pub(crate) home: Vec3,
    /// Absent while it is all as in a new object, which keeps a plain shape small.
    pub(crate) content: Option<Arc<Content>>,
}

impl Object {
    pub(crate) fn new(space: SpaceId, kind: Kind) -> Self {
        let (at, size, color) = match kind {
            Kind::Note => (Vec3::Y * 1.4, Vec3::new(0.4, 0.4, 0.02), [0xff, 0xf0, 0xa8]),
            _ if kind.is_window() => (Vec3::Y * 1.4, Vec3::new(1.2, 0.8, 0.02), [0xff; 3]),
            _ => (Vec3::Y * 0.25, Vec3::splat(0.5), [0xce, 0x9a, 0x60]),
        };
        Self {
            space,
            kind,
            name: String::new(),
            parent: None,
            placement: Placement { at, rotation: Quat::IDENTITY },
            size,
            color: Color(color),
            physics: false,
            velocity: Vec3::ZERO,
            spin: Vec3::ZERO,
            home: at,
            content: None,
        }
    }

    pub fn content(&self) -> &Arc<Content> {
        static EMPTY: LazyLock<Arc<Content>> = LazyLock::new(Arc::default);
        self.content.as_ref().unwrap_or(&EMPTY)
    }

    fn swap<T>(&mut self, field: impl FnOnce(&mut Content) -> &mut T, value: T) -> T {
        let before = replace(field(Arc::make_mut(self.content.get_or_insert_default())), value);
        self.content.take_if(|content| **content == Content::default());
        before
    }

    /// Sets a checked value, and gives the one before.
    pub(crate) fn set(&mut self, property: Property) -> Property {
        match property {
            Property::Name(name) => Property::Name(replace(&mut self.name, name)),
            Property::At(at) => {
                self.home = at;
                Property::At(replace(&mut self.placement.at, at))
            }
            Property::Rotation(turn) => {
                Property::Rotation(replace(&mut self.placement.rotation, turn))
            }
            Property::Size(size) => Property::Size(replace(&mut self.size, size)),
            Property::Color(color) => Property::Color(replace(&mut self.color, color)),
            Property::Physics(on) => Property::Physics(replace(&mut self.physics, on)),
            Property::Parent(parent) => Property::Parent(replace(&mut self.parent, parent)),
            Property::Velocity(velocity) => {
                Property::Velocity(replace(&mut self.velocity, velocity))
            }
            Property::Kind(kind) => Property::Kind(replace(&mut self.kind, kind)),
            Property::Spin(spin) => Property::Spin(replace(&mut self.spin, spin)),
            Property::Files(files) => Property::Files(self.swap(|it| &mut it.files, files)),
            Property::Text(text) => Property::Text(self.swap(|it| &mut it.text, text)),
            Property::Page(page) => Property::Page(self.swap(|it| &mut it.page, page)),
            Property::Playback(now) => Property::Playback(self.swap(|it| &mut it.playback, now)),
            Property::Fit(fit) => Property::Fit(self.swap(|it| &mut it.fit, fit)),
            Property::Section(cut) => Property::Section(self.swap(|it| &mut it.section, cut)),
        }
    }

    /// All that is needed to make it again.
    pub(crate) fn properties(&self) -> Vec<Property> {
        let mut all = vec![
            Property::Name(self.name.clone()),
            Property::Parent(self.parent),
            Property::At(self.placement.at),
            Property::Rotation(self.placement.rotation),
            Property::Size(self.size),
            Property::Color(self.color),
            Property::Physics(self.physics),
            Property::Velocity(self.velocity),
            Property::Spin(self.spin),
        ];
        if let Some(content) = &self.content {
            all.extend([
                Property::Files(content.files.clone()),
                Property::Text(content.text.clone()),
                Property::Page(content.page),
                Property::Playback(content.playback),
                Property::Fit(content.fit),
                Property::Section(content.section),
            ]);
        }
        all
    }
}
