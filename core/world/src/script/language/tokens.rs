//! A script's words, as Rhai's parser will meet them.

use std::collections::BTreeSet;

use rhai::{LexError, Token};

use super::ENGINE;

const NO_BREAK_SPACE: &str = "\u{a0}";

/// A line and a column.
pub(super) type Place = (usize, usize);

pub(super) fn tokens(text: &str) -> Vec<(Token, Place)> {
    let texts = [text];
    let (stream, control) = ENGINE.lex(&texts);
    // For each open brace, whether it is within a text.
    let (mut tokens, mut open) = (Vec::new(), Vec::new());
    for (token, at) in stream.take_while(|(it, _)| *it != Token::EOF).take(text.len()) {
        match token {
            Token::LeftBrace | Token::MapStart => {
                open.push(matches!(tokens.last(), Some((Token::InterpolatedString(_), _))))
            }
            Token::RightBrace => control.borrow_mut().is_within_text = open.pop() == Some(true),
            _ => {}
        }
        tokens.push((token, at.line().zip(at.position()).unwrap_or_default()));
    }
    tokens
}

pub(super) fn is_assignment(token: &Token) -> bool {
    *token == Token::Equals || token.get_base_op_from_assignment().is_some()
}

/// Web pages and some keyboards put no-break spaces between words. Those in a text stay.
pub(super) fn with_plain_spaces(text: &str) -> String {
    let is_stray = |token: &Token| {
        matches!(token, Token::LexError(why)
            if matches!(&**why, LexError::UnexpectedInput(it) if it == NO_BREAK_SPACE))
    };
    let strays: BTreeSet<_> =
        tokens(text).into_iter().filter(|(it, _)| is_stray(it)).map(|(_, at)| at).collect();
    letters(text).map(|(letter, at)| if strays.contains(&at) { ' ' } else { letter }).collect()
}

/// A line break is in column 0 of the line that it begins.
pub(super) fn letters(text: &str) -> impl Iterator<Item = (char, Place)> {
    text.chars().scan((1, 0), |at, letter| {
        *at = if letter == '\n' { (at.0 + 1, 0) } else { (at.0, at.1 + 1) };
        Some((letter, *at))
    })
}
