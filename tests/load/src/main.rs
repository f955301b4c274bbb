//! The loads that `tests/bench` puts on Tulgey and on its peers. Each prints lines of JSON.

mod crowd;
mod link;
mod probe;
mod relay;
mod simulation;
mod swarm;
mod talk;
// So that a load connects just as a client does.
#[path = "../../../core/client/src/congestion.rs"]
mod congestion;
#[path = "../../../core/client/src/line.rs"]
#[allow(dead_code, reason = "a client needs more of it")]
mod line;
#[path = "../../../core/client/src/udp.rs"]
mod udp;

use std::net::SocketAddr;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Parser;
use serde_json::{Value, json};
use tulgey_client::{Invite, ReflectorLink};

#[derive(Parser)]
enum Load {
    /// Creates an island of the lightest model, and prints an editor's invite and a viewer's
    Found { link: ReflectorLink },
    /// A bare quinn relay, with no journal and no seals. It prints its address
    Relay,
    /// People who each send messages to all the others. It prints a line as it begins to measure
    Talk(talk::Talk),
    /// Viewers, until its input ends. It prints a line when all are in, and then how they fared
    Watch { invite: Invite, viewers: usize },
    /// Holds a thing in a world, and prints the bytes of each pose as the others get it
    Pose { invite: Invite },
    /// People with bare hands who never keep still, until its input ends
    Crowd(crowd::Crowd),
    /// One shared link before a UDP port. It prints its address, and for each line of input its counts
    Link { to: SocketAddr, mbit_s: f64, loss: f64 },
    /// Futures, and then hash, snapshot and restore, of 10,000 objects
    Futures,
    /// The world's step, beside rapier's own and among many still things
    Steps,
}

fn main() -> Result<()> {
    match Load::parse() {
        Load::Found { link } => probe::found(&link),
        Load::Relay => on_one_thread(relay::serve()),
        Load::Talk(talk) => on_one_thread(talk.run()),
        Load::Watch { invite, viewers } => on_one_thread(swarm::watch(invite, viewers)),
        Load::Pose { invite } => on_one_thread(swarm::weigh_pose(invite)),
        Load::Crowd(crowd) => crowd.run(),
        Load::Link { to, mbit_s, loss } => on_one_thread(link::serve(to, mbit_s, loss)),
        Load::Futures => simulation::futures(),
        Load::Steps => simulation::steps(),
    }
}

fn on_one_thread(work: impl Future<Output = Result<()>>) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = tokio::task::LocalSet::new().block_on(&runtime, work);
    runtime.shutdown_background();
    result
}

fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a random generator");
    bytes
}

/// From 0 to 1.
fn chance() -> f64 {
    f64::from(u32::from_le_bytes(random())) / f64::from(u32::MAX)
}

/// On a clock that all of this process shares.
fn now() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

fn spread(mut latencies: Vec<Duration>) -> Value {
    latencies.sort_unstable();
    let ms = |percent: usize| {
        latencies.get(latencies.len() * percent / 100).map(|it| it.as_secs_f64() * 1000.0)
    };
    json!({ "count": latencies.len(), "median_ms": ms(50), "p99_ms": ms(99) })
}
