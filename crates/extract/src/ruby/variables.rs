//! Local and instance variables, and the forms that assign to them.

use std::collections::HashMap;

use codeweft_facts::{
    Expr, ExprId, Literal, Meaning, ReferenceKind, ScopeId, Space, Span, SymbolKind, Visibility,
};

use super::{Ruby, is_constant};
use crate::syntax::Node;

/// The local variables of one body or block so far. Any other bare name is a call.
pub(super) struct Frame<'t> {
    scope: ScopeId,
    /// For each, whether it was last set to an empty array.
    variables: HashMap<&'t str, bool>,
}

impl Frame<'_> {
    pub(super) fn new(scope: ScopeId) -> Self {
        Self { scope, variables: HashMap::new() }
    }
}

impl<'t> Ruby<'t, '_> {
    pub(super) fn is_local(&self, name: &str) -> bool {
        self.frames.iter().any(|frame| frame.variables.contains_key(name))
    }

    pub(super) fn note_variable(&mut self, name: &'t str, is_empty_array: bool) {
        if let Some(frame) = self.frames.last_mut() {
            frame.variables.insert(name, is_empty_array);
        }
    }

    /// Binds a variable of the innermost frame.
    pub(super) fn introduce(&mut self, name: &'t str, value: ExprId, from: u32) {
        self.note_variable(name, self.is_empty_array(value));
        let name = self.builder.intern(name);
        self.builder.bind_local(name, from, None, Some(value));
    }

    fn is_empty_array(&self, value: ExprId) -> bool {
        matches!(self.builder.facts()[value], Expr::Sequence(items) if items.len == 0)
    }

    fn set_local(&mut self, name: &'t str, value: ExprId, from: u32) {
        let is_empty = self.is_empty_array(value);
        // The parameters of a block, which are in force throughout, hide outer variables.
        let frame = self.frames.iter_mut().rfind(|it| from > 0 && it.variables.contains_key(name));
        let Some(frame) = frame else { return self.introduce(name, value, from) };
        frame.variables.insert(name, is_empty);
        let name = self.builder.intern(name);
        self.builder.bind_in(frame.scope, name, Space::VALUE, from, Meaning::Assigned(value));
    }

    /// `@a` or `@@a`. Outside a class, as in a spec, it is a variable of the group or the file.
    pub(super) fn field(&mut self, name: &str, at: u32) -> ExprId {
        match self.context.receiver {
            Some(receiver) => self.builder.member(receiver, name, Space::FIELD),
            None => self.builder.name(name, at, Space::FIELD),
        }
    }

    /// The first assignment in a class defines the field.
    fn set_field(&mut self, target: Node<'t>, value: ExprId) {
        let name = self.builder.intern(target.text());
        let facts = self.builder.facts();
        let Some(receiver) = self.context.receiver else {
            let group =
                std::iter::successors(Some(self.builder.scope()), |&it| facts[it].parent).nth(1);
            let local = Meaning::Local { declared: None, value: Some(value) };
            return self.builder.bind_in(
                group.unwrap_or(ScopeId::FILE),
                name,
                Space::FIELD,
                0,
                local,
            );
        };
        let is_own = matches!(facts[receiver], Expr::This(_) | Expr::SelfType(_) | Expr::Either(_));
        let class = self.context.class.filter(|_| is_own);
        let Some((class, members)) = class.and_then(|it| Some((it, facts[it].members?))) else {
            return;
        };
        if self.defined.contains_key(&(members, name)) {
            self.builder.bind_in(
                members,
                name,
                Space::FIELD,
                target.end(),
                Meaning::Assigned(value),
            );
        } else {
            let id =
                self.builder.open_symbol(SymbolKind::Field, name, target.start(), target.start());
            self.builder.set_signature(id, target.span());
            let symbol = self.builder.symbol_mut(id);
            (symbol.parent, symbol.value, symbol.visibility) =
                (Some(class), Some(value), Visibility::Private);
            self.builder.close_symbol(target.end());
            self.builder.bind_in(members, name, Space::FIELD, 0, Meaning::Symbol(id));
            self.defined.insert((members, name), id);
        }
    }

    pub(super) fn assignment(&mut self, node: Node<'t>) -> ExprId {
        let (Some(target), Some(source)) = (node.field("left"), node.field("right")) else {
            return ExprId::UNKNOWN;
        };
        if target.kind() == "constant" {
            self.constant_definition(node, target, source);
            return ExprId::UNKNOWN;
        }
        // The variable exists from here on, so its name is no call on the right.
        if target.kind() == "identifier" && !self.is_local(target.text()) {
            let nil = self.builder.literal(Literal::Null, "");
            self.introduce(target.text(), nil, target.start());
        }
        let value = self.lower(source);
        match node.field("operator").map(Node::kind) {
            None => {
                self.assign(target, value, node.end());
                value
            }
            Some(operator) => self.update(target, operator, value, node.end()),
        }
    }

    /// `a ||= b`, `a += b` and their like, which read before they write.
    fn update(&mut self, target: Node<'t>, operator: &str, value: ExprId, from: u32) -> ExprId {
        if target.kind() == "call" {
            let (Some(object), Some(name)) =
                (self.lower_field(target, "receiver"), target.field("method"))
            else {
                return value;
            };
            self.send(Some(object), &format!("{}=", name.text()), name.start(), &[value]);
            return self.send(Some(object), name.text(), name.start(), &[]);
        }
        if operator != "||=" {
            let before = self.lower(target);
            self.builder.reclassify(before, ReferenceKind::Write);
            return before;
        }
        self.builder.count_branch();
        let before = (target.kind() == "identifier").then(|| self.lower(target));
        let value = before.map_or(value, |before| self.builder.either(&[before, value]));
        self.assign(target, value, from);
        value
    }

    /// Stores a value in a variable, an attribute or a pattern, from an offset on.
    pub(super) fn assign(&mut self, target: Node<'t>, value: ExprId, from: u32) {
        if !self.builder.descend(target.start()) {
            return;
        }
        match target.kind() {
            "identifier" => self.set_local(target.text(), value, from),
            "instance_variable" | "class_variable" => {
                self.set_field(target, value);
                let field = self.field(target.text(), target.start());
                self.builder.reference(ReferenceKind::Write, field, target.start());
            }
            "call" => {
                if let (Some(object), Some(name)) =
                    (self.lower_field(target, "receiver"), target.field("method"))
                {
                    self.send(Some(object), &format!("{}=", name.text()), name.start(), &[value]);
                }
            }
            "left_assignment_list" | "destructured_left_assignment" | "destructured_parameter" => {
                for (position, part) in (0..).zip(target.named_children()) {
                    let item = self.builder.expr(Expr::Nth { of: value, position });
                    self.assign(part, item, from);
                }
            }
            "rest_assignment" | "splat_parameter" | "hash_splat_parameter" => {
                let rest = self.builder.sequence(&[value]);
                target.named_children().for_each(|it| self.assign(it, rest, from));
            }
            _ => _ = self.lower(target),
        }
        self.builder.ascend();
    }

    /// An array that starts empty has the type of what `<<` adds to it.
    pub(super) fn append(&mut self, array: Node<'t>, item: ExprId, from: u32) {
        let items = self.builder.sequence(&[item]);
        if array.kind() == "instance_variable" {
            let name = self.builder.intern(array.text());
            if let Some(&field) = self.defined.get(&(self.context.methods, name))
                && self.builder.facts()[field].value.is_some_and(|first| self.is_empty_array(first))
                && item != ExprId::UNKNOWN
            {
                self.builder.symbol_mut(field).value = Some(items);
            }
        } else if array.kind() == "identifier"
            && self.frames.iter().rev().find_map(|it| it.variables.get(array.text())) == Some(&true)
        {
            self.set_local(array.text(), items, from);
        }
    }

    /// Binds the variables of a pattern after `in` or `=>`.
    pub(super) fn pattern(&mut self, node: Node<'t>, matched: ExprId) {
        if !self.builder.descend(node.start()) {
            return;
        }
        match (node.kind(), node.field("value")) {
            ("identifier", _) => self.set_local(node.text(), matched, node.end()),
            ("keyword_pattern", None) => {
                node.fields("key")
                    .for_each(|key| self.set_local(key.text(), ExprId::UNKNOWN, node.end()));
            }
            ("as_pattern", Some(inner)) => {
                let value = if is_constant(inner) {
                    let class = self.lower(inner);
                    self.builder.cast(matched, class)
                } else {
                    self.pattern(inner, matched);
                    matched
                };
                node.fields("name").for_each(|name| self.pattern(name, value));
            }
            (kind, _) if kind.ends_with("reference_pattern") => _ = self.lower(node),
            (kind, _) if kind.ends_with("_pattern") || kind.ends_with("_parameter") => {
                node.named_children().for_each(|part| self.pattern(part, ExprId::UNKNOWN));
            }
            _ => _ = self.lower(node),
        }
        self.builder.ascend();
    }

    /// Notes that a local variable is an instance of one of some classes within a region.
    pub(super) fn narrow(&mut self, variable: Node<'t>, classes: &[ExprId], region: Span) {
        if variable.kind() == "identifier" && self.is_local(variable.text()) && !classes.is_empty()
        {
            let (name, ty) = (self.builder.intern(variable.text()), self.builder.either(classes));
            self.builder.bind(
                name,
                Space::VALUE,
                region.start,
                Meaning::Narrowed { ty, until: region.end },
            );
        }
    }
}
