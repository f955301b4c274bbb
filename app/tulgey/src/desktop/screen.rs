//! Chooses between headset, window and neither, and keeps a person in a world until they quit.

use std::time::Duration;

use anyhow::Result;
use tulgey_headset::Headset;
use tulgey_view::Preferences;

use super::cli::Presence;
use super::stop::Stop;
use super::window::{Desktop, Mirror, NoDisplay, event_loop};
use crate::home::{Entered, Home};
use crate::stay::Stay;

#[derive(Clone, Copy)]
pub(super) enum Mode {
    Xr,
    Desktop,
    Headless,
}

#[derive(Default)]
pub(super) struct Start {
    /// They have named no world, so a headset offers them those nearby.
    pub(super) is_browsing: bool,
    /// Why they are not in the world that they wanted.
    pub(super) fault: Option<anyhow::Error>,
}

pub(super) enum Screen {
    Headset { headset: Box<Headset>, mirrored: bool },
    Window(Box<Desktop>),
    None,
}

impl Screen {
    /// Unless one is chosen, takes the best there is. Only someone `hosting` is any use with no display.
    pub(super) fn open(presence: &Presence, hosting: bool) -> Result<Self> {
        let headset = || {
            Ok(Self::Headset { headset: Box::new(Headset::open()?), mirrored: !presence.no_mirror })
        };
        let window = || Ok(Self::Window(Box::new(Desktop::open(event_loop()?)?)));
        match presence.mode.chosen() {
            Some(Mode::Xr) => headset(),
            Some(Mode::Desktop) => window(),
            Some(Mode::Headless) => Ok(Self::None),
            None => headset().or_else(|why: anyhow::Error| {
                log::debug!("{why}");
                match window() {
                    Err(error) if hosting && error.is::<NoDisplay>() => {
                        log::info!("There is no headset and no display, so the world is hosted without one.");
                        Ok(Self::None)
                    }
                    opened => opened,
                }
            }),
        }
    }

    pub(super) fn show(
        self,
        home: Home,
        entered: Entered,
        preferences: Preferences,
        Start { is_browsing, fault }: Start,
        stop: &Stop,
    ) -> Result<()> {
        let stay = |home, entered, preferences| {
            let mut stay = Stay::new(home, entered, preferences);
            if let Some(why) = fault {
                stay.view.show_nearby_worlds();
                stay.view.say(why.to_string());
            }
            stay
        };
        match self {
            Self::Headset { headset, mirrored } => {
                let mut stay = stay(home, entered, preferences);
                if is_browsing {
                    stay.steward.offer_nearby_worlds();
                }
                let shown = in_headset(*headset, mirrored, &mut stay, stop);
                shown.and(stay.end())
            }
            Self::Window(desktop) => {
                let mut stay = stay(home, entered, preferences);
                let shown = desktop.run(&mut stay, stop);
                shown.and(stay.end())
            }
            Self::None => unseen(&home, entered, stop),
        }
    }
}

fn unseen(home: &Home, Entered { visit, mut known, .. }: Entered, stop: &Stop) -> Result<()> {
    while !stop.is_asked() && visit.check().is_ok() {
        std::thread::sleep(Duration::from_millis(100));
        home.log_forks(&visit);
        if visit.client.standing().connected {
            known = home.relocate(&visit.client, known)?;
        }
    }
    let result = visit.check();
    visit.end();
    result
}

/// When the headset goes away, the person stays in the world, in a window.
fn in_headset(mut headset: Headset, mirrored: bool, stay: &mut Stay, stop: &Stop) -> Result<()> {
    let mut events = event_loop().ok();
    let mut mirror = mirrored.then(Mirror::default);
    let worn = crate::headset::run(&mut headset, stay, |headset, stay, head| {
        let closed = mirror.as_mut().zip(events.as_mut()).is_some_and(|(mirror, events)| {
            mirror.show(events, headset.renderer_mut(), head.map(|head| (stay.view.scene(), head)))
        });
        if closed || stop.is_asked() {
            stay.steward.quit();
        }
    });
    // The window's surface belongs to the headset's device.
    drop(mirror);
    drop(headset);
    let Some(Ok(desktop)) = events.filter(|_| !stay.steward.has_quit()).map(Desktop::open) else {
        return worn;
    };
    worn.err().into_iter().for_each(|error| log::warn!("{error}"));
    stay.view.say("The headset has stopped, so you are still here, in a window.".into());
    desktop.run(stay, stop)
}
