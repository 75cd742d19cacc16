//! Expressions other than calls and members.
//!
//! The grammar reads `a + b.c()` as a call of `a + b.c`. So the *suffixes* of an expression, its
//! calls, members and subscripts, are collected first and handed down to its last operand.

use codeweft_facts::{Expr, ExprId, Literal, Operator, ReferenceKind};

use super::types::is_type;
use super::{Lowering, between_commas};
use crate::builder::{Flow, Nesting};
use crate::syntax::Node;

/// What is left of an expression without its suffixes, which are added to a stack, the first last.
pub(super) fn without_suffixes<'t>(mut node: Node<'t>, suffixes: &mut Vec<Node<'t>>) -> Node<'t> {
    while matches!(node.kind(), "call_expression" | "navigation_expression" | "postfix_expression")
        && let Some(inner) = node.named_children().next()
    {
        suffixes.extend(node.children().find(|it| it.kind().ends_with("_suffix")));
        node = inner;
    }
    node
}

impl Lowering<'_, '_> {
    pub(super) fn expression(&mut self, node: Node<'_>) -> ExprId {
        self.expression_as(node, None)
    }

    /// Lowers an expression whose place may expect a type of it.
    pub(super) fn expression_as(&mut self, node: Node<'_>, expected: Option<ExprId>) -> ExprId {
        let value = self.operand(Some(node), Vec::new(), expected);
        expected.into_iter().for_each(|ty| self.builder.expect_type(value, ty));
        value
    }

