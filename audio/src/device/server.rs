//! Names and chooses devices behind PulseAudio or PipeWire, which ALSA shows as a single one.
//!
//! The sound itself stays with ALSA, and the server is asked to move our stream, as a mixer program
//! would. cpal's own PulseAudio host takes a lock in its callbacks.

use std::error::Error;
use std::ffi::CString;
use std::io::BufReader;
use std::os::unix::net::UnixStream;

use pulseaudio::protocol::{self, Command, CommandReply, Prop, Props};
use tulgey_scene::{DeviceReport, DeviceState};

use super::{ANSWER_TIMEOUT, Way};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Where our stream should be.
#[derive(Clone, Copy)]
pub(super) enum Route<'a> {
    /// Wherever the system or a mixer program has put it.
    AsItIs,
    Default,
    To(&'a str),
}

struct Known {
    index: u32,
    name: String,
    /// A monitor of a speaker is no microphone.
    is_offered: bool,
}

struct Server {
    socket: BufReader<UnixStream>,
    version: u16,
}

/// Fails unless there is a server and this program has a stream on it.
pub(super) fn steer(way: Way, route: Route<'_>) -> Result<DeviceReport> {
    let mut server = Server::connect()?;
    let (devices, (stream, on)) = (server.devices(way)?, server.our_stream(way)?);
    let (device_index, device_name) = match (route, way) {
        (Route::AsItIs, _) => (None, None),
        (Route::Default, Way::Speaker) => (None, Some(protocol::DEFAULT_SINK.to_owned())),
        (Route::Default, Way::Microphone) => (None, Some(protocol::DEFAULT_SOURCE.to_owned())),
        (Route::To(name), _) => {
            let chosen = devices.iter().find(|it| it.name == name);
            (chosen.map(|it| it.index).filter(|index| *index != on), None)
        }
    };
    if device_index.is_some() || device_name.is_some() {
        let to = protocol::MoveStreamParams { index: Some(stream), device_index, device_name };
        server.send(&match way {
            Way::Speaker => Command::MoveSinkInput(to),
            Way::Microphone => Command::MoveSourceOutput(to),
        })?;
        protocol::read_ack_message(&mut server.socket)?;
    }
    let (_, on) = server.our_stream(way)?;
    let name = devices.iter().find(|it| it.index == on).ok_or("our stream is on no device")?;
    Ok(DeviceReport {
        state: DeviceState::Open(name.name.clone()),
        choices: devices.into_iter().filter(|it| it.is_offered).map(|it| it.name).collect(),
    })
}

impl Server {
    fn connect() -> Result<Self> {
        let socket = UnixStream::connect(pulseaudio::socket_path_from_env().ok_or("no server")?)?;
        socket.set_read_timeout(Some(ANSWER_TIMEOUT))?;
        let mut server = Self { socket: BufReader::new(socket), version: protocol::MAX_VERSION };
        // A server takes its own user's word, but only with a cookie of the right length.
        let cookie = pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok());
        let greeting = protocol::AuthParams {
            version: server.version,
            supports_shm: false,
            supports_memfd: false,
            cookie: cookie.unwrap_or_else(|| vec![0; 256]),
        };
        let welcome: protocol::AuthReply = server.ask(&Command::Auth(greeting))?;
        server.version = server.version.min(welcome.version);
        let mut props = Props::new();
        props.set(Prop::ApplicationName, c"Tulgey");
        server.ask::<protocol::SetClientNameReply>(&Command::SetClientName(props))?;
        Ok(server)
    }

    fn send(&mut self, command: &Command) -> Result<()> {
        Ok(protocol::write_command_message(self.socket.get_mut(), 0, command, self.version)?)
    }

    fn ask<T: CommandReply>(&mut self, command: &Command) -> Result<T> {
        self.send(command)?;
        Ok(protocol::read_reply_message(&mut self.socket, self.version)?.1)
    }

    fn devices(&mut self, way: Way) -> Result<Vec<Known>> {
        let known = |index, name: CString, description: Option<CString>, is_offered| Known {
            index,
            name: description.unwrap_or(name).to_string_lossy().into(),
            is_offered,
        };
        Ok(match way {
            Way::Speaker => {
                let all: protocol::SinkInfoList = self.ask(&Command::GetSinkInfoList)?;
                all.into_iter().map(|it| known(it.index, it.name, it.description, true)).collect()
            }
            Way::Microphone => {
                let all: protocol::SourceInfoList = self.ask(&Command::GetSourceInfoList)?;
                let source = |it: protocol::SourceInfo| {
                    known(it.index, it.name, it.description, it.monitor_of_sink_index.is_none())
                };
                all.into_iter().map(source).collect()
            }
        })
    }

    /// Its index, and its device's. The newest is taken, as one that was just closed may linger.
    fn our_stream(&mut self, way: Way) -> Result<(u32, u32)> {
        let process = format!("{}\0", std::process::id());
        let is_ours =
            |props: &Props| props.get(Prop::ApplicationProcessId) == Some(process.as_bytes());
        let found = match way {
            Way::Speaker => {
                let all: protocol::SinkInputInfoList = self.ask(&Command::GetSinkInputInfoList)?;
                all.iter().rfind(|it| is_ours(&it.props)).map(|it| (it.index, it.sink_index))
            }
            Way::Microphone => {
                let all: protocol::SourceOutputInfoList =
                    self.ask(&Command::GetSourceOutputInfoList)?;
                all.iter().rfind(|it| is_ours(&it.props)).map(|it| (it.index, it.source_index))
            }
        };
        Ok(found.ok_or("we have no stream there")?)
    }
}
