//! Files and live screens, with a real window, headset and VNC server.

use std::io::Write;
use std::process::{Command, Stdio};

use glam::{Quat, Vec2, Vec3};
use serde_json::{Value, json};
use tulgey_headset::Side;

use super::menus::{Hands, Person};
use super::{host_in_headset, is_green};
use crate::agent::Agent;
use crate::programs::{Home, Running, built, printed_by};
use crate::specimens::{self, put};
use crate::support::{Button, Holding, Picture, Recorder, Rig, Script, wait_for, wait_for_some};

const GREEN: [u8; 3] = [0, 255, 0];

/// It lasts until the next copy, or the end of the rig.
fn copy(kind: &str, bytes: &[u8]) {
    let mut xclip = Command::new("xclip");
    xclip.args(["-selection", "clipboard", "-t", kind]).stdout(Stdio::null()).stderr(Stdio::null());
    let mut xclip = xclip.stdin(Stdio::piped()).spawn().unwrap();
    xclip.stdin.take().unwrap().write_all(bytes).unwrap();
    assert!(xclip.wait().unwrap().success());
    wait_for("the clipboard", || {
        let read =
            Command::new("xclip").args(["-o", "-selection", "clipboard", "-t", kind]).output();
        read.unwrap().stdout == bytes
    });
}

fn head_of(agent: &mut Agent, name: &str) -> Vec3 {
    wait_for_some("a head", || {
        let status = agent.status();
        let person = status["people"].as_array()?.iter().find(|it| it["name"] == name)?;
        serde_json::from_value(person["head"].clone()).ok()
    })
}

#[test]
fn a_window_pastes_a_file_a_picture_and_text_and_saves_the_original() {
    Rig::default().run(|| {
        let (home, files) = (Home::new(), Home::new());
        let (app, invite) = home.host(&["--desktop", "--template", "empty"]);
        let (mut person, mut agent) = (Person::at_window(app), Agent::join(&invite, "Ann"));
        let model = specimens::textured_obj(files.path(), 2, GREEN);
        let together = [files.path().join("My Wall.mtl"), files.path().join("Maps"), model];
        let uri =
            together.map(|it| format!("file://{}\r\n", it.display())).concat().replace(' ', "%20");
        let png = specimens::png([40, 30], [9, 9, 9]);
        let pastes = [
            ("text/uri-list", uri.as_bytes(), "model"),
            ("image/png", &png, "picture"),
            ("UTF8_STRING", "Zoë".as_bytes(), "note"),
        ];
        for (format, bytes, kind) in pastes {
            copy(format, bytes);
            person.window().tap_key("ctrl+v");
            wait_for(kind, || agent.list().iter().any(|object| object.kind == kind));
            wait_for("the model in the window", || {
                kind != "model" || Picture::of_desktop().count(is_green) > 2000
            });
        }
        assert_eq!(agent.names(), ["My Wall", "Pasted.png", "Pasted.txt"]);
        assert!(!person.app.log().contains("not brought in"));
        person.wait_to_see("Pasted.txt");
        person.press("File", "Save a copy");
        let saved = home.path().join("exports/Pasted.txt");
        person.press_beside("Save a copy", "Save a copy", |_| saved.exists());
        assert_eq!(std::fs::read_to_string(saved).unwrap(), "Zoë");
        person.app.stop();
    });
}

#[test]
fn a_headset_brings_a_sound_in_from_its_folder_and_hears_it_from_there() {
    Rig { audio: true, validate: false, ..Rig::default() }.run(|| {
        let (home, mut script) = (Home::new(), Script::connect());
        script.left.holding = Holding::Untracked;
        script.send();
        put(home.path(), "exports/rain.wav", specimens::wav(200));
        let (app, invite) = host_in_headset(&home, "empty");
        let (mut agent, mut recorder) = (Agent::join(&invite, "Ann"), Recorder::start());
        let mut person = Person { app, hands: Hands::Scripted(Box::new(script)) };
        person.open_menu();
        person.press("Files", "Bring in a file");
        person.press("Bring in a file", "rain.wav");
        person.press("Choose", "Pause");
        let id = agent.list().remove(0).id;
        for (x, left) in [(-2.0, 1.0), (2.0, -1.0)] {
            agent.ask(json!({ "do": "set", "id": id, "at": [x, 1.6, 0] }));
            wait_for("the sound on its side", || {
                recorder.next_sound(0.002, 0.2).left_louder_db() * left > 3.0
            });
        }
        agent.ask(json!({ "do": "adjust", "id": id, "playing": false }));
        recorder.wait_for_quiet(0.002);
    });
}

