//! The renderer, and the steps that every kind of frame goes through.

use std::rc::Rc;
use std::time::Duration;

use ash::vk;

use crate::assets::Assets;
use crate::canvas::{Canvas, Layout, MainPass};
use crate::device::{Device, Direct, Handles, Provider};
use crate::error::Result;
use crate::frame::Frame;
use crate::layouts::Layouts;
use crate::plan::{Plan, Request, Stats};
use crate::record::Recorder;
use crate::shadows::{Shadows, fixed_fingerprint};

/// Draws scenes in any number of windows, headset swapchains and pictures.
///
/// It stays on the thread that made it, along with its targets.
pub struct Renderer {
    /// The frame to record next, then the one that the GPU may be drawing.
    frames: [Frame; 2],
    plan: Plan,
    assets: Assets,
    shadows: Shadows,
    passes: Vec<Rc<MainPass>>,
    layouts: Layouts,
    pub(crate) device: Rc<Device>,
}

impl Renderer {
    /// Uses the strongest device there is.
    pub fn new() -> Result<Self> {
        Self::with_provider(&Direct)
    }

    /// Uses the instance and device that `provider` makes.
    pub fn with_provider(provider: &dyn Provider) -> Result<Self> {
        let device = Device::new(provider)?;
        let layouts = Layouts::new(&device)?;
        log::info!("drawing with {}", device.abilities.name);
        Ok(Self {
            frames: [Frame::new(&device, &layouts)?, Frame::new(&device, &layouts)?],
            plan: Plan::default(),
            assets: Assets::new(&device),
            shadows: Shadows::new(&device, &layouts)?,
            passes: Vec::new(),
            layouts,
            device,
        })
    }

    pub fn device_name(&self) -> &str {
        &self.device.abilities.name
    }

    /// Whether the CPU does the drawing. Windows and headsets then get plainer shadows.
    pub fn is_software(&self) -> bool {
        self.device.abilities.is_software()
    }

    pub fn handles(&self) -> Handles {
        self.device.handles()
    }

    /// How many meshes and textures the GPU holds.
    pub fn resident_assets(&self) -> usize {
        self.assets.count()
    }

    /// What the GPU has spent on the frames that it has been seen to finish since the last call,
    /// which are a frame or two behind. Not every device can tell.
    pub fn take_gpu_time(&mut self) -> Option<Duration> {
        self.frames.iter_mut().filter_map(|frame| frame.gpu_time.take()).reduce(|a, b| a + b)
    }

    /// Returns once everything submitted so far has been drawn.
    pub fn wait_idle(&self) {
        self.device.wait_idle();
    }

    pub(crate) fn main_pass(&mut self, layout: Layout) -> Result<Rc<MainPass>> {
        if let Some(pass) = self.passes.iter().find(|pass| pass.layout == layout) {
            return Ok(Rc::clone(pass));
        }
        let pass = Rc::new(MainPass::new(&self.device, &self.layouts, layout)?);
        self.passes.push(Rc::clone(&pass));
        Ok(pass)
    }

    /// The semaphore that the next `draw` with `present` waits for, ready to be signalled.
    pub(crate) fn next_acquired(&mut self) -> Result<vk::Semaphore> {
        self.frames[0].finish()?;
        Ok(*self.frames[0].acquired)
    }

    /// Waits for the frame that was drawn last.
    pub(crate) fn finish_last(&mut self) -> Result<()> {
        self.frames[1].finish()
    }

    /// Draws in one of the canvas's images and submits. `then` records what follows the main pass.
    pub(crate) fn draw(
        &mut self,
        request: &Request<'_>,
        (canvas, image): (&Canvas, usize),
        present: Option<vk::Semaphore>,
        then: impl FnOnce(vk::CommandBuffer),
    ) -> Result<Stats> {
        assert!(Rc::ptr_eq(&canvas.device, &self.device), "the target is another renderer's");
        let submitted = self.prepare(request).and_then(|()| {
            let recorder = Recorder {
                device: &self.device.raw,
                layouts: &self.layouts,
                assets: &self.assets,
                shadows: &self.shadows,
                frame: &self.frames[0],
                plan: &self.plan,
            };
            // SAFETY: `prepare` began and loaded the frame, and uploaded the assets.
            unsafe { recorder.record(canvas, image) };
            then(self.frames[0].commands);
            // SAFETY: assets are retired through a frame, and canvases and the renderer wait for
            // the GPU when they are dropped.
            unsafe { self.frames[0].submit(present) }
        });
        if let Err(error) = submitted {
            // This frame's uploads and shadows will never happen, so nothing may count on them.
            self.assets.forget(&mut self.frames[0]);
            self.shadows.spaces.iter_mut().flatten().for_each(|maps| maps.drawn = None);
            return Err(error);
        }
        self.frames.swap(0, 1);
        Ok(self.plan.stats)
    }

    fn prepare(&mut self, request: &Request<'_>) -> Result<()> {
        let frame = &mut self.frames[0];
        frame.begin()?;
        self.assets.update(request, frame, &self.layouts)?;
        self.plan.clear();
        self.plan.add_scene(request);
        for place in 0.. {
            let Some(space) = self.plan.spaces().nth(place) else { break };
            let fingerprint = fixed_fingerprint(&request.scene.spaces[space]);
            if self.shadows.of(space, &self.layouts)?.drawn.replace(fingerprint)
                != Some(fingerprint)
            {
                self.plan.add_fixed_shadows(request, place);
            }
        }
        frame.load(&self.plan, &self.layouts)
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        self.device.wait_idle();
    }
}
