//! Calls, instantiations, initializers and lambdas.

use codeweft_facts::{Expr, ExprId, Literal, ParameterKind, Receiver, ReferenceKind, Space};

use super::headers::has_modifier;
use super::{Lowering, OPERAND, operands, parts, word};
use crate::builder::Builder;
use crate::syntax::Node;

impl Lowering<'_, '_> {
    pub(super) fn invocation(&mut self, node: Node<'_>) -> ExprId {
        let (Some(function), arguments) = (node.field("function"), node.field("arguments")) else {
            return ExprId::UNKNOWN;
        };
        if function.text() == "nameof" {
            for named in arguments.into_iter().flat_map(parts).flat_map(parts) {
                self.operand(named, OPERAND | Space::TYPE);
            }
            return self.builder.literal(Literal::String, "");
        }
        // Only a bare name can be a local variable, which is bound as a value whatever it holds.
        let space = if function.field("name").is_some() { Space::METHOD } else { OPERAND };
        let named = self.named(function, space);
        let callee = named.map_or_else(|| self.expression(function), |named| named.0);
        let call = self.with_arguments(arguments, |builder, it| builder.call(callee, it));
        if let Some((_, name)) = named {
            self.builder.reference(ReferenceKind::Call, call, name.start());
        }
        call
    }

