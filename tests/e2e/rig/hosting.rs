//! A host at a window hands the world to an editor in a headset, and later takes over from her.

use serde_json::json;

use super::menus::{Hands, Person};
use crate::agent::Agent;
use crate::programs::{Home, Running};
use crate::support::{Holding, Rig, Script};

#[test]
fn a_host_who_quits_hands_the_world_over_and_takes_over_when_the_new_host_vanishes() {
    Rig { scale: 50, ..Rig::default() }.run(|| {
        let (wendys, hanas) = (Home::new(), Home::new());
        let (app, invite) = wendys.host(&["--desktop", "--template", "empty", "--name", "Wendy"]);
        let (mut wendy, mut agent) = (Person::at_window(app), Agent::join(&invite, "Ann"));
        let mut script = Script::connect();
        (script.left.holding, script.right.holding) = (Holding::Untracked, Holding::Nothing);
        script.send();
        let app = Running::start(&mut hanas.tulgey(&[
            "join",
            &invite,
            "--xr",
            "--no-mirror",
            "--name",
            "Hana",
        ]));
        let mut hana = Person { app, hands: Hands::Scripted(script.into()) };
        agent.meet("Hana");
        agent.create(json!({ "name": "at Wendy's" }));

        wendy.open_menu();
        wendy.press("Here", "Quit Tulgey");
        wendy.press("Quit Tulgey", "Hand over and quit");
        wendy.press_beside("Hand over and quit", "Hana", |wendy| wendy.sees("Waiting for Hana"));
        hana.wait_to_see("Wendy is leaving");
        hana.press("Host it here", "has moved to this device");
        assert!(wendy.app.finish().success());
        agent.create(json!({ "name": "at Hana's" }));
        agent.sync();

        let (app, _) = wendys.host(&["--desktop", "--name", "Wendy"]);
        let mut wendy = Person::at_window(app);
        agent.meet("Wendy");
        drop((hana, agent));
        wendy.window().tap_key("Escape");
        wendy.wait_to_see("The host is out of reach");
        wendy.press("Take over", "goes on from this device");
        wendy.app.stop();
        let (_host, invite) = wendys.host(&["--headless"]);
        assert_eq!(Agent::join(&invite, "Ben").names(), ["at Hana's", "at Wendy's"]);
    });
}
