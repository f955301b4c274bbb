//! The shipped binaries, used as people use them.
//!
//! Tests in `rig` need root and namespaces. The others listen on loopback alone.

mod agent;
mod building;
mod edge;
mod fleet;
mod importing;
mod keeping;
mod library;
mod mistakes;
mod moving;
#[path = "../../core/reflector/src/shelf/tests/nats.rs"]
mod nats;
mod portals;
mod programs;
mod released;
mod rig;
mod scripting;
mod security;
mod sharing;
mod specimens;
mod support;
mod taking_out;
mod typing;

use std::path::{Path, PathBuf};

/// A file of this repository.
fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path).canonicalize().unwrap()
}
