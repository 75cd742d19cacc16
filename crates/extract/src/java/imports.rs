//! What stands at the top of a file: its package, its imports, a module declaration.

use codeweft_facts::{ExprId, Meaning, ReferenceKind, ScopeId, Space, SymbolId, SymbolKind};

use super::Parser;
use super::modifiers::Modifiers;
use crate::tokens::Token;

impl Parser<'_, '_> {
    pub(super) fn top_level(&mut self) {
        let modifiers = self.modifiers();
        let next = modifiers.end + 1;
        match self.text_at(modifiers.end) {
            "package" => self.package(&modifiers),
            "import" => {
                self.cursor.position = next;
                self.import();
            }
            "open" if self.cursor.is_at(next, "module") => self.module(&modifiers, next + 1),
            "module" if self.is_name(next) => self.module(&modifiers, next),
            _ => self.member(None),
        }
    }

    fn package(&mut self, modifiers: &Modifiers) {
        self.annotate(SymbolId::FILE, modifiers);
        self.cursor.bump();
        let name = self.dotted_name();
        self.builder.set_package(&name);
        self.expect(";");
    }

    fn dotted_name(&mut self) -> String {
        let mut text = String::new();
        while let Some(segment) = self.name() {
            text.push_str(self.cursor.text(segment));
            if !self.cursor.eat(".") {
                break;
            }
            text.push('.');
        }
        text
    }

    fn import(&mut self) {
        if self.cursor.at("module") && self.is_name(self.cursor.position + 1) {
            self.cursor.bump();
            self.dotted_name();
            return self.expect(";");
        }
        let space = if self.cursor.eat("static") { Space::all() } else { Space::TYPE };
        let Some((path, last)) = self.path(space) else { return };
        self.builder.reference(ReferenceKind::Import, path, last.start);
        if self.cursor.eat(".") {
            self.expect("*");
            self.builder.glob(ScopeId::FILE, path);
        } else {
            let name = self.intern(last);
            self.builder.bind(name, space, 0, Meaning::Alias(path));
        }
        self.expect(";");
    }

    /// Reads a full name. If it ends there, its last segment is looked up in `space`.
    fn path(&mut self, space: Space) -> Option<(ExprId, Token)> {
        let mut last = self.name()?;
        let mut path = self.builder.module(self.cursor.text(last));
        while self.cursor.at(".") && self.is_name(self.cursor.position + 1) {
            self.cursor.bump();
            last = self.cursor.bump();
            let space = if self.cursor.at(".") { Space::TYPE } else { space };
            path = self.builder.member(path, self.cursor.text(last), space);
        }
        Some((path, last))
    }

    fn module(&mut self, modifiers: &Modifiers, name_index: usize) {
        self.cursor.position = name_index;
        let name_at = self.cursor.offset();
        let name = self.dotted_name();
        let name = self.builder.intern(&name);
        let header = self.span_from(self.cursor.token_at(modifiers.header).start);
        let after_name = self.cursor.position;
        let start = self.cursor.token_at(modifiers.first).start;
        let symbol = self.builder.open_symbol(SymbolKind::Module, name, start, name_at);
        self.annotate(symbol, modifiers);
        self.builder.set_signature(symbol, header);
        self.cursor.position = after_name;
        self.inside("{", |parser| parser.repeat(Self::module_directive));
        self.builder.close_symbol(self.cursor.previous_end());
    }

    /// Only `uses` and `provides` name types; the rest name packages and modules.
    fn module_directive(&mut self) {
        while matches!(self.text(), "uses" | "provides" | "with" | ",") {
            self.cursor.bump();
            self.ty();
        }
        while !self.cursor.at_end() && !self.cursor.eat(";") {
            self.cursor.skip();
        }
    }
}
