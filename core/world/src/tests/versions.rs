use super::making::*;
use super::*;

impl Play {
    fn keep(&mut self, name: &str) -> Result<ObjectId, String> {
        self.send(ANN, Message::Keep { name: name.into(), date_ms: 5 })
    }

    fn go_back(&mut self, version: u64) {
        self.act(ANN, Action::GoBack { version, date_ms: 6 }).unwrap();
    }
}

#[test]
fn a_lesson_is_reset_in_mid_flight_and_plays_out_the_same_each_time() {
    let mut play = Play::new(Template::Empty);
    play.doorway();
    let id = play.block([0.2, 1.5, 3.0], true);
    play.set(id, Property::Velocity(Vec3::new(0.0, 2.0, -6.0))).unwrap();
    play.wait(0.1);
    play.keep(" The \n throw ").unwrap();
    let kept = play.objects();
    assert!(play.object(id).velocity.z < -5.0);
    let ends = [0, 1].map(|_| {
        play.act(BEN, Action::Gravity { space: HOME, gravity: Vec3::ZERO }).unwrap();
        play.wait(0.7);
        play.send(BEN, Message::Grab { id }).unwrap();
        play = play.reopened();
        play.go_back(1);
        assert_eq!(play.objects(), kept);
        assert_eq!((play.world().people().len(), play.world().grips().len()), (3, 0));
        while play.world().is_awake() {
            play.wait(1.0);
        }
        play.objects()
    });
    assert!(ends[0] == ends[1] && ends[0] != kept);
    assert_eq!(play.world().versions()[&1].name, "The throw");
}

#[test]
fn going_back_keeps_the_present_and_can_be_undone() {
    let mut play = Play::new(Template::Empty);
    play.keep("Bare").unwrap();
    play.doorway();
    let present = play.objects();
    play.go_back(1);
    play.go_back(1);
    let names: Vec<_> = play.world().versions().values().map(|it| it.name.as_str()).collect();
    assert_eq!(names, ["Bare", "Before going back to “Bare”"]);
    assert!(play.objects().is_empty());
    play.undo(ANN).and(play.undo(ANN)).unwrap();
    assert_eq!(play.objects(), present);
    play.go_back(1);
    play.go_back(2);
    assert_eq!(play.objects(), present);
}

#[test]
fn people_stay_inside_a_model_that_the_version_has_and_its_files_are_kept() {
    use tulgey_teatime::Model;
    let mut play = Play::new(Template::Empty);
    play.keep("Bare").unwrap();
    let id = play.import(importing::house("house.stl", 20_000.0));
    play.keep("House").unwrap();
    play.send(ANN, Message::StepInside { id, spot: Vec3::X * 55_000.0 }).unwrap();
    play.go_back(2);
    assert!(play.world().people().values().all(|it| it.space != HOME));
    play.go_back(1);
    assert!(play.world().people().values().all(|it| it.space == HOME));
    assert_eq!(play.world().assets().len(), 1);
}

#[test]
fn named_versions_are_never_pushed_out() {
    let mut play = Play::new(Template::Empty);
    assert_refused(play.keep(" "), "1 to 100 characters");
    (0..100).for_each(|_| _ = play.keep("Again").unwrap());
    let id = play.block([0.0; 3], false);
    assert_refused(play.keep("More"), "forget one first");
    assert_refused(play.act(ANN, Action::GoBack { version: 1, date_ms: 0 }), "forget one first");
    assert!(play.world().object(id).is_some());
    assert_refused(play.send(GUEST, Message::Forget { version: 1 }), "visitor");
    play.send(BEN, Message::Forget { version: 1 }).unwrap();
    assert_refused(play.act(ANN, Action::GoBack { version: 1, date_ms: 0 }), "no version 1");
    play.go_back(2);
}

#[test]
fn a_gesture_that_outlasts_going_back_is_later_work() {
    let mut play = Play::new(Template::Empty);
    let (id, properties) = (ObjectId::numbered(person(BEN), 1), vec![line(&[Vec3::ZERO])]);
    let stroke = |action| Message::Build { gesture: 1, actions: vec![action] };
    play.send(BEN, stroke(Action::Make { number: 1, space: HOME, kind: Kind::Stroke, properties }))
        .unwrap();
    play.keep("Dot").unwrap();
    play.go_back(1);
    play.send(BEN, stroke(Action::Draw { id, points: vec![Vec3::X] })).unwrap();
    assert_refused(play.undo(ANN), "Ben has worked on that since");
}

#[test]
fn going_back_with_no_room_for_the_present_takes_nothing_from_a_hand() {
    let mut play = Play::new(Template::Empty);
    (0..100).for_each(|_| _ = play.keep("Bare").unwrap());
    let id = play.block([0.0, 1.0, 0.0], true);
    play.send(BEN, Message::Grab { id }).unwrap();
    assert_refused(play.act(ANN, Action::GoBack { version: 1, date_ms: 0 }), "no room");
    assert_eq!(play.world().grips().len(), 1);
}

#[test]
fn what_flies_out_of_the_top_of_the_world_comes_back_where_it_can_be_kept() {
    let mut play = Play::new(Template::Empty);
    let id = play.block([0.0, 9999.9, 0.0], true);
    play.set(id, Property::Velocity(Vec3::Y * 100.0)).unwrap();
    play.wait(0.05);
    play.keep("Lost").unwrap();
    play.go_back(1);
    assert!(play.reopened().at(id).y < 2.0);
}
