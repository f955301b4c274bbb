//! The app on a headset that has no command line and no window.

use std::path::PathBuf;

use anyhow::Result;
use tulgey_headset::Headset;
use tulgey_reflector::DEFAULT_LISTEN;
use tulgey_view::Request;
use tulgey_world::Template;

use crate::home::Home;
use crate::settings;
use crate::stay::Stay;
use crate::worlds::{self, Known};

/// What the platform knows as the app starts.
pub struct Launch {
    /// Where keys and worlds live.
    pub data: PathBuf,
    /// Where exports go and imports come from.
    pub files: PathBuf,
    pub name: Option<String>,
    /// The world to go straight on to.
    pub invite: Option<String>,
    /// Whether the microphone may be opened. It is called each frame while that is wanted, and may
    /// ask the person, but not wait for them.
    pub may_record: Box<dyn FnMut() -> bool>,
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
    let enter = |mut known: Known| {
        // A class's own worlds would crowd their teacher's out of the list.
        known.unlisted |= launch.invite.is_some();
        home.enter(known, &preferences.name)
    };
    let (entered, fault) =
        match home.hosted(None, || worlds::begin(Template::Island)).and_then(enter) {
            Ok(entered) => (entered, None),
            Err(why) => (home.stand_in(enter)?, Some(why)),
        };
    let mut stay = Stay::new(home, entered, preferences);
    stay.may_record = launch.may_record;
    stay.view.show_nearby_worlds();
    fault.into_iter().for_each(|why| stay.view.say(why.to_string()));
    launch.invite.into_iter().for_each(|link| stay.ask(Request::Open(link)));
    let worn = crate::headset::run(&mut headset, &mut stay, |_, stay, _| match wishes() {
        Some(Wish::Open(link)) => stay.ask(Request::Open(link)),
        Some(Wish::Quit) => stay.steward.quit(),
        None => {}
    });
    worn.and(stay.end())
}
