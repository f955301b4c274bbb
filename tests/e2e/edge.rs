//! A stand-alone reflector, as whoever runs it sees it.

use std::process::Command;

use serde_json::{Value, json};

use crate::agent::Agent;
use crate::keeping::Edits;
use crate::nats::try_get;
use crate::programs::{Home, Running, address_of, built, printed_by, refusal_of};
use crate::support::{wait_for, wait_for_some};

pub(crate) fn get(address: &str, path: &str) -> String {
    try_get(address, path).unwrap()
}

/// Starts one that serves metrics, and gives its link and their address.
pub(crate) fn with_metrics(command: &mut Command) -> (Running, String, String) {
    let running =
        Running::logging("info,async_nats=error", command.args(["--metrics", "127.0.0.1:0"]));
    let link = running.line();
    let address = wait_for_some("the metrics' address", || {
        Some(running.log().split_once("http://")?.1.split_once('/')?.0.to_owned())
    });
    (running, link, address)
}

fn admin(home: &Home, arguments: &[&str]) -> Command {
    let mut command = Command::new(built("tulgey-reflector"));
    command.args(arguments).arg("--data").arg(home.path());
    command
}

fn list(home: &Home) -> Vec<String> {
    let text = String::from_utf8(admin(home, &["list"]).output().unwrap().stdout).unwrap();
    text.lines().skip(1).map(str::to_owned).collect()
}

#[test]
fn metrics_health_and_a_json_log_tell_of_it_and_hold_no_secret() {
    let edge = Home::new();
    let (reflector, link, metrics) =
        with_metrics(edge.reflector("127.0.0.1:0").args(["--log", "json"]));
    let invite = printed_by(&mut Home::new().new_world(&link));
    let _ann = Agent::join(&invite, "Ann");
    wait_for("her to be counted", || get(&metrics, "/metrics").contains("\ntulgey_people 1\n"));
    assert!(get(&metrics, "/health").ends_with("ok\n"));
    assert!(get(&metrics, "/other").contains(" 404 "));
    let log = reflector.log();
    let lines: Vec<Value> = log.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    assert!(lines.iter().any(|it| it["world"] == list(&edge)[0][..32] && it["level"] == "info"));
    let told = [log, get(&metrics, "/metrics")].concat();
    assert!([&link, &invite].iter().all(|it| !told.contains(&it[it.len() - 30..])));
}

#[test]
fn a_link_has_the_names_that_were_given() {
    let edge = Home::new();
    let (reflector, link) = Running::with_link(&mut edge.reflector("127.0.0.1:0"));
    reflector.stop();
    let port = address_of(&link).rsplit_once(':').unwrap().1;
    let (_reflector, link) = Running::with_link(
        edge.reflector(address_of(&link)).args(["--address", "LocalHost,[::1]"]),
    );
    assert_eq!(address_of(&link), format!("localhost:{port},[::1]:{port}"));
    Agent::join(&printed_by(&mut Home::new().new_world(&link)), "Ann");
    assert!(
        refusal_of(Home::new().reflector("127.0.0.1:0").args(["--address", "a b"]))
            .contains("not an address")
    );
}

#[test]
fn a_backup_of_a_busy_reflector_has_all_that_was_saved_and_a_deleted_world_is_gone() {
    let (edge, backup) = (Home::new(), Home::new());
    let (reflector, link) = Running::with_link(&mut edge.reflector("127.0.0.1:0"));
    let invite = printed_by(&mut Home::new().new_world(&link));
    let (mut ann, mut edits) = (Agent::join(&invite, "Ann"), Edits::default());
    ann.create(json!({ "name": "saved before" }));
    ann.sync();
    edits.send(&mut ann, 2000);
    printed_by(&mut admin(&edge, &["backup", backup.path().to_str().unwrap()]));
    assert!(
        refusal_of(&mut admin(&edge, &["backup", backup.path().to_str().unwrap()]))
            .contains("not empty")
    );
    let id = list(&edge)[0][..8].to_owned();
    assert!(refusal_of(&mut admin(&edge, &["delete", &id])).contains("another"));
    drop((ann, reflector));

    assert!(refusal_of(&mut admin(&edge, &["delete", "0"])).contains("no world"));
    printed_by(&mut admin(&edge, &["delete", &id]));
    assert_eq!([list(&edge).len(), list(&backup).len()], [0, 1]);
    let _reflector = Running::with_link(&mut backup.reflector(address_of(&link)));
    assert!(Agent::join(&invite, "Ben").names().contains(&"saved before".into()));
}
