//! The session and its frame loop.

use std::time::{Duration, Instant};

use openxr as xr;
use tulgey_render::{Renderer, Stats};
use tulgey_scene::{Eye, Scene, Tracking};

use crate::graphics::{self, STEREO, Session, Swapchain};
use crate::hand::{Reading, Source};
use crate::input::Input;
use crate::lifecycle::{Duty, Lifecycle};
use crate::runtime::{Names, Runtime};
use crate::space::Stage;
use crate::{Error, Side};

/// With no frame to wait for, a poll sleeps this long so that the caller's loop doesn't spin.
const PAUSED_POLL: Duration = Duration::from_millis(20);

/// How long a runtime is given to wind the session down before it is destroyed regardless.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

/// What the headset wants next.
#[derive(Debug)]
pub enum Poll {
    /// A picture: answer with [`Headset::draw`].
    Frame(Box<Frame>),
    /// Nothing for now, as it is starting, asleep, hidden or unsure where it is. It has no hands.
    /// Carry on with everything else, and poll again.
    Paused,
    /// The session is over, because the person quit through the runtime or after
    /// [`Headset::request_exit`].
    Exited,
}

/// Where everything will be when the next picture is shown.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub tracking: Tracking,
    /// Left, then right.
    pub eyes: [Eye; 2],
    /// When that is, on the runtime's clock. Only differences mean anything.
    pub display_time: Duration,
    /// False while the system's own menu is in front. There are no hands then.
    pub focused: bool,
    /// The stage has moved since the last frame, so the change in each pose isn't a movement.
    pub recentred: bool,
}

/// A frame that has been begun and has yet to be ended.
struct Begun {
    time: xr::Time,
    views: [xr::View; 2],
}

/// An OpenXR session, with the renderer that draws for it. Dropping it ends the session.
///
/// After any error, drop it: the person can carry on in a window.
pub struct Headset {
    lifecycle: Lifecycle,
    begun: Option<Begun>,
    sources: [Source; 2],
    last_display_time: Duration,
    /// Kept until there is a frame to report it in.
    recentred: bool,
    blend_mode: xr::EnvironmentBlendMode,
    // The rest are dropped in this order. The session and all that was made from it use the Vulkan
    // device, and the runtime that made the device has to stay loaded until that is destroyed.
    swapchain: Swapchain,
    input: Input,
    head: xr::Space,
    stage: Stage,
    waiter: xr::FrameWaiter,
    stream: xr::FrameStream<xr::Vulkan>,
    session: Session,
    renderer: Renderer,
    runtime: Runtime,
}

impl Headset {
    /// Starts a session with the active OpenXR runtime.
    pub fn open() -> Result<Self, Error> {
        let runtime = Runtime::connect()?;
        // The first is the runtime's own choice: opaque, unless the display is see-through.
        let blend_modes =
            runtime.instance.enumerate_environment_blend_modes(runtime.system, STEREO);
        let blend_mode =
            blend_modes.ok().and_then(|modes| modes.first().copied()).ok_or(Error::Unsuitable)?;
        let mut renderer = graphics::renderer(&runtime)?;
        // SAFETY: the renderer is this runtime's, and is dropped after the session both here and
        // as a field.
        let (session, waiter, stream) = unsafe { graphics::session(&runtime, &renderer) }?;
        Ok(Self {
            lifecycle: Lifecycle::default(),
            begun: None,
            sources: Default::default(),
            last_display_time: Duration::ZERO,
            recentred: false,
            blend_mode,
            // SAFETY: the session was just made for this renderer.
            swapchain: unsafe { Swapchain::new(&runtime, &session, &mut renderer) }?,
            input: Input::new(&runtime, &session)?,
            head: session
                .create_reference_space(xr::ReferenceSpaceType::VIEW, xr::Posef::IDENTITY)?,
            stage: Stage::new(&runtime, &session)?,
            waiter,
            stream,
            session,
            renderer,
            runtime,
        })
    }

    pub fn names(&self) -> &Names {
        &self.runtime.names
    }

    /// The renderer that draws for the headset.
    pub fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    /// Handles the runtime's events and waits for its next frame, which paces the caller's loop.
    /// A frame that wasn't drawn is ended with no picture.
    pub fn poll(&mut self) -> Result<Poll, Error> {
        let polled = self.next();
        if !matches!(polled, Ok(Poll::Frame(_))) {
            self.sources = Default::default();
        }
        self.noting_loss(polled)
    }

    /// Draws the frame that [`poll`](Self::poll) gave, and shows it. Without one it does nothing.
    pub fn draw(&mut self, scene: &Scene) -> Result<Stats, Error> {
        let Some(Begun { time, views }) = self.begun.take() else { return Ok(Stats::default()) };
        let shown = self.swapchain.draw(&mut self.renderer, scene, &views).and_then(|stats| {
            let views = self.swapchain.projection(&views);
            let layer =
                xr::CompositionLayerProjection::new().space(self.stage.space()).views(&views);
            self.stream.end(time, self.blend_mode, &[&layer])?;
            Ok(stats)
        });
        self.noting_loss(shown)
    }

