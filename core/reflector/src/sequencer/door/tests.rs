use serde::{Deserialize, Serialize};
use tulgey_teatime::{Context, Island, Model, Origin};

use super::*;
use crate::history::{History, Kept};
use crate::sequencer::Output;

#[derive(Serialize, Deserialize)]
struct Empty {}

impl Model for Empty {
    const NAME: &'static str = "empty";
    const VERSION: u32 = 1;
    type Message = ();
    type Future = ();
    type Signal = ();

    fn receive(&mut self, _: &Origin, (): (), _: &mut Context<Self>) -> Result<(), String> {
        Ok(())
    }
}

const FOUNDER: u8 = 100;
const ANN: u8 = 50;
const KNOCK: KnockNumber = KnockNumber(ANN as u64);

fn key(person: u8) -> KeyPair {
    KeyPair::from_seed([person; 32])
}

fn line(person: u8) -> ConnectionId {
    ConnectionId(person.into())
}

/// People are numbered from 0, and say exactly what a test makes them say.
struct Hall(Sequencer);

impl Hall {
    /// Ann has just knocked.
    fn with(roles: &[Role]) -> Self {
        let (island, mut entropy) = (Island::new(0, |_| Empty {}), Entropy::new([0; 32]));
        let genesis = found(island, &key(FOUNDER), &mut entropy).unwrap();
        let (island, reserved) = (genesis.island, genesis.time);
        let checkpoints = vec![Kept::first(genesis).unwrap().into()];
        let history = History {
            checkpoints,
            entries: VecDeque::new(),
            reserved,
            listing: None,
            fate: Default::default(),
        };
        let mut hall = Self(Sequencer::open(island, history, entropy, Duration::ZERO).unwrap());
        for (person, role) in (0..).zip(roles) {
            let invite = standing_invite(&key(FOUNDER), island, *role).key_pair();
            let [device, proof] = [&key(person), &invite].map(|key| Proof::new(key, &[0; 32]));
            let (simulation, run) = (Simulation::of::<Empty>(), [0; 16]);
            let hello = Hello { simulation, island, device, run, invite: proof, watching: false };
            hall.0.connect(line(person), &hello, &[0; 32], Duration::ZERO);
            let admit = hall.grant(&invite, person, *role);
            let enter = Up::Enter { admit, resume: None, saved: Counter(0) };
            hall.0.receive(line(person), enter, Duration::ZERO);
        }
        let ring = Ring { device: key(ANN).public(), name: "Ann".into(), commitment: [0; 32] };
        hall.0.knock(line(ANN), ring, Duration::ZERO);
        hall
    }

    /// The first person, an editor, has seen Ann's code.
    fn with_code(roles: &[Role]) -> Self {
        let mut hall = Self::with(roles);
        hall.say(0, DoorUp::Pledge(KNOCK, [1; 32]));
        hall.say(0, DoorUp::Share(KNOCK, [2; 32]));
        assert_eq!(hall.word(), Some(Word::Draw(draw_of(&[[2; 32]]))));
        hall.0.reveal(line(ANN), [3; 32]);
        hall
    }

    fn grant(&self, by: &KeyPair, to: u8, role: Role) -> Option<Box<Grant>> {
        let (roster, device) = (&self.0.roster, key(to).public());
        let keys = Keyring::unlock(roster, by).unwrap();
        let (key, wrapped) = keys.wrap_for(&device, &mut Entropy::new([to; 32])).unwrap();
        Some(Grant::sign(roster.island(), Terms::Admit { device, role, key, wrapped }, by).into())
    }

    fn say(&mut self, person: u8, up: DoorUp) {
        self.0.receive(line(person), Up::Door(up), self.0.now);
    }

    fn admit(&mut self, by: u8, to: u8, role: Role) {
        let (grant, consent) = (self.grant(&key(by), to, role), decode(&[0; 96]).unwrap());
        self.say(by, DoorUp::Admit { knock: KNOCK, grant, consent });
    }

