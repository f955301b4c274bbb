//! Several people in one world.

use glam::Vec3;
use serde_json::json;

use crate::agent::{Agent, assert_equal_hashes};
use crate::programs::{Home, Running, printed_by};
use crate::support::{wait_for, wait_for_some};

#[test]
fn three_replicas_agree_though_one_joined_while_200_bodies_collided() {
    let home = Home::new();
    let (_host, invite) = home.host_empty();
    let (mut ann, mut ben) = (Agent::join(&invite, "Ann"), Agent::join(&invite, "Ben"));
    // A pen that is too small for them, and a tall column of them, keep them colliding for long.
    for (x, z) in [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)] {
        let size = if x == 0.0 { [2.0, 4.0, 0.2] } else { [0.2, 4.0, 2.0] };
        ann.create(json!({ "at": [x, 2.0, z], "size": size }));
    }
    for n in 0..200_u8 {
        let (kind, t) = (["box", "sphere", "cylinder"][usize::from(n % 3)], f32::from(n));
        let at = [0.5 * (t * 2.4).cos(), 0.5 + t * 0.3, 0.5 * (t * 2.4).sin()];
        [&mut ann, &mut ben][usize::from(n % 2)].tell(json!({
            "do": "create", "kind": kind, "physics": true, "at": at, "size": [0.3, 0.2, 0.25],
            "rotation": [t.sin(), 0.3, 0.2, 1.0],
        }));
    }
    (0..100).for_each(|_| _ = (ann.reply(), ben.reply()));
    let is_colliding = |agent: &mut Agent| {
        let in_the_pile = |at: Vec3| at.y < 1.5 && at.x.abs() < 1.0 && at.z.abs() < 1.0;
        let objects = agent.list();
        objects.iter().filter(|it| in_the_pile(it.at) && it.velocity.length() > 0.05).count() > 10
    };
    // However slowly the third starts, the pile is stirred again until one has joined within it.
    let mut cleo = wait_for_some("a join in mid-collision", || {
        let before = is_colliding(&mut ann);
        let mut cleo = before.then(|| Agent::join(&invite, "Cleo"));
        cleo.take_if(|cleo| is_colliding(cleo)).or_else(|| {
            for object in ann.list().iter().filter(|it| it.physics && it.at.y < 0.3) {
                ann.ask(json!({ "do": "set", "id": object.id, "velocity": [1, 4, 0] }));
            }
            None
        })
    });
    assert_eq!(cleo.list().len(), 204);
    for _ in 0..3 {
        assert_equal_hashes(&mut [&mut ann, &mut ben, &mut cleo]);
    }
}

#[test]
fn a_grab_locks_others_out_until_its_holder_lets_go_stalls_or_leaves() {
    let home = Home::new();
    let (_host, invite) = home.host_empty();
    let (mut ann, mut ben) = (Agent::join(&invite, "Ann"), Agent::join(&invite, "Ben"));
    let id = ann.create(json!({ "physics": true }));
    let [grab, release] = ["grab", "release"].map(|verb| json!({ "do": verb, "id": id }));

    ann.ask(grab.clone());
    assert_eq!(ben.refusal(grab.clone()), "Ann is holding that.");
    assert_eq!(ben.refusal(json!({ "do": "delete", "id": id })), "Ann is holding that.");
    ann.ask(release);
    ben.ask(grab.clone());

    ben.running.signal("STOP");
    ann.until(&id, "the stalled hand to let go", |it| it.held_by.is_none());
    ben.running.signal("CONT");

    ann.ask(grab);
    assert!(ann.running.finish().success());
    wait_for("Ann to be gone", || !ben.status()["people"].to_string().contains("Ann"));
    assert_eq!(ben.object(&id).held_by, None);
}

#[test]
fn one_reflector_keeps_many_worlds_apart() {
    let (edge, owner) = (Home::new(), Home::new());
    let (reflector, link) = Running::with_link(&mut edge.reflector("127.0.0.1:0"));
    let mut agents = ["first", "second"].map(|name| {
        let mut agent = Agent::join(&printed_by(&mut owner.new_world(&link)), "Ann");
        agent.create(json!({ "name": name }));
        agent
    });
    assert_eq!(agents.each_mut().map(Agent::names), [["first"], ["second"]]);
    assert_eq!(agents[0].status()["role"], "owner");
    reflector.stop();
}

