//! The QUIC server: many islands on one UDP port, all on one thread, with the disk on others and
//! assets and casts on one more.

mod announcement;
mod arriving;
mod connection;
mod endpoint;
mod error;
mod gate;
pub(crate) mod identity;
mod island;
mod leaving;
mod member;
mod meter;
mod mirroring;
mod opening;
mod outlet;
mod passing;
mod peer;
mod side;
mod stats;
mod strangers;

use std::collections::HashMap;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use quinn::{Endpoint, Incoming, ServerConfig};
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot, watch};
use tulgey_teatime::protocol::{
    DEFAULT_PORT, Farewell, Fingerprint, KeyPair, Reach, SIDE_MARK, Secret, encode,
};
use tulgey_teatime::{IslandId, PublicKey, ReflectorLink};

use crate::directory::Directory;
use crate::history::{Charge, Fate};
use crate::sequencer::ConnectionId;
use crate::shelf::{Folders, Shelf};
use crate::store::Folder;
use crate::{Limits, lock, random};
use announcement::Announcement;
pub use error::StartError;
use gate::Gate;
use identity::Identity;
use meter::Meters;
pub use stats::Stats;

pub const DEFAULT_LISTEN: SocketAddr =
    SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, DEFAULT_PORT));
/// The folder with one folder for each island.
pub(crate) const ISLANDS: &str = "islands";
/// How long a stopping server waits for its farewells to leave.
const LINGER: Duration = Duration::from_millis(300);

/// Whom a reflector has its islands from.
#[derive(Clone, Debug, Default)]
pub enum Upstream {
    /// It keeps its own.
    #[default]
    None,
    /// It serves the viewers of the reflector at this address, and passes everyone else on.
    Relay(String),
    /// It is one of the fleet that shares the NATS cluster at this URL.
    #[cfg(feature = "standalone")]
    Fleet(String),
}

#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub limits: Limits,
    /// These islands are no longer listed, whatever they were when it last ran.
    pub unlisted: Vec<IslandId>,
    /// For its link, each as `HOST:PORT`. With none, it gives this machine's.
    pub addresses: Vec<String>,
    pub upstream: Upstream,
}

/// What is done to an island from outside, once it has been closed.
#[derive(Clone, Copy, PartialEq)]
enum Chore {
    Delete,
    Reclaim,
}

type Request = (IslandId, Chore, std::sync::mpsc::Sender<io::Result<()>>);

/// A running reflector. Unless it listens on loopback, it announces itself by mDNS. Dropping it
/// saves every island and stops it.
pub struct Reflector {
    bound: SocketAddr,
    addresses: Vec<String>,
    fingerprint: Fingerprint,
    secret: Secret,
    folders: Arc<Folders>,
    stats: Arc<Stats>,
    announcement: Option<Announcement>,
    requests: mpsc::UnboundedSender<Request>,
    stop: watch::Sender<bool>,
    thread: Option<JoinHandle<()>>,
}

/// What all connections and islands share.
struct Server {
    shelf: Arc<dyn Shelf>,
    /// Its own folder, where islands arrive whatever the shelf.
    folders: Arc<Folders>,
    upstream: Upstream,
    fingerprint: Fingerprint,
    link_key: PublicKey,
    kin: KeyPair,
    limits: Limits,
    gate: Gate,
    meters: Meters,
    stats: Arc<Stats>,
    /// Held while an island is created or put in its place, so that each is counted and judged alone.
    founding: tokio::sync::Mutex<()>,
    open: Mutex<HashMap<IslandId, mpsc::Sender<island::Input>>>,
    /// These can't be opened, and whoever asks is told why.
    barred: Mutex<HashMap<IslandId, Farewell>>,
    directory: Mutex<Directory>,
    main: Handle,
    side: Handle,
    side_config: Arc<ServerConfig>,
    started: Instant,
    stopping: watch::Receiver<bool>,
    /// Never sent on. Its channel closes when the last island has let go of the server.
    _running: mpsc::Sender<()>,
}

impl Reflector {
    /// Serves the islands that are kept under `data`, a Tulgey data folder.
    pub fn start(data: &Path, listen: SocketAddr) -> Result<Self, StartError> {
        Self::start_as(data, listen, Setup::default())
    }

