//! The OpenXR session: its lifecycle, swapchain, controllers and hands.
//!
//! The loader is found at run time, so a machine without one runs everything else. Decisions are
//! kept apart from OpenXR calls (`lifecycle`, `hand`, `bare`, `room`, `effort`), so that they are
//! tested without one.
//!
//! ```no_run
//! use tulgey_headset::{Headset, Poll};
//!
//! # let scene = tulgey_scene::Scene::default();
//! let mut headset = Headset::open()?;
//! loop {
//!     match headset.poll()? {
//!         Poll::Frame(frame) => {
//!             println!("The head is at {}.", frame.tracking.stage_from_head.position);
//!             headset.draw(&scene)?;
//!         }
//!         Poll::Paused => {}
//!         Poll::Exited => break,
//!     }
//! }
//! # Ok::<(), tulgey_headset::Error>(())
//! ```

mod bare;
mod effort;
mod error;
mod foveation;
mod graphics;
mod hand;
mod headset;
mod input;
mod latch;
mod lifecycle;
mod passthrough;
mod profiles;
mod room;
mod runtime;
mod space;

pub use bare::shoulder;
pub use error::Error;
pub use headset::{Frame, Headset, Poll};
pub use runtime::{Names, probe, quiet_loader};

/// Which hand. As a number, it is the index into [`Tracking::hands`](tulgey_scene::Tracking).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// Which way this side lies along x: −1 or 1.
    pub fn sign(self) -> f32 {
        match self {
            Self::Left => -1.0,
            Self::Right => 1.0,
        }
    }
}
