//! What a reflector allows, and the flags that say so. `docs/security.md` lists them.

use clap::{Args, value_parser};
use tulgey_teatime::protocol::{MAX_BULK_BYTES, MAX_ISLAND_ASSET_BYTES, MAX_MESSAGE_BYTES};

const MIB: u64 = 1 << 20;
/// The most of an island's disk that is set aside for its checkpoints and journal.
const RECORD_BYTES: u64 = 8 * MAX_BULK_BYTES as u64;
pub(crate) const USUAL_PER_ADDRESS: u32 = 256;

const USUAL: Limits = Limits {
    max_message_kib: (MAX_MESSAGE_BYTES >> 10) as u32,
    max_message_rate: 5000,
    max_kib_rate: 4096,
    max_presence_rate: 200,
    max_per_address: None,
    max_handshakes: 256,
    max_connections: 8192,
    max_people: 256,
    max_islands: 1000,
    max_island_mib: ((MAX_ISLAND_ASSET_BYTES + RECORD_BYTES) / MIB) as u32,
};

#[derive(Args, Clone, Copy, Debug)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// The largest message, in KiB. A larger one is refused, and its sender is told
    #[arg(long, value_name = "N", default_value_t = USUAL.max_message_kib, value_parser = value_parser!(u32).range(1..=256))]
    pub max_message_kib: u32,
    /// Messages a second from one device to one world. More wait their turn
    #[arg(long, value_name = "N", default_value_t = USUAL.max_message_rate, value_parser = value_parser!(u32).range(1..))]
    pub max_message_rate: u32,
    /// The same, in KiB a second
    #[arg(long, value_name = "N", default_value_t = USUAL.max_kib_rate, value_parser = value_parser!(u32).range(1..))]
    pub max_kib_rate: u32,
    /// Datagrams of poses and voice a second from one connection, of which a speaker sends 80. More are dropped
    #[arg(long, value_name = "N", default_value_t = USUAL.max_presence_rate, value_parser = value_parser!(u32).range(1..))]
    pub max_presence_rate: u32,
    /// Connections from one address, of which a person has two [default: 256, and any number from this machine]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub max_per_address: Option<u32>,
    /// Connections that have yet to say what they want. More wait their turn
    #[arg(long, value_name = "N", default_value_t = USUAL.max_handshakes, value_parser = value_parser!(u32).range(1..))]
    pub max_handshakes: u32,
    /// Connections in all
    #[arg(long, value_name = "N", default_value_t = USUAL.max_connections, value_parser = value_parser!(u32).range(1..))]
    pub max_connections: u32,
    /// People who take part in one world at once. An owner can still come in
    #[arg(long, value_name = "N", default_value_t = USUAL.max_people, value_parser = value_parser!(u32).range(1..=256))]
    pub max_people: u32,
    /// Worlds. Those that are there already stay
    #[arg(long, value_name = "N", default_value_t = USUAL.max_islands)]
    pub max_islands: u32,
    /// Disk for one world with its files, in MiB
    #[arg(long, value_name = "N", default_value_t = USUAL.max_island_mib, value_parser = value_parser!(u32).range(8..))]
    pub max_island_mib: u32,
}

impl Default for Limits {
    fn default() -> Self {
        USUAL
    }
}

impl Limits {
    fn record_bytes(&self) -> u64 {
        (u64::from(self.max_island_mib) * MIB / 4).min(RECORD_BYTES)
    }

    pub(crate) fn asset_bytes(&self) -> u64 {
        u64::from(self.max_island_mib) * MIB - self.record_bytes()
    }

    /// Three are kept, while a fourth is written.
    pub(crate) fn checkpoint_bytes(&self) -> usize {
        (self.record_bytes() / 8) as usize
    }

    /// Of messages. Other entries may take as much again.
    pub(crate) fn journal_bytes(&self) -> usize {
        (self.record_bytes() / 4) as usize
    }
}
