use glam::Vec2;

use super::making::*;
use super::*;

/// Each is refused after an action that was not, and so must take that back. A replica that was
/// restored from a snapshot does the same.
#[track_caller]
fn check(play: &mut Play, cases: Vec<(Action, &str)>) {
    let mut twin =
        Play { island: Island::restore(&play.island.snapshot()).unwrap(), sent: play.sent };
    let (objects, laws, steps) = (play.objects(), play.world().laws(HOME), play.steps(ANN));
    for (action, reason) in cases {
        let actions = vec![Action::Gravity { space: HOME, gravity: Vec3::X }, action];
        for play in [&mut *play, &mut twin] {
            assert_refused(
                play.send(ANN, Message::Build { gesture: 1, actions: actions.clone() }),
                reason,
            );
        }
    }
    assert!(play.objects() == objects);
    assert_eq!((play.world().laws(HOME), play.steps(ANN)), (laws, steps));
    assert_eq!(play.island.hash(), twin.island.hash());
}

fn making(kind: Kind, properties: Vec<Property>) -> Action {
    Action::Make { number: u64::MAX, space: HOME, kind, properties }
}

/// As a faulty client might send it.
fn unchecked(rings: &[&[[f32; 2]]]) -> Action {
    let mut ids = 0..;
    let mut ring = |ring: &&[[f32; 2]]| {
        ring.iter().zip(&mut ids).map(|(at, id)| Corner { id, at: (*at).into() }).collect()
    };
    let rings: Vec<Vec<Corner>> = rings.iter().map(&mut ring).collect();
    let outline: Outline = postcard::from_bytes(&postcard::to_stdvec(&rings).unwrap()).unwrap();
    making(Kind::Sketch, vec![Property::Outline(outline.into())])
}

