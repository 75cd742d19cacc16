//! Methods, values, extensions and type definitions.

use codeweft_facts::{
    Expr, ExprId, Meaning, Parameter, ParameterKind, Receiver, ReferenceKind, ScopeId, ScopeKind,
    Space, Span, SymbolFlags, SymbolId, SymbolKind, Visibility,
};

use super::{Lowering, named_field, named_fields};
use crate::jvm::{self, CONSTRUCTOR, identifier, plain_parameter};
use crate::syntax::Node;

/// No real method has more parameter lists.
const MAX_LISTS: usize = 16;

/// What makes the methods in a body extensions.
#[derive(Clone, Copy)]
pub(super) struct Extension {
    /// The scope that gains them.
    pub(super) scope: ScopeId,
    pub(super) receiver: ExprId,
}

pub(super) fn has_modifier(definition: Node<'_>, word: &str) -> bool {
    let modifiers = definition.child("modifiers").into_iter().flat_map(Node::children);
    modifiers.chain(definition.children()).any(|modifier| modifier.kind() == word)
}

pub(super) fn is_implicit(list: &Node<'_>) -> bool {
    list.child("implicit").or_else(|| list.child("using")).is_some()
}

/// Where the signature of a definition ends.
pub(super) fn header_end(definition: Node<'_>) -> u32 {
    let body = definition.child("=").or_else(|| definition.field("body"));
    body.map_or(definition.end(), Node::start)
}

