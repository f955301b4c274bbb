//! Agents build together, with all that the tools can do.

use glam::Vec3;
use serde_json::{Value, json};

use crate::agent::{Agent, assert_equal_hashes};
use crate::programs::{Home, Running, address_of};
use crate::specimens;

/// A host of an empty world, with Ann and Ben in it.
pub(crate) struct Site {
    pub(crate) host: Running,
    pub(crate) invite: String,
    pub(crate) home: Home,
}

impl Site {
    pub(crate) fn new() -> (Self, Agent, Agent) {
        let home = Home::new();
        let (host, invite) = home.host_empty();
        let (ann, ben) = (Agent::join(&invite, "Ann"), Agent::join(&invite, "Ben"));
        (Self { host, invite, home }, ann, ben)
    }
}

#[track_caller]
pub(crate) fn assert_near(found: &Value, wanted: [f32; 3]) {
    let found: Vec3 = serde_json::from_value(found.clone()).unwrap();
    assert!(found.distance(wanted.into()) < 0.01, "{found} is not {wanted:?}");
}

impl Agent {
    /// A wall with a doorway, a door in that, and its hinge.
    pub(crate) fn doorway(&mut self) -> [String; 3] {
        let wall = self.create(json!({
            "kind": "sketch", "name": "Wall", "depth": 0.2,
            "outline": [[-2, 0], [2, 0], [2, 2.5], [-2, 2.5]],
            "holes": [[[-0.5, 0.05], [0.5, 0.05], [0.5, 2.05], [-0.5, 2.05]]],
        }));
        let door = self
            .create(json!({ "name": "Door", "at": [0, 1.05, 0.1], "size": [0.96, 1.96, 0.04] }));
        let hinge = self.make(json!({ "do": "join", "kind": "hinge", "id": door, "at": [-0.48, 1, 0.1], "other": wall }));
        [wall, door, hinge]
    }

    fn step(&mut self, verb: &str) {
        self.ask(json!({ "do": verb }));
    }
}

#[test]
fn a_door_is_built_swung_and_found_again_after_a_restart_with_its_undo_and_bin() {
    let (site, mut ann, mut ben) = Site::new();
    ann.ask(json!({ "do": "pace", "paused": true }));
    let [wall, door, hinge] = ann.doorway();
    ben.ask(json!({ "do": "set", "id": hinge, "swing": 90 }));
    ben.ask(json!({ "do": "set", "id": door, "material": "glass", "mass": 20, "friction": 0.1, "velocity": [0, 0, -3] }));
    let ink = ben.create(
        json!({ "kind": "ink", "parent": door, "points": [[0, 1, 0.12], [0.4, 1.5, 0.12]] }),
    );
    assert_near(&ben.entry(&ink)["points"][1], [0.4, 1.5, 0.12]);
    ann.ask(json!({ "do": "pace", "steps": 60 }));
    let (swung, fitted) = (ann.entry(&door), ann.entry(&hinge));
    assert!(swung["at"][2].as_f64().unwrap() < -0.2, "{swung}");
    assert_eq!(
        [&swung["material"], &swung["mass"], &swung["friction"], &fitted["swing"]],
        [&json!("glass"), &json!(20.0), &json!(0.1), &json!(90.0)]
    );
    assert_near(&fitted["points"][0], [-0.48, 1.0, 0.1]);
    assert_near(&fitted["axis"], [0.0, 1.0, 0.0]);

    ann.ask(json!({ "do": "set", "id": wall, "locked": true }));
    assert_eq!(ben.refusal(json!({ "do": "delete", "id": wall })), "“Wall” is locked.");
    let whole = ben.ask(json!({ "do": "list" }));
    ben.ask(json!({ "do": "delete", "id": door }));
    assert_equal_hashes(&mut [&mut ann, &mut ben]);
    ben.sync();
    site.host.stop();

    let address = address_of(&site.invite);
    let _host =
        Running::with_link(&mut site.home.tulgey(&["host", "--headless", "--listen", address]));
    let mut cy = Agent::join(&site.invite, "Cy");
    let bin = json!([{ "entry": 1, "id": door, "kind": "box", "name": "Door", "by": "Ben" }]);
    assert_eq!(cy.ask(json!({ "do": "bin" }))["entries"], bin);
    cy.ask(json!({ "do": "recover", "entry": 1 }));
    assert_eq!(cy.ask(json!({ "do": "list" })), whole);
    cy.step("undo");
    ben.step("undo");
    assert_eq!(ben.ask(json!({ "do": "list" })), whole);
    ben.step("redo");
    ben.step("empty_bin");
    assert!(ben.refusal(json!({ "do": "undo" })).contains("no longer in the bin"));
}

