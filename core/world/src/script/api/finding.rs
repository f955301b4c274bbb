//! Finding things: by name, by place and by ray.

use glam::Vec3;
use rhai::Dynamic;

use super::{Entry, maybe, number, text, thing, things, vector};
use crate::script::call::Call;
use crate::script::language::Outcome;
use crate::script::language::meter::charge;
use crate::script::value::{map_of, vec_of, widened};
use crate::{Object, ObjectId, Placement};

const MOST_FOUND: usize = 1000;
const FARTHEST_CAST_M: f64 = 1000.0;

pub(super) const FUNCTIONS: &[Entry] = &[
    ("find", false, 1..=1, |call, args| {
        let name = text(args[0])?;
        let own = call.part(call.world.tree.root(call.me), &name)?;
        Ok(maybe(if own.is_some() { own } else { call.named(&name)?.first().copied() }))
    }),
    ("find_all", false, 1..=1, |call, args| call.named(&text(args[0])?).map(things)),
    ("part", true, 1..=1, |call, args| call.part(thing(args[0])?, &text(args[1])?).map(maybe)),
    ("around", false, 2..=2, |call, args| {
        let (at, radius) = (vector(args[0])?, number(args[1])? as f32);
        let is_in = |it: &Object| it.parent.is_none() && it.placement.at.distance(at) <= radius;
        call.nearest_first(at, |it| is_in(it) && !it.kind.is_mark()).map(things)
    }),
    ("cast", false, 2..=3, |call, args| {
        let limit = args.get(2).map_or(Ok(100.0), |it| number(it))?.clamp(0.0, FARTHEST_CAST_M);
        call.cast([vector(args[0])?, vector(args[1])?], limit as f32)
    }),
    ("people", false, 0..=0, |call, _| {
        charge(4 * call.world.people.len())?;
        Ok(Dynamic::from_array(call.world.people.keys().map(|it| call.world.who(*it)).collect()))
    }),
    ("to_space", true, 1..=1, |call, args| {
        Ok(vec_of(call.placed(thing(args[0])?)?.point(vector(args[1])?)))
    }),
    ("to_own", true, 1..=1, |call, args| {
        Ok(vec_of(call.placed(thing(args[0])?)?.inverse().point(vector(args[1])?)))
    }),
];

impl Call {
    pub(super) fn placed(&self, id: ObjectId) -> Outcome<Placement> {
        self.object(id).map(|_| self.world.tree.placed(id))
    }

    pub(super) fn branch(&self, top: ObjectId) -> Outcome<Vec<(ObjectId, &Object, Placement)>> {
        let branch = self.object(top).map(|_| self.world.tree.branch(top))?;
        charge(2 * branch.len()).map(|()| branch)
    }

    fn part(&self, top: ObjectId, name: &str) -> Outcome<Option<ObjectId>> {
        let mut parts = self.branch(top)?.into_iter();
        Ok(parts.find(|(id, it, _)| it.name == name && self.exists(*id)).map(|(id, ..)| id))
    }

    fn named(&self, name: &str) -> Outcome<Vec<ObjectId>> {
        self.nearest_first(self.placed(self.me)?.at, |it| it.name == name)
    }

    /// In the script's own space.
    fn nearest_first(&self, to: Vec3, suits: impl Fn(&Object) -> bool) -> Outcome<Vec<ObjectId>> {
        let (tree, space) = (&self.world.tree, self.object(self.me)?.space);
        charge(tree.count() / 4)?;
        let found =
            tree.iter().filter(|(id, it)| it.space == space && suits(it) && self.exists(*id));
        let mut found: Vec<_> =
            found.map(|(id, _)| (tree.placed(id).at.distance(to), id)).collect();
        charge(4 * found.len())?;
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(found.into_iter().take(MOST_FOUND).map(|(_, id)| id).collect())
    }

    fn cast(&self, [from, toward]: [Vec3; 2], limit: f32) -> Outcome {
        let toward = toward.try_normalize().ok_or("A ray needs a direction that is not zero.")?;
        let (tree, from) = (&self.world.tree, crate::placement::position(from)?);
        let Some(space) = self.world.spaces.get(&self.object(self.me)?.space) else {
            return Ok(Dynamic::UNIT);
        };
        let (hit, effort) = space.cast(tree, [from, toward], limit, tree.root(self.me));
        charge(effort)?;
        Ok(hit.map_or(Dynamic::UNIT, |hit| {
            map_of([
                ("thing", maybe(hit.part)),
                ("at", vec_of(from + toward * hit.distance)),
                ("normal", vec_of(hit.normal)),
                ("distance", widened(hit.distance).into()),
            ])
        }))
    }
}
