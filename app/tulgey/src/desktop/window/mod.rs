//! The frame loop in a desktop window.

mod controls;
mod keys;
mod mirror;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use egui_winit::egui::Event;
use tulgey_render::{Renderer, WindowTarget};
use tulgey_view::{Input, Request};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use super::stop::Stop;
use crate::frames::Drawn;
use crate::stay::Stay;
use controls::Controls;
pub(super) use mirror::Mirror;

/// The pause between frames while there is nothing to draw on.
const HIDDEN_FRAME: Duration = Duration::from_millis(30);
/// A GPU's time for a window may include a wait for the monitor, so this is two frames of one.
const BUDGET: Duration = Duration::from_millis(33);

#[derive(Debug)]
pub(crate) struct NoDisplay;

impl std::fmt::Display for NoDisplay {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("No window can be opened, as there is no X11 or Wayland display, so run this in a desktop session or add --headless.")
    }
}

impl std::error::Error for NoDisplay {}

/// All that is needed to open a window. A program can have only one of these in its life.
pub(crate) struct Desktop {
    events: EventLoop<()>,
    renderer: Renderer,
}

pub(crate) fn event_loop() -> Result<EventLoop<()>, NoDisplay> {
    EventLoop::new().inspect_err(|error| log::debug!("{error}")).map_err(|_| NoDisplay)
}

impl Desktop {
    pub(crate) fn open(events: EventLoop<()>) -> Result<Self> {
        Ok(Self { events, renderer: Renderer::new()? })
    }

    /// Returns when the window is closed or the person quits.
    pub(crate) fn run(self, stay: &mut Stay, stop: &Stop) -> Result<()> {
        let Self { events, renderer } = self;
        let mut app = App { open: None, renderer, stay, stop, dropped: Vec::new(), result: Ok(()) };
        events.set_control_flow(ControlFlow::Poll);
        events
            .run_app(&mut app)
            .map_err(|error| anyhow!("The connection to the display was lost: {error}."))?;
        app.result
    }
}

struct Open {
    target: WindowTarget,
    window: Arc<Window>,
    controls: Controls,
}

struct App<'a> {
    open: Option<Open>,
    renderer: Renderer,
    stay: &'a mut Stay,
    stop: &'a Stop,
    /// Files that are dropped together come one at a time.
    dropped: Vec<PathBuf>,
    result: Result<()>,
}

impl App<'_> {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        // Without a GPU, every pixel is dear.
        let size = if self.renderer.is_software() { (800, 450) } else { (1280, 720) };
        let attributes = Window::default_attributes()
            .with_title("Tulgey")
            .with_inner_size(LogicalSize::<u32>::from(size));
        let window = events
            .create_window(attributes)
            .map_err(|error| anyhow!("No window can be opened: {error}."))?;
        let window = Arc::new(window);
        let target = self.renderer.window_target(window.clone())?;
        self.open = Some(Open { target, controls: Controls::new(&window), window });
        Ok(())
    }

    fn frame(&mut self) -> Result<()> {
        let Some(open) = &mut self.open else { return Ok(()) };
        self.stay.stopwatch.start();
        let now = self.stay.now();
        let desk = open.controls.frame(&open.window, now);
        if !self.dropped.is_empty() {
            let request = self.stay.view.take_drop(std::mem::take(&mut self.dropped));
            self.stay.ask(request);
        }
        if open.controls.take_paste() {
            let text = desk.events.iter().find_map(|event| match event {
                Event::Paste(text) => Some(text.clone()),
                _ => None,
            });
            self.stay.ask(Request::Paste(text));
        }
        let output = self.stay.frame(now, Input::Desk(&desk));
        open.controls.obey(&open.window, std::mem::take(&mut output.window));
        let Some(eye) = &output.eye else { return Ok(()) };
        match self.renderer.draw_window(&mut open.target, desk.size, &output.scene, eye)? {
            Some(stats) => {
                _ = self.stay.drawn(Drawn {
                    stats,
                    gpu: self.renderer.take_gpu_time(),
                    budget: BUDGET,
                })
            }
            None => std::thread::sleep(HIDDEN_FRAME),
        }
        open.controls.follow(&self.stay.view);
        self.stay.take_photo(&mut self.renderer);
        Ok(())
    }

    fn fail_on(&mut self, result: Result<()>, events: &ActiveEventLoop) {
        if result.is_err() {
            self.result = result;
            events.exit();
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.open.is_none() {
            let opened = self.open(events);
            self.fail_on(opened, events);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let Some(open) = self.open.as_mut().filter(|open| open.window.id() == id) else { return };
        match event {
            WindowEvent::CloseRequested
                if self.stay.would_lose_by_quitting() && self.stay.view.ask_before_quitting() => {}
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::DroppedFile(path) => self.dropped.push(path),
            event => open.controls.window_event(&event, &open.window),
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (DeviceEvent::MouseMotion { delta }, Some(open)) = (event, &mut self.open) {
            open.controls.mouse_moved(delta);
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.stop.is_asked() || self.stay.steward.has_quit() {
            events.exit();
        } else if !events.exiting() {
            // A loop that has served a mirror window is not resumed again.
            self.resumed(events);
            let drawn = self.frame();
            self.fail_on(drawn, events);
        }
    }

    /// A surface must go before the display that it is on.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open = None;
    }
}
