//! Keeps a PDF's page sharp: all of it at a size that suits its distance, and from close up the
//! part that is looked at, again and finer.

use std::sync::Arc;

use glam::Vec2;
use tulgey_media::{Content, Error, Pages};
use tulgey_scene::{Opacity, Texture};

use super::Easel;
use super::surface::{Slow, Steady};
use super::windows::Allowance;
use crate::window::{Area, Window};

/// At least as fine as a headset of 20 pixels a degree, or a window 1,300 pixels high.
const PIXELS_A_RADIAN: f32 = 1150.0;
/// Along a page's longer side. A whole page is drawn at the first three.
const SIZES_PX: [f32; 7] = [350.0, 700.0, 1400.0, 2800.0, 5600.0, 11_200.0, 22_400.0];
const WHOLE_SIZES: usize = 3;
const DETAIL_PX: f32 = 3072.0;
/// The detail moves in steps of this, so that a small turn of the head draws nothing anew.
const DETAIL_STEP_PX: f32 = 512.0;

#[derive(Clone, Copy, PartialEq)]
struct Sheet {
    page: u32,
    /// An index into [`SIZES_PX`].
    size: usize,
    /// Left, top, width and height, from 0 to 1.
    region: [f32; 4],
    pixels: [u32; 2],
}

impl Sheet {
    /// `shape` has a longer side of 1, and `focus` runs from 0 to 1.
    fn new(page: u32, size: usize, shape: Vec2, focus: Vec2) -> Self {
        let whole = (shape * SIZES_PX[size]).round().max(Vec2::ONE);
        let pixels = whole.min(Vec2::splat(DETAIL_PX));
        let corner = ((focus * whole - pixels / 2.0) / DETAIL_STEP_PX).round() * DETAIL_STEP_PX;
        let [corner, span] = [corner.clamp(Vec2::ZERO, whole - pixels) / whole, pixels / whole];
        Self {
            page,
            size,
            region: [corner.x, corner.y, span.x, span.y],
            pixels: pixels.as_uvec2().into(),
        }
    }
}

#[derive(Default)]
struct Layer {
    drawn: Slow<(Sheet, Result<Texture, Error>)>,
    steady: Steady<Sheet>,
}

impl Layer {
    fn ask(
        &mut self,
        sheet: Sheet,
        content: &Arc<Content>,
        allowance: &mut Allowance,
        easel: &mut Easel<'_, '_>,
    ) {
        // One that is a size too fine is kept, or a swaying head would have it drawn again and again.
        let will_do = |(had, _): &(Sheet, _)| {
            let is_whole = sheet.size < WHOLE_SIZES && had.page == sheet.page;
            *had == sheet || (is_whole && had.size == sheet.size + 1)
        };
        if self.drawn.latest().is_some_and(will_do) {
            return;
        }
        easel.is_waiting = true;
        if allowance.take_painter() {
            let content = content.clone();
            self.drawn.begin(easel.supply, move || match &*content {
                Content::Pages(pages) => {
                    (sheet, pages.render(sheet.page, sheet.region, sheet.pixels))
                }
                _ => (sheet, Err(Error::Unknown)),
            });
        }
    }

    /// Gives the page that it has drawn.
    fn draw(
        &mut self,
        window: &Window,
        pages: &Pages,
        over: Option<u32>,
        easel: &mut Easel<'_, '_>,
    ) -> Option<u32> {
        let drawn = self.drawn.latest().and_then(|(sheet, it)| Some((it.as_ref().ok()?, *sheet)));
        let (model, sheet) = self.steady.follow(drawn, Opacity::Ignored, easel)?;
        if over.is_none_or(|page| page == sheet.page) {
            let area = area(window, pages, sheet.page).part(sheet.region);
            easel.painter.pane(window, area, model, 1 + u8::from(over.is_some()));
        }
        Some(sheet.page)
    }
}

fn area(window: &Window, pages: &Pages, page: u32) -> Area {
    window.content().fitted(Vec2::from(pages.size(page)).max(Vec2::ONE))
}

#[derive(Default)]
pub(super) struct Reader {
    whole: Layer,
    detail: Layer,
}

impl Reader {
    /// Says whether a page is shown, or why this one can't be.
    pub(super) fn draw(
        &mut self,
        window: &Window,
        (content, pages): (&Arc<Content>, &Pages),
        page: u32,
        allowance: &mut Allowance,
        easel: &mut Easel<'_, '_>,
    ) -> Result<bool, String> {
        let page = page.min(pages.count().saturating_sub(1));
        let (area, head) = (area(window, pages, page), easel.head);
        let gaze = window.meets(head).unwrap_or(window.under(head.position));
        let nearest = window.under(head.position).clamp(-area.size / 2.0, area.size / 2.0);
        let distance = (window.face() * nearest.extend(0.0)).distance(head.position).max(0.05);
        let needed_px = area.size.max_element() * PIXELS_A_RADIAN / distance;
        let size = SIZES_PX.iter().position(|px| *px >= needed_px).unwrap_or(SIZES_PX.len() - 1);
        let sheet =
            |size| Sheet::new(page, size, area.size / area.size.max_element(), area.share(gaze));

        self.whole.ask(sheet(size.min(WHOLE_SIZES - 1)), content, allowance, easel);
        if let Some((sheet, Err(why))) = self.whole.drawn.latest()
            && sheet.page == page
        {
            return Err(why.to_string());
        }
        let shown = self.whole.draw(window, pages, None, easel);
        if size >= WHOLE_SIZES && shown.is_some() && allowance.take_detail() {
            self.detail.ask(sheet(size), content, allowance, easel);
            self.detail.draw(window, pages, shown, easel);
        } else if !self.detail.drawn.is_busy() || self.detail.drawn.latest().is_some() {
            self.detail = Layer::default();
        }
        Ok(shown.is_some())
    }
}