    /// Vibrates a controller, with a `strength` from 0 to 1. Nothing happens to a bare hand.
    pub fn pulse(&self, side: Side, strength: f32, length: Duration) {
        if matches!(self.sources[side as usize], Source::Controller { .. })
            && let Err(error) = self.input.pulse(side, strength, length)
        {
            log::debug!("The controller didn't vibrate: {error}.");
        }
    }

    /// Asks the runtime to end the session. Keep polling until [`Poll::Exited`].
    pub fn request_exit(&mut self) {
        // A session that isn't running has nothing to wind down.
        if !matches!(self.lifecycle, Lifecycle::Running { .. })
            || self.session.request_exit().is_err()
        {
            self.lifecycle.handle(xr::SessionState::EXITING);
        }
    }

    fn noting_loss<T>(&mut self, result: Result<T, Error>) -> Result<T, Error> {
        result.inspect_err(|_| self.lifecycle = Lifecycle::Lost)
    }

    fn next(&mut self) -> Result<Poll, Error> {
        if let Some(Begun { time, .. }) = self.begun.take() {
            self.stream.end(time, self.blend_mode, &[])?;
        }
        self.handle_events()?;
        let focused = match self.lifecycle {
            Lifecycle::Running { focused } => focused,
            Lifecycle::Paused => {
                std::thread::sleep(PAUSED_POLL);
                return Ok(Poll::Paused);
            }
            Lifecycle::Exited => return Ok(Poll::Exited),
            Lifecycle::Lost => return Err(Error::Lost),
        };

        let xr::FrameState { predicted_display_time: time, should_render, .. } =
            self.waiter.wait()?;
        self.stream.begin()?;
        self.recentred |= self.stage.advance(&self.session, time)?;
        if should_render && let Some(frame) = self.locate(time, focused)? {
            return Ok(Poll::Frame(Box::new(frame)));
        }
        self.stream.end(time, self.blend_mode, &[])?;
        Ok(Poll::Paused)
    }

    fn handle_events(&mut self) -> xr::Result<()> {
        let mut buffer = xr::EventDataBuffer::new();
        while let Some(event) = self.runtime.instance.poll_event(&mut buffer)? {
            let state = match event {
                xr::Event::SessionStateChanged(change) => change.state(),
                xr::Event::InstanceLossPending(_) => xr::SessionState::LOSS_PENDING,
                xr::Event::ReferenceSpaceChangePending(change) => {
                    self.stage.expect_change(change.change_time());
                    continue;
                }
                _ => continue,
            };
            log::debug!("The OpenXR session is {state:?}.");
            match self.lifecycle.handle(state) {
                Some(Duty::Begin) => _ = self.session.begin(STEREO)?,
                Some(Duty::End) => _ = self.session.end()?,
                None => {}
            }
        }
        Ok(())
    }

    /// Finds eyes, head and hands at `time`, unless the headset doesn't know where it is.
    fn locate(&mut self, time: xr::Time, focused: bool) -> xr::Result<Option<Frame>> {
        let (flags, views) = self.session.locate_views(STEREO, time, self.stage.space())?;
        let known = flags
            .contains(xr::ViewStateFlags::POSITION_VALID | xr::ViewStateFlags::ORIENTATION_VALID);
        let (true, Ok(views), Some(stage_from_head)) =
            (known, <[xr::View; 2]>::try_from(views), self.stage.locate(&self.head, time)?)
        else {
            return Ok(None);
        };

        let display_time = Duration::from_nanos(time.as_nanos().max(0) as u64);
        let seconds = display_time.saturating_sub(self.last_display_time).as_secs_f32();
        self.last_display_time = display_time;
        let readings =
            if focused { self.input.read(&self.stage, time)? } else { [Reading::default(); 2] };
        let hands = Side::BOTH.map(|side| {
            self.sources[side as usize].update(
                side,
                readings[side as usize],
                stage_from_head,
                seconds,
            )
        });

        self.begun = Some(Begun { time, views });
        Ok(Some(Frame {
            tracking: Tracking { stage_from_head, hands, ..Tracking::default() },
            eyes: views.each_ref().map(graphics::eye),
            display_time,
            focused,
            recentred: std::mem::take(&mut self.recentred),
        }))
    }
}

impl Drop for Headset {
    fn drop(&mut self) {
        self.request_exit();
        let start = Instant::now();
        while matches!(self.poll(), Ok(Poll::Frame(_) | Poll::Paused))
            && start.elapsed() < EXIT_TIMEOUT
        {}
    }
}
