use std::time::Duration;

use super::code::{Place, Transcript, pledge_of};
use super::*;
use crate::link::{Fingerprint, Reach};
use crate::trust::{Entropy, Grant, KeyPair, Keyring, Roster, Secret, Terms};
use crate::wire::Request;
use crate::{Invite, IslandId, Role};

const KNOCK: KnockNumber = KnockNumber(7);
const REFLECTOR: Fingerprint = Fingerprint([1; 16]);
const OWNER: u8 = 1;
const ANN: u8 = 2;
const INTRUDER: u8 = 3;

fn person(number: u8) -> KeyPair {
    KeyPair::from_seed([number; 32])
}

fn reach(fingerprint: Fingerprint) -> Reach {
    Reach { addresses: vec!["192.0.2.7:4747".into()], fingerprint }
}

fn ring_of(knocking: &Knocking) -> Ring {
    let Request::Knock { ring, .. } = knocking.request(&[0; 32]) else { panic!() };
    ring
}

/// Gives the code that the knocker shows, and its nonce.
fn draw(knocking: &mut Knocking, draw: Digest) -> (String, Digest) {
    match knocking.receive(ToKnocker::Draw(draw)) {
        Ok(Progress::Code { code, reply: FromKnocker::Reveal(nonce) }) => (code, nonce),
        other => panic!("{other:?}"),
    }
}

/// What is on an editor's screen after the notices so far.
fn shown(door: &mut Door) -> Result<Option<String>, KnockEnd> {
    match door.take_notices().pop().expect("a notice") {
        Notice::Knock(knocker) => Ok(knocker.code),
        Notice::Over(_, end) => Err(end),
    }
}

/// An island with editors inside. The tests play its reflector.
struct Hall {
    roster: Roster,
    doors: Vec<Door>,
    entropy: Entropy,
}

impl Hall {
    fn new(founder: u8, editors: usize) -> Self {
        let mut entropy = Entropy::new([founder; 32]);
        let roster = crate::founding::charter(&person(founder), &mut entropy);
        let (island, secret) = (roster.island(), Secret([0; 16]));
        let invite = Invite { reach: reach(REFLECTOR), island, secret };
        Self { roster, doors: (0..editors).map(|_| Door::new(&invite)).collect(), entropy }
    }

    fn knocking(&mut self, who: u8) -> Knocking {
        let island = self.roster.island();
        Knocking::new(reach(REFLECTOR), island, person(who), "Ann", &mut self.entropy)
    }

    fn pledges(&mut self, ring: &Ring) -> Vec<Digest> {
        let ups = self.doors.iter_mut().map(|it| it.ring(KNOCK, ring.clone(), &mut self.entropy));
        ups.map(|up| if let Some(DoorUp::Pledge(_, it)) = up { it } else { panic!() }).collect()
    }

    fn shares(&mut self, pledges: &[Digest]) -> Vec<Digest> {
        let ups = self.doors.iter_mut().map(|door| door.pledges(KNOCK, pledges.to_vec()));
        ups.map(|up| if let Some(DoorUp::Share(_, it)) = up { it } else { panic!() }).collect()
    }

    /// Passes everything on as it is, and gives the knocker's code.
    fn relay(&mut self, knocking: &mut Knocking) -> String {
        let pledges = self.pledges(&ring_of(knocking));
        let shares = self.shares(&pledges);
        let (code, nonce) = draw(knocking, draw_of(&shares));
        self.doors.iter_mut().for_each(|door| door.reveal(KNOCK, nonce, &shares));
        code
    }

    fn admit(&mut self, by: u8, device: u8, role: Role) {
        let (keys, device) = (Keyring::unlock(&self.roster, &person(by)), person(device).public());
        let (key, wrapped) = keys.unwrap().wrap_for(&device, &mut self.entropy).unwrap();
        let terms = Terms::Admit { device, role, key, wrapped };
        self.roster.apply(&Grant::sign(self.roster.island(), terms, &person(by))).unwrap();
    }

    fn admission(&self, by: u8) -> ToKnocker {
        let (_, consent) = self.doors[0].consent(KNOCK, &person(by)).unwrap();
        ToKnocker::Admitted { grants: self.roster.grants().to_vec(), consent }
    }
}

