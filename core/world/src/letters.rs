//! A note's text, with a name for every letter.
//!
//! Typing says which letter it follows and which it erases, and not where they were. So it lands
//! where its author meant, whatever the reflector has put before it. An erased letter stays, under a
//! veil, for late typing to follow and for undo to show again. A letter is one code point.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

use crate::PersonId;
use crate::ids::fingerprint;

/// Past either of these, erased letters are forgotten.
const MAX_RUNS: usize = 16_384;
const MAX_BYTES: usize = 256 << 10;

/// Who typed it, and how many they had typed before. Part of messages and documents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Letter(PersonId, u32);

/// A letter, and how many there are from it on in its author's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Span(Letter, u32);

impl Span {
    pub(crate) fn total(spans: &[Self]) -> u64 {
        spans.iter().map(|span| u64::from(span.1)).sum()
    }
}

/// A place between two letters, which stays there as the text changes. Part of messages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Caret {
    after: Option<Letter>,
    /// How far in it was, for when that letter has been forgotten.
    index: u32,
}

/// One change to a text, as [`Letters::typing`] makes it. Part of messages.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Typing {
    at: Caret,
    erased: Vec<Span>,
    /// Of its first letter.
    number: u32,
    text: String,
}

impl Typing {
    /// Where its author's caret is afterwards.
    pub fn end(&self, author: PersonId) -> Caret {
        match self.text.chars().count() as u32 {
            0 => self.at,
            count => Caret {
                after: Some(Letter(author, self.number + count - 1)),
                index: self.at.index + count,
            },
        }
    }

    pub(crate) fn spans(&self) -> usize {
        self.erased.len()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Run {
    first: Letter,
    text: String,
    /// How many erasures and undoings hide it.
    veils: u32,
}

impl Run {
    fn count(&self) -> u32 {
        self.text.chars().count() as u32
    }

    fn shown(&self) -> usize {
        if self.veils == 0 { self.count() as usize } else { 0 }
    }

    /// Which of its letters are in a span, counted from its first.
    fn share(&self, Span(Letter(author, first), count): Span) -> Option<Range<u32>> {
        let (start, end) = (
            first.saturating_sub(self.first.1),
            first.saturating_add(count).saturating_sub(self.first.1),
        );
        (author == self.first.0 && start < end)
            .then(|| start..end.min(self.count()))
            .filter(|it| !it.is_empty())
    }

    fn letter(&self, offset: u32) -> Letter {
        Letter(self.first.0, self.first.1.saturating_add(offset))
    }
}

/// Part of documents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Letters {
    runs: Vec<Run>,
}

impl Letters {
    /// A text that was set whole. Everyone gives its letters the same names.
    pub fn of(text: &str) -> Self {
        let run =
            Run { first: Letter(PersonId(fingerprint(&text)), 0), text: text.into(), veils: 0 };
        Self { runs: if text.is_empty() { Vec::new() } else { vec![run] } }
    }

    pub fn text(&self) -> String {
        self.runs.iter().filter(|run| run.veils == 0).map(|run| run.text.as_str()).collect()
    }

    /// Each run, and which letters of the shown text it is.
    fn placed(&self) -> impl Iterator<Item = (&Run, Range<usize>)> {
        self.runs.iter().scan(0, |end, run| {
            let start = std::mem::replace(end, *end + run.shown());
            Some((run, start..*end))
        })
    }

    /// The place that is so many letters in, or the end.
    pub fn caret(&self, index: usize) -> Caret {
        let before = self.placed().filter(|(_, range)| !range.is_empty() && range.start < index);
        before.last().map_or(Caret::default(), |(run, range)| {
            let index = index.min(range.end);
            Caret { after: Some(run.letter((index - 1 - range.start) as u32)), index: index as u32 }
        })
    }

    /// How many letters in a place is now.
    pub fn index(&self, caret: Caret) -> usize {
        let Some(letter) = caret.after else { return 0 };
        let found = self.placed().find_map(|(run, range)| {
            Some((range.start + run.share(Span(letter, 1))?.end as usize).min(range.end))
        });
        found.unwrap_or_else(|| (caret.index as usize).min(self.runs.iter().map(Run::shown).sum()))
    }

