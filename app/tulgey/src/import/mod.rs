//! Makes an object of a file, and a file of an object again. All of it may wait.

mod components;
mod placing;

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use bytes::Bytes;
use glam::{Vec2, Vec3};
use tulgey_client::{Role, Ticket};
use tulgey_media::{Content, Parcel};
use tulgey_world::{
    Adjustment, Color, Facts, File, Fit, Kind, Message, ObjectId, Property, Upright,
};
use zip::ZipArchive;

use crate::stock::{self, ALLOWANCE};
use crate::visit::Visit;
pub(crate) use placing::{Destination, WINDOW_THICKNESS_M};

/// A picture's longer side, for the smallest and the largest, and its pixels a metre between them.
const PICTURE_M: [f32; 2] = [0.6, 1.2];
const PIXELS_A_METRE: f32 = 800.0;
/// More text than this gets a page, and not a sticky note.
const STICKY_BYTES: usize = 300;
const PATIENCE: Duration = Duration::from_secs(10);

pub(crate) struct Imported {
    pub(crate) id: ObjectId,
    /// The message that makes it, which may yet be refused.
    pub(crate) ticket: Ticket,
    pub(crate) warnings: Vec<String>,
    /// A note has none.
    pub(crate) facts: Option<Facts>,
}

pub(crate) fn read(path: &Path) -> Result<Parcel> {
    tulgey_media::gather(path).map_err(|why| {
        refusal(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy(), &why)
    })
}

/// The names, in lower case, of the files and folders that `read` packed together with `path`.
pub(crate) fn companions(path: &Path, parcel: &Parcel) -> Vec<String> {
    let is_packed = path.file_name().is_some_and(|name| *name != *parcel.name);
    let zip = ZipArchive::new(Cursor::new(&parcel.bytes)).ok().filter(|_| is_packed);
    let names = zip.iter().flat_map(|zip| zip.file_names()).flatten();
    names.filter_map(|name| Some(name.split('/').next()?.to_lowercase())).collect()
}

fn refusal(name: &str, why: &dyn std::fmt::Display) -> anyhow::Error {
    anyhow!("{name:.100?} was not brought in. {why}")
}

fn facts_of(content: &Content) -> Option<Facts> {
    Some(match content {
        Content::Model(model) => Facts::Model {
            bounds: model.bounds(),
            triangles: model.triangles(),
            metres_a_unit: model.metres_per_unit(),
            is_z_up: model.is_z_up(),
        },
        Content::Picture(picture) => Facts::Picture { pixels: picture.pixels() },
        Content::Pages(pages) => Facts::Pdf {
            pages: pages.count(),
            points: pages.size(0).map(|side| side.round().max(1.0) as u32),
        },
        Content::Sound(sound) => Facts::Sound { ms: (sound.duration_s() * 1000.0).ceil() as u32 },
        Content::Text(_) => return None,
    })
}

fn size_of(facts: &Facts) -> Vec3 {
    let flat = |longer: f32| {
        let shape = Vec2::new(facts.aspect().unwrap_or(5.0), 1.0);
        // A sliver is shown within a window that can still be handled.
        (shape * longer / shape.max_element()).max(Vec2::new(0.3, 0.1)).extend(WINDOW_THICKNESS_M)
    };
    match (facts, Upright::of(facts, &Fit::default())) {
        (_, Some(upright)) => upright.table_size(),
        (Facts::Picture { pixels: [width, height] }, _) => {
            flat((*width.max(height) as f32 / PIXELS_A_METRE).clamp(PICTURE_M[0], PICTURE_M[1]))
        }
        (Facts::Sound { .. }, _) => flat(0.8),
        _ => flat(1.0),
    }
}

fn shortened(name: &str) -> String {
    name.chars().take(200).collect()
}

impl Visit {
    fn decode(&self, parcel: &Parcel) -> Result<(Content, Vec<String>)> {
        let role = self.client.standing().role.unwrap_or(Role::Viewer);
        ensure!(role >= Role::Editor, "A {role} can't bring files in. An editor can.");
        let decoded =
            tulgey_media::decode(parcel, ALLOWANCE).map_err(|why| refusal(&parcel.name, &why))?;
        // Some faults show only when a page is drawn.
        if let Content::Pages(pages) = &decoded.content {
            pages
                .render(0, [0.0, 0.0, 1.0, 1.0], [8; 2])
                .map_err(|why| refusal(&parcel.name, &why))?;
        }
        Ok((decoded.content, decoded.warnings))
    }