    pub fn start_with(
        data: &Path,
        listen: SocketAddr,
        limits: Limits,
        unlisted: &[IslandId],
    ) -> Result<Self, StartError> {
        Self::start_as(
            data,
            listen,
            Setup { limits, unlisted: unlisted.into(), ..Setup::default() },
        )
    }

    pub fn start_as(data: &Path, listen: SocketAddr, setup: Setup) -> Result<Self, StartError> {
        let Setup { limits, unlisted, addresses, upstream } = setup;
        let other = |error: &dyn std::fmt::Display| StartError::Other(error.to_string());
        let folder = data.join("reflector");
        let lock = identity::lock(&folder)?;
        if matches!(upstream, Upstream::Relay(_)) && !folder.join(identity::FILE).exists() {
            return Err(StartError::NoIdentity(folder.join(identity::FILE)));
        }
        let (identity, folders) =
            (Identity::load_or_create(&folder)?, Arc::new(Folders(folder.join(ISLANDS))));
        let (directory, moving) =
            folders.survey(&unlisted).map_err(|error| StartError::Folder(folder.clone(), error))?;
        let socket = endpoint::bind(listen).map_err(|error| match error.kind() {
            io::ErrorKind::AddrInUse => StartError::PortInUse(listen),
            _ => StartError::Listen(listen, error),
        })?;
        let bound = socket.local_addr().map_err(|error| other(&error))?;
        let (shelf, identity, moving): (Arc<dyn Shelf>, _, _) = match &upstream {
            #[cfg(feature = "standalone")]
            Upstream::Fleet(url) => {
                let failed = |error: io::Error| StartError::Nats(error.to_string());
                let own =
                    endpoint::advertised(bound).unwrap_or(endpoint::nearby(bound)).to_string();
                let fleet = crate::fleet::Fleet::join(url, own, folder.join("fleet-cache"))
                    .map_err(failed)?;
                let (identity, moving) =
                    (fleet.identity(&identity).map_err(failed)?, fleet.moving());
                (Arc::new(fleet), identity, moving)
            }
            _ => (folders.clone(), identity, moving),
        };

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| other(&error))?;
        let endpoint = runtime.block_on(async { endpoint::open(socket, &identity) });
        let (endpoint, side_config) = endpoint.map_err(|error| other(&error))?;
        let (serving, served) = oneshot::channel::<()>();
        let side = crate::background::start("reflector-side", async { _ = served.await });
        let (side, side_thread) = side.map_err(|error| other(&error))?;

        let ((stop, stopping), (requests, requested)) =
            (watch::channel(false), mpsc::unbounded_channel());
        let ((_running, finished), stats) = (mpsc::channel(1), Arc::<Stats>::default());
        let fingerprint = Fingerprint::of(&identity.certificate);
        let server = Arc::new(Server {
            shelf,
            folders: folders.clone(),
            upstream,
            fingerprint,
            link_key: identity.link_secret.key_pair().public(),
            kin: identity.kin(),
            limits,
            gate: Gate::new(limits),
            meters: Meters::default(),
            stats: stats.clone(),
            founding: Default::default(),
            open: Mutex::default(),
            barred: Mutex::default(),
            directory: Mutex::new(directory),
            main: runtime.handle().clone(),
            side,
            side_config,
            started: Instant::now(),
            stopping,
            _running,
        });
        moving.into_iter().for_each(|id| _ = opening::inputs(&server, id));
        let thread = std::thread::Builder::new().name("reflector".into()).spawn(move || {
            runtime.block_on(serve(endpoint, server, requested, finished));
            drop(serving);
            _ = side_thread.join();
            drop((runtime, lock));
        });
        let thread = Some(thread.map_err(|error| other(&error))?);
        let (secret, announcement) =
            (identity.link_secret, Announcement::start(bound, fingerprint));
        Ok(Self {
            bound,
            addresses,
            fingerprint,
            secret,
            folders,
            stats,
            announcement,
            requests,
            stop,
            thread,
        })
    }

    /// Sends everyone on an island away, telling them why, and removes its folder for good. It
    /// waits for the disk. An island that isn't here counts as deleted.
    pub fn delete(&self, island: IslandId) -> io::Result<()> {
        self.ask(island, Chore::Delete)
    }

    /// Serves the copy of an island that has moved away, whatever has become of it there.
    pub fn reclaim(&self, island: IslandId) -> io::Result<()> {
        self.ask(island, Chore::Reclaim)
    }

    fn ask(&self, island: IslandId, chore: Chore) -> io::Result<()> {
        let (done, result) = std::sync::mpsc::channel();
        _ = self.requests.send((island, chore, done));
        result.recv().unwrap_or_else(|_| Err(io::Error::other("the reflector has stopped")))
    }

    /// Whether an island has moved away with all of its assets. It reads the disk.
    pub fn has_handed_over(&self, island: IslandId) -> bool {
        Fate::read(&Folder(self.folders.of(island)))
            .is_ok_and(|it| matches!(it.charge, Charge::Left(_)))
    }

    pub fn stats(&self) -> Arc<Stats> {
        self.stats.clone()
    }

    /// The link for other machines, with the address that this one has now.
    pub fn link(&self) -> ReflectorLink {
        let own =
            || endpoint::advertised(self.bound).unwrap_or(endpoint::nearby(self.bound)).to_string();
        self.link_at(if self.addresses.is_empty() { vec![own()] } else { self.addresses.clone() })
    }

    /// The link for this machine, which works whatever becomes of its network.
    pub fn local_link(&self) -> ReflectorLink {
        self.link_at(vec![endpoint::nearby(self.bound).to_string()])
    }

    fn link_at(&self, addresses: Vec<String>) -> ReflectorLink {
        ReflectorLink {
            reach: Reach { addresses, fingerprint: self.fingerprint },
            secret: self.secret,
        }
    }
}

