//! Which scope a name belongs to, and what it is there.

use codeweft_facts::{Expr, ExprId, GenericId, Meaning, ScopeId, ScopeKind, StrId, SymbolId};
use ruff_python_ast as ast;

use super::syntax::{is_capitalised, start};
use super::{Lowering, SPACE};

/// What a scope last bound a name to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bound {
    Local,
    /// A variable, constant or field.
    Data(SymbolId),
    /// A `def`, in force from this offset.
    Function(u32),
    /// A class, a type alias or an import.
    Other,
    /// A `TypeVar`, which any later header may take as a type parameter.
    TypeVariable(GenericId),
    TypeParameter,
    /// Declared `global` or `nonlocal`: the name belongs to this scope.
    Outer(ScopeId),
}

impl Lowering<'_, '_> {
    /// The scope in which the current frame binds `name`, and what it is there so far.
    pub(super) fn home(&self, name: StrId) -> (ScopeId, Option<Bound>) {
        match self.names.get(&(self.frame.scope, name)) {
            Some(&Bound::Outer(scope)) => (scope, self.names.get(&(scope, name)).copied()),
            bound => (self.frame.scope, bound.copied()),
        }
    }

    /// Gives `name` a new meaning in the current frame.
    pub(super) fn define(&mut self, name: StrId, from: u32, meaning: Meaning, bound: Bound) {
        if name != StrId::EMPTY {
            let (scope, _) = self.home(name);
            self.out.bind_in(scope, name, SPACE, from, meaning);
            self.names.insert((scope, name), bound);
        }
    }

    pub(super) fn declare_global(&mut self, name: &str) {
        let name = self.out.intern(name);
        if self.frame.scope != ScopeId::FILE {
            self.names.insert((self.frame.scope, name), Bound::Outer(ScopeId::FILE));
        }
    }

    pub(super) fn declare_nonlocal(&mut self, name: &str) {
        let name = self.out.intern(name);
        let facts = self.out.facts();
        let functions = || {
            let outer = self.scopes_from(self.frame.scope).skip(1);
            outer.filter(|&scope| matches!(facts[scope].kind, ScopeKind::Function(_)))
        };
        let binds_it = |&scope: &ScopeId| {
            self.names.get(&(scope, name)).is_some_and(|it| !matches!(it, Bound::Outer(_)))
        };
        // The function around may bind the name only further down.
        let home = functions().find(binds_it).or_else(|| functions().next());
        if let Some(scope) = home {
            self.names.insert((self.frame.scope, name), Bound::Outer(scope));
        }
    }

    /// A name in a type. Annotations may be evaluated late, so one that is not bound yet is looked
    /// up as at the end of the file. A method or field does not hide the type that it is named after.
    pub(super) fn type_name(&mut self, node: &ast::ExprName) -> ExprId {
        let name = self.out.intern(&node.id);
        if self.self_variable == Some(name) {
            return self.self_type();
        }
        let may_be_member = is_capitalised(&node.id);
        let found = self.scopes_from(self.out.scope()).find_map(|scope| {
            let bound = *self.names.get(&(scope, name))?;
            let is_member = matches!(self.out.facts()[scope].kind, ScopeKind::Members(_));
            (!is_member || may_be_member || bound == Bound::Other).then_some((scope, bound))
        });
        let end_of_file = self.out.source().len() as u32;
        let (scope, at) = match found {
            Some((scope, Bound::TypeVariable(variable))) => {
                (self.imply_generic(name, Some(variable)).unwrap_or(scope), start(node))
            }
            Some((scope, _)) => (scope, start(node)),
            None if may_be_member => (self.out.scope(), end_of_file),
            None => (ScopeId::FILE, end_of_file),
        };
        self.out.expr(Expr::Name { name, scope, at, space: SPACE })
    }

    /// What the innermost scope that has bound `name` so far made of it.
    pub(super) fn look_up(&self, name: StrId) -> Option<Bound> {
        self.scopes_from(self.out.scope()).find_map(|scope| self.names.get(&(scope, name)).copied())
    }

    fn scopes_from(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.out.facts()[scope].parent)
    }

    /// The scope of the class's members, if `expr` is the `self` or `cls` of the method around.
    pub(super) fn receiver_members(&self, expr: &ast::Expr) -> Option<ScopeId> {
        let receiver = self.frame.receiver?;
        (expr.as_name_expr()?.id == self.out.facts()[receiver.name]).then_some(receiver.members)
    }

    pub(super) fn self_type(&mut self) -> ExprId {
        self.out.expr(Expr::SelfType(self.out.scope()))
    }
}
