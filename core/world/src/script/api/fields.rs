//! A thing's properties, as scripts read and set them.

use glam::{EulerRot, Vec3};
use rhai::{Dynamic, Engine, FuncRegistration, Map};
use serde::de::DeserializeOwned;

use super::{flag, in_call, maybe, number, text, thing, things, vector, wrong};
use crate::editing::points_first;
use crate::placement::from_degrees;
use crate::record::Aspect;
use crate::script::call::{Call, Stir};
use crate::script::language::Outcome;
use crate::script::language::meter::charge;
use crate::script::value::{vec_of, widened};
use crate::script::{Sense, Value};
use crate::{Color, Dial, Kind, Line, Mesh, Object, ObjectId, Property, mass_of};

const SETTABLE: [&str; 17] = [
    "name",
    "at",
    "rotation",
    "size",
    "color",
    "material",
    "physics",
    "solid",
    "carries",
    "velocity",
    "spin",
    "text",
    "points",
    "width",
    "triangles",
    "reach",
    "playing",
];
const READABLE: [&str; 16] = [
    "id", "kind", "exists", "parent", "root", "parts", "position", "forward", "right", "up",
    "state", "holder", "near", "riders", "moving", "locked",
];
/// These are copies, so that a change to a part of one would be lost.
const COPIES: [&str; 2] = ["position", "state"];
const USUAL_WIDTH_M: f32 = 0.01;

pub(super) fn names() -> impl Iterator<Item = String> {
    SETTABLE.into_iter().chain(READABLE).map(String::from).chain(Dial::ALL.map(Dial::word))
}

pub(super) fn define(engine: &mut Engine) {
    for name in names() {
        let (read, written) = (name.clone(), name.clone());
        engine.register_get(&name, move |id: &mut ObjectId| in_call(|call| call.read(*id, &read)));
        if !READABLE.contains(&name.as_str()) || COPIES.contains(&name.as_str()) {
            // `me` is a constant, and it is the world that changes.
            FuncRegistration::new_setter(&name).with_purity(true).register_into_engine(
                engine,
                move |id: &mut ObjectId, value: Dynamic| {
                    in_call(|call| call.write(*id, &written, &value).map(Dynamic::from))
                },
            );
        }
    }
    for name in ["to_string", "to_debug"] {
        engine.register_fn(name, |id: ObjectId| {
            in_call(|call| {
                Ok(call.object(id).map_or("a removed thing".into(), Object::title).into())
            })
        });
    }
}

pub(super) fn color(given: &Dynamic) -> Outcome<Color> {
    Ok(Color::by_name_or_code(&text(given)?)?)
}

/// A kind or a material, by its word.
pub(super) fn named<T: DeserializeOwned>(given: &Dynamic) -> Outcome<T> {
    Ok(serde_json::from_value(text(given)?.as_str().into()).map_err(|why| why.to_string())?)
}

fn list<T>(given: &Dynamic, item: impl Fn(&Dynamic) -> Outcome<T>) -> Outcome<Vec<T>> {
    given.as_array_ref().map_err(|_| wrong("an array", given))?.iter().map(item).collect()
}

/// What sets a property. `was` gives the other half of a line or a mesh.
pub(super) fn property(name: &str, value: &Dynamic, was: &Object) -> Outcome<Property> {
    let line = || {
        was.traits()
            .line
            .as_deref()
            .cloned()
            .unwrap_or(Line { points: vec![Vec3::ZERO], width: USUAL_WIDTH_M })
    };
    let mesh = || was.traits().mesh.as_deref().cloned().unwrap_or_default();
    Ok(match name {
        "name" => Property::Name(text(value)?.into()),
        "at" => Property::At(vector(value)?),
        "rotation" => Property::Rotation(from_degrees(vector(value)?)),
        "size" => Property::Size(
            number(value).map(|it| Vec3::splat(it as f32)).or_else(|_| vector(value))?,
        ),
        "color" => Property::Color(color(value)?),
        "material" => Property::Material(named(value)?),
        "physics" => Property::Physics(flag(value)?),
        "solid" => Property::Ghost(!flag(value)?),
        "carries" => Property::Carries(flag(value)?),
        "velocity" => Property::Velocity(vector(value)?),
        "spin" => Property::Spin(vector(value)?.map(f32::to_radians)),
        "parent" => Property::Parent(Some(thing(value)?)),
        "text" if was.kind == Kind::Comment => {
            return Err("A comment stays as it was written.".into());
        }
        "text" if value.is_string() => Property::Text(value.to_string()),
        "text" => Property::Text(Value::new(value.clone()).map_err(String::from)?.to_string()),
        "points" if was.kind == Kind::Mesh => {
            Property::Mesh(Mesh { points: list(value, vector)?, ..mesh() }.into())
        }
        "points" => Property::Line(Line { points: list(value, vector)?, ..line() }.into()),
        "width" => Property::Line(Line { width: number(value)? as f32, ..line() }.into()),
        "triangles" => {
            let index = |it: &Dynamic| it.as_int().ok().and_then(|it| u16::try_from(it).ok());
            let corners = list(value, |it| index(it).ok_or_else(|| wrong("a point's number", it)))?;
            let (triangles, []) = corners.as_chunks() else {
                return Err("Each triangle needs three numbers.".into());
            };
            Property::Mesh(Mesh { triangles: triangles.to_vec(), ..mesh() }.into())
        }
        _ => match Dial::ALL.into_iter().find(|dial| dial.word() == name) {
            Some(dial) => Property::Dial(dial, Some(number(value)? as f32)),
            None => return Err(format!("A thing has no property `{name:.40}` to set.").into()),
        },
    })
}

