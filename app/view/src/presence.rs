//! A person's head, hands and voice as they travel to the others. `docs/protocol.md` has the lane.

use std::time::Duration;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use tulgey_scene::{Joint, Joints, Pose, TalkerId};
use tulgey_world::{Caret, ObjectId, PersonId, SpaceId};

use crate::alignment::Anchor;
use crate::talk::Manner;

/// A joint is placed in its hand to within a step of this, up to 127 steps from the palm.
const JOINT_STEP_M: f32 = 0.0012;
/// Radii are not sent: a finger is about this thick.
const JOINT_RADIUS_M: f32 = 0.009;
const FARTHEST_M: f32 = 1e5;
const SHORTEST_INTERVAL: Duration = Duration::from_millis(33);
/// In a crowd, this for each person. So nobody is sent more than 400 poses a second.
const INTERVAL_EACH: Duration = Duration::from_micros(2500);

/// Later kinds are further variants. One that isn't known is passed over.
#[derive(Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "it only lives while it is read or written")]
enum Datagram<'a> {
    Pose(Presence),
    Speech(&'a [u8]),
}

/// The presence that carries a voice packet.
pub fn speech_datagram(packet: &[u8]) -> Vec<u8> {
    postcard::to_stdvec(&Datagram::Speech(packet)).unwrap_or_default()
}

/// The voice packet in a presence, if it is one.
pub fn speech_in(datagram: &[u8]) -> Option<&[u8]> {
    let Datagram::Speech(packet) = postcard::from_bytes(datagram).ok()? else { return None };
    Some(packet)
}

/// Where a presence has its person's head, if it says.
pub fn head_in(datagram: &[u8]) -> Option<Pose> {
    Presence::decode(datagram).map(|presence| presence.head)
}

/// What a soundscape calls this person.
pub fn talker_of(person: PersonId) -> TalkerId {
    TalkerId(person.to_bits())
}

/// All in the person's space.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Presence {
    #[serde(with = "packed")]
    pub(crate) head: Pose,
    pub(crate) hands: [Option<FarHand>; 2],
    /// Present while the person is lined up with a real room.
    pub(crate) anchor: Option<Anchor>,
    pub(crate) manner: Manner,
    /// The note that they are writing in, where their selection began, and their caret.
    pub(crate) writing: Option<(ObjectId, [Caret; 2])>,
    /// The world hears of a step through a portal a little later.
    pub(crate) space: SpaceId,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FarHand {
    /// The grip pose, or for a bare hand the palm joint.
    #[serde(with = "packed")]
    pub(crate) pose: Pose,
    pub(crate) gripping: bool,
    pub(crate) is_bare: bool,
    /// A bare hand's joints, in the palm's frame. In a crowd they are mostly left as they were.
    pub(crate) fingers: Option<[[i8; 3]; 26]>,
    /// Where its ray ends, while that is on something.
    pub(crate) ray: Option<Vec3>,
    pub(crate) held: Option<Held>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Held {
    pub(crate) id: ObjectId,
    #[serde(with = "packed")]
    pub(crate) pose: Pose,
    /// That of its pose, as it may be held through a portal.
    pub(crate) space: SpaceId,
}

/// Twenty bytes for a pose. What is read is always finite, with a unit rotation.
mod packed {
    use serde::{Deserializer, Serializer, de};

    use super::*;

    pub(super) fn serialize<S: Serializer>(pose: &Pose, to: S) -> Result<S::Ok, S::Error> {
        let turn =
            pose.rotation.to_array().map(|part| ((part * 32767.0).round() as i16).to_le_bytes());
        (pose.position, turn).serialize(to)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Pose, D::Error> {
        let (position, turn) = <(Vec3, [[u8; 2]; 4])>::deserialize(from)?;
        let turn = Quat::from_array(turn.map(|part| i16::from_le_bytes(part).into()));
        let pose = Pose::new(position, turn / turn.length());
        (is_near(position) && pose.rotation.is_finite())
            .then_some(pose)
            .ok_or(de::Error::custom("no pose"))
    }
}

fn is_near(point: Vec3) -> bool {
    point.length() < FARTHEST_M
}

impl Presence {
    /// How often it is sent while it changes.
    pub(crate) fn interval(people: usize) -> Duration {
        SHORTEST_INTERVAL.max(INTERVAL_EACH * people as u32)
    }

    pub(crate) fn is_crowd(people: usize) -> bool {
        Self::interval(people) > SHORTEST_INTERVAL
    }

    pub(crate) fn write<'a>(&self, buffer: &'a mut [u8]) -> &'a [u8] {
        postcard::to_slice(&Datagram::Pose(*self), buffer).unwrap_or_default()
    }

    #[cfg(test)]
    pub(crate) fn encode(&self) -> Vec<u8> {
        self.write(&mut [0; 1000]).to_vec()
    }

    pub(crate) fn without_fingers(mut self) -> Self {
        self.hands.iter_mut().flatten().for_each(|hand| hand.fingers = None);
        self
    }

    /// With the fingers that it has left out.
    pub(crate) fn after(mut self, earlier: &Self) -> Self {
        for (hand, was) in self.hands.iter_mut().zip(&earlier.hands) {
            if let Some(hand) = hand.as_mut().filter(|hand| hand.is_bare) {
                hand.fingers = hand.fingers.or(was.and_then(|it| it.fingers));
            }
        }
        self
    }

    pub(crate) fn decode(bytes: &[u8]) -> Option<Self> {
        let Datagram::Pose(presence) = postcard::from_bytes(bytes).ok()? else { return None };
        presence.hands.iter().flatten().all(|hand| hand.ray.is_none_or(is_near)).then_some(presence)
    }

    /// Goes `amount` of the way to `goal`. What has no in-between goes all of it.
    pub(crate) fn ease(&mut self, goal: &Self, amount: f32) {
        // Someone who teleports doesn't glide there.
        let amount =
            if self.space != goal.space || self.head.position.distance(goal.head.position) > 1.5 {
                1.0
            } else {
                amount
            };
        *self = Self { head: self.head.lerp(goal.head, amount), hands: self.hands, ..*goal };
        for (hand, goal) in self.hands.iter_mut().zip(goal.hands) {
            *hand = goal.map(|goal| {
                let Some(was) = hand else { return goal };
                let ray = goal.ray.map(|end| was.ray.unwrap_or(end).lerp(end, amount));
                let held = goal.held.map(|held| match was.held {
                    Some(was)
                        if (was.id, was.space) == (held.id, held.space)
                            && was.pose.position.distance(held.pose.position) < 3.0 =>
                    {
                        Held { pose: was.pose.lerp(held.pose, amount), ..held }
                    }
                    _ => held,
                });
                FarHand { pose: was.pose.lerp(goal.pose, amount), ray, held, ..goal }
            });
        }
    }
}

pub(crate) fn pack_fingers(joints: &Joints) -> [[i8; 3]; 26] {
    let palm_from_stage = joints[0].pose.inverse();
    joints.map(|joint| {
        (palm_from_stage * joint.pose.position / JOINT_STEP_M).round().to_array().map(|it| it as i8)
    })
}

/// The joints in the palm's frame.
pub(crate) fn unpack_fingers(fingers: &[[i8; 3]; 26]) -> Joints {
    fingers.map(|at| Joint {
        pose: Pose::at(Vec3::from_array(at.map(f32::from)) * JOINT_STEP_M),
        radius: JOINT_RADIUS_M,
    })
}
