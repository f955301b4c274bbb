//! A private shared 3D place for headsets and desktops. This crate only joins the others together.

#![forbid(unsafe_code)]
#![cfg_attr(target_os = "android", allow(dead_code, reason = "only the desktop uses some of it"))]

mod background;
#[cfg(not(target_os = "android"))]
mod desktop;
mod export;
mod files;
mod fonts;
mod frames;
mod headset;
mod home;
mod hosting;
mod import;
mod lobby;
mod portals;
mod screens;
mod settings;
mod standalone;
mod stay;
mod stock;
mod takeout;
mod visit;
mod worlds;

#[cfg(not(target_os = "android"))]
pub use desktop::{is_agent_command, main};
pub use standalone::{Launch, Wish, wear};
