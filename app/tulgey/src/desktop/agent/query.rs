//! The agent's commands that change nothing.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Result, bail};
use glam::Vec3;
use serde::Serialize;
use serde_json::json;
use tulgey_client::{Error, Island, Sender, Time};
use tulgey_world::{Binned, Person, PersonId, Remark, Version};

use super::listing::{as_written, list};
use super::notes::Notes;
use super::shot::{Camera, Shot};
use super::{spaces, success};
use crate::takeout::{Comment, comments, iso_date};
use crate::visit::Visit;

pub(super) enum Query {
    List,
    Spaces,
    Comments,
    Bin,
    Versions,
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

impl Query {
    pub(super) fn answer(
        self,
        visit: &Visit,
        camera: &mut Camera,
        heads: &Heads,
        notes: &mut Notes,
    ) -> Result<String> {
        let client = &visit.client;
        match self {
            Self::List => {
                let (list, letters) = client.read(|island| {
                    let all = island.model().objects().filter(|(_, it)| it.kind.takes_typing());
                    (list(island), all.map(|(id, note)| (id, note.letters())).collect())
                })?;
                notes.see_all(letters);
                success(list)
            }
            Self::Spaces => success(client.read(|island| spaces::list(island.model()))?),
Self::Comments => {
                #[derive(Serialize)]
                struct Body {
                    comments: Vec<Comment>,
                }
                success(Body { comments: client.read(|island| comments(island.model()))? })
            }
            Self::Bin => success(client.read(|island| {
                let entry = |(tag, it): (_, &Binned)| json!({ "entry": tag, "id": it.id(), "kind": it.kind(), "name": it.name(), "by": it.by });
                json!({ "entries": island.model().bin().iter().map(entry).collect::<Vec<_>>() })
            })?),
            Self::Versions => success(client.read(|island| {
                let version = |(number, it): (_, &Version)| json!({ "version": number, "name": it.name, "by": it.by, "date": iso_date(it.date_ms), "automatic": it.is_automatic });
                json!({ "versions": island.model().versions().iter().map(version).collect::<Vec<_>>() })
            })?),
            Self::Chat => {
                let chat = client.read(|island| island.model().chat().to_vec())?;
                let message = |it: &Remark| json!({ "from": it.by, "name": it.name, "time": it.at.as_micros() / 1000, "text": it.text });
                success(json!({ "messages": chat.iter().map(message).collect::<Vec<_>>() }))
            }
            Self::Sync => client.sync().map(|()| success(json!({})))?,
            Self::Status => {
                let (time, people, tour, conduct, devices) = client.read(|it| {
                    let devices = it.senders().map(|it| (PersonId::of(&it), it.device()));
                    let (world, devices) = (it.model(), devices.collect::<HashMap<_, _>>());
                    (it.now(), world.people().clone(), world.tour(), world.conduct().clone(), devices)
                })?;
                let roles: HashMap<_, _> = client.members().iter().map(|it| (it.device, it.role.to_string())).collect();
                let (space, sender) = (visit.space()?, client.sender());
                let (laws, [undo, redo]) = client.read(move |island| {
                    let world = island.model();
                    (world.laws(space), world.steps_of(&sender))
                })?;
                let (gravity, pace) = laws.unwrap_or_default();
                let mut heads = heads.all();
                heads.retain(|id, _| people.contains_key(id));
                let person = |(id, it): (_, &Person)| {
                    let device = devices.get(id);
                    json!({
                        "id": id,
                        "name": it.name,
                        "head": heads.get(id),
                        "space": it.space,
                        "device": device.map(ToString::to_string),
                        "role": device.and_then(|it| roles.get(it)),
                        "muted": device.is_some_and(|it| conduct.is_muted(it)),
                    })
                };
                let people: Vec<_> = people.iter().map(person).collect();
                drop(heads);
                let standing = client.standing();
                success(json!({
                    "time": time.as_micros() / 1000,
                    "id": visit.me(),
                    "role": standing.role.map(|role| role.to_string()),
                    "people": people,
                    "inside": tour.map(|tour| tour.model),
                    "space": space,
                    "gravity": gravity.to_array().map(as_written),
                    "paused": pace.is_paused,
                    "rate": as_written(pace.rate),
                    "undo": undo,
                    "redo": redo,
                    "repairs": standing.repairs,
                    "forgeries": standing.forgeries,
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
