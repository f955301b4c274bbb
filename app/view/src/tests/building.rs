//! The tools, worked with a mouse, a controller and a bare hand, against a real world.

use egui::Key;
use tulgey_world::{Dial, Material, Object};

use super::menus::{Person, Way, key};
use super::*;

pub(super) const WAYS: [Way; 3] = [Way::Mouse, Way::Controller, Way::Pinch];

impl Person {
    pub(super) fn with_palette(way: Way, delay_ms: u64) -> Self {
        let mut person = Self::with_menu_open(way);
        person.bench.delay = Duration::from_millis(delay_ms);
        person.press(&["Build"]);
        person
    }

    pub(super) fn drag(&mut self, from: [f32; 3], to: [f32; 3]) {
        self.bench.drag(self.way, from.into(), to.into());
    }

    pub(super) fn tap(&mut self, at: [f32; 3]) {
        self.drag(at, at);
    }

    /// In the world, once all that was sent has arrived.
    pub(super) fn all(&mut self, kind: Kind) -> Vec<(ObjectId, Object)> {
        (0..15).for_each(|_| self.rest());
        let objects = self.bench.island.model().objects().filter(|(_, it)| it.kind == kind);
        objects.map(|(id, it)| (id, it.clone())).collect()
    }

    #[track_caller]
    pub(super) fn one(&mut self, kind: Kind) -> (ObjectId, Object) {
        let mut all = self.all(kind);
        assert_eq!(all.len(), 1, "{:?}: {:?}", self.way, self.bench.view.notices.text());
        all.remove(0)
    }
}

#[track_caller]
pub(super) fn assert_near(found: Vec3, wanted: [f32; 3]) {
    assert!(found.distance(wanted.into()) < 0.005, "{found} is not {wanted:?}");
}

#[test]
fn a_hinged_door_is_cut_from_a_wall_and_swings_in_the_hand() {
    for way in WAYS {
        let mut person = Person::with_palette(way, 150);
        person.press(&["Sketch", "Upright"]);
        person.drag([-2.5, 0.0, -5.0], [-0.3, 2.5, -5.0]);
        let (wall, made) = person.one(Kind::Sketch);
        assert_near(made.size, [2.2, 2.5, 0.1]);
        person.press(&["Cut out"]);
        person.drag([-1.9, 0.1, -4.9], [-1.0, 2.1, -4.9]);
        person.press(&["Hinge"]);
        person.tap([-1.8, 1.2, -4.9]);
        person.tap([-2.2, 1.2, -4.9]);
        let hinge = person.one(Kind::Hinge).1;
        assert_eq!(hinge.traits().joint.unwrap().other, Some(wall));

        let door = hinge.parent.unwrap();
        person.press(&["Hand"]);
        for (x, pressed) in [(-1.1, false), (-1.1, true), (-1.5, true)] {
            person.bench.ray(60, way, Vec3::new(x, 1.2, -4.9), pressed);
        }
        let (world, shown) =
            (person.bench.island.model(), person.bench.view.visits[0].things[&door].pose);
        let placement = world.object(door).unwrap().placement;
        assert!(placement.rotation.angle_between(Quat::IDENTITY) > 0.3, "{way:?} {placement:?}");
        assert!(placement.rotation.angle_between(shown.rotation) < 0.05, "{way:?}");
        assert!(
            placement.point(Vec3::new(0.615, 1.1, 0.1)).distance(Vec3::new(-1.885, 1.1, -4.9))
                < 0.02
        );
    }
}

#[test]
fn an_outline_is_drawn_by_its_corners_pulled_and_reshaped_but_never_crosses_itself() {
    let mut person = Person::with_palette(Way::Controller, 150);
    person.press(&["Sketch"]);
    for [x, z] in [[0.0, -2.0], [1.0, -3.0], [1.0, -2.0], [0.0, -3.0]] {
        person.tap([x, 0.0, z]);
    }
    assert!(person.bench.view.notices.text().unwrap().contains("crosses"));
    person.press(&["Undo", "Undo"]);
    for [x, z] in [[1.0, -2.0], [1.0, -3.0], [0.0, -3.0], [0.0, -2.0]] {
        person.tap([x, 0.0, z]);
    }
    person.drag([0.5, 0.35, -2.5], [0.5, 0.75, -2.5]);
    person.drag([1.0, 0.5, -2.0], [1.5, 0.5, -2.0]);
    assert_near(person.one(Kind::Sketch).1.size, [1.5, 1.0, 0.5]);
    person.drag([0.0, 0.5, -2.5], [-0.4, 0.5, -2.5]);
    person.drag([1.5, 0.5, -2.0], [-1.0, 0.5, -2.6]);
    let sketch = person.one(Kind::Sketch).1;
    assert_near(sketch.size, [1.9, 1.0, 0.5]);
    assert_eq!(sketch.traits().outline.as_ref().unwrap().corners().count(), 5);
    person.press(&["Undo", "Undo", "Undo"]);
    assert_near(person.one(Kind::Sketch).1.size, [1.0, 1.0, 0.1]);
}

