//! The Go front end: a tolerant parser that lowers as it reads.
//!
//! Go has one name space, so definitions are bound in all. Variables are bound as values only and
//! written types are looked up as types only, which keeps the two apart in `func f(url url.URL)`.
//!
//! No semicolons are inserted: a token that starts a line ends whatever is complete before it.

mod composites;
mod declarations;
mod expressions;
mod functions;
mod imports;
mod members;
mod statements;
#[cfg(test)]
mod tests;
mod types;

use std::iter::StepBy;
use std::ops::Range;

use codeweft_facts::{ExprId, ScopeId, Span, StrId, SymbolId, SymbolKind, Visibility};
use rustc_hash::FxHashSet;

use crate::builder::Builder;
use crate::tokens::{self, Dialect, Grammar, Kind, Token};

type Parser<'p, 's> = tokens::Parser<'p, 's, Go>;

/// The token indices of the names in `a, b, c`.
type Names = StepBy<Range<usize>>;

#[derive(Default)]
struct Go {
    /// The cursor's limit in the header of the innermost `if`, `for` or `switch`. Outside any
    /// further brackets, a `{` after a name opens the body there, not a composite literal.
    header: Option<usize>,
    /// The local variables so far.
    locals: FxHashSet<(ScopeId, StrId)>,
}

pub(crate) fn lower(builder: &mut Builder<'_>) {
    Parser::run(builder, |parser| parser.repeat(Parser::top_level));
}

impl Grammar for Go {
    const DIALECT: Dialect = Dialect {
        directives: false,
        backtick_strings: true,
        text_blocks: false,
        raw_strings: false,
        operators: &["&^=", "&^", ":=", "<-"],
    };
    const JOINS_LINES: bool = false;

    fn precedence(operator: &str) -> Option<u8> {
        Some(match operator {
            "||" => 1,
            "&&" => 2,
            "==" | "!=" | "<" | ">" | "<=" | ">=" => 3,
            "+" | "-" | "|" | "^" => 4,
            "*" | "/" | "%" | "<<" | ">>" | "&" | "&^" => 5,
            _ => return None,
        })
    }

    fn operand(parser: &mut Parser<'_, '_>) -> ExprId {
        parser.unary()
    }

    fn statement(parser: &mut Parser<'_, '_>) {
        parser.statement();
    }

    #[rustfmt::skip]
    fn is_reserved(word: &str) -> bool {
        matches!(
            word,
            "break" | "case" | "chan" | "const" | "continue" | "default" | "defer" | "else"
                | "fallthrough" | "for" | "func" | "go" | "goto" | "if" | "import" | "interface"
                | "map" | "package" | "range" | "return" | "select" | "struct" | "switch" | "type"
                | "var"
        )
    }
}

impl Parser<'_, '_> {
    fn top_level(&mut self) {
        match self.text() {
            "package" => self.package(),
            "import" => self.specs(|parser, _| parser.import()),
            "func" => self.function_declaration(),
            "type" | "var" | "const" | ";" => return self.statement(),
            _ => {
                self.expected("a declaration");
                return self.statement();
            }
        }
        self.end_statement();
    }

    /// Whether the token at an index is `text`, on the same line as the one before it.
    #[inline(always)]
    fn follows(&self, index: usize, text: &str) -> bool {
        self.cursor.is_at(index, text) && !self.cursor.token_at(index).starts_line
    }

    /// Whether a statement that is complete before the token at an index ends there.
    fn is_statement_end(&self, index: usize) -> bool {
        self.cursor.token_at(index).starts_line || self.cursor.is_at(index, ";")
    }

    fn end_statement(&mut self) {
        if !self.cursor.eat(";") && !self.cursor.peek(0).starts_line {
            self.expected("the end of the line");
        }
    }

    fn is_in_header(&self) -> bool {
        self.state.header == Some(self.cursor.limit())
    }

    /// The index after the names with commas between them that start at `index`.
    fn after_names(&self, mut index: usize) -> usize {
        if !self.is_name(index) {
            return index;
        }
        while self.cursor.is_at(index + 1, ",") && self.is_name(index + 2) {
            index += 2;
        }
        index + 1
    }

    /// Passes names with commas between them, or reports that there is none.
    fn names(&mut self) -> Names {
        let first = self.cursor.position;
        self.cursor.position = self.after_names(first);
        if self.cursor.position == first {
            self.expected("a name");
        }
        (first..self.cursor.position).step_by(2)
    }

    /// Opens a symbol whose definition starts with the token at `first`.
    fn declare(&mut self, kind: SymbolKind, name: Token, first: usize) -> SymbolId {
        let text = self.cursor.text(name);
        let interned = self.builder.intern(text);
        let start = self.cursor.token_at(first).start;
        let id = self.builder.open_symbol(kind, interned, start, name.start);
        if !text.starts_with(char::is_uppercase) {
            self.builder.symbol_mut(id).visibility = Visibility::Package;
        }
        self.document(id, first);
        id
    }

    /// Gives a symbol the comment above the token at `first`, less the directives around it.
    fn document(&mut self, id: SymbolId, first: usize) {
        let Some(comments) = self.cursor.comments_above(first) else { return };
        let mut doc: Option<Span> = None;
        let mut at = comments.start;
        for line in self.builder.text(comments).split_inclusive('\n') {
            let text = line.trim();
            if text != "//" && !is_directive(text) {
                let start = at + (line.len() - line.trim_start().len()) as u32;
                doc = Some(Span::new(doc.map_or(start, |it| it.start), start + text.len() as u32));
            }
            at += line.len() as u32;
        }
        if let Some(doc) = doc {
            self.builder.set_doc(id, doc);
        }
    }

    /// Binds a local variable from the cursor on. One that its block already has keeps its type.
    fn bind_variable(&mut self, name: usize, declared: Option<ExprId>, value: Option<ExprId>) {
        if self.cursor.is_at(name, "_") {
            return;
        }
        self.own_scope();
        let name = self.builder.intern(self.text_at(name));
        // The headers of an `else if` chain share one scope here, yet each declares anew.
        if self.state.locals.insert((self.builder.scope(), name)) || self.is_in_header() {
            self.builder.bind_local(name, self.cursor.previous_end(), declared, value);
        }
    }

    /// Whether the token at an index is the name of a local variable.
    fn is_local(&mut self, index: usize) -> bool {
        if self.cursor.token_at(index).kind != Kind::Word {
            return false;
        }
        let name = self.builder.intern(self.text_at(index));
        let facts = self.builder.facts();
        std::iter::successors(Some(self.builder.scope()), |&scope| facts[scope].parent)
            .any(|scope| self.state.locals.contains(&(scope, name)))
    }
}

/// Whether a line of comment is meant for a tool, as `//go:noinline` and `//nolint:unused` are.
fn is_directive(comment: &str) -> bool {
    let tool = comment.strip_prefix("//").and_then(|rest| rest.split_once(':'));
    tool.is_some_and(|(tool, order)| {
        tool.bytes().all(|byte| byte.is_ascii_lowercase())
            && order.starts_with(|first: char| first.is_ascii_lowercase())
    })
}
