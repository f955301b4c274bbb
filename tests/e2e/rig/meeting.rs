//! A headset and a window in one world.

use std::time::Instant;

use glam::{Quat, Vec2, Vec3};
use serde_json::json;
use tulgey_headset::Side;

use super::{host_in_headset, is_green};
use crate::agent::{Agent, assert_equal_hashes};
use crate::programs::{Home, Running, refusal_of};
use crate::support::{Button, Holding, Picture, Rig, Script, Window, wait_for, wait_for_some};

const REST: Vec3 = Vec3::new(0.0, 0.25, -2.0);
const LIFTED: Vec3 = Vec3::new(0.0, 1.6, -2.0);
const SWING_RADIANS_S: f32 = 2.0;
const HAND: Side = Side::Right;

struct Meeting {
    script: Script,
    headset: Running,
    desktop: Running,
    window: Window,
    witness: Agent,
    block: String,
    _homes: [Home; 2],
}

impl Meeting {
    fn begin() -> Self {
        let (homes, mut script) = ([Home::new(), Home::new()], Script::connect());
        script.left.holding = Holding::Untracked;
        script.send();
        let (headset, invite) = host_in_headset(&homes[0], "empty");
        let join = ["join", &invite, "--desktop", "--name", "Wendy"];
        let desktop = Running::start(&mut homes[1].tulgey(&join));
        let window = Window::find("^Tulgey");
        window.resize(480, 270);
        window.tap_key("h");
        let mut witness = Agent::join(&invite, "Witness");
        let block = witness.create(json!({ "physics": true, "color": "#00ff00", "at": REST }));
        Self { script, headset, desktop, window, witness, block, _homes: homes }
    }

    /// Waits for the window to show the block at `at`, as seen from where its person arrived.
    #[track_caller]
    fn window_shows(&self, at: Vec3) -> Vec2 {
        let (from_eye, size) = (at - Vec3::new(1.0, 1.6, 1.9), self.window.size());
        let focal = size.y / 2.0 / 30_f32.to_radians().tan();
        let expected = size / 2.0 + Vec2::new(from_eye.x, -from_eye.y) / -from_eye.z * focal;
        wait_for_some("the window to show the block", || {
            Picture::of_desktop().centre_of(is_green).filter(|it| it.distance(expected) < 6.0)
        })
    }

    fn put_block_back(&mut self) -> Vec2 {
        let back = json!({ "do": "set", "id": self.block, "at": REST, "rotation": Quat::IDENTITY });
        self.witness.ask(back);
        self.window_shows(REST)
    }

    /// Points the open hand at the block, and selects once `is_ready`.
    fn select_block(&mut self, what: &str, is_ready: impl FnMut() -> bool) {
        self.script.hand(HAND).select(false);
        let at = self.witness.object(&self.block).at;
        self.script.point_at(HAND, at);
        self.script.send();
        wait_for(what, is_ready);
        self.script.hand(HAND).select(true);
        self.script.send();
    }

    fn held_by(&mut self, name: &str) {
        let holder = Some(self.witness.meet(name));
        self.witness.until(&self.block, "the grab", |block| block.held_by == holder);
    }

    fn throw_from_headset(&mut self, holding: Holding) {
        let on_screen = self.put_block_back();
        self.script.hand(HAND).holding = holding;
        self.select_block("the window to outline what the headset points at", || {
            let is_white = |pixel: [u8; 3]| pixel.iter().all(|part| *part > 225);
            Picture::of_desktop().around(on_screen, 28).count(is_white) > 20
        });
        self.held_by("Hana");

        self.script.point_at(HAND, LIFTED);
        self.script.send();
        let is_up =
            |block: &crate::agent::Object| block.at.y > 1.2 && block.velocity.length() < 0.01;
        let held = self.witness.until(&self.block, "the lift", is_up).at;
        self.window_shows(held);

        // The arm swings on until the release is heard, however slow the frames are.
        let start = Instant::now();
        wait_for("the release", || {
            let angle = start.elapsed().as_secs_f32() * SWING_RADIANS_S;
            self.script.point_at(HAND, Quat::from_rotation_y(-angle) * LIFTED);
            self.script.hand(HAND).select(angle < 0.4);
            self.script.send();
            self.witness.object(&self.block).held_by.is_none()
        });
        // What is only dropped stays at arm's length. What is thrown leaves along the tangent.
        let reach = |at: Vec3| at.with_y(0.0).length();
        self.witness.until(&self.block, "the block to land far off", |block| {
            block.at.y < 0.5 && reach(block.at) > reach(held) + 0.5
        });
    }
}

