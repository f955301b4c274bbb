//! Names of worlds and knockers, which come from strangers.

/// The longest name of a listed world or a knocker, in characters.
pub const MAX_NAME_CHARS: usize = 64;

/// `text` as one line of limited length, with nothing that hides or reorders what is beside it.
pub fn tidy_name(text: &str) -> String {
    // The two joiners stay, as Persian, the Indic scripts and emoji are spelt with them.
    let hidden = |c: char| {
        matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}')
            || (c.is_control() && !c.is_whitespace())
    };
    let shown = text.replace(hidden, "");
    let line = shown.split_whitespace().collect::<Vec<_>>().join(" ");
    line.chars().take(MAX_NAME_CHARS).collect::<String>().trim_end().to_owned()
}
