//! Editing across a network that fails.

use serde_json::json;

use super::namespace::Machine;
use crate::agent::{Agent, assert_equal_hashes};
use crate::keeping::Edits;
use crate::programs::{Home, Running, printed_by};
use crate::support::wait_for;

/// Ben is on the reflector's machine. Ann is on a laptop, at the far end of a cable.
struct Office {
    laptop: Machine,
    ann: Agent,
    ben: Agent,
    edits: Edits,
    _edge: (Running, Machine, Home),
}

impl Office {
    fn new() -> Self {
        let (edge, laptop, data) = (Machine::new(), Machine::new(), Home::new());
        edge.shell(&format!("ip link add wire type veth peer name wire netns {}", laptop.id()));
        for (machine, host) in [(&edge, 1), (&laptop, 2)] {
            machine.shell(&format!("ip addr add 192.0.2.{host}/24 dev wire; ip link set wire up"));
        }
        let (reflector, link) = Running::with_link(&mut edge.runs(data.reflector("0.0.0.0:4747")));
        let invite = printed_by(&mut laptop.runs(Home::new().new_world(&link)));
        let ann = Agent::join_by(&invite, "Ann", |command| laptop.runs(command));
        let ben = Agent::join_by(&invite, "Ben", |command| edge.runs(command));
        Self { laptop, ann, ben, edits: Edits::default(), _edge: (reflector, edge, data) }
    }

    /// Drops this share of packets each way, as they reach or leave the laptop's wire.
    fn lose(&self, percent: u8) {
        let rule = format!("numgen random mod 100 0-{} drop", percent - 1);
        self.laptop.shell(&format!(
            "nft 'table netdev faults {{
                chain in {{ type filter hook ingress device wire priority 0; ip protocol udp {rule}; }}
            }}; table inet faults {{
                chain out {{ type filter hook postrouting priority 0; ip protocol udp {rule}; }}
            }}'"
        ));
    }

    fn heal(&self) {
        self.laptop.shell("nft flush ruleset");
    }

    fn edit(&mut self, bursts: usize) {
        for _ in 0..bursts {
            self.edits.send(&mut self.ann, 20);
            self.edits.await_all_but(&mut self.ann, 10);
        }
    }

    fn assert_all_is_saved_once(mut self) {
        self.edits.await_all_but(&mut self.ann, 0);
        self.ann.sync();
        self.ben.meet("Ann");
        assert_equal_hashes(&mut [&mut self.ben, &mut self.ann]);
        self.edits.assert_each_made_once(&mut self.ben);
    }
}

#[test]
fn a_tenth_of_packets_lost_loses_no_edit_and_doubles_none() {
    let mut office = Office::new();
    office.lose(10);
    office.edit(100);
    office.assert_all_is_saved_once();
}

#[test]
fn a_partition_of_30_seconds_loses_no_edit_and_doubles_none() {
    let mut office = Office::new();
    office.edit(5);
    office.lose(100);
    for _ in 0..30 {
        office.edits.send(&mut office.ann, 10);
        office.ben.ask(json!({ "do": "wait", "ms": 1000 }));
    }
    assert!(office.ben.list().len() <= 100);
    wait_for("Ann to notice", || office.ann.running.log().contains("Reconnecting"));
    office.heal();
    office.assert_all_is_saved_once();
}

#[test]
fn a_change_of_address_loses_no_edit_and_doubles_none() {
    let mut office = Office::new();
    for host in 3..6 {
        office.edit(5);
        office.laptop.shell(&format!("ip addr flush wire; ip addr add 192.0.2.{host}/24 dev wire"));
    }
    office.assert_all_is_saved_once();
}
