//! Types and type parameters, and the look-ahead that tells a type from an expression.

use codeweft_facts::{Expr, ExprId, GenericId, Literal, ReferenceKind, Space};

use super::{Parser, is_primitive};
use crate::builder::Builder;
use crate::tokens::{Kind, Token};

/// Keeps the look-ahead linear on `a < b < c < ...`.
const MAX_ANGLE_DEPTH: u32 = 64;

/// A class type whose last name has no reference yet.
#[derive(Clone, Copy)]
pub(super) struct ClassType {
    /// The type with its arguments.
    pub(super) ty: ExprId,
    /// The type without them.
    pub(super) bare: ExprId,
    pub(super) name: Token,
}

impl Parser<'_, '_> {
    /// The index after the type that starts at `index`, if one does.
    pub(super) fn after_type(&self, index: usize) -> Option<usize> {
        let mut index = self.after_annotations(index);
        if !self.is_name(index) && !is_primitive(self.text_at(index)) {
            return None;
        }
        loop {
            index += 1;
            if self.cursor.is_at(index, "<") {
                index = self.after_angles(index)?;
            }
            if !self.cursor.is_at(index, ".") {
                break;
            }
            let name = self.after_annotations(index + 1);
            if !self.is_name(name) {
                break;
            }
            index = name;
        }
        while let Some(next) = self.after_dimension(index) {
            index = next;
        }
        Some(index)
    }

    fn after_dimension(&self, index: usize) -> Option<usize> {
        let index = self.after_annotations(index);
        (self.cursor.is_at(index, "[") && self.cursor.is_at(index + 1, "]")).then_some(index + 2)
    }

    /// The index after the type arguments or parameters that the `<` at `index` opens, if it does.
    pub(super) fn after_angles(&self, mut index: usize) -> Option<usize> {
        let mut depth = 0;
        loop {
            match self.text_at(index) {
                "<" if depth < MAX_ANGLE_DEPTH => depth += 1,
                ">" if depth <= 1 => return Some(index + 1),
                ">" => depth -= 1,
                "," | "." | "?" | "&" | "[" | "]" => {}
                "@" => index = self.after_annotations(index).max(index + 1) - 1,
                _ if self.cursor.token_at(index).kind == Kind::Word => {}
                _ => return None,
            }
            index += 1;
        }
    }

    /// Whether a type and a name start at `index`.
    pub(super) fn is_declaration(&self, index: usize) -> bool {
        self.after_type(index).is_some_and(|end| self.is_name(end))
    }

    /// Reads the type of a variable, which `var` leaves to be inferred.
    pub(super) fn variable_type(&mut self) -> Option<ExprId> {
        self.local_modifiers();
        if self.cursor.at("var") && self.is_name(self.cursor.position + 1) {
            self.cursor.bump();
            return None;
        }
        Some(self.ty())
    }

    pub(super) fn ty(&mut self) -> ExprId {
        let item = self.item_type();
        self.dimensions(item)
    }

    /// Reads a type without array dimensions.
    pub(super) fn item_type(&mut self) -> ExprId {
        self.local_modifiers();
        if self.cursor.eat("void") {
            return self.builder.literal(Literal::Null, "");
        }
        if is_primitive(self.text()) {
            let name = self.cursor.bump();
            return self.type_segment(None, name);
        }
        let Some(class) = self.class_type(None) else { return ExprId::UNKNOWN };
        self.builder.reference(ReferenceKind::Type, class.bare, class.name.start);
        class.ty
    }

    /// Reads any `[]` after a type or a variable's name.
    pub(super) fn dimensions(&mut self, mut ty: ExprId) -> ExprId {
        while let Some(next) = self.after_dimension(self.cursor.position) {
            self.local_modifiers();
            self.cursor.position = next;
            ty = self.builder.expr(Expr::ArrayOf(ty));
        }
        ty
    }

    /// Reads `a.b.C<T>`, as a member of `outer` if there is one.
    pub(super) fn class_type(&mut self, mut outer: Option<ExprId>) -> Option<ClassType> {
        loop {
            self.local_modifiers();
            let name = self.name()?;
            let bare = self.type_segment(outer, name);
            let ty = self.applied(bare);
            if !self.cursor.at(".")
                || !self.is_name(self.after_annotations(self.cursor.position + 1))
            {
                return Some(ClassType { ty, bare, name });
            }
            // By convention, a qualifier in lower case is a package.
            if !self.cursor.text(name).starts_with(char::is_lowercase) {
                self.builder.reference(ReferenceKind::Type, bare, name.start);
            }
            self.cursor.bump();
            outer = Some(ty);
        }
    }

    pub(super) fn type_segment(&mut self, outer: Option<ExprId>, name: Token) -> ExprId {
        let text = self.cursor.text(name);
        match outer {
            Some(outer) => self.builder.member(outer, text, Space::TYPE),
            None => self.builder.name(text, name.start, Space::TYPE),
        }
    }

    /// Reads any type arguments of `base`.
    pub(super) fn applied(&mut self, base: ExprId) -> ExprId {
        let mark = self.push_type_arguments();
        self.pop(mark, |builder, arguments| builder.apply(base, arguments))
    }

    /// Reads any type arguments onto the stack, and returns where they start on it.
    pub(super) fn push_type_arguments(&mut self) -> usize {
        let mark = self.stack.len();
        if self.cursor.eat("<") && !self.cursor.eat(">") {
            self.nested(|parser| parser.push_separated(",", Self::type_argument));
            self.expect(">");
        }
        mark
    }

    fn type_argument(&mut self) -> ExprId {
        self.local_modifiers();
        if self.cursor.eat("?") && !self.cursor.eat("extends") && !self.cursor.eat("super") {
            return ExprId::UNKNOWN;
        }
        self.ty()
    }

    /// Reads `A & B`.
    pub(super) fn intersection(&mut self) -> ExprId {
        let mark = self.push_separated("&", Self::ty);
        self.pop(mark, Builder::both)
    }

    /// Reads any type parameters, and binds them in the current scope.
    pub(super) fn type_parameters(&mut self) -> Vec<GenericId> {
        let mut generics = Vec::new();
        if !self.cursor.eat("<") {
            return generics;
        }
        loop {
            self.local_modifiers();
            let Some(name) = self.name() else { break };
            let name = self.intern(name);
            let generic = self.builder.bind_generic(name);
            generics.push(generic);
            if self.cursor.eat("extends") {
                self.builder.generic_mut(generic).bound = Some(self.intersection());
            }
            if !self.cursor.eat(",") {
                break;
            }
        }
        self.expect(">");
        generics
    }
}