    fn word(&mut self) -> Option<Word> {
        self.0.poll_word().map(|(_, word)| word)
    }

    fn heard_by(&self, person: u8) -> Vec<DoorDown> {
        let outputs = self.0.outputs.iter().filter(|(to, _)| *to == line(person));
        let door = |output: &Output| match output {
            Output::Frame(bytes) => match decode(&bytes[4..])? {
                Down::Door(down) => Some(down),
                _ => None,
            },
            _ => None,
        };
        outputs.filter_map(|(_, output)| door(output)).collect()
    }

    fn role_of(&self, person: u8) -> Option<Role> {
        self.0.roster.role_of_device(&key(person).public())
    }
}

#[test]
fn the_knocker_hears_of_its_admission_only_once_that_is_on_the_disk() {
    let mut hall = Hall::with_code(&[Role::Editor]);
    hall.admit(0, ANN, Role::Visitor);
    hall.say(0, DoorUp::Decline(KNOCK));
    assert!(hall.0.poll_write(Duration::ZERO).is_some());
    assert_eq!((hall.word(), hall.role_of(ANN)), (None, Some(Role::Visitor)));
    hall.0.written(Ok(()), Duration::ZERO);
    assert!(matches!(hall.word(), Some(Word::Admitted { .. })));
    assert_eq!(hall.heard_by(0).pop(), Some(DoorDown::Over(KNOCK, KnockEnd::Admitted)));
}

#[test]
fn a_visitor_that_skips_its_own_checks_can_neither_answer_nor_list() {
    let mut hall = Hall::with_code(&[Role::Editor, Role::Visitor]);
    hall.0.poll_write(Duration::ZERO);
    hall.0.written(Ok(()), Duration::ZERO);
    hall.admit(1, ANN, Role::Viewer);
    hall.say(1, DoorUp::Decline(KNOCK));
    hall.say(1, DoorUp::List(Some("Mine".into())));
    assert_eq!((hall.word(), hall.role_of(ANN), hall.heard_by(1)), (None, None, vec![]));
    assert!(hall.0.listing_to_write().is_none());
}

#[test]
fn an_editor_can_admit_only_the_knocker_and_to_no_higher_role_than_its_own() {
    for (to, role) in [(ANN, Role::Owner), (ANN + 1, Role::Visitor)] {
        let mut hall = Hall::with_code(&[Role::Editor]);
        hall.admit(0, to, role);
        assert_eq!((hall.word(), hall.role_of(to)), (None, None));
        assert!(hall.0.outputs.contains(&(line(0), Output::Close(Farewell::Malformed))));
    }
}

#[test]
fn a_frozen_or_departed_editor_holds_up_no_knock() {
    let mut hall = Hall::with(&[Role::Editor, Role::Owner, Role::Editor]);
    hall.say(0, DoorUp::Pledge(KNOCK, [1; 32]));
    hall.say(2, DoorUp::Pledge(KNOCK, [9; 32]));
    hall.0.disconnect(line(2), Duration::ZERO);
    assert_eq!(hall.heard_by(0).len(), 1);
    hall.0.tick(PLEDGE_WITHIN);
    assert_eq!(hall.heard_by(0).pop(), Some(DoorDown::Pledges(KNOCK, vec![[1; 32]])));
    assert_eq!(hall.heard_by(1).pop(), Some(DoorDown::Over(KNOCK, KnockEnd::Gone)));
    hall.say(0, DoorUp::Share(KNOCK, [2; 32]));
    assert_eq!(hall.word(), Some(Word::Draw(draw_of(&[[2; 32]]))));
}

#[test]
fn a_knock_that_is_never_withdrawn_ends_by_itself() {
    let mut hall = Hall::with_code(&[Role::Editor]);
    hall.0.tick(KNOCK_LASTS);
    assert_eq!(hall.heard_by(0).pop(), Some(DoorDown::Over(KNOCK, KnockEnd::Gone)));
    hall.admit(0, ANN, Role::Visitor);
    assert_eq!(hall.role_of(ANN), None);
}
