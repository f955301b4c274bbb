//! A compiled script: its functions, constants and parameters.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rhai::{AST, ASTFlags, ASTNode, CallFnOptions, Dynamic, Expr, Position, Scope, Stmt, Token};

use super::additions::Additions;

use super::{ENGINE, Mistake, meter, probes, through, tokens};
use crate::MAX_TEXT_BYTES;
use crate::script::Value;
use crate::script::value::{BYTES_AN_ITEM, kind_of};

/// For working out all of its constants.
const ALLOWANCE: u64 = 20_000;
const FAULT: &str = "It met a fault in Rhai.";

/// A constant that people can set without opening the script: one with a name that begins in
/// lower case, and a plain number, text, `true` or `false` for its value.
#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub usual: Value,
    /// The comment after it.
    pub about: String,
}

impl Parameter {
    /// The value that someone means by typing this for it.
    pub fn typed(&self, text: &str) -> Result<Value, String> {
        let (text, usual) = (text.trim(), self.usual.data());
        let number = text.replace(',', ".").replace('−', "-");
        let data = if usual.is_string() {
            Some(text.into())
        } else if usual.is_bool() {
            text.to_lowercase().parse::<bool>().ok().map(Dynamic::from)
        } else {
            number
                .parse::<i64>()
                .map(Dynamic::from)
                .or(number.parse::<f64>().map(Dynamic::from))
                .ok()
        };
        Ok(Value::new(data.ok_or_else(|| format!("“{}” is {}.", self.name, kind_of(usual)))?)?)
    }
    pub(in crate::script) fn require_fit(&self, value: &Value) -> Result<(), String> {
        let (wanted, given) = (kind_of(self.usual.data()), kind_of(value.data()));
        let fits = wanted == given;
        fits.then_some(()).ok_or_else(|| format!("“{}” is {wanted}, and not {given}.", self.name))
    }

    /// What has been set, if that fits.
    pub(in crate::script) fn given(&self, set: &BTreeMap<String, Value>) -> Value {
        let value = set.get(&self.name).filter(|it| self.require_fit(it).is_ok());
        // Or `1 / length` would be 0 as soon as someone typed 2 for 2.0.
        let whole = value.and_then(|it| it.data().as_int().ok());
        let widened = whole.filter(|_| self.usual.data().is_float()).map(|it| it as f64);
        let widened = widened.and_then(|it| Value::new(it.into()).ok());
        widened.unwrap_or_else(|| value.unwrap_or(&self.usual).clone())
    }
}

pub(in crate::script) struct Failure {
    pub(in crate::script) mistake: Mistake,
    /// It has met a limit.
    pub(in crate::script) is_overrun: bool,
}

pub(in crate::script) struct Program {
    ast: AST,
    /// The last to be made is first.
    additions: Vec<Additions>,
    /// With the numbers of arguments that each takes.
    pub(in crate::script) functions: BTreeMap<String, Vec<usize>>,
    pub(in crate::script) parameters: Vec<Parameter>,
    pub(in crate::script) constants: BTreeMap<String, Value>,
    /// Of its largest constant or text.
    pub(in crate::script) largest: usize,
    /// A fingerprint of its `on_start`.
    pub(in crate::script) start: u32,
}

fn is_literal(expression: &Expr) -> bool {
    use Expr::*;
    matches!(
        expression,
        IntegerConstant(..) | FloatConstant(..) | BoolConstant(..) | StringConstant(..)
    )
}

impl Program {
    pub(in crate::script) fn compile(text: &str) -> Result<Self, Mistake> {
        if text.len() > MAX_TEXT_BYTES {
            let why = format!("A script may have at most {MAX_TEXT_BYTES} bytes.");
            return Err(Mistake::new(Position::NONE, &why));
        }
        let compiled = catch_unwind(|| {
            let text = &tokens::with_plain_spaces(text);
            let through = through::additions(text);
            let compiled = Self::compile_probed(&through.put_into(text));
            let mut program = compiled.map_err(|it| through.unshift(it))?;
            program.additions.push(through);
            Ok(program)
        });
        compiled.unwrap_or_else(|_| Err(Mistake::new(Position::NONE, FAULT)))
    }

    fn compile_probed(text: &str) -> Result<Self, Mistake> {
        let parsed = ENGINE.compile(text).map_err(|error| Mistake::of_parsing(&error))?;
        let words = tokens::tokens(text);
        let probes = probes::additions(&words);
        let ast = ENGINE.compile(probes.put_into(text));
        let ast = ast.map_err(|error| probes.unshift(Mistake::of_parsing(&error)))?;
        let mut functions = BTreeMap::<_, Vec<_>>::new();
        for function in ast.iter_functions().filter(|it| rhai::is_valid_function_name(it.name)) {
            let arities = functions.entry(function.name.to_owned()).or_default();
            arities.push(function.params.len());
            arities.sort_unstable();
        }
        let (parameters, constants) = constants(&parsed, text)?;
        let largest = constants.values().map(Value::items).max().unwrap_or(0);
        let texts = words.iter().map(|(token, _)| match token {
            Token::StringConstant(text) | Token::InterpolatedString(text) => text.len(),
            _ => 0,
        });
        let largest = largest.max(texts.max().unwrap_or(0) / BYTES_AN_ITEM);
        let bodies =
            parsed.iter_fn_def().filter(|it| it.name == "on_start" && it.params.is_empty());
        let place = |at: Position| at.line().zip(at.position()).unwrap_or_default();
        let body =
            bodies.map(|it| place(it.body.start_position())..place(it.body.end_position())).next();
        let letters = tokens::letters(text).filter(|(it, at)| {
            !it.is_whitespace() && body.as_ref().is_some_and(|body| body.contains(at))
        });
        let start = crate::ids::fingerprint(&letters.map(|(it, _)| it).collect::<String>()) as u32;
        Ok(Self { ast, additions: vec![probes], start, functions, parameters, constants, largest })
    }

