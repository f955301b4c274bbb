//! A lesson, through the agent: invites, roles, muting and removal.

use serde_json::{Value, json};

use crate::agent::{Agent, assert_equal_hashes};
use crate::programs::{Home, refusal_of};
use crate::support::wait_for;

fn invite(agent: &mut Agent, mut fields: Value) -> String {
    fields["do"] = "invite".into();
    agent.ask(fields)["invite"].as_str().unwrap().into()
}

fn person(agent: &mut Agent, name: &str) -> Value {
    agent.meet(name);
    agent.status()["people"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["name"] == name)
        .unwrap()
        .clone()
}

#[test]
fn a_teacher_lets_a_class_in_and_manages_it() {
    let (home, ben_home) = (Home::new(), Home::new());
    let (host, printed) = home.host_empty();
    let mut teacher = Agent::join_from(&home, &printed, "Ann");
    let lesson = teacher.create(json!({ "name": "Lesson" }));
    let class = invite(&mut teacher, json!({ "role": "visitor", "lasts_ms": 3_600_000 }));
    let mut cy = Agent::join(&class, "Cy");
    assert!(cy.refusal(json!({ "do": "delete", "id": lesson })).contains("An editor can"));
    assert!(cy.refusal(json!({ "do": "invite", "role": "editor" })).contains("too low"));
    let comment =
        cy.make(json!({ "do": "comment", "on": lesson, "at": [0, 0.5, 0], "text": "Why?" }));
    cy.ask(json!({ "do": "delete", "id": comment }));

    let mut ben = Agent::join_from(&ben_home, &printed, "Ben");
    let door = ben.create(json!({ "name": "Door" }));
    let source = r#"fn on_wipe() { find("Lesson").remove(); } fn on_poke() { this.poked = true; }"#;
    ben.ask(json!({ "do": "script", "id": door, "source": source }));
    let (ben_id, cy_id) =
        (person(&mut teacher, "Ben")["id"].take(), person(&mut teacher, "Cy")["id"].take());
    assert!(ben.refusal(json!({ "do": "remove", "person": cy_id })).contains("Only an owner"));
    assert!(teacher.refusal(json!({ "do": "remove", "person": "Ben" })).contains("no person"));
    teacher.ask(json!({ "do": "mute" }));
    teacher.ask(json!({ "do": "mute", "person": ben_id, "muted": false }));
    let seen = ["Ann", "Ben", "Cy"]
        .map(|name| person(&mut teacher, name))
        .map(|it| json!([it["role"], it["muted"]]));
    assert_eq!(seen, [json!(["owner", false]), json!(["editor", false]), json!(["visitor", true])]);

    // What he has left behind has no more right than he has.
    let (poke, wipe) = (
        json!({ "do": "send", "id": door, "message": "poke" }),
        json!({ "do": "send", "id": door, "message": "wipe" }),
    );
    teacher.ask(json!({ "do": "set_role", "person": ben_id, "role": "visitor" }));
    assert!(ben.refusal(wipe.clone()).contains("no longer an editor"));
    teacher.ask(json!({ "do": "delete", "id": door }));
    teacher.ask(json!({ "do": "undo" }));
    assert!(ben.refusal(wipe).contains("no longer an editor"));
    teacher.ask(json!({ "do": "set_role", "person": ben_id, "role": "editor" }));
    ben.ask(poke.clone());

    teacher.ask(json!({ "do": "remove", "person": ben_id }));
    wait_for("his end", || ben.running.log().contains("removed you"));
    assert!(!ben.running.finish().success());
    assert!(cy.refusal(poke.clone()).contains("no longer an editor"));
    teacher.ask(json!({ "do": "script", "id": door, "source": source }));
    cy.ask(poke);
    assert!(refusal_of(&mut ben_home.tulgey(&["agent", &class])).contains("removed you"));
    assert!(refusal_of(&mut Home::new().tulgey(&["agent", &printed])).contains("revoked"));
    let members = teacher.ask(json!({ "do": "members" }))["members"].take();
    assert_eq!(members.as_array().unwrap().len(), 2, "{members}");
    assert_equal_hashes(&mut [&mut teacher, &mut cy]);

    teacher.ask(json!({ "do": "revoke", "invite": class }));
    assert!(refusal_of(&mut Home::new().tulgey(&["agent", &class])).contains("revoked"));
    drop((teacher, cy));
    host.stop();
    let (_host, printed) = home.host_empty();
    let mut dee = Agent::join(&printed, "Dee");
    assert_eq!((dee.status()["role"].take(), dee.names().len()), (json!("editor"), 2));
}
