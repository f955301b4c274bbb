//! What a chapter acts on: a world, a twin of it that gets restored, and a trace of their hashes.

use glam::Vec3;
use tulgey_teatime::{Island, Origin, Role};
use tulgey_world::{
    Action, Kind, Message, ObjectId, PersonId, Property, STEP, Signal, Sound, SpaceId, Template,
    World,
};

pub(crate) type Who = (u8, Role);
pub(crate) const ANN: Who = (1, Role::Editor);
pub(crate) const BEN: Who = (2, Role::Editor);
pub(crate) const GUEST: Who = (3, Role::Visitor);

/// A snapshot costs more than a step, and a difference seldom heals.
const STEPS_A_MARK: u32 = 10;
/// How long a chapter waits for something to happen: 20 seconds.
const PATIENCE_STEPS: u32 = 1200;

pub(crate) struct Play {
    /// Never restored.
    island: Island<World>,
    /// From the first restore on, it is given all that `island` is, and must have the same bytes.
    twin: Option<Island<World>>,
    sent: u64,
    steps: u32,
    /// The impacts of the last step.
    sounds: Vec<Sound>,
    trace: String,
}

impl Play {
    /// A new world with Ann, Ben and the guest in it.
    pub(crate) fn new(template: Template, seed: u32) -> Self {
        let (island, sounds, trace) = (template.begin(seed), Vec::new(), String::new());
        let mut play = Self { island, twin: None, sent: 0, steps: 0, sounds, trace };
        for (who, name) in [(ANN, "Ann"), (BEN, "Bén"), (GUEST, "客")] {
            play.send(who, Message::Enter { space: SpaceId::HOME, name: name.into() });
        }
        play
    }

    /// Carries on the trace with another island.
    pub(crate) fn open(&mut self, island: Island<World>) {
        self.mark();
        (self.island, self.twin) = (island, None);
        self.mark();
    }

    /// The trace. The chapter's hash is a hash of this.
    pub(crate) fn finish(mut self) -> String {
        self.mark();
        self.trace
    }

    pub(crate) fn island(&self) -> &Island<World> {
        &self.island
    }

    pub(crate) fn world(&self) -> &World {
        self.island.model()
    }

    pub(crate) fn named(&self, name: &str) -> ObjectId {
        self.world().objects().find(|(_, object)| object.name == name).expect(name).0
    }

    pub(crate) fn at(&self, id: ObjectId) -> Vec3 {
        self.world().object(id).expect("the object is there").placement.at
    }

    pub(crate) fn heard(&self, sound: Sound) -> bool {
        self.sounds.contains(&sound)
    }

    /// Makes `bytes` count toward the chapter's hash.
    pub(crate) fn note(&mut self, what: &str, bytes: &[u8]) {
        let hash = blake3::hash(bytes).to_hex();
        self.trace += &format!("step {:5}  {}  {what}\n", self.steps, &hash[..32]);
    }

    fn mark(&mut self) {
        let snapshot = self.island.snapshot();
        let same = self.twin.as_ref().is_none_or(|twin| twin.snapshot() == snapshot);
        assert!(same, "by step {}, the restored world differs from the other", self.steps);
        self.note("snapshot", &snapshot);
    }

    fn islands(&mut self) -> impl Iterator<Item = &mut Island<World>> {
        std::iter::once(&mut self.island).chain(&mut self.twin)
    }

    fn deliver(&mut self, (person, role): Who, message: Message) -> Result<ObjectId, String> {
        self.sent += 1;
        let from = Origin::pretend(person, role, self.sent);
        let twins = self.twin.as_mut().map(|twin| twin.receive(&from, message.clone()));
        let outcome = self.island.receive(&from, message);
        assert!(twins.is_none_or(|twins| twins == outcome), "the restored world answers otherwise");
        outcome.map(|()| ObjectId::made_by(&from.sender, from.ticket))
    }

