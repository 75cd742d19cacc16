//! Types and type parameters.

use codeweft_facts::{Expr, ExprId, GenericId, Literal, Receiver, ReferenceKind, Space, StrId};

use super::{Lowering, named_field};
use crate::jvm::{QUALIFIER, identifier, plain_parameter};
use crate::syntax::Node;

impl<'t> Lowering<'t, '_> {
    pub(super) fn ty(&mut self, node: Node<'t>) -> ExprId {
        if !self.builder.descend(node.start()) {
            return ExprId::UNKNOWN;
        }
        let ty = match node.kind() {
            "type_identifier" if matches!(node.text(), "Unit" | "Nothing" | "Null") => {
                self.builder.literal(Literal::Null, "")
            }
            "type_identifier" | "stable_type_identifier" | "generic_type" | "projected_type" => {
                let (ty, at) = self.class_type(node);
                let bare =
                    if let Expr::Apply { base, .. } = self.builder.facts()[ty] { base } else { ty };
                self.builder.reference(ReferenceKind::Type, bare, at);
                ty
            }
            "singleton_type" if node.text().starts_with("this.") => {
                self.builder.expr(Expr::SelfType(self.builder.scope()))
            }
            "singleton_type" => {
                let path = node.named_children().next().map(|path| self.path(path, QUALIFIER).0);
                self.builder.expr(Expr::TypeOf(path.unwrap_or(ExprId::UNKNOWN)))
            }
            "function_type" => self.function_type(node),
            "tuple_type" => match &self.types_in(node)[..] {
                &[only] => only,
                items => self.builder.tuple(items),
            },
            "compound_type" => {
                let mut parts = self.types_in(node);
                parts.retain(|&part| part != ExprId::UNKNOWN);
                self.builder.both(&parts)
            }
            "infix_type" => {
                let sides = ["left", "right"]
                    .map(|side| self.type_field(node, side).unwrap_or(ExprId::UNKNOWN));
                match node.field("operator").map(Node::text) {
                    Some("|") => self.builder.either(&sides),
                    Some("&") => self.builder.both(&sides),
                    _ => ExprId::UNKNOWN,
                }
            }
            "refinement" | "structural_type" | "annotation" | "arguments" => ExprId::UNKNOWN,
            _ => self.types_in(node).first().copied().unwrap_or(ExprId::UNKNOWN),
        };
        self.builder.ascend();
        ty
    }

    pub(super) fn types_in(&mut self, node: Node<'t>) -> Vec<ExprId> {
        node.named_children().map(|child| self.ty(child)).collect()
    }

    pub(super) fn type_field(&mut self, node: Node<'t>, field: &str) -> Option<ExprId> {
        named_field(node, field).map(|ty| self.ty(ty))
    }

    /// A named type and the offset of its last name, which gets no reference.
    pub(super) fn class_type(&mut self, node: Node<'t>) -> (ExprId, u32) {
        let base = node.field("type").filter(|_| node.kind() == "generic_type").unwrap_or(node);
        let (class, at) = match base.field("selector") {
            Some(selector) => {
                let outer = self.type_field(base, "type");
                (self.step(outer, selector, Space::TYPE), selector.start())
            }
            None => self.path(base, Space::TYPE),
        };
        let arguments = node.field("type_arguments").map(|list| self.types_in(list));
        (self.builder.apply(class, &arguments.unwrap_or_default()), at)
    }

    /// A dotted name whose last part is in `space`, and the offset of that part.
    pub(super) fn path(&mut self, mut node: Node<'t>, space: Space) -> (ExprId, u32) {
        let mut names = Vec::new();
        while node.kind().starts_with("stable_")
            && let (Some(first), Some(last)) =
                (node.named_children().next(), node.named_children().last())
        {
            names.push(last);
            node = first;
        }
        if !node.kind().ends_with("identifier") {
            return (ExprId::UNKNOWN, node.start());
        }
        let (mut path, mut at) = (None, node.start());
        for name in std::iter::once(node).chain(names.iter().rev().copied()) {
            if let Some(outer) = path {
                self.builder.reference(ReferenceKind::Read, outer, at);
            }
            let is_last = names.first().is_none_or(|last| last.start() == name.start());
            path = Some(self.step(path, name, if is_last { space } else { QUALIFIER }));
            at = name.start();
        }
        (path.unwrap_or(ExprId::UNKNOWN), at)
    }

    fn function_type(&mut self, node: Node<'t>) -> ExprId {
        let declared = node.field("parameter_types").map(|list| self.types_in(list));
        let parameters =
            declared.into_iter().flatten().map(|ty| plain_parameter(StrId::EMPTY, Some(ty)));
        let returns = self.type_field(node, "return_type");
        let id = self.builder.open_function(None, Receiver::None);
        self.builder.close_function();
        let function = self.builder.function_mut(id);
        (function.parameters, function.returns) = (parameters.collect(), returns);
        self.builder.expr(Expr::Lambda(id))
    }

    /// Binds the type parameters of a definition.
    pub(super) fn type_parameters(&mut self, definition: Node<'t>) -> Vec<GenericId> {
        let lists = definition.children().filter(|child| child.kind() == "type_parameters");
        let mut generics = Vec::new();
        for entry in lists.flat_map(Node::named_children) {
            let has_variance = entry.kind().ends_with("variant_type_parameter");
            let parts = entry.named_children().filter(|_| has_variance);
            for part in parts.chain((!has_variance).then_some(entry)) {
                match (part.kind(), generics.last()) {
                    ("identifier" | "operator_identifier" | "wildcard", _) => {
                        let name = self.builder.intern(identifier(part));
                        generics.push(self.builder.bind_generic(name));
                    }
                    ("upper_bound", Some(&generic)) => {
                        self.builder.generic_mut(generic).bound = self.type_field(part, "type");
                    }
                    ("context_bound" | "lower_bound", _) => _ = self.type_field(part, "type"),
                    _ => {}
                }
            }
        }
        generics
    }
}
