//! A holder's writes that are held up on their way, and reach NATS after it has lost its lease.

use std::io::{Read, Write as _};
use std::net::{TcpListener, TcpStream};
use std::sync::RwLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use super::*;

/// Bytes pass unless it is locked for writing.
static FLOW: RwLock<()> = RwLock::new(());
static REFUSALS: AtomicUsize = AtomicUsize::new(0);

fn pump(mut from: TcpStream, mut to: TcpStream) {
    let mut bytes = vec![0; MIB];
    while let Ok(count @ 1..) = from.read(&mut bytes) {
        drop(FLOW.read());
        REFUSALS.fetch_add(
            String::from_utf8_lossy(&bytes[..count]).matches("wrong last sequence").count(),
            Relaxed,
        );
        _ = to.write_all(&bytes[..count]);
    }
}

fn cable_to(address: String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("nats://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for near in listener.incoming().flatten() {
            let Ok(far) = TcpStream::connect(&address) else { return };
            for (from, to) in [(&near, &far), (&far, &near)] {
                let (from, to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                thread::spawn(|| pump(from, to));
            }
        }
    });
    url
}

#[test]
fn a_frozen_holder_saves_nothing_though_several_of_its_writes_are_in_flight() {
    let (cluster, folder) = (Cluster::start(1), tempfile::tempdir().unwrap());
    let join =
        |url: &str, name: &str| Fleet::join(url, name.into(), folder.path().join(name)).unwrap();
    let (frozen, next) =
        (join(&cable_to(cluster.address(0)), "frozen"), join(&cluster.url(), "next"));
    let (island, mut old) = new(&frozen);
    old.add(entries(1..=3, (1, 5)), Time(3)).unwrap();
    assert!(matches!(next.open(island), Ok(Found::Elsewhere(at)) if at == ["frozen"]));

    let freeze = FLOW.write();
    for last in [4, 5] {
        old.add(entries(4..=last, (1, 5)), Time(last)).unwrap_err();
    }
    let (mut holder, history) = open(&next, island);
    assert_eq!(history.entries, entries(1..=3, (1, 5)));
    drop(freeze);
    let until = Instant::now() + Duration::from_secs(30);
    while REFUSALS.load(Relaxed) < 2 {
        assert!(Instant::now() < until, "NATS refuses both late writes");
        thread::sleep(Duration::from_millis(10));
    }
    holder.add(entries(4..=5, (2, 5)), Time(5)).unwrap();
    while !old.is_deposed() {
        old.add(entries(4..=6, (1, 5)), Time(6)).unwrap_err();
    }
    old.write(&Write::Checkpoint { keep: vec![checkpoint(3, 10).into()], upgrade: false })
        .unwrap_err();
    drop((old, holder));
    let (_, history) = open(&next, island);
    assert_eq!(history.entries, [entries(1..=3, (1, 5)), entries(4..=5, (2, 5))].concat());
    assert_eq!(history.checkpoints, [checkpoint(0, 10).into()]);
}
