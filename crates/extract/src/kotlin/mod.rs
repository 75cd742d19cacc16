//! The Kotlin front end, on tree-sitter. [`crate::jvm`] says how names are bound.
//!
//! A function type with a receiver has a last parameter named `this`. A lambda that declares no
//! parameter has an optional one named `it`.

mod calls;
mod classes;
mod declarations;
mod expressions;
mod flow;
mod respelling;
#[cfg(test)]
mod tests;
mod types;

use codeweft_facts::{ExprId, FunctionId, Meaning, ReferenceKind, ScopeId, Space};

use crate::builder::{Builder, Nesting};
use crate::jvm::{QUALIFIER, identifier};
use crate::syntax::{self, Node, Tree};

struct Lowering<'t, 's> {
    builder: &'t mut Builder<'s>,
    tree: &'t Tree<'t>,
    /// A generic call that was parsed as two comparisons, until its arguments are reached.
    misread: Option<calls::Misread<'t>>,
    /// The innermost function that a `return` without a label leaves.
    returns_from: Option<FunctionId>,
}

impl<'s> Nesting<'s> for Lowering<'_, 's> {
    fn builder(&mut self) -> &mut Builder<'s> {
        self.builder
    }
}

pub(crate) fn lower(builder: &mut Builder<'_>) {
    let respelled = respelling::respell(builder.source());
    let Some(tree) = syntax::parse_edited(builder, codeweft_grammars::KOTLIN, &respelled) else {
        return;
    };
    Lowering { builder, tree: &tree, misread: None, returns_from: None }.statements(tree.root());
}

impl<'t> Lowering<'t, '_> {
    /// Lowers a declaration, a statement or an expression, and gives its value.
    fn lower(&mut self, node: Node<'t>) -> ExprId {
        if !self.builder.descend(node.start()) {
            return ExprId::UNKNOWN;
        }
        let mut value = ExprId::UNKNOWN;
        match node.kind() {
            "package_header" => self.package(node),
            "import" => self.import(node),
            "class_declaration" | "object_declaration" | "companion_object" => self.class(node),
            "enum_entry" => self.enum_entry(node),
            "function_declaration" => self.function(node),
            "secondary_constructor" => self.secondary_constructor(node),
            "property_declaration" => self.property(node, None),
            "type_alias" => self.type_alias(node),
            "for_statement" | "while_statement" | "do_while_statement" => self.repetition(node),
            "assignment" => self.assignment(node),
            _ => value = self.expression(node),
        }
        self.builder.ascend();
        value
    }

    fn optional(&mut self, node: Option<Node<'t>>) -> ExprId {
        node.map_or(ExprId::UNKNOWN, |node| self.lower(node))
    }

    /// Lowers a node's children, and gives the value of the last.
    fn statements(&mut self, node: Node<'t>) -> ExprId {
        node.named_children().fold(ExprId::UNKNOWN, |_, child| self.lower(child))
    }

    fn package(&mut self, node: Node<'t>) {
        let Some(path) = node.child("qualified_identifier") else { return };
        let parts: Vec<&str> = path.named_children().map(identifier).collect();
        self.builder.set_package(&parts.join("."));
    }

    fn import(&mut self, node: Node<'t>) {
        let Some(written) = node.child("qualified_identifier") else { return };
        let parts: Vec<Node<'t>> = written.named_children().collect();
        let Some(&last) = parts.last() else { return };
        let is_wildcard = node.child("*").is_some();
        let mut path = self.builder.module("");
        for part in parts {
            let is_imported = part.start() == last.start() && !is_wildcard;
            let space = if is_imported { Space::all() } else { QUALIFIER };
            path = self.builder.member(path, identifier(part), space);
        }
        self.builder.reference(ReferenceKind::Import, path, last.start());
        if is_wildcard {
            self.builder.glob(ScopeId::FILE, path);
        } else {
            let name = self.builder.intern(identifier(node.child("identifier").unwrap_or(last)));
            self.builder.bind(name, Space::all(), 0, Meaning::Alias(path));
        }
    }
}

/// The first named child after a keyword or a sign.
fn after<'t>(node: Node<'t>, token: &str) -> Option<Node<'t>> {
    let found = node.child(token)?;
    node.named_children().find(|child| child.start() >= found.end())
}
