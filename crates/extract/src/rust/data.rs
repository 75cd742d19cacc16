//! Structs, unions and enums, with their fields and variants.

use codeweft_facts::{Receiver, ScopeKind, Space, StrId, SymbolId, SymbolKind, Visibility};
use ra_ap_parser::SyntaxKind::*;

use super::Lowerer;
use super::items::{Header, Place};
use super::tree::Node;
use super::types::parameter;

impl Lowerer<'_, '_> {
    pub(super) fn structure(&mut self, node: Node<'_>, place: Place) {
        let body = node.child(RECORD_FIELD_LIST);
        let space = if body.is_some() { Space::TYPE } else { Space::TYPE | Space::VALUE };
        self.define(self.header(node, SymbolKind::Struct, body, place), space, |this, id| {
            this.with_generics(id, node, |this| this.fields(id, node, Visibility::Private));
        });
    }

    pub(super) fn enumeration(&mut self, node: Node<'_>, place: Place) {
        let body = node.child(VARIANT_LIST);
        self.define(self.header(node, SymbolKind::Enum, body, place), Space::TYPE, |this, id| {
            this.with_generics(id, node, |this| {
                this.builder.open_scope(ScopeKind::Members(id));
                for variant in node.list(VARIANT_LIST).filter(|it| it.kind() == VARIANT) {
                    this.variant(variant);
                }
                this.builder.close_scope();
            });
        });
    }

    fn variant(&mut self, node: Node<'_>) {
        let body = node.child(RECORD_FIELD_LIST);
        let mut header = self.header(node, SymbolKind::Variant, body, Place::Module);
        header.visibility = Visibility::Public;
        self.define(header, Space::TYPE | Space::VALUE, |this, id| {
            if body.or(node.child(TUPLE_FIELD_LIST)).is_some() {
                this.fields(id, node, Visibility::Public);
            }
            if let Some(discriminant) = node.child(CONST_ARG) {
                this.expr(discriminant.nth(0));
            }
        });
    }

    /// Lowers the fields of a struct or variant. One with numbered fields is also a function.
    fn fields(&mut self, owner: SymbolId, node: Node<'_>, visibility: Visibility) {
        self.builder.open_scope(ScopeKind::Members(owner));
        let fields = node.list(RECORD_FIELD_LIST).chain(node.list(TUPLE_FIELD_LIST));
        let mut numbered = Vec::new();
        for field in fields.filter(|it| matches!(it.kind(), RECORD_FIELD | TUPLE_FIELD)) {
            let header = self.header(field, SymbolKind::Field, None, Place::Module);
            let position = (field.kind() == TUPLE_FIELD).then(|| numbered.len().to_string());
            let name = position.as_deref().unwrap_or(header.name);
            self.define(Header { name, visibility, ..header }, Space::FIELD, |this, id| {
                let ty = this.ty_in(field);
                let value = field.child(CONST_ARG).map(|default| this.expr(default.nth(0)));
                let symbol = this.builder.symbol_mut(id);
                (symbol.ty, symbol.value) = (ty, value);
                numbered.extend(position.is_some().then_some(ty));
            });
        }
        if node.child(TUPLE_FIELD_LIST).is_some() {
            self.builder.open_function(Some(owner), Receiver::None);
            for declared in numbered {
                self.builder.parameter(parameter(StrId::EMPTY, declared));
            }
            self.builder.close_function();
        }
        self.builder.close_scope();
    }
}
