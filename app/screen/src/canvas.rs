//! Gathers cells into the tiles that are drawn.

use std::collections::{BTreeMap, BTreeSet};

use tulgey_scene::{Texels, Texture};

use crate::cell::{Area, CELL, Layout, Rgba};

/// A change costs the renderer one upload of at most this a side.
const TILE: usize = 8 * CELL;

/// A whole screen at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub pixels: [u32; 2],
    pub tiles: Vec<Tile>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    /// In pixels from the top left.
    pub at: [u32; 2],
    /// The same from one picture to the next, unless this part of the screen has changed.
    pub texture: Texture,
}

struct Sheet {
    size: [usize; 2],
    pixels: Vec<Rgba>,
    /// Unless the pixels have changed since.
    texture: Option<Texture>,
}

pub(crate) struct Canvas {
    pub(crate) layout: Layout,
    /// By their corners. Each is made when its first cell comes, so a claim of a size costs nothing.
    sheets: BTreeMap<[usize; 2], Sheet>,
    painted: BTreeSet<u32>,
}

impl Canvas {
    pub(crate) fn new(layout: Layout) -> Self {
        Self { layout, sheets: BTreeMap::new(), painted: BTreeSet::new() }
    }

    /// Sets a cell's pixels, and says whether that changed anything.
    pub(crate) fn paint(&mut self, slot: u32, pixels: &[Rgba]) -> bool {
        let Some(cell) = self.layout.cell(slot) else { return false };
        let corner = cell.at.map(|it| it - it % TILE);
        let Some(Area { size, .. }) = self.layout.square(corner, TILE) else { return false };
        let blank = || Sheet { size, pixels: vec![[0; 4]; size[0] * size[1]], texture: None };
        let sheet = self.sheets.entry(corner).or_insert_with(blank);
        let rows = Area { at: cell.at.map(|it| it % TILE), ..cell }.rows(size[0]);
        let mut is_news = self.painted.insert(slot);
        for (row, new) in rows.zip(pixels.chunks_exact(cell.size[0])) {
            is_news |= sheet.pixels[row.clone()] != *new;
            sheet.pixels[row].copy_from_slice(new);
        }
        sheet.texture.take_if(|_| is_news);
        is_news
    }

    /// Nothing, until every cell has been painted.
    pub(crate) fn picture(&mut self) -> Option<Picture> {
        if self.painted.len() < self.layout.whole().slots().count() {
            return None;
        }
        let narrow = |pair: [usize; 2]| pair.map(|it| it as u32);
        let tiles = self.sheets.iter_mut().map(|(at, Sheet { size, pixels, texture })| {
            let new = || Texture::new(narrow(*size), Texels::Rgba, pixels.as_flattened().to_vec());
            Tile { at: narrow(*at), texture: texture.get_or_insert_with(new).clone() }
        });
        Some(Picture { pixels: narrow(self.layout.size()), tiles: tiles.collect() })
    }
}
