//! Lowers structs, unions, classes and enumerations.

use codeweft_facts::{
    Expr, ExprId, Meaning, ReferenceKind, ScopeId, ScopeKind, Space, SymbolId, SymbolKind,
    Visibility,
};

use super::head::{Head, Place};
use super::names::SCOPES;
use super::tags::Tag;
use super::words::Word;
use super::{Context, Parser};

impl<'s> Parser<'_, 's> {
    pub(super) fn defines_enum(&self, head: &Head) -> bool {
        let keyword =
            (self.cursor.position..head.declarator).find(|&at| self.word_at(at) == Word::Tag);
        keyword.is_some_and(|at| self.is(at, "enum"))
    }

    /// Reads the use or definition of a struct, union, class or enum that starts at the cursor.
    pub(super) fn tagged_type(&mut self, head: &Head) -> ExprId {
        let keyword = self.cursor.position;
        let tag = self.tag_at(keyword);
        self.cursor.bump();
        let before_name = tag.name.map(|name| name.first).or(tag.bases).or(tag.body);
        while self.cursor.position < before_name.unwrap_or(tag.end) && !self.cursor.at_end() {
            self.decoration();
        }
        let ty = match (tag.body, tag.name) {
            (Some(body), _) => self.record(keyword, tag, body, head),
            (None, Some(_)) => {
                let named = self.type_path(Space::TAG);
                self.refer(ReferenceKind::Type, named);
                named.expr
            }
            (None, None) => ExprId::UNKNOWN,
        };
        self.cursor.position = self.cursor.position.max(tag.end);
        ty
    }

    fn record(&mut self, keyword: usize, tag: Tag, body: usize, head: &Head) -> ExprId {
        self.ensure_scope();
        let alias = self.names_record(head);
        let Some(name) = tag.name.or(alias).filter(|_| !self.in_macro()) else {
            self.cursor.position = body;
            return self.anonymous_record(keyword, head);
        };
        let text = self.text_at(name.last);
        let kind = match self.text_at(keyword) {
            "enum" => SymbolKind::Enum,
            "class" => SymbolKind::Class,
            _ => SymbolKind::Struct,
        };
        let symbol = self.open_symbol(kind, text, head.first, name.last);
        let outer = self.open_generics(symbol, head.template);
        let (qualifier, pattern) = tag.name.map_or((None, None), |name| self.declared_name(name));
        let record = self.builder.symbol_mut(symbol);
        (record.extends, record.value) = (qualifier, pattern);
        if let Some(colon) = tag.bases.filter(|_| kind != SymbolKind::Enum) {
            self.cursor.position = colon + 1;
            self.bases(body);
        }
        self.cursor.position = body;
        self.record_signature(symbol, head, tag.name.is_none().then_some(text));

        let home = self.tag_scope(outer);
        self.builder.open_scope(ScopeKind::Members(symbol));
        if kind == SymbolKind::Enum {
            let is_scoped = self.word_at(keyword + 1) == Word::Tag;
            self.enumerators(SymbolKind::Variant, (!is_scoped).then_some(home));
        } else {
            self.members(text, kind == SymbolKind::Class);
        }
        self.builder.switch_scope(outer);
        let resume = self.cursor.position;
        self.cursor.position = alias.map_or(resume, |alias| alias.end);
        self.close_symbol();
        self.cursor.position = resume;

        let mut space = Space::empty();
        space.set(Space::TAG, tag.name.is_some());
        space.set(Space::TYPE, alias.is_some() || self.is_cpp);
        if qualifier.is_none() && pattern.is_none() {
            let name = self.builder.facts()[symbol].name;
            self.builder.bind_in(home, name, space, 0, Meaning::Symbol(symbol));
        }
        self.builder.name(text, self.offset_of(name.last), space)
    }

    fn record_signature(&mut self, symbol: SymbolId, head: &Head, alias: Option<&str>) {
        let header = self.span_from(head.first);
        match alias {
            Some(alias) => {
                let text = format!("{} {alias}", self.builder.text(header));
                self.builder.set_signature_text(symbol, &text, header.end);
            }
            None => self.builder.set_signature(symbol, header),
        }
    }

    /// Where tags and enumerators are bound: in C, a struct does not hide those inside it.
    fn tag_scope(&self, mut scope: ScopeId) -> ScopeId {
        let facts = self.builder.facts();
        while !self.is_cpp && matches!(facts[scope].kind, ScopeKind::Members(_) | ScopeKind::Object)
        {
            scope = facts[scope].parent.unwrap_or(ScopeId::FILE);
        }
        scope
    }

    fn anonymous_record(&mut self, keyword: usize, head: &Head) -> ExprId {
        if self.is(keyword, "enum") {
            let home = self.tag_scope(self.builder.scope());
            let outer = self.builder.switch_scope(home);
            self.enumerators(SymbolKind::Constant, None);
            self.builder.switch_scope(outer);
            return ExprId::UNKNOWN;
        }
        // The members of a union that has no name and declares nothing belong to what holds it.
        if head.name.is_none() && self.context.place == Place::Member {
            self.group(Self::declarations);
            return ExprId::UNKNOWN;
        }
        let scope = self.builder.open_scope(ScopeKind::Object);
        self.members("", false);
        self.builder.close_scope();
        self.builder.expr(Expr::Object(scope))
    }

    fn bases(&mut self, body: usize) {
        while self.cursor.position < body && !self.cursor.at_end() {
            let Some(path) = self.path_at(self.cursor.position) else {
                self.cursor.skip();
                continue;
            };
            if path.end == body || self.is_any(path.end, [",", "..."]) {
                let base = self.type_path(SCOPES);
                self.builder.add_base(base.expr, false, base.at);
            } else if self.word() == Word::Name {
                self.decoration();
            } else {
                self.cursor.skip();
            }
        }
    }

    fn members(&mut self, class: &'s str, is_private: bool) {
        let visibility = if is_private { Visibility::Private } else { Visibility::Public };
        let context = Context { place: Place::Member, class, visibility };
        self.with_context(context, |parser| parser.group(Self::declarations));
    }

    /// Binds each enumerator in the current scope, and also in `outer`.
    fn enumerators(&mut self, kind: SymbolKind, outer: Option<ScopeId>) {
        self.group(|parser| {
            parser.repeat(|parser| {
                parser.lower_directives_before(parser.cursor.offset());
                if parser.word() == Word::Name && !parser.cursor.ahead(1, "(") {
                    parser.enumerator(kind, outer);
                } else if !parser.cursor.eat(",") {
                    parser.conditional();
                }
            });
        });
    }

    fn enumerator(&mut self, kind: SymbolKind, outer: Option<ScopeId>) {
        let first = self.cursor.position;
        let symbol =
            (!self.in_macro()).then(|| self.open_symbol(kind, self.text_at(first), first, first));
        self.cursor.bump();
        let name_end = self.cursor.previous_end();
        if !self.starts_line(self.cursor.position) {
            self.trailing_decorations();
        }
        if self.cursor.eat("=") {
            self.conditional();
        }
        let Some(symbol) = symbol else { return self.bind_local(first, None, None) };
        let text = self.builder.text(self.span_from(first));
        self.builder.set_signature_text(symbol, text, name_end);
        self.builder.bind_symbol(symbol, Space::VALUE);
        if let Some(outer) = outer {
            let name = self.builder.facts()[symbol].name;
            self.builder.bind_in(outer, name, Space::VALUE, 0, Meaning::Symbol(symbol));
        }
        self.document_from_behind(symbol, self.cursor.previous_end());
        self.close_symbol();
    }
}
