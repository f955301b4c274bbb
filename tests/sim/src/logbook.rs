//! Catches the product's log, each thread's apart, for counting and for tests to read.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local!(static LINES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });
static ECHO: AtomicBool = AtomicBool::new(false);

struct Logbook;

impl log::Log for Logbook {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        if ECHO.load(Ordering::Relaxed) {
            println!("{}", record.args());
        }
        LINES.with_borrow_mut(|lines| lines.push(record.args().to_string()));
    }

    fn flush(&self) {}
}

/// Prints every line from now on.
pub fn echo_log() {
    ECHO.store(true, Ordering::Relaxed);
}

pub(crate) fn begin() {
    // Only the first call in a process sets it.
    _ = log::set_logger(&Logbook);
    log::set_max_level(log::LevelFilter::Info);
    LINES.take();
}

/// How many lines since `begin` hold `phrase`.
pub(crate) fn count(phrase: &str) -> usize {
    LINES.with_borrow(|lines| lines.iter().filter(|line| line.contains(phrase)).count())
}