#[test]
fn things_are_grouped_scaled_duplicated_measured_and_commented_on() {
    let (_site, mut ann, mut ben) = Site::new();
    let ids = [("cone", 1), ("board", 3)]
        .map(|(kind, x)| ann.create(json!({ "kind": kind, "at": [x, 1, 0], "size": [1, 1, 1] })));
    let comment = ben.make(json!({ "do": "comment", "on": ids[0], "at": [1, 1.5, 0], "seen_from": [1, 1, 2], "text": "Sharp" }));
    let group = ann.make(json!({ "do": "group", "ids": ids }));
    ann.ask(json!({ "do": "scale", "id": group, "by": 2 }));
    let copies = ann.ask(json!({ "do": "duplicate", "ids": [group], "offset": [0, 0, 5] }));
    assert_near(&ann.entry(copies["ids"][0].as_str().unwrap())["at"], [2.0, 1.0, 5.0]);
    ann.ask(json!({ "do": "ungroup", "id": group }));
    assert_near(&ann.entry(&ids[1])["at"], [4.0, 1.0, 0.0]);
    assert_near(&ann.entry(&ids[1])["size"], [2.0; 3]);

    ann.ask(json!({ "do": "resolve", "id": comment }));
    let listed = ann.ask(json!({ "do": "comments" }))["comments"][0].take();
    assert_eq!(
        [&listed["on"], &listed["author"], &listed["resolved"]],
        [&json!(ids[0]), &json!("Ben"), &json!(true)]
    );
    assert_near(&listed["at"], [0.0, 2.0, 0.0]);
    let tape = ben.create(json!({ "kind": "tape", "points": [[0, 0, 0], [3, 4, 0]] }));
    assert_eq!(ben.entry(&tape)["distance"], 5.0);
    assert_equal_hashes(&mut [&mut ann, &mut ben]);
}

#[test]
fn two_agents_reshape_one_outline_and_undo_only_their_own_work() {
    let (_site, mut ann, mut ben) = Site::new();
    let id = ann.create(json!({ "kind": "sketch", "outline": [[0, 0], [2, 0], [2, 2], [0, 2]] }));
    ann.tell(json!({ "do": "reshape", "id": id, "add_after": 2, "to": [1, 3] }));
    ben.tell(json!({ "do": "reshape", "id": id, "cut": [[0.5, 0.5], [1, 0.5], [1, 1]] }));
    let (ridge, hole) = (ann.reply()["corners"][0].take(), ben.reply()["corners"].take());
    ben.ask(json!({ "do": "reshape", "id": id, "move": ridge, "to": [1, 4] }));
    assert!(ann.refusal(json!({ "do": "undo" })).contains("Ben has worked on that since"));
    let sketch = ann.entry(&id);
    assert_eq!(sketch["corners"], json!([[0, 1, 2, ridge, 3], hole]));
    assert_near(&sketch["size"], [2.0, 4.0, 0.1]);
    ann.ask(json!({ "do": "reshape", "id": id, "fill": hole[1] }));
    ann.ask(json!({ "do": "reshape", "id": id, "remove": ridge }));
    let sketch = ann.entry(&id);
    assert_eq!([&sketch["outline"][3], &sketch["holes"]], [&json!([0.0, 2.0]), &json!([])]);
}

#[test]
fn someone_who_joins_in_mid_stroke_has_all_of_it_and_it_is_one_step() {
    let (site, mut ann, _) = Site::new();
    let id =
        ann.create(json!({ "kind": "stroke", "points": [[0, 1, 0]], "width": 0.01, "gesture": 1 }));
    let mut ben = None;
    for x in 1..40 {
        ann.tell(json!({ "do": "draw", "id": id, "points": [[x, 1, 0]], "gesture": 1 }));
        if x == 20 {
            ben = Some(Agent::join(&site.invite, "Ben"));
        }
    }
    (1..40).for_each(|_| _ = ann.reply());
    let (mut ben, whole) = (ben.unwrap(), ann.entry(&id));
    ben.catch_up();
    assert_eq!((whole["points"].as_array().unwrap().len(), ben.entry(&id)), (40, whole.clone()));
    ann.step("undo");
    assert_eq!((ann.entry(&id), ann.status()["redo"].take()), (Value::Null, json!(1)));
    ann.step("redo");
    assert_eq!(ann.entry(&id), whole);
    assert_equal_hashes(&mut [&mut ann, &mut ben]);
}

