//! Tiles, a script's window and the shelf, and what scripts hear of a person.

use egui::{Event, Key, Modifiers};
use tulgey_world::Script;

use super::building::WAYS;
use super::menus::{Person, Way};
use super::writing::{give, keys};
use super::*;

const BOX: [f32; 3] = [0.4, 1.2, -3.0];
const FRONT: [f32; 3] = [0.4, 1.2, -2.75];

impl Bench {
    fn scripted(&mut self, at: [f32; 3], script: Option<&str>) -> ObjectId {
        let properties =
            vec![Property::At(at.into()), Property::Script(script.map(Script::written))];
        self.other_sends(Message::Create { space: SpaceId::HOME, kind: Kind::Box, properties })
    }

    fn state(&self, id: ObjectId) -> String {
        self.object(id).life().unwrap().state.to_string()
    }

    fn named(&self, name: &str) -> ObjectId {
        self.island.model().objects().find(|(_, it)| it.name == name).expect(name).0
    }
}

impl Person {
    fn wait(&mut self, seconds: f32) {
        (0..(seconds / 0.03) as usize).for_each(|_| self.rest());
    }

    fn take_from_shelf(way: Way, name: &str, at: [f32; 3]) -> (Self, ObjectId) {
        let mut person = Self::with_palette(way, 60);
        person.press(&["Shelf", name]);
        person.tap(at);
        person.wait(0.6);
        let id = person.bench.named(name);
        (person, id)
    }

    fn stand_on(&mut self, spot: Vec3) {
        self.bench.view.perform(crate::menu::Deed::Travel(spot));
        self.wait(0.3);
    }
}

#[test]
fn a_rule_is_put_together_tried_and_changed_without_typing() {
    for way in WAYS {
        let mut person = Person::with_palette(way, 150);
        // A window's palette is on the right.
        let x = if way == Way::Mouse { -0.5 } else { BOX[0] };
        let (id, front) = (person.bench.scripted([x, 1.2, -3.0], None), [x, 1.2, FRONT[2]]);
        person.press(&["Tiles", "Select"]);
        person.tap(front);
        person.press(&["New rule", "pressed", "turn green", "Move", "go up", "Done", "Try it"]);
        person.tap(front);
        person.wait(0.5);
        let object = person.bench.object(id);
        assert_eq!((object.color.0, object.placement.at.y), ([0x43, 0xa0, 0x47], 1.7), "{way:?}");

        person.press(&["Change", "go up", "Done"]);
        assert!(person.sees("When pressed") && !person.sees("go up"));
        person.press(&["Read the script"]);
        assert!(person.one(Kind::Script).1.content().text.contains("me.paint(\"green\")"));
    }
}

#[test]
fn a_script_is_typed_shown_its_mistake_and_applied() {
    let mut person = Person::with_palette(Way::Mouse, 60);
    let id = person.bench.scripted([-0.5, 1.2, -3.0], Some("fn on_start() { this.n = 1; }\n"));
    person.press(&["Script", "Select"]);
    person.tap([-0.5, 1.2, -2.75]);
    person.press(&["Open"]);
    let window = person.one(Kind::Script).0;
    let seen = person.bench.head().inverse() * person.bench.shown(id);
    assert!((0.15..0.25).contains(&(seen.x / -seen.z)), "it is beside its window: {seen}");
    let report = |bench: &Bench| {
        let draft = bench.view.gallery.get(window).unwrap().exhibit.draft.as_ref().unwrap();
        let (mistake, rows) = draft.report(&bench.view.visits[0]);
        (mistake.map(|it| it.line), rows.into_iter().map(|(row, _)| row).collect::<Vec<_>>())
    };
    assert_eq!(report(&person.bench), (None, vec!["Running.".into(), "this: #{n: 1}".into()]));
    for line in ["fn on_edit() {", "this.n += 1; print(\"é\");"] {
        give(&mut person.bench, Event::Text(line.into()));
        keys(&mut person.bench, Modifiers::NONE, &[Key::Enter]);
    }
    person.press(&["Apply"]);
    person.wait(0.2);
    assert!(person.bench.view.notices.text().unwrap().contains("doesn't compile at line 4"));
    assert_eq!((report(&person.bench).0, person.bench.state(id)), (Some(4), "#{n: 1}".into()));

    give(&mut person.bench, Event::Text("}".into()));
    keys(&mut person.bench, Modifiers::COMMAND, &[Key::Enter]);
    person.wait(0.2);
    assert!(
        person
            .bench
            .object(id)
            .source()
            .unwrap()
            .text()
            .ends_with("{\n    this.n += 1; print(\"é\");\n}")
    );
    let (mistake, rows) = report(&person.bench);
    assert_eq!((mistake, rows[1].as_str(), rows[3].as_str()), (None, "this: #{n: 2}", "é"));
}

#[test]
fn a_headsets_keyboard_has_the_signs_that_code_needs() {
    let mut person = Person::with_palette(Way::Pinch, 0);
    person.bench.scripted(BOX, Some(""));
    person.press(&["Script", "Select"]);
    person.tap(FRONT);
    person.press(&["Open", "f", "n", "Space", "a", "{ =", "(", ")", "{", "}", "Apply"]);
    assert_eq!(person.one(Kind::Box).1.source().unwrap().text(), "fn a(){}");
}

