//! One person's view: a frame's input goes in, and a scene and its sound come out.

mod building;
mod crossing;
mod going;
mod hearing;
mod linking;
mod panels;
mod people;
mod places;
mod scripting;
mod showing;
mod steering;
mod stray_keys;
mod teaching;
mod working;
mod worlds;

use std::path::PathBuf;

use std::time::Duration;

use egui::{CursorIcon, PlatformOutput};
use glam::Vec3;
use tulgey_scene::{EquipmentReport, EquipmentWish, Eye, Pose, Scene, Soundscape, Tracking};
use tulgey_world::{ObjectId, PersonId};

use crate::alignment::Alignment;
use crate::body::Body;
use crate::desk::{Desk, Seat};
use crate::gallery::Gallery;
use crate::grab::{Grabber, Reach};
use crate::lessons::Lessons;
use crate::lettering::{Lettering, Typeface};
use crate::look::{Bakery, Look};
use crate::menu::{Lobby, Request};
use crate::news::Mailbox;
use crate::notices::Notices;
use crate::playing::Player;
use crate::pointer::Pointer;
use crate::portals::{Openings, Portals, Survey};
use crate::preferences::Preferences;
use crate::presence::Presence;
use crate::riding::Ride;
use crate::shell::Shell;
use crate::supply::Supply;
use crate::talk::Talk;
use crate::tools::{Kit, Tool};
use crate::travel::Travel;
use crate::visit::{Post, Visit};
use crate::window::Zone;
use crate::writing::Writer;
use going::Whereabouts;
use stray_keys::StrayKeys;
use working::Work;

/// After a longer pause than this, nobody walks or turns on for all of it.
const LONGEST_FRAME_S: f32 = 0.5;
const SAID_FOR: Duration = Duration::from_secs(8);
/// A long sentence stays until it can have been read.
const A_LETTER: Duration = Duration::from_millis(80);

#[derive(Clone, Copy)]
pub enum Input<'a> {
    Headset {
        tracking: &'a Tracking,
        /// The stage has moved, so the change in each pose is no movement.
        recentred: bool,
        offers_passthrough: bool,
        /// False while the runtime says that nobody has it on.
        worn: bool,
    },
    Desk(&'a Desk),
    /// The headset is off. Hands let go, and the avatar soon fades.
    Away,
}

impl Input<'_> {
    pub(crate) fn is_attended(self) -> bool {
        !matches!(self, Self::Away | Self::Headset { worn: false, .. })
    }
}

#[derive(Default)]
pub struct Output {
    pub scene: Scene,
    pub sound: Soundscape,
    pub equipment: EquipmentWish,
    /// A window's camera.
    pub eye: Option<Eye>,
    /// How hard each hand should buzz, from 0 to 1.
    pub pulses: [f32; 2],
    /// The cursor, clipboard and input method that a window should have.
    pub window: PlatformOutput,
    /// What has been asked for in this frame.
    pub requests: Vec<Request>,
}

pub struct View {
    look: Look,
    lettering: Lettering,
    /// The worlds that are in sight. The person stands in the first.
    pub(crate) visits: Vec<Visit>,
    pub(crate) preferences: Preferences,
    /// As they were last asked to be remembered.
    remembered: Preferences,
    told: people::Told,
    pub(crate) shell: Shell,
    body: Body,
    whereabouts: Whereabouts,
    pub(crate) gallery: Gallery,
    pub(crate) work: Work,
    bakery: Bakery,
    pub(crate) portals: Portals,
    openings: Openings,
    pub(crate) kit: Kit,
    pub(crate) writer: Option<Writer>,
    player: Player,
    ride: Ride,
    stray_keys: StrayKeys,
    photo_due: Option<Duration>,
    /// Where each hand points: an origin and a direction.
    rays: [Option<[Vec3; 2]>; 2],
    is_waiting: bool,
    alignment: Alignment,
    seat: Seat,
    pub(crate) grabbers: [Grabber; 2],
    travels: [Travel; 2],
    /// How dark the edge of sight is, from 0 to 1.
    vignette: f32,
    pub(crate) notices: Notices,
    pub(crate) talk: Talk,
    welcomed: bool,
    last_frame: Option<Duration>,
    /// What the others were last told, when, and how often they have been.
    presented: Option<(Presence, Duration, u32)>,
    people_seen: usize,
    lessons: Lessons,
    /// The share of the budget for models that may be spent.
    detail: f32,
    figures: String,
    survey: Survey,
    /// As it is in this frame, for mirrors.
    presence: Option<Presence>,
    pub(crate) output: Output,
}