#[test]
fn a_lesson_is_kept_run_and_reset_without_losing_the_present() {
    let (_site, mut ann, mut ben) = Site::new();
    ann.ask(json!({ "do": "pace", "paused": true, "rate": 0.5 }));
    ann.ask(json!({ "do": "gravity", "gravity": [0, -1.6, 0] }));
    let id = ann.create(json!({ "at": [0, 9, 0], "velocity": [2, 0, 0], "physics": true }));
    let version = ann.ask(json!({ "do": "keep", "name": "Moon" }))["version"].take();
    let kept = ann.entry(&id);
    ben.ask(json!({ "do": "pace", "steps": 60 }));
    assert_near(&ben.entry(&id)["at"], [1.0, 8.8, 0.0]);
    ben.ask(json!({ "do": "gravity", "gravity": [0, 0, 0] }));

    ann.ask(json!({ "do": "go_back", "version": version }));
    let status = ann.status();
    assert_eq!(
        (ann.entry(&id), &status["gravity"], &status["rate"]),
        (kept, &json!([0.0, -1.6, 0.0]), &json!(0.5))
    );
    ann.ask(json!({ "do": "forget", "version": version }));
    let present = ann.ask(json!({ "do": "versions" }))["versions"][0].take();
    assert_eq!(present["name"], "Before going back to “Moon”");
    ben.ask(json!({ "do": "go_back", "version": present["version"] }));
    assert_near(&ben.entry(&id)["at"], [1.0, 8.8, 0.0]);
    assert_equal_hashes(&mut [&mut ann, &mut ben]);
}

#[test]
fn an_agent_builds_in_the_space_that_it_is_in_and_an_import_can_be_undone() {
    let (site, mut ann, mut ben) = Site::new();
    let home = ben.status()["space"].take();
    ben.create(json!({}));
    let model =
        ann.import(&specimens::textured_obj(site.home.path(), 3, [9; 3]), Vec3::Y)["id"].take();
    ann.step("undo");
    assert_eq!(ann.list().len(), 1);
    ann.step("redo");
    ann.tell(json!({ "do": "step_inside", "id": model, "spot": [0, 0, 0] }));
    ann.tell(json!({ "do": "create", "kind": "box" }));
    let [_, made] = [ann.reply(), ann.reply()];
    ben.catch_up();
    for id in [made["id"].as_str().unwrap().to_owned(), ben.create(json!({}))] {
        assert_eq!(ben.entry(&id)["space"], model);
    }
    ann.step("step_out");
    let id = ann.create(json!({}));
    assert_eq!(ann.entry(&id)["space"], home);
}

#[test]
fn bad_building_is_refused_with_its_cause_and_every_replica_stays_the_same() {
    let (_site, mut ann, mut ben) = Site::new();
    let [wall, door, hinge] = ann.doorway();
    let (gone, spare) =
        (ann.create(json!({ "kind": "note" })), ann.create(json!({ "at": [9, 9, 9] })));
    let group = ann.make(json!({ "do": "group", "ids": [wall, spare] }));
    ann.ask(json!({ "do": "pace", "paused": true }));
    let before = ann.ask(json!({ "do": "list" }));
    ben.ask(json!({ "do": "delete", "id": gone }));
    for (command, cause) in [
        (
            json!({ "do": "create", "kind": "sketch", "outline": [[0, 0], [1, 1], [1, 0], [0, 1]] }),
            "crosses",
        ),
        (json!({ "do": "create", "kind": "stroke" }), "needs points"),
        (json!({ "do": "create", "kind": "hinge" }), "\"join\""),
        (json!({ "do": "reshape", "id": wall, "move": 4, "to": [-9, 1] }), "crosses"),
        (json!({ "do": "reshape", "id": wall, "move": 4 }), "needs one of"),
        (json!({ "do": "scale", "id": group, "by": 0 }), "size"),
        (json!({ "do": "scale", "id": group, "by": 1e39 }), "size"),
        (json!({ "do": "scale", "id": group }), "either"),
        (json!({ "do": "set", "id": group, "parent": wall }), "itself"),
        (json!({ "do": "set", "id": hinge, "swing": 400 }), "0 to 180"),
        (json!({ "do": "set", "id": door, "material": "cheese" }), "matte"),
        (json!({ "do": "set", "id": door, "gesture": -1 }), "gesture"),
        (json!({ "do": "join", "kind": "motor", "id": door, "at": [1e39, 0, 0] }), "point"),
        (json!({ "do": "type", "id": gone, "at": 0, "text": "late" }), "deleted"),
        (json!({ "do": "type", "id": door, "at": 0, "text": "x" }), "Only a note"),
        (json!({ "do": "comment", "on": gone, "at": [0, 0, 0], "text": "late" }), "deleted"),
        (json!({ "do": "go_back", "version": 7 }), "no version 7"),
        (json!({ "do": "keep", "name": "" }), "1 to 100"),
        (json!({ "do": "pace", "rate": 9 }), "0.05 to 1"),
        (json!({ "do": "redo" }), "nothing to redo"),
    ] {
        let why = ann.refusal(command);
        assert!(why.contains(cause), "{why}");
    }
    ben.step("undo");
    assert_eq!(ben.ask(json!({ "do": "list" })), before);
    assert_equal_hashes(&mut [&mut ann, &mut ben]);
}
