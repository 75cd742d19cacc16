//! Methods, constructors, operators, properties and fields.
//!
//! An extension method is a member of its static class that has a receiver: its `ty` is the type
//! of the `this` parameter, which is not among its parameters.

use codeweft_facts::{
    Expr, ExprId, Meaning, Parameter, ParameterKind, Receiver, ReferenceKind, Space, Span,
    SymbolFlags, SymbolId, SymbolKind,
};

use super::headers::{has_modifier, header_start};
use super::{Lowering, OPERAND, initial_value, operands, parts, word};
use crate::builder::Nesting;
use crate::syntax::Node;

/// The name under which constructors are bound.
pub(super) const CONSTRUCTOR: &str = "<init>";

/// The name spaces of a field or property. A call passes over one that cannot hold a delegate.
pub(super) fn data_space(declaration: Node<'_>) -> Space {
    match declaration.field("type").map(Node::kind) {
        Some("predefined_type" | "array_type" | "tuple_type") => Space::VALUE,
        _ => OPERAND,
    }
}

impl Lowering<'_, '_> {
    /// Lowers anything with parameters and one body. `block` is the `extension` around it.
    pub(super) fn method(&mut self, node: Node<'_>, block: Option<Node<'_>>) {
        let named = node.field("name").or(node.child("operator"));
        let Some(named) = named else { return self.statements(node) };
        let written = |field| node.field(field).map_or("", Node::text);
        let (kind, name) = match node.kind() {
            "constructor_declaration" => (SymbolKind::Constructor, word(named).to_owned()),
            "local_function_statement" => (SymbolKind::Function, word(named).to_owned()),
            "destructor_declaration" => (SymbolKind::Method, format!("~{}", word(named))),
            "operator_declaration" => {
                (SymbolKind::Method, format!("operator{}", written("operator")))
            }
            "conversion_operator_declaration" => {
                (SymbolKind::Method, format!("operator {}", written("type")))
            }
            _ => (SymbolKind::Method, word(named).to_owned()),
        };
        let id = self.declare(kind, node, &name, named.start());
        let is_static = has_modifier(node, "static");
        let bound_as = match kind {
            SymbolKind::Constructor if is_static => "<static>",
            SymbolKind::Constructor => CONSTRUCTOR,
            _ if node.child("implicit").is_some() => "<implicit>",
            _ => &name,
        };
        self.bind_member(node, id, bound_as, Space::METHOD);
        self.set_member_flags(node, id, node.field("body").is_some());

        let first = node.field("parameters").and_then(|list| parts(list).next());
        let this = first.filter(|&it| has_modifier(it, "this"));
        let this =
            this.or(block.filter(|_| !is_static).and_then(|it| it.child("receiver_parameter")));
        let receiver = match kind {
            SymbolKind::Function => Receiver::None,
            _ if is_static && this.is_none() => Receiver::Type,
            _ => Receiver::Instance,
        };
        let function = self.builder.open_function(Some(id), receiver);
        let mut generics = block.map(|block| self.type_parameters(block)).unwrap_or_default();
        generics.extend(self.type_parameters(node));
        let returns = node.field("returns").or(node.field("type")).map(|ty| self.ty(ty));
        let function = self.builder.function_mut(function);
        (function.generics, function.returns) = (generics, returns);
        function.is_async = has_modifier(node, "async");
        if let Some(this) = this {
            let ty = self.declared_type(this);
            self.builder.symbol_mut(id).ty = ty;
            this.field("name").into_iter().for_each(|name| self.bind_variable(name, ty, None));
        }
        self.parameters(node.field("parameters"));
        node.child("constructor_initializer").into_iter().for_each(|it| self.delegation(it));
        self.body(node.field("body"));
        self.builder.close_function();
        self.builder.close_symbol(node.end());
    }

    /// Binds a member, unless it can only be reached through the interface that it names.
    fn bind_member(&mut self, node: Node<'_>, id: SymbolId, name: &str, space: Space) {
        if let Some(interface) =
            node.child("explicit_interface_specifier").and_then(|it| parts(it).next())
        {
            self.ty(interface);
        } else {
            let name = self.builder.intern(name);
            self.builder.bind(name, space, 0, Meaning::Symbol(id));
        }
    }

    fn set_member_flags(&mut self, node: Node<'_>, id: SymbolId, has_body: bool) {
        let facts = self.builder.facts();
        let is_in_interface =
            facts[id].parent.is_some_and(|it| facts[it].kind == SymbolKind::Interface);
        let is_open = is_in_interface
            || ["virtual", "abstract", "override"].iter().any(|it| has_modifier(node, it));
        self.builder.symbol_mut(id).flags.set(SymbolFlags::FINAL, !is_open);
        if !has_body && is_in_interface {
            self.builder.symbol_mut(id).flags |= SymbolFlags::ABSTRACT;
        } else if !has_body && has_modifier(node, "partial") {
            self.builder.symbol_mut(id).flags |= SymbolFlags::DECLARATION;
        }
    }

    /// Lowers `: this(x)` or `: base(x)`.
    fn delegation(&mut self, node: Node<'_>) {
        let Some(keyword) = node.child("this").or(node.child("base")) else { return };
        let callee = self.expression(keyword);
        let call = self
            .with_arguments(node.child("argument_list"), |builder, it| builder.call(callee, it));
        self.builder.reference_as(ReferenceKind::Call, call, keyword.text(), keyword.start());
    }

