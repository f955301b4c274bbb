//! The world as a TeaTime model.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, Vec3};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use tulgey_teatime::{AssetHash, Context, Model, Origin, PublicKey, Role, Sender, Time};

use crate::conduct::Conduct;
use crate::document::Document;
use crate::editing::{Bin, Direction, History, Versions, require_editor};
use crate::script::Load;
use crate::space::Space;
use crate::step::Future;
use crate::tree::Tree;
use crate::{
    Action, Files, Grip, Message, Object, ObjectId, Pace, Person, PersonId, Placement, Plan,
    Remark, Sense, Setting, Share, Signal, SpaceId, Tour,
};

#[derive(Default, Serialize, Deserialize)]
pub struct World {
    pub(crate) tree: Tree,
    pub(crate) people: BTreeMap<PersonId, Person>,
    pub(crate) grips: BTreeMap<ObjectId, Grip>,
    pub(crate) next_step: Option<Time>,
    pub(crate) history: History,
    pub(crate) spaces: BTreeMap<SpaceId, Space>,
    pub(crate) chat: Vec<Remark>,
    pub(crate) tour: Option<Tour>,
    pub(crate) shares: BTreeMap<ObjectId, Share>,
    pub(crate) bin: Bin,
    pub(crate) versions: Versions,
    /// What people are doing to things, as far as scripts feel it.
    pub(crate) senses: BTreeSet<(PersonId, ObjectId, Sense)>,
    /// When a [`Future::Scripts`] is known to come.
    pub(crate) alarms: BTreeSet<Time>,
    /// Of all scripts.
    pub(crate) load: Load,
    pub(crate) conduct: Conduct,
}

impl World {
    pub fn spaces(&self) -> impl Iterator<Item = (SpaceId, Setting)> {
        self.plans().map(|(id, plan)| (id, plan.setting))
    }

    pub fn plans(&self) -> impl Iterator<Item = (SpaceId, &Plan)> {
        self.spaces.iter().map(|(id, space)| (*id, &space.plan)).filter(|(_, it)| !it.is_deleted)
    }

    pub fn plan(&self, space: SpaceId) -> Option<&Plan> {
        self.spaces.get(&space).map(|it| &it.plan).filter(|it| !it.is_deleted)
    }

    pub fn objects(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        self.tree.iter()
    }

    pub fn object(&self, id: ObjectId) -> Option<&Object> {
        self.tree.get(id)
    }

    /// `top` and all of its parts, each with its placement in `top`.
    pub fn branch(&self, top: ObjectId) -> Vec<(ObjectId, &Object, Placement)> {
        self.tree.branch(top)
    }

    /// The whole thing that an object is a part of or a mark on.
    pub fn root(&self, id: ObjectId) -> ObjectId {
        self.tree.root(id)
    }

    /// Where an object is in its space.
    pub fn placed(&self, id: ObjectId) -> Placement {
        self.tree.placed(id)
    }

    /// Carries the points of the marks on a host, or on none, into its space.
    pub fn space_from_pinned(&self, host: Option<ObjectId>) -> Affine3A {
        let Some((id, object)) = host.and_then(|id| Some((id, self.object(id)?))) else {
            return Affine3A::IDENTITY;
        };
        let Placement { at, rotation } = self.placed(id);
        Affine3A::from_rotation_translation(rotation, at) * object.own_from_pinned()
    }

    /// A space's gravity, and how fast its physics runs.
    pub fn laws(&self, space: SpaceId) -> Option<(Vec3, Pace)> {
        self.spaces.get(&space).map(|space| (space.gravity, space.pace))
    }

    pub fn people(&self) -> &BTreeMap<PersonId, Person> {
        &self.people
    }

    /// By the root that is held.
    pub fn grips(&self) -> &BTreeMap<ObjectId, Grip> {
        &self.grips
    }

    /// The latest remarks, oldest first.
    pub fn chat(&self) -> &[Remark] {
        &self.chat
    }

    pub fn tour(&self) -> Option<Tour> {
        self.tour
    }

    /// By their windows.
    pub fn shares(&self) -> &BTreeMap<ObjectId, Share> {
        &self.shares
    }

    /// Whether steps are running.
    pub fn is_awake(&self) -> bool {
        self.next_step.is_some()
    }

    pub(crate) fn require_space(&self, id: SpaceId) -> Result<(), String> {
        self.plan(id).map(drop).ok_or_else(|| no_space(id))
    }

    pub(crate) fn space_mut(&mut self, id: SpaceId) -> Result<&mut Space, String> {
        self.spaces.get_mut(&id).filter(|it| !it.plan.is_deleted).ok_or_else(|| no_space(id))
    }

    /// Whatever has happened may have left work for scripts, and they for physics.
    fn carry_on(&mut self, cx: &mut Context<Self>) {
        let binned = self.bin().len();
        self.run_scripts(cx);
        if self.bin().len() != binned {
            self.tidy_tour(cx);
            self.tidy_shares(None, cx);
        }
        self.keep_stepping(cx);
    }

    /// Whether it is loose, in a space that is not paused.
    pub(crate) fn is_free_to_fall(&self, object: &Object) -> bool {
        object.physics && self.spaces.get(&object.space).is_some_and(|space| !space.pace.is_paused)
    }
}

fn no_space(id: SpaceId) -> String {
    format!("There is no space {id}. It may have been deleted.")
}

impl Model for World {
    const NAME: &'static str = "tulgey";
    const VERSION: u32 = 6;
    type Message = Message;
    type Future = Future;
    type Signal = Signal;

