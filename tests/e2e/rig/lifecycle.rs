//! A headset that sleeps, and one whose runtime dies.

use serde_json::json;

use super::is_green;
use crate::agent::Agent;
use crate::programs::{Home, Running};
use crate::support::{Picture, Rig, Script, Window, wait_for};

#[test]
fn a_headset_comes_back_from_90_frozen_seconds_and_outlives_its_runtime_in_a_window() {
    Rig::default().run(|| {
        let (school, pupil, mut script) = (Home::new(), Home::new(), Script::connect());
        script.send();
        let (_host, invite) = school.host_empty();
        let mut witness = Agent::join(&invite, "Witness");
        let headset =
            Running::start(&mut pupil.tulgey(&["join", &invite, "--xr", "--name", "Hana"]));
        let hana = witness.meet("Hana");
        Window::find("^Headset view");

        headset.signal("STOP");
        witness.create(json!({ "at": [0, 1.6, -5], "size": [4, 1, 1], "color": "#00ff00" }));
        (0..3).for_each(|_| _ = witness.ask(json!({ "do": "wait", "ms": 31_000 })));
        assert!(!witness.status()["people"].to_string().contains("Hana"));
        assert_eq!(Picture::of_headset().count(is_green), 0);
        headset.signal("CONT");
        assert_eq!(witness.meet("Hana"), hana);
        wait_for("the headset to show what was made meanwhile", || {
            Picture::of_headset().count(is_green) > 100
        });
        wait_for("the mirror to show it too", || Picture::of_desktop().count(is_green) > 20);

        Rig::kill_runtime();
        Window::find("^Tulgey");
        wait_for("the window to show the world", || Picture::of_desktop().count(is_green) > 3000);
        assert_eq!(witness.meet("Hana"), hana);
        headset.stop();
    });
}
