//! What a frame loop works with, whatever it draws on.

use std::time::{Duration, Instant};

use anyhow::Result;
use tulgey_audio::Equipment;
use tulgey_render::{Renderer, Stats};
use tulgey_scene::{Soundscape, Texels, Texture};
use tulgey_view::{Input, Output, Portrait, Preferences, Request, View};

use crate::files;
use crate::fonts::FontSearch;
use crate::frames::{Drawn, Figures, Governor, Quality, Stage, Stopwatch};
use crate::home::{Entered, Home};
use crate::lobby::Steward;

/// It is scaled down from this, which smooths it.
const PORTRAIT_PIXELS: f32 = 256.0;
const PHOTO: [u32; 2] = [1920, 1080];

pub(crate) struct Stay {
    pub(crate) view: View,
    pub(crate) steward: Steward,
    equipment: Equipment,
    /// Whether the system lets the microphone be opened. It may ask the person.
    pub(crate) may_record: Box<dyn FnMut() -> bool>,
    fonts: FontSearch,
    /// They are acted on at the start of the next frame.
    requests: Vec<Request>,
    began: Instant,
    /// The frame loop starts it.
    pub(crate) stopwatch: Stopwatch,
    last_drawn: Option<Instant>,
    governor: Governor,
    figures: Figures,
}

impl Stay {
    pub(crate) fn new(
        home: Home,
        Entered { visit, mailbox, known }: Entered,
        preferences: Preferences,
    ) -> Self {
        let equipment = Equipment::start();
        visit.talk_through(&equipment);
        Self {
            view: View::new(visit.me(), mailbox, visit.clone(), preferences.clone()),
            steward: Steward::new(home, visit, known, preferences),
            equipment,
            may_record: Box::new(|| true),
            fonts: FontSearch::start(),
            requests: Vec::new(),
            began: Instant::now(),
            stopwatch: Stopwatch::default(),
            last_drawn: None,
            governor: Governor::default(),
            figures: Figures::default(),
        }
    }

    pub(crate) fn now(&self) -> Duration {
        self.began.elapsed()
    }

    /// Work that is not saved, or the world for the others in it.
    pub(crate) fn would_lose_by_quitting(&self) -> bool {
        let lobby = self.steward.lobby();
        lobby.unsaved > 0 || (lobby.here.is_hosted && self.view.has_company())
    }

    /// As if it had been chosen in the menu.
    pub(crate) fn ask(&mut self, request: Request) {
        self.requests.push(request);
    }

    pub(crate) fn frame(&mut self, now: Duration, input: Input<'_>) -> &mut Output {
        self.stopwatch.lap(Stage::Input);
        self.requests.drain(..).for_each(|request| self.steward.obey(request, &mut self.view));
        self.steward.attend(&mut self.view, &self.equipment);
        self.fonts.serve(&mut self.view);
        self.equipment.report(self.view.equipment());
        self.stopwatch.lap(Stage::Lobby);
        let output = self.view.frame(now, input, self.steward.lobby());
        self.stopwatch.lap(Stage::View);
        self.requests.append(&mut output.requests);
        self.equipment.obey(&output.equipment, &mut self.may_record);
        match input {
            Input::Away => self.equipment.play(&Soundscape::default()),
            _ => self.equipment.play(&output.sound),
        }
        self.stopwatch.lap(Stage::Sound);
        output
    }

    /// Takes note of what a frame has cost, and gives the quality for the next.
    /// `RUST_LOG=frames=trace` logs that cost.
    pub(crate) fn drawn(&mut self, drawn: Drawn) -> Quality {
        self.stopwatch.lap(Stage::Draw);
        let interval =
            self.last_drawn.replace(Instant::now()).map_or(drawn.budget, |it| it.elapsed());
        let (Stats { draws, triangles }, had) = (drawn.stats, self.governor.quality());
        log::trace!(
            target: "frames",
            "Frame: {}, gpu {}, draws {draws}, triangles {triangles}, resolution {:.0}{}",
            self.stopwatch,
            drawn.gpu.unwrap_or_default().as_micros(),
            had.resolution * 100.0,
            if self.view.is_waiting() { ", waiting for a file" } else { "" },
        );
        if !self.view.preferences().shows_figures {
            self.figures = Figures::default();
        } else if let Some(words) = self.figures.note(
            (interval, self.stopwatch.total()),
            (drawn, had),
            self.steward.link_figures(),
        ) {
            *self.view.figures() = words;
        }
        match self.view.preferences().keeps_full_picture {
            true => self.governor = Governor::default(),
            false => self.governor.note(drawn.gpu, interval, drawn.budget),
        }
        self.view.set_detail(self.governor.quality().detail);
        self.governor.quality()
    }

    /// Call it after each frame has been drawn.
    pub(crate) fn take_photo(&mut self, renderer: &mut Renderer) {
        if std::mem::take(&mut self.steward.wants_photo) {
            let (scene, eye) = self.view.snapshot(PHOTO[0] as f32 / PHOTO[1] as f32);
            let picture = renderer.picture(scene, &eye, PHOTO).map_err(anyhow::Error::from);
            self.steward.write_out(" photo", "png", move || files::png(PHOTO, &picture?.rgba));
        } else if let Some(Portrait { portal, scene, eye, aspect }) = self.view.portrait() {
            let size = [aspect.min(1.0), aspect.recip().min(1.0)]
                .map(|side| (side * PORTRAIT_PIXELS) as u32);
            match renderer.picture(scene, &eye, size) {
                Ok(picture) => {
                    self.steward.depict(portal, Texture::new(size, Texels::Rgba, picture.rgba))
                }
                Err(why) => log::warn!("A portal gets no picture. {why}"),
            }
        }
    }

    /// Saves and leaves. Fails if the visit had been ended from the other side.
    pub(crate) fn end(self) -> Result<()> {
        // Saving may take seconds, in which nobody expects to be heard.
        drop(self.equipment);
        self.steward.end()
    }
}
