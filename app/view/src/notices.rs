//! What a person is told: whether their work is saved, and why something was refused.

use std::time::Duration;

use glam::Vec3;
use tulgey_scene::Pose;
use tulgey_teatime::{Role, Ticket};

use crate::Lobby;
use crate::follower::Follower;
use crate::visit::Visit;

const HOST_IS_LOST: &str =
    "Reconnecting… If the host is gone, an editor can take over in the menu.";
const RECONNECTING: &str = "Reconnecting… What you do is kept, and sent when the link is back.";
const REFUSAL_FOR: Duration = Duration::from_secs(4);
/// A healthy disk answers sooner than this, so the word "Saved" doesn't flicker.
const SLOW_SAVE: Duration = Duration::from_millis(400);
/// Where a notice stands, from a level head: low, to keep the view clear.
const PANEL: Vec3 = Vec3::new(0.0, -0.55, -1.3);
const SLACK_RADIANS: f32 = 0.7;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Status {
    #[default]
    Saved,
    Saving,
    Reconnecting,
    NotSaved,
    /// A viewer has nothing to save.
    Watching,
}

impl Status {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Saved => "Saved",
            Self::Saving => "Saving…",
            Self::Reconnecting => "Reconnecting…",
            Self::NotSaved => "Not saved",
            Self::Watching => "Watching",
        }
    }
}

#[derive(Default)]
pub(crate) struct Notices {
    pub(crate) status: Status,
    /// The oldest message that is being waited for, and since when.
    awaited: Option<(Ticket, Duration)>,
    /// A sentence for as long as the status needs one.
    lasting: Option<String>,
    passing: Option<(String, Duration)>,
    follower: Follower,
}

impl Notices {
    pub(crate) fn say(&mut self, text: String, until: Duration) {
        self.passing = Some((text, until));
    }

    /// The messages that it waited for were another replica's.
    pub(crate) fn forget_messages(&mut self) {
        self.awaited = None;
    }

    pub(crate) fn hush(&mut self) {
        self.passing = None;
    }

    pub(crate) fn update(&mut self, visit: &mut Visit, lobby: &Lobby, now: Duration) {
        self.passing.take_if(|(_, until)| now >= *until);
        if let Some((_, why)) = visit.refusals.drain(..).next() {
            self.say(why, now + REFUSAL_FOR);
        }
        let standing = &visit.standing;
        self.awaited.take_if(|(ticket, _)| standing.saved >= *ticket);
        if standing.saved < visit.sent {
            self.awaited.get_or_insert((visit.sent, now));
        }
        (self.status, self.lasting) =
            match (lobby.warning.as_deref(), standing.connected, &standing.trouble) {
                (Some(warning), ..) => (Status::NotSaved, Some(warning.into())),
                (_, false, _) if lobby.whereabouts.is_lost => {
                    (Status::Reconnecting, Some(HOST_IS_LOST.into()))
                }
                (_, false, _) => (Status::Reconnecting, Some(RECONNECTING.into())),
                _ if standing.role == Some(Role::Viewer) => (Status::Watching, None),
                (.., Some(why)) => (
                    Status::NotSaved,
                    Some(format!(
                        "Not saved: {why}. Saving resumes when the host's disk is mended."
                    )),
                ),
                _ if visit.supply.is_sending() => (Status::Saving, None),
                _ if self.awaited.is_some_and(|(_, since)| now >= since + SLOW_SAVE) => {
                    (Status::Saving, None)
                }
                _ => (Status::Saved, None),
            };
    }

    pub(crate) fn text(&self) -> Option<&str> {
        self.passing.as_ref().map(|(text, _)| text).or(self.lasting.as_ref()).map(String::as_str)
    }

    /// Where the notice stands in the stage.
    pub(crate) fn place(&mut self, head: Pose, dt: f32) -> Pose {
        self.follower.follow(head, SLACK_RADIANS, dt);
        self.follower.facing(PANEL)
    }
}
