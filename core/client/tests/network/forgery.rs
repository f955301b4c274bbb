//! Real clients on a reflector that cheats.

use std::sync::Arc;

use quinn::crypto::rustls::QuicServerConfig;
use quinn::{Connection, Endpoint, ServerConfig};
use rustls::pki_types::PrivatePkcs8KeyDer;
use tokio::runtime::Runtime;
use tulgey_client::*;
use tulgey_teatime::protocol::{self, *};

use crate::quic::Errand;
use crate::rogue::entropy;
use crate::support::*;

/// It speaks only when it is called, and says what the test tells it to.
struct Cheat {
    endpoint: Endpoint,
    founder: KeyPair,
    genesis: Genesis,
    reach: Reach,
    journal: Vec<Entry>,
    lines: Vec<(Connection, Errand)>,
    runtime: Runtime,
}

impl Cheat {
    fn new() -> Self {
        let made = rcgen::generate_simple_self_signed(["tulgey".to_owned()]).unwrap();
        let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der()).into();
        #[allow(deprecated, reason = "it is the provider that the client has")]
        let tls = rustls::ServerConfig::builder_with_provider(
            rustls::crypto::ring::default_provider().into(),
        );
        let tls =
            tls.with_protocol_versions(&[&rustls::version::TLS13]).unwrap().with_no_client_auth();
        let mut tls = tls.with_single_cert(vec![made.cert.der().clone()], key).unwrap();
        tls.alpn_protocols = vec![ALPN.to_vec()];
        let config = ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(tls).unwrap()));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let endpoint = runtime
            .block_on(async { Endpoint::server(config, ([127, 0, 0, 1], 0).into()) })
            .unwrap();
        let addresses = vec![endpoint.local_addr().unwrap().to_string()];
        let reach = Reach { addresses, fingerprint: Fingerprint::of(made.cert.der()) };
        let (founder, island) =
            (KeyPair::from_seed([1; 32]), Island::new(0, |_| Notes::<1>::default()));
        let genesis = protocol::found(island, &founder, &mut entropy()).unwrap();
        Self { endpoint, founder, genesis, reach, journal: Vec::new(), lines: Vec::new(), runtime }
    }

    fn roster(&self) -> Roster {
        let later = self.journal.iter().filter_map(|entry| match &entry.what {
            Happening::Grant(grant) => Some(Grant::clone(grant)),
            _ => None,
        });
        let grants: Vec<_> = self.genesis.grants.iter().cloned().chain(later).collect();
        Roster::new(self.genesis.island, &grants).unwrap()
    }

    /// Takes the next connection, and tells it of these grants.
    fn greet(&mut self, grants: Vec<Grant>) -> (Connection, Errand) {
        self.runtime.block_on(async {
            let connection = self.endpoint.accept().await.unwrap().await.unwrap();
            let mut line = Errand::accept(&connection).await;
            assert!(matches!(line.hear().await, Some(Request::Join(_))));
            line.0.write_chunk(frame(&Down::Roster(grants))).await.unwrap();
            (connection, line)
        })
    }

    /// Their seat is the number of those before them.
    fn let_in(&mut self, role: Role) -> Person {
        let (island, reach) = (self.genesis.island, self.reach.clone());
        let invite = Invite { reach, island, secret: standing_invite(&self.founder, island, role) };
        let joining = std::thread::spawn(move || Person::new(&invite).0);
        let (connection, mut line) = self.greet(self.roster().grants().to_vec());
        let Some(Up::Enter { admit, .. }) = self.runtime.block_on(line.hear()) else { panic!() };
        let from = Source::Snapshot(Seq(0), self.genesis.checkpoint.snapshot.clone());
        let start =
            Down::Start { from, head: Heartbeat::default(), accepted: Counter(0), grants: vec![] };
        for down in [start].into_iter().chain(self.journal.iter().cloned().map(Down::Entry)) {
            self.runtime.block_on(line.0.write_chunk(frame(&down))).unwrap();
        }
        self.lines.push((connection, line));
        admit.into_iter().for_each(|grant| self.order(Happening::Grant(grant)));
        self.run_until("the join", || joining.is_finished());
        let person = joining.join().unwrap();
        let (seat, sender) = (Seat(self.lines.len() as u32 - 1), person.client.sender());
        self.order(Happening::Arrive { seat, sender });
        person
    }

    fn order(&mut self, what: Happening) {
        let entry = Entry { seq: Seq(self.journal.len() as u64 + 1), time: Time::default(), what };
        for (_, line) in &mut self.lines {
            _ = self.runtime.block_on(line.0.write_chunk(frame(&Down::Entry(entry.clone()))));
        }
        self.journal.push(entry);
    }

    fn order_message(&mut self, seat: u32, sealed: &Sealed) {
        self.order(Happening::Message { seat: Seat(seat), sealed: sealed.clone() });
    }

    /// Has `person` send a note, and keeps it back.
    fn intercept(&mut self, seat: usize, person: &Person, note: &[u8]) -> Sealed {
        person.client.send(&note.to_vec()).unwrap();
        loop {
            if let Up::Message { sealed, .. } =
                self.runtime.block_on(self.lines[seat].1.hear()).unwrap()
            {
                return sealed;
            }
        }
    }

    /// Its heartbeats say nothing, and keep the clients from giving up.
    fn run_until(&self, what: &str, mut holds: impl FnMut() -> bool) {
        wait_until(what, || {
            let beat = encode(&DatagramDown::Heartbeat(Heartbeat::default()));
            self.lines.iter().for_each(|(it, _)| _ = it.send_datagram(beat.clone().into()));
            self.runtime
                .block_on(async { tokio::time::sleep(std::time::Duration::from_millis(5)).await });
            holds()
        });
    }

    #[track_caller]
    fn wait_for_end(&self, person: &Person, why: &str) {
        self.run_until("the client's end", || person.client.ended().is_some());
        let end = person.client.ended().unwrap().to_string();
        assert!(end.contains(why) && end.contains("can't be trusted"), "{end}");
    }
}

