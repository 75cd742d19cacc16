//! Patterns, which bind each of their variables to its part of the matched value.

use codeweft_facts::{Expr, ExprId, ReferenceKind, Space, StrId};
use ra_ap_parser::SyntaxKind::*;

use super::Lowerer;
use super::items::Place;
use super::tree::Node;
use crate::builder::Nesting;

impl Lowerer<'_, '_> {
    /// The variable of a pattern that is only `x`, `mut x` or `ref x`.
    pub(super) fn plain_variable(&mut self, pattern: Node<'_>) -> Option<StrId> {
        let is_plain = pattern.kind() == IDENT_PAT && pattern.children().count() == 1;
        is_plain.then(|| self.builder.intern(self.word(pattern.nth(0))))
    }

    /// Matches `value` against a pattern, whose variables are bound from the offset `from` on. Without
    /// `from` they are not bound, as in each alternative after the first.
    pub(super) fn pattern(&mut self, node: Node<'_>, value: ExprId, from: Option<u32>) {
        self.nested(node.start(), |this| this.pattern_unguarded(node, value, from));
    }

    fn pattern_unguarded(&mut self, node: Node<'_>, value: ExprId, from: Option<u32>) {
        match node.kind() {
            IDENT_PAT => self.name_pattern(node, value, from),
            PATH_PAT => {
                let path = self.path(node.nth(0), Space::VALUE);
                self.refer(ReferenceKind::Read, path);
            }
            TUPLE_PAT => self.positions(node.children(), from, |this, position| {
                this.builder.expr(Expr::Nth { of: value, position })
            }),
            TUPLE_STRUCT_PAT => {
                let path = self.path(node.nth(0), Space::VALUE);
                self.refer(ReferenceKind::Read, path);
                self.positions(node.children().skip(1), from, |this, position| {
                    let field = this.builder.intern(&position.to_string());
                    this.builder.expr(Expr::Payload { of: value, variant: path.expr, field })
                });
            }
            RECORD_PAT => self.record_pattern(node, value, from),
            SLICE_PAT => {
                let element = self.builder.expr(Expr::Element(value));
                for part in node.children() {
                    let is_rest = part.child(REST_PAT).is_some() && part.kind() == IDENT_PAT;
                    self.pattern(part, if is_rest { value } else { element }, from);
                }
            }
            OR_PAT => {
                for (position, alternative) in node.children().enumerate() {
                    self.pattern(alternative, value, from.filter(|_| position == 0));
                }
            }
            REF_PAT | PAREN_PAT | BOX_PAT | RANGE_PAT => {
                node.children().for_each(|inner| self.pattern(inner, value, from));
            }
            CONST_BLOCK_PAT => _ = self.expr(node.nth(0)),
            MACRO_PAT => _ = self.macro_call(node.nth(0), Place::Block),
            _ => {}
        }
    }

    /// A bare name is a constant or a variant if one is in scope. Its case tells, by convention.
    fn name_pattern(&mut self, node: Node<'_>, value: ExprId, from: Option<u32>) {
        let Some(name) = node.child(NAME) else { return };
        let word = self.word(name);
        if node.lead() == EOF && word.starts_with(char::is_uppercase) {
            let constant = self.builder.name(word, name.start(), Space::VALUE);
            return self.builder.reference(ReferenceKind::Read, constant, name.start());
        }
        if let Some(from) = from {
            let name = self.builder.intern(word);
            self.builder.bind_local(name, from, None, Some(value));
        }
        if let Some(inner) = node.children().nth(1) {
            self.pattern(inner, value, from);
        }
    }

    /// Matches parts by position. After `..` the positions depend on the type, and are not known.
    fn positions<'t>(
        &mut self,
        parts: impl Iterator<Item = Node<'t>>,
        from: Option<u32>,
        part_at: impl Fn(&mut Self, u32) -> ExprId,
    ) {
        let mut is_known = true;
        for (position, part) in (0..).zip(parts) {
            is_known &= part.kind() != REST_PAT;
            if !matches!(part.kind(), REST_PAT | WILDCARD_PAT) {
                let value = if is_known { part_at(self, position) } else { ExprId::UNKNOWN };
                self.pattern(part, value, from);
            }
        }
    }

    fn record_pattern(&mut self, node: Node<'_>, of: ExprId, from: Option<u32>) {
        let path = self.path(node.nth(0), Space::TYPE);
        self.refer(ReferenceKind::Type, path);
        for part in node.list(RECORD_PAT_FIELD_LIST) {
            let Some(pattern) = part.children().last() else { continue };
            let Some(name) = part.child(NAME_REF).or(pattern.child(NAME)) else { continue };
            let field = self.field_use(ReferenceKind::Read, path.expr, name);
            let value = self.builder.expr(Expr::Payload { of, variant: path.expr, field });
            self.pattern(pattern, value, from);
        }
    }

    /// Records the use of a field in a literal or pattern of `class`, and returns its name.
    pub(super) fn field_use(
        &mut self,
        kind: ReferenceKind,
        class: ExprId,
        name: Node<'_>,
    ) -> StrId {
        let (at, name) = (name.start(), self.builder.intern(self.word(name)));
        let member = self.builder.expr(Expr::Member { object: class, name, space: Space::FIELD });
        self.builder.reference(kind, member, at);
        name
    }
}
