//! Functions, methods, function literals and function types.

use codeweft_facts::{
    Expr, ExprId, FunctionId, Parameter, ParameterKind, Receiver, ReferenceKind, ScopeKind, Space,
    StrId, SymbolFlags, SymbolId, SymbolKind,
};

use super::Parser;

impl Parser<'_, '_> {
    pub(super) fn function_declaration(&mut self) {
        let first = self.cursor.position;
        self.cursor.bump();
        let is_method = self.cursor.at("(");
        let name_index = if is_method { self.cursor.after(first + 1) } else { first + 1 };
        if !self.is_name(name_index) {
            self.expected("a name");
            self.cursor.position = first;
            self.expression();
            return;
        }
        let kind = if is_method { SymbolKind::Method } else { SymbolKind::Function };
        let id = self.declare(kind, *self.cursor.token_at(name_index), first);
        let name = self.text_at(name_index);
        self.builder.symbol_mut(id).flags.set(SymbolFlags::TEST_NAME, is_test_name(name));
        if !is_method && !matches!(name, "init" | "_") {
            self.builder.bind_symbol(id, Space::all());
        }
        let outer = self.builder.scope();
        let receiver =
            if is_method { self.inside("(", |parser| parser.receiver(id)) } else { None };
        let function = self
            .builder
            .open_function(Some(id), if is_method { Receiver::Instance } else { Receiver::None });
        if let Some((Some(name), ty)) = receiver {
            self.bind_variable(name, Some(ty), None);
        }
        self.cursor.bump();
        if self.cursor.at("[") {
            self.builder.function_mut(function).generics = self.type_parameters();
        }
        self.signature(function);
        self.builder.set_signature(id, self.span_from(self.cursor.token_at(first).start));
        if self.cursor.at("{") {
            self.body();
        }
        self.builder.close_function();
        self.builder.switch_scope(outer);
        self.builder.close_symbol(self.cursor.previous_end());
    }

    /// Reads `r *T[A, B]`, whose type arguments are declared by being named. Returns the index of
    /// the receiver's name and its type.
    fn receiver(&mut self, method: SymbolId) -> (Option<usize>, ExprId) {
        let name = self.has_parameter_names().then_some(self.cursor.position);
        self.cursor.position += usize::from(name.is_some());
        let group = self.cursor.at("(").then(|| self.cursor.enter());
        let is_pointer = self.cursor.eat("*");
        let subject = self.receiver_type(method);
        if let Some(group) = group {
            self.cursor.leave(group);
        }
        self.cursor.eat(",");
        self.builder.symbol_mut(method).extends = Some(subject);
        (name, if is_pointer { self.pointer(subject) } else { subject })
    }

    fn receiver_type(&mut self, method: SymbolId) -> ExprId {
        let Some(name) = self.name() else { return ExprId::UNKNOWN };
        let bare = self.builder.name(self.cursor.text(name), name.start, Space::TYPE);
        self.builder.reference(ReferenceKind::Type, bare, name.start);
        if !self.cursor.at("[") {
            return bare;
        }
        self.builder.open_scope(ScopeKind::Block);
        let mark = self.push_list("[", |parser| {
            let Some(name) = parser.name() else { return ExprId::UNKNOWN };
            let interned = parser.intern(name);
            let generic = parser.builder.bind_generic(interned);
            parser.builder.symbol_mut(method).generics.push(generic);
            parser.builder.name(parser.cursor.text(name), name.start, Space::TYPE)
        });
        self.pop(mark, |builder, arguments| builder.apply(bare, arguments))
    }

    /// Reads a function type, or a function literal if one may stand here.
    pub(super) fn lambda(&mut self, may_have_body: bool) -> ExprId {
        self.cursor.bump();
        let function = self.builder.open_function(None, Receiver::None);
        self.signature(function);
        if may_have_body && self.follows(self.cursor.position, "{") {
            self.body();
        }
        self.builder.close_function();
        self.builder.expr(Expr::Lambda(function))
    }

    /// Reads the parameters and results of the current function.
    pub(super) fn signature(&mut self, function: FunctionId) {
        self.parameters(|parser, name, kind, ty| {
            let name = name.filter(|&name| !parser.cursor.is_at(name, "_"));
            let name =
                name.map_or(StrId::EMPTY, |name| parser.builder.intern(parser.text_at(name)));
            parser.state.locals.insert((parser.builder.scope(), name));
            parser.builder.parameter(Parameter { name, kind, declared: Some(ty), default: None });
        });
        let mark = self.stack.len();
        if self.follows(self.cursor.position, "(") {
            self.parameters(|parser, name, _, ty| {
                parser.stack.push(ty);
                if let Some(name) = name {
                    parser.bind_variable(name, Some(ty), None);
                }
            });
        } else if self.starts_result(self.cursor.position) {
            let ty = self.ty();
            self.stack.push(ty);
        }
        self.builder.function_mut(function).returns = match self.stack[mark..] {
            [] => None,
            [only] => Some(only),
            _ => Some(self.builder.tuple(&self.stack[mark..])),
        };
        self.stack.truncate(mark);
    }

    /// Reads `(a, b T, c ...U)` or `(T, ...U)`. `each` gets a name's index, a kind and a type.
    fn parameters(
        &mut self,
        mut each: impl FnMut(&mut Self, Option<usize>, ParameterKind, ExprId),
    ) {
        let mut has_names = None;
        self.list("(", |parser| {
            let has_names = *has_names.get_or_insert_with(|| parser.has_parameter_names());
            let names = has_names.then(|| parser.names());
            let is_rest = parser.cursor.eat("...");
            let kind = if is_rest { ParameterKind::Rest } else { ParameterKind::Positional };
            let ty = parser.ty();
            match names {
                Some(names) => names.for_each(|name| each(parser, Some(name), kind, ty)),
                None => each(parser, None, kind, ty),
            }
        });
    }

    /// Whether the parameters that start at the cursor have names. All of them do, or none.
    fn has_parameter_names(&self) -> bool {
        let end = self.after_names(self.cursor.position);
        end > self.cursor.position
            && self.after_type_name(end - 1).is_some_and(|it| !matches!(self.text_at(it), "," | ""))
    }
}

/// Whether `go test` runs a function of this name: `TestX` or `Test_x`, but not `Testify`.
fn is_test_name(name: &str) -> bool {
    ["Test", "Benchmark", "Fuzz", "Example"]
        .iter()
        .filter_map(|prefix| name.strip_prefix(prefix))
        .any(|rest| !rest.starts_with(char::is_lowercase))
}
