//! The sharer's side: from a VNC server to a cast, and back.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::{mpsc, watch};
use tokio::time::{MissedTickBehavior, sleep, sleep_until};
use tulgey_client::{Bytes, Cast, CastState, Casts};
use vnc::{VncClient, VncEvent, X11Event};

use crate::address::Address;
use crate::cell::{Layout, Packer};
use crate::controls::{Controls, Who};
use crate::error::Error;
use crate::frame::Frame;
use crate::input::{Input, Reply};
use crate::{Picture, lock, server};

/// At most 30 pictures a second.
pub(crate) const BETWEEN_PICTURES: Duration = Duration::from_millis(33);
/// One update's pieces come apart, and nothing marks the last.
pub(crate) const GATHER_FOR: Duration = Duration::from_millis(4);
const TICK: Duration = Duration::from_millis(250);
const MAX_WAITING_INPUTS: usize = 4096;
/// How long the last releases are given to reach the server.
const LINGER: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum State {
    #[default]
    Connecting,
    Live {
        pixels: [u32; 2],
    },
    /// With the cause and the cure.
    Ended(String),
}

#[derive(Default)]
struct Shown {
    state: State,
    picture: Option<Arc<Picture>>,
    refused: u64,
}

/// A screen that this device shares. Dropping it stops that. The clipboard is never shared.
pub struct Sharing {
    shown: Arc<Mutex<Shown>>,
    is_allowed: watch::Sender<bool>,
    inputs: mpsc::Sender<Input>,
}

impl Sharing {
    /// Connects to the VNC server at `address`, which must be one that this user named: `host`,
    /// `host:1` for a display, `host:5901` or `host::5901` for a port, or a `vnc://` link.
    pub fn start(casts: Casts, channel: u64, address: &str, password: Option<String>) -> Self {
        let (shown, address) = (Arc::<Mutex<Shown>>::default(), Address::parse(address));
        let (is_allowed, allowed) = watch::channel(false);
        let (inputs, own) = mpsc::channel(MAX_WAITING_INPUTS);
        let (ending, showing, wanted) = (shown.clone(), shown.clone(), allowed.clone());
        let end = move |error: Error| lock(&ending).state = State::Ended(error.to_string());
        let share = async move {
            let (address, mut wanted) = (address.ok_or(Error::NotAnAddress)?, wanted);
            let client = tokio::select! {
                client = server::connect(&address, password) => client?,
                _ = wanted.wait_for(|_| false) => return Ok(()),
            };
            let (cast, packer, controls) =
                (casts.cast(channel), Packer::new(), Controls::default());
            Relay { client, cast, packer, frame: None, controls, shown: showing }
                .run(allowed, own)
                .await
        };
        let failed = end.clone();
        let work = async move { share.await.unwrap_or_else(end) };
        crate::spawn("sharing", work, move |error| failed(Error::System(error)));
        Self { shown, is_allowed, inputs }
    }

    pub fn state(&self) -> State {
        lock(&self.shown).state.clone()
    }

    /// Whether others' mouse and keyboard are passed on. At first they aren't, and a viewer's never
    /// are. When it is withdrawn, what they hold down is let go.
    pub fn allow(&self, is_allowed: bool) {
        self.is_allowed.send_if_modified(|was| std::mem::replace(was, is_allowed) != is_allowed);
    }

    /// How many of others' inputs have come while they weren't allowed.
    pub fn refused(&self) -> u64 {
        lock(&self.shown).refused
    }

    /// The sharer's own mouse and keyboard.
    pub fn input(&self, input: Input) {
        // Only a server that has stalled lets the queue fill.
        _ = self.inputs.try_send(input);
    }

    /// The last whole picture.
    pub fn picture(&self) -> Option<Arc<Picture>> {
        lock(&self.shown).picture.clone()
    }
}

struct Relay {
    client: VncClient,
    cast: Cast,
    packer: Packer,
    frame: Option<Frame>,
    controls: Controls,
    shown: Arc<Mutex<Shown>>,
}

impl Relay {
    async fn run(
        mut self,
        allowed: watch::Receiver<bool>,
        own: mpsc::Receiver<Input>,
    ) -> Result<(), Error> {
        let result = self.relay(allowed, own).await;
        let held = self.controls.release(|_, _| true);
        if !held.is_empty() && self.pass(held).await.is_ok() {
            sleep(LINGER).await;
        }
        result
    }

