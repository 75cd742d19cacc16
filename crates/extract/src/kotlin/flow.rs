//! Control flow, and the smart casts that its tests give.

use codeweft_facts::{Expr, ExprId, Literal, Meaning, ReferenceKind, ScopeKind, Space};

use super::{Lowering, after};
use crate::builder::{Flow, Nesting};
use crate::jvm::identifier;
use crate::syntax::Node;

/// How many operands of a condition are searched for tests.
const MAX_OPERANDS: usize = 32;

/// Whether a statement ends by leaving.
fn leaves(node: Node<'_>) -> bool {
    let last = if node.kind() == "block" { node.named_children().last() } else { Some(node) };
    last.is_some_and(|last| {
        matches!(last.kind(), "return_expression" | "throw_expression")
            || ["break", "continue", "error("].iter().any(|word| last.text().starts_with(word))
    })
}

impl<'t> Lowering<'t, '_> {
    /// Lowers control flow, or any node that only holds others.
    pub(super) fn flow(&mut self, node: Node<'t>) -> ExprId {
        match node.kind() {
            "block" => self.scoped(|it| it.statements(node)),
            "if_expression" => self.conditional(node),
            "when_expression" => self.scoped(|it| it.when(node)),
            "try_expression" => self.attempt(node),
            "return_expression" => {
                let is_labelled = node.field("label").is_some();
                let value = self.optional(node.named_children().nth(usize::from(is_labelled)));
                let declared = self.returns_from.and_then(|it| self.builder.facts()[it].returns);
                match declared {
                    _ if is_labelled => self.builder.returned(value),
                    Some(declared) => self.builder.expect_type(value, declared),
                    None => {}
                }
                self.builder.literal(Literal::Null, "")
            }
            "throw_expression" => {
                let thrown = self.statements(node);
                if let Expr::Call { callee, .. } = self.builder.facts()[thrown]
                    && let Expr::Name { name, scope, at, .. } = self.builder.facts()[callee]
                    && self.builder.facts()[name].starts_with(char::is_uppercase)
                {
                    let class =
                        self.builder.expr(Expr::Name { name, scope, at, space: Space::TYPE });
                    self.builder.reference(ReferenceKind::Throw, class, at);
                }
                self.builder.literal(Literal::Null, "")
            }
            _ => self.statements(node),
        }
    }

    /// Gives a variable, or `this`, a type between two offsets.
    pub(super) fn narrow(&mut self, tested: Option<Node<'t>>, ty: ExprId, from: u32, until: u32) {
        if let Some(tested) = tested.filter(|it| it.kind() == "identifier" || it.text() == "this") {
            let name = self.builder.intern(identifier(tested));
            self.builder.bind(name, Space::VALUE, from, Meaning::Narrowed { ty, until });
        }
    }

    /// Narrows what a condition tests, where it is known to have come out one way.
    pub(super) fn assume(&mut self, condition: Node<'t>, outcome: bool, from: u32, until: u32) {
        let mut pending = vec![(condition, outcome)];
        for _ in 0..MAX_OPERANDS {
            let Some((node, outcome)) = pending.pop() else { return };
            let operands = node.named_children();
            match node.kind() {
                "is_expression" if node.child("is").is_some() == outcome => {
                    if let Some(ty) = node.field("right").map(|ty| self.tested_type(ty)) {
                        self.narrow(node.field("left"), ty, from, until);
                    }
                }
                "parenthesized_expression" => pending.extend(operands.map(|it| (it, outcome))),
                _ if node.child(if outcome { "&&" } else { "||" }).is_some() => {
                    pending.extend(operands.map(|it| (it, outcome)));
                }
                _ if node.child("!").is_some() => pending.extend(operands.map(|it| (it, !outcome))),
                _ => {}
            }
        }
    }

    /// A type that has been lowered once already, so that its names get no further references.
    fn tested_type(&mut self, node: Node<'t>) -> ExprId {
        let names = node.child("user_type").unwrap_or(node).named_children();
        let path = names.filter(|it| it.kind() == "identifier").fold(None, |outer, name| {
            Some(match outer {
                Some(outer) => self.builder.member(outer, identifier(name), Space::TYPE),
                None => self.builder.name(identifier(name), name.start(), Space::TYPE),
            })
        });
        path.unwrap_or(ExprId::UNKNOWN)
    }

    fn conditional(&mut self, node: Node<'t>) -> ExprId {
        let Some(condition) = node.field("condition") else { return self.statements(node) };
        let otherwise = after(node, "else");
        let then =
            after(node, ")").filter(|it| otherwise.is_none_or(|other| it.start() < other.start()));
        self.lower(condition);
        self.builder.open_flow(Flow::Branch);
        let mut values = Vec::new();
        if let Some(then) = then {
            self.assume(condition, true, then.start(), then.end());
            values.push(self.lower(then));
        }
        self.builder.close_flow(Flow::Branch);
        if then.is_some_and(leaves) {
            self.assume(condition, false, then.map_or(node.end(), Node::end), u32::MAX);
        } else if let Some(otherwise) = otherwise {
            self.assume(condition, false, otherwise.start(), otherwise.end());
        }
        values.extend(otherwise.map(|it| self.lower(it)));
        self.builder.either(&values)
    }

    fn when(&mut self, node: Node<'t>) -> ExprId {
        let header = node.child("when_subject");
        let mut subject = header.and_then(|it| it.named_children().last());
        let value = self.optional(subject);
        if let Some(header) = header {
            self.bind_variables(header, Some(value), header.end());
            subject = header
                .child("variable_declaration")
                .and_then(|it| it.child("identifier"))
                .or(subject);
        }
        self.builder.open_flow(Flow::Branch);
        let mut values = Vec::new();
        for entry in node.named_children().filter(|it| it.kind() != "when_subject") {
            let Some(body) = after(entry, "->") else {
                self.lower(entry);
                continue;
            };
            let is_alone = entry.children().all(|child| child.text() != ",");
            for condition in entry.fields("condition") {
                let tested = self.lower(condition);
                if is_alone && condition.kind() == "type_test" && condition.child("is").is_some() {
                    self.narrow(subject, tested, body.start(), body.end());
                } else if is_alone && header.is_none() {
                    self.assume(condition, true, body.start(), body.end());
                }
            }
            if !values.is_empty() {
                self.builder.count_branch();
            }
            values.push(self.lower(body));
        }
        self.builder.close_flow(Flow::Branch);
        self.builder.either(&values)
    }

    fn attempt(&mut self, node: Node<'t>) -> ExprId {
        let mut values = Vec::new();
        for part in node.named_children() {
            match part.kind() {
                "catch_block" => values.push(self.scoped(|it| it.handler(part))),
                "block" => values.push(self.lower(part)),
                _ => _ = self.lower(part),
            }
        }
        self.builder.either(&values)
    }

    fn handler(&mut self, node: Node<'t>) -> ExprId {
        let caught = self.parameter(node, None);
        self.builder.bind_local(caught.name, 0, caught.declared, None);
        self.builder.open_flow(Flow::Branch);
        let value = self.optional(node.child("block"));
        self.builder.close_flow(Flow::Branch);
        value
    }

    pub(super) fn repetition(&mut self, node: Node<'t>) {
        self.builder.open_scope(ScopeKind::Block);
        self.builder.open_flow(Flow::Loop);
        let items = after(node, "in");
        if let Some(items) = items {
            let value = self.lower(items);
            let item = self.builder.expr(Expr::Element(value));
            self.bind_variables(node, Some(item), items.end());
        }
        if let (Some(condition), "while_statement") = (node.field("condition"), node.kind()) {
            self.assume(condition, true, condition.end(), node.end());
        }
        for part in node.named_children().filter(|it| it.start() >= items.map_or(0, Node::end)) {
            // The condition of `do` sees the variables of its body.
            if part.kind() == "block" {
                self.statements(part)
            } else {
                self.lower(part)
            };
        }
        self.builder.close_flow(Flow::Loop);
        self.builder.close_scope();
    }
}
