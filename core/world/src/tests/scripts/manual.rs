//! Runs every example of the manual.

use super::*;
use crate::script::names;

const TUTORIAL: &str = include_str!("../../../../../docs/scripts.md");
const REFERENCE: &str = include_str!("../../../../../docs/script-api.md");

fn examples<'a>(text: &'a str, language: &str) -> Vec<&'a str> {
    let blocks = text.split("```").skip(1).step_by(2);
    blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// The script is in a box beside a loose ball, and someone does to it all that it can feel.
/// Each `// → …` in it is a line that it has to print.
#[test]
fn every_script_runs_and_prints_what_it_says() {
    let all = [examples(TUTORIAL, "rhai"), examples(REFERENCE, "rhai")].concat();
    assert!(all.len() > 10);
    for text in all {
        let mut play = Play::new(Template::Empty);
        let properties = vec![
            Property::Name("ball".into()),
            Property::At(Vec3::Y * 2.0),
            Property::Physics(true),
        ];
        play.create(Kind::Sphere, properties).unwrap();
        let id = play.block([0.0, 1.0, 0.0], false);
        play.edit_script(id, text).unwrap_or_else(|why| panic!("{text}{why}"));
        play.wait(1.0);
        for sense in [Sense::Hover, Sense::Near, Sense::Step, Sense::Key("up".into()), Sense::Press]
        {
            [true, false].into_iter().for_each(|is_on| play.feel(id, sense.clone(), is_on));
        }
        let ray = [Vec3::new(2.0, 1.0, 0.0), Vec3::NEG_Y];
        let trigger = Message::Sense { id, sense: Sense::Trigger, is_on: true, ray: Some(ray) };
        for message in [
            Message::Grab { id },
            Message::Aim { id, ray },
            trigger,
            Message::Release { id, throw: None },
        ] {
            play.send(ANN, message).unwrap();
        }
        play.wait(3.0);
        play.assert_all_well();
        let log: Vec<_> = play.life(id).log.iter().map(|line| line.text.as_str()).collect();
        for (_, wanted) in text.lines().filter_map(|line| line.split_once("// → ")) {
            assert!(log.contains(&wanted), "{text}{log:?}");
        }
    }
}

#[test]
fn every_component_can_be_put_in_a_world() {
    let manual = include_str!("../../../../../docs/components.md");
    for language in ["yaml", "json"] {
        let mut play = Play::new(Template::Empty);
        for text in examples(manual, language) {
            let id = play
                .put(&Component::read(&format!("a.{language}"), text).unwrap(), [0.0; 3])
                .unwrap();
            play.press(id);
        }
        play.assert_all_well();
        assert_ne!(play.objects(), []);
    }
}

#[test]
fn the_reference_has_every_function_and_property() {
    let is_there = |name: &String| {
        ["`{}`", "`{}(", ".{}("].iter().any(|it| REFERENCE.contains(&it.replace("{}", name)))
    };
    assert_eq!(names().filter(|name| !is_there(name)).collect::<Vec<_>>(), [""; 0]);
}
