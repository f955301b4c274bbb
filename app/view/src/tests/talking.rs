//! The microphone's switches, whom a person hears, and chat.

use egui::Key;
use tulgey_scene::{DeviceState, Panning, Talker};

use super::menus::{Person, WAYS, Way, key};
use super::*;
use crate::talk::Microphone;
use crate::{speech_datagram, talker_of};

const ANNS_HEAD: Vec3 = Vec3::new(1.0, 1.6, -3.0);

impl Bench {
    fn other_presents(&mut self, bytes: Vec<u8>) {
        self.others_sent += 1;
        let (from, number) = (Origin::pretend(OTHER, Role::Editor, 0).sender, self.others_sent);
        self.courier.hear_presence(from, number, &bytes);
    }

    pub(super) fn other_is(&mut self, manner: Manner, anchor: Option<crate::alignment::Anchor>) {
        self.other_presents(
            Presence {
                head: Pose::at(ANNS_HEAD),
                hands: [None; 2],
                anchor,
                manner,
                space: SpaceId::HOME,
                writing: None,
            }
            .encode(),
        );
    }

    pub(super) fn talkers(&self) -> &[Talker] {
        &self.view.output.sound.talkers
    }

    /// Whether the microphone is open, and whether it may send.
    fn microphone(&self) -> [bool; 2] {
        let wish = &self.view.output.equipment;
        [wish.microphone.is_open, wish.may_send]
    }

    fn last_remark(&self) -> Option<&str> {
        self.island.model().chat().last().map(|remark| remark.text.as_str())
    }
}

#[test]
fn the_microphone_is_closed_until_it_is_unmuted_and_whenever_the_headset_is_off() {
    let mut bench = Bench::new(Template::Empty, 0);
    bench.desk(1, Desk { talk: true, ..Desk::default() });
    assert_eq!(bench.microphone(), [false; 2]);
    bench.desk(1, Desk { mute: true, ..Desk::default() });
    assert_eq!(bench.microphone(), [true; 2]);
    let tracking = &Tracking::default();
    let taken_off =
        Input::Headset { tracking, recentred: false, offers_passthrough: false, worn: false };
    for input in [Input::Away, taken_off] {
        bench.frame(input);
        assert_eq!(bench.microphone(), [false; 2]);
    }
    assert!(matches!(&bench.requests[..], [Request::Remember(it)] if it.microphone_on));
    for (talk, is_on) in [(false, true), (true, false), (false, false), (true, true)] {
        bench.hand(5, Hand { talk, ..hand_at(Vec3::Y, false) });
        assert_eq!(bench.microphone(), [is_on; 2]);
    }
}

#[test]
fn push_to_talk_works_by_key_by_button_and_by_a_hand_at_the_mouth() {
    let mut bench = Bench::new(Template::Empty, 0);
    (bench.view.preferences.microphone_on, bench.view.preferences.push_to_talk) = (true, true);
    let holds: [fn(&mut Bench); 3] = [
        |bench| bench.desk(1, Desk { talk: true, ..Desk::default() }),
        |bench| bench.hand(1, Hand { talk: true, ..hand_at(Vec3::Y, false) }),
        |bench| bench.hand(1, hand_at(HEAD + Vec3::new(0.03, -0.12, -0.1), false)),
    ];
    for hold in holds {
        bench.hand(30, hand_at(Vec3::Y, false));
        assert_eq!(bench.microphone(), [true, false]);
        hold(&mut bench);
        assert_eq!(bench.microphone(), [true; 2]);
    }
}

#[test]
fn a_microphone_that_fails_is_shown_and_explained_and_stays_unmuted() {
    let mut bench = Bench::new(Template::Empty, 0);
    bench.view.equipment().microphone.state = DeviceState::Failed("Allow it.".into());
    bench.desk(1, Desk { mute: true, ..Desk::default() });
    let talk = &bench.view.talk;
    assert_eq!((&*talk.words(""), talk.complaint(bench.now)), ("No mic", Some("Allow it.")));
    bench.view.equipment().microphone.state = DeviceState::Open("Lapel".into());
    bench.desk(1, Desk::default());
    assert_eq!(
        (bench.view.talk.microphone, bench.view.talk.complaint(bench.now)),
        (Microphone::Live, None)
    );
}

