//! What has gone wrong in a script, and where, in words for its author.

use std::fmt;

use rhai::{EvalAltResult, ParseError, Position};
use serde::{Deserialize, Serialize};

use super::closures::without_names;
use super::{MAX_CALL_DEPTH, MAX_VARIABLES, hints, meter};
use crate::script::value::Unfit;

const MAX_CHARS: usize = 300;

/// Part of documents. Lines and columns count from 1, and are 0 where they are not known.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mistake {
    pub line: u32,
    pub column: u32,
    pub text: String,
}

impl Mistake {
    pub(in crate::script) fn new(at: Position, text: &str) -> Self {
        let mut text: String = without_names(text).chars().take(MAX_CHARS).collect();
        text.extend((!text.ends_with(['.', '?', '!'])).then_some('.'));
        let [line, column] = [at.line(), at.position()].map(|it| it.unwrap_or(0) as u32);
        Self { line, column: column.max(u32::from(line > 0)), text }
    }

    pub(super) fn of_parsing(error: &ParseError) -> Self {
        Self::new(error.position(), &hints::reworded(&error.err_type().to_string()))
    }

    pub(super) fn of_running(mut error: EvalAltResult) -> Self {
        use EvalAltResult::*;
        let mut at = error.take_position();
        while let ErrorInFunctionCall(_, _, inner, _) = error {
            error = *inner;
            at = error.take_position().or_else(at);
        }
        let text = match &error {
            ErrorTerminated(why, _) if why.is_string() => why.to_string(),
            ErrorTerminated(..) => "It runs for too long. Does a loop never end?".into(),
            ErrorStackOverflow(_) => format!("Calls may be at most {MAX_CALL_DEPTH} deep."),
            ErrorTooManyVariables(_) => {
                format!("A function has at most {MAX_VARIABLES} variables.")
            }
            ErrorDataTooLarge(..) => Unfit::TooLarge.into(),
            ErrorRuntime(thrown, _) if !thrown.is_unit() => thrown.to_string(),
            ErrorUnboundThis(_) => {
                "There is no `this` here. Call this function as `this.name()`.".into()
            }
            ErrorVariableNotFound(name, _) => format!(
                "There is no `{name}` here. A function sees only its own variables, and constants."
            ),
            ErrorFunctionNotFound(call, _) => hints::of_missing_function(call),
            _ => hints::reworded(&error.to_string()),
        };
        let mut mistake = Self::new(at, &text);
        if error.is_system_exception() {
            (mistake.line, mistake.column) = (meter::line() as u32, 0);
        }
        mistake
    }

    /// To follow words like "It failed".
    pub fn tail(&self) -> String {
        match (self.line, self.column) {
            (0, _) => format!(": {}", self.text),
            (line, 0) => format!(" at line {line}: {}", self.text),
            (line, column) => format!(" at line {line}, column {column}: {}", self.text),
        }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.tail().strip_prefix(" at l") {
            Some(rest) => write!(f, "L{rest}"),
            None => f.write_str(&self.text),
        }
    }
}
