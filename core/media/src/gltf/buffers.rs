//! A glTF file's bytes, wherever they are kept, unpacked when they are first needed.

use bytes::Bytes;
use foldhash::HashMap;
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use percent_encoding::percent_decode_str;

use super::at;
use super::json::{Document, Meshopt};
use crate::error::brief;
use crate::reference::Neighbours;
use crate::{Archive, Error};

/// What compressed views may unpack to, in all: the most vertices at 32 bytes each.
const MAX_UNPACKED_BYTES: usize = 512 << 20;

pub(super) struct Buffers<'a> {
    pub(super) document: &'a Document,
    binary: Option<Bytes>,
    archive: &'a mut Archive,
    buffers: HashMap<usize, Bytes>,
    unpacked: HashMap<usize, Bytes>,
}

pub(super) fn slice(bytes: &Bytes, offset: usize, length: usize) -> Result<Bytes, Error> {
    let end = offset.checked_add(length).filter(|&end| end <= bytes.len());
    Ok(bytes.slice(offset..end.ok_or(Error::Truncated)?))
}

pub(super) fn is_data(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

fn unpacked_bytes(packed: &Meshopt) -> usize {
    packed.count as usize * usize::from(packed.byte_stride)
}

impl<'a> Buffers<'a> {
    pub(super) fn new(
        document: &'a Document,
        binary: Option<Bytes>,
        archive: &'a mut Archive,
    ) -> Self {
        let (buffers, unpacked) = Default::default();
        Self { document, binary, archive, buffers, unpacked }
    }

    /// Nothing, if it names a file that isn't there.
    pub(super) fn fetch(&mut self, uri: &str) -> Result<Option<Bytes>, Error> {
        if !is_data(uri) {
            let found = self.archive.find(&self.archive.model_path(), uri)?;
            return Ok(found.map(|(_, bytes)| bytes));
        }
        let (kind, data) = uri.split_once(',').ok_or(Error::Truncated)?;
        if !kind.ends_with(";base64") {
            return Ok(Some(percent_decode_str(data).collect::<Vec<u8>>().into()));
        }
        let mut base64 = data_encoding::BASE64_NOPAD.specification();
        base64.check_trailing_bits = false;
        base64.ignore.push_str("= \r\n");
        let base64 = base64.encoding().expect("base 64 is an encoding");
        Ok(Some(base64.decode(data.as_bytes()).map_err(Error::damaged)?.into()))
    }

    fn buffer(&mut self, index: usize) -> Result<&Bytes, Error> {
        if !self.buffers.contains_key(&index) {
            let bytes = match &at(&self.document.buffers, index, "buffer")?.uri {
                Some(uri) => self.fetch(uri)?.ok_or_else(|| Error::Missing(brief(uri)))?,
                None => self.binary.clone().ok_or(Error::Truncated)?,
            };
            self.buffers.insert(index, bytes);
        }
        Ok(&self.buffers[&index])
    }

    pub(super) fn view(&mut self, index: usize) -> Result<Bytes, Error> {
        let views = &self.document.buffer_views;
        let view = at(views, index, "buffer view")?;
        let Some(packed) = &view.extensions.meshopt else {
            return slice(self.buffer(view.buffer)?, view.byte_offset, view.byte_length);
        };
        if self.unpacked.is_empty() {
            let all = views.iter().filter_map(|view| view.extensions.meshopt.as_deref());
            if all.map(unpacked_bytes).fold(0, usize::saturating_add) > MAX_UNPACKED_BYTES {
                return Err(Error::Bomb);
            }
        }
        if !self.unpacked.contains_key(&index) {
            let source =
                slice(self.buffer(packed.buffer)?, packed.byte_offset, packed.byte_length)?;
            self.unpacked.insert(index, unpack(packed, &source)?);
        }
        Ok(self.unpacked[&index].clone())
    }
}

/// Bytes that are aligned for the filters.
struct Words(Vec<u32>);

impl AsRef<[u8]> for Words {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

fn unpack(packed: &Meshopt, source: &[u8]) -> Result<Bytes, Error> {
    use bytemuck::cast_slice_mut as cast;
    let (count, stride) = (packed.count as usize, usize::from(packed.byte_stride));
    let length = unpacked_bytes(packed);
    let mut words = vec![0_u32; length.div_ceil(4)];
    let bytes = &mut cast::<_, u8>(&mut words)[..length];
    let damaged = Error::damaged("its meshopt data can't be unpacked");
    let is_done = match (&*packed.mode, stride) {
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => {
            vertexcodec::decode_vertex_buffer(bytes, count, stride, source).is_ok()
        }
        ("TRIANGLES", _) if count % 3 != 0 => false,
        ("TRIANGLES", 2) => indexcodec::decode_index_buffer::<u16>(cast(bytes), source).is_ok(),
        ("TRIANGLES", 4) => indexcodec::decode_index_buffer::<u32>(cast(bytes), source).is_ok(),
        ("INDICES", 2) => indexcodec::decode_index_sequence::<u16>(cast(bytes), source).is_ok(),
        ("INDICES", 4) => indexcodec::decode_index_sequence::<u32>(cast(bytes), source).is_ok(),
        _ => false,
    };
    match (&*packed.filter, stride) {
        _ if !is_done => return Err(damaged),
        ("" | "NONE", _) => {}
        ("OCTAHEDRAL", 4) => vertexfilter::decode_filter_oct8(cast(bytes)),
        ("OCTAHEDRAL", 8) => vertexfilter::decode_filter_oct16(cast(bytes)),
        ("QUATERNION", 8) => vertexfilter::decode_filter_quat(cast(bytes)),
        ("COLOR", 4) => vertexfilter::decode_filter_color8(bytes),
        ("COLOR", 8) => vertexfilter::decode_filter_color16(cast(bytes)),
        ("EXPONENTIAL", _) => vertexfilter::decode_filter_exp(&mut words),
        _ => return Err(damaged),
    }
    Ok(Bytes::from_owner(Words(words)).slice(..length))
}
