//! What binds variables within expressions: patterns, deconstruction and queries.

use codeweft_facts::{Expr, ExprId, ReferenceKind, Space};

use super::{Lowering, QUALIFIER, operands, parts, word};
use crate::builder::Nesting;
use crate::syntax::Node;

impl Lowering<'_, '_> {
    pub(super) fn pattern(&mut self, node: Node<'_>, subject: ExprId) {
        self.nested(node.start(), |it| it.match_against(node, subject));
    }

    fn match_against(&mut self, node: Node<'_>, mut subject: ExprId) {
        if let Some(ty) = self.declared_type(node) {
            subject = self.builder.cast(ExprId::UNKNOWN, ty);
        }
        node.field("name").into_iter().for_each(|it| self.bind_variable(it, None, Some(subject)));
        let type_start = node.field("type").map(Node::start);
        for part in parts(node).filter(|it| Some(it.start()) != type_start) {
            match (node.kind(), part.kind()) {
                // A lone name may be a type as well as a constant.
                ("constant_pattern", _) => _ = self.operand(part, QUALIFIER),
                ("relational_pattern", _) => _ = self.expression(part),
                (_, "identifier" | "discard") => {}
                (_, "parenthesized_variable_designation") => self.deconstruct(part, subject),
                (_, "positional_pattern_clause" | "property_pattern_clause") => {
                    self.subpatterns(part, subject)
                }
                ("list_pattern", kind) if kind != "slice_pattern" => {
                    let item = self.builder.expr(Expr::Element(subject));
                    self.pattern(part, item);
                }
                _ => self.pattern(part, subject),
            }
        }
    }

    fn subpatterns(&mut self, clause: Node<'_>, whole: ExprId) {
        for (position, subpattern) in (0..).zip(parts(clause)) {
            let part = match parts(subpattern)
                .next()
                .filter(|_| clause.kind() == "property_pattern_clause")
            {
                Some(path) if subpattern.child(":").is_some() => self.property_path(path, whole),
                _ => self.builder.expr(Expr::Nth { of: whole, position }),
            };
            parts(subpattern).last().into_iter().for_each(|it| self.pattern(it, part));
        }
    }

    /// Lowers the `A.B` of `{ A.B: pattern }`.
    fn property_path(&mut self, path: Node<'_>, whole: ExprId) -> ExprId {
        let steps: Vec<Node<'_>> =
            std::iter::successors(Some(path), |it| it.field("expression")).collect();
        steps.into_iter().rev().fold(whole, |holder, step| {
            let name = step.field("name").unwrap_or(step);
            let member = self.builder.member(holder, word(name), Space::VALUE);
            self.builder.reference(ReferenceKind::Read, member, name.start());
            member
        })
    }

    /// Binds or assigns each part of `var (a, b)` or `(var a, this.b)`.
    pub(super) fn deconstruct(&mut self, target: Node<'_>, value: ExprId) {
        self.nested(target.start(), |it| match target.kind() {
            "declaration_expression" if let Some(name) = target.field("name") => {
                let declared = it.declared_type(target);
                it.bind_variable(name, declared, Some(value));
            }
            "declaration_expression" | "argument" => {
                parts(target).last().into_iter().for_each(|inner| it.deconstruct(inner, value));
            }
            "tuple_expression" | "parenthesized_variable_designation" => {
                for (position, part) in (0..).zip(parts(target)) {
                    let value = it.builder.expr(Expr::Nth { of: value, position });
                    match part.kind() {
                        "identifier" => it.bind_variable(part, None, Some(value)),
                        _ => it.deconstruct(part, value),
                    }
                }
            }
            _ => {
                let place = it.expression(target);
                it.builder.reclassify(place, ReferenceKind::Write);
            }
        });
    }

    /// Lowers `from x in xs ... select y`, in a scope that the caller opened.
    pub(super) fn query(&mut self, node: Node<'_>) -> ExprId {
        let mut item = ExprId::UNKNOWN;
        for clause in parts(node) {
            if clause.kind() == "identifier" {
                self.bind_variable(clause, None, Some(item));
                continue;
            }
            let name = clause.field("name");
            let mut inputs =
                operands(clause).filter(|it| name.is_none_or(|name| it.start() > name.start()));
            let first = self.maybe_expression(inputs.next());
            if let Some(name) = name {
                let declared = self.declared_type(clause);
                let is_whole = clause.kind() == "let_clause";
                let value = if is_whole { first } else { self.builder.expr(Expr::Element(first)) };
                self.bind_variable(name, declared, Some(value));
            }
            let mut last = first;
            for input in inputs {
                match input.field("name").filter(|_| input.kind() == "join_into_clause") {
                    Some(group) => self.bind_variable(group, None, Some(first)),
                    None => last = self.expression(input),
                }
            }
            item = match clause.kind() {
                "select_clause" => first,
                "group_clause" => {
                    let arguments = [last, first].map(|it| self.builder.expr(Expr::TypeOf(it)));
                    let grouping = self.system_type("Linq.IGrouping`2", &arguments);
                    self.builder.cast(ExprId::UNKNOWN, grouping)
                }
                _ => item,
            };
        }
        let item = self.builder.expr(Expr::TypeOf(item));
        let sequence = self.system_type("Collections.Generic.IEnumerable`1", &[item]);
        self.builder.cast(ExprId::UNKNOWN, sequence)
    }
}
