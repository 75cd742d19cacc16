//! Types as they are written, and type parameters.

use codeweft_facts::{
    Expr, ExprId, GenericId, Literal, Meaning, ParameterKind, Receiver, ReferenceKind, ScopeKind,
    Space, StrId,
};

use super::source::UNIT;
use super::{Lowering, word};
use crate::builder::Nesting;
use crate::syntax::Node;

/// Whether a node spells a type. The grammar's fields do not reliably say.
pub(super) fn is_type(node: &Node<'_>) -> bool {
    node.kind().ends_with("_type")
        || matches!(node.kind(), "metatype" | "type_parameter_pack" | "type_pack_expansion")
}

/// The type that a node has among its children, or in its annotation.
pub(super) fn type_in(node: Node<'_>) -> Option<Node<'_>> {
    node.child("type_annotation").unwrap_or(node).children().find(is_type)
}

/// The type after the arrow of a signature.
pub(super) fn result_in(node: Node<'_>) -> Option<Node<'_>> {
    node.children().skip_while(|it| it.kind() != "->").find(is_type)
}

/// The constraints of a declaration's `where` clause: a parameter's name, and the node.
pub(super) fn constraints(declaration: Node<'_>) -> impl Iterator<Item = (&str, Node<'_>)> {
    let clauses = declaration.child("type_constraints").into_iter().flat_map(Node::named_children);
    clauses
        .flat_map(Node::named_children)
        .filter_map(|it| Some((it.named_children().next()?.text(), it)))
}

impl Lowering<'_, '_> {
    pub(super) fn ty(&mut self, node: Node<'_>) -> ExprId {
        self.nested(node.start(), |it| it.spelled(node)).unwrap_or(ExprId::UNKNOWN)
    }

    pub(super) fn declared_type(&mut self, node: Node<'_>) -> Option<ExprId> {
        type_in(node).map(|ty| self.ty(ty))
    }

    fn spelled(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "user_type" => return self.type_name(node, ReferenceKind::Type),
            "function_type" => return self.function_type(node),
            "tuple_type" => {
                let typed = |it: Node<'_>| self.declared_type(it).unwrap_or(ExprId::UNKNOWN);
                let types: Vec<ExprId> = node.named_children().map(typed).collect();
                let labels = node.named_children().map(|it| it.child("simple_identifier"));
                return self.tuple_type(labels, &types);
            }
            _ => {}
        }
        let parts: Vec<ExprId> = node.children().filter(is_type).map(|it| self.ty(it)).collect();
        match (node.kind(), &parts[..]) {
            ("array_type", &[item]) => self.builder.expr(Expr::ArrayOf(item)),
            ("dictionary_type", &[key, value]) => self.builder.expr(Expr::Map { key, value }),
            ("metatype", &[instance]) => self.builder.expr(Expr::ClassOf(instance)),
            ("bracket_qualified_type", _) => ExprId::UNKNOWN,
            _ => self.builder.both(&parts),
        }
    }

    /// Lowers `A.B<C>`. The reference to its last name is of the given kind.
    pub(super) fn type_name(&mut self, node: Node<'_>, last_kind: ReferenceKind) -> ExprId {
        let last =
            node.children().filter(|it| it.kind() == "type_identifier").last().map(Node::start);
        let mut ty = None;
        for part in node.named_children() {
            ty = Some(match (ty, word(part)) {
                (Some(base), _) if part.kind() == "type_arguments" => {
                    let arguments: Vec<ExprId> =
                        part.named_children().map(|it| self.ty(it)).collect();
                    self.builder.apply(base, &arguments)
                }
                (Some(instance), "Type" | "Protocol") => self.builder.expr(Expr::ClassOf(instance)),
                (None, "Self") => self.builder.expr(Expr::SelfType(self.builder.scope())),
                (None, "Void" | "Never" | UNIT) => self.builder.literal(Literal::Null, ""),
                (None, "Any") => ExprId::UNKNOWN,
                (holder, name) => {
                    let named = match holder {
                        Some(holder) => self.builder.member(holder, name, Space::TYPE),
                        None => self.builder.name(name, part.start(), Space::TYPE),
                    };
                    let kind =
                        if Some(part.start()) == last { last_kind } else { ReferenceKind::Type };
                    self.builder.reference(kind, named, part.start());
                    named
                }
            });
        }
        ty.unwrap_or(ExprId::UNKNOWN)
    }

    /// A tuple type, which has its labelled items as members too.
    pub(super) fn tuple_type<'t>(
        &mut self,
        labels: impl Iterator<Item = Option<Node<'t>>>,
        types: &[ExprId],
    ) -> ExprId {
        let tuple = match types {
            [] => return self.builder.literal(Literal::Null, ""),
            [only] => return *only,
            _ => self.builder.tuple(types),
        };
        let labelled: Vec<_> =
            labels.zip(types).filter_map(|(label, &ty)| Some((label?, ty))).collect();
        if labelled.is_empty() {
            return tuple;
        }
        let scope = self.builder.open_scope(ScopeKind::Object);
        for (label, ty) in labelled {
            let name = self.builder.intern(word(label));
            self.builder.bind_local(name, 0, Some(ty), None);
        }
        self.builder.close_scope();
        let members = self.builder.expr(Expr::Object(scope));
        self.builder.both(&[tuple, members])
    }

    fn function_type(&mut self, node: Node<'_>) -> ExprId {
        let function = self.builder.open_function(None, Receiver::None);
        let inputs = node.children().find(is_type).filter(|it| it.kind() == "tuple_type");
        for input in inputs.into_iter().flat_map(Node::named_children) {
            let declared = self.declared_type(input);
            self.add_parameter(StrId::EMPTY, ParameterKind::Positional, declared, None);
        }
        self.builder.function_mut(function).returns = result_in(node).map(|ty| self.ty(ty));
        self.builder.close_function();
        self.builder.expr(Expr::Lambda(function))
    }

    /// The value that stands for a type itself.
    pub(super) fn metatype_value(&mut self, ty: ExprId) -> ExprId {
        let class = self.builder.expr(Expr::ClassOf(ty));
        self.builder.cast(ExprId::UNKNOWN, class)
    }

    /// Binds the type parameters of a declaration in the current scope, with their constraints.
    pub(super) fn type_parameters(&mut self, declaration: Node<'_>) -> Vec<GenericId> {
        let list = declaration.child("type_parameters").into_iter().flat_map(Node::named_children);
        let mut bound = Vec::new();
        for parameter in list.filter(|it| it.kind() == "type_parameter") {
            let Some(name) =
                parameter.child("type_identifier").or(parameter.child("type_parameter_pack"))
            else {
                continue;
            };
            let name = word(name).trim_start_matches("each ");
            let id = self.builder.intern(name);
            bound.push((name, parameter, self.builder.bind_generic(id)));
        }
        for &(name, parameter, generic) in &bound {
            let own = parameter.children().skip_while(|it| it.kind() != ":").find(is_type);
            let further = constraints(declaration).filter(|it| it.0 == name);
            let all = own
                .into_iter()
                .chain(further.filter_map(|it| it.1.children().filter(is_type).last()));
            let bounds: Vec<ExprId> = all.map(|it| self.ty(it)).collect();
            self.builder.generic_mut(generic).bound =
                (!bounds.is_empty()).then(|| self.builder.both(&bounds));
        }
        bound.into_iter().map(|it| it.2).collect()
    }

    /// Makes type parameters members of their type too, which is how its extensions see them.
    pub(super) fn bind_generics_again(&mut self, generics: &[GenericId]) {
        for &generic in generics {
            let name = self.builder.facts()[generic].name;
            self.builder.bind(name, Space::TYPE, 0, Meaning::Generic(generic));
        }
    }
}
