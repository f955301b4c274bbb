//! Scripts and components, through the agent.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::agent::{Agent, assert_equal_hashes};
use crate::in_repository;
use crate::programs::{Home, Running, TULGEY};
use crate::support::wait_for;

pub(crate) const COUNTER: &str = r#"fn on_start() { this.count = 0; future(100, "tick"); }
fn tick() { this.count += 1; future(100, "tick"); }
fn on_add(n) { this.count += n; }
"#;

impl Agent {
    #[track_caller]
    pub(crate) fn scripted(&mut self, fields: Value, source: &str) -> String {
        let id = self.create(fields);
        self.ask(json!({ "do": "script", "id": id, "source": source }));
        id
    }
}

#[test]
fn a_script_runs_alike_for_everyone_and_goes_on_after_a_restart() {
    let home = Home::new();
    let (host, invite) = home.host_empty();
    let mut ann = Agent::join(&invite, "Ann");
    let id = ann.scripted(json!({}), COUNTER);
    let flood = ann.scripted(json!({}), "fn on_start() { me.copy(); me.copy(); }");
    let deep =
        ann.scripted(json!({}), "fn on_go() { [0].map(|x| [[on_go()]]) } fn on_spin() { loop {} }");
    for (message, words) in [("go", "deep"), ("spin", "too long"), ("stop", "`on_stop`")] {
        assert!(
            ann.refusal(json!({ "do": "send", "id": deep, "message": message })).contains(words)
        );
    }
    assert!(ann.entry(&flood)["suspended"].as_str().unwrap().contains("500 things"));
    let why = ann
        .refusal(json!({ "do": "script", "id": id, "source": "\u{feff}fn a() {\r\n\té +;\r\n}" }));
    assert!(why.contains("line 2, column 5"), "{why}");
    ann.ask(json!({ "do": "send", "id": id, "message": "add", "args": [1000] }));
    let mut ben = Agent::join(&invite, "Ben");
    assert_equal_hashes(&mut [&mut ann, &mut ben]);
    ann.sync();
    host.stop();

    let (_host, invite) = home.host_empty();
    let mut cy = Agent::join(&invite, "Cy");
    let count = |agent: &mut Agent| agent.entry(&id)["state"]["count"].as_u64().unwrap();
    let before = count(&mut cy);
    assert!(before > 1000);
    wait_for("the loop to go on", || count(&mut cy) > before + 2);
}

#[test]
fn signals_are_printed_only_after_watch_is_answered() {
    let home = Home::new();
    let (_host, invite) = home.host_empty();
    let mut ann = Agent::join(&invite, "Ann");
    let source =
        r#"fn on_start() { signal("é\n", vec(1, 2, 3), #{ n: 1 }); future(20, "on_start"); }"#;
    let id = ann.scripted(json!({}), source);
    ann.tell(json!({ "do": "wait", "ms": 100 }));
    ann.tell(json!({ "do": "watch" }));
    (0..2).for_each(|_| _ = ann.reply());
    let args = json!([{ "$vec": [1.0, 2.0, 3.0] }, { "n": 1 }]);
    assert_eq!(ann.any_reply(), json!({ "event": "é\n", "id": id, "args": args }));
    assert!(ann.running.finish().success());
}

#[test]
fn the_example_keeps_high_scores_in_sqlite() {
    let (home, scorer) = (Home::new(), Home::new());
    let (_host, invite) = home.host_empty();
    let mut ann = Agent::join(&invite, "Ann");
    let game = r#"fn on_win(name, strokes) { signal("score", name, strokes); } fn on_best(all) { this.best = all; }"#;
    let id = ann.scripted(json!({}), game);
    let first = json!({ "name": "Zoë'); --", "strokes": 4 });
    // Each run of it knows what the one before has kept.
    for score in [&first, &json!({ "name": "Al", "strokes": 3 })] {
        let mut command = Command::new("python3");
        command
            .arg(in_repository("docs/examples/high_scores.py"))
            .arg(&invite)
            .env("TULGEY", TULGEY);
        let _example = Running::start(
            command.arg(scorer.path().join("scores.db")).arg("--data").arg(scorer.path()),
        );
        ann.meet("Scorer");
        wait_for("the best scores", || {
            ann.ask(json!({ "do": "send", "id": id, "message": "win", "args": [score["name"], score["strokes"]] }));
            ann.ask(json!({ "do": "wait", "ms": 300 }));
            ann.entry(&id)["state"]["best"][0] == *score
        });
    }
    let query = "import sqlite3, sys; print(*sqlite3.connect(sys.argv[1]).execute('SELECT count(DISTINCT name) FROM scores'))";
    let kept =
        Command::new("python3").args(["-c", query]).arg(scorer.path().join("scores.db")).output();
    assert_eq!(kept.unwrap().stdout.trim_ascii(), b"(2,)");
}

#[test]
fn a_component_goes_from_one_world_to_another_with_its_files() {
    let homes = [Home::new(), Home::new()];
    let hosts = homes.each_ref().map(Home::host_empty);
    let [mut ann, mut ben] = [0, 1].map(|it| Agent::join(&hosts[it].1, "Ann"));
    let id = ann.make(json!({ "do": "shelf", "name": "lift", "at": [4, 0, 0] }));
    let picture = in_repository("docs/island.jpg");
    let sign = ann.make(json!({ "do": "import", "path": picture }));
    ann.ask(json!({ "do": "set", "id": sign, "parent": id, "at": [0, 2, 0] }));
    ann.ask(json!({ "do": "set", "id": id, "parameters": { "height": 7 } }));
    for name in ["lift.json", "lift.yaml"] {
        let path = homes[0].path().join(name);
        ann.ask(json!({ "do": "save_component", "id": id, "path": path }));
        let text = fs::read_to_string(&path).unwrap();
        fs::write(&path, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
        let copy = ben.make(json!({ "do": "import", "path": path, "at": [0, 1, 0] }));
        let (was, is) = (ann.entry(&id), ben.entry(&copy));
        assert_eq!(
            (&is["source"], &is["parameters"]["height"], &is["at"]),
            (&was["source"], &json!(7.0), &json!([0.0, 1.0, 0.0]))
        );
        fs::write(&path, text.replacen("carries", "caries", 1)).unwrap();
        let why = ben.refusal(json!({ "do": "import", "path": path }));
        assert!(why.contains("caries") && why.contains("line "), "{why}");
    }
    let shown = ben.list().into_iter().find(|it| it.kind == "picture").unwrap();
    let path = homes[1].path().join("back.jpg");
    ben.ask(json!({ "do": "save", "id": shown.id, "path": path }));
    assert_eq!(fs::read(path).unwrap(), fs::read(picture).unwrap());

    let path = homes[1].path().join("data.json");
    fs::write(&path, r#"{"name": "only text"}"#).unwrap();
    let note = ben.make(json!({ "do": "import", "path": path }));
    assert_eq!(ben.entry(&note)["kind"], "note");
}
