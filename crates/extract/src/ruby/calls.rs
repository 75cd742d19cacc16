//! Calls, and the few methods whose arguments name files, methods or tests.

use codeweft_facts::{
    Expr, ExprId, Literal, Meaning, Receiver, ReferenceKind, Space, SymbolFlags, SymbolKind,
};

use super::{BLOCK, Context, Ruby, arguments_of, is_constant, last_name, literal_text};
use crate::syntax::Node;

impl<'t> Ruby<'t, '_> {
    /// Records a call of a method whose name is at `at`.
    pub(super) fn send(
        &mut self,
        receiver: Option<ExprId>,
        name: &str,
        at: u32,
        arguments: &[ExprId],
    ) -> ExprId {
        let method = self.method_named(receiver, name, at);
        let call = self.builder.call(method, arguments);
        self.builder.reference(ReferenceKind::Call, call, at);
        call
    }

    pub(super) fn method_named(&mut self, receiver: Option<ExprId>, name: &str, at: u32) -> ExprId {
        match receiver {
            Some(receiver) => self.builder.member(receiver, name, Space::METHOD),
            None => self.builder.name(name, at, Space::METHOD),
        }
    }

    pub(super) fn call(&mut self, node: Node<'t>) -> ExprId {
        let (written, method) = (node.field("receiver"), node.field("method"));
        let (name, at) = method.map_or(("call", node.end()), |it| (it.text(), it.start()));
        if let Some(class) = self.anonymous_class(node) {
            return class;
        }
        let is_bare = written.is_none();
        if (is_bare || written.is_some_and(|it| last_name(it).text() == "RSpec"))
            && self.test(node, name)
            || is_bare && (self.require(node, name) || self.class_macro(node, name))
        {
            return ExprId::UNKNOWN;
        }
        let receiver = written.map(|it| self.lower(it)).or(self.context.receiver);
        let mut arguments = node.field("arguments").map_or(Vec::new(), |list| self.values(list));
        let first = arguments_of(node).next();
        if let Some(block) = node.field("block") {
            let is_evaluated = name.ends_with("_eval") || name.ends_with("_exec");
            let value = self.block(block, receiver.filter(|_| is_evaluated && !is_bare));
            let name = self.builder.intern(BLOCK);
            arguments.push(self.builder.expr(Expr::Keyword { name, value }));
        }
        match (name, first.zip(first.and_then(literal_text))) {
            ("super", _) if is_bare => return self.call_super(node, &arguments),
            ("send" | "__send__" | "public_send" | "try", Some((symbol, sent))) => {
                return self.send(receiver, sent, symbol.start() + 1, &arguments[1..]);
            }
            ("method", Some((symbol, named))) => {
                let method = self.method_named(receiver, named, symbol.start());
                self.builder.reference(ReferenceKind::Read, method, symbol.start() + 1);
            }
            ("raise" | "fail", _) if is_bare => return self.raise(first, &arguments),
            _ => {}
        }
        self.send(receiver, name, at, &arguments)
    }

    pub(super) fn call_super(&mut self, node: Node<'t>, arguments: &[ExprId]) -> ExprId {
        let Some((name, side)) = self.context.method else { return ExprId::UNKNOWN };
        let parent = self.builder.expr(Expr::Super(self.builder.scope()));
        let method = self.builder.member(parent, name, side);
        let call = self.builder.call(method, arguments);
        self.builder.reference_as(ReferenceKind::Call, call, "super", node.start());
        call
    }

    /// `raise Oops, "why"` and `raise Oops.new("why")`.
    fn raise(&mut self, thrown: Option<Node<'t>>, arguments: &[ExprId]) -> ExprId {
        let named =
            thrown.map(|it| it.field("receiver").unwrap_or(it)).filter(|&it| is_constant(it));
        if let (Some(named), Some(&first)) = (named, arguments.first()) {
            let facts = self.builder.facts();
            let class = match facts[first] {
                Expr::Call { callee, .. } if let Expr::Member { object, .. } = facts[callee] => {
                    object
                }
                _ => first,
            };
            self.builder.reference(ReferenceKind::Throw, class, last_name(named).start());
        }
        self.builder.literal(Literal::Null, "")
    }

    /// A file that is named outright is imported: as `./path` if it is relative to this one.
    fn require(&mut self, call: Node<'t>, name: &str) -> bool {
        let (prefix, position) = match name {
            "require" => ("", 0),
            "require_relative" => ("./", 0),
            "autoload" => ("", 1),
            _ => return false,
        };
        let Some(argument) = arguments_of(call).nth(position) else { return false };
        let Some(path) = literal_text(argument) else { return false };
        let module = self.builder.module(&format!("{prefix}{path}"));
        self.builder.reference(ReferenceKind::Import, module, argument.start() + 1);
        true
    }

    /// A test or a group of tests of RSpec, minitest or Rails, if the call is one.
    fn test(&mut self, call: Node<'t>, word: &str) -> bool {
        let is_group = match word {
            "describe"
            | "context"
            | "feature"
            | "shared_examples"
            | "shared_examples_for"
            | "shared_context" => true,
            "it" | "specify" | "example" | "scenario" | "test" | "should" => false,
            _ => return false,
        };
        let (Some(block), title) = (call.field("block"), arguments_of(call).next()) else {
            return false;
        };
        let is_titled = title.is_some_and(|it| it.kind() == "string" || is_constant(it));
        let is_in_group = self.builder.facts()[self.builder.owner()].kind == SymbolKind::Test;
        if self.context.method.is_some() || !is_titled && !is_in_group {
            return false;
        }
        let name = title.map_or(word, |it| it.text().trim_matches(['"', '\'']));
        let id = self.declare(
            SymbolKind::Test,
            name,
            call,
            title.unwrap_or(call).start(),
            block.start(),
        );
        self.builder.symbol_mut(id).flags |= SymbolFlags::TEST;
        let described = call.field("arguments").and_then(|list| self.values(list).first().copied());
        self.builder.open_function(None, Receiver::None);
        if let Some(class) = described.filter(|_| is_group && title.is_some_and(is_constant)) {
            self.describe(class);
        }
        let scope = self.builder.scope();
        let is_method = !is_group && self.context.receiver.is_some();
        let context = if is_method {
            Context { receiver: Some(self.builder.expr(Expr::This(scope))), ..self.context }
        } else {
            Context { receiver: None, methods: scope, side: Space::METHOD, ..self.context }
        };
        self.block_contents(block, context);
        self.builder.close_function();
        self.builder.close_symbol(call.end());
        true
    }

    /// Gives a group of tests the methods `described_class` and `subject`.
    fn describe(&mut self, class: ExprId) {
        let instance = self.builder.cast(ExprId::UNKNOWN, class);
        for (name, result) in [("described_class", class), ("subject", instance)] {
            let function = self.builder.open_function(None, Receiver::None);
            self.builder.returned(result);
            self.builder.close_function();
            let (name, value) =
                (self.builder.intern(name), self.builder.expr(Expr::Lambda(function)));
            self.builder.bind(
                name,
                Space::METHOD,
                0,
                Meaning::Local { declared: None, value: Some(value) },
            );
        }
    }
}
