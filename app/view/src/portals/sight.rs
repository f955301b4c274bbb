//! Finds what is seen through which opening, and makes a pass of each.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec4};
use tulgey_scene::{Mesh, Pass, Pose, Stencil, Vertex};
use tulgey_teatime::Invite;
use tulgey_world::ObjectId;

use super::doorway::THRESHOLD_M;
use super::{Doorway, Hindrance, Leads, Place, Portals, Slots};
use crate::brief::Few;
use crate::visit::Visit;

const DEEPEST: usize = 3;
const MOST_PASSES: usize = 12;
/// An opening that looks smaller than this angle, for each that it is seen through, shows its picture.
const SMALLEST: f32 = 0.02;
/// Half of the widest view, from corner to corner.
const HALF_VIEW_RADIANS: f32 = 1.25;
/// Another world is wanted within the first while it is looked at, and within the second anyway.
const WANTED_M: [f32; 2] = [15.0, 2.5];
/// From the head to beyond the corners of either eye's near plane.
const AT_HAND_M: f32 = 0.16;
/// From the head to either eye, and a little more.
const EYE_M: f32 = 0.04;

/// The meshes that openings are drawn with.
pub(crate) struct Openings {
    flat: Mesh,
    /// A box behind the same square, with no front.
    deep: Mesh,
}

impl Default for Openings {
    fn default() -> Self {
        let corner = |index: u8| {
            let [x, y, z] = [1, 2, 4].map(|bit| f32::from(index & bit != 0));
            Vertex { position: [x - 0.5, y - 0.5, -z], ..Vertex::default() }
        };
        let faces = [[0, 1, 5, 4], [1, 3, 7, 5], [3, 2, 6, 7], [2, 0, 4, 6], [4, 5, 7, 6]];
        let indices = faces.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]);
        Self {
            flat: Mesh::square(),
            deep: Mesh::new((0..8).map(corner).collect(), indices.collect()),
        }
    }
}

/// One view of a place.
pub(crate) struct Sight {
    /// An index into the survey's places.
    pub(crate) place: usize,
    /// From the viewer's own space. It may reflect.
    pub(crate) place_from_own: Affine3A,
    /// The earlier sight that has its opening, and that opening.
    pub(crate) through: Option<(usize, Doorway)>,
    pub(crate) is_at_hand: bool,
    depth: usize,
    looks: f32,
    /// What it shows is on the positive side of these. The first is its opening's own plane.
    bounds: [Vec4; 5],
}

impl Sight {
    pub(super) fn clip(&self) -> Vec4 {
        self.bounds[0]
    }
}

/// All that a viewer sees and hears through openings.
#[derive(Default)]
pub(crate) struct Survey {
    /// The first is the viewer's own, and the most wanted follow.
    pub(crate) sights: Vec<Sight>,
    pub(crate) places: Vec<(Place, Few<Doorway>)>,
    pub(crate) wanted: Vec<Arc<Invite>>,
    pub(crate) unready: Vec<Place>,
    head: Pose,
    /// A camera stays on its side of an opening, and wants all that it sees however far off.
    is_camera: bool,
}

fn moved(plane: Vec4, motion: Affine3A) -> Vec4 {
    let normal = motion.transform_vector3(plane.truncate());
    normal.extend(plane.w - normal.dot(motion.translation.into()))
}

/// The planes round all that an eye sees behind an opening.
fn bounds_behind(doorway: &Doorway, eye: Vec3) -> [Vec4; 5] {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
        .map(|it| doorway.middle * (Vec2::from(it) * (doorway.size / 2.0 + EYE_M)).extend(0.0));
    std::array::from_fn(|index| {
        let Some(side) = index.checked_sub(1) else { return -doorway.plane() };
        let normal = (corners[(side + 1) % 4] - eye).cross(corners[side] - eye).normalize_or_zero();
        normal.extend(-normal.dot(eye))
    })
}

impl Survey {
    /// The doorways of the viewer's own place must have been found for this frame.
    pub(crate) fn renew(
        &mut self,
        head: Pose,
        portals: &Portals,
        visits: &[Visit],
        is_camera: bool,
    ) {
        let place = visits[0].place();
        let own = Sight {
            place: 0,
            place_from_own: Affine3A::IDENTITY,
            through: None,
            is_at_hand: false,
            depth: 0,
            looks: f32::MAX,
            bounds: [Vec4::W; 5],
        };
        (self.head, self.is_camera) = (head, is_camera);
        self.sights.splice(.., [own]);
        self.places.splice(.., [(place, portals.doorways.clone())]);
        self.wanted.clear();
        self.unready.clear();
        let mut from = 0..1;
        for _ in 0..DEEPEST {
            let mut seen: Few<_> = from.clone().flat_map(|outer| self.seen_in(outer)).collect();
            seen.sort_by(|a, b| b.0.total_cmp(&a.0));
            for (looks, outer, doorway) in seen {
                self.look_through(outer, doorway, looks, |place| {
                    portals.doorways_of(place, visits)
                });
            }
            from = from.end..self.sights.len();
        }
        portals
            .doorways
            .iter()
            .filter(|it| it.distance(head.position) < WANTED_M[1])
            .for_each(|it| self.want(it));
    }

    /// Where a sight has the viewer's head.
    pub(crate) fn head_in(&self, sight: &Sight) -> Pose {
        let motion = sight.place_from_own;
        match sight.through {
            Some(_) => Pose::looking(
                motion.transform_point3(self.head.position),
                motion.transform_vector3(self.head.forward()),
            ),
            None => self.head,
        }
    }

