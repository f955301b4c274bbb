//! Asks to be let into a listed world.

use std::sync::{Arc, Mutex};

use tokio::sync::oneshot;
use tulgey_teatime::Invite;
use tulgey_teatime::protocol::{Entropy, Farewell, KNOCK_PATIENCE, Knocking, Progress, Reach};

use crate::dial::{FIRST_CONTACT, dial};
use crate::driver::on_runtime;
use crate::line::Line;
use crate::{Device, Error, NearbyWorld, lock, random};

/// An admission comes with every grant.
const MAX_ANSWER_BYTES: usize = 16 << 20;

/// How far a knock has come. The last three are final.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum KnockState {
    /// For about two seconds.
    Ringing,
    /// The six digits that the editors inside see too. A world with nobody inside gives some as well.
    Code(String),
    /// The way in, now and later. It works only for the device that knocked.
    Admitted(Invite),
    /// Someone inside said no.
    Declined,
    /// Nobody answered in two minutes, or the knock was refused or cut off.
    Failed(Error),
}

/// A knock, on a thread of its own. Dropping it withdraws the knock.
///
/// Knock again only when a person asks for it: each knock gives whoever may be in between one more
/// guess at a code.
pub struct Knock {
    state: Arc<Mutex<KnockState>>,
    _held: oneshot::Sender<()>,
}

impl Knock {
    /// Rings at `world` as `name`, which is cut to one line of 64 characters.
    pub fn start(world: &NearbyWorld, device: &Device, name: &str) -> Self {
        let (reach, entropy) = (world.reach.clone(), &mut Entropy::new(random()));
        let knocking =
            Knocking::new(reach.clone(), world.island, device.key.clone(), name, entropy);
        let (state, (_held, dropped)) =
            (Arc::new(Mutex::new(KnockState::Ringing)), oneshot::channel());
        let shown = state.clone();
        let thread = std::thread::Builder::new().name("knock".into()).spawn(move || {
            let end = on_runtime(knock(reach, knocking, &shown, dropped)).flatten();
            *lock(&shown) = end.unwrap_or_else(KnockState::Failed);
        });
        if let Err(error) = thread {
            *lock(&state) = KnockState::Failed(error.into());
        }
        Self { state, _held }
    }

    /// How far it has come. It never waits.
    pub fn state(&self) -> KnockState {
        lock(&self.state).clone()
    }
}

async fn knock(
    reach: Reach,
    knocking: Knocking,
    shown: &Mutex<KnockState>,
    mut dropped: oneshot::Receiver<()>,
) -> Result<KnockState, Error> {
    let mut line = tokio::select! {
        line = dial(reach, FIRST_CONTACT) => line?,
        _ = &mut dropped => return Err(Error::Stopped),
    };
    let end = tokio::select! {
        end = converse(&mut line, knocking, shown) => end,
        () = tokio::time::sleep(KNOCK_PATIENCE) => Err(Error::Unanswered),
        _ = dropped => Err(Error::Stopped),
    };
    line.socket.hang_up().await;
    end
}

async fn converse(
    line: &mut Line,
    mut knocking: Knocking,
    shown: &Mutex<KnockState>,
) -> Result<KnockState, Error> {
    line.say(&knocking.request(&line.binding)).await;
    while let Some(frame) = line.hear(MAX_ANSWER_BYTES).await {
        match knocking.receive(frame)? {
            Progress::Code { code, reply } => {
                *lock(shown) = KnockState::Code(code);
                line.say(&reply).await;
            }
            Progress::Admitted(invite) => return Ok(KnockState::Admitted(invite)),
        }
    }
    match line.socket.farewell() {
        Some(Farewell::NotAdmitted) => Ok(KnockState::Declined),
        _ => Err(line.refusal()),
    }
}
