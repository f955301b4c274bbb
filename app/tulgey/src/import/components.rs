//! Brings components in, and writes them out.

use std::io::Read;

use anyhow::{Result, anyhow, ensure};
use data_encoding::BASE64;
use glam::Quat;
use tulgey_media::Parcel;
use tulgey_world::{Attachment, Component, Message, ObjectId, Placement};

use super::{Destination, Imported, facts_of, refusal};
use crate::files;
use crate::visit::Visit;

/// With the files that it holds.
const MAX_MIB: usize = 64;
/// Its mark stands within this many bytes of its start.
const HEAD_BYTES: u64 = 1 << 20;

/// Nothing if the file is no component.
pub(super) fn component_in(Parcel { name, bytes }: &Parcel) -> Result<Option<Component>> {
    let mut head = Vec::new();
    if Component::suits_name(name) {
        files::decoded(&bytes[..]).take(HEAD_BYTES).read_to_end(&mut head)?;
    }
    if !Component::is_marked(&String::from_utf8_lossy(&head)) {
        return Ok(None);
    }
    ensure!(
        bytes.len() <= MAX_MIB << 20,
        refusal(name, &format!("It is over the limit of {MAX_MIB} MiB."))
    );
    let text = std::io::read_to_string(files::decoded(&bytes[..]));
    let text = text.map_err(|_| refusal(name, &"Its text is not UTF-8, so save it as that."))?;
    Component::read(name, &text).map(Some).map_err(|why| refusal(name, &why))
}

impl Visit {
    /// With a point to go to, the top object's origin is there.
    pub(crate) fn assemble(&self, mut component: Component, to: Destination) -> Result<Imported> {
        let mut warnings = Vec::new();
        component.each(&mut |part| -> Result<()> {
            let Some(Attachment { name, base64 }) = part.file.take() else { return Ok(()) };
            let bytes = BASE64.decode(base64.split_whitespace().collect::<String>().as_bytes());
            let bytes =
                bytes.map_err(|why| anyhow!("Its file {name:.100?} is not base64 ({why})."))?;
            let parcel = Parcel { name, bytes: bytes.into() };
            let (content, more) = self.decode(&parcel)?;
            warnings.extend(more);
            part.shown =
                facts_of(&content).map(|facts| self.store(parcel, content, facts)).transpose()?;
            Ok(())
        })?;
        let place = match to {
            Destination::At(at) => (
                self.space()?,
                Placement { at: at - component.extent()[0], rotation: Quat::IDENTITY },
            ),
            _ => {
                let me = self.me();
                let standpoint =
                    self.client.read(move |island| to.standpoint(island.model(), me))?;
                let floor = standpoint.floor;
                (standpoint.space, Placement { at: floor.position, rotation: floor.rotation })
            }
        };
        // Far from the numbers that this person's tools count up through.
        let mut numbers = (getrandom::u64().map_err(|why| anyhow!(why))? >> 2 | 1 << 62)..;
        let planned = component.actions(self.me(), &mut || numbers.next().unwrap_or(0), place);
        let (id, actions) = planned.map_err(|why| anyhow!(why))?;
        let ticket = self.client.send(&Message::Build { gesture: 0, actions })?;
        Ok(Imported { id, ticket, warnings, facts: None })
    }

    /// Also says what is left out.
    pub(crate) fn component(&self, id: ObjectId) -> Result<(Component, Vec<String>)> {
        let taken = self.client.read(move |island| Component::of(island.model(), id))?;
        let (mut component, warnings) = taken.map_err(|why| anyhow!(why))?;
        let mut length = 0;
        component.each(&mut |part| -> Result<()> {
            let Some(file) = part.shown.take() else { return Ok(()) };
            length += BASE64.encode_len(file.bytes as usize);
            ensure!(
                length < (MAX_MIB - 1) << 20,
                "With its files, it would be over the limit of {MAX_MIB} MiB."
            );
            let Parcel { name, bytes } = self.fetch(&file)?;
            part.file = Some(Attachment { name, base64: BASE64.encode(&bytes) });
            Ok(())
        })?;
        Ok((component, warnings))
    }
}
