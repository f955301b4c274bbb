//! Each of the shelf's components does what it says.

use super::*;

fn with(name: &str) -> (Play, ObjectId) {
    let mut play = Play::new(Template::Empty);
    let id = play
        .put(shelf().iter().find(|it| it.name.as_deref() == Some(name)).unwrap(), [0.0; 3])
        .unwrap();
    play.wait(1.0);
    play.assert_all_well();
    (play, id)
}

impl Play {
    fn words(&self, label: &str) -> &str {
        &self.object(self.the(label)).content().text
    }
}

#[test]
fn all_run_together_and_each_can_be_saved_and_undone() {
    let mut play = Play::new(Template::Empty);
    let put = |(place, it)| play.put(it, [place as f32 * 6.0, 0.0, 0.0]).unwrap();
    let ids: Vec<_> = shelf().iter().enumerate().map(put).collect();
    play.wait(5.0);
    for id in &ids {
        let saved = Component::of(play.world(), *id).unwrap().0;
        assert_eq!(Component::read("a.yaml", &saved.write("a.yaml").unwrap()).unwrap(), saved);
        let text = play.object(*id).source().unwrap().text().to_owned();
        play.edit_script(*id, &text).unwrap();
    }
    play.wait(5.0);
    play.assert_all_well();
    (0..2 * ids.len()).for_each(|_| _ = play.send(ANN, Message::Undo).unwrap());
    assert_eq!(play.objects(), []);
}

#[test]
fn the_flag_waves_and_hangs_in_a_calm() {
    let (mut play, id) = with("Flag");
    let cloth = |play: &Play| {
        play.world().branch(id).iter().find_map(|it| it.1.traits().mesh.clone()).unwrap()
    };
    let before = cloth(&play);
    play.wait(0.2);
    assert!(cloth(&play) != before && before.points[11].y > -0.4);
    play.set(id, Property::Parameter("wind".into(), args_of(json!([0])).pop())).unwrap();
    play.wait(0.2);
    assert!(cloth(&play).points[11].y < -1.0);
}

#[test]
fn a_visitor_drives_the_rover_by_keys_and_by_buttons() {
    let (mut play, id) = with("Rover");
    let start = play.at(id);
    play.feel(id, Sense::Key("w".into()), true);
    play.wait(2.0);
    assert_near(play.at(id) - start, [0.0, 0.0, -4.3], 0.5);
    play.feel(play.the("left"), Sense::Press, true);
    play.wait(1.0);
    assert!(play.object(id).velocity.x < -1.0, "{}", play.object(id).velocity);
    play.island.depart(&Origin::pretend(GUEST.0, GUEST.1, 0).sender);
    play.wait(4.0);
    play.assert_all_well();
    assert!(!play.world().is_awake());
}

#[test]
fn the_dice_are_rolled_and_read() {
    let (mut play, id) = with("Dice");
    let mut totals = std::collections::BTreeSet::new();
    for _ in 0..8 {
        play.press(id);
        play.wait(6.0);
        let up = |die| {
            let pips = play.world().branch(die).into_iter().skip(1);
            pips.filter(|(pip, ..)| play.world().placed(*pip).at.y > play.at(die).y + 0.03).count()
        };
        let total: usize = play.all_named("die").into_iter().map(up).sum();
        assert_eq!(play.words("total"), total.to_string());
        totals.insert(total);
    }
    assert!(totals.len() > 2);
}

#[test]
fn the_clock_keeps_the_islands_time() {
    let (mut play, id) = with("Clock");
    play.call(id, "set", json!([2, 59])).unwrap();
    play.wait(60.5);
    let way = |hand| play.object(play.the(hand)).placement.rotation * Vec3::Y;
    assert_near(way("hours"), [1.0, 0.0, 0.0], 0.01);
    assert_near(way("minutes"), [0.0, 1.0, 0.0], 0.01);
    assert!(play.impacts().iter().any(|it| it.sound == Sound::Chime(-5)));
}

#[test]
fn the_door_opens_while_someone_is_near() {
    let (mut play, id) = with("Door");
    for (is_near, x) in [(true, -0.59), (false, 0.0)] {
        play.feel(id, Sense::Near, is_near);
        play.wait(1.0);
        assert!((play.world().placed(play.the("leaf")).at.x - x).abs() < 0.01);
    }
}

#[test]
fn the_lift_takes_its_rider_up_and_comes_back() {
    let (mut play, id) = with("Lift");
    for (is_on, y) in [(true, 3.07), (false, 0.07)] {
        play.feel(id, Sense::Step, is_on);
        play.wait(9.0);
        assert!((play.at(id).y - y).abs() < 1e-4, "{}", play.at(id));
    }
}

