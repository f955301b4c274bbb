mod arranging;
mod building;
mod chatting;
mod documents;
mod holding;
mod importing;
mod joints;
mod making;
mod motion;
mod portals;
mod refusing;
mod scripts;
mod typing;
mod undoing;
mod versions;
mod whims;

use std::time::Duration;

use glam::Vec3;
use tulgey_teatime::{Island, Origin, Role};

use crate::*;

type Who = (u8, Role);
const ANN: Who = (1, Role::Editor);
const BEN: Who = (2, Role::Editor);
const GUEST: Who = (3, Role::Visitor);

/// A world with three people in it.
struct Play {
    island: Island<World>,
    sent: u64,
}

impl Play {
    fn new(template: Template) -> Self {
        let mut play = Self { island: template.begin(7), sent: 0 };
        for (who, name) in [(ANN, "Ann"), (BEN, "Ben"), (GUEST, "Guest")] {
            play.send(who, Message::Enter { space: SpaceId::HOME, name: name.into() }).unwrap();
        }
        play
    }

    fn send(&mut self, who: Who, message: Message) -> Result<ObjectId, String> {
        self.sent += 1;
        let from = Origin::pretend(who.0, who.1, self.sent);
        self.island.receive(&from, message).map(|()| ObjectId::made_by(&from.sender, from.ticket))
    }

    fn create(&mut self, kind: Kind, properties: Vec<Property>) -> Result<ObjectId, String> {
        self.send(ANN, Message::Create { space: SpaceId::HOME, kind, properties })
    }

    fn set(&mut self, id: ObjectId, property: Property) -> Result<ObjectId, String> {
        self.send(ANN, Message::Set { id, properties: vec![property] })
    }

    /// A box of half a metre.
    fn block(&mut self, at: [f32; 3], physics: bool) -> ObjectId {
        self.create(Kind::Box, vec![Property::At(at.into()), Property::Physics(physics)]).unwrap()
    }

    fn wait(&mut self, seconds: f32) {
        self.island.advance(self.island.now() + Duration::from_secs_f32(seconds));
    }

    fn world(&self) -> &World {
        self.island.model()
    }

    fn object(&self, id: ObjectId) -> &Object {
        self.world().object(id).unwrap()
    }

    fn at(&self, id: ObjectId) -> Vec3 {
        self.object(id).placement.at
    }

    fn objects(&self) -> Vec<(ObjectId, Object)> {
        self.world().objects().map(|(id, object)| (id, object.clone())).collect()
    }

    fn impacts(&mut self) -> Vec<Impact> {
        let impact = |signal| if let Signal::Impact(impact) = signal { Some(impact) } else { None };
        self.island.take_signals().into_iter().filter_map(impact).collect()
    }
}

#[track_caller]
fn assert_near(found: Vec3, wanted: [f32; 3], within: f32) {
    assert!(
        found.distance(wanted.into()) <= within,
        "{found} is not within {within} of {wanted:?}"
    );
}
