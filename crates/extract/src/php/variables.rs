//! Variables: what is assigned to them, and what tests and comments say of their types.

use std::collections::HashMap;

use codeweft_facts::{Expr, ExprId, Meaning, ReferenceKind, Space, Span};

use super::Php;
use super::names::is_name;
use crate::syntax::Node;

/// Operands that lie deeper in a condition narrow nothing.
const MAX_CONDITION_LEVELS: u32 = 8;

/// Only the latest tests of properties are looked at.
const MAX_TESTED: usize = 8;

/// The variables of a function, and of the closures in it that are being read.
#[derive(Default)]
pub(super) struct Variables<'t> {
    /// For each variable of the innermost one, whether it was last set to an empty array.
    own: HashMap<&'t str, bool>,
    outer: Vec<HashMap<&'t str, bool>>,
    /// The types that `@var` tags before the current statement give.
    hints: Vec<(&'t str, ExprId)>,
    /// Properties, by their text, with the classes that tests give them in a region.
    tested: Vec<(&'t str, ExprId, Span)>,
}

impl<'t> Variables<'t> {
    pub(super) fn open_closure(&mut self) {
        self.outer.push(std::mem::take(&mut self.own));
    }

    pub(super) fn close_closure(&mut self) {
        self.own = self.outer.pop().unwrap_or_default();
    }

    /// Notes a variable, and tells whether it is new.
    pub(super) fn introduce(&mut self, name: &'t str, is_empty_array: bool) -> bool {
        self.own.insert(name, is_empty_array).is_none()
    }
}

impl<'t> Php<'t, '_> {
    pub(super) fn variable(&mut self, node: Node<'t>) -> ExprId {
        let (name, Variables { own, outer, .. }) = (node.text(), &self.variables);
        if name == "$this" {
            self.builder.expr(Expr::This(self.builder.scope()))
        } else if outer.iter().chain([own]).any(|known| known.contains_key(name)) {
            self.builder.name(name, node.start(), Space::VALUE)
        } else {
            ExprId::UNKNOWN
        }
    }

    /// Applies the `@var` tags before a statement. One without a name means what it assigns to.
    pub(super) fn read_hints(&mut self, statement: Node<'t>) {
        self.variables.hints.clear();
        for (ty, name) in self.doc_before(statement).variables(&["var"]) {
            let assigned = statement.named_children().next().and_then(|it| it.field("left"));
            let name = if name.is_empty() { assigned.map_or("", Node::text) } else { name };
            let ty = self.spelled_type(ty);
            let value = self.builder.cast(ExprId::UNKNOWN, ty);
            self.set_variable(name, value, statement.start());
            self.variables.hints.push((name, value));
        }
    }

    fn set_variable(&mut self, name: &'t str, value: ExprId, from: u32) {
        let hint = self.variables.hints.iter().find(|hint| hint.0 == name);
        let value = hint.map_or(value, |hint| hint.1);
        let is_empty = matches!(self.builder.facts()[value], Expr::Sequence(it) if it.len == 0);
        let id = self.builder.intern(name);
        if self.variables.introduce(name, is_empty) {
            self.builder.bind_local(id, from, None, Some(value));
        } else {
            self.builder.bind(id, Space::VALUE, from, Meaning::Assigned(value));
        }
    }

    /// Stores a value in a variable, a property, an item or a pattern, from an offset on.
    pub(super) fn assign(&mut self, target: Node<'t>, value: ExprId, from: u32) {
        if !self.builder.descend(target.start()) {
            return;
        }
        match target.kind() {
            "variable_name" => self.set_variable(target.text(), value, from),
            "by_ref" => target.named_children().for_each(|it| self.assign(it, value, from)),
            "list_literal" | "array_creation_expression" => self.destructure(target, value, from),
            "subscript_expression" => self.assign_item(target, value, from),
            "member_access_expression" | "scoped_property_access_expression" => {
                let property = self.property(target);
                self.builder.reclassify(property, ReferenceKind::Write);
                self.set_own_property(target, value, from);
            }
            _ => _ = self.lower(target),
        }
        self.builder.ascend();
    }

    fn set_own_property(&mut self, target: Node<'t>, value: ExprId, from: u32) {
        let holder = target.field("object").or(target.field("scope")).map(Node::text);
        if let (Some(class), Some("$this" | "self" | "static"), Some(name)) =
            (self.class, holder, target.field("name"))
        {
            let name = self.builder.intern(name.text().trim_start_matches('$'));
            self.builder.bind_in(class.members, name, Space::FIELD, from, Meaning::Assigned(value));
        }
    }

    /// An array that starts empty has the type of what is put in it.
    fn assign_item(&mut self, target: Node<'t>, value: ExprId, from: u32) {
        self.lower(target);
        let (mut array, mut value) = (target, value);
        while array.kind() == "subscript_expression"
            && let Some(inner) = array.named_children().next()
        {
            (array, value) = (inner, self.builder.sequence(&[value]));
        }
        if array.kind() != "variable_name" {
            self.set_own_property(array, value, from);
        } else if self.variables.own.get(array.text()).is_none_or(|&is_empty| is_empty) {
            self.set_variable(array.text(), value, from);
        }
    }

    fn destructure(&mut self, pattern: Node<'t>, whole: ExprId, from: u32) {
        let (mut position, mut key) = (0, None);
        let mut parts = pattern.children().peekable();
        while let Some(part) = parts.next() {
            match part.kind() {
                "," => (position, key) = (position + 1, None),
                "list" | "(" | ")" | "[" | "]" | "=>" => {}
                _ if parts.peek().is_some_and(|it| it.kind() == "=>") => {
                    key = Some(self.lower(part))
                }
                kind => {
                    let is_wrapped = kind == "array_element_initializer";
                    let inner = part.named_children().last().filter(|_| is_wrapped);
                    let value = self.builder.expr(match key {
                        Some(index) => Expr::Index { object: whole, index },
                        None => Expr::Nth { of: whole, position },
                    });
                    self.assign(inner.unwrap_or(part), value, from);
                }
            }
        }
    }

    /// Narrows the variables whose classes are known within `region`, where a condition came out so.
    pub(super) fn narrow(&mut self, condition: Node<'t>, outcome: bool, region: Span) {
        for (name, classes) in instance_tests(condition, outcome, MAX_CONDITION_LEVELS) {
            let classes: Vec<ExprId> = (classes.into_iter())
                .map(|it| self.relative_class(it).unwrap_or_else(|| self.path(it, Space::TYPE)))
                .collect();
            let ty = self.builder.either(&classes);
            self.narrow_to(name, ty, region);
        }
    }

    /// Notes the class that a variable or a property, by its text, has within `region`.
    pub(super) fn narrow_to(&mut self, subject: &'t str, ty: ExprId, region: Span) {
        if subject.contains("->") {
            return self.variables.tested.push((subject, ty, region));
        }
        let (name, until) = (self.builder.intern(subject), region.end);
        self.builder.bind(name, Space::VALUE, region.start, Meaning::Narrowed { ty, until });
    }

    /// The value of a property, with what a test around it has shown.
    pub(super) fn tested_property(&mut self, node: Node<'t>) -> ExprId {
        let property = self.property(node);
        let test = self.variables.tested.iter().rev().take(MAX_TESTED).find(|(text, _, region)| {
            *text == node.text() && (region.start..region.end).contains(&node.start())
        });
        let Some(&(_, tested, _)) = test else { return property };
        let declared = self.builder.expr(Expr::TypeOf(property));
        let ty = self.builder.both(&[tested, declared]);
        self.builder.cast(property, ty)
    }
}

