//! The PHP front end.
//!
//! Classes are bound in [`Space::TYPE`], functions and methods in [`Space::METHOD`], properties
//! (without their `$`) in [`Space::FIELD`], and constants and variables (with it) in
//! [`Space::VALUE`]. A qualified name is a member of the module that its namespace spells in full.
//! The only namespace of a file is its package; several are modules.

mod classes;
mod docs;
mod expressions;
mod functions;
mod names;
mod statements;
#[cfg(test)]
mod tests;
mod variables;

use std::collections::HashMap;

use codeweft_facts::{
    ExprId, ReferenceKind, ScopeId, Space, Span, SymbolFlags, SymbolId, SymbolKind, Visibility,
};

use crate::builder::Builder;
use crate::syntax::{self, Node, Tree};
use docs::Doc;
use variables::Variables;

struct Php<'t, 's> {
    builder: &'t mut Builder<'s>,
    tree: &'t Tree<'t>,
    namespace: &'t str,
    /// The scope of that namespace, which gets every class and function wherever it is declared.
    globals: ScopeId,
    /// The full name of each imported class or namespace.
    imports: HashMap<&'t str, String>,
    /// The names that doc comments define for array shapes and the like.
    doc_aliases: Vec<&'t str>,
    class: Option<Class>,
    variables: Variables<'t>,
}

/// The class whose body is being read.
#[derive(Clone, Copy)]
struct Class {
    members: ScopeId,
    /// What `self` means.
    own: ExprId,
    /// What `parent` means.
    parent: ExprId,
}

pub(crate) fn lower(builder: &mut Builder<'_>) {
    let Some(tree) = syntax::parse(builder, codeweft_grammars::PHP) else { return };
    let mut php = Php {
        builder,
        tree: &tree,
        namespace: "",
        globals: ScopeId::FILE,
        imports: HashMap::new(),
        doc_aliases: Vec::new(),
        class: None,
        variables: Variables::default(),
    };
    php.program(tree.root());
}

impl<'t> Php<'t, '_> {
    /// Lowers a statement or an expression, and gives its value.
    fn lower(&mut self, node: Node<'t>) -> ExprId {
        if !self.builder.descend(node.start()) {
            return ExprId::UNKNOWN;
        }
        let value = self.statement(node);
        self.builder.ascend();
        value
    }

    fn lower_field(&mut self, node: Node<'t>, field: &str) -> Option<ExprId> {
        node.field(field).map(|child| self.lower(child))
    }

    /// Lowers each child, and gives the value of the last.
    fn lower_children(&mut self, node: Node<'t>) -> ExprId {
        node.named_children().fold(ExprId::UNKNOWN, |_, child| self.lower(child))
    }

    fn doc_before(&self, node: Node<'t>) -> Doc<'t> {
        let span = self.tree.comments_before(node.start());
        Doc(span.map_or("", |span| self.builder.text(span)))
    }

    /// Opens the symbol that `node` declares, with its doc comment, modifiers and attributes.
    fn declare(&mut self, kind: SymbolKind, node: Node<'t>, name: Node<'t>) -> SymbolId {
        let text = self.builder.intern(name.text().trim_start_matches(['&', '$']));
        let id = self.builder.open_symbol(kind, text, node.start(), name.start());
        self.describe(id, node);
        id
    }

    fn describe(&mut self, id: SymbolId, node: Node<'t>) {
        if let Some(doc) = self.tree.comments_before(node.start()) {
            self.builder.set_doc(id, doc);
        }
        let header = node.children().find(|it| it.kind() != "attribute_list").unwrap_or(node);
        let end = node.field("body").map_or(node.end(), Node::start);
        self.builder.set_signature(id, Span::new(header.start(), end));
        let symbol = self.builder.symbol_mut(id);
        for modifier in node.children().filter(|it| it.kind().ends_with("_modifier")) {
            match modifier.text() {
                "private" => symbol.visibility = Visibility::Private,
                "protected" => symbol.visibility = Visibility::Protected,
                "static" => symbol.flags |= SymbolFlags::STATIC,
                "abstract" => symbol.flags |= SymbolFlags::ABSTRACT,
                _ => {}
            }
        }
        // A promoted property shares its attributes with the parameter, which has recorded them.
        if node.kind() != "property_promotion_parameter" {
            self.builder.symbol_mut(id).decorators = self.attributes(node);
        }
    }

    fn attributes(&mut self, node: Node<'t>) -> Vec<ExprId> {
        let groups = node.fields("attributes").flat_map(Node::named_children);
        let lowered = groups.flat_map(Node::named_children).filter_map(|attribute| {
            let name = attribute.named_children().next()?.text();
            let class = self.path(name, Space::TYPE);
            let (kind, expr) = match attribute.field("parameters") {
                Some(arguments) => {
                    let arguments = self.arguments(Some(arguments));
                    (ReferenceKind::Call, self.builder.construct(class, &arguments))
                }
                None => (ReferenceKind::Decorate, class),
            };
            self.refer(kind, expr, name);
            Some(expr)
        });
        lowered.collect()
    }
}
