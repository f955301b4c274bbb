//! The session and its frame loop.

use std::time::{Duration, Instant};

use openxr as xr;
use tulgey_render::{Renderer, Stats};
use tulgey_scene::{Eye, Pose, Scene, Tracking};

use crate::effort::{self, Effort};
use crate::graphics::{self, STEREO, Session, Swapchain};
use crate::hand::{Reading, Source};
use crate::input::Input;
use crate::lifecycle::{Duty, Lifecycle};
use crate::passthrough::Passthrough;
use crate::runtime::{Names, Runtime};
use crate::space::Stage;
use crate::{Error, Side};

/// With no frame to wait for, a poll sleeps this long so that the caller's loop doesn't spin.
const PAUSED_POLL: Duration = Duration::from_millis(20);

/// How long a runtime is given to wind the session down before it is destroyed regardless.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

/// Two sightings of the stage that are further apart than this, in metres, had a recentring
/// between them.
const SAME_PLACE: f32 = 0.0005;

/// What the headset wants next.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "a frame allocates nothing")]
pub enum Poll {
    /// A picture: answer with [`Headset::draw`].
    Frame(Frame),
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
    /// From that to the next picture.
    pub period: Duration,
    /// False while the system's own menu is in front. There are no hands then.
    pub focused: bool,
    /// False while the runtime says that nobody has the headset on. Not all can tell.
    pub worn: bool,
    /// The stage has moved since the last frame, so the change in each pose isn't a movement.
    pub recentred: bool,
}

