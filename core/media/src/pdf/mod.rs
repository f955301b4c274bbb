//! PDF documents, drawn a region at a time, so that they stay sharp from any distance.

mod rehearsal;
mod streams;

use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bytes::Bytes;
use hayro::hayro_interpret::InterpreterSettings;
use hayro::hayro_interpret::util::TransformExt;
use hayro::hayro_syntax::{LoadPdfError, Pdf};
use hayro::kurbo::Affine;
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::vello_cpu::{Pixmap, RasterizerSettings, RenderContext, Resources, TargetInit};
use hayro::{RenderCache, RenderSettings};
use tulgey_fence::{Breach, Limits};
use tulgey_scene::{Texels, Texture};

use crate::{Error, guarded};

const MAX_PAGES: usize = 10_000;
/// The parser and the interpreter recurse as deeply as their own limits allow.
const STACK_BYTES: usize = 64 << 20;
const MAX_HEAP_BYTES: usize = if cfg!(target_os = "android") { 384 << 20 } else { 768 << 20 };
const MAX_TIME: Duration = Duration::from_secs(120);

pub struct Pages {
    /// Parsed again for each drawing, because a parsed document keeps all that it ever unpacked.
    bytes: Bytes,
    /// Never empty.
    sizes: Vec<[f32; 2]>,
    /// Whether each page can be drawn, once that has been asked.
    rehearsals: Vec<OnceLock<Result<(), Error>>>,
    /// Once any page has broken a limit of memory, no other is tried.
    is_bomb: AtomicBool,
}

impl fmt::Debug for Pages {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} pages", self.sizes.len())
    }
}

fn open(bytes: &Bytes) -> Result<Pdf, Error> {
    Pdf::new(Arc::new(bytes.clone())).map_err(|error| match error {
        LoadPdfError::Decryption(_) => Error::Locked("PDF"),
        LoadPdfError::Invalid => Error::damaged("its pages can't be found"),
    })
}

/// Streams are measured before they are unpacked, but some can't be found without unpacking them.
fn fenced<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    // A breach keeps what it took, so each halves the limit, and all together take under twice it.
    static ROOM_BYTES: AtomicUsize = AtomicUsize::new(MAX_HEAP_BYTES);
    let heap_bytes = ROOM_BYTES.load(Ordering::Relaxed);
    let limits = Limits { heap_bytes, stack_bytes: STACK_BYTES, time: MAX_TIME };
    tulgey_fence::run(limits, || guarded(work)).unwrap_or_else(|breach| match breach {
        Breach::Memory => {
            ROOM_BYTES.store(heap_bytes / 2, Ordering::Relaxed);
            Err(Error::Bomb)
        }
        Breach::Time => {
            let cure = "Flatten its pages, or export them as pictures";
            Err(Error::too_large(MAX_TIME.as_secs(), "seconds of drawing for a page", cure))
        }
        Breach::Fault => Err(Error::NoRoom),
    })
}

impl Pages {
    pub(crate) fn read(bytes: &Bytes) -> Result<Self, Error> {
        let bytes = bytes.clone();
        fenced(move || Self::check(&bytes))
    }

    fn check(bytes: &Bytes) -> Result<Self, Error> {
        // The parser would make do with what is left, and show blank pages.
        let end = memchr::memmem::rfind(bytes, b"%%EOF").ok_or(Error::Truncated)?;
        if memchr::memmem::find(&bytes[end..], b" obj").is_some() {
            return Err(Error::Truncated);
        }
        streams::check_unparsed(bytes)?;
        let pdf = open(bytes)?;
        if pdf.pages().len() > MAX_PAGES {
            return Err(Error::too_large(MAX_PAGES, "pages", "Split it"));
        }
        streams::check_parsed(&pdf)?;
        let sizes: Vec<[f32; 2]> =
            pdf.pages().iter().map(|it| it.render_dimensions().into()).collect();
        if sizes.is_empty() || !sizes.as_flattened().iter().all(|side| (0.01..1e9).contains(side)) {
            return Err(Error::damaged("it has no pages, or one without a size"));
        }
        let mut rehearsals = vec![OnceLock::new(); sizes.len()];
        rehearsal::rehearse(&pdf.pages()[0])?;
        rehearsals[0] = Ok(()).into();
        Ok(Self { bytes: bytes.clone(), sizes, rehearsals, is_bomb: AtomicBool::new(false) })
    }

    /// At least one.
    pub fn count(&self) -> u32 {
        self.sizes.len() as u32
    }

    /// Width and height in points. Pages count from zero, and one past the end has the last's size.
    pub fn size(&self, page: u32) -> [f32; 2] {
        self.sizes[(page as usize).min(self.sizes.len() - 1)]
    }

    /// Slow. Draws on white the `region` (left, top, width and height, from 0 to 1) of a page.
    /// Each of `pixels` is kept from 1 to [`Texture::MAX_SIDE`].
    pub fn render(&self, page: u32, region: [f32; 4], pixels: [u32; 2]) -> Result<Texture, Error> {
        let pixels = pixels.map(|side| side.clamp(1, Texture::MAX_SIDE));
        let [width, height] = self.size(page).map(f64::from);
        let region = region.map(|it| if it.is_finite() { f64::from(it) } else { 0.0 });
        let scale = |axis: usize| f64::from(pixels[axis]) / region[2 + axis].max(1e-4);
        let pixel_from_point = Affine::scale_non_uniform(scale(0) / width, scale(1) / height)
            * Affine::translate((-region[0] * width, -region[1] * height));
        let rehearsal = self.rehearsals.get(page as usize);
        let rehearsal = rehearsal.ok_or(Error::NoSuchPage(u64::from(page) + 1))?;
        if self.is_bomb.load(Ordering::Relaxed) {
            return Err(Error::Bomb);
        }
        let (bytes, is_rehearsed) =
            (self.bytes.clone(), rehearsal.get().cloned().transpose()?.is_some());
        let drawn = fenced(move || {
            let pdf = open(&bytes)?;
            let page = &pdf.pages()[page as usize];
            if !is_rehearsed {
                rehearsal::rehearse(page)?;
            }
            let transform = pixel_from_point * page.initial_transform(true).to_kurbo();
            let mut context = RenderContext::new(pixels[0] as u16, pixels[1] as u16);
            // Hinting suits a screen's own pixels, and these will be seen at a slant.
            let settings = RenderSettings { hinting: false, ..RenderSettings::default() };
            let (cache, reading) = (RenderCache::new(), InterpreterSettings::default());
            hayro::render_into(page, &cache, &reading, &settings, &mut context, transform);
            context.flush();
            let mut pixmap = Pixmap::new(context.width(), context.height());
            let on_white =
                RasterizerSettings { target_init: TargetInit::Clear(WHITE), ..Default::default() };
            context.render_with(&mut pixmap, &mut Resources::default(), on_white);
            Ok(Texture::new(pixels, Texels::Rgba, pixmap.data_as_u8_slice().to_vec()))
        });
        self.is_bomb.fetch_or(matches!(drawn, Err(Error::Bomb)), Ordering::Relaxed);
        _ = rehearsal.set(drawn.as_ref().map(drop).map_err(Error::clone));
        drawn
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        self.bytes.len() + size_of_val(&self.sizes[..]) + size_of_val(&self.rehearsals[..])
    }
}
