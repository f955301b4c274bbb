//! Answers Android's events. Its main thread waits for each answer, so they must keep coming.

use std::time::{Duration, Instant};

use android_activity::input::{InputEvent, Keycode};
use android_activity::{AndroidApp, InputStatus, MainEvent, PollEvent};
use tulgey::Wish;

use crate::java::Java;
use crate::lifecycle::{Event, Lifecycle, Stage};

/// Only on Android XR do hands need a permission that is asked for at run time.
const ANDROID_XR: &str = "android.software.xr.api.openxr";
const HANDS: &str = "android.permission.HAND_TRACKING";

/// How long Android is given to make the window, or to show its question.
const ANDROID_TIMEOUT: Duration = Duration::from_secs(2);
const WAITING_POLL: Duration = Duration::from_millis(50);

pub(crate) struct Activity<'a> {
    app: &'a AndroidApp,
    java: &'a Java<'a>,
    lifecycle: Lifecycle,
}

impl<'a> Activity<'a> {
    pub(crate) fn new(app: &'a AndroidApp, java: &'a Java<'a>) -> Self {
        Self { app, java, lifecycle: Lifecycle::new(java.task_link().ok().flatten()) }
    }

    pub(crate) fn is_destroyed(&self) -> bool {
        self.lifecycle.stage() == Stage::Destroyed
    }

    /// A runtime may need Android's main thread in order to connect, so that has to be done with
    /// resuming and with making the window.
    pub(crate) fn wait_until_in_front(&mut self) {
        self.wait(Duration::MAX, |this| this.lifecycle.stage() == Stage::InFront);
        self.wait(ANDROID_TIMEOUT, |this| this.app.native_window().is_some());
    }

    /// Returns once the person has answered, as hands are set up with the session. After a refusal
    /// there are still controllers.
    pub(crate) fn ask_for_hands(&mut self) {
        let ask = || -> jni::errors::Result<bool> {
            let is_needed = self.java.has_feature(ANDROID_XR)? && !self.java.is_permitted(HANDS)?;
            if is_needed {
                self.java.ask_for(HANDS)?;
            }
            Ok(is_needed)
        };
        match ask() {
            Ok(false) => {}
            // A `NativeActivity` isn't told the answer, but it is paused while the question shows.
            Ok(true) => {
                self.wait(ANDROID_TIMEOUT, |this| this.lifecycle.stage() == Stage::Behind);
                self.wait_until_in_front();
            }
            Err(error) => log::warn!("The permission for hands can't be asked for: {error}"),
        }
    }

    /// Call it once a frame. It doesn't wait.
    pub(crate) fn wish(&mut self) -> Option<Wish> {
        self.answer(Duration::ZERO);
        if self.is_destroyed() {
            return Some(Wish::Quit);
        }
        self.lifecycle.new_link(|| self.java.task_link().ok().flatten()).map(Wish::Open)
    }

    fn wait(&mut self, patience: Duration, is_over: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !is_over(self) && !self.is_destroyed() && start.elapsed() < patience {
            self.answer(WAITING_POLL);
        }
    }

    fn answer(&mut self, timeout: Duration) {
        if self.is_destroyed() {
            return;
        }
        self.app.poll_events(Some(timeout), |event| {
            let event = match event {
                PollEvent::Main(MainEvent::Resume { .. }) => Event::Resume,
                PollEvent::Main(MainEvent::Pause) => Event::Pause,
                PollEvent::Main(MainEvent::Destroy) => Event::Destroy,
                _ => return,
            };
            log::info!("The activity was told to {event:?}.");
            self.lifecycle.handle(event);
        });
        // Input comes through OpenXR, but Android takes an app that leaves its own unread for hung.
        if let Ok(mut input) = self.app.input_events_iter() {
            while input.next(|event| match event {
                // Left to Android, this would close the app.
                InputEvent::KeyEvent(key) if key.key_code() == Keycode::Back => {
                    InputStatus::Handled
                }
                _ => InputStatus::Unhandled,
            }) {}
        }
    }
}
