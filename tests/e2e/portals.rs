//! Portals, as the agent makes them, looks through them and carries things through.

use std::fs;

use glam::{Quat, Vec3};
use serde_json::{Value, json};
use tulgey_client::{Context, Device, Invite, Island, Model, Origin, found};
use tulgey_scene::Pose;

use crate::agent::{Agent, assert_equal_hashes};
use crate::programs::{Home, Running, address_of, printed_by};
use crate::scripting::COUNTER;
use crate::support::{Picture, wait_for};

/// The colour that these tests give to what is behind an opening.
pub(crate) const VEIL: &str = "#ff00ff";

pub(crate) fn is_veil([red, green, blue]: [u8; 3]) -> bool {
    red > 200 && green < 60 && blue > 200
}

fn is_green([red, green, blue]: [u8; 3]) -> bool {
    green > 200 && red.max(blue) < 60
}

impl Agent {
    pub(crate) fn explorer(invite: &str, name: &str) -> Self {
        Self::join_by(invite, name, |mut command| {
            command.arg("--follow-portals");
            command
        })
    }

    pub(crate) fn portal(&mut self, to: &str, at: [f32; 3]) -> String {
        self.create(json!({ "kind": "portal", "to": to, "at": at, "color": VEIL }))
    }

    fn space(&mut self, look: &str) -> String {
        self.make(json!({ "do": "make_space", "look": look }))
    }

    /// In stereo, with the reply.
    fn in_stereo(&mut self, from: Vec3, toward: Vec3) -> (Picture, Value) {
        let file = tempfile::Builder::new().suffix(".png").tempfile().unwrap().into_temp_path();
        let reply = self.ask(json!({ "do": "shot", "path": *file, "from": from, "toward": toward, "pixels": [320, 240], "stereo": true }));
        (Picture::open(&file), reply)
    }

    fn look_ahead(&mut self) -> Picture {
        self.in_stereo(Vec3::new(0.0, 1.6, 0.0), Vec3::new(0.0, 1.1, -3.0)).0
    }

    pub(crate) fn count_of(&mut self, name: &str) -> usize {
        self.catch_up();
        self.names().iter().filter(|it| *it == name).count()
    }
}

fn furnish(agent: &mut Agent, space: &str) {
    for (kind, at, color) in [
        ("box", [-0.6, 0.25, 0.0], "#e53935"),
        ("sphere", [0.3, 1.3, 1.5], "#1e63d8"),
        ("cone", [0.9, 0.6, -3.0], "#fdd835"),
    ] {
        agent.create(json!({ "kind": kind, "space": space, "at": at, "color": color }));
    }
    agent.create(json!({ "kind": "note", "space": space, "at": [-0.5, 1.7, -1], "text": "Far" }));
}

/// The share of the pixels well inside `mask` that differ, and how many such pixels there are.
fn difference(pictures: [&Picture; 2], mask: &Picture) -> (f32, usize) {
    let all = (2..mask.height - 2).flat_map(|y| (2..mask.width - 2).map(move |x| (x, y)));
    let inside: Vec<_> = all
        .filter(|(x, y)| {
            [(0, 0), (4, 0), (0, 4), (4, 4)]
                .iter()
                .all(|(i, j)| is_veil(mask.at(x + i - 2, y + j - 2)))
        })
        .collect();
    let differs = |(x, y): &&(usize, usize)| {
        (0..3).any(|it| pictures[0].at(*x, *y)[it].abs_diff(pictures[1].at(*x, *y)[it]) > 6)
    };
    (inside.iter().filter(differs).count() as f32 / inside.len() as f32, inside.len())
}

