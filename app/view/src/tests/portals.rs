//! Looking, walking, reaching and listening through portals.

use std::f32::consts::FRAC_PI_2;

use tulgey_scene::Scene;
use tulgey_world::{Action, Goal, Link, Setting};

use super::building::WAYS;
use super::menus::Person;
use super::*;
use crate::Absence;

/// A portal's usual place, straight ahead of the first person to arrive.
const AHEAD: Vec3 = Vec3::new(0.0, 1.1, -1.0);

impl Bench {
    fn space(&mut self, setting: Setting) -> SpaceId {
        let number = self.others_sent + 1000;
        let actions = vec![Action::MakeSpace { number, setting, name: String::new() }];
        self.other_sends(Message::Build { gesture: 0, actions });
        SpaceId::numbered(PersonId::of(&Origin::pretend(OTHER, Role::Editor, 0).sender), number)
    }

    fn opening(&mut self, space: SpaceId, at: Vec3, turn: f32, to: Option<Goal>) -> ObjectId {
        let kind = if to.is_some() { Kind::Portal } else { Kind::Mirror };
        let properties = vec![
            Property::At(at),
            Property::Rotation(Quat::from_rotation_y(turn)),
            Property::Link(to.map(Link::to)),
        ];
        self.other_sends(Message::Create { space, kind, properties })
    }

    fn with_portal(setting: Setting, delay_ms: u64) -> (Self, SpaceId) {
        let mut bench = Self::new(Template::Empty, delay_ms);
        let space = bench.space(setting);
        bench.opening(SpaceId::HOME, AHEAD, 0.0, Some(Goal::Space(space)));
        bench.hands(5, [None; 2]);
        (bench, space)
    }

    /// The head is at `z` in the stage, and any hand goes along with it.
    fn worn_at(&mut self, z: f32, hand: Option<(Vec3, bool)>) {
        let hands = [None, hand.map(|(at, select)| hand_at(at + Vec3::Z * z, select))];
        let tracking = Tracking {
            stage_from_head: Pose::at(HEAD + Vec3::Z * z),
            hands,
            ..Tracking::default()
        };
        self.frame(Input::Headset {
            tracking: &tracking,
            recentred: false,
            offers_passthrough: false,
            worn: true,
        });
    }

    fn stroll(&mut self, [from, to]: [f32; 2], hand: Option<(Vec3, bool)>) {
        (0..=100_u8)
            .for_each(|step| self.worn_at(from + (to - from) * f32::from(step) / 100.0, hand));
    }

    fn own_space(&self) -> SpaceId {
        self.view.visits[0].space()
    }

    fn told_space(&self) -> SpaceId {
        self.island.model().people()[&self.view.visits[0].me].space
    }

    fn excuse(&self) -> String {
        self.view.portals.excuse(&self.view.portals.doorways[0]).to_string()
    }
}

fn depths(scene: &Scene) -> Vec<usize> {
    let depth = |index| {
        std::iter::successors(Some(index), |it: &usize| {
            Some(scene.passes[*it].stencil.as_ref()?.within)
        })
        .count()
            - 1
    };
    (0..scene.passes.len()).map(depth).collect()
}

#[test]
fn a_walk_through_waits_for_no_network_and_shows_both_sides_all_the_way() {
    let (mut bench, room) = Bench::with_portal(Setting::Room, 400);
    let mut seen_from = Vec::new();
    for step in 0..=40_u8 {
        let z = -0.8 - f32::from(step) * 0.01;
        bench.worn_at(z, None);
        let (scene, is_through) = (bench.view.scene(), bench.own_space() == room);
        assert_eq!(is_through, z < -1.005, "at {z}");
        let is_at_hand =
            scene.passes.get(1).is_some_and(|it| it.stencil.as_ref().unwrap().is_at_hand);
        assert!(is_at_hand || (z + 1.0).abs() > 0.14, "at {z}");
        let pass = &scene.passes[usize::from(!is_through)];
        seen_from.push(pass.space_from_stage.transform_point3(HEAD + Vec3::Z * z));
    }
    assert!(
        seen_from.windows(2).all(|it| it[1].distance(it[0] + Vec3::NEG_Z * 0.01) < 1e-4),
        "{seen_from:?}"
    );
    assert_eq!(bench.told_space(), SpaceId::HOME);
    bench.stroll([-1.2, -2.0], None);
    assert_eq!(bench.told_space(), room);

    // The way back is a doorway of one's own, and the wall behind it is no obstacle.
    bench.desk(1, Desk::default());
    bench.desk(100, Desk { walk: -Vec2::Y, ..Desk::default() });
    assert_eq!(bench.own_space(), SpaceId::HOME);
}

