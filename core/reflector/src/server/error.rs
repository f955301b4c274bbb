//! Why a reflector can't start.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("Port {} is already in use, so stop the program that has it or choose another with --listen {}:0.", .0.port(), host(.0))]
    PortInUse(SocketAddr),
    #[error("This machine can't listen on {0} ({1}), so choose another address with --listen.")]
    Listen(SocketAddr, io::Error),
    #[error("The data folder {0:?} can't be used ({1}), so mend it or choose another with --data.")]
    Folder(PathBuf, io::Error),
    #[error(
        "Another reflector or host is already using {0:?}, so stop it or choose another folder with --data."
    )]
    FolderInUse(PathBuf),
    #[error("The data folder {0:?} was written by a newer version of Tulgey, so update this one.")]
    Newer(PathBuf),
    #[error(
        "The file {0:?} is damaged, so put it back from a backup, as without it no invite to this reflector works."
    )]
    DamagedIdentity(PathBuf),
    #[error("NATS can't be used ({0}), so check its address and that it runs JetStream.")]
    Nats(String),
    #[error(
        "A relay needs the identity of the reflector that it relays for, so copy that one's `reflector/identity` to {0:?}."
    )]
    NoIdentity(PathBuf),
    #[error("The reflector can't start: {0}.")]
    Other(String),
}

fn host(address: &SocketAddr) -> String {
    if address.is_ipv6() { format!("[{}]", address.ip()) } else { address.ip().to_string() }
}
