//! The live screens that this person shares and watches in one world.
//!
//! A server is connected to only in [`Visit::share`], with an address that its user gave.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use glam::{UVec2, Vec3};
use tulgey_client::{Casts, Client, Role, Ticket};
use tulgey_screen::{Input, Sharing, State, Watching, keysym};
use tulgey_view::{Frame, Key, Operation};
use tulgey_world::{Kind, Message, ObjectId, Property, Share, World};

use crate::import::{Destination, WINDOW_THICKNESS_M};
use crate::visit::Visit;

const WIDTH_M: f32 = 1.6;
const TEND_EVERY: Duration = Duration::from_millis(100);
/// A screen that isn't drawn for this long is no longer received.
const WATCHED_FOR: Duration = Duration::from_secs(20);

struct Mine {
    sharing: Sharing,
    channel: u64,
    /// This is what decides. The world only tells the others.
    is_open: bool,
}

#[derive(Default)]
struct All {
    mine: HashMap<ObjectId, Mine>,
    watched: HashMap<ObjectId, (Share, Watching, Instant)>,
    /// Why sharing has stopped, until it has been told.
    endings: Vec<String>,
    is_tended: bool,
}

pub(crate) struct Screens {
    all: Mutex<All>,
    casts: Casts,
    client: Weak<Client<World>>,
}

impl Screens {
    pub(crate) fn new(client: &Arc<Client<World>>) -> Arc<Self> {
        Arc::new(Self {
            all: Mutex::default(),
            casts: client.casts(),
            client: Arc::downgrade(client),
        })
    }

    fn all(&self) -> MutexGuard<'_, All> {
        self.all.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn take_endings(&self) -> Vec<String> {
        std::mem::take(&mut self.all().endings)
    }

    /// Begins to watch it if need be.
    pub(crate) fn frame(self: &Arc<Self>, window: ObjectId, share: &Share) -> Option<Frame> {
        let mut all = self.all();
        let picture = match all.mine.get(&window).filter(|mine| mine.channel == share.channel) {
            Some(mine) => mine.sharing.picture(),
            None => self.watch(&mut all, window, share).picture(),
        }?;
        let tiles = picture.tiles.iter().map(|tile| (tile.at, tile.texture.clone())).collect();
        Some(Frame { pixels: picture.pixels, tiles })
    }

