//! Conditions, and what they tell about the types of variables.

use codeweft_facts::{Expr, ExprId, Literal, Meaning, Space, StrId};
use oxc_ast::ast::{
    BinaryExpression, BinaryOperator, CallExpression, ConditionalExpression, Expression,
    LogicalExpression, LogicalOperator, UnaryOperator,
};
use oxc_span::GetSpan;

use super::Lowerer;
use crate::builder::{Flow, Nesting};

/// A variable has a type wherever a condition has had some outcome.
#[derive(Clone, Copy)]
pub(super) struct TypeTest {
    variable: StrId,
    /// The type, or the call of a function that may be a predicate.
    ty: ExprId,
    outcome: bool,
}

impl Lowerer<'_, '_> {
    /// Lowers a condition that is true throughout `span`.
    pub(super) fn guard(&mut self, condition: &Expression<'_>, span: oxc_span::Span) {
        let first = self.type_tests.len();
        self.condition(condition);
        self.narrow(first, true, span.start, span.end);
        self.type_tests.truncate(first);
    }

    /// Lowers an expression, and pushes the tests that its outcome decides. The caller pops them.
    pub(super) fn condition(&mut self, condition: &Expression<'_>) -> ExprId {
        let lowered = self.nested(condition.span().start, |this| match condition {
            Expression::UnaryExpression(not) if not.operator == UnaryOperator::LogicalNot => {
                let first = this.type_tests.len();
                this.condition(&not.argument);
                this.type_tests[first..].iter_mut().for_each(|test| test.outcome = !test.outcome);
                this.builder.literal(Literal::Bool, "")
            }
            Expression::LogicalExpression(logical) => this.logical(logical),
            Expression::BinaryExpression(binary) => this.comparison(binary),
            Expression::CallExpression(call) => {
                let value = this.expression(condition);
                if let Some(subject) = call.arguments.first().and_then(|it| it.as_expression()) {
                    this.test(subject, value, true);
                }
                value
            }
            _ => this.expression(condition),
        });
        lowered.unwrap_or(ExprId::UNKNOWN)
    }

    fn test(&mut self, subject: &Expression<'_>, ty: ExprId, outcome: bool) {
        if let Expression::Identifier(id) = subject {
            let variable = self.builder.intern(&id.name);
            self.type_tests.push(TypeTest { variable, ty, outcome });
        }
    }

    /// Applies the tests from `first` on that `outcome` decides, to the text from `from` to `until`.
    pub(super) fn narrow(&mut self, first: usize, outcome: bool, from: u32, until: u32) {
        for test in self.type_tests[first..].iter().filter(|it| it.outcome == outcome) {
            if from < until {
                let meaning = Meaning::Narrowed { ty: test.ty, until };
                self.builder.bind(test.variable, Space::VALUE, from, meaning);
            }
        }
    }

    fn comparison(&mut self, binary: &BinaryExpression<'_>) -> ExprId {
        if binary.operator == BinaryOperator::Instanceof {
            self.expression(&binary.left);
            let class = self.expression(&binary.right);
            self.test(&binary.left, class, true);
            return self.builder.literal(Literal::Bool, "");
        }
        if let Expression::UnaryExpression(left) = &binary.left
            && left.operator == UnaryOperator::Typeof
            && binary.operator.is_equality()
            && let Expression::StringLiteral(name) = &binary.right
            && matches!(name.value.as_str(), "string" | "number" | "boolean")
        {
            let ty = self.builder.name(&name.value, name.span.start, Space::TYPE);
            let is_equal = matches!(
                binary.operator,
                BinaryOperator::Equality | BinaryOperator::StrictEquality
            );
            self.test(&left.argument, ty, is_equal);
        }
        self.binary(binary)
    }

    /// A run of one short-circuit operator.
    fn logical(&mut self, logical: &LogicalExpression<'_>) -> ExprId {
        let mut operands = vec![&logical.right];
        let mut leftmost = &logical.left;
        while let Expression::LogicalExpression(left) = leftmost
            && left.operator == logical.operator
        {
            operands.push(&left.right);
            leftmost = &left.left;
        }
        operands.push(leftmost);
        (1..operands.len()).for_each(|_| self.builder.count_branch());
        // The outcome with which an operand passes on to the next; all had it if the whole has.
        let is_and = logical.operator == LogicalOperator::And;
        let lower = |this: &mut Self, operand: &Expression<'_>| {
            let first = this.type_tests.len();
            let value = this.condition(operand);
            this.narrow(first, is_and, operand.span().end, logical.span.end);
            this.type_tests.extract_if(first.., |test| test.outcome != is_and).for_each(drop);
            value
        };
        self.gather(operands.into_iter().rev(), lower, |builder, values| match values.last() {
            Some(&last) if is_and => last,
            _ => builder.either(values),
        })
    }

    /// A condition of which only the value matters.
    pub(super) fn condition_value(&mut self, condition: &Expression<'_>) -> ExprId {
        let first = self.type_tests.len();
        let value = self.condition(condition);
        self.type_tests.truncate(first);
        value
    }

    /// `a ? b : c`, with those that follow in the place of `c`.
    pub(super) fn conditional(&mut self, conditional: &ConditionalExpression<'_>) -> ExprId {
        let mut values = Vec::new();
        let mut choice = conditional;
        self.builder.open_flow(Flow::Branch);
        loop {
            let taken = choice.consequent.span();
            let first = self.type_tests.len();
            self.condition(&choice.test);
            self.narrow(first, true, taken.start, taken.end);
            self.narrow(first, false, taken.end, conditional.span.end);
            self.type_tests.truncate(first);
            values.push(self.expression(&choice.consequent));
            let Expression::ConditionalExpression(next) = &choice.alternate else { break };
            self.builder.count_branch();
            choice = next;
        }
        values.push(self.expression(&choice.alternate));
        self.builder.close_flow(Flow::Branch);
        self.builder.either(&values)
    }

    /// An expression that stands alone. If it is an assertion, it holds for the rest of the block.
    pub(super) fn expression_statement(&mut self, expression: &Expression<'_>) {
        let value = self.expression(expression);
        let Expression::CallExpression(call) = expression else { return };
        if !call.callee_name().is_some_and(|name| name.starts_with("assert") || name == "ok") {
            return;
        }
        let first = self.type_tests.len();
        self.assertion(call, value);
        self.narrow(first, true, call.span.end, self.context.block_end);
        self.type_tests.truncate(first);
    }

    fn assertion(&mut self, call: &CallExpression<'_>, lowered: ExprId) {
        match call.arguments.first().and_then(|it| it.as_expression()) {
            Some(Expression::BinaryExpression(test))
                if test.operator == BinaryOperator::Instanceof =>
            {
                if let Expression::Identifier(class) = &test.right {
                    let class = self.identifier(class).value;
                    self.test(&test.left, class, true);
                }
            }
            Some(subject) if matches!(self.builder.facts()[lowered], Expr::Call { .. }) => {
                self.test(subject, lowered, true);
            }
            _ => {}
        }
    }
}
