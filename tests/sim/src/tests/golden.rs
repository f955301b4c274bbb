//! Bytes that have been released. `fixtures/wire.txt` only gains lines while the protocol version
//! stays, and every later version must open `fixtures/island`.

use std::fmt::Debug;
use std::fs;
use std::path::Path;

use bytes::Bytes;
use data_encoding::HEXLOWER;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tulgey_reflector::parts::{Disk, Keeper, Listing, Sequencer, Store, Write};
use tulgey_teatime::Role::{Editor, Owner, Viewer, Visitor};
use tulgey_teatime::protocol::*;
use tulgey_teatime::{Invite, Island, IslandId, KnockEnd, Origin, ReflectorLink, Time};

use super::*;
use crate::model::Notebook;

pub(super) const INVITE: &str = "tulgey://192.0.2.7:4747/acqlz7gmspigfh2vkod5uco5z23qeaqcaibaeaqcaibaeaqcaibaeaydambqgaydambqgaydambqga3swfvj2";
pub(super) const REFLECTOR_LINK: &str =
    "tulgey://192.0.2.7:4747/agqlz7gmspigfh2vkod5uco5z23qibaeaqcaibaeaqcaibaeaqcajhvcsrua";

#[test]
fn links_are_as_released() {
    let addresses = vec!["192.0.2.7:4747".to_owned()];
    let reach = Reach { addresses, fingerprint: Fingerprint::of(b"a certificate") };
    let invite =
        Invite { reach: reach.clone(), island: IslandId([2; 16]), secret: Secret([3; 16]) };
    let link = ReflectorLink { reach, secret: Secret([4; 16]) };
    assert_eq!([invite.to_string(), link.to_string()], [INVITE, REFLECTOR_LINK]);
    assert_eq!((INVITE.parse(), REFLECTOR_LINK.parse()), (Ok(invite), Ok(link)));
}

/// Names and bytes, in the order of the fixture.
#[derive(Default)]
pub(super) struct Samples(Vec<String>);

impl Samples {
    pub(super) fn bytes(&mut self, name: &str, bytes: &[u8]) {
        self.0.push(format!("{name} {}", HEXLOWER.encode(bytes)));
    }

    pub(super) fn each<T: Serialize + DeserializeOwned + PartialEq + Debug>(
        &mut self,
        kind: &str,
        values: impl IntoIterator<Item = T>,
    ) {
        for value in values {
            let (bytes, text) = (encode(&value), format!("{value:?}"));
            let variant = text.split(|c: char| !c.is_alphanumeric()).next().unwrap();
            self.bytes(&format!("{kind}::{variant}"), &bytes);
            assert_eq!(decode(&bytes), Some(value));
        }
    }
}

fn grants(island: IslandId, founding: &[Grant]) -> Vec<Grant> {
    let (founder, device) = (Person::FOUNDER.key(), Person::new(1, Editor).key().public());
    let (roster, entropy) = (Roster::new(island, founding).unwrap(), &mut Entropy::new([2; 32]));
    let keys = Keyring::unlock(&roster, &founder).unwrap();
    let (key, wrapped) = keys.wrap_for(&device, entropy).unwrap();
    let later = [
        Terms::Admit { device, role: Editor, key, wrapped },
        Terms::Assign { device, role: Visitor, change: 0 },
        keys.removal(&roster, &[device], entropy),
    ];
    [&founding[..2], &later.map(|terms| Grant::sign(island, terms, &founder))].concat()
}

