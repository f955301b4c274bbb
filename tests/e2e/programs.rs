//! Starts, watches and ends the binaries.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use glam::Vec3;
use tempfile::TempDir;

use crate::support::{DEADLINE, wait_for, wait_for_some};

pub(crate) const TULGEY: &str = env!("CARGO_BIN_EXE_tulgey");

/// Cargo only names the binaries of this package. `tests/run` builds the others beside them.
pub(crate) fn built(name: &str) -> PathBuf {
    let path = Path::new(TULGEY).with_file_name(name);
    assert!(path.exists(), "{path:?} is not built, so run this test through tests/run.");
    path
}

/// One person's data folder.
pub(crate) struct Home(TempDir);

impl Home {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn tulgey(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(TULGEY);
        command.args(arguments).arg("--data").arg(self.path());
        command
    }

    pub(crate) fn reflector(&self, address: &str) -> Command {
        let mut command = Command::new(built("tulgey-reflector"));
        command.args(["--listen", address, "--data"]).arg(self.path());
        command
    }

    /// On a free loopback port.
    pub(crate) fn hosting(&self, arguments: &[&str]) -> Command {
        self.tulgey(&[&["host", "--listen", "127.0.0.1:0"], arguments].concat())
    }

    /// Gives the invite.
    pub(crate) fn host(&self, arguments: &[&str]) -> (Running, String) {
        Running::with_link(&mut self.hosting(arguments))
    }

    pub(crate) fn host_empty(&self) -> (Running, String) {
        self.host(&["--headless", "--template", "empty"])
    }

    /// Creates an empty world on a stand-alone reflector, and gives the owner's invite.
    pub(crate) fn new_world(&self, link: &str) -> Command {
        self.tulgey(&["new", "Test", "--template", "empty", "--reflector", link])
    }
}

/// The `HOST:PORT` of a link.
pub(crate) fn address_of(link: &str) -> &str {
    link.split('/').nth(2).unwrap()
}

/// Runs a command to its end, which has to be a success, and gives its first line.
#[track_caller]
pub(crate) fn printed_by(command: &mut Command) -> String {
    let mut running = Running::start(command);
    assert!(running.finish().success(), "{command:?} failed");
    running.lines.try_recv().unwrap_or_default()
}

/// Runs a command that has to fail with one sentence, and gives that.
#[track_caller]
pub(crate) fn refusal_of(command: &mut Command) -> String {
    let mut running = Running::start(command);
    assert_eq!(running.finish().code(), Some(1), "{command:?}");
    assert_eq!(running.lines.try_recv().ok(), None);
    let log = running.log();
    assert!(log.ends_with(".\n") && log.lines().count() == 1 && !log.contains(". "), "{log}");
    log
}

/// A program that is killed when this is dropped. What it logs also goes to the test's output.
pub(crate) struct Running {
    child: Child,
    lines: Receiver<String>,
    log: Arc<Mutex<String>>,
    panels: Arc<Mutex<String>>,
    readers: Vec<JoinHandle<()>>,
}

fn read_lines(
    from: impl Read + Send + 'static,
    take: impl FnMut(String) + Send + 'static,
) -> JoinHandle<()> {
    std::thread::spawn(move || BufReader::new(from).lines().map(Result::unwrap).for_each(take))
}

impl Running {
    pub(crate) fn start(command: &mut Command) -> Self {
        Self::logging("panels=trace", command)
    }

    pub(crate) fn logging(filter: &str, command: &mut Command) -> Self {
        Self::spawn(command.stderr(Stdio::piped()).env("RUST_LOG", filter))
    }

    pub(crate) fn logging_to(command: &mut Command, file: &Path) -> Self {
        Self::spawn(command.stderr(std::fs::File::create(file).unwrap()))
    }

    fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let ((sender, lines), log) = (mpsc::channel(), Arc::<Mutex<String>>::default());
        let panels = Arc::<Mutex<String>>::default();
        let (kept, shown) = (log.clone(), panels.clone());
        let output = read_lines(child.stdout.take().unwrap(), move |line| {
            // The validation layers print here too.
            if line.starts_with('{') || line.starts_with("tulgey://") {
                _ = sender.send(line);
            } else {
                println!("{line}");
            }
        });
        let keep = move |line: String| {
            if let Some((_, words)) = line.split_once("] Panels:") {
                *shown.lock().unwrap() = words.into();
                return;
            }
            eprintln!("{line}");
            *kept.lock().unwrap() += &(line + "\n");
        };
        let errors = child.stderr.take().map(|errors| read_lines(errors, keep));
        Self { child, lines, log, panels, readers: errors.into_iter().chain([output]).collect() }
    }

    /// Returns once the program has printed its link.
    #[track_caller]
    pub(crate) fn with_link(command: &mut Command) -> (Self, String) {
        let running = Self::start(command);
        let link = running.line();
        (running, link)
    }

    /// The next link or JSON object that it prints.
    #[track_caller]
    pub(crate) fn line(&self) -> String {
        self.line_within(DEADLINE).expect("the program prints a line")
    }

    pub(crate) fn line_within(&self, patience: std::time::Duration) -> Option<String> {
        self.lines.recv_timeout(patience).ok()
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) {
        self.child.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub(crate) fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    #[track_caller]
    pub(crate) fn wait_for_log(&self, words: &str) {
        wait_for(&format!("{words:?} in the log"), || self.log().contains(words));
    }

    /// Each piece of text on its panels, with its place in the stage, or in pixels from the bottom
    /// left of its window.
    pub(crate) fn words(&self) -> Vec<(String, Vec3)> {
        let word = |entry: &str| {
            let mut parts = entry.splitn(4, ' ');
            let at = [(); 3].map(|()| parts.next().unwrap().parse().unwrap());
            (parts.next().unwrap_or_default().to_owned(), at.into())
        };
        self.panels.lock().unwrap().split('\t').skip(1).map(word).collect()
    }

    pub(crate) fn id(&self) -> u32 {
        self.child.id()
    }

    /// `name` is as `kill` takes it, such as `TERM`.
    pub(crate) fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Ends its input, and waits for it to exit.
    #[track_caller]
    pub(crate) fn finish(&mut self) -> ExitStatus {
        self.child.stdin = None;
        let status = wait_for_some("the program to exit", || self.child.try_wait().unwrap());
        self.readers.drain(..).for_each(|reader| reader.join().unwrap());
        status
    }

    /// As Ctrl-C does. It has to exit with 0.
    #[track_caller]
    pub(crate) fn stop(mut self) {
        self.signal("INT");
        assert!(self.finish().success());
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
