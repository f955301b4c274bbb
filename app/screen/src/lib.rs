//! Live screens. One person's [`Sharing`] connects to a VNC server and casts its picture, and the
//! others' [`Watching`] shows it. No call here waits: each has a thread of its own.

#![forbid(unsafe_code)]

mod address;
mod canvas;
mod cell;
mod controls;
mod error;
mod frame;
mod input;
mod server;
mod sharing;
#[cfg(test)]
mod tests;
mod watching;

use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use canvas::{Picture, Tile};
pub use input::{Input, keysym};
pub use sharing::{Sharing, State};
pub use watching::Watching;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work` on a new thread, and tells `failed` if there can be none.
fn spawn(
    name: &str,
    work: impl Future<Output = ()> + Send + 'static,
    failed: impl Fn(io::Error) + Clone + Send + 'static,
) {
    let fail = failed.clone();
    let run = move || match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => {
            runtime.block_on(work);
            // A name lookup may hang.
            runtime.shutdown_background();
        }
        Err(error) => fail(error),
    };
    std::thread::Builder::new().name(name.into()).spawn(run).err().map(failed);
}
