//! Functions and classes.

use codeweft_facts::{
    Base, Expr, ExprId, Meaning, Parameter, ParameterKind, Receiver, ReferenceKind, ScopeId,
    ScopeKind, Span, SymbolFlags, SymbolId, SymbolKind, Visibility,
};
use ruff_python_ast::{self as ast, Stmt};

use super::annotations::Form;
use super::names::Bound;
use super::syntax::{
    after_parentheses, docstring, end, items, last_name, last_name_at, span, start, visibility,
    without_arguments,
};
use super::{Frame, FrameKind, Lowering, ReceiverName, SPACE};

/// What a function's place, name and decorators make of it.
struct Role {
    kind: SymbolKind,
    receiver: Receiver,
    flags: SymbolFlags,
}

impl Role {
    fn of(function: &ast::StmtFunctionDef, class: Option<SymbolKind>) -> Self {
        let (kind, receiver) = match (class, function.name.as_str()) {
            (None, _) => (SymbolKind::Function, Receiver::None),
            (_, "__init__") => (SymbolKind::Constructor, Receiver::Instance),
            (_, "__new__" | "__init_subclass__" | "__class_getitem__") => {
                (SymbolKind::Method, Receiver::Type)
            }
            _ => (SymbolKind::Method, Receiver::Instance),
        };
        let mut role = Self { kind, receiver, flags: SymbolFlags::empty() };
        role.flags.set(SymbolFlags::TEST_NAME, function.name.starts_with("test"));
        let is_contract = class == Some(SymbolKind::Interface) && is_placeholder(&function.body);
        role.flags.set(SymbolFlags::ABSTRACT, is_contract);
        for decorator in &function.decorator_list {
            let callee = without_arguments(&decorator.expression);
            match last_name(callee) {
                "overload" => role.flags |= SymbolFlags::DECLARATION,
                "fixture" => role.flags |= SymbolFlags::TEST_SUPPORT,
                name if class.is_some() => role.decorate_method(name, callee.is_attribute_expr()),
                _ => {}
            }
        }
        role
    }

    fn decorate_method(&mut self, decorator: &str, is_attribute: bool) {
        if decorator.starts_with("abstract") {
            self.flags |= SymbolFlags::ABSTRACT;
        }
        match decorator.trim_start_matches("abstract") {
            "staticmethod" => {
                self.receiver = Receiver::None;
                self.flags |= SymbolFlags::STATIC;
            }
            "classmethod" => {
                self.receiver = Receiver::Type;
                self.flags |= SymbolFlags::STATIC;
            }
            "classproperty" => (self.kind, self.receiver) = (SymbolKind::Property, Receiver::Type),
            "setter" | "deleter" if is_attribute => {
                self.kind = SymbolKind::Property;
                self.flags |= SymbolFlags::SETTER;
            }
            "getter" if is_attribute => self.kind = SymbolKind::Property,
            name if name.ends_with("property") || name.ends_with("Property") || name == "reify" => {
                self.kind = SymbolKind::Property;
            }
            _ => {}
        }
    }
}

/// Whether a body has nothing but a docstring, `...` or `pass`.
fn is_placeholder(body: &[Stmt]) -> bool {
    body.iter().all(|statement| match statement {
        Stmt::Expr(it) => it.value.is_literal_expr(),
        _ => statement.is_pass_stmt(),
    })
}

impl Lowering<'_, '_> {
    pub(super) fn function(&mut self, node: &ast::StmtFunctionDef) {
        let class = match self.frame.kind {
            FrameKind::Class(class) => Some(self.out.facts()[class].kind),
            _ => None,
        };
        let role = Role::of(node, class);
        let header_end = match node.returns.as_deref() {
            Some(returns) => after_parentheses(self.out.source(), end(returns)),
            None => end(&*node.parameters),
        };
        let header = Span::new(start(node), header_end);
        let id = self.open_definition(role.kind, &node.name, &node.decorator_list, header);
        self.out.symbol_mut(id).flags = role.flags;
        self.bind_function(id, header_end);

        let positional = node.parameters.posonlyargs.iter().chain(&node.parameters.args);
        let receiver = positional.map(|it| &it.parameter).next();
        let receiver = receiver.filter(|_| role.receiver != Receiver::None);
        self.begin_header(node.type_params.as_deref());
        let receiver_type = receiver.and_then(|it| self.receiver_type(it.annotation.as_deref()?));
        let parameters = self.parameters(&node.parameters, usize::from(receiver.is_some()));
        let result = node.returns.as_deref().map(|returns| self.result_type(returns));
        let generics = self.end_header();

        let function = self.out.open_function(Some(id), role.receiver);
        let function = self.out.function_mut(function);
        function.generics = generics;
        function.is_async = node.is_async;
        function.returns = result.map(|(returns, _)| returns);
        function.guards = result.and_then(|(_, guards)| guards);
        let outer = self.enter_function(&parameters);
        if let Some(receiver) = receiver {
            self.bind_receiver(&receiver.name, role.receiver, receiver_type, outer.scope);
        }
        self.body(id, &node.body);
        self.out.close_function();
        self.close_definition(outer, end(node));
    }

