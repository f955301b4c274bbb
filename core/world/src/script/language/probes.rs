//! Adds a few words to a script's text before it is run.
//!
//! A *probe* goes into each loop and function. It is a variable, as reading one is the only moment
//! at which Rhai shows the meter its data. And each `catch` has its error go through [`CAUGHT`].

use rhai::{AST, ASTNode, Expr, Position, Stmt};

use super::additions::Additions;

/// A probe's name is this and its line.
pub(super) const PROBE: &str = "__line_";
pub(super) const CAUGHT: &str = "__caught";

#[derive(Default)]
pub(super) struct Probes {
    /// Each follows a brace.
    pub(super) added: Additions,
    pub(super) longest_text: usize,
}

impl Probes {
    pub(super) fn of(parsed: &AST, text: &str) -> Self {
        let mut probes = Self::default();
        for function in parsed.iter_fn_def().filter(|it| rhai::is_valid_function_name(&it.name)) {
            probes.add(function.body.start_position(), None);
        }
        parsed.walk(&mut |path| probes.visit(path));
        let lines: Vec<_> = text.split('\n').collect();
        let letter = |line: usize, column: usize| lines.get(line - 1)?.chars().nth(column - 1);
        probes.added.0.retain(|(line, column), _| letter(*line, *column) == Some('{'));
        probes
    }

    fn add(&mut self, brace: Position, words: Option<String>) {
        if let (Some(line), Some(column)) = (brace.line(), brace.position()) {
            self.added.0.insert((line, column), words.unwrap_or_else(|| format!("{PROBE}{line};")));
        }
    }

    fn visit(&mut self, path: &[ASTNode<'_>]) -> bool {
        match path.last() {
            Some(ASTNode::Stmt(Stmt::While(flow, _) | Stmt::Do(flow, ..))) => {
                self.add(flow.body.position(), None)
            }
            Some(ASTNode::Stmt(Stmt::For(it, _))) => self.add(it.2.body.position(), None),
            Some(ASTNode::Stmt(Stmt::TryCatch(flow, _))) => {
                if let Expr::Variable(it, ..) = &flow.expr {
                    self.add(flow.branch.position(), Some(format!("{0}={CAUGHT}({0});", it.1)));
                }
            }
            Some(ASTNode::Expr(Expr::StringConstant(text, _))) => {
                self.longest_text = self.longest_text.max(text.len());
            }
            // Rhai's walk leaves out these.
            Some(ASTNode::Expr(Expr::MethodCall(call, _))) => call
                .args
                .iter()
                .for_each(|it| _ = it.walk(&mut Vec::new(), &mut |it| self.visit(it))),
            _ => {}
        }
        true
    }
}
