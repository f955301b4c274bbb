//! What a frame loop works with, whatever it draws on.

use std::time::{Duration, Instant};

use anyhow::Result;
use tulgey_audio::Equipment;
use tulgey_render::Renderer;
use tulgey_scene::{Soundscape, Texels, Texture};
use tulgey_view::{Input, Output, Portrait, Preferences, Request, View};

use crate::files;
use crate::fonts::FontSearch;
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
        self.requests.drain(..).for_each(|request| self.steward.obey(request, &mut self.view));
        self.steward.attend(&mut self.view, &self.equipment);
        self.fonts.serve(&mut self.view);
        self.equipment.report(self.view.equipment());
        let output = self.view.frame(now, input, self.steward.lobby());
        self.requests.append(&mut output.requests);
        self.equipment.obey(&output.equipment, &mut self.may_record);
        match input {
            Input::Away => self.equipment.play(&Soundscape::default()),
            _ => self.equipment.play(&output.sound),
        }
        output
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
