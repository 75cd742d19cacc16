//! Macro definitions.
//!
//! A macro that defines items is expanded wherever this file calls it, so that those items exist.
//! The rules of any other are lowered once, as *templates* in which each `$name` is unknown.

use codeweft_facts::{
    ExprId, Parameter, ParameterKind, Receiver, Space, Span, StrId, SymbolId, SymbolKind,
};
use ra_ap_parser::SyntaxKind::*;
use ra_ap_parser::TopEntryPoint;
use rustc_hash::{FxHashMap, FxHashSet};

use super::brackets;
use super::expander::{Expander, Rule};
use super::items::Place;
use super::tokens::Token;
use super::tree::Node;
use super::{Lowerer, MACRO_WORK_PER_TOKEN};

/// How deeply expansions may nest.
const MAX_EXPANSION_DEPTH: usize = 32;

/// The steps allowed for expansions: some for each token of the file, and some in any file. After that
/// calls are treated like those of another file's macros.
const STEPS_PER_TOKEN: usize = 8;
const MIN_STEPS: usize = 200_000;

/// The macros of a file.
#[derive(Default)]
pub(super) struct Macros<'s> {
    steps_left: usize,
    /// The latest definition of each macro that is expanded.
    expanded: FxHashMap<&'s str, Vec<Rule>>,
    /// The names of all that the file calls, gathered when first needed.
    called: Option<FxHashSet<&'s str>>,
    /// For each expansion in progress, the call and the rule's body.
    in_progress: Vec<[Span; 2]>,
    /// Within a template, further definitions are not looked into: each level would copy its tokens.
    is_in_template: bool,
    /// The first variable of the template that is being lowered, and the value that it stands for.
    argument: Option<(&'s str, ExprId)>,
}

impl Macros<'_> {
    pub(super) fn new(token_count: usize) -> Self {
        Self { steps_left: MIN_STEPS + token_count * STEPS_PER_TOKEN, ..Self::default() }
    }

    /// What a `$name` of the template that is being lowered stands for.
    pub(super) fn value_of(&self, variable: &str) -> ExprId {
        let argument = self.argument.filter(|(name, _)| variable.strip_prefix('$') == Some(name));
        argument.map_or(ExprId::UNKNOWN, |(_, value)| value)
    }

    /// The span and signature of a definition. In an expansion its tokens come from both the call and
    /// the rule; then it is placed where its name is, and takes up all of that.
    pub(super) fn locate(&self, span: Span, signature: Span, name_at: u32) -> (Span, Span) {
        let holds = |outer: Span, at| (outer.start..=outer.end).contains(&at);
        let Some(&home) = self.in_progress.iter().flatten().find(|&&it| holds(it, name_at)) else {
            return (span, signature);
        };
        let is_at_home =
            |it: Span| holds(home, it.start) && holds(home, it.end) && holds(it, name_at);
        let span = if is_at_home(span) { span } else { home };
        (span, if is_at_home(signature) { signature } else { span })
    }
}

