//! The C# front end.
//!
//! Types are bound in [`Space::TYPE`], a generic one under its name and its number of parameters
//! (``List`1``), since those alone tell namesakes apart. Data is bound in [`Space::VALUE`], and
//! whatever may be called in [`Space::METHOD`]. A namespace has one scope for each part of its
//! name. The file's exports hold its `global using`s.

mod calls;
mod conditionals;
mod declarations;
mod expressions;
mod headers;
mod members;
mod namespaces;
mod patterns;
mod statements;
#[cfg(test)]
mod tests;
mod types;

use codeweft_facts::{ExprId, Space};

use crate::builder::{Builder, Nesting};
use crate::syntax::{self, Node, Tree};

/// Where a name that is read or called is looked up.
const OPERAND: Space = Space::VALUE.union(Space::METHOD);
/// Where the name before a dot is looked up.
const QUALIFIER: Space = Space::VALUE.union(Space::TYPE);

struct Lowering<'l, 's> {
    builder: &'l mut Builder<'s>,
    tree: &'l Tree<'s>,
    /// The value before the `?` of the conditional access that is being read.
    tested: ExprId,
}

impl<'s> Nesting<'s> for Lowering<'_, 's> {
    fn builder(&mut self) -> &mut Builder<'s> {
        self.builder
    }
}

pub(crate) fn lower(builder: &mut Builder<'_>) {
    let text = conditionals::with_all_branches(builder.source());
    if let Some(tree) = syntax::parse_edited(builder, codeweft_grammars::CSHARP, &text) {
        Lowering { builder, tree: &tree, tested: ExprId::UNKNOWN }.statements(tree.root());
    }
}

impl Lowering<'_, '_> {
    /// Binds a local variable from its name on.
    fn bind_variable(&mut self, name: Node<'_>, declared: Option<ExprId>, value: Option<ExprId>) {
        let id = self.builder.intern(word(name));
        self.builder.bind_local(id, name.start(), declared, value);
    }
}

/// The named children of a node, without the directives that may stand between any two.
fn parts(node: Node<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    node.named_children().filter(|part| !part.kind().starts_with("preproc"))
}

/// The children that may be expressions: [`parts`], and the keywords that are values.
fn operands(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.children().filter(|it| {
        matches!(it.kind(), "this" | "base") || it.is_named() && !it.kind().starts_with("preproc")
    })
}

/// The expression after the `=` of a declarator or a parameter.
fn initial_value(node: Node<'_>) -> Option<Node<'_>> {
    let sign = node.child("=")?;
    operands(node).find(|it| it.start() >= sign.end())
}

/// An identifier without the `@` that lets a keyword be one.
fn word(identifier: Node<'_>) -> &str {
    identifier.text().trim_start_matches('@')
}
