//! What people stored with a release opens whole. `tests/fixtures/README.md` says how to add one.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::agent::{Agent, Object};
use crate::in_repository;
use crate::programs::{Home, address_of};

fn releases() -> Vec<PathBuf> {
    let entries = fs::read_dir(in_repository("tests/fixtures")).unwrap();
    let folders: Vec<_> = entries.map(|it| it.unwrap().path()).filter(|it| it.is_dir()).collect();
    assert!(!folders.is_empty());
    folders
}

/// Later physics may settle loose things a little differently.
#[track_caller]
fn assert_holds(agent: &mut Agent, release: &Path) {
    let read = |name| serde_json::from_slice::<Value>(&fs::read(release.join(name)).ok()?).ok();
    let chat = read("chat.json").map_or(json!([]), |reply| reply["messages"].clone());
    assert_eq!(agent.ask(json!({ "do": "chat" }))["messages"], chat);
    let mut reply = read("list.json").unwrap();
    let expected: Vec<Object> = serde_json::from_value(reply["objects"].take()).unwrap();
    let found = agent.list();
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.into_iter().zip(expected) {
        assert!(found.at.distance(expected.at) <= if found.physics { 0.02 } else { 0.0 });
        assert_eq!(Object { at: expected.at, velocity: expected.velocity, ..found }, expected);
    }
    // An asset is checked against its hash as it is fetched.
    let listed = read("list.json").unwrap()["objects"].take();
    for object in listed.as_array().unwrap().iter().filter(|it| it.get("file").is_some()) {
        let saved = agent.ask(json!({ "do": "save", "id": object["id"], "path": "/dev/null" }));
        assert_eq!(saved["name"], object["file"]);
    }
    agent.create(json!({ "name": "and it can still be edited" }));
    agent.sync();
}

#[test]
fn every_released_data_folder_opens_and_its_invite_still_works() {
    for release in releases() {
        let home = Home::new();
        let mut copy = Command::new("cp");
        assert!(
            copy.arg("-R").arg(release.join("data/.")).arg(home.path()).status().unwrap().success()
        );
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
