//! Clients against real reflectors, over QUIC. Tests in `rig` need root and network namespaces.
//! The others listen on loopback alone, and so use no mDNS.

mod assets;
mod caching;
mod casting;
mod clearing;
mod deleting;
mod knocking;
mod listing;
mod raw;
#[cfg(target_os = "linux")]
mod rig;
mod secrecy;
mod support;
