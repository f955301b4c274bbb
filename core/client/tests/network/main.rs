//! Clients against real reflectors, over QUIC. Tests in `rig` need root and network namespaces.
//! The others listen on loopback alone, and so use no mDNS.

mod assets;
mod caching;
mod casting;
mod clearing;
mod deleting;
mod forgery;
mod knocking;
mod limits;
mod listing;
mod moving;
mod powers;
mod quic;
mod raw;
mod relaying;
mod removal;
#[cfg(target_os = "linux")]
mod rig;
mod rogue;
mod secrecy;
mod support;
mod table;
