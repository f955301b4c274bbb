//! What people stored with a release opens whole. `tests/fixtures/README.md` says how to add one.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use glam::Vec3;
use serde_json::{Value, json};

use crate::agent::Agent;
use crate::in_repository;
use crate::programs::{Home, address_of};

fn releases() -> Vec<PathBuf> {
    let entries = fs::read_dir(in_repository("tests/fixtures")).unwrap();
    let folders: Vec<_> = entries.map(|it| it.unwrap().path()).filter(|it| it.is_dir()).collect();
    assert!(!folders.is_empty());
    folders
}

/// Later versions may list more fields, and settle loose things a little differently.
#[track_caller]
fn assert_alike(found: &Value, stored: &Value) {
    let is_moved = stored["physics"] == true || stored["kind"] == "hinge";
    for (field, value) in stored.as_object().unwrap() {
        match field.as_str() {
            "at" if is_moved => {
                let [now, then]: [Vec3; 2] =
                    [&found[field], value].map(|at| serde_json::from_value(at.clone()).unwrap());
                assert!(now.distance(then) <= 0.02, "{found}");
            }
            "rotation" | "velocity" | "spin" | "points" | "axis" if is_moved => {}
            _ => assert_eq!(found[field], *value, "{field} of {found}"),
        }
    }
}

#[track_caller]
fn assert_holds(agent: &mut Agent, release: &Path) {
    let mut stored = |query: &str, field: &str| {
        let file = fs::read(release.join(query).with_extension("json"));
        let reply = file.map(|bytes| serde_json::from_slice::<Value>(&bytes).unwrap());
        let stored = reply.map_or(Vec::new(), |reply| reply[field].as_array().unwrap().clone());
        let found = agent.ask(json!({ "do": query }))[field].take();
        // What earlier releases had deleted waits in a bin that they didn't list.
        assert!(found.as_array().unwrap().len() == stored.len() || query == "bin", "{query}");
        stored.iter().enumerate().for_each(|(index, it)| assert_alike(&found[index], it));
        stored
    };
    stored("chat", "messages");
    stored("comments", "comments");
    let (objects, bin) = (stored("list", "objects"), stored("bin", "entries"));
    let versions = stored("versions", "versions");
    // An asset is checked against its hash as it is fetched.
    for object in objects.iter().filter(|it| it.get("file").is_some()) {
        let saved = agent.ask(json!({ "do": "save", "id": object["id"], "path": "/dev/null" }));
        assert_eq!(saved["name"], object["file"]);
    }
    for entry in bin {
        agent.ask(json!({ "do": "recover", "entry": entry["entry"] }));
        assert_eq!(agent.entry(entry["id"].as_str().unwrap())["kind"], entry["kind"]);
    }
    for version in versions {
        agent.ask(json!({ "do": "go_back", "version": version["version"] }));
    }
    agent.create(json!({ "name": "and it can still be edited" }));
    agent.sync();
}

fn copy_of(folder: &Path) -> Home {
    let home = Home::new();
    let status = Command::new("cp").arg("-R").arg(folder.join(".")).arg(home.path()).status();
    assert!(status.unwrap().success());
    home
}

#[test]
fn every_released_data_folder_opens_and_its_invite_still_works() {
    for release in releases() {
        let home = copy_of(&release.join("data"));
        let (host, now) = home.host(&["--headless"]);
        let then = fs::read_to_string(release.join("invite.txt")).unwrap();
        let invite = then.replace(address_of(&then), address_of(&now));
        assert_holds(&mut Agent::join(&invite, "Ann"), &release);
        assert!(!host.log().contains("passed over"), "every setting is understood");
        host.stop();
    }
}

#[test]
fn every_released_export_opens() {
    for release in releases() {
        let files = ["export.json", "export.tulgey"].map(|name| release.join(name));
        let (home, file) = (Home::new(), files.iter().find(|file| file.exists()).unwrap());
        let (_host, invite) = home.host(&["--headless", "--from", file.to_str().unwrap()]);
        assert_holds(&mut Agent::join(&invite, "Ann"), &release);
    }
}

#[test]
fn what_an_editor_did_with_a_release_can_still_be_undone() {
    for release in releases().iter().filter(|it| it.join("editor").exists()) {
        let [home, editor] = ["data", "editor"].map(|name| copy_of(&release.join(name)));
        let (_host, invite) = home.host(&["--headless"]);
        let as_editor = |_| editor.tulgey(&["agent", &invite]);
        let mut agent = Agent::join_by(&invite, "Ann", as_editor);
        let names = agent.names();
        let steps = agent.status()["undo"].as_u64().unwrap();
        (0..steps).for_each(|_| _ = agent.ask(json!({ "do": "undo" })));
        assert!(agent.names().len() < names.len());
        (0..steps).for_each(|_| _ = agent.ask(json!({ "do": "redo" })));
        assert_eq!(agent.names(), names);
    }
}

#[test]
fn every_released_component_can_be_brought_in() {
    let home = Home::new();
    let (_host, invite) = home.host(&["--headless"]);
    let mut agent = Agent::join(&invite, "Ann");
    let folders = releases().into_iter().filter_map(|it| fs::read_dir(it.join("components")).ok());
    for file in folders.flatten() {
        let id = agent.ask(json!({ "do": "import", "path": file.unwrap().path() }))["id"].take();
        agent.ask(json!({ "do": "wait", "ms": 100 }));
        let entry = agent.entry(id.as_str().unwrap());
        assert!(entry["state"].is_object() && entry["error"].is_null(), "{entry}");
    }
    assert!(agent.names().contains(&"Rover".into()));
}
