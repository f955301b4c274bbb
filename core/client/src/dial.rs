//! Opens a QUIC connection to the one reflector that a link pins.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use quinn::crypto::rustls::QuicClientConfig;
use quinn::{
    ClientConfig, Connection, ConnectionError, Endpoint, RecvStream, SendStream, TransportConfig,
};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::WebPkiSupportedAlgorithms;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, DigitallySignedStruct, SignatureScheme};
use tokio::task::JoinSet;
use tulgey_teatime::protocol::*;

use crate::Error;

/// How long a first connection is tried for. It leaves room to fail within ten seconds.
pub(crate) const FIRST_CONTACT: Duration = Duration::from_secs(8);
/// quinn's own guess of a third of a second makes a lost first packet cost a whole second.
const INITIAL_RTT: Duration = Duration::from_millis(50);
const KEEP_ALIVE: Duration = Duration::from_secs(5);
/// How long a closing connection is given to send its last packet.
const LINGER: Duration = Duration::from_millis(30);

/// A connection whose stream has been opened and headed.
pub(crate) struct Line {
    pub(crate) socket: Socket,
    pub(crate) send: SendStream,
    pub(crate) receive: RecvStream,
    pub(crate) binding: Binding,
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

/// Tries all of the link's addresses at once. Each try has a new socket, so it makes no difference
/// what has become of this machine's own address.
pub(crate) async fn dial(reach: Reach, patience: Duration) -> Result<Line, Error> {
    let mut tries = JoinSet::new();
    for name in &reach.addresses {
        tries.spawn(dial_name(name.clone(), reach.fingerprint));
    }
    let silence = Error::NoAnswer(reach.addresses.join(" or "));
    let mut error = None;
    let line = tokio::time::timeout(patience, first_line(tries, &mut error)).await;
    line.ok().flatten().ok_or(error.unwrap_or(silence))
}

async fn first_line(
    mut tries: JoinSet<Result<Line, Error>>,
    error: &mut Option<Error>,
) -> Option<Line> {
    while let Some(Ok(result)) = tries.join_next().await {
        match result {
            Ok(line) => return Some(line),
            Err(failed) => _ = error.get_or_insert(failed),
        }
    }
    None
}

async fn dial_name(name: String, fingerprint: Fingerprint) -> Result<Line, Error> {
    let unknown = || Error::UnknownHost(name.clone());
    let mut tries = JoinSet::new();
    for address in tokio::net::lookup_host(&name).await.map_err(|_| unknown())? {
        tries.spawn(dial_address(address, fingerprint));
    }
    let mut error = None;
    let line = first_line(tries, &mut error).await;
    line.ok_or_else(|| error.unwrap_or_else(unknown))
}

async fn dial_address(address: SocketAddr, fingerprint: Fingerprint) -> Result<Line, Error> {
    let local: SocketAddr = match address {
        _ if address.ip().is_loopback() => (address.ip(), 0).into(),
        SocketAddr::V4(_) => (Ipv4Addr::UNSPECIFIED, 0).into(),
        SocketAddr::V6(_) => (Ipv6Addr::UNSPECIFIED, 0).into(),
    };
    let endpoint = Endpoint::client(local)?;
    let mismatch = Arc::<AtomicBool>::default();
    let config =
        config(fingerprint, mismatch.clone()).map_err(|error| Error::System(error.to_string()))?;
    let opened = async {
        let connection = endpoint.connect_with(config, address, "tulgey").ok()?.await.ok()?;
        let mut binding = Binding::default();
        connection.export_keying_material(&mut binding, BINDING_LABEL, &[]).ok()?;
        let (mut send, receive) = connection.open_bi().await.ok()?;
        send.set_priority(1).ok()?;
        send.write_all(&HEADER).await.ok()?;
        Some(Line { socket: Socket { endpoint, connection }, send, receive, binding })
    };
    opened.await.ok_or_else(|| match mismatch.load(Ordering::Relaxed) {
        true => Error::WrongFingerprint(address.to_string()),
        false => Error::NoAnswer(address.to_string()),
    })
}

fn config(
    fingerprint: Fingerprint,
    mismatch: Arc<AtomicBool>,
) -> Result<ClientConfig, Box<dyn std::error::Error>> {
    #[allow(
        deprecated,
        reason = "the post-quantum provider needs a full C toolchain for each target"
    )]
    let provider = rustls::crypto::ring::default_provider();
    let pin = Pin { fingerprint, mismatch, algorithms: provider.signature_verification_algorithms };
    let mut tls = rustls::ClientConfig::builder_with_provider(provider.into())
        .with_protocol_versions(&[&rustls::version::TLS13])?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(pin))
        .with_no_client_auth();
    tls.alpn_protocols = vec![ALPN.to_vec()];
    let mut transport = TransportConfig::default();
    transport
        .initial_rtt(INITIAL_RTT)
        .max_idle_timeout(Some(IDLE_TIMEOUT.try_into()?))
        .keep_alive_interval(Some(KEEP_ALIVE))
        .max_concurrent_bidi_streams(0_u32.into())
        .max_concurrent_uni_streams(0_u32.into())
        .datagram_send_buffer_size(16 * MAX_DATAGRAM_BYTES);
    let mut config = ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls)?));
    config.transport_config(Arc::new(transport));
    Ok(config)
}

/// Trusts one certificate, whatever its names and dates, and no authority.
#[derive(Debug)]
struct Pin {
    fingerprint: Fingerprint,
    mismatch: Arc<AtomicBool>,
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
        if Fingerprint::of(certificate) == self.fingerprint {
            return Ok(ServerCertVerified::assertion());
        }
        self.mismatch.store(true, Ordering::Relaxed);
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