fn quit(people: impl IntoIterator<Item = Person>) {
    people.into_iter().for_each(|person| _ = person.client.leave(std::time::Duration::ZERO));
}

#[test]
fn altered_repeated_and_relabelled_messages_are_counted_and_run_nowhere() {
    let mut cheat = Cheat::new();
    let people = [Role::Visitor, Role::Owner, Role::Viewer].map(|role| cheat.let_in(role));
    let [first, second, third, fourth] =
        [b"one", b"two", b"six", b"ten"].map(|note| cheat.intercept(0, &people[0], note));
    cheat.order_message(0, &first);
    // Again, again under a new number, altered, as the owner's, the viewer's and nobody's.
    cheat.order_message(0, &first);
    cheat.order_message(0, &Sealed { counter: second.counter, ..first.clone() });
    let mut bytes = third.bytes.to_vec();
    bytes[1] ^= 1;
    cheat.order_message(0, &Sealed { bytes: bytes.into(), ..third });
    (1..=3).for_each(|seat| cheat.order_message(seat, &fourth));
    cheat.order_message(0, &fourth);

    for person in &people {
        cheat.run_until("the last note", || person.notes().len() >= 2);
        assert_eq!(person.notes(), [b"one", b"ten"]);
        cheat.run_until("all six to be counted", || person.client.standing().forgeries == 6);
    }
    quit(people);
}

#[test]
fn a_role_that_the_reflector_makes_up_ends_the_visit() {
    let forgeries: [fn(&Cheat, PublicKey) -> Grant; 3] = [
        |cheat, device| {
            let terms = Terms::Assign { device, role: Role::Owner, change: 0 };
            Grant::sign(cheat.genesis.island, terms, &KeyPair::from_seed([9; 32]))
        },
        |cheat, _| {
            let mut grant = cheat.roster().grants().last().unwrap().clone();
            let Terms::Admit { role, .. } = &mut grant.terms else { panic!() };
            *role = Role::Owner;
            grant
        },
        // One that the founder has really signed, for another world.
        |cheat, device| {
            let terms = Terms::Assign { device, role: Role::Owner, change: 0 };
            Grant::sign(IslandId([3; 16]), terms, &cheat.founder)
        },
    ];
    for forge in forgeries {
        let mut cheat = Cheat::new();
        let [witness, friend] = [Role::Editor, Role::Visitor].map(|role| cheat.let_in(role));
        cheat.order(Happening::Grant(forge(&cheat, friend.key()).into()));
        cheat.wait_for_end(&witness, "role that is not valid");
        assert!(
            witness
                .client
                .members()
                .iter()
                .all(|it| it.device != friend.key() || it.role == Role::Visitor)
        );
    }
}

#[test]
fn a_removal_can_be_neither_got_round_with_the_old_key_nor_taken_back() {
    let mut cheat = Cheat::new();
    let [ann, mallory] = [Role::Editor, Role::Visitor].map(|role| cheat.let_in(role));
    let (before, island) = (cheat.roster(), cheat.genesis.island);
    let old_keys = Keyring::unlock(&before, &cheat.founder).unwrap();
    let early = cheat.intercept(0, &ann, b"secret");
    let terms = old_keys.removal(&before, &[mallory.key()], &mut entropy());
    cheat.lines[1].0.close(0_u32.into(), &encode(&Farewell::Ended(Lapse::Removed)));
    cheat.order(Happening::Grant(Grant::sign(island, terms, &cheat.founder).into()));

    // What was on its way comes again under the new key.
    cheat.run_until("the removal", || ann.client.members().len() == 2);
    let again = cheat.intercept(0, &ann, b"later");
    assert_eq!((again.counter, again.key), (early.counter, KeyNumber(1)));
    cheat.order_message(0, &again);
    let by = ann.client.sender().id();
    cheat.order_message(0, &old_keys.seal_message(by, Counter(2), &encode(&b"in her name"[..])));
    cheat.run_until("the forgery", || ann.client.standing().forgeries == 1);
    assert_eq!(ann.notes(), [b"secret"]);

    cheat.lines[0].0.close(0_u32.into(), &encode(&Farewell::Retry));
    let _line = cheat.greet(before.grants().to_vec());
    cheat.wait_for_end(&ann, "before a removal");
    quit([mallory]);
}
