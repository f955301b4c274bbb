//! Draws a [`Scene`](tulgey_scene::Scene) with Vulkan 1.1 for a headset, a window or a picture.
//!
//! A frame is *planned* without Vulkan (culling, batching, the order of passes) and then recorded
//! as one shadow pass for each space and one multisampled pass for everything else, which is what
//! tile GPUs want. Vulkan is loaded at run time, and the shaders are part of the binary.

mod assets;
mod camera;
mod canvas;
mod device;
mod error;
mod frame;
mod layer;
mod layouts;
mod memory;
mod owned;
mod picture;
mod pipelines;
mod plan;
mod record;
mod renderer;
mod shadows;
mod stereo;
mod stopwatch;
mod uniform;
mod window;

/// The version of ash whose types appear in this crate's interface.
pub use ash::{self, vk};

pub use device::{Handles, Provider};
pub use error::Error;
pub use picture::Picture;
pub use plan::Stats;
pub use renderer::Renderer;
pub use stereo::StereoTarget;
pub use window::WindowTarget;