    pub(crate) fn change_role(&mut self, (person, old): Who, role: Option<Role>) {
        let device = Origin::pretend(person, old, 0).sender.device();
        self.islands().for_each(|island| island.change_role(&device, role));
    }

    /// Sends a message that the world must accept.
    #[track_caller]
    pub(crate) fn send(&mut self, who: Who, message: Message) {
        self.deliver(who, message).expect("the message is accepted");
    }

    /// Sends a message that the world must refuse. Replicas keep the reason, so it is hashed.
    #[track_caller]
    pub(crate) fn refused(&mut self, who: Who, message: Message) {
        let reason = self.deliver(who, message).expect_err("the message is refused");
        self.note("refusal", reason.as_bytes());
    }

    #[track_caller]
    pub(crate) fn create(&mut self, kind: Kind, properties: Vec<Property>) -> ObjectId {
        let message = Message::Create { space: SpaceId::HOME, kind, properties };
        self.deliver(ANN, message).expect("the object is made")
    }

    #[track_caller]
    pub(crate) fn act(&mut self, who: Who, action: Action) {
        self.send(who, Message::Build { gesture: 0, actions: vec![action] });
    }

    /// Does an action that needs a number, and gives the id that follows from that.
    #[track_caller]
    pub(crate) fn numbered(&mut self, action: impl FnOnce(u64) -> Action) -> ObjectId {
        let number = self.sent;
        self.act(ANN, action(number));
        ObjectId::numbered(PersonId::of(&Origin::pretend(ANN.0, ANN.1, 0).sender), number)
    }

    /// Creates an object with physics.
    #[track_caller]
    pub(crate) fn loose(&mut self, kind: Kind, at: Vec3, size: Vec3) -> ObjectId {
        self.create(kind, vec![Property::At(at), Property::Size(size), Property::Physics(true)])
    }

    #[track_caller]
    pub(crate) fn set(&mut self, id: ObjectId, properties: Vec<Property>) {
        self.send(ANN, Message::Set { id, properties });
    }

    pub(crate) fn depart(&mut self, (person, role): Who) {
        let sender = Origin::pretend(person, role, 0).sender;
        self.islands().for_each(|island| island.depart(&sender));
    }

    pub(crate) fn wait(&mut self, steps: u32) {
        for _ in 0..steps {
            self.islands().for_each(|island| island.advance(island.now() + STEP));
            let sound = |it| if let Signal::Impact(it) = it { Some(it.sound) } else { None };
            self.sounds = self.island.take_signals().into_iter().filter_map(sound).collect();
            self.steps += 1;
            if self.steps.is_multiple_of(STEPS_A_MARK) {
                self.mark();
            }
        }
    }

    /// Waits a step at a time until `done`, which must come to be true.
    #[track_caller]
    pub(crate) fn until(&mut self, what: &str, mut done: impl FnMut(&mut Self) -> bool) {
        for _ in 0..PATIENCE_STEPS {
            self.wait(1);
            if done(self) {
                return;
            }
        }
        panic!("The history waited in vain until {what}.");
    }

    #[track_caller]
    pub(crate) fn until_asleep(&mut self) {
        self.until("all is asleep", |play| !play.world().is_awake());
    }

    /// Replaces the twin by what its snapshot restores to.
    pub(crate) fn restore(&mut self) {
        let snapshot = self.twin.as_ref().unwrap_or(&self.island).snapshot();
        self.twin = Some(Island::restore(&snapshot).expect("a snapshot can be restored"));
        self.mark();
    }

    /// Restores between two steps in both of which things in contact strike one another.
    #[track_caller]
    pub(crate) fn restore_in_mid_collision(&mut self) {
        let mut just_restored = false;
        self.until("a collision spans a restore", |play| {
            let colliding = play.sounds.iter().any(|sound| *sound != Sound::Water);
            let spanned = just_restored && colliding;
            just_restored = colliding;
            if colliding && !spanned {
                play.restore();
            }
            spanned
        });
    }
}
