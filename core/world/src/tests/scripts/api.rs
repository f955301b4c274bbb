//! What scripts do to things, and what they feel.

use super::*;

#[test]
fn a_call_reads_what_it_has_just_done() {
    let body = r#"let it = create("cone", #{ name: "it", size: 0.1, parent: me, at: vec(1, 0, 0) });
        me.rotation = vec(0, 90, 0); me.at.y += 1; it.color = "blue";
        let read = [find("it") == it, it.position, it.size.x, it.color, me.rotation.y, me.parts.len(), `${it}`];
        it.remove();
        read + [it.exists, find("it")]"#;
    let position = json!({ "$vec": [0.0, 2.0, -1.0] });
    assert_eq!(
        value_of(body).unwrap(),
        json!([true, position, 0.1, "#1e63d8", 90.0, 1, "it", false, null])
    );
    for (body, words) in [
        ("me.colour = 1", "colour"),
        ("me.color = \"mauve\"", "not a colour"),
        ("create(\"box\", #{ sise: 1 })", "`sise`"),
        ("create(\"pdf\")", "can't create that"),
        ("me.push(vec(0, 1, 0))", "`physics`"),
        ("me.glide(1, 1)", "needs a vec"),
        ("future(1, \"nope\")", "no function `nope`"),
    ] {
        assert!(value_of(body).unwrap_err().contains(words), "{body}");
    }
}

#[test]
fn a_lock_keeps_out_other_things_scripts() {
    let mut play = Play::new(Template::Empty);
    let text = r#"fn on_paint(name) { find(name).color = "red"; }"#;
    let ids = [(); 2].map(|()| play.scripted(text));
    play.set(ids[0], Property::Name("safe".into())).unwrap();
    play.set(ids[0], Property::Locked(true)).unwrap();
    assert!(play.call(ids[1], "paint", json!(["safe"])).unwrap_err().contains("“safe” is locked"));
    play.call(ids[0], "paint", json!(["safe"])).unwrap();
}

#[test]
fn a_gliding_platform_carries_what_lies_on_it_and_then_all_sleeps() {
    let mut play = Play::new(Template::Empty);
    let id =
        play.scripted("fn on_go() { me.glide(vec(1, 3, 0), 4000); me.turn(vec(0, 90, 0), 4000); }");
    play.set(id, Property::Size(Vec3::new(3.0, 0.2, 3.0))).unwrap();
    let load = play.block([0.0, 1.35, 0.0], true);
    play.wait(4.0);
    assert!(!play.world().is_awake());
    play.call(id, "go", json!([])).unwrap();
    play.wait(2.0);
    assert_near(play.at(id), [0.5, 2.0, 0.0], 0.02);
    play.wait(8.0);
    assert_eq!(play.at(id), Vec3::new(1.0, 3.0, 0.0));
    assert_near(play.object(id).placement.rotation * Vec3::Z, [1.0, 0.0, 0.0], 1e-5);
    assert_near(play.at(load), [1.0, 3.35, 0.0], 0.06);
    assert!(!play.world().is_awake());
}