#[test]
fn each_eye_sees_through_a_portal_what_the_equivalent_camera_sees() {
    let home = Home::new();
    let (_host, invite) = home.host_empty();
    let [mut near, mut far] = ["Near", "Far"].map(|name| Agent::join(&invite, name));
    let space = near.space("empty");
    furnish(&mut near, &space);
    far.ask(json!({ "do": "go", "space": space }));
    let portal = near.portal(&space, [0.0, 1.1, -2.0]);
    for (at, turn, from) in
        [([0.0, 1.1, -2.0], 0.0, [0.2, 1.6, 0.0]), ([5.0, 1.6, 3.0], 1.9, [7.0, 2.3, 3.3])]
    {
        let (middle, from) = (Pose::new(at.into(), Quat::from_rotation_y(turn)), Vec3::from(from));
        let far_from_near = Pose::at(Vec3::new(0.0, 1.1, 2.5)) * middle.inverse();
        near.ask(json!({ "do": "set", "id": portal, "at": at, "rotation": middle.rotation, "closed": true }));
        let (mask, _) = near.in_stereo(from, middle.position);
        far.catch_up();
        let (wanted, _) = far.in_stereo(far_from_near * from, far_from_near * middle.position);
        // It is between the equivalent camera and the far opening.
        let behind = json!({ "space": space, "at": [0, 1.5, 3.0], "size": [4, 3, 0.5], "material": "glow", "color": "#00ff00" });
        let behind = near.create(behind);
        near.ask(json!({ "do": "set", "id": portal, "closed": false }));
        let (seen, _) = near.in_stereo(from, middle.position);
        near.ask(json!({ "do": "delete", "id": behind }));

        let [seen, wanted, mask] = [seen, wanted, mask].map(|it| it.eyes());
        for eye in 0..2 {
            let (share, pixels) = difference([&seen[eye], &wanted[eye]], &mask[eye]);
            let (by_other_eye, _) = difference([&seen[eye], &wanted[1 - eye]], &mask[eye]);
            println!(
                "Eye {eye}: {:.3}% of {pixels} pixels differ, and {:.1}% from the other eye's.",
                share * 100.0,
                by_other_eye * 100.0
            );
            assert!(pixels > 10_000 && share < 0.003 && by_other_eye > 0.03);
            assert_eq!(seen[eye].count(is_green), 0);
        }
    }
}

#[test]
fn with_one_eye_on_each_side_both_see_the_far_space() {
    let home = Home::new();
    let (_host, invite) = home.host_empty();
    let mut agent = Agent::join(&invite, "Ann");
    let space = agent.space("empty");
    agent.create(json!({ "space": space, "at": [0, 2, 0], "size": [30, 8, 0.5], "material": "glow", "color": "#00ff00" }));
    agent.portal(&space, [0.0, 1.1, -2.0]);
    for z in [-1.8, -1.9, -1.97, -2.0, -2.02] {
        for toward in [Vec3::NEG_Z, Vec3::new(0.9, 0.0, -1.0)] {
            let from = Vec3::new(0.0, 1.6, z);
            for eye in agent.in_stereo(from, from + toward).0.eyes() {
                assert!(
                    is_green(eye.at(150, 120))
                        && eye.count(is_veil) == 0
                        && eye.count(|it| it == [0; 3]) == 0,
                    "at {z}, toward {toward}"
                );
            }
        }
    }
}

#[test]
fn two_open_portals_and_a_mirror_on_the_island_are_within_the_budget() {
    let homes = [Home::new(), Home::new()];
    let [(_near, invite), (_far, far_invite)] =
        homes.each_ref().map(|home| home.host(&["--headless"]));
    let mut agent = Agent::explorer(&invite, "Ann");
    let space = agent.space("island");
    agent.portal(&space, [-1.6, 1.1, -1.0]);
    agent.portal(&far_invite, [0.0, 1.1, -1.0]);
    agent.create(json!({ "kind": "mirror", "at": [1.6, 1.2, -1], "color": VEIL }));
    let (picture, reply) = agent.in_stereo(Vec3::new(0.0, 1.6, 2.0), Vec3::new(0.0, 1.2, -1.0));
    println!("{reply}");
    assert_eq!(picture.count(is_veil), 0, "all three are seen through");
    assert!(
        reply["draws"].as_u64().unwrap() <= 200 && reply["triangles"].as_u64().unwrap() <= 750_000
    );

    // Many more, and mirrors that face each other, still are.
    for x in -4..=4_i8 {
        for (z, rotation) in [(-0.5, [0, 0, 0, 1]), (3.0, [0, 1, 0, 0])] {
            agent.create(json!({ "kind": "mirror", "at": [f32::from(x) * 0.6, 1.5, z], "size": [0.5, 2.5, 0.06], "rotation": rotation }));
        }
    }
    let (_, reply) = agent.in_stereo(Vec3::new(0.0, 1.6, 2.0), Vec3::new(0.0, 1.2, -1.0));
    assert!(
        reply["draws"].as_u64().unwrap() <= 200 && reply["triangles"].as_u64().unwrap() <= 750_000,
        "{reply}"
    );
}

/// A world of a version that is still to come.
#[derive(serde::Serialize, serde::Deserialize)]
struct Newer;

impl Model for Newer {
    const NAME: &'static str = "tulgey";
    const VERSION: u32 = 1000;
    type Message = ();
    type Future = ();
    type Signal = ();

