//! Speaks into the rig's sound server, and changes its devices. Needs a rig with `audio`.

use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::{output_of, rig_variable};

const WORDS: &str = "Shall we build a tower by the shore and then a long bridge over the lawn";
/// The header that espeak-ng writes before its samples.
const HEADER_BYTES: usize = 44;

/// Speaks into a sink with no pause, until it is dropped.
pub(crate) struct Speech(Child);

impl Speech {
    pub(crate) fn start(sink: &str) -> Self {
        let wave = output_of(Command::new("espeak-ng").args(["--stdout", "-z", WORDS]));
        let mut pacat = Command::new("pacat")
            .args([
                "-d",
                sink,
                "--latency-msec=200",
                "--rate=22050",
                "--channels=1",
                "--format=s16le",
            ])
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        let mut input = pacat.stdin.take().unwrap();
        std::thread::spawn(move || while input.write_all(&wave[HEADER_BYTES..]).is_ok() {});
        Self(pacat)
    }
}

impl Drop for Speech {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn run(program: &str, words: &str) -> String {
    String::from_utf8(output_of(Command::new(program).args(words.split(' ')))).unwrap()
}

fn streams_of_ours(kind: &str) -> usize {
    run("pactl", &format!("list {kind}")).matches("application.process.binary = \"tulgey\"").count()
}

pub(crate) fn microphones_open() -> usize {
    streams_of_ours("source-outputs")
}

pub(crate) fn playing() -> usize {
    streams_of_ours("sink-inputs")
}

pub(crate) fn add_sink(name: &str) {
    let described = format!("sink_properties=device.description={name}");
    run("pactl", &format!("load-module module-null-sink sink_name={name} norewinds=1 {described}"));
}

/// One that hears what is played into `sink`. Gives what [`unplug`] takes.
pub(crate) fn plug_in_microphone(name: &str, sink: &str, format: &str) -> String {
    let described = format!("source_properties=device.description={name}");
    let module = format!("module-remap-source master={sink}.monitor {described} {format}");
    run("pactl", &format!("load-module {module}")).trim().to_owned()
}

pub(crate) fn unplug(device: &str) {
    run("pactl", &format!("unload-module {device}"));
}

/// Kills it, and returns when a new one answers.
pub(crate) fn restart_server() {
    assert!(Command::new(rig_variable("XR_RIG")).arg("restart-audio").status().unwrap().success());
}

/// Counts whole IP packets in the rig's network.
pub(crate) struct Counter;

impl Counter {
    pub(crate) fn of_udp_to(port: &str) -> Self {
        let chain = "add chain ip count out { type filter hook output priority 0 ; }";
        run(
            "nft",
            &format!(
                "add table ip count ; {chain} ; add rule ip count out udp dport {port} counter"
            ),
        );
        Self
    }

    pub(crate) fn kbit_a_second(&self, span: Duration) -> f32 {
        let bytes = || -> f32 {
            let table = run("nft", "list table ip count");
            table
                .split_whitespace()
                .skip_while(|word| *word != "bytes")
                .nth(1)
                .unwrap()
                .parse()
                .unwrap()
        };
        let (start, before) = (Instant::now(), bytes());
        std::thread::sleep(span);
        (bytes() - before) * 0.008 / start.elapsed().as_secs_f32()
    }
}
