//! Namespaces, imports, and the names and types that depend on them.

use codeweft_facts::{
    Expr, ExprId, Literal, Meaning, ReferenceKind, ScopeId, ScopeKind, Space, Span, SymbolKind,
};

use super::Php;
use crate::syntax::Node;
use crate::type_text::offset_in;

impl<'t> Php<'t, '_> {
    pub(super) fn program(&mut self, root: Node<'t>) {
        let is_namespace = |node: &Node<'t>| node.kind() == "namespace_definition";
        let is_package = root.children().filter(is_namespace).count() == 1;
        let mut end = 0;
        for node in root.named_children() {
            if is_namespace(&node) {
                self.close_namespace(end);
                self.open_namespace(node, is_package);
                self.lower_field(node, "body");
            } else {
                self.lower(node);
            }
            end = node.end();
        }
        self.close_namespace(end);
    }

    fn open_namespace(&mut self, node: Node<'t>, is_package: bool) {
        self.imports.clear();
        self.namespace = node.field("name").map_or("", Node::text);
        let Some(name) = node.field("name") else { return };
        if is_package {
            return self.builder.set_package(self.namespace);
        }
        let text = self.builder.intern(self.namespace);
        let id = self.builder.open_symbol(SymbolKind::Module, text, node.start(), name.start());
        self.builder.set_signature(id, Span::new(node.start(), name.end()));
        self.globals = self.builder.open_scope(ScopeKind::Module(id));
    }

    fn close_namespace(&mut self, end: u32) {
        if std::mem::replace(&mut self.globals, ScopeId::FILE) != ScopeId::FILE {
            self.builder.close_scope();
            self.builder.close_symbol(end);
        }
    }

    /// `use A\B as C, D;` or `use function A\{b, c};`.
    pub(super) fn import(&mut self, node: Node<'t>) {
        let prefix = node.child("namespace_name").map_or("", Node::text);
        let clauses = node.field("body").unwrap_or(node).named_children();
        let mut sort = node.field("type");
        for clause in clauses.filter(|it| it.kind() == "namespace_use_clause") {
            let Some(written) = clause.named_children().next().map(Node::text) else { continue };
            if prefix.is_empty() {
                sort = sort.or(clause.field("type"));
            }
            let space = match clause.field("type").or(sort).map(Node::kind) {
                Some("function") => Space::METHOD,
                Some("const") => Space::VALUE,
                _ => Space::TYPE,
            };
            let full = format!("{prefix}\\{written}");
            let target = self.full_name(&full, space);
            self.refer(ReferenceKind::Import, target, written);
            let alias = clause.field("alias").map_or(last_part(written), Node::text);
            let name = self.builder.intern(alias);
            self.builder.bind(name, space, 0, Meaning::Alias(target));
            if space == Space::TYPE {
                self.imports.insert(alias, full);
            }
        }
    }

    /// What a name with or without a namespace stands for.
    pub(super) fn path(&mut self, written: &str, space: Space) -> ExprId {
        let Some((first, rest)) = written.split_once('\\') else {
            let at = offset_in(self.builder.source(), written);
            return self.builder.name(written, at, space);
        };
        let full = match (first, self.imports.get(first)) {
            ("", _) => rest.to_owned(),
            ("namespace", _) => format!("{}\\{rest}", self.namespace),
            (_, Some(imported)) => format!("{imported}\\{rest}"),
            (_, None) => format!("{}\\{written}", self.namespace),
        };
        self.full_name(&full, space)
    }

    fn full_name(&mut self, full: &str, space: Space) -> ExprId {
        let (namespace, name) = full.rsplit_once('\\').unwrap_or(("", full));
        let module = self.builder.module(namespace.trim_start_matches('\\'));
        self.builder.member(module, name, space)
    }

    /// Records a reference at the last part of `written`, which is a slice of the source.
    pub(super) fn refer(&mut self, kind: ReferenceKind, expr: ExprId, written: &str) {
        let name = last_part(written);
        self.builder.reference_as(kind, expr, name, offset_in(self.builder.source(), name));
    }

    /// The class that `self`, `static` or `parent` means.
    pub(super) fn relative_class(&mut self, written: &str) -> Option<ExprId> {
        Some(match written {
            "self" => self.class.map_or(ExprId::UNKNOWN, |class| class.own),
            "parent" => self.class.map_or(ExprId::UNKNOWN, |class| class.parent),
            "static" | "$this" => self.builder.expr(Expr::SelfType(self.builder.scope())),
            _ => return None,
        })
    }

    /// A class by its name, with a reference of some kind unless it is named relatively.
    pub(super) fn class_named(&mut self, written: &str, kind: ReferenceKind) -> ExprId {
        self.relative_class(written).unwrap_or_else(|| {
            let class = self.path(written, Space::TYPE);
            self.refer(kind, class, written);
            class
        })
    }

    /// What stands before `::` or after `instanceof`: a class, or a value that gives one.
    pub(super) fn class_operand(&mut self, node: Node<'t>) -> ExprId {
        if is_name(node) {
            self.class_named(node.text(), ReferenceKind::Type)
        } else {
            self.lower(node)
        }
    }

    /// A type by its name, in a declaration or in a doc comment.
    pub(super) fn type_named(&mut self, written: &str) -> ExprId {
        let kind = match written {
            "null" | "NULL" | "void" | "never" => Literal::Null,
            "bool" | "boolean" | "true" | "false" => Literal::Bool,
            "int" | "integer" => Literal::Integer,
            "float" | "double" | "numeric" | "number" => Literal::Float,
            "string" | "scalar" | "resource" => Literal::String,
            "array" | "iterable" | "list" | "non-empty-array" | "non-empty-list" => {
                return self.builder.expr(Expr::ArrayOf(ExprId::UNKNOWN));
            }
            "mixed" | "object" | "callable" | "" => return ExprId::UNKNOWN,
            _ if written.contains('-') || self.doc_aliases.contains(&written) => {
                return ExprId::UNKNOWN;
            }
            _ => return self.class_named(written, ReferenceKind::Type),
        };
        self.builder.literal(kind, "")
    }

    /// The type of a declaration. A doc comment can say more than the language, so it comes first.
    pub(super) fn declared(
        &mut self,
        native: Option<Node<'t>>,
        doc: Option<&str>,
    ) -> Option<ExprId> {
        let native = native.map(|node| self.spelled_type(node.text()));
        let doc = doc.map(|text| self.spelled_type(text));
        let known = [doc, native].into_iter().flatten().filter(|&ty| ty != ExprId::UNKNOWN);
        known.min_by_key(|&ty| self.is_bare_array(ty))
    }

    /// Whether a type says that a value is an array, and not what is in it.
    pub(super) fn is_bare_array(&self, ty: ExprId) -> bool {
        self.builder.facts()[ty] == Expr::ArrayOf(ExprId::UNKNOWN)
    }
}

pub(super) fn is_name(node: Node<'_>) -> bool {
    matches!(node.kind(), "name" | "qualified_name" | "relative_name" | "relative_scope")
}

pub(super) fn last_part(name: &str) -> &str {
    name.rsplit('\\').next().unwrap_or(name)
}
