//! Changing a world while it runs, from a real window and a real headset runtime.

use std::fs;

use serde_json::json;

use super::building::Site;
use crate::agent::{Agent, assert_equal_hashes};
use crate::programs::Home;
use crate::scripting::COUNTER;
use crate::support::{Holding, Rig, wait_for, wait_for_some};

#[test]
fn one_edits_a_running_script_another_lays_tiles_and_a_late_joiner_agrees() {
    Rig { scale: 15, ..Rig::default() }.run(|| {
        let homes = [Home::new(), Home::new()];
        let (mut site, invite) = Site::open(&homes, Holding::Nothing);
        let counter =
            site.witness.scripted(json!({ "name": "Counter", "at": [0, 2.2, -3] }), COUNTER);
        let bell = site.witness.create(json!({ "kind": "cone", "at": [0.6, 1, -2.5] }));

        site.wendy.window().tap_key("b");
        site.wendy.press("Script", "Select one thing");
        site.wendy.press_beside("Select", "Select", |_| true);
        wait_for("the counter to be selected", || {
            site.click([0.0, 2.2, -2.75]);
            site.wendy.sees("Running")
        });
        site.wendy.press("Open", "Your keys go to it");
        let typed = "fn on_edit() { this.at_edit = this.count; }";
        site.wendy.window().write(typed);
        wait_for("the typing", || {
            site.until("script", 1)[0]["text"] == format!("{COUNTER}{typed}")
        });
        site.wendy.window().tap_key("ctrl+Return");
        let mut state = |field: &str| site.witness.entry(&counter)["state"][field].as_u64();
        let at_edit = wait_for_some("the edit", || state("at_edit"));
        assert!(at_edit > 0, "the state is kept");
        wait_for("the loop to go on", || state("count") > Some(at_edit + 2));

        site.hana.open_menu();
        ["Build", "Tiles", "Select"].into_iter().for_each(|word| site.choose(word));
        site.drag(&[[0.6, 0.9, -2.4]]);
        for word in ["New rule", "pressed", "turn green", "Tell", "count one", "Done", "Try it"] {
            site.choose(word);
        }
        site.drag(&[[0.6, 0.9, -2.4]]);
        wait_for("the rule to act", || site.witness.entry(&bell)["state"]["count"] == 1);
        assert_eq!(site.witness.entry(&bell)["color"], "#43a047");

        site.wendy.press("More", "Follow a file");
        let file = homes[1].path().join("exports/Counter.rhai");
        site.wendy.press_beside("Follow a file", "Follow a file", |_| file.exists());
        for (text, is_run) in
            [("fn tick( {", false), ("\u{feff}fn tick() {\r\n\tthis.é = 1;\r\n}", true)]
        {
            fs::write(&file, text).unwrap();
            let clean = text.replace(['\u{feff}', '\r'], "");
            wait_for("the window to follow the file", || {
                site.until("script", 1)[0]["text"] == clean
            });
            assert_eq!(site.witness.entry(&counter)["source"] == clean, is_run);
        }
        wait_for("the file's script to run", || site.witness.entry(&counter)["state"]["é"] == 1);

        let Site { hana, wendy, mut witness } = site;
        assert_equal_hashes(&mut [&mut witness, &mut Agent::join(&invite, "Late")]);
        for app in [wendy.app, hana.app] {
            assert!(!app.log().contains("differs"));
            app.stop();
        }
    });
}
