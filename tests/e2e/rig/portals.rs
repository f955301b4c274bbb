//! Portals and mirrors in a real headset runtime.

use std::fs;

use glam::{Quat, Vec2, Vec3};
use serde_json::json;
use tulgey_headset::Side;

use super::menus::{Hands, Person};
use super::talking::ann_joins;
use super::{host_in_headset, is_green};
use crate::agent::{Agent, assert_equal_hashes};
use crate::portals::{VEIL, is_veil};
use crate::programs::{Home, Running};
use crate::scripting::COUNTER;
use crate::support::sound::Speech;
use crate::support::{Holding, Picture, Recorder, Rig, Script, wait_for, wait_for_some};

const CRATE: Vec3 = Vec3::new(0.2, 1.3, -0.4);

fn is_inside(agent: &mut Agent, name: &str) -> bool {
    agent.status()["people"].as_array().unwrap().iter().any(|it| it["name"] == name)
}

fn walk_to(script: &mut Script, z: f32) {
    script.head.position.z = z;
    script.reach_to(Side::Right, CRATE + Vec3::Z * z);
    script.send();
}

#[track_caller]
fn until_held(agent: &mut Agent) -> String {
    let holder = Some(agent.meet("Hana"));
    wait_for_some("the crate in Hana's hand", || {
        agent.list().into_iter().find(|it| it.name == "Crate" && it.held_by == holder)
    })
    .id
}

#[test]
fn a_headset_looks_into_another_world_carries_a_script_there_and_comes_back() {
    Rig::default().run(|| {
        let (homes, mut script) = ([Home::new(), Home::new(), Home::new()], Script::connect());
        script.left.holding = Holding::Untracked;
        script.send();
        let ((app, invite), (far_host, far_invite)) =
            (host_in_headset(&homes[0], "empty"), homes[1].host_empty());
        let mut hana = Person { app, hands: Hands::Scripted(Box::new(script)) };
        let wendy = Person::at_window(Running::start(&mut homes[2].tulgey(&[
            "join",
            &far_invite,
            "--desktop",
            "--name",
            "Wendy",
        ])));
        let (mut near, mut far) = (Agent::join(&invite, "Near"), Agent::join(&far_invite, "Far"));
        let portal = near.portal(&far_invite, [0.0, 1.1, -1.5]);
        near.ask(json!({ "do": "set", "id": portal, "size": [3, 2.2, 0.06] }));

        // It asks before it contacts the other reflector.
        wait_for("the portal", || Picture::of_headset().count(is_veil) > 20_000);
        hana.script().point_at(Side::Right, Vec3::new(0.5, 1.9, -1.5));
        wait_for("the portal's bar", || {
            for is_pressed in [true, false] {
                hana.script().right.select(is_pressed);
                hana.script().send();
                Picture::of_headset();
            }
            hana.sees("Connect")
        });
        hana.press("Connect", "Step through");
        assert!(hana.sees("It makes anyone here an editor there"));
        hana.press_beside("Done", "Done", |it| !it.sees("Done"));
        let is_wendy = |[red, _, blue]: [u8; 3]| blue > 150 && red < blue / 2;
        let seen = || {
            Picture::of_headset().eyes()[0].around(Vec2::new(240.0, 390.0), 140).centre_of(is_wendy)
        };
        let arrived = wait_for_some("Wendy to be seen through the portal", seen);
        wait_for("Wendy to be seen walking", || {
            wendy.window().tap_key("w");
            seen().is_some_and(|now| now.distance(arrived) > 15.0)
        });
        assert!(!is_inside(&mut far, "Hana"));
        wait_for("the portal to be given its picture", || {
            near.entry(&portal)["has_picture"] == true
        });
        wendy.app.stop();

        let id = near.scripted(
            json!({ "name": "Crate", "at": CRATE, "size": [0.2, 0.2, 0.2], "color": "#00ff00" }),
            COUNTER,
        );
        walk_to(hana.script(), 0.0);
        wait_for("the crate", || Picture::of_headset().count(is_green) > 100);
        hana.script().right.squeeze = 1.0;
        hana.script().send();
        until_held(&mut near);
        let count = near.entry(&id)["state"]["count"].as_u64();
        walk_to(hana.script(), -2.5);
        let id = until_held(&mut far);
        wait_for("it and Hana to leave their old world", || {
            near.count_of("Crate") == 0 && !is_inside(&mut near, "Hana")
        });
        assert!(far.entry(&id)["state"]["count"].as_u64() >= count);
        let count = far.entry(&id)["state"]["count"].as_u64();
        wait_for("its script to run on", || far.entry(&id)["state"]["count"].as_u64() > count);

        walk_to(hana.script(), 0.0);
        until_held(&mut near);
        wait_for("both to be back", || far.count_of("Crate") == 0 && !is_inside(&mut far, "Hana"));
        assert_equal_hashes(&mut [&mut far]);

        // The far side dies as they step through again.
        far_host.signal("KILL");
        walk_to(hana.script(), -2.5);
        hana.app.wait_for_log("“Crate” stays behind");
        assert_eq!(near.count_of("Crate"), 1);
        hana.script().right.squeeze = 0.0;
        hana.script().right.menu = true;
        hana.script().send();
        hana.wait_to_see("The host is out of reach");
        hana.script().right.menu = false;
        hana.press_beside("Go back", "Go back", |it| !it.sees("Go back"));
        near.meet("Hana");
        assert_equal_hashes(&mut [&mut near]);
        assert!(!hana.app.log().contains("could not be saved"));
        hana.app.stop();
    });
}