    pub(super) fn with_arguments(
        &mut self,
        list: Option<Node<'_>>,
        make: impl FnOnce(&mut Builder<'_>, &[ExprId]) -> ExprId,
    ) -> ExprId {
        self.with_values(list.into_iter().flat_map(parts), make)
    }

    /// Lowers arguments and makes a call of them. Those that have the type of their parameter,
    /// `new()` and `out var x`, are unknown to the call and are lowered after it.
    fn with_values<'t>(
        &mut self,
        written: impl Iterator<Item = Node<'t>>,
        make: impl FnOnce(&mut Builder<'_>, &[ExprId]) -> ExprId,
    ) -> ExprId {
        let (mut arguments, mut waiting) = (Vec::new(), Vec::new());
        for (position, argument) in (0..).zip(written) {
            let is_wrapped = argument.kind() == "argument";
            let inner = operands(argument).last().filter(|_| is_wrapped).unwrap_or(argument);
            let value = if takes_expected_type(inner) {
                waiting.push((position, inner));
                ExprId::UNKNOWN
            } else {
                self.expression(inner)
            };
            if argument.child("out").is_some() {
                self.builder.reclassify(value, ReferenceKind::Write);
            }
            arguments.push(self.labelled(argument.field("name").filter(|_| is_wrapped), value));
        }
        let call = make(self.builder, &arguments);
        for (position, value) in waiting {
            let expected = self.builder.expr(Expr::Expected { call, position });
            self.expression_as(value, Some(expected));
        }
        call
    }

    pub(super) fn labelled(&mut self, label: Option<Node<'_>>, value: ExprId) -> ExprId {
        let Some(label) = label else { return value };
        let name = self.builder.intern(word(label));
        self.builder.expr(Expr::Keyword { name, value })
    }

    /// Lowers `new T(x) { ... }`, or `new(x) { ... }` of the type that is expected.
    pub(super) fn instantiation(&mut self, node: Node<'_>, expected: Option<ExprId>) -> ExprId {
        let written = node.field("type");
        let name = written.and_then(|ty| self.type_name(ty, false));
        let (class, text, at) = match (name, written) {
            (Some(name), _) => (name.ty, name.text, name.at),
            (None, Some(ty)) => (self.ty(ty), ty.text(), ty.start()),
            (None, None) => (expected.unwrap_or(ExprId::UNKNOWN), "new", node.start()),
        };
        let instance = self.with_arguments(node.child("argument_list"), |builder, it| {
            builder.construct(class, it)
        });
        self.builder.reference_as(ReferenceKind::Call, instance, text, at);
        node.child("initializer_expression")
            .into_iter()
            .for_each(|it| self.initializer(it, instance));
        instance
    }

    /// Lowers the braces that set the members of `object` or add items to it.
    pub(super) fn initializer(&mut self, node: Node<'_>, object: ExprId) {
        for item in parts(node) {
            let (place, value) = match item.kind() {
                "assignment_expression" => (item.field("left"), item.field("right")),
                "with_initializer" => (parts(item).next(), operands(item).last()),
                _ if node.kind() == "with_expression" => continue,
                _ => {
                    self.added_item(item, object);
                    continue;
                }
            };
            let place = match place {
                Some(name) if name.kind() == "identifier" => {
                    let member = self.builder.member(object, word(name), Space::VALUE);
                    self.builder.reference(ReferenceKind::Write, member, name.start());
                    member
                }
                Some(index) => self.indexed(object, index),
                None => ExprId::UNKNOWN,
            };
            let expected = self.builder.expr(Expr::TypeOf(place));
            if let Some(value) = value {
                self.expression_as(value, Some(expected));
            }
        }
    }

    /// An item of a collection's initializer is the argument of an `Add`; in braces, its arguments.
    fn added_item(&mut self, item: Node<'_>, collection: ExprId) {
        let add = self.builder.member(collection, "Add", Space::METHOD);
        let make = |builder: &mut Builder<'_>, arguments: &[ExprId]| builder.call(add, arguments);
        match item.kind() {
            "initializer_expression" => self.with_values(parts(item), make),
            _ => self.with_values(std::iter::once(item), make),
        };
    }

    pub(super) fn anonymous_object(&mut self, node: Node<'_>) -> ExprId {
        let (mut members, mut label) = (Vec::new(), None);
        let mut children = node.children().peekable();
        while let Some(child) = children.next() {
            if children.peek().is_some_and(|next| next.kind() == "=") {
                label = Some(child);
            } else if child.is_named() || child.kind() == "this" {
                let value = self.expression(child);
                let name = label.take().or(implied_name(child));
                members.push((name, self.builder.expr(Expr::TypeOf(value))));
            }
        }
        self.object_type(&members)
    }

    pub(super) fn tuple(&mut self, node: Node<'_>, expected: Option<ExprId>) -> ExprId {
        let whole = expected.map(|ty| self.builder.cast(ExprId::UNKNOWN, ty));
        let mut items = Vec::new();
        for (position, argument) in (0..).zip(parts(node)) {
            let Some(written) = operands(argument).last() else { continue };
            let part = whole.map(|of| self.builder.expr(Expr::Nth { of, position }));
            let expected = part.map(|part| self.builder.expr(Expr::TypeOf(part)));
            let value = self.expression_as(written, expected);
            let name = argument.field("name").or(implied_name(written));
            items.push((name, self.builder.expr(Expr::TypeOf(value))));
        }
        let ty = self.tuple_type(&items);
        self.builder.cast(ExprId::UNKNOWN, ty)
    }

    pub(super) fn lambda(&mut self, node: Node<'_>) -> ExprId {
        let function = self.builder.open_function(None, Receiver::None);
        let returns = self.declared_type(node);
        let lambda = self.builder.function_mut(function);
        (lambda.returns, lambda.is_async) = (returns, has_modifier(node, "async"));
        self.parameters(node.child("parameter_list"));
        for name in parts(node).filter(|it| it.kind() == "implicit_parameter") {
            self.parameter(name, ParameterKind::Positional, None, None);
        }
        self.body(node.field("body").or(node.child("block")));
        self.builder.close_function();
        self.builder.expr(Expr::Lambda(function))
    }
}

fn takes_expected_type(value: Node<'_>) -> bool {
    match value.kind() {
        "declaration_expression" => value.child("implicit_type").is_some(),
        "implicit_object_creation_expression" => true,
        "collection_expression" => {
            let first = parts(value).flat_map(parts).flat_map(parts).next();
            first.is_some_and(|it| it.kind() == "implicit_object_creation_expression")
        }
        _ => false,
    }
}

/// The name that an item of a tuple or an anonymous object takes from its value.
fn implied_name(value: Node<'_>) -> Option<Node<'_>> {
    match value.kind() {
        "identifier" => Some(value),
        "member_access_expression" => value.field("name"),
        _ => None,
    }
}
