use super::*;

fn rule(when: &str, deeds: &[&str]) -> Rule {
    Rule { when: when.into(), deeds: deeds.iter().map(ToString::to_string).collect() }
}

impl Play {
    #[track_caller]
    fn add_rule(&mut self, id: ObjectId, when: &str, deeds: &[&str]) {
        self.perform(Action::Rule { id, old: None, new: Some(rule(when, deeds)) }).unwrap();
    }
}

#[test]
fn every_tile_works_on_a_fixed_and_on_a_loose_thing() {
    for (deed, is_loose) in
        DEEDS.iter().flat_map(|it| it.1).flat_map(|it| [(it.words, false), (it.words, true)])
    {
        let mut play = Play::new(Template::Empty);
        let id = play.block([0.0, 0.25, 0.0], is_loose);
        play.add_rule(id, "pressed", &[deed, "count one"]);
        play.press(id);
        play.wait(3.1);
        play.assert_all_well();
        assert!(play.state(id)["count"].as_u64() >= Some(1), "{deed}");
    }
}

#[test]
fn every_when_comes_about() {
    for when in WHENS.iter().flat_map(|it| it.1).map(|it| it.words) {
        let mut play = Play::new(Template::Empty);
        let (id, caller) = (play.block([0.0, 1.0, 0.0], true), play.block([5.0, 1.0, 0.0], false));
        play.add_rule(id, when, &["turn red"]);
        play.add_rule(id, "it hears sun", &["count one"]);
        play.add_rule(caller, "every moment", &["call sun", "call moon", "call star"]);
        for sense in [Sense::Press, Sense::Hover, Sense::Near, Sense::Step] {
            [true, false].into_iter().for_each(|is_on| play.feel(id, sense.clone(), is_on));
        }
        for message in [Message::Grab { id }, Message::Release { id, throw: None }] {
            play.send(BEN, message).unwrap();
        }
        play.wait(5.1);
        play.assert_all_well();
        assert_eq!(play.object(id).color.to_string(), "#e53935", "{when}");
    }
}

#[test]
fn rules_read_as_a_script_and_changing_one_doubles_no_other() {
    let mut play = Play::new(Template::Empty);
    let id = play.block([0.0, 1.0, 0.0], false);
    play.add_rule(id, "every second", &["count one"]);
    play.add_rule(id, "pressed", &["turn red", "wait a second", "turn blue"]);
    let text = play.object(id).source().unwrap().text();
    let pressed = "fn on_press() {\n    // When pressed: turn red, wait a second, turn blue\n    me.paint(\"red\");\n    future(1000, \"rule_2_after_2\");\n}\n";
    assert!(text.contains(pressed), "{text}");
    play.wait(3.5);
    assert_eq!(play.state(id)["count"], 3);

    let removal = Action::Rule { id, old: Some(rule("every second", &["count one"])), new: None };
    play.perform(removal.clone()).unwrap();
    assert!(play.perform(removal).unwrap_err().contains("changed that rule"));
    play.wait(3.0);
    play.assert_all_well();
    assert_eq!(play.state(id)["count"], 3);
    play.edit_script(id, COUNTER).unwrap();
    assert!(
        play.perform(Action::Rule { id, old: None, new: Some(rule("pressed", &[])) })
            .unwrap_err()
            .contains("written script")
    );
}