fn wire_samples(samples: &mut Samples) {
    let (seq, time, counter, seat, epoch) =
        (Seq(300), Time(70_000), Counter(5), Seat(6), EpochId([7; 16]));
    let (at, hash, head) = (Point::Marker(seq), [8; 16], Heartbeat { seq, time });
    let sealed = || Sealed { counter, key: KeyNumber(1), bytes: Bytes::from_static(b"sealed") };
    let blob = |bytes| Blob { key: KeyNumber(1), nonce: [9; 24], bytes: Bytes::from_static(bytes) };
    let checkpoint =
        Checkpoint { at: seq, snapshot: blob(b"snapshot"), document: blob(b"document") };
    let Genesis { simulation, island, grants: founding, .. } = crate::sim::genesis();
    let grants = grants(island, &founding);
    let (grant, sender) = (grants[2].clone(), Origin::pretend(1, Editor, 1).sender);
    let [device, invite] =
        [Person::FOUNDER.key(), Secret([3; 16]).key_pair()].map(|key| Proof::new(&key, &[1; 32]));

    samples.bytes("header", &FIRST_HEADER);
    samples.bytes("alpn", ALPN);
    samples.bytes("binding-label", BINDING_LABEL);
    samples.bytes("sender-id", &sender.digest());
    samples.bytes("frame", &frame(&Down::Upload(seq)));
    samples.each("Role", [Viewer, Visitor, Editor, Owner]);
    samples.each("Terms", grants.iter().map(|grant| grant.terms.clone()));
    samples.each("Point", [Point::Second(time), at]);
    samples.each(
        "Source",
        [Source::Resume, Source::Snapshot(seq, blob(b"s")), Source::Document(seq, blob(b"d"))],
    );
    let hello = Hello {
        simulation: simulation.clone(),
        island,
        device,
        run: [4; 16],
        invite: invite.clone(),
        watching: true,
    };
    samples.each("Request", [Request::Join(Box::new(hello)), Request::Found(invite)]);
    samples.each(
        "Found",
        [Genesis {
            simulation: simulation.clone(),
            island,
            time,
            grants: grants[..1].to_vec(),
            checkpoint: checkpoint.clone(),
        }],
    );
    samples.each(
        "Happening",
        [
            Happening::Epoch { id: epoch, parent: EpochId([1; 16]), simulation: 2 },
            Happening::Grant(Box::new(grant.clone())),
            Happening::Arrive { seat, sender },
            Happening::Depart { seat },
            Happening::Message { seat, sealed: sealed() },
            Happening::Marker,
        ],
    );
    let (seats, counters) = ([(seat, sender)].into(), [(sender.id(), counter)].into());
    samples.each("Journal", [Ledger { seq, time, epoch, grants: 3, seats, counters }]);
    samples.each(
        "Up",
        [
            Up::Enter {
                admit: Some(Box::new(grant.clone())),
                resume: Some(Position { epoch, seq, time }),
                saved: counter,
            },
            Up::Message { sealed: sealed(), was: Some(seq) },
            Up::Resent,
            Up::Report { at, hash },
            Up::Reload { unreadable: Some(seq) },
            Up::AskCheckpoint { after: seq },
            Up::Checkpoint(Box::new(checkpoint)),
            Up::Invite(Box::new(grant.clone())),
        ],
    );
    samples.each(
        "Down",
        [
            Down::Entry(Entry { seq, time, what: Happening::Marker }),
            Down::Roster(vec![grant]),
            Down::Start { from: Source::Resume, head, accepted: counter, grants: Vec::new() },
            Down::Saved(counter),
            Down::Trouble(Some("full".into())),
            Down::Replay { outvoted: true },
            Down::Verdict { at, agreed: hash },
            Down::Upload(seq),
            Down::Checkpointed { at: head, provisional: true },
        ],
    );
    samples.each(
        "DatagramUp",
        [DatagramUp::Pace { interval_us: 16_667 }, DatagramUp::Presence(sealed())],
    );
    samples.each(
        "DatagramDown",
        [DatagramDown::Heartbeat(head), DatagramDown::Presence(seat, sealed())],
    );
    samples.each(
        "Farewell",
        [
            Farewell::OtherProtocol(1),
            Farewell::Retry,
            Farewell::Founded,
            Farewell::Malformed,
            Farewell::UnknownIsland,
            Farewell::NotInvited,
            Farewell::WrongLink,
            Farewell::OtherSimulation(simulation),
            Farewell::Full,
            Farewell::Storage("full".into()),
            Farewell::Unreadable,
        ],
    );
}

fn stored_samples(samples: &mut Samples) {
    let mut island = Island::new(1, |cx| {
        cx.future(SECOND, 3);
        Notebook::<1>::default()
    });
    island.advance(Time(500));
    samples.bytes("snapshot", &island.snapshot());

    let (disk, id) = (Sim::new(0).host.disk, crate::sim::genesis().island);
    let (mut store, history) = Store::open(disk.clone()).unwrap();
    let mut sequencer =
        Sequencer::open(id, history, Entropy::new([3; 32]), Duration::ZERO).unwrap();
    store.write(&sequencer.poll_write(Duration::ZERO).unwrap()).unwrap();
    samples.bytes("journal-file", &disk.read("journal-000000000000").unwrap());
}

