//! The ways in which Rhai, as it comes, is not deterministic or not bounded.

use super::*;

#[track_caller]
fn assert_fails(body: &str, words: &str) {
    let outcome = value_of(body);
    assert!(outcome.as_ref().is_err_and(|why| why.contains(words)), "{body}: {outcome:.300?}");
}

const TOO_LONG: &str = "runs for too long";
const TOO_LARGE: &str = "at most 4096 items";

#[test]
fn maths_is_that_of_libm_however_it_is_called() {
    // The platform's own differs from libm on a few in a hundred of these.
    let inputs = || (1..400).map(|it| f64::from(it) * 0.37);
    type Function = fn(f64) -> f64;
    let cases: [(&str, Function); 6] = [
        ("sin(x)", libm::sin),
        ("x.tan()", libm::tan),
        ("Fn(\"exp\").call(x)", libm::exp),
        ("pow(x, 1.7)", |x| libm::pow(x, 1.7)),
        ("hypot(x, 3)", |x| libm::hypot(x, 3.0)),
        ("log(x)", libm::log10),
    ];
    for (call, f) in cases {
        let body =
            format!("let all = []; for i in 1..400 {{ let x = i * 0.37; all.push({call}); }} all");
        assert_eq!(value_of(&body).unwrap(), inputs().map(f).collect::<Json>(), "{call}");
    }
    assert_eq!(
        value_of("[sin(0), sqrt(4), pow(2, 3), max(1, 2)]").unwrap(),
        json!([0.0, 2.0, 8.0, 2])
    );
}

#[test]
fn powers_eval_sleep_clocks_and_modules_are_not_there() {
    assert_fails("2.0 ** 0.5", "pow(x, y)");
    for body in ["let x = 2.0; x **= 2;", "eval(\"1\")", "import \"a\";", "Fn(\"f\").curry(1)"] {
        assert_fails(body, "doesn't compile");
    }
    ["sleep(1)", "timestamp()", "blob(9)"]
        .into_iter()
        .for_each(|it| assert_fails(it, "no function"));
}

#[test]
fn endless_loops_are_stopped_in_callbacks_and_past_a_catch() {
    for body in [
        "loop {}",
        "while true { try { loop {} } catch {} }",
        "let a = []; a.pad(40, 0); a.map(|x| { let b = []; b.pad(40, 0); b.map(|y| { for i in 0..500 {} }) })",
        "[1, 2].dedup(|a, b| { loop {} }); 1",
        "[1, 2].sort(|a, b| { loop {} })",
    ] {
        assert_fails(body, TOO_LONG);
    }
    assert_fails("\n\nfor i in 0..1000000000 {}", "at line 3: It runs");
    assert_fails("let s = \"\"; s.pad(9, \"\");", "padded with nothing");
    assert_eq!(value_of("let n = 0; for i in 0..10000 { n += i; } n").unwrap(), 49_995_000);
}

#[test]
fn an_operation_counts_for_more_when_it_may_copy_much() {
    let rounds = |set_up: &str, work: &str| {
        let mut play = Play::new(Template::Empty);
        let id = play.scripted(&format!(
            "fn on_go() {{ {set_up}; this.n = 0; loop {{ {work}; this.n += 1; print(this.n); }} }}"
        ));
        assert!(play.call(id, "go", json!([])).unwrap_err().contains(TOO_LONG));
        play.life(id).log.iter().rev().find_map(|line| line.text.parse::<u32>().ok()).unwrap()
    };
    let few = rounds("let a = [0]", "let b = a");
    for (set_up, work) in [
        ("let a = []; a.pad(4000, 0)", "let b = a"),
        ("this.a = []; this.a.pad(4000, 0)", "this.a"),
        ("", "[].pad(4000, 0)"),
        ("", &*format!("\"{}\".split(\"\")", "a".repeat(2000))),
    ] {
        assert!(rounds(set_up, work) * 8 < few, "{work:.20} {few}");
    }
}

