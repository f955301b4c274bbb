//! How hard the headset should work: its refresh rate, and its processors' performance levels.

use openxr::{
    self as xr, PerfSettingsDomainEXT as Domain, PerfSettingsLevelEXT as Level,
    PerfSettingsNotificationLevelEXT as Notice, PerfSettingsSubDomainEXT as Cause,
};

use crate::error::checked;
use crate::graphics::Session;

/// The rate that the drawing budget is for. A display may call it 71.9.
const BUDGET_HZ: f32 = 71.5;

const DOMAINS: [Domain; 2] = [Domain::CPU, Domain::GPU];

/// The rate to change to, if any. A standalone headset takes the lowest that is comfortable. On a
/// PC the rate is the person's own setting, so it is only ever raised to that.
fn better_rate(offered: &[f32], current: f32, is_standalone: bool) -> Option<f32> {
    let least = offered.iter().copied().filter(|&hz| hz >= BUDGET_HZ).min_by(f32::total_cmp)?;
    (current < BUDGET_HZ || (is_standalone && current > least)).then_some(least)
}

/// Call it whenever the session has begun. A refusal only leaves the rate as it was.
pub(crate) fn set_refresh_rate(session: &Session) {
    if session.instance().exts().fb_display_refresh_rate.is_none() {
        return;
    }
    let set = || -> xr::Result<()> {
        let offered = session.enumerate_display_refresh_rates()?;
        let current = session.get_display_refresh_rate()?;
        let better = better_rate(&offered, current, cfg!(target_os = "android"));
        log::debug!("The display runs at {} Hz, of {offered:?}.", better.unwrap_or(current));
        better.map_or(Ok(()), |hz| session.request_display_refresh_rate(hz))
    };
    if let Err(error) = set() {
        log::debug!("The refresh rate stays as it is: {error}.");
    }
}

/// What is known of the headset's state, and the levels that it was last asked for.
#[derive(Default)]
pub(crate) struct Effort {
    /// Stays false where the runtime can't tell.
    pub(crate) is_taken_off: bool,
    is_hot: [bool; 2],
    asked: [Option<Level>; 2],
}

impl Effort {
    /// A session that has begun again may have forgotten its levels.
    pub(crate) fn restart(&mut self) {
        self.asked = [None; 2];
    }

    pub(crate) fn notice(&mut self, domain: Domain, cause: Cause, notice: Notice) {
        if let Some(index) = DOMAINS.iter().position(|&each| each == domain)
            && cause == Cause::THERMAL
        {
            self.is_hot[index] = notice != Notice::NORMAL;
        }
    }

    /// The levels that have changed since the last call.
    fn requests(&mut self) -> impl Iterator<Item = (Domain, Level)> {
        (0..DOMAINS.len()).filter_map(|index| {
            let level = match (self.is_taken_off, self.is_hot[index]) {
                (true, _) => Level::POWER_SAVINGS,
                (false, true) => Level::SUSTAINED_LOW,
                (false, false) => Level::SUSTAINED_HIGH,
            };
            (self.asked[index].replace(level) != Some(level)).then_some((DOMAINS[index], level))
        })
    }

    pub(crate) fn apply(&mut self, session: &Session) {
        let Some(api) = &session.instance().exts().ext_performance_settings else { return };
        for (domain, level) in self.requests() {
            // SAFETY: the extension is enabled, and the session is alive.
            let set = unsafe {
                (api.perf_settings_set_performance_level)(session.as_raw(), domain, level)
            };
            if let Err(error) = checked(set) {
                log::debug!("The {domain:?} can't be set to {level:?}: {error}.");
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_standalone_headset_runs_at_the_budgets_rate_and_a_pc_at_its_owners() {
        let offered = [60.0, 120.0, 72.0, 90.0];
        assert_eq!(better_rate(&offered, 90.0, true), Some(72.0));
        assert_eq!(better_rate(&offered, 72.0, true), None);
        assert_eq!(better_rate(&offered, 120.0, false), None);
        assert_eq!(better_rate(&offered, 60.0, false), Some(72.0));
        assert_eq!(better_rate(&[60.0], 60.0, true), None);
    }

    #[test]
    fn effort_falls_while_the_headset_is_hot_or_off_and_is_asked_for_once() {
        let mut effort = Effort::default();
        let requests = |effort: &mut Effort| effort.requests().collect::<Vec<_>>();
        let both = |level| DOMAINS.map(|domain| (domain, level));
        assert_eq!(requests(&mut effort), both(Level::SUSTAINED_HIGH));
        effort.notice(Domain::CPU, Cause::RENDERING, Notice::IMPAIRED);
        assert_eq!(requests(&mut effort), []);

        effort.notice(Domain::GPU, Cause::THERMAL, Notice::WARNING);
        assert_eq!(requests(&mut effort), [(Domain::GPU, Level::SUSTAINED_LOW)]);
        effort.is_taken_off = true;
        assert_eq!(requests(&mut effort), both(Level::POWER_SAVINGS));

        effort.is_taken_off = false;
        effort.notice(Domain::GPU, Cause::THERMAL, Notice::NORMAL);
        assert_eq!(requests(&mut effort), both(Level::SUSTAINED_HIGH));
        effort.restart();
        assert_eq!(requests(&mut effort), both(Level::SUSTAINED_HIGH));
    }
}
