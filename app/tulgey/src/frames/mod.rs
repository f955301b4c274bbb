//! What frames cost: timing them, showing that, and drawing less when they cost too much.

mod figures;
mod governor;
mod stopwatch;

use std::time::Duration;

use tulgey_render::Stats;

pub(crate) use figures::Figures;
pub(crate) use governor::{Governor, Quality};
pub(crate) use stopwatch::{Stage, Stopwatch};

/// What the renderer says of a frame.
#[derive(Clone, Copy)]
pub(crate) struct Drawn {
    pub(crate) stats: Stats,
    pub(crate) gpu: Option<Duration>,
    /// How long it may take.
    pub(crate) budget: Duration,
}
