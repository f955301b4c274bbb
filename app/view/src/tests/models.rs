//! Models: their bar, and walking about inside one.

use tulgey_scene::Material;

use super::menus::{Person, WAYS};
use super::shelf::boxes;
use super::*;
use crate::{Folder, Listed};

const TREADS: usize = 15;

/// 10 m square, with a roof at 6 m, a stair along −z up to a gallery at 3 m, and a wall at x = 2.
fn house() -> Vec<u8> {
    let mut all = vec![
        [[-5.0, -0.2, -5.0], [5.0, 0.0, 5.0]],
        [[-5.0, 5.8, -5.0], [5.0, 6.0, 5.0]],
        [[-5.0, 2.9, -5.0], [5.0, 3.0, -2.5]],
        [[2.0, 0.0, -5.0], [2.02, 6.0, 5.0]],
    ];
    let tread = |n: f32| [[-1.0, 0.2 * n - 0.04, 2.0 - 0.3 * n], [1.0, 0.2 * n, 2.28 - 0.3 * n]];
    all.extend((1..=TREADS).map(|n| tread(n as f32)));
    boxes(&all)
}

/// The floor of the house is 0.2 m above that of its space.
fn inside() -> (Bench, ObjectId) {
    let mut bench = Bench::new(Template::Island, 0);
    let id = bench.bring("house.obj", house(), Vec3::new(0.0, 1.0, 0.0), 0.08);
    bench.desk(2, Desk::default());
    bench.other_sends(Message::StepInside { id, spot: Vec3::new(0.0, 0.0, 4.0) });
    bench.desk(50, Desk::default());
    assert!(bench.head().position.abs_diff_eq(Vec3::new(0.0, 1.8, 4.0), 0.01));
    (bench, id)
}

fn walking(x: f32, y: f32) -> Desk {
    Desk { walk: Vec2::new(x, y), ..Desk::default() }
}

#[test]
fn a_walker_climbs_open_stairs_is_stopped_by_a_thin_wall_and_comes_back_out() {
    let (mut bench, _) = inside();
    let sea = |bench: &Bench| {
        bench.view.scene().spaces[0].batches.iter().any(|it| it.model.material == Material::Sea)
    };
    assert!(!sea(&bench));
    bench.desk(300, walking(0.0, 1.0));
    bench.desk(200, Desk { run: true, ..walking(1.0, 0.0) });
    let head = bench.head().position;
    assert!((head.y - 4.8).abs() < 0.01 && (1.5..2.0).contains(&head.x) && head.z < -2.5, "{head}");

    bench.other_sends(Message::StepOut);
    bench.desk(2, Desk::default());
    assert!(sea(&bench) && bench.head().position.abs_diff_eq(Vec3::new(0.0, 1.6, 2.0), 0.01));
}

#[test]
fn a_teleport_lands_on_a_tread_and_never_beyond_a_wall() {
    let (mut bench, _) = inside();
    let mut hop = |way: Vec3| {
        let from = Vec3::new(0.0, 1.3, 0.0);
        let hand = Hand { stage_from_aim: Pose::looking(from, way), ..hand_at(from, false) };
        for stick in [Vec2::ZERO, Vec2::Y, Vec2::ZERO] {
            bench.hand(3, Hand { stick, ..hand });
        }
        bench.head().position - HEAD
    };
    assert!(hop(Vec3::new(1.0, 0.2, 0.0)).x.abs() < 0.01);
    let feet = hop(Vec3::new(0.0, 0.2, -1.0));
    let tread = (feet.y - 0.2) / 0.2;
    assert!(tread > 4.5 && (tread - tread.round()).abs() < 0.01, "{feet}");
    assert!((feet.z - (2.14 - 0.3 * tread)).abs() < 0.4, "{feet}");
}

#[test]
fn a_flyer_goes_where_they_look_and_lands_on_the_floor_below() {
    let (bench, _) = inside();
    let mut person = Person::new(bench, menus::Way::Mouse);
    person.press(&["Fly"]);
    person.bench.desk(1, Desk { look: Vec2::new(0.0, -0.5), ..Desk::default() });
    person.bench.desk(350, walking(0.0, 1.0));
    assert!(person.bench.head().position.y > 5.5);
    person.press(&["Walk"]);
    person.bench.desk(80, Desk::default());
    assert!((person.bench.head().position.y - 4.8).abs() < 0.01);
}

