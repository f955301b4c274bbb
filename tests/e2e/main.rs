//! The shipped binaries, used as people use them.
//!
//! Tests in `rig` need root and namespaces. The others listen on loopback alone.

mod agent;
mod importing;
mod keeping;
mod library;
mod mistakes;
mod programs;
mod released;
mod rig;
mod sharing;
mod specimens;
mod support;

use std::path::{Path, PathBuf};

/// A file of this repository.
fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path).canonicalize().unwrap()
}