    fn store(
        &self,
        Parcel { name, bytes }: Parcel,
        content: Content,
        facts: Facts,
    ) -> Result<File> {
        let (length, thumbnail) = (bytes.len() as u64, content.thumbnail().unwrap_or_default());
        let hash = self.client.assets().add(bytes).map_err(|why| refusal(&name, &why))?;
        let file = File { name: shortened(&name), hash, bytes: length, facts, thumbnail };
        self.stock.put(&file, content);
        Ok(file)
    }

    /// The world is left as it was unless the file can be shown.
    pub(crate) fn import(&self, parcel: Parcel, to: Destination) -> Result<Imported> {
        if let Some(component) = components::component_in(&parcel)? {
            return self.assemble(component, to).map_err(|why| refusal(&parcel.name, &why));
        }
        let (content, warnings) = self.decode(&parcel)?;
        let (facts, mut properties) = (facts_of(&content), Vec::new());
        let (kind, size) = match (content, facts) {
            (Content::Text(text), _) => {
                let is_long = text.len() > STICKY_BYTES;
                properties.extend(is_long.then_some(Property::Color(Color([0xfb, 0xf8, 0xf0]))));
                properties.extend([Property::Name(shortened(&parcel.name)), Property::Text(text)]);
                let size = if is_long { Vec2::new(0.75, 1.0) } else { Vec2::splat(0.5) };
                (Kind::Note, size.extend(WINDOW_THICKNESS_M))
            }
            (content, facts) => {
                let file =
                    self.store(parcel, content, facts.context("That file has no facts.")?)?;
                let shown = (file.facts.kind(), size_of(&file.facts));
                properties.push(Property::Name(file.title().into()));
                properties.push(Property::Files(Some(file.into())));
                shown
            }
        };
        let (id, ticket) = self.create(kind, size, properties, to)?;
        Ok(Imported { id, ticket, warnings, facts })
    }

    /// Brings in a revision of an object's file.
    pub(crate) fn replace(&self, id: ObjectId, parcel: Parcel) -> Result<Imported> {
        let kind = self.client.read(move |island| island.model().object(id).map(|it| it.kind))?;
        let kind =
            kind.with_context(|| format!("There is no object {id}. It may have been deleted."))?;
        let (content, warnings) = self.decode(&parcel)?;
        let facts = facts_of(&content);
        let message = match (content, facts) {
            (Content::Text(text), _) if kind == Kind::Note => {
                Message::Set { id, properties: vec![Property::Text(text)] }
            }
            (content, Some(facts)) if facts.kind() == kind => {
                let how = Adjustment::Replace(Arc::new(self.store(parcel, content, facts)?));
                Message::Adjust { id, how }
            }
            _ => bail!(refusal(
                &parcel.name,
                &"A file can only be replaced by one of the same kind."
            )),
        };
        Ok(Imported { id, ticket: self.client.send(&message)?, warnings, facts })
    }

    /// The file that an object shows, as it was brought in, or a note's text.
    pub(crate) fn original(&self, id: ObjectId) -> Result<Parcel> {
        let object = self.client.read(move |island| island.model().object(id).cloned())?;
        let object = object
            .with_context(|| format!("There is no object {id}. It may have been deleted."))?;
        if object.kind == Kind::Note {
            let name = Path::new(if object.name.is_empty() { "Note" } else { &object.name });
            let name = name.with_extension(name.extension().unwrap_or("txt".as_ref()));
            let bytes = Bytes::from(object.content().text.clone());
            return Ok(Parcel { name: name.to_string_lossy().into(), bytes });
        }
        self.fetch(object.content().file().context("That was not made from a file.")?)
    }

    pub(crate) fn fetch(&self, file: &File) -> Result<Parcel> {
        match stock::fetch(&self.client.assets(), file.hash, PATIENCE, |_| true) {
            Ok(bytes) => Ok(Parcel { name: file.name.clone(), bytes }),
            Err(tulgey_client::Error::Cancelled) => {
                bail!(
                    "That file isn't on the reflector yet, so ask whoever brought it in to come back."
                )
            }
            Err(why) => Err(why.into()),
        }
    }
}
