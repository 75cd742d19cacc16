//! Control flow, all of which has a value.

use codeweft_facts::{Expr, ExprId, Literal, Space, Span};

use super::{Ruby, arguments_of, is_constant, last_name};
use crate::builder::Flow;
use crate::syntax::Node;

impl<'t> Ruby<'t, '_> {
    /// Lowers a node that holds statements or directs their flow; none for any other.
    pub(super) fn control(&mut self, node: Node<'t>) -> Option<ExprId> {
        Some(match node.kind() {
            "body_statement"
            | "block_body"
            | "begin"
            | "then"
            | "else"
            | "do"
            | "in"
            | "ERROR"
            | "parenthesized_statements"
            | "interpolation"
            | "pattern" => self.sequence(node),
            "if" | "unless" | "if_modifier" | "unless_modifier" | "conditional" => {
                self.within(Flow::Branch, |ruby| ruby.conditional(node))
            }
            "elsif" => {
                self.builder.count_branch();
                self.conditional(node)
            }
            "case" | "case_match" => self.within(Flow::Branch, |ruby| ruby.case(node)),
            "while" | "until" | "while_modifier" | "until_modifier" | "for" => {
                self.within(Flow::Loop, |ruby| ruby.repetition(node))
            }
            "rescue" => self.within(Flow::Branch, |ruby| ruby.rescue(node)),
            "rescue_modifier" => {
                self.builder.count_branch();
                let options = self.values(node);
                self.builder.either(&options)
            }
            "return" | "next" | "break" | "redo" | "retry" => self.jump(node),
            "match_pattern" | "test_pattern" => {
                let value = self.lower_field(node, "value")?;
                self.pattern(node.field("pattern")?, value);
                self.builder.literal(Literal::Bool, "")
            }
            _ => return None,
        })
    }

    fn within(&mut self, flow: Flow, lower: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        self.builder.open_flow(flow);
        let value = lower(self);
        self.builder.close_flow(flow);
        value
    }

    /// Statements, whose value is that of the last one or of a handler.
    pub(super) fn sequence(&mut self, node: Node<'t>) -> ExprId {
        let mut results = vec![self.builder.literal(Literal::Null, "")];
        for statement in node.named_children() {
            let value = self.lower(statement);
            match statement.kind() {
                "rescue" => results.push(value),
                "ensure" | "heredoc_body" | "empty_statement" => {}
                _ => results[0] = value,
            }
            if statement.kind() == "unless_modifier"
                && statement.field("body").is_some_and(leaves)
                && let Some(condition) = statement.field("condition")
            {
                self.narrow_by(condition, Span::new(statement.end(), node.end()));
            }
        }
        self.builder.either(&results)
    }

    fn conditional(&mut self, node: Node<'t>) -> ExprId {
        let (condition, is_negated) = (node.field("condition"), node.kind().starts_with("unless"));
        let branches =
            [node.field("consequence").or(node.field("body")), node.field("alternative")];
        if let (Some(condition), Some(branch)) = (condition, branches[usize::from(is_negated)]) {
            self.narrow_by(condition, branch.span());
        }
        // In the order of the text, which is what makes a name a variable.
        let mut results = Vec::new();
        for part in node.named_children() {
            let value = self.lower(part);
            if branches.iter().flatten().any(|branch| branch.span() == part.span()) {
                results.push(value);
            }
        }
        self.builder.either(&results)
    }

    /// Narrows the variable that a condition, or either side of its `&&`, tests with `is_a?`.
    pub(super) fn narrow_by(&mut self, condition: Node<'t>, region: Span) {
        let is_both =
            condition.field("operator").is_some_and(|it| matches!(it.kind(), "&&" | "and"));
        let sides = ["left", "right"].map(|side| condition.field(side).filter(|_| is_both));
        for test in sides.into_iter().flatten().chain([condition]) {
            if test
                .field("method")
                .is_some_and(|it| matches!(it.text(), "is_a?" | "kind_of?" | "instance_of?"))
                && let Some(variable) = test.field("receiver")
                && let Some(class) = arguments_of(test).next().and_then(|it| self.class_tested(it))
            {
                self.narrow(variable, &[class], region);
            }
        }
    }

    /// The class that a node names, without a reference to it.
    fn class_tested(&mut self, node: Node<'t>) -> Option<ExprId> {
        let mut path: Vec<Node<'t>> =
            std::iter::successors(Some(node), |it| it.field("scope")).collect();
        // `LIMIT` is a value to compare with.
        let is_class = last_name(node).text().contains(char::is_lowercase);
        let first = path.pop().filter(|&first| is_class && is_constant(first))?;
        let name = last_name(first).text();
        let start = if first.kind() == "constant" {
            self.builder.name(name, first.start(), Space::TYPE)
        } else {
            let top = self.builder.module("::");
            self.builder.member(top, name, Space::TYPE)
        };
        Some(path.iter().rfold(start, |holder, &it| {
            self.builder.member(holder, last_name(it).text(), Space::TYPE)
        }))
    }

    fn case(&mut self, node: Node<'t>) -> ExprId {
        let value = self.lower_field(node, "value").unwrap_or(ExprId::UNKNOWN);
        let (subject, mut results) = (node.field("value"), Vec::new());
        for clause in
            node.named_children().filter(|it| matches!(it.kind(), "when" | "in_clause" | "else"))
        {
            if clause.kind() == "else" {
                results.push(self.lower(clause));
                continue;
            }
            if !results.is_empty() {
                self.builder.count_branch();
            }
            let mut classes = Vec::new();
            for test in clause.fields("pattern") {
                let inner = test.named_children().next().filter(|_| test.kind() == "pattern");
                classes.push(self.class_tested(inner.unwrap_or(test)));
                self.pattern(test, value);
            }
            self.lower_field(clause, "guard");
            let classes: Option<Vec<ExprId>> = classes.into_iter().collect();
            if let (Some(subject), Some(classes), Some(body)) =
                (subject, classes, clause.field("body"))
            {
                self.narrow(subject, &classes, body.span());
            }
            results.extend(self.lower_field(clause, "body"));
        }
        self.builder.either(&results)
    }

    fn repetition(&mut self, node: Node<'t>) -> ExprId {
        if let (Some(target), Some(source)) = (node.field("pattern"), node.field("value")) {
            let all = self.lower(source);
            let item = self.builder.expr(Expr::Element(all));
            self.assign(target, item, source.end());
            self.lower_field(node, "body");
        } else {
            self.values(node);
        }
        ExprId::UNKNOWN
    }

    fn rescue(&mut self, node: Node<'t>) -> ExprId {
        let mut classes = node.field("exceptions").map_or(Vec::new(), |list| self.values(list));
        if let Some(variable) = node.field("variable").and_then(|it| it.named_children().next()) {
            if classes.is_empty() {
                classes.push(self.builder.name("StandardError", node.start(), Space::TYPE));
            }
            let ty = self.builder.either(&classes);
            let caught = self.builder.cast(ExprId::UNKNOWN, ty);
            self.assign(variable, caught, variable.end());
        }
        self.lower_field(node, "body").unwrap_or(ExprId::UNKNOWN)
    }

    /// `return` gives a method its result and `next` a block. Neither has a value itself.
    fn jump(&mut self, node: Node<'t>) -> ExprId {
        let values = node.child("argument_list").map_or(Vec::new(), |list| self.values(list));
        let function = self.builder.function().map(|function| &self.builder.facts()[function]);
        let ends_it =
            if function.is_some_and(|it| it.symbol.is_some()) { "return" } else { "next" };
        if node.kind() == ends_it && !values.is_empty() {
            let value = if let [only] = values[..] { only } else { self.builder.tuple(&values) };
            self.builder.returned(value);
        }
        self.builder.literal(Literal::Null, "")
    }
}

fn leaves(statement: Node<'_>) -> bool {
    matches!(statement.kind(), "return" | "next" | "break")
        || statement.field("method").is_some_and(|it| matches!(it.text(), "raise" | "fail"))
}
