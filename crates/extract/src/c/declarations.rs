//! Lowers declarations: tells their kinds apart, and makes variables, fields and type aliases.

use codeweft_facts::{
    Expr, ExprId, Meaning, ReferenceKind, ScopeId, ScopeKind, Space, Span, SymbolFlags, SymbolId,
    SymbolKind, Visibility,
};

use super::head::{Head, Place};
use super::lookahead::Path;
use super::namespaces::OPENING;
use super::words::Word;
use super::{Context, Parser};
use crate::tokens::Kind;

/// The specifiers that the declarators of one declaration share.
pub(super) struct Shared {
    /// The type, once the specifiers have been read.
    ty: Option<Option<ExprId>>,
    /// Their text, for the signatures of declarators that do not follow them directly.
    text: Span,
}

impl Parser<'_, '_> {
    /// Reads the rest of a file, a name space or a class.
    pub(super) fn declarations(&mut self) {
        self.repeat(Self::declaration);
    }

    pub(super) fn declaration(&mut self) {
        self.lower_directives_before(self.cursor.offset());
        if self.cursor.eat(";") || self.cursor.eat(",") || self.access_label() {
            return;
        }
        if self.is_cpp && self.context.place == Place::File && self.at_namespace_macro(OPENING) {
            self.nested(Self::macro_namespace);
            return;
        }
        if self.at_lone_macro() {
            let named = self.segment(None, Space::VALUE);
            return self.refer(ReferenceKind::Read, named);
        }
        let first = self.cursor.position;
        if self.is_cpp && self.declares_nothing() {
            while !self.cursor.at_end() && !self.cursor.eat(";") {
                self.cursor.skip();
            }
            return;
        }
        let template = self.template_header();
        if self.scope_declaration(first, template) {
            return;
        }
        let head =
            Head { first, template, ..self.head_at(self.cursor.position, self.context.place) };
        if head.end == self.cursor.position {
            return self.stray();
        }
        if self.is_invocation(&head) {
            return self.macro_invocation(&head);
        }
        self.declarators(head);
    }

    /// Whether the cursor is at an explicit instantiation or at the name of a C++ module.
    fn declares_nothing(&self) -> bool {
        let at = self.cursor.position
            + usize::from(self.is_any(self.cursor.position, ["extern", "export"]));
        let is_module = self.is_any(at, ["module", "import"])
            && self.context.place == Place::File
            && (self.is(at + 1, ";") || self.is_any(at + 2, [";", ".", ":"]));
        is_module || self.is(at, "template") && !self.is(at + 1, "<")
    }

    /// Passes `template <...>` and its constraints, and returns the index of the last `<`.
    fn template_header(&mut self) -> Option<usize> {
        let mut open = None;

        while self.is_cpp && self.cursor.eat("template") {
            let Some(end) = self.angles_end(self.cursor.position) else { break };
            open = Some(std::mem::replace(&mut self.cursor.position, end));
            self.skip_constraints();
        }
        open
    }

    /// Passes a `requires` clause.
    pub(super) fn skip_constraints(&mut self) {
        if !self.is_cpp || !self.cursor.eat("requires") {
            return;
        }
        loop {
            if self.cursor.eat("requires") && self.cursor.at("(") {
                self.cursor.skip();
            }
            let path = self.path_at(self.cursor.position);
            self.cursor.position =
                path.map_or(self.cursor.after(self.cursor.position), |it| it.end);
            if !self.cursor.eat("&&") && !self.cursor.eat("||") {
                return;
            }
        }
    }

    /// Reads what declares nothing, as in a file that is included into a table or a function.
    fn stray(&mut self) {
        if matches!(self.word(), Word::Statement | Word::Asm) {
            let context = Context { place: Place::Block, ..self.context };
            self.with_context(context, Self::statement);
        } else {
            self.assignment();
        }
    }

