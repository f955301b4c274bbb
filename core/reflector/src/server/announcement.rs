//! Tells the local network, by mDNS, that a reflector is here. It names no island.

use std::net::SocketAddr;

use mdns_sd::{IfKind, ServiceDaemon, ServiceInfo};
use tulgey_teatime::protocol::{Fingerprint, MDNS_FINGERPRINT, MDNS_SERVICE};

/// How often, in seconds, this machine's addresses are read again.
const CHECK_ADDRESSES_S: u32 = 2;

/// Dropping it takes the record back.
pub(super) struct Announcement {
    daemon: ServiceDaemon,
    name: String,
}

impl Announcement {
    /// A reflector that can't announce itself still serves those who have its address.
    pub(super) fn start(bound: SocketAddr, fingerprint: Fingerprint) -> Option<Self> {
        if bound.ip().to_canonical().is_loopback() {
            return None;
        }
        let warn = |error: &_| log::warn!("Others won't find this reflector by mDNS: {error}.");
        Self::register(bound, fingerprint).inspect_err(warn).ok()
    }

    fn register(bound: SocketAddr, fingerprint: Fingerprint) -> mdns_sd::Result<Self> {
        let (ip, instance) = (bound.ip().to_canonical(), fingerprint.to_string());
        let (host, text) = (format!("tulgey-{instance}.local."), [(MDNS_FINGERPRINT, &instance)]);
        let addresses = if ip.is_unspecified() { &[][..] } else { &[ip] };
        let mut record =
            ServiceInfo::new(MDNS_SERVICE, &instance, &host, addresses, bound.port(), &text[..])?;
        if ip.is_unspecified() {
            record = record.enable_addr_auto();
        }
        // Both names are a hash that no other reflector has.
        record.set_requires_probe(false);

        let announcement =
            Self { daemon: ServiceDaemon::new()?, name: record.get_fullname().into() };
        let daemon = &announcement.daemon;
        daemon.disable_interface(vec![IfKind::LoopbackV4, IfKind::LoopbackV6])?;
        if ip.is_ipv4() {
            daemon.disable_interface(IfKind::IPv6)?;
        }
        daemon.set_ip_check_interval(CHECK_ADDRESSES_S)?;
        daemon.register(record)?;
        Ok(announcement)
    }
}

impl Drop for Announcement {
    fn drop(&mut self) {
        _ = self.daemon.unregister(&self.name);
        _ = self.daemon.shutdown();
    }
}
