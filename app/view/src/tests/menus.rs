//! Every page, worked in each of the four ways.

use egui::{Event, Key, Modifiers, PointerButton};
use tulgey_scene::Joint;
use tulgey_teatime::IslandId;

use super::*;
use crate::preferences::{Hands, Movement, Turning};
use crate::{Caller, Entry, Here, Task};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Way {
    Controller,
    Pinch,
    Fingertip,
    Mouse,
}

pub(super) const WAYS: [Way; 4] = [Way::Controller, Way::Pinch, Way::Fingertip, Way::Mouse];

fn id(byte: u8) -> IslandId {
    postcard::from_bytes(&[byte; 16]).unwrap()
}

fn entry(byte: u8, name: &str) -> Entry {
    Entry { id: id(byte), name: name.into(), detail: "Somewhere".into() }
}

pub(super) fn bare(hand: Hand, fingertip: Vec3) -> Hand {
    let mut joints = [Joint { pose: hand.stage_from_grip, radius: 0.01 }; 26];
    joints[10].pose.position = fingertip;
    Hand { joints: Some(joints), ..hand }
}

pub(super) struct Person {
    pub(super) bench: Bench,
    pub(super) way: Way,
}

impl Person {
    pub(super) fn new(bench: Bench, way: Way) -> Self {
        Self { bench, way }
    }

    pub(super) fn with_menu_open(way: Way) -> Self {
        let mut bench = Bench::new(Template::Empty, 0);
        let here = Here {
            id: Some(id(1)),
            name: "home".into(),
            invite: Some("tulgey://a:1/b".into()),
            listed: Some(true),
            ..Here::default()
        };
        bench.lobby = Lobby {
            here,
            nearby: (10..17).map(|byte| entry(byte, &format!("Class {byte}"))).collect(),
            mine: vec![entry(2, "Studio"), entry(1, "home")],
            recent: vec![entry(3, "Ann's")],
            files: vec!["plan.json".into()],
            ..Lobby::default()
        };
        let at = Vec3::new(0.0, 1.55, -0.3);
        let palm_up = Pose::new(at, Quat::from_rotation_x(-90_f32.to_radians()));
        match way {
            Way::Controller => bench.hand(1, Hand { menu: true, ..hand_at(at, false) }),
            Way::Pinch | Way::Fingertip => {
                bench.hand(105, bare(Hand { stage_from_grip: palm_up, ..hand_at(at, false) }, at))
            }
            Way::Mouse => bench.desk(1, Desk { events: vec![key(Key::Escape)], ..Desk::default() }),
        }
        assert!(bench.view.is_menu_open(), "{way:?}");
        let mut person = Self { bench, way };
        person.rest();
        person
    }

    pub(super) fn rest(&mut self) {
        match self.way {
            Way::Mouse => self.bench.desk(3, Desk::default()),
            _ => self.bench.hands(3, [None; 2]),
        }
    }

    pub(super) fn sees(&mut self, text: &str) -> bool {
        self.rest();
        self.bench.view.shell.words().any(|(words, _)| words.contains(text))
    }

    #[track_caller]
    pub(super) fn find(&mut self, word: &str) -> Vec3 {
        self.rest();
        let found = self.bench.view.shell.words().find(|(words, _)| *words == word);
        found.unwrap_or_else(|| panic!("{:?} sees no {word:?}", self.way)).1
    }

    #[track_caller]
    pub(super) fn press(&mut self, words: &[&str]) -> Vec<Request> {
        for word in words {
            let at = self.find(word);
            self.press_at(at);
        }
        std::mem::take(&mut self.bench.requests)
    }

    pub(super) fn press_at(&mut self, at: Vec3) {
        let from = Vec3::new(0.1, 1.45, -0.15);
        for (step, down) in [false, true, false].into_iter().enumerate() {
            // No hand is steady.
            let aim = Pose::looking(from, at + Vec3::X * 0.003 * step as f32 - from);
            let hand = Hand { stage_from_aim: aim, ..hand_at(from, down) };
            let tip = at + (HEAD - at).normalize() * if down { -0.01 } else { 0.04 };
            match self.way {
                Way::Controller => self.bench.hand(2, hand),
                Way::Pinch => self.bench.hand(2, bare(hand, from)),
                Way::Fingertip => self.bench.hand(2, bare(hand_at(from, false), tip)),
                Way::Mouse => {
                    let (pos, modifiers) = (egui::pos2(at.x, 600.0 - at.y), Modifiers::NONE);
                    let click = Event::PointerButton {
                        pos,
                        button: PointerButton::Primary,
                        pressed: down,
                        modifiers,
                    };
                    let events = vec![if step == 0 { Event::PointerMoved(pos) } else { click }];
                    let cursor = Some(Vec2::new(pos.x, pos.y));
                    self.bench.desk(1, Desk { cursor, pressed: down, events, ..Desk::default() });
                }
            }
        }
    }

