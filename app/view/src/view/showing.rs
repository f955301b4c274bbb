//! Fills a frame's scene and soundscape.

use std::time::Duration;

use glam::{Affine3A, Vec3};
use tulgey_scene::{Impact, Panning, Pass, Pose, Timbre, Tracking};
use tulgey_world::{Remark, Sound};

use super::{Input, View};
use crate::desk::{self, Desk};
use crate::draw::{self, OwnHand};
use crate::gallery::Easel;
use crate::look::{Highlight, Lamp, Side};
use crate::talk::Microphone;
use crate::window::Zone;
use crate::writing::Scribe;

const WELCOME: &str = "Point and squeeze or pinch to pick things up. To move, push a stick forward, or hold a pinch on the ground. For the menu, press its button or look at your open palm.";
const WELCOME_FOR: Duration = Duration::from_secs(15);

/// From the head to the microphone's lamp: always in sight, and never in the way.
const LAMP: Vec3 = Vec3::new(-0.32, -0.16, -0.6);
/// A bubble can be read within this distance, and this angle of straight ahead.
const BUBBLE_M: f32 = 12.0;
const BUBBLE_RADIANS: f32 = 0.7;

fn with_name(remark: &Remark) -> String {
    format!("{}: {}", remark.name, draw::on_one_line(&remark.text))
}

impl View {
    fn lamp(&self, ready: &str) -> Lamp {
        let level = (self.talk.microphone == Microphone::Live).then_some(self.talk.report.level);
        Lamp { words: self.talk.words(ready), level }
    }

    /// The newest remark by somebody else whose bubble is out of sight.
    pub(crate) fn unseen_remark(&self, head: Pose) -> Option<String> {
        let visit = &self.visits[0];
        let is_seen = |remark: &Remark| {
            let to = visit.figures.get(&remark.by).map(|it| it.shown.head.position - head.position);
            to.is_some_and(|to| {
                to.length() < BUBBLE_M && to.angle_between(head.forward()) < BUBBLE_RADIANS
            })
        };
        visit.fresh_remarks().find(|it| it.by != visit.me && !is_seen(it)).map(with_name)
    }

    pub(super) fn draw_world(
        &mut self,
        space_from_stage: Pose,
        head: Pose,
        see_through: bool,
        is_hurried: bool,
    ) {
        let (scene, visit, viewer) = (&mut self.output.scene, &self.visits[0], head.position);
        self.look.begin_frame();
        scene.clear();
        (scene.time_s, scene.see_through) = (visit.clock.shown_s(), see_through);
        scene.passes.push(Pass::new(0, space_from_stage));
        scene.space_mut(0);
        let (space, Some(ground)) = (&mut scene.spaces[0], visit.ground()) else { return };
        if see_through {
            space.light = ground.scenery.light();
        } else {
            ground.scenery.draw(space, visit.clock.shown_s(), viewer);
        }
        let painter = &mut self.look.painter(space, viewer);
        // A photograph is hurried, and leaves out what only this person sees.
        let (own, bench) = (!is_hurried, &self.kit.bench);
        let highlight = |id| match bench.selection.contains(&id) {
            _ if is_hurried && self.last_frame.is_some() => None,
            true => Some(Highlight::HeldByMe),
            false => draw::highlight(id, visit, &self.grabbers),
        };
        draw::things(visit, &highlight, &mut self.bakery, painter);
        let lamps = draw::scripted(visit, viewer, painter);
        draw::marks(
            visit,
            &[[viewer, head.forward()]]
                .into_iter()
                .chain(self.rays.into_iter().flatten())
                .collect::<Vec<_>>(),
            &mut self.bakery,
            painter,
        );
        let draws_taken = self.bakery.draw(painter);
        draw::people(visit, painter);
        self.work.spots.into_iter().flatten().for_each(|at| painter.dot(at, draw::color_of(visit)));
        bench.guides.iter().filter(|_| own).for_each(|guide| painter.guide(guide));
        let scribes = Scribe::all(visit, self.writer.as_ref());
        let mut easel = Easel {
            painter,
            coming: Vec::new(),
            visit,
            supply: &*visit.supply,
            head,
            is_hurried,
            highlight: &highlight,
            scribes: &scribes,
            draws_taken,
            selected: self.work.selected,
            pointed: self.grabbers.each_ref().map(|grabber| match grabber.target.exhibit? {
                (id, Some(Zone::Button(button))) => Some((id, button)),
                _ => None,
            }),
            closing: self.work.closing.map(|(id, _)| id),
            is_waiting: false,
        };
        self.gallery.draw(&mut easel);
        self.is_waiting = easel.is_waiting || !easel.coming.is_empty();
        easel.coming.sort_by_key(|(urgency, _)| std::cmp::Reverse(*urgency));
        scene.coming.extend(easel.coming.into_iter().map(|(_, model)| model));
        scene.spaces[0].lamps = lamps;
    }

    /// Draws what only this person sees.
    pub(super) fn draw_own(&mut self, input: Input<'_>, dt: f32, now: Duration) {
        match input {
            Input::Desk(desk) => self.draw_over_window(desk, now),
            Input::Headset { tracking, .. } => self.draw_in_headset(tracking, dt, now),
            Input::Away => {}
        }
    }