    pub(super) fn parameters(&mut self, list: Option<Node<'_>>) {
        let Some(list) = list else { return };
        for node in parts(list).filter(|it| it.kind() == "parameter" && !has_modifier(*it, "this"))
        {
            self.attributes(node);
            let declared = self.declared_type(node);
            let default = initial_value(node).map(|it| self.expression_as(it, declared));
            self.parameter(node, ParameterKind::Positional, declared, default);
        }
        // A `params` parameter has no node of its own.
        if let Some(whole) = self.declared_type(list) {
            let item = self.builder.expr(Expr::Element(whole));
            self.parameter(list, ParameterKind::Rest, Some(item), None);
        }
    }

    pub(super) fn parameter(
        &mut self,
        node: Node<'_>,
        kind: ParameterKind,
        declared: Option<ExprId>,
        default: Option<ExprId>,
    ) {
        let name = self.builder.intern(word(node.field("name").unwrap_or(node)));
        self.builder.parameter(Parameter { name, kind, declared, default });
    }

    /// Lowers the block, the `=> value` or the bare value of the current function.
    pub(super) fn body(&mut self, body: Option<Node<'_>>) {
        match body {
            Some(block) if block.kind() == "block" => self.statements(block),
            Some(arrow) if arrow.kind() == "arrow_expression_clause" => {
                self.result(operands(arrow).next())
            }
            value => self.result(value),
        }
    }

    /// Lowers a property, an indexer or an event with accessors.
    pub(super) fn property(&mut self, node: Node<'_>, block: Option<Node<'_>>) {
        let Some(named) = node.field("name").or(node.child("this")) else {
            return self.statements(node);
        };
        let name = if named.kind() == "this" { "this[]" } else { word(named) };
        let id = self.declare(SymbolKind::Property, node, name, named.start());
        self.bind_member(node, id, name, data_space(node));
        let accessors = node.field("accessors").into_iter().flat_map(parts);
        let has_body =
            node.field("value").is_some() || accessors.clone().any(|it| it.field("body").is_some());
        self.set_member_flags(node, id, has_body);

        // Only an indexer and an extension's property have more to them than a type.
        let this = block.and_then(|it| it.child("receiver_parameter"));
        let is_function = this.is_some() || named.kind() == "this";
        let receiver =
            if has_modifier(node, "static") { Receiver::Type } else { Receiver::Instance };
        let function = self.builder.open_function(is_function.then_some(id), receiver);
        self.builder.function_mut(function).generics =
            block.map(|it| self.type_parameters(it)).unwrap_or_default();
        let ty = self.declared_type(node);
        self.builder.function_mut(function).returns = ty;
        if let Some(this) = this {
            let subject = self.declared_type(this);
            self.builder.symbol_mut(id).ty = subject;
            this.field("name").into_iter().for_each(|name| self.bind_variable(name, subject, None));
        } else if !is_function {
            self.builder.symbol_mut(id).ty = ty;
        }
        self.parameters(node.field("parameters"));
        for accessor in accessors {
            let Some(body) = accessor.field("body") else { continue };
            self.scoped(|it| {
                if accessor.field("name").is_some_and(|name| name.text() != "get") {
                    let value = it.builder.intern("value");
                    it.builder.bind_local(value, 0, ty, None);
                }
                it.body(Some(body));
            });
        }
        self.body(node.field("value"));
        self.builder.close_function();
        self.builder.close_symbol(node.end());
    }

    /// Lowers `int a = 1, b;`. The first name's symbol spans the modifiers and the type.
    pub(super) fn fields(&mut self, node: Node<'_>) {
        let Some(declaration) = node.child("variable_declaration") else { return };
        let is_constant = has_modifier(node, "const")
            || has_modifier(node, "static") && has_modifier(node, "readonly");
        let kind = if is_constant { SymbolKind::Constant } else { SymbolKind::Field };
        let type_end = declaration.field("type").map_or(declaration.start(), Node::end);
        let prefix = self.builder.text(Span::new(header_start(node), type_end));
        let mut first = None;
        for declarator in parts(declaration).filter(|it| it.kind() == "variable_declarator") {
            let Some(name) = declarator.field("name") else { continue };
            let id = match first {
                None => self.declare(kind, node, word(name), name.start()),
                Some(first) => self.declare_like(first, name),
            };
            if first.is_none() {
                self.builder.symbol_mut(id).ty = self.declared_type(declaration);
                first = Some(id);
            }
            self.builder.set_signature_text(id, &format!("{prefix} {}", name.text()), name.end());
            self.builder.bind_symbol(id, data_space(declaration));
            let ty = self.builder.facts()[id].ty;
            let value = initial_value(declarator)
                .map(|value| self.scoped(|it| it.expression_as(value, ty)));
            self.builder.symbol_mut(id).value = value;
            self.builder.close_symbol(declarator.end());
        }
    }

    fn declare_like(&mut self, model: SymbolId, name: Node<'_>) -> SymbolId {
        let model = &self.builder.facts()[model];
        let (kind, shared) = (model.kind, (model.visibility, model.flags, model.ty));
        let text = self.builder.intern(word(name));
        let id = self.builder.open_symbol(kind, text, name.start(), name.start());
        let symbol = self.builder.symbol_mut(id);
        (symbol.visibility, symbol.flags, symbol.ty) = shared;
        id
    }

    /// Lowers `extension(T receiver) { ... }`, whose members belong to the class around it.
    pub(super) fn extension_block(&mut self, block: Node<'_>) {
        for member in block.child("extension_body").into_iter().flat_map(parts) {
            match member.kind() {
                "property_declaration" | "indexer_declaration" => {
                    self.property(member, Some(block))
                }
                _ => self.method(member, Some(block)),
            }
        }
    }
}
