//! Has a picture taken through each portal that lacks one, for when it can't be seen through.

use std::collections::HashSet;

use glam::{Vec2, Vec3};
use tulgey_scene::{Eye, Fov, Pass, Pose, Scene};
use tulgey_world::ObjectId;

use super::Survey;
use crate::visit::Visit;

/// By then, what was on its way to the GPU is there.
const SITTING_FRAMES: u32 = 20;
/// It is what someone sees from this far in front of the sill.
const EYE: Vec3 = Vec3::new(0.0, 1.6, 2.0);

/// A picture to take, and to store with [`Message::Depict`](tulgey_world::Message::Depict).
pub struct Portrait<'a> {
    pub portal: ObjectId,
    pub scene: &'a Scene,
    pub eye: Eye,
    /// How many times as wide as high it is.
    pub aspect: f32,
}

struct Sitter {
    portal: ObjectId,
    pass: Pass,
    size: Vec2,
    frames: u32,
}

#[derive(Default)]
pub(crate) struct Studio {
    sitter: Option<Sitter>,
    /// It is to have a new one.
    pub(crate) asked: Option<ObjectId>,
    /// Those whose pictures have been taken and have not come back.
    taken: HashSet<ObjectId>,
}

impl Studio {
    /// `spaces` has the scene's space for each of the survey's places.
    pub(crate) fn watch(
        &mut self,
        survey: &Survey,
        spaces: &[usize],
        visit: &Visit,
        is_waiting: bool,
    ) {
        let lacks = |id| {
            visit
                .object(id)
                .and_then(|it| it.traits().link.as_ref())
                .is_some_and(|it| it.picture.is_empty())
        };
        self.taken.retain(|id| lacks(*id));
        let (before, can_store) =
            (self.sitter.take(), visit.can_edit() && visit.person().is_some() && !is_waiting);
        self.sitter = survey.sights.iter().filter(|_| can_store).find_map(|sight| {
            let (_, doorway) = sight.through.as_ref().filter(|(within, _)| *within == 0)?;
            let portal = doorway
                .id
                .filter(|id| self.asked == Some(*id) || (lacks(*id) && !self.taken.contains(id)))?;
            let camera = doorway.way()?.far_from_near
                * doorway.middle
                * Pose::at(EYE - Vec3::Y * doorway.size.y / 2.0);
            Some(Sitter {
                portal,
                pass: Pass { clip: Some(sight.clip()), ..Pass::new(spaces[sight.place], camera) },
                size: doorway.size,
                frames: before
                    .as_ref()
                    .filter(|it| it.portal == portal)
                    .map_or(0, |it| it.frames + 1),
            })
        });
    }

    /// It takes the place of the last frame's scene.
    pub(crate) fn portrait<'a>(&mut self, scene: &'a mut Scene) -> Option<Portrait<'a>> {
        let Sitter { portal, pass, size, .. } =
            self.sitter.take_if(|it| it.frames >= SITTING_FRAMES)?;
        self.taken.insert(portal);
        self.asked.take_if(|it| *it == portal);
        scene.own.clear();
        (scene.passes, scene.see_through) = (vec![pass], false);
        let [right, up, down] =
            [size.x / 2.0, size.y - EYE.y, -EYE.y].map(|side| side.atan2(EYE.z));
        let (fov, aspect) =
            (Fov { left: -right, right, up, down }, (size.x / size.y).clamp(0.1, 10.0));
        Some(Portrait { portal, scene, eye: Eye { stage_from_eye: Pose::IDENTITY, fov }, aspect })
    }
}
