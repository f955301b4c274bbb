//! Rules that are put together from tiles, and the script that they stand for.
//!
//! Rules name their tiles by their words, so no tile is ever renamed or taken away.

use std::fmt::Write;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Script, Source};

const MOST_RULES: usize = 30;
pub const MOST_DEEDS: usize = 6;

/// Part of messages, documents and components.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub when: String,
    #[serde(rename = "do")]
    pub deeds: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Tile {
    pub words: &'static str,
    code: Code,
}

#[derive(Clone, Copy)]
enum Code {
    Event(&'static str),
    Every(u32),
    Hears(&'static str),
    Count(u32),
    Line(&'static str),
    Wait(u32),
}

const fn tile(words: &'static str, code: Code) -> Tile {
    Tile { words, code }
}

const fn line(words: &'static str, code: &'static str) -> Tile {
    tile(words, Code::Line(code))
}

/// In groups, each with its name.
pub const WHENS: [(&str, &[Tile]); 4] = [
    (
        "People",
        &[
            tile("pressed", Code::Event("on_press")),
            tile("pointed at", Code::Event("on_hover")),
            tile("picked up", Code::Event("on_grab")),
            tile("let go", Code::Event("on_drop")),
            tile("someone comes", Code::Event("on_near")),
            tile("someone leaves", Code::Event("on_far")),
            tile("stepped on", Code::Event("on_step_on")),
            tile("stepped off", Code::Event("on_step_off")),
        ],
    ),
    (
        "Time",
        &[
            tile("it begins", Code::Event("on_edit")),
            tile("every moment", Code::Every(250)),
            tile("every second", Code::Every(1000)),
            tile("every 5 seconds", Code::Every(5000)),
        ],
    ),
    (
        "Things",
        &[
            tile("it is hit", Code::Event("on_collide")),
            tile("it hears sun", Code::Hears("sun")),
            tile("it hears moon", Code::Hears("moon")),
            tile("it hears star", Code::Hears("star")),
        ],
    ),
    (
        "Count",
        &[
            tile("the count is 3", Code::Count(3)),
            tile("the count is 5", Code::Count(5)),
            tile("the count is 10", Code::Count(10)),
        ],
    ),
];

pub const DEEDS: [(&str, &[Tile]); 6] = [
    (
        "Colour",
        &[
            line("turn red", r#"me.paint("red");"#),
            line("turn yellow", r#"me.paint("yellow");"#),
            line("turn green", r#"me.paint("green");"#),
            line("turn blue", r#"me.paint("blue");"#),
            line("turn white", r#"me.paint("white");"#),
            line("any colour", "me.paint(hue(random(0, 359)));"),
            line("glow", r#"me.material = "glow";"#),
            line("stop glowing", r#"me.material = "matte";"#),
        ],
    ),
    (
        "Move",
        &[
            line("go up", "slide(me.up);"),
            line("go down", "slide(-me.up);"),
            line("go forward", "slide(me.forward);"),
            line("go back", "slide(-me.forward);"),
            line("jump", "me.physics = true;\nme.velocity = vec(0, 4, 0);"),
            line("go home", "me.at = this.home;"),
            line("fall", "me.physics = true;"),
            line("float", "me.physics = false;"),
        ],
    ),
    (
        "Shape",
        &[
            line("turn left", "twist(90);"),
            line("turn right", "twist(-90);"),
            line("spin", "me.spin = vec(0, 120, 0);"),
            line("stop", "me.stop();"),
            line("grow", "if me.size.length() < 10 { me.scale(1.25); }"),
            line("shrink", "if me.size.length() > 0.1 { me.scale(0.8); }"),
            line("drop a ball", "drop_ball();"),
        ],
    ),
    (
        "Sound",
        &[
            line("low note", "chime(-5);"),
            line("middle note", "chime(0);"),
            line("high note", "chime(7);"),
            line("any note", "chime([-3, 0, 2, 4, 7, 9][random(0, 5)]);"),
            line("knock", r#"sound("knock");"#),
            line("splash", r#"sound("splash");"#),
        ],
    ),
    (
        "Tell",
        &[
            line("call sun", r#"publish("sun");"#),
            line("call moon", r#"publish("moon");"#),
            line("call star", r#"publish("star");"#),
            line("say hello", r#"this.show("Hello!");"#),
            line("say well done", r#"this.show("Well done!");"#),
            line("say nothing", r#"this.show("");"#),
            line("count one", "this.count += 1;\nthis.show(this.count);\nme.send(\"count\");"),
            line("count from 0", "this.count = 0;\nthis.show(this.count);"),
        ],
    ),
    (
        "Wait",
        &[
            tile("wait a moment", Code::Wait(250)),
            tile("wait a second", Code::Wait(1000)),
            tile("wait 3 seconds", Code::Wait(3000)),
        ],
    ),
];

/// Each is added to a script that has its first words in it.
const HELPERS: [(&str, &str); 4] = [
    (
        "slide(",
        "\
// A loose thing is thrown that way, and a fixed one glides.
fn slide(way) {
    if me.physics { me.velocity = way * 3; }
    else { me.glide(me.at + way * 0.5, 240); }
}",
    ),
    (
        "twist(",
        "\
fn twist(degrees) {
    if me.physics { me.spin = vec(0, degrees * 4, 0); }
    else { me.turn(vec(0, degrees, 0), 240); }
}",
    ),
    (
        "drop_ball(",
        "\
// Each ball stays for 20 seconds.
fn drop_ball() {
    let ball = create(\"sphere\", #{ name: \"ball\", size: 0.15, physics: true });
    ball.color = hue(random(0, 359));
    ball.at = me.position + vec(random() * 0.1, me.size.y / 2 + 0.4, 0.05);
    future(20000, \"tidy\", ball);
}

fn tidy(ball) { if ball.exists { ball.remove(); } }",
    ),
    (
        "this.show(",
        "\
fn show(words) {
    if this.sign == () || !this.sign.exists {
        this.sign = create(\"label\", #{ parent: me, size: vec(0.8, 0.2, 0.01) });
    }
    this.sign.at = vec(0, me.size.y / 2 + 0.2, 0);
    this.sign.text = words;
}",
    ),
];

fn code_of(words: &str, groups: &[(&str, &[Tile])]) -> Result<Code, String> {
    let mut tiles = groups.iter().flat_map(|(_, tiles)| *tiles);
    let found = tiles.find(|tile| tile.words == words.trim());
    found.map(|tile| tile.code).ok_or_else(|| {
        let all: Vec<_> = groups.iter().flat_map(|(_, tiles)| *tiles).map(|it| it.words).collect();
        format!("There is no tile {words:.40?} for that place. There are: {}.", all.join(", "))
    })
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "When {}: {}",
            self.when.trim(),
            self.deeds.iter().map(|it| it.trim()).collect::<Vec<_>>().join(", ")
        )
    }
}

/// Each function's name and lines, in the order in which they are written.
#[derive(Default)]
struct Functions(Vec<(String, Vec<String>)>);

impl Functions {
    fn add(&mut self, name: &str, lines: &str) {
        if self.0.iter().all(|(it, _)| it != name) {
            self.0.push((name.into(), Vec::new()));
        }
        let body = self.0.iter_mut().filter(|(it, _)| it == name);
        body.for_each(|(_, body)| body.extend(lines.lines().map(String::from)));
    }

    /// Gives the function that a rule's first tile is in.
    fn begin(&mut self, when: Code) -> String {
        let (name, set_up) = match when {
            Code::Every(ms) => {
                (format!("every_{ms}_ms"), format!("future({ms}, \"every_{ms}_ms\");"))
            }
            Code::Hears(word) => (format!("on_{word}"), format!("subscribe(\"{word}\");")),
            Code::Event(name) => return name.into(),
            _ => return "on_count".into(),
        };
        if self.0.iter().all(|(it, _)| *it != name) {
            self.add("on_edit", &set_up);
            self.add(&name, if matches!(when, Code::Every(_)) { &set_up } else { "" });
        }
        name
    }

    fn rule(&mut self, number: usize, rule: &Rule) -> Result<(), String> {
        let when = code_of(&rule.when, &WHENS)?;
        let mut function = self.begin(when);
        self.add(&function, &format!("// {rule}"));
        if let Code::Count(count) = when {
            self.add(&function, &format!("if this.count == {count} {{ this.rule_{number}(); }}"));
            function = format!("rule_{number}");
        }
        self.add(&function, "");
        for (step, deed) in (1..).zip(&rule.deeds) {
            match code_of(deed, &DEEDS)? {
                Code::Line(lines) => self.add(&function, lines),
                Code::Wait(ms) => {
                    let later = format!("rule_{number}_after_{step}");
                    self.add(&function, &format!("future({ms}, \"{later}\");"));
                    self.add(&later, "");
                    function = later;
                }
                _ => {}
            }
        }
        Ok(())
    }
}

impl Script {
    /// With no rules, there is no script.
    pub fn of_rules(rules: Vec<Rule>) -> Result<Option<Arc<Self>>, String> {
        if rules.len() > MOST_RULES || rules.iter().any(|rule| rule.deeds.len() > MOST_DEEDS) {
            return Err(format!(
                "A thing has at most {MOST_RULES} rules, of {MOST_DEEDS} tiles each."
            ));
        }
        let mut functions = Functions::default();
        functions.add("on_start", "this.on_edit();");
        functions.add("on_edit", "this.home = this.home ?? me.at;\nthis.count = this.count ?? 0;");
        (1..).zip(&rules).try_for_each(|(number, rule)| functions.rule(number, rule))?;
        functions.0.rotate_left(2);
        let mut text =
            String::from("// Written from tiles. If you change it, it takes their place.\n");
        for (name, lines) in &functions.0 {
            let body: String = lines.iter().flat_map(|line| ["    ", line, "\n"]).collect();
            _ = write!(text, "\nfn {name}() {{\n{body}}}\n");
        }
        for (call, helper) in HELPERS {
            if text.contains(call) {
                _ = write!(text, "\n{helper}\n");
            }
        }
        Ok((!rules.is_empty()).then(|| Arc::new(Self { source: Source::new(&text), rules })))
    }
}
