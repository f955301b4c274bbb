//! The lightest model, so that what is measured is the way there.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tulgey_client::{Context, Device, Island, Model, Origin, ReflectorLink, Role};

/// One integer and three floats, with when it was sent. Peers carry the same bytes.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Ping {
    pub(crate) by: usize,
    pub(crate) sent: Duration,
    pub(crate) at: [f32; 3],
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Probe {
    pub(crate) count: u64,
    at: [f32; 3],
}

impl Model for Probe {
    const NAME: &'static str = "probe";
    const VERSION: u32 = 1;
    type Message = Ping;
    type Future = ();
    type Signal = Ping;

    fn receive(&mut self, _: &Origin, ping: Ping, cx: &mut Context<Self>) -> Result<(), String> {
        (self.count, self.at) = (self.count + 1, ping.at);
        cx.signal(ping);
        Ok(())
    }
}

pub(crate) fn found(link: &ReflectorLink) -> Result<()> {
    let device = Device::ephemeral();
    let owners = tulgey_client::found(link, &device, Island::new(0, |_| Probe::default()))?;
    let [editor, viewer] =
        [Role::Editor, Role::Viewer].map(|role| device.invite(&owners, role).to_string());
    println!("{}", json!({ "editor": editor, "viewer": viewer }));
    Ok(())
}