#[test]
fn every_editor_sees_the_knockers_code_and_any_can_admit() {
    let mut hall = Hall::new(OWNER, 3);
    let mut ann = hall.knocking(ANN);
    let code = hall.relay(&mut ann);
    assert!(code.len() == 6 && code.bytes().all(|digit| digit.is_ascii_digit()));
    for door in &mut hall.doors {
        assert_eq!(shown(door), Ok(Some(code.clone())));
        assert_eq!(door.consent(KNOCK, &person(OWNER)).unwrap().0, person(ANN).public());
    }
    hall.admit(OWNER, ANN, Role::Visitor);
    let Ok(Progress::Admitted(invite)) = ann.receive(hall.admission(OWNER)) else { panic!() };
    assert_eq!((invite.island, invite.reach), (hall.roster.island(), reach(REFLECTOR)));
}

#[test]
fn a_knock_that_is_passed_on_with_anything_changed_gives_no_code() {
    type Change = fn(&mut Fingerprint, &mut IslandId, &mut Option<u8>, &mut Option<&str>);
    let changes: [Change; 4] = [
        |reflector, _, _, _| *reflector = Fingerprint([9; 16]),
        |_, island, _, _| *island = IslandId([9; 16]),
        |_, _, device, _| *device = Some(INTRUDER),
        |_, _, _, name| *name = Some("Bob"),
    ];
    for change in changes {
        let mut hall = Hall::new(OWNER, 1);
        let (mut reflector, mut island) = (REFLECTOR, hall.roster.island());
        let (mut device, mut name) = (None, None);
        change(&mut reflector, &mut island, &mut device, &mut name);
        let mut ann =
            Knocking::new(reach(reflector), island, person(ANN), "Ann", &mut hall.entropy);
        let device = person(device.unwrap_or(ANN)).public();
        let ring = Ring { device, name: name.unwrap_or("Ann").into(), ..ring_of(&ann) };
        let pledges = hall.pledges(&ring);
        let shares = hall.shares(&pledges);
        hall.doors[0].reveal(KNOCK, draw(&mut ann, draw_of(&shares)).1, &shares);
        assert_eq!(shown(&mut hall.doors[0]), Err(KnockEnd::Mismatched));
        assert!(hall.doors[0].consent(KNOCK, &person(OWNER)).is_none());
    }
}

/// With one digit for a code, luck is common enough to count: one time in ten.
#[test]
fn someone_in_between_matches_only_by_chance_and_is_seen_at_each_try() {
    let (mut hall, mut matches) = (Hall::new(OWNER, 1), 0);
    for round in 0..400 {
        hall.doors[0].tick(Duration::from_secs(2 * round));
        let (mut ann, mut intruder) = (hall.knocking(ANN), hall.knocking(INTRUDER));
        let pledges = hall.pledges(&ring_of(&intruder));
        let shares = hall.shares(&pledges);
        assert_eq!(shown(&mut hall.doors[0]), Ok(None), "seen before the intruder has a code");
        let inside = draw(&mut intruder, draw_of(&shares)).0;
        matches += usize::from(draw(&mut ann, draw_of(&shares)).0[5..] == inside[5..]);
    }
    assert!((20..60).contains(&matches), "{matches} of 400");
}

#[test]
fn nothing_can_be_chosen_once_an_editor_has_shared() {
    let mut hall = Hall::new(OWNER, 1);
    let target = draw(&mut hall.knocking(ANN), [0; 32]).0;
    let place = Place { island: hall.roster.island(), reflector: REFLECTOR };
    let (device, first) = (person(INTRUDER).public(), [0; 32]);
    let commitment = place.commitment(&device, "Ann", &first);
    // The intruder has a share of its own, and looks for a nonce or a share that gives Ann's code.
    for grinds_nonce in [true, false] {
        let pledges = hall.pledges(&Ring { device, name: "Ann".into(), commitment });
        let theirs = hall.shares(&[pledges[0], pledge_of(&first)])[0];
        let (nonce, shares) = std::iter::repeat_with(|| hall.entropy.bytes())
            .map(|it| if grinds_nonce { (it, [theirs, first]) } else { (first, [theirs, it]) })
            .find(|it| Transcript::new(commitment, it.0, draw_of(&it.1)).code()[3..] == target[3..])
            .unwrap();
        let door = &mut hall.doors[0];
        assert_eq!(door.pledges(KNOCK, vec![pledges[0], pledge_of(&shares[1])]), None);
        door.reveal(KNOCK, nonce, &shares);
        assert_eq!(shown(door), Err(KnockEnd::Mismatched));
    }
}

