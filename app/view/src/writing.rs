//! Typing in a note or a script's window. A caret names the letter before it, so it stays put while others type.

use std::ops::Range;
use std::time::Duration;

use egui::{Event, ImeEvent, Key, Modifiers};
use glam::Vec2;
use tulgey_scene::Color;
use tulgey_world::{Action, Caret, Kind, ObjectId, grapheme_around};

use crate::look::{Look, person_color};
use crate::visit::{Gesture, Visit};

/// Typing that follows a pause this long is a new step to undo.
const PAUSE: Duration = Duration::from_millis(1500);
const INDENT: &str = "    ";

/// Somebody's selection in a note, as it is shown.
pub(crate) struct Scribe {
    pub(crate) note: ObjectId,
    /// Where it began, and the caret, in code points.
    pub(crate) ends: [usize; 2],
    pub(crate) color: Color,
    /// Absent for this person's own.
    pub(crate) name: Option<String>,
}

impl Scribe {
    pub(crate) fn all(visit: &Visit, mine: Option<&Writer>) -> Vec<Self> {
        let theirs =
            visit.figures.iter().filter_map(|(id, figure)| Some((*id, figure.shown.writing?)));
        let scribes = theirs.chain(mine.map(|it| (visit.me, (it.note, it.ends)))).filter_map(
            |(id, (note, ends))| {
                let (letters, person) =
                    (visit.object(note)?.letters(), visit.company.people.get(&id)?);
                let name = (id != visit.me).then(|| person.name.clone());
                Some(Self {
                    note,
                    ends: ends.map(|end| letters.index(end)),
                    color: person_color(person.number as usize),
                    name,
                })
            },
        );
        scribes.collect()
    }
}

pub(crate) struct Writer {
    pub(crate) note: ObjectId,
    pub(crate) ends: [Caret; 2],
    /// The typing that is going on, and when it last did.
    burst: Option<(Gesture, Duration)>,
}

/// Where the word before or after a place begins or ends.
fn word_edge(text: &str, index: usize, is_forward: bool) -> usize {
    fn count(letters: impl Iterator<Item = char> + Clone) -> usize {
        let gap = letters.clone().take_while(|it| it.is_whitespace()).count();
        gap + letters.skip(gap).take_while(|it| !it.is_whitespace()).count()
    }
    let byte = text.char_indices().nth(index).map_or(text.len(), |(byte, _)| byte);
    if is_forward {
        index + count(text[byte..].chars())
    } else {
        index - count(text[..byte].chars().rev())
    }
}

fn line_before(text: &str, index: usize) -> &str {
    let before = &text[..text.char_indices().nth(index).map_or(text.len(), |(byte, _)| byte)];
    before.rsplit('\n').next().unwrap_or("")
}

/// It is indented as the line of code before it is, and further after an opening bracket.
fn new_line(text: &str, index: usize) -> String {
    let line = line_before(text, index);
    let further = if line.trim_end().ends_with(['{', '[', '(']) { INDENT } else { "" };
    format!("\n{}{further}", &line[..line.len() - line.trim_start().len()])
}

impl Writer {
    /// With the caret at the end of the page that is shown.
    pub(crate) fn new(note: ObjectId, visit: &Visit) -> Option<Self> {
        let (_, part) = visit.part(note)?;
        let (text, before) = part.exhibit.as_ref().map(|it| it.text_of(it.page()))?;
        let is_last = part.exhibit.as_ref().is_some_and(|it| it.page() + 1 == it.page_count());
        let caret =
            part.object.letters().caret(before + text.chars().count() - usize::from(!is_last));
        Some(Self { note, ends: [caret; 2], burst: None })
    }

    /// The place on the caret's page that is at a point, which is worked out from the caret's own.
    fn place_near(
        &self,
        visit: &Visit,
        look: &Look,
        point: impl FnOnce(Vec2, f32) -> Vec2,
    ) -> Option<usize> {
        let (shown, part) = visit.part(self.note)?;
        let (exhibit, caret) = (part.exhibit.as_ref()?, part.object.letters().index(self.ends[1]));
        let (text, before) = exhibit.text_of(exhibit.page_at(caret));
        let page = look.page(&part.window(shown.pose)?, text);
        let index = before + page.index(point(page.point(caret - before), page.row_m()));
        Some(grapheme_around(&exhibit.content.text, index).start)
    }

    fn go(&mut self, index: usize, is_selecting: bool, visit: &Visit) {
        let Some(caret) = visit.object(self.note).map(|note| note.letters().caret(index)) else {
            return;
        };
        (self.ends, self.burst) = ([if is_selecting { self.ends[0] } else { caret }, caret], None);
    }

