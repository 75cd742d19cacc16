//! Types and bounds.

use codeweft_facts::{
    Expr, ExprId, Parameter, ParameterKind, Receiver, ReferenceKind, Space, StrId,
};
use ra_ap_parser::SyntaxKind::*;

use super::Lowerer;
use super::items::Place;
use super::paths::last_segment;
use super::tree::Node;
use crate::builder::Nesting;

/// A parameter as Rust has them: by position, and with no default.
pub(super) fn parameter(name: StrId, declared: Option<ExprId>) -> Parameter {
    Parameter { name, kind: ParameterKind::Positional, declared, default: None }
}

impl Lowerer<'_, '_> {
    pub(super) fn ty(&mut self, node: Node<'_>) -> ExprId {
        self.nested(node.start(), |this| this.ty_unguarded(node)).unwrap_or(ExprId::UNKNOWN)
    }

    /// The first type among the children of `node`, if there is one.
    pub(super) fn ty_in(&mut self, node: Node<'_>) -> Option<ExprId> {
        node.ty().map(|ty| self.ty(ty))
    }

    fn ty_or_unknown_in(&mut self, node: Node<'_>) -> ExprId {
        self.ty_in(node).unwrap_or(ExprId::UNKNOWN)
    }

    fn ty_unguarded(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            PATH_TYPE => {
                let segment = last_segment(node.nth(0));
                if let Some(parameters) = segment.child(PARENTHESIZED_ARG_LIST) {
                    let is_async = self.word(segment).starts_with("Async");
                    return self.function_type(segment, parameters, is_async);
                }
                let path = self.path(node.nth(0), Space::TYPE);
                self.refer(ReferenceKind::Type, path);
                path.expr
            }
            PTR_TYPE => {
                let (pointer, target) =
                    (self.std_type("prelude", "pointer"), self.ty_or_unknown_in(node));
                self.builder.apply(pointer, &[target])
            }
            REF_TYPE => {
                let target = self.ty_or_unknown_in(node);
                self.builder.expr(Expr::Pointer(target))
            }
            SLICE_TYPE | ARRAY_TYPE => {
                let item = self.ty_or_unknown_in(node);
                if let Some(length) = node.child(CONST_ARG) {
                    self.expr(length.nth(0));
                }
                self.builder.expr(Expr::ArrayOf(item))
            }
            TUPLE_TYPE => {
                self.gather(node.children(), |this, it| Some(this.ty(it)), |b, it| b.tuple(it))
            }
            PAREN_TYPE | FOR_TYPE => self.ty_or_unknown_in(node),
            DYN_TRAIT_TYPE | IMPL_TRAIT_TYPE => self.bounds_in(node).unwrap_or(ExprId::UNKNOWN),
            FN_PTR_TYPE => {
                self.function_type(node, node.child(PARAM_LIST).unwrap_or(Node::MISSING), false)
            }
            NEVER_TYPE => self.never,
            MACRO_TYPE => {
                self.macro_call(node.nth(0), Place::Block);
                ExprId::UNKNOWN
            }
            _ => ExprId::UNKNOWN,
        }
    }

    /// `fn(A) -> B` or `Fn(A) -> B`.
    fn function_type(&mut self, node: Node<'_>, parameters: Node<'_>, is_async: bool) -> ExprId {
        let id = self.builder.open_function(None, Receiver::None);
        for node in parameters.children() {
            let declared = self.ty_in(node);
            self.builder.parameter(parameter(StrId::EMPTY, declared));
        }
        let returns = self.result_type(node).unwrap_or(self.unit);
        let function = self.builder.function_mut(id);
        function.returns = Some(returns);
        function.is_async = is_async;
        self.builder.close_function();
        self.builder.expr(Expr::Lambda(id))
    }

    /// The `-> T` of `node`.
    pub(super) fn result_type(&mut self, node: Node<'_>) -> Option<ExprId> {
        node.child(RET_TYPE).map(|result| self.ty_or_unknown_in(result))
    }

    /// One argument between `<` and `>`. Lifetimes and constants give nothing.
    pub(super) fn type_argument(&mut self, node: Node<'_>) -> Option<ExprId> {
        match node.kind() {
            TYPE_ARG => Some(self.ty_or_unknown_in(node)),
            ASSOC_TYPE_ARG => {
                let name = self.builder.intern(self.word(node));
                let value = self.ty_in(node).or_else(|| self.bounds_in(node))?;
                Some(self.builder.expr(Expr::Keyword { name, value }))
            }
            CONST_ARG => {
                self.expr(node.nth(0));
                None
            }
            _ => None,
        }
    }

    /// The traits in the list of bounds of `node`, as one type. Those that only mark a type and have
    /// no members are left out where there are others.
    pub(super) fn bounds_in(&mut self, node: Node<'_>) -> Option<ExprId> {
        let is_marker = |this: &Self, ty| {
            matches!(this.lone_name(ty), Some("Send" | "Sync" | "Sized" | "Unpin" | "Copy"))
        };
        let has_others = traits_in(node).any(|ty| !is_marker(self, ty));
        self.gather(
            traits_in(node),
            |this, node| Some(this.ty(node)).filter(|_| !(has_others && is_marker(this, node))),
            |builder, traits| (!traits.is_empty()).then(|| builder.both(traits)),
        )
    }
}

/// The traits in the list of bounds of `node`, without lifetimes and `?Sized`.
pub(super) fn traits_in(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.list(TYPE_BOUND_LIST).filter(|bound| bound.lead() != QUESTION).filter_map(Node::ty)
}
