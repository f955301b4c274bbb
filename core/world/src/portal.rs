//! Where portals lead, and how things and people go through them within a world.

use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};
use serde::{Deserialize, Serialize};
use tulgey_teatime::{Context, Invite, Origin};

use crate::editing::{Signals, require_editor};
use crate::file::{MAX_THUMBNAIL_BYTES, as_text};
use crate::script::Concern;
use crate::{Kind, Object, ObjectId, Placement, Setting, Signal, SpaceId, World};

/// That of a new one.
pub const PORTAL_SIZE: Vec3 = Vec3::new(1.3, 2.2, 0.06);
pub(crate) const JOINTED: &str =
    "A hinge, a spring or a motor holds that, so it stays on this side.";
pub(crate) const MAX_PORTALS: usize = 200;
const HALF_TURN: Placement =
    Placement { at: Vec3::ZERO, rotation: Quat::from_xyzw(0.0, 1.0, 0.0, 0.0) };

/// Part of messages and documents, so it only gains variants. What it names may have gone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    /// To its [gate](Setting::gate).
    Space(SpaceId),
    /// Out of the front of this portal.
    Portal(ObjectId),
    /// To the gate of the home space of the world that has this invite.
    World(String),
}

/// Part of messages and documents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Link {
    pub to: Goal,
    /// A small JPEG of what lies there, or nothing.
    #[serde(default, with = "as_text")]
    pub picture: Vec<u8>,
}

impl Link {
    pub fn to(goal: Goal) -> Arc<Self> {
        Arc::new(Self { to: goal, picture: Vec::new() })
    }

    pub(crate) fn checked(mut self) -> Result<Self, String> {
        if self.picture.len() > MAX_THUMBNAIL_BYTES {
            return Err(format!("A portal's picture has at most {MAX_THUMBNAIL_BYTES} bytes."));
        }
        if let Goal::World(text) = &mut self.to {
            *text = text.parse::<Invite>().map_err(|why| why.to_string())?.to_string();
        }
        Ok(self)
    }
}

/// The middle of the sill of an opening that has this middle and height. Openings of unlike sizes
/// are joined at their sills, so that the floor goes on through them.
pub fn sill(middle: Placement, height: f32) -> Placement {
    middle * Placement { at: Vec3::NEG_Y * height / 2.0, rotation: Quat::IDENTITY }
}

/// Where one comes out of such an opening, going along −z.
pub fn exit(middle: Placement, height: f32) -> Placement {
    sill(middle, height) * HALF_TURN
}

/// An open portal that leads somewhere in its own world.
#[derive(Clone, Copy)]
pub struct Passage {
    pub(crate) root: ObjectId,
    pub(crate) middle: Placement,
    half: Vec2,
    pub space: SpaceId,
    pub far_from_near: Placement,
}

impl Passage {
    /// Where a loose thing counts as being once a step has taken it through, in the near space.
    /// One that `is_barred` by a wall behind the opening goes through as it touches.
    pub(crate) fn takes(
        &self,
        [from, to]: [Vec3; 2],
        radius: f32,
        is_barred: impl Fn(Vec3) -> bool,
    ) -> Option<Vec3> {
        let [a, b] = [from, to].map(|it| self.middle.inverse().point(it));
        let is_inside = |it: Vec3| it.truncate().abs().cmple(self.half).all();
        if a.z < 0.0 || b.z >= a.z {
            None
        } else if b.z < 0.0 {
            is_inside(a.lerp(b, a.z / (a.z - b.z))).then_some(to)
        } else {
            let is_touching = b.z < radius + (a.z - b.z) && is_inside(b);
            (is_touching && is_barred(self.middle.point(b.with_z(-radius))))
                .then(|| self.middle.point(b.with_z(-b.z)))
        }
    }
}

impl Object {
    pub fn goal(&self) -> Option<&Goal> {
        self.traits().link.as_ref().filter(|_| self.kind == Kind::Portal).map(|link| &link.to)
    }
}

