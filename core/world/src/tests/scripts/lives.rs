//! A script from its start to its removal.

use super::*;

#[test]
fn editing_keeps_the_state_and_the_one_loop() {
    let mut play = Play::new(Template::Empty);
    let id = play.scripted(COUNTER);
    play.wait(1.05);
    play.call(id, "add", json!([5])).unwrap();
    assert_eq!(play.state(id), json!({ "count": 15 }));
    for _ in 0..3 {
        play.edit_script(id, &COUNTER.replace("+= 1", "+= 100")).unwrap();
    }
    play.wait(1.0);
    assert_eq!(play.state(id)["count"], 1015);
    assert!(!play.world().is_awake());

    let again = format!("{COUNTER} fn on_edit() {{ future(50, \"tick\"); }}");
    (0..3).for_each(|_| _ = play.edit_script(id, &again).unwrap());
    play.wait(1.0);
    assert_eq!(play.state(id)["count"], 1025);
}

#[test]
fn a_script_that_does_not_compile_leaves_the_old_one_running() {
    let mut play = Play::new(Template::Empty);
    let id = play.scripted(COUNTER);
    let why = play.edit_script(id, "fn tick() {\n\tlet é = ;\n}").unwrap_err();
    assert!(why.contains("line 2, column 10"), "{why}");
    assert!(play.edit_script(id, "let n = 0;").unwrap_err().contains("line 1, column 1"));
    play.wait(0.35);
    assert_eq!(play.state(id)["count"], 3);
}

#[test]
fn a_byte_order_mark_and_line_ends_change_nothing() {
    let clean = "fn on_go() {\n\tthis.année = `a\nb`;\n\tnope();\n}";
    assert_eq!(
        Source::new(&format!("\u{feff}{}", clean.replace('\n', "\r\n"))),
        Source::new(clean)
    );
    assert_eq!(value_of("let année = \"é\"; année").unwrap(), "é");
}

#[test]
fn a_failure_has_the_line_and_column_that_its_author_sees() {
    let mut play = Play::new(Template::Empty);
    let id = play.scripted("fn on_go() { helper(); }\nfn helper() { for i in 0..2 { nope(i); } }");
    let why = play.call(id, "go", json!([])).unwrap_err();
    assert_eq!(
        why,
        "`on_go` failed at line 2, column 31: There is no function `nope (whole number)`. Check its name and its arguments."
    );
    assert!(value_of("this.missing += 1").unwrap_err().contains("not set yet"));
}

#[test]
fn only_handlers_can_be_called_from_outside_and_any_name_will_do() {
    let mut play = Play::new(Template::Empty);
    let id = play.scripted(COUNTER);
    for (message, args, words) in [
        ("tick", json!([]), "no function `on_tick`"),
        ("start", json!([]), "Only the world"),
        ("add", json!([]), "takes 1 argument"),
        ("add", json!([[]]), "failed at line 4"),
    ] {
        let why = play.call(id, message, args).unwrap_err();
        assert!(why.contains(words), "{why}");
    }
    play.edit_script(id, "fn on_message(name, args) { this[name] = [args, sender().name]; }")
        .unwrap();
    let data = json!([{ "a": [1, 2.0, null, true], "$vec": 1 }, { "$vec": [1.0, 2.0, 3.0] }, { "$map": { "$id": 1 } }]);
    play.call(id, "new word", data.clone()).unwrap();
    assert_eq!(play.state(id)["new word"], json!([data, "Guest"]));
    assert!(
        play.send(GUEST, Message::Set { id, properties: vec![Property::Script(None)] }).is_err()
    );
}

#[test]
fn a_handler_is_all_or_nothing() {
    let mut play = Play::new(Template::Empty);
    let (other, victim) = (play.scripted(COUNTER), play.block([3.0, 1.0, 0.0], false));
    play.set(other, Property::Name("other".into())).unwrap();
    play.set(victim, Property::Name("victim".into())).unwrap();
    let id = play.scripted(
        r#"fn on_go(fail) {
            this.n = 1; me.color = "red"; me.glide(vec(1, 1, 1), 100); subscribe("x");
            create("box", #{ parent: create("group") }); find("victim").remove();
            find("other").send("add", 5); future(10, "on_go", true); signal("went"); chime(0);
            print("so far");
            if fail { throw "no"; }
        }"#,
    );
    let without_log = |play: &Play| {
        let objects = play.objects().into_iter();
        objects
            .map(|(id, it)| {
                (id, it.color, it.next_due(), it.motion(), it.life().map(|it| it.state.clone()))
            })
            .collect::<Vec<_>>()
    };
    let before = without_log(&play);
    play.island.take_signals();
    assert!(play.call(id, "go", json!([true])).unwrap_err().ends_with("no."));
    assert_eq!(without_log(&play), before);
    assert_eq!(play.island.take_signals(), [Signal::Changed(id)]);
    assert_eq!(play.life(id).log[0].text, "so far");

    play.call(id, "go", json!([false])).unwrap();
    assert_eq!((play.state(other)["count"].take(), play.objects().len()), (json!(5), 4));
    assert_eq!(play.world().bin().len(), 1, "what a person has made is not lost");
}