impl Drop for Reflector {
    fn drop(&mut self) {
        self.announcement = None;
        self.stop.send_replace(true);
        self.thread.take().map(JoinHandle::join);
    }
}

async fn serve(
    endpoint: Endpoint,
    server: Arc<Server>,
    mut requested: mpsc::UnboundedReceiver<Request>,
    mut finished: mpsc::Receiver<()>,
) {
    let obey = async {
        while let Some((island, chore, done)) = requested.recv().await {
            let (shelf, folders) = (server.shelf.clone(), server.folders.clone());
            let (why, work): (_, Box<dyn FnOnce() -> _ + Send>) = match chore {
                Chore::Delete => (Farewell::Deleted, Box::new(move || shelf.delete(island))),
                Chore::Reclaim => (Farewell::Retry, Box::new(move || folders.reclaim(island))),
            };
            _ = done.send(opening::while_closed(&server, island, why, work).await);
        }
    };
    let accept = async {
        for id in (0..).map(ConnectionId) {
            let Some(incoming) = endpoint.accept().await else { break };
            accept(&server, incoming, id);
        }
    };
    let count = server.stats.keep(|| endpoint.open_connections());
    server.until_stopped(async { tokio::join!(accept, obey, count) }).await;
    endpoint.close(0_u32.into(), &encode(&Farewell::Retry));
    drop(server);
    finished.recv().await;
    _ = tokio::time::timeout(LINGER, endpoint.wait_idle()).await;
}

/// QUIC does a connection's work on the runtime that accepts it.
fn accept(server: &Arc<Server>, incoming: Incoming, id: ConnectionId) {
    let is_proven = incoming.remote_address_validated();
    let Some(place) = server.gate.begin(incoming.remote_address().ip(), is_proven) else {
        // It shows that it is at its address, or else asks again in a moment.
        return if incoming.may_retry() { _ = incoming.retry() } else { incoming.ignore() };
    };
    let is_side = incoming.orig_dst_cid().starts_with(SIDE_MARK);
    let _runtime = is_side.then(|| server.side.enter());
    let config = server.side_config.clone();
    if let Ok(connecting) = if is_side { incoming.accept_with(config) } else { incoming.accept() } {
        tokio::spawn(connection::serve(server.clone(), connecting, place, id, is_side));
    }
}

impl Server {
    fn directory(&self) -> MutexGuard<'_, Directory> {
        lock(&self.directory)
    }

    async fn until_stopped<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut stopping = self.stopping.clone();
        tokio::select! {
            result = work => Some(result),
            _ = stopping.wait_for(|stopping| *stopping) => None,
        }
    }
}
