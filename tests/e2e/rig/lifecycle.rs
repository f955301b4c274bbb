//! A headset that sleeps, one whose runtime dies, and one that can't keep up.

use glam::Vec3;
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

#[test]
fn a_headset_that_falls_behind_draws_fewer_pixels_and_things_stay_where_they_are() {
    Rig { scale: 100, ..Rig::default() }.run(|| {
        let (home, mut script) = (Home::new(), Script::connect());
        script.send();
        // The host arrives first, and so stands at the origin.
        let mut host = home.hosting(&["--template", "empty", "--xr", "--no-mirror"]);
        let headset = Running::logging("frames=trace", &mut host);
        let (invite, at) = (headset.line(), Vec3::new(0.9, 2.3, -2.0));
        headset.wait_for_log("resolution ");
        // However fast this machine is, a frame that is held up is late.
        wait_for("the least resolution", || {
            headset.signal("STOP");
            std::thread::sleep(std::time::Duration::from_millis(100));
            headset.signal("CONT");
            headset.log().matches("resolution 50").count() > 3
        });
        let mut agent = Agent::join(&invite, "Ann");
        agent.create(json!({ "kind": "sphere", "at": at, "size": [0.15, 0.15, 0.15], "material": "glow", "color": "#00ff00" }));
        let wanted = [-0.0315, 0.0315].map(|x| Picture::in_eye(at - Vec3::new(x, 1.6, 0.0)));
        wait_for("the mark in its place", || {
            let eyes = Picture::of_headset().eyes();
            (0..2).all(|it| eyes[it].centre_of(is_green).is_some_and(|at| at.distance(wanted[it]) < 1.5))
        });
    });
}
