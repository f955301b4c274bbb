//! Making, copying, joining and removing things.

use std::sync::Arc;

use glam::Vec3;
use rhai::{Dynamic, Map};

use super::fields::{color, fill, named};
use super::{Args, Entry, done, number, thing, vector, wrong};
use crate::record::{Maker, Record};
use crate::script::call::{Call, Stir};
use crate::script::language::Outcome;
use crate::script::language::meter::charge;
use crate::{Color, Joining, Kind, Object, ObjectId, Property};

/// For a script together with all that it has made.
const MAX_MADE: usize = 500;
const MAKING_COST: usize = 100;
const KINDS: &str = "A script can't create that. It can create a box, sphere, cylinder, cone, \
    group, note, board, line, mesh, light or label.";

pub(super) const FUNCTIONS: &[Entry] = &[
    ("create", false, 1..=2, |call, args| {
        let kind = match args[0].to_string().as_str() {
            "line" => Kind::Stroke,
            _ => named(args[0]).map_err(|_| KINDS)?,
        };
        call.create(kind, args.get(1).map_or(Ok(Map::new()), |it| map(it))?).map(Dynamic::from)
    }),
    ("copy", true, 0..=0, |call, args| call.copy(thing(args[0])?).map(Dynamic::from)),
    ("remove", true, 0..=0, |call, args| {
        let id = thing(args[0])?;
        if call.exists(id) {
            call.require_unlocked(id)?;
            charge(MAKING_COST * call.branch(id)?.len() + call.effects.removed.len() / 8)?;
            call.effects.removed.push(id);
        }
        Ok(Dynamic::UNIT)
    }),
    ("set", true, 1..=1, |call, args| {
        let id = thing(args[0])?;
        done(map(args[1])?.iter().try_for_each(|(name, value)| call.write(id, name, value)))
    }),
    ("paint", true, 1..=1, |call, args| {
        let (top, color) = (thing(args[0])?, color(args[1])?);
        let is_shape = |id, it: &Object| id == top || it.kind.is_solid() && !it.kind.is_window();
        let parts = call.branch(top)?.into_iter().filter(|(id, it, _)| is_shape(*id, it));
        let parts: Vec<_> = parts.map(|(id, ..)| id).collect();
        done(parts.into_iter().try_for_each(|id| call.change(id, vec![Property::Color(color)])))
    }),
    ("scale", true, 1..=1, |call, args| done(call.scale(thing(args[0])?, number(args[1])? as f32))),
    ("hinge", true, 2..=3, |call, args| call.join(Kind::Hinge, args)),
    ("motor", true, 2..=3, |call, args| call.join(Kind::Motor, args)),
    ("spring", true, 2..=3, |call, args| call.join(Kind::Spring, args)),
    ("grid", false, 2..=2, |_, args| {
        let [across, down] =
            [number(args[0])?, number(args[1])?].map(|it| it.clamp(0.0, 1e4) as i64);
        charge((6 * across * down) as usize)?;
        let cells = (0..down - 1).flat_map(|row| (0..across - 1).map(move |it| row * across + it));
        let corners = cells.flat_map(|it| [0, across, 1, 1, across, across + 1].map(|by| it + by));
        Ok(Dynamic::from_array(corners.map(Dynamic::from).collect()))
    }),
    ("rgb", false, 3..=3, |_, args| {
        let shares = [number(args[0])?, number(args[1])?, number(args[2])?];
        // What is worked out may overshoot a little.
        if shares.iter().any(|it| *it > 2.0) {
            return Err("`rgb` takes numbers from 0 to 1.".into());
        }
        Ok(hex(shares))
    }),
    ("hue", false, 1..=1, |_, args| {
        let sixths = libm::fmod(number(args[0])? / 60.0, 6.0) + 12.0;
        let level = |shift: f64| (libm::fmod(sixths + shift, 6.0) - 3.0).abs() - 1.0;
        Ok(hex([0.0, 4.0, 2.0].map(|shift| 0.2 + 0.75 * level(shift).clamp(0.0, 1.0))))
    }),
];

fn hex(shares: [f64; 3]) -> Dynamic {
    Color(shares.map(|it| (it.clamp(0.0, 1.0) * 255.0).round() as u8)).to_string().into()
}

fn map(given: &Dynamic) -> Outcome<Map> {
    given.as_map_ref().map(|it| it.clone()).map_err(|_| wrong("a map, like #{ size: 1 }", given))
}