    /// Replaces these letters of the shown text, widened to whole graphemes. `number` counts the
    /// letters that the author has typed so far.
    pub fn typing(&self, range: Range<usize>, number: u32, text: &str) -> Typing {
        let shown = self.text();
        let end = grapheme_around(&shown, range.end).end;
        let start = if range.is_empty() { end } else { grapheme_around(&shown, range.start).start };
        let erased = self.placed().filter_map(|(run, range)| {
            let (from, to) = (start.max(range.start), end.min(range.end));
            (from < to).then(|| Span(run.letter((from - range.start) as u32), (to - from) as u32))
        });
        Typing { at: self.caret(start), erased: erased.collect(), number, text: text.into() }
    }

    /// The text as it would be after this typing.
    pub fn typed(&self, author: PersonId, typing: Typing) -> Result<Self, String> {
        let mut letters = self.clone();
        letters.take(author, typing).map(|_| letters)
    }

    /// Gives the letters that it added, and those that it erased.
    pub(crate) fn take(
        &mut self,
        author: PersonId,
        typing: Typing,
    ) -> Result<[Vec<Span>; 2], String> {
        let run = Run { first: Letter(author, typing.number), text: typing.text, veils: 0 };
        let added = Span(run.first, run.count());
        if typing.number.checked_add(added.1).is_none()
            || self.runs.iter().any(|it| it.share(added).is_some())
        {
            return Err("Those letters have been typed already.".into());
        }
        let is_empty = run.text.is_empty();
        if !is_empty {
            // Someone may have put an accent on the letter before, or gone on with its emoji.
            let index = self.index(typing.at);
            let clear = grapheme_around(&self.text(), index).end;
            let meant = self.cut_after(typing.at).filter(|_| clear == index);
            let place = meant.or_else(|| self.cut_after(self.caret(clear))).unwrap_or(0);
            self.runs.insert(place, run);
        }
        Ok([if is_empty { Vec::new() } else { vec![added] }, self.veil(&typing.erased, 1)])
    }

    /// Makes a run end at a place, and gives the index of the next.
    fn cut_after(&mut self, caret: Caret) -> Option<usize> {
        let Some(letter) = caret.after else { return Some(0) };
        let mut runs = self.runs.iter().enumerate();
        let (index, share) =
            runs.find_map(|(index, run)| Some((index, run.share(Span(letter, 1))?)))?;
        self.split(index, share.end);
        Some(index + 1)
    }

    fn split(&mut self, index: usize, offset: u32) {
        let run = &mut self.runs[index];
        if let Some((byte, _)) = run.text.char_indices().nth(offset as usize).filter(|_| offset > 0)
        {
            let rest =
                Run { first: run.letter(offset), text: run.text.split_off(byte), veils: run.veils };
            self.runs.insert(index + 1, rest);
        }
    }

    /// Adds a veil to these letters, or takes one off. Gives those that it could.
    pub(crate) fn veil(&mut self, spans: &[Span], by: i32) -> Vec<Span> {
        let mut found = Vec::new();
        for span in spans {
            // From the end, so that a split doesn't move what is still to come.
            for index in (0..self.runs.len()).rev() {
                let run = &self.runs[index];
                let Some(share) = run.share(*span).filter(|_| by > 0 || run.veils > 0) else {
                    continue;
                };
                self.split(index, share.end);
                self.split(index, share.start);
                let run = &mut self.runs[index + usize::from(share.start > 0)];
                run.veils = run.veils.saturating_add_signed(by);
                found.push(Span(run.first, share.end - share.start));
            }
        }
        self.runs.dedup_by(|next, run| {
            let follows = next.veils == run.veils && next.first == run.letter(run.count());
            if follows {
                run.text.push_str(&next.text);
            }
            follows
        });
        found
    }

    pub(crate) fn runs(&self) -> usize {
        self.runs.len()
    }

    /// The same text with less of its past, if it has grown past its limits.
    pub(crate) fn pruned(&self) -> Option<Self> {
        let bytes: usize = self.runs.iter().map(|run| run.text.len()).sum();
        if self.runs.len() <= MAX_RUNS && bytes <= MAX_BYTES {
            return None;
        }
        let runs: Vec<_> = self.runs.iter().filter(|run| run.veils == 0).cloned().collect();
        Some(if runs.len() > MAX_RUNS / 2 { Self::of(&self.text()) } else { Self { runs } })
    }
}

/// The letters of the grapheme that a place is inside. It is empty between two, and at the end.
pub fn grapheme_around(text: &str, index: usize) -> Range<usize> {
    let mut start = 0;
    for grapheme in text.graphemes(true) {
        let end = start + grapheme.chars().count();
        if index < end {
            return start..if index == start { start } else { end };
        }
        start = end;
    }
    start..start
}
