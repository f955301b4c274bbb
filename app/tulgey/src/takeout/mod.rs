//! Takes what was built out of a world, in forms that other programs open. All of it may wait.

mod comments;
mod glb;

#[cfg(not(target_os = "android"))]
pub(crate) use comments::{Comment, comments, iso_date};