impl Call {
    fn fresh_id(&mut self) -> ObjectId {
        ObjectId::derived(&self.me.0.to_le_bytes(), self.random())
    }

    /// Puts in an object as one that this script has made.
    fn add(&mut self, id: ObjectId, mut object: Object) -> Outcome<ObjectId> {
        let head = self.world.tree.head(self.me);
        let made = self.world.tree.made_by(head).count();
        charge(MAKING_COST + made / 4)?;
        if made >= MAX_MADE {
            return Err(
                self.flood(format!("A script may have made at most {MAX_MADE} things at once."))
            );
        }
        object.parent.map(|parent| self.require_unlocked(parent)).transpose()?;
        object.record = Some(Arc::new(Record {
            maker: Some(Maker { head, by: self.me }),
            ..Record::default()
        }));
        let stir =
            if object.is_solid() || object.kind.is_joint() { Stir::Physics } else { Stir::View };
        self.put(id, object, stir).map(|()| id)
    }

    fn create(&mut self, kind: Kind, mut given: Map) -> Outcome<ObjectId> {
        use Kind::*;
        if !matches!(
            kind,
            Box | Sphere | Cylinder | Cone | Group | Note | Board | Stroke | Mesh | Light | Label
        ) {
            return Err(KINDS.into());
        }
        let mut object = Object::new(self.object(self.me)?.space, kind);
        let at = if given.contains_key("parent") { Vec3::ZERO } else { self.placed(self.me)?.at };
        object.set(Property::At(at));
        if let Some(like) = given.remove("script") {
            let traits = self.object(thing(&like)?)?.traits();
            object.set(Property::Script(traits.script.clone()));
            object.set(Property::Parameters(traits.parameters.clone()));
        }
        fill(&mut object, &given)?;
        let id = self.fresh_id();
        self.add(id, object)
    }

    fn copy(&mut self, top: ObjectId) -> Outcome<ObjectId> {
        let (placed, batch) = (self.placed(top)?, self.fresh_id());
        if self.object(top)?.kind.is_mark() {
            return Err("A joint or a mark can only be copied with what it is on.".into());
        }
        self.branch(top)?;
        let parts = self.world.tree.original_parts(top).into_iter();
        let parts = parts.filter(|(_, it)| !it.kind.is_joint());
        for (id, mut object) in parts.map(|(id, it)| (id, it.clone())).collect::<Vec<_>>() {
            object.parent = object.parent.filter(|_| id != top).map(|it| it.copied(batch));
            object.activity = None;
            object.set(Property::Locked(false));
            if id == top {
                object
                    .set_all(vec![Property::At(placed.at), Property::Rotation(placed.rotation)])?;
            }
            self.add(id.copied(batch), object)?;
        }
        Ok(top.copied(batch))
    }

    fn scale(&mut self, top: ObjectId, factor: f32) -> Outcome<()> {
        let parts = self.branch(top)?.into_iter().filter(|(_, it, _)| !it.kind.is_mark());
        let changes = parts.map(|(id, it, _)| {
            let at = (id != top).then_some(Property::At(it.placement.at * factor));
            let size = (it.size * factor).map(|it| if it > 0.0 && it < 1e-3 { 1e-3 } else { it });
            (id, at.into_iter().chain([Property::Size(size)]).collect())
        });
        let changes: Vec<_> = changes.collect();
        changes.into_iter().try_for_each(|(id, properties)| self.change(id, properties))
    }

    /// The arguments are the host, a point, an axis or a spring's other end, and what holds it.
    fn join(&mut self, kind: Kind, args: Args<'_>) -> Outcome {
        let (host, at, second) = (thing(args[0])?, vector(args[1])?, vector(args[2])?);
        let other = args.get(3).map(|it| thing(it)).transpose()?;
        let pinned = |on, point| self.world.space_from_pinned(on).inverse().transform_point3(point);
        let axis = if kind == Kind::Spring { Vec3::Y } else { second };
        let joining = Joining {
            kind,
            host,
            at: pinned(Some(host), at),
            axis: self.placed(host)?.rotation.inverse() * axis,
            other,
            other_at: Some(pinned(other, second)),
        };
        let properties = self.world.tree.fitted(joining)?;
        self.change(self.world.tree.root(host), vec![Property::Physics(true)])?;
        let mut joint = Object::new(self.object(host)?.space, kind);
        joint.set_all(properties)?;
        let id = self.fresh_id();
        self.add(id, joint).map(Dynamic::from)
    }
}