impl World {
    pub fn passage(&self, id: ObjectId) -> Option<Passage> {
        let portal = self.tree.get(id).filter(|it| !it.traits().is_closed)?;
        let (space, far) = match *portal.goal()? {
            Goal::Space(space) => (space, self.plan(space)?.setting.gate()),
            Goal::Portal(other) => {
                let twin = self.tree.get(other).filter(|it| it.kind == Kind::Portal)?;
                (twin.space, exit(self.tree.placed(other), twin.size.y))
            }
            Goal::World(_) => return None,
        };
        let middle = self.tree.placed(id);
        let is_inside_model = matches!(self.plan(space)?.setting, Setting::Inside { .. });
        (!is_inside_model).then(|| Passage {
            root: self.tree.root(id),
            middle,
            half: portal.size.truncate() / 2.0,
            space,
            far_from_near: far * sill(middle, portal.size.y).inverse(),
        })
    }

    /// Those that things fly through in a space. One that is in a hand takes nothing.
    pub(crate) fn passages(&self, space: SpaceId) -> Vec<Passage> {
        let portals = self.tree.index.concerned(Concern::Portal);
        let here = portals.filter(|id| self.tree.get(*id).is_some_and(|it| it.space == space));
        here.filter_map(|id| self.passage(id))
            .filter(|it| !self.grips.contains_key(&it.root))
            .collect()
    }

    /// Whether a hinge, a spring or a motor holds a root.
    pub fn is_jointed(&self, root: ObjectId) -> bool {
        self.tree.joints().any(|(.., host, joint)| {
            joint.other.into_iter().chain([host]).any(|end| self.tree.root(end) == root)
        })
    }

    /// Takes a loose thing from `at` through a portal, with its momentum.
    pub(crate) fn pass(&mut self, id: ObjectId, at: Vec3, way: &Passage, signal: Signals) {
        let is_free = way.root != id && !self.is_jointed(id);
        let Some(object) = self.tree.moving(id).filter(|_| is_free) else { return };
        let Ok(to) = (way.far_from_near * Placement { at, ..object.placement }).checked() else {
            return;
        };
        let turned = |rate| crate::physics::tame(way.far_from_near.rotation * rate);
        (object.velocity, object.spin) = (turned(object.velocity), turned(object.spin));
        let was = object.space;
        (object.placement, object.home) = (to, if way.space == was { object.home } else { to.at });
        self.rehouse(id, [was, way.space], signal);
    }

    /// Puts a root, with its parts and marks, in another space or elsewhere in the same.
    pub(crate) fn rehouse(&mut self, root: ObjectId, [was, is]: [SpaceId; 2], signal: Signals) {
        for id in self.tree.branch(root).into_iter().map(|(id, ..)| id).collect::<Vec<_>>() {
            let Some(object) = self.tree.moving(id) else { continue };
            object.space = is;
            if object.kind.is_mark() {
                signal(Signal::Marked(id));
            }
        }
        self.spaces.entry(was).and_modify(|it| _ = it.physics.stale.insert(root));
        signal(Signal::Crossed(root));
        self.touch(root, signal);
    }

    /// The next editor to look through takes new ones.
    pub(crate) fn forget_pictures_of(&mut self, space: SpaceId, signal: Signals) {
        let portals = self.tree.index.concerned(Concern::Portal);
        for id in portals
            .filter(|id| self.passage(*id).is_some_and(|it| it.space == space))
            .collect::<Vec<_>>()
        {
            _ = self.give_picture(id, Vec::new(), signal);
        }
    }

    /// It is no edit, as it only stands in for what is there.
    pub(crate) fn depict(
        &mut self,
        from: &Origin,
        id: ObjectId,
        picture: Vec<u8>,
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        require_editor(from)?;
        self.give_picture(id, picture, &mut |signal| cx.signal(signal))
    }

    fn give_picture(
        &mut self,
        id: ObjectId,
        picture: Vec<u8>,
        signal: Signals,
    ) -> Result<(), String> {
        let mut portal = self.tree.find(id)?.clone();
        let to = portal.goal().ok_or("That is not a portal that leads somewhere.")?.clone();
        portal.set(crate::Property::Link(Some(Link { to, picture }.checked()?.into())));
        self.tree.put(id, portal)?;
        self.announce(id, false, signal);
        Ok(())
    }
}