#[test]
fn a_teleport_lands_beyond_a_turned_portal_and_back_returns() {
    let mut bench = Bench::new(Template::Empty, 50);
    let annex = bench.space(Setting::Empty);
    let out = bench.opening(
        annex,
        Vec3::new(10.0, 1.1, 0.0),
        FRAC_PI_2,
        Some(Goal::Space(SpaceId::HOME)),
    );
    bench.opening(SpaceId::HOME, AHEAD, 0.0, Some(Goal::Portal(out)));
    for y in [0.0, 1.0, 0.0] {
        bench.hand(20, Hand { stick: Vec2::Y * y, ..hand_at(Vec3::Y, false) });
    }
    assert_eq!((bench.own_space(), bench.told_space()), (annex, annex));
    assert!(bench.head().position.distance(Vec3::new(13.6, 1.6, 0.0)) < 0.6, "{:?}", bench.head());
    assert!(bench.head().forward().distance(Vec3::X) < 1e-3);

    bench.view.perform(crate::menu::Deed::Back);
    bench.hands(20, [None; 2]);
    assert_eq!((bench.own_space(), bench.told_space()), (SpaceId::HOME, SpaceId::HOME));
    assert!(bench.head().position.distance(HEAD + Vec3::Z * 0.2) < 0.01, "{:?}", bench.head());
}

#[test]
fn what_is_carried_stays_in_the_hand_and_ends_on_the_far_side() {
    for is_loose in [false, true] {
        let (mut bench, room) = Bench::with_portal(Setting::Room, 100);
        let at = Vec3::new(0.0, 0.25, -0.5);
        let id = bench.block(at);
        bench.other_sends(Message::Set { id, properties: vec![Property::Physics(is_loose)] });
        bench.hand(50, hand_at(at, false));
        bench.hand(1, hand_at(at, true));
        let held = Some((at + Vec3::Y, true));
        bench.stroll([0.0, -0.6], held);
        assert_eq!(
            (bench.own_space(), bench.view.visits[0].things[&id].space),
            (SpaceId::HOME, room)
        );
        assert!(
            bench.view.visits[0].seen().any(|(it, _)| it == id),
            "its near half is still seen here"
        );
        bench.stroll([-0.6, -2.0], held);
        assert!(bench.shown(id).distance(Vec3::new(0.0, 1.25, 1.0)) < 0.02, "{}", bench.shown(id));
        bench.stroll([-2.0; 2], held);
        bench.stroll([-2.0; 2], None);
        assert_eq!(bench.object(id).space, room);
        assert!(
            (bench.object(id).placement.at.z - 1.0).abs() < 0.05
                && bench.view.notices.text().is_none_or(|it| it.contains("Point and"))
        );
    }
}

#[test]
fn a_mouse_pulls_a_thing_out_of_a_portal() {
    let (mut bench, space) = Bench::with_portal(Setting::Gallery, 30);
    let properties = vec![Property::At(Vec3::new(0.0, 1.6, 0.0))];
    let id = bench.other_sends(Message::Create { space, kind: Kind::Box, properties });
    let mouse = |pressed, wheel| Desk {
        cursor: Some(Vec2::new(400.0, 300.0)),
        pressed,
        wheel,
        ..Desk::default()
    };
    bench.desk(5, mouse(false, 0.0));
    assert_eq!(bench.view.grabbers[1].target.id, Some(id));
    bench.desk(5, mouse(true, 0.0));
    bench.desk(20, mouse(true, -1.0));
    bench.desk(20, mouse(true, 0.0));
    bench.desk(20, mouse(false, 0.0));
    assert_eq!(bench.object(id).space, SpaceId::HOME);
    assert!(bench.object(id).placement.at.distance(Vec3::new(0.0, 1.6, -0.6)) < 0.05);
}

#[test]
fn facing_mirrors_end_and_show_the_person() {
    let mut bench = Bench::new(Template::Empty, 0);
    for (z, turn) in [(-1.0, 0.0), (1.0, 2.0 * FRAC_PI_2)] {
        bench.opening(SpaceId::HOME, Vec3::new(0.0, 1.2, z), turn, None);
    }
    bench.hands(3, [None; 2]);
    let scene = bench.view.scene();
    assert_eq!(depths(scene), [0, 1, 2, 3]);
    let heads = scene.passes.iter().map(|it| it.space_from_stage.transform_point3(HEAD).z.round());
    assert_eq!(heads.collect::<Vec<_>>(), [0.0, -2.0, 4.0, -6.0]);
    let mut instances = scene.spaces[0].reflected.iter().flat_map(|it| &it.instances);
    assert!(instances.any(|it| Vec3::from(it.space_from_model.translation) == HEAD));
}