impl View {
    /// A view from within the world whose news comes to `mailbox`.
    pub fn new(
        me: PersonId,
        mailbox: Mailbox,
        post: impl Post + Supply + 'static,
        preferences: Preferences,
    ) -> Self {
        let lettering = Lettering::default();
        let (visits, body, whereabouts, alignment, seat, grabbers, travels) = Default::default();
        let (gallery, work, bakery, kit, writer, photo_due, rays, is_waiting) = Default::default();
        let (vignette, notices, talk, welcomed, last_frame, presented, output) = Default::default();
        let (look, shell, remembered) =
            (Look::new(lettering.clone()), Shell::new(&lettering), preferences.clone());
        let mut view = Self {
            look,
            lettering,
            visits,
            preferences,
            remembered,
            told: people::Told::default(),
            shell,
            body,
            whereabouts,
            gallery,
            work,
            bakery,
            portals: Portals::default(),
            openings: Openings::default(),
            presence: None,
            kit,
            writer,
            player: Player::default(),
            ride: Ride::default(),
            stray_keys: StrayKeys::default(),
            photo_due,
            rays,
            is_waiting,
            alignment,
            seat,
            grabbers,
            travels,
            vignette,
            notices,
            talk,
            welcomed,
            last_frame,
            presented,
            people_seen: 0,
            lessons: Lessons::default(),
            detail: 1.0,
            figures: String::new(),
            survey: Survey::default(),
            output,
        };
        view.enter(me, mailbox, post);
        view
    }

    /// What the view knows of the speaker and the microphone. Keep it up to date.
    pub fn equipment(&mut self) -> &mut EquipmentReport {
        &mut self.talk.report
    }

    pub fn preferences(&self) -> &Preferences {
        &self.preferences
    }

    /// From 0 to 1. With less, models are drawn with fewer triangles and draws.
    pub fn set_detail(&mut self, share: f32) {
        self.detail = share;
    }

    /// What a person who has asked for figures is shown. Keep it up to date.
    pub fn figures(&mut self) -> &mut String {
        &mut self.figures
    }

    /// The last frame's.
    pub fn scene(&self) -> &Scene {
        &self.output.scene
    }

    pub fn close_menu(&mut self) {
        self.shell.menu.close();
    }

    pub fn is_menu_open(&self) -> bool {
        self.shell.menu.is_open
    }

    /// What to do with files that have been dropped on the window. The menu makes way for them.
    pub fn take_drop(&mut self, paths: Vec<PathBuf>) -> Request {
        let replacing = self.shell.menu.replacing();
        self.shell.menu.close();
        match replacing {
            Some(id) => Request::Replace(id, paths),
            None => Request::Bring(paths),
        }
    }

    /// Says what is under way. Unlike [`say`](Self::say), it doesn't interrupt the menu.
    pub fn mention(&mut self, text: String) {
        self.notices.say(text, Duration::MAX);
    }

    /// Whether a folder's files are in sight.
    pub fn is_browsing(&self) -> bool {
        self.shell.menu.is_browsing()
    }

    /// Whether keys are being typed into the menu, a note, a live screen or a scripted thing.
    pub fn wants_keys(&self) -> bool {
        self.shell.wants_keys() || self.is_typing_in_world()
    }

    fn is_typing_in_world(&self) -> bool {
        self.typed_into().is_some()
            || self.player.keys_to.is_some()
            || self.stray_keys.ignored_until.is_some()
    }

    /// The note or the live screen that keys go to.
    fn typed_into(&self) -> Option<ObjectId> {
        self.operated().or(self.writer.as_ref().filter(|_| !self.is_menu_open()).map(|it| it.note))
    }

    pub fn show_nearby_worlds(&mut self) {
        self.shell.menu.open_on_nearby();
    }

    /// Whether anyone else is in this world.
    pub fn has_company(&self) -> bool {
        self.visits[0].company.people.len() > 1
    }

    /// Says what quitting would cost. False if that is being shown already.
    pub fn ask_before_quitting(&mut self) -> bool {
        self.shell.menu.open_on_quitting()
    }

    /// Shows a sentence where the person is looking: in the menu if that is open. An empty one
    /// takes the last away.
    pub fn say(&mut self, text: String) {
        self.notices.hush();
        if text.is_empty() {
            return;
        }
        if self.is_menu_open() {
            self.shell.menu.message = Some(text);
        } else {
            let until =
                self.last_frame.unwrap_or_default() + SAID_FOR.max(A_LETTER * text.len() as u32);
            self.notices.say(text, until);
        }
    }

    /// The letters that have come up and that our typeface lacks. Each is given once.
    pub fn wanted_letters(&self) -> Vec<char> {
        self.lettering.take_wanted()
    }

    pub fn add_typeface(&mut self, typeface: Typeface) {
        self.lettering.add(typeface);
    }

