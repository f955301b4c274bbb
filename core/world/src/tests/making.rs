//! What the tests of building share.

use glam::Vec2;
use serde_json::{Value, json};

use super::*;

pub(super) const HOME: SpaceId = SpaceId::HOME;

pub(super) fn person((number, role): Who) -> PersonId {
    PersonId::of(&Origin::pretend(number, role, 0).sender)
}

pub(super) fn rectangle([left, bottom]: [f32; 2], [right, top]: [f32; 2]) -> Vec<Vec2> {
    [[left, bottom], [right, bottom], [right, top], [left, top]].map(Vec2::from).into()
}

pub(super) fn outline(rings: &[Vec<Vec2>]) -> Property {
    Property::Outline(Outline::new(rings).unwrap().into())
}

pub(super) fn line(points: &[Vec3]) -> Property {
    Property::Line(Line { points: points.into(), width: 0.01 }.into())
}

pub(super) fn moving(id: ObjectId, at: [f32; 3]) -> Action {
    Action::Place { id, placement: Placement { at: at.into(), ..Placement::default() }, size: None }
}

pub(super) fn setting(id: ObjectId, property: Property) -> Action {
    Action::Set { id, properties: vec![property] }
}

pub(super) fn joining(kind: Kind, host: ObjectId, at: Vec3, other: Option<ObjectId>) -> Joining {
    Joining { kind, host, at, axis: Vec3::Y, other, other_at: None }
}

impl Play {
    pub(super) fn act(&mut self, who: Who, action: Action) -> Result<(), String> {
        self.send(who, Message::Build { gesture: 0, actions: vec![action] }).map(drop)
    }

    /// Does an action that needs a number, and gives the id that follows from that.
    #[track_caller]
    pub(super) fn numbered(&mut self, who: Who, action: impl FnOnce(u64) -> Action) -> ObjectId {
        let number = self.sent;
        self.act(who, action(number)).unwrap();
        ObjectId::numbered(person(who), number)
    }

    #[track_caller]
    pub(super) fn make(&mut self, who: Who, kind: Kind, properties: Vec<Property>) -> ObjectId {
        self.numbered(who, |number| Action::Make { number, space: HOME, kind, properties })
    }

    #[track_caller]
    pub(super) fn join(&mut self, joining: Joining) -> ObjectId {
        self.numbered(ANN, |number| Action::Join { number, joining })
    }

    #[track_caller]
    pub(super) fn comment(&mut self, who: Who, on: ObjectId, at: Vec3) -> ObjectId {
        let (pin, text) = (Pin { at, seen_from: Vec3::Z * 2.0 }, "Too narrow".into());
        let date_ms = 1_700_000_000_000;
        self.numbered(who, |number| Action::Comment {
            number,
            space: HOME,
            on: Some(on),
            pin,
            text,
            date_ms,
        })
    }

    /// Replaces these letters of a note as it is now.
    #[track_caller]
    pub(super) fn write(
        &mut self,
        who: Who,
        id: ObjectId,
        range: std::ops::Range<usize>,
        text: &str,
    ) {
        let typing = self.object(id).letters().typing(range, self.sent as u32 * 100, text);
        self.act(who, Action::Type { id, typing }).unwrap();
    }

    /// A wall 4 m wide with a doorway, a door in that, and the hinge on the door's left.
    pub(super) fn doorway(&mut self) -> [ObjectId; 3] {
        let rings = [rectangle([-2.0, 0.0], [2.0, 2.5]), rectangle([-0.5, 0.05], [0.5, 2.05])];
        let wall = self.make(ANN, Kind::Sketch, vec![outline(&rings), Property::Depth(0.2)]);
        let (at, size) = (Vec3::new(0.0, 1.05, 0.1), Vec3::new(0.96, 1.96, 0.04));
        let door = self.make(ANN, Kind::Box, vec![Property::At(at), Property::Size(size)]);
        [wall, door, self.join(joining(Kind::Hinge, door, Vec3::X * -0.5, Some(wall)))]
    }

    pub(super) fn undo(&mut self, who: Who) -> Result<(), String> {
        self.send(who, Message::Undo).map(drop)
    }

    pub(super) fn redo(&mut self, who: Who) -> Result<(), String> {
        self.send(who, Message::Redo).map(drop)
    }

    pub(super) fn steps(&self, (number, role): Who) -> [usize; 2] {
        self.world().steps_of(&Origin::pretend(number, role, 0).sender)
    }

    pub(super) fn text(&self, id: ObjectId) -> &str {
        &self.object(id).content().text
    }

    /// The world as it is after an upgrade.
    #[track_caller]
    pub(super) fn reopened(&self) -> Self {
        let text = self.island.export().unwrap();
        let island = Island::import(&text).unwrap();
        assert!(island.export().unwrap() == text, "opening a document changed it");
        Self { island, sent: self.sent }
    }

    /// The document's spaces, objects and bin, without the erased letters that notes remember.
    pub(super) fn built(&self) -> Value {
        fn forget(value: &mut Value) {
            match value {
                Value::Object(fields) => {
                    fields.retain(|name, _| name != "letters" && name != "bytes");
                    fields.values_mut().for_each(forget);
                }
                Value::Array(items) => items.iter_mut().for_each(forget),
                _ => {}
            }
        }
        let document = crate::document::Document::of(self.world());
        let mut state = serde_json::to_value(document).unwrap();
        let bin = Some(state["bin"]["entries"].take()).filter(Value::is_object);
        let (spaces, objects) = (state["spaces"].take(), state["objects"].take());
        let mut built =
            json!({ "spaces": spaces, "objects": objects, "bin": bin.unwrap_or(json!({})) });
        forget(&mut built);
        built
    }
}

#[track_caller]
pub(super) fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, String>, reason: &str) {
    let why = outcome.unwrap_err();
    assert!(why.contains(reason), "{why:?} doesn't say {reason:?}");
}

/// Where two documents first differ, and how.
pub(super) fn difference(one: &Value, other: &Value) -> Option<String> {
    match (one, other) {
        _ if one == other => None,
        (Value::Object(ours), Value::Object(theirs)) => (ours.keys().chain(theirs.keys()))
            .find_map(|key| Some(format!("/{key}{}", difference(&one[key], &other[key])?))),
        _ => Some(format!(": {one} and {other}")),
    }
}

#[test]
fn the_objects_of_a_large_world_are_each_compared_once_in_a_few_turns() {
    let mut tree = crate::tree::Tree::default();
    let ids = (0..5000).map(|number| ObjectId::derived(b"many", number));
    for id in ids.chain([ObjectId(0), ObjectId(u64::MAX)]) {
        tree.put(id, crate::Object::new(SpaceId::HOME, Kind::Box)).unwrap();
    }
    let turns = [6, 7, 8].map(|turn| Vec::from_iter(tree.in_turn(Some(turn)).map(|(id, _)| id)));
    assert!(turns.iter().all(|it| it.len() < 2000));
    assert!(turns.concat().into_iter().eq(tree.in_turn(None).map(|(id, _)| id)));
    assert_eq!(tree.in_turn(None).count(), 5002);
}
