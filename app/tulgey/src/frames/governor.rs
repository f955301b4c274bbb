//! Lowers resolution and detail before frames are dropped, and raises them again when there is room.

use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Quality {
    /// Of each side of a headset's picture.
    pub(crate) resolution: f32,
    /// Of the budget for models.
    pub(crate) detail: f32,
}

/// Resolution goes first, as a headset's GPU is mostly short of pixels.
const LADDER: [[f32; 2]; 6] =
    [[1.0, 1.0], [0.9, 1.0], [0.8, 0.75], [0.7, 0.55], [0.6, 0.4], [0.5, 0.25]];
/// Shares of the budget: above the first a frame is tight, and below the second the next rung would fit.
const TIGHT: f32 = 0.9;
const ROOMY: f32 = 0.6;
/// A frame that comes this many budgets after the last has been dropped, whatever the cause.
const LATE: f32 = 1.5;
/// One hitch, such as an upload, is no reason, and the GPU's time is known two frames late.
const TIGHT_FRAMES: u32 = 4;
/// It climbs after so long with room. A climb that it has to take back doubles that, up to the second.
const PATIENCE: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(64)];

#[derive(Default)]
pub(crate) struct Governor {
    rung: usize,
    /// It rises by two with each tight frame, and falls by one with any other.
    strain: u32,
    roomy_for: Duration,
    patience: Duration,
    since_climb: Option<Duration>,
}

impl Governor {
    pub(crate) fn quality(&self) -> Quality {
        let [resolution, detail] = LADDER[self.rung];
        Quality { resolution, detail }
    }

    /// `interval` is from the last frame to this one.
    pub(crate) fn note(&mut self, gpu: Option<Duration>, interval: Duration, budget: Duration) {
        let (load, is_late) =
            (gpu.unwrap_or_default().div_duration_f32(budget), interval > budget.mul_f32(LATE));
        self.strain =
            if load > TIGHT || is_late { self.strain + 2 } else { self.strain.saturating_sub(1) };
        self.roomy_for =
            if load < ROOMY && !is_late { self.roomy_for + interval } else { Duration::ZERO };
        self.since_climb = self.since_climb.map(|it| it + interval);
        if self.strain >= 2 * TIGHT_FRAMES {
            (self.rung, self.strain) = ((self.rung + 1).min(LADDER.len() - 1), 0);
            if self.since_climb.take().is_some_and(|it| it < PATIENCE[0]) {
                self.patience = (self.patience.max(PATIENCE[0]) * 2).min(PATIENCE[1]);
            }
        } else if self.rung > 0 && self.roomy_for >= self.patience.max(PATIENCE[0]) {
            (self.rung, self.roomy_for) = (self.rung - 1, Duration::ZERO);
            if self.since_climb.replace(Duration::ZERO).is_some() {
                self.patience /= 2;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUDGET: Duration = Duration::from_micros(13_889);

    /// On a GPU that takes `full_ms` for all the pixels. Gives how many frames were dropped.
    fn run(governor: &mut Governor, frames: usize, full_ms: f32, has_timestamps: bool) -> usize {
        let is_dropped = |_: &usize| {
            let gpu =
                Duration::from_secs_f32(full_ms / 1000.0 * governor.quality().resolution.powi(2));
            governor.note(
                has_timestamps.then_some(gpu),
                BUDGET * gpu.div_duration_f32(BUDGET).ceil() as u32,
                BUDGET,
            );
            gpu > BUDGET
        };
        (0..frames).filter(is_dropped).count()
    }

    #[test]
    fn a_load_that_grows_drops_no_frame_and_the_picture_comes_back_afterwards() {
        let mut governor = Governor::default();
        let dropped: usize =
            (80..400).map(|tenths| run(&mut governor, 10, tenths as f32 / 10.0, true)).sum();
        assert_eq!((dropped, governor.quality()), (0, Quality { resolution: 0.5, detail: 0.25 }));
        run(&mut governor, 800, 8.0, true);
        assert_eq!(governor.quality(), Quality { resolution: 1.0, detail: 1.0 });
    }

    #[test]
    fn a_hitch_changes_nothing() {
        let mut governor = Governor::default();
        for _ in 0..50 {
            run(&mut governor, 2, 60.0, true);
            run(&mut governor, 10, 8.0, true);
            assert_eq!(governor.rung, 0);
        }
    }

    #[test]
    fn without_timestamps_it_goes_by_dropped_frames_and_tries_ever_less_often() {
        let mut governor = Governor::default();
        run(&mut governor, 72 * 130, 20.0, false);
        assert!(run(&mut governor, 72 * 60, 20.0, false) <= TIGHT_FRAMES as usize);
    }
}