#[test]
fn a_mirror_that_is_off_to_one_side_shows_each_eye_its_own_reflection() {
    Rig { scale: 50, ..Rig::default() }.run(|| {
        let (home, mut script) = (Home::new(), Script::connect());
        (script.left.holding, script.right.holding) = (Holding::Untracked, Holding::Untracked);
        script.send();
        let (host, invite) = host_in_headset(&home, "empty");
        let mut agent = Agent::join(&invite, "Ann");
        let (middle, turn) = (Vec3::new(0.6, 1.8, -1.0), Quat::from_rotation_y(-0.1));
        let mirror = agent.create(json!({ "kind": "mirror", "at": middle, "rotation": turn, "size": [0.6, 0.9, 0.06], "color": VEIL }));
        // The mark is put where its image should be, and then reflected. It is behind the head.
        let (image, normal) = (Vec3::new(1.4, 2.2, -2.3), turn * Vec3::Z);
        let at = image - 2.0 * normal * (image - middle).dot(normal);
        agent.create(json!({ "kind": "sphere", "at": at, "size": [0.15, 0.15, 0.15], "material": "glow", "color": "#00ff00" }));
        let wanted = [-0.0315, 0.0315].map(|x| Picture::in_eye(image - Vec3::new(x, 1.6, 0.0)));
        assert!(wanted[0].distance(wanted[1]) > 6.0);
        wait_for("each eye's reflection", || {
            let eyes = Picture::of_headset().eyes();
            (0..2).all(|it| eyes[it].count(is_veil) == 0 && eyes[it].centre_of(is_green).is_some_and(|at| at.distance(wanted[it]) < 1.0))
        });

        let is_hana = |[red, green, blue]: [u8; 3]| red > 150 && red - 60 > green && green > blue;
        // The microphone's lamp has some of that colour.
assert!(Picture::of_headset().count(is_hana) < 200);
        agent.ask(json!({ "do": "set", "id": mirror, "rotation": Quat::from_rotation_y(-0.54) }));
        wait_for("Hana's own avatar", || Picture::of_headset().eyes().iter().all(|eye| eye.count(is_hana) > 400));
        host.stop();
    });
}

fn replicas(app: &Running) -> usize {
    let threads = fs::read_dir(format!("/proc/{}/task", app.id())).unwrap().flatten();
    threads
        .filter(|it| {
            fs::read_to_string(it.path().join("comm")).is_ok_and(|name| name == "replica\n")
        })
        .count()
}

#[test]
fn an_invite_that_is_brought_in_lets_voices_through_until_its_portal_is_closed() {
    Rig { audio: true, validate: false, scale: 25 }.run(|| {
let (homes, mut script) = ([Home::new(), Home::new(), Home::new()], Script::connect());
script.left.holding = Holding::Untracked;
script.send();
let ((app, invite), (_far, far_invite)) = (host_in_headset(&homes[0], "empty"), homes[1].host_empty());
let (mut hana, mut near) = (Person { app, hands: Hands::Scripted(Box::new(script)) }, Agent::join(&invite, "Near"));
let (_ann, _speech) = (ann_joins(&homes[2], &far_invite, &["--mic"]), Speech::start("mic"));
fs::create_dir_all(homes[0].path().join("exports")).unwrap();
fs::write(homes[0].path().join("exports/invite.txt"), &far_invite).unwrap();
hana.open_menu();
hana.press("Files", "Bring in a file");
hana.press("Bring in a file", "invite.txt");
hana.press("Choose", "Step through");
let id = near.list().remove(0).id;
assert_ne!(near.entry(&id)["to"], far_invite);

// She is to the right of her world's gate, and the portal is to the left.
near.ask(json!({ "do": "set", "id": id, "at": [-2, 1.1, 0], "rotation": Quat::from_rotation_y(1.57) }));
let mut recorder = Recorder::start();
wait_for("her voice from the portal's side", || recorder.next_sound(0.01, 0.5).left_louder_db() > 3.0);
near.ask(json!({ "do": "set", "id": id, "closed": true }));
recorder.wait_for_quiet(0.002);
assert_eq!(replicas(&hana.app), 2);
wait_for("the far world to be let go of", || replicas(&hana.app) == 1);
hana.app.stop();
});
}
