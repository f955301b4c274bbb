//! Where worlds are hosted, and changing that. All of it may wait.

mod moving;
mod outside;
mod reflectors;
mod tidings;

pub(crate) use outside::Mapping;
pub(crate) use reflectors::Reflectors;
pub(crate) use tidings::Tidings;