#[test]
fn data_that_doubles_or_nests_without_end_is_stopped() {
    for body in [
        "let s = \"ab\"; loop { s += s; }",
        "let s = \"ab\"; loop { s = `${s}${s}`; }",
        "let a = []; loop { a = [a]; }",
        "let m = #{}; loop { m.m = m; }",
        "let s = \"\"; s.pad(60000, 'a'); s.replace(\"\", s);",
        "[].pad(9223372036854775807, [1, 2, 3])",
        "let b = []; b.pad(4000, 0); let a = []; a.pad(99, 0); for i in 0..99 { a[i] = b; }",
        "this.b = []; this.b.pad(1000, 0); this.a = []; this.a.pad(99, 0); this.i = 0; \
            loop { this[\"a\"][this[\"i\"]] = this[\"b\"]; this[\"i\"] += 1; }",
        "let a = [1]; loop { a += a; }",
        // These read no variable.
        &format!(
            "this.s = \"\"; this.s.pad(9999, 'a'); this.a = [#{{}}]; this.a[0][this.s] = 1; {}",
            "this.a += this.a;".repeat(11)
        ),
        &format!(
            "this.a = [[0], 0]; {}",
            "{ this.a[0] = this.a } { this.a[1] = this.a }".repeat(20)
        ),
        &format!(
            "this.a = [0, 0]; [{}]",
            "this.call(|| this.a[0] = this.a), this.call(|| this.a[1] = this.a),".repeat(20)
        ),
    ] {
        assert_fails(body, TOO_LARGE);
    }
}

#[test]
fn depth_has_one_limit_in_every_build() {
    // As much as a replica's thread has.
    #[expect(clippy::disallowed_types)]
    let roomy = std::thread::Builder::new().stack_size(64 << 20).spawn(|| {
        let mut play = Play::new(Template::Empty);
        let id = play.scripted("fn down(n) { if n > 0 { down(n - 1) } } fn on_go(n) { down(n) }");
        play.call(id, "go", json!([47])).unwrap();
        assert!(play.call(id, "go", json!([48])).unwrap_err().contains("at most 48 deep"));
        let id = play.scripted(&format!(
            "fn on_go() {{ {}[0].map(|x| on_go()){} }}",
            "[".repeat(12),
            "]".repeat(12)
        ));
        assert!(play.call(id, "go", json!([])).unwrap_err().contains("deep"));
        for piece in [
            "(",
            "[",
            "{",
            "-",
            "!",
            "1+",
            "a.",
            "a[0].",
            "|| ",
            "if a {} else ",
            "`${",
            "a ?? ",
            "#{a:",
        ] {
            assert!(
                Source::new(&format!("fn f() {{ {}1 }}", piece.repeat(4000))).mistake().is_some()
                    || !piece.contains(['(', '{'])
            );
        }
        let nesting = "this.a = [this.a];".repeat(3000);
        assert_fails(&format!("{nesting} this.a == this.a && `${{this.a}}` == \"\""), "");
    });
    roomy.unwrap().join().unwrap();
}

#[test]
fn sorting_is_our_own_and_a_faulty_comparer_is_an_error() {
    let sorted = |how: &str| value_of(&format!("let a = [3, 1.5, 2, 1]; {how}; a"));
    for how in [
        "a.sort()",
        "a.sort(|x, y| x - y)",
        "a.sort_by(|x, y| x < y)",
        "a = a.order()",
        "a = a.order_by(|x, y| x - y)",
    ] {
        assert_eq!(sorted(how).unwrap(), json!([1, 1.5, 2, 3]), "{how}");
    }
    assert_eq!(sorted("a.sort_desc()").unwrap(), json!([3, 2, 1.5, 1]));
    assert_eq!(sorted("a.sort(|x, y| 1)").unwrap(), json!([1, 2, 1.5, 3]));
    for how in ["sort", "sort_by", "order", "order_by"] {
        assert_fails(&format!("[1, \"a\", 2].{how}(|x, y| \"less\")"), "comparer must give");
        assert_fails(&format!("[1, 2].{how}(|x, y| 0.0 / 0.0)"), "not NaN");
        assert_fails(&format!("[1, 2].{how}(|x, y| {{ throw \"broken\" }})"), "broken");
    }
    assert_fails("[1.0, 0.0 / 0.0].sort()", "NaN");
}

#[test]
fn no_script_sees_a_closures_name() {
    let body = r#"let f = |x| x.nope(); let seen = [`${f}`, `${[f]}`, f.to_debug(), "" + f];
        try { f.call(1) } catch (e) { seen.push(e); }
        try { f.call() } catch (e) { seen.push(e); }
        seen.push(loop { break { let r; try { (|| 1).call(2) } catch (e) { r = e; } r } });
        [1].for_each(|| { try { (|| 1).call(2) } catch (e) { print(e); } });
        seen"#;
    let seen = value_of(body).unwrap().to_string();
    assert!(seen.contains("closure") && !seen.contains("anon"), "{seen}");
    assert_fails("(|| 1).call(2)", "`closure (whole number)`");
    assert_fails("|| 1", "not a function");
    assert_fails("#{ f: || 1 }.to_json()", "not a function");
}

