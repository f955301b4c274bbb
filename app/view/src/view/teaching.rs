//! Notices what a newcomer has done, and shows them the next lesson.

use tulgey_scene::Pose;
use tulgey_world::{Kind, Setting, SpaceId};

use super::{Input, View};
use crate::lessons::{Lesson, Lessons, Means};
use crate::menu::Lobby;
use crate::tools::Tool;

impl View {
    fn is_doing(&mut self, lesson: Lesson, head: Pose) -> bool {
        match lesson {
            Lesson::Move => self.lessons.has_walked(head.position),
            Lesson::Throw => self.grabbers.iter().any(|it| it.held().is_some()),
            Lesson::Menu => {
                self.is_menu_open() && self.preferences.learnt & Lesson::Move.bit() != 0
            }
            Lesson::Build => {
                matches!(self.kit.tool(), Tool::Make(_) | Tool::Pen) && self.kit.is_busy()
            }
            Lesson::Script => self.visits[0].lively().any(|(_, it)| it.thing.is_scripted),
            Lesson::Bring => self
                .gallery
                .placed
                .iter()
                .any(|it| matches!(it.exhibit.kind, Kind::Model | Kind::Picture | Kind::Pdf)),
            Lesson::Invite => self.has_company(),
        }
    }

    /// Call it after the world has been drawn.
    pub(super) fn teach(&mut self, input: Input<'_>, lobby: &Lobby, head: Pose, dt: f32) {
        let visit = &self.visits[0];
        let is_at_home = lobby.here.is_hosted
            && visit.space() == SpaceId::HOME
            && visit.ground().is_some_and(|it| matches!(it.setting, Setting::Island { .. }));
        if !is_at_home || !input.is_attended() || self.preferences.learnt == Lesson::ALL_LEARNT {
            return self.lessons = Lessons::default();
        }
        for lesson in Lesson::ALL {
            if self.preferences.learnt & lesson.bit() == 0 && self.is_doing(lesson, head) {
                self.preferences.learnt |= lesson.bit();
            }
        }
        let means = match input {
            Input::Headset { tracking, .. }
                if tracking.hands.iter().flatten().all(|it| it.joints.is_some()) =>
            {
                Means::BareHands
            }
            Input::Headset { .. } => Means::Controllers,
            _ => Means::Desk,
        };
        // Its time stands while a panel is in front of it.
        let dt = if self.shell.is_showing() { 0.0 } else { dt };
        let floor = |at| self.visits[0].ground().map_or(0.0, |ground| ground.floor(at));
        if let Some((lesson, post)) =
            self.lessons.follow(&mut self.preferences.learnt, (head, dt), floor)
        {
            let text =
                words!("{} of {}\n{}", lesson as u8 + 1, Lesson::ALL.len(), lesson.words(means));
            self.look.painter(self.output.scene.space_mut(0), head.position).signpost(&text, post);
        }
    }
}