#[test]
fn shapes_are_made_stacked_grouped_and_each_gesture_is_one_step() {
    for way in WAYS {
        let mut person = Person::with_palette(way, 150);
        person.press(&["Box"]);
        person.tap([-0.52, 0.0, -4.03]);
        person.press(&["Cone"]);
        person.tap([-1.5, 0.0, -4.0]);
        assert_near(person.one(Kind::Box).1.placement.at, [-0.5, 0.2, -4.0]);

        person.press(&["Move"]);
        // Its foot goes to the box's top.
        person.drag([-1.5, 0.02, -3.85], [-0.5, 0.42, -3.85]);
        let cone = person.one(Kind::Cone).1.placement.at;
        assert!((cone.y - 0.6).abs() < 1e-3 && (cone.x + 0.5).abs() < 0.11, "{way:?} {cone}");
        person.press(&["Select several"]);
        person.tap([-0.5, 0.2, -3.8]);
        person.press(&["Look", "Metal", "Arrange", "Group", "Duplicate", "Lock", "Delete"]);
        assert_eq!(person.bench.view.notices.text(), Some("That group is locked."));
        assert!(
            person.all(Kind::Cone).iter().all(|(_, it)| it.traits().material == Material::Metal)
        );
        person.press(&["Unlock", "Ungroup"]);
        assert_eq!([Kind::Group, Kind::Cone].map(|it| person.all(it).len()), [1, 2]);

        person.press(&["Undo"; 7]);
        assert_near(person.one(Kind::Cone).1.placement.at, [-1.5, 0.2, -4.0]);
        person.press(&["Undo"; 2]);
        assert!(person.all(Kind::Box).is_empty());
        person.press(&["Redo"]);
        person.one(Kind::Box);
    }
}

#[test]
fn two_hands_scale_and_turn_what_they_hold() {
    let mut person = Person::with_palette(Way::Controller, 150);
    let at = Vec3::new(0.5, 1.2, -0.5);
    let properties = vec![Property::At(at), Property::Size(Vec3::splat(0.2))];
    person.bench.other_sends(Message::Create { space: SpaceId::HOME, kind: Kind::Box, properties });
    person.press(&["Move"]);
    let mut hands = |half: Vec3, pressed: [bool; 2]| {
        person
            .bench
            .hands(3, [Some(hand_at(at - half, pressed[0])), Some(hand_at(at + half, pressed[1]))]);
    };
    [[false; 2], [false, true], [true; 2]]
        .into_iter()
        .for_each(|pressed| hands(Vec3::X * 0.1, pressed));
    [[true; 2], [false; 2]].into_iter().for_each(|pressed| hands(Vec3::NEG_Z * 0.3, pressed));
    let block = person.one(Kind::Box).1;
    assert_near(block.size, [0.6; 3]);
    assert_near(block.placement.at, at.into());
    assert_near(block.placement.rotation * Vec3::X, [0.0, 0.0, -1.0]);
    assert!(person.bench.island.model().grips().is_empty());
    person.press(&["Undo"]);
    assert_near(person.one(Kind::Box).1.size, [0.2; 3]);
}

#[test]
fn the_pen_draws_on_a_page_and_in_the_air_and_the_eraser_bins_what_it_crosses() {
    for way in WAYS {
        let mut person = Person::with_palette(way, 150);
        let note = person.bench.window(Kind::Note, &"line\n".repeat(50));
        person.press(&["Pen"]);
        person.drag([-0.5, 1.5, -1.99], [-0.2, 1.7, -1.99]);
        let (id, ink) = person.one(Kind::Ink);
        let is_seen = |person: &Person| person.bench.view.visits[0].space_from_mark(&ink).is_some();
        assert!(ink.parent == Some(note) && is_seen(&person));
        for (page, seen) in [(2, false), (1, true)] {
            person.bench.other_sends(Message::Adjust {
                id: note,
                how: tulgey_world::Adjustment::Page(page),
            });
            person.rest();
            assert_eq!(is_seen(&person), seen);
        }
        person.press(&["Eraser"]);
        person.drag([-0.36, 1.63, -1.99], [-0.34, 1.57, -1.99]);
        assert!(person.all(Kind::Ink).is_empty(), "{way:?}");
        person.press(&["Bin", "Bring back"]);
        assert_eq!(person.one(Kind::Ink).0, id);
    }
    let mut person = Person::with_palette(Way::Controller, 0);
    person.press(&["Pen"]);
    for step in 0..=20_u8 {
        person.bench.hand(
            1,
            hand_at(Vec3::new(0.3 + f32::from(step) * 0.01, 1.5, -0.5), (1..20).contains(&step)),
        );
    }
    let stroke = person.one(Kind::Stroke).1;
    assert_near(stroke.placement.at, [0.31, 1.5, -0.54]);
    assert_eq!(stroke.traits().line.as_ref().unwrap().points.len(), 19);
}

