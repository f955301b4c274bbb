//! Why there is no headset, and what to do about it.

use openxr as xr;

const GET_LOADER: &str = if cfg!(windows) {
    "put openxr_loader.dll beside tulgey.exe"
} else {
    "install it (libopenxr-loader1 on Debian and Ubuntu)"
};

const GET_RUNTIME: &str = if cfg!(windows) {
    "start SteamVR or your headset's own app, and make it the active OpenXR runtime"
} else if cfg!(target_os = "android") {
    "update the headset's system software"
} else {
    "start SteamVR, Monado or WiVRn, and make it the active OpenXR runtime"
};

/// Each is one sentence that names the cause and the cure.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("The OpenXR loader isn't installed, so no headset can be used: {GET_LOADER}.")]
    NoLoader,
    #[error("No OpenXR runtime is running, so no headset can be used: {GET_RUNTIME}.")]
    NoRuntime,
    #[error("The OpenXR runtime doesn't answer: let it finish starting, or restart it.")]
    NoAnswer,
    #[error("{runtime} finds no headset: plug it in, switch it on and try again.")]
    NoHeadset { runtime: String },
    #[error(
        "The active OpenXR runtime can't show Vulkan 1.1 pictures in sRGB stereo: update it, or \
         make SteamVR or Monado the active runtime."
    )]
    Unsuitable,
    #[error("The OpenXR runtime has stopped or lost the headset: restart it, and then Tulgey.")]
    Lost,
    #[error("The OpenXR runtime failed ({0}): restart it, and then Tulgey.")]
    Failed(xr::sys::Result),
    #[error(transparent)]
    Render(#[from] tulgey_render::Error),
}

impl From<xr::sys::Result> for Error {
    fn from(result: xr::sys::Result) -> Self {
        match result {
            xr::sys::Result::ERROR_INSTANCE_LOST | xr::sys::Result::ERROR_SESSION_LOST => {
                Self::Lost
            }
            other => Self::Failed(other),
        }
    }
}

/// For the calls that the openxr crate doesn't wrap. Positive results are kinds of success.
pub(crate) fn checked(result: xr::sys::Result) -> xr::Result<()> {
    if result.into_raw() < 0 { Err(result) } else { Ok(()) }
}
