//! What the palette's buttons and their keys do to the selection.

use glam::{Quat, Vec3};
use tulgey_scene::Pose;
use tulgey_world::{Action, Kind, Message, ObjectId, Property, Reshaping};

use super::Bench;
use crate::thing::{Shown, placement};
use crate::visit::Visit;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Command {
    Undo,
    Redo,
    Duplicate,
    Delete,
    Group,
    Ungroup,
    /// On each root, or with `true` on each part that has a surface of its own.
    Set(Property, bool),
    Scale(f32),
    /// About the upright axis, or about the one that runs across the person's sight.
    Turn,
    Tip,
    RemoveCorner,
}

/// The least and the greatest corner of a box round some things.
fn bounds(things: &[(ObjectId, &Shown)]) -> [Vec3; 2] {
    let reach =
        |way: Vec3| things.iter().map(|(_, it)| it.reach(it.pose, way)).fold(f32::MIN, f32::max);
    [-1.0, 1.0].map(|sign| Vec3::from(Vec3::AXES.map(|axis| reach(axis * sign) * sign)))
}

impl Bench {
    pub(crate) fn obey(&mut self, command: Command, head: Pose, visit: &mut Visit) {
        let (number, made) = visit.fresh_id();
        let things: Vec<_> =
            self.selection.iter().filter_map(|id| Some((*id, visit.things.get(id)?))).collect();
        let (ids, [least, most]) = (self.selection.clone(), bounds(&things));
        let right = self.options.snap.facing(head.forward()) * Vec3::X;
        let angle = if self.options.snap.degrees > 0.0 { self.options.snap.degrees } else { 5.0 }
            .to_radians();
        let placed = |pivot: Vec3, turn: Quat, factor: f32| -> Vec<Action> {
            let place = |(id, shown): &(ObjectId, &Shown)| {
                let pose = Pose::new(
                    pivot + turn * (shown.pose.position - pivot) * factor,
                    turn * shown.pose.rotation,
                );
                Action::Place {
                    id: *id,
                    placement: placement(pose),
                    size: (factor != 1.0).then(|| shown.thing.root().size * factor),
                }
            };
            things.iter().map(place).collect()
        };
        let (middle, mut selected) = (least.midpoint(most), None);
        let parts = || things.iter().flat_map(|(_, shown)| shown.thing.parts.iter());
        let actions = match command {
            Command::Undo | Command::Redo => {
                visit.send(if command == Command::Undo { &Message::Undo } else { &Message::Redo });
                return;
            }
            _ if things.is_empty() => {
                return visit.refuse("Select something first, with the Move tool.".into());
            }
            Command::Duplicate => {
                selected = Some(ids.iter().map(|id| id.copied(made)).collect());
                let axis = right.abs().max_position();
                let offset = Vec3::AXES[axis]
                    * right[axis].signum()
                    * ((most - least)[axis] + self.options.snap.grid_m.max(0.05));
                vec![Action::Duplicate { number, ids, offset }]
            }
            Command::Delete => ids.into_iter().map(Action::Delete).collect(),
            Command::Group => {
                selected = Some(vec![made]);
                vec![Action::Group { number, ids }]
            }
            Command::Ungroup => {
                let members =
                    parts().filter(|part| part.object.parent.is_some_and(|it| ids.contains(&it)));
                selected = Some(members.clone().map(|part| part.id).chain(ids.clone()).collect());
                // A shape lets go of the notes that are stuck on it.
                let is_group = |id| visit.object(id).is_some_and(|it| it.kind == Kind::Group);
                let stuck = members
                    .filter(|part| !part.object.parent.is_some_and(is_group))
                    .filter_map(|part| {
                        let pose = visit.pose_of(part.id)?;
                        let properties = vec![
                            Property::Parent(None),
                            Property::At(pose.position),
                            Property::Rotation(pose.rotation),
                        ];
                        Some(Action::Set { id: part.id, properties })
                    });
                let actions: Vec<_> = ids
                    .iter()
                    .copied()
                    .filter(|id| is_group(*id))
                    .map(Action::Ungroup)
                    .chain(stuck)
                    .collect();
                if actions.is_empty() { vec![Action::Ungroup(ids[0])] } else { actions }
            }
            Command::Set(property, on_parts) => {
                let is_painted = |part: &&crate::thing::Part| {
                    part.object.kind != Kind::Group
                        && (part.exhibit.is_none() || ids.contains(&part.id))
                };
                let subjects = if on_parts {
                    parts().filter(is_painted).map(|part| part.id).collect()
                } else {
                    ids.clone()
                };
                subjects
                    .into_iter()
                    .map(|id| Action::Set { id, properties: vec![property.clone()] })
                    .collect()
            }
            Command::Scale(factor) => placed(middle.with_y(least.y), Quat::IDENTITY, factor),
            Command::Turn => placed(middle, Quat::from_rotation_y(angle), 1.0),
            Command::Tip => placed(middle, Quat::from_axis_angle(right, -angle), 1.0),
            Command::RemoveCorner => {
                let removal = self.corner.take().and_then(|corner| {
                    parts().find_map(|part| {
                        let rings = part.object.traits().outline.as_ref()?.rings();
                        let index =
                            rings.iter().position(|ring| ring.iter().any(|it| it.id == corner))?;
                        let is_last_of_hole = index > 0 && rings[index].len() == 3;
                        Some(Action::Reshape {
                            id: part.id,
                            how: if is_last_of_hole {
                                Reshaping::Fill(corner)
                            } else {
                                Reshaping::Remove(corner)
                            },
                        })
                    })
                });
                removal.into_iter().collect()
            }
        };
        if visit.build_once(actions)
            && let Some(selected) = selected
        {
            self.selection = selected;
        }
    }
}
