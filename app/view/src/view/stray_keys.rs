//! Keys that were meant for a note or a live screen that has gone. They must not walk or unmute.

use std::time::Duration;

use egui::Event;
use tulgey_world::ObjectId;

use super::{Input, View};

/// Keys are given back after a pause this long.
const PAUSE: Duration = Duration::from_millis(1500);
const NOTE_GONE: &str =
    "The note that you were writing in has gone. If it was deleted, it is in the bin.";
const SCREEN_GONE: &str = "That screen no longer takes your keys.";

#[derive(Default)]
pub(super) struct StrayKeys {
    /// What had the keys at the end of the last frame.
    pub(super) target: Option<ObjectId>,
    pub(super) ignored_until: Option<Duration>,
}

impl View {
    /// Call it after the news, and before anything hears this frame's keys.
    pub(super) fn catch_stray_keys(&mut self, input: Input<'_>, now: Duration) {
        let (visit, is_writing) = (&self.visits[0], self.writer.is_some());
        let is_lost = self.stray_keys.target.take().is_some_and(|id| {
            if is_writing { visit.object(id).is_none() } else { !visit.may_operate(id) }
        });
        self.stray_keys.ignored_until.take_if(|until| now >= *until);
        if is_lost {
            self.writer = None;
            self.say(if is_writing { NOTE_GONE } else { SCREEN_GONE }.into());
        }
        let Input::Desk(desk) = input else { return };
        let is_typing = desk.events.iter().any(|it| matches!(it, Event::Text(_)));
        if is_lost || (is_typing && self.stray_keys.ignored_until.is_some()) {
            self.stray_keys.ignored_until = Some(now + PAUSE);
        }
    }
}