    /// The name is in force in the function's own body. Overloads are bound together with their
    /// implementation, and a setter together with its getter.
    fn bind_function(&mut self, id: SymbolId, from: u32) {
        let symbol = &self.out.facts()[id];
        let (name, flags) = (symbol.name, symbol.flags);
        let (scope, bound) = self.home(name);
        if flags.contains(SymbolFlags::DECLARATION) {
            return self.overloads.entry((scope, name)).or_default().push(id);
        }
        let from = match bound {
            Some(Bound::Function(getter)) if flags.contains(SymbolFlags::SETTER) => getter,
            _ => from,
        };
        for overload in self.overloads.remove(&(scope, name)).unwrap_or_default() {
            self.out.bind_in(scope, name, SPACE, from, Meaning::Symbol(overload));
        }
        self.define(name, from, Meaning::Symbol(id), Bound::Function(from));
    }

    /// Stubs and protocols have overloads with no implementation.
    pub(super) fn bind_unimplemented_overloads(&mut self) {
        for ((scope, name), overloads) in std::mem::take(&mut self.overloads) {
            let from = overloads.last().map_or(0, |&last| self.out.facts()[last].span.end);
            for overload in overloads {
                self.out.bind_in(scope, name, SPACE, from, Meaning::Symbol(overload));
            }
        }
    }

    /// `self: T` and `cls: type[T]` are the older way to write `Self`, and declare nothing.
    fn receiver_type(&mut self, annotation: &ast::Expr) -> Option<ExprId> {
        let instance = match annotation {
            ast::Expr::Subscript(it) if self.form(&it.value) == Some(Form::Type) => &it.slice,
            _ => annotation,
        };
        if let ast::Expr::Name(name) = instance {
            let name = self.out.intern(&name.id);
            if let Some(Bound::TypeVariable(_)) = self.look_up(name) {
                self.self_variable = Some(name);
                return None;
            }
        }
        Some(self.ty(annotation)).filter(|&ty| ty != ExprId::UNKNOWN)
    }

    fn bind_receiver(
        &mut self,
        name: &str,
        receiver: Receiver,
        declared: Option<ExprId>,
        members: ScopeId,
    ) {
        let name = self.out.intern(name);
        let value = match receiver {
            Receiver::Type => self.self_type(),
            _ => self.out.expr(Expr::This(self.frame.scope)),
        };
        self.define(name, 0, Meaning::Local { declared, value: Some(value) }, Bound::Local);
        self.frame.receiver = Some(ReceiverName { name, members });
    }

    /// Lowers annotations and defaults, which belong to the scope around the function.
    pub(super) fn parameters(&mut self, node: &ast::Parameters, skipped: usize) -> Vec<Parameter> {
        fn plain(
            list: &[ast::ParameterWithDefault],
            kind: ParameterKind,
        ) -> impl Iterator<Item = (&ast::Parameter, ParameterKind, Option<&ast::Expr>)> {
            list.iter().map(move |it| (&it.parameter, kind, it.default.as_deref()))
        }
        plain(&node.posonlyargs, ParameterKind::Positional)
            .chain(plain(&node.args, ParameterKind::Positional))
            .chain(node.vararg.as_deref().map(|it| (it, ParameterKind::Rest, None)))
            .chain(plain(&node.kwonlyargs, ParameterKind::Keyword))
            .chain(node.kwarg.as_deref().map(|it| (it, ParameterKind::KeywordRest, None)))
            .skip(skipped)
            .map(|(parameter, kind, default)| Parameter {
                name: self.out.intern(&parameter.name),
                kind,
                declared: parameter.annotation.as_deref().map(|it| self.ty(it)),
                default: default.map(|it| self.value_in_type(it)),
            })
            .collect()
    }

    /// Makes the function that was just opened the current frame, and returns the one that was.
    pub(super) fn enter_function(&mut self, parameters: &[Parameter]) -> Frame {
        let is_visible = |it: &ReceiverName| parameters.iter().all(|own| own.name != it.name);
        let receiver = self.frame.receiver.filter(is_visible);
        let scope = self.out.scope();
        for &parameter in parameters {
            self.out.parameter(parameter);
            self.names.insert((scope, parameter.name), Bound::Local);
        }
        std::mem::replace(&mut self.frame, Frame { scope, kind: FrameKind::Function, receiver })
    }

