//! The agent's commands for spaces and portals.

use anyhow::{Context, Result, bail, ensure};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tulgey_client::Invite;
use tulgey_world::{
    Action, Goal, Kind, Message, ObjectId, Placement, Property, Setting, SpaceId, World, sill,
};

use super::stance::Stance;
use super::{Reply, success};
use crate::home::Home;

pub(super) const INVITE_IS_SHARED: &str = "Everyone in this world can use that invite, with the role that it grants. In the other world, \"invite\" gives a visitor's.";
/// How far beyond the far opening a carried thing is put down.
const BEYOND_M: f32 = 1.0;

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Look {
    Island,
    Room,
    Gallery,
    Empty,
}

impl Look {
    pub(super) fn setting(self, seed: u32) -> Setting {
        match self {
            Self::Island => Setting::Island { seed },
            Self::Room => Setting::Room,
            Self::Gallery => Setting::Gallery,
            Self::Empty => Setting::Empty,
        }
    }

    fn of(setting: Setting) -> Option<Self> {
        match setting {
            Setting::Island { .. } => Some(Self::Island),
            Setting::Room => Some(Self::Room),
            Setting::Gallery => Some(Self::Gallery),
            Setting::Empty => Some(Self::Empty),
            Setting::Inside { .. } => None,
        }
    }
}

pub(super) fn list(world: &World) -> serde_json::Value {
    let spaces = world.plans().filter_map(|(id, it)| {
        Some(json!({ "id": id, "name": it.name, "look": Look::of(it.setting)? }))
    });
    json!({ "spaces": spaces.collect::<Vec<_>>() })
}

/// What `to` names: an invite, or the id of a portal or a space.
pub(super) fn goal(to: &str, stance: &Stance) -> Result<Goal> {
    let Ok(id) = serde_json::from_value::<ObjectId>(to.into()) else {
        return Ok(Goal::World(to.parse::<Invite>()?.to_string()));
    };
    let space: SpaceId = serde_json::from_value(to.into())?;
    stance.catch_up();
    let found = stance.look(move |world| match world.object(id) {
        Some(object) => (object.kind == Kind::Portal).then_some(Goal::Portal(id)),
        None => world.plan(space).map(|_| Goal::Space(space)),
    })?;
    found.with_context(|| {
        format!("\"to\" is an invite or the id of a portal or a space, and {id} is none of those.")
    })
}

pub(super) fn as_given(goal: &Goal) -> String {
    match goal {
        Goal::Space(id) => id.to_string(),
        Goal::Portal(id) => id.to_string(),
        Goal::World(invite) => invite.clone(),
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Journey {
    Go { space: SpaceId },
    Carry { id: ObjectId, through: ObjectId },
}

impl Journey {
    pub(super) fn make(self, stance: &mut Stance, home: &Home) -> Result<Reply> {
        match self {
            Self::Go { space } => Ok(Reply::After(stance.go(space)?, success(json!({}))?)),
            Self::Carry { id, through } => carry(id, through, stance, home),
        }
    }
}

fn carry(id: ObjectId, through: ObjectId, stance: &Stance, home: &Home) -> Result<Reply> {
    let (thing, portal, visit) = (stance.object(id)?, stance.object(through)?, &stance.visit);
    ensure!(
        thing.parent.is_none() && id != through,
        "Only a whole thing can be carried, and not through itself."
    );
    ensure!(thing.space == portal.space, "That portal is in another space than the thing.");
    ensure!(!portal.traits().is_closed, "That portal is closed.");
    let (middle, passage) =
        stance.look(move |world| (world.placed(through), world.passage(through)))?;
    // It keeps its height above the sill, and the way that it is turned to the portal.
    let sill = sill(middle, portal.size.y);
    let own = sill.inverse() * thing.placement;
    let beyond = Placement { at: Vec3::new(0.0, own.at.y, -BEYOND_M), ..own };
    match (portal.goal(), passage) {
        (Some(Goal::World(invite)), _) => {
            let to = home.require_known(&invite.parse()?)?;
            let gate = |world: &World| {
                world
                    .plan(SpaceId::HOME)
                    .map(|it| it.setting.gate())
                    .unwrap_or(Placement { at: Vec3::ZERO, rotation: Quat::IDENTITY })
            };
            let shipped = visit.ship(id, (&to, &home.device), move |world| {
                (SpaceId::HOME, gate(world) * beyond)
            })?;
            success(json!({ "id": shipped.id, "warnings": Vec::from_iter(shipped.remark) }))
                .map(Reply::Ready)
        }
        (_, Some(passage)) => {
            let Placement { at, rotation } = passage.far_from_near * sill * beyond;
            let properties = vec![
                Property::At(at),
                Property::Rotation(rotation),
                Property::Space(passage.space),
            ];
            let ticket = visit.client.send(&Message::Build {
                gesture: 0,
                actions: vec![Action::Set { id, properties }],
            })?;
            Ok(Reply::After(ticket, success(json!({ "id": id, "warnings": [] }))?))
        }
        _ => bail!("That is not a portal that leads somewhere."),
    }
}
