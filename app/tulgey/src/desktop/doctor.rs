//! `tulgey doctor`: tries each thing that Tulgey needs, for real.

use std::net::{Ipv4Addr, UdpSocket};
use std::path::Path;

use anyhow::{Result, anyhow};
use tulgey_audio::{Way, probe};
use tulgey_client::{Client, Device, Options};
use tulgey_reflector::{DEFAULT_LISTEN, Reflector};
use tulgey_render::Renderer;
use tulgey_world::{Template, World};

pub(crate) fn run(data: &Path) -> Result<()> {
    let checks: [(&str, &dyn Fn() -> Result<String>); 7] = [
        ("Vulkan", &vulkan),
        ("Window", &|| Ok(super::window::event_loop().map(|_| "There is a display.".into())?)),
        ("OpenXR", &|| {
            Ok(tulgey_headset::probe()
                .map(|it| format!("{}, through {}.", it.headset, it.runtime))?)
        }),
        ("Sound", &|| Ok(format!("{}.", probe(Way::Speaker)?))),
        ("Mic", &|| Ok(format!("{}.", probe(Way::Microphone)?))),
        ("Network", &network),
        ("Data", &|| folder(data)),
    ];
    for (name, check) in checks {
        let (verdict, detail) =
            check().map_or_else(|error| ("no", error.to_string()), |detail| ("ok", detail));
        crate::desktop::print_line(&format_args!("{name:<8} {verdict}  {detail}"))?;
    }
    Ok(())
}

fn vulkan() -> Result<String> {
    let renderer = Renderer::new()?;
    let slow = " It draws on the CPU, which is slow: install your graphics card's Vulkan driver.";
    Ok(format!("{}.{}", renderer.device_name(), if renderer.is_software() { slow } else { "" }))
}

/// Stays on loopback, so that asking opens nothing to the network.
fn network() -> Result<String> {
    let (scratch, device) = (tempfile::tempdir()?, Device::ephemeral());
    let reflector = Reflector::start(scratch.path(), (Ipv4Addr::LOCALHOST, 0).into())?;
    let invite = tulgey_client::found(&reflector.link(), &device, Template::Empty.begin(0))?;
    Client::<World>::join(&invite, &device, Options::watching(), |_, _| {})?;
    let port = DEFAULT_LISTEN.port();
    let state = match UdpSocket::bind((Ipv4Addr::LOCALHOST, port)) {
        Ok(_) => String::new(),
        Err(_) => format!(", but UDP port {port} is in use: to host, choose another with --listen"),
    };
    Ok(format!(
        "QUIC works here{state}. If others can't find or reach this machine:
             - A firewall has to let in UDP port {port}, and 5353 for the list of nearby worlds.
             - Guest and school Wi-Fi often keeps devices apart (client isolation). Switch that
               off in the router, or use another network, such as a phone's hotspot."
    ))
}

fn folder(data: &Path) -> Result<String> {
    let written = std::fs::create_dir_all(data).and_then(|()| tempfile::tempfile_in(data));
    written.map_err(|error| {
        anyhow!("{data:?} can't be written ({error}), so mend it or choose another with --data.")
    })?;
    Ok(format!("{data:?} can be written."))
}
