//! Methods, blocks and their parameters.

use codeweft_facts::{
    Expr, ExprId, FunctionId, Meaning, Parameter, ParameterKind, Receiver, ScopeKind, Space, StrId,
    SymbolFlags, SymbolId, SymbolKind, Visibility,
};

use super::{BLOCK, Context, Ruby, SINGLETON};
use crate::syntax::Node;

impl<'t> Ruby<'t, '_> {
    pub(super) fn method(&mut self, node: Node<'t>) -> Option<SymbolId> {
        let (name, parameters) = (node.field("name")?, node.field("parameters"));
        let (outer, mut context) = (self.builder.scope(), self.context);
        let object = node.field("object").map(|it| (self.is_own_class(it), self.lower(it)));
        match object {
            Some((true, _)) => (context.side, context.visibility) = (SINGLETON, Visibility::Public),
            // The method of one object is known only by its scope, and is called on that object.
            Some((false, object)) => {
                (context.methods, context.receiver) =
                    (self.builder.open_scope(ScopeKind::Block), Some(object));
            }
            None => {}
        }
        let end = parameters.unwrap_or(name).end();
        let (id, function) = self.open_method(context, name.text(), node, name.start(), end);
        let outer_yield = self.yielded.take();
        let context = self.within_method(context, name.text());
        self.enter(context, false, |ruby| {
            parameters.into_iter().for_each(|list| ruby.parameters(list, Some(node)));
            ruby.body(node);
        });
        let yielded = std::mem::replace(&mut self.yielded, outer_yield);
        self.close_method(function, node, yielded);
        self.builder.switch_scope(outer);
        Some(id)
    }

    /// Opens the symbol and the function of a method that `node` defines, and binds it.
    pub(super) fn open_method(
        &mut self,
        context: Context<'t>,
        name: &str,
        node: Node<'t>,
        name_at: u32,
        header_end: u32,
    ) -> (SymbolId, FunctionId) {
        let (kind, receiver) = match self.builder.facts()[context.methods].kind {
            ScopeKind::Members(_) if context.side == SINGLETON => {
                (SymbolKind::Method, Receiver::Type)
            }
            ScopeKind::Members(_) if name == "initialize" => {
                (SymbolKind::Constructor, Receiver::Instance)
            }
            ScopeKind::Members(_) => (SymbolKind::Method, Receiver::Instance),
            _ => (SymbolKind::Function, Receiver::None),
        };
        let id = self.declare(kind, name, node, name_at, header_end);
        let symbol = self.builder.symbol_mut(id);
        symbol.visibility = context.visibility;
        symbol.flags.set(SymbolFlags::STATIC, receiver == Receiver::Type);
        symbol.flags.set(SymbolFlags::TEST_NAME, name.starts_with("test_"));
        let text = symbol.name;
        self.builder.bind_in(context.methods, text, context.side, 0, Meaning::Symbol(id));
        self.defined.insert((context.methods, text), id);
        let function = self.builder.open_function(Some(id), receiver);
        self.builder.function_mut(function).generics = self.generics(node);
        self.builder.function_mut(function).returns = self.documented(node, "return", "");
        (id, function)
    }

    /// The context of the body of the method that was just opened.
    pub(super) fn within_method(&mut self, outer: Context<'t>, name: &'t str) -> Context<'t> {
        let is_member = matches!(self.builder.facts()[outer.methods].kind, ScopeKind::Members(_));
        let this = self.builder.expr(Expr::This(self.builder.scope()));
        let side = if outer.side == SINGLETON { SINGLETON } else { Space::METHOD };
        let receiver = if is_member { Some(this) } else { outer.receiver };
        Context { receiver, method: Some((name, side)), ..outer }
    }

    /// Any method takes a block, whose parameters are as documented, or else what it yields.
    pub(super) fn close_method(
        &mut self,
        function: FunctionId,
        node: Node<'t>,
        yielded: Option<Vec<ExprId>>,
    ) {
        let mut given = self.documented_all(node, "yieldparam", "");
        if given.is_empty() {
            given.extend(
                yielded.into_iter().flatten().map(|it| self.builder.expr(Expr::TypeOf(it))),
            );
        }
        let result = self.documented(node, "yieldreturn", "");
        let declared = (!given.is_empty() || result.is_some()).then(|| {
            let block = self.builder.open_function(None, Receiver::None);
            for declared in given.into_iter().map(Some) {
                self.builder.parameter(Parameter { declared, ..positional(StrId::EMPTY) });
            }
            self.builder.function_mut(block).returns = result;
            self.builder.close_function();
            self.builder.expr(Expr::Lambda(block))
        });
        let (name, default) = (self.builder.intern(BLOCK), Some(ExprId::UNKNOWN));
        let block = Parameter { name, kind: ParameterKind::Keyword, declared, default };
        self.builder.function_mut(function).parameters.push(block);
        self.builder.close_function();
        self.builder.close_symbol(node.end());
    }

    /// The parameters of a block, or of a method whose doc comment may give their types.
    fn parameters(&mut self, list: Node<'t>, method: Option<Node<'t>>) {
        for node in list.named_children() {
            let name = if node.kind() == "identifier" { Some(node) } else { node.field("name") };
            let text = name.map_or("", Node::text);
            let kind = match node.kind() {
                "splat_parameter" | "forward_parameter" => ParameterKind::Rest,
                "hash_splat_parameter" => ParameterKind::KeywordRest,
                "keyword_parameter" => ParameterKind::Keyword,
                "block_parameter" | "hash_splat_nil" => {
                    self.introduce(text, ExprId::UNKNOWN, 0);
                    continue;
                }
                _ => ParameterKind::Positional,
            };
            let is_single = matches!(kind, ParameterKind::Positional | ParameterKind::Keyword);
            let declared =
                method.filter(|_| is_single).and_then(|it| self.documented(it, "param", text));
            let (name, default) = (self.builder.intern(text), self.lower_field(node, "value"));
            let value = self.builder.parameter(Parameter { name, kind, declared, default });
            self.note_variable(text, false);
            if node.kind() == "destructured_parameter" {
                self.assign(node, value, 0);
            }
        }
    }

    fn body(&mut self, node: Node<'t>) {
        if let Some(value) = self.lower_field(node, "body") {
            self.builder.returned(value);
        }
    }

    /// The parameters and the body of a block or of `->`, within a function that is open.
    pub(super) fn block_contents(&mut self, node: Node<'t>, context: Context<'t>) {
        self.enter(context, true, |ruby| {
            node.fields("parameters").for_each(|list| ruby.parameters(list, None));
            ruby.body(node.field("body").filter(|_| node.kind() == "lambda").unwrap_or(node));
        });
    }

    /// A block or `->`. With a `receiver`, it runs as part of that object and keeps what it defines.
    pub(super) fn block(&mut self, node: Node<'t>, receiver: Option<ExprId>) -> ExprId {
        let function = self.builder.open_function(None, Receiver::None);
        let (scope, mut context) = (self.builder.scope(), self.context);
        if receiver.is_some() || context.receiver.is_none() {
            (context.methods, context.receiver, context.side) = (scope, receiver, Space::METHOD);
        } else if let Some(class) = context.receiver
            && matches!(self.builder.facts()[class], Expr::SelfType(_))
        {
            // A block in the body of a class is as often a callback that its instances run.
            let instance = self.builder.expr(Expr::This(scope));
            context.receiver = Some(self.builder.either(&[class, instance]));
        }
        self.block_contents(node, context);
        self.builder.close_function();
        self.builder.expr(Expr::Lambda(function))
    }

    /// `&:name` is a block that calls that method of its argument.
    pub(super) fn symbol_block(&mut self, name: &str, at: u32) -> ExprId {
        let function = self.builder.open_function(None, Receiver::None);
        let argument = self.builder.parameter(positional(StrId::EMPTY));
        let result = self.send(Some(argument), name, at, &[]);
        self.builder.returned(result);
        self.builder.close_function();
        self.builder.expr(Expr::Lambda(function))
    }

    /// Makes `it` or `_1` the parameter of the current block, if that has none.
    pub(super) fn implicit_parameter(&mut self, name: &'t str) -> Option<ExprId> {
        let function = &self.builder.facts()[self.builder.function()?];
        if !matches!(name, "it" | "_1")
            || function.symbol.is_some()
            || !function.parameters.is_empty()
        {
            return None;
        }
        self.note_variable(name, false);
        let name = self.builder.intern(name);
        Some(self.builder.parameter(positional(name)))
    }
}

pub(super) fn positional(name: StrId) -> Parameter {
    Parameter { name, kind: ParameterKind::Positional, declared: None, default: None }
}
