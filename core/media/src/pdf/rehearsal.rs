//! Goes through a page without drawing it, to refuse one that would take for ever.
//!
//! Forms, patterns, masks and glyphs may each use others, so a page of a few hundred bytes can
//! ask for billions of strokes.

use std::collections::HashSet;
use std::panic::resume_unwind;
use std::time::{Duration, Instant};

use hayro::hayro_interpret::font::{Glyph, GlyphRun};
use hayro::hayro_interpret::pattern::Pattern;
use hayro::hayro_interpret::util::TransformExt;
use hayro::hayro_interpret::{
    BlendMode, CacheKey, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, Paint, SoftMask, interpret_page,
};
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, BezPath, Rect};

use crate::{Error, guarded};

/// A step is about a line segment. A dense site plan has a million or two.
const MAX_STEPS: u64 = 8_000_000;
/// Entering a form, a pattern or a mask.
const NESTING_STEPS: u64 = 64;
const PIXELS_PER_STEP: u64 = 64;
/// For slowness that steps don't count.
const MAX_TIME: Duration = Duration::from_secs(20);

struct Rehearsal {
    steps: u64,
    deadline: Instant,
    /// The renderer keeps those that it has drawn.
    masks: HashSet<u128>,
}

pub(super) fn rehearse(page: &Page) -> Result<(), Error> {
    let (width, height) = page.render_dimensions();
    let (area, cache) = (Rect::new(0.0, 0.0, width.into(), height.into()), InterpreterCache::new());
    let transform = page.initial_transform(true).to_kurbo();
    let deadline = Instant::now() + MAX_TIME;
    guarded(|| {
        let settings = InterpreterSettings::default();
        let mut context = Context::new(transform, area, &cache, page.xref(), settings);
        let mut rehearsal = Rehearsal { steps: 0, deadline, masks: HashSet::new() };
        interpret_page(page, &mut context, &mut rehearsal);
        Ok(())
    })
}

impl Rehearsal {
    fn spend(&mut self, steps: u64) {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > MAX_STEPS || Instant::now() > self.deadline {
            let cure = "Flatten the page, or export it as a picture";
            let error = Error::too_large(MAX_STEPS / 1_000_000, "million strokes on a page", cure);
            // The interpreter has no other way to be stopped. `guarded` takes the error back out.
            resume_unwind(Box::new(error));
        }
    }

    fn mask(&mut self, mask: Option<&SoftMask>) {
        if let Some(mask) = mask.filter(|mask| !self.masks.contains(&mask.cache_key())) {
            self.spend(NESTING_STEPS);
            let outer = std::mem::take(&mut self.masks);
            mask.interpret(self);
            self.masks = outer;
            self.masks.insert(mask.cache_key());
        }
    }

    fn paint(&mut self, props: &DrawProps) {
        self.mask(props.soft_mask.as_ref());
        if let Paint::Pattern(pattern) = &props.paint {
            self.spend(NESTING_STEPS);
            if let Pattern::Tiling(tiling) = &**pattern {
                tiling.interpret(self, Affine::IDENTITY, false);
            }
        }
    }
}

impl<'a> Device<'a> for Rehearsal {
    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, _: &DrawMode) {
        self.spend(1 + path.elements().len() as u64);
        self.paint(&props);
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        self.spend(NESTING_STEPS + clip.path.elements().len() as u64);
    }

    fn push_transparency_group(&mut self, _: f32, mask: Option<SoftMask<'a>>, _: BlendMode) {
        self.spend(NESTING_STEPS);
        self.mask(mask.as_ref());
    }

    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        for glyph in run.glyphs() {
            self.spend(8);
            self.paint(&props);
            if let Glyph::Type3(drawn) = &**glyph {
                self.spend(NESTING_STEPS);
                drawn.interpret(self, props.transform, glyph.transform(), &props.paint);
            }
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        self.spend(8 + u64::from(image.width()) * u64::from(image.height()) / PIXELS_PER_STEP);
        self.mask(props.soft_mask.as_ref());
    }

    fn pop_clip(&mut self) {}

    fn pop_transparency_group(&mut self) {}
}
