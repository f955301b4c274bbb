//! What a new world starts as.

use tulgey_teatime::Island;

use crate::editing::Blueprint;
use crate::landscape::{Landscape, Piece, PieceKind};
use crate::space::{EARTH, Space};
use crate::{Color, Kind, ObjectId, Property, Setting, SpaceId, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Template {
    /// The island of the seed, with its blocks and croquet set.
    Island,
    /// An endless floor, and nothing on it.
    Empty,
}

impl Template {
    pub fn begin(self, seed: u32) -> Island<World> {
        let (setting, furniture) = match self {
            Self::Island => (Setting::Island { seed }, Landscape::new(seed.into()).furniture()),
            Self::Empty => (Setting::Empty, Vec::new()),
        };
        Island::new(seed.into(), |cx| {
            let mut world = World::default();
            world.spaces.insert(SpaceId::HOME, Space::new(setting, EARTH));
            let mut count = 0;
            for piece in furniture {
                let mut blueprints = Vec::new();
                describe(piece, None, &mut count, &mut blueprints);
                world.insert(blueprints, &mut drop).expect("the furniture is valid");
            }
            world.keep_stepping(cx);
            world
        })
    }
}

fn describe(piece: Piece, parent: Option<ObjectId>, count: &mut u64, into: &mut Vec<Blueprint>) {
    *count += 1;
    let id = ObjectId::derived(b"furniture", *count);
    let kind = match piece.kind {
        PieceKind::Box => Kind::Box,
        PieceKind::Sphere => Kind::Sphere,
        PieceKind::Cylinder => Kind::Cylinder,
        PieceKind::Group => Kind::Group,
    };
    let properties = vec![
        Property::Name(piece.name),
        Property::Parent(parent),
        Property::At(piece.position),
        Property::Rotation(piece.rotation),
        Property::Size(piece.size),
        Property::Color(Color(piece.color)),
        Property::Physics(piece.physics),
    ];
    into.push(Blueprint {
        id,
        space: SpaceId::HOME,
        kind,
        properties,
        record: None,
        activity: None,
    });
    piece.parts.into_iter().for_each(|part| describe(part, Some(id), count, into));
}
