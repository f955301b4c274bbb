//! As much of the library as runs with no Android round it. `android/verify` calls it under qemu.

use std::ffi::{CStr, c_char, c_int};
use std::net::Ipv4Addr;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use tulgey_client::{Client, Device, Options};
use tulgey_reflector::Reflector;
use tulgey_world::{Template, World};

/// Called like `main`, with an empty folder as its one argument.
///
/// # Safety
///
/// `arguments` must hold `count` C strings.
#[unsafe(no_mangle)]
unsafe extern "C" fn tulgey_smoke_test(count: c_int, arguments: *const *const c_char) -> c_int {
    if count != 2 {
        return 2;
    }
    // SAFETY: the caller's promise.
    let folder = unsafe { CStr::from_ptr(*arguments.add(1)) }.to_string_lossy();
    match run(Path::new(&*folder)) {
        Ok(()) => 0,
        Err(error) => {
            eprintln!("{error:#}");
            1
        }
    }
}

fn run(data: &Path) -> Result<()> {
    let unwound = std::thread::spawn(|| std::panic::resume_unwind(Box::new(()))).join();
    ensure!(unwound.is_err(), "A panic didn't unwind.");

    let device = Device::open(data)?;
    let reflector = Reflector::start(data, (Ipv4Addr::LOCALHOST, 0).into())?;
    let island = Template::Island.begin(1);
    let invite = tulgey_client::found(&reflector.local_link(), &device, island)?;
    let client = Client::<World>::join(&invite, &device, Options::default(), |_, _| {})?;
    client.sync()?;
    Ok(client.leave(Duration::from_secs(10))?)
}