    fn receive(
        &mut self,
        from: &Origin,
        message: Message,
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        let me = PersonId::of(&from.sender);
        let outcome = match message {
            Message::Enter { space, name } => self.enter(from, space, &name, cx),
            Message::Create { space, kind, properties } => {
                let id = ObjectId::made_by(&from.sender, from.ticket);
                self.work(from, 0, cx, |work| work.make(id, space, kind, properties))
            }
            Message::Set { id, properties } => {
                self.work(from, 0, cx, |work| work.set(id, properties))
            }
            Message::Delete { id } if from.role < Role::Editor => {
                self.work_as_visitor(from, vec![Action::Delete(id)], cx)
            }
            Message::Build { actions, .. } if from.role < Role::Editor => {
                self.work_as_visitor(from, actions, cx)
            }
            Message::Delete { id } => self.work(from, 0, cx, |work| work.delete(id)),
            Message::Hover { pointer, id } => self.hover(me, pointer, id, cx),
            Message::Grab { id } => self.grab(from, id, cx),
            Message::Hold { id, placement } => self.hold(me, id, placement, cx.now()),
            Message::StillHolding => {
                self.still_holding(me, cx.now());
                Ok(())
            }
            Message::Release { id, throw } => self.release(from, id, throw, cx),
            Message::Say { text } => self.say(me, &text, cx),
            Message::Adjust { id, how } => self.adjust(from, id, how, cx),
            Message::StepInside { id, spot } => self.step_inside(from, id, spot, cx),
            Message::StepOut => self.step_out(from, cx),
            Message::Share { id, channel, is_open } => self.share(from, id, channel, is_open, cx),
            Message::Build { gesture, actions } => self.work(from, gesture, cx, |work| {
                actions.into_iter().try_for_each(|action| work.perform(action))
            }),
            Message::Undo => self.retrace(from, Direction::Undo, cx),
            Message::Redo => self.retrace(from, Direction::Redo, cx),
            Message::Keep { name, date_ms } => {
                cx.signal(Signal::Shelves);
                self.editor(from, cx.now()).and_then(|actor| self.keep(&actor, &name, date_ms))
            }
            Message::Forget { version } => {
                cx.signal(Signal::Shelves);
                require_editor(from).and_then(|()| self.forget(version))
            }
            Message::Pace { space, pace, steps } => {
                require_editor(from).and_then(|()| self.set_pace(space, pace, steps, cx))
            }
            Message::EmptyBin => {
                cx.signal(Signal::Shelves);
                require_editor(from).map(|()| self.bin.entries.clear())
            }
            Message::Send { id, message, args } => {
                self.send_to_script(from, id, (&message, args), cx)
            }
            Message::Sense { id, sense, is_on, ray } => self.sense((me, id, sense), is_on, ray, cx),
            Message::Aim { id, ray } => self.aim(me, id, ray, cx.now()),
            Message::Go { space } => self.walk_into(me, space, cx),
            Message::Leave => {
                self.departed(&from.sender, cx);
                Ok(())
            }
            Message::Carry { id, space, placement } => self.carry(me, id, (space, placement), cx),
            Message::Depict { id, picture } => self.depict(from, id, picture, cx),
            Message::SeeOff { id } => self.see_off(from, id, cx),
            Message::Mute { device, is_muted } => self.mute(from, device, is_muted, cx),
            Message::Gather { feet, facing } => self.gather(from, [feet, facing], cx),
            Message::Entrust { to, word } => Self::entrust(from, to, word, cx),
        };
        self.leave_deleted_spaces(cx);
        self.tidy_tour(cx);
        self.tidy_shares(None, cx);
        self.carry_on(cx);
        outcome
    }

    fn wake(&mut self, future: Future, cx: &mut Context<Self>) {
        match future {
            Future::Step => self.step(cx),
            Future::Scripts => {}
        }
        self.carry_on(cx);
    }

    fn departed(&mut self, sender: &Sender, cx: &mut Context<Self>) {
        self.leave(PersonId::of(sender), cx);
        self.tidy_tour(cx);
        self.tidy_shares(Some(sender), cx);
        self.carry_on(cx);
    }

    fn role_changed(&mut self, device: &PublicKey, role: Option<Role>, cx: &mut Context<Self>) {
        self.take_role(device, role, cx);
        self.carry_on(cx);
    }

    fn assets(&self) -> Vec<AssetHash> {
        let files = self.tree.iter().filter_map(|(_, object)| object.content().files.as_ref());
        let kept = self.history.assets().chain(self.bin.assets()).chain(self.versions.assets());
        let all: BTreeSet<_> = files.flat_map(Files::hashes).chain(kept).collect();
        all.into_iter().collect()
    }

    /// Leaves out what is most of a snapshot: what undo, the bin and versions hold, older chat, and
    /// rapier's contacts and trees. While a large world is stepping, its objects take turns.
    fn digest(&self) -> impl Serialize {
        let spaces: Vec<_> = self
            .spaces
            .iter()
            .map(|(id, it)| (id, &it.plan, it.gravity, it.pace, it.physics.digest()))
            .collect();
        let company = (&self.people, &self.grips, self.tour, &self.shares, &self.senses);
        let second = self.next_step.map(|time| time.as_micros() / 1_000_000);
        let objects: Vec<_> =
            self.tree.in_turn(second).map(|(id, object)| (id, object.digest())).collect();
        let shelves = (self.history.digest(), self.bin().len(), self.versions().len());
        (
            objects,
            company,
            self.next_step,
            spaces,
            self.chat.last(),
            shelves,
            &self.alarms,
            self.load,
            self.conduct.digest(),
        )
    }

    fn write_document<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Document::of(self).serialize(serializer)
    }

    fn read_document<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Document::deserialize(deserializer)?.into_world().map_err(de::Error::custom)
    }
}
