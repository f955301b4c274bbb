//! Breaks a note into pages, without laying out any of its text.

const COLUMNS: usize = 64;
const ROWS: usize = 36;

/// Where each page begins. There is always one.
pub(super) fn pages_of(text: &str) -> Vec<usize> {
    let (mut starts, mut rows, mut columns, mut last_gap) = (vec![0], 0, 0, 0);
    for (at, letter) in text.trim_end().char_indices() {
        let after = at + letter.len_utf8();
        // Ideographs are about twice as wide as letters.
        columns += if letter < '\u{2e80}' { 1 } else { 2 };
        last_gap = if letter.is_whitespace() { after } else { last_gap };
        if letter == '\n' || columns >= COLUMNS {
            (rows, columns) = (rows + 1, 0);
        }
        if rows == ROWS {
            starts.push(if after - last_gap < COLUMNS { last_gap } else { after });
            rows = 0;
        }
    }
    starts.pop_if(|last| *last > 0 && *last >= text.trim_end().len());
    starts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_break_between_words_and_none_is_empty() {
        assert_eq!(pages_of(""), [0]);
        assert_eq!(pages_of(&"line\n".repeat(ROWS)), [0]);
        assert_eq!(pages_of(&"line\n".repeat(ROWS + 1)), [0, 5 * ROWS]);
        let words = "naïveté ".repeat(1000);
        let starts = pages_of(&words);
        assert_eq!(starts.len(), 4);
        assert!(starts.iter().all(|at| words[*at..].starts_with("naïveté")));
        assert_eq!(pages_of(&"本".repeat(COLUMNS * ROWS)), [0, 3 * COLUMNS * ROWS / 2]);
    }
}
