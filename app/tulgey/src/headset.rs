//! The frame loop in a headset.

use std::time::Duration;

use anyhow::Result;
use tulgey_headset::{Headset, Poll, Side};
use tulgey_scene::Soundscape;
use tulgey_view::Input;

use crate::screen::Stay;

const PULSE: Duration = Duration::from_millis(15);

/// Returns when the session has ended, for whatever reason.
pub(crate) fn run(mut headset: Headset, stay: &mut Stay<'_>) -> Result<()> {
    log::info!("In the headset {}, through {}.", headset.names().headset, headset.names().runtime);
    // One instant on the runtime's clock and on ours. Throws are timed by when frames are shown.
    let mut clocks = None;
    while !stay.is_over() {
        match headset.poll()? {
            Poll::Frame(frame) => {
                let (theirs, ours) = *clocks.get_or_insert((frame.display_time, stay.now()));
                let now = ours + frame.display_time.saturating_sub(theirs);
                let output = stay.view.frame(
                    now,
                    Input::Headset { tracking: &frame.tracking, recentred: frame.recentred },
                );
                stay.speaker.play(&output.sound);
                headset.draw(&output.scene)?;
                for (side, strength) in
                    Side::BOTH.into_iter().zip(output.pulses).filter(|(_, it)| *it > 0.0)
                {
                    headset.pulse(side, strength, PULSE);
                }
            }
            Poll::Paused => {
                clocks = None;
                stay.view.frame(stay.now(), Input::Away);
                stay.speaker.play(&Soundscape::default());
            }
            Poll::Exited => break,
        }
    }
    Ok(())
}
