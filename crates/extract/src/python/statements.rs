//! Statements and the patterns of `match`.

use codeweft_facts::{Expr, ExprId, Meaning, ReferenceKind, Span};
use ruff_python_ast::{self as ast, Pattern, Stmt};

use super::assignments::Target;
use super::names::Bound;
use super::narrowing::is_conversion;
use super::syntax::{docstring, end, is_capitalised, items, last_name, last_name_at, span, start};
use super::{Exprs, FrameKind, Lowering, SPACE};
use crate::builder::Flow;

/// Whether control cannot run off the end of a block.
fn exits(block: &[Stmt]) -> bool {
    matches!(
        block.last(),
        Some(Stmt::Return(_) | Stmt::Raise(_) | Stmt::Continue(_) | Stmt::Break(_))
    )
}

impl Lowering<'_, '_> {
    pub(super) fn suite(&mut self, suite: &[Stmt]) {
        let Some(last) = suite.last() else { return };
        if !self.out.descend(start(last)) {
            return;
        }
        for (index, statement) in suite.iter().enumerate() {
            self.statement(statement, docstring(suite.get(index + 1)), end(last));
        }
        self.out.ascend();
    }

    /// `doc` is the string that follows the statement.
    fn statement(&mut self, statement: &Stmt, doc: Option<Span>, suite_end: u32) {
        match statement {
            Stmt::FunctionDef(it) if it.name.is_empty() => self.suite(&it.body),
            Stmt::ClassDef(it) if it.name.is_empty() => self.suite(&it.body),
            Stmt::FunctionDef(function) => self.function(function),
            Stmt::ClassDef(class) => self.class(class),
            Stmt::Assign(it) => self.assignment(span(it), &it.targets, None, Some(&it.value), doc),
            Stmt::AnnAssign(it) => {
                let targets = std::slice::from_ref(&*it.target);
                self.assignment(span(it), targets, Some(&it.annotation), it.value.as_deref(), doc);
            }
            Stmt::AugAssign(assignment) => self.augmented_assignment(assignment),
            Stmt::TypeAlias(alias) => self.type_statement(alias, doc),
            Stmt::Import(import) => self.import(import),
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::Global(it) => it.names.iter().for_each(|name| self.declare_global(name)),
            Stmt::Nonlocal(it) => it.names.iter().for_each(|name| self.declare_nonlocal(name)),
            Stmt::Expr(it) => {
                if !self.exports_call(&it.value) {
                    self.visit(&it.value);
                }
            }
            Stmt::Return(it) => {
                if let Some(value) = &it.value {
                    let value = self.value(value);
                    self.out.returned(value);
                }
            }
            Stmt::Delete(it) => {
                for target in &it.targets {
                    self.expression(target, Some(ReferenceKind::Write));
                }
            }
            Stmt::Assert(it) => {
                self.visit(&it.test);
                it.msg.iter().for_each(|message| self.visit(message));
                self.narrow(&it.test, true, Span::new(end(it), suite_end));
            }
            Stmt::Raise(raise) => self.raise(raise),
            Stmt::If(branches) => self.if_statement(branches, suite_end),
            Stmt::For(it) => {
                let element = self.element(&it.iter, it.is_async);
                self.assign(&it.target, element, Target::Local(end(&*it.iter)));
                self.nested(Flow::Loop, &it.body);
                self.suite(&it.orelse);
            }
            Stmt::While(it) => {
                self.visit(&it.test);
                self.narrow_block(&it.test, &it.body);
                self.nested(Flow::Loop, &it.body);
                self.suite(&it.orelse);
            }
            Stmt::With(with) => self.with(with),
            Stmt::Try(it) => {
                self.suite(&it.body);
                for ast::ExceptHandler::ExceptHandler(handler) in &it.handlers {
                    self.handler(handler, it.is_star);
                }
                self.suite(&it.orelse);
                self.suite(&it.finalbody);
            }
            Stmt::Match(cases) => self.match_statement(cases),
            Stmt::Pass(_) | Stmt::Break(_) | Stmt::Continue(_) | Stmt::IpyEscapeCommand(_) => {}
        }
    }

    fn nested(&mut self, flow: Flow, body: &[Stmt]) {
        self.out.open_flow(flow);
        self.suite(body);
        self.out.close_flow(flow);
    }

    fn narrow_block(&mut self, test: &ast::Expr, block: &[Stmt]) {
        self.narrow(test, true, Span::new(end(test), block.last().map_or(0, end)));
    }

    fn if_statement(&mut self, statement: &ast::StmtIf, suite_end: u32) {
        let first = (Some(&*statement.test), &statement.body[..]);
        let rest = statement.elif_else_clauses.iter().map(|it| (it.test.as_ref(), &it.body[..]));
        let mut all_exit = true;
        self.out.open_flow(Flow::Branch);
        for (index, (test, body)) in std::iter::once(first).chain(rest).enumerate() {
            if let Some(test) = test {
                if index > 0 {
                    self.out.count_branch();
                }
                self.visit(test);
                self.narrow_block(test, body);
            }
            self.suite(body);
            if let (Some(test), Some(last)) = (test, body.last()) {
                all_exit &= exits(body) || is_conversion(test, last);
                let until = if all_exit { suite_end } else { end(statement) };
                self.narrow(test, false, Span::new(end(last), until));
            }
        }
        self.out.close_flow(Flow::Branch);
    }

