use glam::Vec2;

use super::making::*;
use super::whims::Dice;
use super::*;

const RED: Property = Property::Color(Color([255, 0, 0]));

#[test]
fn undoing_everything_restores_the_document_and_redoing_leads_forward_again() {
    let mut taken = 0;
    for seed in 0..30 {
        let (mut play, mut dice) = (Play::new(Template::Empty), Dice(seed));
        (0..10).for_each(|_| _ = play.whim(BEN, &mut dice));
        play.send(ANN, Message::Keep { name: "Start".into(), date_ms: 0 }).unwrap();
        let mut steps = Vec::new();
        for _ in 0..90 {
            let (who, before) = (dice.pick(&[ANN, BEN]), play.built());
            match play.whim(who, &mut dice) {
                true => steps.push((who, before, play.built())),
                false => assert_eq!(
                    difference(&play.built(), &before),
                    None,
                    "seed {seed}: a refusal left a trace"
                ),
            }
        }
        if seed % 2 == 0 {
            play = play.reopened();
        }
        for (who, before, _) in steps.iter().rev() {
            assert_eq!(play.undo(*who), Ok(()), "seed {seed}");
            assert_eq!(difference(&play.built(), before), None, "seed {seed}");
        }
        for (who, _, after) in &steps {
            assert_eq!(play.redo(*who), Ok(()), "seed {seed}");
            assert_eq!(difference(&play.built(), after), None, "seed {seed}");
        }
        taken += steps.len();
    }
    assert!(taken > 1500, "only {taken} steps were taken");
}

#[test]
fn edits_and_undos_in_any_order_leave_a_world_that_runs_restores_and_opens() {
    for seed in 100..108 {
        let (mut play, mut dice) = (Play::new(Template::Empty), Dice(seed));
        let mut twin = Play::new(Template::Empty);
        for turn in 0..200 {
            let (who, choice) = (dice.pick(&[ANN, BEN]), dice.below(8));
            for play in [&mut play, &mut twin] {
                let outcome = match choice {
                    0 | 1 => play.undo(who),
                    2 => play.redo(who),
                    _ => Ok(_ = play.whim(who, &mut Dice(seed << 32 | turn))),
                };
                assert!(!outcome.is_err_and(|why| why.contains("fault")), "seed {seed}");
                play.wait(0.03);
            }
            if turn % 20 == 0 {
                twin.island = Island::restore(&twin.island.snapshot()).unwrap();
            }
        }
        assert!(play.island.hash() == twin.island.hash(), "seed {seed}");
        assert_eq!(play.reopened().objects(), play.objects(), "seed {seed}");
    }
}

#[test]
fn undo_leaves_other_aspects_to_whoever_changed_them() {
    let mut play = Play::new(Template::Empty);
    let id = play.block([0.0, 1.0, 0.0], false);
    play.act(ANN, moving(id, [2.0, 1.0, 0.0])).unwrap();
    play.act(BEN, setting(id, RED)).unwrap();
    play.undo(ANN).unwrap();
    assert_eq!((play.at(id), play.object(id).color), (Vec3::Y, Color([255, 0, 0])));
    play.act(BEN, moving(id, [0.0, 3.0, 0.0])).unwrap();
    assert_refused(play.redo(ANN), "Ben has worked on that since");
    assert_eq!(play.at(id), Vec3::Y * 3.0);
}

#[test]
fn undo_never_reverts_later_work_and_names_whose_it_is() {
    let corner = |x| Reshaping::Move(Corner { id: 0, at: Vec2::new(x, 0.0) });
    let gravity = |y| Action::Gravity { space: HOME, gravity: Vec3::Y * y };
    for case in 0..9 {
        let mut play = Play::new(Template::Empty);
        play.send(ANN, Message::Keep { name: "Bare".into(), date_ms: 0 }).unwrap();
        let block = play.block([5.0, 1.0, 0.0], false);
        let sketch = play.make(ANN, Kind::Sketch, vec![outline(&[rectangle([0.0; 2], [1.0; 2])])]);
        let id = play.make(ANN, Kind::Note, Vec::new());
        let mut both = |ann, ben| play.act(ANN, ann).and(play.act(BEN, ben)).unwrap();
        match case {
            0 => both(moving(id, [1.0; 3]), moving(id, [2.0; 3])),
            1 => both(setting(id, RED), setting(id, RED)),
            2 => both(gravity(-1.0), gravity(-2.0)),
            3 => both(
                Action::Reshape { id: sketch, how: corner(0.1) },
                Action::Reshape { id: sketch, how: corner(0.2) },
            ),
            4 => both(Action::GoBack { version: 1, date_ms: 0 }, gravity(-2.0)),
            5 => play.write(BEN, id, 0..0, "mine"),
            6 => _ = play.comment(BEN, id, Vec3::ZERO),
            7 => play.act(BEN, setting(id, RED)).unwrap(),
            _ => {
                let joining = joining(Kind::Hinge, block, Vec3::ZERO, Some(id));
                play.numbered(BEN, |number| Action::Join { number, joining });
            }
        }
        let (before, [steps, _]) = (play.built(), play.steps(ANN));
        assert_refused(play.undo(ANN), "Ben has worked on that since");
        assert_eq!((play.built(), play.steps(ANN)), (before, [steps - 1, 0]), "case {case}");
    }
}

