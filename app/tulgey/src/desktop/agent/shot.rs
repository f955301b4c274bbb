//! The agent's camera.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use glam::Vec3;
use serde::Deserialize;
use tulgey_render::{Renderer, Stats};
use tulgey_scene::{Eye, Fov, Pose};
use tulgey_view::{Mailbox, Preferences, View};

use crate::files;
use crate::fonts::SystemFonts;
use crate::home::Home;
use crate::portals::Horizon;
use crate::visit::Visit;

const VERTICAL_FOV: f32 = 60_f32.to_radians();
const EYES_APART_M: f32 = 0.063;
/// Someone who stands still sends their head and hands once a second.
const PRESENCE_WITHIN: Duration = Duration::from_millis(1200);
/// A file that nobody is sending is given up on within seconds. This is for one that only trickles.
const FILES_WITHIN: Duration = Duration::from_secs(600);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Shot {
    path: PathBuf,
    from: Vec3,
    toward: Vec3,
    pixels: Option<[u32; 2]>,
    #[serde(default)]
    stereo: bool,
}

/// Its view and renderer are made at the first shot, so that other agents need no Vulkan.
pub(super) struct Camera {
    mailbox: Option<Mailbox>,
    made: Instant,
    fonts: SystemFonts,
    horizon: Horizon,
    ready: Option<(View, Renderer)>,
}

impl Camera {
    pub(super) fn new(mailbox: Mailbox, home: Arc<Home>) -> Self {
        Self {
            horizon: Horizon::new(home),
            mailbox: Some(mailbox),
            made: Instant::now(),
            fonts: SystemFonts::default(),
            ready: None,
        }
    }

    pub(super) fn take(&mut self, shot: &Shot, visit: &Visit) -> Result<Stats> {
        let direction =
            (shot.toward - shot.from).try_normalize().filter(|_| shot.from.length() < 1e5);
        let direction = direction
            .context("\"from\" and \"toward\" must be two different points within 100 km.")?;
        let size = shot.pixels.unwrap_or([1280, 720]);
        ensure!(!size.contains(&0), "A picture has at least one pixel each way.");
        if self.ready.is_none() {
            let renderer = Renderer::new()?;
            self.ready = self.mailbox.take().map(|mailbox| {
                (View::new(visit.me(), mailbox, visit.clone(), Preferences::default()), renderer)
            });
            std::thread::sleep(PRESENCE_WITHIN.saturating_sub(self.made.elapsed()));
        }
        let (view, renderer) = self.ready.as_mut().context("The camera is broken.")?;
        let (head, fov) = (
            Pose::looking(shot.from, direction),
            Fov::symmetric(VERTICAL_FOV, size[0] as f32 / size[1] as f32),
        );
        let eye = |side: f32| Eye {
            stage_from_eye: head * Pose::at(Vec3::X * side * EYES_APART_M / 2.0),
            fov,
        };
        // Looking asks for the files, and shows which letters the names need.
        let began = Instant::now();
        view.photograph(head);
        let mut heard_by = began;
        while (view.is_waiting() || Instant::now() < heard_by)
            && began.elapsed() < FILES_WITHIN
            && visit.check().is_ok()
        {
            self.horizon.attend(view, visit.island(), |far| {
                if far.client.read(|it| it.model().people().is_empty()) == Ok(false) {
                    heard_by = Instant::now() + PRESENCE_WITHIN;
                }
            });
            std::thread::sleep(Duration::from_millis(15));
            view.photograph(head);
        }
        for letter in view.wanted_letters() {
            self.fonts.find(letter).into_iter().for_each(|face| view.add_typeface(face));
        }
        let scene = view.photograph(head);
        let picture = match shot.stereo {
            true => renderer.stereo_picture(scene, &[eye(-1.0), eye(1.0)], size),
            false => renderer.picture(scene, &eye(0.0), size),
        };
        // The next picture is of the other worlds as they are then.
        self.horizon.clear(view);
        let picture = picture?;
        files::write(&shot.path, &files::png([picture.width, picture.height], &picture.rgba)?)?;
        Ok(picture.stats)
    }
}