    /// Reads the specifiers of `head` and each of the declarators that share them.
    pub(super) fn declarators(&mut self, mut head: Head) {
        let start = self.offset_of(self.cursor.position);
        let is_own_record = head.record.is_some_and(|tag| tag.name.is_some() || head.is_typedef);
        let is_enum = head.record.is_some() && self.defines_enum(&head);
        let text_end = head.record.and_then(|tag| tag.body).unwrap_or(head.declarator);
        let mut shared =
            Shared { ty: None, text: Span::new(start, self.offset_of(text_end).max(start)) };
        if is_own_record || is_enum || head.name.is_none() {
            shared.ty = Some(self.specifiers(&head));
            head.first = self.cursor.position;
            head.template = None;
        }
        loop {
            if self.one_declarator(&head, &mut shared) || !self.cursor.eat(",") {
                break;
            }
            let next = self.declarator_head_at(self.cursor.position, self.context.place);
            let Head { is_static, is_extern, is_typedef, is_friend, .. } = head;
            let is_constant = next.is_constant || head.is_constant && !next.is_pointer;
            head = Head { is_static, is_extern, is_typedef, is_friend, is_constant, ..next };
        }
        self.cursor.eat(";");
    }

    /// Returns whether a function's body ended the declaration.
    fn one_declarator(&mut self, head: &Head, shared: &mut Shared) -> bool {
        let Some(name) = head.name else {
            let base = self.base_type(head, shared);
            self.unnamed_declarator(head, base);
            return false;
        };
        if head.is_typedef {
            self.typedef(head, name, shared);
        } else if head.is_function {
            return self.function(head, name, shared);
        } else if self.context.place == Place::Block || self.in_macro() {
            self.local(head, name, shared);
        } else {
            self.variable(head, name, shared);
        }
        false
    }

    /// The type that the specifiers name. The first declarator reads them, and so owns their uses.
    pub(super) fn base_type(&mut self, head: &Head, shared: &mut Shared) -> Option<ExprId> {
        if shared.ty.is_none() {
            shared.ty = Some(self.specifiers(head));
        }
        while self.cursor.position < head.declarator && !self.cursor.at_end() {
            self.decoration();
        }
        shared.ty.flatten()
    }

    /// Sets a signature that ends with the last token that was passed.
    pub(super) fn set_signature(&mut self, symbol: SymbolId, head: &Head, shared: &Shared) {
        let own = self.span_from(head.first);
        if own.start <= shared.text.start {
            return self.builder.set_signature(symbol, own);
        }
        let [specifiers, declarator] = [shared.text, own].map(|span| {
            const MAX_BYTES: usize = 512;
            let text = self.builder.text(span);
            &text[..text.floor_char_boundary(MAX_BYTES)]
        });
        self.builder.set_signature_text(symbol, &format!("{specifiers} {declarator}"), own.end);
    }

    /// Padding such as `int : 3`, or the names of `auto [a, b] = pair`.
    fn unnamed_declarator(&mut self, head: &Head, base: Option<ExprId>) {
        if !(self.is_cpp && base.is_none() && self.is(head.end, "[")) {
            self.declarator(head, base, false);
            if self.context.place == Place::Member && self.cursor.eat(":") {
                self.conditional();
            }
            return;
        }
        self.cursor.position = self.cursor.after(head.end);
        let names = head.end + 1..self.cursor.position;
        let whole = self.local_value(None, head.end).unwrap_or(ExprId::UNKNOWN);
        for (position, at) in (0..).zip(names.step_by(2)) {
            let part = self.builder.expr(Expr::Nth { of: whole, position });
            self.bind_local(at, None, Some(part));
        }
    }

    fn local(&mut self, head: &Head, name: Path, shared: &mut Shared) {
        self.ensure_scope();
        let base = self.base_type(head, shared);
        let declared = self.declarator(head, base, false).ty;
        self.trailing_decorations();
        let value = self.local_value(declared, name.last);
        if !head.is_extern {
            self.bind_local(name.last, declared, value);
        }
    }

    fn local_value(&mut self, declared: Option<ExprId>, name: usize) -> Option<ExprId> {
        if self.is_cpp && self.cursor.eat(":") {
            let range = self.initial_value(None);
            return Some(self.builder.expr(Expr::Element(range)));
        }
        self.initializer(declared, name)
    }

    /// Binds the word at `index` as a local variable.
    pub(super) fn bind_local(
        &mut self,
        index: usize,
        declared: Option<ExprId>,
        value: Option<ExprId>,
    ) {
        self.ensure_scope();
        let text = self.text_at(index);
        let name = self.builder.intern(text);
        self.builder.bind_local(name, self.offset_of(index), declared, value);
        self.locals.push(text);
    }

