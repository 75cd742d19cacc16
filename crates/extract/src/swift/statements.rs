//! Statements, and the choice of what any node is.

use codeweft_facts::{Expr, ExprId, ReferenceKind, Space};

use super::patterns::Match;
use super::{Lowering, after};
use crate::builder::{Flow, Nesting};
use crate::syntax::Node;

/// The children of a statement between its keyword and its body.
fn header(node: Node<'_>) -> Vec<Node<'_>> {
    node.children().skip(1).take_while(|it| !matches!(it.kind(), "{" | "else")).collect()
}

impl Lowering<'_, '_> {
    /// Lowers each child of a node, whatever it is.
    pub(super) fn statements(&mut self, node: Node<'_>) {
        node.named_children().for_each(|child| self.statement(child));
    }

    pub(super) fn statement(&mut self, node: Node<'_>) {
        self.nested(node.start(), |it| it.any_node(node, None));
    }

    /// Lowers the statements among some nodes. A lone expression is their value.
    pub(super) fn block<'t>(
        &mut self,
        nodes: impl Iterator<Item = Node<'t>>,
        expected: Option<ExprId>,
    ) -> Option<ExprId> {
        let mut value = None;
        for list in nodes.filter(|it| matches!(it.kind(), "statements" | "ERROR")) {
            let is_alone = list.named_children().nth(1).is_none();
            for node in list.named_children() {
                let result = self
                    .nested(node.start(), |it| it.any_node(node, expected.filter(|_| is_alone)));
                value = result.flatten().filter(|_| is_alone);
            }
        }
        value
    }

    /// Lowers any node, and gives its value if it is an expression.
    fn any_node(&mut self, node: Node<'_>, expected: Option<ExprId>) -> Option<ExprId> {
        match node.kind() {
            "import_declaration" => self.import(node),
            "class_declaration" | "protocol_declaration" => self.type_declaration(node),
            "typealias_declaration" | "associatedtype_declaration" => self.alias(node),
            "function_declaration"
            | "protocol_function_declaration"
            | "init_declaration"
            | "deinit_declaration"
            | "subscript_declaration"
            | "macro_declaration" => self.function(node),
            "property_declaration" | "protocol_property_declaration" => self.properties(node),
            "enum_entry" => self.cases(node),
            "guard_statement" => self.flow(Flow::Branch, |it| {
                it.conditions(&header(node));
                it.scoped(|it| it.block(node.children(), None));
            }),
            "while_statement" => self.flow(Flow::Loop, |it| {
                it.scoped(|it| {
                    it.conditions(&header(node));
                    it.block(node.children(), None);
                });
            }),
            "repeat_while_statement" => self.flow(Flow::Loop, |it| it.statements(node)),
            "for_statement" => self.flow(Flow::Loop, |it| it.scoped(|it| it.for_loop(node))),
            "statements" => self.scoped(|it| it.statements(node)),
            "catch_block" => self.flow(Flow::Branch, |it| it.scoped(|it| it.catch(node))),
            "control_transfer_statement" => self.jump(node),
            "assignment" => self.assignment(node),
            "availability_condition"
            | "operator_declaration"
            | "precedence_group_declaration"
            | "modifiers" => {}
            _ => return Some(self.expression_as(node, expected)),
        }
        None
    }

    fn jump(&mut self, node: Node<'_>) {
        let (Some(keyword), Some(value)) = (node.children().next(), node.children().nth(1)) else {
            return;
        };
        match keyword.text() {
            "return" => {
                let expected = self.result_type();
                let value = self.expression_as(value, expected);
                self.builder.returned(value);
            }
            "throw" => self.throw(value),
            "yield" => self.statement(value),
            _ => {}
        }
    }

    /// What is thrown is named by the type that the expression starts with, if it does.
    fn throw(&mut self, value: Node<'_>) {
        self.expression(value);
        let first =
            std::iter::successors(Some(value), |it| it.children().next()).last().unwrap_or(value);
        if first.kind() == "simple_identifier" && first.text().starts_with(char::is_uppercase) {
            let ty = self.builder.name(first.text(), first.start(), Space::TYPE);
            self.builder.reference(ReferenceKind::Throw, ty, first.start());
        }
    }

    fn assignment(&mut self, node: Node<'_>) {
        let target = node.field("target").and_then(|it| it.named_children().next());
        let place = target.map_or(ExprId::UNKNOWN, |it| self.expression(it));
        self.builder.reclassify(place, ReferenceKind::Write);
        let ty = self.builder.expr(Expr::TypeOf(place));
        if let Some(value) = node.field("result") {
            self.expression_as(value, Some(ty));
        }
    }

    fn for_loop(&mut self, node: Node<'_>) {
        let Some(source) = after(node.children(), "in") else { return self.statements(node) };
        let sequence = self.expression(source);
        let subject = self.builder.expr(Expr::Element(sequence));
        self.pattern(
            node.child("pattern").as_slice(),
            Match { subject, binds: true, from: source.end() },
        );
        node.child("where_clause").into_iter().for_each(|it| self.statements(it));
        self.block(node.children(), None);
    }

    fn catch(&mut self, node: Node<'_>) {
        let ty = self.builder.name("Error", node.start(), Space::TYPE);
        let subject = self.builder.cast(ExprId::UNKNOWN, ty);
        match node.child("pattern") {
            Some(pattern) => {
                self.pattern(&[pattern], Match { subject, binds: false, from: pattern.end() })
            }
            None => {
                let name = self.builder.intern("error");
                self.builder.bind_local(name, 0, None, Some(subject));
            }
        }
        node.child("where_clause").into_iter().for_each(|it| self.statements(it));
        self.block(node.children(), None);
    }

    /// Lowers an `if` with all its `else if`s, without recursion, and gives its value.
    pub(super) fn if_chain(&mut self, mut node: Node<'_>, expected: Option<ExprId>) -> ExprId {
        let mut values = Vec::new();
        loop {
            let is_first_half = |it: &Node<'_>| it.kind() != "else";
            values.extend(self.scoped(|it| {
                it.conditions(&header(node));
                it.block(
                    node.children().skip_while(|it| it.kind() != "{").take_while(is_first_half),
                    expected,
                )
            }));
            let rest = node.children().skip_while(is_first_half);
            let Some(next) = rest.clone().find(|it| it.kind() == "if_statement") else {
                values.extend(self.scoped(|it| it.block(rest, expected)));
                return self.builder.either(&values);
            };
            self.builder.count_branch();
            node = next;
        }
    }

    pub(super) fn switch(&mut self, node: Node<'_>, expected: Option<ExprId>) -> ExprId {
        let subject = node.field("expr").map_or(ExprId::UNKNOWN, |it| self.expression(it));
        let mut values = Vec::new();
        for (position, entry) in
            node.children().filter(|it| it.kind() == "switch_entry").enumerate()
        {
            if position > 0 {
                self.builder.count_branch();
            }
            values.extend(self.scoped(|it| {
                for part in entry.named_children().take_while(|part| part.kind() != "statements") {
                    match part.kind() {
                        "switch_pattern" => {
                            it.pattern(&[part], Match { subject, binds: false, from: part.end() })
                        }
                        _ => it.statement(part),
                    }
                }
                it.block(entry.child("statements").into_iter(), expected)
            }));
        }
        self.builder.either(&values)
    }
}
