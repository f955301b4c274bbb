//! Text as people save it.

use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Error;

pub const MAX_TEXT_BYTES: usize = 64 << 10;

/// UTF-8, or what a byte order mark says, as Windows programs write it.
pub(crate) fn decoded(bytes: &[u8]) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

fn first(bytes: &[u8], count: usize) -> Vec<u8> {
    let mut text = Vec::new();
    decoded(bytes).take(count as u64).read_to_end(&mut text).expect("memory can be read");
    text
}

/// Enough of a file to tell its format by.
pub(crate) fn head(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&first(bytes, 16 << 10)).into_owned()
}

pub(crate) fn is_text(text: &str) -> bool {
    !text.bytes().any(|byte| matches!(byte, 0..=6 | 14..=25 | 28..=31))
}

pub(crate) fn note(bytes: &[u8]) -> Result<String, Error> {
    let cure = "Shorten it, or save it as PDF";
    let too_long = Error::too_large(MAX_TEXT_BYTES >> 10, "KiB of text", cure);
    // CRLF can double the length.
    let text = first(bytes, 2 * MAX_TEXT_BYTES + 1);
    if text.len() > 2 * MAX_TEXT_BYTES {
        return Err(too_long);
    }
    let text = String::from_utf8(text).map_err(|_| Error::Unsupported {
        format: "text in this encoding",
        cure: "Save it as UTF-8",
    })?;
    let mut text = text.replace("\r\n", "\n").replace(['\r', '\x0c'], "\n");
    text.retain(|letter| !letter.is_control() || matches!(letter, '\n' | '\t'));
    text.shrink_to_fit();
    if text.len() > MAX_TEXT_BYTES { Err(too_long) } else { Ok(text) }
}

/// Visits each line's first word and the rest, trimmed, with the line's number. A backslash at the
/// end of a line joins the next to it.
pub(crate) fn statements(
    bytes: &[u8],
    mut visit: impl FnMut(&str, &str, usize) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut reader = BufReader::with_capacity(1 << 16, decoded(bytes));
    let (mut line, mut number) = (Vec::new(), 0);
    loop {
        let is_last = reader.read_until(b'\n', &mut line).map_err(Error::damaged)? == 0;
        line.truncate(line.trim_ascii_end().len());
        let is_comment = || line.trim_ascii_start().starts_with(b"#");
        if !is_last && line.ends_with(b"\\") && !is_comment() {
            line.pop();
            line.push(b' ');
            number += 1;
            continue;
        }
        let lossy;
        let text = match str::from_utf8(&line) {
            Ok(text) => text,
            Err(_) => {
                lossy = String::from_utf8_lossy(&line);
                &lossy
            }
        };
        // Old Macs end lines with a return alone.
        for statement in text.split('\r') {
            number += 1;
            let (word, rest) = first_word(statement);
            if !word.is_empty() {
                visit(word, rest, number)?;
            }
        }
        if is_last {
            return Ok(());
        }
        line.clear();
    }
}

pub(crate) fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii();
    let end = text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len());
    (&text[..end], text[end..].trim_ascii_start())
}

/// The numbers before any comment, up to `N` of them, and how many there were.
pub(crate) fn numbers<const N: usize>(text: &str, line: usize) -> Result<([f32; N], usize), Error> {
    let (mut numbers, mut count) = ([0.0; N], 0);
    for word in text.split_ascii_whitespace().take_while(|it| !it.starts_with('#')).take(N) {
        numbers[count] = word.parse().map_err(|_| {
            Error::damaged(format!("line {line} has {word:.20} where a number like 1.5 belongs"))
        })?;
        count += 1;
    }
    Ok((numbers, count))
}
