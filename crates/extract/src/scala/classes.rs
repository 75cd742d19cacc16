//! Classes, traits, objects and enums, and the instantiations that may define one.

use codeweft_facts::{
    Base, Expr, ExprId, Meaning, ParameterKind, Receiver, ReferenceKind, ScopeId, ScopeKind, Space,
    Span, SymbolFlags, SymbolKind, Visibility,
};

use super::definitions::{Extension, has_modifier, is_implicit};
use super::{Lowering, named_fields};
use crate::jvm::{self, CONSTRUCTOR, identifier};
use crate::syntax::Node;

/// The supertypes and the argument lists among some nodes, without the nodes that group them.
fn parents<'t>(nodes: impl Iterator<Item = Node<'t>>) -> Vec<Node<'t>> {
    let mut pending: Vec<Node<'t>> = nodes.collect();
    let mut found = Vec::new();
    while let Some(node) = pending.pop() {
        match node.kind() {
            "compound_type" | "applied_constructor_type" | "annotated_type" | "extends_clause" => {
                pending.extend(node.named_children());
            }
            "type_identifier"
            | "stable_type_identifier"
            | "generic_type"
            | "projected_type"
            | "arguments" => found.push(node),
            _ => {}
        }
    }
    found.reverse();
    found
}

impl<'t> Lowering<'t, '_> {
    pub(super) fn class(&mut self, node: Node<'t>) {
        if let Some(name) = node.field("name") {
            self.named_class(node, (identifier(name), name.start()));
        }
    }

    pub(super) fn named_class(&mut self, node: Node<'t>, name: (&str, u32)) {
        let kind = match node.kind() {
            "trait_definition" => SymbolKind::Trait,
            "enum_definition" => SymbolKind::Enum,
            _ => SymbolKind::Class,
        };
        let is_object = matches!(node.kind(), "object_definition" | "given_definition");
        let is_case = node.kind() == "full_enum_case";
        let (outer, holder) =
            (self.builder.scope(), self.builder.facts()[self.builder.owner()].name);
        let id = self.declare(kind, node, name);
        self.builder.symbol_mut(id).flags.set(SymbolFlags::STATIC, is_object);
        self.builder.bind_symbol(id, if is_object { Space::VALUE } else { Space::TYPE });
        let own = self.builder.name(name.0, name.1, Space::TYPE);
        let header = self.builder.open_scope(ScopeKind::Block);
        self.builder.symbol_mut(id).generics = self.type_parameters(node);
        self.given_parameters(node);
        let members = self.builder.open_scope(ScopeKind::Members(id));
        if kind == SymbolKind::Enum {
            let all = self.builder.expr(Expr::ArrayOf(own));
            jvm::imply_method(self.builder, "valueOf", own);
            jvm::imply_value(self.builder, "values", all);
        } else if !is_object && (is_case || has_modifier(node, "case")) {
            let same = self.builder.expr(Expr::SelfType(members));
            jvm::imply_method(self.builder, "copy", same);
        }
        let first_parameter = self.primary_constructor(node, name);
        let written = parents(node.field("extend").into_iter().chain(node.fields("return_type")));
        if is_case && written.is_empty() {
            let ty = self.builder.expr(Expr::Name {
                name: holder,
                scope: outer,
                at: name.1,
                space: Space::TYPE,
            });
            self.builder.symbol_mut(id).bases.push(Base { ty, implemented: false });
        }
        self.supertypes(&written, header);
        let receiver = first_parameter.filter(|_| has_modifier(node, "implicit"));
        let extension = receiver.map(|receiver| Extension { scope: outer, receiver });
        for member in named_fields(node, "body").flat_map(Node::named_children) {
            self.member(member, extension);
        }
        self.builder.switch_scope(outer);
        self.builder.close_symbol(node.end());
    }

    /// Lowers a class's parameters, which are its fields too. Returns the type of the first.
    fn primary_constructor(&mut self, class: Node<'t>, name: (&str, u32)) -> Option<ExprId> {
        let first = class.field("class_parameters")?;
        let is_case = class.kind() == "full_enum_case" || has_modifier(class, "case");
        let mut parameters = Vec::new();
        for list in class.fields("class_parameters") {
            for written in list.named_children() {
                let Some(name) = written.field("name") else { continue };
                let id = self.declare(SymbolKind::Field, written, (identifier(name), name.start()));
                let parameter = self.parameter(written);
                self.builder.symbol_mut(id).ty =
                    parameter.declared.map(|ty| match parameter.kind {
                        ParameterKind::Rest => self.builder.expr(Expr::ArrayOf(ty)),
                        _ => ty,
                    });
                if !is_case && !has_modifier(written, "val") && !has_modifier(written, "var") {
                    self.builder.symbol_mut(id).visibility = Visibility::Private;
                }
                self.builder.bind_symbol(id, Space::VALUE);
                self.builder.close_symbol(written.end());
                if list.start() == first.start() && !is_implicit(&list) {
                    parameters.push(parameter);
                }
            }
        }
        let (text, bound_as) = (self.builder.intern(name.0), self.builder.intern(CONSTRUCTOR));
        let id = self.builder.open_symbol(SymbolKind::Constructor, text, name.1, name.1);
        self.builder.set_signature(id, Span::new(name.1, first.end()));
        self.builder.bind(bound_as, Space::METHOD, 0, Meaning::Symbol(id));
        let function = self.builder.open_function(Some(id), Receiver::Instance);
        self.builder.close_function();
        self.builder.close_symbol(first.end());
        let receiver = parameters.first().and_then(|parameter| parameter.declared);
        self.builder.function_mut(function).parameters = parameters;
        receiver
    }

    /// Gives the current class its supertypes, whose names are looked up from `header`.
    fn supertypes(&mut self, written: &[Node<'t>], header: ScopeId) {
        let mut uncalled = None;
        for &node in written {
            if node.kind() != "arguments" {
                let members = self.builder.switch_scope(header);
                let (class, at) = self.class_type(node);
                self.builder.switch_scope(members);
                self.builder.add_base(class, false, at);
                uncalled = Some((class, at));
                continue;
            }
            let arguments = self.arguments(node);
            if let Some((class, at)) = uncalled.take() {
                let call = self.builder.construct(class, &arguments);
                self.builder.reference(ReferenceKind::Call, call, at);
            }
        }
        self.builder.symbol_mut(self.builder.owner()).bases.reverse();
    }

    pub(super) fn enum_case(&mut self, node: Node<'t>) {
        let Some(name) = node.field("name") else { return };
        let id = self.declare(SymbolKind::Variant, node, (identifier(name), name.start()));
        self.builder.bind_symbol(id, Space::VALUE);
        self.construction(&parents(node.field("extend").into_iter()));
        self.builder.close_symbol(node.end());
    }

    /// `self: Other =>`, which lets the body use the members of another type.
    pub(super) fn self_type(&mut self, node: Node<'t>) {
        let mut parts = vec![self.builder.expr(Expr::SelfType(self.builder.scope()))];
        let members = self.builder.scope();
        let header = self.builder.facts()[members].parent.unwrap_or(members);
        for written in node.named_children().skip(1) {
            self.builder.switch_scope(header);
            let ty = self.ty(written);
            self.builder.switch_scope(members);
            let value = self.builder.cast(ExprId::UNKNOWN, ty);
            self.builder.glob(members, value);
            parts.push(ty);
        }
        if let Some(alias) = node.child("identifier").filter(|alias| alias.text() != "this") {
            let (name, ty) = (self.builder.intern(identifier(alias)), self.builder.both(&parts));
            self.builder.bind_in(
                header,
                name,
                Space::VALUE,
                0,
                Meaning::Local { declared: Some(ty), value: None },
            );
        }
    }

    /// `new`.
    pub(super) fn instance(&mut self, node: Node<'t>) -> ExprId {
        let (written, body) = (parents(node.named_children()), node.child("template_body"));
        if body.is_none() && written.iter().filter(|it| it.kind() != "arguments").count() == 1 {
            return self.construction(&written);
        }
        let first = written.first().map_or("Object", |it| it.field("type").unwrap_or(*it).text());
        let name = first.rsplit('.').next().unwrap_or(first);
        let outer = self.builder.scope();
        let class = jvm::open_anonymous_class(self.builder, name, node.start());
        let id = self.builder.owner();
        self.builder
            .set_signature(id, Span::new(node.start(), body.map_or(node.end(), Node::start)));
        self.supertypes(&written, outer);
        self.builder.open_scope(ScopeKind::Members(id));
        body.into_iter().for_each(|body| _ = self.statements(body));
        self.builder.switch_scope(outer);
        self.builder.close_symbol(node.end());
        self.builder.cast(ExprId::UNKNOWN, class)
    }

    /// A call of a constructor, given as a type and its argument lists.
    fn construction(&mut self, written: &[Node<'t>]) -> ExprId {
        let Some(&first) = written.first() else { return ExprId::UNKNOWN };
        let (class, at) = self.class_type(first);
        let lists = written.iter().filter(|it| it.kind() == "arguments");
        let lists: Vec<Vec<ExprId>> = lists.map(|&list| self.arguments(list)).collect();
        let call = self.builder.construct(class, lists.first().map_or(&[], Vec::as_slice));
        self.builder.reference(ReferenceKind::Call, call, at);
        call
    }
}
