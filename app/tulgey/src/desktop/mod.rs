//! The `tulgey` command, and all else that a stand-alone headset has no use for.

mod agent;
mod cli;
pub(crate) mod clipboard;
mod doctor;
mod screen;
mod stop;
mod window;

use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr};
use std::process::ExitCode;

use anyhow::{Context, Result};
use tulgey_client::{Client, Device, Error, Invite, Options};
use tulgey_reflector::DEFAULT_LISTEN;
use tulgey_world::World;

use crate::export::Export;
use crate::home::Home;
use crate::portals::Acquaintance;
use crate::settings;
use crate::worlds::Known;
pub use agent::is_agent_command;
use cli::{Arguments, Command};
use screen::{Screen, Start};
use stop::Stop;

/// Runs the command line.
pub fn main() -> ExitCode {
    let usual = "warn,tulgey=info,sofar=off,fontdb=off,winit=error,arboard=off,symphonia=error";
    env_logger::Builder::new().parse_filters(usual).parse_default_env().format_target(false).init();
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            _ = writeln!(std::io::stderr(), "{error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let (data, command) = Arguments::read();
    let stop = Stop::on_signals(matches!(command, Command::New { .. } | Command::Export { .. }))?;
    let data = data.or_else(tulgey_reflector::default_data_folder);
    let data = data.context("This user has no data folder, so name one with --data.")?;
    let home = |listen| Home::open(&data, data.join("exports"), listen);
    match command {
        Command::Host { world, hosting } => {
            let preferences = hosting.presence.preferences(&data)?;
            let screen = Screen::open(&hosting.presence, true)?;
            let mut home = home(hosting.listen)?;
            home.limits = hosting.limits;
            let known = home.hosted(world.as_deref(), || hosting.start.seed())?;
            if let (Some(file), false) = (&hosting.start.from, known.is_new) {
                log::warn!(
                    "The world {:?} exists, so it opens as it was left. To open {file:?}, give a new name.",
                    known.name
                );
            }
            if known.is_new {
                log::info!("The world {:?} is new.", known.name);
            }
            if hosting.invite_outside {
                log::info!("The router forwards {} to this device.", home.open_to_outside()?);
            }
            let known =
                if hosting.take_back && !known.hosted { take_back(&home, known)? } else { known };
            // With no world named, one that is away must not keep the person from their others.
            let may_stand_in = world.is_none() && !known.hosted && !matches!(screen, Screen::None);
            let (entered, fault) = match home.enter(known, &preferences.name) {
                Err(why) if may_stand_in => {
                    (home.stand_in(|it| home.enter(it, &preferences.name))?, Some(why))
                }
                entered => (entered?, None),
            };
            if !entered.known.hosted {
                log::warn!(
                    "The world {:?} is on another reflector now. --take-back brings it here.",
                    entered.known.name
                );
            }
            stop.defer();
            entered.known.shared.iter().try_for_each(|invite| print_line(invite))?;
            log::info!(
                "Others join with: tulgey join INVITE. Whoever has the invite can edit this world."
            );
            screen.show(
                home,
                entered,
                preferences,
                Start { is_browsing: world.is_none(), fault },
                &stop,
            )
        }
        Command::Join { invite, presence } => {
            let invite: Invite = invite.parse()?;
            let preferences = presence.preferences(&data)?;
            let screen = Screen::open(&presence, false)?;
            let home = home(if is_on_this_machine(&invite) {
                (Ipv4Addr::LOCALHOST, 0).into()
            } else {
                DEFAULT_LISTEN
            })?;
            let entered = home.enter(Known::by_link(invite), &preferences.name)?;
            stop.defer();
            screen.show(home, entered, preferences, Start::default(), &stop)
        }
        Command::New { world, reflector, start } => {
            let link = reflector.parse()?;
            print_line(&home(DEFAULT_LISTEN)?.found(&world, start.seed()?, Some(&link))?.invite)
        }
        Command::Agent { invite, name, self_check, follow_portals } => {
            let mut options = Options::default();
            options.self_check = self_check;
            let name = settings::read(&data, name.as_deref())?.name;
            let (invite, mut home): (Invite, _) = (invite.parse()?, home(DEFAULT_LISTEN)?);
            home.acquaintance =
                Acquaintance { follows_all: follow_portals, named: Some(invite.reach.clone()) };
            agent::run(&invite, home, name, options, &stop)
        }
        Command::Export { invite, file } => {
            let (invite, device) = (invite.parse()?, Device::open(&data)?);
            let client = Client::<World>::join(&invite, &device, Options::watching(), |_, _| {})?;
            let export = Export::of(&client)?;
            export
                .write(&file)?
                .as_deref()
                .into_iter()
                .chain(export.caution())
                .for_each(|it| log::warn!("{it}"));
            Ok(())
        }
        Command::Doctor => doctor::run(&data),
    }
}

fn take_back(home: &Home, known: Known) -> Result<Known> {
    match home.take_back(known.clone()) {
        Ok((known, caveats)) => {
            log::info!("The world {:?} is on this device again.{caveats}", known.name);
            Ok(known)
        }
        Err(why)
            if matches!(
                why.downcast_ref(),
                Some(Error::NoAnswer(_) | Error::UnknownHost(_) | Error::WrongFingerprint(_))
            ) =>
        {
            log::warn!(
                "The world is out of reach, so this is the copy that stayed here. What was done since stays where it was done."
            );
            home.reclaim(known)
        }
        Err(why) => Err(why),
    }
}

/// Someone who joins over loopback has not asked for the network, so their lobby keeps off it too.
fn is_on_this_machine(invite: &Invite) -> bool {
    invite.reach.addresses.iter().all(|address| {
        address.starts_with("localhost:")
            || address.parse().is_ok_and(|it: SocketAddr| it.ip().is_loopback())
    })
}

fn print_line(line: &dyn std::fmt::Display) -> Result<()> {
    writeln!(std::io::stdout(), "{line}")
        .context("Standard output is closed, so nothing can be printed.")
}
