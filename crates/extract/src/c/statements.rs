//! Lowers statements, and tells the declarations among them from expressions.

use codeweft_facts::{Expr, ReferenceKind, ScopeKind, Space};

use super::head::Place;
use super::words::Word;
use super::{Context, Parser};
use crate::builder::Flow;
use crate::tokens::Kind;

impl Parser<'_, '_> {
    /// Reads a region whose local variables end with it.
    pub(super) fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let (scope, locals) = (self.builder.scope(), self.locals.len());
        let lacked_scope = std::mem::replace(&mut self.block_lacks_scope, true);
        let result = self.with_context(Context { place: Place::Block, ..self.context }, read);
        self.builder.switch_scope(scope);
        self.block_lacks_scope = lacked_scope;
        self.locals.truncate(locals);
        result
    }

    /// Gives the innermost block its scope, before something is bound in it.
    pub(super) fn ensure_scope(&mut self) {
        if std::mem::take(&mut self.block_lacks_scope) {
            self.builder.open_scope(ScopeKind::Block);
        }
    }

    pub(super) fn block(&mut self) {
        self.scoped(|parser| parser.group(|parser| parser.repeat(Self::statement)));
    }

    pub(super) fn statement(&mut self) {
        self.lower_directives_before(self.cursor.offset());
        while self.word() == Word::Name && self.cursor.ahead(1, ":") {
            self.cursor.position += 2;
        }
        match self.word() {
            Word::Statement => {
                self.nested(Self::keyword_statement);
            }
            Word::Asm => self.assembly(),
            Word::None if self.cursor.at("{") => self.block(),
            Word::None if self.cursor.eat(";") => {}
            Word::None if self.is_attribute_list(self.cursor.position) => self.cursor.skip(),
            Word::Name if self.at_lone_macro() || self.at_signal() => {
                let named = self.segment(None, Space::VALUE);
                self.refer(ReferenceKind::Read, named);
            }
            _ if self.at_declaration() => self.local_declaration(),
            _ => self.expression_statement(),
        }
    }

    /// Qt's `emit changed()` has the shape of a prototype.
    fn at_signal(&self) -> bool {
        let at = self.cursor.position;
        self.is_cpp && self.is_any(at, ["emit", "Q_EMIT"]) && self.kind_at(at + 1) == Kind::Word
    }

    fn local_declaration(&mut self) {
        self.ensure_scope();
        self.nested(Self::declaration);
    }

    fn expression_statement(&mut self) {
        let first = self.cursor.position;
        let value = self.expression();
        if self.cursor.eat(";") {
            return;
        }
        // A macro such as `list_for_each(item, list)` stands for the header of a loop.
        let is_call = matches!(self.builder.facts()[value], Expr::Call { .. });
        let has_body = self.cursor.at("{") || self.cursor.kind() == Kind::Word;
        if is_call && has_body && self.text_at(first).to_ascii_lowercase().contains("each") {
            self.nested(|parser| parser.body(Flow::Loop));
        }
    }

    fn assembly(&mut self) {
        self.cursor.bump();
        while matches!(self.word(), Word::Qualifier | Word::Storage) || self.cursor.at("goto") {
            self.cursor.bump();
        }
        if !self.cursor.at("(") {
            return self.cursor.skip();
        }
        // Only the operands in parentheses are C.
        self.group(|parser| {
            parser.repeat(|parser| {
                if parser.cursor.at("(") {
                    parser.group(Self::all_expressions);
                }
            });
        });
    }

    fn keyword_statement(&mut self) {
        let keyword = self.cursor.bump();
        match self.cursor.text(keyword) {
            "if" => self.scoped(Self::if_chain),
            "for" | "while" => self.scoped(|parser| {
                parser.condition();
                parser.body(Flow::Loop);
            }),
            "switch" => self.scoped(|parser| {
                parser.condition();
                parser.body(Flow::Branch);
            }),
            "do" => {
                // `do ... while (0)` makes one statement of several, and is no loop.
                let end = self.cursor.after(self.cursor.position);
                let is_wrapper = self.is(end + 2, "0") && self.is(end + 3, ")");
                if is_wrapper {
                    self.statement()
                } else {
                    self.body(Flow::Loop)
                }
                if self.cursor.eat("while") {
                    self.condition();
                    self.cursor.eat(";");
                }
            }
            "case" => self.case_label(),
            "default" => _ = self.cursor.eat(":"),
            "return" | "co_return" => {
                if !self.cursor.at(";") {
                    let value = self.expression();
                    self.builder.returned(value);
                }
                self.cursor.eat(";");
            }
            "goto" if self.word() == Word::Name => {
                self.cursor.bump();
                self.cursor.eat(";");
            }
            "catch" => self.scoped(|parser| {
                if parser.cursor.at("(") {
                    parser.group(Self::caught);
                }
                parser.body(Flow::Branch);
            }),
            "try" => {
                self.statement();
                while self.cursor.at("catch") {
                    self.statement();
                }
            }
            _ => _ = self.cursor.eat(";"),
        }
    }

    fn body(&mut self, flow: Flow) {
        self.builder.open_flow(flow);
        self.statement();
        self.builder.close_flow(flow);
    }

    fn if_chain(&mut self) {
        self.builder.open_flow(Flow::Branch);
        loop {
            self.condition();
            self.statement();
            if !self.cursor.eat("else") {
                break;
            }
            if !self.cursor.eat("if") {
                self.statement();
                break;
            }
            self.builder.count_branch();
        }
        self.builder.close_flow(Flow::Branch);
    }

    fn case_label(&mut self) {
        // The `switch` has counted for its first case.
        if !self.is(self.cursor.position.saturating_sub(2), "{") {
            self.builder.count_branch();
        }
        self.conditional();
        if self.cursor.eat("...") {
            self.conditional();
        }
        self.cursor.eat(":");
    }

    /// The parentheses after `if`, `for`, `while` or `switch`, or a macro in their place.
    fn condition(&mut self) {
        let is_keyword = self.cursor.at("constexpr") || self.cursor.at("co_await");
        self.cursor.position += usize::from(is_keyword);
        if self.word() == Word::Name {
            self.decoration();
            if !self.is(self.cursor.position - 1, ")") && self.cursor.at("(") {
                self.group(Self::all_expressions);
            }
            return;
        }
        if !self.cursor.at("(") {
            return;
        }
        self.group(|parser| {
            parser.repeat(|parser| {
                if parser.at_declaration() && parser.declares_in_condition() {
                    parser.local_declaration();
                } else {
                    parser.expression();
                    parser.cursor.eat(";");
                }
            });
        });
    }

    /// In a condition `a * b` and `a < c && d > b` are expressions, unless `b` is given a value.
    fn declares_in_condition(&self) -> bool {
        let head = self.head_at(self.cursor.position, Place::Block);
        let has_value = self.is_any(head.end, ["=", ":", "{"]);
        let is_plain = !head.is_pointer
            && !self.cursor.ahead(1, "<")
            && self.is_any(head.end, [";", ",", "("]);
        self.word().is_specifier() || has_value || is_plain && head.name.is_some()
    }

    fn caught(&mut self) {
        let head = self.head_at(self.cursor.position, Place::Parameter);
        let declared = self.declared_type(&head);
        if let Some(name) = head.name {
            self.bind_local(name.last, declared, None);
        }
    }

    /// Whether the statement at the cursor is a declaration.
    pub(super) fn at_declaration(&self) -> bool {
        let first = self.cursor.position;
        match self.word() {
            Word::Primitive | Word::Qualifier if self.is_cpp => {
                let next = self.path_at(first + 1).filter(|_| self.is(first, "typename"));
                let next = next.map_or(first + 1, |path| path.end);
                return !self.is_any(next, ["(", "{"]) || self.is_pointer_operator(next + 1);
            }
            Word::Declaration => return true,
            word if word.is_specifier() => return true,
            _ => {}
        }
        let Some(path) = self.path_at(first).filter(|_| !self.is(first, "~")) else { return false };
        let mut next = path.end;
        if self.is(next, "(") {
            let after = self.cursor.after(next);
            if self.is_pointer_operator(next + 1) && self.is_any(after, ["(", "["]) {
                // `T (*name)(int) = f`, but not `f(*p)[i] = 0`.
                let end = self.cursor.after(after);
                let is_named = self.word_at(next + 2) != Word::None && !self.is_local(next + 2);
                return is_named && self.is_any(end, ["=", ";", ","]);
            }
            if self.kind_at(after) != Kind::Word && !self.is(after, "*")
                || self.starts_line(after)
                || !self.looks_like_macro(first)
            {
                return false;
            }
            // `STACK_OF(item) *name;`, but not `FOR_EACH(item) total = 0;`.
            next = after;
            let name = self.after_pointers(next);
            return self.word_at(next).is_specifier()
                || self.word_at(name) == Word::Name
                    && !self.is_local(name)
                    && self.is_any(name + 1, ["=", ";", ",", "["]);
        }
        if self.word_at(next) == Word::Name {
            // A macro may be a prefix of a call or an assignment: `UNUSED f(x);`.
            let is_call =
                !self.is_cpp && self.is(next + 1, "(") && !self.declares_parameters(next + 1);
            return !is_call && !self.is_any(next + 1, ["->", ".", "++", "--", "+=", "|="]);
        }
        if self.word_at(next).is_specifier() {
            return true;
        }
        let name = self.after_pointers(next);
        if name == next || self.is_local(first) && !self.in_macro() {
            return false;
        }
        if self.is(name, "(") {
            return self.is(name + 1, "*") && self.is(self.cursor.after(name), "(");
        }
        let is_ended = self.is_any(name + 1, ["=", ";", ",", "[", ":", "{"])
            || self.kind_at(name + 1) == Kind::Word;
        let has_group = self.is(name + 1, "(")
            && !self.is(next, "&&")
            && (self.is_cpp || self.declares_parameters(name + 1));
        self.word_at(name) == Word::Name && (is_ended || has_group)
    }
}
