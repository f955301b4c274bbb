//! Sends the log, and panics, to `adb logcat -s Tulgey`.

use std::ffi::{CString, c_char, c_int};

use log::{Level, LevelFilter, Log, Metadata, Record};

#[link(name = "log")]
unsafe extern "C" {
    fn __android_log_write(priority: c_int, tag: *const c_char, text: *const c_char) -> c_int;
}

struct Logcat;

impl Log for Logcat {
    fn enabled(&self, about: &Metadata<'_>) -> bool {
        let target = about.target();
        let most = match target.split("::").next().unwrap_or(target) {
            // It says little, and that is what a fault on a new headset needs.
            "tulgey_headset" => LevelFilter::Debug,
            "sofar" => LevelFilter::Off,
            ours if ours.starts_with("tulgey") => LevelFilter::Info,
            _ => LevelFilter::Warn,
        };
        about.level() <= most
    }

    fn log(&self, record: &Record<'_>) {
        if !self.enabled(record.metadata()) {
            return;
        }
        // The numbers of `android_LogPriority`.
        let priority = match record.level() {
            Level::Trace => 2,
            Level::Debug => 3,
            Level::Info => 4,
            Level::Warn => 5,
            Level::Error => 6,
        };
        let text = CString::new(record.args().to_string().replace('\0', " ")).unwrap_or_default();
        // SAFETY: both strings end in NUL and outlive the call.
        unsafe { __android_log_write(priority, c"Tulgey".as_ptr(), text.as_ptr()) };
    }

    fn flush(&self) {}
}

/// One process may run the activity several times, so this may be called again.
pub(crate) fn start() {
    if log::set_logger(&Logcat).is_ok() {
        log::set_max_level(LevelFilter::Debug);
        std::panic::set_hook(Box::new(|panic| log::error!("{panic}")));
    }
}
