//! Lowers name spaces, `using`, linkage blocks, concepts and access labels.

use codeweft_facts::{ExprId, Meaning, ReferenceKind, ScopeKind, Space, SymbolKind, Visibility};

use super::head::Place;
use super::lookahead::MAX_LOOKAHEAD;
use super::names::SCOPES;
use super::words::Word;
use super::{Context, Parser};
use crate::tokens::Kind;

/// The words by which a macro's name says that it opens a name space, and that it closes one.
pub(super) const OPENING: [&str; 3] = ["BEGIN", "START", "OPEN"];
const CLOSING: [&str; 3] = ["END", "STOP", "CLOSE"];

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
            self.open_namespace(first, name);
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

    fn open_namespace(&mut self, first: usize, name: usize) {
        let symbol = self.open_symbol(SymbolKind::Module, self.text_at(name), first, name);
        self.builder.set_signature(symbol, self.span_from(first));
        self.builder.bind_symbol(symbol, Space::TYPE);
        self.builder.open_scope(ScopeKind::Module(symbol));
    }

    /// Whether the cursor is at a macro such as `LIB_BEGIN_NAMESPACE`, with one of these verbs.
    pub(super) fn at_namespace_macro(&self, verbs: [&str; 3]) -> bool {
        let at = self.cursor.position;
        let has = |wanted: &[&str]| self.text_at(at).split('_').any(|it| wanted.contains(&it));
        self.looks_like_macro(at) && has(&["NAMESPACE", "NS"]) && has(&verbs)
    }

    /// Reads from a macro that opens a name space to the one that closes it. Unless its argument
    /// names the name space, only its definition does, so the scope keeps the macro under `{`.
    pub(super) fn macro_namespace(&mut self) {
        let first = self.cursor.position;
        let is_named = self.is(first + 1, "(")
            && self.word_at(first + 2) == Word::Name
            && self.is(first + 3, ")");
        let opener = self.namespace_macro();
        if is_named {
            self.open_namespace(first, first + 2);
        } else {
            let owner = self.builder.owner();
            let members = self.builder.facts()[owner].members;
            self.builder.open_scope(ScopeKind::Module(owner));
            self.builder.symbol_mut(owner).members = members;
            let name = self.builder.intern("{");
            self.builder.bind(name, Space::VALUE, 0, Meaning::Assigned(opener));
        }
        while !self.cursor.at_end() && !self.at_namespace_macro(CLOSING) {
            let before = self.cursor.position;
            self.declaration();
            if self.cursor.position <= before {
                self.cursor.position = self.cursor.after(before);
            }
        }
        if !self.cursor.at_end() {
            self.namespace_macro();
        }
        if is_named {
            self.close_symbol();
        }
        self.builder.close_scope();
    }

    /// Passes a macro and its arguments, and returns its name.
    fn namespace_macro(&mut self) -> ExprId {
        let end = self.after_invocation(self.cursor.position);
        let named = self.segment(None, Space::VALUE);
        self.refer(ReferenceKind::Read, named);
        self.cursor.position = end;
        named.expr
    }

    /// The path of the name spaces that the rest of a macro's body opens and does not close.
    pub(super) fn opened_path(&self) -> Option<String> {
        let mut names = Vec::new();
        let mut at = self.cursor.position;
        while self.is(at, "namespace") {
            loop {
                names.push(self.text_at(at + 1));
                at += 2;
                if !self.is(at, "::") {
                    break;
                }
            }
            if !self.is(at, "{") {
                return None;
            }
            at += 1;
        }
        let mut rest = (at..).take_while(|&it| self.kind_at(it) != Kind::End);
        (!names.is_empty() && !rest.any(|it| self.text_at(it) == "}")).then(|| names.join("::"))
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
