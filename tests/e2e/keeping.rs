//! Work outlasts the programs that made it.

use std::fs;

use serde_json::json;

use crate::agent::{Agent, assert_equal_hashes};
use crate::programs::{Home, Running, address_of, printed_by, refusal_of};

/// A stream of edits. Each makes a box that is named by its number, so a loss or a double shows.
#[derive(Default)]
pub(crate) struct Edits {
    sent: usize,
    answered: usize,
}

impl Edits {
    pub(crate) fn send(&mut self, agent: &mut Agent, count: usize) {
        for number in self.sent..self.sent + count {
            agent.tell(json!({ "do": "create", "kind": "box", "name": format!("{number:05}") }));
        }
        self.sent += count;
    }

    /// Waits until all but the last `left` are answered.
    pub(crate) fn await_all_but(&mut self, agent: &mut Agent, left: usize) {
        while self.answered + left < self.sent {
            agent.reply();
            self.answered += 1;
        }
    }

    #[track_caller]
    pub(crate) fn assert_each_made_once(&self, witness: &mut Agent) {
        let expected: Vec<_> = (0..self.sent).map(|number| format!("{number:05}")).collect();
        assert_eq!(witness.names(), expected);
    }
}

#[test]
fn killing_the_reflector_20_times_loses_no_edit_and_doubles_none() {
    let (edge, owner) = (Home::new(), Home::new());
    let (mut reflector, link) = Running::with_link(&mut edge.reflector("127.0.0.1:0"));
    let invite = printed_by(&mut owner.new_world(&link));
    let (mut ann, mut ben) = (Agent::join(&invite, "Ann"), Agent::join(&invite, "Ben"));
    let mut edits = Edits::default();
    for round in 0..20 {
        // Each kill falls at another point of a burst, and more edits are made while it is dead.
        edits.send(&mut ann, 100);
        edits.await_all_but(&mut ann, 99 - 5 * round);
        drop(reflector);
        edits.send(&mut ann, 10);
        let again;
        (reflector, again) = Running::with_link(&mut edge.reflector(address_of(&link)));
        assert_eq!(again, link);
    }
    edits.await_all_but(&mut ann, 0);
    ann.sync();
    edits.assert_each_made_once(&mut ann);
    assert_equal_hashes(&mut [&mut ann, &mut ben]);

    drop((ann, ben, reflector));
    let _reflector = Running::with_link(&mut edge.reflector(address_of(&link)));
    edits.assert_each_made_once(&mut Agent::join(&invite, "Cleo"));
}

#[test]
fn a_world_opens_as_it_was_left_and_its_invite_still_works() {
    let home = Home::new();
    let (host, invite) = home.host(&["Studio", "--headless", "--template", "empty"]);
    let mut ann = Agent::join(&invite, "Ann");
    ann.create(json!({ "name": "kept", "at": [0.1, 2, 3], "color": "#123456" }));
    let left = ann.list();
    assert!(ann.running.finish().success());
    host.stop();

    let again = ["host", "studio", "--headless", "--listen", address_of(&invite)];
    let (_host, same) = Running::with_link(&mut home.tulgey(&again));
    assert_eq!(same, invite);
    assert_eq!(Agent::join(&invite, "Ben").list(), left);
}

#[test]
fn an_export_carries_a_whole_world_to_another_device() {
    let (home, other) = (Home::new(), Home::new());
    let (_host, invite) = home.host_empty();
    let mut ann = Agent::join(&invite, "Ann");
    let group = ann.create(json!({ "kind": "group", "name": "Zoë's \"cart\"" }));
    ann.create(json!({ "kind": "cylinder", "parent": group, "size": [0.1, 0.7, 0.3] }));
    let file = other.path().join("my world.json");
    let path = file.to_str().unwrap();
    printed_by(&mut home.tulgey(&["export", &invite, path]));

    let text = fs::read_to_string(&file).unwrap();
    assert!(text.contains("Zoë's") && !text.contains("tulgey://"));
    // As Notepad saves it.
    fs::write(&file, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    let (copy, copy_invite) = other.host(&["copy", "--headless", "--from", path]);
    assert_eq!(Agent::join(&copy_invite, "Ben").list(), ann.list());
    copy.stop();

    for (bad, cause) in [
        (text[..text.floor_char_boundary(text.len() / 2)].to_owned(), "line"),
        (text.replace("cylinder", "teapot"), "teapot"),
        (text.replace("\"version\": 1", "\"version\": 99"), "newer"),
    ] {
        fs::write(&file, bad).unwrap();
        let host = ["host", "bad", "--headless", "--listen", "127.0.0.1:0", "--from", path];
        let why = refusal_of(&mut other.tulgey(&host));
        assert!(why.contains("my world.json") && why.contains(cause), "{why}");
    }
}

#[test]
fn a_replica_that_sleeps_holds_nobody_up_and_catches_up_by_itself() {
    let home = Home::new();
    let (_host, invite) = home.host_empty();
    let (mut ann, mut ben) = (Agent::join(&invite, "Ann"), Agent::join(&invite, "Ben"));
    ben.running.signal("STOP");
    let mut edits = Edits::default();
    while ann.status()["people"].to_string().contains("Ben") {
        edits.send(&mut ann, 20);
        edits.await_all_but(&mut ann, 0);
        ann.ask(json!({ "do": "wait", "ms": 200 }));
    }
    ben.running.signal("CONT");
    ann.meet("Ben");
    assert_equal_hashes(&mut [&mut ann, &mut ben]);
    edits.assert_each_made_once(&mut ben);
}
