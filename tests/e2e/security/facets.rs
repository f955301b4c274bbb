//! Every kind of message from every role, against the table in the docs.

use std::collections::BTreeSet;
use std::sync::mpsc;

use serde::de::DeserializeOwned;
use serde_json::Value;
use tulgey_client::{Client, Device, Event, Invite, Island, Options, Role};
use tulgey_teatime::protocol::{Farewell, encode};
use tulgey_world::{Action, Adjustment, Message, PersonId, SpaceId, World};

use super::checks::tries::Stage;
use super::rogue::Rogue;
use super::table::least_roles;
use crate::programs::{Home, Running};

fn join(invite: &Invite, device: &Device) -> (Client<World>, mpsc::Receiver<Result<(), String>>) {
    let (tell, outcomes) = mpsc::channel();
    let listen = move |_: &Island<World>, event| {
        if let Event::Outcome(_, outcome) = event {
            _ = tell.send(outcome);
        }
    };
    let client = Client::join(invite, device, Options::default(), listen).unwrap();
    client.send(&Message::Enter { space: SpaceId::HOME, name: "Someone".into() }).unwrap();
    assert_eq!(outcomes.recv().unwrap(), Ok(()));
    (client, outcomes)
}

/// All of the world, once the witness has run everything that was ordered before.
fn seen_by(witness: &Client<World>) -> Value {
    witness.send(&Message::StillHolding).unwrap();
    witness.settle().unwrap();
    let text = witness.read(|island| island.export().unwrap()).unwrap();
    serde_json::from_str::<Value>(&text).unwrap()["state"].take()
}

/// How many variants an enum has.
fn kinds<T: DeserializeOwned>() -> usize {
    let is_known = |tag: &u8| {
        !matches!(postcard::from_bytes::<T>(&[*tag]), Err(postcard::Error::SerdeDeCustom))
    };
    (0..128).filter(is_known).count()
}

/// The library checks only that a sender is no viewer, so for the others it is such a client.
#[test]
fn a_client_that_skips_its_own_checks_achieves_exactly_what_the_docs_allow() {
    let (home, founder) = (Home::new(), Device::ephemeral());
    let (_reflector, link) = Running::with_link(&mut home.reflector("127.0.0.1:0"));
    let (table, (stage, island)) = (least_roles("### What every replica"), Stage::set());
    let (snapshot, mut tried) = (island.snapshot(), Vec::new());
    for (name, least) in table.iter().copied() {
        // Each that may succeed has a fresh world.
        for roles in [&Role::ALL[..2], &Role::ALL[2..3], &Role::ALL[3..]] {
            let fresh = Island::<World>::restore(&snapshot).unwrap();
            let invite = tulgey_client::found(&link.parse().unwrap(), &founder, fresh).unwrap();
            let (witness, _) = join(&invite, &founder);
            let script = |me, name: &str| {
                let found = stage.tries(&island, me).into_iter().find(|it| it.0 == name);
                found.unwrap_or_else(|| panic!("nothing tries {name}")).1
            };
            if name == "StepOut" {
                witness.send(&script(PersonId::of(&witness.sender()), "StepInside")[0]).unwrap();
            }
            for role in roles.iter().copied() {
                let (invite, may) =
                    (founder.invite(&invite, role), least.is_some_and(|it| role >= it));
                if role == Role::Viewer {
                    let (before, mut rogue) = (seen_by(&witness), Rogue::join::<World>(&invite));
                    rogue.send(script(PersonId::of(&rogue.sender), name).last().unwrap());
                    assert_eq!(rogue.catch_up().err(), Some(Farewell::Retry), "{name}");
                    assert!(!may && before.is_object() && seen_by(&witness) == before, "{name}");
                    continue;
                }
                let (client, outcomes) = join(&invite, &Device::ephemeral());
                let mut messages = script(PersonId::of(&client.sender()), name);
                let last = messages.pop().unwrap();
                for message in messages {
                    client.send(&message).unwrap();
                    _ = outcomes.recv().unwrap();
                }
                let before = seen_by(&witness);
                client.send(&last).unwrap();
                let outcome = outcomes.recv().unwrap();
                assert_eq!(outcome.is_ok(), may, "{name} by {role}: {outcome:?}");
                if let Err(why) = outcome {
                    assert!(
                        why.contains("ditor") || why.contains("owner"),
                        "{name} by {role}: {why}"
                    );
                    assert_eq!(seen_by(&witness), before, "{name} by {role}");
                }

                tried.push(last);
            }
        }
    }
    let tags = |of: &dyn Fn(&Message) -> Option<Vec<u8>>| {
        BTreeSet::from_iter(tried.iter().filter_map(of).map(|bytes| bytes[0])).len()
    };
    assert_eq!(tags(&|it| Some(encode(it))), kinds::<Message>());
    let action = |it: &Message| {
        if let Message::Build { actions, .. } = it { Some(encode(&actions[0])) } else { None }
    };
    assert_eq!(tags(&action), kinds::<Action>());
    let adjustment =
        |it: &Message| if let Message::Adjust { how, .. } = it { Some(encode(how)) } else { None };
    assert_eq!(tags(&adjustment), kinds::<Adjustment>());
}
