//! Functions, initializers, subscripts, enumeration cases and closures.

use codeweft_facts::{
    Expr, ExprId, Id, Literal, Parameter, ParameterKind, Receiver, ScopeKind, Space, Span, StrId,
    SymbolFlags, SymbolId, SymbolKind,
};

use super::declarations::is_static;
use super::types::{is_type, result_in};
use super::{Lowering, after, between_commas, word};
use crate::syntax::Node;

/// No closure has more parameters that go by `$0`, `$1` and so on.
const MAX_SHORTHANDS: u32 = 32;

impl Lowering<'_, '_> {
    pub(super) fn function(&mut self, node: Node<'_>) {
        let is_member = matches!(self.scope_kind(), ScopeKind::Members(_));
        let (kind, name) = match node.kind() {
            "init_declaration" => (SymbolKind::Constructor, node.child("init")),
            "deinit_declaration" => (SymbolKind::Method, node.child("deinit")),
            "subscript_declaration" => (SymbolKind::Property, node.child("subscript")),
            "macro_declaration" => (SymbolKind::Macro, node.child("simple_identifier")),
            _ => (
                if is_member { SymbolKind::Method } else { SymbolKind::Function },
                node.field("name"),
            ),
        };
        let Some(name) = name else { return self.statements(node) };
        let space = match kind {
            SymbolKind::Macro => Space::MACRO | Space::TYPE,
            _ if self.is_local() => Space::METHOD | Space::VALUE,
            _ => Space::METHOD,
        };
        let id = self.declare(kind, node, word(name), name.start());
        self.builder.bind_symbol(id, space);
        let is_named_as_test = kind == SymbolKind::Method
            && word(name).starts_with("test")
            && node.child("parameter").is_none();
        self.builder.symbol_mut(id).flags.set(SymbolFlags::TEST_NAME, is_named_as_test);

        let function = self.builder.open_function(Some(id), self.receiver(node));
        self.builder.function_mut(function).generics = self.type_parameters(node);
        let inputs: Vec<Node<'_>> = node
            .children()
            .skip_while(|it| it.kind() != "(")
            .skip(1)
            .take_while(|it| it.kind() != ")")
            .collect();
        between_commas(&inputs)
            .for_each(|run| self.declared_parameter(run, kind != SymbolKind::Property));
        let returns = result_in(node).map(|ty| self.ty(ty));
        // A function that writes no result has none, whatever its last expression is.
        let nothing = self.builder.literal(Literal::Null, "");
        let function = self.builder.function_mut(function);
        (function.returns, function.is_async) =
            (returns.or(Some(nothing)), node.child("async").is_some());
        node.field("body").into_iter().for_each(|body| self.body(body));
        node.child("computed_property").into_iter().for_each(|it| self.accessors(it, returns));
        self.builder.close_function();
        self.builder.close_symbol(node.end());
    }

    /// What the code of a declaration in the current scope is called on.
    pub(super) fn receiver(&self, node: Node<'_>) -> Receiver {
        match self.scope_kind() {
            ScopeKind::Members(_) if is_static(node) => Receiver::Type,
            ScopeKind::Members(_) => Receiver::Instance,
            _ => Receiver::None,
        }
    }

