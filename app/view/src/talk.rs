//! Whether this person is heard, and whom they hear.

use std::time::Duration;

use glam::Vec3;
use serde::{Deserialize, Serialize};
use tulgey_scene::{DeviceState, DeviceWish, EquipmentReport, EquipmentWish, Talker, Tracking};
use tulgey_teatime::Role;

use crate::alignment::Anchor;
use crate::brief::Words;
use crate::presence::{Presence, talker_of};
use crate::visit::Visit;
use crate::{Input, Preferences};

/// From the point between the eyes to where a hand is held to talk, and how near to that it must be.
const BEFORE_MOUTH: Vec3 = Vec3::new(0.0, -0.1, -0.08);
const AT_MOUTH_M: f32 = 0.12;

/// People let go of the key a little before they have finished.
const HELD_ON_FOR: Duration = Duration::from_millis(200);
const COMPLAINT_FOR: Duration = Duration::from_secs(10);

/// What the others are told. None of it is kept from one run to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manner {
    pub(crate) is_muted: bool,
    /// Their voice carries everywhere.
    pub(crate) is_presenting: bool,
    /// They have said that others who are here are in their real room.
    pub(crate) shares_room: bool,
    /// Whoever speaks to them should correct errors.
    pub(crate) is_losing_packets: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Microphone {
    #[default]
    Muted,
    /// It waits for the key, the button or a hand at the mouth.
    Ready,
    Live,
    Failed,
    /// The link is down, or the person is only a viewer.
    Unheard,
    /// By an owner.
    Silenced,
}

#[derive(Default)]
pub(crate) struct Talk {
    pub(crate) manner: Manner,
    pub(crate) microphone: Microphone,
    pub(crate) report: EquipmentReport,
    button_was_down: bool,
    held_until: Duration,
    /// What the person should know of their microphone, and since when.
    trouble: Option<(String, Duration)>,
}

fn has_hand_at_mouth(tracking: &Tracking) -> bool {
    let mouth = tracking.stage_from_head * BEFORE_MOUTH;
    tracking.hands.iter().flatten().any(|hand| hand.reach.distance(mouth) < AT_MOUTH_M)
}

impl Talk {
    /// Acts on the keys and buttons for talking.
    pub(crate) fn update(
        &mut self,
        input: Input<'_>,
        visit: &Visit,
        chosen: &mut Preferences,
        now: Duration,
    ) {
        let (toggled, held) = match input {
            Input::Desk(desk) => (desk.mute, desk.talk),
            Input::Headset { tracking, .. } => {
                let down = tracking.hands.iter().flatten().any(|hand| hand.talk);
                let pressed = !std::mem::replace(&mut self.button_was_down, down) && down;
                (pressed && !chosen.push_to_talk, down || has_hand_at_mouth(tracking))
            }
            Input::Away => (false, false),
        };
        let standing = &visit.standing;
        chosen.microphone_on ^= toggled;
        if held {
            self.held_until = now + HELD_ON_FOR;
        }
        self.microphone = match &self.report.microphone.state {
            _ if !chosen.microphone_on || !input.is_attended() => Microphone::Muted,
            DeviceState::Failed(_) => Microphone::Failed,
            _ if visit.is_muted() => Microphone::Silenced,
            _ if !standing.connected || standing.role == Some(Role::Viewer) => Microphone::Unheard,
            _ if chosen.push_to_talk && now >= self.held_until => Microphone::Ready,
            _ => Microphone::Live,
        };
        self.manner.is_muted = matches!(
            self.microphone,
            Microphone::Muted | Microphone::Failed | Microphone::Silenced
        );
        self.manner.is_losing_packets = self.report.is_losing_packets;
        let trouble = match (&self.report.microphone.state, &chosen.microphone) {
            _ if self.microphone == Microphone::Muted => None,
            (DeviceState::Failed(why), _) => Some(why.clone()),
            (DeviceState::Open(name), Some(wanted)) if name != wanted => {
                Some(format!("{wanted} is not plugged in, so you are heard through {name}."))
            }
            _ => None,
        };
        if trouble.as_ref() != self.trouble.as_ref().map(|it| &it.0) {
            self.trouble = trouble.map(|text| (text, now));
        }
    }

    /// A muted microphone is closed, unless its meter `is_watched`.
    pub(crate) fn wish(
        &self,
        visit: &Visit,
        chosen: &Preferences,
        is_watched: bool,
    ) -> EquipmentWish {
        let device = |is_open, choice: &Option<String>| DeviceWish {
            is_open,
            choice: choice.clone(),
            is_watched,
        };
        EquipmentWish {
            speaker: device(true, &chosen.speaker),
            microphone: device(
                is_watched || self.microphone != Microphone::Muted,
                &chosen.microphone,
            ),
            may_send: self.microphone == Microphone::Live,
            expects_loss: visit.figures.values().any(|it| it.shown.manner.is_losing_packets),
        }
    }

    /// What is wrong with the microphone, for a while after that has become so.
    pub(crate) fn complaint(&self, now: Duration) -> Option<&str> {
        self.trouble.as_ref().filter(|it| now < it.1 + COMPLAINT_FOR).map(|it| it.0.as_str())
    }

    /// The microphone's state as it is always shown. `ready` says how to talk.
    pub(crate) fn words(&self, ready: &str) -> Words {
        let state = match self.microphone {
            Microphone::Muted => "Muted",
            Microphone::Ready => ready,
            Microphone::Live => "Mic on",
            Microphone::Failed => "No mic",
            Microphone::Unheard => "Not heard",
            Microphone::Silenced => "Muted by an owner",
        };
        words!("{state}{}", if self.manner.is_presenting { " · presenting" } else { "" })
    }

    /// Whether this person hears `other` through the air. `anchor` is their own.
    pub(crate) fn is_in_room_with(&self, anchor: Option<Anchor>, other: &Presence) -> bool {
        let (mine, theirs) = (self.manner.shares_room, other.manner.shares_room);
        match (anchor, other.anchor) {
            (Some(anchor), Some(others)) => anchor.is_same_as(others) || (mine && theirs),
            _ => (mine || anchor.is_some()) && (theirs || other.anchor.is_some()),
        }
    }

    /// Where the space `is_beyond` a portal, a presenter is heard like anyone else.
    pub(crate) fn talkers(
        &self,
        visit: &Visit,
        is_beyond: bool,
        anchor: Option<Anchor>,
        chosen: &Preferences,
    ) -> impl Iterator<Item = Talker> {
        visit.figures.iter().filter_map(move |(id, figure)| {
            let is_presenting = figure.shown.manner.is_presenting && !is_beyond;
            let is_in_reach = is_presenting || figure.shown.space == visit.space();
            // Whatever their own program sends.
            let is_muted = visit.company.conduct.is_muted(&figure.device);
            (is_in_reach && !is_muted && !self.is_in_room_with(anchor, &figure.shown)).then(|| {
                Talker {
                    id: talker_of(*id),
                    at: figure.shown.head.position,
                    gain: f32::from(chosen.volume(&figure.device)) / 100.0,
                    is_presenting,
                }
            })
        })
    }
}