    /// Types at the end of the field, and enters it.
    pub(super) fn write(&mut self, text: &str) -> Vec<Request> {
        self.rest();
        if self.way == Way::Mouse {
            self.bench.desk(
                1,
                Desk { events: vec![Event::Text(text.into()), key(Key::Enter)], ..Desk::default() },
            );
            return self.press(&[]);
        }
        for letter in text.chars() {
            match letter {
                ' ' => self.press(&["Space"]),
                'é' => self.press(&["é ?", "é", "abc"]),
                'A'..='Z' => self.press(&["Shift", &letter.to_string()]),
                _ => self.press(&[&letter.to_string()]),
            };
        }
        self.press(&["x", "Erase", "Done"])
    }
}

pub(super) fn key(key: Key) -> Event {
    Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::NONE }
}

#[test]
fn the_lobby_works_in_every_way() {
    for way in WAYS {
        let mut person = Person::with_menu_open(way);
        assert_eq!(person.press(&["Knock"]), [Request::Knock(id(10))], "{way:?}");
        assert_eq!(person.press(&["Next", "Knock"]), [Request::Knock(id(15))]);
        person.press(&["Type an address or invite"]);
        assert_eq!(
            person.write("10.0.0.7:4747"),
            [Request::Open("10.0.0.7:4747".into())],
            "{way:?}"
        );

        assert_eq!(person.press(&["My worlds", "Enter"]), [Request::Enter(id(2))]);
        let new = Request::Create("World 1".into(), Template::Empty);
        assert_eq!(person.press(&["New world", "Empty", "Create"]), [new]);
        person.press(&["More", "Rename"]);
        assert_eq!(person.write(" Café"), [Request::Rename(id(2), "Studio Café".into())]);
        let asked = person.press(&[
            "More",
            "Duplicate",
            "More",
            "Export",
            "More",
            "Back",
            "Import",
            "Open",
        ]);
        assert_eq!(
            asked,
            [
                Request::Duplicate(id(2)),
                Request::Export(id(2)),
                Request::Import("plan.json".into())
            ]
        );
        assert_eq!(person.press(&["More", "Delete", "Keep it"]), []);
        assert_eq!(person.press(&["More", "Delete", "Delete it"]), [Request::Delete(id(2))]);

        let asked = person.press(&["Recent", "Enter", "Forget", "Forget it"]);
        assert_eq!(asked, [Request::Enter(id(3)), Request::Forget(id(3))]);
        assert_eq!(
            person.press(&["Here", "Unlisted", "Quit Tulgey", "Quit", "Stay in Tulgey"]),
            [Request::List(false), Request::Quit]
        );
        person.press(&["Change"]);
        assert!(matches!(&person.write("Jo")[..], [Request::Remember(it)] if it.name == "Jo"));
        person.press(&["Close"]);
        assert!(!person.bench.view.is_menu_open());
        assert_eq!(person.bench.head().position, HEAD);
    }
}

#[test]
fn progress_messages_and_knocks_work_in_every_way() {
    for way in WAYS {
        let mut person = Person::with_menu_open(way);
        person.bench.lobby.task =
            Some(Task { doing: "Knocking".into(), code: Some("123456".into()), can_cancel: true });
        assert!(person.sees("123456"));
        assert_eq!(person.press(&["Cancel"]), [Request::Cancel]);
        person.bench.lobby.task = None;
        person.bench.view.say("That went wrong.".into());
        assert!(person.sees("That went wrong."));
        person.press(&["OK"]);

        person.bench.lobby.callers = vec![Caller { id: 7, name: "Ben".into(), code: None }];
        assert_eq!(person.press(&["Let in"]), []);
        person.bench.lobby.callers[0].code = Some("654321".into());
        assert_eq!(person.press(&["Let in"]), []);
        (0..34).for_each(|_| person.rest());
        assert!(person.sees("Ben is knocking") && person.sees("654321"));
        let answers =
            [Some(Role::Visitor), Some(Role::Editor), None].map(|role| Request::Answer(7, role));
        assert_eq!(person.press(&["Let in", "Let in as editor", "Decline"]), answers, "{way:?}");
    }
}

