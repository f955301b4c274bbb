//! The typefaces that all text is set in, on panels and in the world.
//!
//! Ours is Comfortaa Bold, by Johan Aakerlund, under the SIL Open Font License. It covers Latin,
//! Greek and Cyrillic. Code is set in Hack. For any other letter the view asks to be given one of the system's.

mod atlas;

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use egui::{FontData, FontDefinitions, FontFamily};
use skrifa::{FontRef, MetadataProvider};
use unicode_bidi::{Level, ParagraphBidiInfo};

pub(crate) use atlas::Atlas;

const OURS: &[u8] = include_bytes!("../../../../assets/fonts/Comfortaa-Bold.ttf");
const CODE: &[u8] = include_bytes!("../../../../assets/fonts/Hack-Regular.ttf");

/// One face of a font file. It is kept for as long as the program runs.
#[derive(Clone, Copy)]
pub struct Typeface {
    pub file: &'static [u8],
    pub index: u32,
}

/// Whether a face of a font file has an outline for `letter`. Colour bitmaps are not drawn.
pub fn has_letter(file: &[u8], index: u32, letter: char) -> bool {
    let outline = |font: FontRef<'_>| {
        font.charmap().map(letter).is_some_and(|glyph| font.outline_glyphs().get(glyph).is_some())
    };
    FontRef::from_index(file, index).is_ok_and(outline)
}

#[derive(Default)]
struct Case {
    fallbacks: Vec<Typeface>,
    seen: HashSet<char>,
    wanted: Vec<char>,
}

/// Clones share their typefaces.
#[derive(Clone, Default)]
pub(crate) struct Lettering(Rc<RefCell<Case>>);

impl Lettering {
    pub(crate) fn add(&self, typeface: Typeface) {
        self.0.borrow_mut().fallbacks.push(typeface);
    }

    /// The letters that our own typeface lacks, each given once.
    pub(crate) fn take_wanted(&self) -> Vec<char> {
        std::mem::take(&mut self.0.borrow_mut().wanted)
    }

    /// The typefaces, unless `known` says that the caller has them all already.
    pub(crate) fn news(&self, known: &mut usize) -> Option<FontDefinitions> {
        let case = self.0.borrow();
        if std::mem::replace(known, case.fallbacks.len() + 1) == *known {
            return None;
        }
        let mut fonts = FontDefinitions::empty();
        fonts.font_data.insert("code".into(), Arc::new(FontData::from_static(CODE)));
        fonts.families.insert(FontFamily::Monospace, vec!["code".into()]);
        for (rank, face) in
            [Typeface { file: OURS, index: 0 }].iter().chain(&case.fallbacks).enumerate()
        {
            let data = FontData { index: face.index, ..FontData::from_static(face.file) };
            fonts.font_data.insert(rank.to_string(), Arc::new(data));
            for family in [FontFamily::Proportional, FontFamily::Monospace] {
                fonts.families.entry(family).or_default().push(rank.to_string());
            }
        }
        Some(fonts)
    }

    pub(crate) fn notice(&self, text: &str) {
        let case = &mut *self.0.borrow_mut();
        for letter in text.chars().filter(|letter| !letter.is_ascii() && !letter.is_control()) {
            if case.seen.insert(letter) && !has_letter(OURS, 0, letter) {
                case.wanted.push(letter);
            }
        }
    }
}

/// egui shapes each word in its own direction, but always sets words from left to right. So this
/// puts the words of a line in the order in which they are seen. Our own sentences are English,
/// whatever name they begin with.
pub(crate) fn as_seen(text: &str) -> Cow<'_, str> {
    let bidi = (!text.is_ascii()).then(|| ParagraphBidiInfo::new(text, Some(Level::ltr())));
    let Some(bidi) = bidi.filter(ParagraphBidiInfo::has_rtl) else { return text.into() };
    let (levels, runs) = bidi.visual_runs(0..text.len());
    let run = |run: std::ops::Range<usize>| match levels[run.start].is_rtl() {
        true => text[run].rsplit(' ').collect::<Vec<_>>().join(" "),
        false => text[run].to_owned(),
    };
    runs.into_iter().map(run).collect::<String>().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_run_from_right_to_left_change_places() {
        assert_eq!(as_seen("Zoë is here"), "Zoë is here");
        assert_eq!(as_seen("אב גד"), "גד אב");
        assert_eq!(as_seen("אב גד is here"), "גד אב is here");
        assert_eq!(as_seen("Ask אב גד now"), "Ask גד אב now");
    }

    #[test]
    fn only_letters_that_we_lack_are_asked_for_and_only_once() {
        let lettering = Lettering::default();
        lettering.notice("Zoë Жанна 本本");
        assert_eq!(lettering.take_wanted(), ['本']);
        lettering.notice("本");
        assert_eq!(lettering.take_wanted(), []);
    }
}
