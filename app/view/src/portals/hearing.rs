//! Where a sound that comes through an opening seems to be.

use glam::Vec3;
use tulgey_scene::Ambience;

use super::{Doorway, Place, Way};
use crate::brief::Few;

const HEARD_WITHIN_M: f32 = 20.0;

/// A doorway that a listener hears another place through.
pub(crate) struct Aperture<'a> {
    doorway: &'a Doorway,
    pub(crate) way: Way,
    head: Vec3,
}

impl<'a> Aperture<'a> {
    /// The nearest for each place, with the nearest of all first.
    pub(crate) fn all(doorways: &'a [Doorway], here: Place, head: Vec3) -> Few<Self> {
        let near = doorways
            .iter()
            .filter(|it| it.own(head).z > -0.1 && it.distance(head) < HEARD_WITHIN_M);
        let mut near: Few<_> =
            near.filter_map(|doorway| Some(Self { doorway, way: doorway.way()?, head })).collect();
        near.sort_by(|a, b| a.doorway.distance(head).total_cmp(&b.doorway.distance(head)));
        let mut all: Few<Self> = Few::new();
        for aperture in near.into_iter().filter(|it| it.way.to != here) {
            if all.iter().all(|it| it.way.to != aperture.way.to) {
                all.push(aperture);
            }
        }
        all
    }

    /// The listener's head in the far place.
    pub(crate) fn far_head(&self) -> Vec3 {
        self.way.far_from_near * self.head
    }

    /// In the direction of the opening, and as far off as the whole way round by it is long.
    pub(crate) fn heard_at(&self, far: Vec3) -> Vec3 {
        let source = self.way.far_from_near.inverse() * far;
        let [ours, theirs] = [self.head, source].map(|it| self.doorway.own(it).z.abs());
        let opening =
            self.doorway.nearest(self.head.lerp(source, ours / (ours + theirs).max(1e-6)));
        let way = (opening - self.head)
            .try_normalize()
            .unwrap_or((source - self.head).normalize_or_zero());
        self.head + way * (self.head.distance(opening) + opening.distance(source))
    }

    /// Adds the far place's sea and wind, as loud as the opening is large to the ear.
    pub(crate) fn let_in(&self, far: Ambience, own: &mut Ambience) {
        let width = self.doorway.size.element_product().sqrt();
        let share = width / (width + 2.0 * self.doorway.distance(self.head));
        own.wind = own.wind.max(far.wind * share);
        if far.sea * share > own.sea {
            (own.sea, own.sea_at) = (far.sea * share, self.heard_at(far.sea_at));
        }
    }
}
