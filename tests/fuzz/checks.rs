//! What has to hold for any bytes that a parser is given, and valid input to begin from. The fuzz
//! targets and the seeded tests share these.

#[path = "../e2e/security/tries.rs"]
pub(crate) mod tries;

use std::fmt::Debug;
use std::sync::LazyLock;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tulgey_teatime::protocol::*;
use tulgey_teatime::{Invite, Island, IslandId, Origin, ReflectorLink, Role};
use tulgey_world::{Component, Message, PersonId, SpaceId, World};

use tries::Stage;

pub(crate) struct Target {
    pub(crate) name: &'static str,
    /// Says whether the input was taken, and panics at a fault.
    pub(crate) check: fn(&[u8]) -> bool,
    pub(crate) seeds: fn() -> Vec<Vec<u8>>,
}

pub(crate) const TARGETS: [Target; 7] = [
    Target { name: "frames", check: frames, seeds: frame_seeds },
    Target { name: "messages", check: messages, seeds: message_seeds },
    Target { name: "invites", check: invites, seeds: invite_seeds },
    Target { name: "snapshots", check: snapshots, seeds: || vec![STAGE.clone()] },
    Target { name: "documents", check: documents, seeds: document_seeds },
    Target { name: "components", check: components, seeds: component_seeds },
    Target { name: "agent_lines", check: agent_lines, seeds: agent_seeds },
];

static STAGE: LazyLock<Vec<u8>> = LazyLock::new(|| Stage::set().1.snapshot());

fn stage() -> Island<World> {
    Island::restore(&STAGE).unwrap()
}

fn sender(ticket: u64) -> Origin {
    Origin::pretend(2, Role::Owner, ticket)
}

/// Bare, or cut from a stream.
fn read<T: Serialize + DeserializeOwned + PartialEq + Debug>(bytes: &[u8]) -> Option<T> {
    let mut stream = Deframer::default();
    stream.push(bytes);
    let value = decode(bytes).or(stream.pop::<T>(MAX_FRAME_BYTES).ok().flatten())?;
    assert_eq!(decode(&encode(&value)).as_ref(), Some(&value));
    Some(value)
}

fn frames(bytes: &[u8]) -> bool {
    match (read(bytes), read(bytes)) {
        (Some(Down::Roster(grants)), _) => _ = Roster::new(IslandId::default(), &grants),
        (_, Some(Request::Join(hello))) => _ = hello.sender(&Binding::default()),
        _ => {}
    }
    if let Some(farewell) = read::<Farewell>(bytes) {
        tulgey_teatime::Failure::of(&farewell, "tulgey", 1);
    }
    _ = (tulgey_view::head_in(bytes), tulgey_view::speech_in(bytes));
    let readers: [fn(&[u8]) -> bool; 10] = [
        |it| read::<Request>(it).is_some(),
        |it| read::<Genesis>(it).is_some(),
        |it| read::<Up>(it).is_some(),
        |it| read::<Down>(it).is_some(),
        |it| read::<DatagramUp>(it).is_some(),
        |it| read::<DatagramDown>(it).is_some(),
        |it| read::<SideUp>(it).is_some(),
        |it| read::<SideDown>(it).is_some(),
        |it| read::<ToKnocker>(it).is_some(),
        |it| read::<Vec<Listed>>(it).is_some(),
    ];
    readers.map(|read| read(bytes)).contains(&true)
}

fn frame_seeds() -> Vec<Vec<u8>> {
    let lines = include_str!("../sim/fixtures/wire.txt").lines();
    let bytes = |hex: &str| data_encoding::HEXLOWER.decode(hex.as_bytes()).ok();
    lines.filter_map(|line| bytes(line.split_whitespace().last()?)).collect()
}

/// It must go on, and its document must open again.
fn carry_on(mut island: Island<World>) {
    island.advance(island.now() + Duration::from_millis(40));
    let text = island.export().expect("a world can be exported");
    Island::<World>::import(&text).map(drop).expect("an export can be opened");
}

fn messages(bytes: &[u8]) -> bool {
    let Some(messages) = decode::<Vec<Message>>(bytes).filter(|it| it.len() <= 4) else {
        return false;
    };
    let mut island = stage();
    let enter = Message::Enter { space: SpaceId::HOME, name: "Eve".into() };
    island.receive(&sender(1), enter).unwrap();
    let before = island.snapshot();
    for (ticket, message) in (2..).zip(messages) {
        let outcome = island.receive(&sender(ticket), message);
        assert!(!outcome.is_err_and(|why| why.contains("met a fault in the program")));
    }
    // Most change nothing, and carrying on takes far longer than that.
    if island.snapshot() != before {
        carry_on(island);
    }
    true
}

fn message_seeds() -> Vec<Vec<u8>> {
    let (stage, island) = Stage::set();
    let tries = stage.tries(&island, PersonId::of(&sender(0).sender));
    tries.iter().map(|(_, messages)| encode(messages)).collect()
}

fn invites(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    if let Ok(link) = text.parse::<ReflectorLink>() {
        assert_eq!(link.to_string().parse(), Ok(link));
    }
    text.parse::<Invite>().map(|invite| assert_eq!(invite.to_string().parse(), Ok(invite))).is_ok()
}

fn invite_seeds() -> Vec<Vec<u8>> {
    let addresses =
        ["192.0.2.7:4747", "[2001:db8::1]:1", "box.example:65535"].map(String::from).to_vec();
    let (reach, secret) = (Reach { addresses, fingerprint: Fingerprint([1; 16]) }, Secret([2; 16]));
    let invite = Invite { reach: reach.clone(), island: IslandId([3; 16]), secret }.to_string();
    let link = ReflectorLink { reach, secret }.to_string();
    [format!(" “{}”.\r\n", invite.to_uppercase()), invite, link].map(String::into_bytes).to_vec()
}

/// Only an editor's is ever loaded by editors, so what it holds is not checked as a document's is.
fn snapshots(bytes: &[u8]) -> bool {
    let Some(island) = Island::<World>::restore(bytes) else { return false };
    let again = Island::<World>::restore(&island.snapshot());
    assert_eq!(again.map(|it| it.hash()), Some(island.hash()));
    true
}

fn documents(bytes: &[u8]) -> bool {
    Island::import(&String::from_utf8_lossy(bytes)).map(carry_on).is_ok()
}

fn document_seeds() -> Vec<Vec<u8>> {
    let least = include_str!("../../docs/document.md")
        .split("```")
        .nth(1)
        .unwrap()
        .trim_start_matches("json");
    let compact = serde_json::from_str::<serde_json::Value>(&stage().export().unwrap()).unwrap();
    vec![least.into(), compact.to_string().into_bytes()]
}

fn components(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let read = ["a.json", "a.yaml"].map(|name| Component::read(name, &text));
    for component in read.iter().flatten() {
        let written = component.write("a.json").expect("a component can be written");
        Component::read("a.json", &written).expect("what is written can be read");
    }
    read.iter().any(Result::is_ok)
}

fn component_seeds() -> Vec<Vec<u8>> {
    let shelf = tulgey_world::shelf()
        .iter()
        .flat_map(|it| ["a.json", "a.yaml"].map(|name| it.write(name).unwrap()));
    shelf.map(String::into_bytes).collect()
}

fn agent_lines(bytes: &[u8]) -> bool {
    tulgey::is_agent_command(bytes)
}

fn agent_seeds() -> Vec<Vec<u8>> {
    include_str!("agent-lines.jsonl").lines().map(Vec::from).collect()
}
