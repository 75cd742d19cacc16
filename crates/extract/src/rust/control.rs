//! Blocks, statements and control flow, and the values that they have.

use codeweft_facts::{Expr, ExprId, Receiver, ScopeKind};
use ra_ap_parser::SyntaxKind::*;

use super::Lowerer;
use super::items::Place;
use super::tree::Node;
use crate::builder::Flow;

/// All branches have one type. More than one is kept since some, such as `None`, show only part of it.
const MAX_BRANCH_VALUES: usize = 4;

/// How many variables at a time wait for an assignment to show their type.
const MAX_UNTYPED: usize = 64;

/// A loop or labelled block.
pub(super) struct BreakTarget<'s> {
    label: &'s str,
    values: Branches,
}

/// The values that the branches of one expression give.
#[derive(Default)]
pub(super) struct Branches {
    values: [Option<ExprId>; MAX_BRANCH_VALUES],
    /// Whether any branch ends without diverging.
    can_end: bool,
}

impl Branches {
    pub(super) fn add(&mut self, value: ExprId, never: ExprId) {
        self.can_end |= value != never;
        if value != never
            && value != ExprId::UNKNOWN
            && let Some(slot) = self.values.iter_mut().find(|it| it.is_none_or(|it| it == value))
        {
            *slot = Some(value);
        }
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn join(&mut self, branches: &Branches) -> ExprId {
        if !branches.can_end {
            return self.never;
        }
        let count = branches.values.iter().flatten().count();
        let values = branches.values.map(|value| value.unwrap_or(ExprId::UNKNOWN));
        self.builder.either(&values[..count])
    }

    /// Runs `lower` in a scope of its own if it `binds` anything.
    pub(super) fn scoped<T>(&mut self, binds: bool, lower: impl FnOnce(&mut Self) -> T) -> T {
        if !binds {
            return lower(self);
        }
        let untyped = self.body.untyped.len();
        self.builder.open_scope(ScopeKind::Block);
        let result = lower(self);
        self.builder.close_scope();
        self.body.untyped.truncate(untyped);
        result
    }

    pub(super) fn block(&mut self, node: Node<'_>) -> ExprId {
        let Some(body) = node.child(STMT_LIST) else { return ExprId::UNKNOWN };
        if node.lead() == ASYNC_KW {
            let id = self.builder.open_function(None, Receiver::None);
            self.builder.function_mut(id).is_async = true;
            let value = self.statements(body);
            self.builder.returned(value);
            self.builder.close_function();
            let lambda = self.builder.expr(Expr::Lambda(id));
            return self.builder.call(lambda, &[]);
        }
        let binds = body.children().any(|statement| self.may_bind(statement));
        if node.child(LABEL).is_none() {
            return self.scoped(binds, |this| this.statements(body));
        }
        self.breakable(node, |this| this.scoped(binds, |this| this.statements(body)))
    }

    fn may_bind(&self, statement: Node<'_>) -> bool {
        let inner = if statement.kind() == EXPR_STMT { statement.nth(0) } else { statement };
        matches!(inner.kind(), LET_STMT | MACRO_EXPR | MACRO_RULES | UNION)
            || self.tokens.starts_item(inner.token())
    }

    /// Lowers statements in the current scope, and returns the value that they end with.
    pub(super) fn statements(&mut self, list: Node<'_>) -> ExprId {
        list.children().fold(self.unit, |_, statement| self.statement(statement))
    }

    /// Lowers a statement, an item, or whatever else broken text puts in their place.
    pub(super) fn statement(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            EXPR_STMT if self.expr(node.nth(0)) == self.never => return self.never,
            EXPR_STMT => {}
            LET_STMT => self.let_statement(node),
            _ if node.is_type() => _ = self.ty(node),
            _ if self.item(node, Place::Block) => {}
            _ => return self.expr(node),
        }
        self.unit
    }

    fn let_statement(&mut self, node: Node<'_>) {
        let pattern = node.nth(0);
        let declared = self.ty_in(node);
        let initializer = node.children().skip(1).find(|it| !it.is_type() && it.kind() != LET_ELSE);
        let value = initializer.map(|initializer| self.expr(initializer));
        if let Some(otherwise) = node.child(LET_ELSE) {
            self.builder.open_flow(Flow::Branch);
            self.expr(otherwise.nth(0));
            self.builder.close_flow(Flow::Branch);
        } else if let Some(name) = self.plain_variable(pattern) {
            self.body.untyped.retain(|it| *it != (name, self.builder.scope()));
            let is_untyped = initializer.is_none_or(|it| self.lone_name(it) == Some("None"));
            if declared.is_none() && is_untyped && self.body.untyped.len() < MAX_UNTYPED {
                self.body.untyped.push((name, self.builder.scope()));
            }
            let declared = declared.filter(|&ty| ty != ExprId::UNKNOWN);
            return self.builder.bind_local(name, node.end(), declared, value);
        }
        let value = value.unwrap_or(ExprId::UNKNOWN);
        let value = declared.map_or(value, |ty| self.builder.cast(value, ty));
        self.pattern(pattern, value, Some(node.end()));
    }

