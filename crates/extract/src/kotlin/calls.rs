//! Calls, and the repair of those that the grammar groups wrongly.

use codeweft_facts::{Expr, ExprId, ReferenceKind, Space, StrId};

use super::Lowering;
use crate::jvm::{self, identifier};
use crate::syntax::Node;

/// `callee<argument>(...)`, which the grammar reads as `callee < argument > (...)`.
#[derive(Clone, Copy)]
pub(super) struct Misread<'t> {
    callee: Node<'t>,
    type_argument: Node<'t>,
    /// Where the arguments start.
    at: u32,
}

impl<'t> Misread<'t> {
    /// The call that a comparison really is, if it is one.
    pub(super) fn of(comparison: Node<'t>) -> Option<Self> {
        let (left, right) = (comparison.field("left")?, comparison.field("right")?);
        let (open, close) = (left.field("operator")?, comparison.field("operator")?);
        let (callee, type_argument) = (left.field("left")?, left.field("right")?);
        let is_call =
            (open.kind(), close.kind()) == ("<", ">") && right.text().starts_with(['(', '{']);
        is_call.then_some(Self { callee, type_argument, at: right.start() })
    }
}

impl<'t> Lowering<'t, '_> {
    /// Lowers a call, or the arguments of a misread one.
    pub(super) fn call(&mut self, node: Node<'t>) -> ExprId {
        // The grammar makes a trailing lambda a second call.
        let first = node.named_children().next().filter(|_| node.kind() == "call_expression");
        let is_trailing =
            node.child("value_arguments").is_none() && node.child("type_arguments").is_none();
        let inner = first.filter(|&first| {
            let has_list =
                first.kind() == "call_expression" && first.child("annotated_lambda").is_none();
            is_trailing && (has_list || self.is_misread(first))
        });
        let head = inner.unwrap_or(node);
        let is_misread = self.is_misread(head);
        let misread = self.misread.take_if(|_| is_misread);
        let Some(written) = misread.map(|it| it.callee).or_else(|| head.named_children().next())
        else {
            return ExprId::UNKNOWN;
        };
        let (callee, at) = self.callee(written);
        let type_arguments = match (misread, head.child("type_arguments")) {
            (Some(misread), _) => vec![self.misread_type(misread.type_argument)],
            (None, Some(list)) => self.type_arguments(list),
            (None, None) => Vec::new(),
        };
        let callee = self.builder.apply(callee, &type_arguments);
        let mut arguments = match head.kind() {
            "parenthesized_expression" => vec![self.statements(head)],
            _ => head.child("value_arguments").map(|it| self.arguments(it)).unwrap_or_default(),
        };
        let trailing = node.child("annotated_lambda").and_then(|it| it.child("lambda_literal"));
        if let Some(lambda) = trailing.or(Some(head).filter(|it| it.kind() == "lambda_literal")) {
            let value = self.lambda(lambda);
            arguments.push(self.builder.expr(Expr::Keyword { name: StrId::EMPTY, value }));
        }
        let call = self.builder.call(callee, &arguments);
        if let Some(at) = at {
            self.builder.reference(ReferenceKind::Call, call, at);
        }
        call
    }

    /// Whether a node is the arguments of the call that was misread.
    pub(super) fn is_misread(&self, node: Node<'t>) -> bool {
        matches!(node.kind(), "parenthesized_expression" | "lambda_literal")
            && self.misread.is_some_and(|misread| misread.at == node.start())
    }

    fn misread_type(&mut self, node: Node<'t>) -> ExprId {
        if node.kind() == "identifier" {
            return self.ty(node);
        }
        let value = self.lower(node);
        self.builder.reclassify(value, ReferenceKind::Type);
        value
    }

    /// What is called, and the offset of its name if it has one.
    fn callee(&mut self, mut node: Node<'t>) -> (ExprId, Option<u32>) {
        // The grammar lets a call take in the operators before it, as in `a + f<T>()`.
        while matches!(
            node.kind(),
            "binary_expression" | "infix_expression" | "range_expression" | "in_expression"
        ) || node.kind() == "unary_expression" && !node.text().ends_with("!!")
        {
            let mut operands = node.named_children();
            let (Some(first), last) = (operands.next(), operands.last()) else { break };
            if last.is_some() {
                self.lower(first);
            }
            node = last.unwrap_or(first);
        }
        match (node.kind(), node.named_children().last()) {
            ("identifier", _) => (
                self.builder.name(identifier(node), node.start(), Space::METHOD),
                Some(node.start()),
            ),
            ("navigation_expression", Some(name)) => {
                let object = self.operand(node);
                let at = name.start();
                (
                    jvm::selection(self.builder, object, identifier(name), at, Space::METHOD),
                    Some(at),
                )
            }
            _ => (self.lower(node), None),
        }
    }

    /// The value before a dot or a bracket. The grammar binds a prefix operator too tightly.
    pub(super) fn operand(&mut self, node: Node<'t>) -> ExprId {
        let mut object = node.named_children().next();
        while let Some(unary) = object.filter(|it| it.kind() == "unary_expression") {
            object = unary.field("argument");
        }
        self.optional(object)
    }

    pub(super) fn arguments(&mut self, list: Node<'t>) -> Vec<ExprId> {
        let lower = |argument: Node<'t>| {
            let mut value = self.optional(argument.named_children().last());
            if argument.child("*").is_some() {
                value = self.builder.expr(Expr::Spread(value));
            }
            let Some(name) = argument.child("=").and(argument.child("identifier")) else {
                return value;
            };
            let name = self.builder.intern(identifier(name));
            self.builder.expr(Expr::Keyword { name, value })
        };
        list.named_children().map(lower).collect()
    }
}
