//! A component: an object with its parts, scripts and parameters, apart from any world.
//! `docs/components.md` describes its file. Every later version reads that, so fields are only added.

mod building;
mod reading;
mod shelf;
mod taking;

use std::collections::BTreeMap;

use glam::{Quat, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::{Color, Dial, File, Fit, Kind, Material, Object, Rule, Source, SpaceId, Value};
pub use shelf::shelf;

const VERSION: u32 = 1;

/// A file that a part shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attachment {
    pub name: String,
    pub base64: String,
}

/// Declares a struct whose fields may all be left out of its file.
macro_rules! sparse {
    ($(#[$doc:meta])* pub struct $name:ident { $($(#[$meta:meta])* $visibility:vis $field:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $($(#[$meta])* #[serde(skip_serializing_if = "Option::is_none")] $visibility $field: Option<$type>,)*
        }
    };
}

sparse! {
    /// Its parts are components too. What is left out is as in a new object.
    pub struct Component {
        /// The file's version.
        tulgey_component: u32,
        pub name: String,
        pub about: String,
        kind: Kind,
        /// In its parent, or from the spot that it is put on.
        #[serde(deserialize_with = "reading::place")]
        at: Vec3,
        #[serde(deserialize_with = "reading::turn")]
        rotation: Quat,
        #[serde(deserialize_with = "reading::sides")]
        size: Vec3,
        #[serde(deserialize_with = "reading::color")]
        color: Color,
        material: Material,
        physics: bool,
        solid: bool,
        carries: bool,
        locked: bool,
        dials: BTreeMap<Dial, f32>,
        text: String,
        /// From 1.
        page: u32,
        outline: Vec<Vec2>,
        holes: Vec<Vec<Vec2>>,
        /// A joint's are where it is on its parent, and a spring's other end beside that parent.
        points: Vec<Vec3>,
        width: f32,
        triangles: Vec<[u16; 3]>,
        axis: Vec3,
        fit: Fit,
        parameters: BTreeMap<String, Value>,
        #[serde(deserialize_with = "reading::rules")]
        rules: Vec<Rule>,
        #[serde(deserialize_with = "reading::script")]
        script: Source,
        children: Vec<Component>,
        pub file: Attachment,
        /// The same, as the world knows it. The caller makes one of the other.
        #[serde(skip)]
        pub shown: File,
    }
}

impl Component {
    /// Visits it and each of its parts.
    pub fn each<E>(&mut self, visit: &mut impl FnMut(&mut Self) -> Result<(), E>) -> Result<(), E> {
        visit(self)?;
        self.children.iter_mut().flatten().try_for_each(|child| child.each(visit))
    }

    /// The middle and the size of its top object's box, from the spot that it is put on.
    pub fn extent(&self) -> [Vec3; 2] {
        let usual = Object::new(SpaceId::HOME, self.kind());
        let size = self.size.unwrap_or(usual.size);
        // A shape stands on the floor.
        let is_shape = matches!(usual.kind, Kind::Box | Kind::Sphere | Kind::Cylinder | Kind::Cone);
        [
            self.at.unwrap_or(if is_shape {
                Vec3::Y * size.y / 2.0
            } else {
                usual.placement.at * f32::from(usual.kind != Kind::Group)
            }),
            size,
        ]
    }

    fn kind(&self) -> Kind {
        self.kind.unwrap_or(if self.children.is_some() { Kind::Group } else { Kind::Box })
    }
}