#[test]
fn a_double_click_neither_admits_the_next_knocker_nor_quits() {
    let mut person = Person::with_menu_open(Way::Mouse);
    person.press(&["Here"]);
    let quit = person.find("Quit Tulgey");
    (0..2).for_each(|_| person.press_at(quit + Vec3::X * 45.0));
    assert_eq!(person.press(&[]), []);

    let caller = |id| Caller { id, name: "Ben".into(), code: Some("654321".into()) };
    person.bench.lobby.callers = vec![caller(1), caller(2)];
    (0..35).for_each(|_| person.rest());
    assert_eq!(person.press(&["Let in"]), [Request::Answer(1, Some(Role::Visitor))]);
    person.bench.lobby.callers.remove(0);
    assert_eq!(person.press(&["Let in"]), []);

    for is_menu_in_front in [true, false] {
        person.bench.desk(1, Desk { events: vec![key(Key::Escape)], ..Desk::default() });
        assert_eq!([person.sees("Unlisted"), !person.sees("is knocking")], [is_menu_in_front; 2]);
    }
}

#[test]
fn a_knock_raps_three_times() {
    let mut bench = Bench::new(Template::Empty, 0);
    bench.lobby.callers = vec![Caller { id: 7, name: "Ben".into(), code: None }];
    let raps = (0..200).map(|_| {
        bench.desk(1, Desk::default());
        bench.view.output.sound.impacts.len()
    });
    assert_eq!(raps.sum::<usize>(), 3);
}

#[test]
fn comfort_is_chosen_in_every_way_and_remembered() {
    let mut mouse = Person::with_menu_open(Way::Mouse);
    assert!(
        matches!(&mouse.press(&["Comfort", "Steers"])[..], [Request::Remember(it)] if it.steer_by_cursor)
    );
    for way in [Way::Controller, Way::Pinch, Way::Fingertip] {
        let mut person = Person::with_menu_open(way);
        person.press(&["Here", "My room", "Comfort", "Glide", "Smooth", "Left only", "Seated"]);
        let on_the_rail = person.find("Raise me").lerp(person.find("0 cm"), 0.65);
        person.press_at(on_the_rail);
        let Some(Request::Remember(chosen)) = person.bench.requests.pop() else {
            panic!("{way:?}")
        };
        assert_eq!(
            (chosen.movement, chosen.turning, chosen.hands),
            (Movement::Smooth, Turning::Smooth, Hands::Left)
        );
        assert!(
            chosen.lift_m() > 0.3 && person.bench.head().position.y == HEAD.y + chosen.lift_m()
        );
        let scene = person.bench.view.scene();
        assert!(
            scene.see_through
                && scene.spaces[0]
                    .batches
                    .iter()
                    .all(|it| it.model.material != tulgey_scene::Material::Grid)
        );
    }
}

#[test]
fn a_press_on_a_panel_grabs_nothing_behind_it_even_when_it_slides_off() {
    let mut person = Person::with_menu_open(Way::Controller);
    let (from, behind, beside) =
        (Vec3::Y * 1.6, Vec3::new(0.0, 0.25, -4.0), Vec3::new(4.0, 0.25, -1.0));
    for at in [behind, beside] {
        person.bench.block(at);
    }
    for (at, select, grips) in [
        (behind, false, 0),
        (behind, true, 0),
        (beside, true, 0),
        (beside, false, 0),
        (beside, true, 1),
    ] {
        person.bench.hand(
            20,
            Hand { stage_from_aim: Pose::looking(from, at - from), ..hand_at(from, select) },
        );
        assert_eq!(person.bench.island.model().grips().len(), grips);
    }
}

#[test]
fn a_press_outlasts_a_change_in_the_list_above_it() {
    let mut person = Person::with_menu_open(Way::Controller);
    person.press(&["My worlds"]);
    let at = person.find("Import");
    person.bench.ray(2, Way::Controller, at, false);
    person.bench.ray(2, Way::Controller, at, true);
    person.bench.lobby.mine.push(entry(4, "Late"));
    person.bench.ray(2, Way::Controller, at, true);
    person.bench.ray(2, Way::Controller, at, false);
    assert!(person.sees("plan.json"));
}
