//! Building with a real headset runtime and a real window.

use glam::{Vec2, Vec3};
use serde_json::{Value, json};
use tulgey_headset::Side;

use super::host_in_headset;
use super::menus::{Hands, Person};
use crate::agent::{Agent, assert_equal_hashes};
use crate::programs::{Home, Running};
use crate::support::{Button, Holding, Picture, Rig, Script, wait_for, wait_for_some};

/// Where the second person arrives.
const WENDY: Vec3 = Vec3::new(1.0, 1.6, 1.9);

pub(super) struct Site {
    pub(super) hana: Person,
    pub(super) wendy: Person,
    pub(super) witness: Agent,
}

fn objects(agent: &mut Agent) -> Vec<Value> {
    serde_json::from_value(agent.ask(json!({ "do": "list" }))["objects"].take()).unwrap()
}

impl Site {
    /// Hana hosts with one hand, and Wendy joins at a window. Also gives the invite.
    pub(super) fn open(homes: &[Home; 2], holding: Holding) -> (Self, String) {
        let mut script = Script::connect();
        script.left.holding = Holding::Untracked;
        script.right.holding = holding;
        script.send();
        let (app, invite) = host_in_headset(&homes[0], "empty");
        let hana = Person { app, hands: Hands::Scripted(Box::new(script)) };
        let join = ["join", &invite, "--desktop", "--name", "Wendy"];
        let wendy = Person::at_window(Running::start(&mut homes[1].tulgey(&join)));
        (Self { hana, wendy, witness: Agent::join(&invite, "Witness") }, invite)
    }

    /// Returns when a frame has seen the hand, which is known by a nod that goes with it.
    fn point(&mut self, at: Vec3, is_pressed: bool) {
        let script = self.hana.script();
        script.point_at(Side::Right, at);
        script.right.select(is_pressed);
        for nod in [0.004, -0.004] {
            script.head.position.y += nod;
            script.send();
            wait_for("the headset to see the hand", || {
                let people = self.witness.status()["people"].take();
                let hana = people.as_array().unwrap().iter().find(|it| it["name"] == "Hana");
                let height = hana.and_then(|it| it["head"][1].as_f64());
                height.is_some_and(|it| (it as f32 - script.head.position.y).abs() < 0.001)
            });
        }
    }

    pub(super) fn drag(&mut self, path: &[[f32; 3]]) {
        self.point(path[0].into(), false);
        path.iter().for_each(|at| self.point((*at).into(), true));
        self.point(path[path.len() - 1].into(), false);
    }

    pub(super) fn choose(&mut self, word: &str) {
        let at =
            wait_for_some(word, || self.hana.app.words().into_iter().find(|(it, _)| it == word));
        self.drag(&[at.1.into()]);
    }

    fn pixel(&self, at: [f32; 3]) -> Vec2 {
        let (from_eye, size) = (Vec3::from(at) - WENDY, self.wendy.window().size());
        size / 2.0
            + Vec2::new(from_eye.x, -from_eye.y) / -from_eye.z * size.y
                / 2.0
                / 30_f32.to_radians().tan()
    }

    pub(super) fn click(&self, at: [f32; 3]) {
        self.wendy.window().move_mouse_to(self.pixel(at));
        self.wendy.window().click(Button::Left);
    }

    #[track_caller]
    pub(super) fn until(&mut self, kind: &str, count: usize) -> Vec<Value> {
        wait_for_some(&format!("{count} of the kind {kind}"), || {
            let all: Vec<_> =
                objects(&mut self.witness).into_iter().filter(|it| it["kind"] == kind).collect();
            Some(all).filter(|all| all.len() == count)
        })
    }

    #[track_caller]
    fn until_label(&mut self, text: &str) {
        wait_for("the label", || self.until("note", 1)[0]["text"] == text);
    }

    fn until_ink_is_seen(&self, is_seen: bool) {
        let is_ink = |pixel: [u8; 3]| pixel.iter().all(|part| *part < 90);
        wait_for("the ink in the window", || {
            (Picture::of_desktop().around(self.pixel([-0.5, 0.7, -2.9]), 25).count(is_ink) > 20)
                == is_seen
        });
    }
}

