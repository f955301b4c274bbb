//! Why a device doesn't work, and what to do about it.

use cpal::ErrorKind;

use super::Way;

#[derive(Debug)]
pub(crate) enum Fault {
    Missing,
    Busy,
    Forbidden,
    Broken(String),
}

impl From<cpal::Error> for Fault {
    fn from(error: cpal::Error) -> Self {
        match error.kind() {
            ErrorKind::DeviceNotAvailable | ErrorKind::HostUnavailable => Self::Missing,
            ErrorKind::DeviceBusy => Self::Busy,
            ErrorKind::PermissionDenied => Self::Forbidden,
            _ => Self::Broken(error.to_string().trim_end_matches('.').to_owned()),
        }
    }
}

/// It reads as a sentence for the person.
#[derive(Debug)]
pub struct Error(pub(crate) Way, pub(crate) Fault);

impl std::error::Error for Error {}

const OR_SERVER: &str = if cfg!(target_os = "linux") {
    ", or start your sound server (PipeWire or PulseAudio)"
} else {
    ""
};

const HOW_TO_ALLOW: &str = if cfg!(target_os = "linux") {
    "join the group `audio`"
} else {
    "allow it in the system's settings, under privacy or the app's permissions"
};

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (device, cost) = match self.0 {
            Way::Speaker => ("sound device", "there is no sound"),
            Way::Microphone => ("microphone", "nobody hears you"),
        };
        match &self.1 {
            Fault::Missing => {
                write!(f, "No {device} was found, so {cost}: plug one in{OR_SERVER}.")
            }
            Fault::Busy => {
                write!(f, "Another program has the {device} to itself, so {cost}: close it.")
            }
            Fault::Forbidden => {
                write!(f, "Tulgey may not open the {device}, so {cost}: {HOW_TO_ALLOW}.")
            }
            Fault::Broken(why) => {
                write!(
                    f,
                    "The {device} doesn't work ({why}), so {cost}: choose another in the menu{OR_SERVER}."
                )
            }
        }
    }
}
