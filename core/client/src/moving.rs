//! Taking an island to another reflector: from the old one, or from this replica if that is gone.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use tulgey_teatime::protocol::*;
use tulgey_teatime::{AssetHash, Failure, IfThere, Invite, Model, ReflectorLink, Role};

use crate::dial::{FIRST_CONTACT, dial};
use crate::driver::on_own_thread;
use crate::shared::Command;
use crate::{Client, Error, NearbyWorld, random};

/// How long a move is waited for with no reflector in touch.
const OUT_OF_TOUCH: Duration = Duration::from_secs(20);

/// What has come of [`Client::take_over`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Salvaged {
    /// This client's invite, at the new reflector.
    pub invite: Invite,
    /// The assets that the island names and this device lacks.
    pub missing: Vec<AssetHash>,
}

fn refusal<M: Model>(farewell: &Farewell, link: &ReflectorLink) -> Error {
    match Failure::of(farewell, M::NAME, M::VERSION) {
        _ if *farewell == Farewell::Occupied => Error::Occupied,
        Some(failure) => failure.into(),
        None => Error::BrokeOff(link.reach.addresses.join(" or ")),
    }
}

/// These wait, so they must not be called from the event callback.
impl<M: Model> Client<M> {
    /// An editor or owner has the island moved, with its assets, while people carry on. The old
    /// reflector must be able to reach the new one, and from then on forwards every old invite.
    /// It returns once this client is at the new one, with its invite there.
    pub fn move_to(&self, link: &ReflectorLink, if_there: IfThere) -> Result<Invite, Error> {
        let order = self.order(link, if_there)?;
        self.shared.state().hindrance = None;
        let moves = self.standing().moves;
        _ = self.shared.commands.send(Command::Move(Some(order)));
        let outcome = self.wait_to_be_at(link, moves);
        _ = self.shared.commands.send(Command::Move(None));
        outcome
    }

    /// An editor or owner has a reflector carry on from this replica and this device's cache, as
    /// the island's own is gone. That one knows nothing of it, so the island has two histories if
    /// it comes back. Others follow with [`Client::follow`], or a new invite.
    pub fn take_over(&self, link: &ReflectorLink, if_there: IfThere) -> Result<Salvaged, Error> {
        let (order, (answer, answered)) = (self.order(link, if_there)?, mpsc::channel());
        _ = self.shared.commands.send(Command::Salvage(answer));
        let salvage = answered.recv().map_err(|_| Error::Stopped)?;
        let salvage =
            salvage.ok_or_else(|| Error::Unfit("this replica is still loading".into()))?;
        let salvage = salvage.map_err(|why| Error::Unfit(why.to_string()))?;
        let farewell = on_own_thread(async {
            let mut line = dial(link.reach.clone(), FIRST_CONTACT).await?;
            line.say(&Request::Adopt(order.into())).await;
            line.say(&salvage).await;
            line.socket.connection.closed().await;
            Ok(line.socket.farewell().unwrap_or(Farewell::Retry))
        })?;
        if farewell != Farewell::Founded {
            return Err(refusal::<M>(&farewell, link));
        }
        let moves = self.standing().moves;
        _ = self.shared.commands.send(Command::Redirect(link.reach.clone()));
        let (invite, mut missing) = (self.wait_to_be_at(link, moves)?, Vec::new());
        for hash in self.read(|island| island.model().assets())? {
            match self.assets().get(hash, || false) {
                Ok(bytes) => self.assets().add(bytes).and_then(|_| self.assets().saved())?,
                Err(_) => missing.push(hash),
            }
        }
        Ok(Salvaged { invite, missing })
    }

    /// Connects from now on to where this same island is listed, as after someone has taken over.
    /// What has not been saved is sent there. It doesn't wait.
    pub fn follow(&self, world: &NearbyWorld) {
        if world.island == self.invite().island {
            _ = self.shared.commands.send(Command::Redirect(world.reach.clone()));
        }
    }

    fn order(&self, link: &ReflectorLink, if_there: IfThere) -> Result<Order, Error> {
        let Invite { reach, island, .. } = self.invite();
        if self.standing().role < Some(Role::Editor) {
            return Err(Error::MayNotMove);
        } else if reach.fingerprint == link.reach.fingerprint {
            return Err(Error::AlreadyThere);
        }
        Ok(Order::new(island, (link, if_there), &self.device.key, &mut Entropy::new(random())))
    }

    fn wait_to_be_at(&self, link: &ReflectorLink, moves: u32) -> Result<Invite, Error> {
        let mut in_touch = Instant::now();
        let is_there = |state: &crate::shared::State| {
            let at = state.reach.as_ref().map(|it| it.fingerprint);
            state.standing.connected
                && state.standing.moves > moves
                && at == Some(link.reach.fingerprint)
        };
        loop {
            self.shared
                .wait_at_most(Duration::from_secs(1), |it| is_there(it) || it.hindrance.is_some());
            let mut state = self.shared.state();
            in_touch = if state.standing.connected { Instant::now() } else { in_touch };
            let failure = match state.hindrance.take() {
                _ if is_there(&state) => break,
                Some(Hindrance::Forbidden) => Error::MayNotMove,
                Some(Hindrance::Busy) => Error::MoveIsBlocked,
                Some(Hindrance::Unreachable) => {
                    Error::NoWayThere(link.reach.addresses.join(" or "))
                }
                Some(Hindrance::Refused(farewell)) => refusal::<M>(&farewell, link),
                None if state.ended.is_some() => state.ended.clone().unwrap_or(Error::Stopped),
                None if in_touch.elapsed() > OUT_OF_TOUCH => Error::MoveIsUnsettled,
                None => continue,
            };
            return Err(failure);
        }
        Ok(self.invite())
    }
}
