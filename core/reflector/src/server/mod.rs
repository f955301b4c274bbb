//! The QUIC server: many islands on one UDP port, all on one thread, with the disk on others and
//! assets and casts on one more.

mod announcement;
mod connection;
mod endpoint;
mod gate;
mod identity;
mod island;
mod member;
mod meter;
mod shelf;
mod side;
mod strangers;

use std::collections::{HashMap, HashSet};
use std::io;
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4, UdpSocket};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use quinn::{Endpoint, Incoming, ServerConfig};
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot, watch};
use tulgey_teatime::protocol::{
    DEFAULT_PORT, Farewell, Fingerprint, Reach, SIDE_MARK, Secret, encode,
};
use tulgey_teatime::{IslandId, PublicKey, ReflectorLink};

use crate::Limits;
use crate::directory::Directory;
use crate::sequencer::ConnectionId;
use announcement::Announcement;
use gate::Gate;
use identity::Identity;
use meter::Meters;

pub const DEFAULT_LISTEN: SocketAddr =
    SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, DEFAULT_PORT));
/// The folder with one folder for each island.
const ISLANDS: &str = "islands";
/// How long a stopping server waits for its farewells to leave.
const LINGER: Duration = Duration::from_millis(300);

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("Port {} is already in use, so stop the program that has it or choose another with --listen {}:0.", .0.port(), host(.0))]
    PortInUse(SocketAddr),
    #[error("This machine can't listen on {0} ({1}), so choose another address with --listen.")]
    Listen(SocketAddr, io::Error),
    #[error("The data folder {0:?} can't be used ({1}), so mend it or choose another with --data.")]
    Folder(PathBuf, io::Error),
    #[error(
        "Another reflector or host is already using {0:?}, so stop it or choose another folder with --data."
    )]
    FolderInUse(PathBuf),
    #[error("The data folder {0:?} was written by a newer version of Tulgey, so update this one.")]
    Newer(PathBuf),
    #[error(
        "The file {0:?} is damaged, so put it back from a backup, as without it no invite to this reflector works."
    )]
    DamagedIdentity(PathBuf),
    #[error("The reflector can't start: {0}.")]
    Other(String),
}

fn host(address: &SocketAddr) -> String {
    if address.is_ipv6() { format!("[{}]", address.ip()) } else { address.ip().to_string() }
}

/// An island to delete, and where to say how that went.
type Deletion = (IslandId, std::sync::mpsc::Sender<io::Result<()>>);

/// A running reflector. Unless it listens on loopback, it announces itself by mDNS. Dropping it
/// saves every island and stops it.
pub struct Reflector {
    bound: SocketAddr,

    fingerprint: Fingerprint,
    secret: Secret,
    announcement: Option<Announcement>,
    deletions: mpsc::UnboundedSender<Deletion>,
    stop: watch::Sender<bool>,
    thread: Option<JoinHandle<()>>,
}

/// What all connections and islands share.
struct Server {
    folder: PathBuf,
    link_key: PublicKey,
    limits: Limits,
    gate: Gate,
    meters: Meters,
    /// Held while an island is created, so that each is counted.
    founding: tokio::sync::Mutex<()>,
    open: Mutex<HashMap<IslandId, mpsc::Sender<island::Input>>>,
    /// Since this reflector started.
    deleted: Mutex<HashSet<IslandId>>,
    directory: Mutex<Directory>,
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
        Self::start_with(data, listen, Limits::default(), &[])
    }

    /// The same with other limits. These islands are no longer listed, whatever they were when it
    /// last ran.
    pub fn start_with(
        data: &Path,
        listen: SocketAddr,
        limits: Limits,
        unlisted: &[IslandId],
    ) -> Result<Self, StartError> {
        let other = |error: &dyn std::fmt::Display| StartError::Other(error.to_string());
        let folder = data.join("reflector");
        let lock = identity::lock(&folder)?;
        let identity = Identity::load_or_create(&folder)?;
        let islands = folder.join(ISLANDS);
        let directory =
            shelf::survey(&islands, unlisted).map_err(|error| StartError::Folder(folder, error))?;
        let socket = UdpSocket::bind(listen).map_err(|error| match error.kind() {
            io::ErrorKind::AddrInUse => StartError::PortInUse(listen),
            _ => StartError::Listen(listen, error),
        })?;
        let bound = socket.local_addr().map_err(|error| other(&error))?;

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| other(&error))?;
        let endpoint = runtime.block_on(async { endpoint::open(socket, &identity) });
        let (endpoint, side_config) = endpoint.map_err(|error| other(&error))?;
        let (serving, served) = oneshot::channel::<()>();
        let side = crate::background::start("reflector-side", async { _ = served.await });
        let (side, side_thread) = side.map_err(|error| other(&error))?;

        let (stop, stopping) = watch::channel(false);
        let (deletions, to_delete) = mpsc::unbounded_channel();
        let (_running, finished) = mpsc::channel(1);
        let server = Server {
            folder: islands,
            link_key: identity.link_secret.key_pair().public(),
            limits,
            gate: Gate::new(limits),
            meters: Meters::default(),
            founding: Default::default(),
            open: Mutex::default(),
            deleted: Mutex::default(),
            directory: Mutex::new(directory),
            side,
            side_config,
            started: Instant::now(),
            stopping,
            _running,
        };
        let thread = std::thread::Builder::new().name("reflector".into()).spawn(move || {
            runtime.block_on(serve(endpoint, server.into(), to_delete, finished));
            drop(serving);
            _ = side_thread.join();
            drop((runtime, lock));
        });
        let thread = Some(thread.map_err(|error| other(&error))?);
        let fingerprint = Fingerprint::of(&identity.certificate);
        let (secret, announcement) =
            (identity.link_secret, Announcement::start(bound, fingerprint));
        Ok(Self { bound, fingerprint, secret, announcement, deletions, stop, thread })
    }

    /// Sends everyone on an island away, telling them why, and removes its folder for good. It
    /// waits for the disk. An island that isn't here counts as deleted.
    pub fn delete(&self, island: IslandId) -> io::Result<()> {
        let (done, result) = std::sync::mpsc::channel();
        _ = self.deletions.send((island, done));
        result.recv().unwrap_or_else(|_| Err(io::Error::other("the reflector has stopped")))
    }

    /// The link for other machines, with the address that this one has now.
    pub fn link(&self) -> ReflectorLink {
        self.link_at(endpoint::advertised(self.bound).unwrap_or(endpoint::nearby(self.bound)))
    }

    /// The link for this machine, which works whatever becomes of its network.
    pub fn local_link(&self) -> ReflectorLink {
        self.link_at(endpoint::nearby(self.bound))
    }

    fn link_at(&self, address: SocketAddr) -> ReflectorLink {
        let reach = Reach { addresses: vec![address.to_string()], fingerprint: self.fingerprint };
        ReflectorLink { reach, secret: self.secret }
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
    mut to_delete: mpsc::UnboundedReceiver<Deletion>,
    mut finished: mpsc::Receiver<()>,
) {
    let delete = async {
        while let Some((island, done)) = to_delete.recv().await {
            _ = done.send(shelf::delete(&server, island).await);
        }
    };
    let accept = async {
        for id in (0..).map(ConnectionId) {
            let Some(incoming) = endpoint.accept().await else { break };
            accept(&server, incoming, id);
        }
    };
    server.until_stopped(async { tokio::join!(accept, delete) }).await;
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

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a random generator");
    bytes
}
