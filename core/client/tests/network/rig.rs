//! Two machines on a link of their own, with an MTU of 1,280. Each is this test binary, executed
//! again in a new network namespace: one runs the test's body, and the other a reflector.

use std::io::{BufRead, BufReader, Lines};
use std::net::{Ipv4Addr, UdpSocket};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use tulgey_client::*;
use tulgey_reflector::Reflector;

use crate::support::*;

/// Says which machine a copy of the test is: `clients`, or the address that a reflector listens on.
const MACHINE: &str = "TULGEY_TEST_MACHINE";
const DATA: &str = "TULGEY_TEST_DATA";
/// The harness also succeeds when it finds no test to run.
const FINISHED: &str = "The test's body has finished.";

fn again_as(machine: &str) -> Command {
    let thread = std::thread::current();
    let mut command = Command::new("unshare");
    command.arg("--net").arg(std::env::current_exe().unwrap());
    command.args([thread.name().unwrap(), "--exact", "--nocapture"]).env(MACHINE, machine);
    command
}

#[track_caller]
fn shell(script: &str) {
    assert!(Command::new("sh").args(["-ec", script]).status().unwrap().success(), "{script}");
}

/// Make this the only statement of a test.
fn on_own_network(body: impl FnOnce()) {
    let Ok(machine) = std::env::var(MACHINE) else {
        let output = again_as("clients").output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        return assert!(output.status.success() && text.contains(FINISHED), "{text}");
    };
    shell("ip link set lo up");
    if machine == "clients" {
        body();
        return println!("{FINISHED}");
    }
    // The first line of input says that the link is there, and the end of input to stop.
    println!("\n> ready");
    let mut input = std::io::stdin().lines();
    input.next();
    let data = std::env::var(DATA).unwrap();
    let reflector = Reflector::start(data.as_ref(), machine.parse().unwrap()).unwrap();
    println!("> {}", reflector.link());
    input.next();
}

