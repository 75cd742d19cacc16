//! Declarations of types, variables and constants.

use codeweft_facts::{Expr, ExprId, Meaning, ScopeKind, Space, Span, SymbolId, SymbolKind};

use super::{Names, Parser};
use crate::tokens::Kind;

/// The type and value of a constant, which those after it repeat if they have none.
#[derive(Clone, Copy, Default)]
struct Initializer {
    ty: Option<ExprId>,
    value: Option<ExprId>,
}

impl Parser<'_, '_> {
    /// Reads a keyword and one spec or a group of them. `spec` gets the index of its first token,
    /// which is the keyword for a lone one.
    pub(super) fn specs(&mut self, mut spec: impl FnMut(&mut Self, usize)) {
        let keyword = self.cursor.position;
        self.cursor.bump();
        if !self.cursor.at("(") {
            return spec(self, keyword);
        }
        self.lines("(", |parser| spec(parser, parser.cursor.position));
    }

    /// Reads a group of items, each of which ends as a statement does.
    pub(super) fn lines(&mut self, opener: &str, mut item: impl FnMut(&mut Self)) {
        self.inside(opener, |parser| {
            parser.repeat(|parser| {
                item(parser);
                parser.end_statement();
            });
        });
    }

    pub(super) fn type_spec(&mut self, first: usize) {
        let Some(name) = self.name() else { return };
        let is_generic = self.has_type_parameters();
        let body =
            if is_generic { self.cursor.after(self.cursor.position) } else { self.cursor.position };
        let kind = match self.text_at(body) {
            "=" => SymbolKind::TypeAlias,
            "interface" => SymbolKind::Interface,
            _ => SymbolKind::Struct,
        };
        self.own_scope();
        let outer = self.builder.scope();
        let id = self.declare(kind, name, first);
        let from = if self.builder.function().is_some() { name.start } else { 0 };
        let interned = self.builder.facts()[id].name;
        self.builder.bind(interned, Space::all(), from, Meaning::Symbol(id));
        if is_generic {
            self.builder.open_scope(ScopeKind::Block);
            self.builder.symbol_mut(id).generics = self.type_parameters();
        }
        let header = self.type_body(id, name.start);
        let signature = ["type", self.builder.text(header)].join(" ");
        self.builder.set_signature_text(id, &signature, header.end);
        self.builder.switch_scope(outer);
        self.builder.close_symbol(self.cursor.previous_end());
    }

    /// Reads what the type `id` is defined as, and returns its header from `start` on.
    fn type_body(&mut self, id: SymbolId, start: u32) -> Span {
        if !self.cursor.eat("=") {
            let members = self.member_scope(ScopeKind::Members(id));
            if self.cursor.at("struct") || self.cursor.at("interface") {
                let header = Span::new(start, self.cursor.peek(0).end);
                self.members(members);
                return header;
            }
        }
        self.builder.symbol_mut(id).ty = Some(self.ty());
        self.span_from(start)
    }

    /// Tells `type T[P any] ...` from `type T [N]int` and `type T [N * 2]int`.
    fn has_type_parameters(&self) -> bool {
        let open = self.cursor.position;
        if !self.cursor.at("[") || !self.is_name(open + 1) {
            return false;
        }
        if self.cursor.peek(2).kind == Kind::Word || matches!(self.text_at(open + 2), "~" | "[") {
            return true;
        }
        let end = self.cursor.after(open);
        let mut index = open + 2;
        while index < end && !self.cursor.is_at(index, ",") {
            index = self.cursor.after(index);
        }
        index < end
    }

    /// Reads a `var` or `const` declaration.
    pub(super) fn variables(&mut self) {
        let keyword = self.text();
        let mut previous = Initializer::default();
        self.specs(|parser, first| {
            let names = parser.names();
            let is_repeated = keyword == "const" && parser.is_statement_end(parser.cursor.position);
            let repeated = if is_repeated { previous } else { Initializer::default() };
            previous = if parser.builder.function().is_some() {
                parser.local_spec(names, repeated)
            } else {
                parser.global_spec(keyword, first, names, repeated)
            };
        });
    }

    fn declared_type(&mut self) -> Option<ExprId> {
        (!self.cursor.at("=") && !self.is_statement_end(self.cursor.position)).then(|| self.ty())
    }

    fn local_spec(&mut self, names: Names, repeated: Initializer) -> Initializer {
        let ty = self.declared_type().or(repeated.ty);
        if self.cursor.eat("=") {
            return Initializer { ty, value: self.bind_values(names, ty) };
        }
        names.for_each(|name| self.bind_variable(name, ty, repeated.value));
        Initializer { ty, ..repeated }
    }

    /// Reads the values of local variables and binds those. Returns the first value.
    pub(super) fn bind_values(&mut self, names: Names, ty: Option<ExprId>) -> Option<ExprId> {
        let mark = self.push_separated(",", Self::expression);
        let is_shared = names.len() > 1 && self.stack.len() == mark + 1;
        let first = self.stack.get(mark).copied();
        for (position, name) in names.enumerate() {
            let value = match first {
                Some(whole) if is_shared => Some(self.part(whole, position)),
                _ => self.stack.get(mark + position).copied(),
            };
            self.bind_variable(name, ty, value);
        }
        self.stack.truncate(mark);
        first
    }

    /// One of the values of an expression that gives several: a call, or a value and whether it is.
    fn part(&mut self, whole: ExprId, position: usize) -> ExprId {
        match self.builder.facts()[whole] {
            Expr::Call { .. } => {
                self.builder.expr(Expr::Nth { of: whole, position: position as u32 })
            }
            _ if position == 0 => whole,
            _ => self.boolean(),
        }
    }

    /// Each symbol reaches from its name to its own value, whose references it owns.
    fn global_spec(
        &mut self,
        keyword: &str,
        first: usize,
        names: Names,
        mut initializer: Initializer,
    ) -> Initializer {
        let kind = if keyword == "const" { SymbolKind::Constant } else { SymbolKind::Variable };
        let count = names.len();
        let mut header_end = 0;
        let mut shared = None;
        for (position, index) in names.enumerate() {
            let name = *self.cursor.token_at(index);
            let start = if position == 0 { first } else { index };
            let id = (!self.cursor.is_at(index, "_")).then(|| self.declare(kind, name, start));
            if position == 0 {
                initializer.ty = self.declared_type().or(initializer.ty);
                header_end = self.cursor.previous_end();
            }
            if self.cursor.eat(if position == 0 { "=" } else { "," }) {
                initializer.value = Some(self.expression());
                if position == 0 && count > 1 && !self.cursor.at(",") {
                    shared = initializer.value;
                }
            }
            let Some(id) = id else { continue };
            let value = shared.map(|whole| self.part(whole, position)).or(initializer.value);
            let symbol = self.builder.symbol_mut(id);
            (symbol.ty, symbol.value) = (initializer.ty, value);
            self.builder.bind_symbol(id, Space::all());
            self.close_variable(keyword, Span::new(name.start, header_end));
        }
        initializer
    }
}
