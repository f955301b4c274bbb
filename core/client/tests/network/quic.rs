//! A connection to a reflector that is worked by hand.

use std::sync::Arc;

use quinn::crypto::rustls::QuicClientConfig;
use quinn::{ClientConfig, Connection, ConnectionId, Endpoint, RecvStream, SendStream};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{DigitallySignedStruct, SignatureScheme};
use serde::de::DeserializeOwned;
use tulgey_teatime::protocol::*;

pub(crate) async fn connect(address: &str, is_side: bool) -> (Connection, Binding) {
    #[allow(deprecated, reason = "it is the provider that the client has")]
    let provider = rustls::crypto::ring::default_provider();
    let anyone = Arc::new(Anyone(provider.signature_verification_algorithms.supported_schemes()));
    let tls = rustls::ClientConfig::builder_with_provider(provider.into());
    let tls = tls.with_protocol_versions(&[&rustls::version::TLS13]).unwrap().dangerous();
    let mut tls = tls.with_custom_certificate_verifier(anyone).with_no_client_auth();
    tls.alpn_protocols = vec![ALPN.to_vec()];
    let mut config = ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls).unwrap()));
    if is_side {
        let mut id = [0; 12];
        getrandom::fill(&mut id).unwrap();
        let id = ConnectionId::new(&[SIDE_MARK, &id].concat());
        config.initial_dst_cid_provider(Arc::new(move || id));
    }
    let endpoint = Endpoint::client(([127, 0, 0, 1], 0).into()).unwrap();
    let connecting = endpoint.connect_with(config, address.parse().unwrap(), "tulgey");
    let (connection, mut binding) = (connecting.unwrap().await.unwrap(), Binding::default());
    connection.export_keying_material(&mut binding, BINDING_LABEL, &[]).unwrap();
    (connection, binding)
}

pub(crate) struct Errand(pub(crate) SendStream, RecvStream, Deframer);

impl Errand {
    #[allow(dead_code, reason = "only one test binary plays a reflector")]
    pub(crate) async fn accept(connection: &Connection) -> Self {
        let (send, mut receive) = connection.accept_bi().await.unwrap();
        receive.read_exact(&mut [0; HEADER.len()]).await.unwrap();
        Self(send, receive, Deframer::default())
    }

    pub(crate) async fn request(connection: &Connection, request: &Request) -> Self {
        Self::begin(connection, &[&HEADER[..], &frame(request)].concat()).await
    }

    pub(crate) async fn begin(connection: &Connection, bytes: &[u8]) -> Self {
        let (mut send, receive) = connection.open_bi().await.unwrap();
        send.write_all(bytes).await.unwrap();
        Self(send, receive, Deframer::default())
    }

    pub(crate) async fn hear<T: DeserializeOwned>(&mut self) -> Option<T> {
        loop {
            if let Some(value) = self.2.pop(MAX_BULK_BYTES).unwrap() {
                return Some(value);
            }
            self.2.push(&self.1.read_chunk(usize::MAX, true).await.ok()??.bytes);
        }
    }
}

#[derive(Debug)]
struct Anyone(Vec<SignatureScheme>);

impl ServerCertVerifier for Anyone {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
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
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.clone()
    }
}
