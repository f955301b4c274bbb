//! Tests that need the rig, or namespaces of their own.

mod bringing;
mod building;
mod disks;
mod hosting;
mod lifecycle;
mod lobby;
mod managing;
mod meeting;
mod menus;
mod namespace;
mod networks;
mod outside;
mod portals;
mod room;
mod scripting;
mod senses;
mod talking;

use crate::programs::{Home, Running};

/// Hosts a world from the rig's headset. On `empty`, the stage is the space.
fn host_in_headset(home: &Home, template: &str) -> (Running, String) {
    home.host(&["--xr", "--no-mirror", "--name", "Hana", "--template", template])
}

fn is_green([red, green, blue]: [u8; 3]) -> bool {
    green.saturating_sub(red.max(blue)) > 70 && red < green / 2
}
