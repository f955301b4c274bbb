//! The shipped reflector, with its usual limits, among people who mean harm.

use std::net::UdpSocket;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::json;
use tulgey_client::Invite;
use tulgey_teatime::protocol::*;
use tulgey_world::{Message, World};

use super::quic::{Errand, connect};
use super::rogue::{Rogue, entropy};
use crate::agent::{Agent, assert_equal_hashes};
use crate::programs::{Home, Running, address_of, printed_by};
use crate::support::wait_for;

/// As `docs/security.md` states it.
const MOST_MIB: u64 = 100;
/// More than that, so that a reflector that kept it all would fail.
const FLOOD_MIB: usize = 110;

fn peak_mib(program: &Running) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", program.id())).unwrap();
    let kib = status.lines().find_map(|it| it.strip_prefix("VmHWM:")).unwrap();
    kib.split_whitespace().next().unwrap().parse::<u64>().unwrap() >> 10
}

/// It reads, so that it stays, and comes back if it is dropped all the same.
fn flood(invite: &Invite) {
    let (mut rogue, large) =
        (Rogue::join::<World>(invite), Message::Say { text: "x".repeat(250 << 10) });
    for _ in 0..FLOOD_MIB * 1024 / 250 {
        let presence = encode(&DatagramUp::Presence(Sealed {
            counter: Counter(1),
            key: KeyNumber(0),
            bytes: vec![0; 1000].into(),
        }));
        (0..50).for_each(|_| _ = rogue.connection.send_datagram(presence.clone().into()));
        (0..20).for_each(|_| _ = rogue.send(&Message::StillHolding));
        rogue.upload(&[0xff; 20_000]);
        rogue.send(&large);
        if rogue.hear_until(|down| matches!(down, Down::Saved(_))).is_err() {
            rogue = Rogue::join::<World>(invite);
        }
    }
}

fn send_garbage(address: &str, is_over: &AtomicBool) {
    let (socket, mut random) = (UdpSocket::bind("127.0.0.1:0").unwrap(), entropy());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let mut kept = Vec::new();
    while !is_over.load(Ordering::Relaxed) {
        for _ in 0..100 {
            let mut packet = random.bytes::<1200>();
            // Every other one looks like the first packet of a connection.
            if packet[9] < 128 {
                packet[..6].copy_from_slice(&[0xc0, 0, 0, 0, 1, 8]);
            }
            socket.send_to(&packet, address).unwrap();
        }
        runtime.block_on(async {
            let (connection, _) = connect(address, random.bytes::<1>()[0] < 64).await;
            let noise = random.bytes::<900>();
            let beginnings: [&[u8]; 4] = [
                &[],
                &HEADER,
                &[&HEADER[..], &[0x84, 3, 0, 0]].concat(),
                &[&HEADER[..], &[0xff, 3, 0, 0]].concat(),
            ];
            let errand =
                Errand::begin(&connection, &[beginnings[kept.len() % 4], &noise].concat()).await;
            tokio::time::sleep(Duration::from_millis(50)).await;
            kept.push((connection, errand));
        });
    }
}

#[test]
fn a_flooder_a_deaf_member_and_a_stranger_cost_the_rest_nothing_and_the_reflector_little() {
    let (box_home, home) = (Home::new(), Home::new());
    let (reflector, link) = Running::with_link(&mut box_home.reflector("127.0.0.1:0"));
    let invite = printed_by(&mut home.new_world(&link));
    let [mut ann, mut ben] = ["Ann", "Ben"].map(|name| Agent::join(&invite, name));
    let visitors: Invite = ann.ask(json!({ "do": "invite", "role": "visitor" }))["invite"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap();
    let (is_over, mut made) = (AtomicBool::new(false), Vec::new());
    std::thread::scope(|scope| {
        let flooder = scope.spawn(|| flood(&visitors));
        scope.spawn(|| send_garbage(address_of(&link), &is_over));
        let deaf = scope.spawn(|| {
            let rogue = Rogue::join::<World>(&visitors);
            while rogue.connection.close_reason().is_none() && !is_over.load(Ordering::Relaxed) {
                _ = rogue
                    .connection
                    .send_datagram(encode(&DatagramUp::Pace { interval_us: 0 }).into());
                rogue.idle(Duration::from_millis(100));
            }
            rogue.connection.close_reason().is_some()
        });
        let _stop = Stop(&is_over);
        while !flooder.is_finished() {
            for agent in [&mut ann, &mut ben] {
                made.push(format!("{:05}", made.len()));
                agent.create(json!({ "name": made.last() }));
                agent.sync();
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        wait_for("the deaf member to be dropped", || deaf.is_finished());
        assert!(deaf.join().unwrap());
    });
    let mut late = Agent::join(&invite, "Cy");
    for agent in [&mut ann, &mut ben, &mut late] {
        agent.catch_up();
        let mut names = agent.names();
        names.sort();
        assert_eq!((names, agent.status()["repairs"].take()), (made.clone(), json!(0)));
    }
    assert_equal_hashes(&mut [&mut ann, &mut ben, &mut late]);
    let peak = peak_mib(&reflector);
    println!("The reflector's peak was {peak} MiB, and {} edits were made meanwhile.", made.len());
    assert!(peak < MOST_MIB, "{peak} MiB");
}

/// Ends the other threads, also if the test fails.
struct Stop<'a>(&'a AtomicBool);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
