//! A space's scenery as something to stand on, bump into and point at.

use std::f32::consts::FRAC_PI_4;

use glam::{Quat, Vec2, Vec3};
use tulgey_scene::{Ambience, Pose};
use tulgey_world::Setting;
use tulgey_world::landscape::{Landscape, SEA_LEVEL, SolidShape};

use crate::look::{Scenery, Shape};
use crate::pick::{Form, Solid};
use crate::relief::Relief;

/// The highest step that a person takes in their stride.
pub(crate) const STRIDE_M: f32 = 0.45;
const WADING_M: f32 = 0.5;
const BODY_RADIUS_M: f32 = 0.22;

pub(crate) struct Ground {
    pub(crate) setting: Setting,
    pub(crate) scenery: Scenery,
    landscape: Option<Landscape>,
    pub(crate) solids: Vec<Solid>,
    /// The models that are large enough to walk on.
    pub(crate) reliefs: Vec<Relief>,
    /// What people have built near the person. It is walked on, but pointers meet it as things.
    pub(crate) built: Vec<Solid>,
    /// The middles and sizes of open portals. In those, no wall is in the way.
    pub(crate) gaps: Vec<(Pose, Vec2)>,
}

impl Ground {
    pub(crate) fn new(setting: Setting) -> Self {
        let landscape = if let Setting::Island { seed } = setting {
            Some(Landscape::new(seed.into()))
        } else {
            None
        };
        let solids = landscape.iter().flat_map(Landscape::solids).map(|solid| Solid {
            form: Form::Shape(if solid.shape == SolidShape::Box {
                Shape::Box
            } else {
                Shape::Cylinder
            }),
            pose: Pose::new(solid.position, solid.rotation),
            size: solid.size,
        });
        let walls = setting.walls().into_iter().map(|[at, size]| Solid {
            form: Form::Shape(Shape::Box),
            pose: Pose::at(at),
            size,
        });
        let scenery = match (&landscape, setting.interior()) {
            (Some(landscape), _) => Scenery::island(landscape),
            (_, Some(air)) if setting == Setting::Gallery => Scenery::gallery(air),
            (_, Some(air)) => Scenery::room(air),
            _ if setting == Setting::Empty => Scenery::empty(),
            _ => Scenery::round_model(),
        };
        let (solids, (reliefs, built, gaps)) = (solids.chain(walls).collect(), Default::default());
        Self { setting, scenery, landscape, solids, reliefs, built, gaps }
    }

    /// Where the person with this number arrives, facing −z. Later ones stand behind the first and
    /// to either side, so that they see somebody.
    pub(crate) fn spawn(&self, number: u32) -> Vec3 {
        let first = self.landscape.as_ref().map_or(Vec3::ZERO, |it| it.spawn().position);
        let Some(later) = number.checked_sub(1) else { return first };
        let (place, row) = (later % 8, later / 8 % 3);
        let side = if place % 2 == 0 { 1.0 } else { -1.0 };
        first + Vec3::new(side * (1 + place / 2) as f32, 0.0, 1.9 - 0.95 * row as f32)
    }

    pub(crate) fn is_sea(&self, at: Vec3) -> bool {
        self.landscape.is_some() && self.terrain(at) < SEA_LEVEL
    }

    pub(crate) fn terrain(&self, at: Vec3) -> f32 {
        self.landscape.as_ref().map_or(0.0, |it| it.height_at(at.x, at.z))
    }

    /// The height of the ground, or of the highest solid that is under `at`.
    pub(crate) fn floor(&self, at: Vec3) -> f32 {
        let tops = self
            .solids
            .iter()
            .chain(&self.built)
            .filter_map(|solid| Some(at.y - solid.cast(at, Vec3::NEG_Y)?));
        // A foot has some width, and doesn't slip between a stair's treads or through a seam.
        let sole = [Vec3::ZERO, Vec3::new(0.05, 0.0, 0.04), Vec3::new(-0.04, 0.0, -0.05)];
        let floors = sole.into_iter().filter_map(|it| self.meets_model(at + it, Vec3::NEG_Y, 1e4));
        tops.chain(floors.map(|fall| at.y - fall)).fold(self.terrain(at), f32::max)
    }

