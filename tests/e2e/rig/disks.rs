//! A reflector on a disk that takes no more.

use std::fs;

use serde_json::json;

use super::namespace::Machine;
use crate::agent::Agent;
use crate::keeping::Edits;
use crate::programs::{Home, Running, printed_by};
use crate::support::wait_for_some;

/// A reflector with a small disk of its own, and a world on it.
struct Edge {
    machine: Machine,
    data: Home,
    reflector: Option<Running>,
    invite: String,
}

impl Edge {
    fn new() -> Self {
        let (machine, data) = (Machine::new(), Home::new());
        machine.shell(&format!("mount -t tmpfs -o size=2m disk {:?}", data.path()));
        let mut edge = Self { machine, data, reflector: None, invite: String::new() };
        let link = edge.restart();
        edge.invite = printed_by(&mut edge.machine.runs(Home::new().new_world(&link)));
        edge
    }

    fn restart(&mut self) -> String {
        self.reflector = None;
        let mut command = self.machine.runs(self.data.reflector("127.0.0.1:4747"));
        self.reflector.insert(Running::start(&mut command)).line()
    }

    fn remount(&self, how: &str) {
        self.machine.shell(&format!("mount -o remount,{how} {:?}", self.data.path()));
    }

    fn join(&self, name: &str) -> Agent {
        Agent::join_by(&self.invite, name, |command| self.machine.runs(command))
    }
}

/// Edits until that is reported not saved, and gives the reason.
fn edit_in_vain(ann: &mut Agent, edits: &mut Edits) -> String {
    wait_for_some("the trouble to be reported", || {
        edits.send(ann, 50);
        edits.await_all_but(ann, 0);
        let status = ann.status();
        let why = status["not_saved"].as_str()?;
        assert_ne!(status["unsaved"], 0);
        Some(why.to_owned())
    })
}

#[test]
fn a_full_disk_is_reported_and_saving_resumes_when_there_is_room() {
    let (mut edge, mut edits) = (Edge::new(), Edits::default());
    let mut ann = edge.join("Ann");
    let filler = edge.machine.file(&edge.data.path().join("filler"));
    fs::write(&filler, vec![1; 2 << 20]).unwrap_err();
    let why = edit_in_vain(&mut ann, &mut edits);
    assert!(why.contains("full") || why.contains("space"), "{why}");

    fs::remove_file(filler).unwrap();
    ann.sync();
    assert_eq!(ann.status()["not_saved"], json!(null));
    drop(ann);
    edge.restart();
    edits.assert_each_made_once(&mut edge.join("Ben"));
}

#[test]
fn a_read_only_disk_is_reported_and_saving_resumes_when_it_is_mended() {
    let (mut edge, mut edits) = (Edge::new(), Edits::default());
    let mut ann = edge.join("Ann");
    edge.reflector = None;
    edge.remount("ro");
    edge.restart();
    let why = edit_in_vain(&mut ann, &mut edits);
    assert!(why.to_lowercase().contains("read-only"), "{why}");

    edge.remount("rw");
    ann.sync();
    drop(ann);
    edge.restart();
    edits.assert_each_made_once(&mut edge.join("Ben"));
}
