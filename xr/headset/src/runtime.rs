//! Finds the OpenXR loader, its active runtime, and that runtime's headset.

use std::sync::mpsc;
use std::time::Duration;

use openxr as xr;

use crate::{Error, foveation, profiles};

/// A runtime that is stuck holds up whoever connects to it.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(8);

/// What the runtime calls itself and its headset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Names {
    pub runtime: String,
    pub headset: String,
}

/// Looks for a headset without starting a session or touching Vulkan. Takes 8 s at most.
pub fn probe() -> Result<Names, Error> {
    Runtime::connect().map(|runtime| runtime.names)
}

/// Stops the OpenXR loader from printing its own account of failures that an [`Error`] explains,
/// and Monado from describing itself. A person who has set `XR_LOADER_DEBUG` still gets both.
///
/// # Safety
///
/// This sets an environment variable, so no other thread may be running: call it first in `main`.
pub unsafe fn quiet_loader() {
    const QUIET: [(&str, &str); 2] = [("XR_LOADER_DEBUG", "none"), ("OXR_NO_PRINTING", "1")];
    if QUIET.iter().all(|(name, _)| std::env::var_os(name).is_none()) {
        for (name, value) in QUIET {
            // SAFETY: the caller promises that no other thread can be reading the environment.
            unsafe { std::env::set_var(name, value) };
        }
    }
}

pub(crate) struct Runtime {
    pub(crate) instance: xr::Instance,
    pub(crate) system: xr::SystemId,
    /// The ones that are enabled.
    pub(crate) extensions: xr::ExtensionSet,
    pub(crate) names: Names,
    /// Whether to ask for fixed foveation.
    pub(crate) foveates: bool,
}

impl Runtime {
    pub(crate) fn connect() -> Result<Self, Error> {
        let (answer, answered) = mpsc::channel();
        std::thread::spawn(move || drop(answer.send(Self::connect_and_wait(&()))));
        answered.recv_timeout(ANSWER_TIMEOUT).unwrap_or(Err(Error::NoAnswer))
    }

    pub(crate) fn connect_and_wait(platform: &impl xr::PlatformInfo) -> Result<Self, Error> {
        // SAFETY: a library of the loader's name is trusted to be the OpenXR loader. Windows looks
        // for it beside the program first, and Android in the APK.
        let entry = unsafe { xr::Entry::load(platform) }.map_err(|error| match error {
            xr::EntryError::Xr(result) => no_runtime(result),
            _ => Error::NoLoader,
        })?;
        let offered = entry.enumerate_extensions().map_err(no_runtime)?;
        if !offered.khr_vulkan_enable2 {
            return Err(Error::Unsuitable);
        }
        let extensions = wanted(offered);
        let application = xr::ApplicationInfo {
            application_name: "Tulgey",
            application_version: 0,
            engine_name: "Tulgey",
            engine_version: 0,
            // Every runtime has 1.0, and what 1.1 adds is there as extensions.
            api_version: xr::Version::new(1, 0, 0),
        };
        let instance =
            entry.create_instance(&application, &extensions, &[], platform).map_err(no_runtime)?;

        let runtime = instance.properties()?.runtime_name;
        let Ok(system) = instance.system(xr::FormFactor::HEAD_MOUNTED_DISPLAY) else {
            return Err(Error::NoHeadset { runtime });
        };
        let names = Names { runtime, headset: instance.system_properties(system)?.system_name };
        let foveates = extensions.fb_foveation_vulkan;
        Ok(Self { instance, system, extensions, names, foveates })
    }
}

/// Loaders and runtimes use half a dozen codes for "not installed" and "not started".
fn no_runtime(result: xr::sys::Result) -> Error {
    log::debug!("OpenXR: {result:?}");
    Error::NoRuntime
}

fn wanted(mut offered: xr::ExtensionSet) -> xr::ExtensionSet {
    let mut wanted = xr::ExtensionSet::default();
    wanted.khr_vulkan_enable2 = true;
    wanted.ext_hand_tracking = offered.ext_hand_tracking;
    wanted.ext_local_floor = offered.ext_local_floor;
    wanted.ext_performance_settings = offered.ext_performance_settings;
    wanted.ext_user_presence = offered.ext_user_presence;
    wanted.fb_display_refresh_rate = offered.fb_display_refresh_rate;
    wanted.fb_passthrough = offered.fb_passthrough;
    wanted.htc_passthrough = offered.htc_passthrough;
    #[cfg(target_os = "android")]
    {
        wanted.khr_android_create_instance = true;
    }
    let foveates = foveation::EXTENSIONS.iter().all(|extension| *extension(&mut offered));
    for extension in foveation::EXTENSIONS {
        *extension(&mut wanted) = foveates;
    }
    for extension in profiles::ALL.iter().filter_map(|profile| profile.extension) {
        *extension(&mut wanted) = *extension(&mut offered);
    }
    wanted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn foveation_is_enabled_whole_or_not_at_all() {
        let mut offered = xr::ExtensionSet::default();
        for extension in foveation::EXTENSIONS {
            let mut enabled = wanted(offered.clone());
            assert!(foveation::EXTENSIONS.iter().all(|extension| !*extension(&mut enabled)));
            *extension(&mut offered) = true;
        }
        let mut enabled = wanted(offered);
        assert!(foveation::EXTENSIONS.iter().all(|extension| *extension(&mut enabled)));
    }
}