fn discovery_samples(samples: &mut Samples) {
    let Genesis { island, grants: founding, .. } = crate::sim::genesis();
    let (grant, knock) = (grants(island, &founding).swap_remove(2), KnockNumber(300));
    let consent: Consent = decode(&[5; 96]).unwrap();
    let (reach, name) = (INVITE.parse::<Invite>().unwrap().reach, || "Hall".to_owned());
    let (device, entropy) = (Person::new(1, Editor).key(), &mut Entropy::new([4; 32]));
    samples.bytes(
        "mdns",
        format!("{MDNS_SERVICE} {MDNS_FINGERPRINT}={}", reach.fingerprint).as_bytes(),
    );
    let mut knocking = Knocking::new(reach, island, device, "Ann", entropy);
    let request = knocking.request(&[1; 32]);
    let Request::Knock { ring, .. } = request.clone() else { panic!() };
    let draw = ToKnocker::Draw(draw_of(&[[6; 32], [7; 32]]));
    let Ok(Progress::Code { code, reply }) = knocking.receive(draw.clone()) else { panic!() };

    samples.bytes("knock-code", code.as_bytes());
    samples.each("Request", [Request::Look, request]);
    samples.each("Look", [Listed { island, name: name() }]);
    let admitted = ToKnocker::Admitted { grants: vec![grant.clone()], consent: consent.clone() };
    samples.each("ToKnocker", [draw, admitted]);
    samples.each("FromKnocker", [reply]);
    samples.each("Up", [Up::Door(DoorUp::List(None))]);
    samples.each("Down", [Down::Door(DoorDown::Listing(None))]);
    samples.each(
        "DoorUp",
        [
            DoorUp::List(Some(name())),
            DoorUp::Pledge(knock, [6; 32]),
            DoorUp::Share(knock, [7; 32]),
            DoorUp::Admit { knock, grant: Some(Box::new(grant)), consent },
            DoorUp::Decline(knock),
        ],
    );
    samples.each(
        "DoorDown",
        [
            DoorDown::Listing(Some(name())),
            DoorDown::Ring(knock, ring),
            DoorDown::Pledges(knock, vec![[6; 32]]),
            DoorDown::Reveal { knock, nonce: [8; 32], shares: vec![[7; 32]] },
            DoorDown::Over(knock, KnockEnd::Gone),
        ],
    );
    samples.each(
        "KnockEnd",
        [KnockEnd::Admitted, KnockEnd::Declined, KnockEnd::Gone, KnockEnd::Mismatched],
    );
    samples.each(
        "Farewell",
        [Farewell::Deleted, Farewell::Unlisted, Farewell::TooManyKnocks, Farewell::NotAdmitted],
    );
    samples.each("Listing", [Listing::Unlisted, Listing::Named(name())]);
    let disk = Sim::new(0).host.disk;
    Store::open(disk.clone()).unwrap().0.write(&Write::Listing(Listing::Named(name()))).unwrap();
    samples.bytes("listing-file", &disk.read("listing").unwrap());
}

#[test]
fn every_type_has_the_bytes_that_were_released() {
    let mut samples = Samples::default();
    wire_samples(&mut samples);
    stored_samples(&mut samples);
    discovery_samples(&mut samples);
    super::golden_side::samples(&mut samples);
    super::golden_people::samples(&mut samples);
    super::golden_moving::samples(&mut samples);
    let released: Vec<_> = include_str!("../../fixtures/wire.txt").lines().collect();
    for (now, released) in samples.0.iter().zip(&released) {
        assert_eq!(now, released);
    }
    assert_eq!(samples.0.len(), released.len(), "new:\n{}", samples.0[released.len()..].join("\n"));
}

/// It holds two checkpoints and ten notes of party 0, the last two of them only in the journal.
#[test]
fn the_first_releases_folder_opens_by_its_snapshot_and_by_its_document() -> Checked {
    for version in [1, 2] {
        let mut sim = Sim::new(1);
        let mut disk = sim.host.disk.clone();
        disk.remove("checkpoint-000000000000").unwrap();
        for file in
            fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/island")).unwrap()
        {
            let file = file.unwrap();
            disk.write_at(file.file_name().to_str().unwrap(), 0, &fs::read(file.path()).unwrap())
                .unwrap();
        }
        sim.version = version;
        let editor = sim.join(Editor)?;
        assert_eq!(sim.holds(editor, 0), 10);
        assert_eq!(crate::logbook::count("unreadable") + crate::logbook::count("damaged"), 0);
    }
    Ok(())
}
