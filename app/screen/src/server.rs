//! The connection to a VNC server.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::net::{TcpStream, lookup_host};
use tokio::task::JoinSet;
use tokio::time::timeout;
use vnc::{PixelFormat, VncClient, VncConnector, VncEncoding, VncError, X11Event};

use crate::address::Address;
use crate::error::Error;
use crate::input::Input;

const ANSWER_WITHIN: Duration = Duration::from_secs(8);
/// Some servers first ask the person at the screen.
const SIGN_IN_WITHIN: Duration = Duration::from_secs(60);

pub(crate) async fn connect(
    address: &Address,
    password: Option<String>,
) -> Result<VncClient, Error> {
    let no_answer = || Error::NoAnswer(address.clone());
    let stream = timeout(ANSWER_WITHIN, reach(address)).await.map_err(|_| no_answer())??;
    _ = stream.set_nodelay(true);
    // vnc-rs would take any greeting for an old version's, and answer it.
    let mut start = [0; 4];
    let peeked = timeout(ANSWER_WITHIN, stream.peek(&mut start)).await;
    if !matches!(peeked, Ok(Ok(length @ 1..)) if b"RFB ".starts_with(&start[..length])) {
        return Err(Error::NotVnc(address.clone()));
    }

    let was_asked = Arc::new(AtomicBool::new(false));
    let asked = was_asked.clone();
    let connector = VncConnector::new(stream)
        .set_auth_method(async move {
            asked.store(true, Ordering::Relaxed);
            password.filter(|it| !it.is_empty()).ok_or(VncError::NoPassword)
        })
        .add_encoding(VncEncoding::CopyRect)
        .add_encoding(VncEncoding::Zrle)
        .add_encoding(VncEncoding::Raw)
        .add_encoding(VncEncoding::DesktopSizePseudo)
        .allow_shared(true)
        .set_pixel_format(PixelFormat::rgba());
    let sign_in = async { connector.build()?.try_start().await?.finish() };
    let client = timeout(SIGN_IN_WITHIN, sign_in).await.map_err(|_| Error::Stalled)?;
    client.map_err(|error| match error {
        VncError::NoPassword => Error::NeedsPassword,
        VncError::WrongPassword => Error::WrongPassword,
        VncError::General(_) if was_asked.load(Ordering::Relaxed) => Error::WrongPassword,
        VncError::General(why) if why.starts_with("Security type apart") => Error::OtherSignIn,
        VncError::General(why) => Error::Refused(why.replace(char::is_control, " ")),
        VncError::ConnectError | VncError::InvalidSecurityTyep(_) => Error::OtherSignIn,
        VncError::InvalidImageData => Error::Size,
        VncError::IoError(_) => Error::Closed,
        _ => Error::Garbled,
    })
}

/// Tries all of the host's addresses at once, as a server often listens on only one.
async fn reach(address: &Address) -> Result<TcpStream, Error> {
    let found = lookup_host((address.host.as_str(), address.port)).await;
    let mut found = found.map_err(|_| Error::UnknownHost(address.clone()))?;
    let mut tries = JoinSet::new();
    loop {
        // A head start spares the server a second connection, which it would count as a failure.
        tries.extend(found.next().map(TcpStream::connect));
        match timeout(Duration::from_millis(250), tries.join_next()).await {
            Ok(Some(Ok(Ok(stream)))) => return Ok(stream),
            Ok(None) => return Err(Error::NoAnswer(address.clone())),
            _ => {}
        }
    }
}

/// A connection that has ended is no failure here: its last events tell why it did.
pub(crate) async fn send(client: &VncClient, event: X11Event) -> Result<(), Error> {
    timeout(ANSWER_WITHIN, client.input(event)).await.map(drop).map_err(|_| Error::Stalled)
}

pub(crate) fn event(input: Input, size: [usize; 2]) -> X11Event {
    match input {
        Input::Key { keysym, is_down } => X11Event::KeyEvent((keysym, is_down).into()),
        Input::Pointer { at, buttons } => {
            let pixel = |axis: usize| ((at[axis] * size[axis] as f32) as usize).min(size[axis] - 1);
            X11Event::PointerEvent((pixel(0) as u16, pixel(1) as u16, buttons).into())
        }
    }
}