/// Sets several at once, on an object that is in no tree.
pub(super) fn fill(object: &mut Object, given: &Map) -> Outcome<()> {
    let mut properties = Vec::new();
    for (name, value) in given {
        match property(name, value, object)? {
            half @ (Property::Line(_) | Property::Mesh(_)) => object.set_some(vec![half])?,
            property => properties.push(property),
        }
    }
    Ok(object.set_all(points_first(properties))?)
}

impl Call {
    fn people_who(&self, id: ObjectId, sense: &Sense) -> Dynamic {
        let is_it = |part| self.world.tree.ancestry(part).any(|it| it == id);
        let felt = self.world.senses.iter().filter(|(_, part, it)| it == sense && is_it(*part));
        let mut people: Vec<_> = felt.map(|(person, ..)| *person).collect();
        people.dedup();
        Dynamic::from_array(people.into_iter().map(|it| self.world.who(it)).collect())
    }

    fn read(&self, id: ObjectId, name: &str) -> Outcome {
        let tree = &self.world.tree;
        let object = match name {
            "id" => return Ok(id.to_string().into()),
            "exists" => return Ok(self.exists(id).into()),
            _ => self.object(id)?,
        };
        let (traits, is_loose) = (object.traits(), object.physics && object.parent.is_none());
        let axis = |axis| vec_of(tree.placed(id).rotation * axis);
        let degrees =
            |radians: Vec3| vec_of(radians.map(|it| (it.to_degrees() * 1e3).round() / 1e3));
        let value = match name {
            "name" => object.name.as_str().into(),
            "kind" => object.kind.word().into(),
            "at" => vec_of(object.placement.at),
            "position" => vec_of(tree.placed(id).at),
            "rotation" => {
                let (y, x, z) = object.placement.rotation.to_euler(EulerRot::YXZ);
                degrees(Vec3::new(x, y, z))
            }
            "forward" => axis(Vec3::Z),
            "right" => axis(Vec3::X),
            "up" => axis(Vec3::Y),
            "size" => vec_of(object.size),
            "color" => object.color.to_string().into(),
            "material" => format!("{:?}", traits.material).to_lowercase().into(),
            "physics" => object.physics.into(),
            "solid" => object.is_solid().into(),
            "locked" => traits.is_locked.into(),
            "carries" => traits.carries.into(),
            "velocity" => vec_of(if is_loose { object.velocity } else { Vec3::ZERO }),
            "spin" => degrees(if is_loose {
                object.spin
            } else {
                object.motion().whirl.unwrap_or_default()
            }),
            "moving" => object.motion().is_guided().into(),
            "text" => object.content().text.as_str().into(),
            "playing" => {
                (object.content().file().is_some() && !object.content().playback.is_paused).into()
            }
            "points" => {
                let points = traits.mesh.iter().flat_map(|it| &it.points);
                let points = points.chain(traits.line.iter().flat_map(|it| &it.points));
                Dynamic::from_array(points.copied().map(vec_of).collect())
            }
            "triangles" => {
                let corners = traits.mesh.iter().flat_map(|it| it.triangles.as_flattened());
                Dynamic::from_array(corners.map(|it| i64::from(*it).into()).collect())
            }
            "width" => traits.line.as_ref().map_or(Dynamic::UNIT, |it| widened(it.width).into()),
            "parent" => maybe(object.parent),
            "root" => Dynamic::from(tree.root(id)),
            "parts" => things(tree.children(id).filter(|it| self.exists(*it))),
            "state" => object.life().map_or(Dynamic::UNIT, |life| life.state.data().clone()),
            "reach" => object.life().map_or(Dynamic::UNIT, |life| widened(life.reach_m()).into()),
            "holder" => self
                .world
                .grips
                .get(&tree.root(id))
                .map_or(Dynamic::UNIT, |it| self.world.who(it.by)),
            "near" => self.people_who(id, &Sense::Near),
            "riders" => self.people_who(id, &Sense::Step),
            "mass" => widened(mass_of(&self.branch(id)?)).into(),
            _ => {
                let dial = Dial::of(object.kind).iter().find(|dial| dial.word() == name);
                dial.map_or(Dynamic::UNIT, |dial| widened(object.dial(*dial)).into())
            }
        };
        charge(crate::script::value::items_in(&value).unwrap_or(0))?;
        Ok(value)
    }