impl<'t> Lowering<'t, '_> {
    /// Starts the symbol of a definition.
    pub(super) fn declare(
        &mut self,
        kind: SymbolKind,
        node: Node<'t>,
        name: (&str, u32),
    ) -> SymbolId {
        let id = jvm::declare(self.builder, self.tree, kind, node, name);
        let start =
            node.children().find(|it| it.kind() != "annotation").map_or(name.1, Node::start);
        let end = if kind == SymbolKind::TypeAlias { node.end() } else { header_end(node) };
        self.builder.set_signature(id, Span::new(start, end.max(start)));
        let access = node.child("modifiers").and_then(|it| it.child("access_modifier"));
        let is_top_level =
            matches!(self.builder.facts()[self.builder.scope()].kind, ScopeKind::Module(_));
        self.builder.symbol_mut(id).visibility = match access.map(Node::text) {
            Some("private" | "private[this]") if !is_top_level => Visibility::Private,
            Some(text) if text.starts_with("private") => Visibility::Package,
            Some(_) => Visibility::Protected,
            None => Visibility::Public,
        };
        if node.kind().ends_with("_declaration") || has_modifier(node, "abstract") {
            self.builder.symbol_mut(id).flags |= SymbolFlags::ABSTRACT;
        }
        for annotation in node.children().filter(|child| child.kind() == "annotation") {
            let Some(name) = annotation.field("name") else { continue };
            let (class, at) = self.class_type(name);
            self.builder.reference(ReferenceKind::Decorate, class, at);
            let arguments = annotation.field("arguments").map(|list| self.arguments(list));
            let applied = arguments.map_or(class, |it| self.builder.construct(class, &it));
            jvm::annotate(self.builder, id, applied);
        }
        id
    }

    pub(super) fn function(&mut self, node: Node<'t>, extension: Option<Extension>) {
        let Some(name) = node.field("name") else { return };
        let facts = self.builder.facts();
        let is_constructor = name.text() == "this";
        let (kind, text) = match facts[self.builder.owner()].kind.is_type() {
            true if is_constructor => {
                (SymbolKind::Constructor, &facts[facts[self.builder.owner()].name])
            }
            true if extension.is_some() => (SymbolKind::Method, identifier(name)),
            _ => (
                jvm::kind_here(self.builder, SymbolKind::Method, SymbolKind::Function),
                identifier(name),
            ),
        };
        let text = text.to_owned();
        let id = self.declare(kind, node, (&text, name.start()));
        let symbol = self.builder.symbol_mut(id);
        symbol.flags.set(SymbolFlags::TEST_NAME, text.starts_with("test"));
        symbol.extends = extension.map(|it| it.receiver);
        let bound_as = self.builder.intern(if is_constructor { CONSTRUCTOR } else { &text });
        self.builder.bind(bound_as, Space::METHOD, 0, Meaning::Symbol(id));
        if let Some(Extension { scope, .. }) = extension {
            self.builder.bind_in(scope, bound_as, Space::EXTENSION, 0, Meaning::Symbol(id));
        }
        let receiver =
            if kind == SymbolKind::Function { Receiver::None } else { Receiver::Instance };
        let function = self.builder.open_function(Some(id), receiver);
        self.builder.function_mut(function).generics = self.type_parameters(node);
        self.parameters_and_body(node);
        self.builder.close_symbol(node.end());
    }

    /// Lowers the rest of the current function, and closes it.
    fn parameters_and_body(&mut self, node: Node<'t>) {
        let mut explicit_lists = 0;
        for list in node.children().filter(|child| child.kind() == "parameters").take(MAX_LISTS) {
            if is_implicit(&list) {
                self.bind_parameters(list);
                continue;
            }
            if let Some(outer) = self.builder.function().filter(|_| explicit_lists > 0) {
                let inner = self.builder.open_function(None, Receiver::None);
                self.builder.function_mut(outer).returns =
                    Some(self.builder.expr(Expr::Lambda(inner)));
            }
            explicit_lists += 1;
            for written in list.named_children() {
                let parameter = self.parameter(written);
                self.builder.parameter(parameter);
            }
        }
        if let Some(function) = self.builder.function() {
            self.builder.function_mut(function).returns = self.type_field(node, "return_type");
        }
        if let Some(body) = node.field("body") {
            let value = self.whole(Some(body));
            self.builder.returned(value);
        }
        (0..explicit_lists.max(1)).for_each(|_| self.builder.close_function());
    }

    pub(super) fn parameter(&mut self, node: Node<'t>) -> Parameter {
        let name = self.builder.intern(node.field("name").map_or("", identifier));
        let mut parameter = plain_parameter(name, self.type_field(node, "type"));
        if node.child("repeated_parameter_type").is_some() {
            parameter.kind = ParameterKind::Rest;
        }
        parameter.default = node.field("default_value").map(|value| self.whole(Some(value)));
        if let (Some(value), Some(ty)) = (parameter.default, parameter.declared) {
            self.builder.expect_type(value, ty);
        }
        parameter
    }

    /// Binds the names of parameters that no call passes. Returns the type of the first.
    fn bind_parameters(&mut self, list: Node<'t>) -> Option<ExprId> {
        let mut first = None;
        for written in list.named_children() {
            if written.kind() == "parameter" {
                let Parameter { name, declared, .. } = self.parameter(written);
                self.builder.bind_local(name, 0, declared, None);
                first = first.or(declared);
            } else {
                self.ty(written);
            }
        }
        first
    }

    pub(super) fn extension(&mut self, node: Node<'t>) {
        let scope = self.builder.scope();
        self.scoped(|it| {
            it.type_parameters(node);
            let mut receiver = None;
            for list in node.fields("parameters") {
                let first = it.bind_parameters(list);
                receiver = receiver.or(first.filter(|_| !is_implicit(&list)));
            }
            let extension = receiver.map(|receiver| Extension { scope, receiver });
            named_fields(node, "body").for_each(|member| it.member(member, extension));
        });
    }

    /// Lowers one statement of a body whose methods may be extensions.
    pub(super) fn member(&mut self, node: Node<'t>, extension: Option<Extension>) {
        if extension.is_some() && node.kind().starts_with("function_de") {
            self.function(node, extension);
        } else {
            self.whole(Some(node));
        }
    }

    pub(super) fn variables(&mut self, node: Node<'t>) {
        let patterns = named_fields(node, "pattern").chain(named_fields(node, "name"));
        let patterns: Vec<Node<'t>> = patterns
            .flat_map(|it| {
                if it.kind() == "identifiers" { it.named_children().collect() } else { vec![it] }
            })
            .collect();
        let is_local = jvm::is_local(self.builder);
        let mut shared = None;
        for pattern in patterns {
            let is_name = matches!(pattern.kind(), "identifier" | "operator_identifier");
            let kind = jvm::kind_here(self.builder, SymbolKind::Field, SymbolKind::Variable);
            let name = (identifier(pattern), pattern.start());
            let id = (is_name && !is_local).then(|| self.declare(kind, node, name));
            let (ty, value) = *shared.get_or_insert_with(|| {
                (self.type_field(node, "type"), node.field("value").map(|it| self.whole(Some(it))))
            });
            if let Some(id) = id {
                if let (Some(value), Some(ty)) = (value, ty) {
                    self.builder.expect_type(value, ty);
                }
                let symbol = self.builder.symbol_mut(id);
                (symbol.ty, symbol.value) = (ty, value);
                self.builder.bind_symbol(id, Space::VALUE);
                self.builder.close_symbol(node.end());
            } else if is_name {
                let name = self.builder.intern(name.0);
                self.builder.bind_local(name, 0, ty, value);
            } else {
                self.pattern(pattern, value.unwrap_or(ExprId::UNKNOWN));
            }
        }
    }

    /// A given instance: an object if it has a body of members, and otherwise a value.
    pub(super) fn given(&mut self, node: Node<'t>) {
        let written = named_field(node, "return_type");
        let class = written.map_or("", |it| it.field("type").unwrap_or(it).text());
        let name = node
            .field("name")
            .map_or_else(|| format!("given_{class}"), |it| identifier(it).to_owned());
        let name = (name.as_str(), node.field("name").unwrap_or(node).start());
        if node.field("body").is_some_and(|body| body.kind().ends_with("template_body")) {
            return self.named_class(node, name);
        }
        let kind = jvm::kind_here(self.builder, SymbolKind::Field, SymbolKind::Variable);
        let id = self.declare(kind, node, name);
        self.builder.bind_symbol(id, Space::VALUE);
        self.scoped(|it| {
            it.type_parameters(node);
            it.given_parameters(node);
            let (ty, value) = (it.type_field(node, "return_type"), it.whole(node.field("body")));
            it.builder.expect_type(value, ty.unwrap_or(ExprId::UNKNOWN));
            it.builder.symbol_mut(id).ty = ty;
        });
        self.builder.close_symbol(node.end());
    }

    pub(super) fn given_parameters(&mut self, node: Node<'t>) {
        for list in
            node.children().filter(|it| matches!(it.kind(), "parameters" | "given_conditional"))
        {
            self.bind_parameters(list);
        }
    }

    /// An alias, or an abstract type, which stands for its upper bound.
    pub(super) fn type_definition(&mut self, node: Node<'t>) {
        let Some(name) = node.field("name") else { return };
        let id = self.declare(SymbolKind::TypeAlias, node, (identifier(name), name.start()));
        self.builder.bind_symbol(id, Space::TYPE);
        self.scoped(|it| {
            it.builder.symbol_mut(id).generics = it.type_parameters(node);
            let bound = node.child("upper_bound").and_then(|bound| it.type_field(bound, "type"));
            it.builder.symbol_mut(id).ty = it.type_field(node, "type").or(bound);
        });
        self.builder.close_symbol(node.end());
    }
}
