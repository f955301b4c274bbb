//! The agent's commands that change nothing.

use std::time::Duration;

use anyhow::{Result, bail};
use glam::{Quat, Vec3};
use serde::Serialize;
use serde_json::json;
use tulgey_client::{Error, Island, Time};
use tulgey_world::{Color, Kind, ObjectId, PersonId, Remark, World};

use super::shot::{Camera, Shot};
use super::success;
use crate::visit::Visit;

pub(super) enum Query {
    List,
    Chat,
    Sync,
    Status,
    Wait(Duration),
    /// At this long after the island began.
    Hash(Duration),
    Shot(Shot),
}

/// Typed, and not a JSON value, so that 0.1 is printed as 0.1 and not as the nearest double.
#[derive(Serialize)]
struct Listed {
    id: ObjectId,
    kind: Kind,
    name: String,
    at: Vec3,
    rotation: Quat,
    size: Vec3,
    color: Color,
    physics: bool,
    parent: Option<ObjectId>,
    velocity: Vec3,
    spin: Vec3,
    held_by: Option<PersonId>,
}

#[derive(Serialize)]
struct List {
    objects: Vec<Listed>,
}

fn list(island: &Island<World>) -> List {
    let world = island.model();
    let objects = world.objects().map(|(id, object)| Listed {
        id,
        kind: object.kind,
        name: object.name.clone(),
        at: object.placement.at,
        rotation: object.placement.rotation,
        size: object.size,
        color: object.color,
        physics: object.physics,
        parent: object.parent,
        velocity: object.velocity,
        spin: object.spin,
        held_by: world.grips().get(&id).map(|grip| grip.by),
    });
    List { objects: objects.collect() }
}

impl Query {
    pub(super) fn answer(self, visit: &Visit, camera: &mut Camera) -> Result<String> {
        let client = &visit.0;
        match self {
            Self::List => success(client.read(list)?),
            Self::Chat => {
                let chat = client.read(|island| island.model().chat().to_vec())?;
                let message = |it: &Remark| json!({ "from": it.by, "name": it.name, "time": it.at.as_micros() / 1000, "text": it.text });
                success(json!({ "messages": chat.iter().map(message).collect::<Vec<_>>() }))
            }
            Self::Sync => client.sync().map(|()| success(json!({})))?,
            Self::Status => {
                let (time, people) =
                    client.read(|island| (island.now(), island.model().people().clone()))?;
                let people: Vec<_> =
                    people.iter().map(|(id, it)| json!({ "id": id, "name": it.name })).collect();
                let standing = client.standing();
                success(json!({
                    "time": time.as_micros() / 1000,
                    "id": visit.me(),
                    "role": standing.role.map(|role| role.to_string()),
                    "people": people,
                    "repairs": standing.repairs,
                    "connected": standing.connected,
                    "unsaved": client.unsaved(),
                    "not_saved": standing.trouble,
                }))
            }
            Self::Wait(span) => match client.read_at(client.read(Island::now)? + span, |_| ()) {
                Ok(()) | Err(Error::TimePassed) => success(json!({})),
                Err(error) => Err(error.into()),
            },
            Self::Hash(at) => match client.read_at(Time::default() + at, Island::hash) {
                Ok(hash) => {
                    success(json!({ "hash": hash.map(|byte| format!("{byte:02x}")).concat() }))
                }
                Err(Error::TimePassed) => {
                    let now = client.read(Island::now)?.as_micros() / 1000;
                    bail!("That time has passed, as the island's is {now}, so ask for a later one.")
                }
                Err(error) => Err(error.into()),
            },
            Self::Shot(shot) => {
                let stats = camera.take(&shot, visit)?;
                success(json!({ "draws": stats.draws, "triangles": stats.triangles }))
            }
        }
    }
}
