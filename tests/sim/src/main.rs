//! Runs many seeds, or replays one.

use std::panic::catch_unwind;
use std::process::ExitCode;

use clap::Parser;
use tulgey_sim::{Tally, echo_log, run_seed};

/// Runs the simulator over a range of seeds.
#[derive(Parser)]
struct Options {
    /// How many seeds to run
    #[arg(default_value_t = 10_000)]
    count: u64,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// Run this seed alone, and print its faults and log
    #[arg(long, value_name = "SEED", conflicts_with_all = ["count", "from"])]
    replay: Option<u64>,
}

/// Fewer seeds than this may well miss a rare fault.
const ENOUGH_FOR_EVERY_FAULT: u64 = 300;

fn main() -> ExitCode {
    let Options { count, from, replay } = Options::parse();
    let (from, count) = replay.map_or((from, count), |seed| (seed, 1));
    if replay.is_some() {
        echo_log();
    }
    let (mut tally, mut failed) = (Tally::default(), 0);
    for seed in (0..count).map(|index| from.wrapping_add(index)) {
        match catch_unwind(|| run_seed(seed, None)) {
            Ok(Ok(counted)) => {
                tally.merge(&counted);
                continue;
            }
            Ok(Err(violation)) => println!("Seed {seed} failed. {violation}"),
            Err(_) => println!("Seed {seed} panicked."),
        }
        failed += 1;
    }
    println!("{tally}{} of {count} seeds passed.", count - failed);
    let missed = if count < ENOUGH_FOR_EVERY_FAULT { Vec::new() } else { tally.never_seen() };
    if !missed.is_empty() {
        println!("These never happened: {missed:?}.");
    }
    if failed > 0 {
        println!("To see one again: tests/run --soak --replay SEED");
    }
    if failed == 0 && missed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
