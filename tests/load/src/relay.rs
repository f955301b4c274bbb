//! The least that a QUIC relay can do: each frame goes to everyone, at once.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use quinn::crypto::rustls::QuicServerConfig;
use quinn::{Endpoint, Incoming, ServerConfig};
use rustls::pki_types::PrivatePkcs8KeyDer;
use serde_json::json;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::task::spawn_local;
use tulgey_teatime::protocol::{ALPN, Deframer, HEADER, frame};

use crate::probe::Ping;

type Everyone = Rc<RefCell<Vec<UnboundedSender<bytes::Bytes>>>>;

pub(crate) async fn serve() -> Result<()> {
    let made = rcgen::generate_simple_self_signed(["tulgey".into()])?;
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    #[allow(deprecated, reason = "it is the provider that the reflector has")]
    let tls = rustls::ServerConfig::builder_with_provider(
        rustls::crypto::ring::default_provider().into(),
    );
    let tls = tls.with_protocol_versions(&[&rustls::version::TLS13])?.with_no_client_auth();
    let mut tls = tls.with_single_cert(vec![made.cert.der().clone()], key.into())?;
    tls.alpn_protocols = vec![ALPN.to_vec()];
    let config = ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(tls)?));
    let (endpoint, everyone) =
        (Endpoint::server(config, "127.0.0.1:0".parse()?)?, Everyone::default());
    println!("{}", json!(endpoint.local_addr()?));
    while let Some(incoming) = endpoint.accept().await {
        spawn_local(attend(incoming, everyone.clone()));
    }
    Ok(())
}

async fn attend(incoming: Incoming, everyone: Everyone) -> Result<()> {
    let (mut send, mut receive) = incoming.await?.accept_bi().await?;
    receive.read_exact(&mut [0; HEADER.len()]).await?;
    let ((own, mut queued), mut frames) = (unbounded_channel(), Deframer::default());
    everyone.borrow_mut().push(own);
    spawn_local(async move {
        while let Some(bytes) = queued.recv().await
            && send.write_chunk(bytes).await.is_ok()
        {}
    });
    while let Some(chunk) = receive.read_chunk(usize::MAX, true).await? {
        frames.push(&chunk.bytes);
        while let Ok(Some(ping)) = frames.pop::<Ping>(1024) {
            let bytes = frame(&ping);
            everyone.borrow_mut().retain(|to| to.send(bytes.clone()).is_ok());
        }
    }
    Ok(())
}
