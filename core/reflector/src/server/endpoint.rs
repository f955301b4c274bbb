//! The UDP socket and the QUIC settings.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::Arc;

use quinn::crypto::rustls::QuicServerConfig;
use quinn::crypto::{CryptoError, HmacKey};
use quinn::{AckFrequencyConfig, Endpoint, EndpointConfig, ServerConfig, TransportConfig};
use rustls::pki_types::PrivatePkcs8KeyDer;
use tulgey_teatime::protocol::{ALPN, IDLE_TIMEOUT, SIDE_IDLE_TIMEOUT};

use super::identity::Identity;
use crate::congestion::Traffic;

/// Presence that has waited behind more than this is stale, and quinn drops the oldest.
const DATAGRAM_BUFFER_BYTES: usize = 64 << 10;
/// How many assets and casts one connection may have under way, once its sender is known.
pub(super) const SIDE_STREAMS: u32 = 160;
/// What one side connection may have waiting in memory, in either direction.
pub(super) const SIDE_BUFFER_BYTES: u32 = 8 << 20;
/// The same for a replica's connection, and for any until its sender is known.
pub(super) const MEMBER_WINDOW_BYTES: u32 = 2 << 20;
const STRANGER_WINDOW_BYTES: u32 = 16 << 10;
/// First packets that wait to be looked at.
const MAX_INCOMING: usize = 1024;
/// A whole audience acknowledges each batch at once. Linux's usual buffer holds about 250 packets,
/// and would drop the participants' messages along with the rest.
const SOCKET_BUFFER_BYTES: usize = 4 << 20;

/// `[::]` takes IPv4 too, whatever the system's habit.
pub(super) fn bind(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket =
        socket2::Socket::new(socket2::Domain::for_address(address), socket2::Type::DGRAM, None)?;
    if address.is_ipv6() {
        socket.set_only_v6(false)?;
    }
    // Linux grants up to `net.core.rmem_max`. A system that refuses keeps its own size.
    _ = socket.set_recv_buffer_size(SOCKET_BUFFER_BYTES);
    socket.bind(&address.into())?;
    Ok(socket.into())
}

/// Also gives the settings for side connections.
pub(super) fn open(
    socket: UdpSocket,
    identity: &Identity,
) -> Result<(Endpoint, Arc<ServerConfig>), Box<dyn std::error::Error>> {
    let key = PrivatePkcs8KeyDer::from(identity.private_key.clone()).into();
    #[allow(
        deprecated,
        reason = "the post-quantum provider needs a full C toolchain for each target"
    )]
    let provider = rustls::crypto::ring::default_provider();
    let mut tls = rustls::ServerConfig::builder_with_provider(provider.into())
        .with_protocol_versions(&[&rustls::version::TLS13])?
        .with_no_client_auth()
        .with_single_cert(vec![identity.certificate.clone().into()], key)?;
    tls.alpn_protocols = vec![ALPN.to_vec()];

    // Acknowledgements of every second packet are a large part of a relay's work.
    let mut acks = AckFrequencyConfig::default();
    acks.ack_eliciting_threshold(10_u32.into());
    let mut transport = TransportConfig::default();
    transport
        .max_idle_timeout(Some(IDLE_TIMEOUT.try_into()?))
        .max_concurrent_bidi_streams(1_u32.into())
        .max_concurrent_uni_streams(2_u32.into())
        .datagram_receive_buffer_size(Some(DATAGRAM_BUFFER_BYTES))
        .datagram_send_buffer_size(DATAGRAM_BUFFER_BYTES)
        .receive_window(STRANGER_WINDOW_BYTES.into())
        .send_window(MEMBER_WINDOW_BYTES.into())
        .congestion_controller_factory(Arc::new(Traffic::Prompt))
        .ack_frequency_config(Some(acks));
    let mut server = ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(tls)?));
    server
        .transport_config(Arc::new(transport))
        .max_incoming(MAX_INCOMING)
        .incoming_buffer_size(STRANGER_WINDOW_BYTES.into());

    let (mut side, mut transport) = (server.clone(), TransportConfig::default());
    transport
        .max_idle_timeout(Some(SIDE_IDLE_TIMEOUT.try_into()?))
        .max_concurrent_bidi_streams(1_u32.into())
        .max_concurrent_uni_streams(0_u32.into())
        .datagram_receive_buffer_size(None)
        .receive_window(STRANGER_WINDOW_BYTES.into())
        .send_window(SIDE_BUFFER_BYTES.into())
        .congestion_controller_factory(Arc::new(Traffic::Side));
    side.transport_config(Arc::new(transport));

    // With the same keys after a restart, the first packet of a dead connection is answered with a
    // reset, and its client connects again at once.
    let reset = blake3::derive_key("tulgey 1 stateless reset", &identity.private_key);
    let ids = blake3::derive_key("tulgey 1 connection ids", &identity.private_key);
    let ids = u64::from_le_bytes(std::array::from_fn(|index| ids[index]));
    let mut config = EndpointConfig::new(Arc::new(ResetKey(reset)));
    config.cid_generator(move || Box::new(quinn_proto::HashedConnectionIdGenerator::from_key(ids)));
    Ok((crate::udp::endpoint(config, Some(server), socket)?, Arc::new(side)))
}

