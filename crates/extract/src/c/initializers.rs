//! Lowers initial values. A table that holds names is kept whole, since calls through its fields
//! can reach the functions in it; of plain data only the first few items are.

use codeweft_facts::{Expr, ExprId, ReferenceKind, Space};

use super::Parser;
use super::words::Word;
use crate::tokens::Kind;

/// As many items as a constructor may take.
const MAX_DATA_ITEMS: usize = 16;

impl Parser<'_, '_> {
    /// Reads `= value`, `(arguments)` or `{arguments}`, for the variable whose name is at `name`.
    pub(super) fn initializer(&mut self, ty: Option<ExprId>, name: usize) -> Option<ExprId> {
        if self.cursor.eat("=") {
            if self.cursor.at(";") && !self.in_macro() {
                self.builder.syntax_error(self.cursor.offset(), "a value is missing");
            }
            return Some(self.initial_value(ty));
        }
        if !self.is_cpp || !self.cursor.at("(") && !self.cursor.at("{") {
            return None;
        }
        Some(match ty {
            Some(class) if self.is_class(class) && !self.cursor.ahead(1, ".") => {
                self.construction(class, self.offset_of(name))
            }
            Some(_) if self.cursor.at("{") => self.initial_value(ty),
            _ => self.with_arguments(|_, arguments| {
                arguments.first().copied().unwrap_or(ExprId::UNKNOWN)
            }),
        })
    }

    fn is_class(&self, ty: ExprId) -> bool {
        match self.builder.facts()[ty] {
            Expr::Name { space, .. } => space.contains(Space::TAG),
            other => matches!(other, Expr::Member { .. } | Expr::Apply { .. }),
        }
    }

    /// Reads an expression, or a list in braces that makes a value of the type `ty`.
    pub(super) fn initial_value(&mut self, ty: Option<ExprId>) -> ExprId {
        if !self.cursor.at("{") {
            return self.assignment();
        }
        let ty = ty.unwrap_or(ExprId::UNKNOWN);
        let (class, item) = match self.builder.facts()[ty] {
            Expr::ArrayOf(item) => (ExprId::UNKNOWN, Some(item)),
            _ => (ty, None),
        };
        let (first, names_before) = (self.items.len(), self.names_read);
        self.group(|parser| {
            parser.repeat(|parser| {
                let value = parser.list_item(class, item, parser.items.len() - first);
                if parser.cursor.eat(",") || value != ExprId::UNKNOWN {
                    parser.items.push(value);
                }
            });
        });
        if self.names_read == names_before {
            self.items.truncate(first + MAX_DATA_ITEMS);
        }
        let items = &self.items[first..];
        let value = if class == ExprId::UNKNOWN {
            self.builder.tuple(items)
        } else {
            self.builder.construct(class, items)
        };
        self.items.truncate(first);
        value
    }

    fn list_item(&mut self, class: ExprId, item: Option<ExprId>, position: usize) -> ExprId {
        let at = self.cursor.position;
        if self.cursor.kind() == Kind::Number && self.is(at + 1, ",") && position >= MAX_DATA_ITEMS
        {
            self.cursor.bump();
            return ExprId::UNKNOWN;
        }
        if self.is(at, ".") && self.word_at(at + 1) == Word::Name {
            return self.designated(class);
        }
        if self.is(at, "[") && (!self.is_cpp || self.is(self.cursor.after(at), "=")) {
            while self.cursor.at("[") {
                self.group(Self::all_expressions);
            }
            if self.cursor.at(".") {
                let field = self.designated(item.unwrap_or(ExprId::UNKNOWN));
                return item.map_or(field, |class| self.builder.construct(class, &[field]));
            }
            self.cursor.eat("=");
        }
        self.initial_value(item)
    }

    /// Reads `.field = value` in a value of the type `class`. `.a.b = x` is `.a = { .b = x }`.
    pub(super) fn designated(&mut self, class: ExprId) -> ExprId {
        self.cursor.bump();
        let name = self.builder.intern(self.text_at(self.cursor.position));
        let object = self.builder.cast(ExprId::UNKNOWN, class);
        let mut field = self.segment(Some(object), Space::FIELD);
        self.refer(ReferenceKind::Write, field);
        while self.cursor.at("[") {
            let index = self.group(Self::all_expressions).unwrap_or(ExprId::UNKNOWN);
            field.expr = self.builder.expr(Expr::Index { object: field.expr, index });
        }
        let ty = self.builder.expr(Expr::TypeOf(field.expr));
        let value = self.nested(|parser| {
            if parser.cursor.at(".") && parser.word_at(parser.cursor.position + 1) == Word::Name {
                let inner = parser.designated(ty);
                return parser.builder.construct(ty, &[inner]);
            }
            parser.cursor.eat("=");
            // A field that is given positional items may be an array.
            let is_struct = parser.cursor.ahead(1, ".");
            parser.initial_value(is_struct.then_some(ty))
        });
        self.builder.expr(Expr::Keyword { name, value: value.unwrap_or(ExprId::UNKNOWN) })
    }
}
