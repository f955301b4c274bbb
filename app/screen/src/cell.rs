//! A screen travels as square cells, each in a slot of the cast. `docs/protocol.md` has the bytes.

use std::sync::atomic::{AtomicU32, Ordering};

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};
use serde::{Deserialize, Serialize};

/// Small enough that a typed letter costs little, and large enough to compress.
pub(crate) const CELL: usize = 64;
const MAX_SIDE: usize = 4096;
/// Slots are numbered as if the screen had the greatest width.
const COLUMNS: usize = MAX_SIDE / CELL;

pub(crate) type Rgba = [u8; 4];

/// A screen's size, from one resizing to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Layout {
    /// Greater for each that a sender begins, as cells come in any order.
    pub(crate) number: u32,
    size: [u16; 2],
}

/// A rectangle of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Area {
    pub(crate) at: [usize; 2],
    pub(crate) size: [usize; 2],
}

impl Area {
    /// Where its rows are in an image that is `width` wide.
    pub(crate) fn rows(self, width: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
        let starts = (self.at[1]..self.at[1] + self.size[1]).map(move |y| y * width + self.at[0]);
        starts.map(move |start| start..start + self.size[0])
    }

    /// The slots of the cells that it touches.
    pub(crate) fn slots(self) -> impl Iterator<Item = u32> {
        let span = move |axis: usize| {
            self.at[axis] / CELL..(self.at[axis] + self.size[axis]).div_ceil(CELL)
        };
        span(1).flat_map(move |row| span(0).map(move |column| (row * COLUMNS + column) as u32))
    }
}

impl Layout {
    pub(crate) fn new(size: [u16; 2]) -> Option<Self> {
        static BEGUN: AtomicU32 = AtomicU32::new(0);
        Self { number: BEGUN.fetch_add(1, Ordering::Relaxed), size }.checked()
    }

    fn checked(self) -> Option<Self> {
        self.size().iter().all(|side| (1..=MAX_SIDE).contains(side)).then_some(self)
    }

    pub(crate) fn size(self) -> [usize; 2] {
        self.size.map(usize::from)
    }

    pub(crate) fn whole(self) -> Area {
        Area { at: [0, 0], size: self.size() }
    }

    /// The square of that `side` at `at`, less what is off the screen.
    pub(crate) fn square(self, at: [usize; 2], side: usize) -> Option<Area> {
        let size = [0, 1].map(|axis| self.size()[axis].saturating_sub(at[axis]).min(side));
        (!size.contains(&0)).then_some(Area { at, size })
    }

    pub(crate) fn cell(self, slot: u32) -> Option<Area> {
        let slot = slot as usize;
        self.square([slot % COLUMNS, slot / COLUMNS].map(|it| it.saturating_mul(CELL)), CELL)
    }
}

/// What a part begins with. It only gains variants.
#[derive(Serialize, Deserialize)]
enum Heading {
    /// Raw deflate of red, green and blue follows, each less the same of the pixel before.
    Deflated(Layout),
}

pub(crate) struct Packer(Compress);

impl Packer {
    pub(crate) fn new() -> Self {
        Self(Compress::new(Compression::new(2), false))
    }

    pub(crate) fn pack(&mut self, layout: Layout, pixels: &[Rgba]) -> Vec<u8> {
        let (mut steps, mut before) = (Vec::with_capacity(pixels.len() * 3), [0_u8; 4]);
        for pixel in pixels {
            steps.extend([0, 1, 2].map(|channel| pixel[channel].wrapping_sub(before[channel])));
            before = *pixel;
        }
        let mut part = postcard::to_stdvec(&Heading::Deflated(layout)).expect("plain numbers");
        part.reserve(2 * steps.len() + 64);
        self.0.reset();
        let status = self.0.compress_vec(&steps, &mut part, FlushCompress::Finish);
        debug_assert!(matches!(status, Ok(Status::StreamEnd)), "deflate never doubles a length");
        part.shrink_to_fit();
        part
    }
}

pub(crate) struct Unpacker(Decompress);

impl Unpacker {
    pub(crate) fn new() -> Self {
        Self(Decompress::new(false))
    }

    /// Nothing, unless `part` is exactly that cell of a screen within the limit.
    pub(crate) fn unpack(&mut self, slot: u32, part: &[u8]) -> Option<(Layout, Vec<Rgba>)> {
        let (Heading::Deflated(layout), deflated) = postcard::take_from_bytes(part).ok()?;
        let [width, height] = layout.checked()?.cell(slot)?.size;
        let mut steps = vec![[0; 3]; width * height];
        self.0.reset(false);
        let status = self.0.decompress(deflated, steps.as_flattened_mut(), FlushDecompress::Finish);
        if status.ok()? != Status::StreamEnd || self.0.total_out() != 3 * steps.len() as u64 {
            return None;
        }
        let mut pixel = [0, 0, 0, u8::MAX];
        let add = |step: [u8; 3]| {
            (0..3).for_each(|channel| pixel[channel] = pixel[channel].wrapping_add(step[channel]));
            pixel
        };
        Some((layout, steps.into_iter().map(add).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_released_part_is_understood() {
        let part = [0, 7, 66, 1, 1, 6, 0, 249, 255, 10, 20, 30, 1, 255, 0];
        let (layout, pixels) = Unpacker::new().unpack(1, &part).unwrap();
        assert_eq!(layout, Layout { number: 7, size: [66, 1] });
        assert_eq!(pixels, [[10, 20, 30, 255], [11, 19, 30, 255]]);
    }

    #[test]
    fn noise_survives_and_a_part_that_is_not_its_cell_is_passed_over() {
        let noise = (0..CELL * CELL).map(|it| (it as u32).pow(2).wrapping_mul(2_654_435_761));
        let pixels: Vec<_> = noise.map(|it| (it >> 8 | 0xff << 24).to_le_bytes()).collect();
        let (layout, packer) = (Layout::new([100, 64]).unwrap(), &mut Packer::new());
        let (part, unpacker) = (packer.pack(layout, &pixels), &mut Unpacker::new());
        let too_wide = packer.pack(Layout { number: 0, size: [4097, 64] }, &pixels);
        let bomb = packer.pack(layout, &vec![[0; 4]; 1 << 20]);
        let bad = [(1, &part[..]), (2, &part), (u32::MAX, &part), (0, &too_wide), (0, &bomb)];
        for (slot, part) in bad.into_iter().chain([0, 3, 100].map(|end| (0, &part[..end]))) {
            assert_eq!(unpacker.unpack(slot, part), None);
        }
        assert_eq!(unpacker.unpack(0, &part), Some((layout, pixels)));
    }
}
