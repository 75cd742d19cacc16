//! Expressions, other than chains of members and calls.

use codeweft_facts::{Expr, ExprId, Literal, Operator, ReferenceKind, Space};
use oxc_ast::ast::{
    ArrayExpression, ArrayExpressionElement, BinaryExpression, BinaryOperator, Expression,
    ImportExpression, TSType, TemplateLiteral, UnaryExpression, UnaryOperator, YieldExpression,
};
use oxc_span::GetSpan;

use super::Lowerer;
use super::functions::Callable;
use super::objects::Usage;

impl Lowerer<'_, '_> {
    /// Lowers an expression whose value is read.
    pub(super) fn expression(&mut self, expression: &Expression<'_>) -> ExprId {
        let operand = self.operand(expression);
        self.refer(operand, ReferenceKind::Read)
    }

    /// Lowers an expression that does not end in a name.
    pub(super) fn unnamed(&mut self, expression: &Expression<'_>) -> ExprId {
        match expression {
            Expression::StringLiteral(it) => self.builder.literal(Literal::String, &it.value),
            Expression::NumericLiteral(it) => self.number(it.span),
            Expression::BooleanLiteral(_) => self.builder.literal(Literal::Bool, ""),
            Expression::NullLiteral(_) => self.builder.literal(Literal::Null, ""),
            Expression::RegExpLiteral(_) => self.builder.literal(Literal::Regex, ""),
            Expression::BigIntLiteral(it) => self.value_of_type("bigint", it.span.start),
            Expression::TemplateLiteral(template) => self.template(template),
            Expression::ThisExpression(_) => self.this(),
            Expression::Super(_) => self.builder.expr(Expr::Super(self.builder.scope())),
            Expression::ArrayExpression(array) => self.array(array),
            Expression::ObjectExpression(_)
            | Expression::TSAsExpression(_)
            | Expression::TSSatisfiesExpression(_) => self.used_value(expression, Usage::default()),
            Expression::TSTypeAssertion(cast) => {
                self.cast(&cast.expression, &cast.type_annotation, Usage::default())
            }
            Expression::ArrowFunctionExpression(_) | Expression::FunctionExpression(_) => {
                let callable = Callable::of_expression(expression);
                callable.map_or(ExprId::UNKNOWN, |it| self.lambda(&it, expression.span()))
            }
            Expression::ClassExpression(class) => self.class_expression(class),
            Expression::NewExpression(new) => self.construct(new),
            Expression::AssignmentExpression(assignment) => self.assignment(assignment),
            Expression::UpdateExpression(update) => {
                self.write(&update.argument, None, update.span.end);
                self.builder.literal(Literal::Integer, "")
            }
            Expression::UnaryExpression(unary) => self.unary(unary),
            Expression::BinaryExpression(binary) => self.binary(binary),
            Expression::LogicalExpression(_) => self.condition_value(expression),
            Expression::ConditionalExpression(conditional) => self.conditional(conditional),
            Expression::PrivateInExpression(test) => {
                self.expression(&test.right);
                self.builder.literal(Literal::Bool, "")
            }
            Expression::AwaitExpression(wait) => {
                let value = self.expression(&wait.argument);
                match self.builder.facts()[value] {
                    Expr::Module(_) => value,
                    _ => self.builder.expr(Expr::Await(value)),
                }
            }
            Expression::YieldExpression(it) => self.yield_value(it),
            Expression::SequenceExpression(sequence) => {
                sequence.expressions.iter().fold(ExprId::UNKNOWN, |_, it| self.expression(it))
            }
            Expression::ImportExpression(import) => self.dynamic_import(import),
            Expression::JSXElement(element) => self.element(element),
            Expression::JSXFragment(fragment) => {
                self.children(&fragment.children);
                ExprId::UNKNOWN
            }
            _ => ExprId::UNKNOWN,
        }
    }

    pub(super) fn this(&mut self) -> ExprId {
        match self.context.this_type {
            Some(ty) => self.builder.cast(ExprId::UNKNOWN, ty),
            None => self.builder.expr(Expr::This(self.builder.scope())),
        }
    }

