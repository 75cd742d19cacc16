//! The Rust front end.
//!
//! The text is lexed once. rust-analyzer's parser then reads runs of those tokens, and its events
//! become a flat [tree](tree::Tree) that one walk lowers. The parser never sees attributes or the
//! arguments of macros: attributes are read from the tokens, and arguments are parsed when the walk
//! reaches them, as whatever they turn out to be.

mod attributes;
mod brackets;
mod control;
mod data;
mod expander;
mod exprs;
mod generics;
mod imports;
mod input;
mod items;
mod lexer;
mod macro_calls;
mod macro_forms;
mod macro_rules;
mod paths;
mod patterns;
#[cfg(test)]
mod tests;
mod tokens;
mod tree;
mod types;

use codeweft_facts::{ExprId, GenericId, Literal, ScopeId, StrId, SymbolId};
use ra_ap_parser::TopEntryPoint;

use self::control::BreakTarget;
use self::items::Place;
use self::macro_rules::Macros;
use self::tokens::Tokens;
use self::tree::{Node, Tree};
use crate::builder::{Builder, Nesting};

/// How many tokens of macro arguments may be parsed for each token of the file and its expansions.
/// Arguments are parsed in several ways until one fits, at each level of their brackets.
const MACRO_WORK_PER_TOKEN: usize = 12;

/// How many may be parsed in a file however short.
const MIN_MACRO_WORK: usize = 100_000;

pub(crate) fn lower(builder: &mut Builder<'_>) {
    let tokens = lexer::lex(builder);
    let all = tokens.all();
    let tree = Tree::parse(&tokens, all, TopEntryPoint::SourceFile);
    if let Some(error) = &tree.error {
        builder.syntax_error(error.at, &error.message);
    }
    let mut lowerer = Lowerer {
        never: builder.literal(Literal::Null, ""),
        unit: builder.tuple(&[]),
        builder,
        macro_work_left: MIN_MACRO_WORK + all.len() * MACRO_WORK_PER_TOKEN,
        tokens,
        macros: Macros::new(all.len()),
        operands: Vec::new(),
        generics: Vec::new(),
        body: Body::default(),
    };
    lowerer.inner_attributes(SymbolId::FILE, all);
    lowerer.items(tree.root(), Place::Module);
}

/// The walk over one file.
struct Lowerer<'b, 's> {
    builder: &'b mut Builder<'s>,
    tokens: Tokens<'s>,
    macros: Macros<'s>,
    macro_work_left: usize,
    /// The value of an expression that does not return.
    never: ExprId,
    /// `()`.
    unit: ExprId,
    /// A stack on which lists are gathered, so that none needs an allocation of its own.
    operands: Vec<ExprId>,
    /// The type parameters in force, the innermost last.
    generics: Vec<GenericId>,
    body: Body<'s>,
}

impl<'s> Nesting<'s> for Lowerer<'_, 's> {
    fn builder(&mut self) -> &mut Builder<'s> {
        self.builder
    }
}

/// What is known within the body of one function.
#[derive(Default)]
struct Body<'s> {
    /// The type of `self` where it is written out, as in `self: Pin<&mut Self>`.
    self_type: Option<ExprId>,
    /// The loops and labelled blocks around the current expression.
    break_targets: Vec<BreakTarget<'s>>,
    /// The variables in force whose type only a later assignment shows.
    untyped: Vec<(StrId, ScopeId)>,
}

impl<'s> Lowerer<'_, 's> {
    /// The identifier that a node consists of.
    fn word(&self, node: Node<'_>) -> &'s str {
        self.tokens.word(node.token())
    }

    /// Lowers each of `nodes`, and builds something from the results.
    fn gather<'t, T>(
        &mut self,
        nodes: impl Iterator<Item = Node<'t>>,
        mut lower: impl FnMut(&mut Self, Node<'t>) -> Option<ExprId>,
        build: impl FnOnce(&mut Builder<'s>, &[ExprId]) -> T,
    ) -> T {
        let base = self.operands.len();
        for node in nodes {
            let operand = lower(self, node);
            self.operands.extend(operand);
        }
        let built = build(self.builder, &self.operands[base..]);
        self.operands.truncate(base);
        built
    }

    /// Whether more work may go into macros. If not, that is reported at `token`.
    fn has_macro_work_left(&mut self, token: usize) -> bool {
        if self.macro_work_left == 0 {
            self.builder.syntax_error(self.tokens.start(token), "macros are too intricate");
        }
        self.macro_work_left > 0
    }

    fn spend(&mut self, work: usize) {
        self.macro_work_left = self.macro_work_left.saturating_sub(work);
    }
}