/// Each variable that an outcome of a condition shows to be an instance of one of some classes.
fn instance_tests(condition: Node<'_>, outcome: bool, levels: u32) -> Vec<(&str, Vec<&str>)> {
    let within = |node, outcome| match node {
        Some(node) if levels > 0 => instance_tests(node, outcome, levels - 1),
        _ => Vec::new(),
    };
    if matches!(condition.kind(), "parenthesized_expression" | "argument") {
        return within(condition.named_children().next(), outcome);
    }
    let (left, right) = (condition.field("left"), condition.field("right"));
    match (condition.field("operator").map_or("", Node::kind), outcome) {
        ("!", _) => within(condition.field("argument"), !outcome),
        ("instanceof", true) => {
            let variable = left.map(|it| match it.kind() {
                "parenthesized_expression" => {
                    it.named_children().next().and_then(|it| it.field("left")).unwrap_or(it)
                }
                _ => it,
            });
            let test = variable.zip(right).filter(|it| {
                matches!(it.0.kind(), "variable_name" | "member_access_expression") && is_name(it.1)
            });
            test.map(|(name, class)| (name.text(), vec![class.text()])).into_iter().collect()
        }
        ("&&" | "and", true) | ("||" | "or", false) => {
            [within(left, outcome), within(right, outcome)].concat()
        }
        ("&&" | "and", false) | ("||" | "or", true) => {
            let others = within(right, outcome);
            let both = within(left, outcome).into_iter().filter_map(|(name, mut classes)| {
                classes.extend(&others.iter().find(|other| other.0 == name)?.1);
                Some((name, classes))
            });
            both.collect()
        }
        _ => Vec::new(),
    }
}
