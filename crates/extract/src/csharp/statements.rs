//! Statements, and the choice of what any node is.

use codeweft_facts::{Expr, ExprId, ReferenceKind};

use super::types::split_name;
use super::{Lowering, initial_value, operands, parts};
use crate::builder::{Flow, Nesting};
use crate::syntax::Node;

impl Lowering<'_, '_> {
    /// Lowers each child of a node, whatever it is.
    pub(super) fn statements(&mut self, node: Node<'_>) {
        parts(node).for_each(|part| self.statement(part));
    }

    pub(super) fn statement(&mut self, node: Node<'_>) {
        self.nested(node.start(), |it| it.any_node(node));
    }

    fn any_node(&mut self, node: Node<'_>) {
        match node.kind() {
            "namespace_declaration" | "file_scoped_namespace_declaration" => self.namespace(node),
            "using_directive" => self.using(node),
            "class_declaration"
            | "struct_declaration"
            | "record_declaration"
            | "union_declaration"
            | "interface_declaration"
            | "enum_declaration"
            | "delegate_declaration" => self.type_declaration(node),
            "enum_member_declaration" => self.enum_member(node),
            "method_declaration"
            | "constructor_declaration"
            | "destructor_declaration"
            | "operator_declaration"
            | "conversion_operator_declaration"
            | "local_function_statement" => self.method(node, None),
            "property_declaration" | "indexer_declaration" | "event_declaration" => {
                self.property(node, None)
            }
            "field_declaration" | "event_field_declaration" => self.fields(node),
            "extension_declaration" => self.extension_block(node),
            "attribute" => _ = self.attribute(node),
            "variable_declaration" => self.variables(node),
            "block" | "using_statement" | "fixed_statement" => {
                self.scoped(|it| it.statements(node))
            }
            "if_statement" => self.flow(Flow::Branch, |it| it.if_chain(node)),
            "for_statement" | "while_statement" | "do_statement" => {
                self.flow(Flow::Loop, |it| it.scoped(|it| it.statements(node)));
            }
            "foreach_statement" => self.flow(Flow::Loop, |it| it.foreach(node)),
            "switch_statement" => self.flow(Flow::Branch, |it| it.switch(node)),
            "catch_clause" => self.flow(Flow::Branch, |it| it.scoped(|it| it.statements(node))),
            "catch_declaration" => {
                let ty = self.declared_type(node);
                node.field("name").into_iter().for_each(|name| self.bind_variable(name, ty, None));
            }
            "return_statement" => self.result(operands(node).next()),
            "yield_statement" => {
                let item = self.result_type().map(|ty| self.builder.expr(Expr::Element(ty)));
                for value in operands(node) {
                    self.expression_as(value, item);
                }
            }
            "throw_statement" => self.throw(node),
            "labeled_statement" => parts(node).skip(1).for_each(|it| self.statement(it)),
            "goto_statement" if node.child("case").is_none() => {}
            "extern_alias_directive"
            | "break_statement"
            | "continue_statement"
            | "ignored_directive" => {}
            _ => _ = self.expression(node),
        }
    }

    fn variables(&mut self, node: Node<'_>) {
        let declared = self.declared_type(node);
        for declarator in parts(node).filter(|it| it.kind() == "variable_declarator") {
            let value = initial_value(declarator).map(|it| self.expression_as(it, declared));
            declarator
                .field("name")
                .into_iter()
                .for_each(|it| self.bind_variable(it, declared, value));
        }
    }

    /// The variables of a condition outlive the `if`, so it has no scope.
    fn if_chain(&mut self, mut node: Node<'_>) {
        loop {
            let next = node.field("alternative").filter(|it| it.kind() == "if_statement");
            let end = next.map_or(u32::MAX, Node::start);
            parts(node).filter(|it| it.start() < end).for_each(|it| self.statement(it));
            let Some(next) = next else { return };
            self.builder.count_branch();
            node = next;
        }
    }

    fn foreach(&mut self, node: Node<'_>) {
        let source = self.maybe_expression(node.field("right"));
        let item = self.builder.expr(Expr::Element(source));
        self.scoped(|it| {
            match node.field("left") {
                Some(name) if name.kind() == "identifier" => {
                    let declared = it.declared_type(node);
                    it.bind_variable(name, declared, Some(item));
                }
                Some(pattern) => it.deconstruct(pattern, item),
                None => {}
            }
            node.field("body").into_iter().for_each(|body| it.statement(body));
        });
    }

    fn switch(&mut self, node: Node<'_>) {
        let subject = self.maybe_expression(node.field("value"));
        // Sections share their variables. A pattern's later one hides an earlier of its name.
        self.scoped(|it| {
            for (position, section) in node.field("body").into_iter().flat_map(parts).enumerate() {
                if position > 0 && section.child("case").is_some() {
                    it.builder.count_branch();
                }
                for part in parts(section) {
                    if part.kind().ends_with("pattern") {
                        it.pattern(part, subject)
                    } else {
                        it.statement(part)
                    }
                }
            }
        });
    }

    /// What a `return` in the current function must give, if that is written.
    fn result_type(&mut self) -> Option<ExprId> {
        let function = &self.builder.facts()[self.builder.function()?];
        let (declared, is_async) = (function.returns?, function.is_async);
        Some(if is_async { self.builder.expr(Expr::Await(declared)) } else { declared })
    }

    pub(super) fn result(&mut self, value: Option<Node<'_>>) {
        let Some(value) = value else { return };
        let expected = self.result_type();
        let value = self.expression_as(value, expected);
        self.builder.returned(value);
    }

    pub(super) fn throw(&mut self, node: Node<'_>) {
        let Some(thrown) = operands(node).next() else { return };
        let exception = self.system_type("Exception", &[]);
        let value = self.expression_as(thrown, Some(exception));
        if let (Expr::New { .. }, Some(ty)) = (self.builder.facts()[value], thrown.field("type")) {
            let name = split_name(ty.field("name").unwrap_or(ty)).0;
            self.builder.reference_as(ReferenceKind::Throw, value, name.text(), name.start());
        }
    }
}