    fn value_of_type(&mut self, name: &str, at: u32) -> ExprId {
        let ty = self.builder.name(name, at, Space::TYPE);
        self.builder.cast(ExprId::UNKNOWN, ty)
    }

    pub(super) fn number(&mut self, span: oxc_span::Span) -> ExprId {
        let digits = self.text(span);
        if digits.bytes().all(|byte| byte.is_ascii_digit()) {
            self.builder.literal(Literal::Integer, digits)
        } else {
            self.builder.literal(Literal::Float, "")
        }
    }

    pub(super) fn template(&mut self, template: &TemplateLiteral<'_>) -> ExprId {
        if let [only] = template.quasis.as_slice() {
            return self.builder.literal(Literal::String, &only.value.raw);
        }
        let mut parts = Vec::with_capacity(template.quasis.len() * 2);
        for (position, text) in template.quasis.iter().enumerate() {
            if !text.value.raw.is_empty() {
                parts.push(self.builder.literal(Literal::String, &text.value.raw));
            }
            parts.extend(template.expressions.get(position).map(|hole| self.expression(hole)));
        }
        let parts = self.builder.list(&parts);
        self.builder.expr(Expr::Template(parts))
    }

    fn array(&mut self, array: &ArrayExpression<'_>) -> ExprId {
        let lower = |this: &mut Self, item: &ArrayExpressionElement<'_>| match item {
            ArrayExpressionElement::SpreadElement(spread) => this.spread(&spread.argument),
            _ => item.as_expression().map_or(ExprId::UNKNOWN, |it| this.expression(it)),
        };
        self.gather(&array.elements, lower, |builder, items| builder.sequence(items))
    }

    pub(super) fn spread(&mut self, items: &Expression<'_>) -> ExprId {
        let items = self.expression(items);
        self.builder.expr(Expr::Spread(items))
    }

    /// `value as ty`.
    pub(super) fn cast(&mut self, value: &Expression<'_>, ty: &TSType<'_>, usage: Usage) -> ExprId {
        if ty.is_const_type_reference() {
            return self.used_value(value, usage);
        }
        let ty = self.ty(ty);
        let value = self.used_value(value, Usage { expected: Some(ty), ..usage });
        self.builder.cast(value, ty)
    }

    fn unary(&mut self, unary: &UnaryExpression<'_>) -> ExprId {
        let operand = self.operand(&unary.argument);
        let is_removal = unary.operator == UnaryOperator::Delete;
        self.refer(operand, if is_removal { ReferenceKind::Write } else { ReferenceKind::Read });
        let kind = match unary.operator {
            UnaryOperator::LogicalNot | UnaryOperator::Delete => Literal::Bool,
            UnaryOperator::Typeof => Literal::String,
            UnaryOperator::Void => Literal::Null,
            _ => Literal::Integer,
        };
        self.builder.literal(kind, "")
    }

    pub(super) fn binary(&mut self, outermost: &BinaryExpression<'_>) -> ExprId {
        let mut outer = Vec::new();
        let mut innermost = outermost;
        while let Expression::BinaryExpression(left) = &innermost.left {
            outer.push(std::mem::replace(&mut innermost, left));
        }
        let first = self.expression(&innermost.left);
        std::iter::once(innermost).chain(outer.into_iter().rev()).fold(first, |left, binary| {
            let right = self.expression(&binary.right);
            match binary.operator {
                BinaryOperator::Addition => {
                    self.builder.expr(Expr::Binary { operator: Operator::Add, left, right })
                }
                it if it.is_arithmetic() || it.is_bitwise() => {
                    self.builder.literal(Literal::Integer, "")
                }
                _ => self.builder.literal(Literal::Bool, ""),
            }
        })
    }

    fn yield_value(&mut self, it: &YieldExpression<'_>) -> ExprId {
        if let Some(argument) = &it.argument {
            let value = self.expression(argument);
            let value = if it.delegate { self.builder.expr(Expr::Element(value)) } else { value };
            self.builder.yielded(value);
        }
        ExprId::UNKNOWN
    }

    fn dynamic_import(&mut self, import: &ImportExpression<'_>) -> ExprId {
        if let Expression::StringLiteral(source) = &import.source {
            return self.imported_module(source);
        }
        self.expression(&import.source);
        ExprId::UNKNOWN
    }
}
