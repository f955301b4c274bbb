use std::f32::consts::FRAC_PI_2;

use glam::Quat;
use tulgey_teatime::IslandId;

use super::*;

fn act(play: &mut Play, who: Who, action: Action) -> Result<ObjectId, String> {
    play.send(who, Message::Build { gesture: 0, actions: vec![action] })
}

fn space(play: &mut Play, setting: Setting) -> SpaceId {
    let number = play.sent + 1000;
    act(play, ANN, Action::MakeSpace { number, setting, name: " The\tannex ".into() }).unwrap();
    SpaceId::numbered(PersonId::of(&Origin::pretend(ANN.0, ANN.1, 0).sender), number)
}

fn portal(play: &mut Play, space: SpaceId, at: [f32; 3], turn: f32, to: Option<Goal>) -> ObjectId {
    let properties = vec![
        Property::At(at.into()),
        Property::Rotation(Quat::from_rotation_y(turn)),
        Property::Link(to.map(Link::to)),
    ];
    play.send(ANN, Message::Create { space, kind: Kind::Portal, properties }).unwrap()
}

fn throw(play: &mut Play, at: [f32; 3], velocity: [f32; 3]) -> ObjectId {
    let id = play.block(at, true);
    play.set(id, Property::Velocity(velocity.into())).unwrap();
    id
}

fn placed(at: [f32; 3]) -> Placement {
    Placement { at: at.into(), rotation: Quat::IDENTITY }
}

fn island(byte: u8) -> IslandId {
    postcard::from_bytes(&[byte; 16]).unwrap()
}

#[test]
fn a_thrown_thing_comes_out_of_a_turned_portal_with_its_momentum() {
    let mut play = Play::new(Template::Empty);
    let annex = space(&mut play, Setting::Empty);
    for space in [SpaceId::HOME, annex] {
        act(&mut play, ANN, Action::Gravity { space, gravity: Vec3::ZERO }).unwrap();
    }
    let out = portal(&mut play, annex, [10.0, 1.1, 0.0], FRAC_PI_2, None);
    let id = portal(&mut play, SpaceId::HOME, [0.0, 1.1, -2.0], 0.0, Some(Goal::Portal(out)));
    let [through, beside, from_behind] =
        [([0.3, 1.5, 0.0], -4.0), ([1.5, 1.5, 0.0], -4.0), ([-0.3, 0.5, -4.0], 4.0)]
            .map(|(at, speed)| throw(&mut play, at, [0.0, 0.0, speed]));
    play.wait(1.0);
    assert_eq!(
        [through, beside, from_behind].map(|it| play.object(it).space),
        [annex, SpaceId::HOME, SpaceId::HOME]
    );
    assert_near(play.at(through), [12.0, 1.5, 0.3], 0.2);
    assert_near(play.object(through).velocity, [4.0, 0.0, 0.0], 0.3);

    play.set(id, Property::Closed(true)).unwrap();
    let late = throw(&mut play, [0.0, 1.5, -1.0], [0.0, 0.0, -4.0]);
    play.wait(1.0);
    assert_eq!(play.object(late).space, SpaceId::HOME);
}

#[test]
fn the_wall_behind_a_portal_stops_nothing() {
    let mut play = Play::new(Template::Empty);
    let room = space(&mut play, Setting::Room);
    let wall = vec![Property::At([0.0, 1.5, -2.13].into()), Property::Size([6.0, 3.0, 0.2].into())];
    play.create(Kind::Box, wall).unwrap();
    portal(&mut play, SpaceId::HOME, [0.0, 1.1, -2.0], 0.0, Some(Goal::Space(room)));
    let id = throw(&mut play, [0.0, 1.5, -0.5], [0.0, 1.0, -20.0]);
    play.wait(5.0);
    let [least, most] = Setting::Room.interior().unwrap();
    assert_eq!(play.object(id).space, room);
    assert!(play.at(id).cmpgt(least).all() && play.at(id).cmplt(most).all(), "{}", play.at(id));
}

