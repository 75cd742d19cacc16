//! Lowers functions, methods and lambdas, and the macros that stand for a function's header.

use codeweft_facts::{
    Expr, ExprId, FunctionId, Meaning, Receiver, ReferenceKind, ScopeKind, Space, SymbolFlags,
    SymbolId, SymbolKind, Visibility,
};

use super::declarations::Shared;
use super::head::{Head, Place};
use super::lookahead::{MAX_LOOKAHEAD, Path};
use super::names::SCOPES;
use super::words::{Look, Word};
use super::{Context, Parser};
use crate::tokens::Kind;

impl Parser<'_, '_> {
    /// Reads a function's declarator and its body. Returns whether it had one.
    pub(super) fn function(&mut self, head: &Head, name: Path, shared: &mut Shared) -> bool {
        let is_member = self.context.place == Place::Member && !head.is_friend;
        let is_method = is_member || name.qualifier.is_some();
        let receiver =
            if is_method && !head.is_static { Receiver::Instance } else { Receiver::None };
        let symbol = self.function_symbol(head, name, is_method);
        let locals = self.locals.len();
        let function = self.builder.open_function(symbol, receiver);
        self.builder.function_mut(function).generics = self.template_parameters(head.template);
        let base = if name.qualifier.is_some() && head.template.is_none() {
            self.outside_function(|parser| parser.base_type(head, shared))
        } else {
            self.base_type(head, shared)
        };
        let old_style_body =
            self.is(head.end, "(").then(|| self.old_style_body(head.end)).flatten();
        let declared = self.declarator(head, base, true);
        self.builder.function_mut(function).returns = declared.ty;
        self.function_trailers(function);
        if let Some(symbol) = symbol {
            self.set_signature(symbol, head, shared);
            self.builder.symbol_mut(symbol).extends = declared.qualifier;
        }
        let mut flags = SymbolFlags::DECLARATION;
        if self.cursor.eat("=") {
            flags = if self.cursor.at("0") { SymbolFlags::ABSTRACT } else { SymbolFlags::empty() };
            self.cursor.bump();
        }
        let class = name.qualifier.map_or(self.context.class, |it| self.text_at(it));
        let context = Context { place: Place::Block, class, visibility: Visibility::Private };
        let has_body = self.with_context(context, |parser| parser.function_body(old_style_body));
        self.builder.close_function();
        self.locals.truncate(locals);
        if let Some(symbol) = symbol {
            self.builder.symbol_mut(symbol).flags |=
                if has_body { SymbolFlags::empty() } else { flags };
            self.close_symbol();
        }
        has_body
    }

    /// Opens and binds a function's symbol. A friend's or a local prototype only mentions one.
    fn function_symbol(&mut self, head: &Head, name: Path, is_method: bool) -> Option<SymbolId> {
        let is_local = self.context.place == Place::Block;
        if self.in_macro() || (is_local || head.is_friend) && !self.has_body(head.end) {
            return None;
        }
        let kind = match () {
            () if head.is_constructor => SymbolKind::Constructor,
            () if is_method => SymbolKind::Method,
            () => SymbolKind::Function,
        };
        let text = self.segment_text(name.last, name.name_end);
        let symbol = self.open_symbol(kind, &text, head.first, name.last);
        self.apply_static(symbol, head);
        let is_test = text.starts_with("test_") || text.ends_with("_test");
        self.builder.symbol_mut(symbol).flags.set(SymbolFlags::TEST_NAME, is_test && !is_method);
        if head.is_friend {
            self.bind_friend(symbol);
        } else if name.qualifier.is_none() {
            self.ensure_scope();
            let name = self.builder.intern(if head.is_constructor { "<init>" } else { &text });
            self.builder.bind(name, self.member_space(), 0, Meaning::Symbol(symbol));
        }
        Some(symbol)
    }

