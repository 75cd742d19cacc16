//! Expressions other than calls: names, literals, lambdas and control flow.

use codeweft_facts::{Expr, ExprId, Literal, Receiver, ReferenceKind, ScopeKind, Space, StrId};

use super::{Lowering, named_field, named_fields};
use crate::builder::Flow;
use crate::jvm::{self, QUALIFIER, identifier, plain_parameter};
use crate::syntax::Node;

/// How many parts of an expression are searched for a placeholder.
const MAX_SEARCHED: usize = 200;

/// Whether a node is `_` or `_: T`, which belongs to the expression around it.
pub(super) fn is_placeholder(node: Node<'_>) -> bool {
    let inner = node.named_children().next().filter(|_| node.kind() == "parenthesized_expression");
    inner.unwrap_or(node).kind() == "wildcard"
        || Some(inner.unwrap_or(node))
            .filter(|it| it.kind() == "ascription_expression")
            .and_then(|it| it.named_children().next())
            .is_some_and(|it| it.kind() == "wildcard")
}

/// Whether a whole expression has placeholders of its own.
pub(super) fn has_placeholder(whole: Node<'_>) -> bool {
    let mut pending = Vec::new();
    let mut next = Some(whole).filter(|&whole| !is_placeholder(whole));
    for _ in 0..MAX_SEARCHED {
        let Some(node) = next else { break };
        match node.kind() {
            _ if is_placeholder(node) => return true,
            "arguments" | "tuple_expression" => {
                pending.extend(node.named_children().filter(|&it| is_placeholder(it)));
            }
            "call_expression"
            | "field_expression"
            | "infix_expression"
            | "prefix_expression"
            | "postfix_expression"
            | "generic_function"
            | "instance_expression" => {
                pending.extend(node.named_children());
            }
            "match_expression" => pending.extend(node.field("value")),
            "assignment_expression" => pending.extend(node.field("left")),
            _ => {}
        }
        next = pending.pop();
    }
    false
}

