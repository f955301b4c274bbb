//! Adds a few words to a script's text before it is run.
//!
//! Reading a variable is the only moment at which Rhai shows the meter its data, and `this` is no
//! variable. So a *probe*, which is one, goes into each loop and function, and wherever `this` can
//! have been used a few times since the last. And each `catch` has its error go through [`CAUGHT`].
//!
//! It goes by tokens, as Rhai's walk of a tree leaves out some nodes and multiplies others.

use rhai::Token::{self, *};

use super::additions::Additions;
use super::tokens::{Place, is_assignment};

/// A probe's name is this and its line.
pub(super) const PROBE: &str = "__line_";
pub(super) const CAUGHT: &str = "__caught";
/// After so many uses of `this`, the next statement has a probe.
const USES_A_STATEMENT: usize = 4;
/// After so many, each further use has one of its own.
const MOST_USES: usize = 6;

/// What is between two brackets.
#[derive(Default)]
struct Level {
    opening: Place,
    uses_before: usize,
    /// Any block from here to the end of the statement may be a loop's or a function's.
    may_repeat: bool,
    /// The arms of a `switch` are still to come.
    is_switching: bool,
}

/// The last of the names, calls and indexes that follow `start`.
fn chain_end(tokens: &[(Token, Place)], start: usize) -> usize {
    let (mut depth, mut is_dotted) = (0_usize, false);
    let links = tokens[start + 1..].iter().take_while(|(token, _)| {
        let was_dotted = std::mem::replace(&mut is_dotted, matches!(token, Period | Elvis));
        let is_link = depth > 0 || was_dotted || is_dotted || *token == Unit;
        match token {
            LeftParen | LeftBracket | QuestionBracket => depth += 1,
            RightParen | RightBracket => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_link || depth > 0
    });
    start + links.count()
}

/// The tokens are those of a script that compiles.
pub(super) fn additions(tokens: &[(Token, Place)]) -> Additions {
    let (mut added, mut outer, mut level) = (Additions::default(), Vec::new(), Level::default());
    // The most that there can have been since a probe, on any way to here.
    let mut uses = 0;
    let token_at = |index: usize| tokens.get(index).map_or(&EOF, |(token, _)| token);
    for (index, (token, at)) in tokens.iter().enumerate() {
        let (before, next) = (|by| token_at(index.wrapping_sub(by)), token_at(index + 1));
        let probe = || format!("{PROBE}{};", at.0);
        match token {
            Fn | Loop | While | Do | For => (level.may_repeat, level.is_switching) = (true, false),
            Switch => level.is_switching = true,
            LeftBrace | MapStart | LeftParen | LeftBracket | QuestionBracket => {
                let has_no_arms = *next == RightBrace && std::mem::take(&mut level.is_switching);
                let (is_block, uses_before) = (*token == LeftBrace && !has_no_arms, uses);
                if let (LeftBrace, Catch, Identifier(name)) = (token, before(4), before(2)) {
                    added.after(*at, &format!("{name}={CAUGHT}({name});"));
                } else if is_block && (level.may_repeat || uses >= USES_A_STATEMENT) {
                    added.after(*at, &probe());
                    uses = 0;
                }
                let inner = Level { opening: *at, uses_before, ..Level::default() };
                outer.push(std::mem::replace(&mut level, inner));
            }
            // These braces have turned out to be no block.
            DoubleArrow => {
                added.withdraw(level.opening, &format!("{PROBE}{};", level.opening.0));
                uses = uses.max(level.uses_before);
                outer.last_mut().into_iter().for_each(|it| it.is_switching = false);
            }
            RightBrace | RightParen | RightBracket => {
                uses = uses.max(level.uses_before);
                level = outer.pop().unwrap_or_default();
            }
            SemiColon => {
                level.may_repeat = false;
                // A block's value is that of its last statement, even with a semicolon.
                if uses >= USES_A_STATEMENT
                    && !matches!(next, RightBrace | SemiColon)
                    && !outer.is_empty()
                {
                    added.after(*at, &probe());
                    uses = 0;
                }
            }
            Reserved(word) if word.as_str() == "this" => {
                uses += 1;
                let end = if uses > MOST_USES { chain_end(tokens, index) } else { continue };
                // A function can change its first argument.
                let is_changed =
                    is_assignment(token_at(end + 1)) || end == index && *before(1) == LeftParen;
                if let Some((_, following)) = tokens.get(end + 1).filter(|_| !is_changed) {
                    added.before(*at, &format!("({{{}", probe()));
                    added.before(*following, "})");
                }
            }
            _ => {}
        }
    }
    added
}