    pub(crate) fn meets_model(&self, origin: Vec3, direction: Vec3, limit: f32) -> Option<f32> {
        let hits = self.reliefs.iter().filter_map(|relief| relief.cast(origin, direction, limit));
        hits.map(|(distance, _)| distance).reduce(f32::min)
    }

    /// Where someone's feet come to if they go to `feet`, unless that is deep water or inside a solid.
    pub(crate) fn footing(&self, feet: Vec3) -> Option<Vec3> {
        let (came_from, feet) = (feet.y, feet.with_y(self.floor(feet + Vec3::Y * STRIDE_M)));
        let is_in_gap = |(middle, size): &(Pose, Vec2)| {
            let own = middle.inverse() * feet.with_y(came_from + 1.4);
            own.abs().cmple((size / 2.0).extend(2.0 * BODY_RADIUS_M)).all()
        };
        if self.gaps.iter().any(is_in_gap) {
            return Some(feet.with_y(feet.y.max(came_from - STRIDE_M)));
        }
        let heights = [STRIDE_M + BODY_RADIUS_M + 0.02, 1.1, 1.5];
        let in_the_way = |solid: &Solid| {
            heights.iter().any(|up| solid.distance(feet + Vec3::Y * *up) < BODY_RADIUS_M)
        };
        // They feel for walls at the height that they come from, so that nobody drops out through a wall.
        let feelers = (0..8).flat_map(|eighth| {
            let way = Quat::from_rotation_y(eighth as f32 * FRAC_PI_4) * Vec3::X;
            heights.map(|up| (feet.with_y(feet.y.max(came_from)) + Vec3::Y * up, way))
        });
        let mut feelers = feelers.take(if self.reliefs.is_empty() { 0 } else { usize::MAX });
        if feelers.any(|(from, way)| self.meets_model(from, way, BODY_RADIUS_M).is_some()) {
            return None;
        }
        let dry = self.landscape.is_none() || feet.y > SEA_LEVEL - WADING_M;
        (dry && !self.solids.iter().chain(&self.built).any(in_the_way)).then_some(feet)
    }

    /// How many lengths of `direction` a ray goes before it meets scenery, if fewer than `limit`.
    pub(crate) fn cast(&self, origin: Vec3, direction: Vec3, limit: f32) -> Option<f32> {
        let solid = self
            .solids
            .iter()
            .filter_map(|solid| solid.cast(origin, direction))
            .chain(self.meets_model(origin, direction, limit))
            .fold(limit, f32::min);
        let under = |t: f32| Some(origin + direction * t).is_some_and(|at| at.y < self.terrain(at));
        let count = (solid * direction.length() / 0.4).ceil().max(1.0);
        let stride = solid / count;
        let Some(beyond) = (1..=count as u32).map(|step| step as f32 * stride).find(|t| under(*t))
        else {
            return (solid < limit).then_some(solid);
        };
        let halve = |(near, far): (f32, f32), _| {
            let middle = near.midpoint(far);
            if under(middle) { (near, middle) } else { (middle, far) }
        };
        Some((0..10).fold((beyond - stride, beyond), halve).0)
    }

    /// The same, with what has been built.
    pub(crate) fn cast_at_all(&self, origin: Vec3, direction: Vec3, limit: f32) -> Option<f32> {
        let built = self.built.iter().filter_map(|solid| solid.cast(origin, direction));
        built.filter(|t| *t < limit).chain(self.cast(origin, direction, limit)).reduce(f32::min)
    }

    /// At a point that a ray has met. The terrain counts as level, so that buildings stand straight.
    pub(crate) fn normal(&self, point: Vec3, direction: Vec3) -> Vec3 {
        let solid = self.solids.iter().find(|solid| solid.distance(point) < 0.002);
        solid.map_or(Vec3::Y, |solid| solid.normal(point, direction))
    }

    pub(crate) fn ambience(&self, head: Vec3) -> Ambience {
        let Some(landscape) = &self.landscape else { return Ambience::default() };
        // From the very middle, the nearest surf is the bay's.
        let sea_at = landscape.shore_toward(head.x, head.z - 6.0);
        let sea = (9.0 / (6.0 + sea_at.distance(head))).min(1.0);
        Ambience { sea, sea_at, wind: (0.3 + head.y / 14.0).clamp(0.0, 1.0) }
    }
}
