//! What a frame loop works with, whatever it draws on.

use std::time::{Duration, Instant};

use anyhow::Result;
use tulgey_audio::Speaker;
use tulgey_scene::Soundscape;
use tulgey_view::{Input, Output, Preferences, Request, View};

use crate::fonts::FontSearch;
use crate::home::{Entered, Home};
use crate::lobby::Steward;

pub(crate) struct Stay {
    pub(crate) view: View,
    pub(crate) steward: Steward,
    speaker: Speaker,
    fonts: FontSearch,
    /// They are acted on at the start of the next frame.
    requests: Vec<Request>,
    began: Instant,
}

impl Stay {
    pub(crate) fn new(
        home: Home,
        Entered { visit, mailbox, known }: Entered,
        preferences: Preferences,
    ) -> Self {
        Self {
            view: View::new(visit.me(), mailbox, visit.clone(), preferences.clone()),
            steward: Steward::new(home, visit, known, preferences),
            speaker: Speaker::start(),
            fonts: FontSearch::start(),
            requests: Vec::new(),
            began: Instant::now(),
        }
    }

    pub(crate) fn now(&self) -> Duration {
        self.began.elapsed()
    }

    /// As if it had been chosen in the menu.
    pub(crate) fn ask(&mut self, request: Request) {
        self.requests.push(request);
    }

    pub(crate) fn frame(&mut self, now: Duration, input: Input<'_>) -> &mut Output {
        self.requests.drain(..).for_each(|request| self.steward.obey(request, &mut self.view));
        self.steward.attend(&mut self.view);
        self.fonts.serve(&mut self.view);
        let output = self.view.frame(now, input, self.steward.lobby());
        self.requests.append(&mut output.requests);
        match input {
            Input::Away => self.speaker.play(&Soundscape::default()),
            _ => self.speaker.play(&output.sound),
        }
        output
    }

    /// Saves and leaves. Fails if the visit had been ended from the other side.
    pub(crate) fn end(self) -> Result<()> {
        self.steward.end()
    }
}
