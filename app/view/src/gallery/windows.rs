//! Draws a window: its frame, and its picture, page, sound, note or live screen.

use std::collections::HashMap;

use glam::{UVec2, Vec2};
use tulgey_media::{Content, thumbnail_texture};
use tulgey_scene::{Color, Opacity, Texture};
use tulgey_teatime::AssetHash;
use tulgey_world::{Kind, PersonId};

use super::pages::Reader;
use super::surface::{Slow, Steady};
use super::{Easel, Placed, Veil};
use crate::brief::{Few, Words};
use crate::look::{CodeLook, FrameLook, person_color};
use crate::window::{Area, Button, Window};

/// Words are left out of a window that looks smaller than this angle.
const LEGIBLE: f32 = 0.05;

/// What is left for the windows that look smaller.
pub(super) struct Allowance {
    draws: usize,
    /// Pages that may be being drawn at once, and pages with a finer part.
    painters: usize,
    details: usize,
    /// Bytes of notes, each letter of which is a square to place in every frame.
    letters: usize,
}

impl Default for Allowance {
    fn default() -> Self {
        Self { draws: Self::DRAWS, painters: 2, details: 2, letters: 12_000 }
    }
}

fn take(left: &mut usize, count: usize) -> bool {
    left.checked_sub(count).map(|rest| *left = rest).is_some()
}

impl Allowance {
    const DRAWS: usize = 90;

    pub(super) fn draws_taken(&self) -> usize {
        Self::DRAWS - self.draws
    }

    pub(super) fn take_painter(&mut self) -> bool {
        take(&mut self.painters, 1)
    }

    pub(super) fn take_detail(&mut self) -> bool {
        take(&mut self.details, 1) && take(&mut self.draws, 1)
    }
}

/// What is kept of one window from frame to frame.
#[derive(Default)]
pub(super) struct Pane {
    file: Option<AssetHash>,
    thumbnail: (Slow<Option<Texture>>, Steady<()>),
    picture: Steady<()>,
    reader: Reader,
    tiles: HashMap<[u32; 2], Steady<[u32; 2]>>,
}

pub(crate) fn minutes(seconds: f64) -> String {
    format!("{}:{:02}", seconds as u64 / 60, seconds as u64 % 60)
}

impl Pane {
    pub(super) fn draw(
        &mut self,
        placed: &Placed,
        window: &Window,
        allowance: &mut Allowance,
        easel: &mut Easel<'_, '_>,
    ) {
        let exhibit = &placed.exhibit;
        let hash = exhibit
            .content
            .file()
            .map(|it| it.hash)
            .or(exhibit.link.as_ref().map(|(_, hash)| *hash));
        if self.file != hash {
            *self = Self { file: hash, ..Self::default() };
        }
        let (mut title, count) = (Words::from(&*exhibit.name), exhibit.page_count());
        // Someone who is writing sees the page that their caret is on.
        let mine = easel.scribes.iter().find(|it| it.note == exhibit.id && it.name.is_none());
        let page = mine.map_or(exhibit.page(), |mine| exhibit.page_at(mine.ends[1]));
        if let Some(subject) = exhibit.draft.as_ref().and_then(|it| easel.visit.object(it.subject))
        {
            title = words!("{title} of {}", subject.title());
        }
        title = easel.visit.name_beyond(exhibit.id).map_or(title, Words::from);
        if count > 1 {
            title = words!("{}/{count} · {title}", page + 1);
        }
        let excuse = match exhibit.kind {
            Kind::Screen => self.draw_screen(placed, window, &mut title, allowance, easel),
            Kind::Note | Kind::Script if placed.looks > LEGIBLE => {
                draw_note(placed, window, page, allowance, easel);
                None
            }
            Kind::Note | Kind::Script | Kind::Board => None,
            Kind::Portal | Kind::Mirror => {
                self.draw_veil(placed, &window.veil(), allowance, easel);
                None
            }
            _ => self.draw_file(placed, window, allowance, easel),
        };
        let is_playing = exhibit.is_playing(easel.visit.clock.shown_s());
        let (pointed, is_closing) = (easel.pointed, easel.closing == Some(exhibit.id));
        let is_closed = easel.visit.object(exhibit.id).is_some_and(|it| it.traits().is_closed);
        let button = |button| {
            let word = match button {
                Button::Close if is_closing => "Sure?",
                Button::Close if exhibit.kind.is_opening() => "Delete",
                Button::Shut if is_closed => "Open",
                Button::Close | Button::Shut => "Close",
                Button::GoTo => "Go to",
                Button::Next => "›",
                Button::Previous => "‹",
                Button::Play if is_playing => "Pause",
                Button::Play => "Play",
            };
            (word, pointed.contains(&Some((exhibit.id, button))))
        };
        let look = FrameLook {
            title: (placed.looks > LEGIBLE).then_some(&*title),
            button: &button,
            backing: matches!(exhibit.kind, Kind::Note | Kind::Script | Kind::Board)
                .then_some(placed.color),
            highlight: (easel.highlight)(placed.root),
            is_selected: easel.selected == Some(exhibit.id),
        };
        easel.painter.frame(window, &look);
        if let Some((words, share)) = excuse.filter(|_| placed.looks > LEGIBLE) {
            easel.painter.excuse(window, &words, share);
        }
        draw_pointers(window, easel);
    }