    /// `now` is when the frame will be seen, on a clock that never goes back.
    pub fn frame(&mut self, now: Duration, input: Input<'_>, lobby: &Lobby) -> &mut Output {
        let dt = now.saturating_sub(self.last_frame.replace(now).unwrap_or(now)).as_secs_f32();
        self.visits.iter_mut().for_each(|visit| visit.read_news(dt, false));
        self.catch_stray_keys(input, now);
        self.output.requests.clear();
        self.keep_place();
        self.follow_company();
        let step = dt.min(LONGEST_FRAME_S);
        self.work_panels(input, lobby, now, step);
        self.talk.update(input, &self.visits[0], &mut self.preferences, now);
        let is_watched = self.shell.menu.is_on_sound() && input.is_attended();
        self.output.equipment = self.talk.wish(&self.visits[0], &self.preferences, is_watched);
        let (stage_from_head, pointers) = self.steer(input, step);
        let space_from_stage = self.body.space_from_stage();
        let head = space_from_stage * stage_from_head;

        if input.is_attended() {
            self.whereabouts.stage_from_head = stage_from_head;
            self.whereabouts.is_at_desk = matches!(input, Input::Desk(_));
        }
        let free = [0, 1].map(|side| pointers[side].as_ref().filter(|_| self.is_free(side, input)));
        self.rays = free.map(|it| it.map(|it| [it.aim.position, it.aim.forward()]));
        let left = [0, 1].map(|side| self.kit.leaves(side, free[side]?));
        for (index, pointer) in (0..).zip(left) {
            let side = usize::from(index);
            // Choosing a spot or placing a caret picks nothing up.
            let can_grab = self.work.picking.is_none()
                && (self.grabbers[side].held().is_some() || !self.is_on_my_note(side));
            let pointer = pointer.map(|it| Pointer { pressed: it.pressed && can_grab, ..it });
            let reach = Reach { head: head.position, doorways: &self.portals.doorways };
            let taken = self.grabbers[side].update(
                index,
                pointer.as_ref(),
                reach,
                &mut self.visits[0],
                now,
            );
            taken.into_iter().for_each(|id| self.grabbers[1 - side].hand_over(id));
            if taken.is_some() && self.grabbers[side].tool().is_some() {
                self.has_taken_up_tool();
            }
        }

        self.portals
            .luggage
            .retain_mut(|it| it.follow(&left, &mut self.grabbers, &mut self.visits, now));
        self.work_tools(input, free, now);
        self.work_exhibits(input, left.each_ref().map(Option::as_ref), now);
        self.stray_keys.target = self.typed_into();
        self.visits[0].send_edits(now);
        for held in self.grabbers.iter().filter_map(Grabber::held) {
            self.visits[0].things.stir(held.id);
        }
        for (index, visit) in self.visits.iter_mut().enumerate() {
            let hands = if index == 0 { &self.grabbers[..] } else { &[] };
            visit.place_things(dt, |id| hands.iter().find_map(|grabber| grabber.leads(id, now)));
        }
        self.play(input, left.each_ref().map(Option::as_ref));
        self.lend_things(head.position);
        self.hang(0, None, head.position);
        self.look_for_newcomer(head);
        self.notices.update(&mut self.visits[0], lobby, now);
        self.present(input, head, &pointers, now);
        let see_through = matches!(input, Input::Headset { offers_passthrough: true, .. })
            && self.preferences.passthrough;
        self.draw_world(space_from_stage, head, see_through, false);
        self.teach(input, lobby, head, step);
        self.draw_own(input, step, now);
        let is_rapping = self.shell.rapping.is_due(&lobby.callers, now);
        self.listen(head, is_rapping);
        self.output.pulses = [0, 1].map(|side| self.grabbers[side].pulse);
        let mouse = &self.grabbers[1];
        self.output.window.cursor_icon = match mouse.target.exhibit.and_then(|(_, zone)| zone) {
            _ if self.work.spots[1].is_some() || mouse.tool().is_some() => CursorIcon::Crosshair,
            _ if self.is_on_my_note(1) => CursorIcon::Text,
            _ if self.kit.tool() != Tool::Move && self.kit.point(1).is_some() => {
                CursorIcon::Crosshair
            }
            _ if mouse.target.id.is_none() => self.output.window.cursor_icon,
            Some(Zone::Surface) => CursorIcon::Default,
            Some(Zone::Button(_)) => CursorIcon::PointingHand,
            Some(Zone::Side) => CursorIcon::ResizeHorizontal,
            Some(Zone::Corner) => CursorIcon::ResizeNwSe,
            _ if mouse.held().is_some() => CursorIcon::Grabbing,
            _ if mouse.target.is_for_script(&self.visits[0]) => CursorIcon::PointingHand,
            _ => CursorIcon::Grab,
        };
        &mut self.output
    }

    /// The world exactly as it is now, for a camera at `viewer`. The scene's stage is the space.
    pub fn photograph(&mut self, viewer: Pose) -> &Scene {
        for visit in &mut self.visits {
            // A second settles all smoothing, and is too short for anyone to fade.
            visit.read_news(1.0, true);
            visit.place_things_exactly();
        }
        self.visits[0].keep_up(false);
        self.lend_things(viewer.position);
        self.hang(0, None, viewer.position);
        self.draw_world(Pose::IDENTITY, viewer, false, true);
        &self.output.scene
    }

    /// Whether the last frame or photograph lacked something that is on its way.
    pub fn is_waiting(&self) -> bool {
        self.is_waiting
    }

    /// Whether a hand, or the mouse, may act on the world.
    fn is_free(&self, side: usize, input: Input<'_>) -> bool {
        let wanted = self.preferences.uses(side) && self.alignment.prompt().is_none();
        !self.shell.claims[side].is_on_panel() && (wanted || matches!(input, Input::Desk(_)))
    }
}
