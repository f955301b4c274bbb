//! Shows a world's models and windows, within one budget for all of them.

mod code;
mod models;
mod note;
mod openings;
mod pages;
mod sounds;
mod surface;
mod windows;

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec4};
use tulgey_scene::{Model, Pose};
use tulgey_teatime::{AssetHash, Invite, Time};
use tulgey_world::{
    Content, Goal, Kind, LARGEST_THING_M, Link, Object, ObjectId, Section, Setting,
};

use crate::brief::Few;
use crate::look::{Highlight, Painter};
use crate::relief::Relief;
use crate::supply::{Supplied, Supply};
use crate::visit::Visit;
use crate::window::{Button, Window};
use crate::writing::Scribe;
use note::pages_of;
pub(crate) use openings::{Veil, draw_way_back};
pub(crate) use windows::minutes;

/// Those that look smaller than the largest this many are plain boxes.
const MOST_SHOWN: usize = 48;

/// An object that shows something.
pub(crate) struct Exhibit {
    pub(crate) id: ObjectId,
    pub(crate) kind: Kind,
    pub(crate) name: String,
    pub(crate) content: Arc<Content>,
    /// Where each of a note's pages begins.
    breaks: Vec<usize>,
    pub(crate) draft: Option<code::Draft>,
    /// A portal's link with the hash of its picture, and the invite in it.
    link: Option<(Arc<Link>, AssetHash)>,
    pub(crate) invite: Option<Arc<Invite>>,
}

impl Exhibit {
    pub(crate) fn of(id: ObjectId, object: &Object) -> Option<Arc<Self>> {
        let (kind, content) = (object.kind, object.content().clone());
        if kind != Kind::Model && !kind.is_window() {
            return None;
        }
        let name = match (content.file(), kind) {
            _ if !object.name.is_empty() => object.name.as_str(),
            (Some(file), _) => file.title(),
            (None, Kind::Note) => "Note",
            (None, Kind::Script) => "Script",
            (None, Kind::Screen) => "Screen",
            (None, Kind::Board) => "Whiteboard",
            (None, Kind::Portal) => "Portal",
            (None, Kind::Mirror) => "Mirror",
            (None, _) => "No file",
        };
        let draft = object.traits().subject.map(|subject| code::Draft::new(subject, &content.text));
        let breaks = if draft.is_some() { code::pages_of } else { pages_of }(&content.text);
        Some(Arc::new(Self {
            id,
            kind,
            name: name.replace(char::is_control, " "),
            content,
            breaks,
            draft,
            link: object
                .traits()
                .link
                .clone()
                .map(|link| (link.clone(), AssetHash::of(&link.picture))),
            invite: if let Some(Goal::World(text)) = object.goal() {
                text.parse().ok().map(Arc::new)
            } else {
                None
            },
        }))
    }

    /// A small picture that stands in for what it shows.
    fn thumbnail(&self) -> Option<&[u8]> {
        self.link
            .as_ref()
            .map(|(link, _)| &link.picture[..])
            .or(self.content.file().map(|it| &it.thumbnail[..]))
    }

    pub(crate) fn page_count(&self) -> u32 {
        match (self.kind, self.content.file().map(|file| file.facts)) {
            (Kind::Pdf, Some(tulgey_world::Facts::Pdf { pages, .. })) => pages,
            (Kind::Note | Kind::Script, _) => self.breaks.len() as u32,
            _ => 1,
        }
    }

    /// From 0. A revision may have fewer pages.
    pub(crate) fn page(&self) -> u32 {
        self.content.page.min(self.page_count() - 1)
    }

    /// A page of a note, and how many code points come before it.
    pub(crate) fn text_of(&self, page: u32) -> (&str, usize) {
        let (text, start) = (&self.content.text, self.breaks[page as usize]);
        let end = self.breaks.get(page as usize + 1).copied().unwrap_or(text.len());
        (&text[start..end], text[..start].chars().count())
    }

    /// The page of a note that a caret is on.
    pub(crate) fn page_at(&self, index: usize) -> u32 {
        let byte = self.content.text.char_indices().nth(index).map_or(usize::MAX, |(byte, _)| byte);
        self.breaks.partition_point(|start| *start <= byte) as u32 - 1
    }

    pub(crate) fn position_s(&self, island_s: f64) -> f64 {
        self.content.playback.position_us(Time::from_micros((island_s * 1e6) as u64)) as f64 / 1e6
    }

    /// How long a sound is.
    pub(crate) fn length_s(&self) -> Option<f64> {
        let tulgey_world::Facts::Sound { ms } = self.content.file()?.facts else { return None };
        Some(f64::from(ms) / 1000.0)
    }

