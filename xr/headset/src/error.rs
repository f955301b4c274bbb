//! Why there is no headset, and what to do about it.

use openxr as xr;

/// Each is one sentence that names the cause and the cure.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "The OpenXR loader isn't installed, so no headset can be used: install it \
         (libopenxr-loader1 on Debian and Ubuntu)."
    )]
    NoLoader,
    #[error(
        "No OpenXR runtime is running, so no headset can be used: start SteamVR, Monado or WiVRn, \
         and make it the active OpenXR runtime."
    )]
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
