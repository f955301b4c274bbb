//! Draco-compressed primitives.

use draco_core::{DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder};

use super::accessor::{Accessor, Number};
use super::json;
use crate::Error;

/// Far more than every attribute that glTF has, in floats.
const MAX_VERTEX_BYTES: u64 = 256;

pub(super) struct Unpacked(Mesh);

impl Unpacked {
    /// `triangles` is what the JSON states, which has been counted against the limit.
    pub(super) fn new(bytes: &[u8], triangles: u64) -> Result<Self, Error> {
        let limits = DecodeLimits::default()
            .with_max_faces(triangles)
            .with_max_points(3 * triangles)
            .with_max_decoded_bytes((3 * triangles * MAX_VERTEX_BYTES).min(1 << 30));
        let (mut mesh, mut buffer) = (Mesh::new(), DecoderBuffer::new(bytes).with_limits(limits));
        match MeshDecoder::new().decode(&mut buffer, &mut mesh) {
            Ok(()) if mesh.num_points() as u64 <= 3 * triangles => Ok(Self(mesh)),
            Err(error) if error.kind() != ErrorKind::LimitExceeded => Err(Error::damaged(error)),
            _ => Err(Error::Bomb),
        }
    }

    pub(super) fn indices(&self) -> Vec<u32> {
        self.0.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// `json` says how to scale whole numbers.
    pub(super) fn attribute(&self, id: usize, json: &json::Accessor) -> Result<Accessor, Error> {
        let attribute = u32::try_from(id).ok().and_then(|id| self.0.attribute_by_unique_id(id));
        let attribute = attribute.ok_or_else(|| Error::damaged("a Draco attribute is missing"))?;
        let width = usize::from(attribute.num_components()).clamp(1, 4);
        let unit = Number::from_code(json.component_type)?.unit(json.normalized);
        Ok(Accessor::of_floats(&attribute.read_f32s(self.0.num_points(), width), width, unit))
    }
}