#[test]
fn an_editor_shares_nothing_for_a_draw_that_leaves_it_out() {
    let mut hall = Hall::new(OWNER, 2);
    let ring = ring_of(&hall.knocking(ANN));
    let pledges = hall.pledges(&ring);
    assert_eq!(hall.doors[1].pledges(KNOCK, pledges[..1].to_vec()), None);
}

#[test]
fn a_knocker_takes_one_draw() {
    let mut ann = Hall::new(OWNER, 0).knocking(ANN);
    draw(&mut ann, [1; 32]);
    assert!(ann.receive(ToKnocker::Draw([2; 32])).is_err());
}

#[test]
fn a_knocker_believes_only_an_editor_of_the_island_that_saw_its_code() {
    let mut hall = Hall::new(OWNER, 1);
    let mut ann = hall.knocking(ANN);
    hall.relay(&mut ann);
    assert!(ann.receive(hall.admission(OWNER)).is_err(), "with no grant");
    hall.admit(OWNER, ANN, Role::Visitor);
    hall.admit(OWNER, INTRUDER, Role::Visitor);
    assert!(ann.receive(hall.admission(INTRUDER)).is_err(), "by a visitor");

    let mut decoy = Hall::new(INTRUDER, 0);
    decoy.admit(INTRUDER, ANN, Role::Owner);
    let ToKnocker::Admitted { consent, .. } = hall.admission(INTRUDER) else { panic!() };
    let grants = decoy.roster.grants().to_vec();
    assert!(ann.receive(ToKnocker::Admitted { grants, consent }).is_err(), "to another island");

    let (true_one, mut again) = (hall.admission(OWNER), hall.knocking(ANN));
    hall.relay(&mut again);
    assert!(again.receive(true_one.clone()).is_err(), "of another knock");
    assert!(ann.receive(true_one).is_ok());
}

#[test]
fn an_answer_never_reaches_a_knocker_that_has_taken_anothers_number() {
    let mut hall = Hall::new(OWNER, 1);
    let (mut ann, mut intruder) = (hall.knocking(ANN), hall.knocking(INTRUDER));
    hall.relay(&mut ann);
    let Some(Notice::Knock(seen)) = hall.doors[0].take_notices().pop() else { panic!() };
    hall.relay(&mut intruder);
    assert_eq!(hall.doors[0].number_of(seen.id), None);
    assert_eq!(hall.doors[0].take_notices()[0], Notice::Over(seen.id, KnockEnd::Gone));
}

#[test]
fn an_editor_limits_and_ends_knocks_whatever_its_reflector_does() {
    let mut hall = Hall::new(OWNER, 1);
    let mut ann = hall.knocking(ANN);
    hall.relay(&mut ann);
    let (door, ring) = (&mut hall.doors[0], ring_of(&ann));
    let more =
        (100..1000).filter_map(|it| door.ring(KnockNumber(it), ring.clone(), &mut hall.entropy));
    assert_eq!(more.count(), 59);
    door.tick(KNOCK_LASTS - Duration::from_millis(1));
    assert!(shown(door).is_ok());
    door.tick(KNOCK_LASTS);
    assert_eq!(shown(door), Err(KnockEnd::Gone));
}

#[test]
fn a_name_is_one_short_line_that_hides_nothing() {
    assert_eq!(tidy_name(" Ann\r\n\tis\u{202e} here\u{1b}\u{0}\u{2028} "), "Ann is here");
    assert_eq!(tidy_name("می\u{200c}روم 教室"), "می\u{200c}روم 教室");
    assert_eq!(tidy_name(&"𝄞".repeat(500)), "𝄞".repeat(MAX_NAME_CHARS));
    assert_eq!(tidy_name("\u{200b}\u{feff}"), "");
}