#[test]
fn a_step_waits_for_a_holder_and_is_possible_again_when_later_work_is_undone() {
    let mut play = Play::new(Template::Empty);
    let id = play.block([0.0, 1.0, 0.0], false);
    play.send(BEN, Message::Grab { id }).unwrap();
    assert_refused(play.undo(ANN), "Ben is holding that. You can undo when they let go");
    play.send(BEN, Message::Hold { id, placement: Placement::default() }).unwrap();
    play.send(BEN, Message::Release { id, throw: None }).unwrap();
    play.undo(BEN).unwrap();
    play.undo(ANN).unwrap();
    assert!(play.objects().is_empty());
    assert_refused(play.undo(ANN), "nothing to undo");
    assert_refused(play.redo(BEN), "deleted");
    assert_refused(play.undo(GUEST), "visitor");
}

#[test]
fn one_gesture_is_one_step_even_while_the_other_hand_works() {
    let mut play = Play::new(Template::Empty);
    let block = play.block([0.0, 1.0, 0.0], false);
    let (id, properties) = (ObjectId::numbered(person(ANN), 1), vec![line(&[Vec3::ZERO])]);
    let mut go = |gesture, action| {
        play.send(ANN, Message::Build { gesture, actions: vec![action] }).unwrap()
    };
    go(7, Action::Make { number: 1, space: HOME, kind: Kind::Stroke, properties });
    for x in (1..=50_u8).map(f32::from) {
        go(7, Action::Draw { id, points: vec![Vec3::X * x] });
        go(8, moving(block, [x, 1.0, 0.0]));
    }
    assert_eq!(play.steps(ANN), [3, 0]);
    let whole = play.objects();
    play.undo(ANN).unwrap();
    assert_eq!((play.at(block), play.object(id).traits().points()), (Vec3::Y, 51));
    play.undo(ANN).unwrap();
    assert!(play.world().object(id).is_none());
    play.redo(ANN).and(play.redo(ANN)).unwrap();
    assert_eq!(play.objects(), whole);
}

#[test]
fn a_throw_is_undone_to_where_the_thing_was_picked_up() {
    let mut play = Play::new(Template::Empty);
    let id = play.block([0.0, 0.25, 0.0], true);
    play.wait(2.0);
    let placement = Placement { at: Vec3::new(1.0, 1.0, 0.0), ..Placement::default() };
    play.send(BEN, Message::Grab { id }).unwrap();
    let throw = Some(Throw { placement, velocity: Vec3::X * 3.0, spin: Vec3::ZERO });
    play.send(BEN, Message::Release { id, throw }).unwrap();
    play.wait(3.0);
    assert!(play.at(id).x > 2.0);
    play.undo(BEN).unwrap();
    play.wait(1.0);
    assert_near(play.at(id), [0.0, 0.25, 0.0], 0.01);
}