    pub(super) fn class(&mut self, node: &ast::StmtClassDef) {
        let arguments = node.arguments.as_deref();
        let bases = arguments.map_or(&[][..], |it| &it.args);
        let header_end = arguments.map(end).or(node.type_params.as_deref().map(end));
        let header = Span::new(start(node), header_end.unwrap_or(end(&node.name)));
        let kind = bases.iter().find_map(|base| self.kind_by_base(without_arguments(base)));
        let kind = kind.unwrap_or(SymbolKind::Class);
        let id = self.open_definition(kind, &node.name, &node.decorator_list, header);
        let is_test = node.name.starts_with("Test")
            || bases.iter().any(|base| last_name(base).ends_with("TestCase"));
        self.out.symbol_mut(id).flags.set(SymbolFlags::TEST_NAME, is_test);

        for keyword in arguments.iter().flat_map(|it| &it.keywords) {
            self.visit(&keyword.value);
        }
        self.begin_header(node.type_params.as_deref());
        self.bases(bases);
        self.out.symbol_mut(id).generics = self.end_header();

        let scope = self.out.open_scope(ScopeKind::Members(id));
        let frame = Frame { scope, kind: FrameKind::Class(id), ..self.frame };
        let outer = std::mem::replace(&mut self.frame, frame);
        self.body(id, &node.body);
        self.bind_deferred();
        self.close_definition(outer, end(node));
        self.define(self.out.facts()[id].name, end(node), Meaning::Symbol(id), Bound::Other);
    }

    fn kind_by_base(&self, base: &ast::Expr) -> Option<SymbolKind> {
        match last_name(base) {
            "Enum" | "Flag" | "IntEnum" | "IntFlag" | "StrEnum" => Some(SymbolKind::Enum),
            _ => (self.form(base) == Some(Form::Protocol)).then_some(SymbolKind::Interface),
        }
    }

    /// `Generic` and `Protocol` are no supertypes, but fix the order of the type parameters.
    fn bases(&mut self, bases: &[ast::Expr]) {
        let (markers, supertypes): (Vec<_>, Vec<_>) = bases.iter().partition(|base| {
            matches!(self.form(without_arguments(base)), Some(Form::Generic | Form::Protocol))
        });
        for marker in markers {
            self.ty(without_arguments(marker));
            if let ast::Expr::Subscript(marker) = marker {
                self.declare_generics(items(&marker.slice));
            }
        }
        supertypes.into_iter().for_each(|base| self.base(base));
    }

    /// Gives the current symbol a supertype.
    pub(super) fn base(&mut self, base: &ast::Expr) {
        let (named, arguments) = match base {
            ast::Expr::Subscript(it) => (&*it.value, items(&it.slice)),
            _ => (base, &[][..]),
        };
        let generics = self.implied_generics.take();
        let class = self.expression(named, None);
        self.implied_generics = generics;
        let arguments = self.types(arguments);
        let ty = self.out.apply(class, &arguments);
        match last_name_at(named) {
            Some(at) => self.out.add_base(ty, false, at),
            None => {
                self.out.symbol_mut(self.out.owner()).bases.push(Base { ty, implemented: false })
            }
        }
    }

    /// Opens the symbol of a `def` or `class`. `header` starts at its first decorator.
    fn open_definition(
        &mut self,
        kind: SymbolKind,
        name: &ast::Identifier,
        decorators: &[ast::Decorator],
        header: Span,
    ) -> SymbolId {
        if self.frame.kind == FrameKind::Module {
            self.set_origin(self.out.text(span(name)), None);
        }
        let name_id = self.out.intern(name);
        let id = self.out.open_symbol(kind, name_id, header.start, start(name));
        let keyword = match decorators.last() {
            Some(last) => self.keyword_after(end(last), start(name)),
            None => header.start,
        };
        self.out.set_signature(id, Span::new(keyword, header.end.max(keyword)));
        let decorators = decorators
            .iter()
            .map(|it| self.expression(&it.expression, Some(ReferenceKind::Decorate)))
            .collect();
        let symbol = self.out.symbol_mut(id);
        symbol.decorators = decorators;
        symbol.visibility = match self.frame.kind {
            FrameKind::Function => Visibility::Private,
            _ => visibility(name),
        };
        id
    }

    /// Where the line of a definition's name starts, given the end of its last decorator.
    fn keyword_after(&self, decorator_end: u32, name_at: u32) -> u32 {
        let between = self.out.text(Span::new(decorator_end, name_at));
        decorator_end + between.rfind('\n').map_or(0, |at| at as u32 + 1)
    }

    fn close_definition(&mut self, outer: Frame, end: u32) {
        self.frame = outer;
        self.out.switch_scope(outer.scope);
        self.out.close_symbol(end);
    }

    /// The body of a module, class or function, with its docstring.
    pub(super) fn body(&mut self, owner: SymbolId, body: &[Stmt]) {
        if let Some(doc) = docstring(body.first()) {
            self.out.set_doc(owner, doc);
        }
        self.suite(body);
    }
}
