//! Asks the router, by UPnP, to forward a port to this device's reflector.

use std::net::{IpAddr, SocketAddr};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use igd_next::PortMappingProtocol::UDP;
use igd_next::{AddPortError, Gateway, SearchOptions};

const SEARCH_FOR: Duration = Duration::from_secs(3);
/// After a crash, the port closes by itself.
const LEASE: Duration = Duration::from_secs(3600);
/// The same port is asked for first, so that an invite works again on another day.
const PORTS_TRIED: u16 = 8;

/// It is renewed until it is dropped, and then removed.
pub(crate) struct Mapping {
    pub(crate) address: SocketAddr,
    keeper: Option<(Sender<()>, JoinHandle<()>)>,
}

/// A router that is behind another, as at a provider who shares addresses, has no public one.
fn is_public(ip: IpAddr) -> bool {
    let IpAddr::V4(ip) = ip else { return true };
    let is_shared = matches!(ip.octets(), [100, 64..128, ..]);
    !(ip.is_private() || is_shared || ip.is_unspecified() || ip.is_link_local() || ip.is_loopback())
}

fn map(router: &Gateway, port: u16, local: SocketAddr) -> Result<(), AddPortError> {
    let ask = |seconds| router.add_port(UDP, port, local, seconds, "Tulgey");
    match ask(LEASE.as_secs() as u32) {
        Err(AddPortError::OnlyPermanentLeasesSupported) => ask(0),
        answer => answer,
    }
}

fn ask_router(local: SocketAddr) -> Result<(Gateway, SocketAddr)> {
    let mut options = SearchOptions::default();
    (options.bind_addr, options.timeout) = ((local.ip(), 0).into(), Some(SEARCH_FOR));
    let router =
        igd_next::search_gateway(options).map_err(|_| anyhow!("No router answers by UPnP"))?;
    let refused = |why: &dyn ToString| anyhow!("The router refuses ({:.100})", why.to_string());
    let ip = router.get_external_ip().map_err(|why| refused(&why))?;
    ensure!(is_public(ip), "The router is behind another, at {ip}");
    for port in (local.port()..=u16::MAX).take(PORTS_TRIED.into()) {
        match map(&router, port, local) {
            Ok(()) => return Ok((router, (ip, port).into())),
            Err(AddPortError::PortInUse) => {}
            Err(why) => return Err(refused(&why)),
        }
    }
    Err(refused(&"its ports are taken"))
}

impl Mapping {
    pub(crate) fn open(local: SocketAddr) -> Result<Self> {
        ensure!(
            !local.ip().is_loopback(),
            "Tulgey is running for this machine alone, so start it on a network to invite others."
        );
        let (router, address) = ask_router(local).map_err(|why| {
            anyhow!(
                "{why}, so move the world to a reflector that both of you reach, or have your router forward UDP port {} to {local} and put its public address in the invite.",
                local.port()
            )
        })?;
        let (alive, dropped) = mpsc::channel();
        let keeper = std::thread::spawn(move || {
            while dropped.recv_timeout(LEASE / 4) == Err(RecvTimeoutError::Timeout) {
                if let Err(why) = map(&router, address.port(), local) {
                    log::warn!("The router may stop forwarding {address}: {why}.");
                }
            }
            _ = router.remove_port(UDP, address.port());
        });
        Ok(Self { address, keeper: Some((alive, keeper)) })
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        self.keeper.take().map(|(alive, keeper)| (drop(alive), keeper.join()));
    }
}
