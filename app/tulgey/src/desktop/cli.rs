//! The command line.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use tulgey_reflector::{DEFAULT_LISTEN, Limits};
use tulgey_view::Preferences;

use super::screen::Mode;
use crate::export::{self, Seed};
use crate::{settings, worlds};

/// A private shared 3D place for headsets and desktops.
///
/// With no command, it hosts your home world, enters it and prints an invite.
#[derive(Parser)]
#[command(version)]
pub(crate) struct Arguments {
    /// Where keys and worlds live. Two folders are two people [default: the platform's data folder]
    #[arg(long, global = true, value_name = "DIR")]
    data: Option<PathBuf>,
    #[command(flatten)]
    hosting: Hosting,
    #[command(subcommand)]
    command: Option<Command>,
}

impl Arguments {
    /// The data folder, if one is named, and what to do. Exits on a mistake.
    pub(crate) fn read() -> (Option<PathBuf>, Command) {
        let mut grammar = Self::command();
        let matches = grammar.get_matches_mut();
        // Left alone, `--listen` before `host` would be passed over, and every interface opened.
        let given = |flag: &&clap::Arg| {
            !flag.is_global_set()
                && matches.try_contains_id(flag.get_id().as_str()).is_ok()
                && matches.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine)
        };
        let early =
            grammar.get_arguments().find(given).and_then(|flag| flag.get_long().map(str::to_owned));
        if let (Some(flag), Some(command)) = (early, matches.subcommand_name()) {
            grammar
                .error(ErrorKind::ArgumentConflict, format!("put --{flag} after '{command}'"))
                .exit();
        }
        let Self { data, hosting, command } =
            Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        (data, command.unwrap_or(Command::Host { world: None, hosting }))
    }
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Hosts a world, which is created if it is new, enters it and prints an editor's invite
    Host {
        /// [default: home]
        world: Option<String>,
        #[command(flatten)]
        hosting: Hosting,
    },
    /// Enters someone's world
    Join {
        invite: String,
        #[command(flatten)]
        presence: Presence,
    },
    /// Creates a world on a stand-alone reflector, and prints the owner's invite
    New {
        world: String,
        /// The link that tulgey-reflector printed
        #[arg(long, value_name = "LINK")]
        reflector: String,
        #[command(flatten)]
        start: Start,
    },
    /// Takes part with no window, driven by JSON lines on standard input
    Agent {
        invite: String,
        /// The name that others see [default: the one in your settings, or your user name]
        #[arg(long)]
        name: Option<String>,
        /// Also runs every message and step on a restored copy, and stops if the two differ (slow)
        #[arg(long)]
        self_check: bool,
        /// Contacts the reflectors that portals lead to, even those that this device doesn't know
        #[arg(long)]
        follow_portals: bool,
    },
    /// Writes a world to one file
    Export { invite: String, file: PathBuf },
    /// Says what works on this machine, and how to mend the rest
    Doctor,
}

#[derive(Args)]
pub(crate) struct Hosting {
    #[command(flatten)]
    pub(crate) presence: Presence,
    /// The UDP address to listen on. Port 0 picks a free one
    #[arg(long, value_name = "ADDR:PORT", default_value_t = DEFAULT_LISTEN)]
    pub(crate) listen: SocketAddr,
    /// Asks the router to forward a port, and puts its public address in the invite too
    #[arg(long)]
    pub(crate) invite_outside: bool,
    /// Moves the world back if it has left this device. If it is out of reach, opens the copy that stayed
    #[arg(long)]
    pub(crate) take_back: bool,
    #[command(flatten)]
    pub(crate) start: Start,
    #[command(flatten)]
    pub(crate) limits: Limits,
}

#[derive(Args)]
pub(crate) struct Presence {
    /// The name that others see [default: the one in your settings, or your user name]
    #[arg(long)]
    pub(crate) name: Option<String>,
    #[command(flatten)]
    pub(crate) mode: ModeFlags,
    /// With a headset, open no window that shows what it sees
    #[arg(long)]
    pub(crate) no_mirror: bool,
    /// Start with the microphone on [default: as it was left, and muted at first]
    #[arg(long)]
    mic: bool,
}

impl Presence {
    /// The stored ones, with these flags before them.
    pub(super) fn preferences(&self, data: &Path) -> Result<Preferences> {
        let mut preferences = settings::read(data, self.name.as_deref())?;
        preferences.microphone_on |= self.mic;
        Ok(preferences)
    }
}

#[derive(Args)]
#[group(multiple = false)]
pub(crate) struct ModeFlags {
    /// Use a headset [default: a headset if there is one, else a window]
    #[arg(long)]
    xr: bool,
    /// Use a window
    #[arg(long)]
    desktop: bool,
    /// Show nothing
    #[arg(long)]
    headless: bool,
}

impl ModeFlags {
    pub(super) fn chosen(&self) -> Option<Mode> {
        let flags =
            [(self.xr, Mode::Xr), (self.desktop, Mode::Desktop), (self.headless, Mode::Headless)];
        flags.into_iter().find_map(|(given, mode)| given.then_some(mode))
    }
}

/// What a new world starts as.
#[derive(Args)]
#[group(multiple = false)]
pub(crate) struct Start {
    /// What a new world starts as [default: island]
    #[arg(long)]
    pub(crate) template: Option<Template>,
    /// Starts a new world from a file that `tulgey export` wrote
    #[arg(long, value_name = "FILE")]
    pub(crate) from: Option<PathBuf>,
}

impl Start {
    pub(crate) fn seed(&self) -> Result<Seed> {
        match (&self.from, self.template) {
            (Some(file), _) => export::open(file),
            (None, Some(Template::Empty)) => worlds::begin(tulgey_world::Template::Empty),
            (None, Some(Template::Island) | None) => worlds::begin(tulgey_world::Template::Island),
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Template {
    /// A sunlit island with blocks and a croquet set
    Island,
    /// An endless floor
    Empty,
}
