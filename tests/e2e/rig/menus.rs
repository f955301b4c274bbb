//! Works an app's panels by what they say.

use std::f32::consts::PI;

use glam::{Quat, Vec2, Vec3};
use tulgey_headset::Side;
use tulgey_scene::Pose;

use crate::programs::Running;
use crate::support::{Button, Holding, Picture, Script, Window, wait_for, wait_for_some};

pub(super) enum Hands {
    Mouse(Window),
    Scripted(Box<Script>),
}

pub(super) struct Person {
    pub(super) app: Running,
    pub(super) hands: Hands,
}

impl Person {
    pub(super) fn at_window(app: Running) -> Self {
        let window = Window::find("^Tulgey");
        window.resize(560, 400);
        Self { app, hands: Hands::Mouse(window) }
    }

    pub(super) fn window(&self) -> &Window {
        let Hands::Mouse(window) = &self.hands else { panic!("there is no window") };
        window
    }

    pub(super) fn script(&mut self) -> &mut Script {
        let Hands::Scripted(script) = &mut self.hands else { panic!("there is no headset") };
        script
    }

    pub(super) fn sees(&self, text: &str) -> bool {
        self.app.words().iter().any(|(words, _)| words.contains(text))
    }

    #[track_caller]
    pub(super) fn wait_to_see(&self, text: &str) {
        wait_for(&format!("{text:?} to be shown"), || self.sees(text));
    }

    #[track_caller]
    pub(super) fn open_menu(&mut self) {
        wait_for("the panels to close", || self.app.words().is_empty());
        match &mut self.hands {
            Hands::Mouse(window) => window.tap_key("Escape"),
            Hands::Scripted(script) if script.right.holding == Holding::Nothing => {
                let palm_to_face = Quat::from_rotation_y(PI) * Quat::from_rotation_x(PI / 2.0);
                script.right.pose =
                    script.head * Pose::new(Vec3::new(0.0, -0.08, -0.3), palm_to_face);
                script.send();
            }
            Hands::Scripted(script) => {
                script.right.menu = true;
                script.send();
            }
        }
        self.wait_to_see("My worlds");
        if let Hands::Scripted(script) = &mut self.hands {
            script.right.menu = false;
        }
    }

    /// Presses the `word` that is nearest to the text `beside`, and waits to see `then`.
    #[track_caller]
    pub(super) fn press_beside(&mut self, word: &str, beside: &str, then: impl Fn(&Self) -> bool) {
        let at = wait_for_some(&format!("{word:?} beside {beside:?}"), || {
            let words = self.app.words();
            let near = words.iter().find(|(text, _)| text == beside)?.1;
            let all = words.iter().filter(|(text, _)| text == word).map(|(_, at)| *at);
            all.min_by(|a, b| (a.y - near.y).abs().total_cmp(&(b.y - near.y).abs()))
        });
        match &self.hands {
            Hands::Mouse(window) => {
                window.move_mouse_to(Vec2::new(at.x, window.size().y - at.y));
                window.click(Button::Left);
            }
            Hands::Scripted(_) => self.pinch(at),
        }
        wait_for(&format!("{word:?} to take effect"), || then(self));
    }

    #[track_caller]
    pub(super) fn press(&mut self, word: &str, then: &str) {
        self.press_beside(word, word, |person| person.sees(then));
    }

    /// A script has no way to know that a frame has seen it, but for what the headset then shows.
    fn pinch(&mut self, at: Vec3) {
        let script = self.script();
        let from_eye = script.head.inverse() * at + Vec3::X * 0.0315;
        let pixel = Picture::in_eye(from_eye);
        if script.right.holding == Holding::Controller {
            script.right.pose.position = script.head * Vec3::new(0.2, -0.3, -0.2);
        }
        script.point_at(Side::Right, at);
        let is_cursor = |[red, green, blue]: [u8; 3]| red > 200 && green > 140 && blue < 110;
        let is_pressed = |[red, green, blue]: [u8; 3]| red < 140 && green > 190 && blue > 210;
        for (down, shows) in [(false, is_cursor as fn(_) -> _), (true, is_pressed)] {
            script.right.select(down);
            script.send();
            wait_for("the button to answer the hand", || {
                Picture::seen_by(script).eyes()[0].around(pixel, 9).count(shows) > 2
            });
        }
        script.right.select(false);
        script.send();
    }
}