    /// Lowers a condition and the block that it guards, which sees what the condition binds.
    fn guarded(&mut self, condition: Node<'_>, body: Node<'_>) -> ExprId {
        self.scoped(may_hold_let(condition), |this| {
            this.expr(condition);
            this.expr(body)
        })
    }

    pub(super) fn conditional(&mut self, mut node: Node<'_>) -> ExprId {
        let mut branches = Branches::default();
        self.builder.open_flow(Flow::Branch);
        let otherwise = loop {
            branches.add(self.guarded(node.nth(0), node.nth(1)), self.never);
            match node.children().nth(2) {
                Some(next) if next.kind() == IF_EXPR => node = next,
                otherwise => break otherwise,
            }
            self.builder.count_branch();
        };
        let last = otherwise.map(|block| self.expr(block));
        self.builder.close_flow(Flow::Branch);
        let Some(last) = last else { return self.unit };
        branches.add(last, self.never);
        self.join(&branches)
    }

    pub(super) fn match_arms(&mut self, node: Node<'_>) -> ExprId {
        let subject = self.expr(node.nth(0));
        let mut branches = Branches::default();
        self.builder.open_flow(Flow::Branch);
        for (position, arm) in node.list(MATCH_ARM_LIST).enumerate() {
            if position > 0 {
                self.builder.count_branch();
            }
            let value =
                if arm.kind() == MATCH_ARM { self.arm(arm, subject) } else { self.expr(arm) };
            branches.add(value, self.never);
        }
        self.builder.close_flow(Flow::Branch);
        self.join(&branches)
    }

    fn arm(&mut self, node: Node<'_>, subject: ExprId) -> ExprId {
        let pattern = node.nth(0);
        let guard = node.child(MATCH_GUARD).map(|guard| guard.nth(0));
        self.scoped(pattern.contains(IDENT_PAT) || guard.is_some_and(may_hold_let), |this| {
            this.pattern(pattern, subject, Some(0));
            if let Some(guard) = guard {
                this.builder.count_branch();
                this.expr(guard);
            }
            this.expr(node.nth(1 + usize::from(guard.is_some())))
        })
    }

    /// `loop`, `while` or `for`.
    pub(super) fn repetition(&mut self, node: Node<'_>) -> ExprId {
        let first = usize::from(node.nth(0).kind() == LABEL);
        let part = |position| node.nth(first + position);
        let items = (node.kind() == FOR_EXPR).then(|| self.expr(part(1)));
        self.builder.open_flow(Flow::Loop);
        let value = self.breakable(node, |this| {
            if let Some(items) = items {
                let element = this.builder.expr(Expr::Element(items));
                this.scoped(true, |this| {
                    this.pattern(part(0), element, Some(0));
                    this.expr(part(2));
                });
            } else if node.kind() == WHILE_EXPR {
                this.guarded(part(0), part(1));
            } else {
                this.expr(part(0));
                return this.never;
            }
            this.unit
        });
        self.builder.close_flow(Flow::Loop);
        value
    }

    /// The value of what `lower` lowers, or of any `break` that leaves it.
    fn breakable(&mut self, node: Node<'_>, lower: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        let label = node.child(LABEL).map_or("", |label| self.word(label));
        self.body.break_targets.push(BreakTarget { label, values: Branches::default() });
        let value = lower(self);
        let mut values = self.body.break_targets.pop().map(|it| it.values).unwrap_or_default();
        values.add(value, self.never);
        self.join(&values)
    }

    /// `return`, `break` or `continue`.
    pub(super) fn jump(&mut self, node: Node<'_>) -> ExprId {
        let value = node.children().find(|it| it.kind() != LIFETIME).map(|it| self.expr(it));
        if node.kind() == BREAK_EXPR {
            let label = node.child(LIFETIME).map(|label| self.word(label));
            let mut targets = self.body.break_targets.iter_mut().rev();
            if let Some(target) = targets.find(|it| label.is_none_or(|label| label == it.label)) {
                target.values.add(value.unwrap_or(self.unit), self.never);
            }
        } else if let Some(value) = value {
            self.returned(value);
        }
        self.never
    }
}

fn may_hold_let(condition: Node<'_>) -> bool {
    condition.kind() == LET_EXPR || condition.kind() == BIN_EXPR && condition.lead() == AMP2
}