    /// Lowers `label name: Type = default`. Only in a subscript is a lone name no label.
    fn declared_parameter(&mut self, run: &[Node<'_>], names_are_labels: bool) {
        let Some(&node) = run.iter().find(|it| it.kind() == "parameter") else { return };
        let names: Vec<&str> =
            node.children().filter(|it| it.kind() == "simple_identifier").map(word).collect();
        let label = match names[..] {
            [label, _] if label != "_" => label,
            [name] if name != "_" && names_are_labels => name,
            _ => "",
        };
        let is_autoclosure =
            node.child("parameter_modifiers").is_some_and(|it| it.text().contains("@autoclosure"));
        let whole = self.declared_type(node);
        let declared = match whole.map(|ty| self.builder.facts()[ty]) {
            Some(Expr::Lambda(function)) if is_autoclosure => {
                self.builder.facts()[function].returns
            }
            _ => whole,
        };
        let default = after(run.iter().copied(), "=").map(|it| self.expression_as(it, declared));
        let kind = if node.child("...").is_some() {
            ParameterKind::Rest
        } else {
            ParameterKind::Positional
        };
        let label = self.builder.intern(label);
        let value = self.add_parameter(label, kind, declared, default);
        let name = self.builder.intern(names.last().unwrap_or(&"_"));
        self.builder.bind_local(name, node.end(), whole.filter(|_| is_autoclosure), Some(value));
    }

    /// Adds a parameter to the current function without binding its label, and gives its value.
    pub(super) fn add_parameter(
        &mut self,
        label: StrId,
        kind: ParameterKind,
        declared: Option<ExprId>,
        default: Option<ExprId>,
    ) -> ExprId {
        let Some(function) = self.builder.function() else { return ExprId::UNKNOWN };
        let parameters = &mut self.builder.function_mut(function).parameters;
        let position = parameters.len() as u32;
        parameters.push(Parameter { name: label, kind, declared, default });
        self.builder.expr(Expr::Parameter { function, position })
    }

    /// Lowers the braces of the current function, which returns their only expression.
    pub(super) fn body(&mut self, braces: Node<'_>) {
        let expected = self.result_type();
        if let Some(value) = self.block(braces.children(), expected) {
            self.builder.returned(value);
        }
    }

    /// What the current function declares that it returns, or what a closure's place expects.
    pub(super) fn result_type(&mut self) -> Option<ExprId> {
        let function = self.builder.function()?;
        self.builder.facts()[function].returns.or_else(|| {
            let call = self.builder.expr(Expr::Lambda(function));
            Some(self.builder.expr(Expr::Expected { call, position: 0 }))
        })
    }

    /// Gives a struct the parameters of the initializer that the compiler may write for it.
    pub(super) fn memberwise_initializer(&mut self, owner: SymbolId) {
        let members = self.builder.facts().symbols.items()[owner.index()..].iter();
        let fields = members.filter(|it| {
            it.parent == Some(owner)
                && it.kind == SymbolKind::Field
                && !it.flags.contains(SymbolFlags::STATIC)
        });
        let fields: Vec<_> = fields.map(|it| (it.name, it.ty, it.value)).collect();
        self.builder.open_function(Some(owner), Receiver::None);
        for (name, ty, value) in fields {
            let declared = ty.or_else(|| value.map(|it| self.builder.expr(Expr::TypeOf(it))));
            self.add_parameter(name, ParameterKind::Positional, declared, value);
        }
        self.builder.close_function();
    }

    /// Lowers `case a(Int), b = 1`.
    pub(super) fn cases(&mut self, node: Node<'_>) {
        let children: Vec<Node<'_>> =
            node.children().skip_while(|it| it.kind() != "case").skip(1).collect();
        for (position, run) in between_commas(&children).enumerate() {
            let (name, end) = (run[0], run[run.len() - 1].end());
            let id = self.declare(
                SymbolKind::Variant,
                if position == 0 { node } else { name },
                word(name),
                name.start(),
            );
            let written = self.builder.text(Span::new(name.start(), end));
            self.builder.set_signature_text(id, &format!("case {written}"), end);
            let payload = run.iter().find(|it| it.kind() == "enum_type_parameters");
            let space = if payload.is_some() { Space::VALUE | Space::METHOD } else { Space::VALUE };
            self.builder.bind_symbol(id, space);
            payload.into_iter().for_each(|&it| self.payload(id, it));
            self.builder.close_symbol(end);
        }
    }

    fn payload(&mut self, variant: SymbolId, list: Node<'_>) {
        self.builder.open_function(Some(variant), Receiver::None);
        let items: Vec<Node<'_>> =
            list.children().filter(|it| !matches!(it.kind(), "(" | ")")).collect();
        for run in between_commas(&items) {
            let label = self.builder.intern(if run[0].kind() == "simple_identifier" {
                word(run[0])
            } else {
                ""
            });
            let declared = run.iter().copied().find(is_type).map(|ty| self.ty(ty));
            let default =
                after(run.iter().copied(), "=").map(|it| self.expression_as(it, declared));
            self.add_parameter(label, ParameterKind::Positional, declared, default);
        }
        self.builder.close_function();
    }

    pub(super) fn closure(&mut self, node: Node<'_>, mut returns: Option<ExprId>) -> ExprId {
        let function = self.builder.open_function(None, Receiver::None);
        for capture in node.child("capture_list").into_iter().flat_map(Node::named_children) {
            if let Some((name, value)) = capture.field("name").zip(capture.field("value")) {
                let (name, value) = (self.builder.intern(word(name)), self.expression(value));
                self.builder.bind_local(name, capture.end(), None, Some(value));
            }
        }
        if let Some(signature) = node.child("lambda_function_type") {
            let list = signature.child("lambda_function_type_parameters");
            for parameter in list.into_iter().flat_map(Node::named_children) {
                let declared = self.declared_type(parameter);
                let value =
                    self.add_parameter(StrId::EMPTY, ParameterKind::Positional, declared, None);
                let name =
                    parameter.children().filter(|it| it.kind() == "simple_identifier").last();
                let name = self.builder.intern(name.map_or("_", word));
                self.builder.bind_local(name, parameter.end(), None, Some(value));
            }
            returns = result_in(signature).map(|ty| self.ty(ty)).or(returns);
        }
        self.builder.function_mut(function).returns = returns;
        self.body(node);
        self.builder.close_function();
        self.builder.expr(Expr::Lambda(function))
    }

    /// The value of `$0` and its kin, which give the current closure its parameters.
    pub(super) fn shorthand(&mut self, position: u32) -> ExprId {
        let is_closure = |&it: &_| {
            self.builder.facts().functions[it].symbol.is_none() && position < MAX_SHORTHANDS
        };
        let Some(function) = self.builder.function().filter(is_closure) else {
            return ExprId::UNKNOWN;
        };
        while self.builder.facts()[function].parameters.len() <= position as usize {
            self.add_parameter(StrId::EMPTY, ParameterKind::Positional, None, None);
        }
        self.builder.expr(Expr::Parameter { function, position })
    }
}
