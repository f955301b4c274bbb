//! `tulgey-reflector`: a stand-alone reflector.

mod logging;
mod metrics;

use std::error::Error;
use std::io::Write;
use std::net::{Ipv6Addr, SocketAddr, UdpSocket};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use tulgey_reflector::{DEFAULT_LISTEN, Limits, Reflector, Setup, Upstream, admin};

type Outcome = Result<(), Box<dyn Error>>;

/// Keeps Tulgey worlds and orders their messages, without being able to read them.
/// Prints a link that lets its holder create worlds here.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// Where the reflector's key and its worlds live [default: the platform's data folder]
    #[arg(long, global = true, value_name = "DIR")]
    data: Option<PathBuf>,
    #[command(flatten)]
    serving: Serving,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Args)]
struct Serving {
    /// The UDP address to listen on. Port 0 picks a free one [default: every IPv4 and IPv6 address, port 4747]
    #[arg(long, value_name = "ADDR:PORT")]
    listen: Option<SocketAddr>,
    /// A name or address to put in the link, for one that others reach. It can be given several times
    #[arg(long, value_name = "HOST[:PORT]", value_delimiter = ',')]
    address: Vec<String>,
    /// Serves /metrics for Prometheus, and /health, by HTTP on this TCP address
    #[arg(long, value_name = "ADDR:PORT")]
    metrics: Option<SocketAddr>,
    /// How to write the log
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT")]
    log: logging::Format,
    /// Is one of a fleet that keeps its worlds in this NATS cluster. Give several nodes with commas between
    #[arg(long, value_name = "URL")]
    nats: Option<String>,
    /// Serves the viewers of the reflector there, whose identity it has, and passes everyone else on
    #[arg(long, value_name = "HOST[:PORT]", conflicts_with = "nats")]
    relay_for: Option<String>,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Subcommand)]
enum Command {
    /// Lists the worlds in the data folder
    List,
    /// Copies the identity and the worlds into a new data folder, while the reflector runs
    Backup {
        #[arg(value_name = "DIR")]
        to: PathBuf,
        /// Their ids, or the start of each [default: all]
        worlds: Vec<String>,
    },
    /// Deletes a world for good. Stop the reflector first
    Delete { world: String },
    /// Serves again the copy of a world that has moved away. Stop the reflector first
    Reclaim { world: String },
}

fn main() -> ExitCode {
    let Arguments { data, serving, command } = Arguments::parse();
    logging::begin(serving.log);
    let data = data.or_else(tulgey_reflector::default_data_folder);
    let outcome = match (data, command) {
        (None, _) => Err("This user has no data folder, so name one with --data.".into()),
        (_, Some(_)) if serving.nats.is_some() => {
            Err("A fleet's worlds are the streams TULGEY_WORLD_*, so look after them with NATS's own tools.".into())
        }
        (Some(data), Some(command)) => look_after(&data, command),
        (Some(data), None) => serve(&data, serving),
    };
    outcome.map_or_else(|error| logging::fail(&error), |()| ExitCode::SUCCESS)
}

/// As `HOST:PORT`.
fn with_port(host: &str, port: u16) -> Result<String, String> {
    let host = host.trim().to_ascii_lowercase();
    let (name, given) =
        host.rsplit_once(':').map_or((&*host, Ok(port)), |(name, port)| (name, port.parse()));
    let is_name =
        !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || ".-_".contains(it));
    match (host.trim_matches(['[', ']']).parse(), given) {
        (Ok(ip), _) if port > 0 => Ok(SocketAddr::new(ip, port).to_string()),
        (Err(_), Ok(port @ 1..)) if is_name || host.parse::<SocketAddr>().is_ok() => {
            Ok(format!("{name}:{port}"))
        }
        _ => Err(format!(
            "{host:.80?} is not an address with a port, so write it like box.example:4747."
        )),
    }
}

fn serve(
    data: &Path,
    Serving { listen, address, metrics, nats, relay_for, limits, .. }: Serving,
) -> Outcome {
    let (stop, stopped) = std::sync::mpsc::channel();
    ctrlc::set_handler(move || _ = stop.send(()))?;
    let both = SocketAddr::from((Ipv6Addr::UNSPECIFIED, DEFAULT_LISTEN.port()));
    let has_ipv6 = || UdpSocket::bind((Ipv6Addr::LOCALHOST, 0)).is_ok();
    let listen = listen.unwrap_or_else(|| if has_ipv6() { both } else { DEFAULT_LISTEN });
    let addresses =
        address.iter().map(|it| with_port(it, listen.port())).collect::<Result<_, _>>()?;
    let relay = relay_for.map(|it| with_port(&it, DEFAULT_LISTEN.port())).transpose()?;
    let hint = match &relay {
        Some(first) => format!(
            "To serve viewers from here, put this address in their invite in place of {first}."
        ),
        None => "Create a world here with: tulgey new WORLD --reflector LINK".into(),
    };
    let upstream = nats.map(Upstream::Fleet).or(relay.map(Upstream::Relay)).unwrap_or_default();
    let reflector = Reflector::start_as(
        data,
        listen,
        Setup { limits, addresses, upstream, ..Setup::default() },
    )?;
    metrics.map(|address| metrics::serve(address, reflector.stats())).transpose()?;
    writeln!(std::io::stdout(), "{}", reflector.link())?;
    log::info!("{hint}");
    stopped.recv()?;
    Ok(())
}

fn look_after(data: &Path, command: Command) -> Outcome {
    let mut out = std::io::stdout();
    match command {
        Command::List => {
            writeln!(out, "{:<32}  {:>9}  {:>9}  NOTE", "WORLD", "MiB", "IDLE DAYS")?;
            for world in admin::list(data)? {
                let idle = world.changed.elapsed().unwrap_or_default().as_secs() / 86_400;
                let note = world.forwarding.map(|to| format!("moved to {}", to.escape_debug()));
                let note = note
                    .or(world.listing.map(|name| format!("listed as {name:?}")))
                    .unwrap_or_default();
                writeln!(
                    out,
                    "{}  {:>9.1}  {idle:>9}  {note}",
                    world.id,
                    world.bytes as f64 / f64::from(1 << 20)
                )?;
            }
        }
        Command::Backup { to, worlds } => {
            let count = admin::back_up(data, &to, &worlds)?.len();
            writeln!(out, "Worlds copied to {}: {count}. Serve them with --data.", to.display())?;
        }
        Command::Delete { world } => writeln!(out, "{} is deleted.", admin::delete(data, &world)?)?,
        Command::Reclaim { world } => {
            writeln!(out, "{} is served from here again.", admin::reclaim(data, &world)?)?
        }
    }
    Ok(())
}
