//! What strangers and those inside can learn of each other.

use std::time::{Duration, Instant};

use quinn::{Connection, ConnectionError, RecvStream};
use tulgey_client::*;
use tulgey_teatime::protocol::{Progress, *};

use crate::quic::connect;
use crate::support::*;

/// A knocker that keeps every byte that it is sent.
struct Stranger {
    connection: Connection,
    send: quinn::SendStream,
    receive: RecvStream,
    knocking: Knocking,
}

impl Stranger {
    async fn knock(world: &NearbyWorld) -> Self {
        let (connection, binding) = connect(world.address(), false).await;
        let (device, entropy) = (KeyPair::from_seed([1; 32]), &mut Entropy::new([2; 32]));
        let knocking = Knocking::new(world.reach.clone(), world.island, device, "Eve", entropy);
        let (mut send, receive) = connection.open_bi().await.unwrap();
        send.write_all(&[&HEADER[..], &frame(&knocking.request(&binding))].concat()).await.unwrap();
        Self { connection, send, receive, knocking }
    }

    /// Takes the draw and answers it. Gives its bytes, the code and when it came.
    async fn draw(&mut self) -> ([u8; 37], String, Instant) {
        let mut bytes = [0; 37];
        self.receive.read_exact(&mut bytes).await.unwrap();
        let came = Instant::now();
        let progress = self.knocking.receive(decode(&bytes[4..]).unwrap());
        let Ok(Progress::Code { code, reply }) = progress else { panic!() };
        self.send.write_all(&frame(&reply)).await.unwrap();
        // The reply leaves only while this runtime waits.
        _ = tokio::time::timeout(Duration::from_millis(300), self.connection.closed()).await;
        (bytes, code, came)
    }

    /// The stream's remaining bytes, and the reason for closing.
    async fn rest(mut self) -> (Vec<u8>, Vec<u8>) {
        let mut rest = Vec::new();
        while let Ok(Some(chunk)) = self.receive.read_chunk(usize::MAX, true).await {
            rest.extend(chunk.bytes);
        }
        assert_eq!(self.connection.stats().frame_rx.datagram, 0);
        match self.connection.closed().await {
            ConnectionError::ApplicationClosed(close) => (rest, close.reason.to_vec()),
            other => panic!("{other}"),
        }
    }
}

#[tokio::test]
async fn a_knocker_gets_32_random_bytes_after_two_seconds_whoever_is_inside() {
    let mut host = Host::new();
    let worlds = [(); 4].map(|()| host.world());
    let listed = worlds.each_ref().map(|world| world.list("Hall"));
    // The first world stays closed, and the second has nobody who can answer.
    host.restart();
    let _visitor = worlds[1].enter(Role::Visitor);
    let editor = worlds[2].enter(Role::Editor);
    let _crowd = [Role::Owner, Role::Editor, Role::Editor].map(|role| worlds[3].enter(role));
    let files = || std::fs::read_dir(host.folder_of(&worlds[0])).unwrap().count();
    let files_before = files();

    let (mut strangers, mut draws) = (Vec::new(), std::collections::BTreeSet::new());
    for world in &listed {
        let (rung, mut stranger) = (Instant::now(), Stranger::knock(world).await);
        let (bytes, code, came) = stranger.draw().await;
        assert!(came >= rung + DRAW_AFTER);
        assert_eq!(bytes[..5], [33, 0, 0, 0, 0]);
        draws.insert(bytes);
        strangers.push((stranger, code));
    }
    assert_eq!((draws.len(), files()), (4, files_before));

    editor.write(b"none of this reaches the door");
    let (declined, code) = strangers.remove(2);
    editor.client.decline(editor.knocker_with(&code).id).unwrap();
    assert_eq!(declined.rest().await, (vec![], encode(&Farewell::NotAdmitted)));
    host.stop();
    for (unanswered, _) in strangers {
        assert_eq!(unanswered.rest().await, (vec![], encode(&Farewell::Retry)));
    }
}

#[tokio::test]
async fn an_unlisted_world_answers_a_knock_as_one_that_does_not_exist() {
    let host = Host::new();
    let world = host.world();
    let (hall, editor) = (world.list("Hall"), world.enter(Role::Editor));
    editor.client.list_as(None).unwrap();
    wait_until("the unlisting", || editor.client.standing().listing.is_none());
    for island in [hall.island, IslandId([7; 16])] {
        let stranger = Stranger::knock(&NearbyWorld { island, ..hall.clone() }).await;
        assert_eq!(stranger.rest().await, (vec![], encode(&Farewell::Unlisted)));
    }
    let KnockState::Failed(error) = end_of(&Knock::start(&hall, &Device::ephemeral(), "Ann"))
    else {
        panic!()
    };
    assert!(error.to_string().contains("not listed"), "{error}");
    assert_eq!(editor.heard(), []);
}

#[test]
fn a_watcher_adds_nothing_to_the_world_and_is_not_rung() {
    let host = Host::new();
    let world = host.world();
    let hall = world.list("Hall");
    world.enter(Role::Editor).write(b"here");
    let watcher = Person::join(&world.invite, &world.founder, Options::watching());
    assert_eq!(watcher.notes(), [b"here"]);
    let state = |person: &Person| person.client.read(|it| (it.now(), it.hash())).unwrap();
    // This takes two seconds, in which the last one to leave is long gone.
    code_of(&Knock::start(&hall, &Device::ephemeral(), "Ann"));
    let before = state(&watcher);

    let second = Person::join(&world.invite, &world.founder, Options::watching());
    code_of(&Knock::start(&hall, &Device::ephemeral(), "Ann"));
    drop(second);
    assert_eq!((state(&watcher), watcher.heard()), (before, vec![]));
}
