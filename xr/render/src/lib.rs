//! Draws a scene with Vulkan for a headset, a window or a picture.