impl<'t> Lowering<'t, '_> {
    pub(super) fn expression(&mut self, node: Node<'t>) -> ExprId {
        match node.kind() {
            "identifier" | "operator_identifier" => self.name(node),
            "field_expression" | "postfix_expression" => self.selection(node),
            "call_expression" => self.call(node),
            "generic_function" => self.type_application(node),
            "infix_expression" => self.infix(node),
            "assignment_expression" => self.assignment(node),
            "instance_expression" => self.instance(node),
            "wildcard" => self.placeholder(None),
            "ascription_expression" => {
                let (ty, value) = (self.type_field(node, "type"), node.named_children().next());
                if is_placeholder(node) {
                    return self.placeholder(ty);
                }
                let value = self.whole(value);
                ty.map_or(value, |ty| self.builder.cast(value, ty))
            }
            "method_value" | "prefix_expression" => {
                node.named_children().next().map_or(ExprId::UNKNOWN, |operand| self.lower(operand))
            }
            "tuple_expression" => {
                let items = self.arguments(node);
                self.builder.tuple(&items)
            }
            "lambda_expression" | "colon_argument" => self.lambda(node),
            "case_block" | "indented_cases" => self.lambda_of(|it| {
                let matched = it.placeholder(None);
                it.cases(node, matched)
            }),
            "block" | "indented_block" => self.scoped(|it| it.statements(node)),
            _ => self.literal(node).unwrap_or_else(|| self.flow(node)),
        }
    }

    /// The value of one field of a node, as a part of the same expression.
    pub(super) fn part(&mut self, node: Node<'t>, field: &str) -> ExprId {
        named_field(node, field).map_or(ExprId::UNKNOWN, |part| self.lower(part))
    }

    fn name(&mut self, node: Node<'t>) -> ExprId {
        if node.text() == "super" {
            return self.builder.expr(Expr::Super(self.builder.scope()));
        }
        let name = self.builder.name(identifier(node), node.start(), QUALIFIER | Space::METHOD);
        if node.text() != "this" {
            self.builder.reference(ReferenceKind::Read, name, node.start());
        }
        name
    }

    fn selection(&mut self, node: Node<'t>) -> ExprId {
        let (Some(object), Some(name)) =
            (node.named_children().next(), node.named_children().last())
        else {
            return ExprId::UNKNOWN;
        };
        let at = name.start();
        if name.text() == "this" {
            return self.builder.name(&format!("this@{}", object.text()), at, Space::VALUE);
        }
        let object = self.lower(object);
        let member =
            jvm::selection(self.builder, object, identifier(name), at, QUALIFIER | Space::METHOD);
        self.builder.reference(ReferenceKind::Read, member, at);
        member
    }

    fn literal(&mut self, node: Node<'t>) -> Option<ExprId> {
        let (kind, text) = match node.kind() {
            "integer_literal" => return Some(jvm::number(self.builder, node, Literal::Integer)),
            "floating_point_literal" => {
                return Some(jvm::number(self.builder, node, Literal::Float));
            }
            "boolean_literal" => (Literal::Bool, ""),
            "character_literal" => (Literal::Char, ""),
            "null_literal" | "unit" => (Literal::Null, ""),
            "string" => (Literal::String, node.text().trim_matches('"')),
            "interpolated_string_expression" => return Some(self.interpolation(node)),
            _ => return None,
        };
        Some(self.builder.literal(kind, text))
    }

    /// A string with holes. Any but the standard interpolators is an extension of `StringContext`.
    fn interpolation(&mut self, node: Node<'t>) -> ExprId {
        let parts = node.child("interpolated_string").into_iter().flat_map(Node::named_children);
        let holes = parts.filter(|part| part.kind() == "interpolation");
        let values: Vec<ExprId> = holes.map(|hole| self.statements(hole)).collect();
        let Some(name) =
            node.field("interpolator").filter(|it| !matches!(it.text(), "s" | "f" | "raw"))
        else {
            return self.builder.literal(Literal::String, "");
        };
        let context = self.builder.name("StringContext", name.start(), Space::TYPE);
        let context = self.builder.cast(ExprId::UNKNOWN, context);
        jvm::operator_call(self.builder, context, name.text(), name.start(), &values)
    }

    /// A lambda that returns what `body` gives.
    pub(super) fn lambda_of(&mut self, body: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        let function = self.builder.open_function(None, Receiver::None);
        let value = body(self);
        self.builder.returned(value);
        self.builder.close_function();
        self.builder.expr(Expr::Lambda(function))
    }

    /// One more parameter of the current lambda. Elsewhere `_` is a default value.
    fn placeholder(&mut self, declared: Option<ExprId>) -> ExprId {
        match self.builder.function().map(|it| self.builder.facts()[it].symbol) {
            Some(None) => self.builder.parameter(plain_parameter(StrId::EMPTY, declared)),
            _ => ExprId::UNKNOWN,
        }
    }

    fn lambda(&mut self, node: Node<'t>) -> ExprId {
        let Some(arrow) = node.child("=>").or_else(|| node.child("?=>")) else {
            return self.statements(node);
        };
        let (head, body): (Vec<_>, Vec<_>) =
            node.named_children().partition(|it| it.start() < arrow.start());
        self.lambda_of(|it| {
            match head.iter().find(|part| part.kind() != "type_parameters") {
                Some(list) if list.kind() == "bindings" => {
                    for binding in list.named_children() {
                        let parameter = it.parameter(binding);
                        it.builder.parameter(parameter);
                    }
                }
                Some(&name) => {
                    let declared =
                        head.last().filter(|last| last.start() > name.start()).map(|&ty| it.ty(ty));
                    let name = it.builder.intern(identifier(name));
                    it.builder.parameter(plain_parameter(name, declared));
                }
                None => {}
            }
            body.iter().fold(ExprId::UNKNOWN, |_, &statement| it.whole(Some(statement)))
        })
    }

    /// Lowers control flow, or any node that only holds others.
    fn flow(&mut self, node: Node<'t>) -> ExprId {
        match node.kind() {
            "if_expression" => {
                self.part(node, "condition");
                self.builder.open_flow(Flow::Branch);
                let mut values = vec![self.part(node, "consequence")];
                self.builder.close_flow(Flow::Branch);
                values.extend(named_fields(node, "alternative").map(|it| self.lower(it)));
                self.builder.either(&values)
            }
            "match_expression" => {
                let matched = self.part(node, "value");
                node.field("body").map_or(ExprId::UNKNOWN, |body| self.cases(body, matched))
            }
            "try_expression" => {
                let value = self.part(node, "body");
                node.named_children().skip(1).for_each(|clause| _ = self.lower(clause));
                value
            }
            "catch_clause" if node.field("pattern").is_some() => self.case(node, ExprId::UNKNOWN),
            "for_expression" => self.comprehension(node),
            "while_expression" | "do_while_expression" => {
                self.builder.open_flow(Flow::Loop);
                self.statements(node);
                self.builder.close_flow(Flow::Loop);
                self.builder.literal(Literal::Null, "")
            }
            "return_expression" | "throw_expression" => {
                let value = self.statements(node);
                if let (Expr::New { class, .. }, Some(_)) =
                    (self.builder.facts()[value], node.child("throw"))
                {
                    let at = node
                        .named_children()
                        .flat_map(Node::named_children)
                        .next()
                        .unwrap_or(node)
                        .start();
                    self.builder.reference(ReferenceKind::Throw, class, at);
                }
                self.builder.literal(Literal::Null, "")
            }
            kind if kind.ends_with("_type") || kind.ends_with("type_identifier") => self.ty(node),
            _ => self.statements(node),
        }
    }

    /// A `for`. What it yields is what its first generator's `map` gives.
    fn comprehension(&mut self, node: Node<'t>) -> ExprId {
        self.builder.open_flow(Flow::Loop);
        let (outer, mut first) = (self.builder.scope(), None);
        for enumerator in node.child("enumerators").into_iter().flat_map(Node::named_children) {
            let mut parts = enumerator.named_children().peekable();
            if let Some(pattern) = parts.next_if(|part| part.kind() != "guard") {
                let mut value = self.whole(parts.next());
                if enumerator.child("=").is_none() {
                    first = first.or(Some(value));
                    value = self.builder.expr(Expr::Element(value));
                }
                self.builder.open_scope(ScopeKind::Block);
                self.pattern(pattern, value);
            }
            parts.for_each(|guard| _ = self.lower(guard));
        }
        let body = self.lambda_of(|it| {
            it.placeholder(None);
            it.part(node, "body")
        });
        self.builder.switch_scope(outer);
        self.builder.close_flow(Flow::Loop);
        let Some(first) = first.filter(|_| node.child("yield").is_some()) else {
            return self.builder.literal(Literal::Null, "");
        };
        let map = self.builder.member(first, "map", Space::METHOD);
        self.builder.call(map, &[body])
    }
}
