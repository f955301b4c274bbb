//! The real sequencer, store and replicas on a fake clock, network and disk. A seed decides who
//! comes, what they do and what goes wrong; then everything heals, and the checks demand progress.

#![forbid(unsafe_code)]

mod checks;
mod disk;
mod faults;
mod host;
mod logbook;
mod model;
mod network;
mod party;
mod random;
mod seed;
mod sim;
mod tally;

pub use checks::Violation;
pub use logbook::echo_log;
pub use seed::{Sabotage, run_seed};
pub use tally::Tally;

#[cfg(test)]
mod tests;