    fn variable(&mut self, head: &Head, name: Path, shared: &mut Shared) {
        let is_member = self.context.place == Place::Member;
        let kind = match () {
            () if is_member && !head.is_static => SymbolKind::Field,
            () if head.is_constant => SymbolKind::Constant,
            () if is_member => SymbolKind::Field,
            () => SymbolKind::Variable,
        };
        let symbol = self.open_symbol(kind, self.text_at(name.last), head.first, name.last);
        let scope = self.open_generics(symbol, head.template);
        let base = self.base_type(head, shared);
        let declared = self.declarator(head, base, false);
        self.trailing_decorations();
        if is_member && self.cursor.eat(":") {
            self.conditional();
        }
        self.set_signature(symbol, head, shared);
        let value = self.initializer(declared.ty, name.last);
        self.builder.switch_scope(scope);

        let variable = self.builder.symbol_mut(symbol);
        (variable.ty, variable.value, variable.extends) = (declared.ty, value, declared.qualifier);
        variable.flags.set(SymbolFlags::DECLARATION, head.is_extern && value.is_none());
        self.apply_static(symbol, head);
        if declared.qualifier.is_none() {
            self.builder.bind_symbol(symbol, self.member_space());
        }
        self.document_from_behind(symbol, self.cursor.previous_end());
        self.close_symbol();
    }

    /// The name spaces of a variable or function that is declared here.
    pub(super) fn member_space(&self) -> Space {
        match self.context.place {
            Place::Member if self.is_cpp => Space::VALUE | Space::FIELD,
            Place::Member => Space::FIELD,
            _ => Space::VALUE,
        }
    }

    pub(super) fn apply_static(&mut self, symbol: SymbolId, head: &Head) {
        let is_member = self.context.place == Place::Member;
        let symbol = self.builder.symbol_mut(symbol);
        if head.is_static && is_member {
            symbol.flags |= SymbolFlags::STATIC;
        } else if head.is_static {
            symbol.visibility = Visibility::Private;
        }
    }

    /// Opens a scope for a template's parameters, if it has any. Returns the scope to go back to.
    pub(super) fn open_generics(&mut self, symbol: SymbolId, template: Option<usize>) -> ScopeId {
        let outer = self.builder.scope();
        if template.is_some() {
            self.builder.open_scope(ScopeKind::Block);
            self.builder.symbol_mut(symbol).generics = self.template_parameters(template);
        }
        outer
    }

    fn typedef(&mut self, head: &Head, name: Path, shared: &mut Shared) {
        self.ensure_scope();
        let text = self.text_at(name.last);
        if self.in_macro() || self.names_record(head).is_some() {
            let base = self.base_type(head, shared);
            let ty = self.declarator(head, base, false).ty;
            if let Some(ty) = ty.filter(|_| self.in_macro()) {
                let name = self.builder.intern(text);
                self.builder.bind(name, Space::TYPE, 0, Meaning::Alias(ty));
            }
            return self.trailing_decorations();
        }
        let symbol = self.open_symbol(SymbolKind::TypeAlias, text, head.first, name.last);
        let base = self.base_type(head, shared);
        let ty = self.declarator(head, base, false).ty;
        self.trailing_decorations();
        self.set_signature(symbol, head, shared);
        self.builder.symbol_mut(symbol).ty = ty;
        // `typedef struct item item;` only announces the struct.
        let facts = self.builder.facts();
        if matches!(ty.map(|ty| facts[ty]), Some(Expr::Name { name, .. }) if &facts[name] == text) {
            self.builder.symbol_mut(symbol).flags |= SymbolFlags::DECLARATION;
        }
        self.builder.bind_symbol(symbol, Space::TYPE);
        self.close_symbol();
    }

    /// The name of a typedef that gives the struct it defines a first name, or its tag once more.
    /// The struct's symbol then stands for both.
    pub(super) fn names_record(&self, head: &Head) -> Option<Path> {
        let (tag, name) = (head.record?, head.name?);
        let is_plain =
            !head.is_pointer && !head.is_function && self.kind_at(head.end) != Kind::Open;
        let is_same = tag.name.is_none_or(|tag| self.text_at(tag.last) == self.text_at(name.last));
        (head.is_typedef && is_plain && is_same).then_some(name)
    }
}