#[test]
fn the_sound_page_works_in_every_way() {
    for way in WAYS {
        let mut person = Person::with_menu_open(way);
        let report = person.bench.view.equipment();
        report.microphone.state = DeviceState::Open("Built-in".into());
        report.microphone.choices = vec!["Built-in".into(), "Lapel".into()];
        person.press(&["Sound"]);
        assert!(person.sees("Built-in"));
        assert_eq!(person.bench.microphone(), [true, false], "{way:?}: the meter runs while muted");

        person.press(&["Push to talk", "Loudspeakers", "Everyone (presenting)", "Change mic"]);
        let lapel = person.find("Lapel").y;
        let buttons = person.bench.view.shell.words().filter(|it| it.0 == "Use").map(|it| it.1);
        let beside = buttons.min_by(|a, b| (a.y - lapel).abs().total_cmp(&(b.y - lapel).abs()));
        person.press_at(beside.unwrap());
        let Some(Request::Remember(chosen)) = person.press(&["Mute"]).pop() else {
            panic!("{way:?}")
        };
        assert!(chosen.push_to_talk && !chosen.microphone_on);
        let output = &person.bench.view.output;
        assert_eq!(output.equipment.microphone.choice.as_deref(), Some("Lapel"));
        assert_eq!(output.sound.panning, Panning::Stereo);
        assert_eq!(&*person.bench.view.talk.words(""), "Muted · presenting");
    }
}

#[test]
fn each_persons_volume_is_set_in_every_way_and_remembered() {
    for way in WAYS {
        let mut person = Person::with_menu_open(way);
        person.bench.other_is(Manner::default(), None);
        for (word, gain) in [
            ("People", 1.0),
            ("More", 1.0),
            ("Quieter", 0.75),
            ("Silence", 0.0),
            ("Hear", 1.0),
            ("Louder", 1.4),
        ] {
            let asked = person.press(&[word]);
            assert_eq!(person.bench.talkers()[0].gain, gain, "{way:?}");
            assert_eq!(asked.len(), usize::from(!matches!(word, "People" | "More")));
        }
        assert!(person.sees("140%"));
    }
}

#[test]
fn someone_is_heard_at_their_head_and_shown_while_they_speak() {
    let mut bench = Bench::new(Template::Empty, 0);
    bench.other_is(Manner { is_presenting: true, ..Manner::default() }, None);
    bench.desk(1, Desk::default());
    let id = talker_of(PersonId::of(&Origin::pretend(OTHER, Role::Editor, 0).sender));
    assert_eq!(bench.talkers(), [Talker { id, at: ANNS_HEAD, gain: 1.0, is_presenting: true }]);
    let drawn = |bench: &mut Bench, frames| {
        bench.desk(frames, Desk::default());
        bench.view.scene().spaces[0].batches.iter().map(|it| it.instances.len()).sum::<usize>()
    };
    let silent = drawn(&mut bench, 1);
    bench.other_presents(speech_datagram(&[0; 65]));
    assert!(drawn(&mut bench, 1) > silent);
    assert_eq!(drawn(&mut bench, 30), silent);
    bench.other_sends(Message::Say { text: "Hello".into() });
    assert!(drawn(&mut bench, 2) >= silent + "Hello".len());
    for _ in 0..3 {
        bench.other_is(Manner { is_presenting: true, ..Manner::default() }, None);
        drawn(&mut bench, 300);
    }
    assert_eq!(drawn(&mut bench, 1), silent);
}

#[test]
fn two_who_both_say_that_they_share_a_room_are_not_played_to_each_other() {
    for (mine, theirs) in [(false, false), (true, false), (false, true), (true, true)] {
        let mut person = Person::with_menu_open(Way::Mouse);
        person.bench.other_is(Manner { shares_room: theirs, ..Manner::default() }, None);
        person.press(&["Sound", if mine { "Others who are here" } else { "Only me" }]);
        assert_eq!(person.bench.talkers().is_empty(), mine && theirs);
    }
}

#[test]
fn chat_is_read_and_written_in_every_way() {
    for way in WAYS {
        let mut person = Person::with_menu_open(way);
        for number in 0..40 {
            person.bench.other_sends(Message::Say { text: format!("<b>*{number}*</b>") });
        }
        person.press(&["Chat"]);
        assert!(person.sees("<b>*39*</b>") && !person.sees("*22*"), "{way:?}");
        person.press(&["Older"]);
        assert!(person.sees("*22*") && !person.sees("*39*"), "{way:?}");
        person.write("Hi there");
        assert!(person.sees("Hi there"), "{way:?}");
        assert_eq!(person.bench.last_remark(), Some("Hi there"));
        assert_eq!(person.bench.view.shell.menu.draft, "");
    }
}

