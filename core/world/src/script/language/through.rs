//! Lets a script say `find("ball").color = "red"`.
//!
//! Rhai assigns only through a variable. So that becomes `__it[find("ball")].color = "red"`, where
//! [`THROUGH`] gives back the thing that it is indexed by.

use rhai::{Dynamic, Engine, Token};

use super::Outcome;
use super::additions::Additions;
use super::tokens::{Place, is_assignment, tokens};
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
    start: Option<Place>,
    last_call_end: Option<Place>,
}

fn ends_a_link(token: &Token) -> bool {
    use Token::*;
    matches!(token, Identifier(_) | Reserved(_) | RightParen | RightBracket | Unit)
}

pub(super) fn additions(text: &str) -> Additions {
    use Token::*;
    let (mut additions, mut chain, mut last) = (Additions::default(), Chain::default(), EOF);
    // The chain that each open bracket is in.
    let mut open = Vec::new();
    for (token, at) in tokens(text) {
        let fresh = Chain { start: Some(at), last_call_end: None };
        chain = match &token {
            Period => chain,
            Identifier(_) | Reserved(_) if last == Period => chain,
            Identifier(_) | Reserved(_) => fresh,
            LeftParen | LeftBracket | QuestionBracket => {
                open.push(if ends_a_link(&last) { chain } else { fresh });
                Chain::default()
            }
            RightParen => Chain { last_call_end: Some(at), ..open.pop().unwrap_or_default() },
            Unit if ends_a_link(&last) => Chain { last_call_end: Some((at.0, at.1 + 1)), ..chain },
            RightBracket => open.pop().unwrap_or_default(),
            _ => {
                let assigns = is_assignment(&token);
                let span = chain.start.zip(chain.last_call_end);
                if let Some((start, end)) =
                    span.filter(|_| assigns && !matches!(last, RightParen | Unit))
                {
                    additions.before(start, &format!(" {THROUGH}["));
                    additions.after(end, "]");
                }
                Chain::default()
            }
        };
        last = token;
    }
    additions
}