#[test]
fn the_bar_cuts_a_model_open_and_takes_everyone_to_a_spot_in_every_way() {
    for way in WAYS {
        let mut person = Person::with_menu_open(way);
        let at = Vec3::new(0.0, 0.9, -1.6);
        let id = person.bench.bring("house.obj", house(), at, 0.08);
        person.press(&["Files", "Select", "Units", "cm", "Back", "True scale"]);
        assert!(person.sees("100.0 × 100.0 × 62.0 mm"));
        assert!((person.bench.object(id).size.x - 0.1).abs() < 1e-4, "{way:?}");
        person.press(&["Table size", "Units", "m", "Back", "Section", "Back", "Step inside"]);

        // From above, the ray would meet the roof if the section hadn't taken it away.
        let spot = person.bench.object(id).placement.at + Vec3::new(-3.0, -2.9, 1.0) * 0.08;
        for pressed in [false, true, false] {
            let from = spot + Vec3::new(0.0, 0.8, 0.3);
            let hand =
                Hand { stage_from_aim: Pose::looking(from, spot - from), ..hand_at(from, pressed) };
            match way {
                menus::Way::Mouse => person.bench.desk(3, person.bench.mouse_on(spot, pressed)),
                _ => person.bench.hand(3, hand),
            }
        }
        let tour = person.bench.island.model().tour().unwrap_or_else(|| panic!("{way:?}"));
        assert!(tour.spot.abs_diff_eq(Vec3::new(-3.0, 0.2, 1.0), 0.05), "{way:?}: {tour:?}");
    }
}

#[test]
fn files_are_chosen_from_a_folder_to_bring_in_or_to_replace() {
    let mut person = Person::with_menu_open(menus::Way::Pinch);
    let listed = |name: &str, is_folder| Listed {
        path: name.into(),
        name: name.into(),
        detail: "".into(),
        is_folder,
    };
    person.bench.lobby.browsed =
        Folder { entries: vec![listed("a.glb", false), listed("more", true)], ..Folder::default() };
    let asked = person.press(&["Files", "Bring in a file", "Open", "Choose"]);
    assert_eq!(asked, [Request::Browse("more".into()), Request::Bring(vec!["a.glb".into()])]);

    let id = person.bench.bring("house.obj", house(), Vec3::new(0.0, 0.9, -1.6), 0.08);
    person.bench.view.select(Some(id));
    let asked = person.press(&["File", "Save a copy", "Replace file", "Choose"]);
    assert_eq!(asked, [Request::Save(id), Request::Replace(id, vec!["a.glb".into()])]);
    person.press(&["Delete", "Delete it for everyone"]);
    assert!(!person.sees("house.obj") && person.bench.island.model().object(id).is_none());
}

#[test]
fn nothing_is_drawn_before_it_is_uploaded_and_a_crowd_of_models_keeps_to_its_draws() {
    let mut bench = Bench::new(Template::Empty, 0);
    for n in 0..300 {
        let bytes = boxes(&[[[0.0; 3], [1.0, 1.0, 1.0 + n as f32 / 1000.0]]]);
        bench.bring("box.obj", bytes, Vec3::new(n as f32, 1.0, -3.0), 0.5);
    }
    let finished = |scene: &tulgey_scene::Scene| {
        scene.spaces[0].batches.iter().filter(|it| it.model.material.finish().is_some()).count()
    };
    bench.desk(2, Desk::default());
    assert_eq!((finished(bench.view.scene()), bench.view.scene().coming.len()), (0, 48));
    let scene = bench.view.photograph(Pose::at(HEAD));
    assert_eq!(finished(scene), 48);
    assert!(scene.spaces[0].batches.iter().count() < 70);
}

#[test]
fn someone_with_their_nose_to_a_wall_is_offered_places_clear_of_it_and_turns_to_what_comes() {
    let (mut bench, _) = inside();
    bench.desk(200, walking(1.0, 0.0));
    bench.desk(1, Desk { look: Vec2::X * std::f32::consts::FRAC_PI_2, ..Desk::default() });
    let standpoint = bench.view.standpoint().unwrap();
    for table in &standpoint.tables {
        assert!([-0.5, 0.5].iter().all(|x| (*table * (Vec3::X * *x)).x < 2.0), "{table:?}");
    }
    let (space, at) = (standpoint.space, standpoint.tables[0].position);
    let properties = vec![Property::At(at)];
    let id = bench.other_sends(Message::Create { space, kind: Kind::Note, properties });
    bench.view.reveal(id);
    bench.desk(2, Desk::default());
    assert!((bench.head().inverse() * at).angle_between(Vec3::NEG_Z) < 0.01);
}