    pub(crate) fn is_playing(&self, island_s: f64) -> bool {
        let has_ended = self.length_s().is_some_and(|length| self.position_s(island_s) >= length);
        !self.content.playback.is_paused && !has_ended
    }

    pub(crate) fn window(&self, pose: Pose, size: Vec3) -> Option<Window> {
        self.kind.is_window().then(|| Window::new(pose, size, self.kind, self.page_count() > 1))
    }

    /// Whether it is a model to walk on and not to pick up.
    pub(crate) fn is_place(&self, size: Vec3) -> bool {
        self.kind == Kind::Model && size.max_element() > LARGEST_THING_M
    }
}

/// An exhibit in this frame.
pub(crate) struct Placed {
    pub(crate) exhibit: Arc<Exhibit>,
    pub(crate) root: ObjectId,
    pub(crate) pose: Pose,
    pub(crate) size: Vec3,
    color: [u8; 3],
    /// Set for the model that the person is inside.
    inside_from_file: Option<Affine3A>,
    looks: f32,
    /// Nothing if it has no file, or isn't among those shown.
    pub(crate) supplied: Option<Supplied>,
}

impl Placed {
    pub(crate) fn window(&self) -> Option<Window> {
        self.exhibit.window(self.pose, self.size)
    }

    pub(crate) fn is_round_me(&self) -> bool {
        self.inside_from_file.is_some()
    }

    pub(crate) fn is_place(&self) -> bool {
        self.is_round_me() || self.exhibit.is_place(self.size)
    }

    pub(crate) fn content(&self) -> Option<&Arc<tulgey_media::Content>> {
        if let Some(Supplied::Ready(content)) = &self.supplied { Some(content) } else { None }
    }

    fn space_from_file(&self) -> Option<Affine3A> {
        let in_box = self.exhibit.content.upright()?.box_from_file(self.size);
        Some(self.inside_from_file.unwrap_or(self.pose.scaled(Vec3::ONE) * in_box))
    }

    /// A model is whole to those who are inside it.
    fn section(&self) -> Option<Section> {
        self.exhibit.content.section.filter(|_| !self.is_round_me())
    }

    /// The side of its section plane that is drawn, measured in its own lengths.
    fn kept(&self) -> Vec4 {
        let Some(Section { axis, at, flipped }) = self.section() else { return Vec4::W };
        let way = self.pose.rotation * Vec3::AXES[axis as usize];
        let cut = way.dot(self.pose.position) + (at - 0.5) * self.size[axis as usize];
        (-way).extend(cut) * if flipped { -1.0 } else { 1.0 } / self.size.max_element()
    }

    pub(crate) fn relief(&self) -> Option<Relief> {
        Some(Relief::new(self.content()?.clone(), self.space_from_file()?, self.kept()))
    }

    /// What to say in place of its content, and how much of that has come.
    fn excuse(&self) -> Option<(String, f32)> {
        Some(match &self.supplied {
            Some(Supplied::Ready(content)) if self.is_shown_by(content) => return None,
            Some(Supplied::Ready(_)) => ("Broken: its file is of another kind.".into(), 0.0),
            Some(Supplied::Arriving(share)) => (format!("Arriving, {:.0}%", share * 100.0), *share),
            Some(Supplied::Missing) => ("Waiting for its file to be sent".into(), 0.0),
            Some(Supplied::Opening) => ("Opening…".into(), 1.0),
            Some(Supplied::Crowded) => ("Come closer to open it".into(), 0.0),
            Some(Supplied::Broken(why)) => (format!("Broken. {why}"), 0.0),
            None if matches!(
                self.exhibit.kind,
                Kind::Note | Kind::Script | Kind::Screen | Kind::Board
            ) =>
            {
                return None;
            }
            None => ("Broken: it has no file.".into(), 0.0),
        })
    }

    fn is_shown_by(&self, content: &tulgey_media::Content) -> bool {
        use tulgey_media::Content as Is;
        match (self.exhibit.kind, content) {
            (Kind::Model, Is::Model(_)) => self.exhibit.content.upright().is_some(),
            (Kind::Picture, Is::Picture(_)) | (Kind::Pdf, Is::Pages(_)) => true,
            (Kind::Sound, Is::Sound(_)) => true,
            _ => false,
        }
    }
}

