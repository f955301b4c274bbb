//! Lets a script say `find("ball").color = "red"`.
//!
//! Rhai assigns only through a variable. So that becomes `__it[find("ball")].color = "red"`, where
//! [`THROUGH`] gives back the thing that it is indexed by.

use rhai::{Dynamic, Engine, Token};

use super::additions::Additions;
use super::{ENGINE, Outcome};
use crate::ObjectId;
use crate::script::value::kind_of;

pub(super) const THROUGH: &str = "__it";

#[derive(Clone)]
pub(super) struct Through;

pub(super) fn define(engine: &mut Engine) {
    engine.register_indexer_get(|_: &mut Through, given: Dynamic| -> Outcome {
        let why = || format!("This gives {}, and not a thing to set.", kind_of(&given)).into();
        given.is::<ObjectId>().then(|| given.clone()).ok_or_else(why)
    });
}

/// Names, calls and indexes in a row, as far as they have been read.
#[derive(Clone, Copy, Default)]
struct Chain {
    start: Option<(usize, usize)>,
    last_call_end: Option<(usize, usize)>,
}

fn ends_a_link(token: &Token) -> bool {
    use Token::*;
    matches!(token, Identifier(_) | Reserved(_) | RightParen | RightBracket | Unit)
}

pub(super) fn additions(text: &str) -> Additions {
    use Token::*;
    let texts = [text];
    let (tokens, control) = ENGINE.lex(&texts);
    let (mut additions, mut chain, mut last) = (Additions::default(), Chain::default(), EOF);
    // For each open bracket: the chain that it is in, and whether it is within a text.
    let mut open = Vec::new();
    for (token, at) in tokens.take_while(|(it, _)| !matches!(it, EOF | LexError(_))) {
        let at = at.line().zip(at.position());
        let fresh = Chain { start: at, last_call_end: None };
        chain = match &token {
            Period => chain,
            Identifier(_) | Reserved(_) if last == Period => chain,
            Identifier(_) | Reserved(_) => fresh,
            LeftParen | LeftBracket | QuestionBracket | LeftBrace | MapStart => {
                let outer = if ends_a_link(&last) { chain } else { fresh };
                open.push((outer, matches!(last, InterpolatedString(_))));
                Chain::default()
            }
            RightParen => Chain { last_call_end: at, ..open.pop().unwrap_or_default().0 },
            Unit if ends_a_link(&last) => {
                Chain { last_call_end: at.map(|(line, column)| (line, column + 1)), ..chain }
            }
            RightBracket => open.pop().unwrap_or_default().0,
            RightBrace => {
                control.borrow_mut().is_within_text = open.pop().unwrap_or_default().1;
                Chain::default()
            }
            _ => {
                let assigns = (token == Equals || token.get_base_op_from_assignment().is_some())
                    && !matches!(last, RightParen | Unit);
                let span = chain.start.zip(chain.last_call_end);
                if let Some(((line, column), end)) = span.filter(|_| assigns) {
                    additions.0.insert((line, column.saturating_sub(1)), format!(" {THROUGH}["));
                    additions.0.insert(end, "]".into());
                }
                Chain::default()
            }
        };
        last = token;
    }
    additions
}
