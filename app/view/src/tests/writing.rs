//! Notes, typed in with a window's keys and a headset's.

use egui::{Event, Key, Modifiers, OutputCommand};

use super::building::WAYS;
use super::menus::{Person, Way};
use super::*;
use crate::writing::Scribe;

pub(super) fn keys(bench: &mut Bench, modifiers: Modifiers, keys: &[Key]) {
    let events = keys.iter().map(|&key| Event::Key {
        key,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers,
    });
    bench.desk(1, Desk { events: events.collect(), modifiers, ..Desk::default() });
}

pub(super) fn give(bench: &mut Bench, event: Event) {
    bench.desk(1, Desk { events: vec![event], ..Desk::default() });
}

#[test]
fn a_new_note_sticks_to_a_thing_and_takes_the_keys() {
    for way in WAYS {
        let mut person = Person::with_palette(way, 150);
        let properties = vec![Property::At(Vec3::new(-0.5, 1.6, -2.0))];
        let block = person.bench.other_sends(Message::Create {
            space: SpaceId::HOME,
            kind: Kind::Box,
            properties,
        });
        person.press(&["Note"]);
        person.tap([-0.5, 1.6, -1.75]);
        match way {
            Way::Mouse => give(&mut person.bench, Event::Paste("hi\r\nb".into())),
            _ => _ = person.press(&["h", "i", "New line", "x", "Erase", "b"]),
        }
        assert!(person.bench.view.wants_keys());
        person.press(&["Done"]);
        let note = person.one(Kind::Note).1;
        assert_eq!((note.content().text.as_str(), note.parent), ("hi\nb", Some(block)), "{way:?}");
        assert!(!person.bench.view.wants_keys());
    }
}

#[test]
fn keys_and_the_pointer_move_by_whole_graphemes_and_select() {
    let mut person = Person::with_palette(Way::Mouse, 150);
    let note = person.bench.window(Kind::Note, "one e\u{301}👩‍👩‍👧\ntwo");
    for pressed in [false, true, false, true, false] {
        person.bench.ray(2, Way::Mouse, Vec3::new(-0.58, 1.85, -1.99), pressed);
    }
    let bench = &mut person.bench;
    let text = |bench: &Bench| bench.view.visits[0].object(note).unwrap().content().text.clone();
    give(bench, Event::Text("¡".into()));
    keys(bench, Modifiers::NONE, &[Key::End, Key::Backspace, Key::ArrowLeft]);
    give(bench, Event::Text("+".into()));
    assert_eq!(text(bench), "¡one +e\u{301}\ntwo");
    keys(bench, Modifiers::SHIFT, &[Key::ArrowDown]);
    give(bench, Event::Cut);
    assert_eq!(
        bench.view.output.window.commands,
        [OutputCommand::CopyText("e\u{301}\ntwo".into())]
    );
    keys(bench, Modifiers::COMMAND, &[Key::Z]);
    bench.desk(30, Desk::default());
    assert_eq!(text(bench), "¡one +e\u{301}\ntwo");
    keys(bench, Modifiers::NONE, &[Key::Escape]);
    assert!(!bench.view.wants_keys() && !bench.view.is_menu_open());
}

#[test]
fn somebody_elses_selection_stays_on_its_letters() {
    let mut bench = Bench::new(Template::Empty, 150);
    let note = bench.window(Kind::Note, "slithy toves");
    let letters = bench.island.model().object(note).unwrap().letters();
    let writing = Some((note, [7, 12].map(|index| letters.caret(index))));
    let presence = Presence {
        space: SpaceId::HOME,
        head: Pose::at(HEAD),
        hands: [None; 2],
        anchor: None,
        manner: Manner::default(),
        writing,
    };
    bench.courier.hear_presence(
        Origin::pretend(OTHER, Role::Editor, 0).sender,
        1,
        &presence.encode(),
    );
    bench.view.perform(crate::menu::Deed::Write(note));
    keys(&mut bench, Modifiers::COMMAND, &[Key::Home]);
    give(&mut bench, Event::Text("the ".into()));
    let scribes = Scribe::all(&bench.view.visits[0], bench.view.writer.as_ref());
    let seen: Vec<_> = scribes.iter().map(|it| (it.name.as_deref(), it.ends)).collect();
    assert_eq!(seen, [(Some("Ann"), [11, 16]), (None, [4, 4])]);
}

#[test]
fn typing_that_goes_on_after_its_note_is_deleted_presses_no_shortcut() {
    let mut bench = Bench::new(Template::Empty, 30);
    let id = bench.window(Kind::Note, "");
    bench.view.perform(crate::menu::Deed::Write(id));
    give(&mut bench, Event::Text("a".into()));
    bench.other_sends(Message::Delete { id });
    for _ in 0..5 {
        bench.desk(100, Desk::default());
        keys(&mut bench, Modifiers::NONE, &[Key::B]);
        give(&mut bench, Event::Text("b".into()));
        assert!(bench.view.wants_keys() && !bench.view.shell.palette.is_open);
    }
    bench.desk(160, Desk::default());
    assert!(!bench.view.wants_keys());
}
