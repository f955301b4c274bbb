//! What people get wrong, and what their machines lack.

use std::net::UdpSocket;
use std::process::Command;

use serde_json::json;

use crate::agent::Agent;
use crate::programs::{Home, Running, TULGEY, address_of, built, refusal_of};

#[track_caller]
fn assert_refused(command: &mut Command, cause: &str) {
    let sentence = refusal_of(command);
    assert!(sentence.contains(cause), "{sentence}");
}

#[test]
fn a_bad_invite_is_refused_with_its_cause() {
    let (home, other, guest) = (Home::new(), Home::new(), Home::new());
    let (_host, invite) = home.host_empty();
    let (_reflector, link) = Running::with_link(&mut other.reflector("127.0.0.1:0"));
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let silent = silent.local_addr().unwrap().to_string();

    let at = |address: &str| invite.replace(address_of(&invite), address);
    let (start, end) = invite.split_at(invite.len() - 20);
    let mistyped = format!("{start}{}{}", if end.starts_with('a') { 'b' } else { 'a' }, &end[1..]);
    for (text, cause) in [
        (mistyped, "mistyped"),
        (start.to_owned(), "cut off"),
        ("hello".to_owned(), "tulgey://"),
        (link.clone(), "reflector"),
        (at(address_of(&link)), "fingerprint"),
        (at(&silent), &format!("Nobody answers at {silent}")),
    ] {
        assert_refused(&mut guest.tulgey(&["join", &text, "--headless"]), cause);
    }
}

#[test]
fn an_invite_works_as_it_is_pasted() {
    let home = Home::new();
    let (_host, invite) = home.host_empty();
    let (start, end) = invite.split_at(60);
    for pasted in [
        format!("  {invite}\r\n"),
        format!("\"{invite}\""),
        format!("“{invite}” "),
        format!("'{start}\n{end}'"),
        invite.replace("127.0.0.1", "localhost"),
    ] {
        assert_eq!(Agent::join(&pasted, "Ann").ask(json!({ "do": "status" }))["role"], "editor");
    }
}

#[test]
fn a_port_or_a_folder_that_is_in_use_is_refused() {
    let (home, other) = (Home::new(), Home::new());
    let (_host, invite) = home.host_empty();
    let taken = address_of(&invite);
    assert_refused(&mut other.tulgey(&["host", "--headless", "--listen", taken]), "--listen");
    assert_refused(&mut other.reflector(taken), "in use");
    assert_refused(&mut home.reflector("127.0.0.1:0"), "Another reflector");
}

#[test]
fn a_headset_or_a_window_that_is_not_there_is_refused() {
    let home = Home::new();
    for (flag, cause) in [("--xr", "OpenXR"), ("--desktop", "display")] {
        let mut host = home.tulgey(&["host", flag, "--listen", "127.0.0.1:0"]);
        host.env("XR_RUNTIME_JSON", home.path().join("none.json"));
        assert_refused(host.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"), cause);
    }
}

#[test]
fn the_doctor_says_what_works_and_what_does_not() {
    let home = Home::new();
    let mut doctor = Command::new(TULGEY);
    doctor.arg("doctor").arg("--data").arg(home.path());
    let report = doctor.env("VK_DRIVER_FILES", home.path().join("none.json")).output().unwrap();
    let report = String::from_utf8(report.stdout).unwrap();
    for line in ["Vulkan   no", "OpenXR   no", "Sound ", "Mic ", "Network  ok", "Data     ok"] {
        assert!(report.contains(line), "{report}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_reflector_links_no_graphics_sound_or_world() {
    let binary = std::fs::read(built("tulgey-reflector")).unwrap();
    let app = std::fs::read(TULGEY).unwrap();
    // Libraries that are loaded at run time are named in the file too.
    for name in ["libvulkan", "libasound", "libopenxr", "libX11", "rapier3d"] {
        let is_in = |bytes: &[u8]| String::from_utf8_lossy(bytes).contains(name);
        assert!(is_in(&app) && !is_in(&binary), "{name}");
    }
}

#[test]
fn damaged_settings_cost_only_themselves_and_a_lost_world_is_named() {
    let home = Home::new();
    std::fs::write(home.path().join("settings.json"), r#"{"movement": "fly", "name": "Zoë"}"#)
        .unwrap();
    let (host, invite) = home.host_empty();
    Agent::join(&invite, "Ann").meet("Zoë");
    host.stop();

    std::fs::remove_dir_all(home.path().join("reflector/islands")).unwrap();
    std::fs::remove_file(home.path().join("settings.json")).unwrap();
    let host = |world: &str| home.tulgey(&["host", world, "--headless", "--listen", "127.0.0.1:0"]);
    assert_refused(&mut host("home"), "has lost its folder");
    assert_refused(&mut host(&invite), "tulgey join");
}