#[test]
fn a_controller_and_a_bare_hand_throw_and_then_the_window_locks_them_out() {
    Rig::default().run(|| {
        let mut meeting = Meeting::begin();
        meeting.throw_from_headset(Holding::Controller);
        meeting.throw_from_headset(Holding::Nothing);

        let on_screen = meeting.put_block_back();
        meeting.window.move_mouse_to(on_screen);
        meeting.window.press(Button::Left);
        meeting.held_by("Wendy");
        meeting.select_block("the headset to show the block as someone else's", || {
            let is_pink = |[red, green, blue]: [u8; 3]| red - red / 4 > green && blue > green;
            let [eye, _] = Picture::of_headset().eyes();
            eye.around(Vec2::new(240.0, 460.0), 70).count(is_pink) > 20
        });
        meeting.script.point_at(HAND, LIFTED);
        meeting.headset.wait_for_log("Wendy is holding that.");
        meeting.script.send();

        let Meeting { window, witness, block, .. } = &mut meeting;
        (0..3).for_each(|_| window.click(Button::WheelUp));
        let pushed = witness.until(block, "the wheel to push", |it| it.at.z < REST.z - 1.0);
        assert!(pushed.at.y < 0.4 && pushed.held_by == Some(witness.meet("Wendy")));
        window.release(Button::Left);
        witness.until(block, "the window to let go", |it| it.held_by.is_none());

        assert_equal_hashes(&mut [witness]);
        for program in [meeting.desktop, meeting.headset] {
            assert_eq!(program.log().matches("no sound").count(), 1);
            assert!(!program.log().contains("differs"));
            program.stop();
        }
    });
}

#[test]
fn a_window_walks_and_looks_and_is_seen_doing_so_from_the_headset() {
    Rig::default().run(|| {
        let mut meeting = Meeting::begin();
        meeting.script.head.rotation = Quat::from_rotation_y(180_f32.to_radians());
        meeting.script.right.holding = Holding::Untracked;
        meeting.script.send();
        let before = meeting.window_shows(REST);
        let is_hana = |[red, green, blue]: [u8; 3]| red > 150 && red - 60 > green && green > blue;
        wait_for("the window to show Hana", || Picture::of_desktop().count(is_hana) > 100);

        let wendy = || {
            let is_wendy = |[red, _, blue]: [u8; 3]| blue > 150 && red < blue / 2;
            let [eye, _] = Picture::of_headset().eyes();
            eye.around(Vec2::new(240.0, 520.0), 240).centre_of(is_wendy)
        };
        let arrived = wait_for_some("the headset to show Wendy", wendy);
        meeting.window.move_mouse_to(before);
        meeting.window.press(Button::Right);
        wait_for("the window to turn right", || {
            meeting.window.move_mouse_by(Vec2::new(10.0, 0.0));
            Picture::of_desktop().centre_of(is_green).is_none_or(|now| now.x < before.x - 20.0)
        });
        meeting.window.release(Button::Right);
        wait_for("Wendy to walk", || {
            meeting.window.tap_key("s");
            wendy().is_none_or(|now| now.distance(arrived) > 30.0)
        });
    });
}

#[test]
fn a_window_without_a_vulkan_driver_is_refused() {
    Rig { validate: false, ..Rig::default() }.run(|| {
        let home = Home::new();
        let mut host = home.tulgey(&["--desktop"]);
        let why = refusal_of(host.env("VK_DRIVER_FILES", home.path().join("none.json")));
        assert!(why.contains("Vulkan driver"), "{why}");
    });
}
