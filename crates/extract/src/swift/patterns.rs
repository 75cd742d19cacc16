//! Patterns and conditions, which the grammar gives as flat runs of nodes.

use codeweft_facts::{Expr, ExprId, ReferenceKind, Space};

use super::{Lowering, after, between_commas, word};
use crate::builder::Nesting;
use crate::syntax::Node;

/// What a pattern is matched against.
#[derive(Clone, Copy)]
pub(super) struct Match {
    pub(super) subject: ExprId,
    /// Whether a bare name is a new variable, as after `let`.
    pub(super) binds: bool,
    /// The offset from which its variables are in force.
    pub(super) from: u32,
}

impl Lowering<'_, '_> {
    pub(super) fn pattern(&mut self, mut run: &[Node<'_>], mut target: Match) {
        while let [first, rest @ ..] = run
            && matches!(first.kind(), "case" | "async" | "value_binding_pattern")
        {
            target.binds |= first.kind() == "value_binding_pattern";
            run = rest;
        }
        let kinds: Vec<&str> = run.iter().take(3).map(|it| it.kind()).collect();
        match kinds[..] {
            [] | ["wildcard_pattern", ..] => {}
            ["is", _, ..] => _ = self.ty(run[1]),
            ["pattern", "as", _] => {
                let ty = self.ty(run[2]);
                let subject = self.builder.cast(ExprId::UNKNOWN, ty);
                self.pattern(&run[..1], Match { subject, ..target });
            }
            ["pattern" | "switch_pattern", ..] => {
                let inner: Vec<Node<'_>> = run[0].children().collect();
                self.nested(run[0].start(), |it| it.pattern(&inner, target));
            }
            [".", "simple_identifier", ..] => self.case_pattern(None, &run[1..], target),
            ["user_type", ".", "simple_identifier"] => {
                self.case_pattern(Some(run[0]), &run[2..], target)
            }
            ["(", ..] => {
                let items: Vec<Node<'_>> = subpatterns(run).collect();
                for (position, &item) in (0..).zip(&items) {
                    let part = Expr::Nth { of: target.subject, position };
                    let subject =
                        if items.len() == 1 { target.subject } else { self.builder.expr(part) };
                    self.pattern(&[item], Match { subject, ..target });
                }
            }
            ["simple_identifier", ..] if target.binds => {
                let name = self.builder.intern(word(run[0]));
                self.builder.bind_local(name, target.from, None, Some(target.subject));
            }
            _ => {
                let ty = self.builder.expr(Expr::TypeOf(target.subject));
                self.expression_as(run[0], Some(ty));
            }
        }
    }

    /// Lowers `Type.name(a, b)`, of which `run` starts at the name.
    fn case_pattern(&mut self, owner: Option<Node<'_>>, run: &[Node<'_>], target: Match) {
        let name = run[0];
        if owner.is_none() && name.text() == "some" {
            return subpatterns(run).for_each(|it| self.pattern(&[it], target));
        }
        let ty = match owner {
            Some(owner) => self.ty(owner),
            None => self.builder.expr(Expr::TypeOf(target.subject)),
        };
        let class = self.metatype_value(ty);
        let variant = self.builder.member(class, word(name), Space::VALUE);
        self.builder.reference(ReferenceKind::Read, variant, name.start());
        for (position, item) in subpatterns(run).enumerate() {
            let field = self.builder.intern(&position.to_string());
            let subject = self.builder.expr(Expr::Payload { of: target.subject, variant, field });
            self.pattern(&[item], Match { subject, ..target });
        }
    }

    /// Lowers the conditions of an `if`, `guard` or `while`, binding in the current scope.
    pub(super) fn conditions(&mut self, all: &[Node<'_>]) {
        for (position, run) in between_commas(all).enumerate() {
            if position > 0 {
                self.builder.count_branch();
            }
            let is_binding = matches!(run[0].kind(), "case" | "async" | "value_binding_pattern");
            let Some(value) = after(run.iter().copied(), "=").filter(|_| is_binding) else {
                // `if let x` only reads `x`, whose type already is what it wraps.
                let read = run.iter().filter(|it| {
                    it.is_named()
                        && !matches!(it.kind(), "value_binding_pattern" | "type_annotation")
                });
                read.for_each(|&it| self.statement(it));
                continue;
            };
            let declared = run
                .iter()
                .find(|it| it.kind() == "type_annotation")
                .and_then(|&it| self.declared_type(it));
            let mut subject = self.expression_as(value, declared);
            if let Some(ty) = declared {
                subject = self.builder.cast(subject, ty);
            }
            let end =
                run.iter().position(|it| matches!(it.kind(), "=" | "type_annotation")).unwrap_or(0);
            self.pattern(&run[..end], Match { subject, binds: false, from: value.end() });
        }
    }
}

fn subpatterns<'n, 't>(run: &'n [Node<'t>]) -> impl Iterator<Item = Node<'t>> + 'n {
    run.iter().copied().filter(|it| it.kind() == "pattern")
}
