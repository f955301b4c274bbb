//! What a view keeps for portals: the other places that are in sight, and the way that it has come.

mod doorway;
mod hearing;
mod lending;
mod luggage;
mod portrait;
mod sight;
mod slots;
mod trail;

use std::sync::Arc;

use glam::Vec3;
use tulgey_teatime::Invite;

use crate::brief::{Few, Words};
use crate::visit::Visit;
pub(crate) use doorway::{Doorway, Hindrance, Leads, Place, Way, first_entered};
pub(crate) use hearing::Aperture;
pub(crate) use lending::lend_across;
pub(crate) use luggage::Luggage;
pub use portrait::Portrait;
pub(crate) use portrait::Studio;
pub(crate) use sight::{Openings, Survey};
pub(crate) use slots::Slots;
pub(crate) use trail::{Step, Trail};

/// Why a world that is wanted is not there to be seen.
#[derive(Clone, Debug, PartialEq)]
pub enum Absence {
    /// This device has not been told that it may contact its reflector.
    Unmet,
    /// As many other worlds are open as may be.
    Crowded,
    Failed(String),
}

#[derive(Default)]
pub(crate) struct Portals {
    /// Those of the person's own place.
    pub(crate) doorways: Few<Doorway>,
    /// Where the head last was, and how many jumps the body had made by then.
    pub(crate) last_head: Option<(Place, u32, Vec3)>,
    pub(crate) slots: Slots,
    pub(crate) trail: Trail,
    pub(crate) luggage: Vec<Luggage>,
    pub(crate) studio: Studio,
    /// The worlds that are near and looked at, with the most wanted first.
    pub(crate) wanted: Vec<Arc<Invite>>,
    pub(crate) absences: Vec<(Invite, Absence)>,
}

impl Portals {
    pub(crate) fn doorways_of(&self, place: Place, visits: &[Visit]) -> Few<Doorway> {
        let mut doorways = Doorway::all(place, visits);
        doorways.extend(self.trail.way_back(place, &doorways, visits));
        doorways
    }

    pub(crate) fn absence(&self, invite: &Invite) -> Option<&Absence> {
        self.absences.iter().find(|(it, _)| it == invite).map(|(_, why)| why)
    }

    /// Whether a world that is wanted is on its way.
    pub(crate) fn is_waiting(&self, visits: &[Visit]) -> bool {
        let is_there = |it: &Invite| visits.iter().any(|visit| visit.world() == it.island);
        self.wanted.iter().any(|it| !is_there(it) && self.absence(it).is_none())
    }

    /// What a doorway says wherever it is not seen through.
    pub(crate) fn excuse(&self, doorway: &Doorway) -> Words {
        let hindrance = match doorway.leads {
            Leads::Back => return Words::default(),
            Leads::On(_) => return "Too much is in sight to show this live.".into(),
            Leads::Nowhere(hindrance) => hindrance,
        };
        match (hindrance, doorway.invite.as_ref().map(|it| (it, self.absence(it)))) {
            (Hindrance::Closed, _) => "Closed".into(),
            (Hindrance::Unlinked, _) => "It leads nowhere.".into(),
            (Hindrance::Deleted, _) => "What it led to has been deleted.".into(),
            (Hindrance::Unready(_), _) => "Opening…".into(),
            (Hindrance::CutOff, _) => "That world is out of reach. Reconnecting…".into(),
            (_, Some((invite, Some(Absence::Unmet)))) => words!(
                "It leads to {:.60}, where this device has not been. To look in, select it and press Connect.",
                invite.reach.addresses.join(", ")
            ),
            (_, Some((_, Some(Absence::Crowded)))) => {
                "Too many worlds are in sight. Come closer to open this one.".into()
            }
            (_, Some((_, Some(Absence::Failed(why))))) => why.as_str().into(),
            (_, Some((invite, None))) if self.wanted.contains(invite) => "Connecting…".into(),
            _ => "Come closer to see it live.".into(),
        }
    }
}
