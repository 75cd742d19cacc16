//! Calls, in all their spellings.

use codeweft_facts::{Expr, ExprId, Literal, ReferenceKind, Space, Span, SymbolFlags, SymbolKind};

use super::Lowering;
use super::expressions::is_placeholder;
use crate::jvm::{self, identifier};
use crate::syntax::Node;

/// The functions and infix methods of the usual test frameworks that take a test's name and body.
const TEST_WORDS: &[&str] = &["describe", "in", "it", "property", "test"];

impl<'t> Lowering<'t, '_> {
    pub(super) fn call(&mut self, node: Node<'t>) -> ExprId {
        let (Some(function), Some(list)) = (node.field("function"), node.field("arguments")) else {
            return self.statements(node);
        };
        if function.kind() == "instance_expression" || list.child("using").is_some() {
            let value = self.lower(function);
            self.arguments(list);
            return value;
        }
        let title = function.field("arguments").and_then(|it| it.named_children().next());
        let is_test = self.open_test(node, function.field("function"), title);
        let (callee, at) = self.callee(function);
        let arguments = self.arguments(list);
        let call = self.builder.call(callee, &arguments);
        match at {
            Some(at) if function.text() == "this" => {
                self.builder.reference_as(ReferenceKind::Call, call, "this", at)
            }
            Some(at) => self.builder.reference(ReferenceKind::Call, call, at),
            None => {}
        }
        if is_test {
            self.builder.close_symbol(node.end());
        }
        call
    }

    /// Starts a symbol for a test, if `word` is a framework's and `title` a string.
    fn open_test(
        &mut self,
        node: Node<'t>,
        word: Option<Node<'t>>,
        title: Option<Node<'t>>,
    ) -> bool {
        let is_test = word.is_some_and(|word| TEST_WORDS.contains(&word.text()));
        let Some(title) = title.filter(|title| is_test && title.kind() == "string") else {
            return false;
        };
        let name = self.builder.intern(title.text().trim_matches('"'));
        let id = self.builder.open_symbol(SymbolKind::Test, name, node.start(), title.start());
        self.builder.symbol_mut(id).flags = SymbolFlags::TEST_NAME;
        self.builder.set_signature(id, Span::new(title.start(), title.end()));
        true
    }

    /// What is called, and the offset of its name if it has one.
    fn callee(&mut self, node: Node<'t>) -> (ExprId, Option<u32>) {
        let is_generic = node.kind() == "generic_function";
        let base = node.field("function").filter(|_| is_generic).unwrap_or(node);
        let (callee, at) = match (base.kind(), base.field("field")) {
            ("identifier", _) if base.text() == "this" && self.is_in_constructor() => {
                (self.builder.expr(Expr::This(self.builder.scope())), Some(base.start()))
            }
            ("identifier", _) if base.text() == "this" => (self.lower(base), None),
            ("identifier" | "operator_identifier", _) => (
                self.builder.name(identifier(base), base.start(), Space::METHOD),
                Some(base.start()),
            ),
            ("field_expression", Some(name)) => {
                let (object, at) = (self.part(base, "value"), name.start());
                (
                    jvm::selection(self.builder, object, identifier(name), at, Space::METHOD),
                    Some(at),
                )
            }
            _ => (self.lower(base), None),
        };
        let arguments = node.field("type_arguments").map(|list| self.types_in(list));
        (self.builder.apply(callee, &arguments.unwrap_or_default()), at)
    }

    fn is_in_constructor(&self) -> bool {
        self.builder.facts()[self.builder.owner()].kind == SymbolKind::Constructor
    }

    /// `f[T]` without arguments, which is a call all the same.
    pub(super) fn type_application(&mut self, node: Node<'t>) -> ExprId {
        let (Some(function), Some(list)) = (node.field("function"), node.field("type_arguments"))
        else {
            return ExprId::UNKNOWN;
        };
        let name = function.field("field").unwrap_or(function).text();
        if !matches!(name, "asInstanceOf" | "isInstanceOf" | "super") {
            let (callee, at) = self.callee(node);
            let call = self.builder.call(callee, &[]);
            at.into_iter().for_each(|at| self.builder.reference(ReferenceKind::Call, call, at));
            return call;
        }
        let (value, ty) = (self.part(function, "value"), self.ty(list));
        if name == "isInstanceOf" {
            self.builder.literal(Literal::Bool, "")
        } else {
            self.builder.cast(value, ty)
        }
    }

    /// The arguments in parentheses, or the one that is a block.
    pub(super) fn arguments(&mut self, list: Node<'t>) -> Vec<ExprId> {
        match list.kind() {
            "arguments" | "tuple_expression" => {
                list.named_children().map(|it| self.argument(it)).collect()
            }
            "unit" => Vec::new(),
            _ => vec![self.lower(list)],
        }
    }

    fn argument(&mut self, node: Node<'t>) -> ExprId {
        match (node.kind(), node.field("left")) {
            ("assignment_expression", Some(name)) if name.kind() == "identifier" => {
                let (name, value) =
                    (self.builder.intern(identifier(name)), self.whole(node.field("right")));
                self.builder.expr(Expr::Keyword { name, value })
            }
            ("vararg", _) => {
                let items = self.whole(node.named_children().next());
                self.builder.expr(Expr::Spread(items))
            }
            _ if is_placeholder(node) => self.lower(node),
            _ => self.whole(Some(node)),
        }
    }

    pub(super) fn infix(&mut self, node: Node<'t>) -> ExprId {
        let (Some(operator), Some(right)) = (node.field("operator"), node.field("right")) else {
            return self.statements(node);
        };
        let title = node.field("left").map(|left| left.field("right").unwrap_or(left));
        let is_test =
            self.open_test(node, Some(operator).filter(|_| right.kind() == "block"), title);
        let (left, name, at) = (self.part(node, "left"), identifier(operator), operator.start());
        let value = if name.ends_with(':') {
            let object = self.lower(right);
            jvm::operator_call(self.builder, object, name, at, &[left])
        } else if matches!(name, "==" | "!=" | "eq" | "ne") {
            self.lower(right);
            self.builder.literal(Literal::Bool, "")
        } else if name == "->" {
            let second = self.lower(right);
            self.builder.tuple(&[left, second])
        } else {
            if matches!(name, "&&" | "||") {
                self.builder.count_branch();
            }
            let arguments = self.arguments(right);
            jvm::operator_call(self.builder, left, name, at, &arguments)
        };
        if is_test {
            self.builder.close_symbol(node.end());
        }
        value
    }

    pub(super) fn assignment(&mut self, node: Node<'t>) -> ExprId {
        let value = self.whole(node.field("right"));
        match node.field("left").and_then(|it| it.field("function").zip(it.field("arguments"))) {
            Some((container, list)) => {
                let (object, mut arguments) = (self.lower(container), self.arguments(list));
                arguments.push(value);
                jvm::operator_call(self.builder, object, "update", list.start(), &arguments);
            }
            None => {
                let place = self.part(node, "left");
                self.builder.reclassify(place, ReferenceKind::Write);
            }
        }
        self.builder.literal(Literal::Null, "")
    }
}
