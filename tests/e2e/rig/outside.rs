//! A colleague beyond a home router, and a reflector on both kinds of address.

use std::process::Command;

use serde_json::Value;

use super::namespace::Machine;
use crate::agent::Agent;
use crate::in_repository;
use crate::programs::{Home, Running, address_of, built, printed_by, refusal_of};

fn wire(name: &str, ends: [(&Machine, &str); 2]) {
    ends[0]
        .0
        .shell(&format!("ip link add {name} type veth peer name {name} netns {}", ends[1].0.id()));
    for (machine, address) in ends {
        machine.shell(&format!("ip addr add {address} dev {name}; ip link set {name} up"));
    }
}

fn upnp(router: &Machine, public: &str) -> Running {
    let mut command = Command::new("python3");
    command.arg(in_repository("tests/e2e/rig/router.py")).args(["192.168.7.1", public]);
    Running::with_link(&mut router.runs(command)).0
}

#[test]
fn the_router_is_asked_only_when_wanted_and_then_lets_someone_in_from_outside() {
    let ([laptop, router, outside], home) = ([(); 3].map(|()| Machine::new()), Home::new());
    wire("lan", [(&laptop, "192.168.7.2/24"), (&router, "192.168.7.1/24")]);
    wire("wan", [(&router, "203.0.113.1/24"), (&outside, "203.0.113.2/24")]);
    laptop.shell("ip route add default via 192.168.7.1");
    router.shell("echo 1 > /proc/sys/net/ipv4/ip_forward");
    let host = |flags: &[&str]| {
        laptop.runs(home.tulgey(&[&["host", "--headless", "--template", "empty"], flags].concat()))
    };
    let service = upnp(&router, "100.70.0.1");
    Running::with_link(&mut host(&[])).0.stop();
    assert!(!service.log().contains("Searched for"));
    assert!(refusal_of(&mut host(&["--invite-outside"])).contains("behind another, at 100.70.0.1"));
    drop(service);
    let why = refusal_of(&mut host(&["--invite-outside"]));
    assert!(
        why.contains("forward UDP port 4747 to 192.168.7.2:4747") && why.contains("move the world")
    );

    let service = upnp(&router, "203.0.113.1");
    let (host, invite) = Running::with_link(&mut host(&["--invite-outside"]));
    assert_eq!(address_of(&invite), "192.168.7.2:4747,203.0.113.1:4748");
    Agent::join_by(&invite, "Ann", |command| laptop.runs(command));
    Agent::join_by(&invite, "Ben", |command| outside.runs(command));
    host.stop();
    let [added, removed] =
        [(); 2].map(|()| serde_json::from_str::<Value>(&service.line()).unwrap());
    assert_eq!(
        [&added["LeaseDuration"], &removed["action"], &removed["ExternalPort"]],
        ["3600", "DeletePortMapping", "4748"]
    );
}

#[test]
fn a_reflector_with_no_flags_serves_ipv4_and_ipv6() {
    let ([edge, laptop], data) = ([(); 2].map(|()| Machine::new()), Home::new());
    wire("lan", [(&edge, "192.0.2.1/24"), (&laptop, "192.0.2.2/24")]);
    edge.shell("ip addr add 2001:db8::1/64 dev lan nodad");
    laptop.shell("ip addr add 2001:db8::2/64 dev lan nodad");
    let mut command = Command::new(built("tulgey-reflector"));
    command.arg("--data").arg(data.path());
    let (_reflector, link) = Running::with_link(&mut edge.runs(command));
    let invite = printed_by(&mut laptop.runs(Home::new().new_world(&link)));
    let [mut ann, _ben] =
        [("192.0.2.1:4747", "Ann"), ("[2001:db8::1]:4747", "Ben")].map(|(at, name)| {
            Agent::join_by(&invite.replace(address_of(&invite), at), name, |it| laptop.runs(it))
        });
    ann.meet("Ben");
}
