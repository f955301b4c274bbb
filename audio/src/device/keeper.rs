//! The thread that keeps a stream open on the right device, whatever becomes of the devices.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use tulgey_scene::{DeviceReport, DeviceState, DeviceWish};

use super::watch::{CHECK_INTERVAL, Verdict, Watch};
use super::{Device, Error, Fault, Stream, Way, named};

/// How much sound a device handles at a time, at first. It buffers about twice this.
const SHORTEST_PERIOD: Duration = Duration::from_millis(20);

/// On a machine too busy for a short period, late sound is better than broken sound.
const LONGEST_PERIOD: Duration = Duration::from_millis(80);

const RETRY_INTERVAL: Duration = Duration::from_millis(400);

/// Devices are looked for this many checks apart, while one is chosen or their list is shown.
const SURVEY_CHECKS: u32 = 10;

/// The frame thread's end. Dropping it ends the thread.
pub(crate) struct Kept {
    wish: DeviceWish,
    wishes: Sender<DeviceWish>,
    reports: Receiver<DeviceReport>,
}

impl Kept {
    /// `open` starts a stream with a period on a device.
    pub(crate) fn start(
        way: Way,
        open: impl FnMut(&Device, Duration) -> Result<Stream, Fault> + Send + 'static,
    ) -> Self {
        let ((wishes, wished), (reported, reports)) = (mpsc::channel(), mpsc::channel());
        let keeper = Keeper {
            way,
            open: Box::new(open),
            wished,
            reported,
            wish: Some(DeviceWish::default()),
            period: SHORTEST_PERIOD,
            has_chosen: false,
            has_complained: false,
        };
        let thread = std::thread::Builder::new().name(format!("{way:?}").to_lowercase());
        if let Err(error) = thread.spawn(move || keeper.run()) {
            log::warn!("{}", Error(way, Fault::Broken(error.to_string())));
        }
        Self { wish: DeviceWish::default(), wishes, reports }
    }

    pub(crate) fn obey(&mut self, wish: &DeviceWish) {
        if self.wish != *wish {
            self.wish.clone_from(wish);
            _ = self.wishes.send(wish.clone());
        }
    }

    pub(crate) fn report(&self, report: &mut DeviceReport) {
        self.reports.try_iter().for_each(|newer| *report = newer);
    }
}

type Opener = dyn FnMut(&Device, Duration) -> Result<Stream, Fault> + Send;

struct Keeper {
    way: Way,
    open: Box<Opener>,
    wished: Receiver<DeviceWish>,
    reported: Sender<DeviceReport>,
    /// Absent once the frame thread has gone.
    wish: Option<DeviceWish>,
    period: Duration,
    /// A sound server remembers a choice until it is told to go back to its default.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    has_chosen: bool,
    has_complained: bool,
}

impl Keeper {
    fn run(mut self) {
        while let Some(wish) = self.wish.clone() {
            if !wish.is_open {
                self.report(DeviceState::Closed, Vec::new());
                self.wait(Duration::MAX);
            } else if let Err(fault) = self.serve(&wish) {
                let why = Error(self.way, fault).to_string();
                if !std::mem::replace(&mut self.has_complained, true) {
                    log::warn!("{why}");
                }
                self.report(DeviceState::Failed(why), self.names(&wish));
                self.wait(RETRY_INTERVAL);
            }
        }
    }

    /// Returns when the stream has to be reopened, or is no longer wanted.
    fn serve(&mut self, wish: &DeviceWish) -> Result<(), Fault> {
        let device = Device::find(self.way, wish.choice.as_deref())?;
        let stream = (self.open)(&device, self.period)?;
        log::debug!("The {:?} is {device}, {:?} at a time.", self.way, self.period);

        let (mut watch, mut is_due) = (Watch::default(), true);
        for checks in (1..=SURVEY_CHECKS).cycle() {
            let Some(wish) = self.wish.clone().filter(|wish| wish.is_open) else { break };
            is_due |= checks == SURVEY_CHECKS && (wish.is_watched || wish.choice.is_some());
            if is_due && !self.survey(&device, &wish) {
                break;
            }
            // A sound server starts a stream on its default, and that sound must drain unheard.
            stream.health.is_placed.fetch_or(wish.choice.is_none() || checks > 1, Relaxed);
            is_due = self.wait(CHECK_INTERVAL);
            // Wishes in quick succession must not use up the watch's patience.
            match if is_due { Verdict::Playing } else { watch.check(&stream.health) } {
                Verdict::Struggling if self.period < LONGEST_PERIOD => {
                    self.period *= 2;
                    break;
                }
                Verdict::Playing | Verdict::Struggling => {}
                Verdict::Stopped if watch.has_played() => break,
                Verdict::Stopped => return Err(Fault::Broken("it doesn't start".to_owned())),
            }
        }
        Ok(())
    }

    /// Reports what there is. False if another device should be opened in place of `device`.
    fn survey(&mut self, device: &Device, wish: &DeviceWish) -> bool {
        #[cfg(target_os = "linux")]
        {
            use super::server::{Route, steer};
            let had_chosen = std::mem::replace(&mut self.has_chosen, wish.choice.is_some());
            let unchosen = if had_chosen { Route::Default } else { Route::AsItIs };
            match steer(self.way, wish.choice.as_deref().map_or(unchosen, Route::To)) {
                Ok(DeviceReport { state, choices }) => {
                    self.report(state, choices);
                    return true;
                }
                Err(why) => log::trace!("No sound server chooses the {:?}: {why}", self.way),
            }
        }
        let names = self.names(wish);
        let is_right = device.chosen_as == wish.choice.clone().filter(|it| names.contains(it));
        self.report(DeviceState::Open(device.name()), names);
        is_right
    }

    fn names(&self, wish: &DeviceWish) -> Vec<String> {
        let devices = (wish.is_watched || wish.choice.is_some()).then(|| named(self.way));
        devices.into_iter().flatten().map(|(name, _)| name).collect()
    }

    fn report(&self, state: DeviceState, mut choices: Vec<String>) {
        choices.sort();
        choices.dedup();
        _ = self.reported.send(DeviceReport { state, choices });
    }

    /// Says whether the wish has changed.
    fn wait(&mut self, patience: Duration) -> bool {
        self.wish = match self.wished.recv_timeout(patience) {
            Ok(wish) => Some(self.wished.try_iter().last().unwrap_or(wish)),
            Err(RecvTimeoutError::Disconnected) => None,
            Err(RecvTimeoutError::Timeout) => return false,
        };
        true
    }
}