#[test]
fn the_bin_and_undo_outlast_a_restart() {
    let mut play = Play::new(Template::Empty);
    let [wall, door, _] = play.doorway();
    play.comment(BEN, door, Vec3::ZERO);
    play.set(door, Property::Name("Door".into())).unwrap();
    let whole = play.objects();
    play.act(BEN, Action::Delete(door)).and(play.act(ANN, Action::Delete(wall))).unwrap();

    let mut play = play.reopened();
    let (tag, entry) = play.world().bin().first_key_value().unwrap();
    assert_eq!(
        (entry.id(), entry.name(), entry.kind(), &*entry.by),
        (Some(door), "Door", Kind::Box, "Ben")
    );
    let tag = *tag;
    play.undo(ANN).and(play.act(ANN, Action::Recover(tag))).unwrap();
    assert_eq!(play.objects(), whole);
    assert_refused(play.undo(BEN), "no longer in the bin");

    play.act(ANN, Action::Delete(door)).unwrap();
    assert_refused(play.send(GUEST, Message::EmptyBin), "visitor");
    play.send(BEN, Message::EmptyBin).unwrap();
    assert!(play.world().bin().is_empty());
}

#[test]
fn a_part_comes_back_where_it_was_without_its_group_and_undo_still_reunites_them() {
    let mut play = Play::new(Template::Empty);
    let ids = vec![play.block([1.0, 1.0, 0.0], false), play.block([3.0, 1.0, 0.0], false)];
    let (part, group) = (ids[0], play.numbered(ANN, |number| Action::Group { number, ids }));
    let whole = play.objects();
    for action in [Action::Delete(part), Action::Delete(group), Action::Recover(1)] {
        play.act(ANN, action).unwrap();
    }
    assert_eq!((play.object(part).parent, play.at(part)), (None, Vec3::new(1.0, 1.0, 0.0)));
    (0..3).for_each(|_| play.undo(ANN).unwrap());
    assert_eq!(play.objects(), whole);
}

#[test]
fn undo_leaves_what_someone_has_put_inside_an_import_or_in_place_of_an_outline() {
    let mut play = Play::new(Template::Empty);
    let id = play.import(importing::house("house.stl", 20_000.0));
    play.send(BEN, Message::StepInside { id, spot: Vec3::X * 55_000.0 }).unwrap();
    let space = play.world().tour().unwrap().space();
    play.send(BEN, Message::Create { space, kind: Kind::Note, properties: Vec::new() }).unwrap();
    assert_refused(play.undo(ANN), "Ben has worked on that since");

    let id = play.make(ANN, Kind::Sketch, vec![outline(&[rectangle([0.0; 2], [1.0; 2])])]);
    play.act(ANN, Action::Reshape { id, how: Reshaping::Remove(3) }).unwrap();
    play.act(BEN, setting(id, outline(&[vec![Vec2::ZERO, Vec2::X * 5.0, Vec2::splat(5.0)]])))
        .unwrap();
    assert_refused(play.undo(ANN), "Ben has worked on that since");
}

#[test]
fn undo_of_typing_is_whole_or_leaves_the_text_alone() {
    let mut play = Play::new(Template::Empty);
    let text = || Property::Text("precious".into());
    let id = play.make(ANN, Kind::Note, vec![text()]);
    play.write(ANN, id, 0..4, "");
    play.act(BEN, setting(id, text())).unwrap();
    assert_refused(play.undo(ANN), "replaced");
    assert_eq!(play.text(id), "precious");

    play.write(ANN, id, 0..8, "new");
    // So much is erased that the note forgets its past.
    for round in 0..6 {
        let typing = play.object(id).letters().typing(3..3, round * 60_000, &"x".repeat(60_000));
        play.act(BEN, Action::Type { id, typing }).unwrap();
        play.write(BEN, id, 3..60_003, "");
    }
    assert_refused(play.undo(ANN), "replaced");
    assert_eq!(play.text(id), "new");
}

#[test]
fn a_gesture_too_large_to_undo_at_once_becomes_several_steps() {
    let mut play = Play::new(Template::Empty);
    let ring: Vec<_> = (0..500_u16).map(f32::from).map(|x| Vec2::new(x, x * x / 500.0)).collect();
    let id = play.make(ANN, Kind::Sketch, vec![outline(&[ring])]);
    let before = play.objects();
    for turn in 0..300_u16 {
        let corner = 100 + turn % 2 * 200;
        let at = Vec2::new(corner.into(), -f32::from(turn));
        let how = Reshaping::Move(Corner { id: corner.into(), at });
        play.send(ANN, Message::Build { gesture: 1, actions: vec![Action::Reshape { id, how }] })
            .unwrap();
    }
    assert_eq!(play.steps(ANN), [3, 0]);
    play.undo(ANN).and(play.undo(ANN)).unwrap();
    assert_eq!(play.objects(), before);
}
