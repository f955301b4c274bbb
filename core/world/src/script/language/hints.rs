//! Plain words for the slips that people often make.

use super::Program;

/// What Rhai says, and what to add.
const HINTS: [(&str, &str); 7] = [
    ("**", "For a power, write pow(x, y)."),
    ("“", "Text goes between straight quotes: \"."),
    ("‘", "Text goes between straight quotes: \"."),
    ("reserved keyword", "Choose another name."),
    ("Expecting ';'", "Is one missing? A function begins with `fn`, and a map with `#{`."),
    ("f64 (expecting i64)", "to_int(x) makes a whole number."),
    ("'colour'", "Scripts spell it `color`."),
];
const TYPES: [(&str, &str); 4] = [
    ("&str | ImmutableString | String", "text"),
    ("string", "text"),
    ("i64", "whole number"),
    ("f64", "number"),
];
/// Names that are no events, and what was meant.
const MISNOMERS: [(&[&str], &str); 3] = [
    (&["on_click", "on_touch", "on_tap", "on_pressed", "onPress", "onClick"], "`on_press`"),
    (&["on_tick", "on_update", "on_frame", "onTick", "onUpdate"], "a loop of futures"),
    (&["on_collision", "on_hit", "onCollide"], "`on_collide`"),
];

/// Takes one of Rhai's own messages.
pub(super) fn reworded(said: &str) -> String {
    let hint = HINTS.iter().find(|(words, _)| said.contains(words)).map_or("", |(_, hint)| hint);
    let text = match said.split('\'').collect::<Vec<_>>()[..] {
        [start, name, _, "thing", ..] if start.starts_with("No writable property") => {
            format!("A thing has no property `{name}` to set")
        }
        [start, name, _, "thing", ..] if start.starts_with("Unknown property") => {
            format!("A thing has no property `{name}`")
        }
        _ => said.to_owned(),
    };
    format!("{}. {hint}", text.trim_end_matches('.')).trim_end().into()
}

/// Takes a call as Rhai writes it, like `glide (thing, i64)`.
pub(super) fn of_missing_function(call: &str) -> String {
    let (name, given) = call.split_once(' ').unwrap_or((call, ""));
    let given = TYPES.iter().fold(given.to_owned(), |it, (theirs, ours)| it.replace(theirs, ours));
    if given.contains("(()") || given.contains(" ())") {
        format!(
            "`{name} {given}` can't be done, as () is nothing. Is a name misspelt, or not set yet?"
        )
    } else {
        format!("There is no function `{name} {given}`. Check its name and its arguments.")
    }
}

impl Program {
    /// About a function that looks like an event's, and that the world never calls.
    pub(in crate::script) fn advice(&self, text: &str) -> Option<String> {
        MISNOMERS.iter().find_map(|(names, meant)| {
            let is_unused = |name: &&&str| text.matches(**name).count() == 1;
            let name =
                names.iter().filter(is_unused).find(|it| self.functions.contains_key(**it))?;
            Some(format!("`{name}` is no event. Do you want {meant}?"))
        })
    }
}