    async fn relay(
        &mut self,
        mut allowed: watch::Receiver<bool>,
        mut own: mpsc::Receiver<Input>,
    ) -> Result<(), Error> {
        let mut ticks = tokio::time::interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let (mut due, mut not_before) = (None::<Instant>, Instant::now());
        loop {
            let inputs = tokio::select! {
                changed = allowed.changed() => match changed {
                    // Input may be taken before the news that it is allowed.
                    Ok(()) if *allowed.borrow() => continue,
                    Ok(()) => self.controls.release(|who, _| who != Who::Sharer),
                    Err(_) => return Ok(()),
                },
                // The server says its size before anything else.
                Some(input) = own.recv(), if self.frame.is_some() => {
                    Vec::from_iter(self.controls.take(Who::Sharer, Reply::Input(input), Instant::now()))
                }
                Some((from, bytes)) = self.cast.reply(), if self.frame.is_some() => {
                    let is_allowed = *allowed.borrow();
                    Vec::from_iter(self.hear(Who::Watcher(from), &bytes, is_allowed))
                }
                event = self.client.recv_event() => {
                    self.take(event.map_err(|_| Error::Closed)?).await?;
                    due.get_or_insert(not_before.max(Instant::now() + GATHER_FOR));
                    continue;
                }
                () = sleep_until(due.unwrap_or(not_before).into()), if due.is_some() => {
                    let began = Instant::now();
                    server::send(&self.client, X11Event::Refresh).await?;
                    self.publish()?;
                    // A film on a slow processor gets fewer pictures, and leaves it half free.
                    (due, not_before) = (None, began + BETWEEN_PICTURES.max(2 * began.elapsed()));
                    continue;
                }
                _ = ticks.tick() => {
                    if let CastState::Ended(error) = self.cast.state() {
                        return Err(error.into());
                    }
                    // An empty update uses up a request, and shows as no event.
                    server::send(&self.client, X11Event::Refresh).await?;
                    self.controls.release_quiet(Instant::now())
                }
            };
            self.pass(inputs).await?;
        }
    }

    fn hear(&mut self, who: Who, bytes: &[u8], is_allowed: bool) -> Option<Input> {
        let reply = Reply::decode(bytes)?;
        if !is_allowed {
            lock(&self.shown).refused += u64::from(matches!(reply, Reply::Input(_)));
            return None;
        }
        self.controls.take(who, reply, Instant::now())
    }

    async fn pass(&self, inputs: Vec<Input>) -> Result<(), Error> {
        let Some(frame) = &self.frame else { return Ok(()) };
        for input in inputs {
            server::send(&self.client, server::event(input, frame.layout().size())).await?;
        }
        Ok(())
    }

    async fn take(&mut self, event: VncEvent) -> Result<(), Error> {
        let drawn = match (event, &mut self.frame) {
            (VncEvent::SetResolution(screen), frame) => {
                let layout = Layout::new([screen.width, screen.height]).ok_or(Error::Size)?;
                let Some(old) = frame.replace(Frame::new(layout)) else { return Ok(()) };
                // What has left the screen must not stay on the reflector for newcomers.
                for slot in old.layout().whole().slots().filter(|it| layout.cell(*it).is_none()) {
                    self.cast.set(slot, Bytes::new())?;
                }
                return server::send(&self.client, X11Event::FullRefresh).await;
            }
            (VncEvent::RawImage(to, bytes), Some(frame)) => frame.draw(to, &bytes),
            (VncEvent::Copy(to, from), Some(frame)) => frame.copy(to, from),
            (VncEvent::Error(_), _) => None,
            _ => Some(()),
        };
        drawn.ok_or(Error::Garbled)
    }

    fn publish(&mut self) -> Result<(), Error> {
        let Some(frame) = &mut self.frame else { return Ok(()) };
        let mut has_changed = false;
        for (slot, part) in frame.changes(&mut self.packer) {
            self.cast.set(slot, part.into())?;
            has_changed = true;
        }
        if has_changed && let Some(picture) = frame.canvas.picture() {
            let mut shown = lock(&self.shown);
            shown.state = State::Live { pixels: picture.pixels };
            let old = shown.picture.replace(Arc::new(picture));
            // Freeing the old one must not keep a frame's thread waiting for the lock.
            drop((shown, old));
        }
        Ok(())
    }
}
