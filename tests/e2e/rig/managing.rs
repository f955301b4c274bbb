//! An owner at a window manages people, and a viewer in a headset asks to take part.

use serde_json::json;

use super::menus::{Hands, Person};
use crate::agent::Agent;
use crate::programs::{Home, Running, refusal_of};
use crate::support::{Holding, Rig, Script, wait_for};

#[test]
fn a_viewer_asks_to_take_part_and_is_let_in_muted_and_removed() {
    Rig { scale: 50, ..Rig::default() }.run(|| {
        let (home, pupil) = (Home::new(), Home::new());
        let (app, invite) = home.host(&["--desktop", "--template", "empty", "--name", "Wendy"]);
        let mut agent = Agent::join(&invite, "Ann");
        let viewers = agent.ask(json!({ "do": "invite", "role": "viewer" }))["invite"].take();
        let viewers = viewers.as_str().unwrap();
        let mut wendy = Person::at_window(app);
        let mut script = Script::connect();
        (script.left.holding, script.right.holding) = (Holding::Untracked, Holding::Nothing);
        script.send();
        let app = Running::start(&mut pupil.tulgey(&[
            "join",
            viewers,
            "--xr",
            "--no-mirror",
            "--name",
            "Hana",
        ]));
        let mut hana = Person { app, hands: Hands::Scripted(script.into()) };

        hana.open_menu();
        hana.press("People", "Ask to take part");
        hana.press("Ask to take part", "Tell this code");
        wendy.wait_to_see("Let them in only");
        wendy.press_beside("Let in", "Let in", |wendy| wendy.app.words().is_empty());
        agent.meet("Hana");

        wendy.open_menu();
        wendy.press("People", "visitor");
        wendy.press("Mute all", "muted by an owner");
        wendy.press_beside("More", "Hana", |wendy| wendy.sees("Remove…"));
        wendy.press("Remove…", "No, they can stay here");
        wendy.press("Remove", "They are removed");
        hana.wait_to_see("removed you");
        wait_for("her to be gone", || agent.status()["people"].as_array().unwrap().len() == 2);
        assert!(refusal_of(&mut Home::new().tulgey(&["agent", viewers])).contains("revoked"));
    });
}
