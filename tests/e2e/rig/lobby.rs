//! Finding, entering and keeping worlds from inside the app.

use std::process::Command;

use serde_json::json;

use super::menus::{Hands, Person};
use crate::agent::Agent;
use crate::programs::{Home, Running, address_of, printed_by};
use crate::support::{Holding, Rig, Script, wait_for, wait_for_some};

/// Gives the rig's private network a wire that carries multicast.
fn lay_network() {
    let wire = "ip link add lan type veth peer name far; ip addr add 192.0.2.1/24 dev lan
        ip link set far up; ip link set lan up";
    printed_by(Command::new("sh").args(["-ec", wire]));
}

#[track_caller]
fn code_seen_by(person: &Person) -> String {
    let is_code = |text: &String| text.len() == 6 && text.bytes().all(|it| it.is_ascii_digit());
    wait_for_some("a code", || person.app.words().into_iter().map(|(text, _)| text).find(is_code))
}

fn bare_handed(home: &Home) -> Person {
    let mut script = Script::connect();
    (script.left.holding, script.right.holding) = (Holding::Untracked, Holding::Nothing);
    script.send();
    let launch =
        ["--name", "Hana", "--no-mirror", "--template", "empty", "--listen", "0.0.0.0:4748"];
    Person { app: Running::start(&mut home.tulgey(&launch)), hands: Hands::Scripted(script.into()) }
}

#[test]
fn a_headset_with_bare_hands_knocks_is_let_in_from_a_window_and_is_remembered() {
    Rig { scale: 50, ..Rig::default() }.run(|| {
        lay_network();
        let (school, pupil) = (Home::new(), Home::new());
        let host = ["host", "Studio", "--desktop", "--name", "Wendy", "--template", "empty"];
        let (app, invite) = Running::with_link(&mut school.tulgey(&host));
        let (mut wendy, mut witness) = (Person::at_window(app), Agent::join(&invite, "Witness"));
        let mut hana = bare_handed(&pupil);

        hana.press_beside("Knock", "Studio", |hana| hana.sees("Knocking at Studio"));
        assert_eq!(code_seen_by(&hana), code_seen_by(&wendy));
        assert!(wendy.sees("Hana is knocking"));
        wendy.wait_to_see("only if they see the same code");
        wendy.press_beside("Decline", "Decline", |wendy| wendy.app.words().is_empty());
        hana.wait_to_see("You were not let in to Studio.");
        assert!(!pupil.path().join("visited").exists());

        hana.press("OK", "Knock");
        hana.press("Knock", "Knocking at Studio");
        assert_eq!(code_seen_by(&hana), code_seen_by(&wendy));
        wendy.wait_to_see("only if they see the same code");
        wendy.press_beside("Let in", "Let in", |wendy| wendy.app.words().is_empty());
        witness.meet("Hana");
        wait_for("the menu to close", || hana.app.words().is_empty());

        let Person { app, hands } = hana;
        app.stop();
        drop(hands);
        wait_for("Hana to be gone", || !witness.status()["people"].to_string().contains("Hana"));
        let mut hana = bare_handed(&pupil);
        hana.wait_to_see("Studio");
        hana.press("Recent", "Inside: ");
        assert!(hana.sees("Wendy"));
        hana.press_beside("Enter", "Studio", |hana| hana.app.words().is_empty());
        witness.meet("Hana");

        let record =
            std::fs::read_dir(pupil.path().join("visited")).unwrap().next().unwrap().unwrap();
        let record: serde_json::Value =
            serde_json::from_slice(&std::fs::read(record.path()).unwrap()).unwrap();
        let mut as_hana =
            Running::start(&mut pupil.tulgey(&["agent", record["invite"].as_str().unwrap()]));
        as_hana.write(b"{\"do\": \"status\"}\n");
        assert!(as_hana.line().contains(r#""role":"visitor""#));

        wendy.open_menu();
        wendy.press("Here", "Unlisted");

        hana.open_menu();
        hana.press("Nearby", "At 192.0.2.1:4747");
        wendy.press_beside("Unlisted", "Unlisted", |_| !hana.sees("At 192.0.2.1:4747"));
    });
}

#[test]
fn worlds_are_made_renamed_copied_exported_imported_and_deleted_with_a_mouse() {
    Rig::default().run(|| {
        let home = Home::new();
        let (app, invite) = home.host(&["--desktop", "--template", "empty"]);
        let mut agent = Agent::join(&invite, "Ann");
        agent.create(json!({ "name": "kept" }));
        let mut me = Person::at_window(app);
        let has_entered = |me: &Person| me.app.words().is_empty();

        me.open_menu();
        me.press("Here", "Copy invite");
        me.press("Copy invite", "Copied");
        me.press("Nearby", "Type an address or invite");
        me.press("Type an address or invite", "Go");
        me.window().tap_key("ctrl+v");
        me.wait_to_see(&format!("tulgey://{}", address_of(&invite)));
        me.window().tap_key("BackSpace");
        me.window().tap_key("Return");
        me.wait_to_see("cut off");
        me.press("OK", "My worlds");

        me.press("My worlds", "You are here");
        me.press("More", "Duplicate");
        me.press("Duplicate", "home copy");
        me.press_beside("More", "home copy", |me| me.sees("Rename"));
        me.press("Rename", "The world's name");
        me.window().write(" of wasd");
        me.wait_to_see("home copy of wasd");
        me.window().tap_key("Return");
        me.wait_to_see("New world");
        me.press_beside("More", "home copy of wasd", |me| me.sees("Export"));
        me.press("Export", "home copy of wasd.json");
        me.press("OK", "New world");
        me.press_beside("More", "home copy of wasd", |me| me.sees("Delete"));
        me.press("Delete", "Keep it");
        me.press_beside("Delete it", "Keep it", |me| me.sees("New world") && !me.sees("wasd"));
        assert_eq!(std::fs::read_dir(home.path().join("reflector/islands")).unwrap().count(), 1);

        me.press("New world", "Create");
        me.press("Empty", "Create");
        me.press_beside("Create", "Create", has_entered);
        me.open_menu();
        me.press("Import", "home copy of wasd.json");
        me.press_beside("Open", "Open", has_entered);
        me.open_menu();
        me.press_beside("More", "home", |me| me.sees("Rename"));
        me.press("Rename", "The world's name");
        me.window().write("stead");
        me.wait_to_see("homestead");
        me.window().tap_key("Return");
        me.wait_to_see("New world");
        me.press("Comfort", "Steers");
        me.press_beside("Steers", "Steers", |_| home.path().join("settings.json").exists());
        assert_eq!(agent.status()["people"].as_array().unwrap().len(), 1);
        me.press("Here", "Quit Tulgey");
        me.press("Quit Tulgey", "Quit Tulgey?");
        me.press_beside("Quit", "Quit", |_| true);
        assert!(me.app.finish().success());

        let settings = std::fs::read_to_string(home.path().join("settings.json")).unwrap();
        assert_eq!(settings.split_whitespace().collect::<String>(), r#"{"steer_by_cursor":true}"#);
        let (host, renamed_home) = home.host(&["--headless"]);
        assert_eq!(renamed_home.rsplit('/').next(), invite.rsplit('/').next());
        drop(host);
        let (_host, imported) = home.host(&["home copy of wasd", "--headless"]);
        let listed = tulgey_client::look_at(address_of(&imported)).unwrap();
        assert!(listed.iter().all(|world| world.name == "home copy of wasd"));
        assert_eq!(Agent::join(&imported, "Ben").names(), ["kept"]);
    });
}
