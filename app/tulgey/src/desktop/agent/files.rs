//! The agent's commands for files and live screens. Each waits for its own slow part.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use glam::Vec3;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tulgey_view::{Key, Operation};
use tulgey_world::{Component, Facts, ObjectId, shelf};

use super::{Reply, success};
use crate::home::Home;
use crate::import::{self, Destination, Imported};
use crate::portals::invite_in;
use crate::visit::Visit;
use crate::{background, files};

/// Input can only be sent to a screen whose picture has come.
const PICTURE_WITHIN: Duration = Duration::from_secs(10);

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Errand {
    Import { path: PathBuf, at: Option<Vec3> },
    Replace { id: ObjectId, path: PathBuf },
    Save { id: ObjectId, path: PathBuf },
    Export { path: PathBuf, ids: Option<Vec<ObjectId>> },
    ExportComments { path: PathBuf },
    Share { address: String, password: Option<String>, id: Option<ObjectId>, at: Option<Vec3> },
    Allow { id: ObjectId, others: bool },
    Unshare { id: ObjectId },
    Point { id: ObjectId, at: [f32; 2], buttons: Option<u8> },
    Keys { id: ObjectId, text: String },
    Shelf { name: String, at: Option<Vec3> },
    SaveComponent { id: ObjectId, path: PathBuf },
}

/// What is told of a file, in a reply and in the list.
#[derive(Default, Serialize)]
pub(super) struct Told {
    #[serde(skip_serializing_if = "Option::is_none")]
    triangles: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extent: Option<Vec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pixels: Option<[u32; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pages: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ms: Option<u32>,
}

impl Told {
    pub(super) fn of(facts: Option<Facts>) -> Self {
        let mut told = Self::default();
        match facts {
            Some(Facts::Model { bounds: [least, most], triangles, .. }) => {
                (told.triangles, told.extent) = (Some(triangles), Some(most - least));
            }
            Some(Facts::Picture { pixels }) => told.pixels = Some(pixels),
            Some(Facts::Pdf { pages, .. }) => told.pages = Some(pages),
            Some(Facts::Sound { ms }) => told.ms = Some(ms),
            None => {}
        }
        told
    }
}

fn imported(Imported { id, ticket, warnings, facts }: Imported) -> Result<Reply> {
    #[derive(Serialize)]
    struct Body {
        id: ObjectId,
        warnings: Vec<String>,
        #[serde(flatten)]
        told: Told,
    }
    Ok(Reply::After(ticket, success(Body { id, warnings, told: Told::of(facts) })?))
}

fn operate(
    visit: &Visit,
    id: ObjectId,
    operations: impl IntoIterator<Item = Operation>,
) -> Result<Reply> {
    let share = visit.client.read(move |island| island.model().shares().get(&id).copied())?;
    let share = share.context("Nobody is sharing a screen there.")?;
    ensure!(
        share.is_open || share.by == visit.client.sender(),
        "Its sharer has not let others use that screen."
    );
    let began = Instant::now();
    while visit.screens.frame(id, &share).is_none() {
        ensure!(began.elapsed() < PICTURE_WITHIN, "No picture is coming from that screen.");
        std::thread::sleep(Duration::from_millis(20));
    }
    operations.into_iter().for_each(|operation| visit.screens.operate(id, operation));
    success(json!({})).map(Reply::Ready)
}

impl Errand {
    pub(super) fn run(self, visit: &Visit, home: &Arc<Home>) -> Result<Reply> {
        visit.client.settle()?;
        let (visit, home) = (visit.clone(), home.clone());
        let done = background::spawn(move || self.run_here(&visit, &home)).join();
        done.unwrap_or_else(|_| Err(anyhow!("That met a fault in the program.")))
    }

    fn run_here(self, visit: &Visit, home: &Home) -> Result<Reply> {
        let to = |at: Option<Vec3>| at.map_or(Destination::Arrival, Destination::At);
        match self {
            Self::Import { path, at } => {
                let parcel = import::read(&path)?;
                imported(match invite_in(&parcel)? {
                    Some(invite) => visit.make_portal(home, &invite, None, to(at))?,
                    None => visit.import(parcel, to(at))?,
                })
            }
            Self::Shelf { name, at } => {
                let title = |it: &Component| it.name.clone().unwrap_or_default().to_lowercase();
                let found = shelf().iter().find(|it| title(it) == name.trim().to_lowercase());
                let names = || shelf().iter().map(title).collect::<Vec<_>>().join(", ");
                let component = found.with_context(|| {
                    format!("The shelf has no {name:.40?}. It has {}.", names())
                })?;
                let at = at.map(|spot| spot + component.extent()[0]);
                imported(visit.assemble(component.clone(), to(at))?)
            }
            Self::SaveComponent { id, path } => {
                let (component, warnings) = visit.component(id)?;
                let text = component.write(&path.to_string_lossy()).map_err(|why| anyhow!(why))?;
                files::write(&path, text.as_bytes())?;
                success(json!({ "warnings": warnings })).map(Reply::Ready)
            }
            Self::Replace { id, path } => imported(visit.replace(id, import::read(&path)?)?),
            Self::Save { id, path } => {
                let original = visit.original(id)?;
                files::write(&path, &original.bytes)?;
                success(json!({ "name": original.name })).map(Reply::Ready)
            }
            Self::Export { path, ids } => {
                ensure!(
                    ids != Some(Vec::new()),
                    "\"ids\" is empty. Leave it out to export the space."
                );
                files::write(&path, &visit.glb(visit.space()?, ids.unwrap_or_default())?)?;
                success(json!({})).map(Reply::Ready)
            }
            Self::ExportComments { path } => {
                files::write(&path, &visit.comments_csv()?)?;
                success(json!({})).map(Reply::Ready)
            }
            Self::Share { address, password, id, at } => {
                let (id, ticket) = visit.share(&address, password, id, to(at))?;
                Ok(Reply::After(ticket, success(json!({ "id": id }))?))
            }
            Self::Allow { id, others } => {
                Ok(Reply::After(visit.screens.allow(id, others)?, success(json!({}))?))
            }
            Self::Unshare { id } => Ok(Reply::After(visit.screens.stop(id)?, success(json!({}))?)),
            Self::Point { id, at, buttons } => {
                ensure!(
                    at.iter().all(|it| (0.0..=1.0).contains(it)),
                    "\"at\" runs from 0 to 1 across and down."
                );
                operate(visit, id, [Operation::Pointer { at, buttons: buttons.unwrap_or(0) }])
            }
            Self::Keys { id, text } => {
                ensure!(text.len() <= 1000, "At most 1,000 bytes can be typed at once.");
                let key = |letter| if letter == '\n' { Key::ENTER } else { Key::Letter(letter) };
                operate(visit, id, text.chars().map(key).flat_map(Key::stroke))
            }
        }
    }
}
