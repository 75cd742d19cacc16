//! The fields of structs and the methods of interfaces.

use codeweft_facts::{
    ExprId, Meaning, Receiver, ReferenceKind, ScopeId, ScopeKind, Space, SymbolFlags, SymbolKind,
};

use super::Parser;
use crate::tokens::Kind;

impl Parser<'_, '_> {
    /// A scope for members. It is never current, since a member hides no name.
    pub(super) fn member_scope(&mut self, kind: ScopeKind) -> ScopeId {
        let scope = self.builder.open_scope(kind);
        self.builder.close_scope();
        scope
    }

    /// Reads `struct {...}` or `interface {...}` into a scope.
    pub(super) fn members(&mut self, scope: ScopeId) {
        let member = if self.cursor.at("struct") { Self::field } else { Self::interface_element };
        self.cursor.bump();
        self.lines("{", |parser| member(parser, scope));
    }

    fn field(&mut self, scope: ScopeId) {
        let name = self.cursor.position + usize::from(self.cursor.at("*"));
        if self.after_type_name(name).is_some_and(|end| self.is_field_end(end)) {
            self.embedded_field(scope);
        } else {
            self.named_fields(scope);
        }
    }

    fn is_field_end(&self, index: usize) -> bool {
        self.is_statement_end(index) || self.cursor.token_at(index).kind == Kind::String
    }

    fn embedded_field(&mut self, scope: ScopeId) {
        let first = self.cursor.position;
        let is_pointer = self.cursor.eat("*");
        let name = self.cursor.position + if self.cursor.ahead(1, ".") { 2 } else { 0 };
        let base = self.embedded_type(scope);
        let ty = if is_pointer { self.pointer(base) } else { base };
        self.define_field(scope, name, first, |_| ty);
    }

    fn embedded_type(&mut self, scope: ScopeId) -> ExprId {
        let Some(named) = self.type_name() else { return ExprId::UNKNOWN };
        if self.builder.facts()[scope].kind == ScopeKind::Object {
            self.builder.reference(ReferenceKind::Type, named.bare, named.name.start);
            let value = self.builder.cast(ExprId::UNKNOWN, named.ty);
            self.builder.glob(scope, value);
        } else {
            self.builder.add_base(named.ty, false, named.name.start);
        }
        named.ty
    }

    /// Reads `a, b T`. The first field owns the references of the type.
    fn named_fields(&mut self, scope: ScopeId) {
        let mut shared = None;
        for name in self.names() {
            self.define_field(scope, name, name, |parser| {
                *shared.get_or_insert_with(|| parser.ty())
            });
        }
    }

    /// Defines the field whose name is at `name` and whose text starts at `first`. Those of a
    /// nameless struct inside a function are only typed names, as local variables are.
    fn define_field(
        &mut self,
        scope: ScopeId,
        name: usize,
        first: usize,
        read_type: impl FnOnce(&mut Self) -> ExprId,
    ) {
        let is_local = self.builder.function().is_some()
            && self.builder.facts()[scope].kind == ScopeKind::Object;
        let token = *self.cursor.token_at(name);
        let id = (!is_local && !self.cursor.is_at(name, "_"))
            .then(|| self.declare(SymbolKind::Field, token, first));
        let ty = Some(read_type(self));
        let header = self.span_from(self.cursor.token_at(first).start);
        if self.cursor.kind() == Kind::String {
            self.cursor.bump();
        }
        if let Some(id) = id {
            self.builder.symbol_mut(id).ty = ty;
            self.close_variable("", header);
        }
        let meaning = id.map_or(Meaning::Local { declared: ty, value: None }, Meaning::Symbol);
        let name = self.intern(token);
        self.builder.bind_in(scope, name, Space::all(), 0, meaning);
    }

    fn interface_element(&mut self, scope: ScopeId) {
        let first = self.cursor.position;
        if self.is_name(first) && self.follows(first + 1, "(") {
            self.interface_method(scope);
        } else if self.after_type_name(first).is_some_and(|end| self.is_statement_end(end)) {
            self.embedded_type(scope);
        } else {
            self.constraint();
        }
    }

    fn interface_method(&mut self, scope: ScopeId) {
        let first = self.cursor.position;
        let name = self.cursor.bump();
        let id = self.declare(SymbolKind::Method, name, first);
        self.builder.symbol_mut(id).flags = SymbolFlags::ABSTRACT;
        let interned = self.builder.facts()[id].name;
        self.builder.bind_in(scope, interned, Space::all(), 0, Meaning::Symbol(id));
        let function = self.builder.open_function(Some(id), Receiver::Instance);
        self.signature(function);
        self.builder.close_function();
        self.builder.set_signature(id, self.span_from(name.start));
        self.builder.close_symbol(self.cursor.previous_end());
    }
}