    pub(in crate::script) fn line_of(&self, function: &str) -> Position {
        let bodies = self.ast.iter_fn_def().filter(|it| it.name == function);
        let line = bodies.filter_map(|it| it.body.start_position().line()).min();
        line.map_or(Position::NONE, |line| Position::new(line as u16, 0))
    }

    /// Gives `this` as the function leaves it.
    pub(in crate::script) fn run(
        &self,
        function: &str,
        mut this: Dynamic,
        args: Vec<Dynamic>,
    ) -> Result<Dynamic, Failure> {
        let options = CallFnOptions::new().eval_ast(false).bind_this_ptr(&mut this);
        let call = || {
            ENGINE.call_fn_with_options::<Dynamic>(
                options,
                &mut Scope::new(),
                &self.ast,
                function,
                args,
            )
        };
        // A few of Rhai's functions swallow their callbacks' errors, the meter's among them.
        match catch_unwind(AssertUnwindSafe(call)).map(|it| it.and_then(|_| meter::charge(0))) {
            Ok(Ok(())) => Ok(this),
            Ok(Err(error)) => Err(Failure {
                is_overrun: error.unwrap_inner().is_system_exception(),
                mistake: self
                    .additions
                    .iter()
                    .fold(Mistake::of_running(*error), |it, added| added.unshift(it)),
            }),
            Err(_) => {
                Err(Failure { mistake: Mistake::new(Position::NONE, FAULT), is_overrun: false })
            }
        }
    }
}

/// Why a constant can't be worked out once and for all from this part of it.
fn objection(node: &ASTNode<'_>, parameters: &[(&str, Position)]) -> Option<&'static str> {
    match node {
        ASTNode::Expr(Expr::Variable(it, ..))
            if parameters.iter().any(|(name, _)| it.1 == *name) =>
        {
            Some("A constant can't follow a parameter. Work this out in a function.")
        }
        ASTNode::Expr(Expr::Stmt(_) | Expr::DynamicConstant(..)) => {
            Some("A constant is a plain expression. Work this out in a function.")
        }
        _ => None,
    }
}

fn constants(
    parsed: &AST,
    text: &str,
) -> Result<(Vec<Parameter>, BTreeMap<String, Value>), Mistake> {
    let (mut places, mut settable) = (BTreeMap::new(), Vec::new());
    for statement in parsed.statements().iter().filter(|it| !it.is_noop()) {
        let (name, value) = match statement {
            Stmt::Var(it, flags, _) if flags.contains(ASTFlags::CONSTANT) => (&it.0, &it.1),
            _ => {
                let why = "Only `fn` and `const` can stand outside a function. Put this in \
                    `fn on_start()`, and keep what changes in `this`.";
                return Err(Mistake::new(statement.position(), why));
            }
        };
        let mut mistake = places
            .insert(name.as_str(), name.pos)
            .map(|_| Mistake::new(name.pos, "There is already a constant of this name."));
        value.walk(&mut Vec::new(), &mut |path| {
            let found = path.last().and_then(|it| Some((it.position(), objection(it, &settable)?)));
            mistake = mistake.take().or(found.map(|(at, why)| Mistake::new(at, why)));
            mistake.is_none()
        });
        mistake.map_or(Ok(()), Err)?;
        if is_literal(value) && !name.as_str().starts_with(char::is_uppercase) {
            settable.push((name.as_str(), name.pos));
        }
    }
    let mut scope = Scope::new();
    meter::begin(ALLOWANCE, 0, 0);
    let worked_out = ENGINE.run_ast_with_scope(&mut scope, &parsed.clone_statements_only());
    worked_out.map_err(|error| Mistake::of_running(*error))?;
    let mut constants = BTreeMap::new();
    for (name, _, data) in scope.iter() {
        let at = places.get(name).copied().unwrap_or(Position::NONE);
        let value = Value::new(data).map_err(|why| Mistake::new(at, &String::from(why)))?;
        constants.insert(name.to_owned(), value);
    }
    let parameters = settable.into_iter().filter_map(|(name, at)| {
        let line = text.lines().nth(at.line()? - 1)?;
        let comment = line
            .match_indices(';')
            .find_map(|(end, _)| line[end + 1..].trim_start().strip_prefix("//"));
        let about = comment.unwrap_or("").trim().to_owned();
        Some(Parameter { name: name.into(), usual: constants.remove(name)?, about })
    });
    Ok((parameters.collect(), constants))
}
