//! Statements and local variables.

use codeweft_facts::{Expr, ExprId, ReferenceKind};

use super::Parser;
use crate::builder::{Builder, Flow};
use crate::tokens::Kind;

impl Parser<'_, '_> {
    pub(super) fn statement(&mut self) {
        self.nested(|parser| match parser.text() {
            "{" => parser.block(),
            ";" => parser.expect(";"),
            "if" => parser.flow(Flow::Branch, Self::if_chain),
            "for" => parser.scoped(|parser| parser.flow(Flow::Loop, Self::for_loop)),
            "while" => parser.flow(Flow::Loop, Self::guarded_statement),
            "do" => parser.flow(Flow::Loop, Self::do_loop),
            "synchronized" => parser.guarded_statement(),
            "try" => parser.try_statement(),
            "switch" => parser.switch_statement(),
            "return" | "throw" | "assert" | "break" | "continue" => parser.jump(),
            "yield" if parser.is_yield() => parser.jump(),
            _ if parser.cursor.ahead(1, ":") && parser.is_name(parser.cursor.position) => {
                parser.cursor.position += 2;
                parser.statement();
            }
            _ => parser.declaration_or_expression(),
        });
    }

    fn declaration_or_expression(&mut self) {
        let modifiers = self.modifiers();
        if self.type_declaration(&modifiers) {
            return;
        }
        if !self.is_declaration(modifiers.end) {
            if modifiers.end > modifiers.first {
                self.expected("a declaration");
                self.cursor.position = modifiers.end;
            }
            self.expression();
        } else if self.after_local_modifiers() == modifiers.end {
            self.local_variables();
        } else {
            self.expected("a statement");
            self.cursor.position = modifiers.end;
            self.local_variables();
        }
        self.expect(";");
    }

    /// The index after any `final` and annotations at the cursor.
    pub(super) fn after_local_modifiers(&self) -> usize {
        let index = self.after_annotations(self.cursor.position);
        self.after_annotations(index + usize::from(self.cursor.is_at(index, "final")))
    }

    /// Reads `T a = 1, b`, or the `T item : items` of a loop.
    fn local_variables(&mut self) {
        self.own_scope();
        let shared_type = self.variable_type();
        while let Some(name) = self.name() {
            let declared = shared_type.map(|ty| self.dimensions(ty));
            if self.cursor.eat(":") {
                let items = self.expression();
                let item = self.builder.expr(Expr::Element(items));
                let name = self.intern(name);
                return self.builder.bind_local(name, self.cursor.offset(), declared, Some(item));
            }
            let value = self.cursor.eat("=").then(|| self.initializer());
            self.bind_variable(name, declared, value);
            if !self.cursor.eat(",") {
                return;
            }
        }
    }

    /// Reads the parts of a `for` header, or the resources of a `try`.
    fn clauses(&mut self) {
        self.inside("(", |parser| {
            parser.repeat(|parser| {
                if parser.cursor.eat(";") || parser.cursor.eat(",") {
                    return;
                }
                if parser.is_declaration(parser.after_local_modifiers()) {
                    parser.local_variables();
                } else {
                    parser.expression();
                }
                if !parser.cursor.at_end() && !parser.cursor.at(",") {
                    parser.expect(";");
                }
            });
        });
    }

    /// Reads a keyword, a condition and a statement.
    fn guarded_statement(&mut self) {
        self.cursor.bump();
        self.inside("(", Self::expression);
        self.statement();
    }

    fn if_chain(&mut self) {
        self.guarded_statement();
        while self.cursor.eat("else") {
            if !self.cursor.at("if") {
                return self.statement();
            }
            self.builder.count_branch();
            self.guarded_statement();
        }
    }

    fn for_loop(&mut self) {
        self.cursor.bump();
        self.clauses();
        self.statement();
    }

    fn do_loop(&mut self) {
        self.cursor.bump();
        self.statement();
        self.expect("while");
        self.inside("(", Self::expression);
        self.expect(";");
    }

    fn try_statement(&mut self) {
        self.cursor.bump();
        self.scoped(|parser| {
            if parser.cursor.at("(") {
                parser.clauses();
            }
            parser.body();
        });
        while self.cursor.eat("catch") {
            self.scoped(|parser| {
                parser.inside("(", Self::caught_exception);
                parser.flow(Flow::Branch, Self::body);
            });
        }
        if self.cursor.eat("finally") {
            self.block();
        }
    }

    fn caught_exception(&mut self) {
        let mark = self.push_separated("|", Self::ty);
        let ty = self.pop(mark, Builder::either);
        if let Some(name) = self.name() {
            self.bind_variable(name, Some(ty), None);
        }
    }

    /// `yield` is a keyword only where it cannot be a variable.
    fn is_yield(&self) -> bool {
        match self.text_at(self.cursor.position + 1) {
            "++" | "--" => !self.cursor.ahead(2, ";"),
            "-" | "+" | "!" | "~" | "(" => true,
            _ => !matches!(self.cursor.peek(1).kind, Kind::Punct | Kind::Open),
        }
    }

    /// Reads a statement that is a keyword and at most a label or some values.
    fn jump(&mut self) {
        let keyword = self.text();
        self.cursor.bump();
        if self.cursor.eat(";") {
            return;
        }
        if matches!(keyword, "break" | "continue") {
            self.name();
            return self.expect(";");
        }
        let value = self.expression();
        match keyword {
            "return" => self.builder.returned(value),
            "yield" => self.state.yielded.push(value),
            "throw" => self.thrown(value),
            _ if self.cursor.eat(":") => {
                self.expression();
            }
            _ => {}
        }
        self.expect(";");
    }

    fn thrown(&mut self, value: ExprId) {
        let facts = self.builder.facts();
        if let Expr::New { class, .. } = facts[value] {
            let at = self.state.last_instantiated;
            self.builder.reference(ReferenceKind::Throw, class, at);
        }
    }
}
