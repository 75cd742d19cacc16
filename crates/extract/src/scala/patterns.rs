//! Cases and their patterns.

use codeweft_facts::{Expr, ExprId, ReferenceKind, Space};

use super::{Lowering, named_field, named_fields};
use crate::builder::Flow;
use crate::jvm::{QUALIFIER, identifier};
use crate::syntax::Node;

/// The member whose call gives, as a tuple, the parts that an extractor takes out of a value.
const MATCH: &str = "<match>";

impl<'t> Lowering<'t, '_> {
    /// Lowers the cases among a node's children, and gives one of their values.
    pub(super) fn cases(&mut self, node: Node<'t>, matched: ExprId) -> ExprId {
        self.builder.open_flow(Flow::Branch);
        let mut values = Vec::new();
        for case in node.named_children() {
            if !values.is_empty() {
                self.builder.count_branch();
            }
            values.push(self.case(case, matched));
        }
        self.builder.close_flow(Flow::Branch);
        self.builder.either(&values)
    }

    pub(super) fn case(&mut self, node: Node<'t>, matched: ExprId) -> ExprId {
        self.scoped(|it| {
            let pattern = named_field(node, "pattern");
            pattern.into_iter().for_each(|pattern| _ = it.pattern(pattern, matched));
            let rest = node.named_children().skip(usize::from(pattern.is_some()));
            rest.fold(ExprId::UNKNOWN, |_, statement| it.whole(Some(statement)))
        })
    }

    /// Binds the variables of a pattern. Returns the value as the pattern knows it.
    pub(super) fn pattern(&mut self, node: Node<'t>, mut value: ExprId) -> ExprId {
        if !self.builder.descend(node.start()) {
            return value;
        }
        match node.kind() {
            "identifier" if node.text().starts_with(|it: char| it.is_lowercase() || it == '_') => {
                self.bind_variable(node, value);
            }
            "identifier" | "stable_identifier" => {
                let (constant, at) = self.path(node, QUALIFIER);
                self.builder.reference(ReferenceKind::Read, constant, at);
            }
            "typed_pattern" => {
                let ty = self.type_field(node, "type").unwrap_or(ExprId::UNKNOWN);
                value = self.builder.cast(value, ty);
                self.inner_pattern(node, value);
            }
            "capture_pattern" => {
                value = self.inner_pattern(node, value);
                node.field("name").into_iter().for_each(|name| self.bind_variable(name, value));
            }
            "tuple_pattern" if node.named_children().nth(1).is_some() => {
                self.parts(node.named_children(), value);
            }
            "case_class_pattern" => {
                value = self.extractor(node.field("type"), named_fields(node, "pattern"), value);
            }
            "infix_pattern" => {
                let sides = ["left", "right"].into_iter().filter_map(|side| node.field(side));
                value = self.extractor(node.field("operator"), sides, value);
            }
            "given_pattern" => _ = self.type_field(node, "type"),
            "repeat_pattern" => value = ExprId::UNKNOWN,
            _ => node.named_children().for_each(|inner| _ = self.pattern(inner, value)),
        }
        self.builder.ascend();
        value
    }

    fn inner_pattern(&mut self, node: Node<'t>, value: ExprId) -> ExprId {
        named_field(node, "pattern").map_or(value, |inner| self.pattern(inner, value))
    }

    fn bind_variable(&mut self, name: Node<'t>, value: ExprId) {
        let name = self.builder.intern(identifier(name));
        self.builder.bind_local(name, 0, None, Some(value));
    }

    fn parts(&mut self, patterns: impl Iterator<Item = Node<'t>>, of: ExprId) {
        for (position, pattern) in (0..).zip(patterns) {
            let part = self.builder.expr(Expr::Nth { of, position });
            self.pattern(pattern, part);
        }
    }

    fn extractor(
        &mut self,
        name: Option<Node<'t>>,
        patterns: impl Iterator<Item = Node<'t>>,
        value: ExprId,
    ) -> ExprId {
        let Some(name) = name else { return value };
        let (extractor, at) = self.path(name, QUALIFIER);
        self.builder.reference(ReferenceKind::Type, extractor, at);
        let callee = self.builder.member(extractor, MATCH, Space::METHOD);
        let parts = self.builder.call(callee, &[value]);
        self.parts(patterns, parts);
        self.builder.cast(value, extractor)
    }
}