/// The benchmark's building has 150 MB, and so does this one with `TULGEY_BUILDING_MB=150`.
#[test]
fn a_headset_teleports_up_a_buildings_stairs() {
    Rig { scale: 15, ..Rig::default() }.run(|| {
        let (home, mut script) = (Home::new(), Script::connect());
        script.left.holding = Holding::Untracked;
        script.send();
        let (file, size) = (home.path().join("building.glb"), std::env::var("TULGEY_BUILDING_MB"));
        let mut generate = Command::new(built("examples/building"));
        let points = printed_by(generate.arg(&file).arg(size.as_deref().unwrap_or("8")));
        let points: Value = serde_json::from_str(&points).unwrap();
        let [foot, tread, landing]: [Vec3; 3] = ["ground", "tread", "landing"]
            .map(|it| serde_json::from_value(points[it].clone()).unwrap());
        let (host, invite) = host_in_headset(&home, "island");
        let mut agent = Agent::join(&invite, "Ann");
        let outside = head_of(&mut agent, "Hana");
        let id = agent.ask(json!({ "do": "import", "path": file }))["id"].take();
        agent.ask(json!({ "do": "step_inside", "id": id, "spot": foot }));
        let start = wait_for_some("the headset to be inside", || {
            Some(head_of(&mut agent, "Hana")).filter(|head| head.distance(outside) > 1.0)
        });
        // Until the file has been opened there is only a bare floor under the sky.
        let is_sky = |[red, _, blue]: [u8; 3]| blue > 200 && red < 170;
        wait_for("the building", || Picture::of_headset().count(is_sky) < 10_000);
        // The stage is turned as the space is, so directions in the two are the same.
        let is_ring = |[red, green, blue]: [u8; 3]| red < 170 && green > 220 && blue > 235;
        let mut feet = foot;
        for goal in [tread, landing] {
            let hand = Vec3::new(0.0, 1.4, 0.0);
            let way = goal - feet - hand;
            script.head.rotation = tulgey_scene::Pose::looking(Vec3::ZERO, way).rotation;
            script.right.pose = tulgey_scene::Pose::new(hand, Quat::IDENTITY);
            // The arc leaves at 10 m/s, and falls.
            let fall = 9.81 / 2.0 * (way.length() / 10.0).powi(2);
            script.point_at(Side::Right, hand + way + Vec3::Y * fall);
            let before = feet;
            feet = wait_for_some("a teleport up the stairs", || {
                script.right.stick = Vec2::Y;
                script.send();
                wait_for("the ring", || Picture::of_headset().count(is_ring) > 20);
                script.right.stick = Vec2::ZERO;
                script.send();
                wait_for("the arc to go", || Picture::of_headset().count(is_ring) == 0);
                agent.ask(json!({ "do": "wait", "ms": 500 }));
                Some(foot + head_of(&mut agent, "Hana") - start)
                    .filter(|now| now.y > before.y + 0.5)
            });
            println!("The headset went from {before} to {feet}, aiming at {goal}.");
        }
        assert!((feet.y - landing.y).abs() < 0.02, "{feet} is not at the height of {landing}");
        host.stop();
    });
}

#[test]
fn what_a_second_person_types_into_a_shared_xterm_appears_for_a_third() {
    Rig::default().run(|| {
        let (home, guest) = (Home::new(), Home::new());
        let mut server = Command::new("Xtigervnc");
        let _server = Running::start(server.args([
            ":37",
            "-nolock",
            "-nolisten",
            "unix",
            "-localhost",
            "-SecurityTypes",
            "None",
            "-geometry",
            "640x400",
        ]));
        wait_for("the VNC server", || std::net::TcpStream::connect("127.0.0.1:5937").is_ok());
        let typed = home.path().join("typed");
        let mut xterm = Command::new("xterm");
        xterm.args([
            "-display",
            ":37",
            "-geometry",
            "200x100+0+0",
            "-bg",
            "black",
            "-fg",
            "#00ff00",
            "-e",
            "tee",
        ]);
        let _xterm = Running::start(xterm.arg(&typed));
        wait_for("the terminal", || typed.exists());

        let (_host, invite) = home.host_empty();
        let mut sharer = Agent::join(&invite, "Ann");
        let absent = sharer.refusal(json!({ "do": "share", "address": "127.0.0.1:5938" }));
        assert!(absent.contains("5938") && sharer.list().is_empty(), "{absent}");
        let at = Vec3::new(0.0, 1.6, -1.0);
        let id =
            sharer.ask(json!({ "do": "share", "address": "127.0.0.1:37", "at": at }))["id"].take();
        let mut third = Agent::join(&invite, "Cas");
        let closed = third.refusal(json!({ "do": "keys", "id": id, "text": "no" }));
        assert!(closed.contains("has not let others"), "{closed}");
        sharer.ask(json!({ "do": "allow", "id": id, "others": true }));
        let mut ink = || third.look(at + Vec3::new(-0.6, 0.4, 0.0), 0.3).count(is_green);
        let before = ink();

        let join = ["join", &invite, "--desktop", "--name", "Ben"];
        let mut second = Person::at_window(Running::start(&mut guest.tulgey(&join)));
        head_of(&mut sharer, "Ben");
        second.open_menu();
        second.press("Files", "Live screen");
        second.press("Go to", "Right click");
        second.window().move_mouse_to(second.window().size() / 2.0);
        second.window().click(Button::Left);
        let words = "Walk & talk, Ben!";
        // Input before the first picture has nowhere to go.
        wait_for("the terminal in the window", || {
            Picture::of_desktop().around(second.window().size() / 2.0, 20).count(|it| it == [0; 3])
                > 1500
        });
        second.window().move_mouse_by(Vec2::ONE);
        second.window().write(&format!("{words}\n"));
        wait_for("the line", || std::fs::read_to_string(&typed).unwrap().trim() == words);
        wait_for("the third person to see it", || ink() > before + 200);

        sharer.ask(json!({ "do": "unshare", "id": id }));
        wait_for("the picture to go", || ink() == 0);
    });
}