impl<'s> Lowerer<'_, 's> {
    pub(super) fn macro_definition(&mut self, node: Node<'_>, place: Place) {
        let body = node.child(TOKEN_TREE);
        let header = self.header(node, SymbolKind::Macro, body, place);
        let name = header.name;
        self.define(header, Space::MACRO, |this, symbol| {
            let body = body.filter(|_| !this.macros.is_in_template);
            let rules = body.map(|body| this.rules(body.token())).unwrap_or_default();
            if rules.iter().any(|rule| this.defines_items(rule.body)) && this.is_called(name) {
                this.macros.expanded.insert(name, rules);
            } else {
                this.macros.expanded.remove(name);
                this.templates(symbol, &rules);
            }
        });
    }

    /// The rules in the group at `opener`, each `(matcher) => { body };`.
    fn rules(&self, opener: usize) -> Vec<Rule> {
        let mut run = self.tokens.inside(opener);
        let mut rules = Vec::new();
        while !run.is_empty() && self.tokens.is_opener(run.start) {
            let arrow = self.tokens.after(run.start);
            if !self.tokens.is_pair(arrow, EQ, R_ANGLE) || !self.tokens.is_opener(arrow + 2) {
                break;
            }
            rules.push(Rule { matcher: run.start, body: arrow + 2 });
            run = run.from(self.tokens.after(arrow + 2) + 1);
        }
        rules
    }

    /// Whether the body of a rule starts with a definition, perhaps within a repetition, and is not a
    /// block of statements that happens to do so.
    fn defines_items(&self, body: usize) -> bool {
        let tokens = &self.tokens;
        let mut run = tokens.inside(body);
        if tokens.find_kind(run, LET_KW) < run.end {
            return false;
        }
        loop {
            run = tokens.skip_attributes(run);
            run = match (tokens.kind(run.start), tokens.kind(run.start + 1)) {
                _ if run.is_empty() => return false,
                (USE_KW, _) => run.from(tokens.find_kind(run, SEMICOLON) + 1),
                (DOLLAR, L_PAREN)
                    if tokens.skip_attributes(tokens.inside(run.start + 1)).is_empty() =>
                {
                    run.from(tokens.after(run.start + 1) + 1)
                }
                (DOLLAR, L_PAREN) => tokens.inside(run.start + 1),
                (DOLLAR, IDENT) => return tokens.starts_item(run.start + 2),
                _ => return tokens.starts_item(run.start),
            };
        }
    }

    fn is_called(&mut self, name: &str) -> bool {
        let tokens = &self.tokens;
        let called = self.macros.called.get_or_insert_with(|| {
            let bangs = (1..tokens.list.len()).filter(|&index| tokens.kind(index) == BANG);
            bangs.filter(|&it| tokens.is_opener(it + 1)).map(|it| tokens.word(it - 1)).collect()
        });
        called.contains(name)
    }

    /// A macro whose first rule starts with an expression is a function of that, to give it a value.
    fn templates(&mut self, symbol: SymbolId, rules: &[Rule]) {
        for (position, &rule) in rules.iter().enumerate() {
            let first = self.tokens.inside(rule.matcher).start;
            let takes_value = self.tokens.kind(first) == DOLLAR
                && matches!(self.tokens.text(first + 3), "expr" | "ident");
            if position > 0 || !takes_value || self.defines_items(rule.body) {
                self.template(rule);
                continue;
            }
            self.builder.open_function(Some(symbol), Receiver::None);
            let kind = ParameterKind::Positional;
            let value = self.builder.parameter(Parameter {
                name: StrId::EMPTY,
                kind,
                declared: None,
                default: None,
            });
            self.macros.argument = Some((self.tokens.text(first + 1), value));
            let result = self.template(rule);
            self.macros.argument = None;
            // A `return` in the body leaves the caller, and is no value of the macro.
            if let Some(function) = self.builder.function() {
                self.builder.function_mut(function).returned = vec![result];
            }
            self.builder.close_function();
        }
    }

    fn template(&mut self, rule: Rule) -> ExprId {
        let written = Expander::new(&self.tokens, &mut self.macro_work_left).template(rule);
        let place = if self.defines_items(rule.body) { Place::Module } else { Place::Block };
        let Some(opener) = written.and_then(|tokens| self.append(&tokens)) else {
            return ExprId::UNKNOWN;
        };
        self.macros.is_in_template = true;
        let value = self.scoped(true, |this| this.macro_arguments(opener, place));
        self.macros.is_in_template = false;
        self.tokens.list.truncate(opener);
        value
    }

    /// Lowers the expansion of a call, if `name` is a macro that is expanded and a rule of it fits.
    pub(super) fn expand(&mut self, name: &str, call: Span, opener: usize, place: Place) -> bool {
        let Some(rules) = self.macros.expanded.get(name) else { return false };
        if self.macros.in_progress.len() >= MAX_EXPANSION_DEPTH {
            return false;
        }
        let arguments = self.tokens.inside(opener);
        let mut expander = Expander::new(&self.tokens, &mut self.macros.steps_left);
        let fitting =
            rules.iter().find_map(|&rule| Some((rule, expander.expand(rule, arguments)?)));
        let Some((rule, written)) = fitting else { return false };
        let Some(start) = self.append(&written) else { return false };
        self.macro_work_left += written.len() * MACRO_WORK_PER_TOKEN;
        let last = self.tokens.inside(rule.body).end;
        let body = Span::new(self.tokens.start(rule.body), self.tokens.span(last).end);
        let entry_point = if place == Place::Block {
            TopEntryPoint::MacroStmts
        } else {
            TopEntryPoint::MacroItems
        };
        if let Some(tree) = self.parse(self.tokens.inside(start), entry_point) {
            self.macros.in_progress.push([call, body]);
            self.items(tree.root(), place);
            self.macros.in_progress.pop();
        }
        true
    }

    /// Adds a group to the file's tokens, and returns the index of its opener.
    fn append(&mut self, group: &[Token]) -> Option<usize> {
        let start = self.tokens.list.len();
        self.tokens.list.extend_from_slice(group);
        brackets::pair(&mut self.tokens.list, start).then_some(start)
    }
}
