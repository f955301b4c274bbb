//! A door is hung in an extruded wall and pelted, among springs and motors. People type, comment,
//! undo, slow it all down, and go back to a version.

use glam::{Vec2, Vec3};
use tulgey_teatime::Island;
use tulgey_world::Message::{Build, Keep, Redo, Undo};
use tulgey_world::Property::{self, At, Depth, Physics, Rotation, Size, Text, Velocity};
use tulgey_world::{
    Action, Corner, Dial, Joining, Kind, Line, Message, Outline, Pace, Pin, Placement, Reshaping,
    SpaceId, Template,
};

use crate::dice::Dice;
use crate::play::{ANN, BEN, Play};

const SPACE: SpaceId = SpaceId::HOME;

fn outline(rings: &[Vec<Vec2>]) -> Property {
    Property::Outline(Outline::new(rings).expect("the outline is simple").into())
}

fn rectangle([left, bottom]: [f32; 2], [right, top]: [f32; 2]) -> Vec<Vec2> {
    [[left, bottom], [right, bottom], [right, top], [left, top]].map(Vec2::from).into()
}

pub(super) fn play() -> Play {
    let (mut play, mut dice) = (Play::new(Template::Empty, 4), Dice(7));
    // Over 80 corners, past which they are filled in another way.
    let teeth = (0..90_u8).map(|at| Vec2::new(2.0 - f32::from(at) / 22.25, dice.between(2.3, 2.6)));
    let outside = [Vec2::X * -2.0, Vec2::X * 2.0].into_iter().chain(teeth).collect();
    let doorway = rectangle([-0.5, 0.05], [0.5, 2.05]);
    let wall = play.create(Kind::Sketch, vec![outline(&[outside, doorway]), Depth(0.2)]);
    let door = play.loose(Kind::Box, Vec3::new(0.0, 1.05, 0.1), Vec3::new(0.96, 1.96, 0.04));
    let (kind, at, other) = (Kind::Hinge, Vec3::X * -0.5, Some(wall));
    let joining = Joining { kind, host: door, at, axis: Vec3::Y, other, other_at: None };
    let hinge = play.numbered(|number| Action::Join { number, joining });
    play.set(hinge, vec![Property::Dial(Dial::Swing, Some(35.0))]);

    let mut other = None;
    for (kind, axis) in [
        (Kind::Motor, Vec3::NEG_X),
        (Kind::Hinge, dice.vector(-1.0, 1.0)),
        (Kind::Spring, Vec3::Y),
        (Kind::Motor, dice.vector(-1.0, 1.0)),
    ] {
        let at = dice.vector(-0.6, 0.6) + Vec3::new(4.0, 2.0, 0.0);
        let host = play.loose(Kind::Cone, at, dice.vector(0.2, 0.5));
        let (at, other_at) = (dice.vector(-0.5, 0.5), Some(dice.vector(-0.5, 0.5)));
        let joining = Joining { kind, host, at, axis, other: other.replace(host), other_at };
        play.numbered(|number| Action::Join { number, joining });
    }

    let ell = [[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [1.0, 1.0], [1.0, 2.0], [0.0, 2.0]];
    let missiles = [0, 1, 2, 3, 4, 5].map(|index| {
        let (at, size) = (dice.vector(-0.6, 0.6) + Vec3::new(0.0, 1.3, 2.0), dice.vector(0.2, 0.4));
        let id = match index % 3 {
            0 => play.loose(Kind::Cone, at, size.with_z(size.x)),
            1 => play.loose(Kind::Cone, at, size),
            _ => play.create(
                Kind::Sketch,
                vec![outline(&[ell.map(Vec2::from).into()]), At(at), Size(size)],
            ),
        };
        let (dial, value) =
            ([Dial::Mass, Dial::Friction, Dial::Bounce][index / 2], dice.between(0.1, 1.0));
        let flying = Velocity(Vec3::new(0.0, 1.0, -7.0));
        play.set(
            id,
            vec![
                Physics(true),
                Rotation(dice.rotation()),
                flying,
                Property::Dial(dial, Some(value)),
            ],
        );
        id
    });
    play.send(BEN, Keep { name: "Pelting".into(), date_ms: 1_700_000_000_000 });
    play.restore_in_mid_collision();
    play.wait(60);
    assert!(play.at(door).z < 0.05, "the door has swung");

    let pace = Pace { is_paused: true, rate: 0.3 };
    play.send(BEN, Message::Pace { space: SPACE, pace, steps: 7 });
    let group = play.numbered(|number| Action::Group { number, ids: missiles[..3].into() });
    let placement = Placement { at: Vec3::new(0.0, 3.0, 3.0), rotation: dice.rotation() };
    play.act(ANN, Action::Place { id: group, placement, size: Some(dice.vector(0.5, 2.0)) });
    let (ids, offset) = (vec![group, wall, door], Vec3::Z * 6.0);
    play.numbered(|number| Action::Duplicate { number, ids, offset });
    play.act(BEN, Action::Ungroup(group));
    let placement = Placement { at: dice.vector(0.0, 0.5), rotation: dice.rotation() };
    play.act(BEN, Action::Place { id: wall, placement, size: None });
    play.act(
        ANN,
        Action::Gravity { space: SPACE, gravity: dice.vector(-1.0, 1.0) - Vec3::Y * 4.0 },
    );
    play.restore();
    play.send(
        BEN,
        Message::Pace { space: SPACE, pace: Pace { is_paused: false, ..pace }, steps: 0 },
    );
    play.wait(40);

    let note = play.create(Kind::Note, vec![Text("e\u{301}👨‍👩‍👧🇳🇱".into())]);
    let seen = play.world().object(note).expect("it was made").letters();
    play.act(ANN, Action::Type { id: note, typing: seen.typing(3..4, 0, "Push") });
    play.act(BEN, Action::Type { id: note, typing: seen.typing(1..1, 0, "क्षि") });
    let line = Line { points: vec![dice.vector(0.0, 1.0)], width: 0.004 };
    let stroke = play.create(Kind::Stroke, vec![Property::Line(line.into())]);
    play.act(
        ANN,
        Action::Draw { id: stroke, points: vec![dice.vector(0.0, 1.0), Vec3::splat(-0.0)] },
    );
    let (pin, text) =
        (Pin { at: dice.vector(-0.5, 0.5), seen_from: dice.vector(1.0, 2.0) }, "Creaks".into());
    play.numbered(|number| Action::Comment {
        number,
        space: SPACE,
        on: Some(door),
        pin,
        text,
        date_ms: 1,
    });
    let corner = |x| Action::Reshape {
        id: wall,
        how: Reshaping::Move(Corner { id: 0, at: Vec2::new(x, -0.1) }),
    };
    play.act(ANN, corner(-2.2));
    play.act(BEN, corner(-2.4));
    play.refused(BEN, Build { gesture: 0, actions: vec![Action::Delete(note), corner(0.3)] });
    play.refused(ANN, Undo);
    play.act(BEN, Action::Delete(wall));
    play.wait(20);
    for message in [Undo, Undo, Undo, Undo, Redo] {
        play.send(BEN, message);
        play.wait(5);
        play.restore();
    }

    let text = play.island().export().expect("a world can be exported");
    play.note("document", text.as_bytes());
    play.open(Island::import(&text).expect("an export can be imported"));
    play.wait(10);
    play.act(ANN, Action::GoBack { version: 1, date_ms: 1_700_000_009_000 });
    play.restore_in_mid_collision();
    play.wait(120);
    play
}