#[test]
fn what_is_carried_to_another_space_is_one_step_to_undo() {
    for is_loose in [false, true] {
        let mut play = Play::new(Template::Empty);
        let (space, id) =
            (space(&mut play, Setting::Gallery), play.block([0.0, 0.25, 0.0], is_loose));
        let part = play
            .create(Kind::Sphere, vec![Property::Parent(Some(id)), Property::At(Vec3::Y * 0.5)])
            .unwrap();
        let carry = Message::Carry { id, space, placement: placed([1.0, 0.25, -3.0]) };
        assert_eq!(play.send(ANN, carry.clone()).unwrap_err(), "You are not holding that.");
        for message in [
            Message::Grab { id },
            Message::Go { space },
            carry,
            Message::Release { id, throw: None },
        ] {
            play.send(ANN, message).unwrap();
            play.wait(0.1);
        }
        assert_eq!([id, part].map(|it| play.object(it).space), [space; 2]);
        assert_near(play.at(id), [1.0, 0.25, -3.0], 0.02);
        play.send(ANN, Message::Undo).unwrap();
        assert_eq!([id, part].map(|it| play.object(it).space), [SpaceId::HOME; 2]);
        assert_near(play.at(id), [0.0, 0.25, 0.0], 0.02);
    }
}

#[test]
fn a_deleted_space_sends_people_home_and_comes_back_with_its_things() {
    let mut play = Play::new(Template::Empty);
    let space = space(&mut play, Setting::Room);
    let way = portal(&mut play, SpaceId::HOME, [0.0, 1.1, -2.0], 0.0, Some(Goal::Space(space)));
    let thing = play
        .send(ANN, Message::Create { space, kind: Kind::Cone, properties: Vec::new() })
        .unwrap();
    play.send(GUEST, Message::Go { space }).unwrap();
    assert!(act(&mut play, GUEST, Action::DeleteSpace(space)).is_err());
    assert!(
        act(&mut play, ANN, Action::DeleteSpace(SpaceId::HOME))
            .unwrap_err()
            .contains("can't be deleted")
    );

    act(&mut play, ANN, Action::DeleteSpace(space)).unwrap();
    assert!(play.world().people().values().all(|it| it.space == SpaceId::HOME));
    assert!(play.world().object(thing).is_none() && play.world().passage(way).is_none());
    assert!(play.send(GUEST, Message::Go { space }).unwrap_err().contains("no space"));
    play.send(ANN, Message::Undo).unwrap();
    assert_eq!(
        (play.world().plan(space).unwrap().title(), play.object(thing).space),
        ("The annex", space)
    );

    play.send(ANN, Message::Redo).unwrap();
    let tag = *play.world().bin().keys().next_back().unwrap();
    act(&mut play, BEN, Action::Recover(tag)).unwrap();
    assert_eq!(
        (play.world().passage(way).unwrap().space, play.object(thing).space),
        (space, space)
    );
}

#[test]
fn spaces_and_portals_are_kept_by_documents_and_versions() {
    let mut play = Play::new(Template::Empty);
    let room = space(&mut play, Setting::Room);
    let id = portal(&mut play, SpaceId::HOME, [0.0, 1.1, -2.0], 0.0, Some(Goal::Space(room)));
    play.send(BEN, Message::Depict { id, picture: vec![1, 2, 3] }).unwrap();
    assert!(play.send(GUEST, Message::Depict { id, picture: vec![4] }).is_err());
    assert!(
        play.send(BEN, Message::Depict { id, picture: vec![0; 9000] })
            .unwrap_err()
            .contains("at most")
    );
    let opened = Island::<World>::import(&play.island.export().unwrap()).unwrap();
    assert_eq!(
        opened.model().object(id).unwrap().traits().link.as_ref().unwrap().picture,
        [1, 2, 3]
    );
    assert_eq!(opened.model().plan(room), play.world().plan(room));

    act(
        &mut play,
        BEN,
        Action::SetSpace { space: room, setting: Some(Setting::Gallery), name: None },
    )
    .unwrap();
    assert!(play.object(id).traits().link.as_ref().unwrap().picture.is_empty());

    // Somebody else's picture of it doesn't make it theirs.
    play.send(ANN, Message::Undo).unwrap();
    assert!(play.world().object(id).is_none());
    play.send(ANN, Message::Keep { name: "One room".into(), date_ms: 0 }).unwrap();
    let (later, version) =
        (space(&mut play, Setting::Gallery), *play.world().versions().keys().next().unwrap());
    act(&mut play, ANN, Action::DeleteSpace(room)).unwrap();
    act(&mut play, ANN, Action::GoBack { version, date_ms: 0 }).unwrap();
    assert!(play.world().plan(room).is_some() && play.world().plan(later).is_none());
}

