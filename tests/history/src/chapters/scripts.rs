//! Scripts: every function of their maths, each way of being stopped, and the whole shelf at play.

use glam::Vec3;
use tulgey_teatime::Origin;
use tulgey_world::Property::{At, Script as Scripted};
use tulgey_world::{
    DEEDS, Kind, Message, ObjectId, PersonId, Placement, Rule, Script, Sense, SpaceId, Template,
};

use crate::play::{ANN, GUEST, Play};

fn scripted(play: &mut Play, text: &str) -> ObjectId {
    play.create(Kind::Box, vec![At(Vec3::Y * 5.0), Scripted(Some(Script::written(text)))])
}

fn assert_all_well(play: &Play) {
    for life in play.world().objects().filter_map(|(_, it)| it.life()) {
        assert!(life.fault.is_none() && life.suspended.is_none(), "{:?}", life.log);
    }
}

pub(super) fn maths() -> Play {
    let mut play = Play::new(Template::Empty, 11);
    let id = scripted(&mut play, include_str!("maths.rhai"));
    // Each step's results are hashed, as a platform's own maths is wrong only now and then.
    for _ in 0..200 {
        play.wait(1);
        let state = play.world().object(id).and_then(|it| it.life()).map(|it| it.state.to_string());
        play.note("results", state.expect("it has started").as_bytes());
    }
    assert_all_well(&play);
    play.restore();
    play.wait(10);
    play
}

/// Where a budget runs out, and the words for that, are hashed with the log.
pub(super) fn floods() -> Play {
    let mut play = Play::new(Template::Empty, 12);
    let floods = [
        "let n = 0; loop { n += 1; if n % 100 == 0 { print(n); } }",
        "let a = []; loop { a.push(a.len()); a.map(|x| x); print(a.len()); }",
        "this.again()",
        "let s = `é`; loop { s += s; }",
        "future(1, `again`); future(1, `again`);",
        "me.copy();",
        "me.send(`again`);",
    ];
    let mistakes =
        ["[2, 1].sort(|a, b| `less`)", "this.x = 0.0 / 0.0", "(|x| x.nope()).call(1, 2)"];
    for body in floods {
        let start = "fn on_start() { future(20, `again`); } fn on_again() { this.again() }";
        scripted(&mut play, &format!("{start} fn again() {{ {body} }}"));
    }
    for body in mistakes {
        let id = scripted(&mut play, &format!("fn on_go() {{ {body} }}"));
        play.refused(GUEST, Message::Send { id, message: "go".into(), args: Vec::new() });
    }
    play.restore();
    play.until("the floods are suspended", |play| {
        let lives =
            play.world().objects().filter(|(_, it)| !it.is_made()).filter_map(|(_, it)| it.life());
        lives.filter(|life| life.suspended.is_some()).count() == floods.len()
    });
    play
}

pub(super) fn shelf() -> Play {
    let mut play = Play::new(Template::Empty, 13);
    let (ann, mut numbers) = (PersonId::of(&Origin::pretend(ANN.0, ANN.1, 0).sender), 1000..);
    for (place, component) in (0..).zip(tulgey_world::shelf()) {
        let spot = Placement { at: Vec3::X * 6.0 * place as f32, ..Placement::default() };
        let planned =
            component.actions(ann, &mut || numbers.next().unwrap_or(0), (SpaceId::HOME, spot));
        play.send(ANN, Message::Build { gesture: 0, actions: planned.expect("it is valid").1 });
    }
    let deeds: Vec<_> = DEEDS.iter().flat_map(|it| it.1).map(|it| it.words.to_owned()).collect();
    let rules = deeds.chunks(2).map(|it| Rule { when: "every second".into(), deeds: it.into() });
    let script = Script::of_rules(rules.collect()).expect("the tiles are known");
    play.create(Kind::Cone, vec![At(Vec3::Z * 9.0), Scripted(script)]);
    play.wait(20);
    let (gun, ray) =
        (play.named("Paint gun"), Some([Vec3::new(6.1, 3.0, -0.5), Vec3::new(0.01, -1.0, 0.02)]));
    play.send(ANN, Message::Grab { id: gun });
    play.send(ANN, Message::Sense { id: gun, sense: Sense::Trigger, is_on: true, ray });
    let key = |name: &str| Sense::Key(name.into());
    for (name, sense) in [
        ("Rover", key("w")),
        ("Rover", key("a")),
        ("Dice", Sense::Press),
        ("Door", Sense::Near),
        ("Lift", Sense::Step),
    ] {
        play.send(GUEST, Message::Sense { id: play.named(name), sense, is_on: true, ray: None });
    }
    for _ in 0..3 {
        play.restore();
        play.wait(45);
    }
    play.depart(GUEST);
    play.wait(30);
    assert_all_well(&play);
    let text = play.island().export().expect("a world can be exported");
    play.note("document", text.as_bytes());
    play
}