    /// A friend that is defined in a class belongs to the name space around it.
    fn bind_friend(&mut self, symbol: SymbolId) {
        let facts = self.builder.facts();
        let mut scopes = std::iter::successors(Some(self.builder.scope()), |&it| facts[it].parent);
        if let Some(scope) = scopes.find(|&it| matches!(facts[it].kind, ScopeKind::Module(_))) {
            self.builder.bind_in(
                scope,
                facts[symbol].name,
                Space::VALUE,
                0,
                Meaning::Symbol(symbol),
            );
        }
        self.builder.symbol_mut(symbol).visibility = Visibility::Public;
    }

    fn has_body(&self, parameters: usize) -> bool {
        let ahead = std::iter::successors(Some(parameters), |&at| Some(self.cursor.after(at)));
        let ends = |at| self.ends_at(at) || self.is_any(at, ["{", ";", "="]);
        let end = ahead.take(MAX_LOOKAHEAD).find(|&at| ends(at));
        end.is_some_and(|at| self.is(at, "{"))
    }

    /// Passes what may follow the parameters: `const`, `noexcept`, attributes, `-> T`.
    fn function_trailers(&mut self, function: FunctionId) {
        loop {
            let before = self.cursor.position;
            self.trailing_decorations();
            if !self.is_cpp {
                return;
            }
            let at = self.cursor.position;
            if self.is_any(at, ["noexcept", "throw", "mutable", "constexpr", "&", "&&"]) {
                self.cursor.bump();
                if self.cursor.at("(") {
                    self.group(Self::all_expressions);
                }
            } else if self.cursor.eat("->") {
                let head = self.head_at(at + 1, Place::Type);
                self.builder.function_mut(function).returns = self.declared_type(&head);
            }
            self.skip_constraints();
            if self.cursor.position == before {
                return;
            }
        }
    }

    fn function_body(&mut self, old_style_body: Option<usize>) -> bool {
        let lacked_scope = std::mem::take(&mut self.block_lacks_scope);
        while old_style_body.is_some_and(|body| self.cursor.position < body)
            && !self.cursor.at_end()
        {
            let before = self.cursor.position;
            self.nested(Self::declaration);
            self.cursor.position = self.cursor.position.max(before + 1);
        }
        let has_handlers = self.is_cpp && self.cursor.eat("try");
        if self.is_cpp && self.cursor.eat(":") {
            self.member_initializers();
        }
        let has_body = self.cursor.at("{");
        if has_body {
            self.group(|parser| parser.repeat(Self::statement));
        }
        while has_handlers && self.cursor.at("catch") {
            self.statement();
        }
        self.block_lacks_scope = lacked_scope;
        has_body
    }

    /// `: Base(x), field(y)`. Only its spelling tells a base from a field.
    fn member_initializers(&mut self) {
        while let Some(path) = self.path_at(self.cursor.position) {
            let name = self.text_at(path.last);
            let is_capital =
                name.starts_with(|it: char| it.is_ascii_uppercase()) && !name.ends_with('_');
            if !path.is_one_word() || is_capital || name == self.context.class || self.is_base(name)
            {
                let class = self.type_path(SCOPES);
                self.construction(class.expr, class.at);
            } else {
                let this = self.builder.expr(Expr::This(self.builder.scope()));
                let field = self.segment(Some(this), Space::FIELD);
                self.refer(ReferenceKind::Write, field);
                self.with_arguments(|_, _| ());
            }
            self.cursor.eat("...");
            self.cursor.eat(",");
        }
    }

    /// Whether the class around the current function names this base.
    fn is_base(&self, name: &str) -> bool {
        let facts = self.builder.facts();
        let bases = facts[self.builder.owner()].parent.map_or(&[][..], |class| &facts[class].bases);
        bases.iter().filter_map(|base| facts.last_name(base.ty)).any(|base| &facts[base] == name)
    }