    fn receive(&mut self, _: &Origin, (): (), _: &mut Context<Self>) -> Result<(), String> {
        Ok(())
    }
}

#[test]
fn a_strange_reflector_is_contacted_only_with_the_flag_and_bad_links_only_say_so() {
    let homes = [(); 4].map(|()| Home::new());
    let [(_near, invite), (far_host, far_invite), (_third, third)] =
        [0, 1, 2].map(|it| homes[it].host_empty());
    let (mut far, mut wary) = (Agent::join(&far_invite, "Far"), Agent::join(&invite, "Wary"));
    far.create(json!({ "at": [0, 1, -1], "material": "glow", "color": "#00ff00" }));
    // The two worlds lead to each other.
    far.create(json!({ "kind": "portal", "to": invite, "at": [1, 1.1, -2] }));
    let made = wary.ask(json!({ "do": "create", "kind": "portal", "to": far_invite, "at": [0, 1.1, -3], "color": VEIL }));
    assert!(made["warnings"][0].as_str().unwrap().contains("Everyone in this world"));
    assert!(
        wary.refusal(json!({ "do": "set", "id": made["id"], "to": far_invite[..60] }))
            .contains("cut off")
    );

    let trap = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let elsewhere = invite.replace(address_of(&invite), &trap.local_addr().unwrap().to_string());
    let baits = [far_invite.replace(address_of(&far_invite), address_of(&elsewhere)), elsewhere];
    let baits = baits.map(|it| wary.portal(&it, [0.0, 1.1, -4.0]));
    let picture = wary.look_ahead();
    assert!(picture.count(is_veil) > 1000 && picture.count(is_green) == 0);
    trap.set_nonblocking(true).unwrap();
    assert!(trap.recv(&mut [0; 2000]).is_err());
    baits.iter().for_each(|id| _ = wary.ask(json!({ "do": "delete", "id": id })));

    let mut explorer = Agent::explorer(&invite, "Explorer");
    let picture = explorer.look_ahead();
    assert!(picture.count(is_veil) == 0 && picture.count(is_green) > 200);
    assert_eq!(
        far.status()["people"].as_array().unwrap().len(),
        2,
        "whoever looks in has no avatar there"
    );

    let usurped = far_invite.replace(address_of(&far_invite), address_of(&third));
    let mut unknown: Invite = third.parse().unwrap();
    unknown.secret.0[0] ^= 1;
    let (_reflector, link) = Running::with_link(&mut homes[3].reflector("127.0.0.1:0"));
    let newer =
        found(&link.parse().unwrap(), &Device::ephemeral(), Island::new(0, |_| Newer)).unwrap();
    far_host.stop();
    for to in [usurped, unknown.to_string(), newer.to_string(), far_invite] {
        explorer.ask(json!({ "do": "set", "id": made["id"], "to": to }));
        assert!(explorer.look_ahead().count(is_veil) > 1000);
    }
    assert_equal_hashes(&mut [&mut wary, &mut explorer]);
}

#[test]
fn a_dropped_invite_becomes_a_portal_for_visitors_and_an_export_says_so() {
    let homes = [Home::new(), Home::new()];
    let [(_near, invite), (_far, far_invite)] = homes.each_ref().map(Home::host_empty);
    let file = homes[0].path().join("invite.txt");
    let import = json!({ "do": "import", "path": file });
    fs::write(&file, format!("\u{feff}<{far_invite}>\r\n")).unwrap();
    assert!(Agent::join(&invite, "Wary").refusal(import.clone()).contains("--follow-portals"));
    let mut maker = Agent::explorer(&invite, "Maker");
    let portal = maker.make(import.clone());
    let to = maker.entry(&portal)["to"].as_str().unwrap().to_owned();
    let mut visitor = Agent::join(&to, "Visitor");
    assert_eq!(visitor.status()["role"], "visitor");
    assert!(visitor.refusal(json!({ "do": "invite", "role": "editor" })).contains("too low"));
    fs::write(&file, &far_invite[..70]).unwrap();
    assert!(maker.refusal(import).contains("cut off"));

    // Only the maker has an editor's right there.
    let id = maker.create(json!({ "name": "Gift" }));
    let carry = json!({ "do": "carry", "id": id, "through": portal });
    let why = Agent::explorer(&invite, "Other").refusal(carry.clone());
    assert!(why.contains("“Gift” stays behind") && why.contains("you are a visitor"), "{why}");
    assert_eq!([maker.count_of("Gift"), visitor.count_of("Gift")], [1, 0]);
    maker.ask(carry);
    assert_eq!([maker.count_of("Gift"), visitor.count_of("Gift")], [0, 1]);

    let mut export = Running::start(
        homes[0].tulgey(&["export", &invite]).arg(homes[0].path().join("world.json")),
    );
    assert!(export.finish().success() && export.log().contains("holds an invite"));
}

