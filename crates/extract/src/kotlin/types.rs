//! Types, type parameters and parameters.

use codeweft_facts::{
    Expr, ExprId, GenericId, Literal, Parameter, ParameterKind, Receiver, ReferenceKind, Space,
    StrId,
};

use super::{Lowering, after};
use crate::jvm::{identifier, plain_parameter};
use crate::syntax::Node;

pub(super) fn is_type(node: &Node<'_>) -> bool {
    node.kind().ends_with("_type")
}

impl<'t> Lowering<'t, '_> {
    pub(super) fn ty(&mut self, node: Node<'t>) -> ExprId {
        if !self.builder.descend(node.start()) {
            return ExprId::UNKNOWN;
        }
        let ty = match node.kind() {
            "user_type" | "identifier" => {
                let (ty, at) = self.class_type(node);
                self.builder.reference(ReferenceKind::Type, self.bare(ty), at);
                self.simplified(ty)
            }
            "function_type" => self.function_type(node),
            _ => self.type_in(node).unwrap_or(ExprId::UNKNOWN),
        };
        self.builder.ascend();
        ty
    }

    /// The first type among a node's children.
    pub(super) fn type_in(&mut self, node: Node<'t>) -> Option<ExprId> {
        node.named_children().find(is_type).map(|ty| self.ty(ty))
    }

    /// The type after a node's colon.
    pub(super) fn declared_type(&mut self, node: Node<'t>) -> Option<ExprId> {
        after(node, ":").filter(is_type).map(|ty| self.ty(ty))
    }

    fn bare(&self, ty: ExprId) -> ExprId {
        if let Expr::Apply { base, .. } = self.builder.facts()[ty] { base } else { ty }
    }

    /// Gives arrays and the types without values the forms that Java's have.
    fn simplified(&mut self, ty: ExprId) -> ExprId {
        let facts = self.builder.facts();
        let Expr::Name { name, .. } = facts[self.bare(ty)] else { return ty };
        match (&facts[name], facts[ty]) {
            ("Array", Expr::Apply { arguments, .. }) => {
                let item = facts[arguments][0];
                self.builder.expr(Expr::ArrayOf(item))
            }
            ("Nothing" | "Unit", _) => self.builder.literal(Literal::Null, ""),
            _ => ty,
        }
    }

    /// A named type and the offset of its last name, which gets no reference.
    pub(super) fn class_type(&mut self, node: Node<'t>) -> (ExprId, u32) {
        if node.kind() == "identifier" {
            return (self.builder.name(identifier(node), node.start(), Space::TYPE), node.start());
        }
        let (mut path, mut at, mut arguments) = (None, node.start(), Vec::new());
        for part in node.named_children() {
            if part.kind() == "type_arguments" {
                arguments = self.type_arguments(part);
            } else if part.kind() == "identifier" {
                path = Some(match path {
                    Some(outer) => {
                        self.builder.reference(ReferenceKind::Type, outer, at);
                        self.builder.member(outer, identifier(part), Space::TYPE)
                    }
                    None => self.builder.name(identifier(part), part.start(), Space::TYPE),
                });
                (at, arguments) = (part.start(), Vec::new());
            }
        }
        (self.builder.apply(path.unwrap_or(ExprId::UNKNOWN), &arguments), at)
    }

    pub(super) fn type_arguments(&mut self, node: Node<'t>) -> Vec<ExprId> {
        node.named_children().map(|argument| self.ty(argument)).collect()
    }

    fn function_type(&mut self, node: Node<'t>) -> ExprId {
        let list = node.child("function_type_parameters");
        let receiver = node.child(".").and_then(|_| self.type_in(node));
        let mut parameters = Vec::new();
        for parameter in list.iter().flat_map(|list| list.named_children()) {
            parameters.push(plain_parameter(StrId::EMPTY, Some(self.ty(parameter))));
        }
        if receiver.is_some() {
            let this = plain_parameter(self.builder.intern("this"), receiver);
            parameters.push(Parameter { default: Some(ExprId::UNKNOWN), ..this });
        }
        let returns = after(node, "->").map(|result| self.ty(result));
        let id = self.builder.open_function(None, Receiver::None);
        self.builder.close_function();
        let function = self.builder.function_mut(id);
        (function.parameters, function.returns) = (parameters, returns);
        self.builder.expr(Expr::Lambda(id))
    }

    /// Binds the type parameters of a declaration, with the bounds of its `where` clause.
    pub(super) fn type_parameters(&mut self, declaration: Node<'t>) -> Vec<GenericId> {
        let lists = ["type_parameters", "type_constraints"].map(|kind| declaration.child(kind));
        let entries = lists.into_iter().flatten().flat_map(Node::named_children);
        let mut generics = Vec::new();
        for entry in entries {
            let Some(name) = entry.child("identifier") else { continue };
            let name = self.builder.intern(identifier(name));
            if entry.kind() == "type_parameter" {
                generics.push(self.builder.bind_generic(name));
            }
            let facts = self.builder.facts();
            let Some(&generic) = generics.iter().rfind(|&&it| facts[it].name == name) else {
                continue;
            };
            let mut bounds = Vec::from_iter(facts[generic].bound);
            // `T : Any` only rules out null.
            if after(entry, ":").is_some_and(|bound| !matches!(bound.text(), "Any" | "Any?")) {
                bounds.extend(self.declared_type(entry));
                self.builder.generic_mut(generic).bound = Some(self.builder.both(&bounds));
            }
        }
        generics
    }

    /// Adds the parameters of a declaration to the current function.
    pub(super) fn parameters(&mut self, declaration: Node<'t>) {
        let Some(list) = declaration.child("function_value_parameters") else { return };
        let mut kind = ParameterKind::Positional;
        let mut children = list.children().peekable();
        while let Some(child) = children.next() {
            if child.kind() == "parameter_modifiers" {
                self.annotations(child);
                if child.named_children().any(|modifier| modifier.text() == "vararg") {
                    kind = ParameterKind::Rest;
                }
            } else if child.kind() == "parameter" {
                let default = children.next_if(|it| it.kind() == "=").and_then(|_| children.next());
                let parameter = self.parameter(child, default);
                self.builder.parameter(Parameter { kind, ..parameter });
                kind = ParameterKind::Positional;
            }
        }
    }

    pub(super) fn parameter(&mut self, node: Node<'t>, default: Option<Node<'t>>) -> Parameter {
        let name = self.builder.intern(node.child("identifier").map_or("", identifier));
        let declared = self.declared_type(node);
        let default = default.map(|value| self.lower(value));
        if let (Some(value), Some(ty)) = (default, declared) {
            self.builder.expect_type(value, ty);
        }
        Parameter { default, ..plain_parameter(name, declared) }
    }
}
