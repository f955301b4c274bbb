//! Draws what only this person sees: their hands, panels and notices.

use std::time::Duration;

use glam::{Affine3A, Vec3};
use tulgey_scene::{Pose, Scene, Tracking};
use tulgey_teatime::Role;
use tulgey_world::Remark;

use super::{Input, View};
use crate::brief::{Few, Words};
use crate::desk::{self, Desk};
use crate::draw::{self, OwnHand};

use crate::look::{Lamp, Side};
use crate::talk::Microphone;

const HOW_TO_HOLD: &str = "Point and squeeze or pinch to pick things up.";
const ONLY_WATCHING: &str = "You are watching, and nobody sees or hears you.";
const HOW_TO_GET_ABOUT: &str = "To move, push a stick forward, or hold a pinch on the ground. For the menu, press its button or look at your open palm.";
const WELCOME_FOR: Duration = Duration::from_secs(15);

/// From the head to the microphone's lamp: always in sight, and never in the way.
const LAMP: Vec3 = Vec3::new(-0.32, -0.16, -0.6);
const FIGURES: Vec3 = Vec3::new(0.0, 0.27, -0.6);
/// A bubble can be read within this distance, and this angle of straight ahead.
const BUBBLE_M: f32 = 12.0;
const BUBBLE_RADIANS: f32 = 0.7;

fn with_name(remark: &Remark) -> Words {
    words!("{}: {}", remark.name, draw::on_one_line(&remark.text))
}

impl View {
    fn lamp(&self, ready: &str) -> Lamp {
        let level = (self.talk.microphone == Microphone::Live).then_some(self.talk.report.level);
        Lamp { words: self.talk.words(ready), level }
    }

    /// The newest remark by somebody else whose bubble is out of sight.
    pub(crate) fn unseen_remark(&self, head: Pose) -> Option<Words> {
        let visit = &self.visits[0];
        let is_seen = |remark: &Remark| {
            let to = visit.figures.get(&remark.by).map(|it| it.shown.head.position - head.position);
            let is_here =
                visit.figures.get(&remark.by).is_some_and(|it| it.shown.space == visit.space());
            to.filter(|_| is_here).is_some_and(|to| {
                to.length() < BUBBLE_M && to.angle_between(head.forward()) < BUBBLE_RADIANS
            })
        };
        visit.fresh_remarks().find(|it| it.by != visit.me && !is_seen(it)).map(with_name)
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
            if self.preferences.shows_figures {
                overlay.figures(&self.figures);
            }
            let mut remarks: Few<_> = self.visits[0].fresh_remarks().map(with_name).collect();
            // The palette stands where remarks do, so the newest goes to the top.
            let covered = self.shell.covered_share;
            let newest = (covered > 0.0).then(|| remarks.drain(..).next()).flatten();
            overlay.corner([self.notices.status.word().into()].into_iter().chain(remarks));
            let text = self.notices.text().or(self.talk.complaint(now)).or(newest.as_deref());
            text.into_iter().for_each(|text| overlay.notice(text, covered));
            if desk.help && !self.shell.has_bar() && !self.shell.palette.is_open {
                let role = self.visits[0].standing.role.unwrap_or(Role::Editor);
                overlay.key_help(&desk::keys(self.preferences.steer_by_cursor, role));
            }
        }
    }

    fn draw_in_headset(&mut self, tracking: &Tracking, dt: f32, now: Duration) {
        if let Some(role) = self.visits[0].standing.role
            && !std::mem::replace(&mut self.welcomed, true)
            && !self.lessons.is_shown()
        {
            let first = if role == Role::Viewer { ONLY_WATCHING } else { HOW_TO_HOLD };
            self.notices.say(format!("{first} {HOW_TO_GET_ABOUT}"), now + WELCOME_FOR);
        }
        let space_from_stage = self.body.space_from_stage();
        let (head, color) =
            (space_from_stage * tracking.stage_from_head, draw::color_of(&self.visits[0]));
        let (lamp, remark) = (self.lamp("Push to talk"), self.unseen_remark(head));
        let Scene { own, spaces, .. } = &mut self.output.scene;
        self.shell.draw(own, space_from_stage.scaled(Vec3::ONE));
        let mut painter = self.look.painter_on(own, &mut spaces[0].joints, head.position);
        let in_sight = tracking.stage_from_head * Pose::looking(LAMP, LAMP);
        painter.lamp(&lamp, space_from_stage * self.shell.above_menu().unwrap_or(in_sight));
        if self.preferences.shows_figures {
            painter.figures(&self.figures, head * Pose::looking(FIGURES, FIGURES));
        }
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
                Some(progress) => painter.badge(&words!("Menu · {status}"), at, progress),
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
}
