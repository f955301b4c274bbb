//! The server that orders an island's sealed messages and keeps its time. It holds no key to them.

#![forbid(unsafe_code)]

mod history;
mod sequencer;
mod server;
mod store;

pub use server::{DEFAULT_LISTEN, Reflector, StartError};

/// The parts that do no I/O of their own, for the simulator.
pub mod parts {
    pub use crate::history::{History, Kept};
    pub use crate::sequencer::{ConnectionId, Output, Sequencer};
    pub use crate::store::{Disk, Store, StoreError, Write};
}

/// Where Tulgey keeps its data when no folder is named.
pub fn default_data_folder() -> Option<std::path::PathBuf> {
    Some(dirs::data_local_dir()?.join("tulgey"))
}