/// What one frame's exhibits are drawn with.
pub(crate) struct Easel<'a, 'b> {
    pub(crate) painter: &'a mut Painter<'b>,
    /// What is on its way to the GPU, each with how urgent it is.
    pub(crate) coming: Few<(u32, Model)>,
    pub(crate) visit: &'a Visit,
    pub(crate) supply: &'a dyn Supply,
    pub(crate) head: Pose,
    /// A photograph draws everything, however long its upload takes.
    pub(crate) is_hurried: bool,
    pub(crate) highlight: &'a dyn Fn(ObjectId) -> Option<Highlight>,
    pub(crate) selected: Option<ObjectId>,
    /// The buttons that are pointed at, and the window that one more press would close.
    pub(crate) pointed: [Option<(ObjectId, Button)>; 2],
    pub(crate) closing: Option<ObjectId>,
    /// Who is writing in which note.
    pub(crate) scribes: &'a [Scribe],
    /// What has gone to drawings.
    pub(crate) draws_taken: usize,
    /// How much of the budget for models is this space's.
    pub(crate) share: f32,
    pub(crate) veil: &'a dyn Fn(ObjectId) -> Veil,
    /// Set when something is on its way.
    pub(crate) is_waiting: bool,
}

impl Easel<'_, '_> {
    /// Whether it can be drawn now. If not, it is on its way to the GPU.
    fn is_ready(&mut self, model: &Model, urgency: u32) -> bool {
        let is_ready = self.is_hurried || model.is_uploaded();
        self.coming.extend((!is_ready).then(|| (urgency, model.clone())));
        is_ready
    }
}

#[derive(Default)]
pub(crate) struct Gallery {
    /// All in the person's space, with those that look largest first.
    pub(crate) placed: Vec<Placed>,
    panes: HashMap<ObjectId, windows::Pane>,
    sounds: sounds::Sounds,
}

impl Gallery {
    pub(crate) fn get(&self, id: ObjectId) -> Option<&Placed> {
        self.placed.iter().find(|placed| placed.exhibit.id == id)
    }

    fn shown(&self) -> &[Placed] {
        &self.placed[..self.placed.len().min(MOST_SHOWN)]
    }

    /// Finds where each exhibit is, and asks for its file.
    pub(crate) fn hang(&mut self, visit: &Visit, supply: &dyn Supply, viewer: Vec3) {
        let (here, setting) = (visit.space(), visit.ground().map(|ground| ground.setting));
        self.placed.clear();
        let toured = if let Some(Setting::Inside { model, .. }) = setting {
            Some(visit.root_of(model))
        } else {
            None
        };
        let toured =
            toured.and_then(|id| Some((id, visit.things.get(&id).filter(|it| it.space != here)?)));
        for (root, shown) in visit.seen().chain(toured) {
            for part in shown.thing.parts.iter() {
                let Some(exhibit) = &part.exhibit else { continue };
                let inside_from_file = match setting {
                    Some(Setting::Inside { model, origin }) if model == exhibit.id => {
                        exhibit.content.upright().map(|it| it.inside_from_file(origin))
                    }
                    _ if shown.space == here => None,
                    _ => continue,
                };
                let (pose, size) = (shown.pose * part.thing_from_part, part.object.size);
                let distance = inside_from_file.map_or(pose.position.distance(viewer), |_| 0.0);
                self.placed.push(Placed {
                    exhibit: exhibit.clone(),
                    root,
                    pose,
                    size,
                    color: part.object.color.0,
                    inside_from_file,
                    looks: size.length() / distance.max(size.length() / 4.0),
                    supplied: None,
                });
            }
        }
        let order = |it: &Placed| (std::cmp::Reverse(it.looks.to_bits()), it.exhibit.id);
        self.placed.sort_unstable_by_key(order);
        for placed in self.placed.iter_mut().take(MOST_SHOWN) {
            placed.supplied = placed.exhibit.content.file().map(|it| supply.file(it, placed.looks));
        }
    }

    pub(crate) fn draw(&mut self, easel: &mut Easel<'_, '_>) {
        let (shown, rest) = self.placed.split_at(self.shown().len());
        self.panes.retain(|id, _| shown.iter().any(|placed| placed.exhibit.id == *id));
        let mut allowance = windows::Allowance::default();
        for placed in shown {
            easel.is_waiting |=
                matches!(placed.supplied, Some(Supplied::Arriving(_) | Supplied::Opening));
            if let Some(window) = placed.window() {
                let pane = self.panes.entry(placed.exhibit.id).or_default();
                pane.draw(placed, &window, &mut allowance, easel);
            }
        }
        models::draw(shown, allowance.draws_taken() + easel.draws_taken, easel);
        for placed in rest.iter().filter(|placed| !placed.is_place()) {
            match placed.window().filter(|it| it.kind.is_opening()) {
                Some(window) => openings::draw_bare(placed, &window, easel),
                None => {
                    easel.painter.blank(placed.pose, placed.size, (easel.highlight)(placed.root))
                }
            }
        }
    }
}