struct ResetKey([u8; 32]);

impl HmacKey for ResetKey {
    fn sign(&self, data: &[u8], signature: &mut [u8]) {
        signature.copy_from_slice(blake3::keyed_hash(&self.0, data).as_bytes());
    }

    fn signature_len(&self) -> usize {
        blake3::OUT_LEN
    }

    fn verify(&self, data: &[u8], signature: &[u8]) -> Result<(), CryptoError> {
        if blake3::keyed_hash(&self.0, data) == *signature { Ok(()) } else { Err(CryptoError) }
    }
}

/// The address that others should use for a socket that is `bound` there.
pub(super) fn advertised(bound: SocketAddr) -> io::Result<SocketAddr> {
    if !bound.ip().is_unspecified() {
        return Ok(bound);
    }
    let usable = if_addrs::get_if_addrs()?.into_iter().filter(|interface| {
        interface.is_oper_up()
            && !interface.is_loopback()
            && !interface.is_link_local()
            && (bound.is_ipv6() || interface.ip().is_ipv4())
    });
    // Bridges for containers and virtual machines, and tunnels, are seldom where colleagues are.
    const INWARD: [&str; 7] = ["docker", "br-", "virbr", "vmnet", "vboxnet", "vEthernet", "lxc"];
    let best = usable.min_by_key(|interface| {
        let inward = INWARD.iter().any(|prefix| interface.name.starts_with(prefix));
        (inward, interface.is_p2p(), interface.ip().is_ipv6())
    });
    Ok(best.map_or(nearby(bound), |interface| SocketAddr::new(interface.ip(), bound.port())))
}

/// The address that this machine itself should use.
pub(super) fn nearby(bound: SocketAddr) -> SocketAddr {
    match bound.ip() {
        ip if ip.is_unspecified() => (Ipv4Addr::LOCALHOST, bound.port()).into(),
        _ => bound,
    }
}

#[cfg(test)]
mod tests {
    use quinn::ClientConfig;
    use quinn::crypto::rustls::QuicClientConfig;

    use super::*;

    #[test]
    fn the_socket_has_more_room_for_a_burst_than_the_usual() {
        let address = (Ipv4Addr::LOCALHOST, 0).into();
        let room = |socket| socket2::Socket::from(socket).recv_buffer_size().unwrap();
        let usual = room(UdpSocket::bind::<SocketAddr>(address).unwrap());
        assert!(room(bind(address).unwrap()) > usual.min(SOCKET_BUFFER_BYTES));
    }

    #[tokio::test]
    async fn a_megabyte_crosses_between_two_sockets_like_androids() {
        let folder = tempfile::tempdir().unwrap();
        let identity = Identity::load_or_create(folder.path()).unwrap();
        let bind = || UdpSocket::bind("127.0.0.1:0").unwrap();
        let (server, _) = open(bind(), &identity).unwrap();
        let client = crate::udp::endpoint(EndpointConfig::default(), None, bind()).unwrap();

        let mut roots = rustls::RootCertStore::empty();
        roots.add(identity.certificate.into()).unwrap();
        #[allow(deprecated, reason = "it is the provider that the server has")]
        let provider = rustls::crypto::ring::default_provider();
        let tls = rustls::ClientConfig::builder_with_provider(provider.into());
        let tls = tls.with_protocol_versions(&[&rustls::version::TLS13]).unwrap();
        let mut tls = tls.with_root_certificates(roots).with_no_client_auth();
        tls.alpn_protocols = vec![ALPN.to_vec()];
        let config = ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls).unwrap()));

        let sent: Vec<_> = (0..1 << 20).map(|index| (index % 251) as u8).collect();
        let sending = async {
            let connecting = client.connect_with(config, server.local_addr().unwrap(), "tulgey");
            let connection = connecting.unwrap().await.unwrap();
            connection.open_uni().await.unwrap().write_all(&sent).await.unwrap();
            connection
        };
        let receiving = async {
            let connection = server.accept().await.unwrap().await.unwrap();
            connection.accept_uni().await.unwrap().read_to_end(usize::MAX).await.unwrap()
        };
        let (connection, received) = tokio::join!(sending, receiving);
        assert!(received == sent);
        let stats = connection.stats();
        assert_eq!((stats.udp_tx.ios, stats.path.current_mtu), (stats.udp_tx.datagrams, 1200));
    }
}
