//! The agent's commands that change nothing.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Result, bail};
use glam::{Quat, Vec3};
use serde::Serialize;
use serde_json::{Value, json};
use tulgey_client::{Error, Island, Sender, Time};
use tulgey_world::{Color, Facts, Kind, Object, ObjectId, Person, PersonId, Remark, World};

use super::files::Told;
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

/// Where each person's head was last heard to be.
#[derive(Clone, Default)]
pub(super) struct Heads(Arc<Mutex<HashMap<PersonId, Vec3>>>);

impl Heads {
    fn all(&self) -> MutexGuard<'_, HashMap<PersonId, Vec3>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn hear(&self, from: &Sender, presence: &[u8]) {
        if let Some(head) = tulgey_view::head_in(presence) {
            self.all().insert(PersonId::of(from), head.position);
        }
    }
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
    #[serde(flatten)]
    exhibit: Option<Exhibit>,
}

/// What a model or a window adds. Each field is there for the kinds that it means something for.
#[derive(Serialize)]
struct Exhibit {
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(flatten)]
    told: Told,
    #[serde(flatten)]
    state: Value,
}

impl Exhibit {
    fn of(island: &Island<World>, id: ObjectId, object: &Object) -> Option<Self> {
        let (content, file) = (object.content(), object.content().file());
        let position_ms = content.playback.position_us(island.now()) / 1000;
        let state = match (object.kind, file.map(|file| file.facts), content.upright()) {
            (Kind::Model, _, Some(upright)) => json!({
                "true_scale": content.fit.is_true_scale,
                // By way of its text, so that 0.001 is printed as 0.001.
                "metres_a_unit": upright.metres_a_unit.to_string().parse::<f64>().ok(),
                "z_up": upright.is_z_up,
                "section": content.section,
            }),
            (Kind::Sound, Some(Facts::Sound { ms }), _) => json!({
                "playing": !content.playback.is_paused && position_ms < ms.into(),
                "position_ms": position_ms.min(ms.into()),
            }),
            (Kind::Pdf | Kind::Note, ..) => json!({ "page": u64::from(content.page) + 1 }),
            (Kind::Screen, ..) => {
                let share = island.model().shares().get(&id);
                let by = share.map(|share| PersonId::of(&share.by));
                json!({ "shared_by": by, "others": share.is_some_and(|share| share.is_open) })
            }
            (Kind::Box | Kind::Sphere | Kind::Cylinder | Kind::Group, ..) => return None,
            _ => json!({}),
        };
        let text = (object.kind == Kind::Note).then(|| content.text.clone());
        let told = Told::of(file.map(|file| file.facts));
        Some(Self { text, file: file.map(|file| file.name.clone()), told, state })
    }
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
        exhibit: Exhibit::of(island, id, object),
    });
    List { objects: objects.collect() }
}

impl Query {
    pub(super) fn answer(
        self,
        visit: &Visit,
        camera: &mut Camera,
        heads: &Heads,
    ) -> Result<String> {
        let client = &visit.client;
        match self {
            Self::List => success(client.read(list)?),
            Self::Chat => {
                let chat = client.read(|island| island.model().chat().to_vec())?;
                let message = |it: &Remark| json!({ "from": it.by, "name": it.name, "time": it.at.as_micros() / 1000, "text": it.text });
                success(json!({ "messages": chat.iter().map(message).collect::<Vec<_>>() }))
            }
            Self::Sync => client.sync().map(|()| success(json!({})))?,
            Self::Status => {
                let (time, people, tour) =
                    client.read(|it| (it.now(), it.model().people().clone(), it.model().tour()))?;
                let mut heads = heads.all();
                heads.retain(|id, _| people.contains_key(id));
                let person = |(id, it): (_, &Person)| json!({ "id": id, "name": it.name, "head": heads.get(id) });
                let people: Vec<_> = people.iter().map(person).collect();
                drop(heads);
                let standing = client.standing();
                success(json!({
                    "time": time.as_micros() / 1000,
                    "id": visit.me(),
                    "role": standing.role.map(|role| role.to_string()),
                    "people": people,
                    "inside": tour.map(|tour| tour.model),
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
