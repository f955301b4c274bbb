//! For `tests/bench`: prints the seconds that ten seconds of 1,000 scripted objects take in a world,
//! and then those that the same calls take in Rhai as it comes.

#![allow(clippy::disallowed_types, reason = "it times the island from outside")]

use std::time::{Duration, Instant};

use rhai::{CallFnOptions, Dynamic, Engine, Map, Scope};
use tulgey_teatime::{Origin, Role};
use tulgey_world::{Kind, Message, Property, Script, SpaceId, Template};

const OBJECTS: u64 = 1000;
const CALLS_EACH: i64 = 200;

/// With `sin`, a branch and a switch. The least that a loop can do is the other.
const USUAL: &str = r#"
    this.phase += 0.05;
    let height = sin(this.phase) * 2.0 + 1.0;
    if height > this.highest { this.highest = height; }
    this.mood = switch this.count % 3 { 0 => "calm", 1 => "keen", _ => "wild" };
"#;

fn source(work: &str) -> String {
    format!(
        r#"fn on_start() {{ this.count = 0; this.phase = 0.0; this.highest = 0.0; future(50, "tick"); }}
        fn tick() {{ this.count += 1; {work} future(50, "tick"); }}"#
    )
}

fn in_a_world(text: &str) -> Duration {
    let mut island = Template::Empty.begin(1);
    for ticket in 0..OBJECTS {
        let properties = vec![Property::Script(Some(Script::written(text)))];
        let message = Message::Create { space: SpaceId::HOME, kind: Kind::Box, properties };
        island.receive(&Origin::pretend(1, Role::Editor, ticket), message).expect("it is valid");
        // People don't make them all in one instant, so they are due at different times.
        island.advance(island.now() + Duration::from_micros(49));
    }
    let began = Instant::now();
    island.advance(island.now() + Duration::from_millis(50) * CALLS_EACH as u32);
    let taken = began.elapsed();
    for life in island.model().objects().filter_map(|(_, it)| it.life()) {
        assert_eq!(life.state.to_json()["count"], CALLS_EACH);
    }
    taken
}

fn bare(text: &str) -> Duration {
    let mut engine = Engine::new();
    engine.register_fn("future", |_: i64, _: &str| {});
    let ast = engine.compile(text).expect("it compiles");
    let call = |this: &mut Dynamic, name| {
        let options = CallFnOptions::new().eval_ast(false).bind_this_ptr(this);
        engine
            .call_fn_with_options::<()>(options, &mut Scope::new(), &ast, name, ())
            .expect("it runs");
    };
    let mut states = vec![Dynamic::from_map(Map::new()); OBJECTS as usize];
    states.iter_mut().for_each(|this| call(this, "on_start"));
    let began = Instant::now();
    (0..CALLS_EACH).for_each(|_| states.iter_mut().for_each(|this| call(this, "tick")));
    began.elapsed()
}

fn main() {
    for text in [source(USUAL), source("")] {
        // Other work on the machine can only add to either.
        let runs: Vec<_> = (0..7).map(|_| [in_a_world(&text), bare(&text)]).collect();
        let least =
            |side: usize| runs.iter().map(|it| it[side]).min().unwrap_or_default().as_secs_f64();
        println!("{} {}", least(0), least(1));
    }
}