#[test]
fn an_outline_that_makes_no_solid_is_refused() {
    let mut play = Play::new(Template::Empty);
    let [id, ..] = play.doorway();
    let square: &[_] = &[[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    let corner = |id, x, y| Reshaping::Move(Corner { id, at: Vec2::new(x, y) });
    check(
        &mut play,
        vec![
            (unchecked(&[&[[0.0, 0.0], [1.0, 1.0], [1.0, 0.0], [0.0, 1.0]]]), "crosses"),
            (unchecked(&[&[[0.0, 0.0], [1.0, 0.0], [2.0, 0.0]]]), "crosses or touches"),
            (unchecked(&[&[[0.0, 0.0], [1.0, 0.0], [1.0, 0.0]]]), "same place"),
            (unchecked(&[&[[0.0, 0.0], [1.0, 0.0], [1.0, f32::NAN]]]), "A corner must be"),
            (unchecked(&[&square[..2]]), "three corners"),
            (unchecked(&[]), "three corners"),
            (unchecked(&[square, &[[2.0, 2.0], [3.0, 2.0], [3.0, 3.0]]]), "inside the outline"),
            (making(Kind::Sketch, Vec::new()), "needs an outline"),
            (Action::Reshape { id, how: corner(4, -3.0, 1.0) }, "crosses"),
            (Action::Reshape { id, how: corner(99, 0.0, 0.0) }, "no corner 99"),
            (Action::Reshape { id, how: Reshaping::Cut(Vec::new()) }, "three corners"),
            (Action::Reshape { id, how: Reshaping::Fill(0) }, "outside"),
        ],
    );
}

#[test]
fn a_zero_or_huge_scale_and_nan_are_refused() {
    let mut play = Play::new(Template::Empty);
    let [wall, door, hinge] = play.doorway();
    let stroke = play.make(ANN, Kind::Stroke, vec![line(&[Vec3::ZERO, Vec3::ONE])]);
    let sliver = outline(&[vec![Vec2::ZERO, Vec2::X, Vec2::new(0.5, 1e-9)]]);
    let sliver = play.make(ANN, Kind::Sketch, vec![sliver]);
    let scaling = |id, side| Action::Place {
        id,
        placement: Placement::default(),
        size: Some(Vec3::splat(side)),
    };
    let join = |at, axis| Action::Join {
        number: 0,
        joining: Joining { axis, ..joining(Kind::Hinge, wall, at, None) },
    };
    let pin = Pin { at: Vec3::NAN, seen_from: Vec3::ZERO };
    let mut cases = vec![
        (setting(wall, Property::Scale(Vec3::ZERO)), "scale"),
        (setting(wall, Property::Scale(Vec3::splat(1e6))), "at most 1000 m"),
        (scaling(sliver, 1.0), "scale"),
        (moving(wall, [f32::NAN; 3]), "position"),
        (setting(hinge, Property::Dial(Dial::Swing, Some(f32::NAN))), "swing must be"),
        (setting(door, Property::Dial(Dial::Mass, Some(0.0))), "mass must be"),
        (setting(door, Property::Dial(Dial::Swing, Some(1.0))), "has no swing"),
        (Action::Draw { id: stroke, points: vec![Vec3::NAN] }, "point"),
        (Action::Draw { id: stroke, points: vec![Vec3::ZERO; MAX_LINE_POINTS] }, "2000 points"),
        (Action::Duplicate { number: 0, ids: vec![wall], offset: Vec3::NAN }, "position"),
        (Action::Gravity { space: HOME, gravity: Vec3::NAN }, "Gravity"),
        (making(Kind::Comment, vec![Property::Pin(pin)]), "point"),
        (join(Vec3::NAN, Vec3::Y), "point"),
        (join(Vec3::ZERO, Vec3::ZERO), "axis"),
    ];
    for side in [0.0, -1.0, 1e9, f32::NAN] {
        cases.extend([wall, door, stroke].map(|id| (scaling(id, side), "size")));
        cases.push((setting(wall, Property::Depth(side)), "size"));
    }
    check(&mut play, cases);
}

#[test]
fn a_group_cannot_become_its_own_part() {
    let mut play = Play::new(Template::Empty);
    let [a, b, c] = [0.0, 1.0, 2.0].map(|x| play.block([x, 1.0, 0.0], false));
    let inner = play.numbered(ANN, |number| Action::Group { number, ids: vec![a, b] });
    let outer = play.numbered(ANN, |number| Action::Group { number, ids: vec![inner, c] });
    let mut cases = Vec::from(
        [outer, inner, a].map(|it| (setting(outer, Property::Parent(Some(it))), "itself")),
    );
    cases.extend([
        (Action::Group { number: 0, ids: vec![outer, a] }, "whole things"),
        (Action::Group { number: 0, ids: vec![outer, outer] }, "at least two"),
        (
            Action::Join { number: 0, joining: joining(Kind::Hinge, a, Vec3::ZERO, Some(c)) },
            "itself",
        ),
    ]);
    check(&mut play, cases);
}

#[test]
fn editing_what_has_just_been_deleted_is_refused() {
    let mut play = Play::new(Template::Empty);
    let (id, other) = (play.make(ANN, Kind::Note, Vec::new()), play.block([2.0; 3], false));
    let typing = play.object(id).letters().typing(0..0, 0, "late");
    play.act(BEN, Action::Delete(id)).unwrap();
    let pin = Pin { at: Vec3::ZERO, seen_from: Vec3::Z };
    let late = [
        moving(id, [1.0; 3]),
        setting(other, Property::Parent(Some(id))),
        Action::Delete(id),
        Action::Ungroup(id),
        Action::Type { id, typing },
        Action::Draw { id, points: vec![Vec3::ZERO] },
        Action::Reshape { id, how: Reshaping::Remove(0) },
        Action::Duplicate { number: 0, ids: vec![other, id], offset: Vec3::X },
        Action::Group { number: 0, ids: vec![other, id] },
        Action::Join { number: 0, joining: joining(Kind::Spring, other, Vec3::ZERO, Some(id)) },
        Action::Comment { number: 0, space: HOME, on: Some(id), pin, text: "?".into(), date_ms: 0 },
        making(Kind::Ink, vec![line(&[Vec3::ZERO]), Property::Parent(Some(id))]),
    ];
    check(&mut play, late.map(|action| (action, "may have been deleted")).into());
}

#[test]
fn a_full_world_is_refused_more_until_there_is_room() {
    let mut play = Play::new(Template::Empty);
    let make =
        |number| Action::Make { number, space: HOME, kind: Kind::Box, properties: Vec::new() };
    let [a, b] = [0, 1].map(|number| ObjectId::numbered(person(BEN), number));
    let spare = play.block([0.0; 3], false);
    play.act(ANN, Action::Delete(spare)).unwrap();
    play.send(BEN, Message::Build { gesture: 0, actions: (0..100_000).map(make).collect() })
        .unwrap();
    let more = [
        make(0),
        Action::Recover(1),
        Action::Duplicate { number: 0, ids: vec![a], offset: Vec3::X },
        Action::Group { number: 0, ids: vec![a, b] },
    ];
    check(&mut play, more.map(|action| (action, "full: it holds at most 100000 objects")).into());
    play.act(ANN, Action::Delete(a)).and(play.act(ANN, Action::Recover(1))).unwrap();
}

#[test]
fn a_world_is_full_of_text_and_of_corners_before_it_is_too_large_to_keep() {
    let ring = (0..100_u8).map(f32::from).map(|x| Vec2::new(x, x * x / 100.0)).collect();
    let text = Property::Text("x".repeat(64 << 10));
    for (kind, property, most, why) in [
        (Kind::Note, text, 256, "bytes of text"),
        (Kind::Sketch, outline(&[ring]), 2500, "corners of sketches"),
    ] {
        let mut play = Play::new(Template::Empty);
        (0..most).for_each(|_| _ = play.make(ANN, kind, vec![property.clone()]));
        assert_refused(play.act(ANN, making(kind, vec![property.clone()])), why);
        play.undo(ANN).and(play.act(ANN, making(kind, vec![property]))).unwrap();
    }
}

#[test]
fn a_comment_a_hung_group_and_a_locked_one_stay_as_they_are() {
    let mut play = Play::new(Template::Empty);
    let [a, b, c, door] = [0.0, 1.0, 2.0, 3.0].map(|x| play.block([x, 1.0, 0.0], false));
    let group = play.numbered(ANN, |number| Action::Group { number, ids: vec![a, b, c] });
    play.join(joining(Kind::Hinge, door, Vec3::ZERO, Some(group)));
    let comment = play.comment(BEN, door, Vec3::ZERO);
    play.act(ANN, Action::Delete(c)).unwrap();
    play.set(group, Property::Locked(true)).unwrap();
    check(
        &mut play,
        vec![
            (setting(comment, Property::Text("Fine".into())), "as its author wrote it"),
            (Action::Ungroup(group), "A hinge hangs from that group"),
            (Action::Recover(1), "locked"),
        ],
    );
}
