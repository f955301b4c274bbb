//! Worlds that change reflectors, through the agent and the command line.

use serde_json::{Value, json};

use crate::agent::{Agent, assert_equal_hashes};
use crate::keeping::Edits;
use crate::programs::{Home, Running, address_of, printed_by, refusal_of};

fn edge() -> (Running, String, Home) {
    let home = Home::new();
    let (running, link) = Running::with_link(&mut home.reflector("127.0.0.1:0"));
    (running, link, home)
}

fn to(link: &str) -> Value {
    json!({ "do": "move", "reflector": link })
}

#[test]
fn moves_under_a_stream_of_edits_lose_none_and_double_none() {
    let edges = [edge(), edge()];
    let invite = printed_by(&mut Home::new().new_world(&edges[0].1));
    let (mut ann, mut ben, mut edits) =
        (Agent::join(&invite, "Ann"), Agent::join(&invite, "Ben"), Edits::default());
    for round in 1..=5 {
        let link = &edges[round % 2].1;
        ben.tell(to(link));
        let reply = loop {
            edits.send(&mut ann, 4);
            edits.await_all_but(&mut ann, 2);
            if let Some(line) = ben.running.line_within(std::time::Duration::from_millis(5)) {
                break serde_json::from_str::<Value>(&line).unwrap();
            }
        };
        assert_eq!(address_of(reply["invite"].as_str().expect("it has moved")), address_of(link));
    }
    edits.await_all_but(&mut ann, 0);
    ann.sync();
    let mut cleo = Agent::join(&invite, "Cleo");
    edits.assert_each_made_once(&mut cleo);
    assert_equal_hashes(&mut [&mut ann, &mut ben, &mut cleo]);
    assert!(ben.refusal(to(&invite)).contains("invite"));
    assert!(ben.refusal(to(&edges[1].1)).contains("already"));
}

#[test]
fn a_host_finds_its_world_where_it_has_gone_and_takes_it_back() {
    let (home, (far, link, _data)) = (Home::new(), edge());
    let (host, invite) = home.host_empty();
    let mut ann = Agent::join(&invite, "Ann");
    ann.create(json!({ "name": "at home" }));
    ann.ask(to(&link));
    ann.create(json!({ "name": "away" }));
    ann.sync();
    host.stop();

    let (host, invite) = home.host(&["--headless"]);
    assert_eq!(address_of(&invite), address_of(&link));
    host.stop();
    let (host, invite) = home.host(&["--headless", "--take-back"]);
    ann.create(json!({ "name": "back" }));
    ann.sync();
    assert_eq!(Agent::join(&invite, "Ben").names(), ["at home", "away", "back"]);

    ann.ask(to(&link));
    ann.sync();
    drop(ann);
    host.stop();
    drop(far);
    let mut again =
        Running::start(&mut home.tulgey(&["host", "--headless", "--listen", "127.0.0.1:0"]));
    assert!(!again.finish().success() && again.log().contains("--take-back"));
    let (_host, invite) = home.host(&["--headless", "--take-back"]);
    assert_eq!(Agent::join(&invite, "Ben").names(), ["at home", "away", "back"]);
}

#[test]
fn whoever_worked_in_a_history_that_is_replaced_gets_it_as_an_export() {
    let ([(first, link, data), (_second, other, _data)], bens) = ([edge(), edge()], Home::new());
    let invite = printed_by(&mut Home::new().new_world(&link));
    let mut ann = Agent::join(&invite, "Ann");
    ann.create(json!({ "name": "shared" }));
    ann.sync();
    drop(first);
    assert_eq!(ann.ask(json!({ "do": "take_over", "reflector": other }))["missing"], json!([]));
    ann.create(json!({ "name": "Ann's" }));
    let _first = Running::with_link(&mut data.reflector(address_of(&link)));
    let mut ben = Agent::join_from(&bens, &invite, "Ben");
    ben.create(json!({ "name": "Ben's" }));
    ben.sync();

    let anns_copy = ann.ask(to(&link))["other_history"].take();
    ben.running.wait_for_log("another history");
    let bens_copy = bens.path().join("exports/World - other history.json");
    for copy in [anns_copy.as_str().unwrap(), bens_copy.to_str().unwrap()] {
        let home = Home::new();
        let (_host, invite) = home.host(&["--headless", "--from", copy]);
        assert_eq!(Agent::join(&invite, "Cleo").names(), ["Ben's", "shared"]);
    }
    ben.sync();
    ben.meet("Ann");
    assert_eq!(ben.names(), ["Ann's", "shared"]);
}

#[test]
fn a_host_on_loopback_is_told_that_nobody_outside_can_come() {
    let home = Home::new();
    let (host, _) = home.host_empty();
    host.stop();
    let mut command =
        home.tulgey(&["host", "--headless", "--listen", "127.0.0.1:0", "--invite-outside"]);
    assert!(refusal_of(&mut command).contains("this machine alone"));
}
