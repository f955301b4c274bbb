//! A client's side connection, for assets and casts. It is made when it is first needed, and from
//! then on follows the replica's connection to wherever the reflector is.

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use quinn::{Connection, RecvStream, SendStream};
use tokio::runtime::Handle;
use tokio::sync::{oneshot, watch};
use tulgey_teatime::protocol::*;
use tulgey_teatime::{IslandId, Model, Sender};

use crate::line::{Socket, Traffic, dial_address};
use crate::{Error, background};

const DIAL_FOR: Duration = Duration::from_secs(10);
const REDIAL_EVERY: Duration = Duration::from_millis(200);

/// How the replica's connection stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Route {
    Lost,
    /// The binding tells one connection from the next.
    Up(SocketAddr, Fingerprint, Binding),
    Ended,
}

/// What the replica knows of keys and roles.
pub(crate) struct Access {
    pub(crate) keys: Keyring,
    pub(crate) roster: Roster,
    pub(crate) is_watching: bool,
}

#[derive(Clone)]
enum Link {
    Down,
    Up(Connection),
    /// The reflector is from before side connections.
    TooOld,
}

/// Who calls.
#[derive(Clone)]
pub(crate) struct Caller {
    pub(crate) island: IslandId,

    pub(crate) device: KeyPair,
    pub(crate) sender: Sender,
}

struct Running {
    runtime: Handle,
    link: watch::Receiver<Link>,
    /// The thread outlasts everyone who could use its timers.
    _alive: oneshot::Sender<()>,
}

pub(crate) struct Side {
    pub(crate) caller: Caller,
    pub(crate) route: watch::Sender<Route>,
    pub(crate) access: watch::Sender<Option<Arc<Access>>>,
    running: OnceLock<Result<Running, Error>>,
}

impl Side {
    pub(crate) fn new(caller: Caller) -> Self {
        let (route, access) = (watch::Sender::new(Route::Lost), watch::Sender::new(None));
        Self { caller, route, access, running: OnceLock::new() }
    }

    /// Takes over what has changed in the replica, whose connection leads along `route`.
    pub(crate) fn follow<M: Model>(&self, replica: &Replica<M>, route: Route) {
        let (Some((roster, keys)), is_watching) = (replica.access(), replica.is_watching()) else {
            return;
        };
        let is_known = |known: &Arc<Access>| {
            known.is_watching == is_watching && known.roster.grants().len() == roster.grants().len()
        };
        if !self.access.borrow().as_ref().is_some_and(is_known) {
            let access = Access { keys: keys.clone(), roster: roster.clone(), is_watching };
            self.access.send_replace(Some(Arc::new(access)));
        }
        let route = if replica.standing().connected { route } else { Route::Lost };
        if *self.route.borrow() != route {
            self.route.send_replace(route);
        }
    }

    pub(crate) fn access(&self) -> Arc<Access> {
        self.access.borrow().clone().expect("a client that has joined has its keys")
    }

    fn running(&self) -> Result<&Running, Error> {
        let start = || {
            let (_alive, gone) = oneshot::channel();
            let (runtime, _) = background::start("side", async { _ = gone.await })?;
            let (publish, link) = watch::channel(Link::Down);
            runtime.spawn(follow(self.caller.clone(), self.route.subscribe(), publish));
            Ok(Running { runtime, link, _alive })
        };
        self.running.get_or_init(start).as_ref().map_err(Error::clone)
    }

    pub(crate) fn runtime(&self) -> Result<&Handle, Error> {
        Ok(&self.running()?.runtime)
    }

    /// Waits for a connection, and begins a stream on it with `errand`.
    pub(crate) async fn open(&self, errand: &SideUp) -> Result<Stream, Error> {
        let mut links = self.running()?.link.clone();
        loop {
            let link = links.borrow_and_update().clone();
            match link {
                Link::TooOld => return Err(Error::OldReflector),
                Link::Up(connection) => {
                    if let Ok((send, receive)) = connection.open_bi().await {
                        let (mut up, down) = (Mouth(send), Ear(receive, Deframer::default()));
                        up.say(errand).await;
                        return Ok(Stream { connection, up, down });
                    }
                }
                Link::Down => {}
            }
            links.changed().await.map_err(|_| Error::Stopped)?;
        }
    }