#[test]
fn portals_are_seen_within_portals_and_only_through_their_openings() {
    let (mut bench, first) = Bench::with_portal(Setting::Empty, 0);
    let second = bench.space(Setting::Room);
    for x in [0.0, 30.0] {
        bench.opening(first, Vec3::new(x, 1.1, -2.0), 0.0, Some(Goal::Space(second)));
    }
    bench.opening(first, Vec3::new(0.0, 1.1, 6.0), 0.0, None);
    bench.hands(5, [None; 2]);
    assert_eq!(depths(bench.view.scene()), [0, 1, 2]);
}

#[test]
fn a_deleted_space_traps_nobody() {
    let (mut bench, room) = Bench::with_portal(Setting::Room, 20);
    bench.stroll([0.0, -2.0], None);
    bench.other_sends(Message::Build { gesture: 0, actions: vec![Action::DeleteSpace(room)] });
    bench.stroll([-2.0; 2], None);
    assert_eq!((bench.own_space(), bench.told_space()), (SpaceId::HOME, SpaceId::HOME));
    assert!(
        bench.head().position.distance(HEAD) < 0.01
            && bench.view.notices.text().unwrap().contains("deleted")
    );
    assert_eq!(bench.excuse(), "What it led to has been deleted.");
}

#[test]
fn after_a_lost_link_the_person_is_still_where_they_were() {
    let (mut bench, room) = Bench::with_portal(Setting::Room, 20);
    bench.stroll([0.0, -2.0], None);
    let head = bench.head();
    for message in [Message::Leave, Message::Enter { space: SpaceId::HOME, name: "Me".into() }] {
        bench.island.receive(&Origin::pretend(ME, Role::Editor, 0), message).unwrap();
        bench.stroll([-2.0; 2], None);
    }
    assert_eq!((bench.head(), bench.told_space()), (head, room));
}

#[test]
fn a_voice_comes_from_the_opening_and_as_far_as_it_has_gone() {
    let (mut bench, space) = Bench::with_portal(Setting::Empty, 0);
    let head = Pose::at(Vec3::new(8.0, 1.6, 2.0));
    let presence = Presence {
        head,
        hands: [None; 2],
        anchor: None,
        manner: Manner::default(),
        writing: None,
        space,
    };
    bench.courier.hear_presence(
        Origin::pretend(OTHER, Role::Editor, 0).sender,
        1,
        &presence.encode(),
    );
    bench.hands(2, [None; 2]);
    let heard = bench.view.output.sound.talkers[0].at - HEAD;
    assert!(
        heard.angle_between(Vec3::new(0.65, 0.0, -1.0)) < 0.01
            && (heard.length() - 8.56).abs() < 0.02,
        "{heard}"
    );

    let id = *bench.view.visits[0].openings.first().unwrap();
    bench.other_sends(Message::Set { id, properties: vec![Property::Closed(true)] });
    bench.hands(2, [None; 2]);
    assert!(bench.view.output.sound.talkers.is_empty() && bench.view.scene().passes.len() == 1);
}

#[test]
fn a_portal_gets_its_picture_once() {
    let (mut bench, _) = Bench::with_portal(Setting::Room, 0);
    let mut taken = 0;
    for _ in 0..100 {
        // Nothing is on its way to a GPU, as no file is shown.
        bench.hands(1, [None; 2]);
        taken += bench.view.portrait().map_or(0, |it| it.scene.passes.len());
    }
    assert_eq!(taken, 1);
}

#[test]
fn the_palette_makes_a_space_with_a_way_there_and_back_as_one_step() {
    for way in WAYS {
        let mut person = Person::with_palette(way, 30);
        person.press(&["Spaces", "Gallery"]);
        person.rest();
        assert_eq!(
            (person.all(Kind::Portal).len(), depths(person.bench.view.scene())),
            (2, vec![0, 1])
        );
        person.press(&["Undo"]);
        assert!(
            person.all(Kind::Portal).is_empty() && person.bench.island.model().plans().count() == 1
        );
    }
}

