//! The Swift front end.
//!
//! Types are bound in [`Space::TYPE`], data in [`Space::VALUE`], and whatever is called by name,
//! types too, in [`Space::METHOD`]. A parameter's name in the facts is its label, and a trailing
//! closure is an argument with an empty label. An optional type is lowered to what it wraps.

mod calls;
mod declarations;
mod expressions;
mod functions;
mod patterns;
mod properties;
mod source;
mod statements;
#[cfg(test)]
mod tests;
mod types;

use codeweft_facts::{ScopeKind, Space};

use crate::builder::{Builder, Nesting};
use crate::syntax::{self, Node, Tree};

/// Where a name that is not called is looked up.
const OPERAND: Space = Space::VALUE.union(Space::TYPE);

struct Lowering<'l, 's> {
    builder: &'l mut Builder<'s>,
    tree: &'l Tree<'s>,
}

impl<'s> Nesting<'s> for Lowering<'_, 's> {
    fn builder(&mut self) -> &mut Builder<'s> {
        self.builder
    }
}

pub(crate) fn lower(builder: &mut Builder<'_>) {
    let text = source::for_the_grammar(builder.source());
    if let Some(tree) = syntax::parse_edited(builder, codeweft_grammars::SWIFT, &text) {
        Lowering { builder, tree: &tree }.statements(tree.root());
    }
}

impl Lowering<'_, '_> {
    /// Whether declarations here are local to a body.
    fn is_local(&self) -> bool {
        matches!(self.scope_kind(), ScopeKind::Block | ScopeKind::Function(_))
    }

    fn scope_kind(&self) -> ScopeKind {
        self.builder.facts()[self.builder.scope()].kind
    }
}

/// An identifier without the backticks that let a keyword be one.
fn word(identifier: Node<'_>) -> &str {
    identifier.text().trim_matches('`')
}

/// The first named node after a token, among some siblings.
fn after<'t>(nodes: impl IntoIterator<Item = Node<'t>>, token: &str) -> Option<Node<'t>> {
    nodes.into_iter().skip_while(|it| it.kind() != token).skip(1).find(|it| it.is_named())
}

/// The runs of some siblings between the commas that lie outside any parentheses.
fn between_commas<'n, 't>(nodes: &'n [Node<'t>]) -> impl Iterator<Item = &'n [Node<'t>]> {
    let mut depth = 0;
    let runs = nodes.split(move |node| {
        depth += i32::from(node.kind() == "(") - i32::from(node.kind() == ")");
        depth == 0 && node.kind() == ","
    });
    runs.filter(|run| !run.is_empty())
}
