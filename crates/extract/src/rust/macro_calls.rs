//! Macro calls, whose arguments can be anything.
//!
//! The arguments are read as the first of these that fits: the syntax of a well-known macro, the input
//! of a macro of this file that defines items, items, a list of expressions, statements. What is none
//! of them is searched for pieces that look like calls.

use codeweft_facts::{ExprId, ReferenceKind, Space};
use ra_ap_parser::SyntaxKind::*;
use ra_ap_parser::TopEntryPoint;

use super::Lowerer;
use super::items::Place;
use super::paths::Path;
use super::tokens::Run;
use super::tree::{Node, Tree};

impl Lowerer<'_, '_> {
    /// Lowers a macro call, and returns its value where that is known.
    pub(super) fn macro_call(&mut self, node: Node<'_>, place: Place) -> ExprId {
        let path = self.path(node.nth(0), Space::MACRO);
        let call = self.builder.call(path.expr, &[]);
        self.refer(ReferenceKind::Call, Path { expr: call, ..path });
        let Some(opener) = node.child(TOKEN_TREE).map(Node::token) else { return ExprId::UNKNOWN };
        let name = self.tokens.word(path.last);
        if self.expand(name, node.span(), opener, place) {
            return ExprId::UNKNOWN;
        }
        if let Some(value) = self.known_macro(name, opener, place) {
            return value;
        }
        let first = self.macro_arguments(opener, place);
        self.builder.call(path.expr, &[first])
    }

    /// Parses a part of a macro, unless too much work has gone into macros.
    pub(super) fn parse(&mut self, run: Run, entry_point: TopEntryPoint) -> Option<Tree> {
        let tree = self
            .has_macro_work_left(run.start)
            .then(|| Tree::parse(&self.tokens, run, entry_point))?;
        self.spend(tree.work);
        Some(tree)
    }

    pub(super) fn parse_cleanly(&mut self, run: Run, entry_point: TopEntryPoint) -> Option<Tree> {
        self.parse(run, entry_point).filter(Tree::is_clean)
    }

    /// Parses the group at `opener` as `[a, b]` or `[a; n]`.
    pub(super) fn parse_list(&mut self, opener: usize) -> Option<Tree> {
        let tree =
            self.has_macro_work_left(opener).then(|| Tree::parse_list(&self.tokens, opener))?;
        self.spend(tree.work);
        tree.is_clean().then_some(tree)
    }

    /// Lowers the group at `opener`, whose syntax is not known. Returns its value as a block.
    pub(super) fn macro_arguments(&mut self, opener: usize, place: Place) -> ExprId {
        let run = self.tokens.skip_attributes(self.tokens.inside(opener));
        if run.is_empty() || !self.builder.descend(self.tokens.start(opener)) {
            return ExprId::UNKNOWN;
        }
        let value = self.parsed_arguments(opener, run, place).unwrap_or_else(|| {
            self.fragments(run);
            ExprId::UNKNOWN
        });
        self.builder.ascend();
        value
    }

    fn parsed_arguments(&mut self, opener: usize, run: Run, place: Place) -> Option<ExprId> {
        let starts_item = self.tokens.starts_item(run.start);
        let starts_well = |tree: &Tree| tree.root().nth(0).kind() != ERROR;
        if place != Place::Block {
            let tree = self.parse(run, TopEntryPoint::MacroItems)?;
            // Items with a fault, or with some syntax of the macro's own, are still worth having.
            if tree.is_clean() || starts_item && starts_well(&tree) {
                self.items(tree.root(), place);
                return Some(ExprId::UNKNOWN);
            }
        }
        let is_block = starts_item || self.tokens.kind(run.start) == LET_KW;
        if !is_block && let Some(list) = self.parse_list(opener) {
            return Some(self.expression_list(list.root()));
        }
        let tree = self.parse(run, TopEntryPoint::MacroStmts)?;
        (is_block && starts_well(&tree) || tree.is_clean() && self.is_statements(tree.root()))
            .then(|| self.statements(tree.root()))
    }

    /// The parser takes the `;` between statements as optional, and so accepts any row of words.
    fn is_statements(&self, list: Node<'_>) -> bool {
        let is_bare_word = |it: Node<'_>| {
            it.kind() == EXPR_STMT && it.lead() == EOF && it.nth(0).kind() == PATH_EXPR
        };
        !list.children().any(is_bare_word)
    }

    /// Lowers arguments, of which some may be `name = value`, and returns the value of the first.
    pub(super) fn expression_list(&mut self, list: Node<'_>) -> ExprId {
        let mut first = None;
        for argument in list.children() {
            let is_named = argument.kind() == BIN_EXPR
                && argument.lead() == EQ
                && self.lone_name(argument.nth(0)).is_some();
            let value = self.expr(if is_named { argument.nth(1) } else { argument });
            first.get_or_insert(value);
        }
        first.unwrap_or(ExprId::UNKNOWN)
    }

    /// Lowers each piece of `run` that has the shape of a call or a path, and each group.
    pub(super) fn fragments(&mut self, run: Run) {
        let mut index = run.start;
        while index < run.end {
            let piece = run.from(index).until(self.fragment_end(run.from(index)));
            // After these a name is being declared, or belongs to something that was not understood.
            let is_use = !matches!(
                self.tokens.kind_before(index, 1),
                FN_KW | STRUCT_KW | DOT | POUND | DOLLAR
            );
            if piece.len() > 1
                && is_use
                && let Some(tree) = self.parse_cleanly(piece, TopEntryPoint::Expr)
            {
                self.expr(tree.root());
                index = piece.end;
                continue;
            }
            let end = piece.end.max(self.tokens.after(index));
            while index < end {
                if self.tokens.is_opener(index) && self.tokens.kind_before(index, 1) != POUND {
                    self.scoped(true, |this| this.macro_arguments(index, Place::Block));
                }
                index = self.tokens.after(index);
            }
        }
    }

    /// Where the chain of names, calls and `?` ends with which `run` starts.
    fn fragment_end(&self, run: Run) -> usize {
        let tokens = &self.tokens;
        let is_name = |index| {
            matches!(tokens.kind(index), IDENT | SELF_KW | SELF_TYPE_KW | CRATE_KW | SUPER_KW)
        };
        if !is_name(run.start) {
            return run.start;
        }
        let mut index = run.start + 1;
        while index < run.end {
            index = match tokens.kind(index) {
                L_PAREN | L_BRACK => tokens.after(index),
                QUESTION => index + 1,
                BANG if tokens.is_opener(index + 1) => tokens.after(index + 1),
                DOT if matches!(tokens.kind(index + 1), IDENT | INT_NUMBER | AWAIT_KW) => index + 2,
                COLON if tokens.is_pair(index, COLON, COLON) => match tokens.kind(index + 2) {
                    L_ANGLE => tokens.after_angles(run.from(index + 2)),
                    _ if is_name(index + 2) => index + 3,
                    _ => break,
                },
                _ => break,
            };
        }
        index
    }
}
