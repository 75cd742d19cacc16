//! Expressions.

use codeweft_facts::{Expr, ExprId, Literal, ReferenceKind, Space};

use super::Parser;
use crate::tokens::Kind;

impl Parser<'_, '_> {
    pub(super) fn expression(&mut self) -> ExprId {
        self.binary()
    }

    pub(super) fn unary(&mut self) -> ExprId {
        let operator = self.text();
        if !matches!(operator, "&" | "*" | "!" | "-" | "+" | "^" | "<-" | "range") {
            let value = self.primary();
            return self.postfix(value);
        }
        self.cursor.bump();
        let value = self.nested(Self::unary).unwrap_or(ExprId::UNKNOWN);
        match operator {
            "&" => self.pointer(value),
            "*" => self.builder.expr(Expr::Deref(value)),
            "<-" => self.builder.expr(Expr::Element(value)),
            _ => value,
        }
    }

    fn primary(&mut self) -> ExprId {
        if matches!(self.cursor.kind(), Kind::Number | Kind::String | Kind::Char) {
            return self.literal();
        }
        let kind = match self.text() {
            "nil" => Literal::Null,
            "true" | "false" => Literal::Bool,
            "iota" => Literal::Integer,
            "(" if self.is_parenthesized_conversion() => return self.typed_value(),
            "(" => return self.inside("(", Self::expression).unwrap_or(ExprId::UNKNOWN),
            "func" => return self.nested(|parser| parser.lambda(true)).unwrap_or(ExprId::UNKNOWN),
            "[" | "map" | "chan" | "struct" | "interface" => return self.typed_value(),
            _ if self.is_named_composite() => return self.typed_value(),
            "new" | "make" | "append" if self.cursor.ahead(1, "(") => return self.builtin_call(),
            _ if self.is_name(self.cursor.position) => return self.named(None),
            _ => {
                self.expected("an expression");
                return ExprId::UNKNOWN;
            }
        };
        self.cursor.bump();
        self.builder.literal(kind, "")
    }

    /// Tells `(*T)(x)` and `(<-chan T)(x)` from a call through a pointer in a variable.
    fn is_parenthesized_conversion(&mut self) -> bool {
        let first = self.cursor.position + 1;
        let Some(end) = self.after_type(first).filter(|_| !self.is_name(first)) else {
            return false;
        };
        self.cursor.is_at(end, ")")
            && self.follows(end + 1, "(")
            && !self.cursor.is_at(end + 2, ")")
            && !self.is_local(first + 1)
            && self.after_argument(end + 2) + 1 >= self.cursor.after(end + 1)
    }

    /// The index of the comma or closing bracket after the argument that starts at `index`.
    fn after_argument(&self, mut index: usize) -> usize {
        while !matches!(self.text_at(index), "," | ")" | "") {
            index = self.cursor.after(index);
        }
        index
    }

    /// Reads a type, and the braces or the value to convert that follow it.
    fn typed_value(&mut self) -> ExprId {
        let ty = self.ty();
        if self.follows(self.cursor.position, "{") {
            return self.composite(ty);
        }
        if !self.follows(self.cursor.position, "(") {
            return ty;
        }
        let mark = self.push_list("(", Self::argument);
        self.pop(mark, |builder, it| {
            builder.cast(it.first().copied().unwrap_or(ExprId::UNKNOWN), ty)
        })
    }

    /// Reads a call of `new`, `make` or `append`, whose result follows from its first argument.
    /// It has a reference like any call, since a package may define a function of that name.
    fn builtin_call(&mut self) -> ExprId {
        let (position, name) = (self.cursor.position, self.text());
        if self.is_local(position) {
            return self.named(None);
        }
        let takes_type = name != "append"
            && self
                .after_type(position + 2)
                .is_some_and(|end| matches!(self.text_at(end), "," | ")"))
            && !self.is_local(position + 2);
        let at = self.cursor.bump().start;
        let callee = self.builder.name(name, at, Space::all());
        let mut is_type = takes_type;
        let mark = self.push_list("(", |parser| {
            if std::mem::take(&mut is_type) { parser.ty() } else { parser.argument() }
        });
        let first = self.stack.get(mark).copied();
        let call = self.pop(mark, |builder, arguments| builder.call(callee, arguments));
        self.builder.reference(ReferenceKind::Call, call, at);
        let Some(first) = first else { return call };
        let value = if takes_type { self.builder.cast(ExprId::UNKNOWN, first) } else { first };
        if name == "new" { self.pointer(value) } else { value }
    }