#[test]
fn a_spring_hangs_a_thing_a_tape_measures_it_and_the_inspector_tunes_both() {
    let mut person = Person::with_palette(Way::Mouse, 30);
    let properties = vec![Property::At(Vec3::new(-1.0, 1.5, -4.0))];
    let id = person.bench.other_sends(Message::Create {
        space: SpaceId::HOME,
        kind: Kind::Box,
        properties,
    });
    person.press(&["Physics", "Pause", "Moon", "Tools", "Tape"]);
    person.drag([-1.24, 1.74, -3.75], [-0.76, 1.74, -3.75]);
    let tape = person.one(Kind::Tape).1;
    let ends = &tape.traits().line.as_ref().unwrap().points;
    assert_near(ends[1] - ends[0], [1.0, 0.0, 0.0]);
    person.press(&["Spring"]);
    person.tap([-1.0, 1.5, -3.75]);
    person.tap([-1.0, 3.0, -3.75]);
    person.press(&["Inspect", "Bounce 0.15"]);
    person.write("0,9");
    person.press(&["1.5"]);
    person.write("120 cm");
    person.press(&["Its spring"]);
    let stiffness = format!(
        "{} N/m",
        crate::measures::number(person.one(Kind::Spring).1.dial(Dial::Stiffness))
    );
    person.press(&[&stiffness]);
    person.write("-1");
    assert!(person.sees("stiffness must be"));
    person.press(&["Cancel"]);
    let block = person.one(Kind::Box).1;
    assert_eq!((block.dial(Dial::Bounce), block.physics, tape.parent), (0.9, true, Some(id)));
    assert_near(block.placement.at, [-1.0, 1.2, -4.0]);
    assert_eq!(person.bench.view.visits[0].laws().0, Vec3::NEG_Y * 1.62);
}

#[test]
fn people_walk_through_a_doorway_and_not_through_its_wall() {
    let ring = |points: &[[f32; 2]]| points.iter().copied().map(Vec2::from).collect::<Vec<_>>();
    let wall = ring(&[
        [-9.0, 0.0],
        [-0.5, 0.0],
        [-0.5, 2.0],
        [0.5, 2.0],
        [0.5, 0.0],
        [9.0, 0.0],
        [9.0, 3.0],
        [-9.0, 3.0],
    ]);
    for (x, is_through) in [(0.0, true), (4.0, false)] {
        let mut bench = Bench::new(Template::Empty, 0);
        let outline = Property::Outline(
            tulgey_world::Outline::new(std::slice::from_ref(&wall)).unwrap().into(),
        );
        let properties = vec![outline, Property::Depth(0.1), Property::At(Vec3::new(x, 0.0, -2.0))];
        bench.other_sends(Message::Create { space: SpaceId::HOME, kind: Kind::Sketch, properties });
        bench.desk(150, Desk { walk: Vec2::Y, ..Desk::default() });
        assert_eq!(bench.head().position.z < -2.0, is_through);
    }
}

#[test]
fn keys_take_back_an_open_outline_and_leave_the_selection_alone() {
    let mut person = Person::with_palette(Way::Mouse, 30);
    person.press(&["Box"]);
    person.tap([-0.5, 0.0, -6.0]);
    person.press(&["Sketch"]);
    for keys in [&[Key::Delete, Key::Backspace][..], &[Key::Escape]] {
        person.tap([-1.0, 0.0, -4.0]);
        person.tap([-2.0, 0.0, -4.0]);
        for it in keys {
            assert!(person.bench.view.kit.has_begun());
            person.bench.desk(1, Desk { events: vec![key(*it)], ..Desk::default() });
        }
        assert!(!person.bench.view.kit.has_begun() && !person.bench.view.is_menu_open());
        person.one(Kind::Box);
    }
}

#[test]
fn the_inspector_shows_how_fast_a_thing_is_falling() {
    let mut person = Person::with_palette(Way::Mouse, 0);
    let id = person.bench.block(Vec3::Y * 50.0);
    person.bench.desk(50, Desk::default());
    person.bench.view.kit.bench.selection = vec![id];
    person.press(&["Physics", "Pause", "Inspect"]);
    let falling = person.one(Kind::Box).1.velocity.y;
    assert!(falling < -4.0 && person.sees(&crate::measures::number(falling)));
}
