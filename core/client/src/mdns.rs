//! Asks the local network which reflectors are on it.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use mdns_sd::{IfKind, Receiver, ResolvedService, ServiceDaemon, ServiceEvent};
use tokio::time::{Instant, sleep_until, timeout_at};
use tulgey_teatime::protocol::{Fingerprint, MDNS_FINGERPRINT, MDNS_SERVICE};

/// A round asks at once, after a second and after three. Left to itself, it would go on to ask once
/// an hour and believe its cache, so each round starts from nothing.
const ROUND: Duration = Duration::from_secs(6);
/// Of one record. Anyone can write one, and each address is sent packets.
const MAX_ADDRESSES: usize = 8;

/// A claim that a reflector is somewhere. Only its certificate proves it.
pub(crate) struct Sighting {
    pub(crate) fingerprint: Fingerprint,
    pub(crate) addresses: Vec<SocketAddr>,
}

impl Sighting {
    fn of(record: &ResolvedService) -> Option<Self> {
        let fingerprint = Fingerprint::from_hex(record.get_property_val_str(MDNS_FINGERPRINT)?)?;
        let ips = record.addresses.iter().map(|ip| ip.to_ip_addr().to_canonical());
        let mut addresses: Vec<SocketAddr> =
            ips.filter(is_usable).map(|ip| (ip, record.port).into()).collect();
        addresses.sort();
        addresses.truncate(MAX_ADDRESSES);
        (record.port > 0 && !addresses.is_empty()).then_some(Self { fingerprint, addresses })
    }
}

fn is_usable(ip: &IpAddr) -> bool {
    // An IPv6 address of one link means nothing without its interface, which an invite can't hold.
    let scoped = matches!(ip, IpAddr::V6(ip) if ip.is_unicast_link_local());
    !(scoped || ip.is_loopback() || ip.is_unspecified() || ip.is_multicast())
}

/// It asks only while [`Search::next`] is called, and stops when it is dropped.
#[derive(Default)]
pub(crate) struct Search {
    round: Option<Round>,
    until: Option<Instant>,
}

impl Search {
    /// Each reflector is sighted again in every round. Where mDNS can't be used, none ever is.
    pub(crate) async fn next(&mut self) -> Sighting {
        loop {
            let until = self.until.filter(|until| Instant::now() < *until).unwrap_or_else(|| {
                self.round = Round::start().inspect_err(|error| log::debug!("mDNS: {error}")).ok();
                Instant::now() + ROUND
            });
            self.until = Some(until);
            let Some(round) = &self.round else {
                sleep_until(until).await;
                continue;
            };
            match timeout_at(until, round.events.recv_async()).await {
                Ok(Ok(ServiceEvent::ServiceResolved(record))) => {
                    if let Some(sighting) = Sighting::of(&record) {
                        return sighting;
                    }
                }
                Ok(Ok(_)) => {}
                Ok(Err(_)) | Err(_) => self.round = None,
            }
        }
    }
}

struct Round {
    events: Receiver<ServiceEvent>,
    _daemon: Daemon,
}

impl Round {
    fn start() -> mdns_sd::Result<Self> {
        let daemon = Daemon(ServiceDaemon::new()?);
        daemon.0.disable_interface(vec![IfKind::LoopbackV4, IfKind::LoopbackV6])?;
        Ok(Self { events: daemon.0.browse(MDNS_SERVICE)?, _daemon: daemon })
    }
}

/// Its thread would outlive its handle.
struct Daemon(ServiceDaemon);

impl Drop for Daemon {
    fn drop(&mut self) {
        _ = self.0.shutdown();
    }
}