#[test]
fn the_pendulums_stopwatch_agrees_with_galileo() {
    let (mut play, id) = with("Pendulum");
    for length in [1.0, 0.5] {
        play.set(id, Property::Parameter("string".into(), args_of(json!([length])).pop())).unwrap();
        play.wait(10.02);
        let period = play.state(id)["period"].as_f64().unwrap();
        assert!(
            (period / (std::f64::consts::TAU * (length / 9.81_f64).sqrt()) - 1.01).abs() < 0.02,
            "{period}"
        );
        assert_eq!(play.words("stopwatch"), "10.0 s");
        assert!(play.object(play.the("graph")).size.y > 0.25);
    }
}

#[test]
fn the_paint_gun_paints_where_its_holder_points() {
    let (mut play, id) = with("Paint gun");
    let target = play.block([0.0, 0.25, -3.0], true);
    let ray = [Vec3::Y * 0.25, Vec3::NEG_Z];
    let trigger = |is_on| Message::Sense { id, sense: Sense::Trigger, is_on, ray: Some(ray) };
    let aim = Message::Aim { id, ray: [Vec3::new(2.0, 1.0, 0.0), Vec3::NEG_Y] };
    for message in
        [Message::Grab { id }, aim.clone(), trigger(true), aim.clone(), trigger(false), aim]
    {
        play.send(ANN, message).unwrap();
    }
    play.assert_all_well();
    let blots: Vec<ObjectId> = play.state(id)["blots"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["$id"].as_str().unwrap().parse().unwrap())
        .collect();
    assert_eq!((blots.len(), play.object(blots[0]).parent), (2, Some(target)));
    assert_near(play.world().placed(blots[0]).at, [0.0, 0.25, -2.75], 0.01);
    assert_near(play.at(blots[1]), [2.0, 0.0, 0.0], 0.01);
}

#[test]
fn the_flock_keeps_flying_round_its_bath() {
    let (mut play, id) = with("Flock");
    let places =
        |play: &Play| play.all_named("bird").into_iter().map(|it| play.at(it)).collect::<Vec<_>>();
    for _ in 0..20 {
        let before = places(&play);
        play.wait(1.0);
        for (was, is) in before.into_iter().zip(places(&play)) {
            assert!(
                was.distance(is) > 0.1 && is.distance(play.at(id)) < 6.0 && is.y > 1.0,
                "{was} {is}"
            );
        }
    }
    assert_eq!(places(&play).len(), 14);
}

#[test]
fn croquet_counts_strokes_and_hoops_in_their_order() {
    let (mut play, _) = with("Croquet");
    let ball = play.the("red ball");
    for hoop in ["hoop 2", "hoop 1", "hoop 2", "hoop 3"] {
        let before = play.world().placed(play.the(hoop)).at.with_y(0.08) + Vec3::Z * 0.3;
        play.send(ANN, Message::Grab { id: ball }).unwrap();
        play.set(ball, Property::At(before)).unwrap();
        play.wait(0.2);
        play.send(ANN, Message::Release { id: ball, throw: None }).unwrap();
        play.wait(0.2);
        play.set(ball, Property::Velocity(Vec3::NEG_Z * 1.2)).unwrap();
        play.wait(8.0);
    }
    assert!(
        play.words("score").starts_with("red wins!\nred: hoops 3 of 3, strokes 4"),
        "{}",
        play.words("score")
    );
    assert_eq!(play.notices(), [json!(["score", ["red", 4]])]);
}

#[test]
fn a_croquet_ball_is_struck_by_a_press_and_harder_by_a_long_one() {
    let distances = [0.1, 0.8].map(|seconds| {
        let (mut play, _) = with("Croquet");
        let id = play.the("blue ball");
        let (from, ray) = (play.at(id), Some([play.at(id), Vec3::new(1.0, -1.0, 0.0)]));
        for (is_on, seconds) in [(true, seconds), (false, 6.0)] {
            play.send(GUEST, Message::Sense { id, sense: Sense::Press, is_on, ray }).unwrap();
            play.wait(seconds);
        }
        assert!(play.words("score").ends_with("Guest: hoops 0 of 3, strokes 1"));
        assert!((play.at(id).z - from.z).abs() < 0.05);
        play.at(id).x - from.x
    });
    assert!(distances[0] > 0.3 && distances[1] > 2.0 * distances[0], "{distances:?}");
}
