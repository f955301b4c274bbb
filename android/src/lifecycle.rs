//! The activity's life as a plain state machine, and the links that arrive during it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    Resume,
    Pause,
    Destroy,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Stage {
    #[default]
    Behind,
    InFront,
    Destroyed,
}

#[derive(Default)]
pub(crate) struct Lifecycle {
    stage: Stage,
    /// Android pauses an activity to give it an intent, so only then can there be a new link.
    has_returned: bool,
    last_link: Option<String>,
}

impl Lifecycle {
    /// `link` is the one that the task has now, which isn't news.
    pub(crate) fn new(link: Option<String>) -> Self {
        Self { last_link: link, ..Self::default() }
    }

    pub(crate) fn stage(&self) -> Stage {
        self.stage
    }

    pub(crate) fn handle(&mut self, event: Event) {
        self.stage = match (self.stage, event) {
            (Stage::Destroyed, _) | (_, Event::Destroy) => Stage::Destroyed,
            (_, Event::Pause) => Stage::Behind,
            (_, Event::Resume) => Stage::InFront,
        };
        self.has_returned |= event == Event::Resume;
    }

    /// The link that has come since the last call. Waking up looks like the same link again, so
    /// only a different one counts.
    pub(crate) fn new_link(&mut self, current: impl FnOnce() -> Option<String>) -> Option<String> {
        if !std::mem::take(&mut self.has_returned) {
            return None;
        }
        let link = current();
        let previous = std::mem::replace(&mut self.last_link, link.clone());
        link.filter(|link| previous.as_ref() != Some(link))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_can_be_undone_and_the_end_cannot() {
        let mut lifecycle = Lifecycle::default();
        let stages = [Event::Resume, Event::Pause, Event::Resume, Event::Destroy, Event::Resume]
            .map(|event| {
                lifecycle.handle(event);
                lifecycle.stage()
            });
        let (front, behind, destroyed) = (Stage::InFront, Stage::Behind, Stage::Destroyed);
        assert_eq!(stages, [front, behind, front, destroyed, destroyed]);
    }

    #[test]
    fn a_link_is_opened_once_and_not_again_on_waking() {
        let mut lifecycle = Lifecycle::new(Some("first".into()));
        let opened =
            [Some("first"), Some("second"), Some("second"), None, Some("second")].map(|link| {
                lifecycle.handle(Event::Pause);
                lifecycle.handle(Event::Resume);
                lifecycle.new_link(|| link.map(String::from)).is_some()
            });
        assert_eq!(opened, [false, true, false, false, true]);
        assert_eq!(lifecycle.new_link(|| panic!("Android is asked in every frame")), None);
    }
}
