//! Gathers a window's events into one frame's input. However slow the frames, no click or tap is lost.

use std::collections::{HashSet, VecDeque};
use std::time::Duration;

use egui_winit::egui::{Context, PlatformOutput, ViewportId};
use glam::Vec2;
use tulgey_view::{Desk, View};
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{CursorGrabMode, Window};

use super::keys::Keys;

const RADIANS_A_POINT: f32 = 0.004;
const KEY_TURN_RADIANS_S: f32 = 1.8;
/// A touchpad reports points, where a wheel reports notches.
const POINTS_A_NOTCH: f32 = 40.0;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Looking {
    #[default]
    No,
    /// The cursor is locked in place, and the mouse reports its own movement.
    ByMouse,
    /// The platform has no lock, so the cursor's movement is used.
    ByCursor,
    /// The cursor is free, and where it is sets speed and turn.
    Steering,
}

pub(super) struct Controls {
    /// Text, clipboard and input method, for the panels.
    typing: egui_winit::State,
    /// What the view said in the last frame.
    menu_has_keys: bool,
    steers_by_cursor: bool,
    /// By place on the keyboard, so that W, A, S and D are together in every layout.
    down: HashSet<KeyCode>,
    tapped: HashSet<KeyCode>,
    keys: Keys,
    is_pasting: bool,
    cursor: Option<Vec2>,
    /// Changes of the left button with where they happened. Each gets a frame of its own.
    clicks: VecDeque<(bool, Option<Vec2>)>,
    pressed: bool,
    left_window: bool,
    looking: Looking,
    look: Vec2,
    wheel: f32,
    help_hidden: bool,
    last_frame: Duration,
}

impl Controls {
    pub(super) fn new(window: &Window) -> Self {
        let typing =
            egui_winit::State::new(Context::default(), ViewportId::ROOT, window, None, None, None);
        let (menu_has_keys, steers_by_cursor, down, tapped, cursor, clicks, pressed) =
            Default::default();
        let (left_window, looking, look, wheel, help_hidden, last_frame) = Default::default();
        Self {
            typing,
            menu_has_keys,
            steers_by_cursor,
            down,
            tapped,
            keys: Keys::default(),
            is_pasting: false,
            cursor,
            clicks,
            pressed,
            left_window,
            looking,
            look,
            wheel,
            help_hidden,
            last_frame,
        }
    }

    pub(super) fn obey(&mut self, window: &Window, asked: PlatformOutput) {
        self.typing.handle_platform_output(window, asked);
        if matches!(self.looking, Looking::ByMouse | Looking::ByCursor) {
            window.set_cursor_visible(false);
        }
    }

    pub(super) fn window_event(&mut self, event: &WindowEvent, window: &Window) {
        _ = self.typing.on_window_event(window, event);
        let scale = window.scale_factor() as f32;
        let is_command = self.typing.egui_input().modifiers.command;
        if let WindowEvent::KeyboardInput { event, is_synthetic: false, .. } = event {
            self.keys.hear(event);
        }
        match event {
            WindowEvent::KeyboardInput { .. } if self.menu_has_keys => self.down.clear(),
            // X11 replays keys that are down as the window gains focus, which must unmute nobody.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if !event.repeat => {
                match event.physical_key {
                    PhysicalKey::Code(KeyCode::KeyH | KeyCode::F1) => {
                        self.help_hidden ^= event.state.is_pressed()
                    }
                    // With Alt, a key goes back or home, and must not turn the person too.
                    _ if self.typing.egui_input().modifiers.alt && event.state.is_pressed() => {}
                    // Ctrl with V pastes, and must not open the microphone.
                    _ if is_command && event.state.is_pressed() => {
                        let is_v = match event.logical_key.to_text().filter(|it| it.is_ascii()) {
                            Some(letter) => letter.eq_ignore_ascii_case("v"),
                            None => event.physical_key == KeyCode::KeyV,
                        };
                        self.is_pasting |= is_v;
                    }
                    // It opens the chat, and what is typed before the next frame is for that.
                    PhysicalKey::Code(KeyCode::Enter | KeyCode::NumpadEnter) => {
                        self.menu_has_keys = event.state.is_pressed()
                    }
                    PhysicalKey::Code(key) if event.state.is_pressed() => {
                        self.down.insert(key);
                        self.tapped.insert(key);
                    }
                    PhysicalKey::Code(key) => _ = self.down.remove(&key),
                    PhysicalKey::Unidentified(_) => {}
                }
            }
            WindowEvent::CursorMoved { position, .. } => {
                let cursor = Vec2::new(position.x as f32, position.y as f32);
                if let (Looking::ByCursor, Some(before)) = (self.looking, self.cursor) {
                    self.look += (cursor - before) / scale * RADIANS_A_POINT;
                }
                self.cursor = Some(cursor);
            }
            WindowEvent::CursorEntered { .. } => self.left_window = false,
            WindowEvent::CursorLeft { .. } => self.left_window = true,
            WindowEvent::MouseInput { button: MouseButton::Left, state, .. } => {
                self.clicks.push_back((state.is_pressed(), self.cursor));
            }
            WindowEvent::MouseInput { button: MouseButton::Right, state, .. } => {
                self.set_looking(state.is_pressed(), window)
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => {
                self.wheel += notches
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(by), .. } => {
                self.wheel += by.y as f32 / scale / POINTS_A_NOTCH;
            }
            // What is let go of in another window is never reported to this one.
            WindowEvent::Focused(false) => {
                self.down.clear();
                self.keys.release_all();
                self.clicks.push_back((false, self.cursor));
                self.set_looking(false, window);
            }
            _ => {}
        }
    }

