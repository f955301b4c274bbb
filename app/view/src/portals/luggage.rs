//! Stands in for a thing that is on its way to another world, and puts it back in the hand there.

use std::time::Duration;

use tulgey_world::ObjectId;

use super::Place;
use crate::grab::{Grabber, Grasp};
use crate::pointer::Pointer;
use crate::thing::Shown;
use crate::visit::Visit;

pub(crate) struct Luggage {
    /// The ids that it has had, and will have.
    pub(crate) ids: [ObjectId; 2],
    pub(crate) to: Place,
    pub(crate) shown: Shown,
    /// Which hand has it and how, until that lets go.
    pub(crate) hand: Option<(usize, Grasp)>,
}

impl Luggage {
    /// Gives whether it is still awaited.
    pub(crate) fn follow(
        &mut self,
        pointers: &[Option<Pointer>; 2],
        grabbers: &mut [Grabber; 2],
        visits: &mut [Visit],
        now: Duration,
    ) -> bool {
        let is_with_me = visits[0].place() == self.to;
        let Some(visit) = visits.iter_mut().find(|it| it.world() == self.to.world) else {
            return false;
        };
        self.hand = self.hand.take().filter(|_| is_with_me).and_then(|(side, mut grasp)| {
            self.shown.pose = grasp.follow(pointers[side].as_ref()?)?.unwrap_or(self.shown.pose);
            Some((side, grasp))
        });
        if !visit.things.contains_key(&self.ids[1]) {
            visit.lend(self.ids[1], self.shown.clone());
            return true;
        }
        if let Some((side, grasp)) = self.hand.take_if(|_| visit.person().is_some()) {
            grabbers[side].resume(self.ids[1], grasp, self.shown.pose, visit, now);
        }
        self.hand.is_some()
    }
}
