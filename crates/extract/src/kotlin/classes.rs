//! Classes, interfaces, enums and objects, with the members that the language implies.

use codeweft_facts::{
    Base, Expr, ExprId, Meaning, ParameterKind, Receiver, ReferenceKind, ScopeId, ScopeKind, Space,
    Span, SymbolFlags, SymbolKind,
};

use super::declarations::has_modifier;
use super::{Lowering, after};
use crate::builder::Builder;
use crate::jvm::{self, CONSTRUCTOR, QUALIFIER, identifier};
use crate::syntax::Node;

/// The name under which a companion is bound, beside its own.
const COMPANION: &str = "<companion>";

fn body_of(node: Node<'_>) -> Option<Node<'_>> {
    node.child("class_body").or_else(|| node.child("enum_class_body"))
}

impl<'t> Lowering<'t, '_> {
    pub(super) fn class(&mut self, node: Node<'t>) {
        let keyword = node.child("object");
        let name = match (node.field("name"), keyword) {
            (Some(name), _) => (identifier(name), name.start()),
            (None, Some(keyword)) => ("Companion", keyword.start()),
            (None, None) => return,
        };
        let kind = if node.child("interface").is_some() || has_modifier(node, "annotation") {
            SymbolKind::Interface
        } else if has_modifier(node, "enum") {
            SymbolKind::Enum
        } else {
            SymbolKind::Class
        };
        let outer = self.builder.scope();
        let id = self.declare(kind, node, name, body_of(node).map_or(node.end(), Node::start));
        self.builder.bind_symbol(id, if keyword.is_some() { QUALIFIER } else { Space::TYPE });
        if node.kind() == "companion_object" {
            let bound_as = self.builder.intern(COMPANION);
            self.builder.bind(bound_as, Space::VALUE, 0, Meaning::Symbol(id));
        }
        let own = self.builder.name(name.0, name.1, Space::TYPE);
        let header = self.builder.open_scope(ScopeKind::Block);
        self.builder.symbol_mut(id).generics = self.type_parameters(node);
        self.builder.open_scope(ScopeKind::Members(id));
        if keyword.is_some() {
            self.builder.symbol_mut(id).flags |= SymbolFlags::STATIC;
            jvm::imply_value(self.builder, "INSTANCE", own);
        } else if kind == SymbolKind::Enum {
            let all = self.builder.expr(Expr::ArrayOf(own));
            jvm::imply_method(self.builder, "valueOf", own);
            jvm::imply_method(self.builder, "values", all);
            jvm::imply_value(self.builder, "entries", all);
        } else if has_modifier(node, "annotation") {
            let package = self.builder.module("java.lang.annotation");
            let ty = self.builder.member(package, "Annotation", Space::TYPE);
            self.builder.symbol_mut(id).bases.push(Base { ty, implemented: true });
        } else if has_modifier(node, "data") {
            let same = self.builder.expr(Expr::SelfType(self.builder.scope()));
            jvm::imply_method(self.builder, "copy", same);
        }
        let constructor =
            node.child("primary_constructor").map(|it| self.primary_constructor(it, name));
        self.class_contents(node, header, constructor);
        self.builder.switch_scope(outer);
        self.builder.close_symbol(node.end());
    }

    /// Lowers a primary constructor and the properties that it declares. Returns its scope.
    fn primary_constructor(&mut self, node: Node<'t>, name: (&str, u32)) -> ScopeId {
        let at = node.child("constructor").map_or(node.start(), Node::start);
        let id = self.declare(SymbolKind::Constructor, node, (name.0, at), node.end());
        let list = node.child("class_parameters");
        let texts: Vec<&str> =
            list.iter().flat_map(|it| it.named_children()).map(Node::text).collect();
        let signature = format!("{}({})", name.0, texts.join(", "));
        self.builder.set_signature_text(id, &signature, node.end());
        let bound_as = self.builder.intern(CONSTRUCTOR);
        self.builder.bind(bound_as, Space::METHOD, 0, Meaning::Symbol(id));
        let function = self.builder.open_function(Some(id), Receiver::Instance);
        let mut properties = Vec::new();
        for written in list.iter().flat_map(|list| list.named_children()) {
            let mut parameter = self.parameter(written, after(written, "="));
            if has_modifier(written, "vararg") {
                parameter.kind = ParameterKind::Rest;
            }
            if written.child("val").or_else(|| written.child("var")).is_some() {
                self.builder.function_mut(function).parameters.push(parameter);
                properties.push((written, parameter));
            } else {
                self.builder.parameter(parameter);
            }
        }
        let scope = self.builder.scope();
        self.builder.close_function();
        self.builder.close_symbol(node.end());
        for (written, parameter) in properties {
            let Some(name) = written.child("identifier") else { continue };
            let end = written.child("=").map_or(written.end(), Node::start);
            let field =
                self.declare(SymbolKind::Field, written, (identifier(name), name.start()), end);
            self.builder.symbol_mut(field).ty = parameter.declared.map(|ty| match parameter.kind {
                ParameterKind::Rest => self.builder.expr(Expr::ArrayOf(ty)),
                _ => ty,
            });
            self.builder.bind_symbol(field, Space::VALUE);
            self.builder.close_symbol(written.end());
        }
        scope
    }

    /// Lowers the supertypes and the body of the current class, whose members' scope is current.
    fn class_contents(&mut self, node: Node<'t>, header: ScopeId, constructor: Option<ScopeId>) {
        let members = self.builder.scope();
        let list = node.child("delegation_specifiers");
        for specifier in list.iter().flat_map(|list| list.named_children()) {
            self.supertype(specifier, header, constructor.unwrap_or(header));
        }
        for member in body_of(node).iter().flat_map(|body| body.named_children()) {
            let is_initialiser = member.kind() == "anonymous_initializer";
            self.builder.switch_scope(constructor.filter(|_| is_initialiser).unwrap_or(members));
            if member.kind() == "property_declaration" {
                self.property(member, constructor);
            } else {
                self.lower(member);
            }
        }
    }

    fn supertype(&mut self, specifier: Node<'t>, header: ScopeId, constructor: ScopeId) {
        let invocation = specifier.child("constructor_invocation");
        let holder = invocation.or_else(|| specifier.child("explicit_delegation"));
        let before = self.builder.text(Span::new(0, specifier.start())).trim_end();
        // A delegate is respelled as one more supertype.
        let is_delegate = before.ends_with("by");
        self.builder.switch_scope(if is_delegate { constructor } else { header });
        let Some(written) = holder.unwrap_or(specifier).child("user_type") else {
            self.type_in(specifier);
            return;
        };
        let (class, at) =
            if is_delegate { self.delegate(written) } else { self.class_type(written) };
        self.builder.switch_scope(constructor);
        let arguments = invocation.and_then(|it| it.child("value_arguments"));
        let is_interface = self.builder.facts()[self.builder.owner()].kind == SymbolKind::Interface;
        if !is_delegate {
            self.builder.add_base(class, arguments.is_none() && !is_interface, at);
        }
        match arguments.map(|list| self.arguments(list)) {
            Some(arguments) => {
                let form = if is_delegate { Builder::call } else { Builder::construct };
                let call = form(self.builder, class, &arguments);
                self.builder.reference(ReferenceKind::Call, call, at);
            }
            None if is_delegate => self.builder.reference(ReferenceKind::Read, class, at),
            None => {}
        }
    }

    /// The value that a dotted name stands for, and the offset of its last part.
    fn delegate(&mut self, path: Node<'t>) -> (ExprId, u32) {
        let mut parts = path.named_children().filter(|part| part.kind() == "identifier");
        let first = parts.next().unwrap_or(path);
        let start = (self.builder.name(identifier(first), first.start(), QUALIFIER), first.start());
        parts.fold(start, |(object, at), part| {
            self.builder.reference(ReferenceKind::Read, object, at);
            let at = part.start();
            (jvm::selection(self.builder, object, identifier(part), at, QUALIFIER), at)
        })
    }

    pub(super) fn object_literal(&mut self, node: Node<'t>) -> ExprId {
        let outer = self.builder.scope();
        let first = node.child("delegation_specifiers").map_or("object", Node::text);
        let name = first.split(['(', '<', ',', ' ']).next().and_then(|it| it.rsplit('.').next());
        let class = jvm::open_anonymous_class(self.builder, name.unwrap_or(first), node.start());
        self.anonymous_contents(node, outer);
        self.builder.cast(ExprId::UNKNOWN, class)
    }

    fn anonymous_contents(&mut self, node: Node<'t>, outer: ScopeId) {
        let id = self.builder.owner();
        let header_end = body_of(node).map_or(node.end(), Node::start);
        self.builder.set_signature(id, Span::new(node.start(), header_end));
        self.builder.open_scope(ScopeKind::Members(id));
        self.class_contents(node, outer, None);
        self.builder.switch_scope(outer);
        self.builder.close_symbol(node.end());
    }

    pub(super) fn enum_entry(&mut self, node: Node<'t>) {
        let Some(name) = node.child("identifier") else { return };
        let (facts, scope, at) = (self.builder.facts(), self.builder.scope(), name.start());
        let class_name = facts[facts[self.builder.owner()].name].to_owned();
        let class = self.builder.name(&class_name, at, Space::TYPE);
        let header_end = body_of(node).map_or(node.end(), Node::start);
        let id = self.declare(SymbolKind::Variant, node, (identifier(name), at), header_end);
        self.builder.bind_symbol(id, Space::VALUE);
        if let Some(arguments) = node.child("value_arguments").map(|list| self.arguments(list)) {
            let value = self.builder.construct(class, &arguments);
            self.builder.reference_as(ReferenceKind::Call, value, identifier(name), at);
        }
        if body_of(node).is_some() {
            jvm::open_anonymous_class(self.builder, &class_name, at);
            let base = Base { ty: class, implemented: false };
            self.builder.symbol_mut(self.builder.owner()).bases.push(base);
            self.anonymous_contents(node, scope);
        }
        self.builder.close_symbol(node.end());
    }
}
