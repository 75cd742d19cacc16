//! The blocks, directives and reactive declarations of Svelte.

use codeweft_facts::{Expr, ExprId, Meaning, ScopeId, Space, Span};
use oxc_ast::ast::{AssignmentTarget, Expression, Statement};

use super::markup::Tag;
use super::{Open, Template};
use crate::javascript::syntax::{Kind, Scanner, Token};

/// What stands for any block on the stack of open elements.
const BLOCK: &str = "{#}";

impl Template<'_, '_, '_> {
    pub(super) fn svelte_attributes(&mut self, tag: &Tag) {
        for attribute in &tag.attributes {
            let directive = self.text(attribute.name).split_once(':');
            let (directive, argument) = directive.unwrap_or_default();
            let name = argument.split('|').next().unwrap_or(argument);
            match directive {
                "let" => {
                    let patterns = attribute.holes.first().copied();
                    self.bind_patterns(patterns.unwrap_or(self.span_of(name)), ExprId::UNKNOWN);
                    continue;
                }
                "use" | "transition" | "in" | "out" | "animate" => {
                    self.read_path(name, self.span_of(name).start);
                }
                "bind" | "class" | "style" if attribute.value.is_none() => {
                    self.read_path(name, self.span_of(name).start);
                }
                _ => {}
            }
            for &hole in &attribute.holes {
                let code = self.text(hole).trim_start();
                let code =
                    code.strip_prefix("...").or(code.strip_prefix("@attach")).unwrap_or(code);
                self.expression(self.span_of(code));
            }
        }
    }

    pub(super) fn svelte_hole(&mut self, hole: Span) {
        let text = self.text(hole).trim();
        let rest = text.strip_prefix(['#', ':', '@', '/']).unwrap_or(text);
        let rest = rest.trim_start_matches(|it: char| it.is_ascii_lowercase());
        let (keyword, code) = (&text[..text.len() - rest.len()], self.span_of(rest));
        if keyword.starts_with([':', '/']) && keyword.len() > 1 {
            if keyword.starts_with('/') && !rest.is_empty() {
                self.expression(hole);
                return;
            }
            self.close(BLOCK);
        }
        if keyword.starts_with(['#', ':']) {
            self.open.push(Open { name: BLOCK, outer: None });
        }
        match keyword {
            "/if" | "/each" | "/await" | "/key" | "/snippet" => {}
            "#each" => self.each_block(code),
            "#await" => self.await_block(code),
            "#snippet" => self.snippet(code),
            ":then" | ":catch" => self.bind_patterns(code, ExprId::UNKNOWN),
            ":else" => {
                if let Some(condition) = rest.trim_start().strip_prefix("if") {
                    self.expression(self.span_of(condition));
                }
            }
            "@const" => {
                self.open_scope(code.start);
                self.statements("const", code);
            }
            _ if keyword.starts_with(['#', '@']) => _ = self.expression(code),
            _ => _ = self.expression(hole),
        }
    }

    /// `items as item, index (key)`.
    fn each_block(&mut self, head: Span) {
        let keyword = self.outer_tokens(head).filter(|&(_, it)| self.text(it) == "as").last();
        let Some((_, keyword)) = keyword else {
            self.expression(head);
            return;
        };
        let items = self.expression(Span::new(head.start, keyword.start));
        let item = self.lowerer.builder.expr(Expr::Element(items));
        let rest = Span::new(keyword.end, head.end);
        let key = self.outer_tokens(rest).find(|&(kind, _)| kind == Kind::Open(b')'));
        let patterns_end = key.map_or(head.end, |(_, bracket)| bracket.start);
        self.bind_patterns(Span::new(rest.start, patterns_end), item);
        self.expression(Span::new(patterns_end, head.end));
    }

    /// `promise`, `promise then value` or `promise catch error`.
    fn await_block(&mut self, head: Span) {
        let is_keyword = |word: Span| {
            matches!(self.text(word), "then" | "catch")
                && !self.text(Span::new(head.start, word.start)).ends_with('.')
        };
        let keyword = self.outer_tokens(head).map(|(_, word)| word).find(|&it| is_keyword(it));
        let promise =
            self.expression(Span::new(head.start, keyword.map_or(head.end, |it| it.start)));
        if let Some(keyword) = keyword {
            let is_result = self.text(keyword) == "then";
            let value = if is_result { Expr::Await(promise) } else { Expr::Unknown };
            let value = self.lowerer.builder.expr(value);
            self.bind_patterns(Span::new(keyword.end, head.end), value);
        }
    }

    /// `name(parameters)`.
    fn snippet(&mut self, head: Span) {
        let Some([Statement::FunctionDeclaration(function)]) = self.parse("function", head, "{}")
        else {
            return self.not_understood(head);
        };
        if let Some(id) = &function.id {
            self.lowerer.bind_variable(self.lowerer.builder.scope(), id, None, None);
        }
        self.open_scope(head.start);
        self.lowerer.generics(function.type_parameters.as_deref());
        self.bind_parameters(&function.params, ExprId::UNKNOWN);
    }

    /// The tokens of `code` that stand in no brackets, the opening ones included.
    fn outer_tokens(&self, code: Span) -> impl Iterator<Item = (Kind, Span)> {
        let mut depth = 0;
        Scanner::new(self.text(code)).filter_map(move |Token { kind, start, end, .. }| {
            let is_outer = depth == 0;
            depth += i32::from(matches!(kind, Kind::Open(_)));
            depth -= i32::from(matches!(kind, Kind::Close(_)));
            is_outer.then(|| (kind, Span::new(code.start + start as u32, code.start + end as u32)))
        })
    }

    /// `$: name = value` declares the name if nothing else does.
    pub(super) fn reactive_declarations(&mut self, statements: &[Statement<'_>]) {
        for statement in statements {
            if let Statement::LabeledStatement(labeled) = statement
                && labeled.label.name == "$"
                && let Statement::ExpressionStatement(body) = &labeled.body
                && let Expression::AssignmentExpression(assignment) = &body.expression
                && let AssignmentTarget::AssignmentTargetIdentifier(target) = &assignment.left
            {
                let lowerer = &mut *self.lowerer;
                let name = lowerer.builder.intern(&target.name);
                if lowerer.find_variable(ScopeId::FILE, name).is_none() {
                    let meaning = Meaning::Local { declared: None, value: None };
                    lowerer.builder.bind_in(ScopeId::FILE, name, Space::VALUE, 0, meaning);
                    lowerer.note_local(ScopeId::FILE, name, None, None);
                }
            }
        }
    }
}

/// The store whose content a name such as `$count` stands for.
pub(in crate::javascript) fn store_of(name: &str) -> Option<&str> {
    const RUNES: [&str; 7] = ["state", "derived", "effect", "props", "bindable", "inspect", "host"];
    name.strip_prefix('$')
        .filter(|it| !it.is_empty() && !it.starts_with('$') && !RUNES.contains(it))
}