    /// Reads a lambda from the `[` of its captures.
    pub(super) fn lambda(&mut self) -> ExprId {
        let locals = self.locals.len();
        let lacked_scope = std::mem::take(&mut self.block_lacks_scope);
        let function = self.builder.open_function(None, Receiver::None);
        self.group(|parser| parser.repeat(Self::capture));
        if let Some(end) = self.angles_end(self.cursor.position) {
            self.builder.function_mut(function).generics =
                self.template_parameters(Some(self.cursor.position));
            self.cursor.position = end;
        }
        if self.cursor.at("(") {
            self.parameters();
        }
        self.function_trailers(function);
        if self.cursor.at("{") {
            let context = Context { place: Place::Block, ..self.context };
            self.with_context(context, |parser| parser.function_body(None));
        }
        self.builder.close_function();
        self.block_lacks_scope = lacked_scope;
        self.locals.truncate(locals);
        self.builder.expr(Expr::Lambda(function))
    }

    fn capture(&mut self) {
        if self.word() == Word::Name && self.cursor.ahead(1, "=") {
            let text = self.text_at(self.cursor.position);
            self.cursor.position += 2;
            let value = self.assignment();
            let name = self.builder.intern(text);
            self.builder.bind_local(name, self.cursor.offset(), None, Some(value));
            self.locals.push(text);
        }
    }

    /// Whether a head that reads like a function's, with no type, is a macro being invoked.
    pub(super) fn is_invocation(&self, head: &Head) -> bool {
        let Some(name) = head.name.filter(|it| it.is_one_word() && head.is_function) else {
            return false;
        };
        let is_only_hinted = head.type_name.is_some_and(|it| self.look_at(it) == Look::Attribute)
            && self.looks_like_macro(name.last)
            && !self.declares_parameters(name.end);
        if head.has_type && !is_only_hinted || head.is_constructor || head.parentheses.is_some() {
            return false;
        }
        // C once let a function leave out `int`.
        let is_defined =
            self.is(self.cursor.after(name.end), "{") || self.old_style_body(name.end).is_some();
        self.looks_like_macro(name.last) || !is_defined || self.context.place != Place::File
    }

    /// Reads `NAME(...)`, and the body that follows it if it stands for a function's header.
    pub(super) fn macro_invocation(&mut self, head: &Head) {
        let open = head.end;
        let mut body = self.cursor.after(open);
        while self.looks_like_macro(body) && self.look_at(body) >= Look::Reserved {
            body = self.after_invocation(body);
        }
        if self.is(body, "{") && self.context.place != Place::Block {
            return self.macro_definition(head, body);
        }
        if self.is_cpp && self.is(body, "->") {
            // A deduction guide, which only says how to choose a class's template arguments.
            self.cursor.position = self.head_at(body + 1, Place::Type).end;
            return;
        }
        let variable = self.declared_by_macro(head).map(|name| {
            let symbol =
                self.open_symbol(SymbolKind::Variable, self.text_at(name), head.first, name);
            self.apply_static(symbol, head);
            self.builder.bind_symbol(symbol, Space::VALUE);
            symbol
        });
        self.specifiers(head);
        let named = self.segment(None, Space::VALUE);
        self.call(named.expr, Some(named));
        if let Some(symbol) = variable {
            self.builder.set_signature(symbol, self.span_from(head.first));
        }
        self.initializer(None, open);
        if variable.is_some() {
            self.close_symbol();
        }
    }

