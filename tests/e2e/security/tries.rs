//! One message of every kind, each of which would succeed for someone who may send it.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use tulgey_teatime::{AssetHash, Island, IslandId, Origin, Role};
use tulgey_world::*;

const HOME: SpaceId = SpaceId::HOME;
const RAY: [Vec3; 2] = [Vec3::Y, Vec3::Z];
const PIN: Pin = Pin { at: Vec3::ZERO, seen_from: Vec3::ONE };
/// What the stage has, by the numbers under which it is made.
const PROPS: [(&str, Kind); 14] = [
    ("fixed", Kind::Box),
    ("other", Kind::Box),
    ("loose", Kind::Box),
    ("scripted", Kind::Box),
    ("editor", Kind::Script),
    ("model", Kind::Model),
    ("sound", Kind::Sound),
    ("note", Kind::Note),
    ("screen", Kind::Screen),
    ("portal", Kind::Portal),
    ("line", Kind::Stroke),
    ("sketch", Kind::Sketch),
    ("binned", Kind::Box),
    ("part", Kind::Box),
];
const GROUP: u64 = 100;
const COMMENT: u64 = 101;
const ROOM: u64 = 102;

fn file(name: &str, facts: Facts) -> File {
    File {
        name: name.into(),
        hash: AssetHash::of(name.as_bytes()),
        bytes: 1,
        facts,
        thumbnail: Vec::new(),
    }
}

fn model(name: &str) -> File {
    file(
        name,
        Facts::Model {
            bounds: [Vec3::ZERO, Vec3::ONE],
            triangles: 12,
            metres_a_unit: 1.0,
            is_z_up: false,
        },
    )
}

fn build(action: Action) -> Message {
    Message::Build { gesture: 0, actions: vec![action] }
}

fn comment(number: u64) -> Action {
    Action::Comment { number, space: HOME, on: None, pin: PIN, text: "Why?".into(), date_ms: 0 }
}

/// A world with something for every message to act on.
pub(crate) struct Stage {
    maker: PersonId,
}

impl Stage {
    fn id(&self, prop: &str) -> ObjectId {
        ObjectId::numbered(self.maker, PROPS.iter().position(|it| it.0 == prop).unwrap() as u64)
    }

