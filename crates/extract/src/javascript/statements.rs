//! Statements and control flow.

use codeweft_facts::{Expr, ExprId, Literal, ReferenceKind};
use oxc_ast::ast::{
    CatchClause, Declaration, Expression, ForStatement, ForStatementInit, ForStatementLeft,
    IfStatement, Statement, SwitchStatement, TryStatement,
};
use oxc_span::GetSpan;

use super::Lowerer;
use super::variables::Binder;
use crate::builder::{Flow, Nesting};

impl Lowerer<'_, '_> {
    /// Lowers the statements of a block that ends at `end`, in the current scope.
    pub(super) fn statements(&mut self, statements: &[Statement<'_>], end: u32) {
        let outer_end = std::mem::replace(&mut self.context.block_end, end);
        for statement in statements {
            self.nested(statement.span().start, |this| this.statement(statement));
        }
        self.context.block_end = outer_end;
    }

    fn block(&mut self, statements: &[Statement<'_>], end: u32) {
        self.in_block(binds_names(statements), |this| this.statements(statements, end));
    }

    /// The one statement that a branch or loop governs.
    fn body(&mut self, statement: &Statement<'_>) {
        self.statements(std::slice::from_ref(statement), statement.span().end);
    }

    fn statement(&mut self, statement: &Statement<'_>) {
        match statement {
            Statement::ExpressionStatement(it) => self.expression_statement(&it.expression),
            Statement::BlockStatement(block) => self.block(&block.body, block.span.end),
            Statement::ReturnStatement(it) => {
                it.argument.iter().for_each(|value| self.return_value(value));
            }
            Statement::IfStatement(branch) => self.branch(branch),
            Statement::SwitchStatement(switch) => self.switch(switch),
            Statement::TryStatement(attempt) => self.attempt(attempt),
            Statement::ThrowStatement(throw) => self.throw(&throw.argument),
            Statement::ForStatement(it) => self.in_loop(true, |this| this.counted_loop(it)),
            Statement::ForOfStatement(it) => self.in_loop(false, |this| {
                let items = this.expression(&it.right);
                let item = this.builder.expr(Expr::Element(items));
                let item = if it.r#await { this.builder.expr(Expr::Await(item)) } else { item };
                this.each(&it.left, item, &it.body);
            }),
            Statement::ForInStatement(it) => self.in_loop(false, |this| {
                this.expression(&it.right);
                let key = this.builder.literal(Literal::String, "");
                this.each(&it.left, key, &it.body);
            }),
            Statement::WhileStatement(it) => self.in_loop(false, |this| {
                this.guard(&it.test, it.body.span());
                this.body(&it.body);
            }),
            Statement::DoWhileStatement(it) => self.in_loop(false, |this| {
                this.body(&it.body);
                this.expression(&it.test);
            }),
            Statement::LabeledStatement(it) => self.body(&it.body),
            Statement::WithStatement(it) => {
                self.expression(&it.object);
                self.body(&it.body);
            }
            _ => {
                if let Some(declaration) = statement.as_declaration() {
                    self.declaration(declaration, declaration.span().start, false);
                } else if let Some(declaration) = statement.as_module_declaration() {
                    self.module_declaration(declaration);
                }
            }
        }
    }

    /// Lowers a declaration that starts, with its `export`, at `start`.
    pub(super) fn declaration(&mut self, node: &Declaration<'_>, start: u32, is_exported: bool) {
        let span = oxc_span::Span::new(start, node.span().end);
        let symbol = match node {
            Declaration::VariableDeclaration(it) => return self.variables(it, start, is_exported),
            Declaration::FunctionDeclaration(function) => {
                let Some(id) = &function.id else { return };
                let header = self.header(id, span);
                self.function_declaration(header, function)
            }
            Declaration::ClassDeclaration(class) => {
                let Some(id) = &class.id else { return };
                let header = self.header(id, span);
                self.class_declaration(header, class)
            }
            Declaration::TSInterfaceDeclaration(it) => self.interface(it, span),
            Declaration::TSTypeAliasDeclaration(it) => self.type_alias(it, span),
            Declaration::TSEnumDeclaration(it) => self.enumeration(it, span),
            Declaration::TSNamespaceDeclaration(it) => self.namespace(it, span),
            Declaration::TSExternalModuleDeclaration(it) => {
                return self.ambient_module(&it.id.value, it.id.span, span, it.body.as_deref());
            }
            Declaration::TSGlobalDeclaration(it) => {
                return self.ambient_module("global", it.global_span, span, Some(&it.body));
            }
            Declaration::TSImportEqualsDeclaration(it) => {
                return self.import_equals(it, is_exported);
            }
        };
        self.declare(self.builder.scope(), symbol, is_exported);
    }

    fn branch(&mut self, mut branch: &IfStatement<'_>) {
        let end = branch.span.end;
        let mut all_leave = true;
        self.builder.open_flow(Flow::Branch);
        loop {
            let taken = branch.consequent.span();
            let first = self.type_tests.len();
            self.condition(&branch.test);
            self.narrow(first, true, taken.start, taken.end);
            // After `if (!isFoo(x)) return`, the test holds for the rest of the block.
            all_leave &= leaves(&branch.consequent);
            self.narrow(
                first,
                false,
                taken.end,
                if all_leave { self.context.block_end } else { end },
            );
            self.type_tests.truncate(first);
            self.body(&branch.consequent);
            match &branch.alternate {
                Some(Statement::IfStatement(next)) => {
                    self.builder.count_branch();
                    branch = next;
                }
                Some(otherwise) => break self.body(otherwise),
                None => break,
            }
        }
        self.builder.close_flow(Flow::Branch);
    }

    fn switch(&mut self, switch: &SwitchStatement<'_>) {
        self.expression(&switch.discriminant);
        self.builder.open_flow(Flow::Branch);
        self.in_block(switch.cases.iter().any(|case| binds_names(&case.consequent)), |this| {
            for (position, case) in switch.cases.iter().enumerate() {
                if let Some(test) = &case.test {
                    if position > 0 {
                        this.builder.count_branch();
                    }
                    this.guard(test, oxc_span::Span::new(test.span().end, case.span.end));
                }
                this.statements(&case.consequent, case.span.end);
            }
        });
        self.builder.close_flow(Flow::Branch);
    }

    fn attempt(&mut self, attempt: &TryStatement<'_>) {
        self.block(&attempt.block.body, attempt.block.span.end);
        if let Some(handler) = &attempt.handler {
            self.builder.open_flow(Flow::Branch);
            self.in_block(true, |this| this.handler(handler));
            self.builder.close_flow(Flow::Branch);
        }
        if let Some(finalizer) = &attempt.finalizer {
            self.block(&finalizer.body, finalizer.span.end);
        }
    }

    fn handler(&mut self, handler: &CatchClause<'_>) {
        if let Some(caught) = &handler.param {
            let scope = self.builder.scope();
            self.bind_pattern(&caught.pattern, ExprId::UNKNOWN, Binder::Local(scope));
        }
        self.statements(&handler.body.body, handler.span.end);
    }

    fn throw(&mut self, thrown: &Expression<'_>) {
        let value = self.expression(thrown);
        if let Expression::NewExpression(new) = thrown
            && let Expr::New { class, .. } = self.builder.facts()[value]
        {
            let at = match &new.callee {
                Expression::StaticMemberExpression(member) => member.property.span.start,
                callee => callee.span().start,
            };
            self.builder.reference(ReferenceKind::Throw, class, at);
        }
    }

    fn in_loop(&mut self, has_scope: bool, lower: impl FnOnce(&mut Self)) {
        self.builder.open_flow(Flow::Loop);
        self.in_block(has_scope, lower);
        self.builder.close_flow(Flow::Loop);
    }

    fn counted_loop(&mut self, each: &ForStatement<'_>) {
        if let Some(ForStatementInit::VariableDeclaration(declaration)) = &each.init {
            // A loop's `var` at the top of a file is a counter, not a global that people ask about.
            let var_scope = self.context.var_scope;
            if self.is_module_scope(var_scope) {
                self.context.var_scope = self.builder.scope();
            }
            self.variables(declaration, declaration.span.start, false);
            self.context.var_scope = var_scope;
        } else if let Some(init) = each.init.as_ref().and_then(ForStatementInit::as_expression) {
            self.expression(init);
        }
        if let Some(test) = &each.test {
            self.guard(test, each.body.span());
        }
        if let Some(update) = &each.update {
            self.expression(update);
        }
        self.body(&each.body);
    }

    /// The variable and body of a loop whose every turn has the value `item`.
    fn each(&mut self, left: &ForStatementLeft<'_>, item: ExprId, body: &Statement<'_>) {
        self.in_block(left.is_lexical_declaration(), |this| {
            if let ForStatementLeft::VariableDeclaration(declaration) = left {
                let binder = Binder::Local(this.scope_of(declaration));
                for declarator in &declaration.declarations {
                    this.bind_pattern(&declarator.id, item, binder);
                }
            } else if let Some(target) = left.as_assignment_target() {
                this.assign_to(target, Some(item), body.span().start);
            }
            this.body(body);
        });
    }
}

fn binds_names(statements: &[Statement<'_>]) -> bool {
    statements.iter().any(|statement| match statement {
        Statement::VariableDeclaration(declaration) => !declaration.kind.is_var(),
        _ => statement.is_declaration(),
    })
}

/// Whether a branch surely does not run on into what follows it.
fn leaves(mut statement: &Statement<'_>) -> bool {
    while let Statement::BlockStatement(block) = statement {
        let Some(last) = block.body.last() else { return false };
        statement = last;
    }
    matches!(
        statement,
        Statement::ReturnStatement(_)
            | Statement::ThrowStatement(_)
            | Statement::ContinueStatement(_)
            | Statement::BreakStatement(_)
    )
}