    /// The variable of `static DEFINE_MUTEX(lock);`. Many such macros only make a name of their
    /// argument, so it counts as one only if the file takes its address and has not defined it.
    fn declared_by_macro(&mut self, head: &Head) -> Option<usize> {
        let defines =
            head.is_static || self.text_at(head.end - 1).split('_').any(|it| it == "DEFINE");
        if !defines || self.context.place != Place::File || self.in_macro() {
            return None;
        }
        if self.addressed.is_none() {
            let all = (1..self.words.len()).filter(|&at| self.is(at - 1, "&"));
            self.addressed = Some(all.map(|at| self.text_at(at)).collect());
        }
        let (facts, addressed) = (self.builder.facts(), self.addressed.as_ref()?);
        let close = self.cursor.after(head.end) - 1;
        (head.end + 1..close).take(MAX_LOOKAHEAD).find(|&at| {
            let is_alone = self.is_any(at - 1, ["(", ","]) && self.is_any(at + 1, [",", ")"]);
            let name = self.text_at(at);
            let mut recent = facts.symbols.items().iter().rev().take(MAX_LOOKAHEAD);
            is_alone
                && self.word_at(at) == Word::Name
                && addressed.contains(name)
                && !recent.any(|it| &facts[it.name] == name)
        })
    }

    /// `TEST(suite, name) { ... }`, `SYSCALL_DEFINE1(name, int, fd) { ... }`. The macro decides what
    /// the function is really called, so its symbol is not bound.
    fn macro_definition(&mut self, head: &Head, body: usize) {
        let (invoked, first) = (head.end - 1, head.end + 1);
        let macro_name = self.text_at(invoked);
        let is_test = macro_name.split('_').any(|it| matches!(it, "TEST" | "SCENARIO"));
        let is_named = self.word_at(first) == Word::Name;
        let is_pair = is_named && self.is(first + 1, ",") && self.word_at(first + 2) == Word::Name;
        let name = match self.kind_at(first) {
            Kind::String => self.text_at(first).trim_matches('"').to_owned(),
            _ if is_test && is_pair => {
                format!("{}.{}", self.text_at(first), self.text_at(first + 2))
            }
            _ => self.text_at(if is_named { first } else { invoked }).to_owned(),
        };
        let kind = if is_test { SymbolKind::Test } else { SymbolKind::Function };
        let symbol = self.open_symbol(kind, &name, head.first, invoked);
        self.builder.symbol_mut(symbol).flags.set(SymbolFlags::TEST, is_test);
        self.apply_static(symbol, head);
        self.specifiers(head);
        let named = self.segment(None, Space::VALUE);
        let call = self.builder.call(named.expr, &[]);
        self.builder.reference(ReferenceKind::Call, call, named.at);

        let has_fixture = is_test && is_pair && self.is_cpp && macro_name != "TEST";
        let receiver = if has_fixture { Receiver::Instance } else { Receiver::None };
        let locals = self.locals.len();
        self.builder.open_function(Some(symbol), receiver);
        if has_fixture {
            self.cursor.position = first;
            let fixture = self.outside_function(|parser| parser.segment(None, SCOPES));
            self.refer(ReferenceKind::Type, fixture);
            self.builder.symbol_mut(symbol).extends = Some(fixture.expr);
        } else if !is_test {
            self.group(Self::macro_defined_parameters);
        }
        self.cursor.position = body;
        self.builder.set_signature(symbol, self.span_from(head.first));
        let context = Context { place: Place::Block, ..self.context };
        self.with_context(context, |parser| parser.function_body(None));
        self.builder.close_function();
        self.locals.truncate(locals);
        self.close_symbol();
    }

    /// After the function's name come parameters, as `T name` or as `T, name`.
    fn macro_defined_parameters(&mut self) {
        if self.word() == Word::Name && !self.declares_parameters(self.cursor.position - 1) {
            self.cursor.bump();
        }
        let mut pending = None;
        self.repeat(|parser| {
            let at = parser.cursor.position;
            let is_bare =
                parser.word() == Word::Name && (parser.is(at + 1, ",") || parser.ends_at(at + 1));
            if is_bare && (pending.is_some() || parser.ends_at(at + 1)) {
                parser.bind_local(at, pending.take(), None);
            } else if parser.cursor.kind() == Kind::Word {
                let head = parser.head_at(at, Place::Parameter);
                pending = parser.declared_type(&head);
                if let Some(name) = head.name {
                    parser.bind_local(name.last, pending.take(), None);
                }
            }
        });
    }
}
