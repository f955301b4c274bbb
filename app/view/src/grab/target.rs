//! Finds what a pointer is on, here or through a portal, and what a press would do with it.

use glam::Vec3;
use tulgey_scene::Pose;
use tulgey_world::{Kind, ObjectId, Sense};

use super::{RAY_M, Reach};
use crate::handling::Handling;
use crate::pointer::Pointer;
use crate::portals::{Way, first_entered};
use crate::thing::Shown;
use crate::visit::Visit;
use crate::window::Zone;

const TOUCH_M: f32 = 0.06;

/// What a pointer is on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Target {
    pub(crate) id: Option<ObjectId>,
    /// How far along the ray the thing or the scenery is. Absent when the hand itself touches.
    pub(crate) distance: Option<f32>,
    /// The model or window that it is on, and which part of a window.
    pub(crate) exhibit: Option<(ObjectId, Option<Zone>)>,
    /// The part of a scripted thing that it is on, and where.
    pub(crate) part: Option<(ObjectId, Vec3)>,
    /// The way to it, if it is through a portal.
    pub(crate) way: Option<Way>,
}

impl Target {
    /// In another world, nothing can be pointed at.
    pub(super) fn find(pointer: &Pointer, reach: Reach<'_>, visit: &mut Visit) -> Self {
        let near = Self::of(pointer, visit);
        let by_hand =
            pointer.touch.and_then(|it| first_entered(reach.doorways, [reach.head, it.reach]));
        let by_ray = || {
            let (doorway, way, share) =
                first_entered(reach.doorways, [pointer.aim.position, pointer.along(RAY_M)])?;
            let is_on_opening = near
                .exhibit
                .is_some_and(|(id, zone)| Some(id) == doorway.id && zone == Some(Zone::Surface));
            (near.distance? >= share * RAY_M || is_on_opening).then_some((way, share * RAY_M))
        };
        let Some((way, skipped)) = by_hand.map(|(_, way, _)| (way, 0.0)).or_else(by_ray) else {
            return near;
        };
        if way.to.world != visit.world() {
            return Self { distance: Some(skipped), ..Self::default() };
        }
        // What is behind the far opening is not in the way.
        let aim = pointer.aim * Pose::at(Vec3::NEG_Z * skipped);
        let beyond =
            Pointer { aim, touch: pointer.touch.filter(|_| by_hand.is_some()), ..*pointer };
        let far =
            visit.in_space(way.to.space, |visit| Self::of(&beyond.moved(way.far_from_near), visit));
        Self { distance: far.distance.map(|it| it + skipped), way: Some(way), ..far }
    }

    fn is_in_opening(&self, visit: &Visit) -> bool {
        let portal = self
            .exhibit
            .filter(|(_, zone)| *zone == Some(Zone::Surface))
            .and_then(|(id, _)| visit.object(id));
        portal.is_some_and(|it| it.kind == Kind::Portal && !it.traits().is_closed)
    }

    /// On this side of any portal.
    pub(crate) fn of(pointer: &Pointer, visit: &Visit) -> Self {
        let on = |id, distance: Option<f32>, point| {
            let exhibit = visit.things[&id].exhibit_at(point).map(|(exhibit, window)| {
                // From behind, all of a window is something to carry it by.
                let zone =
                    |it| pointer.on(&it, distance.is_none()).map_or(Zone::Bar, |at| it.zone(at));
                (exhibit.id, window.map(zone))
            });
            let scripted = Some(&visit.things[&id]).filter(|it| it.thing.is_scripted);
            let part = scripted.and_then(|it| it.part_at(point)).map(|part| (part.id, point));
            Self { id: Some(id), distance, exhibit, part, way: None }
        };
        if let Some(reach) = pointer.touch.map(|touch| touch.reach)
            && let Some(id) = visit.touch(reach, TOUCH_M)
            && let touched = on(id, None, reach)
            && !touched.is_in_opening(visit)
        {
            return touched;
        }
        let (origin, direction) = (pointer.aim.position, pointer.aim.forward());
        let scenery = visit.ground().and_then(|ground| ground.cast(origin, direction, RAY_M));
        match visit.cast(origin, direction, scenery.unwrap_or(RAY_M)) {
            Some((id, distance)) => on(id, Some(distance), pointer.along(distance)),
            None => Self { distance: scenery.or(Some(RAY_M)), ..Self::default() },
        }
    }

    /// Whether a press there goes to a script.
    pub(crate) fn is_for_script(&self, visit: &Visit) -> bool {
        let is_felt =
            |sense| self.part.is_some_and(|(part, _)| visit.listener(part, &sense).is_some());
        [Sense::Press, Sense::Key(String::new())].into_iter().any(is_felt)
    }

    /// What a press does with the thing, unless it is for a button, a script or a live screen.
    pub(super) fn handling(&self, pointer: &Pointer, visit: &Visit) -> Option<Handling> {
        let (shown, distance) = (visit.things.get(&self.id?)?, self.distance);
        let point = distance.map(|it| pointer.along(it)).or(pointer.touch.map(|it| it.reach))?;

        if shown.thing.root().is_tool() {
            return Some(Handling::Wield);
        } else if !pointer.is_squeezed && self.is_for_script(visit) {
            return None;
        }
        let carry = Handling::swing(self.id?, point, visit).unwrap_or_else(|| {
            Handling::carry(shown.pose, self.exhibit.is_some(), pointer, distance)
        });
        let Some((id, zone)) = self.exhibit else { return Some(carry) };
        let (exhibit, window) = shown.exhibit_at(point)?;
        match (zone, window.filter(|_| Some(id) == self.id)) {
            (Some(Zone::Button(_)), _) => None,
            (Some(Zone::Surface), _) if matches!(exhibit.kind, Kind::Screen | Kind::Sound) => None,
            // It is pressed to select it, by people who needn't be told that they can't move it.
            (None | Some(Zone::Surface), _) if !may_move(shown, visit) => None,
            (Some(Zone::Side), Some(window)) => Some(Handling::turn(window, pointer, distance)),
            (Some(Zone::Corner), Some(window)) => Handling::resize(window, pointer, distance),
            _ => Some(carry),
        }
    }
}

pub(super) fn may_move(shown: &Shown, visit: &Visit) -> bool {
    visit.is_loose(shown) || (visit.can_edit() && !shown.thing.root().traits().is_locked)
}
