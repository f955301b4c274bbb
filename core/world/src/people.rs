//! Who is in a world. Their heads and hands travel as presence, and are no part of it.

use serde::{Deserialize, Serialize};
use tulgey_teatime::{Context, Origin};

use crate::{ObjectId, PersonId, Setting, Signal, SpaceId, World};

const MAX_NAME_CHARS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Person {
    pub name: String,
    /// The lowest number that nobody else here has. It picks their colour and where they arrive.
    pub number: u32,
    pub space: SpaceId,
    /// The root that each of their pointers is on.
    pub hovering: [Option<ObjectId>; 2],
}

impl Person {
    /// The name as it is shown, or why it can't be one.
    pub fn check_name(name: &str) -> Result<String, String> {
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        if name.is_empty()
            || name.chars().count() > MAX_NAME_CHARS
            || name.chars().any(char::is_control)
        {
            return Err(format!(
                "A person's name has 1 to {MAX_NAME_CHARS} characters, and no control codes."
            ));
        }
        Ok(name)
    }
}

impl World {
    pub(crate) fn require_open(&self, space: SpaceId) -> Result<(), String> {
        self.require_space(space)?;
        if matches!(self.spaces[&space].plan.setting, Setting::Inside { .. })
            && self.tour.is_none_or(|tour| tour.space() != space)
        {
            return Err("Nobody is inside that model.".into());
        }
        Ok(())
    }

    pub(crate) fn walk_into(
        &mut self,
        me: PersonId,
        space: SpaceId,
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        self.require_open(space)?;
        self.people.get_mut(&me).ok_or(NOT_ENTERED)?.space = space;
        cx.signal(Signal::People);
        Ok(())
    }

    pub(crate) fn leave_deleted_spaces(&mut self, cx: &mut Context<Self>) {
        let stranded = self.people.iter().filter(|(_, it)| self.plan(it.space).is_none());
        for person in stranded.map(|(id, _)| *id).collect::<Vec<_>>() {
            _ = self.go(person, SpaceId::HOME, cx);
        }
    }

    pub(crate) fn enter(
        &mut self,
        from: &Origin,
        space: SpaceId,
        name: &str,
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        self.require_open(space)?;
        let (me, name) = (PersonId::of(&from.sender), Person::check_name(name)?);
        self.conduct.meet(from, &name);
        let taken =
            |number| self.people.iter().any(|(id, other)| *id != me && other.number == number);
        let present = self.people.get(&me);
        // A newcomer joins the group, and someone who only changes their name stays where they are.
        let usual = present.map(|person| person.space).or(self.tour.map(|tour| tour.space()));
        let space = usual.filter(|_| space == SpaceId::HOME).unwrap_or(space);
        let kept = present.map(|person| person.number);
        let number = kept.or_else(|| (0..).find(|number| !taken(*number))).unwrap_or_default();
        self.people.insert(me, Person { name, number, space, hovering: [None; 2] });
        cx.signal(Signal::People);
        Ok(())
    }

    pub(crate) fn hover(
        &mut self,
        me: PersonId,
        pointer: u8,
        id: Option<ObjectId>,
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        let root = id.filter(|id| self.tree.get(*id).is_some()).map(|id| self.tree.root(id));
        let person = self.people.get_mut(&me).ok_or(NOT_ENTERED)?;
        *person.hovering.get_mut(usize::from(pointer)).ok_or("A person has two pointers.")? = root;
        cx.signal(Signal::People);
        Ok(())
    }

    pub(crate) fn leave(&mut self, me: PersonId, cx: &mut Context<Self>) {
        self.drop_grips(|grip| grip.by == me, cx);
        self.end_senses(|(by, ..)| *by == me, cx.now());
        if self.people.remove(&me).is_some() {
            cx.signal(Signal::People);
        }
    }
}

pub(crate) const NOT_ENTERED: &str = "You have to enter the world first.";