    fn draw_veil(
        &mut self,
        placed: &Placed,
        veil: &Window,
        allowance: &mut Allowance,
        easel: &mut Easel<'_, '_>,
    ) {
        let Veil::Says(words) = (easel.veil)(placed.exhibit.id) else { return };
        easel.painter.veil(veil, placed.color);
        if placed.exhibit.thumbnail().is_some_and(|it| !it.is_empty())
            && take(&mut allowance.draws, 1)
        {
            self.draw_thumbnail(placed, veil, easel);
        }
        if placed.looks > LEGIBLE && !words.is_empty() {
            easel.painter.excuse(veil, &words, 0.0);
        }
    }

    /// Gives what to say over it, and how full a bar to show.
    fn draw_file(
        &mut self,
        placed: &Placed,
        window: &Window,
        allowance: &mut Allowance,
        easel: &mut Easel<'_, '_>,
    ) -> Option<(String, f32)> {
        let (exhibit, mut excuse) = (&placed.exhibit, placed.excuse());
        let position_s = exhibit.position_s(easel.visit.clock.shown_s());
        let is_shown = match placed.content().filter(|_| excuse.is_none()).map(|it| (it, &**it)) {
            _ if !take(&mut allowance.draws, 1) => return None,
            Some((_, Content::Picture(picture))) => {
                let opacity = if picture.has_alpha() { Opacity::Blended } else { Opacity::Ignored };
                let shown =
                    self.picture.follow(Some((picture.frame_at(position_s), ())), opacity, easel);
                let area = window.content().fitted(UVec2::from(picture.pixels()).as_vec2());
                shown.map(|(model, ())| easel.painter.pane(window, area, model, 1)).is_some()
            }
            Some((content, Content::Pages(pages))) => {
                let drawn =
                    self.reader.draw(window, (content, pages), exhibit.page(), allowance, easel);
                drawn.map_err(|why| excuse = Some((why, 0.0))).unwrap_or(true)
            }
            Some((_, Content::Sound(sound))) => {
                let (length_s, at_s) = (sound.duration_s(), position_s.min(sound.duration_s()));
                let words = format!("{} of {}", minutes(at_s), minutes(length_s));
                return Some((words, (at_s / length_s.max(1e-3)) as f32));
            }
            _ => {
                // The file's memory has been given to others, and so must that of its pictures be.
                (self.picture, self.reader) = Default::default();
                false
            }
        };
        if !is_shown {
            self.draw_thumbnail(placed, window, easel);
        }
        excuse
    }

    fn draw_thumbnail(&mut self, placed: &Placed, window: &Window, easel: &mut Easel<'_, '_>) {
        let (decoded, steady) = &mut self.thumbnail;
        if decoded.latest().is_none() {
            let exhibit = placed.exhibit.clone();
            decoded.begin(easel.supply, move || thumbnail_texture(exhibit.thumbnail()?));
            easel.is_waiting = true;
        }
        let Some(Some(texture)) = decoded.latest() else { return };
        let area = window.content().fitted(UVec2::from(texture.data().size).as_vec2());
        if let Some((model, ())) = steady.follow(Some((texture, ())), Opacity::Ignored, easel) {
            easel.painter.pane(window, area, model, 1);
        }
    }

