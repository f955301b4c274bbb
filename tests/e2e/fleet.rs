//! Three reflectors on three NATS nodes. The benchmark times how soon people carry on.

use serde_json::{Value, json};

use crate::agent::{Agent, assert_equal_hashes};
use crate::edge::{get, with_metrics};
use crate::in_repository;
use crate::keeping::Edits;
use crate::nats::Cluster;
use crate::programs::{Home, Running, address_of, printed_by, refusal_of};
use crate::support::{wait_for, wait_for_some};

struct Member {
    running: Running,
    link: String,
    metrics: String,
    _data: Home,
}

struct Fleet {
    members: Vec<Member>,
    cluster: Cluster,
    invite: String,
}

impl Fleet {
    fn start() -> Self {
        let cluster = Cluster::start(3);
        let member = |_| {
            let data = Home::new();
            let (running, link, metrics) =
                with_metrics(data.reflector("127.0.0.1:0").args(["--nats", &cluster.url()]));
            Member { running, link, metrics, _data: data }
        };
        let members: Vec<_> = (0..3).map(member).collect();
        Self { invite: printed_by(&mut Home::new().new_world(&members[0].link)), members, cluster }
    }

    fn join_at(&self, member: usize, name: &str) -> Agent {
        Agent::join(
            &self.invite.replace(address_of(&self.invite), address_of(&self.members[member].link)),
            name,
        )
    }

    fn take_orderer(&mut self) -> Member {
        let orders = |it: &Member| get(&it.metrics, "/metrics").contains("tulgey_worlds_ordered 1");
        let index = wait_for_some("one to order", || self.members.iter().position(orders));
        self.members.remove(index)
    }

    fn leader_of_the_world(&self) -> usize {
        let leader = |node| {
            let response = get(&self.cluster.monitor(node), "/jsz?streams=true");
            let report: Value = serde_json::from_str(response.split_once("\r\n\r\n")?.1).ok()?;
            let streams = report["account_details"][0]["stream_detail"].as_array()?;
            let world = streams
                .iter()
                .find(|it| it["name"].as_str().is_some_and(|it| it.contains("WORLD")))?;
            world["cluster"]["leader"].as_str()?[1..].parse().ok()
        };
        wait_for_some("the stream's leader", || leader(0))
    }
}

#[test]
fn killing_the_ordering_reflector_and_the_leading_node_loses_nothing_that_was_saved() {
    let (mut fleet, mut edits) = (Fleet::start(), Edits::default());
    let [mut ann, mut ben, mut gone] =
        [(0, "Ann"), (1, "Ben"), (2, "Cleo")].map(|(at, name)| fleet.join_at(at, name));
    let picture = gone.make(json!({ "do": "import", "path": in_repository("docs/island.jpg") }));
    gone.sync();
    // Nobody is left who could send hers again.
    drop(gone);
    edits.send(&mut ann, 200);
    edits.await_all_but(&mut ann, 100);
    let leader = fleet.leader_of_the_world();
    drop(fleet.take_orderer());
    fleet.cluster.kill(leader);
    edits.send(&mut ann, 100);
    edits.await_all_but(&mut ann, 0);
    ann.sync();
    ben.sync();
    assert_equal_hashes(&mut [&mut ann, &mut ben]);

    drop((ann, ben, fleet.take_orderer()));
    let mut dora = fleet.join_at(0, "Dora");
    dora.ask(json!({ "do": "save", "id": picture, "path": "/dev/null" }));
    dora.ask(json!({ "do": "delete", "id": picture }));
    edits.assert_each_made_once(&mut dora);
}

#[test]
fn a_reflector_that_was_frozen_wakes_up_to_find_that_another_has_taken_over() {
    let (mut fleet, mut edits) = (Fleet::start(), Edits::default());
    let (mut ann, mut ben) = (fleet.join_at(0, "Ann"), fleet.join_at(1, "Ben"));
    edits.send(&mut ann, 200);
    edits.await_all_but(&mut ann, 100);
    let frozen = fleet.take_orderer();
    frozen.running.signal("STOP");
    edits.send(&mut ann, 100);
    edits.await_all_but(&mut ann, 0);
    ann.sync();
    frozen.running.signal("CONT");
    wait_for("it to give way", || {
        frozen.running.log().contains("Another reflector has taken over")
    });
    fleet.members.insert(0, frozen);
    let mut cleo = fleet.join_at(0, "Cleo");
    edits.assert_each_made_once(&mut cleo);
    ben.sync();
    assert_equal_hashes(&mut [&mut ann, &mut ben, &mut cleo]);

    // A world leaves a fleet, and comes back, as it does any reflector.
    let edge = Home::new();
    let (_edge, link) = Running::with_link(&mut edge.reflector("127.0.0.1:0"));
    for link in [&link, &fleet.members[2].link] {
        cleo.ask(json!({ "do": "move", "reflector": link }));
        edits.send(&mut ann, 10);
        edits.await_all_but(&mut ann, 0);
        ann.sync();
    }
    edits.assert_each_made_once(&mut fleet.join_at(1, "Dora"));
}

#[test]
fn a_cluster_that_is_not_there_is_named_as_the_cause() {
    let cluster = Cluster::start(1);
    let url = cluster.url();
    drop(cluster);
    assert!(
        refusal_of(Home::new().reflector("127.0.0.1:0").args(["--nats", &url])).contains("NATS")
    );
}