    /// Does `work`, unless the client stops first.
    pub(crate) async fn until_ended<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut route = self.route.subscribe();
        tokio::select! {
            biased;
            _ = route.wait_for(|route| *route == Route::Ended) => None,
            result = work => Some(result),
        }
    }
}

async fn follow(caller: Caller, mut routes: watch::Receiver<Route>, link: watch::Sender<Link>) {
    loop {
        let (route, mut socket) = (*routes.borrow_and_update(), None);
        let is_over = match route {
            Route::Ended => return,
            Route::Lost => routes.changed().await.is_err(),
            Route::Up(address, fingerprint, _) => tokio::select! {
                changed = routes.changed() => changed.is_err(),
                () = keep_up(&caller, (address, fingerprint), &mut socket, &link) => false,
            },
        };
        link.send_replace(Link::Down);
        if let Some(socket) = socket {
            socket.hang_up().await;
        }
        if is_over {
            return;
        }
    }
}

async fn keep_up(
    caller: &Caller,
    (address, fingerprint): (SocketAddr, Fingerprint),
    kept: &mut Option<Socket>,
    link: &watch::Sender<Link>,
) {
    let greet = async {
        let name = address.to_string();
        let mut line = dial_address(name, address, Some(fingerprint), Traffic::Side).await?;
        let hello = SideHello::new(caller.island, &caller.device, caller.sender, &line.binding);
        line.say(&Request::Side(hello)).await;
        match line.hear(MAX_SIDE_FRAME_BYTES).await {
            Some(SideDown::Ready) => Ok(line.socket),
            _ if line.socket.farewell() == Some(Farewell::Malformed) => Err(Error::OldReflector),
            _ => Err(line.refusal()),
        }
    };
    match tokio::time::timeout(DIAL_FOR, greet).await {
        Ok(Ok(socket)) => {
            link.send_replace(Link::Up(socket.connection.clone()));
            kept.insert(socket).connection.closed().await;
        }
        Ok(Err(Error::OldReflector)) => {
            link.send_replace(Link::TooOld);
            // An update would end the replica's connection.
            std::future::pending().await
        }
        _ => {}
    }
    tokio::time::sleep(REDIAL_EVERY).await;
}

/// One errand. Dropping it ends that.
pub(crate) struct Stream {
    pub(crate) connection: Connection,
    pub(crate) up: Mouth,
    pub(crate) down: Ear,
}

pub(crate) struct Mouth(SendStream);

impl Mouth {
    pub(crate) async fn say(&mut self, up: &SideUp) -> Option<()> {
        self.0.write_chunk(frame(up)).await.ok()
    }

    /// Goes before assets.
    pub(crate) fn hurry(&self) {
        _ = self.0.set_priority(1);
    }
}

pub(crate) struct Ear(RecvStream, Deframer);

impl Ear {
    /// The next frame, unless the stream ends first.
    pub(crate) async fn hear(&mut self) -> Option<SideDown> {
        loop {
            if let Some(down) = self.1.pop(MAX_SIDE_FRAME_BYTES).ok()? {
                return Some(down);
            }
            self.1.push(&self.0.read_chunk(usize::MAX, true).await.ok()??.bytes);
        }
    }
}

/// The pauses between asking for something that isn't there yet: short at first, and never long.
#[derive(Default)]
pub(crate) struct Backoff(u32);

impl Backoff {
    pub(crate) async fn pause(&mut self) {
        tokio::time::sleep(Duration::from_millis(15 << self.0)).await;
        self.0 = (self.0 + 1).min(6);
    }
}
