//! The front end for Scala 2 and 3, on tree-sitter. [`crate::jvm`] says how names are bound.
//!
//! A method with several parameter lists returns a function that takes the next. Implicit lists
//! only bind their names. Supertypes are listed last first, the order in which they are searched.

mod calls;
mod classes;
mod definitions;
mod expressions;
mod imports;
mod patterns;
#[cfg(test)]
mod tests;
mod types;

use codeweft_facts::{ExprId, ScopeKind};

use crate::builder::Builder;
use crate::syntax::{self, Node, Tree};

struct Lowering<'t, 's> {
    builder: &'t mut Builder<'s>,
    tree: &'t Tree<'t>,
    /// The package that the clauses so far have declared.
    package: String,
}

pub(crate) fn lower(builder: &mut Builder<'_>) {
    let Some(tree) = syntax::parse(builder, codeweft_grammars::SCALA) else { return };
    Lowering { builder, tree: &tree, package: String::new() }.statements(tree.root());
}

impl<'t> Lowering<'t, '_> {
    /// Lowers a definition or a part of an expression, and gives its value.
    fn lower(&mut self, node: Node<'t>) -> ExprId {
        if !self.builder.descend(node.start()) {
            return ExprId::UNKNOWN;
        }
        let mut value = ExprId::UNKNOWN;
        match node.kind() {
            "package_clause" | "package_object" => self.package(node),
            "import_declaration" | "export_declaration" => self.import(node),
            "class_definition" | "trait_definition" | "object_definition" | "enum_definition"
            | "full_enum_case" => self.class(node),
            "simple_enum_case" => self.enum_case(node),
            "given_definition" => self.given(node),
            "function_definition" | "function_declaration" => self.function(node, None),
            "extension_definition" => self.extension(node),
            "val_definition" | "var_definition" | "val_declaration" | "var_declaration" => {
                self.variables(node);
            }
            "type_definition" => self.type_definition(node),
            "self_type" => self.self_type(node),
            "modifiers" | "end_marker" | "annotation" => {}
            _ => value = self.expression(node),
        }
        self.builder.ascend();
        value
    }

    /// Lowers a whole expression, which is a lambda if it has placeholders.
    fn whole(&mut self, node: Option<Node<'t>>) -> ExprId {
        match node {
            Some(node) if expressions::has_placeholder(node) => self.lambda_of(|it| it.lower(node)),
            Some(node) => self.lower(node),
            None => ExprId::UNKNOWN,
        }
    }

    /// Lowers a node's children, and gives the value of the last.
    fn statements(&mut self, node: Node<'t>) -> ExprId {
        let statements = node.named_children().filter(|child| child.kind() != "end_marker");
        statements.fold(ExprId::UNKNOWN, |_, child| self.whole(Some(child)))
    }

    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.builder.scope();
        self.builder.open_scope(ScopeKind::Block);
        let result = lower(self);
        self.builder.switch_scope(outer);
        result
    }
}

/// The first node of a field that is no keyword or sign.
fn named_field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    named_fields(node, name).next()
}

fn named_fields<'t>(node: Node<'t>, name: &str) -> impl Iterator<Item = Node<'t>> + use<'t> {
    node.fields(name).filter(|child| child.kind() != child.text() || child.kind() == "identifier")
}
