//! What can go wrong, each as one sentence with its cause and its cure.

use ash::vk;

use crate::Picture;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "The Vulkan loader isn't installed, so nothing can be drawn: install it with your \
         graphics driver (on Debian or Ubuntu, libvulkan1 and mesa-vulkan-drivers)."
    )]
    NoLoader,
    #[error(
        "No Vulkan driver was found, so nothing can be drawn: install your graphics card's \
         driver (on Debian or Ubuntu, mesa-vulkan-drivers, which also works without a card)."
    )]
    NoDriver,
    #[error("The Vulkan driver for {device} lacks {needs}: update it, or use another card.")]
    Unsupported { device: String, needs: &'static str },
    #[error("The XR runtime couldn't start Vulkan ({0}): restart it and update the driver.")]
    Provider(String),
    #[error(
        "The Vulkan driver can't draw in this window ({0}): update it, or use a display that is \
         connected to the graphics card."
    )]
    Window(String),
    #[error(
        "A picture can't be {0} by {1} pixels: choose from 1 to {max} for each side.",
        max = Picture::MAX_SIDE
    )]
    PictureSize(u32, u32),
    #[error("Graphics memory ran out ({0}): close other programs, or ask for a smaller picture.")]
    Memory(#[from] gpu_allocator::AllocationError),
    #[error("The Vulkan driver failed ({0:?}): start again, and update the driver if it recurs.")]
    Vulkan(#[from] vk::Result),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
