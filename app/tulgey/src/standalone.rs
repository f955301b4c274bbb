//! The app on a headset that has no command line and no window.

use std::path::PathBuf;

use anyhow::Result;
use tulgey_headset::Headset;
use tulgey_reflector::DEFAULT_LISTEN;
use tulgey_view::Request;
use tulgey_world::Template;

use crate::home::Home;
use crate::stay::Stay;
use crate::{settings, worlds};

/// What the platform knows as the app starts.
pub struct Launch {
    /// Where keys and worlds live.
    pub data: PathBuf,
    /// Where exports go and imports come from.
    pub files: PathBuf,
    pub name: Option<String>,
    /// The world to go straight on to.
    pub invite: Option<String>,
}

/// What the platform asks while the app runs.
pub enum Wish {
    /// Go where this link leads.
    Open(String),
    Quit,
}

/// Hosts the home world, and returns when the person quits or the session ends. `wishes` is called
/// once a frame, and while the headset sleeps.
pub fn wear(
    mut headset: Headset,
    launch: Launch,
    mut wishes: impl FnMut() -> Option<Wish>,
) -> Result<()> {
    let preferences = settings::read(&launch.data, launch.name.as_deref()).or_else(|why| {
        log::warn!("{why}");
        settings::read(&launch.data, None)
    })?;
    let home = Home::open(&launch.data, launch.files, DEFAULT_LISTEN)?;
    let mut known = home.hosted(None, || worlds::begin(Template::Island))?;
    // A class's own worlds would crowd their teacher's out of the list.
    known.unlisted |= launch.invite.is_some();
    let entered = home.enter(known, &preferences.name)?;
    let mut stay = Stay::new(home, entered, preferences);
    stay.view.show_nearby_worlds();
    launch.invite.into_iter().for_each(|link| stay.ask(Request::Open(link)));
    let worn = crate::headset::run(&mut headset, &mut stay, |_, stay, _| match wishes() {
        Some(Wish::Open(link)) => stay.ask(Request::Open(link)),
        Some(Wish::Quit) => stay.steward.quit(),
        None => {}
    });
    worn.and(stay.end())
}
