//! The values that the palette asks to have typed, and what comes of each.

use glam::{EulerRot, Quat, Vec3};
use tulgey_world::{
    Action, Dial, Message, Object, ObjectId, Parameter, Pin, Placement, Property, SpaceId, Value,
};

use crate::measures::{number, read_number};
use crate::menu::{Deed, Form};
use crate::thing::placement;
use crate::visit::Visit;

/// Three numbers that a thing has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Triple {
    Place,
    Turn,
    Size,
    Velocity,
    Spin,
}

impl Triple {
    pub(super) const ALL: [Self; 5] =
        [Self::Place, Self::Turn, Self::Size, Self::Velocity, Self::Spin];

    /// Its name, and its unit.
    pub(super) fn words(self) -> [&'static str; 2] {
        [["Place", "m"], ["Turn", "°"], ["Size", "m"], ["Velocity", "m/s"], ["Spin", "°/s"]]
            [self as usize]
    }

    pub(super) fn of(self, object: &Object, now: Placement) -> Vec3 {
        let (y, x, z) = now.rotation.to_euler(EulerRot::YXZ);
        match self {
            Self::Place => now.at,
            Self::Turn => Vec3::new(x, y, z).map(f32::to_degrees),
            Self::Size => object.size,
            Self::Velocity => object.velocity,
            Self::Spin => object.spin.map(f32::to_degrees),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Field {
    Name(ObjectId),
    /// Along this axis.
    Number(ObjectId, Triple, usize),
    Dial(ObjectId, Dial),
    /// This one of its script's.
    Parameter(ObjectId, usize),
    Color,
    Gravity,
    Comment {
        on: Option<ObjectId>,
        pin: Pin,
    },
    Version,
    SpaceName(SpaceId),
}

impl Field {
    pub(in crate::menu) fn title(self, visit: &Visit) -> String {
        let with_unit = |name: String, unit: &str| {
            if unit.is_empty() { name } else { format!("{name}, in {unit}") }
        };
        match self {
            Self::Name(_) => "Its name".into(),
            Self::Number(_, triple, axis) => with_unit(
                format!("{} {}", triple.words()[0], ["x", "y", "z"][axis]),
                triple.words()[1],
            ),
            Self::Dial(_, dial) => with_unit(format!("Its {}", dial.word()), dial.unit()),
            Self::Parameter(id, index) => {
                parameter(id, index, visit).map_or(String::new(), |(it, _)| it.name.clone())
            }
            Self::Color => "A colour, like #ff8800".into(),
            Self::Gravity => "Gravity downward, in m/s²".into(),
            Self::Comment { .. } => "Your comment".into(),
            Self::Version => "A name for this version".into(),
            Self::SpaceName(_) => "The space's name".into(),
        }
    }

    /// What it is now.
    pub(in crate::menu) fn value(self, visit: &Visit) -> Option<String> {
        match self {
            Self::Name(id) => Some(visit.object(id)?.name.to_string()),
            Self::Number(id, triple, axis) => {
                let thing = &visit.things.get(&id)?.thing;
                Some(number(triple.of(thing.root(), placement(thing.track.newest()))[axis]))
            }
            Self::Dial(id, dial) if dial != Dial::Mass => {
                Some(number(visit.object(id)?.dial(dial)))
            }
            Self::Parameter(id, index) => {
                parameter(id, index, visit).map(|(_, value)| as_typed(&value))
            }
            Self::SpaceName(space) => Some(visit.company.plans.get(&space)?.title().into()),
            Self::Gravity => Some(number(-visit.laws().0.y)),
            _ => None,
        }
    }

    /// What to do with what has been typed, or why it won't do.
    pub(in crate::menu) fn deed(self, text: &str, form: &Form<'_>) -> Result<Deed, String> {
        let (space, date_ms) = (form.visit.space(), form.lobby.now_ms);
        let set = |id, property| Deed::Build(Action::Set { id, properties: vec![property] });
        let deed = match self {
            Self::Name(id) => set(id, Property::Name(text.trim().into())),
            Self::Number(id, triple, axis) => Deed::Build(change(
                id,
                triple,
                axis,
                read_number(text, triple.words()[1])?,
                form.visit,
            )?),
            Self::Dial(id, dial) => {
                set(id, Property::Dial(dial, Some(read_number(text, dial.unit())?)))
            }
            Self::Parameter(id, index) => {
                let (parameter, _) =
                    parameter(id, index, form.visit).ok_or("That parameter has gone.")?;
                set(id, Property::Parameter(parameter.name.clone(), Some(parameter.typed(text)?)))
            }
            Self::Color => Deed::Paint(Property::Color(
                format!("#{}", text.trim().trim_start_matches('#')).parse()?,
            )),
            Self::Gravity => super::physics::gravity(read_number(text, "m/s²")?, form),
            Self::Comment { on, pin } => Deed::Build(Action::Comment {
                number: 0,
                space,
                on,
                pin,
                text: text.into(),
                date_ms,
            }),
            Self::SpaceName(space) => super::lists::at_once(Action::SetSpace {
                space,
                setting: None,
                name: Some(text.into()),
            }),
            Self::Version => Deed::Send(Message::Keep { name: text.into(), date_ms }),
        };
        if let Deed::Build(action) = &deed {
            form.visit.check(action)?;
        }
        Ok(deed)
    }
}

fn parameter(id: ObjectId, index: usize, visit: &Visit) -> Option<(&Parameter, Value)> {
    visit.object(id)?.parameters().nth(index)
}

pub(super) fn as_typed(value: &Value) -> String {
    value.to_json().as_str().map_or_else(|| value.to_string(), String::from)
}

fn change(
    id: ObjectId,
    triple: Triple,
    axis: usize,
    value: f32,
    visit: &Visit,
) -> Result<Action, String> {
    let shown = visit.things.get(&id).ok_or("That has been deleted.")?;
    let now = placement(shown.thing.track.newest());
    let mut values = triple.of(shown.thing.root(), now);
    values[axis] = value;
    let (radians, place) =
        (values.map(f32::to_radians), |placement, size| Action::Place { id, placement, size });
    Ok(match triple {
        Triple::Place => place(Placement { at: values, ..now }, None),
        Triple::Turn => place(
            Placement {
                rotation: Quat::from_euler(EulerRot::YXZ, radians.y, radians.x, radians.z),
                ..now
            },
            None,
        ),
        Triple::Size => place(now, Some(values)),
        Triple::Velocity => Action::Set { id, properties: vec![Property::Velocity(values)] },
        Triple::Spin => Action::Set { id, properties: vec![Property::Spin(radians)] },
    })
}
