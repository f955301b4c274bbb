//! Opens a QUIC connection to the one reflector that has a certificate. The reflector compiles this
//! file too.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use quinn::crypto::rustls::QuicClientConfig;
use quinn::{
    ClientConfig, Connection, ConnectionError, Endpoint, EndpointConfig, RecvStream, SendStream,
    TransportConfig,
};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::WebPkiSupportedAlgorithms;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, DigitallySignedStruct, SignatureScheme};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tulgey_teatime::protocol::*;

pub(crate) use crate::congestion::Traffic;
use crate::{random, udp};

/// quinn's own guess of a third of a second makes a lost first packet cost a whole second.
const INITIAL_RTT: Duration = Duration::from_millis(50);
const KEEP_ALIVE: Duration = Duration::from_secs(5);
/// How long a closing connection is given to send its last packet.
const LINGER: Duration = Duration::from_millis(30);

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Unreached {
    #[error("nobody answers at {0}")]
    NoAnswer(String),
    #[error("{0} can't be found")]
    UnknownHost(String),
    #[error("another reflector is at {0}")]
    WrongFingerprint(String),
    #[error("{0}")]
    System(String),
}

impl From<std::io::Error> for Unreached {
    fn from(error: std::io::Error) -> Self {
        Self::System(error.to_string())
    }
}

/// A connection whose stream has been opened and headed.
pub(crate) struct Line {
    pub(crate) socket: Socket,
    pub(crate) send: SendStream,
    pub(crate) receive: RecvStream,
    deframer: Deframer,
    pub(crate) binding: Binding,
    /// The `HOST:PORT` that answered.
    pub(crate) address: String,
    pub(crate) fingerprint: Fingerprint,
}

impl Line {
    /// A failure to send shows when nothing is heard.
    pub(crate) async fn say(&mut self, value: &impl Serialize) {
        _ = self.send.write_chunk(frame(value)).await;
    }

    /// The next frame, unless the connection ends first or the frame is not a `T`.
    pub(crate) async fn hear<T: DeserializeOwned>(&mut self, limit: usize) -> Option<T> {
        loop {
            if let Some(value) = self.deframer.pop(limit).ok()? {
                return Some(value);
            }
            match self.receive.read_chunk(usize::MAX, true).await.ok()? {
                Some(chunk) => self.deframer.push(&chunk.bytes),
                // The reason follows the stream's end.
                None => {
                    self.socket.connection.closed().await;
                    return None;
                }
            }
        }
    }
}

pub(crate) struct Socket {
    endpoint: Endpoint,
    pub(crate) connection: Connection,
}

impl Socket {
    /// The reflector's last word, if it closed the connection with one.
    pub(crate) fn farewell(&self) -> Option<Farewell> {
        match self.connection.close_reason()? {
            ConnectionError::ApplicationClosed(close) => decode(&close.reason),
            _ => None,
        }
    }

    pub(crate) async fn hang_up(&self) {
        self.connection.close(0_u32.into(), &[]);
        _ = tokio::time::timeout(LINGER, self.endpoint.wait_idle()).await;
    }
}

pub(crate) type Tries = JoinSet<Result<Line, Unreached>>;

/// Tries these addresses and no others. With no `fingerprint`, any reflector will do.
pub(crate) async fn dial_only(
    addresses: &[String],
    (fingerprint, traffic): (Option<Fingerprint>, Traffic),
    patience: Duration,
) -> Result<Line, Unreached> {
    let (mut tries, mut error) =
        (try_all(addresses, (fingerprint, traffic), mpsc::unbounded_channel().0), None);
    let line = tokio::time::timeout(patience, first_line(&mut tries, &mut error)).await;
    line.ok().flatten().ok_or_else(|| error.unwrap_or(Unreached::NoAnswer(addresses.join(" or "))))
}

pub(crate) fn try_all(
    names: &[String],
    wanted: (Option<Fingerprint>, Traffic),
    beyond_loopback: mpsc::UnboundedSender<()>,
) -> Tries {
    names.iter().map(|name| dial_name(name.clone(), wanted, beyond_loopback.clone())).collect()
}

pub(crate) async fn first_line(tries: &mut Tries, error: &mut Option<Unreached>) -> Option<Line> {
    while let Some(Ok(result)) = tries.join_next().await {
        match result {
            Ok(line) => return Some(line),
            Err(failed) => _ = error.get_or_insert(failed),
        }
    }
    None
}

