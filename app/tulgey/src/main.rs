//! The `tulgey` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    // SAFETY: no other thread exists yet, so none can be reading the environment.
    unsafe { tulgey_headset::quiet_loader() };
    tulgey::main()
}