    fn watch<'a>(
        self: &Arc<Self>,
        all: &'a mut All,
        window: ObjectId,
        share: &Share,
    ) -> &'a Watching {
        self.start_tending(all);
        let is_same =
            |(was, ..): &(Share, _, _)| (was.by, was.channel) == (share.by, share.channel);
        let kept = all.watched.remove(&window).filter(is_same).map(|(_, watching, _)| watching);
        let watching =
            kept.unwrap_or_else(|| Watching::start(self.casts.clone(), share.channel, share.by));
        &all.watched.entry(window).or_insert((*share, watching, Instant::now())).1
    }

    pub(crate) fn operate(&self, window: ObjectId, operation: Operation) {
        let input = match operation {
            Operation::Pointer { at, buttons } => Input::Pointer { at, buttons },
            Operation::Key { key: Key::Letter(letter), is_down } => {
                Input::Key { keysym: keysym(letter), is_down }
            }
            Operation::Key { key: Key::Named(keysym), is_down } => Input::Key { keysym, is_down },
        };
        let all = self.all();
        match (all.mine.get(&window), all.watched.get(&window)) {
            (Some(mine), _) => mine.sharing.input(input),
            (None, Some((_, watching, _))) => watching.input(input),
            (None, None) => {}
        }
    }

    fn announce(&self, id: ObjectId, channel: u64, is_open: Option<bool>) -> Result<Ticket> {
        let client = self.client.upgrade().ok_or(tulgey_client::Error::Stopped)?;
        Ok(client.send(&Message::Share { id, channel, is_open })?)
    }

    pub(crate) fn allow(&self, window: ObjectId, is_open: bool) -> Result<Ticket> {
        let mut all = self.all();
        let mine = all.mine.get_mut(&window).context("You are not sharing a screen there.")?;
        mine.sharing.allow(is_open);
        mine.is_open = is_open;
        self.announce(window, mine.channel, Some(is_open))
    }

    pub(crate) fn stop(&self, window: ObjectId) -> Result<Ticket> {
        let mine =
            self.all().mine.remove(&window).context("You are not sharing a screen there.")?;
        self.announce(window, mine.channel, None)
    }

    /// Nobody goes on showing their screen in a world that they have left.
    pub(crate) fn stop_all(&self) {
        let mut all = self.all();
        all.mine.clear();
        all.watched.clear();
    }

    fn start_tending(self: &Arc<Self>, all: &mut All) {
        if !std::mem::replace(&mut all.is_tended, true) {
            let screens = Arc::downgrade(self);
            std::thread::spawn(move || {
                while screens.upgrade().and_then(|screens| screens.tend()).is_some() {
                    std::thread::sleep(TEND_EVERY);
                }
            });
        }
    }

    /// Keeps the world's word and this device's connections in agreement.
    fn tend(&self) -> Option<()> {
        self.all().watched.retain(|_, (.., drawn)| drawn.elapsed() < WATCHED_FOR);
        let client = self.client.upgrade()?;
        let windows: Vec<_> = self.all().mine.keys().copied().collect();
        for id in windows.into_iter().filter(|_| client.standing().connected) {
            client.settle().ok()?;
            let (is_there, share) = client
                .read(move |island| {
                    let is_there =
                        island.model().object(id).is_some_and(|it| it.kind == Kind::Screen);
                    (is_there, island.model().shares().get(&id).copied())
                })
                .ok()?;
            let mut all = self.all();
            let Some(mine) = all.mine.get(&id) else { continue };
            let why = match (mine.sharing.state(), share) {
                (State::Ended(why), _) => why,
                _ if !is_there => "Its window was closed.".into(),
                (_, Some(share)) if share.by != client.sender() => {
                    "Someone else is sharing there.".into()
                }
                // A lost link ends a share, as it does a grab.
                (_, None) => {
                    self.announce(id, mine.channel, Some(mine.is_open)).ok()?;
                    continue;
                }
                _ => continue,
            };
            if share.is_some_and(|share| share.by == client.sender()) {
                self.announce(id, mine.channel, None).ok()?;
            }
            all.mine.remove(&id);
            log::info!("Your screen is no longer shared. {why}");
            all.endings.push(format!("Your screen is no longer shared. {why}"));
        }
        Some(())
    }
}

impl Visit {
    /// Waits for the server, and leaves the world as it was unless that answers.
    pub(crate) fn share(
        &self,
        address: &str,
        password: Option<String>,
        window: Option<ObjectId>,
        to: Destination,
    ) -> Result<(ObjectId, Ticket)> {
        let role = self.client.standing().role.unwrap_or(Role::Viewer);
        ensure!(role >= Role::Editor, "A {role} can't share a screen. An editor can.");
        self.client
            .read(move |island| island.model().may_share(window))?
            .map_err(|why| anyhow!(why))?;
        let channel = getrandom::u64().map_err(|error| anyhow!("{error}"))?;
        let sharing = Sharing::start(self.client.casts(), channel, address, password);
        let pixels = loop {
            match sharing.state() {
                State::Connecting => std::thread::sleep(TEND_EVERY / 5),
                State::Live { pixels } => break UVec2::from(pixels).as_vec2(),
                State::Ended(why) => bail!(why),
            }
        };
        let size = (pixels * WIDTH_M / pixels.max_element())
            .extend(WINDOW_THICKNESS_M)
            .max(Vec3::splat(0.01));
        let name = vec![Property::Name("Screen".into())];
        let id =
            window.map_or_else(|| self.create(Kind::Screen, size, name, to).map(|it| it.0), Ok)?;
        let ticket = self.screens.announce(id, channel, Some(false))?;
        let mut all = self.screens.all();
        all.mine.insert(id, Mine { sharing, channel, is_open: false });
        self.screens.start_tending(&mut all);
        Ok((id, ticket))
    }
}