#[test]
fn a_function_that_is_named_is_found_by_its_arguments() {
    let mut play = Play::new(Template::Empty);
    let id = play.scripted("fn f() { 0 } fn f(a) { 1 } fn f(a, b) { 2 } fn on_start() { let g = f; this.it = [g.call(), g.call(0), g.call(0, 0)]; }");
    assert_eq!(play.state(id)["it"], json!([0, 1, 2]));
}

#[test]
fn nan_never_enters_the_island() {
    for body in [
        "0.0 / 0.0",
        "[#{ a: 1.0 / 0.0 }]",
        "me.at = vec(0, 1, 0) / 0",
        "me.mass = sqrt(-1)",
        "signal(\"a\", ln(-1))",
        "future(0.0 / 0.0, \"work\")",
    ] {
        assert_fails(body, "NaN");
    }
    assert_eq!(
        value_of("`${1 / min(0.0, -0.0)} ${1 / max(-0.0, 0.0)} ${min(1, sqrt(-1))}`").unwrap(),
        "inf -inf NaN"
    );
}

#[test]
fn a_closure_captures_nothing() {
    assert_fails("let n = 1; [1].map(|x| x + n)", "only its own variables");
}

#[test]
fn a_message_cannot_hold_data_that_is_too_deep_to_read() {
    let mut bytes = vec![0xa0, 0x8d, 0x06];
    bytes.extend([8, 1].repeat(100_000));
    assert!(postcard::from_bytes::<Value>(&bytes).is_err());
}

