//! Chooses between headset, window and neither, and keeps a person in a world until they quit.

use std::time::{Duration, Instant};

use anyhow::Result;
use tulgey_audio::Speaker;
use tulgey_client::{Device, Event, Invite, Options};
use tulgey_headset::Headset;
use tulgey_view::View;

use crate::stop::Stop;
use crate::visit::Visit;
use crate::window::{Desktop, NoDisplay};

#[derive(Clone, Copy)]
pub(crate) enum Mode {
    Xr,
    Desktop,
    Headless,
}

pub(crate) enum Screen {
    Headset(Box<Headset>),
    Window(Box<Desktop>),
    None,
}

/// What a frame loop works with, whatever it draws on.
pub(crate) struct Stay<'a> {
    pub(crate) view: View,
    pub(crate) speaker: Speaker,
    visit: &'a Visit,
    stop: &'a Stop,
    began: Instant,
}

impl Stay<'_> {
    pub(crate) fn now(&self) -> Duration {
        self.began.elapsed()
    }

    pub(crate) fn is_over(&self) -> bool {
        self.stop.is_asked() || self.visit.check().is_err()
    }
}

impl Screen {
    /// With no `mode`, takes the best there is. Only someone `hosting` is any use with no display.
    pub(crate) fn open(mode: Option<Mode>, hosting: bool) -> Result<Self> {
        match mode {
            Some(Mode::Xr) => Ok(Self::Headset(Box::new(Headset::open()?))),
            Some(Mode::Desktop) => Ok(Self::Window(Box::new(Desktop::open()?))),
            Some(Mode::Headless) => Ok(Self::None),
            None => Self::open(Some(Mode::Xr), hosting).or_else(|why| {
                log::debug!("{why}");
                match Self::open(Some(Mode::Desktop), hosting) {
                    Err(error) if hosting && error.is::<NoDisplay>() => {
                        log::info!("There is no headset and no display, so the world is hosted without one.");
                        Ok(Self::None)
                    }
                    opened => opened,
                }
            }),
        }
    }

    /// `entered` is called once the world is live.
    pub(crate) fn enter(
        self,
        invite: &Invite,
        device: &Device,
        name: String,
        stop: &Stop,
        entered: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let (visit, mailbox) = Visit::begin(invite, device, name, Options::default(), |event| {
            if let Event::Outcome(_, Err(why)) = event {
                log::info!("Refused: {why}");
            }
        })?;
        stop.defer();
        entered()?;
        let stay = || Stay {
            view: visit.view(mailbox),
            speaker: Speaker::start(),
            visit: &visit,
            stop,
            began: Instant::now(),
        };
        let shown = match self {
            Self::Headset(headset) => in_headset(*headset, stay()),
            Self::Window(desktop) => desktop.run(&mut stay()),
            Self::None => {
                while !stop.is_asked() && visit.check().is_ok() {
                    std::thread::sleep(Duration::from_millis(100));
                }
                Ok(())
            }
        };
        let result = shown.and(visit.check());
        visit.end();
        result
    }
}

/// When the headset goes away, the person stays in the world, in a window.
fn in_headset(headset: Headset, mut stay: Stay<'_>) -> Result<()> {
    let worn = crate::headset::run(headset, &mut stay);
    if stay.is_over() {
        return worn;
    }
    let Ok(desktop) = Desktop::open() else { return worn };
    worn.err().into_iter().for_each(|error| log::warn!("{error}"));
    stay.view.say("The headset has stopped, so you are still here, in a window.".into());
    desktop.run(&mut stay)
}
