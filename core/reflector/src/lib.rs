//! The server that orders an island's sealed messages and keeps its time. It holds no key to them.

#![forbid(unsafe_code)]

mod arrival;
#[path = "../../client/src/background.rs"]
mod background;
#[path = "../../client/src/congestion.rs"]
mod congestion;
mod directory;
mod feed;
#[cfg(feature = "standalone")]
mod fleet;
mod history;
mod limits;
#[path = "../../client/src/line.rs"]
#[allow(dead_code, reason = "a client needs more of it")]
mod line;
mod sequencer;
mod server;
mod shelf;
mod store;
#[path = "../../client/src/udp.rs"]
mod udp;
mod vault;

pub use limits::Limits;
pub use server::{DEFAULT_LISTEN, Reflector, Setup, StartError, Stats, Upstream};
pub use shelf::admin;

/// The parts that do no I/O of their own, for the simulator.
#[doc(hidden)]
pub mod parts {
    pub use crate::arrival::{Arrival, Resident};
    pub use crate::feed::Feed;

    pub use crate::history::{History, Kept, Needed};
    pub use crate::sequencer::{ConnectionId, Errand, Output, Sequencer, Word};

    pub use crate::store::{Disk, Keeper, Listing, Store, StoreError, Write};
}

/// Where Tulgey keeps its data when no folder is named.
pub fn default_data_folder() -> Option<std::path::PathBuf> {
    Some(dirs::data_local_dir()?.join("tulgey"))
}

fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a random generator");
    bytes
}

fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// Logs a line about one island, which a JSON log names in a field of its own.
macro_rules! note {
    ($level:ident, $island:expr, $($words:tt)*) => {
        log::log!(target: &format!("tulgey::world::{}", $island), log::Level::$level, $($words)*)
    };
}
use note;