#[test]
fn only_a_portal_takes_a_link_and_only_a_whole_invite() {
    let mut play = Play::new(Template::Empty);
    let link = |to| vec![Property::Link(Some(Link::to(to)))];
    assert!(play.create(Kind::Mirror, link(Goal::Space(SpaceId::HOME))).is_err());
    assert!(
        play.create(Kind::Portal, link(Goal::World("tulgey://a:1/aa".into())))
            .unwrap_err()
            .contains("cut off")
    );
    (0..200).for_each(|_| _ = play.create(Kind::Portal, Vec::new()).unwrap());
    assert_eq!(
        play.create(Kind::Portal, Vec::new()).unwrap_err(),
        "A world has at most 200 portals."
    );
}

#[test]
fn luggage_arrives_once_with_its_script_running_on_and_what_that_has_made() {
    let [mut near, mut far] = [(); 2].map(|()| Play::new(Template::Empty));
    let source = r#"fn on_start() { this.count = 0; this.pet = create("sphere", #{}); future(100, "tick"); }
        fn tick() { this.count += 1; this.pet.name = `Pet ${this.count}`; future(100, "tick"); }"#;
    let id = near.create(Kind::Box, vec![Property::Script(Some(Script::written(source)))]).unwrap();
    near.wait(1.05);
    far.wait(50.0);
    let luggage = Luggage::of(near.world(), id, island(1), near.island.now()).unwrap();
    let unpack =
        Action::Unpack { luggage, space: SpaceId::HOME, placement: placed([3.0, 1.0, 0.0]) };
    assert!(act(&mut far, GUEST, unpack.clone()).is_err());
    act(&mut far, ANN, unpack.clone()).unwrap();
    assert!(act(&mut far, BEN, unpack).is_err());
    far.wait(1.0);
    let new = id.carried_from(island(1));
    assert_near(far.at(new), [3.0, 1.0, 0.0], 1e-4);
    let mut names: Vec<_> = far.objects().into_iter().map(|(_, it)| it.name).collect();
    names.sort();
    assert_eq!(names, ["", "Pet 20"], "{:?}", far.object(new).life());

    far.send(ANN, Message::Undo).unwrap();
    assert_eq!(far.world().bin().values().map(|it| it.id()).collect::<Vec<_>>(), [Some(new)]);

    assert!(near.send(GUEST, Message::SeeOff { id }).is_err());
    near.send(BEN, Message::Grab { id }).unwrap();
    (0..2).for_each(|_| _ = near.send(ANN, Message::SeeOff { id }).unwrap());
    assert!(
        near.objects().is_empty()
            && near.world().grips().is_empty()
            && near.world().bin().len() == 1
    );
}

#[test]
fn what_is_locked_is_not_packed() {
    let mut play = Play::new(Template::Empty);
    let id = play.create(Kind::Box, vec![Property::Locked(true)]).unwrap();
    assert!(
        Luggage::of(play.world(), id, island(1), play.island.now()).unwrap_err().contains("locked")
    );
}

#[test]
fn work_on_what_a_script_made_is_neither_left_behind_nor_stuck_in_the_bin() {
    let mut play = Play::new(Template::Empty);
    let (room, source) =
        (space(&mut play, Setting::Room), r#"fn on_start() { create("sphere", #{}); }"#);
    let id = play.create(Kind::Box, vec![Property::Script(Some(Script::written(source)))]).unwrap();
    play.wait(0.1);
    let ball = play.objects().into_iter().find(|(_, it)| it.is_made()).unwrap().0;
    play.set(ball, Property::Space(room)).unwrap();
    assert!(
        Luggage::of(play.world(), id, island(1), play.island.now())
            .unwrap_err()
            .contains("elsewhere")
    );
    for action in [Action::Delete(id), Action::DeleteSpace(room), Action::Recover(1)] {
        act(&mut play, ANN, action).unwrap();
    }
    assert_eq!(play.object(ball).space, room);
}

#[test]
fn what_is_on_a_hinge_stays_in_its_space() {
    let mut play = Play::new(Template::Empty);
    let (room, host) = (space(&mut play, Setting::Room), play.block([0.0, 1.0, 0.0], true));
    let joining = Joining {
        kind: Kind::Hinge,
        host,
        at: Vec3::ZERO,
        axis: Vec3::Y,
        other: None,
        other_at: None,
    };
    act(&mut play, ANN, Action::Join { number: 1, joining }).unwrap();
    play.send(ANN, Message::Grab { id: host }).unwrap();
    let carried =
        play.send(ANN, Message::Carry { id: host, space: room, placement: placed([0.0; 3]) });
    let packed = Luggage::of(play.world(), host, island(1), play.island.now());
    for why in [
        carried.unwrap_err(),
        packed.unwrap_err(),
        play.set(host, Property::Space(room)).unwrap_err(),
    ] {
        assert!(why.contains("stays on this side"), "{why}");
    }
}