#[test]
fn the_inspector_sets_parameters_and_a_door_lets_its_person_through() {
    let (mut person, door) = Person::take_from_shelf(Way::Mouse, "Door", [0.0, 0.0, -2.0]);
    person.press(&["Inspect", "100"]);
    person.write("90,5");
    person.press(&["On", "Put away"]);
    let ahead = Desk { walk: Vec2::Y, ..Desk::default() };
    person.bench.desk(300, Desk { walk: Vec2::Y * 0.4, ..Desk::default() });
    assert_eq!(person.bench.object(door).traits().parameters["angle"].to_string(), "90.5");
    let past = |person: &Person| person.bench.shown(door).z - person.bench.head().position.z;
    assert!((-0.6..0.0).contains(&past(&person)), "it is shut: {}", past(&person));
    let leaf = person.bench.view.visits[0].pose_of(person.bench.named("leaf")).unwrap();
    person.tap(leaf.position.with_y(1.5).into());
    person.wait(1.0);
    person.bench.desk(80, ahead);
    assert!(past(&person) > 0.5, "{}", past(&person));
}

#[test]
fn a_lift_carries_whoever_steps_on() {
    for way in [Way::Mouse, Way::Pinch] {
        let (mut person, lift) = Person::take_from_shelf(way, "Lift", [0.0, 0.0, -3.0]);
        person.stand_on(person.bench.shown(lift));
        let above = |person: &Person| person.bench.head().position.y - person.bench.shown(lift).y;
        person.wait(1.0);
        let height = above(&person);
        for _ in 0..140 {
            person.rest();
            assert!((above(&person) - height).abs() < 0.001, "{way:?}");
        }
        assert!(person.bench.head().position.y > 4.7, "{way:?}");
    }
}

#[test]
fn a_rover_takes_the_keys_or_the_sticks_and_carries_its_driver() {
    for way in [Way::Mouse, Way::Controller] {
        let (mut person, rover) = Person::take_from_shelf(way, "Rover", [0.0, 0.0, -3.0]);
        person.press(&["Put away"]);
        person.stand_on(person.bench.shown(rover) + Vec3::Z * 0.6);
        let board = person.bench.view.visits[0].pose_of(person.bench.named("dashboard")).unwrap();
        let (head, corner) = (person.bench.head(), board * Vec3::new(0.22, 0.16, 0.02));
        let seat = person.bench.view.visits[0].things[&rover].pose.inverse() * head.position;
        if way == Way::Mouse {
            person.tap(corner.into());
            keys(&mut person.bench, Modifiers::NONE, &[Key::W, Key::A]);
            person.wait(2.0);
        } else {
            let at = corner - head.position + HEAD;
            [true, false].into_iter().for_each(|is| person.bench.hand(3, hand_at(at, is)));
            person.bench.hand(200, Hand { stick: Vec2::new(-0.7, 0.7), ..hand_at(HEAD, false) });
        }
        let (now, pose) = (person.bench.head(), person.bench.view.visits[0].things[&rover].pose);
        assert!(
            now.position.distance(head.position) > 2.5 && now.forward().x < -0.8,
            "{way:?} {now:?}"
        );
        assert!((pose.inverse() * now.position).distance(seat) < 0.05, "{way:?}");
        if way == Way::Mouse {
            assert!(person.bench.view.wants_keys());
            keys(&mut person.bench, Modifiers::NONE, &[Key::Escape]);
        }
        person.wait(0.5);
        assert!(!person.bench.view.is_menu_open());
        assert_eq!(person.bench.state(rover), "#{held: #{}}");
    }
}

#[test]
fn a_scripted_tool_stays_in_the_hand_and_gets_its_ray() {
    for way in WAYS {
        let (mut person, gun) = Person::take_from_shelf(way, "Paint gun", [0.4, 0.0, -3.0]);
        person.press(&["Put away"]);
        person.tap((person.bench.shown(gun) + Vec3::Y * 0.06).into());
        assert!(person.bench.island.model().grips().contains_key(&gun), "{way:?}");
        assert_eq!(person.all(Kind::Sphere).len(), 1, "the press that takes it paints nothing");
        person.bench.ray(3, way, Vec3::new(1.0, 0.0, -4.0), false);
        for x in [1.0, -1.0] {
            person.bench.ray(12, way, Vec3::new(x, 0.0, -4.0), true);
        }
        let blots = person.all(Kind::Sphere);
        for x in [1.0, -1.0] {
            assert!(
                blots
                    .iter()
                    .any(|(_, it)| it.placement.at.distance(Vec3::new(x, 0.0, -4.0)) < 0.02),
                "{way:?}"
            );
        }
        match way {
            Way::Mouse => keys(&mut person.bench, Modifiers::NONE, &[Key::Escape]),
            Way::Controller => person.bench.hand(9, Hand { squeeze: true, ..hand_at(HEAD, false) }),
            _ => person.bench.view.show_nearby_worlds(),
        }
        person.wait(0.3);
        assert!(person.bench.island.model().grips().is_empty(), "{way:?}");
    }
}

#[test]
fn a_script_hears_a_pointer_rest_and_a_person_come_and_go() {
    let mut bench = Bench::new(Template::Empty, 30);
    let handlers = ["hover", "unhover", "near", "far"]
        .map(|it| format!("fn on_{it}() {{ this.heard += \"{it} \"; }}"));
    let id = bench.scripted(
        [1.0, 1.2, -3.0],
        Some(&format!("fn on_start() {{ this.heard = \"\"; }} {}", handlers.concat())),
    );
    bench.desk(5, Desk::default());
    bench.ray(30, Way::Mouse, Vec3::new(1.0, 1.2, -2.75), false);
    bench.desk(250, Desk { walk: Vec2::Y, ..Desk::default() });
    assert_eq!(bench.state(id), r#"#{heard: "hover unhover near far "}"#);
}