    fn operand<'t>(
        &mut self,
        node: Option<Node<'t>>,
        mut suffixes: Vec<Node<'t>>,
        expected: Option<ExprId>,
    ) -> ExprId {
        let Some(node) = node.map(|it| without_suffixes(it, &mut suffixes)) else {
            return ExprId::UNKNOWN;
        };
        self.nested(node.start(), |it| it.operation(node, suffixes, expected))
            .unwrap_or(ExprId::UNKNOWN)
    }

    fn operation<'t>(
        &mut self,
        node: Node<'t>,
        suffixes: Vec<Node<'t>>,
        expected: Option<ExprId>,
    ) -> ExprId {
        let (first, last) = (node.named_children().next(), node.named_children().last());
        match node.kind() {
            "prefix_expression" if node.child(".").is_none() => {
                let value = self.operand(last, suffixes, expected);
                match node.children().next().map(Node::text) {
                    Some("!") => return self.builder.literal(Literal::Bool, ""),
                    Some("&") => self.builder.reclassify(value, ReferenceKind::Write),
                    _ => {}
                }
                value
            }
            "try_expression"
            | "await_expression"
            | "consume_expression"
            | "unsafe_expression"
            | "value_parameter_pack"
            | "value_pack_expansion" => self.operand(last, suffixes, expected),
            "ternary_expression" => self.flow(Flow::Branch, |it| {
                it.operand(first, Vec::new(), None);
                let then = it.operand(node.field("if_true"), Vec::new(), expected);
                let otherwise = it.operand(last, suffixes, expected);
                it.builder.either(&[then, otherwise])
            }),
            "additive_expression"
            | "multiplicative_expression"
            | "bitwise_operation"
            | "infix_expression"
            | "range_expression"
            | "nil_coalescing_expression"
            | "equality_expression"
            | "comparison_expression"
            | "conjunction_expression"
            | "disjunction_expression" => self.binary(node, suffixes, expected),
            "open_start_range_expression" | "open_end_range_expression" => {
                self.operand(last, suffixes, None);
                self.builder.literal(Literal::Range, "")
            }
            _ => self.chain(node, suffixes, expected),
        }
    }

    fn binary<'t>(
        &mut self,
        node: Node<'t>,
        suffixes: Vec<Node<'t>>,
        expected: Option<ExprId>,
    ) -> ExprId {
        let (first, last) = (node.named_children().next(), node.named_children().last());
        let sign = node.field("op").or(node.child("??"));
        let left = self.operand(first, Vec::new(), expected);
        // The grammar also reads `Box<Item>.make()` as two comparisons.
        let touches = |sign: Node<'_>| {
            first.is_some_and(|it| it.end() == sign.start())
                && last.is_some_and(|it| it.start() == sign.end())
        };
        match (sign.filter(|&it| touches(it)).map(Node::text), first, last) {
            (Some("<"), Some(name), _) if name.text().starts_with(char::is_uppercase) => {
                return self.operand(last, suffixes, Some(left));
            }
            (Some(">"), _, Some(rest)) if rest.text().starts_with('.') => {
                let ty = expected.map(|generic| self.builder.apply(generic, &[left]));
                return self.operand(last, suffixes, ty);
            }
            _ => {}
        }
        let own_type = self.builder.expr(Expr::TypeOf(left));
        let right = self.operand(last, suffixes, Some(own_type));
        let operator = match (node.kind(), sign.map_or("", Node::text)) {
            ("range_expression", _) => return self.builder.literal(Literal::Range, ""),
            ("infix_expression", _) => return ExprId::UNKNOWN,
            (_, "+") => Operator::Add,
            (_, "-") => Operator::Subtract,
            (_, "*") => Operator::Multiply,
            (_, "/") => Operator::Divide,
            (_, "%") => Operator::Remainder,
            (_, "&") => Operator::And,
            (_, "|") => Operator::Or,
            (_, "^") => Operator::Xor,
            (_, "<<" | ">>") => Operator::Shift,
            (_, "??") => {
                self.builder.count_branch();
                return self.builder.either(&[left, right]);
            }
            (_, sign) => {
                if matches!(sign, "&&" | "||") {
                    self.builder.count_branch();
                }
                return self.builder.literal(Literal::Bool, "");
            }
        };
        self.builder.expr(Expr::Binary { operator, left, right })
    }

    /// Lowers an expression that has no operator outside brackets and does not end in a name.
    pub(super) fn primary(&mut self, node: Node<'_>, expected: Option<ExprId>) -> ExprId {
        let kind = match node.kind() {
            "self_expression" => return self.builder.expr(Expr::This(self.builder.scope())),
            "super_expression" => return self.builder.expr(Expr::Super(self.builder.scope())),
            "lambda_literal" => return self.closure(node, None),
            "if_statement" => return self.flow(Flow::Branch, |it| it.if_chain(node, expected)),
            "switch_statement" => return self.flow(Flow::Branch, |it| it.switch(node, expected)),
            "tuple_expression" => return self.tuple(node, expected),
            "array_literal" => {
                let item = expected.map(|ty| self.builder.expr(Expr::Element(ty)));
                let items: Vec<ExprId> =
                    node.named_children().map(|it| self.expression_as(it, item)).collect();
                return self.builder.sequence(&items);
            }
            "dictionary_literal" => return self.dictionary(node, expected),
            "as_expression" | "check_expression" => {
                let ty = node.children().filter(is_type).last().map(|ty| self.ty(ty));
                let value = self.operand(node.named_children().next(), Vec::new(), ty);
                if node.kind() == "as_expression" {
                    return self.builder.cast(value, ty.unwrap_or(ExprId::UNKNOWN));
                }
                Literal::Bool
            }
            "line_string_literal" | "multi_line_string_literal" | "raw_string_literal" => {
                return self.string(node);
            }
            "integer_literal" => return self.builder.literal(Literal::Integer, node.text()),
            "hex_literal" | "oct_literal" | "bin_literal" => Literal::Integer,
            "real_literal" => Literal::Float,
            "boolean_literal" => Literal::Bool,
            "nil_literal" => Literal::Null,
            "fully_open_range" => Literal::Range,
            "value_argument" | "interpolated_expression" => {
                return self.operand(node.field("value"), Vec::new(), None);
            }
            _ if is_type(&node) => {
                let ty = self.ty(node);
                return self.metatype_value(ty);
            }
            _ => {
                self.statements(node);
                return ExprId::UNKNOWN;
            }
        };
        self.builder.literal(kind, "")
    }

    fn string(&mut self, node: Node<'_>) -> ExprId {
        if node.field("interpolation").is_none() {
            return self.builder.literal(Literal::String, node.text().trim_matches(['#', '"']));
        }
        let piece = |part: Node<'_>| match part.kind() {
            "interpolated_expression" | "raw_str_interpolation" => self.expression(part),
            _ => self.builder.literal(Literal::String, part.text()),
        };
        let pieces: Vec<ExprId> = node.named_children().map(piece).collect();
        let pieces = self.builder.list(&pieces);
        self.builder.expr(Expr::Template(pieces))
    }

    fn tuple(&mut self, node: Node<'_>, expected: Option<ExprId>) -> ExprId {
        let children: Vec<Node<'_>> =
            node.children().filter(|it| !matches!(it.kind(), "(" | ")")).collect();
        let runs: Vec<&[Node<'_>]> = between_commas(&children).collect();
        if let [run] = runs[..] {
            return self.operand(
                run.iter().copied().rfind(|it| it.is_named()),
                Vec::new(),
                expected,
            );
        }
        let whole = expected.map(|ty| self.builder.cast(ExprId::UNKNOWN, ty));
        let mut types = Vec::new();
        for (position, run) in (0..).zip(&runs) {
            let part = whole.map(|of| self.builder.expr(Expr::Nth { of, position }));
            let expected = part.map(|part| self.builder.expr(Expr::TypeOf(part)));
            let value =
                self.operand(run.iter().copied().rfind(|it| it.is_named()), Vec::new(), expected);
            types.push(self.builder.expr(Expr::TypeOf(value)));
        }
        let labels =
            runs.iter().map(|run| run.get(1).filter(|it| it.kind() == ":").map(|_| run[0]));
        let ty = self.tuple_type(labels, &types);
        self.builder.cast(ExprId::UNKNOWN, ty)
    }

    fn dictionary(&mut self, node: Node<'_>, expected: Option<ExprId>) -> ExprId {
        let expected = [0, 1].map(|position| {
            let entry = self.builder.expr(Expr::Element(expected?));
            let of = self.builder.cast(ExprId::UNKNOWN, entry);
            let part = self.builder.expr(Expr::Nth { of, position });
            Some(self.builder.expr(Expr::TypeOf(part)))
        });
        let parts: Vec<ExprId> = node
            .named_children()
            .enumerate()
            .map(|(at, it)| self.expression_as(it, expected[at % 2]))
            .collect();
        let [key, value] = [0, 1].map(|at| parts.get(at).copied().unwrap_or(ExprId::UNKNOWN));
        self.builder.expr(Expr::Map { key, value })
    }
}