    fn draw_screen(
        &mut self,
        placed: &Placed,
        window: &Window,
        title: &mut Words,
        allowance: &mut Allowance,
        easel: &mut Easel<'_, '_>,
    ) -> Option<(String, f32)> {
        let (id, company) = (placed.exhibit.id, &easel.visit.company);
        let Some(share) = company.shares.get(&id) else {
            self.tiles.clear();
            return Some(("Nobody is sharing a screen here.".into(), 0.0));
        };
        let name = company.people.get(&PersonId::of(&share.by)).map_or("someone", |it| &it.name);
        *title = words!(
            "{title} · shared by {name}{}",
            if share.is_open { ", for all to use" } else { "" }
        );
        let Some(frame) = easel.supply.screen(id, share) else {
            easel.is_waiting = true;
            return Some(("Waiting for the picture…".into(), 0.0));
        };
        if !take(&mut allowance.draws, frame.tiles.len()) {
            return Some(("Come closer to see it".into(), 0.0));
        }
        let pixels = UVec2::from(frame.pixels).as_vec2();
        let area = window.content().fitted(pixels);
        self.tiles.retain(|at, _| frame.tiles.iter().any(|tile| tile.0 == *at));
        for (at, texture) in &frame.tiles {
            let (steady, size) = (self.tiles.entry(*at).or_default(), texture.data().size);
            if let Some((model, size)) =
                steady.follow(Some((texture, size)), Opacity::Ignored, easel)
            {
                let [at, size] = [*at, *size].map(|it| UVec2::from(it).as_vec2() / pixels);
                easel.painter.pane(window, area.part([at.x, at.y, size.x, size.y]), model, 1);
            }
        }
        None
    }
}

fn draw_note(
    placed: &Placed,
    window: &Window,
    page: u32,
    allowance: &mut Allowance,
    easel: &mut Easel<'_, '_>,
) {
    let (text, before) = placed.exhibit.text_of(page);
    if !take(&mut allowance.letters, text.len()) {
        easel.painter.writing(window, "…", placed.color);
        return;
    }
    let scribes: Few<_> = easel.scribes.iter().filter(|it| it.note == placed.exhibit.id).collect();
    let set = match &placed.exhibit.draft {
        Some(draft) => {
            let (mistake, foot) = draft.report(easel.visit);
            let earlier = placed.exhibit.content.text.chars().take(before);
            let look = CodeLook {
                text,
                hues: &draft.hues[before..],
                first_line: 1 + earlier.filter(|it| *it == '\n').count(),
                mistake: mistake.map(|it| [it.line as usize, it.column as usize]),
                foot: &foot,
            };
            easel.painter.code(window, &look)
        }
        None if scribes.is_empty() => easel.painter.writing(window, text.trim_end(), placed.color),
        None => easel.painter.writing(window, text, placed.color),
    };
    for scribe in scribes {
        let [anchor, caret] =
            scribe.ends.map(|end| end.saturating_sub(before).min(text.chars().count()));
        if anchor != caret {
            let paper = if placed.exhibit.draft.is_some() { 0.85 } else { 0.45 };
            let tint = scribe.color.mix(Color::srgb(placed.color), paper);
            easel.painter.selection(window, &set, anchor.min(caret)..anchor.max(caret), tint);
        }
        if placed.exhibit.page_at(scribe.ends[1]) == page {
            easel.painter.caret(window, &set, caret, scribe.name.as_deref(), scribe.color);
        }
    }
}

/// Names the others' pointers that are on it.
fn draw_pointers(window: &Window, easel: &mut Easel<'_, '_>) {
    let (visit, face_from_space) = (easel.visit, window.face().inverse());
    let Area { size, .. } = window.content();
    for (id, figure) in &visit.figures {
        let Some(person) =
            visit.company.people.get(id).filter(|_| figure.shown.space == visit.space())
        else {
            continue;
        };
        let ends = figure.shown.hands.into_iter().flatten().filter_map(|hand| hand.ray);
        for at in ends.map(|end| face_from_space * end).filter(|at| at.z.abs() < 0.03) {
            let at: Vec2 = at.truncate();
            if at.abs().cmple(size / 2.0).all() {
                easel.painter.cursor(
                    window,
                    at,
                    &person.name,
                    person_color(person.number as usize),
                );
            }
        }
    }
}
