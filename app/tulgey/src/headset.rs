//! The frame loop in a headset.

use std::time::Duration;

use anyhow::Result;
use tulgey_headset::{Headset, Poll, Side};
use tulgey_scene::Pose;
use tulgey_view::Input;

use crate::frames::Drawn;
use crate::stay::Stay;

const PULSE: Duration = Duration::from_millis(15);

/// Returns when the person quits or the session ends. `beside` is called after every frame, with
/// the head's pose, and also while there are none.
pub(crate) fn run(
    headset: &mut Headset,
    stay: &mut Stay,
    mut beside: impl FnMut(&mut Headset, &mut Stay, Option<Pose>),
) -> Result<()> {
    log::info!("In the headset {}, through {}.", headset.names().headset, headset.names().runtime);
    // One instant on the runtime's clock and on ours. Throws are timed by when frames are shown.
    let mut clocks = None;
    while !stay.steward.has_quit() {
        stay.stopwatch.start();
        let head = match headset.poll()? {
            Poll::Frame(frame) => {
                let (theirs, ours) = *clocks.get_or_insert((frame.display_time, stay.now()));
                let (tracking, recentred, offers_passthrough) =
                    (&frame.tracking, frame.recentred, headset.offers_passthrough());
                let now = ours + frame.display_time.saturating_sub(theirs);
                let input =
                    Input::Headset { tracking, recentred, offers_passthrough, worn: frame.worn };
                let output = stay.frame(now, input);
                let stats = headset.draw(&output.scene)?;
                for (side, strength) in
                    Side::BOTH.into_iter().zip(output.pulses).filter(|(_, it)| *it > 0.0)
                {
                    headset.pulse(side, strength, PULSE);
                }
                let gpu = headset.renderer_mut().take_gpu_time();
                headset.set_resolution(
                    stay.drawn(Drawn { stats, gpu, budget: frame.period }).resolution,
                );
                Some(tracking.stage_from_head)
            }
            Poll::Paused => {
                clocks = None;
                stay.frame(stay.now(), Input::Away);
                None
            }
            Poll::Exited => break,
        };
        beside(headset, stay, head);
        stay.take_photo(headset.renderer_mut());
    }
    Ok(())
}
