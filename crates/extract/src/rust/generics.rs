//! Type parameters and `where` clauses.

use codeweft_facts::{Expr, ExprId, GenericId, ScopeKind, SymbolId};
use ra_ap_parser::SyntaxKind::*;

use super::Lowerer;
use super::tree::Node;

/// No more bounds are added to a type parameter that has this many.
const MAX_BOUNDS: usize = 16;

impl Lowerer<'_, '_> {
    /// Runs `lower` with the type parameters of a type, an alias or an `impl` block in force.
    pub(super) fn with_generics(
        &mut self,
        symbol: SymbolId,
        node: Node<'_>,
        lower: impl FnOnce(&mut Self),
    ) {
        let has_scope = node.child(GENERIC_PARAM_LIST).is_some();
        if has_scope {
            self.builder.open_scope(ScopeKind::Block);
        }
        let outer = self.generics.len();
        self.builder.symbol_mut(symbol).generics = self.declare_generics(node);
        lower(self);
        self.generics.truncate(outer);
        if has_scope {
            self.builder.close_scope();
        }
    }

    /// Binds the type parameters of an item in the current scope, and adds them to those in force.
    pub(super) fn declare_generics(&mut self, item: Node<'_>) -> Vec<GenericId> {
        let mut declared = Vec::new();
        for node in item.list(GENERIC_PARAM_LIST) {
            let Some(name) = node.child(NAME) else { continue };
            let name = self.builder.intern(self.word(name));
            let ty = self.ty_in(node);
            if node.kind() == CONST_PARAM {
                self.builder.bind_local(name, 0, ty, None);
                continue;
            }
            let id = self.builder.bind_generic(name);
            let bound = self.bounds_in(node);
            let generic = self.builder.generic_mut(id);
            (generic.bound, generic.default) = (bound, ty);
            declared.push(id);
        }
        self.generics.extend(&declared);
        for predicate in item.list(WHERE_CLAUSE) {
            self.ty_in(predicate);
            let bound = self.bounds_in(predicate);
            let subject = predicate.ty().and_then(|ty| self.generic_named(self.lone_name(ty)?));
            if let (Some(subject), Some(bound)) = (subject, bound) {
                self.add_bound(subject, bound);
            }
        }
        declared
    }

    /// A method may bound a parameter of its `impl` block. That bound then holds for the whole block,
    /// which can only give meaning to calls that the compiler would refuse.
    fn generic_named(&self, name: &str) -> Option<GenericId> {
        let facts = self.builder.facts();
        // Bounded, since generated code can have any number of parameters and predicates.
        self.generics.iter().rev().take(256).copied().find(|&id| &facts[facts[id].name] == name)
    }

    fn add_bound(&mut self, generic: GenericId, bound: ExprId) {
        let facts = self.builder.facts();
        let mut parts = Vec::new();
        for part in facts[generic].bound.into_iter().chain([bound]) {
            match facts[part] {
                Expr::Both(list) => parts.extend(&facts[list]),
                _ => parts.push(part),
            }
        }
        parts.truncate(MAX_BOUNDS);
        self.builder.generic_mut(generic).bound = Some(self.builder.both(&parts));
    }
}