    /// `at` is in the window's plane.
    pub(crate) fn point(&mut self, at: Vec2, is_selecting: bool, visit: &Visit, look: &Look) {
        self.place_near(visit, look, |_, _| at)
            .into_iter()
            .for_each(|index| self.go(index, is_selecting, visit));
    }

    fn replace(&mut self, range: Range<usize>, text: &str, visit: &mut Visit, now: Duration) {
        let text: String = text
            .replace("\r\n", "\n")
            .replace('\r', "\n")
            .chars()
            .filter(|it| !it.is_control() || "\n\t".contains(*it))
            .collect();
        let Some(letters) = visit.object(self.note).map(|note| note.letters()) else { return };
        if range.is_empty() && text.is_empty() {
            return;
        }
        let gesture = self
            .burst
            .filter(|(_, last)| now < *last + PAUSE)
            .map_or_else(|| visit.fresh_gesture(), |it| it.0);
        let typing = letters.typing(range, visit.number_letters(&text), &text);
        let end = typing.end(visit.me);
        if visit.build(gesture, vec![Action::Type { id: self.note, typing }]) {
            (self.ends, self.burst) = ([end; 2], Some((gesture, now)));
        }
    }

    /// Gives text for the clipboard.
    pub(crate) fn hear(
        &mut self,
        event: &Event,
        visit: &mut Visit,
        look: &Look,
        now: Duration,
    ) -> Option<String> {
        let note = visit.object(self.note)?;
        let (content, [anchor, caret]) =
            (note.content().clone(), self.ends.map(|end| note.letters().index(end)));
        let is_code = note.kind == Kind::Script;
        let (text, selected) = (content.text.as_str(), anchor.min(caret)..anchor.max(caret));
        let step = |is_forward, modifiers: &Modifiers| match is_forward {
            _ if modifiers.ctrl || modifiers.alt => word_edge(text, caret, is_forward),
            true => grapheme_around(text, caret + 1).end,
            false => grapheme_around(text, caret.saturating_sub(1)).start,
        };
        match event {
            // A closing brace goes back out.
            Event::Text(typed)
                if is_code
                    && typed == "}"
                    && line_before(text, selected.start).trim_start().is_empty() =>
            {
                let blank = line_before(text, selected.start).chars().count().min(INDENT.len());
                self.replace(selected.start - blank..selected.end, typed, visit, now)
            }
            Event::Text(typed) | Event::Paste(typed) | Event::Ime(ImeEvent::Commit(typed)) => {
                self.replace(selected, typed, visit, now)
            }
            Event::Copy | Event::Cut if !selected.is_empty() => {
                if *event == Event::Cut {
                    self.replace(selected.clone(), "", visit, now);
                }
                return Some(text.chars().skip(selected.start).take(selected.len()).collect());
            }
            Event::Key { key, pressed: true, modifiers, .. } => {
                let near = |point: fn(Vec2, f32) -> Vec2| self.place_near(visit, look, point);
                let to = match key {
                    Key::Enter if is_code && modifiers.command => return None,
                    Key::Enter | Key::Tab if is_code => {
                        let typed = if *key == Key::Tab {
                            INDENT.into()
                        } else {
                            new_line(text, selected.start)
                        };
                        return self.hear(&Event::Text(typed), visit, look, now);
                    }
                    Key::Enter => return self.hear(&Event::Text("\n".into()), visit, look, now),
                    Key::Backspace | Key::Delete => {
                        let other = if selected.is_empty() {
                            step(*key == Key::Delete, modifiers)
                        } else {
                            anchor
                        };
                        self.replace(other.min(caret)..other.max(caret), "", visit, now);
                        return None;
                    }
                    Key::A if modifiers.command => {
                        self.go(0, false, visit);
                        self.go(usize::MAX, true, visit);
                        return None;
                    }
                    Key::Z | Key::Y if modifiers.command => return self.burst.take().and(None),
                    Key::ArrowLeft if !selected.is_empty() && !modifiers.shift => selected.start,
                    Key::ArrowRight if !selected.is_empty() && !modifiers.shift => selected.end,
                    Key::ArrowLeft | Key::ArrowRight => step(*key == Key::ArrowRight, modifiers),
                    Key::Home if modifiers.command => 0,
                    Key::End if modifiers.command => usize::MAX,
                    Key::Home => near(|at, _| at - Vec2::X * 1e3)?,
                    Key::End => near(|at, _| at + Vec2::X * 1e3)?,
                    // At a page's first row, up goes to the page before.
                    Key::ArrowUp => Some(near(|at, row| at + Vec2::Y * row)?)
                        .filter(|it| *it != caret)
                        .unwrap_or(step(false, modifiers)),
                    Key::ArrowDown => near(|at, row| at - Vec2::Y * row)?,
                    _ => return None,
                };
                self.go(to, modifiers.shift, visit);
            }
            _ => {}
        }
        None
    }
}