#[test]
fn a_loop_that_has_failed_goes_on_once_it_is_mended() {
    let mut play = Play::new(Template::Empty);
    let id = play.scripted(&COUNTER.replace("= 0", "= nope"));
    play.edit_script(id, &COUNTER.replace("count += 1", "cuont += 1")).unwrap();
    play.wait(1.0);
    assert_eq!(
        (play.state(id), play.life(id).fault.clone().unwrap().line),
        (json!({ "count": 0 }), 3)
    );
    play.edit_script(id, "fn other() {}").unwrap();
    play.edit_script(id, COUNTER).unwrap();
    play.wait(0.95);
    assert_eq!(play.state(id)["count"], 10);
    play.assert_all_well();
}

const MAKER: &str = r#"
fn on_start() { this.count = 0; this.ball = create("sphere", #{ name: "ball" }); this.tick(); }
fn tick() { this.count += 1; this.ball.at = vec(this.count, 0, 0); future(100, "tick"); }
"#;

#[test]
fn state_and_what_was_made_come_back_with_undo_the_bin_and_versions() {
    let mut play = Play::new(Template::Empty);
    let id = play.scripted(MAKER);
    play.wait(0.25);
    let ball = play.the("ball");
    play.send(ANN, Message::Keep { name: "then".into(), date_ms: 0 }).unwrap();
    let removal = Action::Set { id, properties: vec![Property::Script(None)] };
    for action in [Action::Delete(id), removal, Action::Restart(id)] {
        play.perform(action).unwrap();
        assert!(play.world().object(ball).is_none());
        play.send(ANN, Message::Undo).unwrap();
        assert_eq!(
            (play.state(id)["count"].take(), play.all_named("ball")),
            (json!(3), vec![ball])
        );
    }
    play.wait(5.0);
    play.perform(Action::GoBack { version: 1, date_ms: 0 }).unwrap();
    assert_eq!(play.at(ball).x, 3.0);
    play.wait(0.1);
    assert_eq!(play.at(ball).x, 4.0);
    // What scripts do meanwhile is nobody's work, and stands in the way of no undo.
    (0..3).for_each(|_| _ = play.send(ANN, Message::Undo).unwrap());
    assert_eq!(play.objects(), []);
}

#[test]
fn a_copy_starts_afresh_and_makes_its_own() {
    let mut play = Play::new(Template::Empty);
    let id = play.scripted(&MAKER.replace("name:", "parent: me, name:"));
    play.wait(1.0);
    play.perform(Action::Duplicate { number: 1, ids: vec![id], offset: Vec3::X }).unwrap();
    let mut counts: Vec<_> =
        play.all_named("ball").into_iter().map(|it| play.at(it).x as u32).collect();
    counts.sort();
    assert_eq!(counts, [1, 11]);
}

#[test]
fn a_document_carries_on_as_its_world_does() {
    let mut play = Play::new(Template::Empty);
    let id = play.scripted(MAKER);
    let all = r#"fn on_start() { this.all = [1, 1.0, -0.0, "é", 'c', (), me, vec(1, 2, 3), #{ "$id": 1 }]; me.spin = vec(0, 9, 0); }"#;
    let other = play.scripted(all);
    play.wait(0.25);
    let text = play.island.export().unwrap();
    let mut copy = Play { island: Island::import(&text).unwrap(), sent: 0 };
    assert_eq!(copy.island.export().unwrap(), text);
    [&mut play, &mut copy].into_iter().for_each(|it| it.wait(1.0));
    assert_eq!(
        (copy.object(id).life(), copy.object(other)),
        (play.object(id).life(), play.object(other))
    );
    let broken = Island::<World>::import(&text.replace("fn tick", "fn fn")).unwrap();
    assert!(broken.model().object(id).unwrap().source().unwrap().mistake().is_some());
}

#[test]
fn parameters_are_set_without_the_script_and_checked_against_it() {
    let mut play = Play::new(Template::Empty);
    let text = "const pace = 0.5; // a; b\nconst word = \"a;\";\nconst BIG = 2 * 3;\n\
        fn on_edit() { this.it = [1 / pace, word, BIG]; }";
    let id = play.scripted(text);
    let listed = play.object(id).parameters().map(|(it, value)| json!([it.name, it.about, value]));
    assert_eq!(listed.collect::<Json>(), json!([["pace", "a; b", 0.5], ["word", "", "a;"]]));
    let mut set = |name: &str, value| {
        play.set(id, Property::Parameter(name.into(), args_of(json!([value])).pop()))
    };
    assert!(set("BIG", json!(1)).unwrap_err().contains("It has pace, word"));
    assert!(set("pace", json!("fast")).unwrap_err().contains("is a number"));
    set("pace", json!(4)).unwrap();
    assert_eq!(play.state(id)["it"], json!([0.25, "a;", 6]));
    assert!(
        play.edit_script(id, "const a = 1; const B = a * 2;")
            .unwrap_err()
            .contains("follow a parameter")
    );
    assert!(play.edit_script(id, "const A = now();").unwrap_err().contains("can't use the world"));
}

#[test]
fn a_window_applies_what_everyone_has_typed_and_follows_until_someone_does() {
    let mut play = Play::new(Template::Empty);
    let id = play.scripted(COUNTER);
    let window = play.create(Kind::Script, vec![Property::Subject(id)]).unwrap();
    play.edit_script(id, "fn on_add(n) { this.count += n; }").unwrap();
    for (who, at, text) in [(ANN, 30, " * 2"), (BEN, 0, "fn ")] {
        let typing = play.object(window).letters().typing(at..at, 0, text);
        play.send(
            who,
            Message::Build { gesture: 0, actions: vec![Action::Type { id: window, typing }] },
        )
        .unwrap();
    }
    assert!(play.perform(Action::Apply(window)).unwrap_err().contains("line 1, column 4"));
    play.send(BEN, Message::Undo).unwrap();
    play.perform(Action::Apply(window)).unwrap();
    play.edit_script(id, COUNTER).unwrap();
    assert!(play.object(window).content().text.contains("* 2"));
}

#[test]
fn a_pasted_script_may_have_no_break_spaces() {
    let body = "\u{a0}let\u{a0}a = `5\u{a0}${1\u{a0}+ 1}\u{a0}`;\n\u{a0}\u{a0}a + \"\u{a0}\"";
    assert_eq!(value_of(body).unwrap(), "5\u{a0}2\u{a0}\u{a0}");
    assert!(value_of("print(“a”)").unwrap_err().contains("straight quotes"));
}

#[test]
fn each_loop_and_timer_of_one_function_outlasts_a_mistake() {
    let mut play = Play::new(Template::Empty);
    let text = r#"fn on_start() { for it in ["a", "b"] { this[it] = 0; future(100, "step", it); future(5000, "ring"); } }
        fn step(it) { if it == "a" { throw "oops"; } this[it] += 1; future(100, "step", it); }
        fn ring() { this.rung = (this.rung ?? 0) + 1; }"#;
    let id = play.scripted(text);
    play.wait(0.55);
    play.edit_script(id, &text.replace("fn ring", "fn rung")).unwrap();
    play.edit_script(id, &text.replace("throw \"oops\";", "")).unwrap();
    play.wait(0.49);
    assert_eq!(play.state(id), json!({ "a": 5, "b": 10 }));
    play.wait(4.0);
    assert_eq!(play.state(id)["rung"], 2);
}

#[test]
fn peoples_work_on_what_a_script_has_made_is_never_lost() {
    let ways: [fn(&mut Play, ObjectId); 3] = [
        |play, id| _ = play.perform(Action::Restart(id)).unwrap(),
        |play, id| _ = play.set(id, Property::Script(None)).unwrap(),
        |play, id| {
            let host = play.block([5.0, 1.0, 0.0], false);
            play.set(play.the("made"), Property::Parent(Some(host))).unwrap();
            [id, host]
                .into_iter()
                .for_each(|id| _ = play.send(ANN, Message::Delete { id }).unwrap());
        },
    ];
    for way in ways {
        let mut play = Play::new(Template::Empty);
        let id = play.scripted(r#"fn on_start() { create("note", #{ name: "made" }); }"#);
        let note = play.the("made");
        play.set(note, Property::Text("Mine".into())).unwrap();
        way(&mut play, id);
        let entry = *play.world().bin().keys().next().unwrap();
        play.perform(Action::Recover(entry)).unwrap();
        assert_eq!(play.object(note).content().text, "Mine");
    }
}

#[test]
fn an_author_is_told_what_has_no_effect() {
    let mut play = Play::new(Template::Empty);
    let id = play.scripted(&format!("const pace = 1;{COUNTER}"));
    let edited = format!("const pace = 1;\n{}", COUNTER.replace("+= 1", "+= 2"));
    play.edit_script(id, &edited).unwrap();
    assert_eq!(play.object(id).script_hints(), [""; 0]);
    play.edit_script(id, &format!("{}fn on_click() {{}}", edited.replace("= 0", "= 5"))).unwrap();
    play.set(id, Property::Parameter("pace".into(), args_of(json!([3])).pop())).unwrap();
    let hints = play.object(id).script_hints().concat();
    assert!(["`on_press`", "Restart", "pace = 3"].iter().all(|it| hints.contains(it)), "{hints}");
}
