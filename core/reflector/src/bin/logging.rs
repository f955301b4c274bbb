//! The log, for people or for programs.

use std::io::Write;
use std::process::ExitCode;
use std::sync::OnceLock;

use clap::ValueEnum;
use serde_json::json;

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    /// One object a line, with time, level, message, and world where it is about one
    Json,
}

static FORMAT: OnceLock<Format> = OnceLock::new();

pub(crate) fn begin(format: Format) {
    let filter = env_logger::Env::default().default_filter_or("warn,tulgey=info,async_nats=error");
    let mut builder = env_logger::Builder::from_env(filter);
    if *FORMAT.get_or_init(|| format) == Format::Json {
        builder.format(|out, record| {
            let line = json!({
                "time": out.timestamp_millis().to_string(),
                "level": record.level().as_str().to_lowercase(),
                "message": record.args().to_string(),
                "world": record.target().strip_prefix("tulgey::world::"),
            });
            writeln!(out, "{line}")
        });
    }
    builder.format_target(false).init();
}

pub(crate) fn fail(why: &dyn std::fmt::Display) -> ExitCode {
    match FORMAT.get() {
        Some(Format::Json) => log::error!("{why}"),
        _ => _ = writeln!(std::io::stderr(), "{why}"),
    }
    ExitCode::FAILURE
}