    fn properties(&self, prop: &str) -> Vec<Property> {
        let square = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].to_vec();
        vec![match prop {
            "loose" => Property::Physics(true),
            "scripted" => {
                Property::Script(Some(Script::written("fn on_poke() { this.poked = true; }")))
            }
            "editor" => Property::Subject(self.id("scripted")),
            "model" => Property::Files(Some(Files {
                earlier: Some(model("first").into()),
                ..model("second").into()
            })),
            "sound" => Property::Files(Some(file("bell", Facts::Sound { ms: 9000 }).into())),
            "portal" => Property::Link(Some(Link::to(Goal::Space(HOME)))),
            "line" => {
                Property::Line(Line { points: vec![Vec3::ZERO, Vec3::X], width: 0.01 }.into())
            }
            "sketch" => Property::Outline(Outline::new(&[square]).unwrap().into()),
            _ => return Vec::new(),
        }]
    }

    /// The props stand apart, and have come to rest.
    pub(crate) fn set() -> (Self, Island<World>) {
        let (mut island, from) = (Template::Empty.begin(1), Origin::pretend(1, Role::Owner, 1));
        let stage = Self { maker: PersonId::of(&from.sender) };
        let props = (0..).zip(PROPS).map(|(number, (prop, kind))| {
            let mut properties = stage.properties(prop);
            properties.push(Property::At(Vec3::new(number as f32 * 3.0, 0.25, 0.0)));
            Action::Make { number, space: HOME, kind, properties }
        });
        let rest = [
            Action::Group { number: GROUP, ids: vec![stage.id("part"), stage.id("other")] },
            Action::Delete(stage.id("binned")),
            comment(COMMENT),
            Action::MakeSpace { number: ROOM, setting: Setting::Empty, name: "Room".into() },
        ];
        let keep = Message::Keep { name: "Lesson".into(), date_ms: 0 };
        for message in props.chain(rest).map(build).chain([keep]) {
            island.receive(&from, message).unwrap();
        }
        island.advance(island.now() + std::time::Duration::from_secs(5));
        (stage, island)
    }

    /// By its name in the docs: what its sender has to do first, and then the message itself.
    pub(crate) fn tries(
        &self,
        island: &Island<World>,
        me: PersonId,
    ) -> Vec<(&'static str, Vec<Message>)> {
        use Message::*;
        let [fixed, loose, scripted, model_id, note] =
            ["fixed", "loose", "scripted", "model", "note"].map(|it| self.id(it));
        let (room, group) =
            (SpaceId::numbered(self.maker, ROOM), ObjectId::numbered(self.maker, GROUP));
        let world = island.model();
        let luggage = Luggage::of(world, fixed, IslandId([1; 16]), island.now()).unwrap();
        let (entry, version) =
            (*world.bin().keys().next().unwrap(), *world.versions().keys().next().unwrap());
        let (placement, red) = (Placement { at: Vec3::splat(2.0), ..Placement::default() }, || {
            vec![Property::Color(Color([255, 0, 0]))]
        });
        let (grab, paint) = (|| Grab { id: loose }, || Set { id: fixed, properties: red() });
        let adjust = |id, how| vec![Adjust { id, how }];
        let act = |action| vec![build(action)];
        let joining = Joining {
            kind: Kind::Hinge,
            host: fixed,
            at: Vec3::ZERO,
            axis: Vec3::Y,
            other: None,
            other_at: None,
        };
        let rule = Rule { when: "pressed".into(), deeds: vec!["count one".into()] };
        let corner = Corner { id: 0, at: Vec2::splat(-0.5) };
        vec![
            ("Enter", vec![Enter { space: HOME, name: "Eve".into() }]),
            ("Go", vec![Go { space: room }]),
            ("Leave", vec![Leave]),
            ("Say", vec![Say { text: "Hello".into() }]),
            ("Hover", vec![Hover { pointer: 0, id: Some(fixed) }]),
            ("Grab (loose)", vec![grab()]),
            ("Grab (fixed)", vec![Grab { id: fixed }]),
            ("Hold", vec![grab(), Hold { id: loose, placement }]),
            ("StillHolding", vec![grab(), StillHolding]),
            ("Release", vec![grab(), Release { id: loose, throw: None }]),
            ("Carry", vec![grab(), Carry { id: loose, space: room, placement }]),
            ("Aim", vec![grab(), Aim { id: loose, ray: RAY }]),
            (
                "Sense",
                vec![Message::Sense {
                    id: scripted,
                    sense: tulgey_world::Sense::Press,
                    is_on: true,
                    ray: None,
                }],
            ),
            ("Send", vec![Send { id: scripted, message: "poke".into(), args: vec![] }]),
            ("StepInside", vec![StepInside { id: model_id, spot: Vec3::ZERO }]),
            ("StepOut", vec![StepOut]),
            ("Create", vec![Create { space: HOME, kind: Kind::Box, properties: vec![] }]),
            ("Set", vec![paint()]),
            ("Delete", vec![Delete { id: loose }]),
            (
                "Delete (one's own comment)",
                vec![build(comment(1)), Delete { id: ObjectId::numbered(me, 1) }],
            ),
            (
                "Delete (another's comment)",
                vec![Delete { id: ObjectId::numbered(self.maker, COMMENT) }],
            ),
            ("Undo", vec![build(comment(1)), Undo]),
            ("Redo", vec![paint(), Undo, Redo]),
            ("Keep", vec![Keep { name: "Mine".into(), date_ms: 0 }]),
            ("Forget", vec![Forget { version }]),
            (
                "Pace",
                vec![Message::Pace {
                    space: HOME,
                    pace: tulgey_world::Pace { is_paused: true, rate: 1.0 },
                    steps: 0,
                }],
            ),
            ("EmptyBin", vec![EmptyBin]),
            (
                "Share",
                vec![Message::Share { id: self.id("screen"), channel: 1, is_open: Some(false) }],
            ),
            ("Depict", vec![Depict { id: self.id("portal"), picture: vec![] }]),
            ("SeeOff", vec![SeeOff { id: loose }]),
            ("Gather", vec![Gather { feet: Vec3::ZERO, facing: Vec3::Z }]),
            (
                "Entrust",
                vec![Entrust { to: "0000000000000001".parse().unwrap(), word: Entrusting::Ask }],
            ),
            ("Mute", vec![Mute { device: None, is_muted: true }]),
            ("Adjust Page", adjust(note, Adjustment::Page(2))),
            ("Adjust Playing", adjust(self.id("sound"), Adjustment::Playing(true))),
            ("Adjust SeekMs", adjust(self.id("sound"), Adjustment::SeekMs(100))),
            ("Adjust Section", adjust(model_id, Adjustment::Section(None))),
            ("Adjust TrueScale", adjust(model_id, Adjustment::TrueScale(true))),
            ("Adjust MetresAUnit", adjust(model_id, Adjustment::MetresAUnit(0.5))),
            ("Adjust ZUp", adjust(model_id, Adjustment::ZUp(true))),
            ("Adjust Replace", adjust(model_id, Adjustment::Replace(Arc::new(model("third"))))),
            ("Adjust Earlier", adjust(model_id, Adjustment::Earlier(true))),
            ("Build Comment", act(comment(1))),
            (
                "Build (a comment with more)",
                vec![Build { gesture: 0, actions: vec![comment(1), Action::Delete(fixed)] }],
            ),
            (
                "Build Make",
                act(Action::Make { number: 1, space: HOME, kind: Kind::Box, properties: vec![] }),
            ),
            ("Build Set", act(Action::Set { id: loose, properties: red() })),
            ("Build Delete", act(Action::Delete(loose))),
            ("Build Recover", act(Action::Recover(entry))),
            ("Build Place", act(Action::Place { id: fixed, placement, size: None })),
            ("Build Scale", act(Action::Scale { id: fixed, size: Vec3::ONE })),
            (
                "Build Duplicate",
                act(Action::Duplicate { number: 1, ids: vec![loose], offset: Vec3::Y }),
            ),
            ("Build Group", act(Action::Group { number: 1, ids: vec![fixed, scripted] })),
            ("Build Ungroup", act(Action::Ungroup(group))),
            ("Build Join", act(Action::Join { number: 1, joining })),
            ("Build Draw", act(Action::Draw { id: self.id("line"), points: vec![Vec3::Y] })),
            (
                "Build Reshape",
                act(Action::Reshape { id: self.id("sketch"), how: Reshaping::Move(corner) }),
            ),
            (
                "Build Type",
                act(Action::Type { id: note, typing: Letters::of("").typing(0..0, 0, "x") }),
            ),
            ("Build Gravity", act(Action::Gravity { space: HOME, gravity: Vec3::ZERO })),
            ("Build GoBack", act(Action::GoBack { version, date_ms: 0 })),
            ("Build Rule", act(Action::Rule { id: fixed, old: None, new: Some(rule) })),
            ("Build Apply", act(Action::Apply(self.id("editor")))),
            ("Build Restart", act(Action::Restart(scripted))),
            (
                "Build MakeSpace",
                act(Action::MakeSpace { number: 1, setting: Setting::Empty, name: String::new() }),
            ),
            (
                "Build SetSpace",
                act(Action::SetSpace { space: room, setting: None, name: Some("Mine".into()) }),
            ),
            ("Build DeleteSpace", act(Action::DeleteSpace(room))),
            ("Build Unpack", act(Action::Unpack { luggage, space: HOME, placement })),
        ]
    }
}
