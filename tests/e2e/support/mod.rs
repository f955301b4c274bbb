//! What end-to-end tests stand on: a fresh rig for each, and ways to act, look and listen in it.

#![allow(dead_code, unused_imports, reason = "each test binary that includes this uses a part")]

mod desktop;
mod input;
mod picture;
mod recording;
mod rig;
pub(crate) mod sound;

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub(crate) use desktop::{Button, Window};
pub(crate) use input::{Controller, Holding, Script};
pub(crate) use picture::Picture;
pub(crate) use recording::{Recorder, Recording};
pub(crate) use rig::Rig;

/// Long enough for software rendering on two busy cores. Only a failing test waits this long.
pub(crate) const DEADLINE: Duration = Duration::from_secs(90);

/// Waits until `condition` holds. `what` finishes the sentence "Gave up waiting for".
#[track_caller]
pub(crate) fn wait_for(what: &str, mut condition: impl FnMut() -> bool) {
    wait_for_some(what, || condition().then_some(()));
}

/// Waits until `find` finds something.
#[track_caller]
pub(crate) fn wait_for_some<T>(what: &str, mut find: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = find() {
            return found;
        }
        assert!(start.elapsed() < DEADLINE, "Gave up waiting for {what}.");
        std::thread::sleep(Duration::from_millis(25));
    }
}

/// Runs a tool to its end, which has to be a success, and gives its standard output.
#[track_caller]
fn output_of(command: &mut Command) -> Vec<u8> {
    match command.stderr(Stdio::inherit()).output() {
        Ok(output) if output.status.success() => output.stdout,
        Ok(output) => panic!("{command:?} ended with {}", output.status),
        Err(error) => panic!("{command:?} didn't start: {error}"),
    }
}

/// One of the variables that `xr-rig run` sets.
#[track_caller]
fn rig_variable(name: &str) -> String {
    std::env::var(name).expect("this only works inside `Rig::run`")
}