#[test]
fn the_agent_answers_in_order_and_a_bad_line_does_not_end_it() {
    let home = Home::new();
    let (_host, invite) = home.host_empty();
    let mut ann = Agent::join(&invite, "Ann");
    let name = "<b>\"Zoë\"\n=1+1 日本</b>";
    let id = ann.create(json!({ "kind": "sphere", "name": name, "color": "#FF8800" }));
    for (command, cause) in [
        (json!([1]), "not a JSON object"),
        (json!({ "do": "dance" }), "no command \"dance\""),
        (json!({ "do": "create", "kind": "teapot" }), "teapot"),
        (json!({ "do": "set", "id": id, "colour": "#ff0000" }), "colour"),
        (json!({ "do": "set", "id": id, "at": [1, 2] }), "at: "),
        (json!({ "do": "set", "id": id, "name": "lost", "size": [0, 1, 1] }), "size"),
        (json!({ "do": "set", "id": id, "at": [1e39, 0, 0] }), "within"),
        (json!({ "do": "set", "id": id, "name": "x".repeat(2 << 20) }), "1 MiB"),
        (json!({ "do": "hash", "at": 0 }), "has passed"),
        (json!({ "do": "wait", "ms": -1 }), "from 0 up"),
    ] {
        let why = ann.refusal(command);
        assert!(why.contains(cause), "{why}");
    }
    ann.running.write(b"\xff\xfe\n\r\n  {\"do\": \"wait\", \"ms\": 200}  \r\n");
    assert_eq!(ann.any_reply()["ok"], false);
    ann.reply();

    ann.tell(json!({ "do": "set", "id": id, "at": [1, 2, 3] }));
    ann.tell(json!({ "do": "list" }));
    ann.tell(json!({ "do": "delete", "id": id }));
    ann.tell(json!({ "do": "list" }));
    assert!(ann.running.finish().success());
    let [_, before, _, after] = [(); 4].map(|()| ann.reply());
    let sphere = &before["objects"][0];
    assert_eq!([&sphere["name"], &sphere["color"]], [name, "#ff8800"]);
    assert_eq!([&sphere["at"], &after["objects"]], [&json!([1.0, 2.0, 3.0]), &json!([])]);
}

#[test]
fn a_world_passes_its_self_check_while_things_fall() {
    let home = Home::new();
    let (_host, invite) = home.host_empty();
    let mut ann = Agent::join_by(&invite, "Ann", |mut command| {
        command.arg("--self-check");
        command
    });
    let ids = [0.3, 1.0].map(|y| ann.create(json!({ "physics": true, "at": [y / 9.0, y, 0] })));
    ann.until(&ids[1], "the blocks to stack", |it| it.at.y < 0.76 && it.velocity == Vec3::ZERO);
    assert!(ann.running.finish().success());
}

#[test]
fn someone_who_comes_later_reads_the_chat_as_it_was_written_even_after_a_restart() {
    let home = Home::new();
    let (host, invite) = home.host_empty();
    let mut ann = Agent::join(&invite, "Ann");
    let texts = ["\"}, {\"do\": <script>&amp; \\n %s", "Zwei\nZeilen 😀"];
    texts.into_iter().for_each(|text| _ = ann.ask(json!({ "do": "say", "text": text })));
    assert!(
        ann.refusal(json!({ "do": "say", "text": "a".repeat(500_000) })).contains("at most 500")
    );
    assert!(ann.running.finish().success());
    host.stop();

    let (_host, invite) = home.host_empty();
    let chat = Agent::join(&invite, "Ben").ask(json!({ "do": "chat" }));
    let read =
        chat["messages"].as_array().unwrap().iter().map(|it| json!([it["name"], it["text"]]));
    assert!(read.eq(texts.map(|text| json!(["Ann", text]))), "{chat}");
}
