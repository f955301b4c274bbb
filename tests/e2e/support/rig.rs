//! Runs a test's body inside a rig of its own, by executing the test's binary again in there.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};

use super::{output_of, rig_variable};

/// Set for the copy of the test that is inside.
const INSIDE: &str = "TULGEY_TEST_IN_RIG";

/// Printed once the body has returned. The harness also succeeds when it finds no test to run.
const FINISHED: &str = "The test's body has finished inside the rig.";

/// How the Vulkan and OpenXR layers begin a complaint.
const VALIDATION_ERRORS: [&str; 2] = ["Validation Error", "VALID_ERROR"];

/// Ends a test that hangs outside any `wait_for`.
const LIMIT_SECONDS: &str = "400";

/// Rigs are independent, but each can use all the processors there are.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rig {
    /// Whether there is a sound device.
    pub(crate) audio: bool,
    /// Whether both validation layers are on. They print to standard output and standard error,
    /// and only what reaches the test's own is searched, so pass on whatever you capture.
    pub(crate) validate: bool,
    /// The size of an eye's picture, in percent of 960×1080.
    pub(crate) scale: u32,
}

impl Default for Rig {
    fn default() -> Self {
        Self { audio: false, validate: true, scale: 25 }
    }
}

/// A panic's hook runs while the programs are still there to be seen.
fn save_screens_on_failure() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
        for verb in ["shot", "desktop"] {
            let file = folder.join(format!("failed-{verb}.png"));
            _ = Command::new(rig_variable("XR_RIG")).arg(verb).arg(&file).status();
            eprintln!("The screen is in {}.", file.display());
        }
    }));
}

impl Rig {
    /// Make this the only statement of a test: anything else is run twice, once outside the rig.
    pub(crate) fn run(self, body: impl FnOnce()) {
        if std::env::var_os(INSIDE).is_some() {
            save_screens_on_failure();
            body();
            println!("{FINISHED}");
            return;
        }
        let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        // The packages that include this module are all two folders deep.
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/rig/xr-rig");
        output_of(Command::new(&script).arg("setup"));

        let thread = std::thread::current();
        let test = thread.name().expect("the harness names each thread after its test");
        let (output, writer) = std::io::pipe().unwrap();
        let mut rig = Command::new(script)
            .args(["run", "--", "timeout", "--foreground", "--verbose", LIMIT_SECONDS])
            .arg(std::env::current_exe().unwrap())
            .args([test, "--exact", "--include-ignored", "--nocapture"])
            .env(INSIDE, "1")
            .env("XR_RIG_AUDIO", u8::from(self.audio).to_string())
            .env("XR_RIG_VALIDATE", u8::from(self.validate).to_string())
            .env("XR_RIG_SCALE", self.scale.to_string())
            .stdin(Stdio::null())
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .unwrap();

        let (mut finished, mut complaints) = (false, 0);
        for line in BufReader::new(output).split(b'\n').map(Result::unwrap) {
            let line = String::from_utf8_lossy(&line);
            println!("| {line}");
            finished |= line.contains(FINISHED);
            complaints += usize::from(VALIDATION_ERRORS.iter().any(|error| line.contains(error)));
        }
        assert!(rig.wait().unwrap().success() && finished, "The test failed inside the rig.");
        assert_eq!(complaints, 0, "A validation layer reported errors.");
    }

    /// Recentres, as a person does with the system's button.
    pub(crate) fn recentre() {
        output_of(Command::new("monado-ctl").arg("-c"));
    }

    /// Ends this rig's Monado without warning.
    pub(crate) fn kill_runtime() {
        output_of(Command::new("bash").args([
            "-c",
            "kill -KILL $0",
            &rig_variable("XR_RIG_RUNTIME_PID"),
        ]));
    }
}
