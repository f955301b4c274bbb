//! Island time never goes back, unless a crash follows a disk that would not reserve it.

use tulgey_teatime::Time;

use super::{Checked, ensure};
use crate::network::Network;

/// Follows the reflector's heartbeats from epoch to epoch.
#[derive(Default)]
pub(crate) struct IslandClock {
    told: Time,
    excused: bool,
}

impl IslandClock {
    /// The disk is not working in this epoch.
    pub(crate) fn excuse(&mut self) {
        self.excused = true;
    }

    pub(crate) fn epoch_begins(&mut self) {
        if std::mem::take(&mut self.excused) {
            self.told = Time::default();
        }
    }

    pub(crate) fn tells(&mut self, time: Time) -> Checked {
        ensure!("time", time >= self.told, "a heartbeat told {time:?} after {:?}", self.told);
        self.told = time;
        Ok(())
    }
}

pub(crate) fn shown_time_goes_on(before: Time, now: Time, net: &Network) -> Checked {
    ensure!("time", now >= before || net.disk_has_failed, "{now:?} was shown after {before:?}");
    Ok(())
}
