//! Namespaces and `using` directives.

use codeweft_facts::{Expr, ExprId, Meaning, ReferenceKind, ScopeKind, Space, Span, SymbolKind};

use super::{Lowering, parts, word};
use crate::syntax::Node;

/// No namespace's name has more parts.
const MAX_NAME_PARTS: usize = 32;

impl Lowering<'_, '_> {
    pub(super) fn namespace(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return self.statements(node) };
        let path: Vec<&str> = name.text().split('.').map(str::trim).take(MAX_NAME_PARTS).collect();
        let text = self.builder.intern(&path.join("."));
        let id = self.builder.open_symbol(SymbolKind::Module, text, node.start(), name.start());
        self.builder.set_signature(id, Span::new(node.start(), name.end()));
        let outer = self.builder.scope();
        for _ in path {
            self.builder.open_scope(ScopeKind::Module(id));
        }
        parts(node).filter(|it| it.start() >= name.end()).for_each(|it| self.statement(it));
        self.builder.switch_scope(outer);
        self.builder.close_symbol(node.end());
    }

    pub(super) fn using(&mut self, node: Node<'_>) {
        let Some(target) = parts(node).last() else { return };
        let is_global = node.child("global").is_some();
        let scope = if is_global { self.builder.exports() } else { self.builder.scope() };
        let source = match self.type_name(target, true) {
            Some(name) => {
                self.builder.reference_as(ReferenceKind::Import, name.bare, name.text, name.at);
                name.ty
            }
            None => self.ty(target),
        };
        let Some(alias) = node.field("name") else { return self.builder.glob(scope, source) };
        let name = self.builder.intern(word(alias));
        let meaning = match target.field("name").unwrap_or(target).kind() {
            "identifier" => Meaning::Alias(source),
            _ => self.spelled_type(source),
        };
        self.builder.bind_in(scope, name, Space::TYPE, 0, meaning);
    }

    /// The meaning of a name for a type that is more than a definition, such as `List<int>`.
    fn spelled_type(&mut self, ty: ExprId) -> Meaning {
        let class = self.builder.expr(Expr::ClassOf(ty));
        Meaning::Local { declared: Some(class), value: None }
    }
}