/// A world whose host can be killed and started again at the same address.
struct Side {
    home: Home,
    host: Running,
    invite: String,
}

impl Side {
    fn new() -> Self {
        let home = Home::new();
        let (host, invite) = home.host_empty();
        Self { home, host, invite }
    }

    fn kill_and_restart(&mut self) {
        self.host.signal("KILL");
        self.host.finish();
        self.host = Running::with_link(&mut self.home.tulgey(&[
            "host",
            "--headless",
            "--listen",
            address_of(&self.invite),
        ]))
        .0;
    }

    fn count_of(&self, name: &str) -> usize {
        Agent::join(&self.invite, "Counter").count_of(name)
    }
}

#[test]
fn whoever_is_killed_in_mid_crossing_a_thing_is_never_lost_and_arrives_once() {
    let (mut near, mut far) = (Side::new(), Side::new());
    let mut carrier = Agent::explorer(&near.invite, "Carrier");
    let portal = carrier.portal(&far.invite, [0.0, 1.1, -3.0]);
    let carry = |id: &str| json!({ "do": "carry", "id": id, "through": portal });
    let file = near.home.path().join("part.obj");
    fs::write(&file, "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 3 4\n").unwrap();

    // The far side dies at each of several moments.
    for (round, wait_ms) in [0, 10, 25, 50, 100].into_iter().enumerate() {
        let (name, id) =
            (format!("Part {round}"), carrier.make(json!({ "do": "import", "path": file })));
        carrier.ask(json!({ "do": "set", "id": id, "name": name }));
        carrier.ask(json!({ "do": "script", "id": id, "source": COUNTER }));
        carrier.sync();
        carrier.tell(carry(&id));
        std::thread::sleep(std::time::Duration::from_millis(wait_ms));
        far.kill_and_restart();
        let mut reply = carrier.any_reply();
        if reply["ok"] == false {
            assert_eq!(carrier.count_of(&name), 1, "{reply}");
            reply = carrier.ask(carry(&id));
        }
        let (mut there, new) = (Agent::join(&far.invite, "There"), reply["id"].as_str().unwrap());
        assert_eq!([carrier.count_of(&name), there.count_of(&name)], [0, 1]);
        let count = there.entry(new)["state"]["count"].as_u64();
        wait_for("its script to run on", || there.entry(new)["state"]["count"].as_u64() > count);
        assert_eq!(
            there.ask(json!({ "do": "save", "id": new, "path": "/dev/null" }))["name"],
            "part.obj"
        );
    }

    // The near side dies when the thing has been saved in the other, and the second time so does the carrier.
    for (name, carrier_dies) in [("First", false), ("Second", true)] {
        let id = carrier.create(json!({ "name": name }));
        carrier.sync();
        near.host.signal("STOP");
        carrier.ask(carry(&id));
        if carrier_dies {
            carrier.running.signal("KILL");
        }
        near.kill_and_restart();
        if carrier_dies {
            carrier = Agent::explorer(&near.invite, "Carrier");
            assert_eq!([near.count_of(name), far.count_of(name)], [1, 1]);
            assert!(
                carrier.ask(carry(&id))["warnings"][0].as_str().unwrap().contains("arrived before")
            );
        }
        assert_eq!([carrier.count_of(name), far.count_of(name)], [0, 1]);
    }
}

#[test]
fn of_four_worlds_in_sight_the_three_that_look_largest_are_live() {
    let homes = [Home::new(), Home::new()];
    let (_reflector, link) = Running::with_link(&mut homes[0].reflector("127.0.0.1:0"));
    let mut worlds = (0..5).map(|_| printed_by(&mut homes[1].new_world(&link)));
    // Its own reflector is one that it knows.
    let mut agent = Agent::join(&worlds.next().unwrap(), "Ann");
    for (invite, at) in
        worlds.zip([[-2.4, 1.1, -5.0], [-0.8, 1.1, -5.0], [0.8, 1.1, -5.0], [3.6, 1.1, -7.0]])
    {
        agent.portal(&invite, at);
    }
    let [eye, _] = agent.look_ahead().eyes();
    assert!(eye.centre_of(is_veil).unwrap().x > 255.0);
}
