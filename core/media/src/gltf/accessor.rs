//! Typed arrays, read in place, so that a count in the file never sets memory aside.

use bytes::Bytes;

use super::at;
use super::buffers::{Buffers, slice};
use crate::Error;

#[derive(Clone, Copy)]
pub(super) enum Number {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Number {
    pub(super) fn from_code(code: u32) -> Result<Self, Error> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(Error::damaged(format!("{code} is no type of number"))),
        })
    }

    fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// What stands for 1.
    pub(super) fn unit(self, is_normalized: bool) -> f32 {
        match self {
            Self::I8 if is_normalized => 127.0,
            Self::U8 if is_normalized => 255.0,
            Self::I16 if is_normalized => 32_767.0,
            Self::U16 if is_normalized => 65_535.0,
            _ => 1.0,
        }
    }

    fn whole(self, bytes: &[u8]) -> u32 {
        match self {
            Self::I8 | Self::U8 => bytes[0].into(),
            Self::I16 | Self::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U32 | Self::F32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    fn real(self, bytes: &[u8]) -> f32 {
        let bits = self.whole(bytes);
        match self {
            Self::I8 => (bits as i8).into(),
            Self::I16 => (bits as i16).into(),
            Self::U8 | Self::U16 | Self::U32 => bits as f32,
            Self::F32 => f32::from_bits(bits),
        }
    }
}

struct Sparse {
    number: Number,
    /// Rising.
    places: Bytes,
    values: Bytes,
}

pub(super) struct Accessor {
    /// Without them, every element is zero.
    bytes: Option<Bytes>,
    stride: usize,
    number: Number,
    width: usize,
    unit: f32,
    count: usize,
    sparse: Option<Sparse>,
}

impl Accessor {
    pub(super) fn new(index: usize, buffers: &mut Buffers) -> Result<Self, Error> {
        let json = at(&buffers.document.accessors, index, "accessor")?;
        let (number, count) = (Number::from_code(json.component_type)?, json.count as usize);
        let width = match &*json.shape {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            other => return Err(Error::damaged(format!("an accessor has the type {other:.20}"))),
        };
        let size = width * number.bytes();
        let (mut bytes, mut stride) = (None, size);
        if let Some(view) = json.buffer_view {
            let whole = buffers.view(view)?;
            stride = size.max(buffers.document.buffer_views[view].byte_stride.into());
            let length = count.checked_sub(1).map_or(0, |last| last * stride + size);
            bytes = Some(slice(&whole, json.byte_offset, length)?);
        }
        let sparse = json.sparse.as_ref().map(|json| {
            let (places, values, count) = (&json.indices, &json.values, json.count as usize);
            let number = Number::from_code(places.component_type)?;
            let length = count * number.bytes();
            let places = slice(&buffers.view(places.buffer_view)?, places.byte_offset, length)?;
            let values =
                slice(&buffers.view(values.buffer_view)?, values.byte_offset, count * size)?;
            Ok::<_, Error>(Sparse { number, places, values })
        });
        let unit = number.unit(json.normalized);
        Ok(Self { bytes, stride, number, width, unit, count, sparse: sparse.transpose()? })
    }

    /// `values` holds `width` for each element.
    pub(super) fn of_floats(values: &[f32], width: usize, unit: f32) -> Self {
        let bytes = Some(Bytes::copy_from_slice(bytemuck::cast_slice(values)));
        let count = values.len() / width;
        Self { bytes, stride: 4 * width, number: Number::F32, width, unit, count, sparse: None }
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    fn element(&self, index: usize) -> &[u8] {
        if let Some(Sparse { number, places, values }) = &self.sparse {
            let (mut low, mut high) = (0, places.len() / number.bytes());
            while low < high {
                let middle = low.midpoint(high);
                match (number.whole(&places[middle * number.bytes()..]) as usize).cmp(&index) {
                    std::cmp::Ordering::Less => low = middle + 1,
                    std::cmp::Ordering::Greater => high = middle,
                    std::cmp::Ordering::Equal => {
                        return &values[middle * self.width * self.number.bytes()..];
                    }
                }
            }
        }
        self.bytes.as_ref().map_or(&[0; 64], |bytes| &bytes[index * self.stride..])
    }

    /// Element `index`, laid over `default`. Past the end, the default is all there is.
    pub(super) fn get<const N: usize>(&self, index: usize, mut default: [f32; N]) -> [f32; N] {
        if index < self.count {
            let (element, size) = (self.element(index), self.number.bytes());
            for (at, value) in default.iter_mut().enumerate().take(self.width) {
                *value = self.number.real(&element[at * size..]) / self.unit;
            }
        }
        default
    }

    pub(super) fn whole_numbers(&self) -> impl Iterator<Item = u32> {
        (0..self.count).map(|index| self.number.whole(self.element(index)))
    }
}
