//! `tulgey-reflector`: a stand-alone reflector.

use std::error::Error;
use std::io::Write;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use tulgey_reflector::{DEFAULT_LISTEN, Limits, Reflector};

/// Keeps Tulgey worlds and orders their messages, without being able to read them.
/// Prints a link that lets its holder create worlds here.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// Where the reflector's key and its worlds live [default: the platform's data folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The UDP address to listen on. Port 0 picks a free one
    #[arg(long, value_name = "ADDR:PORT", default_value_t = DEFAULT_LISTEN)]
    listen: SocketAddr,
    #[command(flatten)]
    limits: Limits,
}

fn main() -> ExitCode {
    let filter = env_logger::Env::default().default_filter_or("warn,tulgey=info");
    env_logger::Builder::from_env(filter).format_target(false).init();
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            _ = writeln!(std::io::stderr(), "{error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    let data = arguments.data.or_else(tulgey_reflector::default_data_folder);
    let data = data.ok_or("This user has no data folder, so name one with --data.")?;
    let (stop, stopped) = std::sync::mpsc::channel();
    ctrlc::set_handler(move || _ = stop.send(()))?;
    let reflector = Reflector::start_with(&data, arguments.listen, arguments.limits, &[])?;
    writeln!(std::io::stdout(), "{}", reflector.link())?;
    log::info!("Create a world here with: tulgey new WORLD --reflector LINK");
    stopped.recv()?;
    Ok(())
}
