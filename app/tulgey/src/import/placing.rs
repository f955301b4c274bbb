//! Finds room for something new.

use anyhow::Result;
use glam::{Mat3, Quat, Vec2, Vec3};
use tulgey_client::Ticket;
use tulgey_scene::Pose;
use tulgey_view::Standpoint;
use tulgey_world::{
    Kind, LARGEST_THING_M, Message, Object, ObjectId, PersonId, Property, Setting, SpaceId, World,
};

use crate::visit::Visit;

pub(crate) const WINDOW_THICKNESS_M: f32 = 0.02;
/// Round each thing. It leaves room for a window's frame.
const MARGIN_M: f32 = 0.06;
/// What is further than this from the person is in nobody's way.
const NEAR_M: f32 = 3.2;
/// From the eye to the middle of each row of windows.
const ROWS_M: [f32; 2] = [-0.1, 1.1];

#[derive(Clone, Debug)]
pub(crate) enum Destination {
    /// Its centre, in the space that this person is in.
    At(Vec3),
    /// In front of a person, or beside what is there already.
    Before(Standpoint),
    /// The same, for where people arrive in this person's space.
    Arrival,
}

impl Destination {
    pub(crate) fn standpoint(self, world: &World, me: PersonId) -> Standpoint {
        let setting = |space| {
            world
                .plan(space)
                .map(|it| it.setting)
                .filter(|it| !matches!(it, Setting::Inside { .. }))
        };
        let space = world
            .people()
            .get(&me)
            .map(|it| it.space)
            .filter(|it| setting(*it).is_some())
            .unwrap_or(SpaceId::HOME);
        if let Self::Before(it) = self {
            it
        } else {
            Standpoint { space, ..Standpoint::at_arrival(setting(space).unwrap_or(Setting::Empty)) }
        }
    }
}

/// The direction of a box from the eye, and the angles that half its width and height take up.
fn as_seen(eye: Vec3, pose: Pose, size: Vec3) -> (Pose, Vec2) {
    let sight = Pose::looking(eye, pose.position - eye);
    let half = Mat3::from_quat(sight.rotation.inverse() * pose.rotation).abs() * size / 2.0;
    let distance = pose.position.distance(eye).max(0.1);
    (sight, ((half.truncate() + MARGIN_M) / distance).map(f32::atan))
}

/// The first place where it would neither hide anything nor be hidden.
fn free_place(
    world: &World,
    Standpoint { space, eye, tables, .. }: &Standpoint,
    kind: Kind,
    size: Vec3,
) -> Pose {
    let middle = |it: &Object| it.placement.point(it.centre());
    let others = world.objects().map(|(_, object)| object).filter(|it| {
        let is_place = it.kind == Kind::Model && it.size.max_element() > LARGEST_THING_M;
        it.space == *space
            && it.parent.is_none()
            && !it.kind.is_mark()
            && !is_place
            && middle(it).distance(*eye) < NEAR_M
    });
    let seen = |it: &Object| as_seen(*eye, Pose::new(middle(it), it.placement.rotation), it.size);
    let others: Vec<_> = others.map(seen).collect();
    let is_free = |pose: &Pose| {
        let (sight, half) = as_seen(*eye, *pose, size);
        others.iter().all(|(other, its)| {
            let way = sight.rotation.inverse() * other.forward();
            let apart = Vec2::new(way.x.atan2(-way.z), way.y.asin()).abs();
            apart.cmpgt(half + *its).any()
        })
    };
    let on = |table: &Pose, row_m: f32| {
        let height = if kind.is_window() { eye.y + row_m } else { table.position.y + size.y / 2.0 };
        Pose { position: table.position.with_y(height), ..*table }
    };
    let mut places =
        ROWS_M.into_iter().flat_map(|row_m| tables.iter().map(move |it| on(it, row_m)));
    // When all are taken, it goes in front of what is ahead.
    places.find(is_free).unwrap_or_else(|| on(&tables[0], ROWS_M[0]) * Pose::at(Vec3::Z * 0.15))
}

impl Visit {
    pub(crate) fn create(
        &self,
        kind: Kind,
        size: Vec3,
        mut properties: Vec<Property>,
        to: Destination,
    ) -> Result<(ObjectId, Ticket)> {
        let (space, pose) = match to {
            Destination::At(at) => (self.space()?, Pose::new(at, Quat::IDENTITY)),
            _ => {
                // What was brought in just before has to be there to be avoided.
                self.client.settle()?;
                let me = self.me();
                self.client.read(move |island| {
                    let world = island.model();
                    let standpoint = to.standpoint(world, me);
                    (standpoint.space, free_place(world, &standpoint, kind, size))
                })?
            }
        };
        properties.extend([
            Property::At(pose.position),
            Property::Rotation(pose.rotation),
            Property::Size(size),
        ]);
        let ticket = self.client.send(&Message::Create { space, kind, properties })?;
        Ok((ObjectId::made_by(&self.client.sender(), ticket), ticket))
    }
}
