//! What people do to things. Bodies are no part of the island, so each person's view reports it.

use glam::Vec3;
use rhai::Dynamic;
use serde::{Deserialize, Serialize};
use tulgey_teatime::{Context, Time};

use super::activity::Cause;
use super::value::{map_of, vec_of};
use super::{Pending, Value};
use crate::people::NOT_ENTERED;
use crate::placement::position;
use crate::tree::Tree;
use crate::{Object, ObjectId, PersonId, World};

const MAX_SENSES_EACH: usize = 256;
const MAX_KEY_CHARS: usize = 20;

/// Something that begins and later ends. Part of messages and documents, so it only gains variants.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sense {
    Press,
    Hover,
    Near,
    /// They stand on it.
    Step,
    Key(String),
    /// They hold it, and pull the trigger.
    Trigger,
}

impl Sense {
    /// The functions that are called as it begins, and as it ends.
    fn handlers(&self) -> [&'static str; 2] {
        match self {
            Self::Press => ["on_press", "on_release"],
            Self::Hover => ["on_hover", "on_unhover"],
            Self::Near => ["on_near", "on_far"],
            Self::Step => ["on_step_on", "on_step_off"],
            Self::Key(_) => ["on_key", "on_key_up"],
            Self::Trigger => ["on_trigger", "on_untrigger"],
        }
    }
}

/// Whether the world calls this function, with a map that the script can trust.
pub(super) fn is_event(function: &str) -> bool {
    use Sense::*;
    let felt = [Press, Hover, Near, Step, Key(String::new()), Trigger].map(|it| it.handlers());
    felt.as_flattened().contains(&function)
        || matches!(function, "on_aim" | "on_grab" | "on_drop" | "on_collide")
}

impl Object {
    pub fn feels(&self, sense: &Sense) -> bool {
        sense.handlers().iter().any(|name| self.has_function(name))
    }

    /// Whether it stays in the hand, and takes the trigger.
    pub fn is_tool(&self) -> bool {
        self.feels(&Sense::Trigger) || self.has_function("on_aim")
    }
}

/// A call of a handler with one map.
fn event<'a>(
    function: &str,
    now: Time,
    fields: impl IntoIterator<Item = (&'a str, Dynamic)>,
) -> Pending {
    let fields: Vec<_> = fields.into_iter().collect();
    let who = fields.iter().find(|(name, _)| *name == "who").map(|(_, it)| it.clone());
    Pending {
        due_us: now,
        function: function.into(),
        args: Value::new(map_of(fields)).into_iter().collect(),
        cause: Cause::Event,
        sender: who.and_then(|who| Value::new(who).ok()),
    }
}

impl Tree {
    pub(crate) fn tell_of_collision(
        &mut self,
        (id, other): (ObjectId, Option<ObjectId>),
        (at, speed): (Vec3, f32),
        now: Time,
    ) {
        let fields = [
            ("other", other.map_or(Dynamic::UNIT, Dynamic::from)),
            ("at", vec_of(at)),
            ("speed", super::value::widened(speed).into()),
        ];
        self.tell(id, event("on_collide", now, fields));
    }
}

impl World {
    /// A person, as scripts see one.
    pub(super) fn who(&self, person: PersonId) -> Dynamic {
        let name = self.people.get(&person).map_or("Someone", |it| &it.name);
        map_of([("id", person.to_string().into()), ("name", name.into())])
    }

    /// `id` may be a part of what has the script. `ray` is a point, and a direction for a press or a trigger.
    pub(crate) fn sense(
        &mut self,
        (me, id, sense): (PersonId, ObjectId, Sense),
        is_on: bool,
        ray: Option<[Vec3; 2]>,
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        self.people.get(&me).ok_or(NOT_ENTERED)?;
        let ray = ray.map(checked).transpose()?;
        let felt = (me, id, sense);
        if !is_on {
            if self.senses.remove(&felt) {
                self.report(&felt, false, ray, cx.now());
            }
            return Ok(());
        }
        self.tree.find(id)?;
        if matches!(&felt.2, Sense::Key(key) if !(1..=MAX_KEY_CHARS).contains(&key.chars().count()))
        {
            return Err(format!("A key's name has 1 to {MAX_KEY_CHARS} characters."));
        } else if felt.2 == Sense::Trigger {
            self.own_grip(id, me)?;
        }
        self.senses.retain(|(by, id, _)| *by != me || self.tree.get(*id).is_some());
        if self.senses.iter().filter(|(by, ..)| *by == me).count() < MAX_SENSES_EACH
            && self.senses.insert(felt.clone())
        {
            self.report(&felt, true, ray, cx.now());
        }
        Ok(())
    }

    fn report(
        &mut self,
        (me, id, sense): &(PersonId, ObjectId, Sense),
        is_on: bool,
        ray: Option<[Vec3; 2]>,
        now: Time,
    ) {
        let feels = |id: &ObjectId| self.tree.get(*id).is_some_and(|it| it.feels(sense));
        let Some(listener) = self.tree.ancestry(*id).find(feels) else { return };
        let placed = self.tree.placed(*id);
        let [at, toward] = ray.unwrap_or([placed.at, placed.rotation * Vec3::Z]).map(vec_of);
        let mut fields = vec![("who", self.who(*me)), ("part", Dynamic::from(*id)), ("at", at)];
        match sense {
            Sense::Key(key) => fields.push(("key", key.into())),
            Sense::Trigger | Sense::Press => fields.push(("toward", toward)),
            _ => {}
        }
        self.tree.tell(listener, event(sense.handlers()[usize::from(!is_on)], now, fields));
    }

    pub(crate) fn aim(
        &mut self,
        me: PersonId,
        id: ObjectId,
        ray: [Vec3; 2],
        now: Time,
    ) -> Result<(), String> {
        self.own_grip(id, me)?;
        let [at, toward] = checked(ray)?.map(vec_of);
        let fields = [("who", self.who(me)), ("at", at), ("toward", toward)];
        self.tree.tell(id, event("on_aim", now, fields));
        Ok(())
    }

    pub(crate) fn end_senses(
        &mut self,
        which: impl Fn(&(PersonId, ObjectId, Sense)) -> bool,
        now: Time,
    ) {
        for felt in self.senses.extract_if(.., |it| which(it)).collect::<Vec<_>>() {
            self.report(&felt, false, None, now);
        }
    }

    pub(crate) fn tell_of_hold(&mut self, by: PersonId, root: ObjectId, is_held: bool, now: Time) {
        self.end_senses(|it| *it == (by, root, Sense::Trigger), now);
        let function = if is_held { "on_grab" } else { "on_drop" };
        self.tree.tell(root, event(function, now, [("who", self.who(by))]));
    }
}

fn checked([at, toward]: [Vec3; 2]) -> Result<[Vec3; 2], String> {
    Ok([position(at)?, toward.normalize_or(Vec3::Z)])
}