/// Another world, as the app gives it to a view.
fn look_into(bench: &mut Bench, role: Role) -> (Island<World>, Courier, Outgoing) {
    let ((mut courier, mailbox), island) = (courier(), Template::Empty.begin(1));
    let (mut standing, outgoing) = (Standing::default(), Outgoing(Rc::default(), Rc::default(), 1));
    (standing.connected, standing.role) = (true, Some(role));
    [Event::Loaded, Event::Standing(standing)]
        .iter()
        .for_each(|event| courier.hear(&island, event));
    bench.view.look_into(bench.view.visits[0].me, mailbox, outgoing.clone());
    bench.hands(3, [None; 2]);
    (island, courier, outgoing)
}

fn with_world_portal(z: f32) -> (Bench, Invite) {
    let (mut bench, invite) =
        (Bench::new(Template::Empty, 0), Outgoing(Rc::default(), Rc::default(), 1).invite());
    bench.opening(SpaceId::HOME, AHEAD.with_z(z), 0.0, Some(Goal::World(invite.to_string())));
    bench.hands(2, [None; 2]);
    (bench, invite)
}

#[test]
fn another_world_is_wanted_only_when_near_and_looked_at_and_its_absence_is_explained() {
    assert_eq!(
        [-20.0, -5.0, 5.0].map(|z| with_world_portal(z).0.view.wanted_worlds().count()),
        [0, 1, 0]
    );
    assert_eq!(with_world_portal(-20.0).0.excuse(), "Come closer to see it live.");
    let (mut bench, invite) = with_world_portal(-1.0);
    assert_eq!(bench.excuse(), "Connecting…");
    bench.view.report(&invite, Some(Absence::Unmet));
    assert!(bench.excuse().starts_with("It leads to 192.0.2.7:4747"));
    bench.stroll([0.0, -2.0], None);
    assert!(bench.requests.is_empty() && bench.view.visits[0].world() != invite.island);
}

#[test]
fn a_thing_is_in_the_hand_all_the_way_to_another_world() {
    let (mut bench, invite) = with_world_portal(-1.0);
    let (mut far, mut courier, outgoing) = look_into(&mut bench, Role::Editor);
    let (at, near) = (Vec3::new(0.0, 0.25, -0.5), bench.view.visits[0].world());
    let id = bench.block(at);
    bench.hand(50, hand_at(at, false));
    bench.hand(1, hand_at(at, true));
    let (held, new) = (Some((at + Vec3::Y, true)), id.carried_from(near));
    bench.stroll([0.0, -2.0], held);
    let [Request::Carry { id: carried, space, placement, .. }, Request::StepInto(world)] =
        bench.requests[..]
    else {
        panic!("{:?}", bench.requests)
    };
    assert_eq!((carried, world, bench.view.visits[0].world()), (id, invite.island, invite.island));
    let (_, stand_in) = bench.view.visits[0].seen().find(|(it, _)| *it == new).unwrap();
    assert!(stand_in.pose.position.distance(Vec3::new(0.0, 1.25, 1.0)) < 0.02);
    assert!(
        bench.object(id).placement.at.z > -1.0 && bench.island.model().grips().is_empty(),
        "it waits on the near side"
    );

    let luggage =
        tulgey_world::Luggage::of(bench.island.model(), id, near, bench.island.now()).unwrap();
    let unpack =
        Message::Build { gesture: 0, actions: vec![Action::Unpack { luggage, space, placement }] };
    for message in [Message::Enter { space, name: "Me".into() }, unpack] {
        far.receive(&Origin::pretend(ME, Role::Editor, 0), message).unwrap();
    }
    courier.hear(&far, &Event::Loaded);
    bench.stroll([-2.0, -2.1], held);
    assert_eq!(bench.view.grabbers[1].held().map(|it| it.id), Some(new));
    assert!(outgoing.0.borrow().contains(&Message::Grab { id: new }));

    // With the old world let go of, going back asks for it.
    bench.view.look_away_from(near);
    bench.view.perform(crate::menu::Deed::Back);
    assert_eq!(bench.view.output.requests, [Request::Return(near)]);
}

/// Drags a new box with the Move tool, from a metre before an opening at z = -4 to a metre behind.
fn drag_box_through(person: &mut Person) -> ObjectId {
    let properties = vec![Property::At(Vec3::new(0.0, 0.25, -3.0))];
    let id = person.bench.other_sends(Message::Create {
        space: SpaceId::HOME,
        kind: Kind::Box,
        properties,
    });
    person.press(&["Move"]);
    person.drag([0.0, 0.1, -2.75], [0.0, 0.1, -5.0]);
    id
}