#[test]
fn enter_opens_the_chat_for_one_remark_and_no_draft_is_lost() {
    let mut bench = Bench::new(Template::Empty, 0);
    let text = |text: &str| egui::Event::Text(text.into());
    let mut keys = |events| {
        bench.desk(1, Desk { events, ..Desk::default() });
        bench.desk(6, Desk::default());
        (bench.view.is_menu_open(), bench.last_remark().map(str::to_owned))
    };
    assert_eq!(keys(vec![key(Key::Enter), text("So ")]), (true, None));
    assert_eq!(keys(vec![key(Key::Escape)]), (false, None));
    assert_eq!(
        keys(vec![key(Key::Enter), text("quick"), key(Key::Enter)]),
        (false, Some("So quick".into()))
    );
    let twice = ["one", "two"].map(|it| [key(Key::Enter), text(it), key(Key::Enter)]).concat();
    assert_eq!(keys(twice), (false, Some("two".into())));
    assert!(!keys(vec![key(Key::Enter), key(Key::Enter)]).0, "an empty remark closes it");
    keys(vec![key(Key::Escape)]);
    assert_eq!(
        keys(vec![key(Key::Enter), text("So quick"), key(Key::Enter)]),
        (true, Some("So quick".into()))
    );
    keys(vec![key(Key::Escape)]);
    let too_long = vec![key(Key::Enter), egui::Event::Paste("a".repeat(501)), key(Key::Enter)];
    assert_eq!(keys(too_long), (true, Some("So quick".into())));
    assert!(bench.view.shell.words().any(|(words, _)| words.contains("at most 500 characters")));
}

#[test]
fn a_remark_from_out_of_sight_is_brought_before_the_eyes() {
    let mut bench = Bench::new(Template::Empty, 0);
    bench.other_is(Manner::default(), None);
    bench.other_sends(Message::Say { text: "Over\nhere".into() });
    bench.hands(2, [None; 2]);
    assert_eq!(bench.view.unseen_remark(Pose::at(HEAD)).as_deref(), None);
    let turned = Pose::new(HEAD, Quat::from_rotation_y(2.0));
    assert_eq!(bench.view.unseen_remark(turned).as_deref(), Some("Ann: Over here"));
}

#[test]
fn errors_are_corrected_only_while_a_listener_is_losing_packets() {
    let mut bench = Bench::new(Template::Empty, 0);
    for is_losing_packets in [false, true, false] {
        bench.view.equipment().is_losing_packets = is_losing_packets;
        bench.desk(1, Desk::default());
        // She is in the same state as this person.
        bench.other_is(bench.view.talk.manner, None);
        bench.desk(1, Desk::default());
        assert_eq!(bench.view.output.equipment.expects_loss, is_losing_packets);
    }
}

#[test]
fn the_person_is_told_when_another_microphone_stands_in_and_when_nothing_can_be_sent() {
    let mut bench = Bench::new(Template::Empty, 0);
    bench.view.preferences.microphone = Some("Lapel".into());
    bench.view.equipment().microphone.state = DeviceState::Open("Built-in".into());
    bench.desk(1, Desk { mute: true, ..Desk::default() });
    let said = bench.view.talk.complaint(bench.now);
    assert_eq!(said, Some("Lapel is not plugged in, so you are heard through Built-in."));
    for (connected, role, words) in [
        (false, Role::Editor, "Not heard"),
        (true, Role::Viewer, "Not heard"),
        (true, Role::Visitor, "Mic on"),
    ] {
        let mut standing = Standing::default();
        (standing.connected, standing.role) = (connected, Some(role));
        bench.courier.hear(&bench.island, &Event::Standing(standing));
        bench.desk(1, Desk::default());
        assert_eq!(&*bench.view.talk.words(""), words);
    }
}

#[test]
fn a_knock_waits_for_someone_who_is_typing() {
    let mut person = Person::with_menu_open(Way::Mouse);
    person.press(&["Chat"]);
    person.bench.lobby.callers = vec![crate::Caller { id: 7, name: "Ben".into(), code: None }];
    person.write("Still here");
    person.press(&["Close"]);
    assert!(person.sees("Ben is knocking") && person.bench.last_remark() == Some("Still here"));
}

#[test]
fn a_link_in_the_chat_can_be_selected_and_copied() {
    let mut person = Person::with_menu_open(Way::Mouse);
    let link = "https://example.org/plan";
    person.bench.other_sends(Message::Say { text: link.into() });
    person.press(&["Chat"]);
    let at = person.find(link);
    (0..3).for_each(|_| person.press_at(at));
    person.bench.desk(1, Desk { events: vec![egui::Event::Copy], ..Desk::default() });
    assert_eq!(
        person.bench.view.output.window.commands,
        [egui::OutputCommand::CopyText(link.into())]
    );
}