    pub(super) fn take_paste(&mut self) -> bool {
        std::mem::take(&mut self.is_pasting)
    }

    pub(super) fn mouse_moved(&mut self, (x, y): (f64, f64)) {
        if self.looking == Looking::ByMouse {
            self.look += Vec2::new(x as f32, y as f32) * RADIANS_A_POINT;
        }
    }

    fn set_looking(&mut self, on: bool, window: &Window) {
        if on && self.steers_by_cursor {
            self.looking = Looking::Steering;
            return;
        }
        let locked =
            window.set_cursor_grab(if on { CursorGrabMode::Locked } else { CursorGrabMode::None });
        window.set_cursor_visible(!on);
        self.looking = match (on, locked) {
            (false, _) => Looking::No,
            (true, Ok(())) => Looking::ByMouse,
            (true, Err(_)) => Looking::ByCursor,
        };
    }

    /// Call it after each frame, before any more events.
    pub(super) fn follow(&mut self, view: &View) {
        (self.menu_has_keys, self.steers_by_cursor) =
            (view.wants_keys(), view.preferences().steer_by_cursor);
    }

    pub(super) fn frame(&mut self, window: &Window, now: Duration) -> Desk {
        use KeyCode::*;
        let typed = self.typing.egui_input_mut();
        let (events, modifiers) = (std::mem::take(&mut typed.events), typed.modifiers);
        let dt = now
            .saturating_sub(std::mem::replace(&mut self.last_frame, now))
            .as_secs_f32()
            .min(0.25);
        let held = |key| self.down.contains(&key) || self.tapped.contains(&key);
        let axis = |less, more| f32::from(held(more)) - f32::from(held(less));
        let turn = KEY_TURN_RADIANS_S * dt;
        let (pressed, cursor) = self.clicks.pop_front().unwrap_or((self.pressed, self.cursor));
        let desk = Desk {
            size: window.inner_size().into(),
            scale: window.scale_factor() as f32,
            cursor: cursor.filter(|_| {
                !self.left_window || pressed || self.pressed || self.looking == Looking::Steering
            }),
            pressed,
            walk: Vec2::new(axis(KeyA, KeyD), axis(KeyS, KeyW)),
            run: held(ShiftLeft) || held(ShiftRight),
            look: std::mem::take(&mut self.look)
                + Vec2::new(axis(ArrowLeft, ArrowRight), axis(ArrowUp, ArrowDown)) * turn,
            twist: axis(KeyE, KeyQ) * turn,
            wheel: std::mem::take(&mut self.wheel),
            help: !self.help_hidden,
            figures: self.tapped.contains(&F3),
            mute: self.tapped.contains(&KeyM),
            talk: held(KeyV),
            steering: self.looking == Looking::Steering,
            events,
            modifiers,
            keys: std::mem::take(&mut self.keys.operations),
        };
        self.pressed = pressed;
        self.tapped.clear();
        desk
    }
}
