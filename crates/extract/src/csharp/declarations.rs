//! Classes, structs, records, interfaces, enums and delegates.

use codeweft_facts::{
    Base, Expr, ExprId, Meaning, ParameterKind, Receiver, ReferenceKind, ScopeId, ScopeKind, Space,
    Span, SymbolFlags, SymbolKind,
};

use super::headers::header_start;
use super::members::{CONSTRUCTOR, data_space};
use super::types::with_arity;
use super::{Lowering, parts, word};
use crate::syntax::Node;

impl Lowering<'_, '_> {
    pub(super) fn type_declaration(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return self.statements(node) };
        let kind = match node.kind() {
            "interface_declaration" => SymbolKind::Interface,
            "enum_declaration" => SymbolKind::Enum,
            _ if node.child("struct").is_some() => SymbolKind::Struct,
            _ => SymbolKind::Class,
        };
        let outer = self.builder.scope();
        let id = self.declare(kind, node, word(name), name.start());
        let header = self.builder.open_scope(ScopeKind::Block);
        let generics = self.type_parameters(node);
        let bound_as = self.builder.intern(&with_arity(word(name), generics.len()));
        self.builder.bind_in(outer, bound_as, Space::TYPE, 0, Meaning::Symbol(id));
        self.builder.symbol_mut(id).generics = generics;

        let members = self.builder.open_scope(ScopeKind::Members(id));
        let bases = node.child("base_list").filter(|_| kind != SymbolKind::Enum);
        match node.child("parameter_list") {
            Some(_) if node.kind() == "delegate_declaration" => self.invoke_method(node),
            Some(list) => self.primary_constructor(node, name, list, header),
            None => {}
        }
        self.builder.switch_scope(header);
        bases.into_iter().for_each(|bases| self.supertypes(kind, bases));
        self.builder.switch_scope(members);
        parts(node)
            .filter(|it| it.kind() == "ERROR")
            .chain(node.field("body"))
            .for_each(|it| self.statements(it));
        self.builder.switch_scope(outer);
        self.builder.close_symbol(node.end());
    }

    fn supertypes(&mut self, kind: SymbolKind, list: Node<'_>) {
        for (position, base) in parts(list).enumerate() {
            let Some(name) = self.type_name(base.field("type").unwrap_or(base), false) else {
                continue;
            };
            // Only the convention for interfaces' names says what the first of a class's is.
            let is_interface = name
                .text
                .strip_prefix('I')
                .is_some_and(|rest| rest.starts_with(char::is_uppercase));
            let implemented = match kind {
                SymbolKind::Interface => false,
                SymbolKind::Class => position > 0 || is_interface,
                _ => true,
            };
            self.builder
                .symbol_mut(self.builder.owner())
                .bases
                .push(Base { ty: name.ty, implemented });
            let kind = if implemented { ReferenceKind::Implement } else { ReferenceKind::Inherit };
            self.builder.reference_as(kind, name.bare, name.text, name.at);
        }
    }

    /// A delegate's `Invoke` has no text that an edge could lead to, so it is only a typed name.
    fn invoke_method(&mut self, node: Node<'_>) {
        let function = self.builder.open_function(None, Receiver::None);
        self.builder.function_mut(function).returns = self.declared_type(node);
        self.parameters(node.field("parameters"));
        self.builder.close_function();
        let declared = Some(self.builder.expr(Expr::Lambda(function)));
        let name = self.builder.intern("Invoke");
        self.builder.bind(name, Space::METHOD, 0, Meaning::Local { declared, value: None });
    }

    /// The parameters are properties of a record, and elsewhere variables that members hide.
    fn primary_constructor(
        &mut self,
        node: Node<'_>,
        name: Node<'_>,
        list: Node<'_>,
        header: ScopeId,
    ) {
        let text = self.builder.intern(word(name));
        let id =
            self.builder.open_symbol(SymbolKind::Constructor, text, name.start(), name.start());
        self.builder.symbol_mut(id).flags = SymbolFlags::IMPLICIT;
        self.builder.set_signature(id, Span::new(name.start(), list.end()));
        let bound_as = self.builder.intern(CONSTRUCTOR);
        self.builder.bind(bound_as, Space::METHOD, 0, Meaning::Symbol(id));
        let function = self.builder.open_function(Some(id), Receiver::Instance);
        self.parameters(Some(list));
        let end = self.call_parent_constructor(node).unwrap_or(list.end());
        self.builder.close_function();
        self.builder.close_symbol(end);

        let parameters = self.builder.facts()[function].parameters.clone();
        let mut written = parts(list).filter(|it| it.kind() == "parameter");
        for (position, parameter) in (0..).zip(parameters) {
            let written = written.next().filter(|_| parameter.kind == ParameterKind::Positional);
            if let Some(written) = written.filter(|_| node.kind() == "record_declaration") {
                self.positional_property(written, parameter.declared);
            } else {
                let value = Some(self.builder.expr(Expr::Parameter { function, position }));
                self.builder.bind_in(
                    header,
                    parameter.name,
                    Space::VALUE,
                    0,
                    Meaning::Local { declared: None, value },
                );
            }
        }
    }

    /// Lowers the `Parent(x)` among a type's bases, and gives its end.
    fn call_parent_constructor(&mut self, node: Node<'_>) -> Option<u32> {
        let bases = node.child("base_list")?;
        let arguments =
            bases.child("primary_constructor_base_type").unwrap_or(bases).child("argument_list")?;
        let parent = self.builder.expr(Expr::Super(self.builder.scope()));
        let call = self.with_arguments(Some(arguments), |builder, it| builder.call(parent, it));
        self.builder.reference_as(ReferenceKind::Call, call, "base", arguments.start());
        Some(arguments.end())
    }

    fn positional_property(&mut self, node: Node<'_>, ty: Option<ExprId>) {
        let Some(name) = node.field("name") else { return };
        let text = self.builder.intern(word(name));
        let id = self.builder.open_symbol(SymbolKind::Property, text, node.start(), name.start());
        self.builder.symbol_mut(id).ty = ty;
        self.builder.set_signature(id, Span::new(header_start(node), name.end()));
        self.builder.bind_symbol(id, data_space(node));
        self.builder.close_symbol(node.end());
    }

    pub(super) fn enum_member(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return };
        let id = self.declare(SymbolKind::Variant, node, word(name), name.start());
        self.builder.bind_symbol(id, Space::VALUE);
        self.maybe_expression(node.field("value"));
        self.builder.close_symbol(node.end());
    }
}