#[test]
fn floods_are_suspended_while_others_keep_time_and_replicas_stay_equal() {
    let floods = [
        ("loop {}", "too long"),
        ("this.again()", "deep"),
        ("this.s += this.s; future(1, \"again\");", "4096 items"),
        ("this.a += this.a; future(1, \"again\");", "4096 items"),
        ("future(1, \"again\"); future(1, \"again\");", "futures"),
        ("create(\"box\"); future(1, \"again\");", "made at most 500"),
        ("me.copy(); me.copy();", "made at most 500"),
        ("me.send(\"again\");", "operations a step"),
        ("for i in 0..9000 {} future(1, \"again\");", "operations a step"),
        ("signal(\"a\"); signal(\"b\"); future(1, \"again\");", "operations a step"),
    ];
    let mut play = Play::new(Template::Empty);
    let clock = play.scripted(r#"fn on_start() { this.times = []; this.tick(); } fn tick() { this.times.push(now()); future(20, "tick"); }"#);
    let ids = floods.map(|(body, _)| {
        let start = "this.s = \"a\"; this.a = [1]; future(100, \"again\");";
        play.scripted(&format!(
            "fn on_start() {{ {start} }} fn on_again() {{ this.again() }} fn again() {{ {body} }}"
        ))
    });
    play.wait(0.105);
    let mut late = Island::<World>::restore(&play.island.snapshot()).unwrap();
    play.wait(1.9);
    late.advance(play.island.now());
    assert_eq!(late.hash(), play.island.hash());
    assert_eq!(play.state(clock)["times"], (0..=100).map(|it| it * 20).collect::<Json>());
    for (id, (body, words)) in ids.into_iter().zip(floods) {
        let why = play.life(id).suspended.clone().unwrap_or_default();
        assert!(why.contains(words), "{body}: {why}");
        assert!(play.call(id, "again", json!([])).unwrap_err().contains("suspended"));
    }
    assert!(play.objects().len() <= 1011);

    play.edit_script(ids[4], "fn again() { this.n = (this.n ?? 0) + 1; future(100, \"again\"); }")
        .unwrap();
    play.wait(0.95);
    assert_eq!(play.state(ids[4])["n"], 10, "one loop is left of a thousand");
    [5, 6].into_iter().for_each(|it| _ = play.send(ANN, Message::Delete { id: ids[it] }).unwrap());
    assert_eq!(play.objects().len(), 9);
}

#[test]
fn a_handler_is_suspended_when_it_keeps_overrunning() {
    let mut play = Play::new(Template::Empty);
    let text = "fn on_spin() { loop {} } fn on_rest() {}";
    let id = play.scripted(text);
    for message in ["spin", "spin", "rest", "spin", "spin", "spin"] {
        assert_eq!(play.life(id).suspended, None);
        assert_eq!(play.call(id, message, json!([])).is_ok(), message == "rest");
        play.wait(1.0);
    }
    assert!(play.call(id, "rest", json!([])).unwrap_err().contains(TOO_LONG));
    play.edit_script(id, text).unwrap();
    play.call(id, "rest", json!([])).unwrap();
}

#[test]
fn past_the_worlds_budget_all_scripts_slow_down_alike() {
    let mut play = Play::new(Template::Empty);
    let busy = COUNTER.replace(
        "this.count += 1;",
        "this.count += 1; let a = []; for i in 0..15 { [].pad(4000, 0); }",
    );
    let ids: Vec<_> = (0..30).map(|_| play.scripted(&busy)).collect();
    play.wait(2.0);
    play.assert_all_well();
    let counts: Vec<_> =
        ids.into_iter().map(|id| play.state(id)["count"].as_u64().unwrap()).collect();
    assert!(counts.iter().all(|count| (7..=9).contains(count)), "{counts:?}");
}

#[test]
fn probes_change_no_result() {
    let many = |words: &str| [words; 9].join(" + ");
    for (body, wanted) in [
        (many("this.n"), 9),
        (format!("[{}this.a.len()].pop()", "this.a.push(1), ".repeat(9)), 9),
        (format!("[{}this.a.len()].pop()", "this.call(|| this.a += 1), ".repeat(9)), 9),
        (format!("if {} > 8 {{ this.n; }} else {{}}", many("this[\"n\"]")), 1),
        (
            format!(
                "for i in 0..1 {{}} switch {} {{}} switch this.n {{ 1 => {{ this.n + 1; }} }}",
                many("this?.n")
            ),
            2,
        ),
        (format!("`${{{}}}`.parse_int()", many("this.n.abs()")), 9),
    ] {
        assert_eq!(
            value_of(&format!("this.n = 1; this.a = []; {body}")),
            Ok(json!(wanted)),
            "{body}"
        );
    }
}

/// Rhai's walk of either would take years.
#[test]
fn compiling_takes_no_longer_for_what_is_nested() {
    let cases = (0..40).map(|it| it.to_string()).collect::<Vec<_>>().join("|");
    let switches = format!("{}1{}", format!("switch 0 {{ {cases} => ").repeat(10), "}".repeat(10));
    assert_eq!(value_of(&switches), Ok(json!(1)));
    assert!(Source::new(&format!("const A = {switches};")).mistake().is_some());
}

#[test]
fn messages_forge_no_event_and_get_no_script_suspended() {
    let mut play = Play::new(Template::Empty);
    let id = play.scripted(
        "fn on_trigger(e) {} fn on_keep(it) { this.it = it; } fn on_work() { for i in 0..9000 {} }",
    );
    assert!(play.call(id, "trigger", json!([{}])).unwrap_err().contains("is an event"));
    for _ in 0..5 {
        assert!(play.call(id, "keep", json!([vec![0; 4095]])).unwrap_err().contains(TOO_LARGE));
    }
    let refusal = (0..99).find_map(|_| play.call(id, "work", json!([])).err());
    assert!(refusal.unwrap().contains("busy"));
    play.wait(0.5);
    play.call(id, "work", json!([])).unwrap();
}

#[test]
fn a_crowded_script_is_passed_over_and_its_sender_goes_on() {
    let mut play = Play::new(Template::Empty);
    let text = r#"fn on_start() { me.name = "full"; for i in 0..1000 { future(9e6, "on_hi"); } } fn on_hi() {} fn on_edit() {}"#;
    let full = play.scripted(text);
    let sender = play.scripted(r#"fn on_start() { this.is_heard = find("full").send("hi"); }"#);
    play.edit_script(full, text).unwrap();
    play.assert_all_well();
    assert_eq!(play.state(sender)["is_heard"], false);
}

#[test]
fn an_edit_sets_a_whole_family_going_again() {
    let mut play = Play::new(Template::Empty);
    let id = play.scripted(
        r#"fn on_start() { if me.name == "" { create("box", #{ name: "twin", script: me }); } future(50, "tick"); }
        fn tick() { this.n = now(); future(50, "tick"); }
        fn on_flood() { loop { future(9, "tick"); } }"#,
    );
    play.call(id, "flood", json!([])).unwrap_err();
    assert!(play.life(play.the("twin")).suspended.is_some());
    play.edit_script(id, "").unwrap();
    play.wait(0.12);
    assert_eq!(play.state(play.the("twin"))["n"], 100);
}
