//! Why a screen is not shared, each as a sentence with its cause and cure.

use crate::address::Address;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    /// It isn't repeated, as it may hold a password.
    #[error("That is not a VNC address, so write it like localhost:1 or 192.0.2.7:5900.")]
    NotAnAddress,
    #[error("The address {0} can't be found, so check its spelling and your network.")]
    UnknownHost(Address),
    #[error("Nobody answers at {0}, so check that a VNC server is running there, on that port.")]
    NoAnswer(Address),
    #[error("What answers at {0} is not a VNC server, so check the port.")]
    NotVnc(Address),
    #[error("The VNC server asks for a password, so give it.")]
    NeedsPassword,
    #[error("The VNC server didn't accept the password, so check it and try again.")]
    WrongPassword,
    #[error(
        "The VNC server asks for a kind of sign-in that Tulgey lacks, so set it to allow a plain VNC password."
    )]
    OtherSignIn,
    #[error("The VNC server refused ({0:.200}), so check its settings and its log.")]
    Refused(String),
    #[error(
        "The screen is empty or over the limit of 4096 pixels a side and 3840 by 2160 in all, so change its size."
    )]
    Size,
    #[error("The VNC server closed the connection, so start it and share the screen again.")]
    Closed,
    #[error("The VNC server stopped answering, so check it and share the screen again.")]
    Stalled,
    #[error(
        "The VNC server sent a picture that is faulty or too large, so make its screen smaller or try another server."
    )]
    Garbled,
    #[error("The screen can't be shared ({0}), so close other programs and try again.")]
    System(std::io::Error),
    #[error(transparent)]
    Cast(#[from] tulgey_client::Error),
}
