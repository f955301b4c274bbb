//! What is kept from frame to frame of each other place that is seen or heard.

use super::Place;
use crate::gallery::Gallery;
use crate::look::Bakery;

/// A place that has been out of sight for this long lets go of its files.
const KEPT_FRAMES: u64 = 300;

#[derive(Default)]
pub(crate) struct Slot {
    place: Option<Place>,
    used: u64,
    pub(crate) gallery: Gallery,
    pub(crate) bakery: Bakery,
}

/// Each has the scene's space that is one after its own index.
#[derive(Default)]
pub(crate) struct Slots {
    pub(crate) all: [Slot; Self::COUNT],
    frame: u64,
}

impl Slots {
    pub(super) const COUNT: usize = 5;

    pub(crate) fn begin_frame(&mut self) {
        self.frame += 1;
        let stale = self
            .all
            .iter_mut()
            .filter(|it| it.place.is_some() && self.frame > it.used + KEPT_FRAMES);
        stale.for_each(|slot| *slot = Slot::default());
    }

    pub(crate) fn find(&self, place: Place) -> Option<usize> {
        self.all.iter().position(|slot| slot.place == Some(place))
    }

    /// Keeps the slot that a place has already from being given to another in this frame.
    pub(crate) fn keep(&mut self, place: Place) {
        self.find(place).into_iter().for_each(|index| self.all[index].used = self.frame);
    }

    /// Nothing if all have been claimed in this frame.
    pub(crate) fn claim(&mut self, place: Place) -> Option<usize> {
        if self.find(place).is_none() {
            let free =
                self.all.iter_mut().filter(|it| it.used < self.frame).min_by_key(|it| it.used)?;
            *free = Slot { place: Some(place), ..Slot::default() };
        }
        self.keep(place);
        self.find(place)
    }

    /// The person has gone from one place to another, and each keeps what has been made for it.
    pub(crate) fn trade(
        &mut self,
        [from, to]: [Place; 2],
        gallery: &mut Gallery,
        bakery: &mut Bakery,
    ) {
        self.begin_frame();
        let Some(slot) = self.claim(to).map(|index| &mut self.all[index]) else { return };
        slot.place = Some(from);
        std::mem::swap(&mut slot.gallery, gallery);
        std::mem::swap(&mut slot.bakery, bakery);
    }
}