#[test]
fn the_move_tool_drags_a_thing_through_as_one_step() {
    for way in WAYS {
        let mut person = Person::with_palette(way, 30);
        let space = person.bench.space(Setting::Empty);
        let portal = person.bench.opening(
            SpaceId::HOME,
            Vec3::new(0.0, 1.1, -4.0),
            0.0,
            Some(Goal::Space(space)),
        );
        person.bench.other_sends(Message::Set {
            id: portal,
            properties: vec![Property::Size(Vec3::new(3.0, 2.2, 0.06))],
        });
        let id = drag_box_through(&mut person);
        let (_, moved) = person.one(Kind::Box);
        assert!(
            moved.space == space && moved.placement.at.z < 2.2 && moved.placement.at.y < 0.35,
            "{:?}",
            moved.placement
        );
        person.press(&["Undo"]);
        assert_eq!(
            (person.one(Kind::Box).1.space, person.bench.object(id).placement.at.z),
            (SpaceId::HOME, -3.0)
        );
    }
}

#[test]
fn a_portal_is_resized_on_its_sill_and_stands_on_the_floor_that_it_is_put_near() {
    let (mut bench, _) = Bench::with_portal(Setting::Room, 0);
    let id = *bench.view.visits[0].openings.first().unwrap();
    bench.other_sends(Message::Set { id, properties: vec![Property::At(AHEAD.with_z(-4.0))] });
    for (from, to) in [([0.68, 2.22], [0.9, 2.6]), ([-0.5, 3.03], [0.5, 3.2])] {
        for (at, pressed) in [(from, false), (from, true), (to, true), (to, false)] {
            bench.desk(10, bench.mouse_on(Vec2::from(at).extend(-3.97), pressed));
        }
        let portal = bench.object(id);
        assert!(
            portal.size.y > 2.8 && (portal.placement.at.y - portal.size.y / 2.0).abs() < 0.01,
            "{portal:?}"
        );
    }
    assert!(bench.object(id).placement.at.x > 0.9);
}

#[test]
fn with_ctrl_a_mouse_picks_up_what_would_be_pressed() {
    let mut bench = Bench::new(Template::Empty, 0);
    let script = Property::Script(Some(tulgey_world::Script::written("fn on_press() {}")));
    let properties = vec![Property::At(HEAD + Vec3::NEG_Z * 2.0), script];
    bench.other_sends(Message::Create { space: SpaceId::HOME, kind: Kind::Box, properties });
    for (modifiers, grips) in [(egui::Modifiers::NONE, 0), (egui::Modifiers::COMMAND, 1)] {
        for pressed in [false, true] {
            bench.desk(10, Desk { modifiers, ..bench.mouse_on(HEAD + Vec3::NEG_Z, pressed) });
        }
        assert_eq!(bench.island.model().grips().len(), grips);
    }
}

#[test]
fn a_vehicle_takes_its_rider_through() {
    let (mut bench, space) = Bench::with_portal(Setting::Empty, 20);
    // The rider stands behind its middle, so it goes through first.
    let properties = vec![
        Property::At(Vec3::new(0.0, 0.05, -0.3)),
        Property::Size(Vec3::new(1.0, 0.1, 1.2)),
        Property::Physics(true),
        Property::Carries(true),
    ];
    let id =
        bench.other_sends(Message::Create { space: SpaceId::HOME, kind: Kind::Box, properties });
    bench.hands(30, [None; 2]);
    for _ in 0..60 {
        bench.other_sends(Message::Set {
            id,
            properties: vec![Property::Velocity(Vec3::NEG_Z * 2.0)],
        });
        bench.hands(2, [None; 2]);
    }
    bench.hands(100, [None; 2]);
    assert_eq!([bench.object(id).space, bench.own_space(), bench.told_space()], [space; 3]);
    let behind = bench.head().position.z - bench.object(id).placement.at.z;
    assert!((behind - 0.3).abs() < 0.1, "{behind}");
}

#[test]
fn what_the_move_tool_drags_into_another_world_waits_in_front_of_the_portal() {
    let mut person = Person::with_palette(WAYS[0], 0);
    let invite = Outgoing(Rc::default(), Rc::default(), 1).invite();
    person.bench.opening(
        SpaceId::HOME,
        AHEAD.with_z(-4.0),
        0.0,
        Some(Goal::World(invite.to_string())),
    );
    let _far = look_into(&mut person.bench, Role::Editor);
    let id = drag_box_through(&mut person);
    assert!((-3.8..-3.5).contains(&person.one(Kind::Box).1.placement.at.z));
    let is_sent = |it: &Request| matches!(it, Request::Carry { id: sent, placement, .. } if *sent == id && placement.at.z < 2.2);
    assert!(person.bench.requests.iter().any(is_sent), "{:?}", person.bench.requests);
}