    fn raise(&mut self, raise: &ast::StmtRaise) {
        if let Some(exception) = raise.exc.as_deref() {
            let value = self.value(exception);
            let (named, class) = match (exception, self.out.facts()[value]) {
                (ast::Expr::Call(call), Expr::Call { callee, .. }) => (&*call.func, callee),
                _ => (exception, value),
            };
            if let Some(at) = last_name_at(named) {
                self.out.reference(ReferenceKind::Throw, class, at);
            }
        }
        raise.cause.iter().for_each(|cause| self.visit(cause));
    }

    fn with(&mut self, with: &ast::StmtWith) {
        for item in &with.items {
            let manager = self.value(&item.context_expr);
            let Some(target) = &item.optional_vars else { continue };
            let entered = if with.is_async {
                let entering = self.implicit_call(manager, "__aenter__");
                self.out.expr(Expr::Await(entering))
            } else {
                self.implicit_call(manager, "__enter__")
            };
            self.assign(target, entered, Target::Local(end(item)));
        }
        self.suite(&with.body);
    }

    fn handler(&mut self, handler: &ast::ExceptHandlerExceptHandler, catches_groups: bool) {
        let classes = handler.type_.as_deref().map_or(&[][..], items);
        let classes: Exprs = classes.iter().map(|class| self.tested_class(class)).collect();
        if let Some(name) = &handler.name {
            let ty = if catches_groups { ExprId::UNKNOWN } else { self.out.either(&classes) };
            let value = Some(self.out.cast(ExprId::UNKNOWN, ty));
            if self.frame.kind == FrameKind::Function {
                // The name is unbound after each handler, so it owes nothing to earlier ones.
                let (id, caught) =
                    (self.out.intern(name), Meaning::Local { declared: None, value });
                self.define(id, end(name), caught, Bound::Local);
            } else {
                self.assign_name(name, span(name), value, Target::Local(end(name)));
            }
        }
        self.nested(Flow::Branch, &handler.body);
    }

    /// The class of a handler or a pattern, which may also be a variable that holds one.
    fn tested_class(&mut self, class: &ast::Expr) -> ExprId {
        let is_type = is_capitalised(last_name(class));
        let kind = if is_type { ReferenceKind::Type } else { ReferenceKind::Read };
        self.expression(class, Some(kind))
    }

    fn match_statement(&mut self, statement: &ast::StmtMatch) {
        let subject = self.value(&statement.subject);
        self.out.open_flow(Flow::Branch);
        for (index, case) in statement.cases.iter().enumerate() {
            if index > 0 {
                self.out.count_branch();
            }
            let from = end(&case.pattern);
            if let Some(ty) = self.pattern(&case.pattern, subject, from) {
                self.narrow_to(&statement.subject, ty, Span::new(from, end(case)));
            }
            if let Some(guard) = &case.guard {
                self.visit(guard);
                self.narrow_block(guard, &case.body);
            }
            self.suite(&case.body);
        }
        self.out.close_flow(Flow::Branch);
    }

    /// Binds the names that a pattern captures from `subject`. Returns the type that it tests for.
    fn pattern(&mut self, pattern: &Pattern, subject: ExprId, from: u32) -> Option<ExprId> {
        if !self.out.descend(start(pattern)) {
            return None;
        }
        let mut tested = None;
        match pattern {
            Pattern::MatchValue(it) => self.visit(&it.value),
            Pattern::MatchSingleton(_) => {}
            Pattern::MatchSequence(sequence) => {
                let star = sequence.patterns.iter().position(Pattern::is_match_star);
                for (index, item) in sequence.patterns.iter().enumerate() {
                    let is_placed = star.is_none_or(|star| index < star);
                    let part = self.part_of(subject, is_placed.then_some(index as u32));
                    self.pattern(item, part, from);
                }
            }
            Pattern::MatchStar(star) => {
                let rest = self.out.sequence(&[subject]);
                self.capture(star.name.as_ref(), rest, from);
            }
            Pattern::MatchMapping(mapping) => {
                for (key, item) in mapping.keys.iter().zip(&mapping.patterns) {
                    let index = self.value(key);
                    let value = self.out.expr(Expr::Index { object: subject, index });
                    self.pattern(item, value, from);
                }
                self.capture(mapping.rest.as_ref(), subject, from);
            }
            Pattern::MatchClass(class) => tested = Some(self.class_pattern(class, subject, from)),
            Pattern::MatchAs(it) => {
                tested = it.pattern.as_ref().and_then(|inner| self.pattern(inner, subject, from));
                let value = tested.map_or(subject, |ty| self.out.cast(subject, ty));
                self.capture(it.name.as_ref(), value, from);
            }
            Pattern::MatchOr(it) => {
                let each = it.patterns.iter().filter_map(|it| self.pattern(it, subject, from));
                let types: Exprs = each.collect();
                tested = (types.len() == it.patterns.len()).then(|| self.out.either(&types));
            }
        }
        self.out.ascend();
        tested
    }

    fn class_pattern(&mut self, class: &ast::PatternMatchClass, of: ExprId, from: u32) -> ExprId {
        let variant = self.tested_class(&class.cls);
        for (position, item) in class.arguments.patterns.iter().enumerate() {
            let field = self.out.intern(&position.to_string());
            let value = self.out.expr(Expr::Payload { of, variant, field });
            self.pattern(item, value, from);
        }
        let instance = self.out.cast(of, variant);
        for keyword in &class.arguments.keywords {
            let value = self.out.member(instance, &keyword.attr, SPACE);
            self.out.reference(ReferenceKind::Read, value, start(keyword));
            self.pattern(&keyword.pattern, value, from);
        }
        variant
    }

    fn capture(&mut self, name: Option<&ast::Identifier>, value: ExprId, from: u32) {
        if let Some(name) = name {
            self.assign_name(name, span(name), Some(value), Target::Local(from));
        }
    }
}