#[test]
fn a_headset_and_a_window_build_a_door_and_find_it_after_a_restart() {
    Rig { scale: 15, ..Rig::default() }.run(|| {
        let homes = [Home::new(), Home::new()];
        let (mut site, _) = Site::open(&homes, Holding::Controller);
        site.hana.open_menu();
        ["Build", "Sketch", "Upright"].into_iter().for_each(|word| site.choose(word));
        site.drag(&[[-2.0, 0.0, -3.0], [1.0, 2.5, -3.0]]);
        let wall = site.until("sketch", 1).remove(0)["id"].take();
        site.choose("Cut out");
        site.drag(&[[-1.0, 0.1, -2.9], [0.0, 2.1, -2.9]]);
        let door = site
            .until("sketch", 2)
            .into_iter()
            .map(|mut it| it["id"].take())
            .find(|it| *it != wall)
            .unwrap();

        site.wendy.window().tap_key("b");
        site.wendy.press("Hinge", "Press what is to swing");
        site.click([-0.9, 1.1, -2.9]);
        site.click([-1.6, 1.1, -2.9]);
        assert_eq!(site.until("hinge", 1)[0]["parent"], door);
        site.wendy.press("Note", "It sticks");
        site.click([-0.5, 1.6, -2.9]);
        site.wendy.wait_to_see("Your keys go to it");
        site.wendy.window().write("W");
        site.until_label("W");
        site.wendy.window().tap_key("Escape");
        wait_for("the keys to be given back", || !site.wendy.sees("Your keys go to it"));

        ["Pen", "Broad"].into_iter().for_each(|word| site.choose(word));
        // From further off, the pen would draw in the air.
        site.hana.script().right.holding = Holding::Controller;
        site.hana.script().right.pose.position = Vec3::new(-0.5, 0.7, -2.75);
        site.drag(&[[-0.8, 0.5, -2.9], [-0.5, 0.9, -2.9], [-0.2, 0.5, -2.9]]);
        site.hana.script().right.holding = Holding::Nothing;
        assert_eq!(site.until("ink", 1)[0]["parent"], door);
        site.until_ink_is_seen(true);
        // Each takes back their own last step, whoever's came later.
        site.wendy.window().tap_key("ctrl+z");
        site.until_label("");
        site.choose("Undo");
        site.until_ink_is_seen(false);
        site.choose("Redo");
        site.wendy.window().tap_key("ctrl+y");
        site.until_label("W");
        site.until_ink_is_seen(true);

        site.wendy.press("Export", "A photo as PNG");
        for (word, file) in [("A photo as PNG", "png"), ("This space as GLB", "glb")] {
            let files = || std::fs::read_dir(homes[1].path().join("exports")).into_iter().flatten();
            site.wendy.press_beside(word, word, |_| {
                files().any(|it| it.unwrap().path().extension() == Some(file.as_ref()))
            });
        }
        let Site { hana, wendy, mut witness } = site;
        assert_equal_hashes(&mut [&mut witness]);
        let left = objects(&mut witness);
        for app in [wendy.app, hana.app] {
            assert!(!app.log().contains("differs"));
            app.stop();
        }

        let (_host, invite) = homes[0].host_empty();
        let mut witness = Agent::join(&invite, "Witness");
        assert_eq!(objects(&mut witness), left);
        witness.ask(json!({ "do": "set", "id": door, "spin": [0, 3, 0] }));
        wait_for("the door to swing on its hinge", || {
            let mut door = objects(&mut witness).into_iter().find(|it| it["id"] == door).unwrap();
            let at: Vec3 = serde_json::from_value(door["at"].take()).unwrap();
            let turn: glam::Quat = serde_json::from_value(door["rotation"].take()).unwrap();
            let hinge = at + turn * Vec3::new(1.015, 1.1, 0.1);
            turn.y.abs() > 0.1 && hinge.distance(Vec3::new(-0.985, 1.1, -2.9)) < 0.02
        });
    });
}

#[test]
fn five_thousand_strokes_and_five_thousand_shapes_take_under_two_hundred_draws() {
    Rig::default().run(|| {
        let home = Home::new();
        let (_host, invite) = home.host(&["--headless", "--template", "island"]);
        let mut agent = Agent::join(&invite, "Ann");
        let materials = ["matte", "glossy", "metal", "glass", "glow"];
        for index in 0..5000_usize {
            let at = Vec3::new((index % 100) as f32 * 0.2 - 10.0, 1.0 + (index / 100) as f32 * 0.2, -8.0);
            let color = format!("#{:06x}", index * 2_654_435 % 0x100_0000);
            let turn = |step: u8| f32::from(step) * 0.6 + index as f32;
            let points: Vec<_> = (0..30).map(|it| Vec3::new(turn(it).cos(), turn(it).sin(), f32::from(it) * 0.1) * 0.07).collect();
            agent.tell(json!({ "do": "create", "kind": "stroke", "at": at + Vec3::Z * 0.2, "points": points, "color": color }));
            let kind = ["box", "sphere", "cylinder", "cone", "sketch"][index % 5];
            let mut shape = json!({ "do": "create", "kind": kind, "at": at, "color": color, "material": materials[index / 5 % 5] });
            if kind == "sketch" {
                shape["outline"] = json!([[0, 0], [1, 0], [index % 7, 1]]);
            }
            shape["size"] = json!([0.12, 0.12, 0.12]);
            agent.tell(shape);
            (0..if index % 500 == 499 { 1000 } else { 0 }).for_each(|_| _ = agent.reply());
        }
        let file = home.path().join("shot.png");
        let shot = agent.ask(json!({ "do": "shot", "path": file, "from": [0, 4, 6], "toward": [0, 5, -8] }));
        println!("{shot}");
        assert!(shot["draws"].as_u64().unwrap() <= 200 && shot["triangles"].as_u64().unwrap() > 900_000, "{shot}");
    });
}