async fn dial_name(
    name: String,
    (fingerprint, traffic): (Option<Fingerprint>, Traffic),
    beyond_loopback: mpsc::UnboundedSender<()>,
) -> Result<Line, Unreached> {
    let unknown = || Unreached::UnknownHost(name.clone());
    let mut tries = JoinSet::new();
    for address in tokio::net::lookup_host(&name).await.map_err(|_| unknown())? {
        let ip = address.ip().to_canonical();
        if !ip.is_loopback() && !ip.is_unspecified() {
            _ = beyond_loopback.send(());
        }
        tries.spawn(dial_address(name.clone(), address, fingerprint, traffic));
    }
    let mut error = None;
    let line = first_line(&mut tries, &mut error).await;
    line.ok_or_else(|| error.unwrap_or_else(unknown))
}

pub(crate) async fn dial_address(
    name: String,
    address: SocketAddr,
    wanted: Option<Fingerprint>,
    traffic: Traffic,
) -> Result<Line, Unreached> {
    let local: SocketAddr = match address {
        _ if address.ip().is_loopback() => (address.ip(), 0).into(),
        SocketAddr::V4(_) => (Ipv4Addr::UNSPECIFIED, 0).into(),
        SocketAddr::V6(_) => (Ipv6Addr::UNSPECIFIED, 0).into(),
    };
    let endpoint = udp::endpoint(EndpointConfig::default(), None, UdpSocket::bind(local)?)?;
    let shown = Arc::<OnceLock<Fingerprint>>::default();
    let config = config(wanted, shown.clone(), traffic)
        .map_err(|error| Unreached::System(error.to_string()))?;
    let opened = async {
        let connection = endpoint.connect_with(config, address, "tulgey").ok()?.await.ok()?;
        let mut binding = Binding::default();
        connection.export_keying_material(&mut binding, BINDING_LABEL, &[]).ok()?;
        let (mut send, receive) = connection.open_bi().await.ok()?;
        send.set_priority(1).ok()?;
        send.write_all(&HEADER).await.ok()?;
        let (socket, fingerprint) = (Socket { endpoint, connection }, *shown.get()?);
        let deframer = Deframer::default();
        Some(Line { socket, send, receive, deframer, binding, address: name, fingerprint })
    };
    opened.await.ok_or_else(|| match wanted.zip(shown.get()) {
        Some((wanted, shown)) if wanted != *shown => {
            Unreached::WrongFingerprint(address.to_string())
        }
        _ => Unreached::NoAnswer(address.to_string()),
    })
}

fn config(
    wanted: Option<Fingerprint>,
    shown: Arc<OnceLock<Fingerprint>>,
    traffic: Traffic,
) -> Result<ClientConfig, Box<dyn std::error::Error>> {
    #[allow(
        deprecated,
        reason = "the post-quantum provider needs a full C toolchain for each target"
    )]
    let provider = rustls::crypto::ring::default_provider();
    let pin = Pin { wanted, shown, algorithms: provider.signature_verification_algorithms };
    let mut tls = rustls::ClientConfig::builder_with_provider(provider.into())
        .with_protocol_versions(&[&rustls::version::TLS13])?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(pin))
        .with_no_client_auth();
    tls.alpn_protocols = vec![ALPN.to_vec()];
    let mut transport = TransportConfig::default();
    transport
        .initial_rtt(INITIAL_RTT)
        .congestion_controller_factory(Arc::new(traffic))
        .max_idle_timeout(Some(IDLE_TIMEOUT.try_into()?))
        .keep_alive_interval(Some(KEEP_ALIVE))
        .max_concurrent_bidi_streams(0_u32.into())
        .max_concurrent_uni_streams(0_u32.into())
        .datagram_send_buffer_size(16 * MAX_DATAGRAM_BYTES);
    let mut config = ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls)?));
    if traffic == Traffic::Side {
        let marked = || quinn::ConnectionId::new(&[SIDE_MARK, &random::<12>()].concat());
        config.initial_dst_cid_provider(Arc::new(marked));
    }
    config.transport_config(Arc::new(transport));
    Ok(config)
}

/// Trusts one certificate, whatever its names and dates, and no authority.
#[derive(Debug)]
struct Pin {
    /// With none, it trusts the certificate that it is shown.
    wanted: Option<Fingerprint>,
    shown: Arc<OnceLock<Fingerprint>>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Pin {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let shown = Fingerprint::of(certificate);
        if self.shown.set(shown).is_ok() && self.wanted.is_none_or(|wanted| wanted == shown) {
            return Ok(ServerCertVerified::assertion());
        }
        Err(CertificateError::ApplicationVerificationFailure.into())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Err(rustls::PeerIncompatible::Tls13RequiredForQuic.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        rustls::crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
