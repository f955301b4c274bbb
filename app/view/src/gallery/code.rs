//! A script's window: its draft in colours, and below that how the script is doing.

use tulgey_world::{Mistake, ObjectId, Source};

use crate::look::{CODE_COLUMNS, CODE_ROWS, FOOT_ROWS, Hue};
use crate::visit::Visit;

const KEYWORDS: [&str; 21] = [
    "fn", "let", "const", "if", "else", "switch", "for", "in", "while", "loop", "do", "until",
    "break", "continue", "return", "throw", "try", "catch", "true", "false", "private",
];

pub(crate) struct Draft {
    pub(crate) subject: ObjectId,
    pub(crate) source: Source,
    /// For each code point.
    pub(super) hues: Vec<Hue>,
}

impl Draft {
    pub(super) fn new(subject: ObjectId, text: &str) -> Self {
        Self { subject, source: Source::new(text), hues: hues_of(text) }
    }

    /// The mistake to mark, and the rows of the window's foot.
    pub(crate) fn report(&self, visit: &Visit) -> (Option<Mistake>, Vec<(String, Hue)>) {
        let Some(object) = visit.object(self.subject) else {
            return (None, vec![("Its thing has been deleted.".into(), Hue::Wrong)]);
        };
        let (life, is_applied) = (object.life(), object.source() == Some(&self.source));
        let fault = life.and_then(|it| it.fault.as_ref()).filter(|_| is_applied);
        let mistake = self.source.mistake().or(fault).cloned();
        let status = match (life.and_then(|it| it.suspended.as_ref()), &mistake) {
            (Some(why), _) if is_applied => (format!("Suspended. {why}"), Hue::Wrong),
            (_, Some(mistake)) => (mistake.to_string(), Hue::Wrong),
            _ if is_applied => ("Running.".into(), Hue::Text),
            _ => ("Not applied yet. Press Apply, or Ctrl+Enter.".into(), Hue::Number),
        };
        let mut rows: Vec<_> = cut(&status.0, 3).into_iter().map(|row| (row, status.1)).collect();
        let hints = object.script_hints().into_iter().filter(|_| is_applied).take(2);
        rows.extend(hints.flat_map(|it| cut(&it, 1)).map(|row| (row, Hue::Number)));
        let state = life.map(|it| cut(&format!("this: {}", it.state), 2)).into_iter().flatten();
        rows.extend(state.map(|row| (row, Hue::Own)));
        let log: Vec<_> =
            life.into_iter().flat_map(|it| &it.log).flat_map(|it| cut(&it.text, 2)).collect();
        let hidden = (log.len() + rows.len()).saturating_sub(FOOT_ROWS);
        rows.extend(log.into_iter().skip(hidden).map(|row| (row, Hue::Comment)));
        (mistake, rows)
    }
}

fn cut(text: &str, most_rows: usize) -> Vec<String> {
    let mut all = wrapped(text);
    let mut rows: Vec<_> = all.by_ref().take(most_rows).collect();
    rows.last_mut().zip(all.next()).into_iter().for_each(|(last, _)| last.push('…'));
    rows
}

fn wrapped(text: &str) -> impl Iterator<Item = String> {
    let mut words = text.split_whitespace().peekable();
    std::iter::from_fn(move || {
        let mut row = words.next()?.to_owned();
        while let Some(word) =
            words.next_if(|it| row.chars().count() + it.chars().count() < CODE_COLUMNS + 3)
        {
            row = row + " " + word;
        }
        Some(row)
    })
}

/// Where each page begins: at the start of a line, unless that alone is longer than a page.
pub(super) fn pages_of(text: &str) -> Vec<usize> {
    let (mut starts, mut rows, mut columns, mut line) = (vec![0], 0, 0, (0, 0));
    for (at, letter) in text.char_indices() {
        columns += match letter {
            '\t' => 4,
            ..'\u{2e80}' => 1,
            _ => 2,
        };
        if letter == '\n' {
            (rows, columns, line) = (rows + 1, 0, (at + 1, rows + 1));
        } else if columns > CODE_COLUMNS {
            (rows, columns) = (rows + 1, 1);
        }
        if rows == CODE_ROWS {
            let (start, rows_before) = if line.1 > 0 { line } else { (at, rows) };
            starts.push(start);
            (rows, line) = (rows - rows_before, (start, 0));
        }
    }
    starts
}

/// It goes by the look of the text, so that it works on a draft that doesn't parse.
fn hues_of(text: &str) -> Vec<Hue> {
    let (mut hues, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let until = |end: &str, from: usize| {
            rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len())
        };
        let word = rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len());
        let (length, hue) = match first {
            _ if rest.starts_with("//") => (until("\n", 2), Hue::Comment),
            _ if rest.starts_with("/*") => (until("*/", 2), Hue::Comment),
            '`' => (until("`", 1), Hue::Text),
            '"' | '\'' => {
                let mut is_escaped = false;
                let is_end = |it: char| {
                    let was_escaped = std::mem::take(&mut is_escaped);
                    is_escaped = it == '\\' && !was_escaped;
                    it == '\n' || it == first && !was_escaped
                };
                (rest[1..].find(is_end).map_or(rest.len(), |at| at + 2), Hue::Text)
            }
            '0'..='9' => (word, Hue::Number),
            _ if word == 0 => (first.len_utf8(), Hue::Plain),
            _ if KEYWORDS.contains(&&rest[..word]) => (word, Hue::Keyword),
            _ if matches!(&rest[..word], "me" | "this") => (word, Hue::Own),
            _ if rest[word..].starts_with('(') => (word, Hue::Function),
            _ => (word, Hue::Plain),
        };
        hues.extend(rest[..length].chars().map(|_| hue));
        rest = &rest[length..];
    }
    hues
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_letter_has_the_colour_of_its_word() {
        let letters =
            |text| hues_of(text).iter().map(|it| format!("{it:?}").remove(0)).collect::<String>();
        assert_eq!(letters(r#"if me.é("a\"", 12) // x"#), "KKPOOPFPTTTTTPPNNPPCCCC");
        assert_eq!(letters("\"open\nfn /* é"), "TTTTTTKKPCCCC");
    }

    #[test]
    fn pages_break_between_lines() {
        let text = ["a\n".repeat(CODE_ROWS - 1), "é".repeat(CODE_COLUMNS + 1)].concat();
        assert_eq!(pages_of(&text), [0, 2 * (CODE_ROWS - 1)]);
        assert_eq!(
            pages_of(&"a".repeat(CODE_COLUMNS * CODE_ROWS + 1)),
            [0, CODE_COLUMNS * CODE_ROWS]
        );
        assert_eq!(pages_of(&"a\n".repeat(CODE_ROWS)), [0, 2 * CODE_ROWS]);
    }
}
