//! The QUIC server: many islands on one UDP port, all on one thread, with the disk on others.

mod connection;
mod endpoint;
mod identity;
mod island;

use std::collections::HashMap;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4, UdpSocket};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use quinn::Endpoint;
use tokio::sync::{mpsc, watch};
use tulgey_teatime::protocol::{Farewell, Fingerprint, Reach, Secret, encode};
use tulgey_teatime::{IslandId, PublicKey, ReflectorLink};

use crate::sequencer::ConnectionId;
use identity::Identity;

pub const DEFAULT_LISTEN: SocketAddr =
    SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, 4747));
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
        "The file {0:?} is damaged, so put it back from a backup, or move it away and hand out new invites."
    )]
    DamagedIdentity(PathBuf),
    #[error("The reflector can't start: {0}.")]
    Other(String),
}

fn host(address: &SocketAddr) -> String {
    if address.is_ipv6() { format!("[{}]", address.ip()) } else { address.ip().to_string() }
}

/// A running reflector. Dropping it saves every island and stops it.
pub struct Reflector {
    bound: SocketAddr,
    advertised: SocketAddr,
    fingerprint: Fingerprint,
    secret: Secret,
    stop: watch::Sender<bool>,
    thread: Option<JoinHandle<()>>,
}

/// What all connections and islands share.
struct Server {
    folder: PathBuf,
    link_key: PublicKey,
    open: Mutex<HashMap<IslandId, mpsc::Sender<island::Input>>>,
    stopping: watch::Receiver<bool>,
    /// Never sent on. Its channel closes when the last island has let go of the server.
    _running: mpsc::Sender<()>,
}

impl Reflector {
    /// Serves the islands that are kept under `data`, a Tulgey data folder.
    pub fn start(data: &Path, listen: SocketAddr) -> Result<Self, StartError> {
        let other = |error: &dyn std::fmt::Display| StartError::Other(error.to_string());
        let folder = data.join("reflector");
        let lock = identity::lock(&folder)?;
        let identity = Identity::load_or_create(&folder)?;
        let socket = UdpSocket::bind(listen).map_err(|error| match error.kind() {
            io::ErrorKind::AddrInUse => StartError::PortInUse(listen),
            _ => StartError::Listen(listen, error),
        })?;
        let bound = socket.local_addr().map_err(|error| other(&error))?;
        let advertised = endpoint::advertised(bound).map_err(|error| other(&error))?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| other(&error))?;
        let endpoint = runtime.block_on(async { endpoint::open(socket, &identity) });
        let endpoint = endpoint.map_err(|error| other(&error))?;

        let (stop, stopping) = watch::channel(false);
        let link_key = identity.link_secret.key_pair().public();
        let thread = std::thread::Builder::new().name("reflector".into()).spawn(move || {
            runtime.block_on(serve(endpoint, folder.join(ISLANDS), link_key, stopping));
            drop((runtime, lock));
        });
        let thread = Some(thread.map_err(|error| other(&error))?);
        let fingerprint = Fingerprint::of(&identity.certificate);
        Ok(Self { bound, advertised, fingerprint, secret: identity.link_secret, stop, thread })
    }

    /// The link for other machines.
    pub fn link(&self) -> ReflectorLink {
        self.link_at(self.advertised)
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
        self.stop.send_replace(true);
        self.thread.take().map(JoinHandle::join);
    }
}

async fn serve(
    endpoint: Endpoint,
    folder: PathBuf,
    link_key: PublicKey,
    stopping: watch::Receiver<bool>,
) {
    let (_running, mut finished) = mpsc::channel(1);
    let server = Arc::new(Server { folder, link_key, open: Mutex::default(), stopping, _running });
    let accept = async {
        for id in (0..).map(ConnectionId) {
            let Some(incoming) = endpoint.accept().await else { break };
            tokio::spawn(connection::serve(server.clone(), incoming, id));
        }
    };
    server.until_stopped(accept).await;
    endpoint.close(0_u32.into(), &encode(&Farewell::Retry));
    drop(server);
    finished.recv().await;
    _ = tokio::time::timeout(LINGER, endpoint.wait_idle()).await;
}

impl Server {
    async fn until_stopped<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut stopping = self.stopping.clone();
        tokio::select! {
            result = work => Some(result),
            _ = stopping.wait_for(|stopping| *stopping) => None,
        }
    }
}

fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a random generator");
    bytes
}
