//! Lowers name spaces, `using`, linkage blocks, concepts and access labels.

use codeweft_facts::{Meaning, ReferenceKind, ScopeKind, Space, SymbolKind, Visibility};

use super::head::Place;
use super::lookahead::MAX_LOOKAHEAD;
use super::names::SCOPES;
use super::words::Word;
use super::{Context, Parser};
use crate::tokens::Kind;

impl Parser<'_, '_> {
    /// Reads `public:` and the like, if it is at the cursor. Qt's `slots` and `signals` count.
    pub(super) fn access_label(&mut self) -> bool {
        let at = self.cursor.position;
        if !self.is_cpp || self.context.place != Place::Member {
            return false;
        }
        let colon = at + 1 + usize::from(self.word_at(at + 1) == Word::Name);
        if !self.is(colon, ":") {
            return false;
        }
        self.context.visibility = match self.text_at(at) {
            "public" | "signals" | "Q_SIGNALS" => Visibility::Public,
            "protected" => Visibility::Protected,
            "private" => Visibility::Private,
            _ => return false,
        };
        self.cursor.position = colon + 1;
        true
    }

    /// Reads a declaration that has no declarator, if one is at the cursor.
    pub(super) fn scope_declaration(&mut self, first: usize, template: Option<usize>) -> bool {
        let at = self.cursor.position;
        if self.is(at, "extern") && self.kind_at(at + 1) == Kind::String && self.is(at + 2, "{") {
            self.cursor.position += 2;
            self.group(Self::declarations);
            return true;
        }
        if !self.is_cpp {
            return false;
        }
        if self.is(at, "namespace") || self.is(at, "inline") && self.is(at + 1, "namespace") {
            self.namespace(first);
        } else if self.is(at, "concept") && self.is(at + 2, "=") {
            self.alias(first, template);
        } else if self.is(at, "using") {
            self.using(first, template);
        } else if self.is(at, "export") && self.kind_at(at + 1) != Kind::Punct {
            self.cursor.bump();
            if self.cursor.at("{") {
                self.group(Self::declarations);
            }
        } else {
            return false;
        }
        true
    }

    fn namespace(&mut self, first: usize) {
        let is_inline = self.cursor.eat("inline");
        self.cursor.bump();
        if self.cursor.ahead(1, "=") {
            let name = self.builder.intern(self.text_at(self.cursor.position));
            self.cursor.position += 2;
            let target = self.type_path(SCOPES);
            self.refer(ReferenceKind::Import, target);
            self.ensure_scope();
            return self.builder.bind(name, Space::TYPE, 0, Meaning::Alias(target.expr));
        }
        let is_anonymous = self.cursor.at("{");
        let mut names = Vec::new();
        while !self.cursor.at_end() && !self.is_any(self.cursor.position, ["{", ";"]) {
            let at = self.cursor.position;
            let follows_keyword = self.is_any(at - 1, ["namespace", "::", "]"]);
            if self.word() == Word::Name && follows_keyword && names.len() < MAX_LOOKAHEAD {
                names.push(at);
                self.cursor.bump();
            } else {
                self.decoration();
            }
        }
        // What an inline name space holds is used as if it stood outside.
        if is_inline || self.in_macro() {
            names.clear();
        }
        let visibility = if is_anonymous { Visibility::Private } else { self.context.visibility };
        for &name in &names {
            let symbol = self.open_symbol(SymbolKind::Module, self.text_at(name), first, name);
            self.builder.set_signature(symbol, self.span_from(first));
            self.builder.bind_symbol(symbol, Space::TYPE);
            self.builder.open_scope(ScopeKind::Module(symbol));
        }
        if self.cursor.at("{") {
            let context = Context { visibility, ..self.context };
            self.with_context(context, |parser| parser.group(Self::declarations));
        }
        for _ in names {
            self.close_symbol();
            self.builder.close_scope();
        }
    }

    fn using(&mut self, first: usize, template: Option<usize>) {
        self.ensure_scope();
        let at = self.cursor.position;
        if self.word_at(at + 1) == Word::Name
            && (self.is(at + 2, "=") || self.is_trailer(at + 2) && !self.is_any(at + 2, [";", ","]))
        {
            return self.alias(first, template);
        }
        self.cursor.bump();
        let is_glob = self.cursor.eat("namespace") || self.cursor.eat("enum");
        self.cursor.eat("typename");
        while let Some(path) = self.path_at(self.cursor.position) {
            let space = if is_glob { SCOPES } else { SCOPES | Space::VALUE | Space::FIELD };
            let target = self.type_path(space);
            self.refer(ReferenceKind::Import, target);
            let name = self.segment_text(path.last, path.name_end);
            let is_constructor = path.qualifier.is_some_and(|it| self.text_at(it) == name);
            if is_glob {
                self.builder.glob(self.builder.scope(), target.expr);
            } else if !(is_constructor && self.context.place == Place::Member) {
                let name = self.builder.intern(&name);
                self.builder.bind(name, space, 0, Meaning::Alias(target.expr));
            }
            if !self.cursor.eat(",") {
                break;
            }
        }
    }

    /// `using Name = type`, or `concept Name = constraints`.
    fn alias(&mut self, first: usize, template: Option<usize>) {
        let is_concept = self.cursor.at("concept");
        let name = self.cursor.position + 1;
        self.cursor.position += 2;
        self.trailing_decorations();
        self.cursor.eat("=");
        if self.in_macro() {
            self.type_name();
            return;
        }
        let kind = if is_concept { SymbolKind::Interface } else { SymbolKind::TypeAlias };
        let symbol = self.open_symbol(kind, self.text_at(name), first, name);
        let scope = self.open_generics(symbol, template);
        if is_concept {
            self.conditional();
        } else {
            self.builder.symbol_mut(symbol).ty = Some(self.type_name());
        }
        self.builder.switch_scope(scope);
        self.builder.set_signature(symbol, self.span_from(first));
        self.builder.bind_symbol(symbol, Space::TYPE);
        self.close_symbol();
    }
}
