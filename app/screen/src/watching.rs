//! A watcher's side: from a cast to pictures. It talks to nothing but the reflector.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use tokio::sync::oneshot;
use tokio::time::{MissedTickBehavior, sleep_until};
use tulgey_client::{CastState, Casts, Reception, Sender};

use crate::canvas::Canvas;
use crate::cell::Unpacker;
use crate::error::Error;
use crate::input::{HOLDING_EVERY, Input, MAX_KEYS_DOWN, Reply};
use crate::sharing::{BETWEEN_PICTURES, GATHER_FOR};
use crate::{Picture, State, lock};

#[derive(Default)]
struct Held {
    keys: BTreeSet<u32>,
    buttons: bool,
}

struct Shared {
    reception: Reception,
    picture: Mutex<Option<Arc<Picture>>>,
    held: Mutex<Held>,
    failure: Mutex<Option<String>>,
}

/// Someone else's screen. Dropping it stops the watching.
pub struct Watching {
    shared: Arc<Shared>,
    _wanted: oneshot::Sender<()>,
}

impl Watching {
    /// Shows what `sharer`, and nobody else, shares on `channel`, now or later.
    pub fn start(casts: Casts, channel: u64, sharer: Sender) -> Self {
        let (reception, (picture, held, failure)) =
            (casts.watch(sharer, channel), Default::default());
        let shared = Arc::new(Shared { reception, picture, held, failure });
        let ((_wanted, unwanted), working, failing) =
            (oneshot::channel(), shared.clone(), shared.clone());
        let work = async move {
            tokio::select! {
                _ = unwanted => {}
                () = working.watch() => {}
            }
        };
        let failed = move |error| *lock(&failing.failure) = Some(Error::System(error).to_string());
        crate::spawn("watching", work, failed);
        Self { shared, _wanted }
    }

    /// `Connecting` also while the sharer is away or has stopped, as they may come back.
    pub fn state(&self) -> State {
        match (lock(&self.shared.failure).clone(), self.shared.reception.state(), self.picture()) {
            (Some(why), ..) => State::Ended(why),
            (_, CastState::Ended(error), _) => State::Ended(error.to_string()),
            (_, CastState::Live, Some(picture)) => State::Live { pixels: picture.pixels },
            _ => State::Connecting,
        }
    }

    /// The last whole picture.
    pub fn picture(&self) -> Option<Arc<Picture>> {
        lock(&self.shared.picture).clone()
    }

    /// Sends mouse or keyboard to the sharer, who passes it on only if they allow that.
    pub fn input(&self, input: Input) {
        let mut held = lock(&self.shared.held);
        match input {
            Input::Pointer { buttons, .. } => held.buttons = buttons != 0,
            Input::Key { keysym, is_down: false } => _ = held.keys.remove(&keysym),
            Input::Key { keysym, .. } if held.keys.len() < MAX_KEYS_DOWN => {
                _ = held.keys.insert(keysym)
            }
            Input::Key { .. } => {}
        }
        // A viewer's goes nowhere, and neither does one that is too far behind.
        _ = self.shared.reception.reply(Reply::Input(input).encode());
    }
}

impl Shared {
    async fn watch(&self) {
        let (mut canvas, mut unpacker) = (None::<Canvas>, Unpacker::new());
        let (mut due, mut not_before) = (None::<Instant>, Instant::now());
        let mut ticks = tokio::time::interval(HOLDING_EVERY);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                part = self.reception.part() => {
                    let Some((slot, part)) = part else { return };
                    let Some((layout, pixels)) = unpacker.unpack(slot, &part) else { continue };
                    canvas.take_if(|canvas| canvas.layout.number < layout.number);
                    let canvas = canvas.get_or_insert_with(|| Canvas::new(layout));
                    if canvas.layout == layout && canvas.paint(slot, &pixels) {
                        due.get_or_insert(not_before.max(Instant::now() + GATHER_FOR));
                    }
                }
                () = sleep_until(due.unwrap_or(not_before).into()), if due.is_some() => {
                    let began = Instant::now();
                    if let Some(picture) = canvas.as_mut().and_then(Canvas::picture) {
                        // The old one is freed after the lock.
                        let _old = lock(&self.picture).replace(Arc::new(picture));
                    }
                    (due, not_before) = (None, began + BETWEEN_PICTURES.max(2 * began.elapsed()));
                }
                _ = ticks.tick() => self.say_what_is_held(),
            }
        }
    }

    fn say_what_is_held(&self) {
        let held = lock(&self.held);
        if held.buttons || !held.keys.is_empty() {
            let (keys, buttons) = (held.keys.iter().copied().collect(), held.buttons);
            _ = self.reception.reply(Reply::Holding { keys, buttons }.encode());
        }
    }
}