#[test]
fn pushes_forces_and_motors_follow_newton() {
    let mut play = Play::new(Template::Empty);
    play.perform(Action::Gravity { space: SpaceId::HOME, gravity: Vec3::ZERO }).unwrap();
    let id = play.scripted(
        r#"fn on_start() {
            me.physics = true; me.mass = 2;
            me.push(vec(4, 0, 0)); me.force(vec(0, 6, 0), 1000); me.torque(vec(0, 0.01, 0), 500);
            let wheel = create("cylinder", #{ name: "wheel", at: vec(0, 2, 5) });
            wheel.motor(wheel.at, vec(0, 1, 0)).speed = 30;
            let weight = create("sphere", #{ name: "weight", at: vec(0, 2, 9) });
            weight.spring(weight.at, vec(0, 4, 9)).set(#{ length: 1, damping: 300 });
        }"#,
    );
    play.wait(4.0);
    play.assert_all_well();
    assert_near(play.object(id).velocity, [2.0, 3.0, 0.0], 0.06);
    assert!(play.object(id).spin.y > 0.01);
    assert_near(play.object(play.the("wheel")).spin, [0.0, std::f32::consts::PI, 0.0], 0.05);
    assert_near(play.at(play.the("weight")), [0.0, 3.0, 9.0], 0.05);
}

#[test]
fn a_ray_meets_parts_and_ground_before_and_after_physics_has_them() {
    let mut play = Play::new(Template::Empty);
    let id = play.scripted(
        r#"fn on_start() {
            let whole = create("group", #{ at: vec(3, 0.25, 0), physics: true });
            create("box", #{ parent: whole, name: "part" });
            create("box", #{ at: vec(1, 0.25, 0), solid: false });
        }
        fn on_look() {
            let hits = [vec(1, 0, 0), vec(0, -2, 0), vec(0, 1, 0)].map(|way| cast(vec(0, 0.25, 0), way));
            this.it = hits.map(|hit| if hit != () { [hit.thing?.name, round(hit.distance * 100), round(hit.normal.x)] });
        }"#,
    );
    for _ in 0..2 {
        play.call(id, "look", json!([])).unwrap();
        assert_eq!(play.state(id)["it"], json!([["part", 275.0, -1.0], [null, 25.0, 0.0], null]));
        play.wait(0.5);
    }
}

const DIARIST: &str = r#"
fn on_start() { this.heard = []; }
fn note(what) { this.heard.push(what); }
fn on_press(e) { this.note(`${e.who.name} presses ${e.part.kind}`); }
fn on_release() { this.note("release"); }
fn on_key(e) { this.note(e.key); }
fn on_key_up(e) { this.note(`${e.key} up`); }
fn on_near() { this.note(`${me.near.len()} near`); }
fn on_far() { this.note(`${me.near.len()} near`); }
fn on_grab() { this.note(me.holder.name); }
fn on_drop() { this.note("drop"); }
fn on_aim(e) { this.note(e.toward.x); }
fn on_trigger() { this.note("trigger"); }
fn on_untrigger() { this.note("untrigger"); }
"#;

#[test]
fn what_a_person_has_begun_ends_when_they_leave() {
    let mut play = Play::new(Template::Empty);
    let id = play.scripted(DIARIST);
    play.set(id, Property::Physics(true)).unwrap();
    let part = play.create(Kind::Cone, vec![Property::Parent(Some(id))]).unwrap();
    let trigger = Message::Sense { id, sense: Sense::Trigger, is_on: true, ray: None };
    assert!(play.send(GUEST, trigger.clone()).is_err());
    for (id, sense) in [
        (part, Sense::Press),
        (part, Sense::Press),
        (id, Sense::Near),
        (id, Sense::Key("w".into())),
    ] {
        play.feel(id, sense, true);
    }
    for message in
        [Message::Grab { id }, Message::Aim { id, ray: [Vec3::Y, Vec3::X * 3.0] }, trigger]
    {
        play.send(GUEST, message).unwrap();
    }
    let begun = json!(["Guest presses cone", "1 near", "w", "Guest", 1.0, "trigger"]);
    assert_eq!(play.state(id)["heard"], begun);
    play.island.depart(&Origin::pretend(GUEST.0, GUEST.1, 0).sender);
    let mut ended: Vec<String> =
        serde_json::from_value(play.state(id)["heard"].as_array().unwrap()[6..].into()).unwrap();
    ended.sort();
    assert_eq!(ended, ["0 near", "drop", "release", "untrigger", "w up"]);
}

#[test]
fn a_collision_is_told_once_to_each_side_with_its_speed() {
    let mut play = Play::new(Template::Empty);
    let text = "fn on_start() { this.hits = []; } fn on_collide(e) { this.hits.push([e.other?.kind, round(e.speed), round(e.at.y * 4)]); }";
    let floor = play.scripted(text);
    let ball = play
        .create(
            Kind::Sphere,
            vec![
                Property::At(Vec3::Y * 2.75),
                Property::Physics(true),
                Property::Dial(Dial::Bounce, Some(0.0)),
            ],
        )
        .unwrap();
    play.edit_script(ball, text).unwrap();
    play.wait(3.0);
    play.set(floor, Property::Size(Vec3::new(0.6, 0.5, 0.6))).unwrap();
    play.wait(1.0);
    assert_eq!(play.state(floor)["hits"], json!([["sphere", 5.0, 5.0]]));
    assert_eq!(play.state(ball)["hits"], json!([["box", 5.0, 5.0]]));
    play.send(ANN, Message::Delete { id: floor }).unwrap();
    play.wait(3.0);
    assert_eq!(play.state(ball)["hits"][1], json!([null, 5.0, 0.0]));
}

#[test]
fn messages_come_in_order_after_their_senders_call() {
    let mut play = Play::new(Template::Empty);
    let ear = play.scripted(
        r#"fn on_start() { this.heard = []; subscribe("news"); subscribe("end", "leave"); }
        fn on_news(n) { this.heard.push([n, sender().state.said]); }
        fn leave() { unsubscribe("news"); signal("left", this.heard.len(), me); }"#,
    );
    let mouth = play.scripted(r#"fn on_go() { publish("news", 1); publish("news", 2); publish("end"); this.said = true; }"#);
    (0..2).for_each(|_| play.call(mouth, "go", json!([])).unwrap());
    assert_eq!(play.state(ear)["heard"], json!([[1, true], [2, true]]));
    assert_eq!(play.notices()[0], json!(["left", [2, { "$id": ear }]]));
}

#[test]
fn chance_is_even_and_takes_in_both_ends() {
    let body = "let n = [0, 0, 0]; for i in 0..3000 { n[random(0, 2)] += 1; let x = random(); if x < 0 || x >= 1 { throw x; } } n";
    let counts: Vec<u32> = serde_json::from_value(value_of(body).unwrap()).unwrap();
    assert!(counts.iter().all(|count| (900..1100).contains(count)), "{counts:?}");
}

#[test]
fn what_a_call_gives_can_be_set() {
    let made = r#"create("box", #{ name: "a", parent: me });"#;
    for (body, y) in [
        (r#"find("a").at = vec(0, 2, 0);"#, 2.0),
        (r#"let it = `${me}${`${1}`} (`; if true {me.part("a").at.y += 3}"#, 3.0),
        ("[1].for_each(|| find_all(\"a\")[0]\n.root.part(\"a\").at.y = 4);", 4.0),
        (r#"let a = [0]; a[min(0, 1)] = 5; switch 1 { 1 => (find("a")).at.y = a[0] }"#, 5.0),
    ] {
        assert_eq!(value_of(&format!("{made} {body} me.parts[0].at.y")), Ok(json!(y)), "{body}");
    }
    let why = value_of("\nfind(\"b\").size = 1").unwrap_err();
    assert!(why.contains("line 2") && why.contains("not a thing"), "{why}");
    let why = value_of("\nme.root.copy().size = 1; for i in 0..1 { nope }").unwrap_err();
    assert!(why.contains("line 2, column 42"), "{why}");
}

#[test]
fn common_slips_are_named() {
    for (body, words) in [
        ("me.colour = \"red\"", "no property `colour` to set. Scripts spell it `color`."),
        ("me.weight", "no property `weight`."),
        ("me.position.y += 1", "Set `at`"),
        ("me.state.n = 1", "only be read"),
        ("me.velocity = vec(1, 0, 0)", "`physics`"),
        ("rgb(255, 128, 0)", "from 0 to 1"),
        ("print(\"a\", 1)", "`print (text, whole number)`"),
        ("[1][floor(0.5)]", "to_int"),
        ("create(\"cube\")", "can create a box"),
        ("create(\"box\", { size: 1 })", "`#{`"),
    ] {
        let why = value_of(body).unwrap_err();
        assert!(why.contains(words), "{why}");
    }
    let sums = "[me.state.len(), clamp(7, 0, 5), clamp(0.5, 1, 2), lerp(2, 4, 0.5), lerp(me.at, vec(0, 3, 0), 0.5).y]";
    assert_eq!(value_of(sums), Ok(json!([0, 5, 1.0, 3.0, 2.0])));
}