    fn draw_over_window(&mut self, desk: &Desk, now: Duration) {
        let (lamp, batches) = (self.lamp("Hold V to talk"), &mut self.output.scene.overlay);
        self.shell.draw(batches, Affine3A::IDENTITY);
        let mut overlay = self.look.overlay(batches, desk.size, desk.scale);
        overlay.lamp(&lamp);
        // Text would show through a panel.
        if !self.shell.is_showing() {
            let mut remarks: Vec<_> = self.visits[0].fresh_remarks().map(with_name).collect();
            // The palette stands where remarks do, so the newest goes to the top.
            let covered = self.shell.covered_share;
            let newest = (covered > 0.0).then(|| remarks.drain(..).next()).flatten();
            overlay.corner([self.notices.status.word().to_owned()].into_iter().chain(remarks));
            let text = self.notices.text().or(self.talk.complaint(now)).or(newest.as_deref());
            text.into_iter().for_each(|text| overlay.notice(text, covered));
            if desk.help && !self.shell.has_bar() && !self.shell.palette.is_open {
                overlay.key_help(&desk::keys(self.preferences.steer_by_cursor));
            }
        }
    }

    fn draw_in_headset(&mut self, tracking: &Tracking, dt: f32, now: Duration) {
        if !std::mem::replace(&mut self.welcomed, true) {
            self.notices.say(WELCOME.into(), now + WELCOME_FOR);
        }
        let space_from_stage = self.body.space_from_stage();
        let (head, color) =
            (space_from_stage * tracking.stage_from_head, draw::color_of(&self.visits[0]));
        let (lamp, remark) = (self.lamp("Push to talk"), self.unseen_remark(head));
        let space = self.output.scene.space_mut(0);
        self.shell.draw(&mut space.batches, space_from_stage.scaled(Vec3::ONE));
        let mut painter = self.look.painter(space, head.position);
        let in_sight = tracking.stage_from_head * Pose::looking(LAMP, LAMP);
        painter.lamp(&lamp, space_from_stage * self.shell.above_menu().unwrap_or(in_sight));
        for (index, side) in [Side::Left, Side::Right].into_iter().enumerate() {
            let Some(hand) = &tracking.hands[index] else { continue };
            let (grabber, travel, to_panel) =
                (&self.grabbers[index], &self.travels[index], self.shell.claims[index].distance);
            let aim = space_from_stage * hand.stage_from_aim;
            let to_panel =
                to_panel.or(self.kit.point(index).map(|point| point.distance(aim.position)));
            draw::own_hand(
                &OwnHand { side, hand, grabber, travel, to_panel },
                space_from_stage,
                color,
                &mut painter,
            );
        }
        if self.alignment.prompt().is_some() {
            let reaches = tracking.hands.iter().flatten().map(|hand| hand.reach);
            reaches
                .chain(self.alignment.first(tracking))
                .for_each(|at| painter.dot(space_from_stage * at, color));
        }
        if let Some(badge) = self.shell.wrist.badge {
            let (status, at) = (self.notices.status.word(), space_from_stage * badge.at);
            match badge.progress {
                Some(progress) => painter.badge(&format!("Menu · {status}"), at, progress),
                None => painter.badge(status, at, 0.0),
            }
        }
        let place = space_from_stage * self.notices.place(tracking.stage_from_head, dt);
        let texts = [
            self.alignment.prompt(),
            self.talk.complaint(now),
            self.notices.text(),
            remark.as_deref(),
        ];
        if let Some(text) = texts.into_iter().flatten().next().filter(|_| !self.shell.is_showing())
        {
            painter.notice(text, place);
        }
        painter.vignette(head, self.vignette);
    }

    pub(super) fn listen(&mut self, head: Pose, is_rapping: bool) {
        let (sound, visit) = (&mut self.output.sound, &self.visits[0]);
        let outdoors = visit.ground().filter(|_| !self.output.scene.see_through);
        sound.space_from_head = head;
        sound.ambience = outdoors.map(|ground| ground.ambience(head.position)).unwrap_or_default();
        sound.panning =
            if self.preferences.loudspeakers { Panning::Stereo } else { Panning::Binaural };
        sound.talkers.clear();
        sound.talkers.extend(self.talk.talkers(visit, self.alignment.anchor(), &self.preferences));
        self.gallery.play(visit.clock.shown_s(), &*visit.supply, &mut sound.playing);
        sound.impacts.clear();
        let rap = Impact { at: head * Vec3::NEG_Z, timbre: Timbre::Knock, speed: 3.0, size: 0.6 };
        sound.impacts.extend(is_rapping.then_some(rap));
        for impact in visit.impacts.iter().filter(|it| it.space == visit.space()) {
            let timbre = match impact.sound {
                Sound::Block => Timbre::Knock,
                Sound::Ball => Timbre::Clack,
                Sound::Turf => Timbre::Thud,
                Sound::Water => Timbre::Splash,
                Sound::Chime(semitones) => Timbre::Chime(semitones),
            };
            sound.impacts.push(Impact {
                at: impact.at,
                timbre,
                speed: impact.speed,
                size: impact.size,
            });
        }
    }
}
