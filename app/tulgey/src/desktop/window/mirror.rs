//! A window that shows onlookers what the person in the headset sees.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use tulgey_render::{Renderer, WindowTarget};
use tulgey_scene::{Eye, Fov, Pose, Scene};
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalPosition};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::pump_events::EventLoopExtPumpEvents;
use winit::window::{Window, WindowId};

const VERTICAL_FOV: f32 = 70_f32.to_radians();
/// Its size and the time between its frames, with a GPU and without. The headset's frames come first.
const COST: [((u32, u32), Duration); 2] =
    [((960, 540), Duration::from_millis(30)), ((256, 144), Duration::from_millis(500))];

#[derive(Default)]
pub(in crate::desktop) enum Mirror {
    #[default]
    Wanted,
    Open {
        target: Box<WindowTarget>,
        window: Arc<Window>,
        due: Instant,
    },
    Failed,
    Closed,
}

struct Pump<'a>(&'a mut Mirror, &'a mut Renderer);

impl Mirror {
    /// Handles the window's events, and draws if there is a picture and a head to see it from.
    /// Says whether the window has been closed.
    pub(in crate::desktop) fn show(
        &mut self,
        events: &mut EventLoop<()>,
        renderer: &mut Renderer,
        picture: Option<(&Scene, Pose)>,
    ) -> bool {
        events.pump_app_events(Some(Duration::ZERO), &mut Pump(self, renderer));
        if let (Self::Open { target, window, due }, Some((scene, head))) = (&mut *self, picture)
            && Instant::now() >= *due
        {
            *due = Instant::now() + COST[usize::from(renderer.is_software())].1;
            let size: [u32; 2] = window.inner_size().into();
            let fov = Fov::symmetric(VERTICAL_FOV, size[0].max(1) as f32 / size[1].max(1) as f32);
            if let Err(error) =
                renderer.draw_window(target, size, scene, &Eye { stage_from_eye: head, fov })
            {
                *self = Self::failed(&error);
            }
        }
        matches!(self, Self::Closed)
    }

    fn open(events: &ActiveEventLoop, renderer: &mut Renderer) -> Result<Self> {
        let size = LogicalSize::<u32>::from(COST[usize::from(renderer.is_software())].0);
        let mut attributes = Window::default_attributes()
            .with_title("Headset view")
            .with_inner_size(size)
            .with_active(false);
        // In a corner, where it hides little.
        if let Some(screen) = events.primary_monitor() {
            let (whole, own) = (screen.size(), size.to_physical::<u32>(screen.scale_factor()));
            let spare = [
                whole.width.saturating_sub(own.width),
                whole.height.saturating_sub(own.height + 80),
            ];
            let corner = PhysicalPosition::new(
                screen.position().x + spare[0] as i32,
                screen.position().y + spare[1] as i32,
            );
            attributes = attributes.with_position(corner);
        }
        let window = Arc::new(events.create_window(attributes)?);
        Ok(Self::Open {
            target: renderer.mirror_target(window.clone())?.into(),
            window,
            due: Instant::now(),
        })
    }

    fn failed(error: &dyn std::fmt::Display) -> Self {
        log::warn!("There is no mirror window: {error}");
        Self::Failed
    }
}

impl ApplicationHandler for Pump<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Mirror::Wanted = self.0 {
            *self.0 = Mirror::open(events, self.1).unwrap_or_else(|error| Mirror::failed(&error));
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if event == WindowEvent::CloseRequested {
            *self.0 = Mirror::Closed;
        }
    }
}
