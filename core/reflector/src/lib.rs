//! The server that orders an island's sealed messages and keeps its time. It holds no key to them.

#![forbid(unsafe_code)]

#[path = "../../client/src/background.rs"]
mod background;
mod directory;
mod history;
mod limits;
mod sequencer;
mod server;
mod store;
#[path = "../../client/src/udp.rs"]
mod udp;
mod vault;

pub use limits::Limits;
pub use server::{DEFAULT_LISTEN, Reflector, StartError};

/// The parts that do no I/O of their own, for the simulator.
pub mod parts {
    pub use crate::history::{History, Kept, Needed};
    pub use crate::sequencer::{ConnectionId, Output, Sequencer, Word};
    pub use crate::store::{Disk, Listing, Store, StoreError, Write};
}

/// Where Tulgey keeps its data when no folder is named.
pub fn default_data_folder() -> Option<std::path::PathBuf> {
    Some(dirs::data_local_dir()?.join("tulgey"))
}
