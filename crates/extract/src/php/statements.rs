//! Statements and their control flow.

use codeweft_facts::{Expr, ExprId, Meaning, Space, Span, SymbolKind};

use super::Php;
use crate::builder::Flow;
use crate::syntax::Node;

impl<'t> Php<'t, '_> {
    /// Lowers a declaration or a statement. Anything else is an expression, whose value it gives.
    pub(super) fn statement(&mut self, node: Node<'t>) -> ExprId {
        if node.kind().ends_with("_statement") {
            self.read_hints(node);
        }
        match node.kind() {
            "namespace_use_declaration" => self.import(node),
            "class_declaration" => self.class_declaration(node, SymbolKind::Class),
            "interface_declaration" => self.class_declaration(node, SymbolKind::Interface),
            "trait_declaration" => self.class_declaration(node, SymbolKind::Trait),
            "enum_declaration" => self.class_declaration(node, SymbolKind::Enum),
            "function_definition" | "method_declaration" => self.function(node),
            "property_declaration" => self.data(node, SymbolKind::Field),
            "const_declaration" => self.data(node, SymbolKind::Constant),
            "enum_case" => self.enum_case(node),
            "compound_statement" | "colon_block" => self.block(node),
            "if_statement" => self.if_statement(node),
            "while_statement" => self.within(Flow::Loop, |php| php.guarded(node)),
            "for_statement" | "do_statement" => {
                self.within(Flow::Loop, |php| _ = php.lower_children(node));
            }
            "foreach_statement" => self.within(Flow::Loop, |php| php.foreach(node)),
            "switch_statement" => self.within(Flow::Branch, |php| _ = php.lower_children(node)),
            "switch_block" => {
                let cases = node.children().filter(|it| it.kind() == "case_statement");
                cases.skip(1).for_each(|_| self.builder.count_branch());
                self.lower_children(node);
            }
            "case_statement" | "default_statement" => {
                if let Some(test) = node.field("value") {
                    self.narrow(test, true, Span::new(test.end(), node.end()));
                }
                self.block(node);
            }
            "catch_clause" => self.within(Flow::Branch, |php| php.catch(node)),
            "return_statement" => self.return_statement(node),
            "static_variable_declaration" => {
                let value = self.lower_field(node, "value").unwrap_or(ExprId::UNKNOWN);
                node.fields("name").for_each(|name| self.assign(name, value, node.end()));
            }
            "goto_statement" | "named_label_statement" | "declare_directive" | "namespace_name" => {
            }
            _ => return self.expression(node),
        }
        ExprId::UNKNOWN
    }

    pub(super) fn within<T>(&mut self, flow: Flow, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.builder.open_flow(flow);
        let result = lower(self);
        self.builder.close_flow(flow);
        result
    }

    /// A guard that leaves the block, and an assertion, narrow the rest of it.
    fn block(&mut self, node: Node<'t>) {
        for statement in node.named_children() {
            self.lower(statement);
            let rest = Span::new(statement.end(), node.end());
            if statement.kind() == "if_statement"
                && statement.field("body").is_some_and(leaves)
                && let Some(condition) = statement.field("condition")
            {
                self.narrow(condition, false, rest);
            } else if let Some(call) = statement.child("function_call_expression")
                && call
                    .field("function")
                    .is_some_and(|it| matches!(it.text(), "assert" | "\\assert"))
                && let Some(condition) = call.field("arguments").and_then(|it| it.child("argument"))
            {
                self.narrow(condition, true, rest);
            } else if let Some((class, subject)) = asserted_instance(statement) {
                let class =
                    self.relative_class(class).unwrap_or_else(|| self.path(class, Space::TYPE));
                self.narrow_to(subject, class, rest);
            }
        }
    }

    fn if_statement(&mut self, node: Node<'t>) {
        self.within(Flow::Branch, |php| {
            php.guarded(node);
            if let (Some(condition), Some(other)) =
                (node.field("condition"), node.field("alternative"))
            {
                php.narrow(condition, false, Span::new(other.start(), node.end()));
            }
            for other in node.fields("alternative") {
                if other.kind() == "else_if_clause" {
                    php.builder.count_branch();
                }
                php.guarded(other);
            }
        });
    }

    /// A body, after the condition under which it runs if there is one.
    fn guarded(&mut self, node: Node<'t>) {
        self.lower_field(node, "condition");
        if let (Some(condition), Some(body)) = (node.field("condition"), node.field("body")) {
            self.narrow(condition, true, body.span());
        }
        self.lower_field(node, "body");
    }

    fn foreach(&mut self, node: Node<'t>) {
        let mut parts = node.named_children();
        let (Some(source), Some(target)) = (parts.next(), parts.next()) else { return };
        let source = self.lower(source);
        let item = self.builder.expr(Expr::Element(source));
        let mut pair = target.named_children().filter(|_| target.kind() == "pair");
        if let Some(key) = pair.next() {
            self.assign(key, ExprId::UNKNOWN, target.end());
        }
        self.assign(pair.next().unwrap_or(target), item, target.end());
        parts.for_each(|body| _ = self.lower(body));
    }

    fn catch(&mut self, node: Node<'t>) {
        let ty = self.declared(node.field("type"), None).unwrap_or(ExprId::UNKNOWN);
        if let Some(name) = node.field("name") {
            let caught = self.builder.cast(ExprId::UNKNOWN, ty);
            self.assign(name, caught, name.end());
        }
        self.lower_field(node, "body");
    }

    fn return_statement(&mut self, node: Node<'t>) {
        let Some(returned) = node.named_children().next() else { return };
        let value = self.lower(returned);
        let is_plain = |item: Node<'t>| item.children().count() == 1;
        // A few values in brackets are most often taken apart by the caller.
        let value = match self.builder.facts()[value] {
            Expr::Sequence(items) if items.len > 1 && returned.named_children().all(is_plain) => {
                self.builder.expr(Expr::Tuple(items))
            }
            _ => value,
        };
        self.builder.returned(value);
    }

    /// `define('NAME', value)` declares a constant.
    pub(super) fn define(&mut self, call: Node<'t>, name: ExprId, value: ExprId) {
        if let Expr::Literal { text, .. } = self.builder.facts()[name]
            && !self.builder.facts()[text].is_empty()
        {
            let id =
                self.builder.open_symbol(SymbolKind::Constant, text, call.start(), call.start());
            self.builder.set_signature(id, call.span());
            self.builder.symbol_mut(id).value = Some(value);
            let meaning = Meaning::Symbol(id);
            self.builder.bind_in(self.globals, text, Space::VALUE, 0, meaning);
            self.builder.close_symbol(call.end());
        }
    }
}

/// The class and the subject of PHPUnit's `assertInstanceOf(A::class, $a)`.
fn asserted_instance(statement: Node<'_>) -> Option<(&str, &str)> {
    let call = statement.named_children().next()?;
    call.field("name").filter(|name| name.text() == "assertInstanceOf")?;
    let mut arguments = call.field("arguments")?.named_children().map(Node::text);
    Some((arguments.next()?.strip_suffix("::class")?, arguments.next()?))
}

/// Whether a body ends by leaving the block that it is in.
fn leaves(body: Node<'_>) -> bool {
    let is_block = matches!(body.kind(), "compound_statement" | "colon_block");
    let last = body.named_children().last().filter(|_| is_block).unwrap_or(body);
    matches!(
        last.kind(),
        "return_statement" | "continue_statement" | "break_statement" | "exit_statement"
    ) || last.child("throw_expression").is_some()
}
