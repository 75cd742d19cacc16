//! Modifiers, annotations and doc comments.

use codeweft_facts::{Expr, ExprId, ReferenceKind, SymbolFlags, SymbolId, SymbolKind, Visibility};

use super::Parser;
use crate::builder::Builder;
use crate::tokens::{Kind, Token};

/// What stands before a declaration. It is looked over first and lowered once the symbol is open.
pub(super) struct Modifiers {
    /// The index of the first token.
    pub(super) first: usize,
    /// The index of the first token that is no part of an annotation.
    pub(super) header: usize,
    /// The index after the last modifier.
    pub(super) end: usize,
    pub(super) is_final: bool,
    visibility: Option<Visibility>,
    pub(super) flags: SymbolFlags,
}

impl Parser<'_, '_> {
    /// Looks over the modifiers at the cursor, without passing them.
    pub(super) fn modifiers(&self) -> Modifiers {
        let first = self.cursor.position;
        let header = self.after_annotations(first);
        let flags = SymbolFlags::empty();
        let mut found =
            Modifiers { first, header, end: header, is_final: false, visibility: None, flags };
        loop {
            match self.text_at(found.end) {
                "public" => found.visibility = Some(Visibility::Public),
                "protected" => found.visibility = Some(Visibility::Protected),
                "private" => found.visibility = Some(Visibility::Private),
                "static" => found.flags |= SymbolFlags::STATIC,
                "abstract" => found.flags |= SymbolFlags::ABSTRACT,
                "final" => found.is_final = true,
                "default" | "native" | "strictfp" | "synchronized" | "transient" | "volatile" => {}
                "sealed" if self.cursor.token_at(found.end + 1).kind == Kind::Word => {}
                "non" if self.cursor.is_at(found.end + 2, "sealed") => found.end += 2,
                _ => return found,
            }
            found.end = self.after_annotations(found.end + 1);
        }
    }

    fn is_annotation(&self, index: usize) -> bool {
        self.cursor.is_at(index, "@") && self.is_name(index + 1)
    }

    /// The index after any annotations that start at `index`.
    pub(super) fn after_annotations(&self, mut index: usize) -> usize {
        while self.is_annotation(index) {
            index += 2;
            while self.cursor.is_at(index, ".") && self.is_name(index + 1) {
                index += 2;
            }
            if self.cursor.is_at(index, "(") {
                index = self.cursor.after(index);
            }
        }
        index
    }

    /// Opens the symbol that `modifiers` belong to, and passes them.
    pub(super) fn declare(
        &mut self,
        kind: SymbolKind,
        name: Token,
        modifiers: &Modifiers,
    ) -> SymbolId {
        let is_in_interface = self.is_in_interface();
        let implied = if is_in_interface { Visibility::Public } else { Visibility::Package };
        let start = self.cursor.token_at(modifiers.first).start;
        let text = self.intern(name);
        let id = self.builder.open_symbol(kind, text, start, name.start);
        let symbol = self.builder.symbol_mut(id);
        symbol.visibility = modifiers.visibility.unwrap_or(implied);
        symbol.flags = modifiers.flags;
        self.annotate(id, modifiers);
        id
    }

    pub(super) fn is_in_interface(&self) -> bool {
        self.builder.facts()[self.builder.owner()].kind == SymbolKind::Interface
    }

    /// Passes `modifiers`, giving their annotations and doc comment to a symbol.
    pub(super) fn annotate(&mut self, id: SymbolId, modifiers: &Modifiers) {
        if let Some(doc) = self.cursor.comments_above(modifiers.first)
            && matches!(
                self.builder.text(doc).as_bytes(),
                [b'/', b'*', b'*', ..] | [b'/', b'/', b'/', ..]
            )
        {
            self.builder.set_doc(id, doc);
        }
        self.cursor.position = modifiers.first;
        while self.cursor.position < modifiers.end && !self.cursor.at_end() {
            if !self.is_annotation(self.cursor.position) {
                self.cursor.bump();
                continue;
            }
            let annotation = self.annotation(ReferenceKind::Decorate);
            let facts = self.builder.facts();
            let is_test = facts.last_name(annotation).is_some_and(|name| {
                matches!(
                    &facts[name],
                    "Test" | "ParameterizedTest" | "RepeatedTest" | "TestFactory" | "TestTemplate"
                )
            });
            let symbol = self.builder.symbol_mut(id);
            symbol.decorators.push(annotation);
            if is_test && symbol.kind.is_function() {
                symbol.flags |= SymbolFlags::TEST;
            }
        }
    }

    /// Passes `final` and the annotations of a type, a parameter or a local variable.
    pub(super) fn local_modifiers(&mut self) {
        loop {
            if self.is_annotation(self.cursor.position) {
                self.annotation(ReferenceKind::Type);
            } else if !self.cursor.eat("final") {
                return;
            }
        }
    }

    fn annotation(&mut self, kind: ReferenceKind) -> ExprId {
        self.cursor.bump();
        let mut class = None;
        let (class, at) = loop {
            let name = self.cursor.bump();
            let segment = self.type_segment(class, name);
            if !(self.cursor.at(".") && self.is_name(self.cursor.position + 1)) {
                break (segment, name.start);
            }
            self.cursor.bump();
            class = Some(segment);
        };
        self.builder.reference(kind, class, at);
        if !self.cursor.at("(") {
            return class;
        }
        let mark = self.push_list("(", Self::annotation_argument);
        self.pop(mark, |builder, arguments| builder.call(class, arguments))
    }

    fn annotation_argument(&mut self) -> ExprId {
        if !self.cursor.ahead(1, "=") {
            return self.initializer();
        }
        let name = self.cursor.bump();
        let name = self.intern(name);
        self.cursor.bump();
        let value = self.initializer();
        self.builder.expr(Expr::Keyword { name, value })
    }

    /// Reads the value of a variable or of an annotation's element.
    pub(super) fn initializer(&mut self) -> ExprId {
        if self.is_annotation(self.cursor.position) {
            return self.annotation(ReferenceKind::Type);
        }
        if !self.cursor.at("{") {
            return self.expression();
        }
        if self.cursor.ahead(1, ",") {
            self.cursor.skip();
            return self.builder.sequence(&[]);
        }
        let mark = self.push_list("{", Self::initializer);
        self.pop(mark, Builder::sequence)
    }
}
