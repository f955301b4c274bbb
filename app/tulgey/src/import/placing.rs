//! Finds room for something new.

use anyhow::Result;
use glam::{Quat, Vec3};
use tulgey_client::Ticket;
use tulgey_scene::Pose;
use tulgey_view::Standpoint;
use tulgey_world::{
    Kind, LARGEST_THING_M, Message, Object, ObjectId, Property, Setting, SpaceId, World,
};

use crate::visit::Visit;

pub(crate) const WINDOW_THICKNESS_M: f32 = 0.02;
/// Between neighbours. It leaves room for a window's frame and a model's table.
const GAP_M: f32 = 0.25;
const STEP_M: f32 = 0.2;
const STEPS_EACH_WAY: i32 = 14;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Destination {
    /// Its centre, in the space where people arrive.
    At(Vec3),
    /// In front of a person, or beside what is there already.
    Before(Standpoint),
    /// The same, for where people arrive.
    Arrival,
}

/// Along the row in front of the person and outward, then in rows that are further and higher.
fn free_place(world: &World, standpoint: Standpoint, kind: Kind, size: Vec3) -> Vec3 {
    let Standpoint { space, table, eye_level } = standpoint;
    let table_from_space = table.inverse();
    let in_the_way = |object: &&Object| {
        object.space == space
            && object.parent.is_none()
            && object.size.max_element() <= 2.0 * LARGEST_THING_M
    };
    let as_box = |object: &Object| {
        let turn = glam::Mat3::from_quat(table_from_space.rotation * object.placement.rotation);
        (table_from_space * object.placement.at, turn.abs() * object.size)
    };
    let others = world.objects().map(|(_, object)| object).filter(in_the_way).map(as_box);
    let others: Vec<_> = others.filter(|(at, _)| at.length() < 12.0).collect();
    let height = if kind.is_window() { eye_level - table.position.y } else { size.y / 2.0 };
    let row = |row: i32| {
        let middle = Vec3::new(
            0.0,
            height + if kind.is_window() { 1.2 * row as f32 } else { 0.0 },
            -1.4 * row as f32,
        );
        (0..=2 * STEPS_EACH_WAY)
            .map(move |n| middle + Vec3::X * STEP_M * ((n + 1) / 2 * (n % 2 * 2 - 1)) as f32)
    };
    // Nothing is put just in front of something else, or just behind it.
    let is_free = |at: &Vec3| {
        let clearance = Vec3::new(GAP_M, GAP_M, 2.0 * GAP_M);
        others
            .iter()
            .all(|(other, its)| (*at - *other).abs().cmpgt((size + *its) / 2.0 + clearance).any())
    };
    table * (0..4).flat_map(row).find(is_free).unwrap_or(Vec3::Y * height)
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
            Destination::At(at) => (SpaceId::HOME, Pose::new(at, Quat::IDENTITY)),
            _ => {
                // What was brought in just before has to be there to be avoided.
                self.client.settle()?;
                self.client.read(move |island| {
                    let world = island.model();
                    let setting = world.spaces().next().map_or(Setting::Empty, |(_, it)| it);
                    let standpoint = if let Destination::Before(it) = to {
                        it
                    } else {
                        Standpoint::at_arrival(setting)
                    };
                    let at = free_place(world, standpoint, kind, size);
                    (standpoint.space, Pose::new(at, standpoint.table.rotation))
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