    fn is_at_hand(&self, outer: usize, doorway: &Doorway) -> bool {
        let (own, behind) =
            (doorway.own(self.head.position), if self.is_camera { EYE_M } else { THRESHOLD_M });
        outer == 0
            && doorway.way().is_some()
            && (-behind..AT_HAND_M).contains(&own.z)
            && doorway.spans(own)
    }

    /// The doorways whose fronts a sight may show, each with how large it looks.
    fn seen_in(&self, outer: usize) -> Few<(f32, usize, Doorway)> {
        let sight = &self.sights[outer];
        let head = self.head_in(sight);
        let seen = self.places[sight.place].1.iter().filter_map(|doorway| {
            if self.is_at_hand(outer, doorway) {
                return Some((f32::MAX, outer, doorway.clone()));
            }
            let (middle, radius) = (doorway.middle.position, doorway.size.length() / 2.0);
            let (to, distance) =
                (middle - head.position, middle.distance(head.position).max(radius));
            let looks = sight.looks.min(2.0 * radius / distance);
            let is_ahead = to.angle_between(head.forward())
                < HALF_VIEW_RADIANS + (radius / distance).asin()
                || distance <= radius;
            let is_within =
                sight.bounds.iter().all(|plane| plane.dot(middle.extend(1.0)) > -radius);
            let is_seen = doorway.own(head.position).z > 0.0 && is_ahead && is_within;
            (is_seen && looks > SMALLEST * (sight.depth + 1) as f32)
                .then(|| (looks, outer, doorway.clone()))
        });
        seen.collect()
    }

    fn want(&mut self, doorway: &Doorway) {
        self.wanted.extend(doorway.invite.clone().filter(|it| !self.wanted.contains(it)));
        if let Leads::Nowhere(Hindrance::Unready(place)) = doorway.leads {
            self.unready.push(place);
        }
    }

    fn look_through(
        &mut self,
        outer: usize,
        doorway: Doorway,
        looks: f32,
        doorways_of: impl Fn(Place) -> Few<Doorway>,
    ) {
        let eye = self.head_in(&self.sights[outer]).position;
        let is_near = self.is_camera || doorway.distance(eye) < WANTED_M[0];
        if is_near || doorway.invite.is_none() {
            self.want(&doorway);
        }
        let (middle, near) = (doorway.middle.scaled(Vec3::ONE), &self.sights[outer]);
        let (to, far_from_near) = match doorway.leads {
            Leads::Back => (
                self.places[near.place].0,
                middle * Affine3A::from_scale(Vec3::new(1.0, 1.0, -1.0)) * middle.inverse(),
            ),
            Leads::On(way) => (way.to, way.far_from_near.scaled(Vec3::ONE)),
            Leads::Nowhere(_) => return,
        };
        let place = self.places.iter().position(|(it, _)| *it == to).unwrap_or(self.places.len());
        if self.sights.len() == MOST_PASSES || place > Slots::COUNT {
            return;
        } else if place == self.places.len() {
            self.places.push((to, doorways_of(to)));
        }
        let (is_at_hand, mut bounds) =
            (self.is_at_hand(outer, &doorway), bounds_behind(&doorway, eye));
        if is_at_hand {
            bounds[1..].fill(Vec4::W);
        }
        self.sights.push(Sight {
            place,
            place_from_own: far_from_near * near.place_from_own,
            is_at_hand,
            depth: near.depth + 1,
            looks,
            bounds: bounds.map(|plane| moved(plane, far_from_near)),
            through: Some((outer, doorway)),
        });
    }

    /// `spaces` has the scene's space for each place. The person's hands or rays go through a
    /// doorway that `is_reached`.
    pub(crate) fn passes(
        &self,
        space_from_stage: Pose,
        spaces: &[usize],
        openings: &Openings,
        is_reached: impl Fn(&Doorway) -> bool,
    ) -> impl Iterator<Item = Pass> {
        self.sights.iter().map(move |sight| Pass {
            space: spaces[sight.place],
            space_from_stage: sight.place_from_own * space_from_stage.scaled(Vec3::ONE),
            clip: sight.through.is_some().then_some(sight.clip()),
            stencil: sight.through.as_ref().map(|(within, doorway)| Stencil {
                within: *within,
                opening: if sight.is_at_hand { &openings.deep } else { &openings.flat }.clone(),
                space_from_opening: doorway.middle.scaled(doorway.size.extend(1.0)),
                is_at_hand: sight.is_at_hand,
                shows_own: *within == 0 && doorway.way().is_some() && is_reached(doorway),
            }),
        })
    }

    /// Whether the doorway that has this id is at hand.
    pub(crate) fn is_going_through(&self, id: Option<ObjectId>) -> bool {
        self.sights
            .iter()
            .any(|it| it.is_at_hand && it.through.as_ref().is_some_and(|(_, it)| it.id == id))
    }

    pub(crate) fn leads_to(&self, place: Place) -> bool {
        self.places
            .iter()
            .flat_map(|(_, doorways)| doorways)
            .any(|it| it.way().is_some_and(|way| way.to == place))
    }

    /// A place's share of the budget for models, which every pass that shows it spends again.
    pub(crate) fn share(&self, place: usize) -> f32 {
        let weight = |place: usize| if place == 0 { 2.0 } else { 1.0 };
        let all: f32 = self.sights.iter().map(|it| weight(it.place)).sum();
        // Each pass has its scenery too.
        weight(place) / all * if self.sights.len() > 1 { 0.75 } else { 1.0 }
    }
}
