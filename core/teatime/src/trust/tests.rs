use super::*;
use crate::IslandId;
use crate::ids::{Counter, SenderId};

struct Club {
    roster: Roster,
    entropy: Entropy,
}

fn person(number: u8) -> KeyPair {
    KeyPair::from_seed([number; 32])
}

const OWNER: u8 = 1;
const INVITE: u8 = 9;

impl Club {
    /// An island with an owner and an invite for visitors.
    fn new() -> Self {
        let mut entropy = Entropy::new([0; 32]);
        let roster = crate::founding::charter(&person(OWNER), &mut entropy);
        let mut club = Self { roster, entropy };
        club.invite(OWNER, INVITE, Role::Visitor).unwrap();
        club
    }

    fn keys(&self, of: u8) -> Option<Keyring> {
        Keyring::unlock(&self.roster, &person(of))
    }

    fn grant(&mut self, by: u8, terms: Terms) -> Result<(), GrantError> {
        self.roster.apply(&Grant::sign(self.roster.island(), terms, &person(by)))
    }

    fn invite(&mut self, by: u8, invite: u8, role: Role) -> Result<(), GrantError> {
        let invite = person(invite).public();
        let (key, wrapped) =
            self.keys(OWNER).unwrap().wrap_for(&invite, &mut self.entropy).unwrap();
        self.grant(by, Terms::Invite { invite, role, key, wrapped })
    }

    fn admit(&mut self, by: u8, device: u8, role: Role) -> Result<(), GrantError> {
        let device = person(device).public();
        let (key, wrapped) =
            self.keys(OWNER).unwrap().wrap_for(&device, &mut self.entropy).unwrap();
        self.grant(by, Terms::Admit { device, role, key, wrapped })
    }

    fn remove(&mut self, by: u8, gone: &[u8]) -> Result<(), GrantError> {
        let gone: Vec<_> = gone.iter().map(|gone| person(*gone).public()).collect();
        let terms = self.keys(OWNER).unwrap().removal(&self.roster, &gone, &mut self.entropy);
        self.grant(by, terms)
    }
}

#[test]
fn nobody_grants_more_than_they_have() {
    let mut club = Club::new();
    assert_eq!(club.admit(INVITE, 2, Role::Editor), Err(GrantError::Forbidden));
    assert_eq!(club.admit(5, 2, Role::Viewer), Err(GrantError::Forbidden));
    assert_eq!(club.admit(INVITE, 2, Role::Visitor), Ok(()));
    assert_eq!(club.invite(2, 8, Role::Editor), Err(GrantError::Forbidden));
    assert_eq!(club.admit(2, 3, Role::Visitor), Err(GrantError::Forbidden));
    assert_eq!(club.remove(2, &[OWNER]), Err(GrantError::Forbidden));
    assert_eq!(club.roster.role_of_device(&person(2).public()), Some(Role::Visitor));
}

#[test]
fn a_grant_can_be_neither_altered_nor_moved_to_another_island() {
    let mut grants = Club::new().roster.grants().to_vec();
    assert!(Roster::new(IslandId([3; 16]), &grants).is_err());
    let Terms::Invite { role, .. } = &mut grants[1].terms else { panic!() };
    *role = Role::Owner;
    assert_eq!(Roster::new(Club::new().roster.island(), &grants).err(), Some(GrantError::Forged));
}

#[test]
fn neither_a_replayed_promotion_nor_an_old_invite_undoes_a_demotion() {
    let mut club = Club::new();
    club.admit(INVITE, 2, Role::Visitor).unwrap();
    let assign = |role, change| Terms::Assign { device: person(2).public(), role, change };
    club.grant(OWNER, assign(Role::Editor, 0)).unwrap();
    club.grant(OWNER, assign(Role::Viewer, 1)).unwrap();
    assert_eq!(club.grant(OWNER, assign(Role::Editor, 0)), Err(GrantError::Stale));
    assert_eq!(club.admit(INVITE, 2, Role::Visitor), Err(GrantError::Stale));
}