    /// Reads a variable or a call, as a member of `object` if there is one.
    fn named(&mut self, object: Option<ExprId>) -> ExprId {
        let is_instantiated = self.is_instantiated_call(object);
        let Some(name) = self.name() else { return ExprId::UNKNOWN };
        let text = self.cursor.text(name);
        let named = match object {
            Some(object) => self.builder.member(object, text, Space::all()),
            None => self.builder.name(text, name.start, Space::all()),
        };
        let callee = if is_instantiated { self.applied(named) } else { named };
        if self.follows(self.cursor.position, "(") {
            let call = self.call(callee);
            self.builder.reference(ReferenceKind::Call, call, name.start);
            return call;
        }
        if text != "_" {
            self.builder.reference(ReferenceKind::Read, named, name.start);
        }
        named
    }

    /// Tells `f[T](x)` from `handlers[i](x)`. The first has only types between its brackets, and is
    /// named by itself or through a package, never through a local variable.
    fn is_instantiated_call(&mut self, object: Option<ExprId>) -> bool {
        let name = self.cursor.position;
        let end = self.cursor.after(name + 1);
        if !self.follows(name + 1, "[") || !self.follows(end, "(") {
            return false;
        }
        let first = match object.map(|object| self.builder.facts()[object]) {
            None => name,
            Some(Expr::Name { .. }) => name - 2,
            Some(_) => return false,
        };
        self.after_type(name + 2).is_some_and(|it| it + 1 == end || self.cursor.is_at(it, ","))
            && !self.is_local(first)
            && !self.is_local(name + 2)
    }

    fn call(&mut self, callee: ExprId) -> ExprId {
        let mark = self.push_list("(", Self::argument);
        self.pop(mark, |builder, arguments| builder.call(callee, arguments))
    }

    fn argument(&mut self) -> ExprId {
        let value = self.expression();
        if self.cursor.eat("...") { self.builder.expr(Expr::Spread(value)) } else { value }
    }

    fn postfix(&mut self, mut value: ExprId) -> ExprId {
        while !self.cursor.peek(0).starts_line {
            value = if self.cursor.eat(".") {
                if self.cursor.at("(") { self.assertion(value) } else { self.named(Some(value)) }
            } else if self.cursor.at("(") {
                self.call(value)
            } else if self.cursor.at("[") {
                let index = self.inside("[", Self::index).unwrap_or(ExprId::UNKNOWN);
                self.builder.expr(Expr::Index { object: value, index })
            } else {
                break;
            };
        }
        value
    }

    /// Reads the `(T)` of `x.(T)`. The `x.(type)` of a switch is just `x`.
    fn assertion(&mut self, value: ExprId) -> ExprId {
        if self.cursor.ahead(1, "type") {
            self.cursor.skip();
            return value;
        }
        let ty = self.inside("(", Self::ty).unwrap_or(ExprId::UNKNOWN);
        self.builder.cast(value, ty)
    }

    /// Reads an index, the bounds of a slice, or the type arguments of a function used as a value.
    fn index(&mut self) -> ExprId {
        let mut index = if self.cursor.at(":") { ExprId::UNKNOWN } else { self.expression() };
        while let separator @ (":" | ",") = self.text() {
            self.cursor.bump();
            if separator == ":" {
                index = self.builder.literal(Literal::Range, "");
            }
            if !self.cursor.at_end() && !self.cursor.at(":") {
                self.expression();
            }
        }
        index
    }
}
