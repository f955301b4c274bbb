//! The permission to use the microphone, which is asked for when that is first wanted.

use std::time::{Duration, Instant};

use android_activity::AndroidApp;

use crate::java::Java;

const PERMISSION: &str = "android.permission.RECORD_AUDIO";

/// A `NativeActivity` isn't told the answer, so it looks this often.
const LOOK_EVERY: Duration = Duration::from_millis(500);

/// Android ends an app that loses a permission, so a yes holds for good.
pub(crate) fn may_record(app: AndroidApp) -> impl FnMut() -> bool {
    let (mut is_permitted, mut looked) = (false, None::<Instant>);
    move || {
        if !is_permitted && looked.is_none_or(|at| at.elapsed() > LOOK_EVERY) {
            let java = Java::of(&app);
            is_permitted = java.is_permitted(PERMISSION).unwrap_or(false);
            if looked.replace(Instant::now()).is_none() && !is_permitted {
                _ = java.ask_for(PERMISSION);
            }
        }
        is_permitted
    }
}
