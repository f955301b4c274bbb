//! SIGINT and SIGTERM: save, and exit with 0.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;

#[derive(Default)]
pub(crate) struct Stop {
    deferred: AtomicBool,
    asked: AtomicBool,
}

impl Stop {
    /// Until [`Stop::defer`] there is nothing to save, and a signal ends the program at once.
    /// That is a failure if it `owes` a result.
    pub(crate) fn on_signals(owes: bool) -> Result<Arc<Self>> {
        let stop = Arc::<Self>::default();
        let heard = stop.clone();
        ctrlc::set_handler(move || {
            heard.asked.store(true, Ordering::SeqCst);
            if owes {
                _ = writeln!(
                    std::io::stderr(),
                    "This was stopped before it was done, so run it again."
                );
                std::process::exit(1);
            } else if !heard.deferred.load(Ordering::SeqCst) {
                std::process::exit(0);
            }
        })?;
        Ok(stop)
    }

    /// From now on the caller watches [`Stop::is_asked`].
    pub(crate) fn defer(&self) {
        self.deferred.store(true, Ordering::SeqCst);
    }

    pub(crate) fn is_asked(&self) -> bool {
        self.asked.load(Ordering::SeqCst)
    }
}
