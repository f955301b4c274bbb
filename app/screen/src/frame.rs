//! The sharer's copy of the server's screen, and which cells of it have changed.

use std::collections::BTreeSet;

use vnc::Rect;

use crate::canvas::Canvas;
use crate::cell::{Area, Layout, Packer, Rgba};

pub(crate) struct Frame {
    pixels: Vec<Rgba>,
    /// Cells that have been drawn on, perhaps with what they had.
    touched: BTreeSet<u32>,
    /// What has been sent.
    pub(crate) canvas: Canvas,
}

impl Frame {
    pub(crate) fn new(layout: Layout) -> Self {
        let pixels = vec![[0, 0, 0, u8::MAX]; layout.size().iter().product()];
        Self { pixels, touched: BTreeSet::new(), canvas: Canvas::new(layout) }
    }

    pub(crate) fn layout(&self) -> Layout {
        self.canvas.layout
    }

    fn within(&self, Rect { x, y, width, height }: Rect) -> Option<Area> {
        let area = Area { at: [x, y].map(usize::from), size: [width, height].map(usize::from) };
        let fits = |axis: usize| area.at[axis] + area.size[axis] <= self.layout().size()[axis];
        (fits(0) && fits(1) && !area.size.contains(&0)).then_some(area)
    }

    fn read(&self, area: Area) -> Vec<Rgba> {
        let rows = area.rows(self.layout().size()[0]).map(|row| &self.pixels[row]);
        rows.collect::<Vec<_>>().concat()
    }

    /// Nothing, if it is off the screen or `bytes` don't fill it.
    pub(crate) fn draw(&mut self, to: Rect, bytes: &[u8]) -> Option<()> {
        let area = self.within(to).filter(|it| it.size[0] * it.size[1] * 4 == bytes.len())?;
        let rows = area.rows(self.layout().size()[0]);
        for (row, new) in rows.zip(bytes.as_chunks::<4>().0.chunks_exact(area.size[0])) {
            for (pixel, [red, green, blue, _]) in self.pixels[row].iter_mut().zip(new) {
                *pixel = [*red, *green, *blue, u8::MAX];
            }
        }
        self.touched.extend(area.slots());
        Some(())
    }

    pub(crate) fn copy(&mut self, to: Rect, from: Rect) -> Option<()> {
        self.draw(to, self.read(self.within(from)?).as_flattened())
    }

    /// The slot and part of each cell that has changed since it was last given.
    pub(crate) fn changes(&mut self, packer: &mut Packer) -> impl Iterator<Item = (u32, Vec<u8>)> {
        std::mem::take(&mut self.touched).into_iter().filter_map(|slot| {
            let pixels = self.read(self.layout().cell(slot)?);
            self.canvas.paint(slot, &pixels).then(|| (slot, packer.pack(self.layout(), &pixels)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rect(x: u16, y: u16, width: u16, height: u16) -> Rect {
        Rect { x, y, width, height }
    }

    #[test]
    fn only_the_cells_and_tiles_that_changed_are_given_again() {
        let (mut frame, packer) = (Frame::new(Layout::new([600, 70]).unwrap()), &mut Packer::new());
        let grey = vec![128; 600 * 70 * 4];
        assert_eq!(frame.canvas.picture(), None);
        frame.draw(rect(0, 0, 600, 70), &grey).unwrap();
        assert_eq!(frame.changes(packer).count(), 20);
        let before = frame.canvas.picture().unwrap();

        frame.draw(rect(0, 0, 600, 70), &grey).unwrap();
        frame.draw(rect(599, 69, 1, 1), &[1, 2, 3, 0]).unwrap();
        frame.copy(rect(512, 0, 2, 1), rect(598, 69, 2, 1)).unwrap();
        let changes: Vec<_> = frame.changes(packer).collect();
        assert!(changes.iter().map(|(slot, _)| *slot).eq([8, 73]));
        assert!(changes.iter().all(|(_, part)| part.len() < 200));
        let after = frame.canvas.picture().unwrap();
        assert_eq!((&after.tiles[0], after.tiles[1].at), (&before.tiles[0], [512, 0]));
        assert_eq!(after.tiles[1].texture.data().bytes[..8], [128, 128, 128, 255, 1, 2, 3, 255]);

        assert_eq!(frame.draw(rect(599, 0, 2, 1), &[0; 8]), None);
        assert_eq!(frame.draw(rect(0, 0, 2, 1), &[0; 7]), None);
    }
}
