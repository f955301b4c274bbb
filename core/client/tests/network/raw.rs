//! Speaks the protocol by hand, to do what the client wouldn't or to stop halfway.

use std::sync::Arc;

use data_encoding::HEXLOWER;
use quinn::crypto::rustls::QuicClientConfig;
use quinn::{ClientConfig, Connection, ConnectionId, Endpoint, RecvStream, SendStream};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{DigitallySignedStruct, SignatureScheme};
use serde::de::DeserializeOwned;
use tempfile::TempDir;
use tokio::runtime::Runtime;
use tulgey_client::{AssetHash, Device, Options, Role};
use tulgey_teatime::protocol::*;

use crate::support::{Person, World};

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

/// A member whose side connection is worked by hand. It runs only during its calls.
pub(crate) struct Raw {
    pub(crate) person: Person,
    pub(crate) device: Device,
    pub(crate) keys: Keyring,
    connection: Connection,
    _first: Errand,
    runtime: Runtime,
    _folder: TempDir,
}

pub(crate) struct Errand(SendStream, RecvStream, Deframer);

impl Errand {
    async fn begin(connection: &Connection, bytes: &[u8]) -> Self {
        let (mut send, receive) = connection.open_bi().await.unwrap();
        send.write_all(bytes).await.unwrap();
        Self(send, receive, Deframer::default())
    }

    async fn hear<T: DeserializeOwned>(&mut self) -> Option<T> {
        loop {
            if let Some(value) = self.2.pop(MAX_BULK_BYTES).unwrap() {
                return Some(value);
            }
            self.2.push(&self.1.read_chunk(usize::MAX, true).await.ok()??.bytes);
        }
    }
}

impl Raw {
    pub(crate) fn enter(world: &World, role: Role) -> Self {
        let (folder, invite) = (TempDir::new().unwrap(), world.founder.invite(&world.invite, role));
        let device = Device::open(&folder).unwrap();
        let person = Person::join(&invite, &device, Options::default());
        let text = std::fs::read_to_string(folder.path().join("device.key")).unwrap();
        let seed = HEXLOWER.decode(text.split_whitespace().last().unwrap().as_bytes()).unwrap();
        let (key, island) = (KeyPair::from_seed(seed.try_into().unwrap()), invite.island);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let greeting = |request| [&HEADER[..], &frame(&request)].concat();
        let (keys, connection, first) = runtime.block_on(async {
            let (connection, binding) = connect(&invite.reach.addresses[0], false).await;
            let (simulation, proof) =
                (Simulation::of::<crate::support::Notes>(), Proof::new(&key, &binding));
            let hello = Hello {
                simulation,
                island,
                device: proof.clone(),
                run: [1; 16],
                invite: proof,
                watching: true,
            };
            let mut joining =
                Errand::begin(&connection, &greeting(Request::Join(hello.into()))).await;
            let Some(Down::Roster(grants)) = joining.hear().await else { panic!() };
            let keys = Keyring::unlock(&Roster::new(island, &grants).unwrap(), &key).unwrap();

            let (connection, binding) = connect(&invite.reach.addresses[0], true).await;
            let hello = SideHello::new(island, &key, person.client.sender(), &binding);
            let mut first = Errand::begin(&connection, &greeting(Request::Side(hello))).await;
            assert_eq!(first.hear().await, Some(SideDown::Ready));
            (keys, connection, first)
        });
        Self { person, device, keys, connection, _first: first, runtime, _folder: folder }
    }

    pub(crate) fn ask(&self, up: &SideUp) -> (Errand, SideDown) {
        let mut errand = self.runtime.block_on(Errand::begin(&self.connection, &frame(up)));
        let answer = self.hear(&mut errand).unwrap();
        (errand, answer)
    }

    pub(crate) fn say(&self, errand: &mut Errand, up: &SideUp) {
        self.runtime.block_on(errand.0.write_chunk(frame(up))).unwrap();
    }

    pub(crate) fn hear(&self, errand: &mut Errand) -> Option<SideDown> {
        self.runtime.block_on(errand.hear())
    }

    /// Lets what has been said go out.
    pub(crate) fn run_until(&self, what: &str, mut holds: impl FnMut() -> bool) {
        crate::support::wait_until(what, || {
            let pause = async { tokio::time::sleep(std::time::Duration::from_millis(5)).await };
            self.runtime.block_on(pause);
            holds()
        });
    }

    /// The request and the sealed chunks that would put `content` under the name of `hash`.
    pub(crate) fn upload_of(&self, hash: AssetHash, content: &[u8]) -> (SideUp, Vec<SideUp>) {
        let (name, size) = (self.keys.asset_name(hash), (content.len() as u64).try_into().unwrap());
        let seal = |index| {
            let place = ChunkPlace { name, size, index };
            SideUp::Chunk(self.keys.seal_chunk(
                place,
                [index as u8; 24],
                &content[size.span(index)],
            ))
        };
        (SideUp::Put { name, size }, (0..AssetSize::chunks(size)).map(seal).collect())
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