#[test]
fn a_removal_locks_out_those_removed_and_leaves_the_past_readable_to_the_rest() {
    let mut club = Club::new();
    club.admit(INVITE, 2, Role::Visitor).unwrap();
    club.admit(INVITE, 3, Role::Visitor).unwrap();
    let (old_keys, by) = (club.keys(2).unwrap(), SenderId([1; 16]));
    let before = old_keys.seal(Purpose::Message, by, Counter(1), b"before");
    club.remove(OWNER, &[2, INVITE]).unwrap();
    let after = club.keys(OWNER).unwrap().seal(Purpose::Message, by, Counter(2), b"after");

    assert!(club.keys(2).is_none() && club.keys(INVITE).is_none());
    assert_eq!(old_keys.open(Purpose::Message, by, &after), None);
    assert_eq!(club.admit(INVITE, 4, Role::Visitor), Err(GrantError::Forbidden));
    assert_eq!(club.admit(OWNER, 2, Role::Visitor), Err(GrantError::Stale));
    let stayer = club.keys(3).unwrap();
    assert_eq!(stayer.open(Purpose::Message, by, &before).unwrap(), b"before");
    assert_eq!(stayer.open(Purpose::Message, by, &after).unwrap(), b"after");
}

#[test]
fn a_seal_is_bound_to_its_sender_counter_and_purpose() {
    let (keys, by) = (Club::new().keys(OWNER).unwrap(), SenderId([1; 16]));
    let sealed = keys.seal(Purpose::Message, by, Counter(1), b"hello");
    assert_eq!(keys.open(Purpose::Message, by, &sealed).unwrap(), b"hello");
    assert_eq!(keys.open(Purpose::Message, SenderId([2; 16]), &sealed), None);
    assert_eq!(keys.open(Purpose::Presence, by, &sealed), None);
    assert_eq!(keys.open(Purpose::Message, by, &Sealed { counter: Counter(2), ..sealed }), None);
}

#[test]
fn a_single_use_invite_ends_with_its_first_admission_on_every_roster() {
    let mut club = Club::new();
    let invite = person(8).public();
    let (key, wrapped) = club.keys(OWNER).unwrap().wrap_for(&invite, &mut club.entropy).unwrap();
    let validity = Validity { until_ms: Some(50), is_single_use: true };
    let terms = Terms::Pass { invite, role: Role::Editor, key, wrapped, salt: [0; 16], validity };
    club.grant(OWNER, terms.clone()).unwrap();
    assert_eq!([49, 50].map(|ms| club.roster.lapse_of(&invite, ms)), [None, Some(Lapse::Expired)]);
    club.admit(8, 2, Role::Editor).unwrap();
    assert_eq!(club.admit(8, 3, Role::Editor), Err(GrantError::Forbidden));
    assert_eq!(club.grant(OWNER, terms), Err(GrantError::Stale));
    assert_eq!(club.roster.lapse_of(&invite, 0), Some(Lapse::Spent));
}

#[test]
fn a_removal_takes_the_invites_that_were_made_or_used_and_on_request_the_guests() {
    let mut club = Club::new();
    club.invite(OWNER, 8, Role::Viewer).unwrap();
    club.invite(OWNER, 7, Role::Viewer).unwrap();
    club.admit(INVITE, 2, Role::Visitor).unwrap();
    club.grant(8, Terms::Use { device: person(2).public() }).unwrap();
    club.invite(2, 6, Role::Visitor).unwrap();
    club.admit(6, 3, Role::Visitor).unwrap();
    club.invite(3, 5, Role::Visitor).unwrap();
    let going = |guests| {
        let gone = club.roster.going_with(person(2).public(), guests, &person(OWNER).public(), 0);
        Vec::from_iter((1..=9).filter(|number| gone.contains(&person(*number).public())))
    };
    assert_eq!(
        (going(Guests::Stay), going(Guests::Go)),
        (vec![2, 6, 8, 9], vec![2, 3, 5, 6, 8, 9])
    );
}