/// The other machine.
struct Remote {
    process: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl Remote {
    /// Starts a reflector that listens on `listen`, on a machine at 192.0.2.`host`.
    fn start(data: &tempfile::TempDir, host: u8, listen: &str) -> (Self, ReflectorLink) {
        let mut command = again_as(listen);
        command.env(DATA, data.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap()).lines();
        let mut remote = Self { process, output };
        remote.line();
        let id = remote.process.id();
        shell(&format!(
            "ip link add near mtu 1280 type veth peer name far mtu 1280 netns {id}
             ip address add 192.0.2.1/24 dev near
             ip link set near up"
        ));
        remote.shell(&format!("ip address add 192.0.2.{host}/24 dev far; ip link set far up"));
        // A reflector puts no interface in its link before the system reports it up.
        let up =
            |name| format!("until ip link show {name} | grep -q \"state UP\"; do sleep 0.05; done");
        shell(&up("near"));
        remote.shell(&up("far"));
        std::io::Write::write_all(remote.process.stdin.as_mut().unwrap(), b"\n").unwrap();
        let link = remote.line().parse().unwrap();
        (remote, link)
    }

    fn line(&mut self) -> String {
        self.output.find_map(|line| Some(line.ok()?.strip_prefix("> ")?.to_owned())).unwrap()
    }

    fn shell(&self, script: &str) {
        shell(&format!("nsenter --net --target {} sh -ec '{script}'", self.process.id()));
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        // Left to the namespace's end, the link would go only some time later.
        _ = Command::new("ip").args(["link", "delete", "near"]).status();
        _ = self.process.wait();
    }
}

/// Hears what is multicast to mDNS's port, as anyone on the network can.
fn overhear(interface: Ipv4Addr) -> UdpSocket {
    let socket = UdpSocket::bind("0.0.0.0:5353").unwrap();
    socket.join_multicast_v4(&Ipv4Addr::new(224, 0, 0, 251), &interface).unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}

fn overheard(socket: &UdpSocket) -> String {
    let (mut packet, mut all) = ([0; 9000], Vec::new());
    while let Ok(length) = socket.recv(&mut packet) {
        all.extend(&packet[..length]);
    }
    String::from_utf8_lossy(&all).into_owned()
}

#[test]
fn a_stranger_finds_a_world_knocks_and_works_in_it_over_a_narrow_link() {
    on_own_network(|| {
        let (nearby, data) = (Nearby::start().unwrap(), tempfile::tempdir().unwrap());
        // The network comes up only after the search has begun.
        let (remote, link) = Remote::start(&data, 7, "0.0.0.0:4747");
        let (world, _unlisted) = (World::found(&link), World::found(&link));
        let editor = world.enter(Role::Editor);
        let mut large = vec![0; 200_000];
        getrandom::fill(&mut large).unwrap();
        editor.write(&large);
        editor.client.list_as(Some("Hall")).unwrap();
        let hall = wait_for("the world", || nearby.worlds().pop());
        assert_eq!((&*hall.name, hall.address()), ("Hall", "192.0.2.7:4747"));
        nearby.add("192.0.2.7").unwrap();
        wait_until("the typed address", || nearby.answer_at("192.0.2.7") == Some(Ok(1)));
        assert_eq!(nearby.worlds(), std::slice::from_ref(&hall));

        let ann = Device::ephemeral();
        let invite = let_in(&hall, &ann, &editor, Role::Visitor);
        let inside = Person::join(&invite, &ann, Options::default());
        assert_eq!(inside.notes(), std::slice::from_ref(&large));
        wait_until("the largest presence", || {
            inside.client.present(vec![1; 1050]);
            editor.heard().contains(&Heard::Presence(1050))
        });
        let folder = data.path().join("reflector/islands").join(hall.island.to_string());
        wait_until("a checkpoint with the large note", || {
            std::fs::read_dir(&folder).unwrap().flatten().any(|file| {
                file.file_name().to_string_lossy().starts_with("checkpoint-")
                    && file.metadata().is_ok_and(|file| file.len() > large.len() as u64)
            })
        });
        drop((editor, inside));
        assert_eq!(Person::join(&invite, &ann, Options::default()).notes(), [large]);

        drop(remote);
        wait_until("the world to go", || nearby.worlds().is_empty());
    });
}

#[test]
fn a_reflector_that_has_moved_is_found_by_its_fingerprint() {
    on_own_network(|| {
        let data = tempfile::tempdir().unwrap();
        let (remote, link) = Remote::start(&data, 7, "0.0.0.0:4747");
        let world = World::found(&link);
        let editor = world.enter(Role::Editor);
        let address = |person: &Person| person.client.invite().reach.addresses;

        remote.shell("ip address flush dev far; ip address add 192.0.2.8/24 dev far");
        editor.client.send(&b"after a new lease".to_vec()).unwrap();
        wait_until("the message to be saved", || editor.client.unsaved() == 0);
        assert_eq!(address(&editor), ["192.0.2.8:4747", "192.0.2.7:4747"]);
        drop((editor, remote));

        let (_remote, _) = Remote::start(&data, 9, "192.0.2.9:5000");
        let started = Instant::now();
        let late = world.enter(Role::Visitor);
        assert!(started.elapsed() < Duration::from_secs(10));
        assert_eq!((late.notes().len(), &*address(&late)[0]), (1, "192.0.2.9:5000"));
    });
}

#[test]
fn the_mdns_record_has_the_fingerprint_and_no_world_or_secret() {
    on_own_network(|| {
        let data = tempfile::tempdir().unwrap();
        let (_remote, link) = Remote::start(&data, 7, "0.0.0.0:4747");
        let (ear, world) = (overhear([192, 0, 2, 1].into()), World::found(&link));
        world.list("Hall");
        // Anyone's question makes the reflector repeat its record.
        let question = b"\0\0\0\0\0\x01\0\0\0\0\0\0\x07_tulgey\x04_udp\x05local\0\0\x0c\0\x01";
        let (mut heard, fingerprint) = (String::new(), link.reach.fingerprint.to_string());
        wait_until("the record", || {
            ear.send_to(question, "192.0.2.7:5353").unwrap();
            heard += &overheard(&ear);
            heard.contains(&format!("fp={fingerprint}"))
        });
        let code = link.to_string().rsplit('/').next().unwrap().to_owned();
        for kept_back in ["Hall", &world.invite.island.to_string(), &code] {
            assert!(!heard.contains(kept_back), "{kept_back}");
        }
    });
}

#[test]
fn nothing_on_loopback_opens_the_port_of_mdns() {
    on_own_network(|| {
        let data = tempfile::tempdir().unwrap();
        let _network = Remote::start(&data, 7, "0.0.0.0:4747");
        let is_open = || std::fs::read_to_string("/proc/net/udp").unwrap().contains(":14E9 ");
        let on_loopback = std::thread::spawn(|| {
            let mut host = Host::new();
            let (world, nearby) = (host.world(), Nearby::without_mdns().unwrap());
            nearby.add(&host.address).unwrap();
            wait_for("an answer", || nearby.answer_at(&host.address)).unwrap();
            host.stop();
            let options = Options::default();
            let joined = Client::<Notes>::join(&world.invite, &world.founder, options, |_, _| {});
            assert_eq!(joined.err(), Some(Error::NoAnswer(host.address)));
        });
        wait_until("the join to fail", || {
            assert!(!is_open());
            on_loopback.is_finished()
        });
        on_loopback.join().unwrap();

        let nearby = Nearby::start().unwrap();
        wait_until("a search to open it", is_open);
        drop(nearby);
        wait_until("the search to stop", || !is_open());
    });
}
