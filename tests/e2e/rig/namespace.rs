//! A machine of the test's own: a private network and private mounts.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::programs::{Running, printed_by};

/// It lasts while its first process does, which ends when the test's does.
pub(super) struct Machine(Running);

impl Machine {
    pub(super) fn new() -> Self {
        let hold = "ip link set lo up && echo {} && read end";
        let first = Running::start(Command::new("unshare").args(["-mn", "sh", "-c", hold]));
        first.line();
        Self(first)
    }

    pub(super) fn id(&self) -> u32 {
        self.0.id()
    }

    /// `command`, to be run in here.
    pub(super) fn runs(&self, command: Command) -> Command {
        let mut inside = Command::new("nsenter");
        inside.args(["--mount", "--net", "--target", &self.id().to_string()]);
        inside.arg(command.get_program()).args(command.get_args());
        inside
    }

    #[track_caller]
    pub(super) fn shell(&self, script: &str) {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]);
        printed_by(&mut self.runs(shell));
    }

    /// How the test reaches what this machine has at `path`.
    pub(super) fn file(&self, path: &Path) -> PathBuf {
        format!("/proc/{}/root{}", self.id(), path.display()).into()
    }
}
