//! The OpenXR session, its swapchain, controllers and hands.
