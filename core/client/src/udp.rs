//! The socket under QUIC. The reflector compiles this file too.
//!
//! Some Android kernels refuse every packet that comes with a control message for ECN or for
//! segmentation. quinn-udp 0.5 attaches the first even to a packet with no ECN mark, and doesn't
//! stop when the refusal is `EIO`. So on Android packets go by plain `sendto`.

use std::fmt;
use std::io::{self, IoSliceMut};
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use quinn::udp::{RecvMeta, Transmit};
use quinn::{
    AsyncUdpSocket, Endpoint, EndpointConfig, Runtime, ServerConfig, TokioRuntime, UdpPoller,
};
use tokio::io::ReadBuf;
use tokio::net::UdpSocket;

/// Unit tests take Android's way on every platform.
const PLAIN: bool = cfg!(any(target_os = "android", test));

pub(crate) fn endpoint(
    config: EndpointConfig,
    server: Option<ServerConfig>,
    socket: std::net::UdpSocket,
) -> io::Result<Endpoint> {
    let socket = if PLAIN { Plain::wrap(socket) } else { TokioRuntime.wrap_udp_socket(socket) }?;
    Endpoint::new_with_abstract_socket(config, server, socket, Arc::new(TokioRuntime))
}

/// By the trait's defaults it takes one packet at a time and may fragment, which keeps quinn from
/// offloading segmentation and from trying packets of more than 1,200 bytes.
#[derive(Debug)]
struct Plain(UdpSocket);

impl Plain {
    fn wrap(socket: std::net::UdpSocket) -> io::Result<Arc<dyn AsyncUdpSocket>> {
        socket.set_nonblocking(true)?;
        Ok(Arc::new(Self(UdpSocket::from_std(socket)?)))
    }
}

impl AsyncUdpSocket for Plain {
    fn create_io_poller(self: Arc<Self>) -> Pin<Box<dyn UdpPoller>> {
        Box::pin(Poller { socket: self, waiting: None })
    }

    fn try_send(&self, transmit: &Transmit) -> io::Result<()> {
        match self.0.try_send_to(transmit.contents, transmit.destination) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Err(error),
            // quinn would end the connection for what is only a lost packet.
            _ => Ok(()),
        }
    }

    fn poll_recv(
        &self,
        cx: &mut Context,
        buffers: &mut [IoSliceMut<'_>],
        meta: &mut [RecvMeta],
    ) -> Poll<io::Result<usize>> {
        let mut buffer = ReadBuf::new(&mut buffers[0]);
        let addr = ready!(self.0.poll_recv_from(cx, &mut buffer))?;
        let len = buffer.filled().len();
        meta[0] = RecvMeta { addr, len, stride: len, ..RecvMeta::default() };
        Poll::Ready(Ok(1))
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }
}

/// Each connection waits with a future of its own, as `poll_send_ready` would wake only the last.
struct Poller {
    socket: Arc<Plain>,
    waiting: Option<Pin<Box<dyn Future<Output = io::Result<()>> + Send + Sync>>>,
}

impl UdpPoller for Poller {
    fn poll_writable(self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        let Self { socket, waiting } = self.get_mut();
        let writable = waiting.get_or_insert_with(|| {
            let socket = socket.clone();
            Box::pin(async move { socket.0.writable().await })
        });
        let result = ready!(writable.as_mut().poll(cx));
        *waiting = None;
        Poll::Ready(result)
    }
}

impl fmt::Debug for Poller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Poller").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use std::future::poll_fn;

    use quinn::udp::EcnCodepoint;

    use super::*;

    #[tokio::test]
    async fn a_plain_socket_sends_single_packets_with_no_ecn_mark() {
        let bind = || std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
        let (plain, usual) = (Plain::wrap(bind()).unwrap(), TokioRuntime.wrap_udp_socket(bind()));
        let usual = usual.unwrap();
        assert_eq!((plain.max_transmit_segments(), plain.may_fragment()), (1, true));

        let mut poller = plain.clone().create_io_poller();
        poll_fn(|cx| poller.as_mut().poll_writable(cx)).await.unwrap();
        let (destination, ecn) = (usual.local_addr().unwrap(), Some(EcnCodepoint::Ect0));
        let contents = b"marked";
        let transmit = Transmit { destination, ecn, contents, segment_size: None, src_ip: None };
        plain.try_send(&transmit).unwrap();

        let (mut bytes, mut meta) = ([0; 64], [RecvMeta::default()]);
        let mut buffers = [IoSliceMut::new(&mut bytes)];
        poll_fn(|cx| usual.poll_recv(cx, &mut buffers, &mut meta)).await.unwrap();
        assert_eq!((&bytes[..meta[0].len], meta[0].ecn), (&contents[..], None));
    }
}