/// What the runtime says about one instant.
struct Sighting {
    views: [xr::View; 2],
    stage_from_head: Pose,
    readings: [Reading; 2],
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
    effort: Effort,
    // The rest are dropped in this order. The session and all that was made from it use the Vulkan
    // device, and the runtime that made the device has to stay loaded until that is destroyed.
    passthrough: Passthrough,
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
        Self::with(Runtime::connect()?)
    }

    /// Starts a session for an Android activity, with fixed foveation if that is offered and
    /// `may_foveate`.
    ///
    /// # Safety
    ///
    /// `vm` must be the process's `JavaVM`, and this thread attached to it. `activity` must be a
    /// global reference to the activity that outlives the headset.
    #[cfg(target_os = "android")]
    pub unsafe fn open_in_activity(
        vm: *mut std::ffi::c_void,
        activity: *mut std::ffi::c_void,
        may_foveate: bool,
    ) -> Result<Self, Error> {
        // SAFETY: the caller's promise.
        let platform = unsafe { xr::AndroidPlatformInfo::new(vm, activity) };
        let mut runtime = Runtime::connect_and_wait(&platform)?;
        runtime.foveates &= may_foveate;
        Self::with(runtime)
    }

    fn with(runtime: Runtime) -> Result<Self, Error> {
        let passthrough = Passthrough::new(&runtime)?;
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
            effort: Effort::default(),
            passthrough,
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

    /// For drawing a mirror window, after [`draw`](Self::draw). Drop the window's target before the
    /// headset, whose runtime made the device.
    pub fn renderer_mut(&mut self) -> &mut Renderer {
        &mut self.renderer
    }

    /// Whether [`Scene::see_through`] shows the real room. If not, the sky is drawn as usual.
    pub fn offers_passthrough(&self) -> bool {
        self.passthrough.is_offered()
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
        let shown = self.show(scene, time, &views);
        self.noting_loss(shown)
    }

    /// Draws from now on with this share of the pixels along each side, and the runtime stretches that.
    pub fn set_resolution(&mut self, share: f32) {
        self.swapchain.target.set_resolution(share);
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

    fn show(
        &mut self,
        scene: &Scene,
        time: xr::Time,
        views: &[xr::View; 2],
    ) -> Result<Stats, Error> {
        let see_through = self.passthrough.want(&self.session, scene.see_through);
        let stats = self.swapchain.draw(&mut self.renderer, scene, views, see_through)?;
        let views = self.swapchain.projection(views);
        let mut picture =
            xr::CompositionLayerProjection::new().space(self.stage.space()).views(&views);
        if see_through {
            picture = picture.layer_flags(xr::CompositionLayerFlags::BLEND_TEXTURE_SOURCE_ALPHA);
        }
        let layers: &[&xr::CompositionLayerBase<'_, _>] = match self.passthrough.layer() {
            Some(room) => &[room, &picture],
            None => &[&picture],
        };
        self.stream.end(time, self.passthrough.blend_mode(), layers)?;
        Ok(stats)
    }

    fn show_nothing(&mut self, time: xr::Time) -> xr::Result<()> {
        self.stream.end(time, self.passthrough.blend_mode(), &[])
    }

    fn noting_loss<T>(&mut self, result: Result<T, Error>) -> Result<T, Error> {
        result.inspect_err(|_| self.lifecycle = Lifecycle::Lost)
    }

    fn next(&mut self) -> Result<Poll, Error> {
        if let Some(Begun { time, .. }) = self.begun.take() {
            self.show_nothing(time)?;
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
        self.effort.apply(&self.session);

        let xr::FrameState {
            predicted_display_time: time,
            predicted_display_period: period,
            should_render,
        } = self.waiter.wait()?;
        self.stream.begin()?;
        self.recentred |= self.stage.advance(&self.session, time)?;
        if should_render && let Some(frame) = self.locate(time, period, focused)? {
            return Ok(Poll::Frame(frame));
        }
        self.show_nothing(time)?;
        Ok(Poll::Paused)
    }

    fn handle_events(&mut self) -> xr::Result<()> {
        let mut buffer = xr::EventDataBuffer::new();
        while let Some(event) = self.runtime.instance.poll_event(&mut buffer)? {
            let state = match event {
                xr::Event::SessionStateChanged(change) => change.state(),
                xr::Event::InstanceLossPending(_) => xr::SessionState::LOSS_PENDING,
                xr::Event::ReferenceSpaceChangePending(change) => {
                    self.stage.expect_change(change);
                    continue;
                }
                xr::Event::UserPresenceChangedEXT(change) => {
                    self.effort.is_taken_off = !change.is_user_present();
                    continue;
                }
                xr::Event::PerfSettingsEXT(notice) => {
                    self.effort.notice(notice.domain(), notice.sub_domain(), notice.to_level());
                    continue;
                }
                _ => continue,
            };
            log::debug!("The OpenXR session is {state:?}.");
            match self.lifecycle.handle(state) {
                Some(Duty::Begin) => {
                    self.session.begin(STEREO)?;
                    effort::set_refresh_rate(&self.session);
                    self.effort.restart();
                }
                Some(Duty::End) => {
                    self.passthrough.want(&self.session, false);
                    self.session.end()?;
                }
                None => {}
            }
        }
        Ok(())
    }

    /// Finds eyes, head and hands at `time`, unless the headset doesn't know where it is.
    fn sight(&self, time: xr::Time, focused: bool) -> xr::Result<Option<Sighting>> {
        let views = graphics::locate_views(&self.session, time, self.stage.space())?;
        let (Some(views), Some(stage_from_head)) = (views, self.stage.locate(&self.head, time)?)
        else {
            return Ok(None);
        };
        let readings =
            if focused { self.input.read(&self.stage, time)? } else { [Reading::default(); 2] };
        Ok(Some(Sighting { views, stage_from_head, readings }))
    }

    fn locate(
        &mut self,
        time: xr::Time,
        period: xr::Duration,
        focused: bool,
    ) -> xr::Result<Option<Frame>> {
        // Some runtimes recentre at once, and not at a frame's time. If that happens in the middle
        // of a sighting, half of its poses are in the old stage.
        let before = self.stage.room_from_stage(time)?;
        let mut sighting = self.sight(time, focused)?;
        let room_from_stage = self.stage.room_from_stage(time)?;
        if !is_same_place(before, room_from_stage) {
            sighting = self.sight(time, focused)?;
        }
        let Some(Sighting { views, stage_from_head, readings }) = sighting else { return Ok(None) };

        let display_time = Duration::from_nanos(time.as_nanos().max(0) as u64);
        let seconds = display_time.saturating_sub(self.last_display_time).as_secs_f32();
        self.last_display_time = display_time;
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
            tracking: Tracking { stage_from_head, room_from_stage, hands },
            eyes: views.each_ref().map(graphics::eye),
            display_time,
            period: Duration::from_nanos(period.as_nanos().max(0) as u64),
            focused,
            worn: !self.effort.is_taken_off,
            recentred: std::mem::take(&mut self.recentred),
        }))
    }
}

fn is_same_place(one: Pose, other: Pose) -> bool {
    one.position.distance(other.position) + one.forward().distance(other.forward()) < SAME_PLACE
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
