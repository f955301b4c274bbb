//! What happens between Android's starting the activity and the app's first frame.

use android_activity::AndroidApp;
use anyhow::{Context, Result};
use tulgey::Launch;
use tulgey_headset::Headset;

use crate::activity::Activity;
use crate::java::Java;
use crate::logcat;
use crate::microphone::may_record;
use crate::remembered::Remembered;

/// android-activity calls this on a thread of its own, and finishes the activity afterwards.
#[unsafe(no_mangle)]
fn android_main(app: AndroidApp) {
    logcat::start();
    log::info!("Tulgey {} is starting.", env!("CARGO_PKG_VERSION"));
    match run(&app) {
        Ok(()) => log::info!("Tulgey has ended."),
        Err(error) => log::error!("{error:#}"),
    }
}

fn run(app: &AndroidApp) -> Result<()> {
    let data = app.internal_data_path().context("Android gave the app no storage.")?;
    let java = Java::of(app);
    // First, because a headset that is asleep while it is set up may never get further.
    let Remembered { name, invite, foveation } =
        Remembered::update(&data, |key| java.extra(key).ok().flatten())
            .with_context(|| format!("The folder {data:?} can't be used"))?;
    let link = java.launch_link().ok().flatten();
    let files = app.external_data_path().unwrap_or_else(|| data.join("files"));

    let mut activity = Activity::new(app, &java);
    activity.wait_until_in_front();
    activity.ask_for_hands();
    if activity.is_destroyed() {
        return Ok(());
    }
    let _multicast = (java.multicast_lock())
        .inspect_err(|error| log::warn!("Nearby worlds may not show, as Wi-Fi refused: {error}"));

    // SAFETY: android-activity has attached this thread, and `app` keeps the activity's reference
    // until after `wear` has dropped the headset.
    let headset =
        unsafe { Headset::open_in_activity(app.vm_as_ptr(), app.activity_as_ptr(), foveation) }?;
    let launch = Launch {
        data,
        files,
        name,
        invite: link.or(invite),
        may_record: Box::new(may_record(app.clone())),
    };
    tulgey::wear(headset, launch, || activity.wish())
}
