//! Types and type parameters, and the look-ahead that tells a type from an expression.

use codeweft_facts::{Expr, ExprId, GenericId, ReferenceKind, ScopeKind, Space};

use super::Parser;
use crate::builder::Builder;
use crate::tokens::Token;

/// A named type that has no reference yet.
#[derive(Clone, Copy)]
pub(super) struct TypeName {
    /// The type with its arguments.
    pub(super) ty: ExprId,
    /// The type without them.
    pub(super) bare: ExprId,
    pub(super) name: Token,
}

impl Parser<'_, '_> {
    /// The index after the `pkg.Name[A]` that starts at `index`, if one does.
    pub(super) fn after_type_name(&self, index: usize) -> Option<usize> {
        if !self.is_name(index) {
            return None;
        }
        let is_qualified = self.follows(index + 1, ".") && self.is_name(index + 2);
        let end = index + if is_qualified { 3 } else { 1 };
        let has_arguments = self.follows(end, "[") && !self.cursor.is_at(end + 1, "]");
        Some(if has_arguments { self.cursor.after(end) } else { end })
    }

    /// The index after the type that starts at `index`, if one does.
    pub(super) fn after_type(&self, mut index: usize) -> Option<usize> {
        loop {
            index = match self.text_at(index) {
                "*" | "chan" => index + 1,
                "<-" if self.cursor.is_at(index + 1, "chan")
                    || self.cursor.is_at(index - 1, "chan") =>
                {
                    index + 1
                }
                "[" => self.cursor.after(index),
                "map" => self.cursor.after(index + 1),
                "struct" | "interface" => return Some(self.cursor.after(index + 1)),
                "func" => match self.cursor.after(index + 1) {
                    end if self.follows(end, "(") => return Some(self.cursor.after(end)),
                    end if self.starts_result(end) => end,
                    end => return Some(end),
                },
                _ => return self.after_type_name(index),
            };
        }
    }

    /// Whether the token at `index`, which follows parameters, starts the type of one result.
    pub(super) fn starts_result(&self, index: usize) -> bool {
        !self.cursor.token_at(index).starts_line
            && (self.is_name(index)
                || matches!(
                    self.text_at(index),
                    "*" | "[" | "<-" | "chan" | "func" | "interface" | "map" | "struct"
                ))
    }

    pub(super) fn ty(&mut self) -> ExprId {
        self.nested(Self::any_type).unwrap_or(ExprId::UNKNOWN)
    }

    fn any_type(&mut self) -> ExprId {
        match self.text() {
            "*" => {
                self.cursor.bump();
                let target = self.ty();
                self.pointer(target)
            }
            "[" => {
                self.inside("[", |parser| {
                    if !parser.cursor.eat("...") && !parser.cursor.at_end() {
                        parser.expression();
                    }
                });
                self.array()
            }
            "chan" | "<-" => {
                self.cursor.eat("<-");
                self.expect("chan");
                self.cursor.eat("<-");
                self.array()
            }
            "map" => {
                self.cursor.bump();
                let key = self.inside("[", Self::ty).unwrap_or(ExprId::UNKNOWN);
                let value = self.ty();
                self.builder.expr(Expr::Map { key, value })
            }
            "func" => self.lambda(false),
            "interface" if self.cursor.ahead(1, "{") && self.cursor.ahead(2, "}") => {
                self.cursor.position += 3;
                ExprId::UNKNOWN
            }
            "struct" | "interface" => {
                let scope = self.member_scope(ScopeKind::Object);
                self.members(scope);
                self.builder.expr(Expr::Object(scope))
            }
            "(" => self.inside("(", Self::ty).unwrap_or(ExprId::UNKNOWN),
            first => {
                let Some(named) = self.type_name() else { return ExprId::UNKNOWN };
                if !is_predeclared(first) {
                    self.builder.reference(ReferenceKind::Type, named.bare, named.name.start);
                }
                named.ty
            }
        }
    }

    pub(super) fn pointer(&mut self, target: ExprId) -> ExprId {
        self.builder.expr(Expr::Pointer(target))
    }

    fn array(&mut self) -> ExprId {
        let item = self.ty();
        self.builder.expr(Expr::ArrayOf(item))
    }

    /// Reads `pkg.Name[A]`.
    pub(super) fn type_name(&mut self) -> Option<TypeName> {
        let mut name = self.name()?;
        let mut bare = self.builder.name(self.cursor.text(name), name.start, Space::TYPE);
        if self.follows(self.cursor.position, ".") && self.is_name(self.cursor.position + 1) {
            self.cursor.bump();
            name = self.cursor.bump();
            bare = self.builder.member(bare, self.cursor.text(name), Space::all());
        }
        let ty = if self.follows(self.cursor.position, "[") { self.applied(bare) } else { bare };
        Some(TypeName { ty, bare, name })
    }

    /// Reads the type arguments of `base`.
    pub(super) fn applied(&mut self, base: ExprId) -> ExprId {
        let mark = self.push_list("[", Self::ty);
        self.pop(mark, |builder, arguments| builder.apply(base, arguments))
    }

    /// Reads `~A | B`.
    pub(super) fn constraint(&mut self) -> ExprId {
        let mark = self.push_separated("|", |parser| {
            parser.cursor.eat("~");
            parser.ty()
        });
        self.pop(mark, Builder::either)
    }

    /// Reads type parameters, and binds them in the current scope.
    pub(super) fn type_parameters(&mut self) -> Vec<GenericId> {
        let mut generics = Vec::new();
        self.list("[", |parser| {
            let names = parser.names();
            let bound = Some(parser.constraint());
            for name in names {
                let name = parser.builder.intern(parser.text_at(name));
                let generic = parser.builder.bind_generic(name);
                parser.builder.generic_mut(generic).bound = bound;
                generics.push(generic);
            }
        });
        generics
    }
}

/// These are half of all written types, and references to them would lead nowhere.
#[rustfmt::skip]
fn is_predeclared(name: &str) -> bool {
    matches!(
        name,
        "any" | "bool" | "byte" | "comparable" | "complex64" | "complex128" | "error" | "float32"
            | "float64" | "int" | "int8" | "int16" | "int32" | "int64" | "rune" | "string" | "uint"
            | "uint8" | "uint16" | "uint32" | "uint64" | "uintptr"
    )
}
