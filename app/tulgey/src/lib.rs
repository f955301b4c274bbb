//! A private shared 3D place for headsets and desktops. This crate only joins the others together.

#![forbid(unsafe_code)]

mod agent;
mod cli;
mod doctor;
mod files;
mod headset;
mod screen;
mod stop;
mod visit;
mod window;
mod worlds;

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result};
use tulgey_client::{Client, Device, Invite, Options, Role};
use tulgey_reflector::Reflector;
use tulgey_world::World;

use cli::{Arguments, Command};
use screen::Screen;
use stop::Stop;
use worlds::Worlds;

/// Runs the command line.
pub fn main() -> ExitCode {
    let filter = env_logger::Env::default().default_filter_or("warn,tulgey=info,sofar=off");
    env_logger::Builder::from_env(filter).format_target(false).init();
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let (data, command) = Arguments::read();
    let stop = Stop::on_signals()?;
    let data = data.or_else(tulgey_reflector::default_data_folder);
    let data = data.context("This user has no data folder, so name one with --data.")?;
    match command {
        Command::Host { world, hosting } => {
            let name = hosting.presence.name.checked()?;
            let screen = Screen::open(hosting.presence.mode.chosen(), true)?;
            let device = Device::open(&data)?;
            let reflector = Reflector::start(&data, hosting.listen)?;
            let owner = Worlds::in_folder(&data).hosted(
                &world,
                &hosting.start,
                &reflector.local_link(),
                &device,
            )?;
            let invite =
                Invite { reach: reflector.link().reach, ..device.invite(&owner, Role::Editor) };
            screen.enter(&owner, &device, name, &stop, || {
                print_line(&invite)?;
                log::info!("Others join with: tulgey join INVITE. Whoever has the invite can edit this world.");
                Ok(())
            })
        }
        Command::Join { invite, presence } => {
            let (invite, name) = (invite.parse()?, presence.name.checked()?);
            let screen = Screen::open(presence.mode.chosen(), false)?;
            screen.enter(&invite, &Device::open(&data)?, name, &stop, || Ok(()))
        }
        Command::New { world, reflector, start } => {
            let link = reflector.parse()?;
            print_line(&Worlds::in_folder(&data).create(
                &world,
                &start,
                &link,
                &Device::open(&data)?,
            )?)
        }
        Command::Agent { invite, name, self_check } => {
            let mut options = Options::default();
            options.self_check = self_check;
            agent::run(&invite.parse()?, &Device::open(&data)?, name.checked()?, options, &stop)
        }
        Command::Export { invite, file } => {
            let client = Client::<World>::join(
                &invite.parse()?,
                &Device::open(&data)?,
                Options::watching(),
                |_, _| {},
            )?;
            files::write(&file, client.read(|island| island.export())??.as_bytes())
        }
        Command::Doctor => doctor::run(&data),
    }
}

fn print_line(line: &dyn std::fmt::Display) -> Result<()> {
    writeln!(std::io::stdout(), "{line}")
        .context("Standard output is closed, so nothing can be printed.")
}