    pub(super) fn write(&mut self, id: ObjectId, name: &str, value: &Dynamic) -> Outcome<()> {
        let object = self.object(id)?;
        let is_loose = object.physics && object.parent.is_none();
        match name {
            "reach" => {
                let reach_m = Some(number(value)?.clamp(0.1, 100.0) as f32);
                self.with_activity(id, Stir::View, |it| {
                    it.life.iter_mut().for_each(|it| it.reach_m = reach_m)
                })
            }
            "playing" => {
                let playback = object.play(flag(value)?, self.now)?;
                self.change(id, vec![playback])
            }
            "spin" if !is_loose => {
                let whirl =
                    Some(vector(value)?.map(f32::to_radians)).filter(|it| *it != Vec3::ZERO);
                self.move_it(id, |motion| motion.whirl = whirl)
            }
            "at" | "rotation" if self.world.grips.contains_key(&id) => {
                property(name, value, object).map(drop)
            }
            "at" => {
                let mut properties = vec![Property::At(vector(value)?)];
                // What is put somewhere stays there.
                properties.extend([Property::Velocity(Vec3::ZERO), Property::Spin(Vec3::ZERO)]);
                self.change(id, properties)?;
                self.move_it(id, |motion| motion.glide = None)
            }
            "rotation" => {
                self.change(id, vec![property(name, value, object)?])?;
                self.move_it(id, |motion| motion.turn = None)
            }
            // Rhai writes these back after any method of them.
            "position" | "state"
                if Value::new(self.read(id, name)?).ok() == Value::new(value.clone()).ok() =>
            {
                Ok(())
            }
            "position" => Err("`position` can only be read. Set `at`.".into()),
            "state" => Err("`state` can only be read. A script changes its own as `this`.".into()),
            "velocity" if !is_loose && vector(value)? != Vec3::ZERO => {
                Err("Only a whole thing with `physics` has a velocity. Others can `glide`.".into())
            }
            "parent" => Err("A parent is given only to what is being created.".into()),
            _ => {
                charge(crate::script::value::items_in(value).unwrap_or(0))?;
                // Rhai writes `it.points` back after any method of them, such as `len()`.
                let plain = |it: Dynamic| Value::new(it).ok();
                if name == "points" && plain(self.read(id, name)?) == plain(value.clone()) {
                    return Ok(());
                }
                self.change(id, vec![property(name, value, object)?])
            }
        }
    }

    /// A lock keeps out every script but those of the thing itself and of its maker.
    pub(super) fn require_unlocked(&self, id: ObjectId) -> Outcome<()> {
        let tree = &self.world.tree;
        let locked =
            tree.ancestry(id).filter_map(|it| tree.get(it)).find(|it| it.traits().is_locked);
        let is_own = || tree.root(id) == tree.root(self.me) || tree.head(id) == tree.head(self.me);
        locked.filter(|_| !is_own()).map_or(Ok(()), |it| Err(it.locked().into()))
    }

    pub(super) fn change(&mut self, id: ObjectId, mut properties: Vec<Property>) -> Outcome<()> {
        let old = self.object(id)?;
        properties.retain(|it| !old.get(it.aspect()).contains(it));
        if properties.is_empty() {
            return Ok(());
        }
        self.require_unlocked(id)?;
        let stir = |property: &Property| match property {
            Property::Velocity(_) | Property::Spin(_) => Stir::Nudge,
            Property::Ghost(_) => Stir::Physics,
            _ if !property.aspect().is_physical() => Stir::View,
            _ if old.kind.is_joint() || self.world.tree.is_solid(id) => Stir::Physics,
            _ => Stir::View,
        };
        let (stir, mut new) =
            (properties.iter().map(stir).max().unwrap_or(Stir::View), old.clone());
        if properties.iter().any(|it| it.aspect() == Aspect::Text) {
            new.with_record(|record| record.letters = None);
        }
        new.set_all(properties)?;
        self.put(id, new, stir)
    }
}
