//! Packages, imports and exports.

use codeweft_facts::{ExprId, Meaning, ReferenceKind, ScopeId, ScopeKind, Space, Span, SymbolKind};

use super::Lowering;
use crate::jvm::{self, QUALIFIER, identifier};
use crate::syntax::Node;

/// No real package has a longer name, and each clause stores all of it.
const MAX_PACKAGE_BYTES: usize = 1_000;

impl<'t> Lowering<'t, '_> {
    pub(super) fn package(&mut self, node: Node<'t>) {
        let Some(written) = node.field("name") else { return };
        let name = written.text().replace(['`', ' '], "");
        let Some(body) = node.field("body") else {
            if node.kind() == "package_clause" {
                self.enter_package(&name);
            }
            return;
        };
        let id = jvm::declare(
            self.builder,
            self.tree,
            SymbolKind::Module,
            node,
            (&name, written.start()),
        );
        self.builder.set_signature(id, Span::new(node.start(), body.start()));
        self.builder.open_scope(ScopeKind::Module(id));
        self.statements(body);
        self.builder.close_scope();
        self.builder.close_symbol(node.end());
    }

    /// Follows a package clause. The package of an earlier one stays visible.
    fn enter_package(&mut self, name: &str) {
        if !self.package.is_empty() {
            let outer = self.builder.module(&self.package);
            self.builder.glob(ScopeId::FILE, outer);
            self.package.push('.');
        }
        self.package.push_str(name);
        self.package.truncate(self.package.floor_char_boundary(MAX_PACKAGE_BYTES));
        self.builder.set_package(&self.package);
    }

    pub(super) fn import(&mut self, node: Node<'t>) {
        let parts: Vec<Node<'t>> = node.children().skip(1).filter(|it| it.kind() != ".").collect();
        for clause in parts.split(|part| part.kind() == ",") {
            let Some((&last, prefix)) = clause.split_last() else { continue };
            let path =
                prefix.iter().fold(None, |path, &part| Some(self.step(path, part, QUALIFIER)));
            if last.kind() == "namespace_selectors" {
                last.named_children().for_each(|it| self.selector(path, it, prefix.last()));
            } else {
                self.selector(path, last, prefix.last());
            }
        }
    }

    /// One more name of a path.
    pub(super) fn step(&mut self, path: Option<ExprId>, name: Node<'t>, space: Space) -> ExprId {
        match path {
            Some(path) => self.builder.member(path, identifier(name), space),
            None if name.text() == "_root_" => self.builder.module(""),
            None => self.builder.name(identifier(name), name.start(), space),
        }
    }

    fn selector(&mut self, path: Option<ExprId>, selector: Node<'t>, holder: Option<&Node<'t>>) {
        match (selector.kind(), path.zip(holder)) {
            ("namespace_wildcard" | "wildcard", Some((path, holder))) => {
                self.builder.reference(ReferenceKind::Import, path, holder.start());
                self.builder.glob(self.builder.scope(), path);
            }
            (kind, _) if kind.ends_with("identifier") => {
                let name = selector.field("name").unwrap_or(selector);
                let alias = selector.field("alias").unwrap_or(name);
                let target = self.step(path, name, Space::all());
                self.builder.reference(ReferenceKind::Import, target, name.start());
                if alias.kind() != "wildcard" {
                    let alias = self.builder.intern(identifier(alias));
                    self.builder.bind(alias, Space::all(), selector.end(), Meaning::Alias(target));
                }
            }
            _ => {}
        }
    }
}
