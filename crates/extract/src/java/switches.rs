//! `switch`, as a statement and as an expression, and patterns.

use codeweft_facts::{Expr, ExprId, ReferenceKind, Space};

use super::Parser;
use crate::builder::Flow;

/// The first few results of a `switch` tell its type as well as all of them.
const MAX_RESULTS: usize = 6;

impl Parser<'_, '_> {
    pub(super) fn switch_statement(&mut self) {
        self.switch(false);
    }

    pub(super) fn switch_expression(&mut self) -> ExprId {
        let mark = self.state.yielded.len();
        self.switch(true);
        let results = &self.state.yielded[mark..];
        let value = self.builder.either(&results[..results.len().min(MAX_RESULTS)]);
        self.state.yielded.truncate(mark);
        value
    }

    fn switch(&mut self, has_value: bool) {
        self.cursor.bump();
        let subject = self.inside("(", Self::expression).unwrap_or(ExprId::UNKNOWN);
        let (mut is_first, mut has_colons) = (true, false);
        let item = |parser: &mut Self| match parser.text() {
            "case" | "default" => {
                if !std::mem::take(&mut is_first) && parser.cursor.at("case") {
                    parser.builder.count_branch();
                }
                parser.case(subject, has_value, &mut has_colons);
            }
            _ => parser.statement(),
        };
        self.flow(Flow::Branch, |parser| {
            parser.scoped(|parser| parser.inside("{", |parser| parser.repeat(item)))
        });
    }

    /// An arrow case is a block; what a colon case binds lasts for the statements after it. The
    /// first case shows which of the two a `switch` has.
    fn case(&mut self, subject: ExprId, has_value: bool, has_colons: &mut bool) {
        let read = |parser: &mut Self, is_block: bool| {
            parser.case_labels(subject);
            if is_block && parser.cursor.eat("->") {
                parser.arrow_body(has_value);
                return None;
            }
            parser.expect(":");
            Some(parser.builder.scope())
        };
        if *has_colons {
            read(self, false);
        } else if let Some(scope) = self.scoped(|parser| read(parser, true)) {
            *has_colons = true;
            self.builder.switch_scope(scope);
        }
    }

    fn arrow_body(&mut self, has_value: bool) {
        if !has_value || matches!(self.text(), "{" | "throw") {
            return self.statement();
        }
        let value = self.expression();
        self.state.yielded.push(value);
        self.expect(";");
    }

    fn case_labels(&mut self, subject: ExprId) {
        let mut goes_on = self.cursor.eat("case");
        while goes_on && !self.cursor.at("default") {
            if self.is_pattern() {
                self.pattern(subject);
            } else if matches!(self.text_at(self.cursor.position + 1), "," | ":" | "->")
                && self.is_name(self.cursor.position)
            {
                self.constant_label(subject);
            } else {
                self.conditional();
            }
            goes_on = self.cursor.eat(",");
        }
        self.cursor.eat("default");
        if self.cursor.eat("when") {
            self.builder.count_branch();
            self.conditional();
        }
    }

    /// A bare label is a constant of the subject's enum, or else a constant in scope.
    fn constant_label(&mut self, subject: ExprId) {
        let name = self.cursor.bump();
        let text = self.cursor.text(name);
        let variant = self.builder.member(subject, text, Space::VALUE);
        let constant = self.builder.name(text, name.start, Space::VALUE);
        let label = self.builder.either(&[variant, constant]);
        self.builder.reference_as(ReferenceKind::Read, label, text, name.start);
    }

    fn is_pattern(&self) -> bool {
        self.after_type(self.after_local_modifiers())
            .is_some_and(|end| self.is_name(end) || self.cursor.is_at(end, "("))
    }

    /// Reads a type or a pattern that `subject` is matched against.
    pub(super) fn pattern(&mut self, subject: ExprId) {
        if self.cursor.eat("_") {
            return;
        }
        let declared = self.variable_type();
        if let Some(variant) = declared.filter(|_| self.cursor.at("(")) {
            let mut position = 0_u32;
            self.list("(", |parser| {
                let field = parser.builder.intern(&position.to_string());
                let part = parser.builder.expr(Expr::Payload { of: subject, variant, field });
                parser.pattern(part);
                position += 1;
            });
        } else if self.is_name(self.cursor.position) {
            let name = self.cursor.bump();
            self.bind_variable(name, declared, declared.is_none().then_some(subject));
        }
    }
}
