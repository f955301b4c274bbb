use glam::{Quat, Vec2};

use super::making::*;
use super::*;

fn pair(play: &mut Play) -> [ObjectId; 3] {
    let [left, right] = [1.0, 3.0].map(|x| play.block([x, 1.0, 0.0], false));
    [left, right, play.numbered(ANN, |number| Action::Group { number, ids: vec![left, right] })]
}

#[test]
fn a_group_is_turned_and_scaled_with_its_parts_and_ungrouped_in_place() {
    let mut play = Play::new(Template::Empty);
    let [left, right, group] = pair(&mut play);
    assert_near(play.world().placed(left).at, [1.0, 1.0, 0.0], 1e-6);
    let placement =
        Placement { at: Vec3::Y * 2.0, rotation: Quat::from_rotation_arc(Vec3::X, Vec3::Z) };
    let size = Some(play.object(group).size * 2.0);
    play.act(BEN, Action::Place { id: group, placement, size }).unwrap();
    play.act(BEN, Action::Ungroup(group)).unwrap();
    assert_near(play.at(left), [0.0, 2.0, -2.0], 1e-5);
    assert_near(play.object(right).size, [1.0; 3], 1e-5);
    assert_eq!((play.objects().len(), play.world().bin().len()), (2, 0));
}

#[test]
fn a_part_that_is_chosen_with_its_group_is_duplicated_once_and_comments_stay_behind() {
    let mut play = Play::new(Template::Empty);
    let [left, _, group] = pair(&mut play);
    play.comment(BEN, left, Vec3::ZERO);
    let ids = vec![left, group, group];
    let batch = play.numbered(BEN, |number| Action::Duplicate { number, ids, offset: Vec3::Z });
    assert_eq!(play.objects().len(), 4 + 3);
    assert_near(play.world().placed(left.copied(batch)).at, [1.0, 1.0, 1.0], 1e-6);
}

#[test]
fn a_lock_guards_a_thing_and_its_parts_but_lets_people_write_on_it() {
    let mut play = Play::new(Template::Empty);
    let [left, _, group] = pair(&mut play);
    play.set(group, Property::Locked(true)).unwrap();
    for action in [moving(left, [0.0; 3]), Action::Delete(group), Action::Ungroup(group)] {
        assert_refused(play.act(BEN, action), "That group is locked");
    }
    assert_refused(play.send(BEN, Message::Grab { id: left }), "locked");
    let ink = play.make(BEN, Kind::Ink, vec![line(&[Vec3::ZERO]), Property::Parent(Some(left))]);
    play.act(BEN, Action::Delete(ink)).unwrap();
    play.act(BEN, setting(group, Property::Locked(false))).unwrap();
    play.act(BEN, Action::Delete(group)).unwrap();
}

#[test]
fn a_comment_follows_its_point_through_scaling_and_a_revision() {
    let pinned = |play: &Play, id| {
        let (host, pin) = (play.object(id).parent, play.object(id).traits().pin.unwrap());
        play.world().space_from_pinned(host).transform_point3(pin.at)
    };
    let mut play = Play::new(Template::Empty);
    let block = play.block([0.0, 1.0, 0.0], false);
    let comment = play.comment(BEN, block, Vec3::splat(0.5));
    play.set(block, Property::Size(Vec3::new(4.0, 1.0, 2.0))).unwrap();
    assert_near(pinned(&play, comment), [2.0, 1.5, 1.0], 1e-6);
    assert_eq!(play.object(comment).credit().unwrap().author, "Ben");

    let id = play.import(importing::house("house.stl", 20_000.0));
    let comment = play.comment(BEN, id, Vec3::new(52_000.0, 1000.0, 3000.0));
    let (before, revision) = (pinned(&play, comment), importing::house("longer.stl", 30_000.0));
    play.send(ANN, Message::Adjust { id, how: Adjustment::Replace(revision.into()) }).unwrap();
    assert_near(pinned(&play, comment), before.into(), 1e-4);
}

#[test]
fn two_people_reshape_one_outline_and_the_solid_follows() {
    let mut play = Play::new(Template::Empty);
    let flat = Property::Rotation(Quat::from_rotation_arc(Vec3::Z, Vec3::Y));
    let square = outline(&[rectangle([-1.0; 2], [1.0; 2])]);
    let id = play.make(
        ANN,
        Kind::Sketch,
        vec![square, flat, Property::At(Vec3::Y), Property::Depth(0.5)],
    );
    let block = play.block([0.0, 2.0, 0.0], true);
    play.wait(3.0);
    assert_near(play.at(block), [0.0, 1.75, 0.0], 0.03);

    let hole =
        rectangle([-0.6; 2], [0.6; 2]).into_iter().zip(10..).map(|(at, id)| Corner { id, at });
    let wider = Reshaping::Move(Corner { id: 1, at: Vec2::new(3.0, -1.0) });
    play.act(ANN, Action::Reshape { id, how: wider }).unwrap();
    play.act(BEN, Action::Reshape { id, how: Reshaping::Cut(hole.collect()) }).unwrap();
    assert_near(play.object(id).size, [4.0, 2.0, 0.5], 1e-6);
    play.undo(ANN).unwrap();
    assert_near(play.object(id).size, [2.0, 2.0, 0.5], 1e-6);
    play.wait(3.0);
    assert_near(play.at(block), [0.0, 0.25, 0.0], 0.05);
}

#[test]
fn any_outline_is_filled_exactly_and_a_sliver_can_fall() {
    let mut dice = whims::Dice(1);
    let mut play = Play::new(Template::Empty);
    for turn in 0..30_u8 {
        // A star round a hole, squashed until its triangles are slivers.
        let (count, squash) = (8 + dice.below(120), dice.pick(&[1.0, 0.05, 0.002]));
        let star = (0..count).map(|index| {
            let way = Vec2::from_angle(std::f32::consts::TAU * index as f32 / count as f32);
            way * dice.between(5.0, 9.0) * Vec2::new(1.0, squash)
        });
        let rings = [star.collect(), rectangle([-1.0, -squash], [1.0, squash])];
        let outline = Outline::new(&rings).unwrap();
        let twice = |ring: Vec<Vec2>| {
            (0..ring.len()).map(|at| ring[at].perp_dot(ring[(at + 1) % ring.len()])).sum::<f32>()
        };
        let filled: f32 = outline.triangles().into_iter().map(|it| twice(it.into())).sum();
        assert!((filled / outline.boundaries().map(twice).sum::<f32>() - 1.0).abs() < 1e-3);

        let (at, size) = (Vec3::new(f32::from(turn) * 3.0, 2.0, 0.0), dice.pick(&[0.002, 1.0]));
        let shape = [Property::Outline(outline.into()), Property::Size(Vec3::new(1.0, size, size))];
        play.make(ANN, Kind::Sketch, [shape, [Property::At(at), Property::Physics(true)]].concat());
    }
    play.wait(1.5);
    assert!(play.objects().iter().all(|(_, it)| (-0.1..1.0).contains(&it.placement.at.y)));
}
